"""The report of a model comparison."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...data.errors import counted
from ..comparison import Comparison
from .drawing import GREY, INK, WIDTH, label
from .formats import Finding, Grid, Row, listing, lower_first, number, rows_of
from .lists.figures import check_panels
from .page import Page

# A difference of this many standard errors is called clear.
CLEAR = 2
ACCOUNTS = {
    "independent": "Words are drawn with no memory, so repeats are as likely as anything else.",
    "swirl": "A word that has been said shrinks by α. Everyone is alike.",
    "hierarchical": "Each person has their own length and tendency to repeat, and groups may "
    "differ.",
    "personal": "As hierarchical, and each person has their own favourite words.",
    "runs": "As hierarchical, and the last few words cue similar ones.",
    "network": "As hierarchical, and the last few words cue associates that are learned from the "
    "lists.",
    "foraging": "As hierarchical, and each word comes by a cue from the last few or by a switch.",
}


def page(result: Comparison) -> Page:
    grids = {"models": _models, "parts": _parts, "loo": _loo, "checks": _checks}
    figures = {"differences": _differences, "checks": _checks_figure}
    findings = _findings(result)
    context = {
        "log": result.data.log,
        "accounts": ACCOUNTS,
        "is_lists": "lengths" in result.family.PARTS,
        "versions": next(iter(result.whole.values())).versions,
    }
    return Page("comparison.html", result, figures, grids, context, findings)


def _gap(row: Row, prefix: str = "") -> str:
    gap, error = (number(row[f"{prefix}difference{end}"], 1) for end in ("", "_se"))
    return f"{gap} (SE\u00a0{error})"


def _findings(result: Comparison) -> list[Finding]:
    best, *rest = rows_of(result.table())
    thing = "word" if "lengths" in result.family.PARTS else "answer"
    mean = number(best["per_response"], 3)
    own = f"It gave each held-out {thing} a log probability of {mean} on average."
    if not rest:
        found = [Finding(f"Only {best['model']} was tried.", own)]
    else:
        second = rest[0]
        close = [row["model"] for row in rest if -row["difference"] <= CLEAR * row["difference_se"]]
        verdict = (
            f", but not clearly better than {listing(close, 'or')}."
            if close
            else ", and clearly so."
        )
        ratio = np.exp(best["per_response"] - second["per_response"])
        detail = (
            f"It led {second['model']} by {number(-second['difference'], 1)} nats (SE "
            f"{number(second['difference_se'], 1)}), and gave a typical held-out {thing} "
            f"{ratio:.2f} times the probability. {own}"
        )
        found = [
            Finding(
                f"The model “{best['model']}” predicted new {result.unit} best{verdict}", detail
            )
        ]

    for row in (row for row in (best, *rest) if pd.notna(row.get("gain_per_wait"))):
        gain, error = row["gain_per_wait"], row["gain_per_wait_se"]
        how = (
            "better"
            if gain > CLEAR * error
            else "worse"
            if gain < -CLEAR * error
            else "not clearly better"
        )
        found.append(
            Finding(
                f"The model “{row['model']}” predicted new people’s waits {how} than a log-normal "
                "for each person.",
                f"It gained {number(gain, 3)} nats a wait (SE {number(error, 3)}), given the "
                "words. Times have no part in the ranking of the models.",
            )
        )

    checks, names = result.checks(), result.family.CHECK_NAMES
    is_missed = (checks["misfit"] != "").groupby(checks["statistic"], sort=False).all()
    by_all = list(is_missed.index[is_missed])
    mine = checks[(checks["model"] == best["model"]) & (checks["misfit"] != "")]
    cases = "; ".join(
        f"{lower_first(names[r['statistic']])}: {number(r['observed'], 2)}, {r['misfit']} its "
        f"{number(r['lower'], 2)} to {number(r['upper'], 2)}"
        for r in rows_of(mine)
    )
    answer = "No check was missed by every model."
    if by_all:
        answer = f"Every model missed {counted(len(by_all), 'check')}: "
        answer += f"{'; '.join(lower_first(names[name]) for name in by_all)}."
    detail = f"Every statistic lay in the range that {best['model']} predicted."
    if cases:
        detail = (
            f"The data lay outside the range that {best['model']} predicted in "
            f"{counted(len(mine), 'check')}. {cases[0].upper()}{cases[1:]}."
        )
    return [*found, Finding(answer, detail)]


def _models(result: Comparison) -> Grid:
    rows = [
        [
            r["model"] + " †" * (r["failed_fits"] > 0),
            f"{number(r['elpd'], 1)} (SE\u00a0{number(r['se'], 1)})",
            _gap(r) if k else "best",
            number(r["per_response"], 3),
        ]
        for k, r in enumerate(rows_of(result.table()))
    ]
    return Grid(["Model", "Held-out log probability", "Difference", "Per response"], rows)


def _parts(result: Comparison) -> Grid:
    parts = result.family.PARTS
    rows = [
        [r["model"]]
        + [cell for p in parts for cell in (number(r[p], 1), _gap(r, f"{p}_") if k else "–")]
        for k, r in enumerate(rows_of(result.table()))
    ]
    head = ["Model", *(title for name in parts.values() for title in (name, "Difference"))]
    return Grid(head, rows if len(parts) > 1 else [])


def _loo(result: Comparison) -> Grid:
    rows = [
        [
            r["model"],
            f"{number(r['elpd'], 1)} (SE\u00a0{number(r['se'], 1)})"
            if r["holds"]
            else "not reliable",
            number(r["largest_pareto_k"], 2),
            f"{r['share_above_0.7']:.0%}",
        ]
        for r in rows_of(result.loo())
    ]
    return Grid(["Model", "PSIS-LOO", "Largest Pareto k", "Share above 0.7"], rows)


def _checks(result: Comparison) -> Grid:
    models, rows = list(result.table()["model"]), []
    for name, part in result.checks().groupby("statistic", sort=False):
        verdicts = dict(zip(part["model"], part["misfit"], strict=True))
        words = {"": "fits", "above": "too low", "below": "too high", None: "–"}
        rows.append([result.family.CHECK_NAMES[name], *(words[verdicts.get(m)] for m in models)])
    return Grid(["", *models], rows)


def _differences(result: Comparison) -> Figure:
    table, parts = result.table(), result.family.PARTS
    figure, y = Figure((WIDTH, 1.1 + 0.3 * len(table))), -np.arange(len(table))
    axes = figure.subplots(1, len(parts), sharey=True, squeeze=False)[0]
    for ax, (part, title) in zip(axes, parts.items(), strict=True):
        gaps, errors = table[f"{part}_difference"], CLEAR * table[f"{part}_difference_se"]
        ax.hlines(y, gaps - errors, gaps + errors, color=INK, linewidth=2)
        ax.plot(gaps, y, "o", color=INK, markersize=5)
        ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
        ax.xaxis.set_major_locator(MaxNLocator(5))
        ax.set(
            title=title,
            xlabel="Nats from the best model (right is better)",
            ylim=(y[-1] - 0.6, 0.6),
        )
    axes[0].set_yticks(y, [label(name, 30) for name in table["model"]])
    return figure


def _checks_figure(result: Comparison) -> Figure:
    table = result.checks().rename(columns={"model": "group"})
    return check_panels(table, list(result.table()["model"]), result.family.CHECK_NAMES)
