"""Posterior and prior predictive checks, on what psychologists measure."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists
from ...data.arrays import Floats, Integers
from ...inference.result import ListFit
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.onsets import padded_onsets
from ...models.lists.swirl import structure
from ...models.regression.design import WHOLE_SAMPLE, Design
from ..intervals import TAILS, flat

SIMULATED_STUDIES = 400
# Two words are close if they are among this share of pairs, the most alike.
CLOSE = 0.1
# A group with fewer repeats than this per response may have had them deleted.
RARE = 0.005
STATISTICS = {
    "length": "Words per list",
    "length_sd": "SD of list length",
    "repeats": "Repeats per list",
    "with_repeat": "Share of lists with a repeat",
    "lag": "Distance from a word to its repeat",
    "vocabulary": "Number of different words in all lists",
    "first_word": "Share of lists that start with the commonest first word",
    "shared_pairs": "How often two successive words are also adjacent in another list",
    "neighbour_similarity": "Similarity of successive words",
    "longest_cluster": "Longest run of closely related words",
    "wait": "Seconds between words",
    "slowing": "Ratio of late to early waits in a list",
    "distant_wait": "Ratio of waits before unrelated and related words",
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


def cluster_statistics(
    lists: Integers, onsets: Floats | None, is_close: np.ndarray
) -> dict[str, float]:
    """Those of the STATISTICS that only the foraging model is checked on."""
    follows = lists[:, 1:] >= 0
    close = is_close[lists[:, :-1], lists[:, 1:]] & follows
    counted = close.cumsum(axis=1)
    runs = counted - np.maximum.accumulate(counted * ~close, axis=1)
    found = {"longest_cluster": 1 + runs.max(axis=1, initial=0).mean()}
    if onsets is not None:
        waits = np.diff(onsets, axis=1)
        is_late = np.arange(waits.shape[1]) >= follows.sum(axis=1, keepdims=True) / 2

        def mean(chosen: Any) -> float:
            known = waits[chosen & (waits >= 0)]
            return float(known.mean()) if known.any() else np.nan

        found |= {"wait": mean(True), "slowing": mean(is_late) / mean(~is_late)}
        found["distant_wait"] = mean(~close) / mean(close)
    return found


def cue_similarity(fit: ListFit) -> Floats | None:
    return predictions(fit.model, fit.data).model.family.cue_similarity(fit.data)


def simulated_studies(fit: ListFit, draws: int) -> xr.Dataset:
    rng, chosen = np.random.default_rng([fit.seed, 1]), fit.spaced_draws(draws)
    if fit.is_point and structure(fit.model).predictor.by_person:
        # Point estimates understate how far people differ, so new people are drawn.
        chosen = predictions(fit.model, fit.data, "draw new people").with_new_people(chosen, rng)
    studies: xr.Dataset = fit.model.simulate(fit.data, chosen, rng, True)
    return studies


def predictive_checks(
    fit: ListFit, draws: int = SIMULATED_STUDIES, *, by_group: bool = True
) -> pd.DataFrame:
    """For each group and statistic: the data, and the middle 95% of studies simulated from the fit.

    `misfit` is 'above' or 'below' where the data lie outside that range. A joint fit has rows for
    each `category` too, since pooling can hide misfits in opposite directions.
    """
    design, studies, rows = fit.model.design(fit.data), simulated_studies(fit, draws), []
    simulated, is_timed = flat(studies["responses"]), "onsets" in studies
    onsets = flat(studies["onsets"]) if is_timed else [None] * len(simulated)
    known, cue = fit.data.similarity, cue_similarity(fit)
    similarity = known.among(fit.data.items) if known and known.table else cue
    is_close = None if cue is None else (cue >= np.quantile(cue, 1 - CLOSE)) & (cue > cue.min())

    def measured(lists: Integers, times: Floats | None, members: Any) -> dict[str, float]:
        found = statistics(lists[members], similarity)
        if is_close is not None:
            own_times = None if times is None else times[members]
            found |= cluster_statistics(lists[members], own_times, is_close)
        return found

    said = fit.data.padded(), padded_onsets(fit.data) if is_timed else None
    parts = [("", True, len(fit.data.items))]
    for k, category in enumerate(design.categories if by_group else ()):
        parts.append((category, design.category_index == k, len(design.vocabularies[k])))
    groups = enumerate(design.groups if by_group else [WHOLE_SAMPLE])
    for (category, is_in, words), (g, group) in product(parts, groups):
        if not (members := ((design.group_index == g) | (not by_group)) & is_in).any():
            continue
        predicted = pd.DataFrame(
            measured(*one, members) for one in zip(simulated, onsets, strict=True)
        )
        for name, observed in measured(*said, members).items():
            values = predicted[name].dropna()
            # If the vocabulary is just what these lists said, no simulation can exceed it.
            is_whole = name == "vocabulary" and observed == words
            if np.isnan(observed) or values.empty or is_whole:
                continue
            lower, upper = np.quantile(values, TAILS)
            misfit = "above" if observed > upper else "below" if observed < lower else ""
            rows.append((name, group, observed, values.mean(), lower, upper, misfit, category))
    columns = ["statistic", "group", "observed", "mean", "lower", "upper", "misfit", "category"]
    return pd.DataFrame(rows, columns=columns)


def prior_predictions(fit: ListFit, draws: int = 200) -> pd.DataFrame:
    """What the priors alone expect of a study's mean list: the median and the middle 95%."""
    simulated = fit.prior_predictive(draws, responses=False)["prior_predictive"]
    rows = []
    for name in ("length", "repeats"):
        found = np.quantile(flat(simulated[name]).mean(axis=1), [0.5, *TAILS])
        rows.append((name, float(fit.idata["observed_data"][name].mean()), *found))
    return pd.DataFrame(rows, columns=["statistic", "observed", "median", "lower", "upper"])


def deleted_repeats(lists: Lists, design: Design) -> Iterator[tuple[str, int, str, int]]:
    """Each group with almost no repeats, and the group with the highest rate, with their counts."""
    repeats, words = (np.bincount(design.group_index, x) for x in (lists.repeats, lists.lengths))
    rates = repeats / np.maximum(words, 1)
    most = int(rates.argmax())
    expected = rates[most] * words
    for g in np.flatnonzero((rates < RARE) & (expected >= 10) & (repeats <= expected / 10)):
        yield design.groups[g], int(repeats[g]), design.groups[most], int(repeats[most])
