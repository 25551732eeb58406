"""Successive selections from a set: their log probability and its gradient in one pass.

    P(pick j) = exp(±K u_j) / Σ exp(±K u_i), over the items not yet picked

This is the multinomial logit; repeated, it is the Plackett–Luce model of a ranking.
"""

import numpy as np

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled

# Below this, exp(±K u) and sums of them neither overflow nor vanish.
SAFE_EXPONENT = 100.0


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(
    picks: Integers,
    shown: Integers,
    signs: Integers,
    who: Integers,
    utility: Floats,
    sensitivity: Floats,
    threshold: Floats,
    weights: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each question's log probability, and the gradient of their weighted sum.

    A row of `shown` holds a question's items, padded with −1. The item `len(utility)` is the
    neutral point, whose utility is the annotator's `threshold`. A row of `signs` holds +1 or −1 for
    each selection, padded with 0, and the row of `picks` the places in `shown` that were picked.
    `who` gives each question's annotator, and `sensitivity` each annotator's K.
    """
    neutral, width = len(utility), shown.shape[1]
    log_p = np.zeros(len(picks))
    values = np.append(utility, threshold[0])
    d_values = np.zeros(neutral + 1)
    d_sensitivity, d_threshold = np.zeros(len(sensitivity)), np.zeros(len(threshold))
    # With one annotator, each item's exponential serves all its questions.
    is_shared = len(sensitivity) == 1 and np.abs(sensitivity[0] * values).max() < SAFE_EXPONENT
    table = np.empty((2, neutral + 1))
    if is_shared:
        for i in range(neutral + 1):
            table[1, i] = np.exp(sensitivity[0] * values[i])
            table[0, i] = 1.0 / table[1, i]

    left, mass = np.empty(width, dtype=np.uint64), np.empty(width)
    is_open = np.empty(width, dtype=np.bool_)
    for q in range(len(picks)):
        if not 0 <= who[q] < len(sensitivity):
            log_p[q] = -np.inf
            continue
        person, size, probability = who[q], 0, 1.0
        k = sensitivity[person]
        values[neutral] = threshold[person]
        while size < width and 0 <= shown[q, size] <= neutral:
            left[size], is_open[size] = shown[q, size], True
            size += 1
        for t in range(signs.shape[1]):
            sign, pick = signs[q, t], picks[q, t]
            if sign == 0 and pick < 0:
                continue
            if sign == 0 or not (0 <= pick < size and is_open[pick]):
                log_p[q] = -np.inf
                break
            total = 0.0
            if is_shared:
                for j in range(size):
                    mass[j] = table[(sign + 1) // 2, left[j]] * is_open[j]
                    total += mass[j]
                probability *= mass[pick] / total
                if probability < 1e-200:
                    log_p[q] += np.log(probability)
                    probability = 1.0
            else:
                largest = -np.inf
                for j in range(size):
                    mass[j] = sign * k * values[left[j]] if is_open[j] else -np.inf
                    largest = max(largest, mass[j])
                log_p[q] += mass[pick] - largest
                for j in range(size):
                    mass[j] = np.exp(mass[j] - largest)
                    total += mass[j]
                log_p[q] -= np.log(total)
            mass[pick] -= total
            scale, slope = -weights[q] * sign / total, 0.0
            for j in range(size):
                d_values[left[j]] += scale * k * mass[j]
                slope += mass[j] * values[left[j]]
            d_sensitivity[person] += scale * slope
            is_open[pick] = False
        log_p[q] += np.log(probability)
        d_threshold[person] += d_values[neutral]
        d_values[neutral] = 0.0
    return log_p, d_values[:neutral].copy(), d_sensitivity, d_threshold


@compiled  # type: ignore[untyped-decorator]
def draw_picks(
    rng: np.random.Generator,
    shown: Integers,
    signs: Integers,
    who: Integers,
    utility: Floats,
    sensitivity: Floats,
    threshold: Floats,
) -> Integers:
    """Picks drawn from the model, padded with −1. Arguments as above."""
    picks = np.full(signs.shape, -1)
    scores = np.empty(shown.shape[1])
    for q in range(len(shown)):
        if not 0 <= who[q] < len(sensitivity) or shown[q].max() > len(utility):
            raise ValueError("A question's item or annotator is out of range.")
        for t in range(signs.shape[1]):
            if signs[q, t] == 0:
                continue
            scores[:] = -np.inf
            for j, item in enumerate(shown[q]):
                if item >= 0:
                    value = utility[item] if item < len(utility) else threshold[who[q]]
                    gumbel = -np.log(rng.standard_exponential())
                    scores[j] = signs[q, t] * sensitivity[who[q]] * value + gumbel
            for earlier in range(t):
                if picks[q, earlier] >= 0:
                    scores[picks[q, earlier]] = -np.inf
            picks[q, t] = scores.argmax()
    return picks
