"""Telling which of the four layouts a table has."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..qualtrics import without_previews
from ..tables import Table
from ..text import mostly_numbers, name_key, normalise_word, numbered_families, to_numbers, where
from ..unread import account
from . import long, wide
from .blocks import with_ids_in_a_column
from .cells import entries, holds_lists, with_objects_spread
from .columns import (
    RESPONSE_STEMS,
    ListSheet,
    find_columns,
    has_words,
    is_off,
    names_of,
    with_joint_ids,
)
from .exports import trials_of
from .header import count_title_rows, find_header, looks_like_id, without_subheadings
from .label_tracks import as_transcript
from .note_rows import without_notes
from .options import Layout, ReadOptions
from .responses import Responses
from .rivals import Rival, UnclearReadingError
from .speech import spoken_words
from .word_columns import cell_columns, unnamed_at_the_end, word_columns

ASK_LAYOUT = (
    "Say which it is with --layout long, row-per-person, column-per-person or list-in-cell, "
    "and name the columns with --subject-column and --item-column (names, or numbers from 1)."
)
NO_IDS: list[Rival] = [{"subject_column": "none"}, {"subject_column": "none", "split_at": "space"}]
LAYOUTS: list[Rival] = [
    {"layout": "column-per-person"},
    {"layout": "row-per-person", "header": False},
    {"header": True},
    NO_IDS[0],
]


def read_responses(table: Table, options: ReadOptions, messages: ReadingMessages) -> Responses:
    messages.labels |= dict(table.labels)
    if not (table.speech or options.item_column or options.time_column or options.layout):
        table = as_transcript(table, options.sheet, options.time_unit) or table
    messages.notes += table.notes
    messages.warnings += table.warnings
    may_be_blocks = not table.speech and options.layout in (None, "long")
    if may_be_blocks and (blocks := with_ids_in_a_column(table)):
        table, options = blocks, replace(options, header=None)
    responses = (spoken_words if table.speech else _of_table)(table, options, messages)
    return replace(responses, source=table.name, form=f"{responses.layout}, in {table.form}")


def _of_table(table: Table, options: ReadOptions, messages: ReadingMessages) -> Responses:
    """Whichever way it is read, the rows and columns that the result lacks are named as unread."""
    header = find_header(table, options)
    if header and options.subject_column is None and options.header is None:
        # Below the first row, 'person' and 'cat' may be two words of a list with no id.
        _refuse_words_as_ids(replace(table, cells=table.cells.iloc[count_title_rows(table) :]))
    cells = table.cells.iloc[count_title_rows(table) if header is None else header :]
    own = replace(table, cells=cells.loc[:, (cells != "").any()])
    is_across = options.layout == "column-per-person"
    is_across |= header is None and not options.layout and _ids_run_across(own, options)
    if not is_across and not is_off(options.subject_column):
        own = replace(own, cells=without_notes(own.cells, options.subject_column, messages))
    if header is None and not is_across and options.subject_column is None and not options.header:
        _refuse_words_as_ids(own)
    is_headed = not is_across and (header is not None or _has_unknown_header(own, options))
    body = own.cells.rename(columns=lambda number: f"column {number}")
    if is_headed:
        body = with_objects_spread(own.below_header(0))
        responses = _under_header(own, body, header is not None, options, messages)
    elif is_across:
        responses = wide.column_per_person(ListSheet(own, body, options, messages))
    else:
        responses = _without_header(find_columns(own, body, options, messages))
    rows = body.index if is_across else responses.cells["row"]
    read = body.columns.difference(responses.unused_columns)
    top = own.cells.index[: int(is_headed)].tolist()
    messages.unread += account(table, body, rows, read, messages, header=top)
    return responses


def _under_header(
    table: Table, body: pd.DataFrame, known: bool, options: ReadOptions, messages: ReadingMessages
) -> Responses:
    if not body.empty:
        body = without_subheadings(body, messages)
    if body.empty or (body := without_previews(body, messages)).empty:
        raise table.error("there is a header but no lists under it.")
    if not (found := trials_of(table, body, options, messages)):
        return _with_header(table, body, known, options, messages)
    export, settled = found
    responses = _with_header(table, export.body, True, settled, messages)
    if is_off(settled.subject_column):
        responses.cells["subject"] = Path(table.name).stem
        responses.columns["subject"] = "the file's name"
    messages.notes.append(f"Read as an export of {export.program}.")
    # A program's own conventions do not hold for a column that the user chose.
    if options.time_column or responses.time_kind:
        return responses
    return replace(responses, time_kind=settled.time_kind, time_unit=settled.time_unit)


def _with_header(
    table: Table, body: pd.DataFrame, known: bool, options: ReadOptions, messages: ReadingMessages
) -> Responses:
    body = with_joint_ids(body, options.subject_column)
    sheet = find_columns(table, body, options, messages)
    families = {
        stem: family
        for stem, family in numbered_families(sheet.free()).items()
        if (len(family) > 1 or name_key(stem) in RESPONSE_STEMS or options.layout)
        and not all(holds_lists(body[name]) for name in family.values())
    }
    if sheet.lacks("subject"):
        _find_people(sheet, families, known)
    spill, worded = unnamed_at_the_end(sheet), wide.word_families(body, families)
    if (layout := _stated_layout(sheet)) is None:
        one_row_each, in_cells = _one_row_each(sheet, families), cell_columns(sheet, forced=False)
        if sheet.items:
            layout = "list-in-cell" if in_cells else "row-per-person" if one_row_each else "long"
        elif one_row_each and (spill or ("item" not in sheet.roles and worded)):
            layout = "row-per-person"
        else:
            layout = "list-in-cell" if one_row_each and in_cells else "long"
    if layout == "list-in-cell":
        return wide.list_in_cell(sheet)
    if layout == "long":
        return long.long(sheet, has_header=True)
    if sheet.items:
        families = numbered_families(sheet.items)
        if sum(map(len, families.values())) < len(sheet.items):
            families = wide.as_family(sheet.items)
    elif spill and (last := [own for own in families.values() if spill[0] in own.values()]):
        # The longest lists ran past the last heading.
        last[0] |= dict(enumerate(spill[1:], max(last[0]) + 1))
    elif not worded or (spill and not spill[0].startswith("column ")):
        families = wide.as_family(spill or sheet.worded())
    return wide.row_per_person(sheet, families)


def _stated_layout(sheet: ListSheet) -> Layout | None:
    """With --split-at, a table is still long if people have many rows, mostly of one word."""
    if not (mark := sheet.options.split_at):
        return sheet.options.layout
    names = [sheet.roles["item"]] if "item" in sheet.roles else sheet.items
    if not names and len(names := word_columns(sheet)) != 1:
        return "list-in-cell"
    cells = [cell for cell in sheet.body[names].head(2000).to_numpy().ravel() if cell]
    if 2 * sum(len(entries(cell, mark)) == 1 for cell in cells) <= len(cells):
        return "list-in-cell"
    named = replace(sheet, roles=sheet.roles | {"item": names[0]})
    return "list-in-cell" if _one_row_each(named, {}) else "long"


def _find_people(sheet: ListSheet, families: wide.Families, known: bool) -> None:
    """With no usual name: the column that changes as the positions restart, or else the first."""
    table, body = sheet.table, sheet.body
    numbered = {name for family in families.values() for name in family.values()}
    free, first = [x for x in sheet.free() if x not in numbered], body.columns[0]
    ids = [x for x in free if where(body[x][body[x] != ""].head(200), looks_like_id).mean() > 0.9]
    runs = {x: (body[x] != body[x].shift()).sum() for x in [first, *free]}
    # After a column of sites, the ids make shorter runs.
    finer = [x for x in ids if first not in ids and runs[first] < runs[x] < len(body) / 2]
    is_wide = "item" not in sheet.roles
    is_first = is_wide and (first.startswith("column ") or (first in ids and body[first].is_unique))
    if by_position := [x for x in free if _names_people(sheet, x, x in ids)]:
        sheet.roles["subject"] = max(by_position, key=lambda x: (x in ids, body[x].nunique()))
    elif first in free and (is_first or not (known or finer)):
        sheet.roles["subject"] = first
    elif not is_wide or not families or first in ids:
        able = [x for x in free if body[x].nunique() > 1 and body[x].str.count(" ").max() < 2]
        able.sort(key=lambda x: (x not in finer, x not in ids, runs[x] - body[x].nunique()))
        raise UnclearReadingError(
            table.error(f"no column names the subject. Its columns are: {some(body.columns, 20)}."),
            [*({"subject_column": name} for name in able[:3]), *NO_IDS],
            "Name the one that does with --subject-column, or if there is none give "
            "--subject-column none.",
        )


def _without_header(sheet: ListSheet) -> Responses:
    layout = _layout_without_ids(sheet) if "subject" in sheet.off else _layout_after_ids(sheet)
    if layout == "list-in-cell":
        return wide.list_in_cell(sheet)
    if layout == "long":
        return long.long(sheet, has_header=False)
    return wide.row_per_person(sheet, wide.as_family(sheet.items or sheet.free()))


def _layout_without_ids(sheet: ListSheet) -> Layout:
    layout = _stated_layout(sheet)
    if layout in (None, "list-in-cell") and cell_columns(sheet, forced=layout is not None):
        return "list-in-cell"
    is_long = layout == "long" or "item" in sheet.roles or len(sheet.worded()) == 1
    return "long" if is_long else "row-per-person"


def _layout_after_ids(sheet: ListSheet) -> Layout:
    """Also settles which column has the ids."""
    table, body = sheet.table, sheet.body
    if body.shape[1] < 2:
        raise UnclearReadingError(
            table.error("it has one column, but lists need a subject and an item."),
            NO_IDS,
            "Add the missing column, or give the right --separator.",
        )
    if body.shape[1] == 2 and not sheet.roles:
        first, second = (body[name].head(200).map(looks_like_id) for name in body)
        if second.all() and first.mean() < 0.5:
            sheet.roles["subject"] = body.columns[1]
    subjects, rest = body[sheet.roles.setdefault("subject", sheet.free()[0])], sheet.free()
    if layout := _stated_layout(sheet):
        return layout
    in_runs = (subjects.duplicated() | (subjects == "")).mean() > 0.3
    if not in_runs and cell_columns(sheet, forced=False):
        return "list-in-cell"
    if sheet.items:
        return "long" if in_runs else "row-per-person"
    if "item" in sheet.roles or len(rest) == 1:
        return "long"
    if not in_runs and subjects.map(looks_like_id).all() and has_words(body[rest[0]]):
        return "row-per-person"
    raise UnclearReadingError(
        table.error("it has no header that names a subject column, so its layout is unclear."),
        [{"layout": "long"}, LAYOUTS[1], NO_IDS[0]],
        ASK_LAYOUT,
    )


def _ids_run_across(table: Table, options: ReadOptions) -> bool:
    """Whether the first row is all ids, over columns of words."""
    if options.subject_column or options.item_column or len(table.cells) < 2:
        return False
    cells = wide.without_counter(table.cells)
    ids = cells.iloc[0]
    if not all(looks_like_id(cell) for cell in ids if cell):
        return False
    stems = {name_key(stem) for stem in numbered_families(list(ids))}
    if stems & (RESPONSE_STEMS - {""}):
        return False
    below = cells.iloc[1:, 0]
    return bool((below == "").all() or where(below[below != ""], looks_like_id).mean() < 0.5)


def _has_unknown_header(table: Table, options: ReadOptions) -> bool:
    """Whether a first row with no name that we know is a header all the same."""
    if options.header is not None:
        return options.header
    first, below = table.cells.iloc[0], table.cells.iloc[1:]
    families = numbered_families(list(first))
    if any(len(family) > 1 and (stem or len(family) > 2) for stem, family in families.items()):
        return not looks_like_id(first.iloc[0]) or bool(
            {name_key(stem) for stem in numbered_families([first.iloc[0]])} & RESPONSE_STEMS - {""}
        )
    below = below[(below != first).any(axis=1)]
    ids, roles = below.iloc[:, 0], names_of("group", "category", "position", "time") - {"cat"}
    # 'letter' and 'order' are also responses, but not above a column of labels or numbers.
    for column in first.index[first.map(name_key).isin(roles)] if len(below) > 3 else ():
        is_labels = below[column].duplicated().mean() > 0.6 and not (below == first[column]).any(
            axis=None
        )
        if is_labels or mostly_numbers(below[column]):
            return True
    if is_off(options.subject_column):
        return table.cells.shape[1] == 1 and name_key(first.iloc[0]) in names_of("item")
    if below.empty or looks_like_id(first.iloc[0]) or (ids == first.iloc[0]).any():
        return False
    if where(ids[ids != ""].head(200), looks_like_id).mean() > 0.8:
        return True
    if table.cells.shape[1] == 1:
        return False
    if options.layout is None and ids.duplicated().mean() <= 0.3:
        problem = table.error("no row names a subject column, so its layout is unclear.")
        is_ragged = (first == "").any()
        raise UnclearReadingError(problem, LAYOUTS[int(is_ragged) :], ASK_LAYOUT)
    raise UnclearReadingError(
        table.error(
            f"the first row ({some(first[first != ''])}) may be a header or data.", first.name
        ),
        [{"header": True}, {"header": False}],
        "Say which with --header or --no-header.",
    )


def _names_people(sheet: ListSheet, name: str, are_ids: bool) -> bool:
    """Whether a column changes just where the positions start again. Ids may skip some restarts."""
    if "position" not in sheet.roles:
        return False
    starts = ~(to_numbers(sheet.body[sheet.roles["position"]]).diff() > 0)
    changes = sheet.body[name] != sheet.body[name].shift()
    return bool(changes.sum() > 1 and (changes <= starts if are_ids else changes == starts).all())


def _one_row_each(sheet: ListSheet, families: wide.Families) -> bool:
    """Whether rows stand for whole lists: a long table repeats its ids, or leaves them blank."""
    body, roles = sheet.body, sheet.roles
    if "subject" not in roles:
        if sheet.items:
            return bool(numbered_families(sheet.items))
        return "item" not in roles or holds_lists(body[roles["item"]])
    key = [roles["subject"], *sheet.lists, *filter(None, [roles.get("category")])]
    repeats = (body.duplicated(key) | (body[roles["subject"]] == "")).mean() >= 0.3
    if "position" in roles and to_numbers(body[roles["position"]]).max() > 1:
        return "item" not in roles and not repeats and len(sheet.free() + sheet.items) > 1
    if "item" in roles:
        return not repeats or holds_lists(body[roles["item"]])
    if not repeats or sheet.items:
        return not repeats or all(re.search(r"\d$", name) for name in sheet.items)
    # Ids also repeat where people gave several lists. Then no other column has as many words.
    numbered = [
        name for one in wide.word_families(body, families).values() for name in one.values()
    ]
    most = max((body[name].nunique() for name in numbered), default=0)
    return all(
        name.startswith("column ") or body[name].nunique() <= most or holds_lists(body[name])
        for name in word_columns(sheet)
    )


def _refuse_words_as_ids(table: Table) -> None:
    cells = table.cells.head(200)
    first = cells.iloc[:, 0].map(normalise_word)
    others = set(map(normalise_word, cells.iloc[:, 1:].to_numpy().ravel()))
    if len(cells) > 1 and (first.isin(others - {""}) & ~first.map(looks_like_id)).mean() > 0.4:
        raise UnclearReadingError(
            table.error(f"the first column holds words ({some(first.unique(), 3)}), and not ids."),
            [NO_IDS[0], {**NO_IDS[0], **LAYOUTS[0]}, LAYOUTS[0], {"header": True}],
            "If each row is a list, give --subject-column none.",
        )
