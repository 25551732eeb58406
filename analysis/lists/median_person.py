"""What a fit says of the median person: one whose own effects are zero."""

from dataclasses import dataclass, replace

import numpy as np

from ...data.arrays import Floats
from ...inference.result import ListFit
from ...models.lists.swirl import predictions
from ..intervals import flat

type Draws = dict[str, Floats]


@dataclass(frozen=True)
class Condition:
    """A group, at a level (None: averaged over them), with one covariate moved from its mean.

    That mean is the sample's, or with `own_covariates` the group's.
    """

    group: int
    level: int | None = None
    covariate: int | None = None
    value: float = 0.0
    own_covariates: bool = False


class MedianPerson:
    """Draws of the person-level `parameters`, and of the distinct words and repeats in a list."""

    def __init__(self, fit: ListFit) -> None:
        self.fit, self.predictions = fit, predictions(fit.model, fit.data, "describe the groups")
        self.design, self.measures = self.predictions.design, self.predictions.model.measures
        self._of_groups = [p.name for p in self.predictions.model.parameters("group")]
        self.parameters = [name for name in self.measures if name not in self._of_groups]
        self._known: dict[Condition, Draws] = {}

    def of_group(self, group: int) -> Draws:
        """The parameters that depend only on the group."""
        return {name: flat(self.fit.posterior[name])[:, group] for name in self._of_groups}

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
        covariates = self.design.covariates
        values = np.zeros(len(covariates))
        if condition.own_covariates:
            values += self.design.covariates_in(condition.group).mean(axis=0)
        if condition.covariate is not None:
            # The other levels of a categorical covariate go to 0, which is minus their mean.
            column = covariates[condition.covariate].column
            values -= [c.mean * (c.level is not None and c.column == column) for c in covariates]
            values[condition.covariate] += condition.value
        person = self.design.of_person(condition.group, condition.level, category, values)
        rng = np.random.default_rng([self.fit.seed, 3])
        return self.predictions.of_person(self.fit.posterior, person, rng)
