"""Giving simulated studies one shape, so that one compiled model serves them all.

Studies of one design differ in how many items were said. Spare items, which are in no urn, make up
the number. Their sizes follow the prior alone, so the posterior is that of the items said.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...data import Lists
from ..folds import Fold

# Studies to simulate for a room, and how many SDs of their sizes it leaves to spare.
TRIAL_STUDIES, SPARE_SDS = 20, 4
GROWTH = 1.25


@dataclass(frozen=True)
class Room:
    """How many items, and how many personal sizes, a model has places for."""

    items: int
    own_sizes: int

    @classmethod
    def around(cls, studies: Sequence[Lists]) -> "Room":
        needs = np.array([_needs(lists) for lists in studies])
        return cls(*map(math.ceil, needs.mean(axis=0) + SPARE_SDS * needs.std(axis=0)))

    def holding(self, lists: Lists) -> "Room":
        """This room, or for the rare study that it cannot hold, a larger one."""
        items, own_sizes = _needs(lists)
        if items <= self.items and own_sizes <= self.own_sizes:
            return self
        larger = (math.ceil(GROWTH * size) for size in (self.items, self.own_sizes))
        return Room(*larger).holding(lists)

    def fill(self, lists: Lists) -> tuple[Lists, Fold]:
        """The lists with spare items, and the fold that holds nothing out but those."""
        spare = self.items - len(lists.items)
        # No word that was read starts with a space.
        filled = replace(lists, items=(*lists.items, *(f" {k}" for k in range(spare))))
        nobody = np.zeros(len(lists), dtype=bool)
        return filled, Fold(nobody, spare_items=spare, own_sizes=self.own_sizes)


def _needs(lists: Lists) -> tuple[int, int]:
    person = pd.factorize(lists.table["subject"])[0][lists.list_index]
    said = len(np.unique(person * len(lists.items) + lists.codes))
    return len(lists.items), said + len(lists.subjects)
