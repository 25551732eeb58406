"""The figures of a response model's report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...choices.results import ChoiceResults
from ..drawing import COLOURS, GREY, INK, WIDTH, label

AT_EACH_END = 10
MOST_POINTS = 1500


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
    figure = Figure((WIDTH, 0.9 + 0.19 * len(named)))
    axes = figure.subplots(1, 1 + is_cut, sharex=True, squeeze=False)[0]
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
        ax.set_xlabel(f"Utility (0 is {zero})")
    return figure


def counting(results: ChoiceResults) -> Figure | None:
    table = results.utilities
    if not results.has_item_terms or len(table) < 8:
        return None
    table = table.sample(min(len(table), MOST_POINTS), random_state=0)
    figure = Figure((WIDTH, 3))
    ax = figure.subplots()
    opacity = float(np.clip(150 / len(table), 0.25, 0.9))
    ax.plot(
        table["counting_score"], table["mean"], "o", color=COLOURS[0], alpha=opacity, ms=4, mew=0
    )
    ax.set(xlabel="Counting score", ylabel="Utility")
    return figure


def annotators(results: ChoiceResults) -> Figure | None:
    typical = {
        name: k for name, k in [("sensitivity", 1), ("threshold", 0)] if name in results.annotators
    }
    if not typical:
        return None
    table = results.annotators.sort_values("sensitivity")
    figure = Figure((WIDTH, 0.9 + 0.17 * min(len(table), 30)))
    axes, y = figure.subplots(1, len(typical), sharey=True, squeeze=False)[0], np.arange(len(table))
    for ax, (name, usual) in zip(axes, typical.items(), strict=True):
        ax.hlines(y, table[f"{name}_lower"], table[f"{name}_upper"], color=INK, linewidth=0.8)
        ax.plot(table[name], y, "o", color=INK, markersize=3)
        ax.axvline(usual, color=GREY, linewidth=0.8, zorder=0)
        ax.set_xlabel(name.capitalize())
    named = len(table) <= 30
    axes[0].set_yticks(y if named else [], map(label, table["annotator"]) if named else [])
    return figure


FIGURES = {"utilities": utilities, "counting": counting, "annotators": annotators}
