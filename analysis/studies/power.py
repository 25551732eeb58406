"""How often a planned study would find a difference between its groups, and how precisely."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ...data import Lists, SwirlError, SwirlWarning
from ...data.files import records
from ...data.progress import stage
from ...inference.replicates import (
    Execution,
    Outcome,
    check_count,
    has_converged,
    run_replicates,
    short_settings,
)
from ...models import Parameter, Swirl
from ...models.lists.swirl import structure
from ..intervals import flat, is_clear, summarise
from ..lists import confound
from . import tally
from .plan import People, Plan, Replicate, costs, planned_studies
from .scenario import Scenario

# The usual tests of each parameter are on each person's mean of this count.
COUNTS = {"lambda": "lengths", "alpha": "repeats"}
TESTS = ("t_test", "mann_whitney")
LEVEL = 0.05
CELL = ["people", "lists_each"]


@dataclass(frozen=True)
class Power:
    """`replicates` has a row for each simulated study and contrast, and `fits` one for each study.

    `clear` means that the 95% interval excludes zero, and `claimed` that the report would say so:
    for α, only if the difference also survives personal sizes.
    """

    scenario: Scenario
    model: Swirl
    method: str
    settings: dict[str, Any]
    personal_check: bool
    seed: int
    replicates: pd.DataFrame
    fits: pd.DataFrame
    command: str | None = None

    @property
    def measures(self) -> dict[str, Parameter]:
        return structure(self.model).measures

    def table(self) -> pd.DataFrame:
        """A row for each design and contrast. `_se` is a Monte Carlo standard error."""
        rows, keys = [], [*CELL, "parameter", "a", "b"]
        for values, part in self.replicates.groupby(keys, sort=False):
            row: dict[str, Any] = dict(zip(keys, values, strict=True))
            row |= {"total": part["total"].iloc[0], "replicates": len(part)}
            row |= {"truth": part["truth"].mean()}
            row |= tally.rate("power", part["claimed"]) | tally.rate("clear", part["clear"])
            row |= {"wrong_sign": (part["claimed"] & (part["mean"] * part["truth"] < 0)).mean()}
            row |= tally.mean("width", part["upper"] - part["lower"])
            for test in TESTS if row["parameter"] in COUNTS else ():
                row |= tally.rate(test, part[test] < LEVEL)
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def warnings(self) -> list[str]:
        return [*self.scenario.cautions(), *tally.troubles(self.fits)]

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"power": self.table(), "replicates": self.replicates, "fits": self.fits}
        return tally.labelled(found)

    def to_json(self) -> dict[str, Any]:
        return {
            "simulated": True,
            "model": self.model.name,
            "method": self.method,
            "personal_check": self.personal_check,
            "seed": self.seed,
            "power": records(self.table()),
            "fits": records(tally.status_counts(self.fits, CELL)),
            "warnings": self.warnings,
        }


def power(
    scenario: Scenario,
    people: Sequence[People] = (20, 40, 80),
    lists_each: Sequence[int] = (1,),
    *,
    model: Swirl | str | None = None,
    replicates: int = 100,
    personal_check: bool = True,
    method: str = "nuts",
    seed: int = 1,
    execution: Execution | None = None,
    **settings: Any,
) -> Power:
    """Simulate and fit `replicates` studies for each of `people` per group and `lists_each`.

    An entry of `people` may hold a number for each group. From a pilot, each study takes its truth
    from another posterior draw, so the result allows for the pilot's uncertainty. `method` and
    `settings` are those of `fit`, with shorter chains by default.
    """
    execution, groups = execution or Execution(), scenario.groups(least=2)
    plans = [Plan.of(n, each, groups) for each, n in product(lists_each, people)]
    if not (plans := list(dict.fromkeys(plans))):
        raise SwirlError("Give at least one number of --people and of --lists-each.")
    check_count(replicates, len(plans), seed)
    if method not in ("nuts", "advi"):
        raise SwirlError("Power is about intervals, so --method must be nuts or advi.")
    fitted, settings = (
        replace(scenario.model(model), by_group=True),
        short_settings(method, settings),
    )
    scenario = replace(scenario, terms=scenario.terms or fitted.terms)
    personal_check = personal_check and method == "nuts" and confound.is_confounded(fitted)
    jobs, about = [], []
    with stage("Planning the studies", execution.progress):
        populations = scenario.populations(groups, replicates, seed)
        for plan in plans:
            studies = planned_studies(scenario, populations, plan, seed, [fitted])
            fitted.check_method(studies[0].draw()[0], method)
            cell = {"people": plan.name, "lists_each": plan.lists_each}
            for number, study in enumerate(studies, 1):
                jobs.append(Replicate(study, fitted, method, settings, personal_check))
                about.append(cell | {"total": sum(plan.people), "replicate": number})
    outcomes = run_replicates(
        _contrasts, jobs, f"Fitting {len(jobs):,} studies", execution, costs(jobs)
    )
    rows, fits = tally.rows_and_counts(about, outcomes)
    result = Power(scenario, fitted, method, settings, personal_check, seed, rows, fits)
    for message in result.warnings:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return result


def _contrasts(job: Replicate) -> Outcome:
    lists, _ = job.study.draw()
    posterior, population = job.posterior(lists), job.study.population
    reference, *others = population.groups
    rows: list[dict[str, Any]] = []
    links = []
    names = [
        name for name, p in structure(job.model, lists).measures.items() if p.prior is not None
    ]
    for name, group in product(names, others):
        draws = posterior[name].sel(group=group) - posterior[name].sel(group=reference)
        interval = summarise(flat(draws))
        truth = population.value(name, group) - population.value(name, reference)
        row = {"parameter": name, "a": group, "b": reference, "truth": truth} | interval
        row |= dict.fromkeys(["clear", "claimed"], is_clear(interval))
        rows.append(row | dict(_usual_tests(lists, name, group, reference)))
        links.append(draws.to_numpy())
    converged = has_converged(posterior, links)

    doubted = [row for row in rows if row["parameter"] == "alpha" and row["clear"]]
    if doubted and job.personal_check:
        with confound.short_fit(job.model, lists, job.study.fit_seed, cores=1) as wait:
            check = wait()
        for row in doubted:
            verdict = confound.verdict(check, str(row["a"]), reference, row)
            row["claimed"] = verdict["standing"] == "clear"
            converged = converged and verdict["reliable"]
    return Outcome.of(rows, converged)


def _usual_tests(lists: Lists, name: str, a: str, b: str) -> Iterator[tuple[str, float]]:
    """The p-values of Welch's t-test and of the Mann–Whitney test."""
    if name not in COUNTS:
        return
    table = lists.table.assign(count=getattr(lists, COUNTS[name]))
    means = table.groupby(["group", "subject"])["count"].mean()
    with warnings.catch_warnings():
        # Where nobody repeats there is no variance, and no difference is found.
        warnings.simplefilter("ignore")
        found = (
            stats.ttest_ind(means[a], means[b], equal_var=False),
            stats.mannwhitneyu(means[a], means[b]),
        )
    yield from zip(TESTS, (float(np.nan_to_num(one.pvalue, nan=1)) for one in found), strict=True)
