"""`recover`: how well a design measures each parameter, and tells the models apart."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists, SwirlError, SwirlWarning
from ...data.arrays import Floats
from ...data.files import records
from ...data.progress import stage
from ...data.text import split_names
from ...inference.replicates import (
    Execution,
    Outcome,
    check_count,
    has_converged,
    run_replicates,
    short_settings,
)
from ...models import Swirl
from ...models.lists.swirl import PRESETS, structure
from ...models.parameters import LINKS
from ..intervals import flat, summarise
from . import tally
from .model_recovery import held_out_scores, model_trials
from .plan import People, Plan, Replicate, fit_replicates, planned_studies
from .populations import draw_populations
from .scenario import Scenario, suited

USUAL_PEOPLE = 30
USUAL_RIVALS = ("independent", "swirl", "hierarchical")


@dataclass(frozen=True)
class Recovery:
    """`replicates` has a row for each study, parameter and group. For a parameter of people or of
    items, that holds their means. `scores` has each model's held-out score on each maker's studies.
    """

    scenario: Scenario
    plan: Plan
    model: Swirl
    method: str
    settings: dict[str, Any]
    seed: int
    replicates: pd.DataFrame
    fits: pd.DataFrame
    scores: pd.DataFrame
    contests: pd.DataFrame
    command: str | None = None

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Bias, coverage of the 95% intervals, and correlation. `_se` is a Monte Carlo error."""
        rows = []
        for (name, group), part in self.replicates.groupby(["parameter", "group"], sort=False):
            row = {"parameter": name, "group": group, "replicates": len(part)}
            row |= {"truth": part["truth"].mean(), "estimate": part["estimate"].mean()}
            row |= tally.mean("bias", part["estimate"] - part["truth"])
            for column in ("coverage", "width", "correlation"):
                row |= tally.mean(column, part[column])
            rows.append(row)
        return pd.DataFrame(rows)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """For each model that `made` the data, how often each `model` predicted them best."""
        if self.scores.empty:
            return pd.DataFrame()
        best = self.scores.groupby(["made", "replicate"])["elpd"].transform("max")
        scores = self.scores.assign(won=self.scores["elpd"] == best, gap=self.scores["elpd"] - best)
        return scores.groupby(["made", "model"], sort=False, as_index=False).agg(
            replicates=("won", "size"),
            wins=("won", "sum"),
            share=("won", "mean"),
            gap=("gap", "mean"),
        )

    @property
    def warnings(self) -> list[str]:
        compared = tally.troubles(self.contests, "comparisons") if len(self.contests) else ()
        return [*self.scenario.cautions(), *tally.troubles(self.fits), *compared]

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("parameters", "confusion", "replicates", "fits", "scores", "contests")
        return tally.labelled({name: getattr(self, name) for name in names})

    def to_json(self) -> dict[str, Any]:
        both = {"parameters": self.fits, "models": self.contests}
        every = pd.concat(fits.assign(study=name) for name, fits in both.items() if len(fits))
        return {
            "simulated": True,
            "model": self.model.name,
            "method": self.method,
            "seed": self.seed,
            "people": list(self.plan.people),
            "lists_each": self.plan.lists_each,
            "parameters": records(self.parameters),
            "confusion": records(self.confusion),
            "fits": records(tally.status_counts(every, ["study"])),
            "warnings": self.warnings,
        }


def recover(
    scenario: Scenario,
    people: People | None = None,
    lists_each: int | None = None,
    *,
    model: Swirl | str | None = None,
    replicates: int = 100,
    models: Mapping[str, Swirl] | Sequence[str] | str | None = None,
    model_replicates: int = 10,
    method: str = "nuts",
    seed: int = 1,
    execution: Execution | None = None,
    **settings: Any,
) -> Recovery:
    """Simulate `replicates` studies and fit `model` to each, over only the items that were said.

    `people` per group and `lists_each` are the pilot's by default, or else 30 and 1. Then each of
    `models` makes `model_replicates` studies (0 skips this), and all are cross-validated on them.
    """
    execution, groups = execution or Execution(), scenario.groups()
    usual_people, usual_lists = _usual_design(scenario, groups)
    each = usual_lists if lists_each is None else lists_each
    plan = Plan.of(usual_people if people is None else people, each, groups)
    check_count(replicates, 1, seed)
    if method not in ("nuts", "advi"):
        raise SwirlError("Coverage is about intervals, so --method must be nuts or advi.")
    if scenario.has_score or (scenario.categories or 1) > 1:
        raise SwirlError("For a score or several categories, use power. It gives the coverage too.")
    fitted = scenario.model(model)
    settings = short_settings(method, settings)
    fitted = replace(fitted, by_group=True) if len(groups) > 1 else fitted
    scenario, fitted = suited(scenario, fitted)
    if models is None:
        own = fitted if fitted.terms or fitted.name not in PRESETS else Swirl.preset(fitted.name)
        models = {name: Swirl.preset(name) for name in USUAL_RIVALS} | {fitted.name: own}
    rivals = _rivals(models)
    if model_replicates:
        check_count(model_replicates, len(rivals) ** 2, seed, "--model-replicates")

    with stage("Planning the studies", execution.progress):
        populations = draw_populations(scenario, groups, replicates, seed)
        studies = planned_studies(scenario, populations, plan, seed, [fitted])
        fitted.check_method(studies[0].draw()[0], method)
    made = {}
    if model_replicates:
        made = model_trials(
            scenario, rivals, groups, plan, model_replicates, seed, execution.progress
        )

    jobs = [Replicate(study, fitted, method, settings) for study in studies]
    outcomes = fit_replicates(_estimates, jobs, execution)
    found = tally.rows_and_counts([{"replicate": k + 1} for k in range(replicates)], outcomes)
    compared = pd.DataFrame(), pd.DataFrame()
    if every := [trial for own in made.values() for trial in own]:
        title = f"Comparing {len(rivals)} models on {len(every):,} studies"
        about = [
            {"made": name, "replicate": k + 1} for name in made for k in range(model_replicates)
        ]
        compared = tally.rows_and_counts(
            about, run_replicates(held_out_scores, every, title, execution)
        )
    result = Recovery(scenario, plan, fitted, method, settings, seed, *found, *compared)
    for message in result.warnings:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return result


def _usual_design(scenario: Scenario, groups: Sequence[str]) -> tuple[People, int]:
    if scenario.pilot is None:
        return USUAL_PEOPLE, 1
    lists = scenario.pilot.data
    sizes, total = lists.table.groupby("group")["subject"].nunique(), len(lists.subjects)
    return [sizes.get(name, total // len(groups)) for name in groups], round(len(lists) / total)


def _rivals(models: Mapping[str, Swirl] | Sequence[str] | str) -> dict[str, Swirl]:
    if not isinstance(models, Mapping):
        models = {name: Swirl.preset(name) for name in map(str.lower, split_names(models))}
    if len(models) < 2:
        raise SwirlError("--models needs two models or more. To skip them: --model-replicates 0.")
    return dict(models)


def _estimates(job: Replicate) -> Outcome:
    lists, truth = job.study.draw()
    posterior, rows, chains = job.posterior(lists), [], []
    for name, group, draws, true, link in _truths(job, lists, truth, posterior):
        found = summarise(flat(draws).reshape(-1, len(true)))
        is_inside = (found["lower"] <= true) & (true <= found["upper"])
        correlation = np.nan
        if np.ptp(true) > 1e-9 * np.abs(true).max():
            # On the link's scale, where no few large values decide it.
            scale = LINKS[link].forward
            correlation = np.corrcoef(flat(scale(draws)).mean(axis=0), scale(true))[0, 1]
        rows.append(
            {"parameter": name, "group": group, "truth": true.mean()}
            | {"estimate": found["mean"].mean(), "coverage": is_inside.mean()}
            | {"width": (found["upper"] - found["lower"]).mean(), "correlation": correlation}
        )
        if name in structure(job.model, lists).measures and np.ptp(draws.to_numpy()):
            chains.append(draws.to_numpy())
    return Outcome.of(rows, has_converged(posterior, chains))


def _truths(
    job: Replicate, lists: Lists, truth: pd.DataFrame, posterior: xr.Dataset
) -> Iterator[tuple[str, str, xr.DataArray, Floats, str]]:
    """Each parameter that the model and the population share: its group, draws, truth and link."""
    population, people = job.study.population, truth.drop_duplicates("subject")
    said = pd.Index(population.items).get_indexer(pd.Index(lists.items))
    model = structure(job.model, lists)
    for g, group in enumerate(population.groups):
        own = posterior.sel(group=group) if len(population.groups) > 1 else posterior.isel(group=0)
        members = people[people["group"] == group]
        for name in dict.fromkeys(["lambda", "alpha", *model.measures]):
            is_zero = name == "spread" and len(population.groups) == 1
            if np.isfinite(value := population.value(name, group)) and not is_zero:
                yield name, group, own[name], np.array([value]), "identity"
        for p in (p for p in model.own_parameters if p.name in members):
            draws = own[f"subject_{p.name}"].sel(subject=list(members["subject"]))
            yield f"subject_{p.name}", group, draws, members[p.name].to_numpy(), p.link
        # A fit knows only the items that were said, and shares out the whole urn among them.
        shares = population.urns.shares[g, said]
        yield "sizes", group, own["sizes"], shares / shares.sum(), "log"
    for name in model.scales:
        if np.isfinite(value := population.value(name, group)):
            yield name, "", posterior[name], np.array([value]), "identity"
