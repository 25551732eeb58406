"""The figures of the findings: the primary outcomes, and the scores against covariates."""

from collections.abc import Sequence
from itertools import batched
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...lists.outcomes import OF_SCORES
from ...lists.results import Results
from ..drawing import GREY, WIDTH, label, legend, look, panels, wrapped
from ..names import category_name
from .findings import primary_rows

MOST_ACROSS, MOST_SCATTERS = 4, 12
# Groups with a longer name are told apart by a legend, and not below each panel.
LONGEST_TICK = 14


def differences(results: Results) -> tuple[pd.DataFrame, str]:
    """The primary rows that the figure shows, each with its `group` and `place`, and their name."""
    table, design = primary_rows(results), results.design
    if design.levels and not (design.compares_tasks and len(design.groups) > 1):
        table, start = table.query("kind == 'change'"), design.levels[results.starts[1]]
        own = table.assign(group=table["within"], place=table["a"])
        return own, f"Difference from\n{label(category_name(start), 18)}"
    table = table.query("kind == 'contrast'")
    own = table.assign(group=table["a"], place=table["category"])
    return own, f"Difference from\n{label(results.reference, 18)}"


def findings(results: Results) -> Figure | None:
    """For each primary outcome: each group's median person beside the data, and the differences."""
    found, title = differences(results)
    if not (names := [name for name in _outcomes(results) if len(_estimates(results, name))]):
        return None
    blocks = list(batched(names, MOST_ACROSS))
    heights = [1.7, 1.3][: 1 if found.empty else 2] * len(blocks)
    figure = Figure((WIDTH, sum(heights) + 0.75))
    axes = figure.subplots(len(heights), len(blocks[0]), height_ratios=heights, squeeze=False)
    for block, rows in zip(blocks, np.split(axes, len(blocks)), strict=True):
        for name, (above, *below) in zip(block, rows.T, strict=False):
            estimates = _estimates(results, name)
            places = _places(results, name, estimates)
            side_by_side(above, estimates, results.groups, places, _data(results, name))
            low, high = above.get_ylim()
            has_negatives = estimates["lower"].fillna(estimates["mean"]).min() < 0
            above.set_ylim(min(-0.03 * high, low if has_negatives else 0), high + 0.04 * abs(high))
            above.set_title(fill(results.outcomes[name].label, 22))
            for ax in below:
                side_by_side(ax, found[found["parameter"] == name], results.groups, places)
                ax.axhline(0, color=GREY, linewidth=0.8, zorder=0)
                if width := (results.questions.rope or {}).get(name):
                    ax.axhspan(-width, width, color="#f3e9c6", zorder=-1)
                ax.set_ylabel(title if name == block[0] else "")
                above.tick_params(labelbottom=False)
        for ax in rows[:, len(block) :].ravel():
            ax.set_visible(False)
    if results.design.levels or results.design.categories or not _have_ticks(results.groups):
        legend(figure, results.groups)
    return figure


def _outcomes(results: Results) -> list[str]:
    """Where the count stands beside λ, it is drawn in λ's place if there is no room for both."""
    names = list(results.primary)
    if "correct" not in names and "correct" in set(differences(results)[0]["parameter"]):
        at = names.index("lambda")
        names[at : at + (len(names) == MOST_ACROSS)] = ["correct"]
    return names


def _have_ticks(groups: Sequence[str]) -> bool:
    return len(groups) == 1 or max(map(len, groups)) <= LONGEST_TICK


def _places(results: Results, name: str, estimates: pd.DataFrame) -> list[str]:
    """The tasks, categories or visits along a panel."""
    if name in OF_SCORES or not estimates["place"].any():
        return list(estimates["place"].unique())
    return list(results.design.levels)


def _estimates(results: Results, name: str) -> pd.DataFrame:
    design = results.design
    if name in OF_SCORES:
        table = results["group_scores"].query("score == @name").assign(lower=np.nan, upper=np.nan)
        table = table.assign(place=table["category"] if design.categories else "")
        return table if len(design.groups) > 1 else table.assign(group=design.groups[0])
    table = results["estimates"].query("parameter == @name")
    table = table[table["level"] != ""] if table["level"].any() else table
    return table.assign(place=table["level"])


def _data(results: Results, name: str) -> pd.DataFrame | None:
    """Each list's own count, where the outcome is one."""
    design, column = results.design, {"lambda": "responses"}.get(name, name)
    if results.is_shareable or column not in results["scores"]:
        return None
    places, index = design.levels, design.level_index
    if name in OF_SCORES:
        places, index = design.categories, design.category_index
    values = results.lists.lengths if name == "lambda" else results["scores"][column]
    own = {"group": np.array(design.groups)[design.group_index], "mean": values}
    return pd.DataFrame(own | {"place": np.array(places or [""])[index]})


def side_by_side(
    ax: Any,
    table: pd.DataFrame,
    groups: Sequence[str],
    places: Sequence[str],
    data: pd.DataFrame | None = None,
) -> None:
    """The groups side by side at each place, or with no places, each at its own tick."""
    has_places = any(places)
    room = 0.7 / len(groups) if has_places else 0.6
    for index, group in enumerate(groups):
        shift = (index - (len(groups) - 1) / 2) * room if has_places else index
        at, style = {place: k + shift for k, place in enumerate(places)}, look(index)
        if data is not None:
            own = data[data["group"] == group]
            jitter = np.random.default_rng(0).uniform(-0.35, 0.35, len(own)) * room
            x = own["place"].map(at) + jitter
            ax.plot(x, own["mean"], ".", color=style["color"], alpha=0.25, mew=0, markersize=4)
        own = table[table["group"] == group]
        x = own["place"].map(at)
        ax.vlines(x, own["lower"], own["upper"], color=style["color"], linewidth=2)
        ax.plot(x, own["mean"], linestyle="", markersize=6, markeredgecolor="white", **style)
    ticks = list(map(category_name, places)) if has_places else groups
    ticks = ticks if has_places or len(groups) > 1 else ["Whole sample"]
    is_crowded = len(ticks) * max(map(len, ticks)) > 22
    turn = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    shown = ticks if has_places or _have_ticks(groups) else []
    ax.set_xticks(range(len(shown)), [label(tick, 18) for tick in shown], **turn)
    ax.set_xlim(-0.6, len(ticks) - 0.4)
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def covariates(results: Results) -> Figure | None:
    """Each person's score against each numeric covariate, with each group's fitted line."""
    points, lines = results["score_points"], results["score_slopes"]
    if points.empty:
        return None
    numeric = [one.label for one in results.design.covariates if one.level is None]
    scores = dict.fromkeys(name for name in (*results.primary, "correct") if name in OF_SCORES)
    lines = lines[lines["covariate"].isin(numeric) & lines["score"].isin(scores)]
    parts = list(lines.groupby(["covariate", "score", "category"], sort=False))[:MOST_SCATTERS]
    if not parts:
        return None
    across = min(max(len(results.design.categories), min(len(parts), 3), 2), MOST_ACROSS)
    figure, axes = panels(len(parts), 2.4, across, margin=0.4)
    for ax, ((covariate, score, category), own) in zip(axes, parts, strict=True):
        shown = points[(points["covariate"] == covariate) & (points["category"] == category)]
        for group, people in shown.groupby("group"):
            style = look(results.groups.index(str(group)))
            x = people["value"].agg(["min", "max"])
            ax.plot(people["value"], people[score], linestyle="", ms=3.5, alpha=0.7, **style)
            for line in own[own["group"] == group].to_dict("records"):
                ax.plot(x, line["intercept"] + line["mean"] * x, color=style["color"])
        ax.set(xlabel=wrapped(str(covariate), 28), ylabel=fill(OF_SCORES[str(score)].label, 24))
        ax.set_title(label(category_name(str(category))) if results.design.categories else "")
    drawn = [(x, look(k)) for k, x in enumerate(results.groups) if x in set(points["group"])]
    legend(figure, [], drawn if len(results.groups) > 1 else [])
    return figure


def findings_caption(results: Results) -> str:
    has_differences, is_point = len(differences(results)[0]), results.fit.is_point
    whose = " of each group" if len(results.groups) > 1 else ""
    parts = ["Simulated data."] if results.lists.log.simulated else []
    parts.append(f"{'Above: the' if has_differences else 'The'} median person{whose}.")
    if set(_outcomes(results)) & OF_SCORES.keys():
        parts.append("A classic score has its mean.")
    if has_differences:
        band = ", and the yellow band is equivalence" if results.questions.rope else ""
        parts.append(f"Below: the differences, where the grey line is none{band}.")
    parts += [] if is_point else ["Bars are 95% intervals."]
    if any(_data(results, name) is not None for name in _outcomes(results)):
        parts.append("Each faint dot is one list.")
    return " ".join(parts)


def covariates_caption(results: Results) -> str:
    simulated = "Simulated data. " if results.lists.log.simulated else ""
    return f"{simulated}Each dot is one person, and each line is one group’s least-squares fit."
