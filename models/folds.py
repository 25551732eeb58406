"""Holding data out of a model, which keeps its people, its items and its variables."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Integers


@dataclass(frozen=True)
class Fold:
    """The lists or answers marked in `held_out` add nothing to the likelihood.

    With `training_vocabulary`, the items that only they said are taken out of the urns too. So are
    the last `spare_items`.
    """

    held_out: NDArray[np.bool_]
    training_vocabulary: bool = False
    spare_items: int | None = None

    def absent(self, item_counts: Integers) -> NDArray[np.bool_] | None:
        """The items that are in no urn, if there can be any."""
        if self.training_vocabulary:
            return np.asarray(item_counts == 0)
        if self.spare_items is None:
            return None
        return np.arange(len(item_counts))[::-1] < self.spare_items
