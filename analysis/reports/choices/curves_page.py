"""The report of simulated learning curves."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...choices.curves import Curve, Simulation
from ..drawing import COLOURS, GREY, INK, label, panels
from ..formats import Finding, Grid, Row, listing, number, rows_of
from ..page import Page

SIZED = "select", "rank"
KIND_COLOURS = {"label": COLOURS[0], "select": COLOURS[1], "rank": COLOURS[2], "auto": COLOURS[3]}


def page(simulation: Simulation) -> Page:
    figures = {"curves": curves, "valence": valence}
    grids = {"summary": _summary, "stopping": _stopping}
    return Page("curves.html", simulation, figures, grids, {}, _findings(simulation))


def _reached(curve: Curve, row: Row, unit: str) -> str:
    """'120 [104, 139]'. Past the budget, only a bound is known."""
    name, each, most = "questions", 1, row["budget"]
    if unit == "minutes":
        name, each, most = "seconds", 60, curve.by_time[0][-1]

    def write(cost: float) -> str:
        shown = number(min(cost, most) / each, int(unit == "minutes"))
        return shown if np.isfinite(cost) else f">\u00a0{shown}"

    lower, upper = row[f"{name}_lower"], row[f"{name}_upper"]
    interval = f" [{write(lower)},\u00a0{write(upper)}]" if np.isfinite(lower) else ""
    return write(row[name]) + interval


def _asked(curve: Curve) -> str:
    if curve.settings.question != "auto":
        return ""
    forms = (
        f"{kind}{f' of {size}' if size > 1 else ''} ({share:.0%})"
        for kind, size, share in curve.forms.head(4).reset_index().to_numpy()
    )
    return f" Its commonest questions were {listing(forms)}."


def _findings(simulation: Simulation) -> list[Finding]:
    table, goal = simulation.summary(), f"{simulation.target:.0%}"
    names = [curve.name.capitalize() for curve in simulation.curves]
    if not np.isfinite(table["questions"]).any():
        best = int(table["final_accuracy"].argmax())
        return [
            Finding(
                f"Accuracy did not reach {goal} within the budget.",
                f"{names[best]} got to {table['final_accuracy'][best]:.1%}. With every training "
                f"word’s true label, these vectors give {simulation.regression.accuracy:.1%}.",
            )
        ]
    claims = {int(table["questions"].argmin()): " in the fewest questions"}
    quickest = int(table["seconds"].argmin())
    claims[quickest] = f"{claims[quickest]} and" if quickest in claims else " in"
    claims[quickest] += " the least time"
    found = []
    for index, claim in claims.items():
        row, rank = rows_of(table)[index], claim if len(table) > 1 else ""
        curve = simulation.curves[index]
        found.append(
            Finding(
                f"{names[index]} reached {goal} accuracy{rank}.",
                f"It took {_reached(curve, row, 'questions')} questions, or "
                f"{_reached(curve, row, 'minutes')} minutes of a person’s time.{_asked(curve)}",
            )
        )
    return found


def _summary(simulation: Simulation) -> Grid:
    rows = [
        [
            curve.name.capitalize(),
            _reached(curve, row, "questions"),
            _reached(curve, row, "minutes"),
            f"{row['final_accuracy']:.1%} at {row['budget']}",
        ]
        for curve, row in zip(simulation.curves, rows_of(simulation.summary()), strict=True)
    ]
    return Grid(["Way of asking", "Questions", "Minutes", "Last accuracy"], rows)


def _stopping(simulation: Simulation) -> Grid:
    rows = [
        [
            r["way"].capitalize(),
            f"{r['epsilon']:g}",
            number(r["bits"], 2),
            *(number(r[name], 0) for name in ("lower_bound", "mean", "upper_bound")),
        ]
        for r in rows_of(simulation.stopping())
    ]
    return Grid(["Way of asking", "ε", "L, bits", "Lower bound", "Simulated", "Upper bound"], rows)


def curves(simulation: Simulation) -> Figure:
    """A row for each set size; labels and `auto` have none, and stand in every row."""
    every, points = simulation.curves, simulation.points()
    sizes = sorted({x.settings.size for x in every if x.settings.question in SIZED}) or [1]
    figure, grid = panels(2 * len(sizes), 2.9, 2, margin=0.5, sharey=True)
    lines: dict[str, Any] = {}
    for axes, size in zip(grid.reshape(-1, 2), sizes, strict=True):
        for curve in every:
            way, part = curve.settings, points[points["way"] == curve.name]
            if way.question in SIZED and way.size != size:
                continue
            colour, dashes = KIND_COLOURS[way.question], "-" if way.pick == "active" else "--"
            dashes += "o" if way.update == "bound" else "^" if way.examples.words else ""
            name = curve.name.replace(f" of {size}", "")
            for ax, x in zip(axes, (part["questions"], part["seconds"] / 60), strict=True):
                ax.fill_between(x, part["lower"], part["upper"], color=colour, alpha=0.18, lw=0)
                (line,) = ax.plot(x, part["accuracy"], dashes, color=colour, linewidth=1.3)
                line.set(markevery=0.1, markersize=3)
                lines[name] = line
        for ax, unit in zip(axes, ("Questions", "Minutes of a person’s time"), strict=True):
            ax.axhline(simulation.target, color=GREY, linewidth=0.6, zorder=0)
            lines["every true label"] = ax.axhline(
                simulation.regression.accuracy, c=INK, ls=":", lw=1
            )
            ax.set(xlabel=unit, xlim=(0, None), title=f"Sets of {size}" if size > 1 else "")
        axes[0].set_ylabel("Held-out accuracy (simulated)")
        axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=3)
    return figure


def valence(simulation: Simulation) -> Figure:
    line = simulation.regression
    figure, (ax,) = panels(1, 3)
    every = slice(None, None, max(1, len(line.means) // 1500))
    ax.plot(line.distances[every], line.means[every], ".", color=COLOURS[0], alpha=0.35, mew=0)
    ends = np.array([line.distances.min(), line.distances.max()])
    ax.plot(ends, line.intercept + line.slope * ends, color=INK)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    high, low = map(label, simulation.poles)
    ax.set(
        xlabel=f"Distance from the boundary\n← {low} | {high} →",
        ylabel="Mean rating, from neutral",
    )
    return figure
