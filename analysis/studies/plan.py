"""A design's simulated studies, and fitting one of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import xarray as xr

from ...data import Lists, SwirlError, limits
from ...data.lists.similarity import Similarity
from ...inference.built_model import BuiltModel
from ...inference.forecast import Cost
from ...inference.replicates import Execution, Outcome, draw_posterior, run_replicates
from ...models import Swirl
from ...models.lists.binding import predictions
from ...models.lists.families.cued.family import Cued
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.study import Population
from ...models.lists.swirl import structure
from .scenario import Scenario

type People = int | Sequence[int]

MOST_LISTS = 20_000


@dataclass(frozen=True)
class Plan:
    """The people in each group, and the lists from each person."""

    people: tuple[int, ...]
    lists_each: int

    @classmethod
    def of(cls, people: People, lists_each: int, groups: Sequence[str]) -> "Plan":
        if np.size(people) not in (1, len(groups)):
            raise SwirlError(
                f"There are {len(groups)} groups ({', '.join(groups)}). Give --people one number "
                "for all of them, or one for each, as 40/21."
            )
        plan = cls(tuple(int(n) for n in np.resize(people, len(groups))), lists_each)
        if min(plan.people) < 2 or lists_each < 1:
            raise SwirlError("A study needs 2 people or more in each group, and a list from each.")
        limits.check("The planned study", sum(plan.people) * lists_each, MOST_LISTS, "lists")
        return plan

    @property
    def name(self) -> str:
        return "/".join(map(str, self.people[:1] if len(set(self.people)) == 1 else self.people))


@dataclass(frozen=True)
class Study:
    """One simulated study, not yet drawn."""

    population: Population
    plan: Plan
    similarity: Similarity | None
    seed: tuple[int, ...]
    cues: Mapping[str, Similarity] = field(default_factory=dict)

    def draw(self) -> tuple[Lists, Any]:
        """The lists, over only the items that were said, and each one's true λ and α."""
        both = zip(self.population.groups.items(), self.plan.people, strict=True)
        groups = {name: replace(group, people=people) for (name, group), people in both}
        visits = [str(visit + 1) for visit in range(self.plan.lists_each)]
        rng = np.random.default_rng(self.seed)
        lists, truth = replace(self.population, groups=groups).study(rng, visits)
        return replace(
            lists, similarity=self.similarity, cues=self.cues, _usual_cues=tuple(self.cues)
        ), truth

    @property
    def fit_seed(self) -> int:
        return int(np.random.default_rng([*self.seed, 1]).integers(2**31))


@dataclass(frozen=True)
class Replicate:
    """One simulated study, and how to fit it."""

    study: Study
    model: Swirl
    method: str
    settings: dict[str, Any]
    all_findings: bool = False

    def posterior(self, lists: Lists) -> xr.Dataset:
        built = BuiltModel(self.model, self.model.prepare(lists))
        return draw_posterior(built, self.method, self.study.fit_seed, self.settings)


def fit_replicates(
    work: Callable[[Replicate], Outcome], jobs: Sequence[Replicate], execution: Execution
) -> list[Outcome]:
    """Each plan's cost is forecast from its first study."""
    first = {job.study.plan: job for job in jobs[::-1]}

    @cache
    def cost(plan: Plan) -> Cost:
        job = first[plan]
        built = BuiltModel(job.model, job.model.prepare(job.study.draw()[0]))
        return Cost.of(built, job.method, job.settings)

    title = f"Fitting {len(jobs):,} studies"
    return run_replicates(work, jobs, title, execution, lambda job: cost(job.study.plan))


def planned_studies(
    scenario: Scenario,
    populations: Sequence[Population],
    plan: Plan,
    seed: int,
    models: Sequence[Swirl],
) -> list[Study]:
    """A study from each population.

    Raises now what would stop every one of them from being fitted by the `models`.
    """
    similarity = None
    if any(structure(model).term(Cued) for model in models):
        is_known = scenario.eta is not None or any(model.needs_similarity for model in models)
        is_known |= bool(
            scenario.pilot and scenario.pilot.model.uses_similarity(scenario.pilot.data)
        )
        similarity = scenario.similarity if is_known else Similarity("none", None)
    cues: Mapping[str, Similarity] = {}
    if any(structure(model).term(Foraging) for model in models):
        cues = (scenario.pilot and scenario.pilot.data.cues) or {"matrix": scenario.similarity}
    studies = [
        Study(
            population, plan, similarity, (seed, 2, replicate, plan.lists_each, *plan.people), cues
        )
        for replicate, population in enumerate(populations)
    ]
    for model in models:
        predictions(model, model.prepare(studies[0].draw()[0]), "simulate studies")
    return studies
