"""What a fit says of the median person: one whose own effects are zero."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from ...inference import Fit
from ...models.lists.design import Design
from ...models.lists.kernel import Floats
from ...models.lists.simulate import expected_repeats
from ..intervals import flat

# Simulated lists behind each expected count of repeats, shared among the draws.
SIMULATED_LISTS = 32_000
LEAST_LISTS_EACH = 8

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

    def __call__(self, condition: Condition) -> Draws:
        if condition not in self._known:
            posterior = self.fit.posterior
            lam, alpha = (flat(posterior[name])[:, condition.group] for name in ("lambda", "alpha"))
            lam = lam * np.exp(self._shift("lambda", condition))
            alpha = expit(logit(alpha) + self._shift("alpha", condition))
            sizes = np.ascontiguousarray(flat(posterior["sizes"])[:, condition.group])
            each = max(LEAST_LISTS_EACH, SIMULATED_LISTS // len(lam))
            rng = np.random.default_rng([self.fit.seed, 3])
            with np.errstate(divide="ignore"):
                repeats = expected_repeats(rng, sizes, alpha, lam, each)
            draws = {"lambda": lam, "distinct_words": lam - repeats, "repeats": repeats}
            self._known[condition] = {p: (draws | {"alpha": alpha})[p] for p in self.parameters}
        return self._known[condition]

    def _shift(self, name: str, condition: Condition) -> Floats | float:
        """How far the condition lies from the group's average, in log λ or logit α."""
        posterior = self.fit.posterior
        shift: Floats | float = 0.0
        if condition.level is not None and f"change_{name}" in posterior:
            shift += flat(posterior[f"change_{name}"])[:, condition.group, condition.level]
        if condition.covariate is not None and f"slope_{name}" in posterior:
            covariates = self.design.covariates
            chosen = covariates[condition.covariate]
            # The other levels of a categorical covariate go to 0, which is minus their mean.
            siblings = [c.level is not None and c.column == chosen.column for c in covariates]
            values = -np.array([c.mean for c in covariates]) * siblings
            values[condition.covariate] += condition.value
            shift += flat(posterior[f"slope_{name}"]) @ values
        return shift
