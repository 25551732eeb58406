"""One draw of the foraging model: the probability of lists under it, and new lists from it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....data.arrays import Floats, Integers
from ..urns import NONE, Urns, Values
from . import simulate
from .kernel import FAVOURITE_FACTOR, neighbourhoods, with_switches
from .layout import Layout, Neighbours, earlier_words
from .relations import CuePairs, with_new_words

NO_TIMING = np.array([0.0, 0.0, 1.0, 1.0, 0.0, 1.0])
NO_WAITS = np.empty((0, 2))
# However quick the priors make someone, a simulated list stops at so many words a second.
MOST_WORDS_A_SECOND = 2


@dataclass(frozen=True)
class LaidOutLists:
    layout: Layout
    waits: Floats

    @property
    def without_waits(self) -> "LaidOutLists":
        return replace(self, waits=NO_WAITS)


@dataclass(frozen=True, kw_only=True)
class ForagingUrns(Urns):
    """The arguments of the kernel that lists share. Each list's `values` hold its `own_parameters`:
    clustering, its reliance on each further cue, and with times its speed and switch cost."""

    pairs: CuePairs
    neighbours: Neighbours
    edges: Floats
    lag_weights: Floats
    words: Floats
    timing: Floats | None = None

    def with_new_words(self, new: Floats) -> Urns:
        """Nothing says what a new word is like, so it has the average cue to and from every word.
        As like no other, it would be a sure switch, and a misspelling would lower clustering."""
        cues, shares = len(self.neighbours.rows), self.shares.mean(axis=0)
        usual = np.zeros(cues)
        neighbourhoods(np.zeros((cues, len(shares))), usual, *self.neighbours, self.edges, shares)
        neighbours = with_new_words(self.pairs, len(shares), new.shape[1], len(self.edges))
        larger = Urns(self.shares).with_new_words(new).shares
        return replace(
            self, shares=larger, neighbours=neighbours, edges=np.append(self.edges, usual)
        )

    def lay_out(self, lists: Integers, owner: Integers, waits: Floats | None) -> LaidOutLists:
        """Lists with one `owner` share their favourites."""
        layout = Layout.of(
            lists, earlier_words(lists, owner), self.neighbours, len(self.lag_weights)
        )
        return LaidOutLists(layout, NO_WAITS if waits is None else layout.with_waits(waits))

    def score(
        self, lists: LaidOutLists, gamma: Floats, urn: Integers, values: Values
    ) -> tuple[Floats, Floats]:
        """Each list's log probability, and each response's of being a switch.

        `gamma` and the `values` may have a row for each of several tries, as the first then does.
        """
        which, urns = (
            np.broadcast_to(x, gamma.shape).flatten() for x in (np.arange(len(urn)), urn)
        )
        data = which, urns, *lists.layout, *self.neighbours, lists.waits
        found = with_switches(*data, *self._arguments(gamma, values), np.ones(len(which)))
        return found[0].reshape(gamma.shape), lists.layout.of_responses(found[-1])

    def log_probability(
        self, lists: Integers, gamma: Floats, urn: Integers, values: Values = NONE
    ) -> Floats:
        return self.score(self.lay_out(lists, np.arange(len(lists)), None), gamma, urn, values)[0]

    def draw_with_times(
        self,
        rng: np.random.Generator,
        lengths: Integers,
        gamma: Floats,
        urn: Integers,
        who: Integers,
        values: Values = NONE,
    ) -> tuple[Integers, Floats | None]:
        """With a time limit, that ends the lists, and not the `lengths`."""
        if self.limit is not None:
            lengths = np.full(len(lengths), int(MOST_WORDS_A_SECOND * self.limit))
        owner = who * len(self.shares) + urn
        turn: np.ndarray = np.zeros(len(owner), np.int64)
        if self.words[FAVOURITE_FACTOR] != 1:
            # A person's favourites are the words of their earlier lists, so those are drawn first.
            turn = pd.Series(owner).groupby(owner).cumcount().to_numpy()
        lists = np.full((len(lengths), max(1, int(lengths.max()))), -1)
        onsets = np.zeros(lists.shape)
        for now in (turn == k for k in range(turn.max() + 1)):
            own = {name: np.broadcast_to(x, len(urn))[now] for name, x in values.items()}
            favourites = earlier_words(lists, owner)[now]
            design = lists.shape[1], lengths[now], self.limit or np.inf, urn[now], favourites
            lists[now], notes = simulate.forage(
                rng, *design, *self.neighbours, *self._arguments(gamma[now], own)
            )
            onsets[now] = notes[..., simulate.ONSET]
        used = slice(max(1, (lists >= 0).sum(axis=1).max()))
        onsets = np.where(lists >= 0, onsets, np.nan)[:, used]
        return lists[:, used], None if self.timing is None else onsets

    def expected(
        self,
        rng: np.random.Generator,
        urn: int,
        alpha: float,
        reached: Floats,
        lists: int,
        values: Values = NONE,
    ) -> dict[str, float]:
        reached = reached[: max(2, int((reached > 1e-3).sum()))]
        lengths, urns, gamma = (
            np.full(lists, x) for x in (len(reached), urn, np.log(max(alpha, 1e-300)))
        )
        design = (
            len(reached),
            lengths,
            np.inf,
            urns,
            np.empty((lists, 0), np.int64),
            *self.neighbours,
        )
        notes = simulate.forage(rng, *design, *self._arguments(gamma, values))[1]
        totals = reached @ notes.mean(axis=0)
        found = {"repeats": totals[simulate.P_REPEAT], "switches": totals[simulate.P_SWITCH]}
        found["cluster_size"] = reached.sum() / (found["switches"] + reached[0])
        if self.timing is not None:
            found["seconds_per_word"] = totals[simulate.MEAN_WAIT] / reached[1:].sum()
        return found

    def _arguments(self, gamma: Floats, values: Values) -> tuple[Floats, ...]:
        own = {
            p.name: np.broadcast_to(values[p.name], gamma.shape).ravel()
            for p in self.own_parameters
        }
        share = np.minimum(own["clustering"], 1 - 1e-12)
        reliances = [x for name, x in own.items() if name.startswith("reliance_")]
        odds, pace = np.column_stack([np.ones(len(share)), *reliances]), np.zeros((len(share), 2))
        odds *= (share / (1 - share) / odds.sum(axis=1))[:, None]
        if self.timing is not None:
            pace = np.log(np.column_stack([60 / own["speed"], own["switch_cost"]]))
        timing = NO_TIMING if self.timing is None else self.timing
        return (
            self.beta,
            gamma.flatten(),
            self.edges,
            odds,
            self.lag_weights,
            self.words,
            pace,
            timing,
        )
