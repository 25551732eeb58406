"""Telling which of the four layouts a table has."""

from dataclasses import replace

import pandas as pd

from ..errors import some
from ..log import Notebook
from ..tables import Table
from ..text import fold, mostly_numbers, name_key, numbered_families, to_numbers
from . import long, wide
from .columns import RESPONSE_STEMS, Columns, find_columns, names_of
from .header import count_title_rows, find_header, looks_like_id, note_title
from .options import ReadOptions
from .responses import Responses

ASK_LAYOUT = (
    "Say which it is with --layout long, row-per-person, column-per-person or list-in-cell, "
    "and name the columns with --subject-column and --item-column (names, or numbers from 1)."
)


def read_responses(table: Table, options: ReadOptions, notebook: Notebook) -> Responses:
    header = find_header(table, options)
    top = count_title_rows(table) if header is None else header
    note_title(table, top, notebook)
    cells = table.cells.iloc[top:]
    table = replace(table, cells=cells.loc[:, (cells != "").any()])
    layout = options.layout
    if header is None:
        if layout == "column-per-person" or (layout is None and _ids_run_across(table, options)):
            return wide.column_per_person(table, options, notebook)
        if not _has_unknown_header(table, options):
            return _without_header(table, options, notebook)
    body = table.below_header(0)
    if body.empty:
        raise table.error("there is a header but no lists under it.")
    return _with_header(table, body, header is not None, options, notebook)


def _with_header(
    table: Table, body: pd.DataFrame, known: bool, options: ReadOptions, notebook: Notebook
) -> Responses:
    columns = find_columns(table, body, options, notebook)
    item = columns.roles.get("item")
    families = {
        stem: family
        for stem, family in numbered_families(columns.unused(body)).items()
        if len(family) > 1 or name_key(stem) in RESPONSE_STEMS or options.layout
    }
    if "subject" not in columns.roles:
        first = body.columns[0]
        in_family = any(first in family.values() for family in families.values())
        has_row_names = first.startswith("column ") and item is None
        if first in columns.unused(body) and not in_family and (has_row_names or not known):
            columns.roles["subject"] = first
        elif item is not None or not families:
            raise table.error(
                f"no column names the subject. Its columns are: {some(body.columns, 20)}. "
                "Name the one that does with --subject-column."
            )

    layout = options.layout
    in_cells = _cell_columns(body, columns, forced=layout == "list-in-cell")
    spill = _spill(body, columns)
    if layout is None:
        subjects = body[columns.roles["subject"]] if "subject" in columns.roles else None
        one_row_each = subjects is None or _one_row_each(body, columns, subjects)
        if one_row_each and (spill or (item is None and wide.word_families(body, families))):
            layout = "row-per-person"
        else:
            layout = "list-in-cell" if one_row_each and in_cells else "long"

    if layout == "row-per-person":
        if spill or not wide.word_families(body, families):
            rest = spill or [name for name in columns.unused(body) if _has_words(body[name])]
            families = {"": dict(enumerate(rest))}
        return wide.row_per_person(table, body, columns, families, options, notebook)
    if layout == "list-in-cell":
        return wide.list_in_cell(table, body, columns, in_cells)
    if item is None:
        columns.roles["item"] = _only_word_column(table, body, columns)
    return long.long(table, body, columns, notebook)


def _without_header(table: Table, options: ReadOptions, notebook: Notebook) -> Responses:
    body = table.cells.rename(columns=lambda number: f"column {number}")
    if body.shape[1] < 2:
        raise table.error(
            "it has one column, but lists need a subject and an item. Add the missing column, "
            "or give the right --separator."
        )
    columns = find_columns(table, body, options, notebook)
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
        return wide.row_per_person(table, body, columns, families, options, notebook)
    if layout == "list-in-cell":
        return wide.list_in_cell(table, body, columns, _cell_columns(body, columns, forced=True))
    if "item" not in columns.roles:
        only = rest[0] if len(rest) == 1 else _only_word_column(table, body, columns)
        columns.roles["item"] = only
    return long.long(table, body, columns, notebook, has_header=False)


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
    return bool((values != "").any()) and not mostly_numbers(values)


def _one_row_each(body: pd.DataFrame, columns: Columns, subjects: pd.Series) -> bool:
    """Whether rows stand for whole lists: a long table repeats its ids, or leaves them blank."""
    if "position" in columns.roles and to_numbers(body[columns.roles["position"]]).max() > 1:
        return "item" not in columns.roles and len(columns.unused(body)) > 1
    if "item" not in columns.roles:
        return True
    words = body[columns.roles["item"]]
    key = [subjects.name, *columns.lists, *filter(None, [columns.roles.get("category")])]
    return bool(body.duplicated(key).mean() < 0.3) or wide.holds_lists(words)


def _cell_columns(body: pd.DataFrame, columns: Columns, *, forced: bool) -> list[str]:
    """The columns whose cells each hold a whole list."""
    named = "item" in columns.roles
    candidates = [columns.roles["item"]] if named else columns.unused(body)
    worded = [name for name in candidates if _has_words(body[name])]
    holding = [name for name in worded if wide.holds_lists(body[name])]
    return holding or (worded if forced and len(worded) == 1 else [])


def _spill(body: pd.DataFrame, columns: Columns) -> list[str]:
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


def _only_word_column(table: Table, body: pd.DataFrame, columns: Columns) -> str:
    """With no usual name for it, the item is the one column whose words change row by row."""
    subjects = body[columns.roles["subject"]]
    same_person = (subjects == subjects.shift()) | (subjects == "")
    varying = [
        name
        for name in columns.unused(body)
        if _has_words(body[name])
        and name_key(name) not in names_of("category", "group", "subject")
        and (body[name].map(fold) != body[name].map(fold).shift())[same_person].mean() > 0.5
    ]
    if len(varying) == 1:
        return varying[0]
    raise table.error(
        f"no column clearly holds the responses. Its columns are: {some(body.columns, 20)}. "
        "Name the one that does with --item-column, or give the --layout."
    )
