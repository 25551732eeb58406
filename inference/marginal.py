"""The posterior of the shared parameters, with each person's and item's own integrated out.

Each of those is given a Gaussian, and the integral is the mean log density under the Gaussians plus
their entropy, at the best means and SDs. That mean is taken by the three-point Gauss–Hermite rule,
so it sees how skewed a posterior is, as it is for the α of someone who never repeated a word.

The rule reaches only √3 SDs. In a large network, a word competes with hundreds of associations that
no list informs, and the largest of those lies much further out. The rule misses that, and lets
their SD grow without cost. So there the scales and the items must be found otherwise, and `held`.
"""

import numpy as np

from ..data.arrays import Floats
from ..data.progress import Update
from ..models.backend.density import Density, Mask
from .ascent import MANY_PARAMETERS, LogDensity, find_mode, widths_at

# By the most parameters that each serves: the rule's repeats, and the tolerance on the gradient.
# Coordinates that move together by chance add an error, which averages out over many of either.
EFFORT = {400: (4, 1e-4), MANY_PARAMETERS: (3, 3e-3), np.inf: (1, 3e-2)}
FIRST_SD = 0.6
# A log SD has twice the curvature of a mean in units of that SD.
LOG_SD_WIDTH = 0.5**0.5


class Marginal:
    """A log density over a state: the model's vector, then the log SDs of its local coordinates.

    Coordinates that are `held` are neither integrated out nor optimised.
    """

    def __init__(self, flat: Density, density: LogDensity, held: Mask | None = None) -> None:
        self.flat, self.density, self.size = flat, density, len(flat.start)
        self.is_free = np.ones(self.size, bool) if held is None else ~held
        self.is_local = flat.mask(flat.local) & self.is_free
        repeats, self.tolerance = next(one for most, one in EFFORT.items() if self.size <= most)
        is_personal, moves = flat.mask(list(flat.personal)), np.zeros((repeats, 3, self.size))
        for seed, chosen in enumerate([is_personal, self.is_local & ~is_personal]):
            moves[..., chosen] = _moves(repeats, int(chosen.sum()), seed)
        if flat.personal and self.size <= MANY_PARAMETERS:
            # This cancels the chance pairings of people with items, so their order hardly matters.
            moves = np.concatenate([moves, np.where(is_personal, -moves, moves)])
        self.nodes = np.concatenate([moves, -moves]).reshape(-1, self.size)

    def __call__(self, state: Floats) -> Floats:
        with np.errstate(all="ignore"):
            moves = self.nodes * self.sds(state)
            found = self.density(state[: self.size] + moves)
            of_log_sds = np.einsum("ki,ki->i", found[:, 1:], moves)[self.is_local] / len(moves) + 1
            mean = found.mean(axis=0)
        mean[0] += state[self.size :].sum()
        return np.concatenate([mean, of_log_sds])

    def sds(self, state: Floats) -> Floats:
        """The SD of each coordinate's Gaussian. Shared coordinates have 0."""
        sds = np.zeros(self.size)
        sds[self.is_local] = np.exp(state[self.size :])
        return sds

    def widths(self, point: Floats) -> Floats:
        own = widths_at(self.density, point, self.flat.mask(self.flat.small))
        return np.concatenate([own, np.full(self.is_local.sum(), LOG_SD_WIDTH)])

    def mode(self, start: Floats, update: Update) -> tuple[Floats, bool]:
        """The best state, and whether it was reached."""
        flat, steps = self.flat, 0

        def counted(state: Floats) -> Floats:
            nonlocal steps
            steps += 1
            update(f"{steps:,} steps")
            return self(state)

        # A rough mode at the first scales is cheap, and shows how wide each coordinate is.
        first, at_first = self.widths(start)[: self.size], self.is_free & ~flat.mask(flat.scales)
        point, _ = find_mode(self.density, at_first, first, start, 0.1)
        widths = self.widths(point)
        state = np.concatenate([point, np.log(FIRST_SD * widths[: self.size][self.is_local])])
        is_free = np.concatenate([self.is_free, np.ones(self.is_local.sum(), bool)])
        return find_mode(counted, is_free, widths, state, self.tolerance)


def _moves(repeats: int, count: int, seed: int) -> Floats:
    """The rule has 0 four times in six, and ±√3 once each. So three moves and their opposites serve
    every coordinate at once, a third in each. They are fixed, so that the result is smooth."""
    rng, shape = np.random.default_rng(seed), (repeats, 1, count)
    is_moved = rng.integers(3, size=shape) == np.arange(3)[:, None]
    return np.asarray(is_moved * rng.choice([-np.sqrt(3), np.sqrt(3)], shape))
