"""What may be claimed of each effect.

clear       its interval excludes zero, and so does that of any check that it needs
unclear     its interval includes zero
doubted     clear in α, but not plainly so with personal sizes
unchecked   clear in α, but that check was not run or did not converge
overstated  clear in a parameter of whole groups, but not once their people may differ in it
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr

from ...data.arrays import Floats
from ...inference.diagnostics import is_roughly_mixed
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.binding import predictions
from ...models.lists.predict import Predictions
from ..intervals import COLUMNS, flat, is_clear, probability_of_direction, summarise
from . import confound
from .effects import Effect, Key, all_effects, contrast_effects, group_pairs, tabulate
from .median_person import MedianParameters
from .people_vary import BetweenPeople

# The estimate that allows for people's own vocabularies, or for their own values.
PERSONAL = ["personal", "personal_lower", "personal_upper"]


@dataclass(frozen=True)
class Standings:
    """`check` holds the draws of the second fit with personal sizes, if there was one."""

    model: Swirl
    fitted: Predictions
    posterior: xr.Dataset
    check: xr.Dataset | None
    reference: int
    baseline: int = 0

    @classmethod
    def of(cls, fit: ListFit, reference: int, baseline: int = 0) -> "Standings":
        check = fit.idata[confound.GROUP].to_dataset() if confound.GROUP in fit.idata else None
        fitted = predictions(fit.model, fit.data)
        return cls(fit.model, fitted, fit.posterior, check, reference, baseline)

    def table(
        self, effects: Iterable[Effect], rope: Mapping[str, float] | None = None
    ) -> pd.DataFrame:
        """`tabulate`, with the columns `PERSONAL` and `standing`."""
        effects = list(effects)
        rows = [self._judged(effect, name) for effect in effects for name in effect.draws]
        judged = pd.DataFrame(rows, columns=[*PERSONAL, "standing"])
        return tabulate(effects, rope).join(judged.astype(dict.fromkeys(PERSONAL, float)))

    def _judged(self, effect: Effect, name: str) -> list[Any]:
        draws, groups = effect.draws[name], self.fitted.design.groups
        found, personal, standing = summarise(draws), [np.nan] * 3, "clear"
        if name in self._between_people:
            a, b = groups.index(effect.a), groups.index(effect.b)
            personal = self._between_people[name].interval(draws, a, b)
            standing = (
                "clear" if is_clear(dict(zip(COLUMNS, personal, strict=True))) else "overstated"
            )
        elif name == "alpha" and confound.may_mimic(self.model, self.fitted.design, effect.kind):
            standing = "unchecked"
            if after := self.verdict(effect):
                personal, standing = [after[column] for column in COLUMNS], after["standing"]
        return [*personal, standing if is_clear(found) else "unclear"]

    def verdict(self, effect: Effect) -> dict[str, Any]:
        """What the check with personal sizes says of an effect in α. Empty if none covers it."""
        if self.check is None or effect.key not in self._checked:
            return {}
        draws, link = self._checked[effect.key]
        chains = link.reshape(self.check.sizes["chain"], -1)
        in_fit = summarise(effect.draws["alpha"])
        return verdict(draws, chains, self.check.attrs["divergences"], in_fit)

    def alpha_robustness(self, effects: Iterable[Effect]) -> pd.DataFrame:
        """The check of each group's difference in α from the reference, with the groups' κ."""
        if self.check is None:
            return pd.DataFrame()
        reference, kappa = self.fitted.design.groups[self.reference], self.check["kappa"]
        return pd.DataFrame(
            {"a": e.a, "b": e.b}
            | self.verdict(e)
            | {f"kappa_{k}": np.median(kappa.sel(group=g)) for k, g in [("a", e.a), ("b", e.b)]}
            for e in effects
            if e.kind == "contrast" and e.b == reference
        )

    @cached_property
    def _checked(self) -> dict[Key, tuple[Floats, Floats]]:
        """Each effect in α with personal sizes: as it is reported, and on the logit scale."""
        assert self.check is not None
        fitted, scales = self.fitted, (False, True)
        if set(confound.kept_variables(fitted)) <= set(self.check):
            people = (MedianParameters(fitted, self.check, linked) for linked in scales)
            found = [list(all_effects(one, self.reference, self.baseline)) for one in people]
        else:
            # A check that was stored with only the groups' α covers only their differences.
            plain = replace(fitted.model.predictor, covariates=False)
            fitted = replace(fitted, model=replace(fitted.model, predictor=plain))
            people = (MedianParameters(fitted, self.check, linked) for linked in scales)
            pairs = group_pairs(fitted.design, self.reference)
            found = [list(contrast_effects(one, pairs)) for one in people]
        return {a.key: (a.draws["alpha"], b.draws["alpha"]) for a, b in zip(*found, strict=True)}

    @cached_property
    def _between_people(self) -> dict[str, BetweenPeople]:
        if len(self.fitted.design.groups) < 2 or len(flat(self.posterior["lambda"])) < 2:
            return {}
        names = self.fitted.model.without_people
        return {name: BetweenPeople.of(self.fitted, self.posterior, name) for name in names}


def verdict(
    draws: Floats, link: Floats, divergences: int, in_fit: Mapping[str, Any]
) -> dict[str, Any]:
    """An effect in α with personal sizes, beside the interval that the main fit gave.

    `link` is the effect on the logit scale, as chains × draws.
    """
    after = summarise(draws)
    ess, z = float(az.ess(link, method="bulk")), abs(link.mean()) / link.std()
    survives = bool(min(after[end] * in_fit["mean"] for end in ("lower", "upper")) > 0)
    # Within two Monte Carlo errors of where the interval would touch zero.
    is_borderline = bool(abs(z - 1.96) < 2 * np.sqrt((1 + z**2 / 2) / ess))
    is_reliable = is_roughly_mixed(link, divergences)
    standing = "clear" if survives and not is_borderline else "doubted"
    standing = standing if is_reliable else "unchecked"
    return (
        after
        | {"p_direction": probability_of_direction(draws), "mean_in_fit": in_fit["mean"]}
        | {"was_clear": is_clear(in_fit), "survives": survives}
        | {"borderline": is_borderline, "reliable": is_reliable}
        | {"standing": standing if is_clear(in_fit) else "unclear"}
    )
