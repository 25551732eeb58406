"""The figures of a list model's report."""

import re
from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from scipy import stats

from ....models.lists.terms.lengths import LAMBDA
from ....models.lists.terms.repeats import ALPHA
from ...intervals import summarise
from ...lists.checks import STATISTICS
from ...lists.effects import stated
from ...lists.results import Results
from ..drawing import GREY, INK, LINE, WIDTH, label, legend, look, wrapped
from ..formats import lower_first
from .clusters import around_switches, time_line
from .labels import effect_name
from .network_figure import network
from .times import curve_figure

TOP_ITEMS = 10
MOST_PANELS = 4
# Groups with a longer name are told apart by a legend, and not below each panel.
LONGEST_TICK = 14
FORAGING_PANELS = ("lambda", "clustering", "speed", "switch_cost", "repeats_at_length", "switches")
FITS = {"color": INK, "marker": "o", "markersize": 4.5}
MISFIT = {"color": "#c1121f", "marker": "X", "markersize": 7}
CORPUS: dict[str, Any] = {"color": INK, "marker": "x"}


def findings(results: Results) -> Figure:
    """Above, each group's median person beside the data. Below, the effects."""
    estimated = set(results.estimates["parameter"]) - set(
        results.unsupported if results.headline else ()
    )
    beside = ["repeats"] if results.design.compares_tasks else ["alpha", "repeats"]
    shown = FORAGING_PANELS if results.clusters else [*stated(results.measures), *beside]
    shown = [name for name in shown if name in estimated][:MOST_PANELS]
    effects = results.headline
    names = [_on_lines(effect_name(vars(effect))) for effect in effects]
    row = max([0.42, *(LINE * (name.count("\n") + 1.5) for name in names)])
    heights = [2.5, *([0.75 + row * len(effects)] if effects else [])]
    figure = Figure((WIDTH, sum(heights) + 0.3))
    panels = figure.subplots(len(heights), len(shown), height_ratios=heights, squeeze=False)
    for ax, name in zip(panels[0], shown, strict=True):
        _groups(ax, results, name)
    if results.design.levels or not _have_ticks(results.groups):
        legend(figure, results.groups)
    if effects:
        for ax, name in zip(panels[1], shown, strict=True):
            for y, effect in enumerate(effects):
                if name in effect.draws:
                    _density(ax, -y, effect.draws[name])
            ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
            if width := (results.questions.rope or {}).get(name):
                ax.axvspan(-width, width, color="#f3e9c6", zorder=-1)
            ax.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
            ax.set_xlabel(f"Difference in\n{lower_first(results.measures[name].label)}")
            ax.set(ylim=(0.6 - len(effects), 0.8), yticks=[])
        panels[1, 0].set_yticks(-np.arange(len(effects)), names)
    return figure


def _on_lines(name: str, width: int = 20) -> str:
    """An effect's name, broken between its parts so that the panels keep their room."""
    lines = []
    for line in re.split(r"(?<=:) ", name, maxsplit=1):
        lines += [line] if len(line) <= width else re.split(r" (?=− |vs )", line)
    return "\n".join(wrapped(line, width) for line in lines)


def _have_ticks(groups: list[str]) -> bool:
    return len(groups) == 1 or max(map(len, groups)) <= LONGEST_TICK


def _groups(ax: Any, results: Results, name: str) -> None:
    design, groups = results.design, results.groups
    data = {"lambda": results.lists.lengths, "repeats": results.lists.repeats}.get(name)
    table = results.estimates.query("parameter == @name").set_index(["group", "level"])
    levels = design.levels if name in results.person.parameters else ()
    jitter = np.random.default_rng(0).uniform(-1, 1, len(results.lists))
    for index, group in enumerate(groups):
        members = design.group_index == design.groups.index(group)
        if levels:
            room = 0.6 / len(groups)
            x = np.arange(len(design.levels)) + (index - (len(groups) - 1) / 2) * room
        else:
            x, room = np.array([index]), 0.6
        if data is not None and not results.is_shareable:
            places = x[design.level_index[members]] + jitter[members] * room * 0.35
            ax.plot(places, data[members], ".", color=look(index)["color"], alpha=0.25, mew=0)
        rows = table.reindex([(group, level) for level in levels or [""]])
        ax.vlines(x, rows["lower"], rows["upper"], color=look(index)["color"], linewidth=2)
        # Tasks have no order for a line to follow.
        line = {"linewidth": 0 if design.compares_tasks else 1, "markeredgecolor": "white"}
        ax.plot(x, rows["mean"], markersize=7, **line, **look(index))
    ticks = levels or (groups if len(groups) > 1 else ["Whole sample"])
    crowded = len(ticks) * max(map(len, ticks)) > 24
    turn = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(len(ticks)), [label(tick, 18) for tick in ticks], **turn)
    if not levels and not _have_ticks(groups):
        ax.set_xticks([])
    ax.set_xlim(-0.6, len(ticks) - 0.4)
    low, high = ax.get_ylim()
    has_negatives = table["lower"].fillna(table["mean"]).min() < 0
    ax.set_ylim(min(-0.03 * high, low if has_negatives else 0), high + 0.04 * abs(high))
    ax.set_title(fill(results.measures[name].label, 22))


def _density(ax: Any, y: float, draws: np.ndarray) -> None:
    summary = summarise(draws)
    if len(draws) > 1 and draws.std() > 0:
        low, high = np.quantile(draws, [0.002, 0.998])
        grid = np.linspace(low, high, 60)
        height = stats.gaussian_kde(draws)(grid)
        ax.fill_between(grid, y, y + 0.65 * height / height.max(), color="#c9d6e2", linewidth=0)
    ax.hlines(y, summary["lower"], summary["upper"], color=INK, linewidth=2)
    ax.plot(summary["mean"], y, "o", color=INK, markersize=5)


def checks(results: Results) -> Figure:
    return check_panels(results.checks, results.groups, STATISTICS)


def check_panels(table: pd.DataFrame, groups: list[str], titles: Mapping[str, str]) -> Figure:
    """A panel for each statistic, with a row for each of `groups`."""
    names = [name for name in titles if name in set(table["statistic"])]
    columns = 4 if len(names) in (4, 7, 8, 12, 13) and max(map(len, groups)) < 14 else 3
    rows = -(-len(names) // columns)
    ticks = [wrapped(group, 24) if len(groups) > 1 else "" for group in groups]
    row_height = 0.2 + LINE * any("\n" in tick for tick in ticks)
    figure = Figure((WIDTH, rows * (1.1 + row_height * len(groups)) + 0.3))
    axes = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for ax, name in zip(axes, names, strict=False):
        for row in table[table["statistic"] == name].to_dict("records"):
            y = -groups.index(row["group"])
            ax.plot([row["lower"], row["upper"]], [y, y], color="#b8c7d6", linewidth=7)
            ax.plot(row["observed"], y, **(MISFIT if row["misfit"] else FITS))
        ax.set_title(fill(titles[name], 25), size=8.5)
        ax.xaxis.set_major_locator(MaxNLocator(3))
        ax.margins(x=0.12)
        ax.set_yticks(-np.arange(len(groups)), ticks)
        ax.set_ylim(0.4 - len(groups), 0.6)
    for ax in axes[len(names) :]:
        ax.set_visible(False)
    band = {"color": "#b8c7d6", "marker": "s", "markersize": 9}
    legend(
        figure, [], [("95% of simulated studies", band), ("Data", FITS), ("Data, outside", MISFIT)]
    )
    return figure


def paper(results: Results) -> Figure | None:
    """The paper's Figure 2: λ, the largest sizes, and α, by maximum likelihood."""
    if results.mle.empty:
        return None
    groups, mle = results.groups, results.mle.set_index("group")
    ticks = [wrapped(group) if len(groups) > 1 else "" for group in groups]
    row_height = LINE * (1 + any("\n" in tick for tick in ticks))
    figure = Figure((WIDTH, max(3.4, 1.6 + 2 * row_height * len(groups))))
    axes = figure.subplot_mosaic([["lambda", "sizes"], ["alpha", "sizes"]], width_ratios=[1, 1.6])
    for name, parameter in [("lambda", LAMBDA), ("alpha", ALPHA)]:
        colours = [look(index)["color"] for index in range(len(groups))]
        axes[name].barh(-np.arange(len(groups)), mle.loc[groups, name], 0.6, color=colours)
        axes[name].set_yticks(-np.arange(len(groups)), ticks)
        axes[name].set_xlabel(parameter.label)
        axes[name].set_xlim(left=0)
        axes[name].xaxis.set_major_locator(MaxNLocator(4))
    largest_sizes(axes["sizes"], results, groups)
    has_corpus = results.corpus and results.mle_sizes
    legend(figure, groups, [("Corpus frequency", CORPUS)] if has_corpus else [])
    return figure


def largest_sizes(ax: Any, results: Results, groups: list[str]) -> None:
    sizes = results.mle_sizes
    ax.set_visible(bool(sizes))
    if sizes:
        top = np.argsort(-np.mean(list(sizes.values()), axis=0), kind="stable")[:TOP_ITEMS]
        y = -np.arange(len(top))
        for index, group in enumerate(groups):
            if group in sizes:
                ax.plot(sizes[group][top], y, linestyle="", alpha=0.85, markersize=5, **look(index))
        if results.corpus:
            shares = results.corpus.shares[top]
            ax.plot(shares[shares > 0], y[shares > 0], linestyle="", **CORPUS)
        ax.set_yticks(y, [label(results.lists.items[item]) for item in top])
        ax.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.3g}%"))
        ax.grid(axis="y", color="#eeeeee")
        ax.set(title="The most accessible words", xlabel="Accessibility")
        ax.set_xlim(0, 1.05 * ax.get_xlim()[1])


def people(results: Results) -> Figure | None:
    """Each person's estimate against their own count, so that shrinkage shows."""
    table = results.people
    pairs = [
        ("lambda", "words_per_list", "Words per list"),
        ("alpha", "repeats_per_list", "Repeats per list"),
    ]
    pairs = [pair for pair in pairs if pair[0] in results.own_parameters]
    if not pairs:
        return None
    figure = Figure((WIDTH, 3.4))
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(table)) / table["lists"]
    for ax, (name, count, title) in zip(
        figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True
    ):
        for index, group in enumerate(results.groups):
            design = results.design
            rows = table.iloc[
                np.unique(design.subject_index[design.group_index == design.groups.index(group)])
            ]
            x = rows[count] + jitter[rows.index]
            style = look(index)
            ax.vlines(
                x,
                rows[f"{name}_lower"],
                rows[f"{name}_upper"],
                color=style["color"],
                alpha=0.25,
                linewidth=0.8,
            )
            ax.plot(x, rows[name], linestyle="", markersize=3.5, **style)
        if name == "lambda":
            ends = [table[count].min(), table[count].max()]
            ax.plot(ends, ends, color=GREY, linestyle="--", linewidth=1, zorder=0)
        else:
            ax.set_yscale("log")
            ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            ax.yaxis.set_minor_formatter(NullFormatter())
        scale = ", log scale" if name == "alpha" else ""
        ax.set(
            xlabel=f"{title}, as counted",
            ylabel=f"{results.measures[name].label},\nas estimated{scale}",
        )
    legend(figure, results.groups)
    return figure


def curves(results: Results) -> Figure | None:
    return curve_figure(results.scores["curve_points"], results.groups)


FIGURES: dict[str, Any] = {"findings": findings, "checks": checks, "paper": paper, "people": people}
FIGURES |= {"network": network, "curves": curves}
FIGURES |= {"time_line": time_line, "around_switches": around_switches}
# Those that a copy to share may have.
SHAREABLE = ("findings", "checks", "paper", "network", "curves", "around_switches")
