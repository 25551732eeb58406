"""The response model's part in a comparison: which forms to try, folds, and held-out scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from ...data import Answers, SwirlError
from ...data.arrays import Floats
from ...data.choices.poles import Poles
from ...inference.choices.gaussian import normal_points
from ...inference.result import ChoiceFit, draws_up_to
from ...models import ResponseModel
from ...models.choices.annotator_parameters import expected
from ...models.choices.predictive import Responder
from ...models.choices.preparation import with_people
from ...models.choices.study import ChoiceStudy
from ...models.draws import each_draw
from ...models.folds import Fold
from ...models.parameters import LINKS
from .checks import check_names, predictive_checks

DRAWS = 100
# How many values of a new annotator's parameters are tried: at each draw, and at a point estimate.
VALUES_PER_DRAW, VALUES_AT_POINT = 128, 1024
# With a point estimate, new annotators' tastes are drawn from their prior this many times.
TASTES = 16
PARTS = {"items": "Answers"}
CHECK_NAMES, checks = check_names(Poles()), predictive_checks
# What describes the items, then the other terms, each with its field of `ResponseModel`.
DESCRIPTIONS = "identity", "vectors", "attributes"
TERMS = {
    "annotators": "annotators",
    "worst-scale": "worst_scale",
    "position-bias": "position_bias",
    "lapses": "lapses",
    "groups": "by_group",
}


def usual_models(answers: Answers) -> list[str]:
    names = ["identity", *(["vectors", "vectors+identity"] if answers.vectors else [])]
    if len(answers.subjects) > 1 and all(answer.annotator for answer in answers):
        names.append(f"{names[-1]}+annotators")
    return names


def preset(name: str) -> ResponseModel:
    """Terms joined by '+', such as 'vectors+annotators'. 'attributes' alone has none of them.

    A name that starts with '+' adds its terms to the model that `choices fit` has by default.
    """
    terms = {term.strip().lower().replace("_", "-") for term in name.removeprefix("+").split("+")}
    if not terms <= {*DESCRIPTIONS, *TERMS}:
        raise SwirlError(
            f"There is no model '{name}'. Join some of these by +: "
            f"{', '.join([*DESCRIPTIONS, *TERMS])}."
        )
    options: dict[str, Any] = {field: term in terms for term, field in TERMS.items()}
    if not name.startswith("+") or "identity" in terms:
        options["item_effects"] = "identity" in terms
    # Holding out whole people already guards against their tastes passing for their group's.
    return ResponseModel(
        **options, use_vectors="vectors" in terms or name.startswith("+"), tastes=False
    )


def prepare_together(models: list[ResponseModel], answers: Answers) -> list[Answers]:
    """The answers for each model. An annotator whom one model must leave out is left out of all."""
    for model in models:
        answers = with_people(model, answers)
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
    study = ChoiceStudy.of(fit.model, fit.data)
    codes, names = pd.factorize(unit[fold.held_out])
    is_new = ~np.isin(np.arange(len(fit.data.subjects)), study.who[~fold.held_out])
    has_new = fit.model.annotators and is_new.any()
    draws = list(each_draw(draws_up_to(fit.posterior, DRAWS)))
    if fit.is_point and "tau_taste" in study.priors:
        draws = list(_with_new_tastes(study, draws[0], fold, np.random.default_rng(fit.seed)))
    testing = study.design.only(fold.held_out)
    drawn = [replace(Responder.of(study, draw), design=testing) for draw in draws]
    dimensions = len(study.own_parameters)
    if "tau_position" in study.priors:
        dimensions += 2 * study.design.places
    points = 1
    if has_new:
        points = VALUES_AT_POINT if len(draws) == 1 else VALUES_PER_DRAW
    means = [[expected(one, draw, study.people) for one in study.own_parameters] for draw in draws]
    totals = []
    for point in normal_points(points, max(2, dimensions)):
        by_draw = []
        for one, draw, mean in zip(drawn, draws, means, strict=True):
            if has_new:
                new = _new_annotator(study, draw, mean, point)
                own = {
                    name: np.where(is_new, x.T, one.own[name].T).T.copy() for name, x in new.items()
                }
                one = replace(one, own=one.own | own)
            by_draw.append(one.log_probability()[fold.held_out])
        totals.append(np.bincount(codes, logsumexp(by_draw, axis=0) - np.log(len(draws))))
    log_p = logsumexp(totals, axis=0) - np.log(len(totals))
    return pd.DataFrame({"unit": names, "responses": np.bincount(codes), "items": log_p})


def _new_annotator(
    study: ChoiceStudy, draw: dict[str, Floats], means: list[Any], point: Floats
) -> dict[str, Floats]:
    """The parameters of someone whose standard departures are `point`."""
    own = {}
    for one, mean, standard in zip(study.own_parameters, means, point, strict=False):
        linked = mean + draw[f"tau_{one.name}"] * standard
        own[one.name] = np.atleast_1d(LINKS[one.link].back(linked))
    if "tau_position" in study.priors:
        departures = point[len(own) :].reshape(1, 2, -1)
        own["position_bias"] = draw["position_bias"] + draw["tau_position"] * departures
    return own


def _with_new_tastes(
    study: ChoiceStudy, point: dict[str, Floats], fold: Fold, rng: np.random.Generator
) -> Iterator[dict[str, Floats]]:
    """At a mode, the tastes that no training answer informs are zero. These are from the prior."""
    training, is_known = study.design.only(~fold.held_out), np.zeros(len(point["taste_z"]), bool)
    shown = training.shown[training.is_item]
    is_known[study.taste_of[np.concatenate([shown, training.label_alternative])]] = True
    for fresh in rng.standard_normal((TASTES, len(is_known))):
        yield point | {"taste_z": np.where(is_known, point["taste_z"], fresh)}
