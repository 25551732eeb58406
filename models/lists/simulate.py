"""Drawing lists from SWIRL urns (Jun et al., 2013, algorithm 1)."""

import numpy as np

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled, exp, inlined

# After this many rejections the urn is nearly used up, and a direct draw is cheaper.
REJECTIONS = 20


@compiled  # type: ignore[untyped-decorator]
def draw_lists(
    rng: np.random.Generator,
    beta: Floats,
    gamma: Floats,
    urn: Integers,
    lengths: Integers,
    width: int,
) -> Integers:
    """A lists × `width` matrix of items, padded with −1. Arguments as in the kernel."""
    lists = np.full((len(lengths), width), -1)
    cumulative = np.empty(beta.shape)
    for u in range(len(beta)):
        _accumulate(beta[u], cumulative[u])
    seen = np.zeros(beta.shape[1], dtype=np.int64)
    for k in range(len(lengths)):
        if not (0 <= urn[k] < len(beta) and 0 <= lengths[k] <= width):
            raise ValueError("A list's urn or length is out of range.")
        for t in range(lengths[k]):
            lists[k, t] = _draw_item(rng, beta[urn[k]], cumulative[urn[k]], gamma[k], seen)
            seen[lists[k, t]] += 1
        for t in range(lengths[k]):
            seen[lists[k, t]] = 0
    return lists


@compiled  # type: ignore[untyped-decorator]
def expected_repeats(
    rng: np.random.Generator, sizes: Floats, alpha: float, reached: Floats, lists_each: int
) -> float:
    """Mean repeats, over the rows of `sizes`, in a list that gets to position t with `reached[t]`.

    Adds up each position's *probability* of being reached and of being a repeat, along simulated
    lists. That has far less Monte Carlo error than counting simulated repeats.
    """
    n_urns, n_items = sizes.shape
    repeats, gamma = 0.0, np.log(max(alpha, 1e-300))
    cumulative = np.empty(n_items)
    seen = np.zeros(n_items, dtype=np.int64)
    for u in range(n_urns):
        beta, available = np.log(sizes[u]), (sizes[u] > 0).sum()
        _accumulate(beta, cumulative)
        for _ in range(lists_each):
            seen[:] = 0
            unsaid, said, distinct = 1.0, 0.0, 0
            for t in range(len(reached)):
                fresh = unsaid / (unsaid + said) if unsaid > 0 and distinct < available else 0.0
                repeats += reached[t] * (1.0 - fresh)
                item = _draw_item(rng, beta, cumulative, gamma, seen)
                if seen[item]:
                    said -= (1.0 - alpha) * sizes[u, item] * alpha ** seen[item]
                else:
                    unsaid -= sizes[u, item]
                    said += alpha * sizes[u, item]
                    distinct += 1
                seen[item] += 1
    return float(repeats / (n_urns * lists_each))


@compiled  # type: ignore[untyped-decorator]
def _accumulate(beta: Floats, cumulative: Floats) -> None:
    largest = beta.max()
    for i in range(len(beta)):
        cumulative[i] = exp(beta[i] - largest)
    for i in range(1, len(beta)):
        cumulative[i] += cumulative[i - 1]


@inlined  # type: ignore[untyped-decorator]
def _draw_item(
    rng: np.random.Generator, beta: Floats, cumulative: Floats, gamma: float, seen: Integers
) -> int:
    """Propose from the fresh urn and accept with probability α^c, which is exact."""
    for _ in range(REJECTIONS):
        # A bisection with no branch for the processor to guess.
        target, low, count = rng.random() * cumulative[-1], 0, len(beta)
        while count > 1:
            half = count >> 1
            low += half * (cumulative[np.uint64(low + half - 1)] <= target)
            count -= half
        if seen[low] == 0 or rng.random() < np.exp(seen[low] * gamma):
            return low
    best, best_score = -1, -np.inf
    for i in range(len(beta)):
        gumbel = -np.log(-np.log(rng.random()))
        score = beta[i] + (seen[i] * gamma if seen[i] else 0.0) + gumbel
        if score > best_score:
            best, best_score = i, score
    if best < 0:
        raise ValueError("With α = 0, a list cannot be longer than the vocabulary.")
    return best
