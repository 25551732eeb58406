"""One draw of the foraging model: the probability of lists under it, and new lists from it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .....data.arrays import Floats, Integers
from ...speakers import Speakers, earlier_words
from ...urns import Urns
from . import simulate
from .distribution import NO_TIMING, ForagingListRV
from .kernel import FAVOURITE_FACTOR, TINY, with_switches
from .neighbours import Neighbours, usual_cueing
from .relations import CuePairs, with_new_words

# However quick the priors make someone, a simulated list stops at so many words a second.
MOST_WORDS_A_SECOND = 2


@dataclass(frozen=True, kw_only=True)
class ForagingUrns(Urns):
    """The arguments of the kernel that lists share. Each list's values hold its clustering and its
    `reliances` on further cues. With `timing`, they also hold its speed and its switch cost, and
    may hold the `limit` at which it ends, and whether it `is_timed`."""

    variable = ForagingListRV

    pairs: CuePairs
    neighbours: Neighbours
    edges: Floats
    lag_weights: Floats
    words: Floats
    reliances: tuple[str, ...] = ()
    timing: Floats | None = None

    def with_new_words(self, new: Floats) -> Self:
        """Nothing says what a new word is like, so it has the average cue to and from every word.
        As like no other, it would be a sure switch, and a misspelling would lower clustering."""
        usual = usual_cueing(*self.neighbours, self.edges, self.shares.mean(axis=0))
        neighbours = with_new_words(self.pairs, self.shares.shape[1], new.shape[1], len(self.edges))
        larger = super().with_new_words(new)
        return replace(larger, neighbours=neighbours, edges=np.append(self.edges, usual))

    def switches(self, lists: Integers, who: Speakers, waits: Floats | None) -> Floats:
        """Each response's probability of being a switch, list after list. A first word has none."""
        arguments = self.arguments(who, earlier_words(lists, who.owner), waits)
        found = with_switches(lists, *arguments, np.zeros(len(lists)))[-1][:, :-1]
        found[:, 0] = np.nan
        return np.asarray(found[lists >= 0])

    def cue_shares(self, places: Integers, who: Speakers, owner: Integers) -> Floats:
        """Responses × cues: the probability that each came by that cue, if it came by any.

        `places` is responses × cues × lags, from `CuePairs.edge_places`. `owner` gives their lists.
        """
        usual = np.ones((len(self.shares), places.shape[1]))
        for own, shares in zip(usual, self.shares, strict=True):
            own[: len(self.neighbours.rows)] = usual_cueing(*self.neighbours, self.edges, shares)
        scale = self._odds(who) / np.maximum(usual[who.urn], TINY)
        cueing = np.append(self.edges, 0.0)[places] @ self.lag_weights * scale[owner]
        return np.asarray(cueing / np.maximum(cueing.sum(axis=1, keepdims=True), TINY))

    def draw(
        self, rng: np.random.Generator, lengths: Integers, who: Speakers
    ) -> tuple[Integers, Floats | None]:
        """Where a list has a time limit, that ends it, and not its length."""
        most = MOST_WORDS_A_SECOND * who.each("limit", np.inf)
        lengths = np.where(most < np.inf, most, lengths).astype(np.int64)
        lists, notes = self._with_notes(rng, lengths, who)
        used = slice(max(1, (lists >= 0).sum(axis=1).max()))
        is_timed = (lists >= 0) & (who.each("is_timed", 1) > 0)[:, None]
        onsets = np.where(is_timed, notes[..., simulate.ONSET], np.nan)[:, used]
        return lists[:, used], None if self.timing is None else onsets

    def arguments(self, who: Speakers, earlier: Integers, waits: Any = None) -> tuple[Any, ...]:
        odds, count = self._odds(who), len(who.urn)
        pace = np.column_stack([60 / who.each("speed", 60), who.each("switch_cost", 1)])
        return (
            *super().arguments(who, earlier),
            *(odds, np.log(pace), np.empty((count, 0, 2)) if waits is None else waits),
            *(who.each("limit", np.inf), *self.neighbours, self.edges, self.lag_weights),
            *(self.words, NO_TIMING if self.timing is None else self.timing),
        )

    def _odds(self, who: Speakers) -> Floats:
        """Lists × cues: the odds of each cue against a switch."""
        share = np.minimum(who.each("clustering"), 1 - 1e-12)
        odds = np.column_stack([np.ones(len(who.urn)), *map(who.each, self.reliances)])
        return np.asarray(odds * (share / (1 - share) / odds.sum(axis=1))[:, None])

    def _derived(self, totals: Floats, reached: Floats) -> dict[str, Floats]:
        found = {"switches": totals[simulate.P_SWITCH]}
        found["cluster_size"] = reached.sum(axis=1) / (found["switches"] + reached[:, 0])
        if self.timing is not None:
            found["seconds_per_word"] = totals[simulate.MEAN_WAIT] / reached[:, 1:].sum(axis=1)
        return found

    def _has_favourites(self, who: Speakers) -> bool:
        return super()._has_favourites(who) or self.words[FAVOURITE_FACTOR] != 1
