"""Which model predicts new people best: K-fold cross-validation, PSIS-LOO and predictive checks."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr

from ..data import Answers, Lists, SwirlError, SwirlWarning
from ..data.files import records
from ..data.progress import Listener
from ..data.text import split_names
from ..inference import Fit
from ..inference.cross_validation import fit_folds
from ..inference.diagnostics import MOST_PARETO_K
from ..models.folds import Fold
from .choices import held_out as of_answers
from .folds import assign_folds
from .intervals import stacked
from .lists import held_out as of_lists

# Draws × lists or answers. Past this, the pointwise log-likelihood would dwarf the fit.
MOST_LOO_TERMS = 25_000_000


@dataclass(frozen=True)
class Evaluation:
    """What a worker returns: held-out scores from a fold, or checks from the fit to everything."""

    table: pd.DataFrame
    problems: tuple[str, ...]
    cautions: tuple[str, ...] = ()
    loo: dict[str, Any] | None = None
    versions: dict[str, str] | None = None


@dataclass(frozen=True)
class Comparison:
    """`scores` has a row for each model and held-out `unit` (people or sets), in nats."""

    models: dict[str, Any]
    data: Any
    unit: str
    folds: int
    method: str
    seed: int
    scores: pd.DataFrame
    whole: dict[str, Evaluation]
    failures: dict[str, list[str]]
    command: str | None = None
    open_vocabulary: bool = False

    @property
    def family(self) -> Any:
        return _family(self.data)

    def table(self) -> pd.DataFrame:
        """A row for each model, best first. Differences are from the best, with SEs over units.

        `per_response` is the mean log probability of an item (or answer), without the lengths. A
        model of `times` has them scored apart, and `gain_per_wait` is over a log-normal for each
        person.
        """
        parts = list(self.family.PARTS)
        scores = self.scores.assign(elpd=self.scores[parts].sum(axis=1))
        wide = scores.pivot(index="unit", columns="model", values=["elpd", *parts])
        order = wide["elpd"].sum().sort_values(ascending=False, kind="stable").index
        responses, root = scores["responses"].sum() / len(order), np.sqrt(len(wide))
        table = pd.DataFrame({"elpd": wide["elpd"].sum(), "se": wide["elpd"].std() * root})
        table["per_response"] = wide["items"].sum() / responses
        for part in ["elpd", *parts]:
            gaps = wide[part].sub(wide[part][order[0]], axis=0)
            prefix = "" if part == "elpd" else f"{part}_"
            table[part] = wide[part].sum()
            table[f"{prefix}difference"] = gaps.sum()
            table[f"{prefix}difference_se"] = gaps.std() * root
        if "times" in scores:
            scores["gain"] = scores["times"] - scores["times_baseline"]
            timed = scores.dropna().groupby("model")
            waits = timed["waits"].sum()
            table["times"], table["per_wait"] = timed["times"].sum(), timed["times"].sum() / waits
            table["gain_per_wait"] = timed["gain"].sum() / waits
            table["gain_per_wait_se"] = timed["gain"].std() * root / waits
        table["failed_fits"] = pd.Series({name: len(x) for name, x in self.failures.items()})
        return table.reindex(order).reset_index(names="model")

    def checks(self) -> pd.DataFrame:
        parts = {name: outcome.table for name, outcome in self.whole.items()}
        return stacked(parts, "model")

    def loo(self) -> pd.DataFrame:
        rows = ({"model": name} | one.loo for name, one in self.whole.items() if one.loo)
        return pd.DataFrame(rows)

    @property
    def warnings(self) -> list[str]:
        cautions = dict.fromkeys(c for outcome in self.whole.values() for c in outcome.cautions)
        failed = [
            f"{len(found)} of the {self.folds + 1} fits of {name} failed a check. {found[0]}"
            for name, found in self.failures.items()
            if found
        ]
        return [*failed, *cautions]

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"models": self.table(), "held_out": self.scores, "checks": self.checks()}
        return found | {"loo": self.loo()}

    def to_json(self) -> dict[str, Any]:
        models = {row.pop("model"): row for row in records(self.table())}
        for row in records(self.loo()):
            models[row.pop("model")]["loo"] = row
        similarity = getattr(self.data, "similarity", None)
        return {
            "models": models,
            "best": next(iter(models)),
            "unit": self.unit,
            "folds": self.folds,
            "method": self.method,
            "open_vocabulary": self.open_vocabulary,
            "seed": self.seed,
            "simulated": self.data.log.simulated,
            "data": self.data.counts(),
            "similarity": similarity and similarity.description,
            "checks": records(self.checks()),
            "warnings": [*self.data.log.warnings, *self.warnings],
        }


def compare(
    models: Mapping[str, Any] | Sequence[Any] | str | None,
    data: Lists | Answers,
    *,
    folds: int = 5,
    method: str = "map",
    open_vocabulary: bool = False,
    seed: int = 1,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Listener = True,
    **settings: Any,
) -> Comparison:
    """Cross-validate `models`: names, specifications, a dict of them, or None for all that suit.

    Folds go by person, and a held-out person's own parameters are integrated out. `method` and
    `settings` are those of `fit`. With `nuts` or `advi`, PSIS-LOO is given too. `scheduler` is
    the address of a Dask cluster, to which the data are then sent. With `open_vocabulary`, a
    list model's folds are trained without the words that only the held-out people said.
    """
    family = _family(data)
    if open_vocabulary and family is not of_lists:
        raise SwirlError(
            "--open-vocabulary is for lists. Held-out answers may have new items anyway."
        )
    named = _named(family.usual_models(data) if models is None else models, family)
    if family is of_lists:
        named = {name: model.sized_for(data, method) for name, model in named.items()}
    prepared = family.prepare_together(list(named.values()), data)
    data = max(prepared, key=lambda one: getattr(one, "vectors", None) is not None)
    unit, strata, what = family.units(data, folds)
    fold_of = assign_folds(unit, strata, folds, seed, what)
    outcomes = fit_folds(
        list(zip(named.values(), prepared, strict=True)),
        # The last holds nothing out.
        [Fold(fold_of == k, open_vocabulary and k < folds) for k in range(folds + 1)],
        partial(_evaluate, unit),
        method,
        settings,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    by_model = dict(zip(named, outcomes, strict=True))
    scores = pd.concat(
        one.table.assign(model=name, fold=k + 1)
        for name, found in by_model.items()
        for k, one in enumerate(found[:-1])
    )
    whole = {name: found[-1] for name, found in by_model.items()}
    failures = {
        name: [o.problems[0] for o in found if o.problems] for name, found in by_model.items()
    }
    found = scores.reset_index(drop=True), whole, failures
    result = Comparison(named, data, what, folds, method, seed, *found, None, open_vocabulary)
    for message in result.warnings:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return result


def _family(data: Any) -> Any:
    """The `held_out` module for this kind of data. Both have the names that this file uses."""
    if not isinstance(data, Lists | Answers):
        raise SwirlError(
            "compare takes the models first, then what read_lists or read_answers returns."
        )
    return of_lists if isinstance(data, Lists) else of_answers


def _named(models: Any, family: Any) -> dict[str, Any]:
    if not isinstance(models, Mapping):
        given = split_names(models) if isinstance(models, str) else list(models)
        models = {one if isinstance(one, str) else one.name: one for one in given}
        if len(models) < len(given):
            raise SwirlError("Two of the models have one name. Name each once, or pass a dict.")
    if not models:
        raise SwirlError("There are no models to compare.")
    return {
        name: family.preset(one) if isinstance(one, str) else one for name, one in models.items()
    }


def _evaluate(unit: pd.Series, fit: Fit, fold: Fold) -> Evaluation:
    family, problems = _family(fit.data), fit.diagnostics.problems
    if fold.held_out.any():
        return Evaluation(family.score(fit, fold, unit), problems)
    return Evaluation(family.checks(fit), problems, fit.warnings, _loo(fit), fit.versions)


def _loo(fit: Fit[Any, Any]) -> dict[str, Any] | None:
    """Leaving out one person's lists, or one answer, at a time. Every Pareto k must be small."""
    if fit.is_point or "log_likelihood" not in fit.idata:
        return None
    # Only some models have times, so those are left out.
    parts = fit.idata["log_likelihood"].to_dataset().drop_vars("waits", errors="ignore")
    if max(part.size for part in parts.values()) > MOST_LOO_TERMS:
        return None
    total = parts.to_dataarray().sum("variable")
    if "list" in total.dims:
        total = total.groupby(
            xr.DataArray(fit.data.table["subject"].to_numpy(), dims="list", name="subject")
        ).sum()
    tree = xr.DataTree.from_dict({"log_likelihood": total.to_dataset(name="total")})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = az.loo(tree, pointwise=True, reff=1.0)
    k = np.nan_to_num(found.pareto_k.to_numpy(), nan=9.0, posinf=9.0)
    return {
        "elpd": float(found.elpd),
        "se": float(found.se),
        "largest_pareto_k": float(k.max()),
        "share_above_0.7": float((k > MOST_PARETO_K).mean()),
        "holds": bool((k <= MOST_PARETO_K).all()),
    }
