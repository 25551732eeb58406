"""How one item cues another: by their similarity, or as a pair that a network links."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from ...data import Lists
from ...data.arrays import Floats, Integers
from ...data.norms.words import ReferenceWords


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

    def cueings(
        self, eta: Any, strength: Any, lag_weights: Iterable[Any], edges: Any
    ) -> list[Callable[[Integers, Integers], Any]]:
        """For each lag: the cueing of every item, from urns and the words said that far back."""

        def cueing(weight: Any, urn: Integers, word: Integers) -> Any:
            total = eta[urn, None] * self.similarity[word] if len(self.similarity) else 0.0
            if len(self.pairs):
                edge = self._edge_of[word]
                total = total + strength[urn, None] * edges[np.maximum(edge, 0)] * (edge >= 0)
            return weight * total

        return [partial(cueing, weight) for weight in lag_weights]

    @cached_property
    def _edge_of(self) -> Integers:
        edges, (first, second) = np.full((self.similarity.shape[1],) * 2, -1), self.pairs.T
        edges[first, second] = edges[second, first] = np.arange(len(self.pairs))
        return edges


def _all_pairs(items: Integers) -> Integers:
    return np.ascontiguousarray(items[np.transpose(np.triu_indices(len(items), 1))])


def neighbour_counts(lists: Lists, pairs: Integers) -> Floats:
    """How often each pair was said one after the other, in either order."""
    follows, count = lists.positions[1:] > 0, len(lists.items)
    steps = lists.codes[:-1][follows], lists.codes[1:][follows]
    counts = sparse.coo_array((np.ones(follows.sum()), steps), (count, count)).toarray()
    return np.asarray((counts + counts.T)[pairs[:, 0], pairs[:, 1]])
