"""Drawing lists from SWIRL urns (Jun et al., 2013, algorithm 1)."""

import numpy as np

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled
from ...urns import P_REPEAT
from ..own_sizes import ITEM, length_of, softmax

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
    cumulative, before, seen = np.empty(n_items), np.zeros(n_items), np.zeros(n_items, np.int64)
    discount = np.ones(n_items)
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
        # A size is (share + `before`) α^c, and then c α^c / κ. Those last parts add up to `gained`.
        extra, gained, distinct, again = 0.0, 0.0, 0, 0.0
        for item, often in earlier[k]:
            if item >= 0:
                before[item] = often * liking[k]
                extra += before[item]
        fresh = 1.0 + extra
        for t in range(lengths[k]):
            item = lists[k, t]
            if item < 0:
                has_fresh = fresh > 0 and distinct < available
                notes[k, t, P_REPEAT] = again / (fresh + again) if has_fresh else 1.0
                # Propose the first part undiscounted, and accept it with probability α^c.
                for _ in range(REJECTIONS):
                    item, target, left = 0, rng.random() * (total + extra + gained), n_items
                    if gained > 0 and target >= total + extra:
                        for s in range(t):
                            item = lists[k, s]
                            target -= liking[k] * discount[item]
                            if target < total + extra:
                                break
                        break
                    for f in range(earlier.shape[1] if extra and target >= total else 0):
                        if earlier[k, f, ITEM] >= 0 and target >= total:
                            item, left = earlier[k, f, ITEM], 1
                            target -= before[item]
                    # A bisection with no branch for the processor to guess.
                    while left > 1:
                        half = left >> 1
                        item += half * (cumulative[np.uint64(item + half - 1)] <= target)
                        left -= half
                    if seen[item] == 0 or rng.random() < discount[item]:
                        break
                else:
                    item = _draw_directly(rng, logs, before, seen, gamma[k], liking[k])
                lists[k, t] = item
            size, own = (shares[item] + before[item]) * discount[item], seen[item] * discount[item]
            if seen[item]:
                again -= size
            else:
                fresh, distinct = fresh - size, distinct + 1
            seen[item], discount[item] = seen[item] + 1, discount[item] * alpha
            change = liking[k] * (seen[item] * discount[item] - own)
            gained, again = gained + change, again + change + size * alpha
        for t in range(lengths[k]):
            seen[lists[k, t]], discount[lists[k, t]] = 0, 1.0
        for f in range(earlier.shape[1]):
            before[max(earlier[k, f, ITEM], 0)] = 0.0


@compiled  # type: ignore[untyped-decorator]
def _draw_directly(
    rng: np.random.Generator,
    logs: Floats,
    before: Floats,
    seen: Integers,
    gamma: float,
    liking: float,
) -> int:
    best, best_score = -1, -np.inf
    for i in range(len(logs)):
        added = before[i] + seen[i] * liking
        score = np.log(np.exp(logs[i]) + added) if added else logs[i]
        score += (seen[i] * gamma if seen[i] else 0.0) - np.log(-np.log(rng.random()))
        if score > best_score:
            best, best_score = i, score
    if best < 0:
        raise ValueError("With α = 0, a list cannot be longer than the vocabulary.")
    return best
