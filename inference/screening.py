"""Which of thousands of parameters mix worst. ArviZ then gives the diagnostics of those few.

It follows the same definitions (Vehtari et al., 2021), twenty times as fast.
"""

import numpy as np
from scipy.special import ndtri

from ..data.arrays import Floats
from ..models.backend.elementary import compiled
from ..models.backend.pointers import inner

TAILS = (0.05, 0.95)
AT_ONCE = 256


def rough_diagnostics(draws: Floats) -> Floats:
    """From chains × draws × parameters: rows of R-hat, bulk ESS and tail ESS."""
    half, found = draws.shape[1] // 2, np.empty((3, draws.shape[2]))
    count = 2 * half * len(draws)
    # Tied values share their mean rank, which may be a half.
    scores = ndtri((np.arange(0, count, 0.5) + 5 / 8) / (count + 1 / 4))
    for start in range(0, draws.shape[2], AT_ONCE):
        part = draws[..., start : start + AT_ONCE]
        halves = np.concatenate([part[:, :half], part[:, -half:]]).reshape(count, -1).T.copy()
        order = np.argsort(halves, axis=1)
        found[:, start : start + AT_ONCE] = _from_order(halves, order, scores, 2 * len(draws))
    return found


@compiled  # type: ignore[untyped-decorator]
def _from_order(values: Floats, orders: np.ndarray, scores: Floats, chains: int) -> Floats:
    found, count = np.empty((3, len(values))), values.shape[1]
    series, outwards = np.empty(count), np.empty(count, orders.dtype)
    for k in range(len(values)):
        own, order = values[k], orders[k]
        _fill_scores(series, own, order, scores)
        rhat, found[1, k] = _mixing(series, chains)

        # The order of the distances from the median, by merging the two sorted halves.
        below, above = count // 2 - 1, count // 2
        distances = np.abs(own - (own[order[below]] + own[order[above]]) / 2)
        for rank in range(count):
            is_below = above == count or (
                below >= 0 and distances[order[below]] < distances[order[above]]
            )
            outwards[rank] = order[below if is_below else above]
            below, above = below - is_below, above + 1 - is_below
        _fill_scores(series, distances, outwards, scores)
        found[0, k], found[2, k] = max(rhat, _mixing(series, chains)[0]), np.inf

        for tail in TAILS:
            quantile = own[order[int(tail * (count - 1))]]
            for i in range(count):
                series[i] = own[i] <= quantile
            found[2, k] = min(found[2, k], _mixing(series, chains)[1])
    return found


@compiled  # type: ignore[untyped-decorator]
def _fill_scores(series: Floats, values: Floats, order: np.ndarray, scores: Floats) -> None:
    """The normal score of each value's rank."""
    first = 0
    for last in range(len(order)):
        if last == len(order) - 1 or values[order[last + 1]] != values[order[last]]:
            for rank in range(first, last + 1):
                series[order[rank]] = scores[first + last]
            first = last + 1


@compiled  # type: ignore[untyped-decorator]
def _mixing(series: Floats, chains: int) -> tuple[float, float]:
    """R-hat, and the ESS by Geyer's monotone sequence, of chains laid end to end. Centres them."""
    n, total, squares = len(series) // chains, 0.0, 0.0
    for start in range(0, len(series), n):
        mean = 0.0
        for i in range(start, start + n):
            mean += series[i]
        mean /= n
        for i in range(start, start + n):
            series[i] -= mean
        total, squares = total + mean, squares + mean**2
    within = inner(series, series) / (chains * (n - 1))
    pooled = within * (n - 1) / n + (squares - total**2 / chains) / (chains - 1)
    time, least = -1.0, np.inf
    for lag in range(0, n - 2, 2):
        even, odd = 1.0, 0.0
        for shift in range(max(lag, 1), lag + 2):
            covariance = 0.0
            for start in range(0, len(series), n):
                covariance += inner(series[start : start + n - shift], series[start + shift :])
            correlation = 1 - (within - covariance / len(series)) / pooled
            even, odd = (correlation, odd) if shift == lag else (even, correlation)
        if not even + odd > 0 or lag >= n - 4:
            time += even if even + odd >= 0 else max(even, 0.0)
            break
        least = min(least, even + odd)
        time += 2 * least
    return np.sqrt(pooled / within), len(series) / max(time, 1 / np.log10(len(series)))
