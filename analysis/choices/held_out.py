"""The response model's part in a comparison: which forms to try, folds, and held-out scores."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from ...data import Answers, SwirlError
from ...inference import Fit
from ...inference.choices.gaussian import normal_points
from ...models import ResponseModel
from ...models.choices.design import Design
from ...models.choices.predictive import responders
from ...models.folds import Fold
from .checks import STATISTICS, predictive_checks

DRAWS = 200
# Sensitivities and thresholds tried for a new annotator, shared among the draws.
NEW_ANNOTATORS = 2048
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


def score(fit: Fit, fold: Fold, unit: pd.Series) -> pd.DataFrame:
    """For each held-out unit: its answers, and their log probability.

    An annotator who has no training answers gets their own parameters integrated out.
    """
    design, posterior = Design.of(fit.data), fit.posterior
    codes, names = pd.factorize(unit[fold.held_out])
    chosen = fit.spaced_draws(min(DRAWS, posterior.sizes["chain"] * posterior.sizes["draw"]))
    is_new = ~np.isin(np.arange(len(fit.data.subjects)), design.annotator_of[~fold.held_out])
    each = NEW_ANNOTATORS // chosen.sizes["draw"] if fit.model.annotators and is_new.any() else 1
    points = iter(normal_points(NEW_ANNOTATORS, 2))
    testing, totals = design.without(~fold.held_out), []
    for k, one in enumerate(responders(fit.data, chosen)):
        taus = [
            float(chosen[name][0, k]) if name in chosen else 0.0
            for name in ("tau_sensitivity", "tau_threshold")
        ]
        for _ in range(each):
            tried = replace(one, design=testing)
            if each > 1:
                log_sensitivity, threshold = taus * next(points)
                sensitivity = np.where(is_new, np.exp(log_sensitivity), one.sensitivity)
                threshold = np.where(is_new, threshold, one.threshold)
                tried = replace(tried, sensitivity=sensitivity, threshold=threshold)
            totals.append(np.bincount(codes, tried.log_probability()[fold.held_out]))
    log_p = logsumexp(totals, axis=0) - np.log(len(totals))
    return pd.DataFrame({"unit": names, "responses": np.bincount(codes), "items": log_p})


def checks(fit: Fit) -> pd.DataFrame:
    return predictive_checks(fit)
