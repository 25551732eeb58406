"""How many questions it takes to become certain: the bounds, and simulated runs beside them."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...data.arrays import Floats


def stopping_bounds(d: int, epsilon: float, answers: int, bits: float) -> tuple[float, float]:
    """Bounds on the expected number of questions until det(Σ)^(1/d) is `epsilon` of the prior's.

    A question has `answers` possible answers, and carries at least `bits`. The published bounds
    count from a prior with d bits of entropy, which a Gaussian has at variance 2/(πe). They hold
    for the exact posterior; an overconfident update can stop sooner.
    """
    absolute = epsilon * 2 / (math.pi * math.e)
    lower = d / 2 * np.log2(1 / epsilon) / np.log2(float(answers))
    ratio = math.exp(4) * d**2 / (2 * np.sqrt(2) * (d + 2) * absolute)
    return float(lower), float(d / (2 * bits) * np.log2(ratio) - 1) if bits > 0 else np.inf


def stopping_times(
    uncertainty: Floats, bits: Floats, d: int, answers: int, epsilons: Sequence[float]
) -> pd.DataFrame:
    """For each ε: the runs' mean stopping time, and its bounds. The arrays are runs × questions.

    Answers tell less as learning goes on, so `bits` (L) is the least mean information of any
    question up to the last run's stop. `mean` is empty unless every run stopped.
    """
    rows = []
    for epsilon in epsilons:
        is_below = uncertainty < epsilon
        stopped = is_below.any(axis=1)
        times = np.where(stopped, is_below.argmax(axis=1) + 1, uncertainty.shape[1])
        least = float(bits[:, : times.max()].mean(axis=0).min())
        lower, upper = stopping_bounds(d, epsilon, answers, least)
        mean = times.mean() if stopped.all() else np.nan
        rows.append((epsilon, lower, mean, upper, least, int(stopped.sum())))
    columns = ["epsilon", "lower_bound", "mean", "upper_bound", "bits", "runs_stopped"]
    return pd.DataFrame(rows, columns=columns)
