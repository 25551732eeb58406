"""How consistent people are from list to list, in each parameter and each classic score.

Everything is within a group and an occasion (a category, a visit, a first or second list), so that
neither differences between groups nor practice count.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import special, stats
from scipy.interpolate import CubicSpline

from ...data.arrays import Floats, Integers
from ...inference.result import ListFit
from ...models import Parameter
from ...models.lists.binding import predictions
from ...models.parameters import LINKS
from ..intervals import TAILS, as_columns, summarise
from .scores import SCORES, classic_scores

LEAST_PEOPLE = 10
# The count that each parameter is meant to improve on.
COUNT_OF = {"lambda": "responses", "alpha": "perseverations", "speed": "median_wait"}
COUNT_OF |= {"clustering": "cluster_size_fluid"}
COLUMNS = ["measure", "kind", "people", "mean", "lower", "upper"]
COLUMNS += [name + end for name in ("between", "gain") for end in ("", "_lower", "_upper")]
# Where a list's likelihood is computed, in prior SDs between people.
KNOTS = np.linspace(-6, 6, 49)
# Where it is integrated, in SDs between lists.
NODES = np.linspace(-6, 6, 121)
# The SDs between and within people that are tried, also in SDs between lists.
SDS = np.arange(0.02, 2.4, 0.04)
ROUNDS = 60


def _likelihoods(fit: ListFit) -> dict[Parameter, CubicSpline]:
    """What each list says alone: each parameter's log likelihood, as a spline."""
    fitted, curves = predictions(fit.model, fit.data), {}
    mean = fit.spaced_draws(1 if fit.is_point else 100).mean(["chain", "draw"], keepdims=True)
    for p in fitted.model.own_parameters:
        link, own = LINKS[p.link], mean[f"list_{p.name}"]
        knots = link.forward(own.to_numpy()).mean() + p.widths[0] * KNOTS
        at_knots = (mean.assign({own.name: xr.full_like(own, link.back(x))}) for x in knots)
        found = [fitted.log_likelihood(one).to_dataarray().sum("variable") for one in at_knots]
        curves[p] = CubicSpline(knots, np.reshape(found, (len(knots), -1)))
    return curves


def has_repeated_lists(fits: Sequence[ListFit]) -> bool:
    subjects = pd.concat([fit.data.table["subject"] for fit in fits])
    return bool((subjects.value_counts() > 1).sum() >= LEAST_PEOPLE)


def reliability(fits: Sequence[ListFit]) -> pd.DataFrame:
    """A row for each measure, over the lists of one fit or of several categories' fits.

    `mean` is the correlation between two lists of one person, each scored or estimated alone.
    `between` is the share of a parameter's own variance that lies between people, which leaves out
    a list's sampling noise. `gain` is a parameter's `mean` less that of its count.
    """
    if not has_repeated_lists(fits):
        return pd.DataFrame(columns=COLUMNS)
    each = (classic_scores(x.data).assign(level=x.model.design(x.data).level_index) for x in fits)
    scores, parts = pd.concat(each, ignore_index=True), [_likelihoods(fit) for fit in fits]
    scores["turn"] = scores.groupby(["subject", "category", "level"]).cumcount()
    occasion = np.asarray(scores.groupby(["group", "category", "level", "turn"]).ngroup(), np.int64)
    person = pd.factorize(scores["subject"])[0]
    values, shares = scores.filter(["responses", *SCORES]).astype(float), dict[str, list[float]]()
    for p in (p for p in parts[0] if all(p in part for part in parts)):
        curves = _Curves([part[p] for part in parts], occasion, p.widths[0])
        values.insert(len(shares), p.name, curves.own_estimates())
        shares[p.name] = curves.share_between_people(person)

    found = {str(name): _correlations(values[name], occasion, person) for name in values}
    rows = []
    for name, (correlations, people) in found.items():
        if people < LEAST_PEOPLE:
            continue
        mean, lower, upper = np.tanh(_jackknife(np.arctanh(correlations)))
        row: dict[str, Any] = {"measure": name, "kind": "parameter" if name in shares else "score"}
        row |= {"people": people, "mean": mean, "lower": lower, "upper": upper}
        row |= as_columns("between", shares[name]) if name in shares else {}
        of_count, counted = found.get(COUNT_OF.get(name, ""), (correlations, 0))
        if counted >= LEAST_PEOPLE:
            row |= as_columns("gain", _jackknife(np.subtract(correlations, of_count)))
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def _correlations(values: pd.Series, occasion: Integers, person: Integers) -> tuple[Floats, int]:
    """The intraclass correlation of standard scores, then the same without each person in turn.

    Also how many people it rests on.
    """
    values = values.where(values.groupby(person).transform("count") > 1)
    by_occasion = values.groupby(occasion)
    spread = by_occasion.transform("std")
    z = (values - by_occasion.transform("mean")) / spread.where(spread > 1e-9)
    count, total, squares = (x.groupby(person).sum().to_numpy() for x in (z.notna(), z, z**2))
    pairs = np.where(count > 1, (total**2 - squares) / np.maximum(count - 1, 1), 0)
    pairs, squares = (x.sum() - np.append(0, x) for x in (pairs, squares * (count > 1)))
    return np.clip(pairs / np.maximum(squares, 1e-12), -0.9999, 0.9999), int((count > 1).sum())


def _jackknife(estimates: Floats) -> Floats:
    whole, others = estimates[0], estimates[1:]
    error = np.sqrt((len(others) - 1) * others.var())
    return np.asarray(whole + error * stats.t.ppf([0.5, *TAILS], len(others) - 1))


class _Curves:
    """Each list's likelihood of one parameter, at nodes around its occasion's mean.

    Those means, and the one `sd` between lists around them, are found by EM. `width` is the scale
    of the half-normal priors on the SDs between and within people.
    """

    def __init__(self, splines: Sequence[CubicSpline], occasion: Integers, width: float) -> None:
        fine = [np.linspace(spline.x[0], spline.x[-1], 481) for spline in splines]
        grid = np.vstack(
            [np.tile(x, (s.c.shape[2], 1)) for x, s in zip(fine, splines, strict=True)]
        )
        logs = np.vstack([spline(x).T for x, spline in zip(fine, splines, strict=True)])
        self.width, self.sd, means = width, width, grid.mean(axis=1)
        for _ in range(ROUNDS):
            offsets = grid - means[:, None]
            weights = special.softmax(logs - (offsets / self.sd) ** 2 / 2, axis=1)
            shift = np.bincount(occasion, (weights * offsets).sum(axis=1)) / np.bincount(occasion)
            means = means + shift[occasion]
            # The floor keeps the nodes wide enough for any SD that the data allow.
            self.sd = max(np.sqrt((weights * offsets**2).sum(axis=1).mean()), width / 4)
        at_nodes = map(np.interp, means[:, None] + self.sd * NODES, grid, logs)
        self.likelihood = special.softmax(np.array(list(at_nodes)), axis=1)

    def own_estimates(self) -> Floats:
        """The posterior mean of each list's departure, from that list alone."""
        weights = self.likelihood * np.exp(-(NODES**2) / 2)
        return np.asarray(weights @ NODES / weights.sum(axis=1))

    def share_between_people(self, person: Integers) -> list[float]:
        """τ² / (τ² + ω²), for an SD τ between people and ω between one person's lists."""
        between = special.softmax(-((NODES / SDS[:, None]) ** 2) / 2, axis=1)
        log_p = np.empty((len(SDS), len(SDS)))
        for k, within in enumerate(SDS):
            blur = special.softmax(-(((NODES - NODES[:, None]) / within) ** 2) / 2, axis=0)
            logs = np.log(self.likelihood @ blur + 1e-300)
            logs = pd.DataFrame(logs).groupby(person).sum().to_numpy()
            top = logs.max(axis=1, keepdims=True)
            log_p[:, k] = (np.log(np.exp(logs - top) @ between.T + 1e-300) + top).sum(axis=0)
        total = SDS[:, None] ** 2 + SDS**2
        weights = special.softmax(log_p - total * (self.sd / self.width) ** 2 / 2)
        return list(summarise((SDS[:, None] ** 2 / total).ravel(), weights.ravel()).values())
