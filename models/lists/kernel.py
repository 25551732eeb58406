"""SWIRL's log-likelihood and its gradient in one pass, in O(responses + items).

    log P(z_t = i) = β_i + γ c(i,t) − log Z_t        Z_t = Σ_j exp(β_j + γ c(j,t))

(Jun et al., 2013, equation 1). A response changes one term of Z, so Z is updated, not summed.
"""

import numpy as np

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled, exp, inlined
from ..backend.pointers import inner

# Subtracting from the total loses about as many digits as the share that is left has zeros.
LEAST_SHARE = 1e-4


@inlined  # type: ignore[untyped-decorator]
def softmax(values: Floats, out: Floats, ones: Floats) -> float:
    """Returns the log normaliser."""
    even = odd = values[-1]
    for i in range(0, len(values) - 1, 2):
        even = values[i] if values[i] > even else even
        odd = values[i + 1] if values[i + 1] > odd else odd
    largest = max(even, odd)
    for i in range(len(values)):
        out[i] = exp(values[i] - largest)
    total = inner(out, ones)
    inverse = 1 / total
    for i in range(len(values)):
        out[i] *= inverse
    return float(largest + np.log(total))


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(
    lists: Integers, beta: Floats, gamma: Floats, urn: Integers, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each list's log probability given its length, and the gradient of their weighted sum.

    `lists` is lists × positions, padded with −1. `beta` is urns × items, and `urn` gives each
    list's row of it. `gamma` is each list's log α. Impossible lists get −inf.
    """
    n_lists, width = lists.shape
    n_urns, n_items = beta.shape
    log_p = np.empty(n_lists)
    d_beta = np.zeros((n_urns, n_items))
    d_gamma = np.zeros(n_lists)

    shares = np.empty((n_urns, n_items))
    log_total, ones = np.empty(n_urns), np.ones(n_items)
    for u in range(n_urns):
        log_total[u] = softmax(beta[u], shares[u], ones)

    exposure = np.zeros(n_urns)  # Σ 1/Z_t over an urn's lists
    seen = np.zeros(n_items, dtype=np.int64)
    size = np.empty(width)
    inverse_z = np.empty(width)
    for k in range(n_lists):
        u, weight = urn[k], weights[k]
        if not 0 <= u < n_urns:
            log_p[k] = -np.inf
            continue
        alpha = np.exp(gamma[k])
        lost = 1.0 - alpha
        z, product, value, repeats, length = 1.0, 1.0, 0.0, 0, 0
        for t in range(width):
            # Unsigned, so that padding fails the bounds test and indexing needs no sign check.
            item = np.uint64(lists[k, t])
            if item >= np.uint64(n_items):
                break
            current = shares[u, item]
            if seen[item]:
                current *= alpha ** seen[item]
                repeats += seen[item]
            seen[item] += 1
            value += beta[u, item]
            size[t] = current
            inverse_z[t] = 1.0 / z
            product *= z
            if product < 1e-250:
                value -= np.log(product)
                product = 1.0
            z -= lost * current
            length += 1

        is_valid = length == width or lists[k, length] < 0
        if not is_valid or not z > LEAST_SHARE:
            for t in range(length):
                seen[lists[k, t]] = 0
            log_p[k] = -np.inf
            if is_valid:
                said = lists[k, :length]
                log_p[k], d_gamma[k] = _in_logs(said, beta[u], gamma[k], weight, d_beta[u], seen)
            continue

        later, slope = 0.0, float(repeats)  # later: Σ 1/Z over the positions after t
        for t in range(length - 1, -1, -1):
            item = np.uint64(lists[k, t])
            seen[item] -= 1
            relief = size[t] * later
            d_beta[u, item] += weight * (1.0 + lost * relief)
            slope += relief * (lost * seen[item] - alpha)
            later += inverse_z[t]
        exposure[u] += weight * later
        d_gamma[k] = weight * slope
        log_p[k] = value - np.log(product) - length * log_total[u]
        if repeats:
            log_p[k] += repeats * gamma[k]

    for u in range(n_urns):
        for i in range(n_items):
            d_beta[u, i] -= shares[u, i] * exposure[u]
    return log_p, d_beta, d_gamma


@compiled  # type: ignore[untyped-decorator]
def _in_logs(
    said: Integers, beta: Floats, gamma: float, weight: float, d_beta: Floats, seen: Integers
) -> tuple[float, float]:
    """One list that uses up nearly all its urn, by sums of positive terms kept as logarithms.

    Z is built backwards from what is left at the end, so nothing cancels or underflows.
    Adds to `d_beta`, and returns the log probability and the weighted derivative in γ.
    """
    length = len(said)
    log_lost = np.log(-np.expm1(gamma))
    log_size = np.empty(length)
    earlier = np.empty(length)
    for t in range(length):
        earlier[t] = seen[said[t]]
        log_size[t] = beta[said[t]] + (earlier[t] * gamma if earlier[t] else 0.0)
        seen[said[t]] += 1
    final = np.empty(len(beta))
    log_z = np.empty(length + 1)
    log_z[length] = -np.inf
    for i in range(len(beta)):
        final[i] = beta[i] + (seen[i] * gamma if seen[i] else 0.0)
        log_z[length] = np.logaddexp(log_z[length], final[i])
    value, slope = 0.0, 0.0
    for t in range(length - 1, -1, -1):
        log_z[t] = np.logaddexp(log_z[t + 1], log_lost + log_size[t])
        value += log_size[t] - log_z[t]

    if value > -np.inf:
        alpha = np.exp(gamma)
        log_exposure = -np.inf  # log Σ 1/Z over the positions up to t
        for t in range(length):
            log_exposure = np.logaddexp(log_exposure, -log_z[t])
            expected = np.exp(log_size[t] + log_exposure)
            d_beta[said[t]] += weight * (1.0 - (1.0 - alpha) * expected)
            slope += earlier[t] - expected * (earlier[t] * (1.0 - alpha) - alpha)
        for i in range(len(beta)):
            expected = np.exp(final[i] + log_exposure)
            d_beta[i] -= weight * expected
            slope -= seen[i] * expected
    else:
        value = -np.inf
    for t in range(length):
        seen[said[t]] = 0
    return value, weight * slope
