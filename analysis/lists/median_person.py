"""What a fit says of the median person: one whose own effects are zero."""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from ...data.arrays import Floats
from ...inference.result import ListFit
from ...models.lists.binding import predictions
from ...models.lists.predict import Predictions
from ...models.regression.design import Design
from ..intervals import flat

type Draws = dict[str, Floats]


@dataclass(frozen=True)
class Condition:
    """A group, at a level (None: averaged over them), with one covariate moved from its mean.

    That mean is the group's with `own_covariates` or if only some groups have it, else everyone's.
    """

    group: int
    level: int | None = None
    covariate: int | None = None
    value: float = 0.0
    own_covariates: bool = False


class MedianParameters:
    """Draws of those person-level `parameters` that `draws` has, or of their `linked` values."""

    def __init__(self, fitted: Predictions, draws: xr.Dataset, linked: bool = False) -> None:
        self.predictions, self.draws, self.design = fitted, draws, fitted.design
        self.measures, self._is_linked = fitted.model.measures, linked
        self.parameters = [p.name for p in fitted.model.parameters("person") if p.name in draws]
        self._known: dict[Condition, Draws] = {}

    def of_group(self, group: int) -> Draws:
        """The parameters that depend only on the group."""
        names = (p.name for p in self.predictions.model.parameters("group") if p.name in self.draws)
        return {name: flat(self.draws[name])[:, group] for name in names}

    def __call__(self, condition: Condition) -> Draws:
        """With several categories, the mean over those of the level's task, or over all tasks."""
        if condition not in self._known:
            tasks = self.design.task_of_category
            if not self.design.compares_tasks:
                parts = [self._in_category(condition, k) for k in range(len(tasks))]
                weights = np.ones(len(parts))
            else:
                chosen = np.flatnonzero((tasks == condition.level) | (condition.level is None))
                parts = [
                    self._in_category(replace(condition, level=tasks[k]), int(k)) for k in chosen
                ]
                weights = 1 / np.bincount(tasks)[tasks[chosen]]
            self._known[condition] = {
                name: np.average([part[name] for part in parts], 0, weights)
                for name in self.parameters
            }
        return self._known[condition]

    def _in_category(self, condition: Condition, category: int) -> Draws:
        design = self.design
        values = design.centres[condition.group]
        if condition.own_covariates:
            values = design.covariates_in(condition.group).mean(axis=0)
        if condition.covariate is not None:
            # The other levels of a categorical covariate go to 0, which is minus their mean.
            for k, covariate in enumerate(design.covariates):
                if covariate.column == design.covariates[condition.covariate].column:
                    values[k] = 0.0 if covariate.level is None else -covariate.mean
            values[condition.covariate] += condition.value
        return self._of(design.of_person(condition.group, condition.level, category, values))

    def _of(self, person: Design) -> Draws:
        fitted = self.predictions
        return (fitted.linked_values if self._is_linked else fitted.natural_values)(
            self.draws, person
        )


class MedianPerson(MedianParameters):
    """With the distinct words and repeats in a list, which take simulation."""

    def __init__(self, fit: ListFit) -> None:
        super().__init__(predictions(fit.model, fit.data, "describe the groups"), fit.posterior)
        self.seed = fit.seed
        self.parameters = [name for name in self.measures if name not in self.of_group(0)]

    def _of(self, person: Design) -> Draws:
        return self.predictions.of_person(self.draws, person, np.random.default_rng([self.seed, 3]))
