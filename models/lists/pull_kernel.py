"""SWIRL with a pull from the last few responses: its likelihood and gradient, and its simulator.

    utility of i = β_i + γ c(i,t) + Σ_k w_k (η S[z_{t−k}, i] + strength A[z_{t−k}, i])

The normaliser depends on several earlier items, so each response takes a pass over the vocabulary.
Those passes are written so that the compiler vectorises them, the exponential included. Sums go
to BLAS: one that the compiler may reorder rounds differently from one compilation to the next.
"""

import numpy as np
from numba import njit

from ...data.arrays import Floats, Integers
from ..backend.elementary import compiled

# An item this far below the best adds under 10⁻²⁷ to the normaliser.
DEEPEST = -64.0
# Stands in for log 0, which vectorised arithmetic must not meet.
NEVER = -1e6
# The compiler may fuse a multiplication with an addition, but may reorder nothing.
IN_ORDER = {"contract", "nnan", "nsz"}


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
    n_items = beta.shape[1]
    log_p, d_beta, d_gamma = np.zeros(len(lists)), np.zeros(beta.shape), np.zeros(len(lists))
    d_eta, d_strength = np.zeros(len(eta)), np.zeros(len(eta))
    d_lags, d_edges = np.zeros(len(lag_weights)), np.zeros(len(edges))
    network = dense_network(pairs, edges, n_items)
    d_network = np.zeros(network.shape)
    base, p, ones = np.empty(n_items), np.empty(n_items), np.ones(n_items)
    similarity = np.ascontiguousarray(similarity)
    is_sound = np.isfinite(eta.sum() + strength.sum() + lag_weights.sum() + edges.sum())
    for k in range(len(lists)):
        u, said, weight = urn[k], lists[k], weights[k]
        if not (is_sound and 0 <= u < len(beta) and gamma[k] <= 0 and beta[u].sum() < np.inf):
            log_p[k] = -np.inf
            continue
        for i in range(n_items):
            base[i] = max(beta[u, i], NEVER)
        for t, item in enumerate(said):
            if not 0 <= item < n_items:
                log_p[k] -= np.inf if item > 0 else 0.0
                break
            _utilities(p, base, said[:t], similarity, network, eta[u], strength[u], lag_weights)
            log_p[k] += p[item]
            log_p[k] -= _to_probabilities(p, ones)
            # From here p is minus the gradient in the utilities.
            p[item] -= 1.0
            _add(d_beta[u], -weight, p)
            for earlier in said[:t]:
                d_gamma[k] -= weight * p[earlier]
            for lag in range(min(t, len(lag_weights))):
                before, own = said[t - 1 - lag], -weight * lag_weights[lag]
                if len(similarity):
                    along = p @ similarity[before]
                    d_eta[u] += own * along
                    d_lags[lag] -= weight * eta[u] * along
                if len(edges):
                    along = p @ network[before]
                    d_strength[u] += own * along
                    d_lags[lag] -= weight * strength[u] * along
                    _add(d_network[before], own * strength[u], p)
            base[item] += max(gamma[k], NEVER)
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
    network, p, ones = dense_network(pairs, edges, n_items), np.empty(n_items), np.ones(n_items)
    for k in range(len(lengths)):
        u, said = urn[k], lists[k]
        if not (0 <= u < len(beta) and 0 <= lengths[k] <= width):
            raise ValueError("A list's urn or length is out of range.")
        base, is_said = np.maximum(beta[u], NEVER), np.zeros(n_items)
        for t in range(lengths[k]):
            if said[t] < 0:
                _utilities(p, base, said[:t], similarity, network, eta[u], strength[u], lag_weights)
                _to_probabilities(p, ones)
                repeating[k, t] = p @ is_said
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


@njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _utilities(
    out: Floats,
    base: Floats,
    said: Integers,
    similarity: Floats,
    network: Floats,
    eta: float,
    strength: float,
    lag_weights: Floats,
) -> None:
    for i in range(len(out)):
        out[i] = base[i]
    for lag in range(min(len(said), len(lag_weights))):
        if len(similarity):
            _add(out, lag_weights[lag] * eta, similarity[said[-1 - lag]])
        if len(network):
            _add(out, lag_weights[lag] * strength, network[said[-1 - lag]])


@njit(cache=True, fastmath=IN_ORDER, error_model="numpy")  # type: ignore[untyped-decorator]
def _to_probabilities(values: Floats, ones: Floats) -> float:
    """Softmax in place. Returns the log normaliser.

    exp(x) is a Taylor polynomial at x/256, squared eight times: good to 10⁻¹³, with no branch.
    """
    largest = values[0]
    for i in range(len(values)):
        largest = values[i] if values[i] > largest else largest
    for i in range(len(values)):
        gap = values[i] - largest
        x = (gap if gap > DEEPEST else DEEPEST) / 256
        y = 1 / 362880 + x * (1 / 3628800 + x * (1 / 39916800))
        y = 1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * y)))
        y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * y))))
        y *= y
        y *= y
        y *= y
        y *= y
        y *= y
        y *= y
        y *= y
        values[i] = y * y
    total = values @ ones
    inverse = 1 / total
    for i in range(len(values)):
        values[i] *= inverse
    return float(largest + np.log(total))


@njit(cache=True, fastmath=IN_ORDER)  # type: ignore[untyped-decorator]
def _add(target: Floats, scale: float, values: Floats) -> None:
    for i in range(len(target)):
        target[i] += scale * values[i]
