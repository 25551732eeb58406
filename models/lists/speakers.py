"""Who says each list: their urn, their own parameters, and the words of their earlier lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled


@dataclass(frozen=True)
class Speakers:
    """A row for each list. Lists with one `owner` share their favourites, the earlier row first.

    `values` has parameters on their own scales, by name: one number, or one for each list.
    """

    urn: Integers
    owner: Integers
    values: Mapping[str, Any]

    def each(self, name: str, default: Any = np.nan) -> Floats:
        return np.full(len(self.urn), self.values.get(name, default), float)

    def take(self, rows: Any) -> "Speakers":
        values = {name: self.each(name)[rows] for name in self.values}
        return Speakers(self.urn[rows], self.owner[rows], values)


def earlier_words(lists: Integers, owner: Integers) -> Integers:
    """Lists × words × 2: each word of its owner's earlier lists and its count, padded with −1."""
    order = np.argsort(owner, kind="stable")
    follows = np.append(False, np.diff(owner[order]) == 0)
    if not follows.any():
        return np.empty((len(lists), 0, 2), np.int64)
    return np.asarray(_earlier_words(np.ascontiguousarray(lists, np.int64), order, follows))


@compiled  # type: ignore[untyped-decorator]
def _earlier_words(lists: Integers, order: Integers, follows: Any) -> Integers:
    n_items, found, widest = max(int(lists.max()) + 1, 0), np.empty((0, 0, 2), np.int64), 0
    words, place, count = np.empty((n_items, 2), np.int64), np.full(n_items, -1), 0
    for is_measured in (False, True):
        if is_measured:
            found = np.full((len(lists), widest, 2), -1)
        for index, k in enumerate(order):
            if not follows[index]:
                place[words[:count, 0]], count = -1, 0
            widest = max(widest, count)
            for f in range(count if is_measured else 0):
                found[k, f, 0], found[k, f, 1] = words[f, 0], words[f, 1]
            for item in lists[k]:
                if item >= 0 and place[item] < 0:
                    place[item], words[count, 0], words[count, 1] = count, item, 0
                    count += 1
                if item >= 0:
                    words[place[item], 1] += 1
    return found
