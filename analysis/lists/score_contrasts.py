"""The classic scores between groups, and against the model's covariates."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ...data.arrays import Floats, Integers
from ...models.regression.design import Design
from ..intervals import TAILS, as_columns
from .scores import SCORES

COLUMNS = ["category", "score", "a", "b", "mean", "lower", "upper", "standardised"]
SLOPE_COLUMNS = ["score", "covariate", "group", "category", "mean", "lower", "upper"]
SLOPE_COLUMNS += ["intercept", "rho", "rho_lower", "rho_upper", "people"]
LEAST_PEOPLE, LEAST_FOR_SLOPE = 3, 8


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


def score_points(scores: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each person's mean scores in each category, beside their `value` of each covariate.

    That of a level is 1 for those who have it, and 0 for those who have the first.
    """
    parts = []
    for covariate, standard in zip(design.covariates, design.values.T, strict=True):
        value = (covariate.mean + covariate.sd * standard).round(10)
        siblings = [c.column == covariate.column and c != covariate for c in design.covariates]
        means = [c.mean for c, is_one in zip(design.covariates, siblings, strict=True) if is_one]
        has_other_level = (design.values[:, siblings] + means > 0.5).any(axis=1)
        own = scores.assign(covariate=covariate.label, value=value)
        own["group"] = np.array(design.groups)[design.group_index]
        parts.append(own[~has_other_level & ~np.isnan(value)])
    by_person = pd.concat(parts).groupby(["covariate", "category", "group", "subject"], sort=False)
    averaged: pd.DataFrame = by_person[["value", *scores.filter(SCORES)]].mean()
    return averaged.reset_index()


def score_slopes(points: pd.DataFrame) -> pd.DataFrame:
    """The least-squares line of each score on each covariate alone, in each group and category.

    A slope is for one unit, with a robust 95% confidence interval. `rho` is Spearman's correlation.
    """
    rows, about = [], ["covariate", "category", "group"]
    for (keys, part), name in product(points.groupby(about, sort=False), points.filter(SCORES)):
        x, y = part[["value", name]].dropna().to_numpy(float).T
        # With one person apart from all the rest, the line would have no residual to go by.
        others = len(x) - np.unique(x, return_counts=True)[1].max(initial=0)
        if len(x) < LEAST_FOR_SLOPE or others < 2 or y.std() < 1e-12:
            continue
        solver = np.linalg.pinv(matrix := np.column_stack([np.ones(len(x)), x - x.mean()]))
        line = _robust(y, matrix, solver, solver[1], np.zeros(len(x), np.int64))
        line |= {"intercept": y.mean() - line["mean"] * x.mean(), "people": len(x)}
        line |= _spearman(x, y)
        rows.append(dict(zip(about, keys, strict=True)) | {"score": name} | line)
    return pd.DataFrame(rows, columns=SLOPE_COLUMNS)


def _spearman(x: Floats, y: Floats) -> dict[str, float]:
    """With Bonett and Wright's 95% interval, on Fisher's z."""
    rho = float(np.clip(stats.spearmanr(x, y).statistic, -1 + 1e-12, 1 - 1e-12))
    error = np.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    return as_columns("rho", [rho, *np.tanh(np.arctanh(rho) + error * stats.norm.ppf(TAILS))])


def _differences(
    score: Floats, group: Integers, covariates: Floats, reference: int
) -> Iterator[tuple[int, dict[str, Any]]]:
    """With no covariates, these are Welch's intervals."""
    groups, index = np.unique(group, return_inverse=True)
    matrix = np.column_stack([np.eye(len(groups))[index], covariates])
    rank = np.linalg.matrix_rank(matrix) if len(score) else 0
    if reference not in groups or len(score) <= rank:
        return
    solver, b = np.linalg.pinv(matrix), int(np.searchsorted(groups, reference))
    for a in np.flatnonzero(groups != reference):
        weights, contrast = solver[a] - solver[b], np.eye(len(solver))[a] - np.eye(len(solver))[b]
        spread = np.sqrt(np.mean([score[index == g].var(ddof=1) for g in (a, b)]))
        # Among these people, a covariate may follow from the group.
        if spread > 1e-12 and np.allclose(weights @ matrix, contrast):
            found = _robust(score, matrix, solver, weights, index)
            yield int(groups[a]), found | {"standardised": found["mean"] / spread}


def _robust(
    score: Floats, matrix: Floats, solver: Floats, weights: Floats, group: Integers
) -> dict[str, float]:
    """The estimate `weights @ score`, with errors that let the variance differ (HC2)."""
    unexplained = np.maximum(1 - (matrix * solver.T).sum(axis=1), 1e-9)
    squares = (score - matrix @ (solver @ score)) ** 2
    variances = np.bincount(group, squares / unexplained) / np.bincount(group)
    mean, shares = float(weights @ score), weights**2 / unexplained
    freedom = _degrees_of_freedom(matrix, solver, shares, variances[group])
    reach = float(stats.t.ppf(0.975, freedom) * np.sqrt(shares @ squares))
    return {"mean": mean, "lower": mean - reach, "upper": mean + reach}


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
