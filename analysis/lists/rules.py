"""Rules that tell two groups apart. Each gives every person a score from a fit without them.

A score is a log likelihood ratio, or log odds at equal base rates: above 0 means the second group.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats

from ...data import Lists
from ...data.arrays import Floats, Integers
from ...inference.cross_validation import fit_folds
from ...inference.result import ListFit, draws_up_to
from ...models import Swirl
from ...models.folds import Fold
from ...models.lists.binding import predictions
from ...models.lists.prediction.new_people import evidence_in_each_group
from ...models.lists.speakers import Speakers
from ...models.lists.study import plain_urns
from .held_out import held_out

DRAWS = 1000
# Past this many people, the logistic regression leaves out a fold at a time.
MOST_LEFT_OUT_SINGLY = 300


def likelihood_ratio(lists: Lists, owner: Integers, is_second: np.ndarray) -> Floats:
    """The paper's rule: leave one person out, and fit each group's λ and α with all sizes equal."""
    padded, flat = lists.padded(), plain_urns(np.zeros((1, len(lists.items))))

    def of_items(rows: np.ndarray, gamma: float) -> float:
        who = Speakers(
            np.zeros(rows.sum(), np.int64), np.arange(rows.sum()), {"alpha": np.exp(gamma)}
        )
        return float(flat.log_probability(padded[rows], who).sum())

    def fitted(rows: np.ndarray) -> tuple[float, float]:
        gamma = -np.inf
        if lists.repeats[rows].any():
            options: Any = {"bounds": (-25, 0), "method": "bounded", "options": {"xatol": 1e-9}}
            gamma = optimize.minimize_scalar(lambda g: -of_items(rows, g), **options).x
        return lists.lengths[rows].mean(), gamma

    members = [is_second[owner] == side for side in (False, True)]
    with_everyone, scores = [fitted(rows) for rows in members], np.empty(len(is_second))
    for person, side in enumerate(is_second):
        own, estimates = owner == person, list(with_everyone)
        estimates[int(side)] = fitted(members[int(side)] & ~own)
        items = [of_items(own, gamma) for _, gamma in estimates]
        lengths = [stats.poisson.logpmf(lists.lengths[own], lam).sum() for lam, _ in estimates]
        # What is impossible under both groups counts as 0, where −∞ − (−∞) would be NaN.
        scores[person] = sum(0 if a == b else b - a for a, b in (items, lengths))
    return np.nan_to_num(scores, nan=0.0, posinf=np.inf, neginf=-np.inf)


def logistic(lists: Lists, owner: Integers, is_second: np.ndarray, fold_of: Integers) -> Floats:
    """A logistic regression on each person's mean length and mean count of repeats."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    counts = pd.DataFrame({"length": lists.lengths, "repeats": lists.repeats}).groupby(owner).mean()
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    splits = LeaveOneOut() if len(counts) <= MOST_LEFT_OUT_SINGLY else PredefinedSplit(fold_of)
    return np.asarray(
        cross_val_predict(model, counts, is_second, cv=splits, method="decision_function")
    )


def hierarchical(
    model: Swirl,
    lists: Lists,
    fold_of: Integers,
    second: str,
    method: str,
    settings: Any,
    **how: Any,
) -> tuple[Floats, list[str]]:
    """The posterior predictive of a new member of each group. Also returns what fits failed.

    `fold_of` has a value for each list. Words that only held-out people said are not in the fit.
    """
    predictions(model, lists, "score held-out people")
    folds = [Fold(fold_of == k, training_vocabulary=True) for k in range(fold_of.max() + 1)]
    (found,) = fit_folds([(model, lists)], folds, log_predictives, method, settings, **how)
    both = pd.concat(table for table, _ in found).loc[list(lists.subjects)]
    scores = both.pop(second) - both.iloc[:, 0]
    return scores.to_numpy(), [problems[0] for _, problems in found if problems]


def log_predictives(fit: ListFit, fold: Fold) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Held-out people × groups, but for a factor that all groups share: which each new word is."""
    fitted, _, people = held_out(fit, fold)
    draws = draws_up_to(fit.posterior, DRAWS // 10 if fitted.model.family.has_cues else DRAWS)
    found = evidence_in_each_group(fitted, draws, people, np.random.default_rng([fit.seed, 6]))
    columns = dict(zip(people.design.groups, (one.log_predictive() for one in found), strict=True))
    return pd.DataFrame(columns, list(people.design.subjects)), fit.diagnostics.problems
