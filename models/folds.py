"""Holding data out of a model without changing its shape, so that folds share one compilation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
from numpy.typing import NDArray
from pytensor.compile import SharedVariable


@dataclass(frozen=True)
class Fold:
    """The lists or answers marked in `held_out` add nothing to the likelihood.

    With `training_vocabulary`, the items that only they said are taken out of the urns too.
    """

    held_out: NDArray[np.bool_]
    training_vocabulary: bool = False


def given(name: str, values: Any, fold: Fold | None) -> Any:
    """Values that differ between folds: swappable data in a fold, and else a faster constant."""
    values = np.ascontiguousarray(values)
    return values if fold is None else pm.Data(f"given_{name}", values, shape=values.shape)


def whitened(family: Any, name: str, *parameters: Any, transform: Any, **keywords: Any) -> Any:
    """A random variable with a transform that may hold `given` values.

    PyMC lets a transform use only variables that its random variable's graph already has.
    """
    *first, last = parameters
    for value in vars(transform).values():
        if isinstance(value, SharedVariable):
            last = last + 0 * value.sum()
    return family(name, *first, last, default_transform=transform, **keywords)
