"""`read_answers`: find the layout, refuse or drop what is impossible, and attach the features."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..errors import SwirlError, counted, some
from ..files import files_among
from ..filters import as_where, has_value, kept_note
from ..folders import files_of, short_names
from ..lists.columns import is_off
from ..lists.options import ReadOptions
from ..lists.people import GroupSource
from ..lists.sources import are_paths
from ..log import ReadingLog, ReadingMessages
from ..tables import Table, TableSource, open_table
from ..text import find_name, normalise_word, split_names, tidy
from ..unread import account, skip, unread_note
from ..vectors import Vectors, VectorSource, read_vectors
from .annotators import read_annotators
from .attributes import attribute_columns, attribute_values
from .columns import match_columns
from .dataset import Answer, Answers
from .detection import read_sheet
from .header import check_keywords
from .layouts import Record
from .poles import POLE_COLUMNS, Examples, Names, Poles
from .sheet import Sheet
from .unread import account_for_columns

# An item shown this many times as often as the usual one is probably a placeholder or a check.
PLACEHOLDER_RATIO = 50


def read_answers(
    source: TableSource | Sequence[str | os.PathLike[str]] | Iterable[Answer],
    *,
    groups: GroupSource | Sequence[TableSource] | None = None,
    group_column: str | None = None,
    groups_sheet: str | None = None,
    missing: Sequence[str] | None = None,
    vectors: VectorSource | None = None,
    item_attributes: TableSource | None = None,
    attributes: str | Sequence[str] = (),
    predict: Iterable[str] = (),
    poles: Names | None = None,
    positive_words: Names = (),
    negative_words: Names = (),
    exclude: str | Sequence[str] = (),
    drop_bad_rows: bool = False,
    item_column: str | None = None,
    question_column: str | None = None,
    annotator_column: str | None = None,
    chosen_column: str | None = None,
    label_column: str | None = None,
    best_column: str | None = None,
    worst_column: str | None = None,
    rank_column: str | None = None,
    direction_column: str | None = None,
    positives_column: str | None = None,
    best_code: str | int | None = None,
    where: Mapping[str, Any] | None = None,
    **table_options: Any,
) -> Answers:
    """Read labels, selections, best–worst answers and rankings from files, a folder, a DataFrame
    or `Answer`s.

    Items are described by `vectors` (see `read_vectors`) or a table of `item_attributes`, by the
    file's own `attributes` columns, or by nothing but their identity. `predict` names more words
    to keep vectors for. Questions that show an item in `exclude` are dropped. An impossible answer
    is an error, unless `drop_bad_rows`. `table_options` are `sheet`, `separator` and `encoding`.

    `poles` name the dimension's high and low ends, if the file does not. `positive_words` and
    `negative_words` are examples of each, which need `vectors`.

    Each `…_column` names a column, or is "none" to read no column in that role. `best_code` says
    which of a survey's two codes means best. `where` keeps the rows with these values, by column.

    `groups` is a table of annotators (id, group, covariates), a list of such tables, or a dict from
    id to group. `group_column` names the column of groups, there or among the answers. `missing`
    lists codes that mean 'no value' in the annotators' columns.
    """
    messages, sheet = ReadingMessages(), None
    ends, examples = Poles.of(poles), Examples.of(positive_words, negative_words)
    if examples.words and vectors is None:
        raise SwirlError("Example words need --vectors, which say what is like them.")
    if isinstance(source, str | os.PathLike | pd.DataFrame) or are_paths(source):
        named = {"item": item_column, "question": question_column, "annotator": annotator_column}
        named |= {"chosen": chosen_column, "label": label_column, "rank": rank_column}
        named |= {"best": best_column, "worst": worst_column}
        named |= {"direction": direction_column, "positives": positives_column}
        # `read_lists` takes header=True, and a table of answers always has a header.
        if table_options.get("header", True) in (True, None):
            table_options.pop("header", None)
        others = files_among(groups, vectors, item_attributes)
        sheet = match_columns(_tables(source, others, table_options, messages), named, messages)
        for column, wanted in as_where(where).items():
            name = sheet.table.column(sheet.body, column, "--where")
            keep = has_value(sheet.table.name, name, sheet.body[name], wanted)
            messages.notes.append(kept_note(keep, "rows", name, wanted))
            skip(sheet.body.index[~keep], "another value of --where", messages)
            sheet.body, sheet.used = sheet.body[keep].copy(), [*sheet.used, name]
        ends = sheet.poles = _poles(sheet, messages) if poles is None else ends
        best_codes = () if best_code is None else split_names(str(best_code))
        records, log = read_sheet(sheet, best_codes, messages)
        sheet.used += attribute_columns(sheet, split_names(attributes))
    elif where:
        raise SwirlError("--where is for a table. Leave out the other answers yourself.")
    else:
        records = [Record(_folded(one, row), [row]) for row, one in enumerate(source, 1)]
        log = ReadingLog("Python answers", "a list of answers")
    limits.check(log.source, len(records), limits.ANSWERS, "answers")
    options = ReadOptions(
        subject_column=sheet.roles.get("annotator") if sheet else None,
        group_column=None if is_off(group_column) else group_column,
        groups_sheet=groups_sheet,
        missing=missing,
        encoding=table_options.get("encoding"),
    )
    log = replace(log, columns_with_codes=tuple(name for name, _ in options.column_codes))
    # The tables of people keep their own account.
    reasons, messages.reasons = messages.reasons, {}
    people = read_annotators(sheet, records, groups, options, messages)
    messages.reasons = reasons
    if sheet is not None:
        account_for_columns(sheet, records, messages)
    largest = max((len(record.answer.shown) for record in records), default=0)
    limits.check(log.source, largest, limits.SET_SIZE, "items in one question")
    everything = Answers(tuple(record.answer for record in records))
    limits.check(log.source, len(everything.items), limits.ITEMS, "different items")

    unwanted = {normalise_word(item) for item in split_names(exclude)}
    if absent := unwanted - set(map(normalise_word, everything.items)):
        raise SwirlError(f"{log.source} never shows {some(map(repr, absent))} (--exclude).")
    messages.warnings += _placeholders(everything, unwanted)
    messages.warnings += _look_alikes(everything)
    asked = [item for item in everything.items if item and normalise_word(item) not in unwanted]
    more = [*(tidy(word).lower() for word in predict), *examples.words]
    described = _describe(asked, more, vectors, item_attributes)
    place = sheet.table.place if sheet else str
    kept, dropped = _sift(log.source, place, records, unwanted, described, drop_bad_rows, messages)
    if sheet is not None:
        _account(sheet, records, kept, messages)

    names, values = attribute_values(sheet, split_names(attributes), kept, messages)
    answers, log = tuple(record.answer for record in kept), log.with_messages(messages)
    return Answers(answers, described, names, values, dropped, log, *people, ends, examples)


def _poles(sheet: Sheet, messages: ReadingMessages) -> Poles:
    """As the file names them. Answers about several dimensions must not be pooled unnoticed."""
    columns = [name for x in POLE_COLUMNS if (name := find_name(sheet.free(), x))]
    pairs = sheet.body[columns].replace("", None).dropna().drop_duplicates().to_numpy()
    if len(columns) < 2 or not len(pairs) or pairs[0, 0] == pairs[0, 1]:
        return Poles()
    if len(pairs) > 1:
        messages.warnings.append(
            f"Under {' and '.join(columns)}, the answers name several dimensions: "
            f"{some(map('/'.join, pairs), 4)}. They were pooled. To keep one, give --where."
        )
        return Poles()
    sheet.used += columns
    messages.notes.append(f"{' and '.join(columns)} name the poles. To change them, give --poles.")
    return Poles(*pairs[0])


def _tables(
    source: Any, others: tuple[Path, ...], options: dict[str, Any], messages: ReadingMessages
) -> list[Table]:
    check_keywords(options)
    if isinstance(source, pd.DataFrame):
        return [open_table(source, messages)]
    files = files_of(source if are_paths(source) else [source], messages, but=others)
    if len({file.resolve() for file in files}) < len(files):
        raise SwirlError("A file of answers is named twice, so its answers would count twice.")
    tables, rows = [], 0
    for file, name in zip(files, short_names(files), strict=True):
        tables.append(replace(open_table(file, messages, **options), name=name))
        limits.check(name, rows := rows + tables[-1].cells.size, limits.CELLS, "cells so far")
    return tables


def _account(
    sheet: Sheet, every: list[Record], kept: list[Record], messages: ReadingMessages
) -> None:
    skip((row for record in every for row in record.rows), "dropped", messages)
    rows = pd.Index([row for record in kept for row in record.rows])
    read = sheet.body.columns.difference([*sheet.free(), *sheet.turned_off])
    messages.unread += account(
        sheet.table, sheet.body, rows, read, messages, header=sheet.header_rows
    )
    # Columns and dropped answers have messages of their own.
    rest = [x for x in messages.unread if not re.search(r"^column|\(dropped\)$", x.where)]
    messages.notes += unread_note(rest)


def _folded(answer: object, row: int) -> Answer:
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
        if count > PLACEHOLDER_RATIO * usual and normalise_word(item) not in excluded:
            yield (
                f"'{item}' is shown {count:,} times, and the median item {usual:g}. If it stands "
                "for several items, as a placeholder or an attention check does, pass it to "
                "--exclude."
            )


def _look_alikes(answers: Answers) -> Iterator[str]:
    """'tea.' beside 'tea', or person '7.0' beside '7'."""
    for kind, names in (("items", answers.items), ("people", answers.subjects)):
        present = set(names)
        plain = {name: re.sub(r"[.,;]+$|(?<=\d)\.0$", "", name) for name in names}
        if pairs := [f"'{a}' and '{b}'" for a, b in plain.items() if a != b and b and b in present]:
            yield f"{some(pairs, 4)} were read as different {kind}. If they are one, mend the file."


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
    place: Callable[[int], str],
    records: list[Record],
    excluded: set[str],
    vectors: Vectors | None,
    drop: bool,
    messages: ReadingMessages,
) -> tuple[list[Record], dict[str, list[int]]]:
    items = {item for record in records for item in record.answer.shown}
    unwanted = {item for item in items if normalise_word(item) in excluded}
    unknown = {item for item in items - unwanted if vectors is not None and item not in vectors}
    asked_for = f"an excluded item ({some(sorted(unwanted))})"
    no_vector = f"a word with no vector ({some(sorted(unknown - {''}))})"
    kept, dropped, found = [], defaultdict(list), defaultdict(list)
    for record in records:
        answer = record.answer
        faults = [record.fault] if record.fault else answer.faults()
        if not unknown.isdisjoint(answer.shown):
            faults.append(no_vector)
        if not unwanted.isdisjoint(answer.shown):
            dropped[asked_for].append(answer.row)
        elif faults:
            dropped[faults[0]].append(answer.row)
            for fault in faults:
                found[fault].append(answer.row)
        else:
            kept.append(record)

    def described(rows_by_cause: dict[str, list[int]]) -> list[str]:
        return [
            f"{counted(len(rows), 'answer')} with {cause}: row {some(map(place, rows), 5)}"
            for cause, rows in rows_by_cause.items()
        ]

    if found and not drop:
        raise SwirlError(
            "\n  ".join([f"{source} has answers that cannot be used:", *described(found)])
            + "\n".join(["\nMend them, or give --drop-bad-rows.", *messages.warnings])
        )
    if not kept:
        raise SwirlError(f"{source} has no usable answer. {'; '.join(described(dropped))}".strip())
    messages.warnings += [f"Dropped {text}." for text in described(dropped)]
    return kept, dict(dropped)
