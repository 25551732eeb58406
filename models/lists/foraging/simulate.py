"""Lists drawn from the foraging model, with their switches and waits."""

import numpy as np

from ....data.arrays import Floats, Integers
from ...backend.elementary import compiled, exp, log
from ...backend.pointers import inner
from ..kernel import softmax
from ..runs_kernel import NEVER
from . import kernel as at
from .kernel import TINY, USUAL_POSITION, neighbourhoods
from .layout import END, START, unpacked

# What is noted of each response: what happened, and what was to be expected just before it.
IS_SWITCH, ONSET, P_SWITCH, P_REPEAT, MEAN_WAIT = range(NOTES := 5)


@compiled  # type: ignore[untyped-decorator]
def forage(
    rng: np.random.Generator,
    width: int,
    lengths: Integers,
    limit: float,
    urn: Integers,
    favourites: Integers,
    rows: Integers,
    members: Integers,
    beta: Floats,
    gamma: Floats,
    edges: Floats,
    odds: Floats,
    lag_weights: Floats,
    words: Floats,
    pace: Floats,
    timing: Floats,
) -> tuple[Integers, Floats]:
    """Lists padded with −1, and the notes on each position. The arguments are the kernel's.

    A list ends at its length, or when its clock passes the `limit`.
    """
    (n_urns, n_items), n_cues = beta.shape, odds.shape[1]
    lists, notes = np.full((len(lengths), width), -1), np.zeros((len(lengths), width, NOTES))
    shares, usual, ones = np.empty(beta.shape), np.zeros((n_urns, n_cues)), np.ones(n_items)
    firsts, sizes, is_said = np.empty(beta.shape), np.empty(n_items), np.empty(n_items)
    for u in range(n_urns):
        for i in range(n_items):
            sizes[i] = max(beta[u, i], NEVER)
            is_said[i] = sizes[i] * words[at.FIRST_POWER]
        softmax(sizes, shares[u], ones)
        softmax(is_said, firsts[u], ones)
        neighbourhoods(np.zeros((n_cues, n_items)), usual[u], rows, members, edges, shares[u])
    # The words that the last few can cue, each with its weight.
    room = n_items * n_cues * len(lag_weights)
    cued, weights, scale = np.empty(room, np.int64), np.empty(room), np.empty(n_cues)

    for k in range(len(lengths)):
        u, alpha, all_odds, clock, start = urn[k], exp(max(gamma[k], -600.0)), 1.0, 0.0, 1.0
        if not (0 <= u < n_urns and 0 <= lengths[k] <= width):
            raise ValueError("A list's urn or length is out of range.")
        for m in range(n_cues):
            scale[m] = odds[k, m] / usual[u, m] if usual[u, m] > TINY else 0.0
            all_odds += odds[k, m]
        for t in range(lengths[k]):
            if t < 2:
                for i in range(n_items):
                    sizes[i], is_said[i] = shares[u, i] if t else firsts[u, i], 0.0
                for item in favourites[k]:
                    if item >= 0:
                        sizes[item] *= words[at.FAVOURITE_FACTOR]
                start = inner(sizes, ones)
            if t:
                sizes[lists[k, t - 1]] *= alpha
                is_said[lists[k, t - 1]] = 1.0
            total, mass, repeating, count = inner(sizes, ones), 0.0, inner(sizes, is_said), 0
            for lag in range(min(t, len(lag_weights))):
                word = lists[k, t - 1 - lag]
                for m in range(len(rows) if word < rows.shape[1] else 0):
                    strength = lag_weights[lag] * scale[m]
                    for member in range(rows[m, word, START], rows[m, word, END]):
                        j, _, e = unpacked(members, member)
                        weight = strength * edges[e] * sizes[j]
                        cued[np.uint64(count)], weights[np.uint64(count)] = j, weight
                        count, mass = count + 1, mass + weight
                        repeating += weight * is_said[j]
            whole = total + mass
            is_switch = count == 0 or rng.random() * whole < total
            item = (
                _pick(rng, sizes, total) if is_switch else cued[_pick(rng, weights[:count], mass)]
            )

            mean, sd, expected = timing[at.FIRST_MEAN], timing[at.SD_FIRST], 0.0
            if t:
                mean = pace[k, at.LOG_WAIT] + timing[at.SLOWING] * log((1.0 + t) / USUAL_POSITION)
                mean -= timing[at.DEPLETION] * log(whole / (start * all_odds))
                cost = pace[k, at.LOG_SWITCH_COST]
                of_switch = timing[at.SD_SWITCH]
                sd = timing[at.SD_CLUSTER]
                expected = total * exp(mean + cost + of_switch**2 / 2) + mass * exp(
                    mean + sd**2 / 2
                )
                mean, sd = (mean + cost, of_switch) if is_switch else (mean, sd)
            clock += exp(mean + sd * rng.standard_normal())
            if clock > limit:
                break
            lists[k, t], note = item, notes[k, t]
            note[IS_SWITCH], note[ONSET] = is_switch and t > 0, clock
            note[P_SWITCH], note[P_REPEAT] = total / whole if t else 0.0, repeating / whole
            note[MEAN_WAIT] = expected / whole
    return lists, notes


@compiled  # type: ignore[untyped-decorator]
def _pick(rng: np.random.Generator, weights: Floats, total: float) -> int:
    left, last = rng.random() * total, 0
    for index in range(len(weights)):
        if weights[index] > 0:
            left, last = left - weights[index], index
            if left < 0:
                break
    return last
