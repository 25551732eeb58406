"""Lists drawn from the foraging model, with their switches and waits."""

import numpy as np

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled, exp, log
from ....backend.pointers import inner
from ...urns import P_REPEAT
from .. import own_sizes
from ..own_sizes import ITEM, LOG_SIZE, ONES, SHARE, length_of, softmax
from . import kernel as at
from .kernel import TINY, USUAL_POSITION
from .neighbours import END, START, unpacked, usual_cueing

# What is noted of each response: what was to be expected just before it, and what happened.
_, P_SWITCH, MEAN_WAIT, IS_SWITCH, ONSET = range(NOTES := 5)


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
    odds: Floats,
    pace: Floats,
    waits: Floats,
    limit: Floats,
    rows: Integers,
    members: Integers,
    edges: Floats,
    lag_weights: Floats,
    words: Floats,
    timing: Floats,
) -> None:
    """Fill empty `lists`, and the `notes` on each position. The arguments are the kernel's.

    A list ends at its length, or when its clock passes its `limit`.
    """
    (n_urns, n_items), n_cues, width = beta.shape, odds.shape[1], lists.shape[1]
    own, usual = np.ones((own_sizes.ROWS, n_items)), np.zeros((n_urns, n_cues))
    sizes, is_said, ones = np.empty(n_items), np.empty(n_items), own[ONES]
    for u in range(n_urns):
        softmax(beta[u], sizes, ones)
        usual[u, : len(rows)] = usual_cueing(rows, members, edges, sizes)
    # The words that the last few can cue, each with its weight.
    room = n_items * n_cues * len(lag_weights)
    cued, weights, scale = np.empty(room, np.int64), np.empty(room), np.empty(n_cues)
    log_factor = log(words[at.FAVOURITE_FACTOR])

    for k in range(len(lengths)):
        u, all_odds, clock, start = urn[k], 1.0, 0.0, 1.0
        is_sound = 0 <= u < n_urns and 0 <= lengths[k] <= width
        if not is_sound or length_of(lists, earlier, k, n_items) < 0:
            raise ValueError("A list's urn, length or earlier word is out of range.")
        for m in range(n_cues):
            scale[m] = odds[k, m] / usual[u, m] if usual[u, m] > TINY else 0.0
            all_odds += odds[k, m]
        for t in range(lengths[k]):
            if t < 2:
                power = 1.0 if t else words[at.FIRST_POWER]
                own_sizes.begin(
                    own,
                    beta[u],
                    power,
                    common[u],
                    power * tilt[k],
                    earlier[k],
                    liking[k],
                    log_factor,
                )
                for i in range(n_items):
                    sizes[i], is_said[i] = own[SHARE, i], 0.0
                for item in earlier[k, :, ITEM]:
                    if item >= 0:
                        sizes[item] = exp(own[LOG_SIZE, item])
                start = inner(sizes, ones)
            if t:
                last = lists[k, t - 1]
                own_sizes.say(own, last, 1, max(gamma[k], -600.0), liking[k])
                sizes[last], is_said[last] = exp(own[LOG_SIZE, last]), 1.0
            total, mass, repeating, count = inner(sizes, ones), 0.0, inner(sizes, is_said), 0
            for lag in range(min(t, len(lag_weights))):
                word = lists[k, t - 1 - lag]
                for m in range(len(rows) if word < rows.shape[1] else 0):
                    strength = lag_weights[lag] * scale[m]
                    for member in range(rows[m, word, START], rows[m, word, END]):
                        j, e = unpacked(members, member)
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
            if clock > limit[k]:
                break
            lists[k, t], note = item, notes[k, t]
            note[IS_SWITCH], note[ONSET] = is_switch and t > 0, clock
            note[P_SWITCH], note[P_REPEAT] = total / whole if t else 0.0, repeating / whole
            note[MEAN_WAIT] = expected / whole


@compiled  # type: ignore[untyped-decorator]
def _pick(rng: np.random.Generator, weights: Floats, total: float) -> int:
    left, last = rng.random() * total, 0
    for index in range(len(weights)):
        if weights[index] > 0:
            left, last = left - weights[index], index
            if left < 0:
                break
    return last
