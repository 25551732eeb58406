"""Every number that a report of the response model shows, computed once."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ...data import Answers
from ...data.files import records
from ...inference.result import ChoiceFit
from ...models import ResponseModel
from ...models.choices.annotator_parameters import PARAMETERS
from ...models.choices.design import QuestionDesign
from ...models.choices.slots import SLOTS
from ...models.choices.study import ChoiceStudy
from ..intervals import flat, summarise
from ..overview import overview
from ..sensitivity import power_scalings
from . import checks, estimates, groups
from .split_half import answers_needed, check_reliability, split_half

# These are shown on their own scale, not their prior's.
NATURAL = {one.linked: one for one in PARAMETERS if one.prior is not None}
OPTIONAL_TABLES = (
    "item_differences",
    "contrasts",
    "annotator_slopes",
    "position_bias",
    "answers_needed",
)


def check_questions(
    model: ResponseModel, answers: Answers, reference: str | None, reliability: float | None
) -> None:
    """Raise now what the report would raise after the fit."""
    check_reliability(reliability)
    groups.pairs(ChoiceStudy.of(model, answers), reference)


class ChoiceResults:
    def __init__(
        self, fit: ChoiceFit, reference: str | None = None, reliability: float | None = None
    ) -> None:
        check_questions(fit.model, fit.data, reference, reliability)
        self.fit, self.answers, self.design = fit, fit.data, QuestionDesign.of(fit.data)
        self.study = ChoiceStudy.of(fit.model, fit.data)
        self.priors, self.target = self.study.priors, reliability
        self.has_item_terms = bool(self.priors.keys() & {"sigma", "sigma_item"})
        self.contrasts = groups.annotator_contrasts(fit, reference)
        has_differences = "sigma_group_item" in self.priors
        self.item_differences = (
            groups.item_differences(fit, reference) if has_differences else pd.DataFrame()
        )
        self.annotator_slopes = groups.annotator_slopes(fit)
        self.utilities = estimates.utilities(fit)
        self.predictions = estimates.predict_valence(fit) if fit.data.vectors else pd.DataFrame()
        self.slopes = estimates.attribute_slopes(fit)
        self.annotators = estimates.annotators(fit)
        self.position_bias = estimates.position_biases(fit)
        self.scales = pd.DataFrame(
            self._scale(name) for name in self.priors if fit.posterior[name].ndim == 2
        )
        self.split_half = split_half(fit.data, fit.seed) if self.has_item_terms else None
        self.answers_needed = answers_needed(self.split_half, reliability)
        self.checks = checks.predictive_checks(fit)
        self.checks["term_to_try"] = checks.terms_to_try(fit, self.checks)
        has_priors = fit.model.has_proper_priors
        self.prior_predictions = checks.prior_predictions(fit) if has_priors else pd.DataFrame()
        self.sensitivity = self._sensitivity()

    def _scale(self, name: str) -> dict[str, Any]:
        about = {"parameter": name, "meaning": SLOTS[name].meaning}
        if one := NATURAL.get(name):
            about = {"parameter": one.name, "meaning": one.topic}
        draws = flat(self.fit.posterior[about["parameter"]])
        return about | summarise(draws if np.ptp(draws) else draws[:1])

    def _sensitivity(self) -> pd.DataFrame:
        """How far utilities and slopes move under other priors: the median and the largest."""
        # The closed form has no draws of the scales to reweight, and ep too few distinct ones.
        scalings = {} if self.fit.method in ("closed-form", "ep") else power_scalings(self.fit)
        rows = []
        for name, draws in self._findings_draws().items():
            draws = draws.reshape(len(draws), -1)
            for priors, scaling in scalings.items():
                moved = np.abs(scaling.weights @ draws - draws.mean(axis=0))
                shifts = moved / np.maximum(draws.std(axis=0), 1e-12)
                rows.append((name, priors, np.median(shifts), shifts.max(), scaling.is_reliable))
        columns = ["parameter", "priors", "median_shift_in_sd", "largest_shift_in_sd", "reliable"]
        return pd.DataFrame(rows, columns=columns)

    def _findings_draws(self) -> dict[str, np.ndarray]:
        """The utilities, slopes and optional terms, and the groups' differences in utility."""
        posterior = self.fit.posterior
        found = {"utilities": flat(posterior["utility"])} if self.has_item_terms else {}
        found |= estimates.slope_draws(self.fit)
        terms = "worst_scale", "lapse", "position_bias"
        found |= {name: flat(posterior[name]) for name in terms if name in posterior}
        if "group_utility" in posterior:
            found["item_differences"] = np.diff(flat(posterior["group_utility"]), axis=1)
        return found

    def _with_poles(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that travels alone must still say which way its numbers run."""
        if table.empty or not (poles := self.answers.poles).are_named:
            return table
        return table.assign(high_means=poles.positive, low_means=poles.negative)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, by the names of their CSV files. Those that do not apply are empty."""
        dropped = [(row, cause) for cause, rows in self.answers.dropped.items() for row in rows]
        return {
            "utilities": self._with_poles(self.utilities),
            "predictions": self._with_poles(self.predictions),
            "slopes": self.slopes,
            "annotators": self.annotators,
            **{name: getattr(self, name) for name in OPTIONAL_TABLES},
            "scales": self.scales,
            "checks": self.checks,
            "sensitivity": self.sensitivity,
            "dropped_rows": pd.DataFrame(sorted(dropped), columns=["row", "cause"]),
        }

    def to_json(self) -> dict[str, Any]:
        named = ("predictions", "slopes", "scales", "checks", *OPTIONAL_TABLES)
        return (
            overview(self.fit)
            | {"dropped": {cause: len(rows) for cause, rows in self.answers.dropped.items()}}
            | {"poles": self.answers.poles._asdict()}
            | {"utilities": self.utilities.set_index("item")["mean"].to_dict()}
            | {"intervals": records(self.utilities), "annotators": records(self.annotators)}
            | {"split_half": self.split_half and asdict(self.split_half)}
            | {name: records(getattr(self, name)) for name in named}
        )
