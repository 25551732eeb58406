"""The foraging model's log-likelihood and its gradient, with the switches summed out.

    weight of j = size_j (1 + Σ_m ω_m Σ_k ρ_k K_m(z_{t−k}, j))
    log wait ~ Normal(pace + b log((1 + t) / 10) − θ log(Z_t / Z_0) + cost [switch], σ_state)

The 1 is the switch, which ignores the last words. Each person has their own sizes, so a response
takes one product of those with its word's row of K. Later lags only correct that, for the words
said since. Each category has a K of its own words, so others cost it nothing.
"""

import math
from typing import Any

import numpy as np

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled, exp, inlined, log
from ....backend.pointers import LANES, inner
from ...choice import ABSENT, PRESENT
from .. import own_sizes
from ..own_sizes import ITEM, LEAST_SHARE, LOG_SIZE, ONES, SHARE, SLOPE, add, length_of, softmax
from .neighbours import END, START, unpacked

# The places in `words`, in a row of `pace`, and in `timing`.
FIRST_POWER, FAVOURITE_FACTOR = range(2)
LOG_WAIT, LOG_SWITCH_COST = range(2)
SLOWING, DEPLETION, SD_CLUSTER, SD_SWITCH, FIRST_MEAN, SD_FIRST = range(6)
# A person's pace is theirs at this word.
USUAL_POSITION = 10
LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
TINY = 1e-300
# The rows of the working array for one list, which has a column for each position:
#   CHANGE  what the response adds to its item's size
#   TOTAL   the urn's total before it
#   MASS    what the cues add to that
#   CUEING  what the cues add to its item, as a share of its size
# A row named D_ holds the gradient in one of those.
CHANGE, TOTAL, MASS, CUEING, D_CHANGE, D_TOTAL, D_MASS, D_CUEING = range(ROWS := 8)

# K as cues × items × items, each cue's ω, and the lag weights; or the gradients in those.
type Cues = tuple[Floats, Floats, Floats]


@compiled  # type: ignore[untyped-decorator]
def with_switches(
    lists: Integers,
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
    weights: Floats,
) -> tuple[Floats, ...]:
    """As SWIRL's kernel, and then each position's probability of a switch.

    `edges` holds K for the `Neighbours`. `odds` are those of each cue against a switch, after an
    average word in a full urn. `waits` holds the bounds of each log wait, and with no columns the
    words alone are scored. They have the `limit` in them already, so only the simulator reads that.
    """
    (n_lists, width), (n_urns, n_items), n_cues = lists.shape, beta.shape, odds.shape[1]
    log_p, switches = np.full(n_lists, -np.inf), np.zeros((n_lists, width + 1))
    d_beta, d_common, d_edges = np.zeros(beta.shape), np.zeros(beta.shape), np.zeros(len(edges))
    d_gamma, d_tilt, d_liking = np.zeros(n_lists), np.zeros(n_lists), np.zeros(n_lists)
    d_odds, d_pace, d_lags = np.zeros(odds.shape), np.zeros(pace.shape), np.zeros(len(lag_weights))
    d_words, d_timing = np.zeros(len(words)), np.zeros(len(timing))
    work, around = np.empty((ROWS, width + 1)), np.empty((n_cues, width))
    slowness = np.log((1.0 + np.arange(width + 1)) / USUAL_POSITION)
    scale, d_scale, has_gradient = np.empty(n_cues), np.empty(n_cues), weights.any()
    log_factor = log(words[FAVOURITE_FACTOR])

    items, place = np.empty(0, np.int64), np.empty(0, np.int64)
    cues = d_cues = np.empty((0, 0, 0))
    order, starts = _by_vocabulary(beta)
    for index in range(n_urns):
        u = order[index]
        if starts[index]:
            items = np.flatnonzero(beta[u] > beta[u].max() + PRESENT)
            place = np.full(n_items + 1, -1)
            place[items] = np.arange(len(items))
            cues = _dense(rows, members, edges, items, place, n_cues)
            d_cues = np.zeros(cues.shape if has_gradient else (0, 0, 0))
        count = cues.shape[1]
        if not count:  # Its sizes are not numbers.
            continue
        logs, own_common = np.full(count, beta[u].max() + 2 * ABSENT), np.zeros(count)
        for i in range(len(items)):
            logs[i], own_common[i] = beta[u, items[i]], common[u, items[i]]
        own, shares = np.ones((own_sizes.ROWS, count)), np.empty(count)
        sizes, d_sizes = np.empty(count), np.empty(count)
        d_logs, d_own_common, near = np.zeros(count), np.zeros(count), np.empty((n_cues, count))
        usual, d_usual = np.empty(n_cues), np.zeros(n_cues)
        softmax(logs, shares, own[ONES])
        for m in range(n_cues):
            for i in range(count):
                near[m, i] = inner(cues[m, i], shares)
            usual[m] = inner(near[m], shares)

        for k in np.flatnonzero(urn == u):
            length = length_of(lists, earlier, k, n_items)
            if length <= 0:
                log_p[k] = -np.inf if length else 0.0
                continue
            said, liked, weight = place[lists[k, :length]], earlier[k].copy(), weights[k]
            for f in range(len(liked)):
                liked[f, ITEM] = place[max(liked[f, ITEM], -1)]
            if said.min() < 0:
                continue
            all_odds, person = 1.0 + odds[k].sum(), (gamma[k], liking[k], weight)
            for m in range(n_cues):
                scale[m], d_scale[m] = odds[k, m] / usual[m] if usual[m] > TINY else 0.0, 0.0

            # The first word comes from the shares raised to a power, and the rest from the shares.
            value = 0.0
            for is_first in (True, False):
                power = words[FIRST_POWER] if is_first else 1.0
                own_sizes.begin(
                    own, logs, power, own_common, power * tilt[k], liked, liking[k], log_factor
                )
                for i in range(count):
                    sizes[i] = own[SHARE, i]
                for item in liked[:, ITEM]:
                    if item >= 0:
                        sizes[item] = exp(own[LOG_SIZE, item])
                total = inner(sizes, own[ONES])
                if is_first:
                    value += own[LOG_SIZE, said[0]] - log(total)
                    value += _first_wait(waits[k], timing, weight, d_timing)
                    add(own[SLOPE], -weight / total, sizes)
                    own[SLOPE, said[0]] += weight
                else:
                    work[:, : length + 1], work[TOTAL, 0] = 0.0, total
                    value += _find_sizes(work, around, own, sizes, said, cues, person)
                    _find_cues(work, around, said, (cues, scale, lag_weights))
                    times = waits[k], pace[k], timing, slowness, total * all_odds
                    of_routes, d_log_start = _routes(
                        work, length, times, weight, d_pace[k], d_timing, switches[k]
                    )
                    value += of_routes
                    if weight:
                        work[D_TOTAL, 0] = d_log_start / total
                        _cues_back(
                            work,
                            around,
                            said,
                            (cues, scale, lag_weights),
                            (d_cues, d_scale, d_lags),
                        )
                        by_gamma, by_liking = _sizes_back(
                            work, around, own, sizes, d_sizes, said, cues, d_cues, person
                        )
                        d_gamma[k], d_liking[k] = by_gamma, d_liking[k] + by_liking
                        for m in range(n_cues):
                            d_odds[k, m] = d_log_start / all_odds
                            if usual[m] > TINY:
                                d_odds[k, m] += d_scale[m] / usual[m]
                                d_usual[m] -= d_scale[m] * scale[m] / usual[m]
                if weight:
                    _, by_liking, by_factor = own_sizes.end(own, said[:0], liked, liking[k])
                    along = inner(own[SLOPE], own_common)
                    d_liking[k], d_tilt[k] = d_liking[k] + by_liking, d_tilt[k] + power * along
                    d_words[FAVOURITE_FACTOR] += by_factor / words[FAVOURITE_FACTOR]
                    if is_first:
                        d_words[FIRST_POWER] += inner(own[SLOPE], logs) + tilt[k] * along
                    add(d_logs, power, own[SLOPE])
                    add(d_own_common, power * tilt[k], own[SLOPE])
            log_p[k] = value if value > -np.inf else -np.inf

        if not has_gradient:
            continue
        for m in range(n_cues):
            for i in range(count):
                d_logs[i] += 2 * d_usual[m] * shares[i] * (near[m, i] - usual[m])
                add(d_cues[m, i], d_usual[m] * shares[i], shares)
        for i in range(len(items)):
            d_beta[u, items[i]], d_common[u, items[i]] = d_logs[i], d_own_common[i]
        if starts[index + 1]:
            _dense_back(rows, members, d_edges, items, place, d_cues)
    of_lists = d_gamma, d_tilt, d_liking, d_odds, d_pace
    return (log_p, d_beta, d_common, *of_lists, d_edges, d_lags, d_words, d_timing, switches)


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(*arguments: Any) -> Any:
    return with_switches(*arguments)[:-1]


@compiled  # type: ignore[untyped-decorator]
def _by_vocabulary(beta: Floats) -> tuple[Integers, Any]:
    """The urns, with those that hold the same items together, and where each such run starts."""
    order, starts = np.empty(len(beta), np.int64), np.ones(len(beta) + 1, np.bool_)
    has = [own > own.max() + PRESENT for own in beta]
    is_placed, count = np.zeros(len(beta), np.bool_), 0
    for first in range(len(beta)):
        for u in range(first, first if is_placed[first] else len(beta)):
            if not is_placed[u] and (has[u] == has[first]).all():
                order[count], starts[count], is_placed[u] = u, u == first, True
                count += 1
    return order, starts


@compiled  # type: ignore[untyped-decorator]
def _dense(
    rows: Integers, members: Integers, edges: Floats, items: Integers, place: Integers, n_cues: int
) -> Floats:
    """K among these `items`. `place` gives each item's among them, or −1.

    Absent items fill the rows out, so that loops over them need no slow remainder.
    """
    if len(rows) > n_cues or rows.shape[1] >= len(place):
        raise ValueError("A pair's item or cue is out of range.")
    count = -(-len(items) // LANES) * LANES
    cues = np.zeros((n_cues, count, count))
    for m in range(len(rows)):
        for i in range(np.searchsorted(items, rows.shape[1])):
            for member in range(rows[m, items[i], START], rows[m, items[i], END]):
                j, e = unpacked(members, member)
                if place[j] >= 0:
                    cues[m, i, np.uint64(place[j])] = edges[e]
    return cues


@compiled  # type: ignore[untyped-decorator]
def _dense_back(
    rows: Integers,
    members: Integers,
    d_edges: Floats,
    items: Integers,
    place: Integers,
    d_cues: Floats,
) -> None:
    for m in range(len(rows)):
        for i in range(np.searchsorted(items, rows.shape[1])):
            for member in range(rows[m, items[i], START], rows[m, items[i], END]):
                j, e = unpacked(members, member)
                if place[j] >= 0:
                    d_edges[e] += d_cues[m, i, np.uint64(place[j])]


@compiled  # type: ignore[untyped-decorator]
def _find_sizes(
    work: Floats,
    around: Floats,
    own: Floats,
    sizes: Floats,
    said: Integers,
    cues: Floats,
    person: tuple[float, float, float],
) -> float:
    """Say the words, and find what each can cue. Returns Σ log size over all but the first."""
    (gamma, liking, _), value = person, 0.0
    for t in range(len(said)):
        item = said[t]
        value += own[LOG_SIZE, item] if t else 0.0
        own_sizes.say(own, item, 1, gamma, liking)
        size = exp(own[LOG_SIZE, item])
        work[CHANGE, t], sizes[item] = size - sizes[item], size
        work[TOTAL, t + 1] = work[TOTAL, t] + work[CHANGE, t]
        if work[TOTAL, t + 1] < LEAST_SHARE * work[TOTAL, 0]:
            work[TOTAL, t + 1] = inner(sizes, own[ONES])
        for m in range(len(cues)):
            around[m, t] = inner(cues[m, item], sizes)
    return value


@compiled  # type: ignore[untyped-decorator]
def _sizes_back(
    work: Floats,
    d_around: Floats,
    own: Floats,
    sizes: Floats,
    d_sizes: Floats,
    said: Integers,
    cues: Floats,
    d_cues: Floats,
    person: tuple[float, float, float],
) -> tuple[float, float]:
    """Unsay the words, last first. Returns the gradients in γ and `liking` so far."""
    (gamma, liking, weight), d_gamma, d_liking = person, 0.0, 0.0
    d_sizes[:] = 0.0
    for t in range(len(said) - 1, -1, -1):
        item = said[t]
        for m in range(len(cues)):
            row, slope = cues[m, item], d_around[m, t]
            of_total = 0.0 if m else work[D_TOTAL, t + 1]
            for i in range(len(sizes)):
                d_sizes[i] += slope * row[i] + of_total
            add(d_cues[m, item], slope, sizes)
        own[SLOPE, item] += (d_sizes[item] + work[D_CHANGE, t]) * sizes[item]
        by_gamma, by_liking = own_sizes.say(own, item, -1, gamma, liking)
        d_gamma, d_liking = d_gamma + by_gamma, d_liking + by_liking
        sizes[item], d_sizes[item] = exp(own[LOG_SIZE, item]), -work[D_CHANGE, t]
        own[SLOPE, item] = weight if t else 0.0
    for i in range(len(sizes)):
        own[SLOPE, i] += (d_sizes[i] + work[D_TOTAL, 0]) * sizes[i]
    return d_gamma, d_liking


@compiled  # type: ignore[untyped-decorator]
def _find_cues(work: Floats, around: Floats, said: Integers, given: Cues) -> None:
    cues, scale, lag_weights = given
    for m in range(len(cues)):
        for t in range(len(said)):
            mass = around[m, t]
            for lag in range(min(len(lag_weights), len(said) - t)):
                at, strength = t + 1 + lag, lag_weights[lag] * scale[m]
                work[MASS, at] += strength * mass
                if at < len(said):
                    edge = cues[m, said[t], said[at]]
                    work[CUEING, at] += strength * edge
                    mass += edge * work[CHANGE, at]


@compiled  # type: ignore[untyped-decorator]
def _cues_back(work: Floats, around: Floats, said: Integers, given: Cues, slopes: Cues) -> None:
    """Replaces `around` with the gradient in it."""
    (cues, scale, lag_weights), (d_cues, d_scale, d_lags) = given, slopes
    for m in range(len(cues)):
        for t in range(len(said)):
            mass, d_mass, lags = around[m, t], 0.0, min(len(lag_weights), len(said) - t)
            for lag in range(lags):
                at = t + 1 + lag
                edge = cues[m, said[t], said[at]] if at < len(said) else 0.0
                d_strength = work[D_MASS, at] * mass + work[D_CUEING, at] * edge
                d_lags[lag] += scale[m] * d_strength
                d_scale[m] += lag_weights[lag] * d_strength
                mass += edge * work[CHANGE, at]
            for lag in range(lags - 1, -1, -1):
                at, strength = t + 1 + lag, lag_weights[lag] * scale[m]
                if at < len(said):
                    d_edge = strength * work[D_CUEING, at] + d_mass * work[CHANGE, at]
                    d_cues[m, said[t], said[at]] += d_edge
                    work[D_CHANGE, at] += d_mass * cues[m, said[t], said[at]]
                d_mass += strength * work[D_MASS, at]
            around[m, t] = d_mass


@compiled  # type: ignore[untyped-decorator]
def _first_wait(waits: Floats, timing: Floats, weight: float, d_timing: Floats) -> float:
    if not len(waits):
        return 0.0
    sd = timing[SD_FIRST]
    value, d_mean, d_sd = _log_wait(waits[0, 0], waits[0, 1], timing[FIRST_MEAN], sd, log(sd))
    d_timing[FIRST_MEAN] += weight * d_mean
    d_timing[SD_FIRST] += weight * d_sd
    return float(value)


@compiled  # type: ignore[untyped-decorator]
def _routes(
    work: Floats,
    end: int,
    times: tuple[Floats, Floats, Floats, Floats, float],
    weight: float,
    d_pace: Floats,
    d_timing: Floats,
    switches: Floats,
) -> tuple[float, float]:
    """Σ log((P(wait | switch) + cueing P(wait | cued)) / Z) over the words after the first.

    Also returns the gradient in log Z_0.
    """
    waits, pace, timing, slowness, start = times
    sd_cluster, sd_switch = timing[SD_CLUSTER], timing[SD_SWITCH]
    log_sd_cluster, log_sd_switch = log(sd_cluster), log(sd_switch)
    value, product, d_log_start = 0.0, 1.0, 0.0
    for t in range(1, end + 1):
        low, high = (waits[t, 0], waits[t, 1]) if len(waits) else (-np.inf, np.inf)
        has_wait = low > -np.inf or high < np.inf
        total = work[TOTAL, t]
        mass = max(work[MASS, t], 0.0)
        if t == end and not has_wait:
            break
        # At the end a wait was cut off, and any word might have come, by either route.
        whole, cueing = total + mass, work[CUEING, t] if t < end else mass / total
        ratio, d_log_whole = 1.0, -weight
        if has_wait:
            left = log(whole / start)
            mean = pace[LOG_WAIT] + timing[SLOWING] * slowness[t] - timing[DEPLETION] * left
            switched, d_switched, d_sd = _log_wait(
                low, high, mean + pace[LOG_SWITCH_COST], sd_switch, log_sd_switch
            )
            cued, d_cued, d_sd_cued = switched, 0.0, 0.0
            if cueing > 0:
                cued, d_cued, d_sd_cued = _log_wait(low, high, mean, sd_cluster, log_sd_cluster)
                switched = max(switched, cued - 200)  # Past that, a switch is out of the question.
                ratio = exp(cued - switched)
            value += switched
            by_switch = weight / (1 + cueing * ratio)
            d_mean = by_switch * d_switched + (weight - by_switch) * d_cued
            d_pace[LOG_WAIT] += d_mean
            d_pace[LOG_SWITCH_COST] += by_switch * d_switched
            d_timing[SLOWING] += d_mean * slowness[t]
            d_timing[DEPLETION] -= d_mean * left
            d_timing[SD_SWITCH] += by_switch * d_sd
            d_timing[SD_CLUSTER] += (weight - by_switch) * d_sd_cued
            d_log_start += d_mean * timing[DEPLETION]
            d_log_whole -= d_mean * timing[DEPLETION]
        both, inverse = 1 + cueing * ratio, 1 / whole
        switches[t] = 1 / both
        work[D_TOTAL, t] = work[D_MASS, t] = d_log_whole * inverse
        if t < end:
            work[D_CUEING, t] = weight * ratio * switches[t]
        else:
            both *= total
            work[D_TOTAL, t] += weight / both
            work[D_MASS, t] += weight * ratio / both
        product *= both * inverse
        if not 1e-100 < product < 1e100:
            value, product = value + log(product), 1.0
    return value + log(product), d_log_start


@inlined  # type: ignore[untyped-decorator]
def _log_wait(
    least: float, most: float, mean: float, sd: float, log_sd: float
) -> tuple[float, float, float]:
    """The log probability of a wait within these log bounds, or its log density if they are equal,
    and the derivatives in the mean and the SD."""
    inverse = 1 / sd
    low, high = (least - mean) * inverse, (most - mean) * inverse
    if least == most:
        value = -low * low / 2 - log_sd - LOG_ROOT_TWO_PI - least
        return value, low * inverse, (low * low - 1) * inverse
    # Mirrored into the upper tail, where erfc keeps its digits.
    sign = 1.0 if low > -high else -1.0
    low, high = (low, high) if sign > 0 else (-high, -low)
    if low > 30:
        return (
            -low * low / 2 - LOG_ROOT_TWO_PI - log(low),
            sign * low * inverse,
            low * low * inverse,
        )
    low, high = max(low, -40.0), min(high, 40.0)
    chance = (math.erfc(low / math.sqrt(2)) - math.erfc(high / math.sqrt(2))) / 2
    at_low, at_high = exp(-low * low / 2 - LOG_ROOT_TWO_PI), exp(-high * high / 2 - LOG_ROOT_TWO_PI)
    inverse /= chance
    return (
        log(chance),
        sign * (at_low - at_high) * inverse,
        (low * at_low - high * at_high) * inverse,
    )
