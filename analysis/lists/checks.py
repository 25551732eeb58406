"""Posterior and prior predictive checks, on what psychologists measure."""

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Integers
from ...inference.result import ListFit
from ...models.lists.design import WHOLE_SAMPLE
from ...models.lists.swirl import predictions
from ..intervals import TAILS, flat

SIMULATED_STUDIES = 400
STATISTICS = {
    "length": "Words per list",
    "length_sd": "SD of words per list",
    "repeats": "Repeats per list",
    "with_repeat": "Share of lists with a repeat",
    "lag": "Positions between a word and its repeat",
    "vocabulary": "Different words in the group",
    "first_word": "Share of lists with the commonest first word",
    "shared_pairs": "Share of neighbour pairs also in another list",
    "neighbour_similarity": "Similarity of neighbouring words",
}


def statistics(lists: Integers, similarity: Floats | None = None) -> dict[str, float]:
    """STATISTICS of a padded matrix of lists. NaN where there is nothing to measure."""
    owner, position = np.nonzero(lists >= 0)
    said = lists[owner, position].astype(np.int64)
    span = said.max(initial=0) + 1
    lengths = np.bincount(owner, minlength=len(lists))

    order = np.argsort(owner * span + said, kind="stable")
    is_repeat = np.diff((owner * span + said)[order]) == 0
    lags = np.diff(position[order])[is_repeat]

    follows = np.diff(owner) == 0
    pairs = (np.minimum(said[1:], said[:-1]) * span + np.maximum(said[1:], said[:-1]))[follows]
    in_lists = np.sort(pairs * len(lists) + owner[1:][follows])
    once_a_list = in_lists[np.diff(in_lists, prepend=-1) > 0] // len(lists)
    uses = np.unique(once_a_list, return_counts=True)[1]
    several = len(lists) > 1
    return {
        "length": lengths.mean(),
        "length_sd": lengths.std(ddof=1) if several else np.nan,
        "repeats": len(lags) / len(lists),
        "with_repeat": np.count_nonzero(np.bincount(owner[order][1:][is_repeat])) / len(lists),
        "lag": lags.mean() if len(lags) else np.nan,
        "vocabulary": int(np.count_nonzero(np.bincount(said))),
        "first_word": np.bincount(said[position == 0], minlength=1).max() / len(lists)
        if several
        else np.nan,
        "shared_pairs": uses[uses > 1].sum() / uses.sum() if several and len(uses) else np.nan,
        "neighbour_similarity": similarity[said[:-1], said[1:]][follows].mean()
        if similarity is not None and follows.any()
        else np.nan,
    }


def predictive_checks(
    fit: ListFit, draws: int = SIMULATED_STUDIES, *, by_group: bool = True
) -> pd.DataFrame:
    """For each group and statistic: the data, and the middle 95% of studies simulated from the fit.

    `misfit` is 'above' or 'below' where the data lie outside that range.
    """
    design = fit.model.design(fit.data)
    rng, chosen = np.random.default_rng([fit.seed, 1]), fit.spaced_draws(draws)
    if fit.is_point and fit.model.by_person:
        # People's modes vary less than people do.
        chosen = predictions(fit.model, fit.data, "draw new people").with_new_people(chosen, rng)
    simulated = flat(fit.model.simulate(fit.data, chosen, rng, True)["responses"])
    padded = fit.data.padded()
    rows = []
    known = fit.data.similarity
    similarity = known.among(fit.data.items) if known and known.table else None
    for g, group in enumerate(design.groups if by_group else [WHOLE_SAMPLE]):
        members = (design.group_index == g) | (not by_group)
        predicted = pd.DataFrame(statistics(study[members], similarity) for study in simulated)
        for name, observed in statistics(padded[members], similarity).items():
            values = predicted[name].dropna()
            # No simulation can pass a vocabulary that was defined as what these lists said.
            is_whole = name == "vocabulary" and observed == len(fit.data.items)
            if np.isnan(observed) or values.empty or is_whole:
                continue
            lower, upper = np.quantile(values, TAILS)
            misfit = "above" if observed > upper else "below" if observed < lower else ""
            rows.append((name, group, observed, values.mean(), lower, upper, misfit))
    columns = ["statistic", "group", "observed", "mean", "lower", "upper", "misfit"]
    return pd.DataFrame(rows, columns=columns)


def prior_predictions(fit: ListFit, draws: int = 200) -> pd.DataFrame:
    """What the priors alone expect of a study's mean list: the median and the middle 95%."""
    simulated = fit.prior_predictive(draws, responses=False)["prior_predictive"]
    rows = []
    for name in ("length", "repeats"):
        lower, median, upper = np.quantile(
            flat(simulated[name]).mean(axis=1), [TAILS[0], 0.5, TAILS[1]]
        )
        rows.append((name, float(fit.idata["observed_data"][name].mean()), median, lower, upper))
    return pd.DataFrame(rows, columns=["statistic", "observed", "median", "lower", "upper"])
