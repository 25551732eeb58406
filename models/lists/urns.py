"""One draw of a list model's urns: the probability of lists under it, and new lists from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ...data import Lists
from ...data.arrays import Floats, Integers
from . import kernel, pull_kernel
from .pull import Relations
from .simulate import draw_lists, expected_repeats

if TYPE_CHECKING:
    from .swirl import Swirl


@dataclass(frozen=True)
class Urns:
    """`shares` has a row for each urn. `pull` holds η, strength, lag weights and edges."""

    shares: Floats
    kappa: Floats | None = None
    relations: Relations | None = None
    pull: tuple[Floats, ...] = ()

    @property
    def beta(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.shares)

    def log_probability(self, lists: Integers, gamma: Floats, urn: Integers) -> Floats:
        """Of each list given its length, if everyone has their group's sizes."""
        ones = np.ones(len(lists))
        if self.relations is None:
            found = kernel.log_likelihood_and_gradient(lists, self.beta, gamma, urn, ones)
        else:
            found = pull_kernel.log_likelihood_and_gradient(lists, *self._pulled(gamma, urn), ones)
        return np.asarray(found[0])

    def draw(
        self,
        rng: np.random.Generator,
        lengths: Integers,
        gamma: Floats,
        urn: Integers,
        who: Integers,
    ) -> Integers:
        """Lists padded with −1. With personal sizes, each of `who` draws new ones."""
        width = int(lengths.max())
        if self.relations is not None:
            drawn = pull_kernel.draw_pulled_lists(rng, lengths, width, *self._pulled(gamma, urn))
            return np.asarray(drawn[0])
        if self.kappa is not None:
            home = np.zeros(who.max() + 1, dtype=np.int64)
            home[who] = urn
            return self.of_people(rng, home).draw(rng, lengths, gamma, who, who)
        return np.asarray(draw_lists(rng, self.beta, gamma, urn, lengths, width))

    def mean_repeats(
        self, rng: np.random.Generator, urn: int, alpha: float, reached: Floats, lists: int
    ) -> float:
        """The repeats expected in a list that reaches each position with these probabilities."""
        reached = reached[: max(1, int((reached > 1e-5).sum()))]
        if self.relations is not None:
            same = np.full(lists, np.log(max(alpha, 1e-300))), np.full(lists, urn)
            lengths = np.full(lists, len(reached))
            chances = pull_kernel.draw_pulled_lists(
                rng, lengths, len(reached), *self._pulled(*same)
            )[1]
            return float(chances.mean(axis=0) @ reached)
        if self.kappa is not None:
            # People differ more than one person's lists do, so more of them are needed.
            people = self.of_people(rng, np.full(4 * lists, urn)).shares
            return float(expected_repeats(rng, people, alpha, reached, 1))
        return float(expected_repeats(rng, self.shares[urn : urn + 1], alpha, reached, lists))

    def rows(self, index: Sequence[int] | Integers) -> "Urns":
        """These urns, in this order."""
        index = np.asarray(index)
        pull = (*(by_urn[index] for by_urn in self.pull[:2]), *self.pull[2:])
        kappa = None if self.kappa is None else self.kappa[index]
        return Urns(self.shares[index], kappa, self.relations, pull)

    def with_new_words(self, share: Floats, count: int) -> "Urns":
        """With `count` more items, related to no other, which together have `share` of each urn."""
        new = np.repeat(share[:, None] / count, count, axis=1)
        return replace(self, shares=np.hstack([self.shares * (1 - share[:, None]), new]))

    def of_people(self, rng: np.random.Generator, home: Integers) -> "Urns":
        """An urn for each person, drawn around the one that is their `home`."""
        assert self.kappa is not None
        sizes = np.maximum(rng.gamma(self.kappa[home, None] * self.shares[home]), 1e-200)
        return Urns(sizes / sizes.sum(axis=1, keepdims=True))

    def _pulled(self, gamma: Floats, urn: Integers) -> tuple[np.ndarray, ...]:
        assert self.relations is not None
        return urn, self.relations.pairs, self.relations.similarity, self.beta, gamma, *self.pull


def each_draw(draws: xr.Dataset) -> Iterator[dict[str, Floats]]:
    arrays = {str(name): values.to_numpy() for name, values in draws.data_vars.items()}
    for index in np.ndindex(draws.sizes["chain"], draws.sizes["draw"]):
        yield {name: values[index] for name, values in arrays.items()}


def urns_of(spec: "Swirl", lists: Lists, draws: xr.Dataset, new_words: int = 0) -> Iterator[Urns]:
    """The urns of each draw. `new_words` leaves room in the similarity for `with_new_words`."""
    relations = Relations.of(spec, lists) if spec.has_pull else None
    if relations is not None and new_words:
        rows = new_words if len(relations.similarity) else 0
        similarity = np.pad(relations.similarity, ((0, rows), (0, new_words)))
        relations = replace(relations, similarity=similarity)
    names = ["sizes", "kappa", "eta", "strength", "decay", "association"]
    for draw in each_draw(draws[[name for name in names if name in draws]]):
        shares = np.array(draw["sizes"]).reshape(-1, len(lists.items))
        pull = (
            draw.get("eta", np.zeros(len(shares))),
            draw.get("strength", np.ones(len(shares))),
            draw.get("decay", 1.0) ** np.arange(spec.lags),
            draw.get("association", np.empty(0)),
        )
        copies = tuple(np.array(part, dtype=float) for part in pull if relations)
        yield Urns(shares, draw.get("kappa"), relations, copies)
