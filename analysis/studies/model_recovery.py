"""Whether cross-validation, in a study of this size, picks the model that made the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...data.progress import Listener, stage
from ...inference.built_model import BuiltModel
from ...inference.fitting import fit_built
from ...inference.replicates import Outcome
from ...models import Swirl
from ...models.folds import Fold
from ...models.lists.families.cued.family import Cued
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.swirl import structure
from ..folds import assign_folds
from ..lists import held_out
from .foraging_truth import OF_WAITS, OF_WORDS
from .plan import Plan, Study, planned_studies
from .populations import draw_populations
from .scenario import BY_GROUP, Scenario

FOLDS, NO_FAVOURITES = 3, 1e12
# With no pilot and no stated value: how clustered and how linked the lists are.
TERMS = {"eta": 2.0, "sigma_network": 0.8}


@dataclass(frozen=True)
class ModelTrial:
    study: Study
    models: Mapping[str, Swirl]


def model_trials(
    scenario: Scenario,
    models: Mapping[str, Swirl],
    groups: Sequence[str],
    plan: Plan,
    count: int,
    seed: int,
    progress: Listener,
) -> dict[str, list[ModelTrial]]:
    """By the model that makes them, `count` studies for all the `models` to predict."""
    data = (
        scenario.pilot and held_out.prepare_together(list(models.values()), scenario.pilot.data)[0]
    )
    planned = {}
    for name, model in models.items():
        with stage(f"Planning studies from {name}", progress):
            own = _generating_scenario(scenario, model, data, seed)
            populations = draw_populations(own, groups, count, seed)
            planned[name] = planned_studies(own, populations, plan, seed, list(models.values()))
    # All the studies are fitted with one similarity, whichever model made their lists.
    similarities = [studies[0].similarity for studies in planned.values()]
    similarity = max(similarities, key=lambda one: bool(one and one.table))
    return {
        name: [ModelTrial(replace(one, similarity=similarity), models) for one in studies]
        for name, studies in planned.items()
    }


def _generating_scenario(scenario: Scenario, model: Swirl, data: Any, seed: int) -> Scenario:
    """The scenario as this model would have it: its own fit to a pilot, and only its own terms."""
    parts = structure(model)
    cued, by_group = parts.term(Cued), parts.predictor.by_group
    has = {"kappa": bool(parts.favourites), "alpha": "alpha" in parts.measures}
    has |= {"eta": model.needs_similarity, "sigma_network": bool(cued and cued.has_network)}
    has |= {"spread": parts.typicality.by_group}
    has |= dict.fromkeys(["tau_lambda", "tau_alpha", "tau_spread"], parts.predictor.by_person)
    has |= dict.fromkeys(OF_WORDS | OF_WAITS, bool(parts.term(Foraging)))
    stated: dict[str, Any] = {
        name: float(np.mean(value)) if name in BY_GROUP and not by_group else value
        for name, value in scenario.stated.items()
        if has.get(name, True)
    }
    stated["terms"] = model.terms
    stated["values"] = {
        name: value if by_group else float(np.mean(value))
        for name, value in scenario.values.items()
        if model.terms == scenario.terms
    }
    if scenario.pilot is not None:
        fitted = fit_built(BuiltModel(model, data), "map", seed, progress=False, settings={})
        reference = scenario.groups()[0] if by_group and len(data.groups) > 1 else None
        return Scenario(pilot=fitted, reference=reference, **stated)
    of_terms = TERMS | {"clustering": OF_WORDS["clustering"]}
    usual: dict[str, Any] = {name: value for name, value in of_terms.items() if has[name]}
    none: dict[str, Any] = {"alpha": 1.0, "tau_lambda": 0.0, "tau_alpha": 0.0, "tau_spread": 0.0}
    none["kappa"] = NO_FAVOURITES
    return Scenario(**usual | {name: x for name, x in none.items() if not has[name]} | stated)


def held_out_scores(trial: ModelTrial) -> Outcome:
    """A row for each model, as `compare` would score it by MAP."""
    lists, seed, rows, converged = trial.study.draw()[0], trial.study.fit_seed, [], True
    unit, strata, what = held_out.units(lists, FOLDS)
    fold_of = assign_folds(unit, strata, min(FOLDS, unit.nunique()), seed, what)
    for name, model in trial.models.items():
        total = 0.0
        for fold in (Fold(fold_of == k) for k in np.unique(fold_of)):
            built = BuiltModel(model, model.prepare(lists), fold)
            fit = fit_built(built, "map", seed, progress=False, settings={})
            scores = held_out.score(fit, fold, unit)
            total += scores[list(held_out.PARTS)].to_numpy().sum()
            converged &= fit.diagnostics.ok
        rows.append({"model": name, "elpd": total})
    return Outcome.of(rows, converged)
