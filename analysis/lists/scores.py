"""The classic scores of fluency lists. docs/scores.md defines each."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

from ...data import Lists
from ...data.arrays import Floats
from ...data.lists.intrusions import intrusions
from ...data.lists.lexicon import Lexicon
from ...data.text import compact, unify
from ..intervals import stacked
from .times import cumulative_curves, wait_scores

BIN_SECONDS = 15
MOST_BINS = 40
ABOUT = ["list", "subject", "group", "category"]
COUNTS = ["responses", "distinct", "correct", "perseverations", "intrusions"]
# Those in which groups and people are compared.
SCORES = ["correct", "perseverations", "intrusions", "cluster_size_static", "switches_static"]
SCORES += ["cluster_size_fluid", "switches_fluid", "mean_frequency", "mean_aoa"]
SCORES += ["first_latency", "median_wait", "wait_within", "wait_between"]
NAMES = {
    "responses": "Responses",
    "distinct": "Distinct words",
    "correct": "Correct words",
    "perseverations": "Perseverations",
    "intrusions": "Intrusions",
    "switches": "Switches",
    "cluster_size_static": "Cluster size (static)",
    "switches_static": "Switches (static)",
    "cluster_size_fluid": "Cluster size (fluid)",
    "switches_fluid": "Switches (fluid)",
    "mean_frequency": "Mean word frequency",
    "without_frequency": "Responses with no frequency",
    "mean_aoa": "Mean age of acquisition",
    "without_aoa": "Responses with no age of acquisition",
    "first_latency": "Seconds to the first word",
    "median_wait": "Median wait (seconds)",
    "wait_within": "Median wait within clusters (seconds)",
    "wait_between": "Median wait between clusters (seconds)",
}


def repeated_scores(summary: pd.DataFrame) -> list[str]:
    """The fluid scores of one category's `group_scores`, if they only repeat the static ones.

    They do where each word has one subcategory, as in a letter task.
    """
    fluid = ["cluster_size_fluid", "switches_fluid"]
    own, static = (summary["mean"][summary["score"] == x] for x in (fluid[1], "switches_static"))
    return fluid if own.tolist() == static.tolist() else []


def classic_scores(lists: Lists) -> pd.DataFrame:
    """A row for each list. A score that needs a scheme, norms or times appears only with them."""
    table, lexicon = lists.table, lists.lexicon
    rows = [
        _score(words, letter, category, dropped, lexicon)
        for words, (letter, category, dropped) in zip(
            lists, table[["letter", "category", "intrusions_dropped"]].to_numpy(), strict=True
        )
    ]
    scores = table[ABOUT].join(pd.DataFrame(rows))
    for name, norms in [("frequency", lexicon.frequencies), ("aoa", lexicon.aoa)]:
        if norms is not None:
            values = pd.Series([norms.get(item, np.nan) for item in lists.items]).iloc[lists.codes]
            scores[f"mean_{name}"] = values.groupby(lists.list_index).mean()
            missing = lists.list_index[values.isna().to_numpy()]
            scores[f"without_{name}"] = np.bincount(missing, minlength=len(lists))
    if lists.times is None:
        return scores
    waits = wait_scores(lists, rule_switches(lists))
    return scores.join(_timed_counts(lists, lists.times)).join(waits)


def rule_switches(lists: Lists) -> Floats:
    """For each response: 1 if it shares no category with the one before, and otherwise 0.

    NaN for a first response, for one beside an intrusion, and with no scheme or letter.
    """
    found = []
    for words, (letter, category) in zip(
        lists, lists.table[["letter", "category"]].to_numpy(), strict=True
    ):
        labels = [set(_labels(word, letter, category, lists.lexicon)) for word in words]
        if words:
            found.append(np.nan)
        found += [float(not a & b) if a and b else np.nan for a, b in pairwise(labels)]
    return np.array(found)


def _labels(word: str, letter: str, category: str, lexicon: Lexicon) -> Collection[str]:
    """The clusters that a word can belong to."""
    if lexicon.is_intrusion(word, letter, category):
        return ()
    if letter:
        return [compact(word)[: lexicon.cluster_letters]]
    return () if lexicon.scheme is None else lexicon.scheme[word]


def _score(
    words: tuple[str, ...], letter: str, category: str, dropped: int, lexicon: Lexicon
) -> dict[str, float]:
    valid = [word for word in words if not lexicon.is_intrusion(word, letter, category)]
    scores: dict[str, float] = {
        "responses": len(words) + dropped,
        "distinct": len(set(words)),
        "correct": len(set(valid)),
        "perseverations": len(valid) - len(set(valid)),
    }
    has_clusters = bool(letter) or lexicon.scheme is not None
    if has_clusters or lexicon.intrusions:
        scores["intrusions"] = len(words) - len(valid) + dropped
    if not has_clusters:
        return scores
    labels = [_labels(word, letter, category, lexicon) for word in valid]
    for kind in ("static", "fluid"):
        clusters = count_clusters(labels, static=kind == "static")
        scores[f"cluster_size_{kind}"] = len(valid) / clusters if clusters else np.nan
        scores[f"switches_{kind}"] = max(clusters - 1, 0)
    return scores


def count_clusters(labels: Iterable[Collection[str]], *, static: bool) -> int:
    """Runs of words that share a category: all with one another (static), or each with the last."""
    clusters, open_categories = 0, set[str]()
    for categories in labels:
        shared = open_categories.intersection(categories)
        clusters += not shared
        open_categories = shared if static and shared else set(categories)
    return clusters


def _timed_counts(lists: Lists, times: np.ndarray) -> pd.DataFrame:
    """Responses in each 15 seconds, its end included. A list with an unknown time gets none."""
    known = ~np.isnan(times)
    if not known.any():
        return pd.DataFrame()
    bins = np.clip(np.ceil(times[known] / BIN_SECONDS) - 1, 0, MOST_BINS).astype(int)
    counts = np.zeros((len(lists), bins.max() + 1))
    np.add.at(counts, (lists.list_index[known], bins), 1)
    counts[lists.list_index[~known]] = np.nan
    names = [f"seconds_{k * BIN_SECONDS}_{(k + 1) * BIN_SECONDS}" for k in range(MOST_BINS)]
    names.append(f"seconds_after_{MOST_BINS * BIN_SECONDS}")
    return pd.DataFrame(counts, columns=names[: counts.shape[1]]).astype("Int64")


def group_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean and SD over lists of each of `classic_scores`, by category and group."""
    long = scores.drop(columns=["list", "subject"]).melt(["category", "group"], var_name="score")
    values = long.astype({"value": float}).groupby(list(long.columns[:3]), sort=False)["value"]
    summary = values.agg(lists="count", mean="mean", sd="std").reset_index().query("lists > 0")
    return summary.sort_values(["category", "group"], kind="stable", ignore_index=True)


def letter_totals(lists: Lists, scores: pd.DataFrame | None = None) -> pd.DataFrame:
    """Each person's counts summed over the letters of a sitting, as in F-A-S."""
    table = lists.table.query("letter != ''")
    if table["letter"].nunique() < 2:
        return pd.DataFrame()
    scores = (classic_scores(lists) if scores is None else scores).loc[table.index]
    # A list number may count a person's visits, or only their letters.
    if table.groupby(["subject", "trial"])["letter"].nunique().max() == 1:
        table["trial"] = ""
    table["round"] = table.groupby(["subject", "group", "trial", "letter"]).cumcount() + 1
    keys = [table[name] for name in ("subject", "group", "trial", "round")]
    totals = scores[[*COUNTS, "switches_static"]].groupby(keys, sort=False).sum().astype(int)
    totals.insert(0, "letters", table["letter"].groupby(keys, sort=False).sum())
    return totals.rename(columns={"switches_static": "switches"}).reset_index()


def salience(lists: Lists) -> pd.DataFrame:
    """Smith's S: (L − rank + 1) / L in each list without its repeats, averaged over all lists."""
    first, table = ~lists.is_repeat, lists.table
    owner = lists.list_index[first]
    said = table[["category", "group"]].iloc[owner].reset_index(drop=True)
    said["item"] = np.array(lists.items, dtype=object)[lists.codes[first]]
    said["rank"] = said.groupby(owner).cumcount() + 1
    distinct = (lists.lengths - lists.repeats)[owner]
    said["weight"] = (distinct - said["rank"] + 1) / distinct
    said["weight"] /= (
        table.groupby(["category", "group"])["list"].transform("size").to_numpy()[owner]
    )
    by_item = said.groupby(["category", "group", "item"])
    result = by_item.agg(
        lists=("rank", "size"), mean_rank=("rank", "mean"), smith_s=("weight", "sum")
    )
    order = {"by": ["category", "group", "smith_s"], "ascending": [True, True, False]}
    return result.reset_index().sort_values(**order, kind="stable", ignore_index=True)  # type: ignore[call-overload,no-any-return]


def score_tables(lists: Lists, within: str | None = None) -> Mapping[str, pd.DataFrame]:
    """Every table of classic scores that these lists allow, by the name of its file.

    With `within`, the groups' scores are also given at each level of that column.
    """
    scores, each = classic_scores(lists), {}
    tables = _tables(lists, scores)
    tables |= {"salience": salience(lists), "cleaning": cleaning_table(lists)}
    tables["intrusions"] = intrusions(lists)
    tables["curves"], tables["curve_points"] = cumulative_curves(lists)
    if within is not None:
        levels = unify(lists.variable(within))
        for level in levels.unique():
            is_at = levels.eq(level).to_numpy()
            each[level] = _tables(lists.take(is_at), scores[is_at].reset_index(drop=True))
        scores.insert(len(ABOUT), "level", levels)
    for name in ("scores", "letter_totals"):
        parts = {level: own[f"group_{name}"] for level, own in each.items()}
        tables[f"level_{name}"] = stacked(parts, "level") if parts else pd.DataFrame()
    return tables


def _tables(lists: Lists, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    totals = letter_totals(lists, scores)
    as_scores = totals.filter(["subject", "group", *COUNTS, "switches"]).assign(
        list="", category=""
    )
    return {
        "scores": scores,
        "group_scores": group_scores(scores),
        "letter_totals": totals,
        "group_letter_totals": totals if totals.empty else group_scores(as_scores),
    }


def cleaning_table(lists: Lists) -> pd.DataFrame:
    """Every change to a response. An empty `after` means that it was dropped."""
    rows = [
        (step.name, change.before, change.after or "", change.count, change.repeats_added)
        for step in lists.log.cleaning
        for change in step.changes
    ]
    return pd.DataFrame(rows, columns=["step", "before", "after", "responses", "repeats_added"])
