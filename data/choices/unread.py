"""Name the columns that were not read, and warn of those that look like people or answers."""

import re
from collections.abc import Sequence

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..text import name_key
from .grouping import as_options
from .layouts import Record
from .sheet import LABELS, MARKS, Sheet

PEOPLE = re.compile(
    r"^id$|^(resp|response|case|sub|subj|pp|part)(id|no|nr|num)$|annotator|rater|judge|worker|"
    r"subject|particip|respondent|^person(id|no|nr|num|$)|^user|coder|prolific|panelist"
)
ANSWERS = re.compile(r"best|worst|chosen|choice$|selected|^(rank|label|answer|response)\d*$")
# Enough answers to judge a column by.
SAMPLE = 2000
MOSTLY = 0.9


def account_for_columns(sheet: Sheet, records: Sequence[Record], messages: ReadingMessages) -> None:
    free = sheet.free()
    unread = [name for name in sheet.body.columns if name in {*free, *sheet.turned_off}]
    if unread:
        messages.notes.append(f"Columns not read: {', '.join(unread)}.")
    if sheet.of_annotators:
        messages.notes.append(
            f"Of those, --covariates or --formula can use: {some(sheet.of_annotators, 20)}."
        )
    attributes = {name: stem for stem, own in sheet.varying.items() for name in own.values()}
    if stems := list(dict.fromkeys(attributes[name] for name in free if name in attributes)):
        messages.notes.append(f"To use the items' attributes, give --attributes {','.join(stems)}.")
    sample = records[:SAMPLE]
    rows = list(dict.fromkeys(row for record in sample for row in record.rows))
    needs_people = "annotator" not in sheet.given and not any(r.answer.annotator for r in sample)
    for name in (name for name in free if name not in attributes):
        codes = sheet.codes(name).loc[rows].to_dict()
        cells = [[codes[row] for row in record.rows] for record in sample]
        if not any(map(any, cells)):
            continue
        if _looks_like_answers(sheet, name, cells, sample):
            messages.warnings.append(
                f"The column '{name}' was not read, and looks like answers. If it is, name it with "
                "--best-column, --worst-column, --chosen-column, --rank-column or --label-column."
            )
        elif needs_people and _looks_like_people(name, cells, sample):
            options = {"annotator": name}
            if "question" in sheet.roles:
                options["question"] = sheet.roles["question"]
            messages.warnings.append(
                f"The column '{name}' was not read, and may say who answered. If it does, give "
                f"{as_options(options)}. If not, give --annotator-column none."
            )


def _looks_like_answers(
    sheet: Sheet, name: str, cells: list[list[str]], records: Sequence[Record]
) -> bool:
    """By its name; or it holds labels, names an item of each set, or marks one row of each."""
    values = {cell for own in cells for cell in own} - {""}
    items = {item for record in records for item in record.answer.shown}
    pairs = [(own, r.answer) for own, r in zip(cells, records, strict=True) if any(own)]
    could_answer = all(v in items or v in LABELS or v in MARKS or v.isdecimal() for v in values)
    is_timing = re.search(r"time|rt$|ms$|sec", name_key(name))
    if ANSWERS.search(name_key(name)) and could_answer and not is_timing:
        return True
    if len(values) > 1 and values <= {"positive", "negative", "pos", "neg", "neutral"}:
        return "label" in sheet.roles
    if len(set(records[0].rows)) == 1:
        # Small numbers match the ids of items by chance.
        named = sum(own[0] in one.shown and len(one.shown) > 1 for own, one in pairs)
        return named >= MOSTLY * len(pairs) and not all(map(str.isdecimal, values))
    if not values <= MARKS.keys():
        return False
    marks = [
        (item, MARKS[cell])
        for own, record in zip(cells, records, strict=True)
        for item, cell in zip(record.answer.shown, own, strict=False)
    ]
    # A dummy for one item also marks one row of each question.
    is_dummy = len(set(marks)) == len(items)
    once = sum(sum(MARKS[cell] != 0 for cell in own) == 1 for own in cells)
    return not is_dummy and once >= MOSTLY * len(cells)


def _looks_like_people(name: str, cells: list[list[str]], records: Sequence[Record]) -> bool:
    """One value to an answer, shared by answers to different sets, as a run or as an id."""
    if any(len(set(own) - {""}) > 1 for own in cells):
        return False
    values = pd.Series([max(own, default="") for own in cells])
    count = values[values != ""].nunique()
    if not 1 < count < (values != "").sum():
        return False
    if PEOPLE.search(name_key(name)):
        return True
    sets = pd.Series([frozenset(record.answer.shown) for record in records])
    is_the_set = sets.nunique() > 1 and sets.groupby(values).nunique().max() == 1
    in_runs = count > 2 and (values != values.shift()).sum() == count
    are_ids = values.str.fullmatch(r"(?=.*\d)(?=.*[a-z])[\w -]+").all()
    return bool(2 * count <= len(values) and not is_the_set and (in_runs or are_ids))
