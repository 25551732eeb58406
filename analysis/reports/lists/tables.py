"""The tables of a list model's report, as text."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ....models import Parameter
from ...lists.checks import STATISTICS
from ...lists.results import Results
from .. import fit_text
from ..formats import NOTHING, Grid, estimate, number, percent, rows_of, upper_first
from .clusters import correlations, switch_methods
from .effect_text import COUNTED
from .labels import category_name, effect_name
from .prose import bayes_factor
from .reliability import grid as reliability_grid
from .review import review_grid
from .scores import NAMES, curve_grid, finest, salience_grid, score_grid

TOP_ITEMS = 10


def estimates(results: Results) -> Grid:
    return _estimates(
        results, [n for n in results.person.parameters if n not in results.of_foraging]
    )


def foraging_estimates(results: Results) -> Grid:
    return _estimates(results, results.of_foraging) if results.of_foraging else Grid([], [])


def _estimates(results: Results, names: list[str]) -> Grid:
    design = results.design
    apart = [
        n for n in names if design.compares_tasks and not results.measures[n].across_categories
    ]
    cells = {(r["group"], r["level"], r["parameter"]): r for r in rows_of(results.estimates)}
    names = [
        name for name in names if name != "distinct_words" and any(name == n for *_, n in cells)
    ]
    rows = [
        [
            f"{group} {level}".strip() if len(design.groups) > 1 else level or "Whole sample",
            "" if level else design.people_in_group[design.groups.index(group)],
            *(
                estimate(cells[group, level, name], results.measures[name].decimals)
                if (group, level, name) in cells and not (level and name in apart)
                else NOTHING
                for name in names
            ),
        ]
        for group in results.groups
        for level in ("", *design.levels)
    ]
    return Grid(["", "People", *(results.measures[name].label for name in names)], rows)


def of_groups(results: Results) -> Grid:
    names = list(results.person.of_group(0))
    cells = {(r["group"], r["parameter"]): r for r in rows_of(results.estimates)}
    rows = [
        [group if len(results.groups) > 1 else "Whole sample"]
        + [estimate(cells[group, name], results.measures[name].decimals) for name in names]
        for group in results.groups
    ]
    return Grid(["", *(results.measures[name].label for name in names)], rows if names else [])


def bayes_factors(results: Results) -> Grid:
    cells: dict[tuple[str, str], list[str]] = {}
    for r in rows_of(results.supported(results.bayes_factors)):
        key = f"{r['a']} − {r['b']}", results.measures[r["parameter"]].linked_symbol
        cells.setdefault(key, []).append(f"{bayes_factor(r)} (SD\u00a0{r['width']:g})")
    rows = [[*key, *texts] for key, texts in cells.items()]
    return Grid(["Comparison", "In", "Narrow prior", "Medium prior", "Wide prior"], rows, 2)


def edges(results: Results) -> Grid:
    rows = [
        [f"{r['source']} – {r['target']}", estimate(r, 2), r["times_adjacent"]]
        for r in rows_of(results.edges.head(TOP_ITEMS))
    ]
    return Grid(["Pair", "Association", "Times adjacent"], rows)


def effects(results: Results) -> Grid:
    return _differences(results.supported(results.effect_table), results.measures)


def interactions(results: Results) -> Grid:
    named = {n: replace(p, label=p.linked_symbol, decimals=3) for n, p in results.measures.items()}
    return _differences(results.supported(results.interactions), named)


def _differences(table: pd.DataFrame, named: Mapping[str, Parameter]) -> Grid:
    rows = []
    for row in rows_of(table):
        measure = named[name := row["parameter"]]
        cells = [effect_name(row) if name == "lambda" else "", measure.label]
        cells += [estimate(row, measure.decimals, signed=True), percent(row["p_direction"])]
        if "rope" in table:
            tested = pd.notna(row["rope"])
            verdict = f"±{row['rope']:g}: {percent(row['p_in_rope'])}, {row['decision']}"
            cells.append(verdict if tested else NOTHING)
        rows.append(cells)
    head = ["Comparison", "Measure", "Difference", "Probability of direction"]
    if "rope" in table:
        head.append("Within the equivalence region")
    return Grid(head, rows, 2)


def unadjusted(results: Results) -> Grid:
    rows = [
        [
            effect_name(r) if r["parameter"] == "lambda" else "",
            results.measures[r["parameter"]].label,
            estimate(r, results.measures[r["parameter"]].decimals, signed=True),
            percent(r["p_direction"]),
        ]
        for r in rows_of(results.supported(results.unadjusted))
        if r["parameter"] in COUNTED
    ]
    return Grid(["Comparison", "Measure", "Difference", "Probability of direction"], rows, 2)


def score_contrasts(results: Results) -> Grid:
    rows = []
    for (category, a, b), part in results.score_contrasts.groupby(
        ["category", "a", "b"], sort=False
    ):
        task = f"{category_name(str(category))}: " if results.design.categories else ""
        rows += [
            [
                "" if k else f"{task}{a} − {b}",
                NAMES[r["score"]],
                estimate(r, 2, signed=True),
                number(r["standardised"], 2, signed=True),
            ]
            for k, r in enumerate(rows_of(part))
        ]
    return Grid(["Comparison", "Score", "Difference", "Standardised (d)"], rows, 2)


def slopes(results: Results) -> Grid:
    rows = [
        [
            r["covariate"] + (f" in {r['group']}" if pd.notna(r["group"]) else ""),
            f"{r['scale']} {results.measures[r['parameter']].symbol}".removeprefix("identity "),
            estimate(r, 3, signed=True),
            percent(r["p_direction"]),
        ]
        for r in rows_of(results.supported(results.slopes))
    ]
    return Grid(["Covariate", "Scale", "Slope", "Probability of direction"], rows, 2)


def cleaning(results: Results) -> Grid:
    rows = [
        [step.name, step.responses, step.repeats_before, step.repeats_after]
        for step in results.lists.log.cleaning
    ]
    return Grid(["Step", "Responses", "Repeats before", "Repeats after"], rows)


def review(results: Results) -> Grid:
    return review_grid(results.review)


def changes(results: Results) -> Grid:
    table = results.scores["cleaning"]
    rows = [
        [
            r["step"] if r["is_first"] else "",
            r["before"],
            r["after"] or "(dropped)",
            r["responses"],
            number(r["repeats_added"], 0, signed=r["repeats_added"] != 0),
        ]
        for r in rows_of(table.assign(is_first=~table["step"].duplicated()))
    ]
    return Grid(["Step", "As written", "As analysed", "Responses", "Repeats added"], rows, 3)


def _by_category(table: pd.DataFrame, grid: Any, groups: list[str]) -> Grid:
    """One category's grid, or several under one another with the category in the first column."""
    parts = {name: grid(part, groups) for name, part in table.groupby("category", sort=False)}
    if len(parts) == 1:
        return next(iter(parts.values()))  # type: ignore[no-any-return]
    first = max(parts.values(), key=lambda part: len(part.head))
    rows = []
    for name, part in parts.items():
        for k, row in enumerate(part.rows):
            cells = dict(zip(part.head, row, strict=True))
            rows.append(
                [
                    "" if k else category_name(str(name)),
                    *(cells.get(title, NOTHING) for title in first.head),
                ]
            )
    return Grid(["Category", *first.head], rows, first.labels + 1)


def scores(results: Results) -> Grid:
    return _by_category(finest(results.scores, "scores"), score_grid, results.groups)


def curves(results: Results) -> Grid:
    return curve_grid(results.scores["curves"])


def reliability(results: Results) -> Grid:
    return reliability_grid(results.reliability, results.measures)


def letter_totals(results: Results) -> Grid:
    totals = finest(results.scores, "letter_totals")
    return Grid([], []) if totals.empty else score_grid(totals, results.groups)


def salience(results: Results) -> Grid:
    return _by_category(results.scores["salience"], salience_grid, results.groups)


def priors(results: Results) -> Grid:
    rows = results.fit.model.priors_in_use(results.lists).to_numpy().tolist()
    return Grid(["Name", "Prior", "Meaning"], [] if results.fit.method == "mle" else rows, 3)


def scales(results: Results) -> Grid:
    return fit_text.scales(results.scales)


def prior_predictions(results: Results) -> Grid:
    rows = [
        [
            STATISTICS[r["statistic"]],
            estimate(r, 2, "median"),
            number(r["observed"], 2),
        ]
        for r in rows_of(results.prior_predictions)
    ]
    return Grid(["Mean over a study", "Priors alone: median [95% range]", "Data"], rows)


def sensitivity(results: Results) -> Grid:
    cells: dict[tuple[str, str], list[str]] = {}
    for row in rows_of(results.sensitivity):
        if (name := row["parameter"]) != "distinct_words":
            text = estimate(row, results.measures[name].decimals, signed=row["kind"] != "estimate")
            if row["changes_conclusion"]:
                text += " *"
            if not row["reliable"]:
                text += " †"
            cells.setdefault((effect_name(row), name), []).append(text)
    rows = [
        [effect if name == "lambda" else "", results.measures[name].label, *texts]
        for (effect, name), texts in cells.items()
    ]
    return Grid(["Finding", "Measure", "Wider priors", "Narrower priors"], rows, 2)


def top_items(results: Results) -> Grid:
    table = results.items.query(f"rank <= {TOP_ITEMS}").copy()
    table[["mean", "lower", "upper"]] *= 100
    if "category" in table:
        table = table.query("rank <= 5").assign(item=table["category"] + ": " + table["item"])
    cells = {(r["item"], r["group"]): estimate(r, 1) for r in rows_of(table)}
    rows = [[item, *(cells[item, g] for g in results.groups)] for item in table["item"].unique()]
    return Grid(["Word", *(results.groups if len(results.groups) > 1 else ["Share (%)"])], rows)


def mle(results: Results) -> Grid:
    by_group = {row["group"]: row for row in rows_of(results.mle)}
    rows = [
        [
            group,
            *(
                number(by_group[group][name], 0)
                for name in ("lists", "responses", "items", "repeats")
            ),
            number(by_group[group]["lambda"], 1),
            number(by_group[group]["alpha"], 3),
        ]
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
        for r in rows_of(results.divergences)
    ]
    return Grid(["Between", "Model", "MLE", "MLE, groups shuffled", "Permutation p"], rows)


def people(results: Results) -> Grid:
    names = results.own_parameters
    decimals = 1 if (results.people["lists"] > 1).any() else 0
    rows = [
        [r["subject"], r["group"], r["lists"]]
        + [number(r[count], decimals) for count in ("words_per_list", "repeats_per_list")]
        + [estimate(r, results.measures[name].decimals, name) for name in names]
        for r in rows_of(results.people)
    ]
    symbols = (results.measures[name].symbol for name in names)
    # A capital would make a Greek letter another symbol.
    titles = [upper_first(symbol) if symbol.isascii() else symbol for symbol in symbols]
    return Grid(["Person", "Group", "Lists", "Words", "Repeats", *titles], rows, 2)


def own_changes(results: Results) -> Grid:
    table = results.people
    levels = [level for level in results.design.levels if f"change_lambda[{level}]" in table]
    names = [n for n in results.own_parameters if all(f"change_{n}[{x}]" in table for x in levels)]
    rows = [
        [
            "" if k else r["subject"],
            level,
            *(estimate(r, results.measures[n].decimals, f"change_{n}[{level}]") for n in names),
        ]
        for r in rows_of(table)
        for k, level in enumerate(levels)
    ]
    return Grid(
        ["Person", "To", *(f"Change in {results.measures[name].symbol}" for name in names)], rows, 2
    )


TABLES = {
    table.__name__: table
    for table in (
        *(estimates, effects, slopes, cleaning, changes, review, scores, salience, priors),
        *(scales, prior_predictions, sensitivity, top_items, mle, divergences, people),
        *(of_groups, bayes_factors, edges, letter_totals, own_changes),
        *(unadjusted, score_contrasts, interactions, curves, reliability),
        *(foraging_estimates, switch_methods, correlations),
    )
}
