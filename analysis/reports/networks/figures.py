"""The groups' networks side by side, their measures, and how the differences move."""

from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from ...networks.comparison import Networks
from ..drawing import GREY, INK, label, legend, legend_below, look, panels, wrapped
from ..formats import rows_of
from .layout import CELL_HEIGHT, CELL_WIDTH, COLUMNS, Layout
from .text import NAMES

# Pale, since the words are written on them.
FILLS = ["#9ECAE9", "#F6B98E", "#93D9BF", "#E8B9D6", "#F7F09E", "#C9BFF0", "#D9D9D9", "#C8E68C"]
FILLS += ["#FF9E9E", "#DCC7A1", "#B5F0F5", "#FFD966", "#B3BFA6", "#FFE3EA"]
LINKS: dict[str, dict[str, Any]] = {
    "A link in every group": {"color": "#555555", "linewidth": 0.8},
    "Not in every group": {"color": "#888888", "linewidth": 0.7, "ls": "--"},
    "Differs between groups": {"color": "#c1121f", "linewidth": 1.8},
}
# In characters: a longer label is set smaller, and then shortened.
LONG_LABEL, LONGEST_LABEL = 10, 14


def networks(result: Networks, layout: Layout) -> Figure:
    people = result.people.set_index("group")["people"]
    parts = [(f"{label(name, 36)} (n = {people[name]})", g) for name, g in result.graphs.items()]
    parts.insert(0, parts.pop(result.reference))
    if len(parts) % 2:
        parts.append(("All groups together", result.everyone))
    top = max(y for _, y in layout.values())
    figure, axes = panels(len(parts), top + 0.75, 2, margin=0.3)
    differing = result.link_tests.query("differs")[["source", "target"]].to_numpy()
    marked = set(result.word_tests.query("differs")["word"])
    for ax, (title, graph) in zip(axes, parts, strict=True):
        kinds: list[list[Path]] = [[], [], []]
        for a, b in graph.edges:
            kind = int(not all(own.has_edge(a, b) for own in result.graphs.values()))
            is_differing = any({a, b} == {*pair} for pair in differing)
            kinds[2 if is_differing else kind].append(_arc(layout[a], layout[b]))
        for arcs, style in zip(kinds, LINKS.values(), strict=True):
            ax.add_collection(PathCollection(arcs, **style))
            ax.collections[-1].set_facecolor("none")
        for word, community in graph.nodes(data="community"):
            box = {"boxstyle": "round,pad=0.18", "fc": FILLS[(community - 1) % len(FILLS)]}
            box |= {"ec": "#c1121f", "lw": 1.4} if word in marked else {"lw": 0}
            text = label(word, LONGEST_LABEL)
            size = 7.5 * min(1, LONG_LABEL / _width(text))
            ax.text(*layout[word], text, size=size, ha="center", va="center", bbox=box, color=INK)
        ax.set(xlim=(-CELL_WIDTH / 2, COLUMNS * CELL_WIDTH), ylim=(-CELL_HEIGHT, top + CELL_HEIGHT))
        ax.set_title(title, weight="bold")
        ax.set_axis_off()
    shown = list(LINKS)[: 3 if len(differing) else 2]
    legend_below(figure, [Line2D([], [], **LINKS[name]) for name in shown], shown)
    return figure


def _width(text: str) -> float:
    """In Latin letters."""
    return sum(1.8 if east_asian_width(character) in "WF" else 1 for character in text)


def _arc(start: tuple[float, float], end: tuple[float, float]) -> Path:
    """Bent, so that a link does not seem to end at a word that lies in line with it."""
    a, b = np.array(start), np.array(end)
    bend = (a + b) / 2 + 0.12 * (b - a)[::-1] * [1, -1]
    return Path([a, bend, b], [Path.MOVETO, Path.CURVE3, Path.CURVE3])


def measures(result: Networks) -> Figure:
    figure, axes = panels(3, 1.0 + 0.35 * len(result.groups), sharey=True)
    for ax, (measure, name) in zip(axes, NAMES.items(), strict=True):
        rows = rows_of(result.measures[result.measures["measure"] == measure])
        for index, row in enumerate(rows):
            ax.plot([row["lower"], row["upper"]], [-index] * 2, color=look(index)["color"])
            ax.plot(row["value"], -index, **look(index))
        ax.axvline(rows[0]["random"], color=GREY, linestyle=":")
        ax.set(xlabel=name.capitalize(), ylim=(0.5 - len(rows), 0.5))
        ax.set_yticks(-np.arange(len(rows)), map(wrapped, result.groups))
    return figure


def sensitivity(result: Networks) -> Figure:
    table, names = result.sensitivity, result.overall["a"].tolist()
    settings = sorted((len(own.items), own.links) for own in result.settings)
    figure, axes = panels(3, 1.1 + len(settings) * (0.2 + 0.14 * len(names)), sharey=True)
    for ax, (measure, name) in zip(axes, NAMES.items(), strict=True):
        for row in rows_of(table[table["measure"] == measure]):
            offset = 0.7 * ((names.index(row["a"]) + 0.5) / len(names) - 0.5)
            y = -settings.index((row["words"], row["links"])) - offset
            style = look(result.groups.index(row["a"]))
            chance = [row["chance_lower"], row["chance_upper"]]
            ax.plot(chance, [y, y], color="#d5dbe1", linewidth=5, solid_capstyle="butt", zorder=0)
            ax.plot(row["difference"], y, mfc=None if row["differs"] else "white", **style)
        ax.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        ax.set_xlabel(f"Difference in {name}")
        ax.locator_params(axis="x", nbins=5)
        ax.set_yticks(-np.arange(len(settings)), [f"{w} words, {n} links" for w, n in settings])
    axes[0].get_yticklabels()[settings.index((len(result.items), result.links))].set(weight="bold")
    reference = label(result.groups[result.reference], 20)
    entries = [(f"{label(a, 20)} − {reference}", look(result.groups.index(a))) for a in names]
    legend(figure, [], [(name, style | {"mfc": "white"}) for name, style in entries])
    return figure
