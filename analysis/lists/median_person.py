"""What a fit says of the median person: one whose own effects are zero."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from ...data.arrays import Floats
from ...inference import Fit
from ...models.lists import lengths
from ...models.lists.design import Design
from ...models.lists.urns import urns_of
from ..intervals import flat

# Simulated lists behind each expected count of repeats, shared among the draws.
SIMULATED_LISTS = 32_000
LEAST_LISTS_EACH, MOST_LISTS_EACH = 8, 4000
OF_GROUPS = ("eta", "strength", "kappa", "dispersion")

type Draws = dict[str, Floats]


@dataclass(frozen=True)
class Condition:
    """A group, at a level (None: averaged over them), with one covariate moved from its mean."""

    group: int
    level: int | None = None
    covariate: int | None = None
    value: float = 0.0


class MedianPerson:
    """Draws of `lambda` (words per list), `distinct_words`, `repeats` and `alpha`."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.design: Design = fit.model.design(fit.data)
        self._known: dict[Condition, Draws] = {}

    @cached_property
    def parameters(self) -> list[str]:
        return ["lambda", "distinct_words", "repeats", *(["alpha"] * self.fit.model.discount)]

    def of_group(self, group: int) -> Draws:
        """The parameters that depend only on the group."""
        posterior = self.fit.posterior
        return {name: flat(posterior[name])[:, group] for name in OF_GROUPS if name in posterior}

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
        fit, posterior, group = self.fit, self.fit.posterior, condition.group
        lam, alpha = (flat(posterior[name])[:, group] for name in ("lambda", "alpha"))
        lam = lam * np.exp(self._shift("lambda", condition, category))
        alpha = expit(logit(alpha) + self._shift("alpha", condition, category))
        reached = lengths.reached(lam, self.of_group(group).get("dispersion"))
        each = max(LEAST_LISTS_EACH, SIMULATED_LISTS // len(lam))
        urn = group * max(1, len(self.design.categories)) + category
        rng = np.random.default_rng([fit.seed, 3])
        repeats = np.array(
            [
                urns.mean_repeats(rng, urn, alpha[k], reached[k], min(each, MOST_LISTS_EACH))
                for k, urns in enumerate(urns_of(fit.model, fit.data, posterior))
            ]
        )
        return {"lambda": lam, "distinct_words": lam - repeats, "repeats": repeats, "alpha": alpha}

    def _shift(self, name: str, condition: Condition, category: int) -> Floats | float:
        """How far the condition lies from the group's average, in log λ or logit α."""
        posterior = self.fit.posterior
        shift: Floats | float = 0.0
        if condition.level is not None and f"change_{name}" in posterior:
            shift += flat(posterior[f"change_{name}"])[:, condition.group, condition.level]
        if f"category_{name}" in posterior:
            shift += flat(posterior[f"category_{name}"])[:, category]
        if condition.covariate is not None and f"slope_{name}" in posterior:
            covariates = self.design.covariates
            chosen = covariates[condition.covariate]
            # The other levels of a categorical covariate go to 0, which is minus their mean.
            siblings = [c.level is not None and c.column == chosen.column for c in covariates]
            values = -np.array([c.mean for c in covariates]) * siblings
            values[condition.covariate] += condition.value
            shift += flat(posterior[f"slope_{name}"]) @ values
        return shift
