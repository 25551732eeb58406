"""What a report says of how people answered: the optional terms, care, and reliability."""

from collections.abc import Iterator

import pandas as pd

from ....data.errors import some
from ....models.choices.annotator_parameters import PARAMETERS
from ...choices.results import ChoiceResults
from ...choices.split_half import SplitHalf
from ...intervals import is_clear
from ..formats import Finding, Grid, Row, amount, estimate, listing, number, percent, rows_of
from .pole_text import in_own_words

LABELS = {one.name: one.label for one in PARAMETERS} | {"consistency": "Consistency"}
TERMS = {
    "worst-scale": "a separate scale for picks of the worst",
    "position-bias": "a bias by place on the screen",
    "lapses": "a share of random answers",
    "annotators": "differences between annotators",
    "tastes": "each annotator’s own taste for each item",
    "item-effects": "a utility of each item’s own",
}


def flagged(results: ChoiceResults) -> pd.DataFrame:
    """The annotators who were probably careless. A point estimate accuses nobody."""
    people = results.annotators
    if "p_careless" not in people:
        return people[:0]
    return people[people["p_careless"] > 0.5].sort_values("consistency")


def spread_findings(results: ChoiceResults) -> Iterator[Finding]:
    people = results.annotators
    if "sensitivity" not in people:
        return
    spans = [
        f"{name} from {number(people[name].min(), 2)} to {number(people[name].max(), 2)}"
        for name in ("sensitivity", "threshold")
        if name in people
    ]
    yield Finding(
        f"Annotators range in {' and in '.join(spans)}.",
        f"The SD between them in log sensitivity is {amount(_scale(results, 'tau_sensitivity'))}.",
    )


def careless_finding(results: ChoiceResults) -> Finding:
    people, found = results.annotators, flagged(results)
    meaning = "answers beat chance by less than half as much as a typical annotator’s"
    detail = f"Careless means that their {meaning}."
    if found.empty:
        highest = f" The highest probability of that was {percent(people['p_careless'].max())}."
        return Finding(f"None of the {len(people):,} annotators seemed careless.", detail + highest)
    low, high = (percent(x) for x in (found["p_careless"].min(), found["p_careless"].max()))
    detail += f" The probability of that was {high if low == high else f'from {low} to {high}'}."
    verb = "was" if len(found) == 1 else "were"
    return Finding(
        f"Of the {len(people):,} annotators, {len(found):,} {verb} probably careless.",
        f"{detail} Their answers were kept, and the model gives them less weight.",
    )


def careless_names(results: ChoiceResults) -> str:
    """Kept out of the findings, so that a pasted paragraph names nobody."""
    rows = rows_of(flagged(results))
    return some((f"{row['annotator']} ({percent(row['p_careless'])})" for row in rows), 30)


def _scale(results: ChoiceResults, name: str) -> Row:
    return next(row for row in rows_of(results.scales) if row["parameter"] == name)


def term_findings(results: ChoiceResults) -> Iterator[Finding]:
    model, is_point = results.fit.model, results.fit.is_point
    typical = " for a typical annotator" if model.annotators else ""
    if model.worst_scale and not is_point:
        row = _scale(results, "worst_scale")
        how = "less" if row["mean"] < 1 else "more"
        is_stated = row["upper"] < 1 or row["lower"] > 1
        answer = (
            f"Picks of the worst were {how} consistent than picks of the best."
            if is_stated
            else "Picks of the worst and of the best did not clearly differ in consistency."
        )
        detail = f"The worst scale{typical} is {amount(row)}, where 1 means equal consistency."
        yield Finding(in_own_words(results, answer), detail)
    if model.position_bias and not is_point:
        yield _position(results)
    if model.lapses:
        row = _scale(results, "lapse")
        span = "" if is_point else f"The 95% CrI is [{row['lower']:.1%}, {row['upper']:.1%}]. "
        whose = "a typical annotator’s answers" if model.annotators else "the answers"
        yield Finding(
            f"An estimated {row['mean']:.1%} of {whose} looked random.",
            f"{span}This lapse rate counts careless answers, and any others that the model "
            "finds far out of line.",
        )


def _position(results: ChoiceResults) -> Finding:
    rows = [r for r in rows_of(results.position_bias) if is_clear(r)]
    if not rows:
        return Finding("No place in a set was clearly favoured.", "")
    row = max(rows, key=lambda row: abs(row["mean"]))
    picks = in_own_words(results, f"picks of the {row['end']}")
    return Finding(
        "An item’s place in its set affected how often it was picked.",
        f"The largest effect was on {picks}: being in place {row['place']} "
        f"changed an item’s log odds by {amount(row)}. Places are as the file lists the items.",
    )


def reliability_finding(results: ChoiceResults, found: SplitHalf) -> Finding:
    answer = f"The split-half reliability of the counting scores is {number(found.pearson, 2)}."
    detail = (
        f"That is the mean Pearson correlation between two halves of the answers, over "
        f"{found.splits} random splits (Spearman: {number(found.spearman, 2)}; "
        "Kiritchenko & Mohammad, 2017)."
    )
    if found.items < len(results.answers.items):
        detail += f" It covers the {found.items:,} items that a split has in both halves."
    if results.answers_needed.empty:
        return Finding(answer, f"{detail} The halves did not clearly agree.")
    detail += (
        " By the Spearman–Brown formula, all the answers together have a reliability of "
        f"{number(found.whole, 2)}."
    )
    table = results.answers_needed
    goal = table["reliability"] == results.target if results.target else table["more_answers"] > 0
    if (row := next(iter(rows_of(table[goal])), None)) and row["more_answers"]:
        detail += (
            f" Reaching {row['reliability']:g} would take about {_roughly(row['more_answers'])} "
            "more answers."
        )
    elif row:
        detail += f" That already reaches {row['reliability']:g}."
    return Finding(answer, detail)


def _roughly(count: int) -> str:
    return f"{round(count, 2 - len(str(count))):,}"


def method_sentences(results: ChoiceResults) -> Iterator[str]:
    model = results.fit.model
    on = {"worst-scale": model.worst_scale, "position-bias": model.position_bias}
    on |= {"lapses": model.lapses, "tastes": "tau_taste" in results.priors}
    if terms := [in_own_words(results, TERMS[name]) for name, is_on in on.items() if is_on]:
        yield f"The model also had {listing(terms)}."
    own = [one.label.lower() for one in results.study.own_parameters]
    if "tau_position" in results.priors:
        own.append("bias by place")
    if own:
        yield f"Each annotator had their own {listing(own)}, partly pooled."


def terms_to_try(results: ChoiceResults) -> list[tuple[str, str]]:
    """Each flag that a failed check points to, with what it adds."""
    names = filter(None, dict.fromkeys(results.checks["term_to_try"]))
    return [(name, in_own_words(results, TERMS[name])) for name in names]


def annotator_grid(results: ChoiceResults) -> Grid:
    table = results.annotators
    names = [name for name in LABELS if name in table]
    who = [name for name in ("annotator", "group", "answers") if name in table]
    head, rows = [*map(str.capitalize, who), *(LABELS[name] for name in names)], []
    for r in rows_of(table) if names else ():
        rows.append([*(r[name] for name in who), *(estimate(r, 2, name) for name in names)])
        if "p_careless" in r:
            rows[-1].append(percent(r["p_careless"]))
    if "p_careless" in table:
        head.append("Probability careless")
    return Grid(head, rows, len(who) - 1)


def position_grid(results: ChoiceResults) -> Grid:
    table = results.position_bias
    ends = list(dict.fromkeys(table["end"]))
    rows = [
        [place, *(estimate(r, 2, signed=True) for r in rows_of(own))]
        for place, own in table.groupby("place")
    ]
    return Grid(["Place", *(in_own_words(results, f"Picks of the {end}") for end in ends)], rows)


def needed_grid(results: ChoiceResults) -> Grid:
    rows = [
        [
            f"{r['reliability']:g}",
            _roughly(r["answers"]),
            _roughly(r["more_answers"]) if r["more_answers"] else "none",
        ]
        for r in rows_of(results.answers_needed)
    ]
    return Grid(["Reliability", "Answers in all", "Still to collect"], rows)
