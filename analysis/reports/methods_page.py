"""The report of `compare_methods`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...data.errors import counted
from ...models import Swirl
from ...models.choices.slots import SLOTS
from ...models.lists.swirl import structure
from ..methods import METHODS, MethodComparison
from .drawing import COLOURS, GREY, INK, LINE, label, panels, wrapped
from .formats import NOTHING, Finding, Grid, Row, estimate, listing, number, rows_of
from .page import Page

NAMES = {"nuts": "NUTS", "mle": "MLE", "closed-form": "Closed form", "ep": "EP", "map": "MAP"}
NAMES |= {"laplace": "Laplace", "advi": "ADVI", "mean-field": "Mean field"}
# A method is close to NUTS within so many posterior SDs, and within these ratios of widths.
CLOSE_GAP, CLOSE_WIDTHS = 0.5, (0.8, 1.25)
MOST_PANELS, COLUMNS = 16, 4
NAMED_BY = ["parameter", "of"]


def page(result: MethodComparison) -> Page:
    figures = {"method_intervals": intervals, "method_errors": _errors}
    grids = {"methods": _methods, "estimates": _estimates}
    main = _main(result)
    shown = dict.fromkeys(title.partition(": ")[0] for title in main)
    # The list models' parameters have labels, but the response model's go by their names.
    meanings = {} if isinstance(result.nuts.model, Swirl) else SLOTS
    glossary = {name: meanings[name].meaning for name in shown if name in meanings}
    context = {"names": NAMES, "most": MOST_PANELS, "main": len(main), "glossary": glossary}
    return Page("methods.html", result, figures, grids, context, _findings(result))


def _main(result: MethodComparison) -> dict[str, pd.DataFrame]:
    """Each main parameter's rows, by its title. Where there is none, the first values stand in."""
    rows, model = result.estimates, result.nuts.model
    labels: dict[str, str] = {}
    if isinstance(model, Swirl):
        whole = structure(model, result.nuts.data)
        labels = {p.name: p.label for p in whole.parameters() if p.per != "sample"}
        labels |= whole.scales
    has_main = rows["is_main"].any()
    parts = list((rows[rows["is_main"]] if has_main else rows).groupby(NAMED_BY, sort=False))
    order = list(dict.fromkeys([*labels, *rows["parameter"]]))
    found = {}
    for (name, of), own in sorted(parts, key=lambda part: order.index(str(part[0][0]))):
        title = labels.get(str(name), str(name))
        found[title if of in ("", "all") else f"{title}: {of}"] = own
    return found if has_main else dict(list(found.items())[:COLUMNS])


def _seconds(seconds: float) -> str:
    return "< 0.1" if seconds < 0.05 else number(seconds, 1)


def _findings(result: MethodComparison) -> list[Finding]:
    main = pd.concat(_main(result), names=["title"]).reset_index(0)
    nuts, *others = rows_of(result.table)
    faults = {r["method"]: _fault(r, rows_of(main[main["method"] == r["method"]])) for r in others}
    close = [NAMES[name] for name, fault in faults.items() if not fault]
    methods = listing(close) if close else "No method"
    answer = f"{methods} came close to NUTS on every main parameter, and on average over all."
    if not nuts["ok"]:
        answer = "NUTS FAILED its checks, so these comparisons cannot be trusted."
    detail = (
        "The main parameters are those of the whole sample or of a group. "
        f"Close means within {CLOSE_GAP} posterior SDs, with any interval {CLOSE_WIDTHS[0]} to "
        f"{CLOSE_WIDTHS[1]} times as wide. NUTS took {_seconds(nuts['seconds'])} seconds."
    )
    skipped = (
        Finding(f"{NAMES[name]} was left out.", f"The reason: {why}")
        for name, why in result.skipped.items()
    )
    return [Finding(answer, detail), *filter(None, faults.values()), *skipped]


def _is_far(row: Row) -> bool:
    return bool(abs(row["gap"]) > CLOSE_GAP)


def _is_misshapen(row: Row) -> bool:
    return bool(row["width_ratio"] < CLOSE_WIDTHS[0] or row["width_ratio"] > CLOSE_WIDTHS[1])


def _fault(row: Row, main: list[Row]) -> Finding | None:
    """Its worst estimate and interval, among the main parameters and the medians over all."""
    median = {"gap": row["median_gap"], "width_ratio": row["median_width_ratio"]}
    values = [{**r, "title": f"“{r['title']}”"} for r in main]
    values.append(median | {"title": "the median over all the parameters"})
    sentences = []
    if far := max(filter(_is_far, values), key=lambda r: abs(r["gap"]), default=None):
        gap = number(abs(far["gap"]), 2)
        sentences.append(f"Its worst estimate was {gap} posterior SDs off, for {far['title']}.")
    misshapen = filter(_is_misshapen, values)
    if odd := max(misshapen, key=lambda r: abs(np.log(r["width_ratio"])), default=None):
        ratio = number(odd["width_ratio"], 2)
        sentences.append(f"Its worst interval was {ratio} times as wide, for {odd['title']}.")
    close = sum(not (_is_far(r) or _is_misshapen(r)) for r in main)
    answer = f"{NAMES[row['method']]} was close for {close} of "
    answer += counted(len(main), "main parameter")
    answer += ", but not on average over all." if close == len(main) else "."
    return Finding(answer, " ".join(sentences)) if sentences else None


def _methods(result: MethodComparison) -> Grid:
    columns = {"median_gap": "Gap", "largest_gap": "Worst gap"}
    columns |= {"median_width_ratio": "Width", "least_width_ratio": "Least width"}
    if result.baseline:
        columns["median_baseline_gap"] = f"From {NAMES[result.baseline].replace('C', 'c')}"
    rows = [
        [
            NAMES[r["method"]],
            _seconds(r["seconds"]),
            *(NOTHING if pd.isna(r[name]) else f"{r[name]:.2f}" for name in columns),
            "passed" if r["ok"] else "failed",
        ]
        for r in rows_of(result.table)
    ]
    return Grid(["Method", "Seconds", *columns.values(), "Checks"], rows)


def _estimates(result: MethodComparison) -> Grid:
    rows = []
    for title, own in _main(result).items():
        # Enough to show two digits of the width of NUTS's interval.
        width = own["upper"].iloc[0] - own["lower"].iloc[0]
        places = int(np.clip(1 - np.floor(np.log10(width)), 0, 6))
        for r in rows_of(own):
            cells = [estimate(r, places), f"{r['gap']:+z.2f}".replace("-", "−")]
            rows.append([title, NAMES[r["method"]], *cells, number(r["width_ratio"], 2)])
    return Grid(["Parameter", "Method", "Estimate", "Gap", "Width"], rows, 2).grouped()


def _colour(method: str) -> str:
    return INK if method == "nuts" else COLOURS[max(list(METHODS).index(method) - 2, 0)]


def intervals(result: MethodComparison) -> Figure:
    parts, methods = list(_main(result).items())[:MOST_PANELS], list(result.fits)
    rows = -(-len(parts) // COLUMNS)
    height, columns = 0.9 + LINE * len(methods), -(-len(parts) // rows)
    figure, axes = panels(len(parts), height, columns, sharey=True)
    # `MethodComparison.figure` draws this outside the reports' style.
    figure.set_layout_engine("constrained")
    for ax, (title, own) in zip(axes, parts, strict=True):
        ax.axvspan(*own[["lower", "upper"]].iloc[0], color=GREY, alpha=0.2, lw=0)
        for r in rows_of(own):
            y, colour = methods.index(r["method"]), _colour(r["method"])
            ax.plot([r["lower"], r["upper"]], [y, y], color=colour)
            ax.plot(r["mean"], y, "o", color=colour, ms=4)
        name, _, of = title.partition(": ")
        ax.set_title("\n".join(filter(None, [wrapped(name, 22), label(of)])), fontsize=8.5)
        ax.locator_params("x", nbins=3)
    ticks = [f"{NAMES[r['method']]}, {_seconds(r['seconds'])} s" for r in rows_of(result.table)]
    axes[0].set_yticks(range(len(methods)), ticks)
    axes[0].set_ylim(len(methods) - 0.4, -0.6)
    return figure


def _errors(result: MethodComparison) -> Figure:
    table = result.table
    figure, (times, gaps, widths) = panels(3, 0.8 + 1.5 * LINE * len(table), sharey=True)
    bars = times.barh(table.index, table["seconds"], color=list(map(_colour, table["method"])))
    times.bar_label(bars, list(map(_seconds, table["seconds"])), padding=2)
    times.set_yticks(table.index, [NAMES[name] for name in table["method"]])
    times.set(xlabel="Seconds", xlim=(0, 1.25 * table["seconds"].max()))
    times.invert_yaxis()
    parts = [(gaps, "gap", 0, "Gap from NUTS, in posterior SDs")]
    for ax, column, same, title in [*parts, (widths, "width_ratio", 1, "Width, over NUTS’s")]:
        ax.axvline(same, color=GREY, lw=0.8)
        ax.set_xlabel(title)
        for y, method in enumerate(table["method"][1:], 1):
            values = result.estimates[column][result.estimates["method"] == method].dropna()
            if len(values):
                low, middle, high = values.quantile([0.05, 0.5, 0.95])
                ax.plot([low, high], [y, y], color=_colour(method))
                ax.plot(middle, y, "o", color=_colour(method), ms=4)
    return figure
