"""The list models' part in a comparison: which to try, folds by person, and held-out scores."""

import numpy as np
import pandas as pd

from ...data import Lists
from ...data.arrays import Integers
from ...inference.result import ListFit
from ...models import Swirl
from ...models.folds import Fold
from ...models.lists.foraging.waits import padded_onsets, wait_bounds
from ...models.lists.new_people import Evidence, Newcomers, evidence
from ...models.lists.predict import Predictions
from ...models.lists.preparation import default_similarity
from ...models.lists.swirl import predictions
from ...models.lists.terms.waits import Waits
from .checks import STATISTICS, predictive_checks
from .wait_baseline import baseline

DRAWS = 200
# A full network of more items than this takes too long to include unasked.
MOST_NETWORK_ITEMS = 700
PARTS = {"items": "Items", "lengths": "Lengths"}
CHECK_NAMES = STATISTICS


def usual_models(lists: Lists) -> list[str]:
    """The presets that these lists can tell apart. Foraging takes longer, and must be named."""
    known = lists.similarity.table if lists.similarity else default_similarity(lists)
    allowed = dict.fromkeys(["independent", "swirl", "hierarchical"], True)
    allowed["personal"] = len(lists) >= 1.5 * len(lists.subjects)
    allowed["runs"] = known is not None
    allowed["network"] = len(lists.items) <= MOST_NETWORK_ITEMS
    return [name for name, is_allowed in allowed.items() if is_allowed]


def preset(name: str) -> Swirl:
    return Swirl.preset(name)


def share(models: list[Swirl], lists: Lists) -> list[Lists]:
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
    of their items given those."""
    fitted = predictions(fit.model, fit.data).without(fold.held_out)
    design, lists = (
        fitted.design.take(fold.held_out),
        fit.data.take(fold.held_out, keep_vocabulary=True),
    )
    found = evidence_of(fit, fitted, Newcomers(lists.padded(), design), design.group_index, DRAWS)
    columns = {
        "unit": design.subjects,
        "responses": np.bincount(design.subject_index, lists.lengths),
    }
    of_lengths = found.log_predictive(words=False)
    columns |= {"items": found.log_predictive() - of_lengths, "lengths": of_lengths}
    table = pd.DataFrame(columns).astype({"responses": int})
    return (
        table.join(_of_waits(fit, fitted, fold, table["items"]))
        if fitted.model.term(Waits)
        else table
    )


def _of_waits(fit: ListFit, fitted: Predictions, fold: Fold, of_words: pd.Series) -> pd.DataFrame:
    """For each held-out person: their known waits between words, the log probability of those given
    the words, and the same under a log-normal of their own."""
    lists, design = fit.data, fitted.design
    bounds = wait_bounds(padded_onsets(lists), lists.lengths, None)
    bounds[:, 0] = -np.inf, np.inf
    own = design.take(fold.held_out)
    said = lists.take(fold.held_out, keep_vocabulary=True).padded()
    people = Newcomers(said, own, waits=bounds[fold.held_out, : said.shape[1] + 1])
    both = evidence_of(fit, fitted, people, own.group_index, DRAWS).log_predictive()
    owner, position = np.nonzero(bounds[..., 1] < np.inf)
    person, held_out = design.subject_index[owner], pd.unique(design.subject_index[fold.held_out])
    plain = baseline(bounds[owner, position], person, fold.held_out[owner])
    counts = np.bincount(person, minlength=len(design.subjects))[held_out]
    columns = {"waits": counts, "times": (both - of_words) * (counts > 0)}
    return pd.DataFrame(
        columns | {"times_baseline": plain.reindex(held_out, fill_value=0).to_numpy()}
    )


def evidence_of(
    fit: ListFit, fitted: Predictions, people: Newcomers, group: Integers, draws: int
) -> Evidence:
    """From up to so many of the fit's draws, by its seed."""
    chosen = fit.spaced_draws(
        min(draws, fit.posterior.sizes["chain"] * fit.posterior.sizes["draw"])
    )
    return evidence(fitted, chosen, people, group, np.random.default_rng([fit.seed, 6]))


def checks(fit: ListFit) -> pd.DataFrame:
    return predictive_checks(fit, by_group=False).drop(columns="group")
