"""One draw of a list model's urns: the probability of lists under it, and new lists from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from ...data.arrays import Floats, Integers
from ..parameters import Parameter
from . import kernel, runs_kernel
from .choice import ABSENT, PRESENT, OwnUtility
from .relations import Relations
from .simulate import draw_lists, expected_repeats

type Values = Mapping[str, Floats]

NONE: Values = MappingProxyType({})
# Among the values for each list: its person's κ over their urn's.
KAPPA_RATIO = "kappa ratio"
# Responses × words that a user's terms are given at once.
MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Urns:
    """`shares` has a row for each urn. `cueing` holds η, strength, lag weights and edges.

    With a user's `own` terms, the methods also take their parameters' `values` for each list.
    """

    shares: Floats
    kappa: Floats | None = None
    relations: Relations | None = None
    cueing: tuple[Floats, ...] = ()
    own: OwnUtility | None = None
    # For the foraging model: people's further parameters, and the seconds at which lists end.
    own_parameters: tuple[Parameter, ...] = ()
    limit: float | None = None

    @property
    def beta(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.shares)

    def log_probability(
        self, lists: Integers, gamma: Floats, urn: Integers, values: Values = NONE
    ) -> Floats:
        """Each list's log probability given its length, if everyone has their group's sizes."""
        ones = np.ones(len(lists))
        if self.relations is None:
            log_p = kernel.log_likelihood_and_gradient(lists, self.beta, gamma, urn, ones)[0]
        else:
            log_p = runs_kernel.log_likelihood_and_gradient(
                lists, *self._kernel_arguments(gamma, urn), ones
            )[0]
        if self.own is not None:
            places = np.argwhere(lists[:, : self.own.first] >= 0)
            pieces = 1 + len(places) * self.shares.shape[1] // MOST_CELLS
            for owner, position in (piece.T for piece in np.array_split(places, pieces)):
                before, after = self._choices(lists, owner, position, gamma, urn, values)
                said = np.arange(len(owner)), lists[owner, position]
                np.add.at(log_p, owner, after[said] - before[said])
        return np.asarray(log_p)

    def draw(
        self,
        rng: np.random.Generator,
        lengths: Integers,
        gamma: Floats,
        urn: Integers,
        who: Integers,
        values: Values = NONE,
    ) -> Integers:
        """Lists padded with −1. With personal sizes, each of `who` draws new ones for each urn."""
        if self.relations is not None or self.own is not None:
            return self._word_by_word(rng, lengths, gamma, urn, values)[0]
        if self.kappa is not None:
            first, own = np.unique(
                who * len(self.shares) + urn, return_index=True, return_inverse=True
            )[1:]
            ratio = values[KAPPA_RATIO][first] if KAPPA_RATIO in values else 1.0
            return self.of_people(rng, urn[first], ratio).draw(rng, lengths, gamma, own, own)
        return np.asarray(draw_lists(rng, self.beta, gamma, urn, lengths, int(lengths.max())))

    def draw_with_times(
        self,
        rng: np.random.Generator,
        lengths: Integers,
        gamma: Floats,
        urn: Integers,
        who: Integers,
        values: Values = NONE,
    ) -> tuple[Integers, Floats | None]:
        """`draw`, and each response's onset if the model has times."""
        return self.draw(rng, lengths, gamma, urn, who, values), None

    def expected(
        self,
        rng: np.random.Generator,
        urn: int,
        alpha: float,
        reached: Floats,
        lists: int,
        values: Values = NONE,
    ) -> dict[str, float]:
        """The repeats, and whatever else the terms derive, of a list that reaches each position
        with these probabilities."""
        reached = reached[: max(1, int((reached > 1e-5).sum()))]
        if self.relations is not None or self.own is not None:
            lengths, gamma, urns = (
                np.full(lists, x) for x in (len(reached), np.log(max(alpha, 1e-300)), urn)
            )
            same = {name: np.resize(value, lists) for name, value in values.items()}
            repeats = self._word_by_word(rng, lengths, gamma, urns, same)[1].mean(axis=0) @ reached
        elif self.kappa is not None:
            # People differ more than one person's lists do, so more of them are needed.
            people = self.of_people(rng, np.full(4 * lists, urn), values.get(KAPPA_RATIO, 1.0))
            repeats = expected_repeats(rng, people.shares, alpha, reached, 1)
        else:
            repeats = expected_repeats(rng, self.shares[urn : urn + 1], alpha, reached, lists)
        return {"repeats": float(repeats)}

    def rows(self, index: Sequence[int] | Integers) -> "Urns":
        """These urns, in this order."""
        index = np.asarray(index)
        cueing = (*(by_urn[index] for by_urn in self.cueing[:2]), *self.cueing[2:])
        kappa = None if self.kappa is None else self.kappa[index]
        return replace(self, shares=self.shares[index], kappa=kappa, cueing=cueing)

    def with_new_words(self, new: Floats) -> "Urns":
        """With more items, related to no other, which have these shares of each urn."""
        shares = np.hstack([self.shares * (1 - new.sum(axis=1, keepdims=True)), new])
        relations = self.relations and self.relations.with_new_words(new.shape[1])
        return replace(self, shares=shares, relations=relations)

    def of_people(
        self, rng: np.random.Generator, home: Integers, ratio: Floats | float = 1.0
    ) -> "Urns":
        """An urn for each person, drawn around the one that is their `home`."""
        assert self.kappa is not None
        sizes = np.maximum(
            rng.gamma((self.kappa[home] * ratio)[:, None] * self.shares[home]), 1e-200
        )
        return Urns(sizes / sizes.sum(axis=1, keepdims=True))

    def _word_by_word(
        self,
        rng: np.random.Generator,
        lengths: Integers,
        gamma: Floats,
        urn: Integers,
        values: Values,
    ) -> tuple[Integers, Floats]:
        """Lists, and the probability that each position had of being a repeat."""
        lists = np.full((len(lengths), lengths.max()), -1)
        repeating = np.zeros(lists.shape)
        for t in range(min(self.own.first, lists.shape[1]) if self.own else 0):
            (owner,) = np.nonzero(lengths > t)
            p = np.exp(self._choices(lists, owner, np.full(len(owner), t), gamma, urn, values)[1])
            is_said = np.zeros(p.shape, bool)
            np.put_along_axis(is_said, lists[owner, :t], True, axis=1)
            repeating[owner, t], below = (p * is_said).sum(axis=1), p.cumsum(axis=1)
            lists[owner, t] = (below < rng.random((len(owner), 1)) * below[:, -1:]).sum(axis=1)
        runs_kernel.finish_lists(
            rng, lists, repeating, lengths, *self._kernel_arguments(gamma, urn)
        )
        return lists, repeating

    def _choices(
        self,
        lists: Integers,
        owner: Integers,
        position: Integers,
        gamma: Floats,
        urn: Integers,
        values: Values,
    ) -> tuple[Floats, Floats]:
        assert self.own is not None
        cueings = self.relations.cueings(*self.cueing) if self.relations else []
        finite = np.maximum(self.beta, ABSENT), np.maximum(gamma, PRESENT)
        return self.own.log_probabilities(lists, owner, position, urn, *finite, cueings, values)

    def _kernel_arguments(self, gamma: Floats, urn: Integers) -> tuple[np.ndarray, ...]:
        """The runs kernel's arguments. With no cueing, it relates nothing."""
        n_urns, n_items = self.shares.shape
        relations = self.relations or Relations(np.empty((0, n_items)), np.empty((0, 2), np.int64))
        cueing = self.cueing or (np.zeros(n_urns), np.zeros(n_urns), np.empty(0), np.empty(0))
        return urn, relations.pairs, relations.similarity, self.beta, gamma, *cueing
