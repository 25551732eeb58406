"""SWIRL with cues from the last few responses: its likelihood and gradient, and its simulator.

    utility of i = log size_i + Σ_k w_k M[z_{t−k}, i]        M = η S + strength A

Each person has their own η and strength, so each response takes a pass over the vocabulary.
"""

import numpy as np
from numba import njit

from .....data.arrays import Floats, Integers
from ....backend.elementary import compiled, exp, inlined, log
from ....backend.pointers import inner
from ...urns import P_REPEAT
from .. import own_sizes
from ..own_sizes import LOG_SIZE, ONES, SLOPE, add, length_of, softmax

# The similarity and the network, a list's weight for each, and the lag weights.
type Cueing = tuple[Floats, Floats, float, float, Floats]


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
    eta: Floats,
    strength: Floats,
    pairs: Integers,
    similarity: Floats,
    lag_weights: Floats,
    edges: Floats,
    weights: Floats,
) -> tuple[Floats, ...]:
    """As SWIRL's kernel. `edges` holds A for each of `pairs`, and `similarity` may have no rows."""
    n_lists, (n_urns, n_items) = len(lists), beta.shape
    log_p, d_beta, d_common = np.full(n_lists, -np.inf), np.zeros(beta.shape), np.zeros(beta.shape)
    d_gamma, d_tilt, d_liking = np.zeros(n_lists), np.zeros(n_lists), np.zeros(n_lists)
    d_eta, d_strength, d_lags = np.zeros(n_lists), np.zeros(n_lists), np.zeros(len(lag_weights))
    network, similarity = dense_network(pairs, edges, n_items), np.ascontiguousarray(similarity)
    d_network, d_edges = np.zeros(network.shape), np.empty(len(edges))
    own, utility, p = np.empty((own_sizes.ROWS, n_items)), np.empty(n_items), np.empty(n_items)

    for k in range(n_lists):
        u, weight, length = urn[k], weights[k], length_of(lists, earlier, k, n_items)
        if length <= 0 or not 0 <= u < n_urns:
            log_p[k] = -np.inf if length else 0.0
            continue
        own_sizes.begin(own, beta[u], 1.0, common[u], tilt[k], earlier[k], liking[k], 0.0)
        said, value = lists[k, :length], 0.0
        for t in range(length):
            _utilities(
                utility, own, said, t, (similarity, network, eta[k], strength[k], lag_weights)
            )
            item, chosen = said[t], utility[said[t]]
            for i in range(n_items):
                p[i] = exp(utility[i] - chosen)
            total = inner(p, own[ONES])
            if not total < 1e300:
                value, total = value + chosen - softmax(utility, p, own[ONES]), 1.0
            value -= log(total)
            if weight:
                # From here, p times `scale` is the gradient in the utilities.
                p[item], scale = p[item] - total, -weight / total
                add(own[SLOPE], scale, p)
                for lag in range(min(t, len(lag_weights))):
                    word = said[t - 1 - lag]
                    if len(similarity):
                        along = scale * inner(p, similarity[word])
                        d_eta[k] += lag_weights[lag] * along
                        d_lags[lag] += eta[k] * along
                    if len(network):
                        along = scale * inner(p, network[word])
                        d_strength[k] += lag_weights[lag] * along
                        d_lags[lag] += strength[k] * along
                        add(d_network[word], scale * lag_weights[lag] * strength[k], p)
            by_gamma, by_liking = own_sizes.say(own, item, 1, gamma[k], liking[k])
            d_gamma[k], d_liking[k] = d_gamma[k] + by_gamma, d_liking[k] + by_liking
        by_gamma, by_liking, _ = own_sizes.end(own, said, earlier[k], liking[k])
        d_gamma[k], d_liking[k] = d_gamma[k] + by_gamma, d_liking[k] + by_liking
        add(d_beta[u], 1.0, own[SLOPE])
        add(d_common[u], tilt[k], own[SLOPE])
        log_p[k], d_tilt[k] = value if value > -np.inf else -np.inf, inner(own[SLOPE], common[u])
    for e in range(len(edges)):
        d_edges[e] = d_network[pairs[e, 0], pairs[e, 1]] + d_network[pairs[e, 1], pairs[e, 0]]
    return log_p, d_beta, d_common, d_gamma, d_tilt, d_liking, d_eta, d_strength, d_lags, d_edges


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
    eta: Floats,
    strength: Floats,
    pairs: Integers,
    similarity: Floats,
    lag_weights: Floats,
    edges: Floats,
) -> None:
    """Draw the words that `lists` lack, and note the chance that each had of being a repeat."""
    n_items, width = beta.shape[1], lists.shape[1]
    network, similarity = dense_network(pairs, edges, n_items), np.ascontiguousarray(similarity)
    own, utility, p = np.empty((own_sizes.ROWS, n_items)), np.empty(n_items), np.empty(n_items)
    for k in range(len(lengths)):
        u, said, is_said = urn[k], lists[k], np.zeros(n_items)
        is_sound = 0 <= u < len(beta) and 0 <= lengths[k] <= width
        if not is_sound or length_of(lists, earlier, k, n_items) < 0:
            raise ValueError("A list's urn, length or earlier word is out of range.")
        own_sizes.begin(own, beta[u], 1.0, common[u], tilt[k], earlier[k], liking[k], 0.0)
        for t in range(lengths[k]):
            if said[t] < 0:
                cueing = similarity, network, eta[k], strength[k], lag_weights
                _utilities(utility, own, said, t, cueing)
                softmax(utility, p, own[ONES])
                notes[k, t, P_REPEAT] = inner(p, is_said)
                item, left = 0, rng.random() - p[0]
                while left > 0 and item < n_items - 1:
                    item += 1
                    left -= p[item]
                said[t] = item
            own_sizes.say(own, said[t], 1, max(gamma[k], -700.0), liking[k])
            is_said[said[t]] = 1.0


@njit(cache=True, boundscheck=True)  # type: ignore[untyped-decorator]
def dense_network(pairs: Integers, edges: Floats, n_items: int) -> Floats:
    network = np.zeros((n_items if len(edges) else 0, n_items))
    for e in range(len(edges)):
        network[pairs[e, 0], pairs[e, 1]] += edges[e]
        network[pairs[e, 1], pairs[e, 0]] += edges[e]
    return network


@inlined  # type: ignore[untyped-decorator]
def _utilities(out: Floats, own: Floats, said: Integers, t: int, cueing: Cueing) -> None:
    similarity, network, eta, strength, lag_weights = cueing
    for i in range(len(out)):
        out[i] = own[LOG_SIZE, i]
    for lag in range(min(t, len(lag_weights))):
        if len(similarity):
            add(out, lag_weights[lag] * eta, similarity[said[t - 1 - lag]])
        if len(network):
            add(out, lag_weights[lag] * strength, network[said[t - 1 - lag]])
