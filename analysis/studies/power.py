"""How often a planned study would find a difference between its groups, and how precisely."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ...data import SwirlError, SwirlWarning
from ...data.files import records
from ...data.progress import stage
from ...inference.replicates import Execution, check_count, short_settings
from ...models import Parameter, Swirl
from ...models.lists.structure import with_every_term
from ...models.lists.study import SCORE
from ...models.lists.swirl import structure
from . import tally
from .claims import TESTS, claims
from .plan import People, Plan, Replicate, fit_replicates, planned_studies
from .populations import draw_populations
from .scenario import Scenario, suited

LEVEL = 0.05
CELL = ["people", "lists_each"]
CLASSIC = [
    Parameter("correct", None, "Correct words", topic="the count of correct words", decimals=1),
    Parameter("perseverations", None, "Perseverations", topic="the count of perseverations"),
]


@dataclass(frozen=True)
class Power:
    """`replicates` has a row for each simulated study and contrast, and `fits` one for each study.

    `claimed` means that the report would call it clear.
    """

    scenario: Scenario
    model: Swirl
    method: str
    settings: dict[str, Any]
    seed: int
    replicates: pd.DataFrame
    fits: pd.DataFrame
    command: str | None = None

    @property
    def measures(self) -> dict[str, Parameter]:
        model = structure(self.model)
        slopes = [
            Parameter(
                f"slope_{p.name}", None, f"Slope of the score in {p.linked_symbol}", decimals=3
            )
            for p in model.parameters("person")
        ]
        return (
            with_every_term(self.model.terms).measures
            | model.measures
            | {p.name: p for p in (*slopes, *CLASSIC)}
        )

    def table(self) -> pd.DataFrame:
        """A row for each design and contrast. `_se` is a Monte Carlo standard error."""
        rows, keys = [], [*CELL, "parameter", "a", "b"]
        for values, part in self.replicates.groupby(keys, sort=False):
            row: dict[str, Any] = dict(zip(keys, values, strict=True))
            row |= {"total": part["total"].iloc[0], "replicates": len(part)}
            row |= {"truth": part["truth"].mean(), "estimate": part["mean"].mean()}
            is_held = part["truth"].between(part["lower"], part["upper"])
            row |= {"coverage": is_held.mean() if part["truth"].notna().all() else np.nan}
            row |= tally.rate("power", part["claimed"])
            row |= {"wrong_sign": (part["claimed"] & (part["mean"] * part["truth"] < 0)).mean()}
            row |= tally.mean("width", part["upper"] - part["lower"])
            if part[TESTS[0]].notna().all():
                for test in TESTS:
                    row |= tally.rate(test, part[test] < LEVEL)
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def warnings(self) -> list[str]:
        found = [*self.scenario.cautions(), *tally.troubles(self.fits)]
        if not structure(self.model).own_parameters:
            found.append(
                "This model takes people to be alike, so its reports claim nothing, and its power "
                "is 0. Plan with the model 'hierarchical'."
            )
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"power": self.table(), "replicates": self.replicates, "fits": self.fits}
        return tally.labelled(found)

    def to_json(self) -> dict[str, Any]:
        return {
            "simulated": True,
            "model": self.model.name,
            "method": self.method,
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
    formula: str = "",
    all_findings: bool = False,
    method: str = "nuts",
    seed: int = 1,
    execution: Execution | None = None,
    **settings: Any,
) -> Power:
    """Simulate and fit `replicates` studies for each of `people` per group and `lists_each`.

    An entry of `people` may hold a number for each group. From a pilot, each study takes its truth
    from another posterior draw, so the result allows for the pilot's uncertainty. `method` and
    `settings` are those of `fit`, with shorter chains by default. A `formula` may name the
    scenario's `score`. `all_findings` adds how typical the words are, and the classic scores.
    """
    execution, groups = execution or Execution(), scenario.groups(least=2)
    plans = [Plan.of(n, each, groups) for each, n in product(lists_each, people)]
    if not (plans := list(dict.fromkeys(plans))):
        raise SwirlError("Give at least one number of --people and of --lists-each.")
    check_count(replicates, len(plans), seed)
    if method not in ("nuts", "advi"):
        raise SwirlError("Power is about intervals, so --method must be nuts or advi.")
    fitted = replace(scenario.model(model), by_group=True, **_design(scenario, formula))
    settings = short_settings(method, settings)
    scenario, fitted = suited(scenario, fitted)
    jobs, about = [], []
    with stage("Planning the studies", execution.progress):
        populations = draw_populations(scenario, groups, replicates, seed)
        for plan in plans:
            studies = planned_studies(scenario, populations, plan, seed, [fitted])
            fitted.check_method(studies[0].draw()[0], method)
            cell = {"people": plan.name, "lists_each": plan.lists_each}
            for number, study in enumerate(studies, 1):
                jobs.append(Replicate(study, fitted, method, settings, all_findings))
                about.append(cell | {"total": sum(plan.people), "replicate": number})
    rows, fits = tally.rows_and_counts(about, fit_replicates(claims, jobs, execution))
    result = Power(scenario, fitted, method, settings, seed, rows, fits)
    for message in result.warnings:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return result


def _design(scenario: Scenario, formula: str) -> dict[str, Any]:
    """The options that a model needs for the scenario's categories and score."""
    options: dict[str, Any] = {"joint": True} if (scenario.categories or 1) > 1 else {}
    return options | ({"formula": formula or SCORE} if formula or scenario.has_score else {})
