"""The list models' part in a comparison: which to try, folds by person, and held-out scores."""

import numpy as np
import pandas as pd

from ...data import Lists
from ...inference import Fit
from ...models import Swirl
from ...models.folds import Fold
from ...models.lists.preparation import default_similarity
from .checks import STATISTICS, predictive_checks
from .new_people import Newcomers, evidence

DRAWS = 200
# A full network of more items than this takes too long to include unasked.
MOST_NETWORK_ITEMS = 700
PARTS = {"items": "Items", "lengths": "Lengths"}
CHECK_NAMES = STATISTICS


def usual_models(lists: Lists) -> list[str]:
    """The presets that these lists can tell apart."""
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
    return [lists] * len(models)


def units(lists: Lists, folds: int) -> tuple[pd.Series, pd.Series, str]:
    return lists.table["subject"], lists.table["group"], "people"


def score(fit: Fit, fold: Fold, unit: pd.Series) -> pd.DataFrame:
    """For each held-out person: their responses, and the log probability of items and lengths."""
    design = fit.model.design(fit.data).take(fold.held_out)
    lists = fit.data.take(fold.held_out, keep_vocabulary=True)
    people = Newcomers(lists.padded(), design, fit.data.emptied(fold.held_out))
    found = evidence(fit, people, design.group_index, DRAWS)
    columns = {
        "unit": design.subjects,
        "responses": np.bincount(design.subject_index, lists.lengths),
    }
    columns |= {"items": found.log_predictive("alpha"), "lengths": found.log_predictive("lambda")}
    return pd.DataFrame(columns).astype({"responses": int})


def checks(fit: Fit) -> pd.DataFrame:
    return predictive_checks(fit, by_group=False).drop(columns="group")
