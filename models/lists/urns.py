"""One draw of a list model's urns: the probability of lists under it, and new lists from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Integers
from .choice import PRESENT, OwnUtility
from .speakers import Speakers, earlier_words

# The first of a simulator's notes on each position: the chance that it had of being a repeat.
P_REPEAT = 0


@dataclass(frozen=True, kw_only=True)
class Urns:
    """A family's subclass names its random `variable`, which has its kernel and its simulator.

    shares  a row for each urn, as its group's median person has it
    common  each word's commonness in each urn, which typicality multiplies
    spread  that median person's typicality
    own     a user's terms
    """

    variable: ClassVar[Any]

    shares: Floats
    common: Floats
    spread: Floats
    own: OwnUtility | None = None

    @property
    def beta(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.shares)

    def log_probability(self, lists: Integers, who: Speakers, waits: Any = None) -> Floats:
        """Of each list given its length and its owner's earlier ones, and of any `waits`."""
        arguments = self.arguments(who, earlier_words(lists, who.owner), waits)
        log_p = self.variable.kernel(lists, *arguments, np.zeros(len(lists)))[0]
        if self.own is not None:
            log_p += self.own.log_ratio(lists, self.variable, arguments, self._of_terms(who))
        return np.asarray(log_p)

    def draw(
        self, rng: np.random.Generator, lengths: Integers, who: Speakers
    ) -> tuple[Integers, Floats | None]:
        """Lists padded with −1, and each response's onset if the model has times."""
        return self._with_notes(rng, lengths, who)[0], None

    def expected(
        self, rng: np.random.Generator, who: Speakers, reached: Floats, length: int, lists: int
    ) -> dict[str, Floats]:
        """What each person's first list holds, if it gets to each position with the probabilities
        in their row of `reached`, and its repeats if it has this `length`.

        It adds up probabilities along simulated `lists`, which has far less error than counting.
        """
        people, ends = np.arange(len(reached)), np.maximum(2, (reached > 1e-5).sum(axis=1))
        reached = (reached * (np.arange(reached.shape[1]) < ends[:, None]))[:, : ends.max()]
        lengths, each = np.maximum(ends, length).repeat(lists), people.repeat(lists)
        values = {**who.take(each).values, "limit": np.inf}
        said = np.full((len(each), lengths.max()), -1)
        notes = np.zeros((*said.shape, self.variable.notes))
        many = Speakers(each, np.arange(len(each)), values)
        self.rows(who.urn)._finish(rng, said, notes, lengths, many, said[:, :0])
        notes = notes.reshape(len(people), lists, *notes.shape[1:]).mean(axis=1)
        totals = np.einsum("pt,ptn->np", reached, notes[:, : reached.shape[1]])
        at_length = notes[:, :length, P_REPEAT].sum(axis=1)
        found = {"repeats": totals[P_REPEAT], "repeats_at_length": at_length}
        return found | self._derived(totals, reached)

    def rows(self, index: Sequence[int] | Integers) -> Self:
        """These urns, in this order."""
        rows: dict[str, Any] = {n: getattr(self, n)[index] for n in ("shares", "common", "spread")}
        return replace(self, **rows)

    def with_new_words(self, new: Floats) -> Self:
        """With more items, which have these shares of each urn.

        They are as common as the average response, so that a misspelling says next to nothing of
        a person's typicality.
        """
        usual = (self.shares * self.common).sum(axis=1, keepdims=True)
        return replace(
            self,
            shares=np.hstack([self.shares * (1 - new.sum(axis=1, keepdims=True)), new]),
            common=np.hstack([self.common, np.broadcast_to(usual, new.shape)]),
        )

    def arguments(self, who: Speakers, earlier: Integers, waits: Any = None) -> tuple[Any, ...]:
        """The kernel's, between the lists and the weights. A family adds its own."""
        usual = self.spread[who.urn]
        tilt = np.exp(who.each("spread", usual)) - np.exp(usual)
        with np.errstate(divide="ignore"):
            gamma, liking = np.log(who.each("alpha", 1.0)), 1 / who.each("kappa", np.inf)
        return np.array(who.urn), earlier, self.beta, self.common, gamma, tilt, liking

    def _derived(self, totals: Floats, reached: Floats) -> dict[str, Floats]:
        """A family's own measures, from the totals of its simulator's notes."""
        return {}

    def _of_terms(self, who: Speakers) -> dict[str, Floats]:
        return {name: who.each(name) for name in who.values}

    def _with_notes(
        self, rng: np.random.Generator, lengths: Integers, who: Speakers
    ) -> tuple[Integers, Floats]:
        lists = np.full((len(lengths), max(1, int(lengths.max()))), -1)
        notes, turns = np.zeros((*lists.shape, self.variable.notes)), np.zeros(len(lists), int)
        if (np.diff(np.sort(who.owner)) == 0).any() and self._has_favourites(who):
            # A person's favourites are the words of their earlier lists, so those are drawn first.
            turns = pd.Series(who.owner).groupby(who.owner).cumcount().to_numpy()
        for turn in range(turns.max() + 1):
            now = turns == turn
            said, noted = lists[now], notes[now]
            earlier = earlier_words(lists, who.owner)[now] if turn else said[:, :0]
            self._finish(rng, said, noted, lengths[now], who.take(now), earlier)
            lists[now], notes[now] = said, noted
        return lists, notes

    def _finish(
        self,
        rng: np.random.Generator,
        lists: Integers,
        notes: Floats,
        lengths: Integers,
        who: Speakers,
        earlier: Integers,
    ) -> None:
        arguments = [*self.arguments(who, earlier.reshape(len(lists), earlier.shape[1], 2).copy())]
        # An estimate of α = 0 cannot fill a list that is longer than the vocabulary.
        arguments[4] = np.maximum(arguments[4], PRESENT)
        if self.own is not None:
            model = self.variable, arguments, self._of_terms(who)
            self.own.start_lists(rng, lists, notes, lengths, *model)
        self.variable.simulator(rng, lists, notes, lengths, *arguments)

    def _has_favourites(self, who: Speakers) -> bool:
        return "kappa" in who.values
