"""The report of a model comparison."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...data.errors import counted
from ...models.lists.swirl import structure
from ..comparison import Comparison
from .drawing import GREY, INK, label, panels
from .formats import Finding, Grid, Row, listing, lower_first, number, quoted, rows_of
from .lists.figures import check_panels
from .page import Page

# A difference of this many standard errors is called clear.
CLEAR = 2
ACCOUNTS = {
    "independent": "Words are drawn with no memory, so repeats are as likely as anything else.",
    "swirl": "A word that has been said becomes less likely, by the factor α. Everyone is alike.",
    "hierarchical": "Each person has their own length and tendency to repeat, and groups may "
    "differ.",
    "personal": "Like “hierarchical”, but people differ in how far they keep to favourite words.",
    "runs": "Like “hierarchical”, but the last few words cue similar ones.",
    "network": "Like “hierarchical”, but the last few words cue associates that are learned "
    "from the lists.",
    "foraging": "Like “hierarchical”, but each word is either cued by the last few or is a "
    "switch to a new cluster.",
}


def page(result: Comparison) -> Page:
    grids = {"models": _models, "parts": _parts, "loo": _loo, "checks": _checks}
    figures = {"differences": _differences, "checks": _checks_figure}
    findings = _findings(result)
    context = {
        "log": result.data.log,
        "accounts": ACCOUNTS,
        "structure": structure,
        "is_lists": "lengths" in result.family.PARTS,
        "versions": next(iter(result.whole.values())).versions,
    }
    return Page("comparison.html", result, figures, grids, context, findings)


def _with_error(row: Row, column: str, error: str = "") -> str:
    return f"{number(row[column], 1)} (SE\u00a0{number(row[error or f'{column}_se'], 1)})"


def _findings(result: Comparison) -> list[Finding]:
    best, *rest = rows_of(result.table())
    thing = "word" if "lengths" in result.family.PARTS else "answer"
    mean = number(best["per_response"], 3)
    own = f"It gave each held-out {thing} a log probability of {mean} on average."
    if not rest:
        found = [Finding(f"Only the model {quoted(best['model'])} was tried.", own)]
    else:
        second = rest[0]
        close = [row["model"] for row in rest if -row["difference"] <= CLEAR * row["difference_se"]]
        verdict = ", and clearly so."
        if close:
            verdict = f", but not clearly better than {listing(map(quoted, close), 'or')}."
        ratio = np.exp(best["per_response"] - second["per_response"])
        detail = (
            f"Its held-out log probability was {number(-second['difference'], 1)} higher (SE "
            f"{number(second['difference_se'], 1)}) than that of the next best, "
            f"{quoted(second['model'])}. It made a typical held-out {thing} {ratio:.2f} times as "
            f"probable as that model did. {own}"
        )
        answer = f"The model “{best['model']}” predicted new {result.unit} best{verdict}"
        found = [Finding(answer, detail)]

    for row in (row for row in (best, *rest) if pd.notna(row.get("gain_per_wait"))):
        gain, error = row["gain_per_wait"], row["gain_per_wait_se"]
        how = "better" if gain > 0 else "worse"
        how = how if abs(gain) > CLEAR * error else "not clearly better"
        found.append(
            Finding(
                f"The model “{row['model']}” predicted new people’s waits {how} than a simple "
                "baseline (a log-normal distribution for each person).",
                f"Given the words, the gain in log probability was {number(gain, 3)} for each wait "
                f"(SE {number(error, 3)}). Times play no part in the ranking of the models.",
            )
        )

    checks, names = result.checks(), result.family.CHECK_NAMES
    is_missed = (checks["misfit"] != "").groupby(checks["statistic"], sort=False).all()
    by_all = list(is_missed.index[is_missed])
    mine = checks[(checks["model"] == best["model"]) & (checks["misfit"] != "")]
    cases = "; ".join(
        f"{lower_first(names[r['statistic']])} ({number(r['observed'], 2)}, against a predicted "
        f"{number(r['lower'], 2)} to {number(r['upper'], 2)})"
        for r in rows_of(mine)
    )
    answer = "Each feature of the data that we checked was reproduced by at least one model."
    if by_all:
        which = "these features" if len(by_all) > 1 else "this feature"
        answer = f"No model reproduced {which} of the data: "
        answer += f"{'; '.join(lower_first(names[name]) for name in by_all)}."
    detail = f"Every statistic lay in the range that {quoted(best['model'])} predicted."
    if cases:
        detail = (
            f"The data lay outside the range that {quoted(best['model'])} predicted for "
            f"{counted(len(mine), 'statistic')}: {cases}."
        )
    return [*found, Finding(answer, detail)]


def _models(result: Comparison) -> Grid:
    rows = [
        [
            r["model"] + (" †" if r["failed_fits"] else ""),
            _with_error(r, "elpd", "se"),
            _with_error(r, "difference") if k else "best",
            number(r["per_response"], 3),
        ]
        for k, r in enumerate(rows_of(result.table()))
    ]
    return Grid(["Model", "Held-out log probability", "Difference", "Per response"], rows)


def _parts(result: Comparison) -> Grid:
    parts, rows = result.family.PARTS, []
    for k, r in enumerate(rows_of(result.table())):
        each = ((number(r[p], 1), _with_error(r, f"{p}_difference") if k else "–") for p in parts)
        rows.append([r["model"], *(cell for pair in each for cell in pair)])
    head = ["Model", *(title for name in parts.values() for title in (name, "Difference"))]
    return Grid(head, rows if len(parts) > 1 else [])


def _loo(result: Comparison) -> Grid:
    rows = [
        [
            r["model"],
            _with_error(r, "elpd", "se") if r["holds"] else "not reliable",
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
    figure, axes = panels(len(parts), 1.25 + 0.3 * len(table), sharey=True)
    y = -np.arange(len(table))
    for ax, (part, title) in zip(axes, parts.items(), strict=True):
        gaps, errors = table[f"{part}_difference"], CLEAR * table[f"{part}_difference_se"]
        ax.hlines(y, gaps - errors, gaps + errors, color=INK, linewidth=2)
        ax.plot(gaps, y, "o", color=INK, markersize=5)
        ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
        ax.xaxis.set_major_locator(MaxNLocator(5))
        ax.set(
            title=title,
            xlabel="Log probability, minus the best model’s\n(right is better)",
            ylim=(y[-1] - 0.6, 0.6),
        )
    axes[0].set_yticks(y, [label(name, 30) for name in table["model"]])
    return figure


def _checks_figure(result: Comparison) -> Figure:
    table = result.checks().rename(columns={"model": "group"})
    return check_panels(table, list(result.table()["model"]), result.family.CHECK_NAMES)
