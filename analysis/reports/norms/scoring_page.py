"""The report of new people against a fitted sample, or the page of one of them."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ....data import suggest_corrections
from ...lists.scores import NAMES
from ...norms.scoring import NOT_A_DIAGNOSIS, Scoring
from ..formats import Finding, Grid, Row, listing, number, percent, rows_of, sentences
from ..lists.review import review_sentence
from ..names import column_name, group_name
from ..page import Page
from .person import amount, marked_lists, measure_name, place, standing, standings_grid

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 40
HEADING = "Reference mean (SD)"


def page(result: Scoring) -> Page:
    has_groups, design = len(result.base_rates) > 1, result.against.fitted.design
    sample = group_name(result.reference) if has_groups else "the reference sample"
    columns = dict.fromkeys(
        c.column for c in design.covariates if c.is_in(design.groups.index(result.reference))
    )
    among = f"Percentiles are among {sample}"
    among += f", adjusted for {listing(map(column_name, columns))}." if columns else "."
    own = (norm for norm in result.against.scores if norm.group == result.reference)
    plain = [NAMES[n.score].lower() for n in own if not (any(n.slopes) or n.has_many_ties)]
    if columns and plain:
        names = listing(dict.fromkeys(plain))
        among += f" Those for {names} are not adjusted, since so many people tie."
    context: dict[str, Any] = {"log": result.lists.log, "simulated": result.is_simulated}
    context |= {
        "sample": sample,
        "review": review_sentence(suggest_corrections(result.lists)),
        "among": among if has_groups or columns else "",
        "facts": [
            *result.against.sample.facts(result.reference),
            ("Procedure of these lists", str(result.procedure)),
        ],
    }
    if len(result.people) > 1:
        grids: dict[str, Any] = {"groups": _groups, "scores": _scores, "changes": _changes}
        figures = {"percentiles": _percentiles}
        rates = f"The probability of each group assumes {_base_rates(result)}." * has_groups
        findings = [Finding(NOT_A_DIAGNOSIS, sentences(among, rates))]
        return Page("scoring.html", result, figures, grids, context, findings)

    (person,) = rows_of(result.people)
    scores = [standing(r, result.scores, _mean_and_sd(r)) for r in rows_of(result.scores)]
    groups = _group_probabilities(result, person) if has_groups else ""
    context |= {
        "against": result.against.name,
        "heading": HEADING,
        "standings": scores,
        "without_percentile": (tied := _without_percentile(result)),
        "lists": list(
            marked_lists(result.lists, result.visits, result.new_words["item"], result.switches)
        ),
        "groups": groups,
        "is_table": False,
        "has_model_switches": result.switches is not None,
    }
    grids = {
        "standings": lambda _: standings_grid(scores, HEADING),
        "changes": _changes,
    }
    findings = [Finding(NOT_A_DIAGNOSIS, sentences(among, tied, groups)), *_change_findings(result)]
    return Page("person.html", result, {}, grids, context, findings)


def _base_rates(result: Scoring) -> str:
    if len(set(result.base_rates.values())) == 1:
        return "equal base rates (that the groups are equally common)"
    rates = (f"{100 * rate:.3g}% for {group_name(g)}" for g, rate in result.base_rates.items())
    return f"base rates of {listing(rates)}"


def _group_probabilities(result: Scoring, person: Row) -> str:
    groups = (f"{percent(person[f'p[{g}]'])} for {group_name(g)}" for g in result.base_rates)
    return (
        "If this person belongs to one of the reference’s groups, the probability is "
        f"{listing(groups)}. That assumes {_base_rates(result)}. It also takes the model as true, "
        "and can be overconfident."
    )


def _without_percentile(result: Scoring) -> str:
    rows = rows_of(result.scores[result.scores["percentile"].isna()])
    if not rows:
        return ""
    names = listing(dict.fromkeys(NAMES[row["score"]].lower() for row in rows))
    return sentences(
        f"There is no percentile for {names}, since too many of the reference share one value.",
        *(
            f"{measure_name(row, result.scores)}: "
            f"{f'about {share:.0f}%' if share else 'hardly any'} of the reference had "
            f"{amount(row['value'])} or more."
            for row in rows
            if (share := row["at_least"]) < 100
        ),
    )


def _mean_and_sd(row: Row) -> str:
    decimals = 1 if row["sd"] >= 2 else 2
    return f"{number(row['mean'], decimals)} ({number(row['sd'], decimals)})"


def _groups(result: Scoring) -> Grid:
    groups = list(result.base_rates) if len(result.base_rates) > 1 else []
    rows = [
        [r["subject"], r["lists"], r["words"], r["repeats"], r["unseen_words"]]
        + [percent(r[f"p[{group}]"]) for group in groups]
        for r in rows_of(result.people)
    ]
    head = ["Person", "Lists", "Words", "Repeats", "Words not in the reference"]
    return Grid([*head, *(f"P({g})" for g in groups)], rows)


def _scores(result: Scoring) -> Grid:
    """The other classic scores are in the files."""
    own = result.scores.query("score == 'correct'")
    rows = [
        [
            r["list"],
            amount(r["value"]),
            _mean_and_sd(r),
            place(r["percentile"], r["percentile_lower"], r["percentile_upper"]),
        ]
        for r in rows_of(own)
    ]
    return Grid(["List", "Correct words", HEADING, "Percentile"], rows)


def _changes(result: Scoring) -> Grid:
    is_one, rows = len(result.people) == 1, list[list[str]]()
    for r in rows_of(result.changes):
        usual, verdict = "not known", "cannot say"
        if pd.notna(r["retested"]):
            ends = (number(r[end], 1, signed=True) for end in ("usual_lower", "usual_upper"))
            usual, verdict = " to ".join(ends), "yes" if r["exceeds_retest"] else "no"
        name = measure_name(r, result.changes)
        values = amount(r["first"]), amount(r["second"]), amount(r["change"], signed=True)
        rows.append([name if is_one else f"{r['subject']}: {name}", *values, usual, verdict])
    head = ["Measure", "List 1", "List 2", "Change", "Usual change on retest", "Beyond that?"]
    return Grid(head, rows)


def _change_findings(result: Scoring) -> list[Finding]:
    if result.changes.empty:
        return []
    known = result.changes.dropna(subset="retested")
    if known.empty:
        detail = "Too few people in the reference gave two lists."
        return [
            Finding("The reference cannot say whether the change exceeds retesting alone.", detail)
        ]
    beyond = [measure_name(r, known).lower() for r in rows_of(known) if r["exceeds_retest"]]
    answer = "No score changed by more than retesting alone gives."
    if beyond:
        answer = f"The change in {listing(beyond)} is beyond what retesting alone usually gives."
    detail = (
        f"The usual change is the range that holds 95% of the {known['retested'].max():.0f} "
        "people in the reference who gave two lists. It includes practice, and holds for their "
        "interval between visits. By chance, a score falls outside it about one time in twenty."
    )
    return [Finding(answer, detail)]


def _percentiles(result: Scoring) -> "Figure | None":
    from ..drawing import GREY, INK, label, panels

    table = result.scores.query("score == 'correct'").dropna(subset="percentile").head(MOST_DRAWN)
    if table.empty:
        return None
    figure, (ax,) = panels(1, 1 + 0.22 * len(table))
    y = -np.arange(len(table))
    ax.hlines(y, table["percentile_lower"], table["percentile_upper"], color=INK)
    ax.plot(table["percentile"], y, "o", color=INK, markersize=4)
    ax.axvline(50, color=GREY, linewidth=0.8, zorder=0)
    ax.set(xlabel="Percentile in correct words", xlim=(-2, 102), ylim=(y[-1] - 0.7, 0.7))
    ax.set_yticks(y, [label(name) for name in table["list"]])
    return figure
