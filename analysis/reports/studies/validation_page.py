"""The report of `validate`."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from ....data.errors import counted
from ...studies import agreement, calibration, validation
from ...studies.calibration import RANKED_DRAWS, WRONG
from ...studies.validation import Validation
from ..drawing import COLOURS, GREY, WIDTH
from ..formats import NOTHING, Finding, Grid, listing, number, quoted, rows_of
from ..page import Page
from .text import METHODS, p_value, share

BINS, COLUMNS = 10, 5


def page(result: Validation) -> Page:
    models = list(result.ranks["model"].unique())
    files = {name: "ranks_wrong" if name == WRONG else f"ranks_{name}" for name in models}
    figures = {file: partial(_rank_plots, model=name) for name, file in files.items()}
    context = {"files": files, "wrong": WRONG, "design": calibration}
    context |= {"limits": agreement, "rules": validation}
    grids = {"agreement": _agreement, "calibration": _calibration}
    return Page("validation.html", result, figures, grids, context, _findings(result))


def _findings(result: Validation) -> list[Finding]:
    table = result.calibration
    found = [Finding("Every check passed.", "The figures follow.")]
    if result.failures:
        answer = f"{counted(len(result.failures), 'check')} FAILED."
        found = [Finding(answer, " ".join(result.failures))]
    for method, part in table[table["model"] != WRONG].dropna().groupby("method", sort=False):
        low, high = (share(end) for end in part["coverage_95"].agg(["min", "max"]))
        uneven = list(part["model"][~part["uniform"]])
        coverage = low if low == high else f"{low} to {high}"
        answer = (
            f"{METHODS[str(method)]}: 95% intervals held the truth {coverage} of the time, in "
            "simulated studies."
        )
        verdict = f"passed, with a smallest p {p_value(part['p'].min(), '= ')}"
        if uneven:
            verdict = f"failed for {listing(list(map(quoted, uneven)))}"
        studies = counted(part["replicates"].iloc[0], "study", "studies")
        found.append(
            Finding(answer, f"Each model had {studies}. The test of calibration {verdict}.")
        )
    for row in rows_of(table[table["model"] == WRONG].dropna()):
        outcome = "NOT rejected" if row["uniform"] else "rejected, as it should be"
        detail = (
            f"Its ranks were least uniform for {row['worst']}, with p {p_value(row['p'], '= ')}."
        )
        found.append(Finding(f"The deliberately wrong model was {outcome}.", detail))
    return found


def _agreement(result: Validation) -> Grid:
    rows = [
        [
            r["model"],
            METHODS[r["method"]],
            {"mle": "the MLE"}.get(r["against"], r["against"]),
            number(r["largest_error_in_sd"], 2) if r["largest_error_in_sd"] >= 0.001 else "< 0.001",
            NOTHING
            if pd.isna(r["least_sd_ratio"])
            else f"{number(r['least_sd_ratio'], 2)} to {number(r['most_sd_ratio'], 2)}",
            number(r["seconds"], 1),
            "passed" if r["passed"] else "FAILED",
        ]
        for r in rows_of(result.agreement)
    ]
    head = ["Model", "Method", "Against", "Largest error", "Ratio of SDs", "Seconds", "Verdict"]
    return Grid(head, rows, 3)


def _calibration(result: Validation) -> Grid:
    rows = []
    for r in rows_of(result.calibration):
        verdict = "passed" if r["method"] == "nuts" else "not judged"
        verdict = "rejected, rightly" if r["model"] == WRONG else verdict
        rows.append(
            [
                "wrong" if r["model"] == WRONG else r["model"],
                METHODS[r["method"]],
                *(share(r[name]) for name in ("coverage_50", "coverage_95", "least_coverage_95")),
                p_value(r["p"]),
                *(str(r[name]) for name in ("run_again", "unconverged", "failed")),
                verdict if r["passed"] else "FAILED",
            ]
        )
    head = ["Model", "Method", "In 50%", "In 95%", "In 95%, worst", "p", "Run again"]
    return Grid([*head, "Unconverged", "Failed", "Verdict"], rows, 2)


def _rank_plots(result: Validation, model: str) -> Figure:
    ranks = result.ranks[result.ranks["model"] == model]
    names, methods = ranks["quantity"].unique(), list(ranks["method"].unique())
    height = -(-len(names) // COLUMNS)
    figure = Figure((WIDTH, 0.7 + 1.15 * height))
    axes = figure.subplots(height, COLUMNS, squeeze=False).ravel()
    edges, total = np.linspace(0, RANKED_DRAWS + 1, BINS + 1), ranks["replicate"].nunique()
    shown = {}
    for ax, name in zip(axes, names, strict=False):
        band = stats.binom.interval(0.99, total, 1 / BINS)
        shown["Where 99% of bars should end"] = ax.axhspan(*band, color=GREY, alpha=0.25, lw=0)
        for k, method in enumerate(methods):
            own = ranks["rank"][(ranks["quantity"] == name) & (ranks["method"] == method)]
            if len(own):
                style = {"fill": not k, "alpha": 1 if k else 0.55, "color": COLOURS[k]}
                shown[METHODS[method]] = ax.stairs(np.histogram(own, edges)[0], edges, **style)
        ax.set(title=name, xticks=[0, RANKED_DRAWS], xlim=edges[[0, -1]])
        ax.locator_params("y", nbins=3, integer=True)
    for ax in axes[len(names) :]:
        ax.set_visible(False)
    figure.supylabel("Studies", fontsize=9)
    figure.legend(shown.values(), shown.keys(), loc="outside lower center", ncols=4)
    return figure
