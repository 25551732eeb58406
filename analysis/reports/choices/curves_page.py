"""The report of simulated learning curves."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...choices.curves import Simulation
from ..drawing import COLOURS, GREY, INK, WIDTH
from ..formats import Finding, Grid, Row, number, rows_of
from ..page import Page

KIND_COLOURS = {"label": COLOURS[0], "select": COLOURS[1], "rank": COLOURS[2]}


def page(simulation: Simulation) -> Page:
    figures = {"curves": curves, "valence": valence}
    grids = {"summary": _summary, "stopping": _stopping}
    return Page("curves.html", simulation, figures, grids, {}, _findings(simulation))


def _reached(row: Row, unit: str) -> str:
    """'120 [104, 139]'. Past the budget, only a bound is known."""
    each = {"questions": 1, "minutes": row["seconds_per_question"] / 60}[unit]

    def write(questions: float) -> str:
        shown = number(min(questions, row["budget"]) * each, int(unit == "minutes"))
        return shown if np.isfinite(questions) else f">\u00a0{shown}"

    lower, upper = row["questions_lower"], row["questions_upper"]
    has_interval = not np.isnan(lower) and np.isfinite(lower)
    return write(row["questions"]) + (
        f" [{write(lower)},\u00a0{write(upper)}]" if has_interval else ""
    )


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
        found.append(
            Finding(
                f"{names[index]} reached {goal} accuracy{rank}.",
                f"It took {_reached(row, 'questions')} questions, or {_reached(row, 'minutes')} "
                "minutes of a person’s time.",
            )
        )
    return found


def _summary(simulation: Simulation) -> Grid:
    rows = [
        [
            curve.name.capitalize(),
            _reached(row, "questions"),
            _reached(row, "minutes"),
            f"{row['final_accuracy']:.1%} at {row['budget']}",
        ]
        for curve, row in zip(simulation.curves, rows_of(simulation.summary()), strict=True)
    ]
    return Grid(["Way of asking", "Questions", "Minutes", "Last accuracy"], rows)


def _way_of_asking(row: Row) -> str:
    name = f"{row['pick'].capitalize()} {row['question']}"
    if row["set_size"] > 1:
        name += f" of {row['set_size']}"
    return f"{name} (moments)" if row["update"] == "moments" else name


def _stopping(simulation: Simulation) -> Grid:
    rows = [
        [
            _way_of_asking(r),
            f"{r['epsilon']:g}",
            number(r["bits"], 2),
            *(number(r[name], 0) for name in ("lower_bound", "mean", "upper_bound")),
        ]
        for r in rows_of(simulation.stopping())
    ]
    return Grid(["Way of asking", "ε", "L, bits", "Lower bound", "Simulated", "Upper bound"], rows)


def curves(simulation: Simulation) -> Figure:
    """A row for each set size; labels have none, and stand in every row."""
    sizes = sorted({curve.settings.size for curve in simulation.curves} - {1}) or [1]
    figure = Figure((WIDTH, 0.5 + 2.9 * len(sizes)))
    panels = figure.subplots(len(sizes), 2, sharey=True, squeeze=False)
    lines: dict[str, Any] = {}
    by_way = simulation.points().groupby(["question", "pick", "set_size", "update"], sort=False)
    for axes, size in zip(panels, sizes, strict=True):
        for (kind, pick, own_size, update), part in by_way:
            if own_size not in (1, size):
                continue
            colour, dashes = KIND_COLOURS[str(kind)], "-" if pick == "active" else "--"
            name = f"{pick} {kind}"
            if update == "moments" and len(simulation.updates) > 1:
                name, dashes = f"{name} (moments)", f"{dashes}o"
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
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=4)
    return figure


def valence(simulation: Simulation) -> Figure:
    line = simulation.regression
    figure = Figure((WIDTH, 3))
    ax = figure.subplots()
    every = slice(None, None, max(1, len(line.means) // 1500))
    ax.plot(line.distances[every], line.means[every], ".", color=COLOURS[0], alpha=0.35, mew=0)
    ends = np.array([line.distances.min(), line.distances.max()])
    ax.plot(ends, line.intercept + line.slope * ends, color=INK)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set(xlabel="Distance from the boundary", ylabel="Mean rating, from neutral")
    return figure
