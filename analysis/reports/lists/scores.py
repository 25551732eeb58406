"""The classic scores as tables, for reports and for `describe`."""

from collections.abc import Sequence

import pandas as pd

from ..formats import NOTHING, Grid, number, rows_of

SALIENT_WORDS = 6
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
}


def score_grid(summary: pd.DataFrame, order: Sequence[str] = ()) -> Grid:
    """One category's rows of `group_scores`, with a column for each group."""
    groups = _groups(summary, order)
    cells = {
        (row["score"], row["group"]): f"{number(row['mean'], 2)} ({number(row['sd'], 2)})"
        for row in rows_of(summary)
    }
    lists = summary.groupby("group")["lists"].max()
    rows = [["n", *(lists[group] for group in groups)]] + [
        [_score_name(score), *(cells.get((score, group), NOTHING) for group in groups)]
        for score in summary["score"].unique()
    ]
    return Grid(["", *groups.values()], rows)


def salience_grid(salience: pd.DataFrame, order: Sequence[str] = ()) -> Grid:
    rows = []
    for group, name in _groups(salience, order).items():
        top = rows_of(salience[salience["group"] == group].head(SALIENT_WORDS))
        rows.append([name, ", ".join(f"{row['item']} ({row['smith_s']:.2f})" for row in top)])
    return Grid(["Group", "Most salient words (Smith’s S)"], rows, 2)


def _groups(table: pd.DataFrame, order: Sequence[str]) -> dict[str, str]:
    present = sorted(set(table["group"]), key=lambda group: (group == "", group))
    unnamed = "No group" if len(present) > 1 else "Whole sample"
    return {group: group or unnamed for group in [*order, *present] if group in present}


def _score_name(score: str) -> str:
    if score.startswith("seconds_"):
        _, start, end = score.split("_")
        return f"Responses after {end} s" if start == "after" else f"Responses in {start}–{end} s"
    return NAMES[score]
