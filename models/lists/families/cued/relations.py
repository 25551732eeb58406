"""How one item cues another: by their similarity, or as a pair that a network links."""

from dataclasses import dataclass, field, replace

import numpy as np

from .....data import Lists
from .....data.arrays import Floats, Integers
from .....data.norms.words import ReferenceWords


@dataclass(frozen=True)
class Relations:
    """The items' similarity (no rows if unused), and the pairs that have an association.

    The network's come first. The last pairs have only a reference sample's, which are `borrowed`.
    """

    similarity: Floats
    pairs: Integers
    borrowed: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(
        cls,
        lists: Lists,
        has_similarity: bool,
        linked: int | None,
        reference: ReferenceWords | None = None,
    ) -> "Relations":
        """The network has the `linked` commonest items, or with None all."""
        known = lists.similarity if has_similarity else None
        similarity = known.among(lists.items) if known else np.empty((0, len(lists.items)))
        items = np.sort(np.argsort(-lists.item_counts, kind="stable")[:linked])
        pairs = _all_pairs(items)
        if reference is None:
            return cls(similarity, pairs)
        more = _all_pairs(reference.associated(lists.items, lists.spelling))
        more = more[~np.isin(more, items).all(axis=1)]
        return cls(
            similarity,
            np.vstack([pairs, more]),
            reference.associations(lists.items, more, lists.spelling),
        )

    @property
    def learned(self) -> Integers:
        return self.pairs[: len(self.pairs) - len(self.borrowed)]

    def with_new_words(self, count: int) -> "Relations":
        """With so many more items, which are like no other."""
        rows = count if len(self.similarity) else 0
        return replace(self, similarity=np.pad(self.similarity, ((0, rows), (0, count))))


def _all_pairs(items: Integers) -> Integers:
    return np.ascontiguousarray(items[np.transpose(np.triu_indices(len(items), 1))])
