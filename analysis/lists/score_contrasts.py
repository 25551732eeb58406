"""Differences between groups in the classic scores, with the model's covariates."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ...data.arrays import Floats, Integers
from ...models.regression.design import Design
from .scores import SCORES

COLUMNS = ["category", "score", "a", "b", "mean", "lower", "upper", "standardised"]
LEAST_PEOPLE = 3


def score_contrasts(scores: pd.DataFrame, design: Design, reference: int) -> pd.DataFrame:
    """Each group minus the reference, over people's means, with 95% confidence intervals.

    `scores` has a row for each list. A score on which neither group varies is left out.
    """
    adjusts = [not any(design.covariates[k].centres for k in s.factors) for s in design.slopes]
    rows, covariates = [], pd.DataFrame(design.matrix[:, np.array(adjusts, bool)])
    for category, name in product(scores["category"].unique(), scores.filter(SCORES)):
        values = covariates.assign(score=scores[name].astype(float), group=design.group_index)
        values = values.assign(person=design.subject_index)[scores["category"] == category]
        people = values.dropna().groupby(["group", "person"]).mean()
        people = people.groupby("group").filter(lambda members: len(members) >= LEAST_PEOPLE)
        score, group = people.pop("score").to_numpy(), people.index.get_level_values(0).to_numpy()
        for a, found in _differences(score, group, people.to_numpy(), reference):
            about = {"category": category, "score": name}
            rows.append(about | {"a": design.groups[a], "b": design.groups[reference]} | found)
    return pd.DataFrame(rows, columns=COLUMNS)


def _differences(
    score: Floats, group: Integers, covariates: Floats, reference: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Least squares, with errors that let the variance differ (HC2) and Satterthwaite's degrees of
    freedom. With no covariates, these are Welch's intervals."""
    groups, index, sizes = np.unique(group, return_inverse=True, return_counts=True)
    matrix = np.column_stack([np.eye(len(groups))[index], covariates])
    rank = np.linalg.matrix_rank(matrix) if len(score) else 0
    if reference not in groups or len(score) <= rank:
        return
    solver, b = np.linalg.pinv(matrix), int(np.searchsorted(groups, reference))
    unexplained = np.maximum(1 - (matrix * solver.T).sum(axis=1), 1e-9)
    squares = (score - matrix @ (solver @ score)) ** 2
    variances = np.bincount(index, squares / unexplained) / sizes
    for a in np.flatnonzero(groups != reference):
        weights, contrast = solver[a] - solver[b], np.eye(len(solver))[a] - np.eye(len(solver))[b]
        spread = np.sqrt(np.mean([score[index == g].var(ddof=1) for g in (a, b)]))
        # Among these people, a covariate may follow from the group.
        if spread > 1e-12 and np.allclose(weights @ matrix, contrast):
            mean, shares = weights @ score, weights**2 / unexplained
            freedom = _degrees_of_freedom(matrix, solver, shares, variances[index])
            reach = stats.t.ppf(0.975, freedom) * np.sqrt(shares @ squares)
            interval = {"mean": mean, "lower": mean - reach, "upper": mean + reach}
            yield int(groups[a]), interval | {"standardised": mean / spread}


def _degrees_of_freedom(matrix: Floats, solver: Floats, shares: Floats, variances: Floats) -> float:
    """Satterthwaite's, for the variance estimate Σ shares × residual² (Imbens & Kolesár, 2016).

    The residuals' covariance is diag(variances) + left @ right.T, and is never written out.
    """
    scaled = (solver * variances).T
    left = np.hstack([matrix, scaled])
    right = np.hstack([matrix @ (solver @ scaled) - scaled, -matrix])
    own = (left * right).sum(axis=1)
    paired = ((left.T * shares @ left) * (right.T * shares @ right)).sum()
    spread = shares**2 @ (variances * (variances + 2 * own)) + paired
    return float((shares @ (variances + own)) ** 2 / max(spread, 1e-300))
