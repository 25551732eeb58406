"""Drawing lists from SWIRL urns (Jun et al., 2013, algorithm 1)."""

import numpy as np

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled
from ...urns import P_REPEAT
from ..own_sizes import length_of, softmax

# After this many rejections the urn is nearly used up, and a direct draw is cheaper.
REJECTIONS = 20


@compiled  # type: ignore[untyped-decorator]
def finish_lists(
    rng: np.random.Generator,
    lists: Integers,
    notes: Floats,
    lengths: Integers,
    urn: Integers,
    earlier: Integers,
    beta: Floats,
    common: Floats,
    gamma: Floats,
    tilt: Floats,
    liking: Floats,
) -> None:
    """Draw the words that `lists` lack, and note the chance that each had of being a repeat."""
    n_items, width, available, total = beta.shape[1], lists.shape[1], 0, 1.0
    logs, shares, ones = np.empty(n_items), np.empty(n_items), np.ones(n_items)
    cumulative, times, seen = np.empty(n_items), np.zeros(n_items), np.zeros(n_items, np.int64)
    liked = np.empty(earlier.shape[1] + width, np.int64)
    for k in range(len(lengths)):
        u, alpha = urn[k], np.exp(gamma[k])
        is_sound = 0 <= u < len(beta) and 0 <= lengths[k] <= width
        if not is_sound or length_of(lists, earlier, k, n_items) < 0:
            raise ValueError("A list's urn, length or earlier word is out of range.")
        if k == 0 or u != urn[k - 1] or tilt[k] != tilt[k - 1]:
            for i in range(n_items):
                logs[i] = beta[u, i] + tilt[k] * common[u, i]
            log_total, total, available = softmax(logs, shares, ones), 0.0, 0
            for i in range(n_items):
                total, available = total + shares[i], available + (shares[i] > 0)
                logs[i], cumulative[i] = logs[i] - log_total, total
        # `extra` is what the favourites add to the fresh urn.
        count, extra, distinct, again = 0, 0.0, 0, 0.0
        for item, often in earlier[k]:
            if item >= 0:
                times[item], liked[count] = often * liking[k], item
                count, extra = count + 1, extra + times[item]
        fresh = 1.0 + extra
        for t in range(lengths[k]):
            item = lists[k, t]
            if item < 0:
                has_fresh = fresh > 0 and distinct < available
                notes[k, t, P_REPEAT] = again / (fresh + again) if has_fresh else 1.0
                # Propose from the undiscounted urn and accept with probability α^c, which is exact.
                for _ in range(REJECTIONS):
                    item, target = 0, rng.random() * (total + extra)
                    left = 1 if extra and target >= total else n_items
                    for f in range(count if left < n_items else 0):
                        item, target = liked[f], target - times[liked[f]]
                        if target < total:
                            break
                    # A bisection with no branch for the processor to guess.
                    while left > 1:
                        half = left >> 1
                        item += half * (cumulative[np.uint64(item + half - 1)] <= target)
                        left -= half
                    if seen[item] == 0 or rng.random() < alpha ** seen[item]:
                        break
                else:
                    item = _draw_directly(rng, logs, times, gamma[k], seen)
                lists[k, t] = item
            size = (shares[item] + times[item]) * alpha ** seen[item]
            if seen[item]:
                again -= size
            else:
                fresh, distinct = fresh - size, distinct + 1
            if not times[item]:
                liked[count], count = item, count + 1
            seen[item], times[item], extra = (
                seen[item] + 1,
                times[item] + liking[k],
                extra + liking[k],
            )
            again += (shares[item] + times[item]) * alpha ** seen[item]
        for item in liked[:count]:
            seen[item], times[item] = 0, 0.0


@compiled  # type: ignore[untyped-decorator]
def _draw_directly(
    rng: np.random.Generator, logs: Floats, added: Floats, gamma: float, seen: Integers
) -> int:
    best, best_score = -1, -np.inf
    for i in range(len(logs)):
        score = np.log(np.exp(logs[i]) + added[i]) if added[i] else logs[i]
        score += (seen[i] * gamma if seen[i] else 0.0) - np.log(-np.log(rng.random()))
        if score > best_score:
            best, best_score = i, score
    if best < 0:
        raise ValueError("With α = 0, a list cannot be longer than the vocabulary.")
    return best
