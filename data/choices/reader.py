"""`read_answers`: find the layout, refuse or drop what is impossible, and attach the features."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..errors import SwirlError, counted, first_marked, some
from ..log import Notebook, ReadingLog
from ..tables import TableSource, read_table
from ..text import (
    fold,
    mostly_numbers,
    natural_key,
    split_names,
    tidy,
    to_numbers,
    unclear_commas,
    unify,
)
from ..vectors import Vectors, VectorSource, read_vectors
from .dataset import Answer, Answers
from .layouts import Record, by_alternative, by_question
from .sheet import Sheet

MOST_LEVELS = 50
# An item shown this many times as often as the usual one is probably a placeholder or a check.
PLACEHOLDER_RATIO = 50


def read_answers(
    source: TableSource | Iterable[Answer],
    *,
    vectors: VectorSource | None = None,
    item_attributes: TableSource | None = None,
    attributes: str | Sequence[str] = (),
    predict: Iterable[str] = (),
    exclude: str | Sequence[str] = (),
    drop_bad_rows: bool = False,
    item_column: str | None = None,
    question_column: str | None = None,
    annotator_column: str | None = None,
    chosen_column: str | None = None,
    label_column: str | None = None,
    **table_options: Any,
) -> Answers:
    """Read labels, selections, best–worst answers and rankings: a file, DataFrame or `Answer`s.

    Items are described by `vectors` (see `read_vectors`) or a table of `item_attributes`, by the
    file's own `attributes` columns, or by nothing but their identity. `predict` names more words
    to keep vectors for. Questions that show an item in `exclude` are dropped. An impossible answer
    is an error, unless `drop_bad_rows`. `table_options` are `sheet`, `separator` and `encoding`.
    """
    notebook, sheet = Notebook(), None
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        named = {"item": item_column, "question": question_column, "annotator": annotator_column}
        named |= {"chosen": chosen_column, "label": label_column}
        sheet = Sheet.of(read_table(source, **table_options), named, notebook)
        records, log = _from_sheet(sheet, notebook)
    else:
        records = [Record(_folded(one, row), [row]) for row, one in enumerate(source, 1)]
        log = ReadingLog("Python answers", "a list of answers")
    limits.check(log.source, len(records), limits.ANSWERS, "answers")
    largest = max((len(record.answer.shown) for record in records), default=0)
    limits.check(log.source, largest, limits.SET_SIZE, "items in one question")
    everything = Answers(tuple(record.answer for record in records))
    limits.check(log.source, len(everything.items), limits.ITEMS, "different items")

    unwanted = {fold(item) for item in split_names(exclude)}
    if absent := unwanted - set(map(fold, everything.items)):
        raise SwirlError(f"{log.source} never shows {some(map(repr, absent))} (--exclude).")
    notebook.warnings += _placeholders(everything, unwanted)
    asked = [item for item in everything.items if item and fold(item) not in unwanted]
    described = _describe(asked, [tidy(w).lower() for w in predict], vectors, item_attributes)
    kept, dropped = _sift(log.source, records, unwanted, described, drop_bad_rows, notebook)

    names, values = _attributes(sheet, split_names(attributes), kept, notebook)
    log = replace(log, notes=tuple(notebook.notes), warnings=tuple(notebook.warnings))
    return Answers(tuple(r.answer for r in kept), described, names, values, dropped, log)


def _from_sheet(sheet: Sheet, notebook: Notebook) -> tuple[list[Record], ReadingLog]:
    roles, table = sheet.roles, sheet.table
    has_choices = bool({"best", "worst", "chosen", "rank"} & roles.keys())
    if not (sheet.shown or sheet.ranked or "item" in roles):
        raise table.error(
            f"no column holds the items. Its columns are: {some(sheet.body.columns, 20)}. Name "
            "one with --item-column, or head a set's columns Item1, Item2 and so on."
        )
    if not (has_choices or sheet.ranked or "label" in roles):
        raise table.error(
            f"no column holds the answers. Its columns are: {some(sheet.body.columns, 20)}. Name "
            "it with --chosen-column or --label-column, or head it best, worst or rank."
        )
    if has_choices and not sheet.shown and not sheet.ranked:
        layout, records = "a row for each alternative", list(by_alternative(sheet, notebook))
    elif "rank" in roles and not sheet.ranked:
        raise table.error(
            f"'{roles['rank']}' cannot hold a whole ranking. Use columns Rank1, Rank2 and so on."
        )
    else:
        roles.pop("question", None)
        layout, records = "a row for each question", list(by_question(sheet, notebook))
    spans = {"set": sheet.shown, "ranking": sheet.ranked}
    columns = {role: f"{names[0]} to {names[-1]}" for role, names in spans.items() if names}
    simulated = bool((sheet.text("simulated") == "yes").any())
    return records, ReadingLog(
        table.name, f"{layout}, in {table.form}", columns | roles, simulated=simulated
    )


def _folded(answer: Answer, row: int) -> Answer:
    if not isinstance(answer, Answer):
        raise SwirlError(f"Answer {row} is {answer!r}. Pass a file, a DataFrame or Answer objects.")
    parts: dict[str, Any] = {
        name: [tidy(str(item)).lower() for item in getattr(answer, name)]
        for name in ("shown", "best", "worst", "positive", "negative")
    }
    return replace(answer, **parts, annotator=str(answer.annotator), row=row)


def _placeholders(answers: Answers, excluded: set[str]) -> Iterator[str]:
    usual = np.median(list(answers.showings.values()) or [0])
    for item, count in answers.showings.most_common(3):
        if count > PLACEHOLDER_RATIO * usual and fold(item) not in excluded:
            yield (
                f"'{item}' is shown {count:,} times, and the median item {usual:g}. If it stands "
                "for several items, as a placeholder or an attention check does, pass it to "
                "--exclude."
            )


def _describe(
    items: list[str],
    predict: list[str],
    vectors: VectorSource | None,
    item_attributes: TableSource | None,
) -> Vectors | None:
    if vectors is not None and item_attributes is not None:
        raise SwirlError("Give --vectors or --item-attributes, not both.")
    source = item_attributes if vectors is None else vectors
    if source is None:
        if predict:
            raise SwirlError("Predicting new words needs --vectors or --item-attributes.")
        return None
    described = read_vectors(source, items + predict, attributes=vectors is None)
    described.of(predict)
    return described


def _sift(
    source: str,
    records: list[Record],
    excluded: set[str],
    vectors: Vectors | None,
    drop: bool,
    notebook: Notebook,
) -> tuple[list[Record], dict[str, list[int]]]:
    items = {item for record in records for item in record.answer.shown}
    unwanted = {item for item in items if fold(item) in excluded}
    unknown = {item for item in items - unwanted if vectors is not None and item not in vectors}
    asked_for = f"an excluded item ({some(sorted(unwanted))})"
    no_vector = f"a word with no vector ({some(sorted(unknown - {''}))})"
    kept, dropped, found = [], defaultdict(list), defaultdict(list)
    for record in records:
        answer = record.answer
        faults = [record.fault] if record.fault else answer.faults()
        if not unwanted.isdisjoint(answer.shown):
            dropped[asked_for].append(answer.row)
        elif faults := faults + [no_vector] * (not unknown.isdisjoint(answer.shown)):
            dropped[faults[0]].append(answer.row)
            for fault in faults:
                found[fault].append(answer.row)
        else:
            kept.append(record)

    def described(rows_by_cause: dict[str, list[int]]) -> list[str]:
        return [
            f"{counted(len(rows), 'answer')} with {cause}: row {some(rows, 5)}"
            for cause, rows in rows_by_cause.items()
        ]

    if found and not drop:
        raise SwirlError(
            "\n  ".join([f"{source} has answers that cannot be used:", *described(found)])
            + "\n".join(["\nMend them, or give --drop-bad-rows.", *notebook.warnings])
        )
    if not kept:
        raise SwirlError(f"{source} has no usable answer. {'; '.join(described(dropped))}".strip())
    notebook.warnings += [f"Dropped {text}." for text in described(dropped)]
    return kept, dict(dropped)


def _attributes(
    sheet: Sheet | None, wanted: Sequence[str], records: list[Record], notebook: Notebook
) -> tuple[tuple[str, ...], np.ndarray | None]:
    """A number stays one column, and categories become a column for each level but the first."""
    if not wanted:
        return (), None
    if sheet is None or any(len(r.rows) != len(r.answer.shown) for r in records):
        raise SwirlError(
            "--attributes needs a table with a row for each alternative. For attributes that "
            "belong to the items, give a table of them with --item-attributes."
        )
    rows = [row for record in records for row in record.rows]
    columns: dict[str, pd.Series] = {}
    for name in (sheet.table.column(sheet.body, name, "--attributes") for name in wanted):
        cells = unify(sheet.body[name][rows])
        is_number = mostly_numbers(cells)
        if (bad := to_numbers(cells).isna() if is_number else cells == "").any():
            row = first_marked(bad)
            raise sheet.table.error(f"'{cells[row]}' is no value for {name}. Mend it.", row)
        if is_number and (unclear := unclear_commas(cells)).any():
            row = first_marked(unclear)
            raise sheet.table.error(f"'{cells[row]}' may have a thousands or a decimal comma.", row)
        if not is_number and cells.str.contains(r"\d").all():
            notebook.warnings.append(
                f"The attribute {name} was read as categories, such as '{cells.iloc[0]}'. If it "
                "holds amounts, write them without units."
            )
        levels = sorted(cells.unique(), key=natural_key)
        if len(levels) < 2 or (not is_number and len(levels) > MOST_LEVELS):
            raise sheet.table.error(
                f"the attribute {name} has {counted(len(levels), 'value')}, and needs numbers that "
                f"vary, or from 2 to {MOST_LEVELS} categories."
            )
        dummies = {} if is_number else {f"{name}[{level}]": cells == level for level in levels[1:]}
        columns |= dummies or {name: to_numbers(cells)}
    return tuple(columns), pd.DataFrame(columns).to_numpy(dtype=float, copy=True)
