"""Posterior and prior predictive checks of the response model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Integers
from ...data.choices.poles import Poles
from ...inference.result import ChoiceFit
from ...models.choices.design import QuestionDesign
from ...models.choices.predictive import Responder, responders
from ...models.choices.preparation import why_no_places
from ..intervals import TAILS

SIMULATED_STUDIES, PRIOR_STUDIES = 200, 100
_STATISTICS = {
    "top": "Picks for {positive} of the item with the highest utility",
    "bottom": "Picks for {negative} of the item with the lowest utility",
    "contrary": "First picks of the least likely item",
    "first_shown": "First picks of the item listed first",
    "agreement": "Agreement between repeats of one question",
    "positive": "Labels that say {positive}",
    "labels_agree": "Labels with the sign of the utility",
}
# For each way in which a check can fail, the terms that could mend it, the likeliest first.
REMEDIES = {
    ("top", "above"): ["worst-scale", "lapses", "item-effects"],
    ("top", "below"): ["worst-scale", "annotators"],
    ("bottom", "above"): ["worst-scale", "lapses", "item-effects"],
    ("bottom", "below"): ["worst-scale", "annotators"],
    ("contrary", "above"): ["lapses", "worst-scale", "annotators", "tastes"],
    ("contrary", "below"): ["worst-scale"],
    ("first_shown", "above"): ["position-bias"],
    ("first_shown", "below"): ["position-bias"],
    ("agreement", "above"): ["item-effects", "worst-scale", "position-bias", "lapses"],
    ("agreement", "below"): ["worst-scale", "annotators", "tastes"],
    ("positive", "above"): ["annotators"],
    ("positive", "below"): ["annotators"],
    ("labels_agree", "above"): ["lapses", "annotators"],
    ("labels_agree", "below"): ["annotators", "item-effects"],
}


def check_names(poles: Poles) -> dict[str, str]:
    high, low = (f"“{name}”" for name in poles)
    return {name: text.format(positive=high, negative=low) for name, text in _STATISTICS.items()}


@dataclass(frozen=True)
class RepeatedQuestions:
    """`number` is shared by questions that show the same set and start at the same end.

    `shown` is the same whoever is asked, which a model's own design need not be.
    """

    number: Integers
    shown: Integers

    @classmethod
    def of(cls, design: QuestionDesign) -> "RepeatedQuestions":
        key = np.column_stack([np.sort(design.shown, axis=1), design.signs[:, 0]])
        return cls(np.unique(key, axis=0, return_inverse=True)[1], design.shown)

    def agreement(self, first_picks: Integers) -> Floats:
        """For each repeated question, the share of its repeats that had the same first pick."""
        picked = self.shown[np.arange(len(first_picks)), first_picks]
        _, place, alike = np.unique(
            self.number * (self.shown.max() + 1) + picked, return_inverse=True, return_counts=True
        )
        others = np.bincount(self.number)[self.number] - 1
        return np.asarray((alike[place] - 1)[others > 0] / others[others > 0])


def _shares(
    responder: Responder, repeats: RepeatedQuestions, picks: Integers, labels: Integers
) -> dict[str, float]:
    """Each statistic that these answers have. It is the share of some yes-or-no outcomes."""
    design = responder.design
    found: dict[str, np.ndarray] = {"positive": labels}
    found["labels_agree"] = (responder.utility[design.label_alternative] > 0) == labels
    if len(picks):
        utility = np.append(responder.utility, 0.0)[design.shown]
        highest = np.where(design.shown >= 0, utility, -np.inf).argmax(axis=1)
        lowest = np.where(design.shown >= 0, utility, np.inf).argmin(axis=1)
        for name, sign, extreme in [("top", 1, highest), ("bottom", -1, lowest)]:
            is_asked = design.signs == sign
            picked = picks[np.arange(len(picks)), is_asked.argmax(axis=1)]
            found[name] = (picked == extreme)[is_asked.any(axis=1)]
        found["contrary"] = picks[:, 0] == np.where(design.signs[:, 0] > 0, lowest, highest)
        found["first_shown"] = picks[:, 0] == 0
        found["agreement"] = repeats.agreement(picks[:, 0])
    return {name: float(np.mean(outcomes)) for name, outcomes in found.items() if len(outcomes)}


def predictive_checks(fit: ChoiceFit, draws: int = SIMULATED_STUDIES) -> pd.DataFrame:
    """Each share in the data, and the middle 95% of it in studies simulated from the fit.

    Most depend on the utilities, so the data and the simulation are compared draw by draw.
    """
    design, rng = QuestionDesign.of(fit.data), np.random.default_rng([fit.seed, 1])
    repeats, seen, gaps = RepeatedQuestions.of(design), [], []
    for one in responders(fit.model, fit.data, fit.spaced_draws(draws)):
        seen.append(pd.Series(_shares(one, repeats, design.picks, design.label_value)))
        gaps.append(pd.Series(_shares(one, repeats, *one.draw(rng))) - seen[-1])
    observed, gap = pd.DataFrame(seen).mean(), pd.DataFrame(gaps)
    lower, upper = (gap.quantile(tail) for tail in TAILS)
    table = pd.DataFrame({"mean": gap.mean(), "lower": lower, "upper": upper}).add(observed, axis=0)
    # A gap from one draw, added to the mean over all, can leave the range of a share.
    table = table.clip(0, 1)
    table.insert(0, "observed", observed)
    table["misfit"] = np.select([upper < 0, lower > 0], ["above", "below"], "")
    return table.loc[[name for name in _STATISTICS if name in observed]].reset_index(
        names="statistic"
    )


def terms_to_try(fit: ChoiceFit, checks: pd.DataFrame) -> list[str]:
    """For each check, the likeliest term to mend it that the fit lacks and could have, if any."""
    answers, model, design = fit.data, fit.model, QuestionDesign.of(fit.data)
    used = model.priors_for(answers)
    is_named = len(answers.subjects) > 1 and all(answer.annotator for answer in answers)
    is_open = {
        "worst-scale": not model.worst_scale and design.has_both_ends,
        "position-bias": not model.position_bias and not why_no_places(answers),
        "lapses": not model.lapses,
        "annotators": is_named and not model.annotators,
        "tastes": is_named and "tau_taste" not in used and design.shows_people_items_again,
        "item-effects": "sigma_item" not in used,
    }
    return [
        next((term for term in REMEDIES.get(failure, ()) if is_open[term]), "")
        for failure in zip(checks["statistic"], checks["misfit"], strict=True)
    ]


def prior_predictions(fit: ChoiceFit) -> pd.DataFrame:
    """How consistent the priors alone expect answers to be: the median and the middle 95%."""
    design, rng = QuestionDesign.of(fit.data), np.random.default_rng([fit.seed, 2])
    prior = fit.prior_predictive(PRIOR_STUDIES, responses=False)["prior"].to_dataset()
    repeats = RepeatedQuestions.of(design)
    shares = pd.DataFrame(
        _shares(one, repeats, *one.draw(rng)) for one in responders(fit.model, fit.data, prior)
    )
    table = shares.filter(["top", "bottom", "positive", "labels_agree"]).quantile([0.5, *TAILS]).T
    return table.set_axis(["median", "lower", "upper"], axis=1).reset_index(names="statistic")
