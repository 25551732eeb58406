"""What a report says of groups of annotators, and of their covariates."""

from collections.abc import Iterator

import pandas as pd

from ....data.errors import counted
from ....models.choices.annotator_parameters import PARAMETERS
from ...choices.results import ChoiceResults
from ...intervals import is_clear
from ..formats import (
    Finding,
    Grid,
    Row,
    amount,
    estimate,
    listing,
    lower_first,
    number,
    percent,
    rows_of,
    upper_first,
)
from ..names import column_name, group_name, groups_name
from .pole_text import in_own_words, towards

RECORDS = {one.name: one for one in PARAMETERS}
MOST_NAMED, MOST_ROWS, LEAST_ROWS = 5, 30, 5


def item_finding(results: ChoiceResults, table: pd.DataFrame) -> Finding:
    """From one pair of groups' rows of `item_differences`."""
    first, clear = rows_of(table.head(1))[0], table[table["clear"]]
    groups, kind = _both(first), "difference" if clear.empty else "clear difference"
    largest = (
        f"The largest {kind} ({first['a']} minus {first['b']}) "
        f"was for “{first['item']}”: {amount(first)}."
    )
    if clear.empty:
        return Finding(
            f"{groups} did not clearly differ on any of the {len(table):,} items.", largest
        )
    sides = [
        f"{side}{towards(results, side == 'higher')} for {_named(own['item'])}"
        for side, own in (("higher", clear[clear["mean"] > 0]), ("lower", clear[clear["mean"] < 0]))
        if len(own)
    ]
    return Finding(
        f"{groups} clearly differed on {len(clear):,} of the {len(table):,} items.",
        f"In {group_name(first['a'])}, utility was {', and '.join(sides)}. {largest}",
    )


def _both(row: Row) -> str:
    return upper_first(f"{group_name(row['a'])} and {group_name(row['b'])}")


def _named(items: pd.Series) -> str:
    names = [f"“{item}”" for item in items.head(MOST_NAMED)]
    if len(items) > MOST_NAMED:
        names.append(counted(len(items) - MOST_NAMED, "other"))
    return listing(names)


def _label(row: Row) -> str:
    if row["parameter"] == "slope":
        return f"Slope of {row['attribute']}"
    return RECORDS[row["parameter"]].label


def _decimals(row: Row) -> int:
    return 3 if row["parameter"] in ("slope", "lapse") else 2


def contrast_findings(results: ChoiceResults) -> Iterator[Finding]:
    for _, own in results.contrasts.groupby("a", sort=False):
        rows = rows_of(own)
        a, b = rows[0]["a"], rows[0]["b"]
        for row in filter(is_clear, rows):
            what = f"a {'higher' if row['mean'] > 0 else 'lower'} slope for {row['attribute']}"
            if one := RECORDS.get(row["parameter"]):
                what = in_own_words(results, one.more if row["mean"] > 0 else one.less)
            values = (number(row[name], _decimals(row)) for name in ("value_a", "value_b"))
            yield Finding(
                f"Compared with {group_name(b)}, {group_name(a)} had {what}.",
                f"For the median annotator, it was {' against '.join(values)}: a difference of "
                f"{amount(row, _decimals(row))}.",
            )
        if unclear := [row for row in rows if not is_clear(row)]:
            names = [lower_first(_label(row)) for row in unclear]
            sizes = [
                f"{name}: {amount(row, _decimals(row))}"
                for name, row in zip(names, unclear, strict=True)
            ]
            yield Finding(
                f"{_both(rows[0])} did not clearly differ in {listing(names, 'or')}.",
                f"The differences ({a} minus {b}) were as follows: {'; '.join(sizes)}.",
            )


def _subject(results: ChoiceResults, label: str) -> str:
    """What a positive slope means more of, at the start of a sentence."""
    covariates = results.study.people.covariates if results.study.people else ()
    one = next((one for one in covariates if one.label == label), None)
    if one is None:
        return f"A higher product in the interaction “{label}”"
    if one.level is None:
        return f"Higher values of {column_name(label)}"
    return f"The level “{one.level}” of {column_name(one.column)}, against “{one.baseline}”,"


def slope_findings(results: ChoiceResults) -> Iterator[Finding]:
    for covariate, own in results.annotator_slopes.groupby("covariate", sort=False):
        clear = list(filter(is_clear, rows_of(own)))
        for row in clear:
            one = RECORDS[row["parameter"]]
            size = f"{amount(row, 3)} in {one.linked_symbol} for one unit"
            if row["minus"]:
                yield Finding(
                    f"The association of {column_name(str(covariate))} with {one.label.lower()} "
                    f"differed between {groups_name(row['group'])} and "
                    f"{groups_name(row['minus'])}.",
                    f"The difference between their slopes was {size}.",
                )
                continue
            what = in_own_words(results, one.more if row["mean"] > 0 else one.less)
            answer = f"{_subject(results, str(covariate))} went with {what}."
            if row["group"]:
                answer = f"In {groups_name(row['group'])}, {lower_first(answer)}"
            yield Finding(answer, f"The slope was {size}.")
        if not clear:
            names = [RECORDS[name].label.lower() for name in dict.fromkeys(own["parameter"])]
            subject = column_name(str(covariate))
            yield Finding(
                f"There was no clear association of {subject} with {listing(names, 'or')}.", ""
            )


def method_sentences(results: ChoiceResults) -> Iterator[str]:
    people, model = results.study.people, results.fit.model
    if people and results.study.groups:
        sizes = zip(people.groups, people.people_in_group, strict=True)
        groups = listing(f"{group_name(group)} (n = {count})" for group, count in sizes)
        yield f"These parameters could differ between {groups}."
    if people and model.covariates:
        formula = f" (formula: {model.formula})" if model.formula else ""
        yield f"They were regressed on {listing(map(column_name, model.covariates))}{formula}."
    if "sigma_group_item" in results.priors:
        yield (
            "Each group’s utility for each item could depart from the common one. A heavy-tailed "
            "prior, with a scale learned from all the items, shrank those departures towards zero."
        )


def shown_differences(results: ChoiceResults) -> pd.DataFrame:
    """For each pair of groups, the items on which they clearly differ, or else the largest few."""
    table = results.item_differences
    if table.empty:
        return table
    place = table.groupby("a").cumcount()
    return table[(table["clear"] & (place < MOST_ROWS)) | (place < LEAST_ROWS)]


def difference_grid(results: ChoiceResults) -> Grid:
    head, rows = ["Item", "Groups", "Difference"], []
    for r in rows_of(shown_differences(results)):
        rows.append([r["item"], f"{r['a']} − {r['b']}", estimate(r, 2, signed=True)])
        if not results.fit.is_point:
            rows[-1].append("yes" if r["clear"] else "no")
    return Grid(head if results.fit.is_point else [*head, "Clear"], rows, 2)


def contrast_grid(results: ChoiceResults) -> Grid:
    rows = [
        [
            _label(r),
            f"{r['a']} minus {r['b']}",
            estimate(r, _decimals(r), signed=True),
            percent(r["p_direction"]),
        ]
        for r in rows_of(results.contrasts)
    ]
    return Grid(["Parameter", "Groups", "Difference", "Probability of direction"], rows, 2)


def slope_grid(results: ChoiceResults) -> Grid:
    rows = [
        [
            RECORDS[r["parameter"]].linked_symbol,
            r["covariate"],
            f"{r['group']} minus {r['minus']}" if r["minus"] else r["group"] or "everyone",
            estimate(r, 3, signed=True),
            percent(r["p_direction"]),
        ]
        for r in rows_of(results.annotator_slopes)
    ]
    return Grid(["Parameter", "Covariate", "Among", "Slope", "Probability of direction"], rows, 3)
