"""ADVI's correlations, learned by natural gradients (Lin et al., 2021).

Each step is taken in the coordinates of the approximation's own noise, so none depends on a
parameter's units, or on how strongly it is correlated.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..data.arrays import Floats
from ..models.backend.density import Density
from .approximation import Approximation

# The first round's learning rate, and the largest step in SDs.
FIRST_RATE, LONGEST_MOVE = 0.15, 0.3
# Factors on the learning rate. At the full rate, noise in these two amplifies itself.
WIDENING_PACE, LINKS_PACE = 0.1, 0.3
# A steeper gradient would overflow in the sums, so counts as infinite.
STEEPEST = 1e100
LEARNED = ("mean", "loadings", "sd", "widening", "links")


def correlated(
    flat: Density, mean_field: Approximation, lengths: list[int], rng: np.random.Generator
) -> Iterator[Approximation]:
    """Yields the average over each round. `lengths` holds each round's number of gradients."""
    block = ~flat.mask(flat.local)
    loadings = np.zeros((len(block), block.sum()))
    loadings[block] = np.diag(mean_field.sd[block])
    now = Approximation.gaussian(block, mean_field.mean, loadings, mean_field.sd * ~block)
    now = now.with_pairs(flat.pairs_within_people())
    # Each draw is mirrored in the block and in the rest. Otherwise the noise of thousands of
    # coordinates would swamp the block's faint effect on each.
    mirrors = np.where(block, [[1], [1], [-1], [-1]], [[1], [-1], [1], [-1]])
    together = max(4, int(block.sum()) // 4)
    for done, steps in enumerate(lengths):
        moves, totals = max(1, steps // (len(mirrors) * together)), dict.fromkeys(LEARNED, 0.0)
        for _ in range(moves):
            noise = np.concatenate(rng.standard_normal((together, 1, len(block))) * mirrors)
            slopes = flat.posterior(now.at(noise))[:, 1:]
            is_finite = (abs(slopes) < STEEPEST).reshape(together, -1).all(1).repeat(len(mirrors))
            if is_finite.any():
                now = _natural_gradient_step(
                    now, noise[is_finite], slopes[is_finite], FIRST_RATE / (1 + done / 2)
                )
            totals = {name: total + getattr(now, name) for name, total in totals.items()}
        yield replace(now, **{name: np.asarray(total) / moves for name, total in totals.items()})


def _natural_gradient_step(
    now: Approximation, noise: Floats, slopes: Floats, rate: float
) -> Approximation:
    """`slopes` are the log density's gradients at the draws that `noise` gives."""

    def limited(total: Floats) -> Floats:
        return np.clip(rate * total / len(noise), -LONGEST_MOVE, LONGEST_MOVE)

    # Gradients of log (posterior ÷ approximation), which would be 0 for a perfect fit.
    shared, scaled, mixing = noise[:, now.block], slopes * now.sd_at(noise), now.mixing
    of_own = (scaled @ mixing + noise) * ~now.block
    of_sds = (scaled * (mixing @ noise.T).T + noise**2) * ~now.block
    of_block = shared + slopes @ now.loadings + (of_sds + 1 - noise**2) @ now.widening
    of_means = slopes * now.sd @ mixing
    of_links = (of_own[:, now.pairs[0]] * noise[:, now.pairs[1]]).sum(axis=0)

    shift, along = limited(of_block.sum(axis=0)), of_block.T @ shared
    values, vectors = np.linalg.eigh((along + along.T) / 4)
    stretch = vectors * np.exp(limited(values)) @ vectors.T
    own_shift = now.sd * (mixing @ limited(of_means.sum(axis=0)))
    own_loadings = now.sd[:, None] * (mixing @ limited(of_means.T @ shared))
    return replace(
        now,
        mean=now.mean + now.loadings @ shift + own_shift,
        loadings=(now.loadings + own_loadings) @ stretch,
        sd=now.sd * np.exp(now.widening @ shift + limited((of_own * noise).sum(axis=0) / 2)),
        widening=(now.widening + WIDENING_PACE * limited(of_sds.T @ shared)) @ stretch,
        links=now.links + LINKS_PACE * limited(of_links),
    )
