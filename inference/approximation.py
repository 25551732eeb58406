"""The family of distributions that ADVI and Laplace's method fit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..data.arrays import Floats, Integers
from ..models.backend.density import Mask

# Draws × parameters. A larger model gets fewer draws.
MOST_VALUES = 20_000_000


@dataclass(frozen=True)
class Approximation:
    """mean + loadings · z + sd × exp(widening · z) × (noise + links · noise).

    The noise is standard normal, and z is that of the `block`. So those few coordinates are jointly
    Gaussian, and have an `sd` of 0. Given them the rest are Gaussian, and are independent but for
    the `pairs`, in each of which the first coordinate has a link to the second, earlier one.
    """

    block: Mask
    mean: Floats
    loadings: Floats
    sd: Floats
    widening: Floats
    pairs: Integers
    links: Floats

    @classmethod
    def gaussian(cls, block: Mask, mean: Floats, loadings: Floats, sd: Floats) -> "Approximation":
        widening, no_pairs = np.zeros_like(loadings), np.empty((2, 0), int)
        return cls(block, mean, loadings, sd, widening, no_pairs, np.empty(0))

    def with_pairs(self, pairs: Integers) -> "Approximation":
        return replace(self, pairs=pairs, links=np.zeros(pairs.shape[1]))

    @cached_property
    def mixing(self) -> Any:
        """The links as a matrix, with ones on its diagonal."""
        size = len(self.mean)
        places = np.hstack([self.pairs, [np.arange(size)] * 2])
        return sparse.csr_array((np.append(self.links, np.ones(size)), tuple(places)))

    @cached_property
    def whole_sd(self) -> Floats:
        own = self.sd**2 * np.exp(2 * (self.widening**2).sum(axis=1)) * (self.mixing**2).sum(axis=1)
        return np.asarray(np.sqrt(own + (self.loadings**2).sum(axis=1)))

    def noise(self, draws: int, rng: np.random.Generator) -> Floats:
        size = len(self.mean)
        return rng.standard_normal((min(draws, max(100, MOST_VALUES // size)), size))

    def sd_at(self, noise: Floats) -> Floats:
        return np.asarray(self.sd * np.exp(noise[:, self.block] @ self.widening.T))

    def at(self, noise: Floats) -> Floats:
        """A draw for each row of noise."""
        own = self.sd_at(noise) * (self.mixing @ noise.T).T
        return np.asarray(self.mean + noise[:, self.block] @ self.loadings.T + own)

    def log_density(self, noise: Floats) -> Floats:
        """The log density of the draws that this noise gives, up to a constant."""
        widened = noise[:, self.block] @ self.widening.sum(axis=0)
        return np.asarray(-(noise**2).sum(axis=1) / 2 - widened)
