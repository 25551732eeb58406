"""Each person's own sizes, s_p ~ Dirichlet(κ w), by the exact reduction to a few Gammas.

The items that a person never said add up to one Gamma. So a person's urn needs a slot for each
item that they said, and one for the remainder.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ...data.arrays import Floats, Integers
from ..regression.design import Design
from .choice import ABSENT
from .kernel import log_likelihood_and_gradient

# One minus a sum of shares can round to zero or below.
LEAST_REMAINDER = 1e-12


@dataclass(frozen=True)
class OwnUrns:
    """`lists` in slot numbers. `items` and `counts` are people × slots.

    Slot 0 is the remainder, for all who left some of their urn's `n_items` unsaid. In `items`,
    that and the empty slots are −1. In a joint fit, a person has a row for each category.
    """

    lists: Integers
    owner: Integers
    items: Integers
    counts: Floats
    n_items: int | Integers

    @classmethod
    def of(cls, padded: Integers, owner: Integers, n_items: int | Integers) -> "OwnUrns":
        row, position = np.nonzero(padded >= 0)
        said = pd.DataFrame({"person": owner[row], "item": padded[row, position]})
        distinct = said.drop_duplicates()
        slots = distinct.assign(slot=distinct.groupby("person").cumcount() + 1)
        slot = said.merge(slots, how="left")["slot"].to_numpy()
        shape = owner.max() + 1, slot.max(initial=0) + 1
        lists, items, counts = np.full(padded.shape, -1), np.full(shape, -1), np.zeros(shape)
        lists[row, position], items[owner[row], slot] = slot, padded[row, position]
        np.add.at(counts, (owner[row], slot), 1)
        return cls(lists, owner, items, counts, n_items)

    @classmethod
    def in_design(cls, padded: Integers, design: Design, n_items: int) -> "OwnUrns":
        """The urns of the fitted lists. Each category of a joint fit has only its own items."""
        first, owner = design.own_urns
        counts = np.array([len(items) for items in design.vocabularies] or [n_items])
        return cls.of(padded, owner, counts[design.category_index[first]])

    @property
    def is_used(self) -> np.ndarray:
        used = self.items >= 0
        used[:, 0] = used.sum(axis=1) < self.n_items
        return used

    def expected(self, shares: Floats, home: Integers) -> Floats:
        """Each slot's share in its `home`, the urn of its person's group."""
        own = np.where(self.items >= 0, shares[home[:, None], self.items], 0.0)
        own[:, 0] = np.maximum(1 - own.sum(axis=1), LEAST_REMAINDER)
        return own

    def log_sizes(self, sizes: Floats) -> Floats:
        """From one size for each slot in use, to people × slots."""
        logs = np.full(self.items.shape, ABSENT)
        logs[self.is_used] = np.log(np.maximum(sizes[: self.is_used.sum()], 1e-300))
        return logs

    def exposure(self, shapes: Floats, kappa: Floats, gamma: Floats) -> Floats:
        """Σ α^c / Z over a person's responses, for each slot, near the posterior's centre.

        Given that, a size's posterior is about Gamma(shape + count, κ + exposure).
        """
        exposure, ones = np.zeros(shapes.shape), np.ones(len(self.lists))
        for _ in range(6):
            sizes = (shapes + self.counts + 1e-12) / (kappa[:, None] + exposure)
            sizes /= sizes.sum(axis=1, keepdims=True)
            logs = np.log(sizes)
            slope = log_likelihood_and_gradient(self.lists, logs, gamma, self.owner, ones)[1]
            exposure = np.maximum(self.counts - slope, 0) / sizes
        return exposure

    def log_marginal(
        self, shapes: Floats, gammas: Floats, rng: np.random.Generator, samples: int
    ) -> Floats:
        """log p(each person's lists | α), sizes integrated out, for each row of per-list `gammas`.

        By importance sampling from Dirichlet(shapes + counts), tilted by each slot's exposure,
        without which the weights of long lists vary too much.
        """
        kappa, used, people = shapes.sum(axis=1), self.is_used, len(shapes)
        rates = kappa[:, None] + self.exposure(shapes, kappa, np.median(gammas, axis=0))
        after, before = (np.where(used, x, 1.0) for x in (shapes + self.counts, shapes))
        total = kappa + self.counts.sum(axis=1)
        constant = special.gammaln(kappa) - special.gammaln(total)
        each = special.gammaln(after) - special.gammaln(before) - after * np.log(rates)
        constant += (each * used).sum(axis=1)

        sizes = np.maximum(rng.gamma(after, size=(samples, *after.shape)), 1e-300) / rates * used
        sizes /= sizes.sum(axis=-1, keepdims=True)
        logs = np.log(sizes, out=np.full(sizes.shape, ABSENT), where=used)
        log_weights = constant + total * np.log((rates * sizes).sum(axis=-1))
        log_weights -= (self.counts * logs).sum(axis=-1)
        lists, urns = np.tile(self.lists, (samples, 1)), logs.reshape(samples * people, -1)
        urn = (np.arange(samples)[:, None] * people + self.owner).ravel()
        found = np.empty((len(gammas), people))
        for node, gamma in enumerate(gammas):
            tiled, ones = np.tile(gamma, samples), np.ones(len(urn))
            log_p = log_likelihood_and_gradient(lists, urns, tiled, urn, ones)[0]
            by_person = np.bincount(urn, log_p, samples * people).reshape(samples, people)
            found[node] = special.logsumexp(by_person + log_weights, axis=0) - np.log(samples)
        return found
