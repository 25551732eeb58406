"""The closed-form variational updates, in the few dimensions that one answer touches.

Each takes the Gaussian belief about some scaled utilities v, and returns a `score` and a
`precision`: the new belief has mean + C·score, and covariance (C⁻¹ + precision)⁻¹.
"""

import numpy as np
from numba import njit

from ...data.arrays import Floats

TOLERANCE = 1e-10
MOST_STEPS = 200


@njit(cache=True)  # type: ignore[untyped-decorator]
def label_site(mean: float, variance: float, positive: bool) -> tuple[float, float, float, float]:
    """Jaakkola and Jordan (2000) for P(positive) = logistic(v): score, precision, bound and ξ.

    ξ² = E[v²] is solved by bisection, since plain iteration crawls when the variance is large.
    """
    half = 0.5 if positive else -0.5
    low, high = 0.0, abs(mean) + variance + np.sqrt(variance) + 1e-8
    for _ in range(60):
        xi = (low + high) / 2
        precision = np.tanh(xi / 2) / (2 * xi)
        shrink = 1 / (1 + precision * variance)
        new_mean = (mean + half * variance) * shrink
        low, high = (xi, high) if variance * shrink + new_mean**2 > xi**2 else (low, xi)
    score = (half - precision * mean) * shrink
    bound = -np.logaddexp(xi / 2, -xi / 2) + precision * (xi**2 - mean**2) / 2 + half * mean
    bound += (score * variance * (half - precision * mean) + np.log(shrink)) / 2
    return score, precision, bound, xi


@njit(cache=True)  # type: ignore[untyped-decorator]
def selection_site(
    mean: Floats, covariance: Floats, chosen: int, centred: bool
) -> tuple[Floats, Floats, float, float]:
    """Braun and McAuliffe's bound for P(chosen) = softmax(v): score, precision, bound, residual.

    Its maximum over Gaussians is the minimum, over weights w on the simplex, of a convex function.
    Newton's method with a line search finds that; iterating the two conditions would oscillate.
    `centred` applies the bound to v − wᵀv, which has the same likelihood and a tighter bound.
    """
    identity, logits = np.eye(len(mean)), mean.copy()
    bound, residual, curvature, w, precision = _dual(logits, mean, covariance, chosen, centred)
    for _ in range(MOST_STEPS):
        if np.abs(residual).max() < TOLERANCE:
            break
        step = np.linalg.solve(identity + curvature @ (np.diag(w) - np.outer(w, w)), residual)
        for _ in range(40):
            trial = _dual(logits - step, mean, covariance, chosen, centred)
            if trial[0] <= bound + 1e-12 * (1 + abs(bound)):
                break
            step /= 2
        logits -= step
        bound, residual, curvature, w, precision = trial
    return identity[chosen] - w, precision, bound, np.abs(residual).max()


@njit(cache=True)  # type: ignore[untyped-decorator]
def _dual(
    logits: Floats, mean: Floats, covariance: Floats, chosen: int, centred: bool
) -> tuple[float, Floats, Floats, Floats, Floats]:
    """At w = softmax(logits): the function, its gradient and its Hessian less diag(1/w)."""
    log_w = logits - logits.max()
    log_w -= np.log(np.exp(log_w).sum())
    w, identity = np.exp(log_w), np.eye(len(mean))
    offsets = identity - w * centred
    precision = (offsets.T * w) @ offsets
    inflation = identity + covariance @ precision
    new_covariance = np.ascontiguousarray(np.linalg.solve(inflation, covariance))
    spread = offsets @ new_covariance @ offsets.T
    score = identity[chosen] - w
    moved = covariance @ score
    value = score @ (mean + moved / 2) - np.linalg.slogdet(inflation)[1] / 2 + w @ log_w
    gradient = log_w - mean - moved - np.diag(spread) / 2
    curvature = covariance + spread**2 / 2 + new_covariance * centred
    return value, gradient - w @ gradient, curvature, w, precision
