"""Successive selections from a set: their log probability and its gradient in one pass.

    P(pick j as most positive) ∝ exp(K u_j + bias[place of j]), over the items not yet picked
    P(pick j as most negative) ∝ exp(−K · worst_scale · u_j + another bias[place of j])

This is the multinomial logit; repeated, it is the Plackett–Luce model of a ranking. With
probability `lapse`, all of a question's picks are made at random instead.
"""

import numpy as np

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled, exp, log

# So many questions have their exponentials taken at once, which vectorises.
BLOCK = 64
# Picks are subtracted from a question's total. With less than this share left, digits are lost.
LEAST_SHARE = 1e-4
# Outside these, a row is worked in logarithms.
TINY, HUGE, LARGEST_SCORE = 1e-250, 1e250, 600.0
# An unsigned index spares Numba its test for counting from the end.
index, ONE = np.uint64, np.uint64(1)
# How a row stands to the one before it. Rows that are alike share their work.
NEW_QUESTION, SAME_QUESTION, SAME_ANSWER = 0, 1, 2
BEST, WORST = 0, 1


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(
    picks: Integers,
    shown: Integers,
    signs: Integers,
    who: Integers,
    likeness: Integers,
    utility: Floats,
    sensitivity: Floats,
    threshold: Floats,
    worst_scale: Floats,
    lapse: Floats,
    bias: Floats,
    weights: Floats,
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats]:
    """Each question's log probability, and the gradient of their weighted sum.

    A row of `shown` holds a question's items, padded with −1. The item `len(utility)` is the
    neutral point, whose utility is the annotator's `threshold`. A row of `signs` holds +1 or −1 for
    each selection, padded with 0, and the row of `picks` the places in `shown` that were picked.
    `who` gives each question's annotator, and `sensitivity` each annotator's K. `bias` is by
    annotator, end and place. It is 0 for places that it lacks, and for the neutral point.
    """
    rows, width, depth = len(picks), shown.shape[1], signs.shape[1]
    neutral = index(len(utility))
    d_utility, d_bias = np.zeros(neutral), np.zeros(bias.shape)
    d_sensitivity, d_threshold = np.zeros(len(sensitivity)), np.zeros(len(sensitivity))
    d_worst_scale, d_lapse = np.zeros(len(sensitivity)), np.zeros(len(sensitivity))
    # A row's probability is `factor` times exp(`log_p`). The logarithms are taken together.
    log_p, factor = np.zeros(rows), np.ones(rows)
    # For a block of questions, in which each item has a place for each end.
    starts, sizes = np.empty(BLOCK + 1, np.int64), np.empty(BLOCK, np.int64)
    values = np.empty(BLOCK * width)
    scores, mass = np.zeros(BLOCK * width * 2), np.empty(BLOCK * width * 2)
    d_scores = np.empty(len(mass))
    inverses = np.empty(depth)
    picked_in = np.full(width, index(rows))
    q = 0
    while q < rows:
        count, used = 0, 0
        while count < BLOCK and q < rows:
            person, size = who[q], 0
            is_known = 0 <= person < len(sensitivity)
            while is_known and size < width and index(shown[index(q), size]) <= neutral:
                item, at = index(shown[index(q), size]), index(used + size)
                values[at] = utility[item] if item < neutral else threshold[index(person)]
                best = sensitivity[index(person)] * values[at]
                worst = -worst_scale[index(person)] * best
                if item < neutral and size < bias.shape[2]:
                    best += bias[index(person), BEST, size]
                    worst += bias[index(person), WORST, size]
                scores[at + at], scores[at + at + ONE] = best, worst
                size += 1
            starts[count], sizes[count], used, count, q = q, size, used + size, count + 1, q + 1
            while q < rows and likeness[q] != NEW_QUESTION:
                q += 1
        starts[count] = q
        for j in range(2 * used):
            mass[j], d_scores[j] = exp(min(scores[j], LARGEST_SCORE)), 0.0

        base = 0
        for number in range(count):
            first, stop, size = index(starts[number]), index(starts[number + 1]), sizes[number]
            if size == 0:
                log_p[first:stop] = -np.inf
                continue
            person = index(who[first])
            rate, all_best, all_worst = lapse[person], 0.0, 0.0
            for j in range(size):
                all_best += mass[index(base + 2 * j)]
                all_worst += mass[index(base + 2 * j + 1)]
            # Each item's gradient is its picks, less its mass times these.
            of_best, of_worst, row = 0.0, 0.0, first
            while row < stop:
                onward, weight = row + ONE, weights[row]
                while onward < stop and likeness[onward] == SAME_ANSWER:
                    weight += weights[onward]
                    onward += ONE
                left_best, left_worst, product, ways, left = all_best, all_worst, 1.0, 1.0, size
                is_safe = all_best + all_worst < HUGE
                for t in range(depth):
                    pick, sign = picks[row, t], signs[row, t]
                    if sign == 0 or not 0 <= pick < size or picked_in[index(pick)] == row:
                        is_safe &= sign == 0 and pick < 0
                        continue
                    at, picked_in[index(pick)] = index(base + 2 * pick), row
                    total, whole = (left_best, all_best) if sign > 0 else (left_worst, all_worst)
                    is_safe &= total > LEAST_SHARE * whole + TINY
                    inverses[t] = 1.0 / total
                    product *= mass[at + index(sign < 0)] * inverses[t]
                    left_best, left_worst = left_best - mass[at], left_worst - mass[at + ONE]
                    ways, left = ways * left, left - 1

                if is_safe and product > TINY:
                    chance = 1.0 / ways
                    mixed, logged = (1 - rate) * product + rate * chance, 0.0
                    weight /= mixed
                    d_lapse[person] += weight * (chance - product)
                    # From here the weight is times the probability that this was no lapse.
                    weight *= (1 - rate) * product
                    later_best, later_worst = 0.0, 0.0
                    for t in range(depth - 1, -1, -1):
                        sign = signs[row, index(t)]
                        if sign != 0:
                            at = index(base + 2 * picks[row, index(t)])
                            # Later steps had no place for this pick.
                            d_scores[at] += mass[at] * later_best + weight * (sign > 0)
                            d_scores[at + ONE] += mass[at + ONE] * later_worst + weight * (sign < 0)
                            later_best += weight * inverses[index(t)] * (sign > 0)
                            later_worst += weight * inverses[index(t)] * (sign < 0)
                    of_best, of_worst = of_best + later_best, of_worst + later_worst
                else:
                    mixed = 1.0
                    logged, slope = _by_logs(
                        picks, signs, row, scores, d_scores, base, size, rate, weight
                    )
                    d_lapse[person] += slope
                while row < onward:
                    factor[row], log_p[row] = mixed, logged
                    row += ONE

            k, steeper, along, along_worst = sensitivity[person], worst_scale[person], 0.0, 0.0
            for j in range(size):
                at, item = index(base + 2 * j), index(shown[first, j])
                best = d_scores[at] - mass[at] * of_best
                worst = d_scores[at + ONE] - mass[at + ONE] * of_worst
                along += (best - steeper * worst) * values[at >> ONE]
                along_worst += worst * values[at >> ONE]
                if item == neutral:
                    d_threshold[person] += k * (best - steeper * worst)
                    continue
                d_utility[item] += k * (best - steeper * worst)
                if j < bias.shape[2]:
                    d_bias[person, BEST, j] += best
                    d_bias[person, WORST, j] += worst
            d_sensitivity[person] += along
            d_worst_scale[person] -= k * along_worst
            base += 2 * size
    for q in range(rows):
        log_p[q] += log(factor[q])
    return log_p, d_utility, d_sensitivity, d_threshold, d_worst_scale, d_lapse, d_bias


@compiled  # type: ignore[untyped-decorator]
def _by_logs(
    picks: Integers,
    signs: Integers,
    row: int,
    scores: Floats,
    d_scores: Floats,
    base: int,
    size: int,
    rate: float,
    weight: float,
) -> tuple[float, float]:
    """One row's log probability and its slope in the lapse rate, however extreme the scores.

    Adds the weighted gradient to `d_scores`.
    """
    own, gradient = scores[base : base + 2 * size].copy().reshape(size, 2), np.zeros((size, 2))
    attentively, of_chance, left = 0.0, 0.0, size
    for t in range(picks.shape[1]):
        pick, end = picks[row, t], WORST if signs[row, t] < 0 else BEST
        if signs[row, t] == 0 and pick < 0:
            continue
        if signs[row, t] == 0 or not 0 <= pick < size or own[pick, end] == -np.inf:
            return -np.inf, 0.0
        largest, total = -np.inf, 0.0
        for j in range(size):
            largest = max(largest, own[j, end])
        for j in range(size):
            total += np.exp(own[j, end] - largest)
        for j in range(size):
            gradient[j, end] -= np.exp(own[j, end] - largest) / total
        gradient[pick, end] += 1
        attentively += own[pick, end] - largest - np.log(total)
        of_chance, left = of_chance - np.log(left), left - 1
        own[pick, BEST], own[pick, WORST] = -np.inf, -np.inf
    of_model = np.log1p(-rate) + attentively
    value = np.logaddexp(of_model, np.log(rate) + of_chance)
    attentive = np.exp(of_model - value)
    for j in range(2 * size):
        d_scores[base + j] += weight * attentive * gradient[j // 2, j % 2]
    return value, weight * (np.exp(of_chance - value) - np.exp(attentively - value))


@compiled  # type: ignore[untyped-decorator]
def draw_picks(
    rng: np.random.Generator,
    shown: Integers,
    signs: Integers,
    who: Integers,
    utility: Floats,
    sensitivity: Floats,
    threshold: Floats,
    worst_scale: Floats,
    lapse: Floats,
    bias: Floats,
) -> Integers:
    """Picks drawn from the model, padded with −1. Arguments as above."""
    picks = np.full(signs.shape, -1)
    scores = np.empty(shown.shape[1])
    for q in range(len(shown)):
        person = who[q]
        if not 0 <= person < len(sensitivity) or shown[q].max() > len(utility):
            raise ValueError("A question's item or annotator is out of range.")
        is_attentive = lapse[person] == 0 or rng.random() >= lapse[person]
        for t in range(signs.shape[1]):
            if signs[q, t] == 0:
                continue
            end = WORST if signs[q, t] < 0 else BEST
            scale = sensitivity[person] * (-worst_scale[person] if end == WORST else 1.0)
            scores[:] = -np.inf
            for j, item in enumerate(shown[q]):
                if item >= 0:
                    is_item = item < len(utility)
                    score = scale * (utility[item] if is_item else threshold[person])
                    score += bias[person, end, j] if is_item and j < bias.shape[2] else 0.0
                    scores[j] = is_attentive * score - np.log(rng.standard_exponential())
            for earlier in range(t):
                if picks[q, earlier] >= 0:
                    scores[picks[q, earlier]] = -np.inf
            picks[q, t] = scores.argmax()
    return picks
