"""How findings depend on the priors, by power-scaling (Kallioinen et al., 2024)."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import Floats
from ..inference import Fit
from ..inference.diagnostics import MOST_PARETO_K, smoothed_weights

# Raising a normal prior to these powers doubles and halves its variance.
POWERS = {"wider": 0.5, "narrower": 2.0}


class Reweighting(NamedTuple):
    """Weights that turn the draws into those of a fit under other priors."""

    weights: Floats
    is_reliable: bool


def power_scalings(fit: Fit) -> dict[str, Reweighting]:
    """Empty where there are no draws to reweight, or no prior that has a shape."""
    if fit.is_point:
        return {}
    log_prior = np.zeros((fit.posterior.sizes["chain"], fit.posterior.sizes["draw"]))
    for values in fit.idata["log_prior"].data_vars.values():
        log_prior += values.to_numpy().reshape(*log_prior.shape, -1).sum(axis=-1)
    if np.ptp(log_prior) < 1e-6:
        return {}
    each = {name: smoothed_weights((power - 1) * log_prior) for name, power in POWERS.items()}
    return {name: Reweighting(weights, k <= MOST_PARETO_K) for name, (weights, k) in each.items()}
