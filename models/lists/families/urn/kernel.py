"""SWIRL's log-likelihood and its gradient in one pass, in O(responses + urns × items).

    P(z_t = i) = size_i / Z_t        Z_t = Σ_j size_j

(Jun et al., 2013, equation 1), with the sizes of `own_sizes`. A response changes one term of Z, so
Z is updated, not summed. A person's normaliser of w is a power series in their tilt, whose
coefficients are the moments of commonness in their urn. So no list takes a pass over the items.
"""

import numpy as np

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled, exp, log
from ....backend.pointers import inner
from .. import own_sizes
from ..own_sizes import COUNT, ITEM, LEAST_SHARE, LOG_SIZE, ONES, SLOPE, add, length_of, softmax

# The series serves while tilt × commonness is within this, for which it needs 45 terms.
MOST_REACH, MOST_TERMS, SERIES_ERROR = 8.0, 48, 1e-14


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(
    lists: Integers,
    urn: Integers,
    earlier: Integers,
    beta: Floats,
    common: Floats,
    gamma: Floats,
    tilt: Floats,
    liking: Floats,
    weights: Floats,
) -> tuple[Floats, ...]:
    """Each list's log probability given its length, and the gradient of their weighted sum.

    `lists` is lists × positions, padded with −1. `beta` and `common` are urns × items, and `urn`
    gives each list's row of them. `gamma` is each list's log α. Impossible lists get −inf.
    """
    (n_lists, width), (n_urns, n_items) = lists.shape, beta.shape
    log_p, d_beta, d_common = np.full(n_lists, -np.inf), np.zeros(beta.shape), np.zeros(beta.shape)
    d_gamma, d_tilt, d_liking = np.zeros(n_lists), np.zeros(n_lists), np.zeros(n_lists)
    shares, centred, ones = np.empty(n_items), np.empty(n_items), np.ones(n_items)
    moments, d_moments = np.empty(MOST_TERMS), np.empty(MOST_TERMS + 1)
    seen, before = np.zeros(n_items, np.int64), np.zeros(n_items, np.int64)
    share, inverse_z = np.empty(width), np.empty(width)

    for u in range(n_urns):
        log_total = softmax(beta[u], shares, ones)
        reach, terms = _moments(moments, centred, shares, common[u], tilt[urn == u], ones)
        d_moments[:] = 0.0
        for k in range(n_lists):
            if urn[k] != u:
                continue
            own_tilt, own_liking, weight, alpha = tilt[k], liking[k], weights[k], exp(gamma[k])
            normaliser = d_normaliser = 0.0
            for m in range(terms - 1, -1, -1):
                d_normaliser = d_normaliser * own_tilt + normaliser
                normaliser = normaliser * own_tilt + moments[m]
            log_normaliser, earlier_total, is_valid = log(normaliser) if own_tilt else 0.0, 0, True
            for f in range(earlier.shape[1]):
                is_valid &= earlier[k, f, ITEM] < n_items
                if 0 <= earlier[k, f, ITEM] < n_items:
                    before[earlier[k, f, ITEM]] = earlier[k, f, COUNT]
                    earlier_total += earlier[k, f, COUNT]

            # The exponentials are taken apart from the rest, several at once.
            value, length = 0.0, length_of(lists, earlier, k, n_items) if own_tilt else 0
            for t in range(length):
                share[t] = own_tilt * centred[np.uint64(lists[k, t])] - log_normaliser
                value += share[t]
            for t in range(length):
                share[t] = exp(share[t])

            z = start = least = 1.0 + earlier_total * own_liking
            product, length, gain = 1.0, width, alpha * own_liking
            for t in range(width):
                # Unsigned, so that padding fails the bounds test and indexing needs no sign check.
                item = np.uint64(lists[k, t])
                if item >= np.uint64(n_items):
                    is_valid, length = is_valid and lists[k, t] < 0, t
                    break
                current = shares[item] * share[t] if own_tilt else shares[item]
                value += beta[u, item]
                share[t], inverse_z[t], product = current, 1.0 / z, product * z
                least = z if z < least else least
                if not 1e-100 < product < 1e100:
                    value, product = value - log(product), 1.0
                change = (alpha - 1.0) * current + gain
                times = seen[item] + before[item]
                if times:
                    least = least if current > 1e-100 else 0.0
                    product /= 1.0 + times * own_liking / current
                    change += (alpha - 1.0) * times * own_liking
                    if seen[item]:
                        value, change = value + seen[item] * gamma[k], change * alpha ** seen[item]
                z += change
                seen[item] += 1
            is_precise = least > LEAST_SHARE * start and abs(own_tilt) * reach <= MOST_REACH
            is_precise &= is_valid

            # `later` is Σ 1/Z over the positions after t. Imprecise lists only reset their counts.
            later = of_shares = by_gamma = by_tilt = by_liking = 0.0
            for t in range(length - 1, -1, -1):
                item = np.uint64(lists[k, t])
                seen[item] -= 1
                if not is_precise:
                    continue
                slope = 1.0 + later * share[t] * (1.0 - alpha)
                times = seen[item] + before[item]
                if times:
                    said, size = seen[item], share[t] + times * own_liking
                    relief = later * alpha**said
                    slope = share[t] / size + relief * share[t] * (1.0 - alpha)
                    by_liking += times / size + relief * (times - (times + 1) * alpha)
                    by_gamma += said * (1.0 + relief * size)
                    by_gamma -= (said + 1) * relief * alpha * (size + own_liking)
                else:
                    by_liking -= later * alpha
                    by_gamma -= later * alpha * (share[t] + own_liking)
                d_beta[u, item] += weight * slope
                if own_tilt:
                    d_common[u, item] += weight * own_tilt * slope
                of_shares, by_tilt = of_shares + slope, by_tilt + slope * centred[item]
                later += inverse_z[t]
            for f in range(earlier.shape[1]):
                before[min(max(earlier[k, f, ITEM], 0), n_items - 1)] = 0

            if not is_valid:
                continue
            if not is_precise:
                log_p[k], d_gamma[k], d_tilt[k], d_liking[k] = _in_logs(
                    lists[k, :length],
                    earlier[k],
                    (beta[u], common[u], d_beta[u], d_common[u]),
                    (gamma[k], own_tilt, own_liking, weight),
                )
                continue
            log_p[k], d_gamma[k] = value - log(product) - length * log_total, weight * by_gamma
            d_tilt[k] = weight * (by_tilt - of_shares * d_normaliser / normaliser)
            d_liking[k] = weight * (by_liking - earlier_total * later)
            slope = -weight * of_shares / normaliser
            for m in range(terms + 1):
                d_moments[m], slope = d_moments[m] + slope, slope * own_tilt
        _add_series(d_beta[u], d_moments[:terms], centred, shares)
        _add_series(d_common[u], d_moments[1 : terms + 1], centred, shares)
    return log_p, d_beta, d_common, d_gamma, d_tilt, d_liking


@compiled  # type: ignore[untyped-decorator]
def _moments(
    moments: Floats, centred: Floats, shares: Floats, common: Floats, tilts: Floats, ones: Floats
) -> tuple[float, int]:
    """Fill in `centred` commonness x, and Σ share x^m / m! for as many m as these tilts need.

    Returns the largest |x|, and that number of terms.
    """
    centre, reach, widest = inner(shares, common), 0.0, 0.0
    for i in range(len(shares)):
        centred[i] = common[i] - centre
    for own in tilts:
        widest = max(widest, abs(own))
    for x in centred[: len(centred) if widest else 0]:
        reach = max(reach, abs(x))
    widest, term, bound = min(widest * reach, MOST_REACH), shares.copy(), 1.0
    for m in range(MOST_TERMS):
        moments[m] = inner(term, ones)
        if bound < SERIES_ERROR:
            break
        bound, step = bound * widest / (m + 1), 1 / (m + 1)
        for i in range(len(term)):
            term[i] *= centred[i] * step
    return reach, m + 1


@compiled  # type: ignore[untyped-decorator]
def _add_series(target: Floats, coefficients: Floats, centred: Floats, shares: Floats) -> None:
    """Add share × Σ coefficient_m x^m / m! for each item."""
    total = np.zeros(len(target))
    for m in range(len(coefficients) - 1, -1, -1):
        coefficient, step = coefficients[m], 1 / (m + 1)
        for i in range(len(total)):
            total[i] = total[i] * centred[i] * step + coefficient
    for i in range(len(total)):
        target[i] += shares[i] * total[i]


@compiled  # type: ignore[untyped-decorator]
def _in_logs(
    said: Integers,
    earlier: Integers,
    of_urn: tuple[Floats, Floats, Floats, Floats],
    of_list: tuple[float, float, float, float],
) -> tuple[float, float, float, float]:
    """One list that nearly empties its urn, or has an extreme tilt, with a pass for each response.

    Adds to the urn's gradients. Returns the log probability, and those in γ, tilt and liking.
    """
    (beta, common, d_beta, d_common), (gamma, tilt, liking, weight) = of_urn, of_list
    own, p = np.empty((own_sizes.ROWS, len(beta))), np.empty(len(beta))
    own_sizes.begin(own, beta, 1.0, common, tilt, earlier, liking, 0.0)
    value = d_gamma = d_liking = 0.0
    for item in said:
        value += own[LOG_SIZE, item] - softmax(own[LOG_SIZE], p, own[ONES])
        if not value > -np.inf:
            return -np.inf, 0.0, 0.0, 0.0
        p[item] -= 1.0
        add(own[SLOPE], -weight, p)
        by_gamma, by_liking = own_sizes.say(own, item, 1, gamma, liking)
        d_gamma, d_liking = d_gamma + by_gamma, d_liking + by_liking
    by_gamma, by_liking, _ = own_sizes.end(own, said, earlier, liking)
    add(d_beta, 1.0, own[SLOPE])
    add(d_common, tilt, own[SLOPE])
    return value, d_gamma + by_gamma, inner(own[SLOPE], common), d_liking + by_liking
