"""The figures of a list model's report."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from ....models.lists.terms.lengths import LAMBDA
from ....models.lists.terms.repeats import ALPHA
from ...lists.checks import STATISTICS
from ...lists.results import Results
from ..drawing import GREY, INK, LINE, WIDTH, label, legend, look, panels, wrapped
from ..names import category_name
from .clusters import around_switches, time_line
from .finding_figures import covariates, findings
from .network_figure import network
from .prose import shown_checks

TOP_ITEMS = 10
FITS = {"color": INK, "marker": "o", "markersize": 4.5}
MISFIT = {"color": "#c1121f", "marker": "X", "markersize": 7}
CORPUS: dict[str, Any] = {"color": INK, "marker": "x"}


def checks(results: Results) -> Figure:
    table = shown_checks(results)
    rows = table["group"]
    if table["category"].any():
        tasks = table["category"].map(category_name)
        rows = rows + ", " + tasks if len(results.groups) > 1 else tasks
    order = table["group"].map(results.groups.index).argsort(kind="stable")
    return check_panels(table.assign(group=rows), list(rows.iloc[order].unique()), STATISTICS)


def check_panels(table: pd.DataFrame, groups: list[str], titles: Mapping[str, str]) -> Figure:
    """A panel for each statistic, with a row for each of `groups`."""
    names = [name for name in titles if name in set(table["statistic"])]
    columns = 4 if len(names) in (4, 7, 8, 12, 13) and max(map(len, groups)) < 14 else 3
    ticks = [wrapped(group, 24) if len(groups) > 1 else "" for group in groups]
    row_height = 0.2 + LINE * any("\n" in tick for tick in ticks)
    figure, axes = panels(len(names), 1.1 + row_height * len(groups), columns, 0.3, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        for row in table[table["statistic"] == name].to_dict("records"):
            y = -groups.index(row["group"])
            ax.plot([row["lower"], row["upper"]], [y, y], color="#b8c7d6", linewidth=7)
            ax.plot(row["observed"], y, **(MISFIT if row["misfit"] else FITS))
        ax.set_title(fill(titles[name], 25), size=8.5)
        ax.xaxis.set_major_locator(MaxNLocator(3))
        ax.margins(x=0.12)
        ax.set_yticks(-np.arange(len(groups)), ticks)
        ax.set_ylim(0.4 - len(groups), 0.6)
    band = {"color": "#b8c7d6", "marker": "s", "markersize": 9}
    legend(
        figure, [], [("95% of simulated studies", band), ("Data", FITS), ("Data, outside", MISFIT)]
    )
    return figure


def paper(results: Results) -> Figure | None:
    """The paper's Figure 2: λ, the largest sizes, and α, by maximum likelihood."""
    if results["group_mle"].empty:
        return None
    groups, mle = results.groups, results["group_mle"].set_index("group")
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
    has_corpus = results.corpus and results.group_mle[1]
    legend(figure, groups, [("Corpus frequency", CORPUS)] if has_corpus else [])
    return figure


def largest_sizes(ax: Any, results: Results, groups: list[str]) -> None:
    sizes = results.group_mle[1]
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
    table = results["people"]
    pairs = [
        ("lambda", "words_per_list", "Words per list"),
        ("alpha", "repeats_per_list", "Repeats per list"),
    ]
    pairs = [pair for pair in pairs if pair[0] in results.own_parameters]
    if not pairs:
        return None
    figure, axes = panels(len(pairs), 3.4)
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(table)) / table["lists"]
    design = results.design
    for ax, (name, count, title) in zip(axes, pairs, strict=True):
        for index, group in enumerate(results.groups):
            members = design.subject_index[design.group_index == design.groups.index(group)]
            rows, style = table.iloc[np.unique(members)], look(index)
            x, ends = rows[count] + jitter[rows.index], rows[[f"{name}_lower", f"{name}_upper"]]
            ax.vlines(x, *ends.to_numpy().T, color=style["color"], alpha=0.25, linewidth=0.8)
            ax.plot(x, rows[name], linestyle="", markersize=3.5, **style)
        if name == "lambda":
            span = [table[count].min(), table[count].max()]
            ax.plot(span, span, color=GREY, linestyle="--", linewidth=1, zorder=0)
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
    """The cumulative curves of timed lists."""
    if (points := results["curve_points"]).empty:
        return None
    present = list(points["group"].unique())
    groups = [group for group in dict.fromkeys([*results.groups, *present]) if group in present]
    parts = points.groupby("category", sort=False)
    figure, axes = panels(len(parts), 2.5, min(len(parts), 3), margin=0.5, sharey=True)
    for ax, (category, part) in zip(axes, parts, strict=True):
        for group, own in part.groupby("group"):
            style = look(groups.index(str(group)))
            ax.plot(own["seconds"], own["words"], linestyle="", markersize=2.5, **style)
            ax.plot(own["seconds"], own["fitted"], color=style["color"], linewidth=1)
        ax.set(xlabel="Seconds", xlim=(0, None))
        ax.set_title(label(category_name(str(category))) if len(parts) > 1 else "")
    axes[0].set(ylabel="Distinct words so far", ylim=(0, None))
    legend(figure, groups)
    return figure


FIGURES: dict[str, Any] = {"findings": findings, "checks": checks, "paper": paper, "people": people}
FIGURES |= {"network": network, "curves": curves, "covariates": covariates}
FIGURES |= {"time_line": time_line, "around_switches": around_switches}
# Those that a copy to share may have.
SHAREABLE = ("findings", "checks", "paper", "network", "curves", "around_switches")
