"""The report of new people against a fitted sample."""

import numpy as np
from matplotlib.figure import Figure

from ....models import Parameter
from ....models.lists.swirl import structure
from ...lists.scoring import NOT_A_DIAGNOSIS, Scoring
from ..drawing import GREY, INK, WIDTH, label
from ..fit_text import Finding
from ..formats import Grid, Row, estimate, listing, percent, rows_of
from ..page import Page

MOST_DRAWN = 40


def page(result: Scoring) -> Page:
    rates = listing(f"{group} {100 * rate:.3g}%" for group, rate in result.base_rates.items())
    sample = result.reference if len(result.base_rates) > 1 else "the fitted sample"
    detail = f"Percentiles are among {sample}"
    detail += " with the same covariates" * bool(result.fit.model.covariates)
    detail += f". Base rates: {rates}" * (len(result.base_rates) > 1)
    detail += f". Words that the fit never saw share {result.unseen_share:.1%} of a full urn."
    grids = {"people": _people, "groups": _groups}
    context = {
        "log": result.lists.log,
        "sample": sample,
        "parameters": _parameters(result).values(),
    }
    findings = [Finding(NOT_A_DIAGNOSIS, detail)]
    return Page("scoring.html", result, {"percentiles": _percentiles}, grids, context, findings)


def _parameters(result: Scoring) -> dict[str, Parameter]:
    return {p.name: p for p in structure(result.fit.model, result.fit.data).parameters("person")}


def _cell(row: Row, name: str, decimals: int) -> str:
    ends = (name, f"{name}_lower", f"{name}_upper")
    rounded = {end: round(row[end], decimals + 3 * bool(decimals)) for end in ends}
    return estimate(rounded, decimals, name)


def _people(result: Scoring) -> Grid:
    names = _parameters(result)
    rows = [
        [r["subject"]]
        + [
            _cell(r, *how)
            for n in names
            for how in [(n, names[n].decimals), (f"{n}_percentile", 0)]
        ]
        for r in rows_of(result.people)
    ]
    return Grid(["Person", *(t for n in names for t in (names[n].symbol, "Percentile"))], rows)


def _groups(result: Scoring) -> Grid:
    groups = list(result.base_rates) if len(result.base_rates) > 1 else []
    rows = [
        [r["subject"], r["lists"], r["words"], percent(r["words_percentile"] / 100)]
        + [r["repeats"], r["unseen_words"]]
        + [percent(r[f"p[{group}]"]) for group in groups]
        for r in rows_of(result.people)
    ]
    return Grid(
        [
            "Person",
            "Lists",
            "Words",
            "Say fewer",
            "Repeats",
            "Unseen",
            *(f"P({g})" for g in groups),
        ],
        rows,
    )


def _percentiles(result: Scoring) -> Figure:
    table, names = result.people.head(MOST_DRAWN), _parameters(result)
    figure, y = Figure((WIDTH, 1 + 0.22 * len(table))), -np.arange(len(table))
    axes = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for ax, name in zip(axes, names, strict=True):
        column = f"{name}_percentile"
        ax.hlines(y, table[f"{column}_lower"], table[f"{column}_upper"], color=INK)
        ax.plot(table[column], y, "o", color=INK, markersize=4)
        ax.axvline(50, color=GREY, linewidth=0.8, zorder=0)
        ax.set(
            title=names[name].label, xlabel="Percentile", xlim=(-2, 102), ylim=(y[-1] - 0.7, 0.7)
        )
    axes[0].set_yticks(y, [label(subject) for subject in table["subject"]])
    return figure
