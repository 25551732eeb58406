"""The tables of differences and slopes: the primary ones, and all the others."""

from dataclasses import replace

import pandas as pd

from ....models import Parameter
from ...lists.effects import INTERACTIONS
from ...lists.outcomes import OF_SCORES
from ...lists.results import Results
from ..formats import NOTHING, Grid, Row, estimate, number, percent, rows_of
from ..names import category_name, effect_name
from .findings import primary_rows

CLEAR = "\u00a0*"


def _measure(row: Row, results: Results) -> Parameter:
    own = results.outcomes[row["parameter"]]
    return replace(own, label=own.linked_symbol, decimals=3) if row["kind"] in INTERACTIONS else own


def _cell(row: Row, results: Results) -> str:
    mark = CLEAR if row["standing"] == "clear" else ""
    return estimate(row, _measure(row, results).decimals, signed=True) + mark


def primary(results: Results) -> Grid:
    """A row for each comparison, and a column for each outcome."""
    rows = rows_of(primary_rows(results))
    kinds = ["contrast", "change", "change_contrast", "slope", "correlation", *INTERACTIONS]
    rows.sort(key=lambda row: (kinds.index(row["kind"]), row["a"] * (row["kind"] == "contrast")))
    cells = {(effect_name(row), row["parameter"]): _cell(row, results) for row in rows}
    names = [x for x in dict.fromkeys([*results.primary, *OF_SCORES]) if any(x in k for k in cells)]
    body = [
        [title, *(cells.get((title, name), NOTHING) for name in names)]
        for title in dict.fromkeys(title for title, _ in cells)
    ]
    return Grid(["Comparison", *(results.outcomes[name].label for name in names)], body)


def _long(table: pd.DataFrame, results: Results) -> Grid:
    by_title: dict[str, list[Row]] = {}
    for row in rows_of(table):
        by_title.setdefault(effect_name(row), []).append(row)
    rows = [
        [title, _measure(row, results).label, _cell(row, results), _strength(row)]
        for title, own in by_title.items()
        for row in own
    ]
    return Grid(["Comparison", "Measure", "Difference", "Strength"], rows, 2).grouped()


def _strength(row: Row) -> str:
    if pd.notna(size := row.get("standardised")):
        return f"d\u00a0{number(size, 2, signed=True)}"
    return NOTHING if pd.isna(row["p_direction"]) else f"pd\u00a0{percent(row['p_direction'])}"


def exploratory(results: Results) -> Grid:
    return _long(results["comparisons"].query("not is_primary"), results)


def unadjusted(results: Results) -> Grid:
    table = results.support.kept(results["unadjusted"])
    return _long(table[table["parameter"].isin(results.primary)], results)


def score_slopes(results: Results) -> Grid:
    rows = []
    for r in rows_of(results["score_slopes"]):
        if r["score"] in (*results.primary, "correct"):
            group = r["group"] if len(results.groups) > 1 else ""
            task = category_name(r["category"]) if results.design.categories else ""
            title = ", ".join(filter(None, [r["covariate"], group, task]))
            cells = estimate(r, 2, signed=True), estimate(r, 2, "rho", signed=True)
            rows.append([title, OF_SCORES[r["score"]].label, r["people"], *cells])
    return Grid(["Covariate", "Score", "People", "Slope", "ρ"], rows, 2)


def equivalence(results: Results) -> Grid:
    table = results.support.kept(results["effects"])
    rows = [
        [
            *(effect_name(r), _measure(r, results).label, _cell(r, results)),
            *(f"±{r['rope']:g}", percent(r["p_in_rope"]), r["decision"]),
        ]
        for r in rows_of(table.dropna(subset="rope") if "rope" in table else table[:0])
    ]
    return Grid(["Comparison", "Measure", "Difference", "Region", "Within it", "Verdict"], rows, 2)


def primary_note(results: Results) -> str:
    """How to read that table, in the report and in the paper."""
    rows = rows_of(primary_rows(results))
    parts = ["Point estimates." if results.fit.is_point else "Estimates with 95% intervals."]
    if any(row["standing"] == "clear" for row in rows):
        parts.append("* The interval excludes zero.")
    if any(row["kind"] == "correlation" for row in rows):
        parts.append("ρ is Spearman’s correlation, with no adjustment.")
    if any(row["kind"] in INTERACTIONS for row in rows):
        parts.append("Differences between slopes are for one unit, on the log or logit scale.")
    return " ".join(parts)
