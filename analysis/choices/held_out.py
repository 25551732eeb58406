"""The response model's part in a comparison: which forms to try, folds, and held-out scores."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from ...data import Answers, SwirlError
from ...inference.choices.gaussian import normal_points
from ...inference.result import ChoiceFit
from ...models import ResponseModel
from ...models.choices.design import Design
from ...models.choices.predictive import responders
from ...models.folds import Fold
from .checks import STATISTICS, predictive_checks

DRAWS = 100
# Sensitivities and thresholds tried for a new annotator, by whether the fit is one point.
NEW_ANNOTATORS = {True: 1024, False: 128}
PARTS = {"items": "Answers"}
CHECK_NAMES = STATISTICS
TERMS = ("identity", "vectors", "annotators")


def usual_models(answers: Answers) -> list[str]:
    names = ["identity", *(["vectors", "vectors+identity"] if answers.vectors else [])]
    is_named = len(answers.subjects) > 1 and all(answer.annotator for answer in answers)
    return names + [f"{names[-1]}+annotators"] * is_named


def preset(name: str) -> ResponseModel:
    """Terms joined by '+', such as 'vectors+annotators'. 'attributes' alone has none of them."""
    terms = set(name.split("+")) - {"attributes"}
    if not terms <= set(TERMS):
        raise SwirlError(
            f"There is no model '{name}'. Join some of these by +: {', '.join(TERMS)}."
        )
    identity, vectors, annotators = (term in terms for term in TERMS)
    return ResponseModel(item_effects=identity, use_vectors=vectors, annotators=annotators)


def share(models: list[ResponseModel], answers: Answers) -> list[Answers]:
    return [model.prepare(answers) for model in models]


def units(answers: Answers, folds: int) -> tuple[pd.Series, pd.Series, str]:
    """Annotators, where there are enough. Otherwise a set and all its repeats stay together."""
    by_person = len(answers.subjects) >= folds and all(answer.annotator for answer in answers)
    if by_person or answers.attributes:
        names = [answer.annotator if by_person else f"row {answer.row}" for answer in answers]
    else:
        names = [" | ".join(sorted(answer.shown)) for answer in answers]
    return pd.Series(names), pd.Series("", range(len(answers))), "people" if by_person else "sets"


def score(fit: ChoiceFit, fold: Fold, unit: pd.Series) -> pd.DataFrame:
    """For each held-out unit: its answers, and their log probability.

    An annotator with no training answers has their own parameters integrated out over all their
    answers together. The fit's draws are averaged answer by answer, since no few draws could
    cover the joint probability of so many.
    """
    design, posterior = Design.of(fit.data), fit.posterior
    codes, names = pd.factorize(unit[fold.held_out])
    count = min(DRAWS, posterior.sizes["chain"] * posterior.sizes["draw"])
    chosen, testing = fit.spaced_draws(count), design.without(~fold.held_out)
    drawn = [replace(one, design=testing) for one in responders(fit.data, chosen)]
    is_new = ~np.isin(np.arange(len(fit.data.subjects)), design.annotator_of[~fold.held_out])
    has_new = fit.model.annotators and is_new.any()
    taus = np.transpose(
        [
            chosen[name][0] if name in chosen else np.zeros(count)
            for name in ("tau_sensitivity", "tau_threshold")
        ]
    )
    totals = []
    for point in normal_points(NEW_ANNOTATORS[fit.is_point] if has_new else 1, 2):
        by_draw = []
        for one, (log_sensitivity, threshold) in zip(drawn, taus * point, strict=True):
            if has_new:
                sensitivity = np.where(is_new, np.exp(log_sensitivity), one.sensitivity)
                threshold = np.where(is_new, threshold, one.threshold)
                one = replace(one, sensitivity=sensitivity, threshold=threshold)
            by_draw.append(one.log_probability()[fold.held_out])
        totals.append(np.bincount(codes, logsumexp(by_draw, axis=0) - np.log(count)))
    log_p = logsumexp(totals, axis=0) - np.log(len(totals))
    return pd.DataFrame({"unit": names, "responses": np.bincount(codes), "items": log_p})


def checks(fit: ChoiceFit) -> pd.DataFrame:
    return predictive_checks(fit)
