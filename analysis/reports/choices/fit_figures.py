"""The figures of a response model's report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...choices.results import ChoiceResults
from ..drawing import COLOURS, GREY, INK, WIDTH, label, panels
from .answering_text import LABELS, flagged
from .group_text import shown_differences
from .pole_text import utility_axis

AT_EACH_END = 10
MOST_POINTS = 1500
# The typical annotator's value of each, or None where that is their median.
TYPICAL = {"consistency": 1, "sensitivity": 1, "threshold": 0, "worst_scale": None, "lapse": None}


def extremes(table: pd.DataFrame) -> pd.DataFrame:
    """The first and last rows of a long table."""
    if len(table) <= 3 * AT_EACH_END:
        return table
    return pd.concat([table.head(AT_EACH_END), table.tail(AT_EACH_END)])


def utilities(results: ChoiceResults) -> Figure | None:
    """Named items on the left; on the right, all of them, where there are more."""
    if not results.has_item_terms:
        return None
    table, named = results.utilities, extremes(results.utilities)
    is_cut = len(named) < len(table)
    figure, axes = panels(1 + is_cut, 0.9 + 0.19 * len(named), sharex=True)
    y = -np.arange(len(named)) - is_cut * (np.arange(len(named)) >= AT_EACH_END)
    axes[0].hlines(y, named["lower"], named["upper"], color=COLOURS[0])
    axes[0].plot(named["mean"], y, "o", color=COLOURS[0], markersize=4)
    axes[0].set_yticks(y, [label(item) for item in named["item"]])
    axes[0].set_ylim(y[-1] - 0.7, 0.7)
    if is_cut:
        some = table.iloc[np.unique(np.linspace(0, len(table) - 1, MOST_POINTS).astype(int))]
        axes[1].fill_betweenx(some.index + 1, some["lower"], some["upper"], color="#c9d6e2", lw=0)
        axes[1].plot(some["mean"], some.index + 1, color=COLOURS[0])
        axes[1].set(ylim=(len(table) * 1.02, -0.02 * len(table)), ylabel="Rank", title="All items")
        axes[0].set_title("The highest and lowest")
    zero = "neutral" if results.design.is_anchored else "the average item"
    for ax in axes:
        ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
        ax.set_xlabel(utility_axis(results, f"Utility (0 is {zero})"))
    return figure


def counting(results: ChoiceResults) -> Figure | None:
    table = results.utilities
    if not results.has_item_terms or len(table) < 8:
        return None
    table = table.sample(min(len(table), MOST_POINTS), random_state=0)
    figure, (ax,) = panels(1, 3)
    opacity = float(np.clip(150 / len(table), 0.25, 0.9))
    ax.plot(
        table["counting_score"], table["mean"], "o", color=COLOURS[0], alpha=opacity, ms=4, mew=0
    )
    ax.set(xlabel=utility_axis(results, "Counting score"), ylabel=utility_axis(results, "Utility"))
    return figure


def differences(results: ChoiceResults) -> Figure | None:
    """For each pair of groups: the items that differ most, and every item in both groups."""
    if results.item_differences.empty:
        return None
    shown = [own.head(2 * AT_EACH_END) for _, own in shown_differences(results).groupby("a")]
    heights = [max(2.6, 0.9 + 0.19 * len(own)) for own in shown]
    figure = Figure((WIDTH, sum(heights)))
    rows = figure.subplots(len(shown), 2, squeeze=False, height_ratios=heights)
    every = [own for _, own in results.item_differences.groupby("a")]
    for (left, right), named, table in zip(rows, shown, every, strict=True):
        named, y = named.sort_values("mean"), np.arange(len(named))
        a, b = (label(table[name].iloc[0]) for name in "ab")
        colours = np.where(named["clear"], COLOURS[1], GREY).tolist()
        left.hlines(y, named["lower"], named["upper"], colors=colours)
        left.scatter(named["mean"], y, s=16, c=colours)
        left.axvline(0, color=GREY, linewidth=0.8, zorder=0)
        left.set_yticks(y, [label(item) for item in named["item"]])
        title = utility_axis(results, f"Difference in utility:\n{a} minus {b}")
        left.set(xlabel=title, ylim=(-0.7, len(y) - 0.3))
        left.set_title("The largest differences")
        alike, clear = table[~table["clear"]], table[table["clear"]]
        alike = alike.sample(min(len(alike), MOST_POINTS), random_state=0)
        right.axline((0, 0), slope=1, color=GREY, linewidth=0.8, zorder=0)
        right.plot(
            alike["utility_b"], alike["utility_a"], "o", color=GREY, ms=3.5, alpha=0.6, mew=0
        )
        right.plot(clear["utility_b"], clear["utility_a"], "D", color=COLOURS[1], ms=4)
        across, up = (utility_axis(results, f"Utility in {group}") for group in (b, a))
        right.set(xlabel=across, ylabel=up, title="All items")
    return figure


def annotators(results: ChoiceResults) -> Figure | None:
    typical = {name: x for name, x in TYPICAL.items() if name in results.annotators}
    if not typical:
        return None
    table = results.annotators.sort_values("consistency")
    colours = np.where(table.index.isin(flagged(results).index), COLOURS[1], INK).tolist()
    figure, axes = panels(len(typical), 0.9 + 0.17 * min(len(table), 30), sharey=True)
    y = np.arange(len(table))
    for ax, (name, usual) in zip(axes, typical.items(), strict=True):
        ax.hlines(y, table[f"{name}_lower"], table[f"{name}_upper"], colors=colours, linewidth=0.8)
        ax.scatter(table[name], y, s=9, c=colours)
        ax.axvline(table[name].median() if usual is None else usual, color=GREY, lw=0.8, zorder=0)
        ax.set_xlabel(LABELS[name])
    named = len(table) <= 30
    axes[0].set_yticks(y if named else [], map(label, table["annotator"]) if named else [])
    return figure


FIGURES = {draw.__name__: draw for draw in (differences, utilities, counting, annotators)}
