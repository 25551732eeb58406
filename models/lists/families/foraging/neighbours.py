"""For each cue and word, the words that it can cue, in the form that the kernel reads."""

from typing import NamedTuple

import numpy as np

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled, inlined

# The columns of `rows`.
START, END = range(2)
# A member is one number, since time goes in reading them: an item, and above it its place among
# the edges.
EDGE_SHIFT, ITEM_MASK = np.uint64(32), np.uint64(2**32 - 1)


class Neighbours(NamedTuple):
    """For each cue and item: where its `members` start and end."""

    rows: Integers
    members: Integers

    @classmethod
    def of(cls, pairs: Integers) -> "Neighbours":
        """A row of `pairs` holds two items, a cue, and the place of their K among the edges."""
        item, other, cue, edge = np.vstack([pairs, pairs[:, [1, 0, 2, 3]]]).T
        count, cues = item.max(initial=0) + 1, cue.max(initial=0) + 1
        keys = (cue * count + item) * count + other
        order, row = np.argsort(keys), np.arange(cues * count).reshape(cues, count)
        bounds = np.stack([row * count, (row + 1) * count], axis=-1)
        members = other | edge << int(EDGE_SHIFT)
        return cls(np.searchsorted(keys[order], bounds), members[order])


@inlined  # type: ignore[untyped-decorator]
def unpacked(members: Integers, index: int) -> tuple[np.uint64, np.uint64]:
    """A member's item and its edge."""
    value = np.uint64(members[np.uint64(index)])
    return value & ITEM_MASK, value >> EDGE_SHIFT


@compiled  # type: ignore[untyped-decorator]
def usual_cueing(rows: Integers, members: Integers, edges: Floats, shares: Floats) -> Floats:
    """For each cue: s K s, which is what an average word adds to a full urn."""
    usual = np.zeros(len(rows))
    for m in range(len(rows)):
        for i in range(rows.shape[1]):
            total = 0.0
            for member in range(rows[m, i, START], rows[m, i, END] if shares[i] else 0):
                j, e = unpacked(members, member)
                total += edges[e] * shares[j]
            usual[m] += shares[i] * total
    return usual
