"""Simulation-based calibration (Talts et al., 2018; Modrák et al., 2025), at small sizes.

Draw parameters from the priors, simulate data, and fit them. If the fit is right, the truth's rank
among the posterior's draws is uniform. Lists keep their full vocabulary, said or not: dropping the
unsaid items would be another model.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from ...data import Answers, Lists, read_answers, read_lists
from ...inference.built_model import BuiltModel
from ...inference.diagnostics import reported
from ...inference.forecast import Cost
from ...inference.replicates import Outcome, draw_posterior, has_converged, short_settings
from ...inference.result import spaced_draws
from ...models import Question, ResponseModel, Swirl
from ...models.backend.density import prior_draws
from ...models.choices.annotator import ModelAnnotator
from ...models.draws import each_draw
from ..intervals import flat

WRONG = "swirl, half of the lists counted twice"
LOG_LIKELIHOOD = "log-likelihood"
RANKED_DRAWS = 99
GROUPS, PEOPLE, LISTS_EACH, ITEMS = 2, 12, 2, 12
ANNOTATORS, QUESTIONS = 4, {"select": 32, "label": 16, "rank": 8}
_TERMS = dict.fromkeys(["worst_scale", "position_bias", "lapses"], True)
RESPONSE_MODELS: dict[str, dict[str, Any]] = {
    "response": {},
    "annotators": {"annotators": True},
    "terms": _TERMS,
    "annotator-terms": _TERMS | {"annotators": True},
    "groups": {"formula": "group + age", "tastes": True},
}
# The defaults would often draw lists far longer than this vocabulary, or too short to tell from.
NARROWER = {"log_lambda": "Normal(2, 0.3)", "tau_lambda": "HalfNormal(0.2)"}
NARROWER |= {"log_kappa": "Normal(3, 0.7)", "eta": "Normal(0, 1.5)", "tau_eta": "HalfNormal(1)"}
NARROWER |= {"log_speed": "Normal(3.5, 0.2)", "tau_speed": "HalfNormal(0.2)"}
NARROWER |= dict.fromkeys(["slowing", "depletion"], "Normal(0.2, 0.1)")
NARROWER |= {"log_first_latency": "Normal(0.3, 0.2)"}
TIME_LIMIT = 25
PRIORS_AT_ONCE = 50
# What the diagnostics would tell a user to do with a short run that did not converge.
SECOND_RUN = {"tune": 600, "draws": 1500, "target_accept": 0.98}


@dataclass(frozen=True)
class Trial:
    model: str
    method: str
    replicate: int
    seed: int


def ranks(trial: Trial) -> Outcome:
    """A row for the first element of each parameter, and one for the log-likelihood."""
    name = "swirl" if trial.model == WRONG else trial.model
    model, template = _setting(name)
    batch, place = divmod(trial.replicate, PRIORS_AT_ONCE)
    truth = _prior_draws(name, trial.seed, batch).isel(draw=[place])
    rng = np.random.default_rng([trial.seed, 3, trial.replicate])
    data: Any
    if isinstance(model, Swirl):
        data = _simulate_lists(model, template, truth, rng, trial.model == WRONG)
    else:
        data = _simulate_answers(model, template, truth, rng)

    built, seed = BuiltModel(model, data), int(rng.integers(2**31))
    for settings in [{}, SECOND_RUN] if trial.method == "nuts" else [{}]:
        posterior = draw_posterior(
            built, trial.method, seed, short_settings(trial.method, settings)
        )
        names = [str(name) for name in reported(posterior, built.model) if name in truth]
        # With times, λ only describes the lengths, and has no true value.
        names = [name for name in names if not ("speed" in truth and name.endswith("lambda"))]
        if converged := has_converged(posterior, (_first(posterior[name]) for name in names)):
            break

    few = spaced_draws(posterior, RANKED_DRAWS)
    pairs = {name: (_first(few[name])[0], _first(truth[name]).item()) for name in names}
    true_density = float(_log_likelihood(model, data, truth)[0])
    pairs[LOG_LIKELIHOOD] = _log_likelihood(model, data, few), true_density
    rows = (
        {"quantity": name, "rank": int((values < true).sum()), "nudge": rng.random()}
        | {"run_again": settings is SECOND_RUN}
        for name, (values, true) in pairs.items()
    )
    return Outcome.of(rows, converged)


@cache
def cost(model: str, method: str) -> Cost:
    built = BuiltModel(*_setting("swirl" if model == WRONG else model))
    return Cost.of(built, method, short_settings(method, {}))


def _first(values: xr.DataArray) -> Any:
    return values.to_numpy().reshape(*values.shape[:2], -1)[..., 0]


def uniformity(rows: pd.DataFrame) -> dict[str, Any]:
    """Of one quantity's ranks: how often the truth lay in the central intervals, and a p-value.

    Cramér and von Mises's test sees a shift in the ranks, and in the folded ranks a wrong width.
    """
    # The nudge spreads each rank over its own cell, so that the tests' null is exact.
    level = (rows["rank"] + rows["nudge"]).to_numpy() / (RANKED_DRAWS + 1)
    folded = np.abs(2 * level - 1)
    p = min(stats.cramervonmises(values, "uniform").pvalue for values in (level, folded))
    covered = {f"coverage_{mass}": (folded < mass / 100).mean() for mass in (50, 95)}
    return covered | {"p": float(np.clip(2 * p, 0, 1))}


@cache
def _setting(name: str) -> tuple[Any, Any]:
    """The model, and data of the right shape."""
    rng = np.random.default_rng(0)
    words = [f"item{k:02}" for k in range(ITEMS)]
    vectors = dict(zip(words, rng.normal(size=(ITEMS, 3)), strict=True))
    if name in RESPONSE_MODELS:
        answers = [
            replace(question.answer(rng.normal(size=len(question.items))), annotator=who)
            for who, question in _questions(tuple(words))
        ]
        response = ResponseModel(item_effects=True, **RESPONSE_MODELS[name])
        people = pd.DataFrame(
            {"id": sorted({one.annotator for one in answers}), "group": list("abab")}
        )
        groups = people.assign(age=[20, 35, 60, 50]) if response.by_group else None
        return response, read_answers(answers, vectors=vectors, groups=groups)
    rows = [
        (f"S{person:02}", f"group {person % GROUPS + 1}", trial, word)
        for trial, person, word in product(range(LISTS_EACH), range(PEOPLE), words)
    ]
    lists = read_lists(
        pd.DataFrame(rows, columns=["subject", "group", "trial", "item"]), as_written=True
    )
    model = Swirl.preset(name)
    model = model.with_priors(**{key: prior for key, prior in NARROWER.items() if model.uses(key)})
    lists = lists.with_similarity(vectors)
    if name == "foraging":
        model = replace(model, cues="matrix", time_limit=TIME_LIMIT)
        lists = model.prepare(replace(lists, times=np.asarray(lists.positions + 1, float)))
    return model, lists


def _questions(words: tuple[str, ...]) -> Iterator[tuple[str, Question]]:
    rng = np.random.default_rng(1)
    for kind, count in QUESTIONS.items():
        for k in range(count):
            shown = rng.choice(words, 1 if kind == "label" else 4, replace=False).tolist()
            yield f"A{k // 2 % ANNOTATORS}", Question(kind, tuple(shown), k % 2 == 0)  # type: ignore[arg-type]


@cache
def _prior_draws(name: str, seed: int, batch: int) -> xr.Dataset:
    specification, template = _setting(name)
    model = specification.build(template)
    names = [one.name for one in model.unobserved_RVs if not one.name.endswith("_z")]
    names += ["taste_z"] if "taste_z" in model.named_vars else []
    return prior_draws(model, PRIORS_AT_ONCE, np.random.default_rng([seed, 4, batch]), names)


def _simulate_lists(
    model: Swirl, template: Lists, truth: xr.Dataset, rng: np.random.Generator, is_wrong: bool
) -> Lists:
    study = next(each_draw(model.simulate(template, truth, rng, True)))
    rows = np.arange(len(template)) // (2 if is_wrong else 1)
    said = study["responses"][rows].astype(np.int64)
    times = study["onsets"][said >= 0] if "onsets" in study else template.times
    return replace(template, codes=said[said >= 0], lengths=(said >= 0).sum(axis=1), times=times)


def _simulate_answers(
    model: ResponseModel, template: Answers, truth: xr.Dataset, rng: np.random.Generator
) -> Answers:
    true, people = next(each_draw(truth)), {}
    for k, name in enumerate(template.subjects):
        own = true["utility"]
        if model.by_group:
            own = true["group_utility"][template.groups.index(template.group_of[name])]
            # Every annotator is shown every item, so the tastes fill a table.
            own = own + true["tau_taste"] * true["taste_z"].reshape(ANNOTATORS, ITEMS)[k]
        if model.annotators:
            own = true["sensitivity"][k] * (own - true["threshold"][k])
        terms: dict[str, Any] = {
            term: true[f"subject_{term}"][k] if model.annotators else true[term]
            for term in ("worst_scale", "lapse", "position_bias")
            if term in true
        }
        utilities = dict(zip(template.items, own, strict=True))
        people[name] = ModelAnnotator(
            utilities, rng, float(true["label_scale"]), float(true["lean"]), **terms
        )
    asked = _questions(template.items)
    answers = tuple(replace(people[who](question), annotator=who) for who, question in asked)
    return replace(template, answers=answers)


def _log_likelihood(model: Any, data: Any, draws: xr.Dataset) -> Any:
    parts = model.log_likelihood(data, draws)
    parts = parts.drop_vars(["length"] if "waits" in parts else [])
    return sum(flat(part).sum(axis=1) for part in parts.values())
