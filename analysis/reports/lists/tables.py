"""The tables of a list model's report, as text."""

import pandas as pd

from ...lists.checks import STATISTICS
from ...lists.results import Results
from .. import fit_text
from ..formats import NOTHING, Grid, bounds, estimate, number, percent, rows_of
from .labels import DECIMALS, NAMES, effect_name
from .scores import salience_grid, score_grid

TOP_ITEMS = 10


def estimates(results: Results) -> Grid:
    design, names = results.design, results.person.parameters
    cells = {(r["group"], r["level"], r["parameter"]): r for r in rows_of(results.estimates)}
    rows = [
        [
            " ".join(filter(None, [group * (len(design.groups) > 1), level])) or "Whole sample",
            "" if level else design.people_in_group[design.groups.index(group)],
            *(estimate(cells[group, level, name], DECIMALS[name]) for name in names),
        ]
        for group in results.groups
        for level in ("", *design.levels)
    ]
    return Grid(["", "People", *(NAMES[name] for name in names)], rows)


def effects(results: Results) -> Grid:
    table = results.effect_table
    rows = []
    for row in rows_of(table):
        name, decimals = row["parameter"], DECIMALS[row["parameter"]]
        cells = [effect_name(row) * (name == "lambda"), NAMES[name]]
        cells += [estimate(row, decimals, signed=True), percent(row["p_direction"])]
        if "rope" in table:
            tested = pd.notna(row["rope"])
            verdict = f"±{row['rope']:g}: {percent(row['p_in_rope'])}, {row['decision']}"
            cells.append(verdict if tested else NOTHING)
        rows.append(cells)
    head = ["Comparison", "Measure", "Difference", "Probability of direction"]
    return Grid(head + ["Within the equivalence region"] * ("rope" in table), rows, 2)


def slopes(results: Results) -> Grid:
    scales = {"lambda": "log λ", "alpha": "logit α"}
    rows = [
        [
            r["covariate"],
            scales[r["parameter"]],
            estimate(r, 3, signed=True),
            percent(r["p_direction"]),
        ]
        for r in rows_of(results.slopes)
    ]
    return Grid(["Covariate", "Scale", "Slope", "Probability of direction"], rows, 2)


def cleaning(results: Results) -> Grid:
    rows = [
        [step.name, sum(c.count for c in step.changes), step.repeats_before, step.repeats_after]
        for step in results.lists.log.cleaning
    ]
    return Grid(["Step", "Responses", "Repeats before", "Repeats after"], rows)


def changes(results: Results) -> Grid:
    rows = [
        [
            r["step"].split()[0],
            r["before"],
            r["after"] or "(dropped)",
            r["responses"],
            number(r["repeats_added"], 0, signed=r["repeats_added"] != 0),
        ]
        for r in rows_of(results.scores["cleaning"])
    ]
    return Grid(["Step", "As written", "As analysed", "Responses", "Repeats added"], rows, 3)


def scores(results: Results) -> Grid:
    return score_grid(results.scores["group_scores"], results.groups)


def salience(results: Results) -> Grid:
    return salience_grid(results.scores["salience"], results.groups)


def priors(results: Results) -> Grid:
    table = results.fit.model.for_design(results.design).list_priors()
    rows = table.query("prior != 'not set'").to_numpy().tolist()
    return Grid(["Name", "Prior", "Meaning"], [] if results.fit.method == "mle" else rows, 3)


def scales(results: Results) -> Grid:
    return fit_text.scales(results.scales)


def prior_predictions(results: Results) -> Grid:
    rows = [
        [
            STATISTICS[r["statistic"]],
            f"{number(r['median'], 2)} {bounds(r, 2)}",
            number(r["observed"], 2),
        ]
        for r in rows_of(results.prior_predictions)
    ]
    return Grid(["Mean over a study", "Priors alone: median [95% range]", "Data"], rows)


def sensitivity(results: Results) -> Grid:
    cells: dict[tuple[str, str], list[str]] = {}
    for row in rows_of(results.sensitivity):
        if (name := row["parameter"]) != "distinct_words":
            text = estimate(row, DECIMALS[name], signed=row["kind"] != "estimate")
            marks = " *" * row["changes_conclusion"] + " †" * (not row["reliable"])
            cells.setdefault((effect_name(row), name), []).append(text + marks)
    rows = [
        [effect * (name == "lambda"), NAMES[name], *texts]
        for (effect, name), texts in cells.items()
    ]
    return Grid(["Finding", "Measure", "Wider priors", "Narrower priors"], rows, 2)


def top_items(results: Results) -> Grid:
    table = results.items.query(f"rank <= {TOP_ITEMS}").copy()
    table[["mean", "lower", "upper"]] *= 100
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
    ]
    return Grid(["Group", "Lists", "Responses", "Items", "Repeats", "λ", "α"], rows)


def divergences(results: Results) -> Grid:
    rows = [
        [
            f"{r['a']} and {r['b']}" if len(results.groups) > 1 else "Sample and corpus",
            estimate(r, 3),
            number(r["mle"], 3),
            f"{number(r['shuffled'], 3)} {bounds(r, 3, 'shuffled_')}",
            number(r["p"], 2),
        ]
        for r in rows_of(results.divergences)
    ]
    return Grid(["Between", "Model", "MLE", "MLE, groups shuffled", "Permutation p"], rows)


def people(results: Results) -> Grid:
    table = results.people
    columns = [name for name in table.columns if f"{name}_lower" in table]
    titles = [
        name.replace("change_", "Change in ").replace("lambda", "λ", 1).replace("alpha", "α", 1)
        for name in columns
    ]
    rows = [
        [
            r["subject"],
            r["group"],
            r["lists"],
            number(r["words_per_list"], 1),
            number(r["repeats_per_list"], 1),
        ]
        + [
            f"{number(r[name], places)} {bounds(r, places, f'{name}_')}"
            for name in columns
            for places in [DECIMALS[name.removeprefix("change_").split("[")[0]]]
        ]
        for r in rows_of(table)
    ]
    return Grid(["Person", "Group", "Lists", "Words", "Repeats", *titles], rows, 2)


TABLES = {
    table.__name__: table
    for table in (
        *(estimates, effects, slopes, cleaning, changes, scores, salience, priors),
        *(scales, prior_predictions, sensitivity, top_items, mle, divergences, people),
    )
}
