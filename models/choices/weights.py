"""The prior on θ: θ ~ Normal(0, σ² Cov(x)^focus), scaled so that σ is the SD of a utility.

What people judge tends to lie along the directions in which word vectors vary most. `focus` says
how far, and is learned. At 0 the prior is the same in every direction, as in the slides.
"""

from typing import Any

import numpy as np

from ...data.arrays import Floats

# Directions in which the items at hand do not vary keep this share of the mean variance.
FLOOR = 0.1


def principal_axes(features: Floats) -> tuple[Floats, Floats]:
    """The variances of centred features along their principal axes, and those axes as columns."""
    variances, axes = np.linalg.eigh(features.T @ features / len(features))
    return np.maximum(variances, 1e-12), axes


def axis_sds(variances: Floats, sigma: Any, focus: Any) -> Any:
    """The prior SD of θ along each axis. `sigma` and `focus` are numbers or PyTensor variables."""
    shape = (variances / variances.mean() + FLOOR) ** focus
    return sigma * (shape / (shape * variances / variances.sum()).sum()) ** 0.5
