"""Holding data out of a model without changing its shape, so that folds share one compilation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
from numpy.typing import NDArray
from pytensor.compile import SharedVariable

from ..data.arrays import Integers


@dataclass(frozen=True)
class Fold:
    """The lists or answers marked in `held_out` add nothing to the likelihood.

    With `training_vocabulary`, the items that only they said are taken out of the urns too.
    `spare_items` and `own_sizes` let other studies take this one's place: see `lists/room.py`.
    """

    held_out: NDArray[np.bool_]
    training_vocabulary: bool = False
    spare_items: int | None = None
    own_sizes: int = 0

    def absent(self, item_counts: Integers) -> NDArray[np.bool_] | None:
        """The items that are in no urn, if there can be any."""
        if self.training_vocabulary:
            return np.asarray(item_counts == 0)
        if self.spare_items is None:
            return None
        return np.arange(len(item_counts))[::-1] < self.spare_items


def given(name: str, values: Any, fold: Fold | None, *, any_width: bool = False) -> Any:
    """Values that differ between folds: swappable data in a fold, and else a faster constant."""
    values = np.ascontiguousarray(values)
    shape = (*values.shape[:-1], None) if any_width else values.shape
    return values if fold is None else pm.Data(f"given_{name}", values, shape=shape)


def whitened(family: Any, name: str, *parameters: Any, transform: Any, **keywords: Any) -> Any:
    """A random variable with a transform that may hold `given` values.

    PyMC lets a transform use only variables that its random variable's graph already has.
    """
    *first, last = parameters
    for value in vars(transform).values():
        if isinstance(value, SharedVariable):
            last = last + 0 * value.sum()
    return family(name, *first, last, default_transform=transform, **keywords)
