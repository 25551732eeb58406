"""Telling which of the four layouts a table has."""

import re
from dataclasses import replace

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..tables import Table
from ..text import (
    blank_missing,
    map_distinct,
    mostly_numbers,
    name_key,
    normalise_word,
    numbered_families,
    to_numbers,
)
from . import long, wide
from .blocks import with_ids_in_a_column
from .columns import RESPONSE_STEMS, Columns, find_columns, is_off, names_of
from .header import count_title_rows, find_header, looks_like_id, note_title, without_subheadings
from .options import ReadOptions
from .responses import Responses
from .unused import SAMPLE_ROWS, is_coding, quoted

ASK_LAYOUT = (
    "Say which it is with --layout long, row-per-person, column-per-person or list-in-cell, "
    "and name the columns with --subject-column and --item-column (names, or numbers from 1)."
)


def read_responses(table: Table, options: ReadOptions, messages: ReadingMessages) -> Responses:
    if options.layout in (None, "long") and (blocks := with_ids_in_a_column(table)):
        table, options = blocks, replace(options, header=None)
    messages.notes += table.notes
    header = find_header(table, options)
    if header and options.subject_column is None and options.header is None:
        # Below the first row, 'person' and 'cat' may be two words of a list with no id.
        _refuse_words_as_ids(replace(table, cells=table.cells.iloc[count_title_rows(table) :]))
    top = count_title_rows(table) if header is None else header
    note_title(table, top, messages)
    cells = table.cells.iloc[top:]
    table = replace(table, cells=cells.loc[:, (cells != "").any()])
    layout, has_ids = options.layout, not is_off(options.subject_column)
    if header is None:
        if layout == "column-per-person" or (layout is None and _ids_run_across(table, options)):
            return wide.column_per_person(table, options, messages)
        if has_ids and options.subject_column is None:
            _refuse_words_as_ids(table)
        if not _has_unknown_header(table, options):
            return _without_header(table, options, messages)
    body = without_subheadings(table.below_header(0), messages)
    if body.empty:
        raise table.error("there is a header but no lists under it.")
    return _with_header(table, body, header is not None, options, messages)


def _with_header(
    table: Table, body: pd.DataFrame, known: bool, options: ReadOptions, messages: ReadingMessages
) -> Responses:
    columns = find_columns(table, body, options, messages)
    item = columns.roles.get("item")
    families = {
        stem: family
        for stem, family in numbered_families(columns.unused(body)).items()
        if len(family) > 1 or name_key(stem) in RESPONSE_STEMS or options.layout
    }
    if "subject" not in {*columns.roles, *columns.off}:
        first = body.columns[0]
        in_family = any(first in family.values() for family in families.values())
        has_row_names = first.startswith("column ") and item is None
        is_usable = first in columns.unused(body) and not in_family
        if is_usable and (has_row_names or not known or _names_people(body, first, columns)):
            columns.roles["subject"] = first
        elif item is not None or not families:
            raise table.error(
                f"no column names the subject. Its columns are: {some(body.columns, 20)}. "
                "Name the one that does with --subject-column, or if there is none give "
                "--subject-column none."
            )

    layout = options.layout
    in_cells = _cell_columns(body, columns, forced=layout == "list-in-cell")
    spill = _under_merged_heading(body, columns)
    if layout is None:
        one_row_each = _one_row_each(body, columns, families)
        worded = wide.word_families(body, families)
        if columns.items:
            layout = "list-in-cell" if in_cells else "row-per-person" if one_row_each else "long"
        elif one_row_each and (spill or (item is None and worded)):
            layout = "row-per-person"
        else:
            layout = "list-in-cell" if one_row_each and in_cells else "long"

    if layout == "row-per-person":
        if columns.items:
            families = numbered_families(columns.items) or {"": dict(enumerate(columns.items))}
        elif spill or not wide.word_families(body, families):
            rest = spill or [name for name in columns.unused(body) if _has_words(body[name])]
            families = {"": dict(enumerate(rest))}
        return wide.row_per_person(table, body, columns, families, options, messages)
    if layout == "list-in-cell":
        return wide.list_in_cell(table, body, columns, in_cells, options.split_at)
    if item is None and not columns.items:
        columns.roles["item"] = _only_word_column(table, body, columns)
    return long.long(table, body, columns, options, messages)


def _without_header(table: Table, options: ReadOptions, messages: ReadingMessages) -> Responses:
    body = table.cells.rename(columns=lambda number: f"column {number}")
    columns = find_columns(table, body, options, messages)
    if "subject" in columns.off:
        return _without_ids(table, body, columns, options, messages)
    if body.shape[1] < 2:
        raise table.error(
            "it has one column, but lists need a subject and an item. If it is one person's list, "
            "or has a whole list in each row, give --subject-column none. Otherwise add the "
            "missing column, or give the right --separator."
        )
    if body.shape[1] == 2 and not columns.roles:
        first, second = (body[name].head(200).map(looks_like_id) for name in body)
        if second.all() and first.mean() < 0.5:
            columns.roles["subject"] = body.columns[1]
    subjects = body[columns.roles.setdefault("subject", columns.unused(body)[0])]
    rest = columns.unused(body)
    layout = options.layout
    if layout is None:
        in_runs = (subjects.duplicated() | (subjects == "")).mean() > 0.3
        if not in_runs and _cell_columns(body, columns, forced=False):
            layout = "list-in-cell"
        elif "item" in columns.roles or len(rest) == 1:
            layout = "long"
        elif not in_runs and subjects.map(looks_like_id).all() and _has_words(body[rest[0]]):
            layout = "row-per-person"
        else:
            raise table.error(
                "it has no header that names a subject column, so its layout is unclear. "
                + ASK_LAYOUT
            )
    if layout == "row-per-person":
        families = {"": dict(enumerate(rest))}
        return wide.row_per_person(table, body, columns, families, options, messages)
    if layout == "list-in-cell":
        return wide.list_in_cell(
            table, body, columns, _cell_columns(body, columns, forced=True), options.split_at
        )
    if "item" not in columns.roles:
        only = rest[0] if len(rest) == 1 else _only_word_column(table, body, columns)
        columns.roles["item"] = only
    return long.long(table, body, columns, options, messages, has_header=False)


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
    return bool((below == "").all() or below[below != ""].map(looks_like_id).mean() < 0.5)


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
    ids = below.iloc[:, 0]
    if is_off(options.subject_column):
        return table.cells.shape[1] == 1 and name_key(first.iloc[0]) in names_of("item")
    if below.empty or looks_like_id(first.iloc[0]) or (ids == first.iloc[0]).any():
        return False
    if ids[ids != ""].head(200).map(looks_like_id).mean() > 0.8:
        return True
    if table.cells.shape[1] == 1:
        return False
    if options.layout is None and ids.duplicated().mean() <= 0.3:
        raise table.error(f"no row names a subject column, so its layout is unclear. {ASK_LAYOUT}")
    raise table.error(
        f"the first row ({some(first[first != ''])}) may be a header or data. "
        "Say which with --header or --no-header.",
        first.name,
    )


def _has_words(values: pd.Series) -> bool:
    filled = values[values != ""].head(2000)
    is_numbers = filled.str.fullmatch(r"[\d\s.,;|()\[\]-]+").mean() > 0.9
    return len(filled) > 0 and not is_numbers and not mostly_numbers(values)


def _names_people(body: pd.DataFrame, name: str, columns: Columns) -> bool:
    """Whether a column changes just where the positions start again."""
    if "position" not in columns.roles:
        return False
    positions = to_numbers(body[columns.roles["position"]])
    starts = ~(positions.diff() > 0)
    return bool(starts.sum() > 1 and ((body[name] != body[name].shift()) == starts).all())


def _one_row_each(body: pd.DataFrame, columns: Columns, families: wide.Families) -> bool:
    """Whether rows stand for whole lists: a long table repeats its ids, or leaves them blank."""
    roles = columns.roles
    if "subject" not in roles:
        if columns.items:
            return bool(numbered_families(columns.items))
        return "item" not in roles or wide.holds_lists(body[roles["item"]])
    key = [roles["subject"], *columns.lists, *filter(None, [roles.get("category")])]
    repeats = (body.duplicated(key) | (body[roles["subject"]] == "")).mean() >= 0.3
    if "position" in roles and to_numbers(body[roles["position"]]).max() > 1:
        return "item" not in roles and not repeats and len(columns.unused(body) + columns.items) > 1
    if "item" in roles:
        return not repeats or wide.holds_lists(body[roles["item"]])
    if not repeats or columns.items:
        return not repeats
    # Ids also repeat where people gave several lists. Then no other column has as many words.
    numbered = [
        name for one in wide.word_families(body, families).values() for name in one.values()
    ]
    most = max((body[name].nunique() for name in numbered), default=0)
    return all(
        name.startswith("column ") or body[name].nunique() <= most or wide.holds_lists(body[name])
        for name in _word_columns(body, columns)
    )


def _cell_columns(body: pd.DataFrame, columns: Columns, *, forced: bool) -> list[str]:
    """The columns whose cells each hold a whole list."""
    named = "item" in columns.roles
    candidates = [columns.roles["item"]] if named else columns.items or columns.unused(body)
    worded = [name for name in candidates if _has_words(body[name])]
    holding = [name for name in worded if wide.holds_lists(body[name])]
    return holding or (worded if forced and len(worded) == 1 else _spaced(body, worded) * forced)


def _spaced(body: pd.DataFrame, names: list[str]) -> list[str]:
    """The columns whose cells mostly have several words, unlike a group or a place of birth."""
    return [name for name in names if body[name].head(200).str.count(r"\w\W+(?=\w)").median() >= 2]


def _under_merged_heading(body: pd.DataFrame, columns: Columns) -> list[str]:
    """A named column of words and the unnamed ones after it, as under a merged heading."""
    names = list(body.columns)
    start = len(names)
    while start > 0 and names[start - 1].startswith("column "):
        start -= 1
    if start in (0, len(names)) or not _has_words(body[names[start]]):
        return []
    if (body[names[start]] != "").mean() < 0.5:
        return []
    heading = names[start - 1]
    return (
        names[start - 1 :] if heading in (*columns.unused(body), columns.roles.get("item")) else []
    )


def _word_columns(body: pd.DataFrame, columns: Columns) -> list[str]:
    """The columns whose words change from row to row within a person, except codings of others."""
    body = body.head(SAMPLE_ROWS)
    if "subject" in columns.roles:
        subjects = body[columns.roles["subject"]]
    else:
        subjects = pd.Series("", index=body.index)
    same_person, varying = (subjects == subjects.shift()) | (subjects == ""), {}
    for name in columns.unused(body):
        values = map_distinct(blank_missing(body[name]), normalise_word)
        changes = (values != values.shift())[same_person & (values != "")]
        is_role = name_key(name) in names_of("category", "group", "subject")
        # Beside a longer list, a column ends in blanks, however few its words.
        ends_early = (
            len(changes) > 0
            and (same_person & (values == "")).any()
            and not (same_person & (values != "") & (values.shift() == "")).any()
        )
        if _has_words(values) and not is_role and (ends_early or not changes.mean() < 0.5):
            varying[name] = values
    return [
        a
        for a, values in varying.items()
        if not any(is_coding(values, b) for b in varying.values())
    ]


def _only_word_column(table: Table, body: pd.DataFrame, columns: Columns) -> str:
    """With no usual name for it, the item is the one column whose words change row by row."""
    if len(found := _word_columns(body, columns)) == 1:
        return found[0]
    if len(_spaced(body, found)) > 1:
        raise table.error(
            f"each cell of {some(_spaced(body, found))} seems to hold a whole list. If its words "
            "are parted by spaces, give --split-at space."
        )
    if found:
        raise table.error(
            f"several columns hold words: {some(found, 20)}. If they are categories side by side, "
            f"give --item-column {quoted(','.join(found))}. Otherwise name just one there."
        )
    numbers = [name for name in columns.unused(body) if not re.search(r"\d", name)]
    if len(numbers) >= 3 and not body[columns.roles.get("subject", numbers[0])].duplicated().any():
        cells = set(body[numbers].head(SAMPLE_ROWS).to_numpy().ravel())
        if all(map(str.isdecimal, cells - {""})):
            kind = (
                "a 0/1 matrix, which has no order, and no record"
                if cells <= {"0", "1", ""}
                else "a matrix of numbers, with no record"
            )
            raise table.error(
                f"it has a column for each word ({some(numbers, 3)}). That is {kind} of repeats. "
                "The models need each list as it was said: export the responses themselves."
            )
    raise table.error(
        f"no column clearly holds the responses. Its columns are: {some(body.columns, 20)}. "
        "Name the one that does with --item-column, or give the --layout."
    )


def _refuse_words_as_ids(table: Table) -> None:
    cells = table.cells.head(200)
    first = cells.iloc[:, 0].map(normalise_word)
    others = set(map(normalise_word, cells.iloc[:, 1:].to_numpy().ravel()))
    if len(cells) > 1 and (first.isin(others - {""}) & ~first.map(looks_like_id)).mean() > 0.4:
        raise table.error(
            f"the first column holds words ({some(first.unique(), 3)}), and not ids. "
            "If each row is a list, give --subject-column none. If each column is, add --layout "
            "column-per-person."
        )


def _without_ids(
    table: Table,
    body: pd.DataFrame,
    columns: Columns,
    options: ReadOptions,
    messages: ReadingMessages,
) -> Responses:
    rest = columns.unused(body)
    in_cells = _cell_columns(body, columns, forced=options.layout == "list-in-cell")
    if options.layout in (None, "list-in-cell") and in_cells:
        return wide.list_in_cell(table, body, columns, in_cells, options.split_at)
    worded = [name for name in rest if _has_words(body[name])]
    if options.layout == "long" or "item" in columns.roles or len(worded) == 1:
        columns.roles["item"] = columns.roles.get("item") or _only_word_column(table, body, columns)
        return long.long(table, body, columns, options, messages, has_header=False)
    return wide.row_per_person(table, body, columns, {"": dict(enumerate(rest))}, options, messages)
