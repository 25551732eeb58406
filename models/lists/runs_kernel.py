"""SWIRL with cues from the last few responses: its likelihood and gradient, and its simulator.

    utility of i = β_i + γ c(i,t) + Σ_k w_k M[z_{t−k}, i]        M = η S + strength A

The normaliser depends on several earlier items, so each response takes a pass over the vocabulary.
The likelihood takes exp(w_k M) once for each word of an urn, so that those passes only multiply. It
visits the responses in order of their last word, whose row then stays in the processor's cache.
"""

import numpy as np
from numba import njit

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled, inlined
from ..backend.pointers import inner
from .kernel import softmax

# Stands in for log 0, so that differences stay numbers.
NEVER = -1e6
# Below this, a product of probabilities may have lost its terms, and is taken again in logarithms.
LEAST_TOTAL = 1e-200

# The similarity and the network, and one urn's weight for each.
type Cueing = tuple[Floats, Floats, float, float]
# In one urn's η and strength, in the lag weights and in the network.
type Gradients = tuple[Floats, Floats, Floats, Floats]


@compiled  # type: ignore[untyped-decorator]
def log_likelihood_and_gradient(
    lists: Integers,
    urn: Integers,
    pairs: Integers,
    similarity: Floats,
    beta: Floats,
    gamma: Floats,
    eta: Floats,
    strength: Floats,
    lag_weights: Floats,
    edges: Floats,
    weights: Floats,
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats]:
    """Each list's log probability given its length, and the gradient of their weighted sum.

    `lists`, `urn`, `beta` and `gamma` are as in SWIRL's kernel. `eta` and `strength` have a value
    for each urn. `edges` holds A for each of `pairs`. `similarity` may have no rows.
    """
    (n_urns, n_items), n_lags, width = beta.shape, len(lag_weights), lists.shape[1]
    d_beta, d_gamma, d_edges = np.zeros(beta.shape), np.zeros(len(lists)), np.empty(len(edges))
    d_eta, d_strength, d_lags = np.zeros(n_urns), np.zeros(n_urns), np.zeros(n_lags)
    network, similarity = dense_network(pairs, edges, n_items), np.ascontiguousarray(similarity)
    d_network = np.zeros(network.shape)
    is_sound = np.isfinite(_total(eta) + _total(strength) + _total(lag_weights) + _total(edges))
    log_p, first, following = _chained(lists, urn, beta, gamma, n_lags > 0, is_sound)

    # For each lag past the first, and each word: the softmax of its cueing, and the gradient there.
    shape = max(n_lags - 1, 0), n_items, n_items
    factors, slopes, log_totals = np.empty(shape), np.empty(shape), np.empty(shape[:2])
    base, utility, near = np.empty(n_items), np.empty(n_items), np.empty(n_items)
    p = np.empty(n_items)
    slope = np.empty(n_items)
    spare = np.empty(n_items)
    ones = np.ones(n_items)
    for u in range(n_urns):
        is_met, cueing = np.zeros(shape[:2], np.bool_), (similarity, network, eta[u], strength[u])
        gradients = d_eta[u:], d_strength[u:], d_lags, d_network
        for i in range(n_items):
            base[i] = max(beta[u, i], NEVER)
        for last in range(-1, n_items):
            response = first[u, last + 1]
            if response < 0:
                continue
            for i in range(n_items):
                utility[i], slope[i] = base[i], 0.0
            if last >= 0:
                _add_cueing(utility, lag_weights[0], last, cueing)
            log_near = softmax(utility, near, ones)
            while response >= 0:
                k, t = response // width, response % width
                item, further, discount = lists[k, t], min(t, n_lags) - 1, max(gamma[k], NEVER)
                chosen, log_z, alpha = utility[item], log_near, np.exp(discount)
                for i in range(n_items):
                    p[i] = near[i]
                for j in range(further):
                    word, weight = lists[k, t - 2 - j], lag_weights[j + 1]
                    if not is_met[j, word]:
                        for i in range(n_items):
                            spare[i] = slopes[j, word, i] = 0.0
                        _add_cueing(spare, weight, word, cueing)
                        log_totals[j, word] = softmax(spare, factors[j, word], ones)
                        is_met[j, word] = True
                    for i in range(n_items):
                        p[i] *= factors[j, word, i]
                    log_z += log_totals[j, word]
                    chosen += weight * eta[u] * similarity[word, item] if len(similarity) else 0.0
                    chosen += weight * strength[u] * network[word, item] if len(network) else 0.0
                for earlier in range(t):
                    p[lists[k, earlier]] *= alpha
                    chosen += discount if lists[k, earlier] == item else 0.0
                total = inner(p, ones)
                if total < LEAST_TOTAL:
                    for i in range(n_items):
                        spare[i] = base[i]
                    for earlier in range(t):
                        spare[lists[k, earlier]] += discount
                    total = 1.0
                    log_z = _probabilities(p, spare, lists[k], t, lag_weights, cueing, ones)
                log_p[k] += chosen - log_z - np.log(total)
                # From here, p times `scale` is the gradient in the utilities.
                p[item] -= total
                scale, repeated = -weights[k] / total, 0.0
                for earlier in range(t):
                    repeated += p[lists[k, earlier]]
                d_gamma[k] += scale * repeated
                for i in range(n_items):
                    slope[i] += scale * p[i]
                for j in range(further):
                    word = lists[k, t - 2 - j]
                    for i in range(n_items):
                        slopes[j, word, i] += scale * p[i]
                response = following[response]
            _add(d_beta[u], 1.0, slope)
            if last >= 0:
                _add_gradient(gradients, slope, lag_weights, 0, last, cueing)
        for j in range(n_lags - 1):
            for word in range(n_items):
                if is_met[j, word]:
                    _add_gradient(gradients, slopes[j, word], lag_weights, j + 1, word, cueing)
    for e in range(len(edges)):
        d_edges[e] = d_network[pairs[e, 0], pairs[e, 1]] + d_network[pairs[e, 1], pairs[e, 0]]
    return log_p, d_beta, d_gamma, d_eta, d_strength, d_lags, d_edges


@compiled  # type: ignore[untyped-decorator]
def finish_lists(
    rng: np.random.Generator,
    lists: Integers,
    repeating: Floats,
    lengths: Integers,
    urn: Integers,
    pairs: Integers,
    similarity: Floats,
    beta: Floats,
    gamma: Floats,
    eta: Floats,
    strength: Floats,
    lag_weights: Floats,
    edges: Floats,
) -> None:
    """Draw the words that `lists` lack, and note the probability that each had of `repeating`."""
    n_items, width = beta.shape[1], lists.shape[1]
    network, similarity = dense_network(pairs, edges, n_items), np.ascontiguousarray(similarity)
    base, p, ones = np.empty(n_items), np.empty(n_items), np.ones(n_items)
    for k in range(len(lengths)):
        u, said, is_said = urn[k], lists[k], np.zeros(n_items)
        if not (0 <= u < len(beta) and 0 <= lengths[k] <= width):
            raise ValueError("A list's urn or length is out of range.")
        cueing = similarity, network, eta[u], strength[u]
        for i in range(n_items):
            base[i] = max(beta[u, i], NEVER)
        for t in range(lengths[k]):
            if said[t] < 0:
                _probabilities(p, base, said, t, lag_weights, cueing, ones)
                repeating[k, t] = inner(p, is_said)
                item, left = 0, rng.random() - p[0]
                while left > 0 and item < n_items - 1:
                    item += 1
                    left -= p[item]
                said[t] = item
            is_said[said[t]] = 1.0
            base[said[t]] += max(gamma[k], NEVER)


@njit(cache=True, boundscheck=True)  # type: ignore[untyped-decorator]
def dense_network(pairs: Integers, edges: Floats, n_items: int) -> Floats:
    network = np.zeros((n_items if len(edges) else 0, n_items))
    for e in range(len(edges)):
        network[pairs[e, 0], pairs[e, 1]] += edges[e]
        network[pairs[e, 1], pairs[e, 0]] += edges[e]
    return network


@compiled  # type: ignore[untyped-decorator]
def _chained(
    lists: Integers, urn: Integers, beta: Floats, gamma: Floats, has_lags: bool, is_sound: bool
) -> tuple[Floats, Integers, Integers]:
    """Chains of the responses that share an urn and a last word, by their place in `lists`.

    Returns 0 for each list, or −∞ if it is impossible; the `first` of each chain, where column 0 is
    for no last word; and the one `following` each. A chain ends at −1.
    """
    (n_urns, n_items), width = beta.shape, lists.shape[1]
    log_p, following = np.zeros(len(lists)), np.empty(lists.size, np.int64)
    first = np.full((n_urns, n_items + 1), -1)
    is_finite = [_total(beta[u]) < np.inf for u in range(n_urns)]
    for k in range(len(lists)):
        if not (is_sound and 0 <= urn[k] < n_urns and gamma[k] <= 0 and is_finite[urn[k]]):
            log_p[k] = -np.inf
            continue
        for t in range(width):
            if not 0 <= lists[k, t] < n_items:
                log_p[k] = -np.inf if lists[k, t] > 0 else 0.0
                break
            column = lists[k, t - 1] + 1 if t and has_lags else 0
            following[k * width + t], first[urn[k], column] = first[urn[k], column], k * width + t
    return log_p, first, following


@inlined  # type: ignore[untyped-decorator]
def _add_gradient(
    gradients: Gradients, slope: Floats, lag_weights: Floats, lag: int, word: int, cueing: Cueing
) -> None:
    """From the `slope` in the utilities, summed over the responses that had `word` at `lag`."""
    (d_eta, d_strength, d_lags, d_network), (similarity, network, eta, strength) = gradients, cueing
    if len(similarity):
        along = inner(slope, similarity[word])
        d_eta[0] += lag_weights[lag] * along
        d_lags[lag] += eta * along
    if len(network):
        along = inner(slope, network[word])
        d_strength[0] += lag_weights[lag] * along
        d_lags[lag] += strength * along
        _add(d_network[word], lag_weights[lag] * strength, slope)


@compiled  # type: ignore[untyped-decorator]
def _probabilities(
    out: Floats,
    base: Floats,
    said: Integers,
    t: int,
    lag_weights: Floats,
    cueing: Cueing,
    ones: Floats,
) -> float:
    """Find each item's probability at position `t`. Returns the log normaliser."""
    for i in range(len(out)):
        out[i] = base[i]
    for lag in range(min(t, len(lag_weights))):
        _add_cueing(out, lag_weights[lag], said[t - 1 - lag], cueing)
    return float(softmax(out, out, ones))


@inlined  # type: ignore[untyped-decorator]
def _add_cueing(out: Floats, weight: float, word: int, cueing: Cueing) -> None:
    similarity, network, eta, strength = cueing
    if len(similarity):
        _add(out, weight * eta, similarity[word])
    if len(network):
        _add(out, weight * strength, network[word])


@inlined  # type: ignore[untyped-decorator]
def _add(target: Floats, scale: float, values: Floats) -> None:
    for i in range(len(target)):
        target[i] += scale * values[i]


@inlined  # type: ignore[untyped-decorator]
def _total(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total
