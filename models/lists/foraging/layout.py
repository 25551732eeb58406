"""Lists laid out for the foraging kernel: which of a list's words can cue which others.

That depends on the data alone, so it is found once, and not at every gradient.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ....data.arrays import Floats, Integers
from ...backend.elementary import compiled, inlined

# The columns of `slots`, and of the neighbours' `rows`.
ITEM, TIMES_SAID, IS_FAVOURITE, EARLIER_END, LINKS_END = range(5)
START, HIGHER, END = range(3)
# A neighbour or a link is one number, since the kernel's time goes in reading them. From the lowest
# bits up, it holds an item or a slot, a cue, and the place of their K among the edges.
CUE_SHIFT, EDGE_SHIFT = np.uint64(24), np.uint64(32)
PLACE_MASK, CUE_MASK = np.uint64(2**24 - 1), np.uint64(2**8 - 1)


class Neighbours(NamedTuple):
    """For each cue and item: where its `members` start, pass its own number, and end."""

    rows: Integers
    members: Integers

    @classmethod
    def of(cls, pairs: Integers) -> "Neighbours":
        """A row of `pairs` holds two items, a cue, and the place of their K among the edges."""
        item, other, cue, edge = np.vstack([pairs, pairs[:, [1, 0, 2, 3]]]).T
        count, cues = item.max(initial=0) + 1, cue.max(initial=0) + 1
        keys = (cue * count + item) * count + other
        order, row = np.argsort(keys), np.arange(cues * count).reshape(cues, count)
        bounds = np.stack([row * count, row * count + row % count, (row + 1) * count], axis=-1)
        members = other | cue << int(CUE_SHIFT) | edge << int(EDGE_SHIFT)
        return cls(np.searchsorted(keys[order], bounds), members[order])


@inlined  # type: ignore[untyped-decorator]
def unpacked(values: Integers, index: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """A neighbour's item or a link's slot; its cue; and its edge."""
    value = np.uint64(values[np.uint64(index)])
    return value & PLACE_MASK, (value >> CUE_SHIFT) & CUE_MASK, value >> EDGE_SHIFT


class Layout(NamedTuple):
    """A list has a slot for each favourite, one for each response, and one for its end.

    spans   for each list: its first slot, its first response's, and its end's
    slots   for each slot: the columns above. Its links start where the previous slot's end
    links   from a response to each slot of its list whose item it cues: first the earlier slots,
            then those up to `lags` later
    """

    spans: Integers
    slots: Integers
    links: Integers

    @classmethod
    def of(
        cls, lists: Integers, favourites: Integers, neighbours: Neighbours, lags: int
    ) -> "Layout":
        """`lists` and `favourites` are padded with −1."""
        said = np.hstack([favourites, lists, np.full((len(lists), 1), -2)])
        owner, column = np.nonzero(said != -1)
        items, first = said[owner, column], favourites.shape[1]
        spans = np.searchsorted(
            owner * said.shape[1] + column,
            np.arange(len(lists))[:, None] * said.shape[1] + [0, first, said.shape[1] - 1],
        )
        kinds = pd.DataFrame({"list": owner, "item": items, "is_said": column >= first})
        by_item = kinds.groupby(["list", "item"])["is_said"]
        links, ends = _links(
            spans, items, *neighbours, max(items.max(), neighbours.rows.shape[1]) + 1, lags
        )
        columns = by_item.cumsum() - kinds["is_said"], ~by_item.transform("all")
        return cls(spans, np.column_stack([items, *columns, ends]).astype(np.int64), links)

    def of_responses(self, values: Floats) -> Floats:
        """From a value for each slot to one for each response, list after list."""
        return values[_within(self.spans[:, 1], self.spans[:, 2])]

    def with_waits(self, waits: Floats) -> Floats:
        """From bounds for each list and position, the end included, to those for each slot."""
        lengths = self.spans[:, 2] - self.spans[:, 1]
        found = np.tile([-np.inf, np.inf], (len(self.slots), 1))
        is_used = np.arange(waits.shape[1]) <= lengths[:, None]
        found[_within(self.spans[:, 1], self.spans[:, 2] + 1)] = waits[is_used]
        return found


def _within(starts: Integers, ends: Integers) -> Integers:
    counts = ends - starts
    return np.asarray(np.arange(counts.sum()) + np.repeat(ends - counts.cumsum(), counts))


def earlier_words(lists: Integers, urn: Integers) -> Integers:
    """For each list, the items of the earlier lists that share its `urn`: a person's favourites."""
    seen: dict[int, dict[int, None]] = {}
    rows = []
    for said, own in zip(lists.tolist(), urn.tolist(), strict=True):
        rows.append(list(seen.setdefault(own, {})))
        seen[own] |= dict.fromkeys(item for item in said if item >= 0)
    width = max(map(len, rows))
    return np.array([row + [-1] * (width - len(row)) for row in rows], np.int64)


@compiled  # type: ignore[untyped-decorator]
def _links(
    spans: Integers, items: Integers, rows: Integers, members: Integers, n_items: int, lags: int
) -> tuple[Integers, Integers]:
    ends, links = np.zeros((len(items), 2), np.int64), np.empty(0, np.int64)
    # For each cue and item, the member that relates it to the word in hand, or −1.
    related = np.full((len(rows), n_items), -1)
    for _ in range(2):  # The first round only counts.
        count = 0
        for begin, first, end in spans:
            for slot in range(begin, end + 1):
                n_cues = len(rows) if first <= slot < end and items[slot] < rows.shape[1] else 0
                for m in range(n_cues):
                    for j in range(rows[m, items[slot], START], rows[m, items[slot], END]):
                        related[m, unpacked(members, j)[0]] = members[j] - np.int64(
                            unpacked(members, j)[0]
                        )
                for part, (low, high) in enumerate(
                    ((begin, slot), (slot, min(slot + lags + 1, end)))
                ):
                    for m in range(n_cues):
                        for target in range(low, high):
                            if related[m, items[target]] >= 0:
                                if len(links):
                                    links[count] = related[m, items[target]] + target - begin
                                count += 1
                    ends[slot, part] = count
                for m in range(n_cues):
                    for j in range(rows[m, items[slot], START], rows[m, items[slot], END]):
                        related[m, unpacked(members, j)[0]] = -1
        links = links if len(links) else np.empty(count, np.int64)
    return links, ends
