"""The foraging model's log-likelihood and its gradient, with the switches summed out.

    weight of j = size_j (1 + Σ_m ω_m Σ_k ρ_k K_m(z_{t−k}, j))
    log wait ~ Normal(pace + b log((1 + t) / 10) − θ log(Z_t / Z_0) + cost [switch], σ_state)

The 1 is the switch, which ignores the last words. K s is found once for each urn, and a response
corrects it only for the words that its list has changed. So the cost is O(pairs + Σ links).
"""

import math
from typing import Any

import numpy as np

from ....data.arrays import Floats, Integers
from ...backend.elementary import compiled, exp, inlined, log
from ..kernel import LEAST_SHARE, softmax
from ..runs_kernel import NEVER
from .layout import (
    EARLIER_END,
    END,
    HIGHER,
    IS_FAVOURITE,
    ITEM,
    LINKS_END,
    START,
    TIMES_SAID,
    unpacked,
)

# The places in `words`, in a row of `pace`, and in `timing`.
FIRST_POWER, FAVOURITE_FACTOR = range(2)
LOG_WAIT, LOG_SWITCH_COST = range(2)
SLOWING, DEPLETION, SD_CLUSTER, SD_SWITCH, FIRST_MEAN, SD_FIRST = range(6)
# A person's pace is theirs at this word.
USUAL_POSITION = 10
LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
TINY = 1e-300
# The rows of the working array for one list, which has a column for each slot:
#   SIZE    the size of the slot's item at that point
#   CHANGE  what the slot adds to that size
#   TOTAL   the urn's total
#   AROUND  what the slot's item can cue
#   MASS    what the cues add to the urn
#   CUEING  what the cues add to the slot's item
# A row named D_ holds the gradient in one of those.
SIZE, CHANGE, TOTAL, AROUND, MASS, CUEING, D_CHANGE, D_TOTAL, D_MASS, D_CUEING = range(ROWS := 10)

# One list's slots, the place of its first response among them, and its first link in the layout.
type OneList = tuple[Integers, int, int]
# The layout's links, the edges, each cue's ω, and the lag weights.
type Cues = tuple[Integers, Floats, Floats, Floats]


@compiled  # type: ignore[untyped-decorator]
def with_switches(
    which: Integers,
    urn: Integers,
    spans: Integers,
    slots: Integers,
    links: Integers,
    rows: Integers,
    members: Integers,
    waits: Floats,
    beta: Floats,
    gamma: Floats,
    edges: Floats,
    odds: Floats,
    lag_weights: Floats,
    words: Floats,
    pace: Floats,
    timing: Floats,
    weights: Floats,
) -> tuple[Floats, ...]:
    """Each row's log probability, the gradient of their weighted sum, and each slot's P(switch).

    A row is the list `which` of a `Layout`, with its own `urn`, `gamma`, `odds` and `pace`. `edges`
    holds K for the `Neighbours`. `odds` are those of each cue against a switch, after an average
    word in a full urn. `waits` holds the bounds of each slot's log wait, and with no rows the words
    alone are scored.
    """
    (n_urns, n_items), n_cues, n_lags = beta.shape, odds.shape[1], len(lag_weights)
    log_p, switches = np.zeros(len(which)), np.zeros(len(slots))
    d_gamma, d_odds, d_pace = np.zeros(gamma.shape), np.zeros(odds.shape), np.zeros(pace.shape)
    d_edges, d_lags = np.zeros(len(edges)), np.zeros(n_lags)
    d_words, d_timing = np.zeros(len(words)), np.zeros(len(timing))

    shares, firsts, logs = np.empty(beta.shape), np.empty(beta.shape), np.empty(beta.shape)
    near, usual = np.zeros((n_urns, n_cues, n_items)), np.zeros((n_urns, n_cues))
    ones, spare, first_logs = np.ones(n_items), np.empty(n_items), np.empty(beta.shape)
    power, factor = words[FIRST_POWER], words[FAVOURITE_FACTOR]
    for u in range(n_urns):
        for i in range(n_items):
            logs[u, i] = max(beta[u, i], NEVER)
            first_logs[u, i] = power * logs[u, i]
        log_total = softmax(logs[u], shares[u], ones)
        log_first_total = softmax(first_logs[u], firsts[u], ones)
        for i in range(n_items):
            logs[u, i] -= log_total
            first_logs[u, i] -= log_first_total
        neighbourhoods(near[u], usual[u], rows, members, edges, shares[u])
    d_logs, d_firsts = np.zeros(beta.shape), np.zeros(beta.shape)
    d_near, d_usual = np.zeros(near.shape), np.zeros(usual.shape)

    longest = 0
    for k in range(len(spans)):
        longest = max(longest, spans[k, 2] - spans[k, 0])
    work, slowness = np.zeros((ROWS, longest + n_lags + 1)), np.empty(longest + 1)
    for t in range(longest + 1):
        slowness[t] = log((1.0 + t) / USUAL_POSITION)
    scale, d_scale = np.empty(n_cues), np.empty(n_cues)
    cues = links, edges, scale, lag_weights

    for row in range(len(which)):
        u, weight, (begin, start, stop) = urn[row], weights[row], spans[which[row]]
        own, first, end = slots[begin : stop + 1], start - begin, stop - begin
        said = own, first, slots[start - 1, LINKS_END] if start else 0
        is_sound = 0 <= u < n_urns and gamma[row] <= 0
        for t in range(end):
            is_sound = is_sound and 0 <= own[t, ITEM] < n_items
        if not is_sound or first == end:
            log_p[row] = 0.0 if is_sound else -np.inf
            continue
        alpha, all_odds = exp(gamma[row]), 1.0
        for m in range(n_cues):
            scale[m], d_scale[m] = odds[row, m] / usual[u, m] if usual[u, m] > TINY else 0.0, 0.0
            all_odds += odds[row, m]
        _find_sizes(work, said, shares[u], alpha, factor, n_lags)
        _find_cues(work, said, cues, near[u])
        for t in range(first + 1, end + 1):
            if not work[TOTAL, t] > LEAST_SHARE:
                work[TOTAL, t], work[MASS, t] = _summed(
                    said, t, cues, rows, members, shares[u], alpha, factor
                )

        value = _first_word(said, first_logs[u], firsts[u], factor, weight, d_firsts[u], d_words)
        own_waits = waits[start : stop + 1]
        if len(own_waits):
            sd = timing[SD_FIRST]
            found, d_mean, d_sd = _log_wait(
                own_waits[0, 0], own_waits[0, 1], timing[FIRST_MEAN], sd, log(sd)
            )
            value += found
            d_timing[FIRST_MEAN] += weight * d_mean
            d_timing[SD_FIRST] += weight * d_sd
        times = own_waits, pace[row], timing, slowness, work[TOTAL, first] * all_odds
        of_routes, d_log_start = _routes(
            work, said, times, weight, d_pace[row], d_timing, switches[begin:]
        )
        favourites, repeats = own[first, IS_FAVOURITE], 0
        for t in range(first + 1, end):
            value += logs[u, own[t, ITEM]]
            d_logs[u, own[t, ITEM]] += weight
            favourites, repeats = favourites + own[t, IS_FAVOURITE], repeats + own[t, TIMES_SAID]
        log_p[row] = (
            value
            + of_routes
            + favourites * log(factor)
            + (repeats * gamma[row] if repeats else 0.0)
        )

        work[D_TOTAL, first] += d_log_start / work[TOTAL, first]
        _cues_back(work, said, cues, near[u], d_near[u], d_edges, d_scale, d_lags)
        by_gamma, by_factor = _sizes_back(work, said, alpha, factor, d_logs[u])
        d_gamma[row] = weight * repeats + by_gamma
        d_words[FAVOURITE_FACTOR] += weight * favourites / factor + by_factor
        for m in range(n_cues):
            d_odds[row, m] = d_log_start / all_odds
            if usual[u, m] > TINY:
                d_odds[row, m] += d_scale[m] / usual[u, m]
                d_usual[u, m] -= d_scale[m] * scale[m] / usual[u, m]

    for u in range(n_urns):
        _neighbourhoods_back(
            spare, d_edges, d_near[u], d_usual[u], near[u], rows, members, edges, shares[u]
        )
        of_firsts = of_logs = 0.0
        for i in range(n_items):
            of_firsts += d_firsts[u, i]
        for i in range(n_items):
            slope = d_firsts[u, i] - of_firsts * firsts[u, i]
            d_words[FIRST_POWER] += slope * logs[u, i]
            d_logs[u, i] += power * slope + spare[i] * shares[u, i]
            of_logs += d_logs[u, i]
        for i in range(n_items):
            d_logs[u, i] -= of_logs * shares[u, i]
    return log_p, d_logs, d_gamma, d_edges, d_odds, d_lags, d_words, d_pace, d_timing, switches


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(*arguments: Any) -> Any:
    return with_switches(*arguments)[:-1]


@compiled  # type: ignore[untyped-decorator]
def _find_sizes(
    work: Floats, said: OneList, shares: Floats, alpha: float, factor: float, n_lags: int
) -> None:
    own, first, _ = said
    for row in range(MASS, ROWS):
        for t in range(len(own) + n_lags):
            work[row, t] = 0.0
    work[TOTAL, 0] = 1.0
    for t in range(len(own) - 1):
        size, gain = shares[np.uint64(own[t, ITEM])], factor - 1
        if t >= first:
            size *= factor if own[t, IS_FAVOURITE] else 1.0
            size *= alpha ** own[t, TIMES_SAID] if own[t, TIMES_SAID] else 1.0
            gain = alpha - 1
        work[SIZE, t], work[CHANGE, t] = size, size * gain
        work[TOTAL, t + 1] = work[TOTAL, t] + size * gain


@compiled  # type: ignore[untyped-decorator]
def _sizes_back(
    work: Floats, said: OneList, alpha: float, factor: float, d_logs: Floats
) -> tuple[float, float]:
    """Adds to `d_logs`, and returns the gradients in γ and in the favourites' factor."""
    own, first, _ = said
    later = d_gamma = d_factor = 0.0
    for t in range(len(own) - 2, -1, -1):
        later += work[D_TOTAL, t + 1]
        slope, size, change = work[D_CHANGE, t] + later, work[SIZE, t], work[CHANGE, t]
        d_logs[np.uint64(own[t, ITEM])] += slope * change
        if t < first:
            d_factor += slope * size
        else:
            d_factor += slope * change / factor if own[t, IS_FAVOURITE] else 0.0
            d_gamma += slope * (size * alpha + own[t, TIMES_SAID] * change)
    return d_gamma, d_factor


@compiled  # type: ignore[untyped-decorator]
def _find_cues(work: Floats, said: OneList, cues: Cues, near: Floats) -> None:
    (own, first, link), (links, edges, scale, lag_weights) = said, cues
    for t in range(first, len(own) - 1):
        around = 0.0
        for m in range(len(scale)):
            around += scale[m] * near[m, np.uint64(own[t, ITEM])]
        for j in range(link, own[t, EARLIER_END]):
            slot, cue, e = unpacked(links, j)
            around += scale[cue] * edges[e] * work[CHANGE, slot]
        for j in range(own[t, EARLIER_END], own[t, LINKS_END]):
            slot, cue, e = unpacked(links, j)
            strength, ahead = scale[cue] * edges[e], np.int64(slot) - t
            work[CUEING, slot] += lag_weights[ahead - 1] * strength
            for lag in range(ahead, len(lag_weights)):
                work[MASS, t + lag + 1] += lag_weights[lag] * strength * work[CHANGE, slot]
        link, work[AROUND, t] = own[t, LINKS_END], around
        for lag in range(len(lag_weights)):
            work[MASS, t + lag + 1] += lag_weights[lag] * around


@compiled  # type: ignore[untyped-decorator]
def _cues_back(
    work: Floats,
    said: OneList,
    cues: Cues,
    near: Floats,
    d_near: Floats,
    d_edges: Floats,
    d_scale: Floats,
    d_lags: Floats,
) -> None:
    (own, first, link), (links, edges, scale, lag_weights) = said, cues
    for t in range(first, len(own) - 1):
        d_around, item = 0.0, np.uint64(own[t, ITEM])
        for lag in range(len(lag_weights)):
            d_around += lag_weights[lag] * work[D_MASS, t + lag + 1]
            d_lags[lag] += work[AROUND, t] * work[D_MASS, t + lag + 1]
        for m in range(len(scale)):
            d_scale[m] += d_around * near[m, item]
            d_near[m, item] += d_around * scale[m]
        # Links come cue by cue, so one cue's sum can stay in a register.
        last, total, slope = np.uint64(0), 0.0, d_around * scale[0]
        for j in range(link, own[t, EARLIER_END]):
            slot, cue, e = unpacked(links, j)
            if cue != last:
                d_scale[last] += d_around * total
                last, total, slope = cue, 0.0, d_around * scale[cue]
            change, edge = work[CHANGE, slot], edges[e]
            work[D_CHANGE, slot] += slope * edge
            d_edges[e] += slope * change
            total += change * edge
        d_scale[last] += d_around * total
        for j in range(own[t, EARLIER_END], own[t, LINKS_END]):
            slot, cue, e = unpacked(links, j)
            strength, ahead, change = scale[cue] * edges[e], np.int64(slot) - t, work[CHANGE, slot]
            d_strength = lag_weights[ahead - 1] * work[D_CUEING, slot]
            d_lags[ahead - 1] += strength * work[D_CUEING, slot]
            for lag in range(ahead, len(lag_weights)):
                d_mass = work[D_MASS, t + lag + 1]
                d_strength += lag_weights[lag] * d_mass * change
                d_lags[lag] += strength * d_mass * change
                work[D_CHANGE, slot] += lag_weights[lag] * d_mass * strength
            d_edges[e] += d_strength * scale[cue]
            d_scale[cue] += d_strength * edges[e]
        link = own[t, LINKS_END]


@compiled  # type: ignore[untyped-decorator]
def _first_word(
    said: OneList,
    logs: Floats,
    shares: Floats,
    factor: float,
    weight: float,
    d_logs: Floats,
    d_words: Floats,
) -> float:
    """The first word's log probability, without its own factor as a favourite."""
    own, first, _ = said
    liked = 0.0
    for t in range(first):
        liked += shares[own[t, ITEM]]
    total = 1 + (factor - 1) * liked
    d_logs[own[first, ITEM]] += weight
    d_words[FAVOURITE_FACTOR] -= weight * liked / total
    for t in range(first):
        d_logs[own[t, ITEM]] -= weight * shares[own[t, ITEM]] * (factor - 1) / total
    return float(logs[own[first, ITEM]] - log(total))


@compiled  # type: ignore[untyped-decorator]
def _routes(
    work: Floats,
    said: OneList,
    times: tuple[Floats, Floats, Floats, Floats, float],
    weight: float,
    d_pace: Floats,
    d_timing: Floats,
    switches: Floats,
) -> tuple[float, float]:
    """Σ log((P(wait | switch) + cueing P(wait | cued)) / Z) over the words after the first.

    Also returns the gradient in log Z_0.
    """
    (own, first, _), (waits, pace, timing, slowness, start) = said, times
    sd_cluster, sd_switch, end = timing[SD_CLUSTER], timing[SD_SWITCH], len(own) - 1
    log_sd_cluster, log_sd_switch = log(sd_cluster), log(sd_switch)
    value, product, d_log_start = 0.0, 1.0, 0.0
    for t in range(first + 1, end + 1):
        low, high = (waits[t - first, 0], waits[t - first, 1]) if len(waits) else (-np.inf, np.inf)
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
            mean = pace[LOG_WAIT] + timing[SLOWING] * slowness[t - first] - timing[DEPLETION] * left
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
            d_timing[SLOWING] += d_mean * slowness[t - first]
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


@compiled  # type: ignore[untyped-decorator]
def neighbourhoods(
    near: Floats, usual: Floats, rows: Integers, members: Integers, edges: Floats, shares: Floats
) -> None:
    """For each cue, add K s to `near`, and its mean over the urn's words, s K s, to `usual`."""
    if len(rows) > len(near) or rows.shape[1] > len(shares):
        raise ValueError("A pair's item or cue is out of range.")
    for m in range(len(rows)):
        for i in range(rows.shape[1]):
            total, own = 0.0, shares[i]
            if own == 0:  # It belongs to another category.
                continue
            for member in range(rows[m, i, HIGHER], rows[m, i, END]):
                j, _, e = unpacked(members, member)
                edge = edges[e]
                total += edge * shares[j]
                near[m, j] += edge * own
            near[m, i] += total
            usual[m] += 2 * own * total


@compiled  # type: ignore[untyped-decorator]
def _neighbourhoods_back(
    d_shares: Floats,
    d_edges: Floats,
    d_near: Floats,
    d_usual: Floats,
    near: Floats,
    rows: Integers,
    members: Integers,
    edges: Floats,
    shares: Floats,
) -> None:
    """It sets `d_shares`, and adds to `d_edges`."""
    for i in range(len(shares)):
        d_shares[i] = 0.0
        for m in range(len(near)):
            d_shares[i] += d_usual[m] * near[m, i]
            d_near[m, i] += d_usual[m] * shares[i]
    for m in range(len(rows)):
        for i in range(rows.shape[1]):
            total, own, slope = 0.0, shares[i], d_near[m, i]
            if own == 0:
                continue
            for member in range(rows[m, i, HIGHER], rows[m, i, END]):
                j, _, e = unpacked(members, member)
                edge, other_slope = edges[e], d_near[m, j]
                d_edges[e] += slope * shares[j] + other_slope * own
                total += edge * other_slope
                d_shares[j] += edge * slope
            d_shares[i] += total


@compiled  # type: ignore[untyped-decorator]
def _summed(
    said: OneList,
    slot: int,
    cues: Cues,
    rows: Integers,
    members: Integers,
    shares: Floats,
    alpha: float,
    factor: float,
) -> tuple[float, float]:
    """The urn's total and what the cues add, with no subtraction, for an urn that is near empty."""
    (own, first, _), (_, edges, scale, lag_weights) = said, cues
    sizes, total, mass = shares.copy(), 0.0, 0.0
    for t in range(slot):
        sizes[own[t, ITEM]] *= factor if t < first else alpha
    for size in sizes:
        total += size
    for lag in range(min(len(lag_weights), slot - first)):
        word = own[slot - 1 - lag, ITEM]
        for m in range(len(rows) if word < rows.shape[1] else 0):
            for member in range(rows[m, word, START], rows[m, word, END]):
                j, _, e = unpacked(members, member)
                mass += lag_weights[lag] * scale[m] * edges[e] * sizes[j]
    return total, mass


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
