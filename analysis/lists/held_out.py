"""The list models' part in a comparison: which to try, folds by person, and held-out scores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data import Lists
from ...inference.result import ListFit, draws_up_to
from ...models import Swirl
from ...models.folds import Fold
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.onsets import padded_onsets, wait_bounds
from ...models.lists.families.foraging.waits import Waits
from ...models.lists.prediction.new_people import Evidence, evidence
from ...models.lists.prediction.new_words import Newcomers
from ...models.lists.prediction.open_vocabulary import by_category, log_probabilities
from ...models.lists.prediction.predict import Predictions
from .checks import STATISTICS, predictive_checks
from .wait_baseline import baseline

DRAWS = 200
# A full network of more items than this takes too long to include unasked.
MOST_NETWORK_ITEMS = 700
PARTS = {"items": "Which words", "lengths": "How many words"}
CHECK_NAMES = STATISTICS


def usual_models(lists: Lists) -> list[str]:
    """The presets that these lists can tell apart. Foraging takes longer, and must be named."""
    allowed = dict.fromkeys(["independent", "swirl", "hierarchical"], True)
    allowed["personal"] = len(lists) >= 1.5 * len(lists.subjects)
    allowed["runs"] = lists.similarity is None or lists.similarity.table is not None
    allowed["network"] = len(lists.items) <= MOST_NETWORK_ITEMS
    return [name for name, is_allowed in allowed.items() if is_allowed]


def preset(name: str) -> Swirl:
    return Swirl.preset(name, by_group=True)


def prepare_together(models: list[Swirl], lists: Lists) -> list[Lists]:
    """The lists that every model can use, so that all have one vocabulary and the same people."""
    for model in models:
        lists = model.prepare(lists)
    for model in models:
        predictions(model, lists, "score held-out people")
    return [lists] * len(models)


def units(lists: Lists, folds: int) -> tuple[pd.Series, pd.Series, str]:
    return lists.table["subject"], lists.table["group"], "people"


def score(fit: ListFit, fold: Fold, unit: pd.Series) -> pd.DataFrame:
    """For each held-out person: their responses, and the log probability of their lengths, and
    of their items given those. A fold with its training vocabulary also counts their new words."""
    fitted, lists, people = held_out(fit, fold)
    design = people.design
    found = _evidence(fit, fitted, replace(people, waits=None))
    responses = np.bincount(design.subject_index, lists.lengths).astype(int)
    table = pd.DataFrame({"unit": design.subjects, "responses": responses})
    of_lengths = found.log_predictive(words=False)
    table["items"], table["lengths"] = found.log_predictive() - of_lengths, of_lengths
    if fitted.model.term(Waits):
        table = table.join(_of_waits(fit, fitted, fold, people, table["items"]))
    if fold.training_vocabulary:
        new = people.new_words_in(lists, len(lists.items))
        rules = by_category(fitted.lists, fitted.design, fit.model.language, fit.model.prior_from)
        new["log_p"] = log_probabilities(rules, new) + np.log(new["alternatives"].astype(float))
        each = new.groupby("subject")["log_p"].agg(["sum", "size"])
        each = each.reindex(design.subjects, fill_value=0)
        table["items"] += each["sum"].to_numpy()
        table["new_words"] = each["size"].to_numpy()
    return table


def held_out(fit: ListFit, fold: Fold) -> tuple[Predictions, Lists, Newcomers]:
    """What the fold's fit predicts, and the people whom it did not see."""
    fitted = predictions(fit.model, fit.data).without(fold.held_out)
    lists = fit.data.take(fold.held_out, keep_vocabulary=True)
    design = fitted.design.take(fold.held_out)
    if fold.training_vocabulary:
        return fitted, lists, Newcomers.of(fitted, lists, design)
    return fitted, lists, Newcomers(lists.padded(), design)


def _evidence(fit: ListFit, fitted: Predictions, people: Newcomers) -> Evidence:
    draws, rng = draws_up_to(fit.posterior, DRAWS), np.random.default_rng([fit.seed, 6])
    return evidence(fitted, draws, people, rng)


def _of_waits(
    fit: ListFit, fitted: Predictions, fold: Fold, people: Newcomers, of_words: pd.Series
) -> pd.DataFrame:
    """For each held-out person: their known waits between words, the log probability of those given
    the words, and the same under a log-normal of their own."""
    lists, design = fit.data, fitted.design
    bounds = wait_bounds(padded_onsets(lists), lists.lengths, None)
    bounds[:, 0] = -np.inf, np.inf
    people = replace(people, waits=bounds[fold.held_out, : people.padded.shape[1] + 1])
    both = _evidence(fit, fitted, people).log_predictive()
    owner, position = np.nonzero(bounds[..., 1] < np.inf)
    person, scored = design.subject_index[owner], pd.unique(design.subject_index[fold.held_out])
    plain = baseline(bounds[owner, position], person, fold.held_out[owner])
    counts = np.bincount(person, minlength=len(design.subjects))[scored]
    columns = {"waits": counts, "times": (both - of_words) * (counts > 0)}
    return pd.DataFrame(
        columns | {"times_baseline": plain.reindex(scored, fill_value=0).to_numpy()}
    )


def checks(fit: ListFit) -> pd.DataFrame:
    return predictive_checks(fit, by_group=False).drop(columns=["group", "category"])
