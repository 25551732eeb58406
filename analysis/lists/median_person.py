"""What a fit says of the median person: one whose own effects are zero."""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from ...data.arrays import Floats
from ...inference.result import ListFit
from ...models.lists.binding import predictions
from ...models.lists.prediction.predict import Predictions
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


class MedianPerson:
    """Draws of that person's `parameters`, some of which, such as the repeats, take simulation."""

    def __init__(self, fitted: Predictions, draws: xr.Dataset, seed: int) -> None:
        self.predictions, self.draws, self.design, self.seed = fitted, draws, fitted.design, seed
        self.measures = fitted.model.measures
        self.parameters = [name for name in self.measures if name not in self.of_group(0)]
        self._known: dict[tuple[Condition, int], Draws] = {}

    @classmethod
    def of(cls, fit: ListFit) -> "MedianPerson":
        return cls(predictions(fit.model, fit.data, "describe the groups"), fit.posterior, fit.seed)

    def of_group(self, group: int) -> Draws:
        """The parameters that depend only on the group."""
        names = (p.name for p in self.predictions.model.parameters("group") if p.name in self.draws)
        return {name: flat(self.draws[name])[:, group] for name in names}

    def __call__(self, condition: Condition) -> Draws:
        """With several categories, the mean over those of the level's task, or over all tasks.

        A measure that only some of them have, such as speed, is the mean over those.
        """
        tasks, terms = self.design.task_of_category, self.predictions.model.terms
        chosen, weights = np.arange(len(tasks)), np.ones(len(tasks))
        if self.design.compares_tasks:
            chosen = np.flatnonzero((tasks == condition.level) | (condition.level is None))
            weights = 1 / np.bincount(tasks)[tasks]
        parts = {}
        for k in chosen.tolist():
            own = replace(condition, level=tasks[k]) if self.design.compares_tasks else condition
            if (own, k) not in self._known:
                self._known[own, k] = self._in_category(own, k)
            parts[k] = self._known[own, k]
        found = {}
        for name in self.parameters:
            if known := [k for k in parts if all(name not in term.unmeasured(k) for term in terms)]:
                found[name] = np.average([parts[k][name] for k in known], 0, weights[known])
        return found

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
        person = design.of_person(condition.group, condition.level, category, values)
        return self.predictions.of_person(self.draws, person, np.random.default_rng([self.seed, 3]))
