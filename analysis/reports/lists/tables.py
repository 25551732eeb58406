"""The tables of a list model's report, as text."""

from collections.abc import Callable, Sequence

import pandas as pd

from ...lists.checks import STATISTICS
from ...lists.results import Results
from ...lists.scores import SCORES
from .. import fit_text
from ..formats import NOTHING, Grid, estimate, number, percent, rows_of, upper_first
from ..names import category_name, effect_name
from .clusters import correlations, switch_methods
from .comparison_tables import equivalence, exploratory, primary, score_slopes, unadjusted
from .prose import bayes_factor, primary_sensitivity
from .reliability import grid as reliability_grid
from .review import review_grid
from .scores import curve_grid, finest, salience_grid, score_grid

TOP_ITEMS = 10


def primary_estimates(results: Results) -> Grid:
    return _estimates(results, [x for x in results.primary if x in results.person.parameters])


def estimates(results: Results) -> Grid:
    names = [n for n in results.person.parameters if n not in results.support.of_clusters]
    return _estimates(results, names, ["", *results.design.levels])


def cue_weights(results: Results) -> Grid:
    names = [name for name in results.measures if name.startswith("weight_")]
    names = [*names, "clustering", "cluster_size", "switches"]
    return _estimates(results, names if results.support.of_clusters else [])


def waits(results: Results) -> Grid:
    return _estimates(results, ["speed", "switch_cost"] if results.support.of_clusters else [])


def of_groups(results: Results) -> Grid:
    return _estimates(results, list(results.person.of_group(0)), [""])


def _estimates(results: Results, names: list[str], levels: Sequence[str] = ()) -> Grid:
    """A row for each group at each of `levels`: by default, its tasks or visits. "" is the mean."""
    cells = {
        (r["group"], r["level"], name): estimate(r, results.measures[name].decimals)
        for r in rows_of(results["estimates"])
        if (name := r["parameter"]) != "distinct_words"
    }
    names = [name for name in names if any(name == own for *_, own in cells)]
    rows = [
        [
            ", ".join(filter(None, [group * (len(results.groups) > 1), category_name(level)]))
            or "Whole sample",
            *(cells.get((group, level, name), NOTHING) for name in names),
        ]
        for group in results.groups
        for level in levels or results.design.levels or [""]
    ]
    return Grid(["", *(results.measures[name].label for name in names)], rows if names else [])


def bayes_factors(results: Results) -> Grid:
    cells: dict[tuple[str, str], list[str]] = {}
    for r in rows_of(results.support.kept(results["bayes_factors"])):
        key = f"{r['a']} − {r['b']}", results.measures[r["parameter"]].linked_symbol
        cells.setdefault(key, []).append(f"{bayes_factor(r)} (SD\u00a0{r['width']:g})")
    rows = [[*key, *texts] for key, texts in cells.items()]
    return Grid(["Comparison", "In", "Narrow prior", "Medium prior", "Wide prior"], rows, 2)


def edges(results: Results) -> Grid:
    rows = [
        [f"{r['source']} – {r['target']}", estimate(r, 2), r["times_adjacent"]]
        for r in rows_of(results["edges"].head(TOP_ITEMS))
    ]
    return Grid(["Pair", "Association", "Times adjacent"], rows)


def slopes(results: Results) -> Grid:
    rows = [
        [
            r["covariate"] + (f" in {r['group']}" if pd.notna(r["group"]) else ""),
            f"{r['scale']} {results.measures[r['parameter']].symbol}".removeprefix("identity "),
            estimate(r, 3, signed=True),
            percent(r["p_direction"]),
        ]
        for r in rows_of(results.support.kept(results["slopes"]))
    ]
    return Grid(["Covariate", "Scale", "Slope", "Probability of direction"], rows, 2)


def cleaning(results: Results) -> Grid:
    rows = [
        [step.name, step.responses, step.repeats_before, step.repeats_after]
        for step in results.lists.log.cleaning
    ]
    return Grid(["Step", "Responses", "Repeats before", "Repeats after"], rows)


def changes(results: Results) -> Grid:
    rows = [
        [
            r["step"],
            r["before"],
            r["after"] or "(dropped)",
            r["responses"],
            number(r["repeats_added"], 0, signed=r["repeats_added"] != 0),
        ]
        for r in rows_of(results["cleaning"])
    ]
    return Grid(
        ["Step", "As written", "As analysed", "Responses", "Repeats added"], rows, 3
    ).grouped()


def _by_category(table: pd.DataFrame, grid: Callable[..., Grid], groups: list[str]) -> Grid:
    """One category's grid, or several under one another with the category in the first column."""
    parts = {name: grid(part, groups) for name, part in table.groupby("category", sort=False)}
    widest, rows = max(parts.values(), key=lambda part: len(part.head)), []
    for name, part in parts.items():
        for row in part.rows:
            cells = dict(zip(part.head, row, strict=True))
            rows.append([category_name(str(name)), *(cells.get(x, NOTHING) for x in widest.head)])
    whole = Grid(["Category", *widest.head], rows, widest.labels + 1).grouped()
    return whole if len(parts) > 1 else widest


def main_scores(results: Results) -> Grid:
    """Those in which groups are compared."""
    table = finest(results, "scores")
    return _by_category(table[table["score"].isin(SCORES)], score_grid, results.groups)


def letter_totals(results: Results) -> Grid:
    totals = finest(results, "letter_totals")
    return Grid([], []) if totals.empty else score_grid(totals, results.groups)


def priors(results: Results) -> Grid:
    table = results.fit.model.priors_in_use(results.lists)
    return fit_text.priors(table[:0] if results.fit.method == "mle" else table)


def prior_predictions(results: Results) -> Grid:
    rows = [
        [STATISTICS[r["statistic"]], estimate(r, 2, "median"), number(r["observed"], 2)]
        for r in rows_of(results["prior_predictions"])
    ]
    return Grid(["Mean over a study", "Priors alone: median [95% range]", "Data"], rows)


def sensitivity(results: Results) -> Grid:
    cells: dict[tuple[str, str], list[str]] = {}
    for row in rows_of(primary_sensitivity(results)):
        name = row["parameter"]
        text = estimate(row, results.measures[name].decimals, signed=row["kind"] != "estimate")
        if row["changes_conclusion"]:
            text += " *"
        if not row["reliable"]:
            text += " †"
        cells.setdefault((effect_name(row), name), []).append(text)
    rows = [
        [effect, results.measures[name].label, *texts] for (effect, name), texts in cells.items()
    ]
    return Grid(["Finding", "Measure", "Wider priors", "Narrower priors"], rows, 2)


def top_items(results: Results) -> Grid:
    table = results["items"].query(f"rank <= {TOP_ITEMS}").copy()
    table[["mean", "lower", "upper"]] *= 100
    if "category" in table:
        table = table.query("rank <= 5").assign(item=table["category"] + ": " + table["item"])
    cells = {(r["item"], r["group"]): estimate(r, 1) for r in rows_of(table)}
    rows = [[item, *(cells[item, g] for g in results.groups)] for item in table["item"].unique()]
    return Grid(["Word", *(results.groups if len(results.groups) > 1 else ["Share (%)"])], rows)


def mle(results: Results) -> Grid:
    by_group = {row["group"]: row for row in rows_of(results["group_mle"])}
    decimals = {"lists": 0, "responses": 0, "items": 0, "repeats": 0, "lambda": 1, "alpha": 3}
    rows = [
        [group, *(number(by_group[group][name], places) for name, places in decimals.items())]
        for group in results.groups
        if group in by_group
    ]
    return Grid(["Group", "Lists", "Responses", "Different words", "Repeats", "λ", "α"], rows)


def divergences(results: Results) -> Grid:
    rows = [
        [
            f"{r['a']} and {r['b']}" if len(results.groups) > 1 else "Sample and corpus",
            estimate(r, 3),
            number(r["mle"], 3),
            estimate(r, 3, "shuffled"),
            number(r["p"], 2),
        ]
        for r in rows_of(results["divergences"])
    ]
    return Grid(["Between", "Model", "MLE", "MLE, groups shuffled", "Permutation p"], rows)


def people(results: Results) -> Grid:
    names = results.own_parameters
    decimals = 1 if (results["people"]["lists"] > 1).any() else 0
    rows = [
        [r["subject"], r["group"], r["lists"]]
        + [number(r[count], decimals) for count in ("words_per_list", "repeats_per_list")]
        + [estimate(r, results.measures[name].decimals, name) for name in names]
        for r in rows_of(results["people"])
    ]
    symbols = (results.measures[name].symbol for name in names)
    # A capital would make a Greek letter another symbol.
    titles = [upper_first(symbol) if symbol.isascii() else symbol for symbol in symbols]
    return Grid(["Person", "Group", "Lists", "Words", "Repeats", *titles], rows, 2)


def own_changes(results: Results) -> Grid:
    table = results["people"]
    levels = [level for level in results.design.levels if f"change_lambda[{level}]" in table]
    names = [n for n in results.own_parameters if all(f"change_{n}[{x}]" in table for x in levels)]
    rows = [
        [
            r["subject"],
            level,
            *(estimate(r, results.measures[n].decimals, f"change_{n}[{level}]") for n in names),
        ]
        for r in rows_of(table)
        for level in levels
    ]
    head = ["Person", "To", *(f"Change in {results.measures[name].symbol}" for name in names)]
    return Grid(head, rows, 2).grouped()


TABLES: dict[str, Callable[[Results], Grid]] = {
    table.__name__: table
    for table in (
        *(primary, exploratory, unadjusted, equivalence, bayes_factors, slopes, score_slopes),
        *(estimates, of_groups, cue_weights, waits, switch_methods),
        *(correlations, cleaning, changes, letter_totals, priors, prior_predictions, sensitivity),
        *(top_items, edges, mle, divergences, people, own_changes),
    )
}
# These are laid out as in other reports, or in `describe`.
TABLES |= {
    "review": lambda r: review_grid(r["to_review"]),
    "scores": lambda r: _by_category(finest(r, "scores"), score_grid, r.groups),
    "salience": lambda r: _by_category(r["salience"], salience_grid, r.groups),
    "curves": lambda r: curve_grid(r["curves"]),
    "reliability": lambda r: reliability_grid(
        r["reliability"], r.measures, bool(r.design.categories)
    ),
    "scales": lambda r: fit_text.scales(r["scales"]),
}
