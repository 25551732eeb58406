"""Layouts with a whole list in one row, one column or one cell."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..errors import counted, first_marked, some
from ..tables import Table
from ..text import MISSING_WORDS, map_distinct, mostly_numbers, name_key, normalise_word, to_numbers
from .cells import PAIRS, entries, numbers
from .columns import (
    RESPONSE_STEMS,
    STIMULUS_NAMES,
    ListSheet,
    are_flags,
    is_off,
    named_as,
    names_of,
)
from .non_responses import PROGRAM_CODES
from .responses import LIST_ROLES, Responses
from .rivals import UnclearReadingError
from .word_columns import cell_columns

type Families = dict[str, dict[int, str]]

PADDING = (MISSING_WORDS - {""}) | {"0", "99", "999", "9999", "-99", "-999", "-9", "-1"}
# A heading that says where the words came from, and so names no category.
UNNAMED = r"(?i)^column |[._]text$|respons"


def word_families(body: pd.DataFrame, families: Families) -> Families:
    """The numbered columns that hold words, and not times or scores."""
    return {
        stem: family
        for stem, family in families.items()
        if family and not mostly_numbers(_first_column(body, family))
    }


def _first_column(body: pd.DataFrame, family: dict[int, str]) -> pd.Series:
    cells = body[next(iter(family.values()))]
    return cells[~map_distinct(cells, normalise_word).isin(PADDING)]


def _without_questions(sheet: ListSheet, worded: Families) -> Families:
    """Survey items have a few answers on one scale, or each their own. Words can come anywhere."""
    body = sheet.body
    cells = {stem: body[list(one.values())].head(2000).melt() for stem, one in worded.items()}
    # A few short lists could look like that, but unlike questions they would not all be full.
    is_telling = len(body) >= 8 or any((one["value"] == "").any() for one in cells.values())
    lists = {}
    for stem, every in cells.items():
        filled = every.query("value != ''")
        is_own = filled.groupby("value")["variable"].transform("nunique") == 1
        is_apart = (
            len(worded[stem]) > 1 and is_own.mean() > 0.9 and filled.duplicated().mean() > 0.25
        )
        is_scale = are_flags(filled["value"]) or _has_points(filled["value"])
        if not (is_scale or (is_apart and is_telling)):
            lists[stem] = worded[stem]
    skipped = [name for stem in worded if stem not in lists for name in worded[stem].values()]
    if lists and skipped:
        sheet.messages.warnings.append(
            f"The columns {some(skipped)} look like survey items, and were not read as lists. If "
            "they are lists, name every column of responses with --item-column."
        )
    return lists or worded


def _has_points(answers: pd.Series) -> bool:
    """Whether many are points of a scale, as '4' and '7. Often' are. Padding has few values."""
    points = answers[answers.str.match(r"\d+(?:$|[.):] | [-=] )") & ~answers.isin(PADDING)]
    return points.nunique() > 2 and len(points) > len(answers) / 4


def as_family(names: list[str]) -> Families:
    """Columns that make one list, though their names do not number them."""
    return {"": dict(enumerate(names))}


def row_per_person(sheet: ListSheet, families: Families) -> Responses:
    body, worded = sheet.body, word_families(sheet.body, families)
    if not worded:
        raise sheet.table.error("no columns hold words, so it cannot be read as a row per person.")
    if len(worded) > 1 and not sheet.items:
        worded = _without_questions(sheet, worded)
    used = [name for family in worded.values() for name in family.values()]
    stems = [] if "time" in sheet.off else named_as(families, "time")
    timed = [x for x in stems if [families[x].keys()] == [own.keys() for own in worded.values()]]
    parts = []
    for stem, family in worded.items():
        part = _stack(_without_padding(sheet, body[list(family.values())]))
        if len(worded) > 1 or not (
            name_key(stem) in RESPONSE_STEMS | {""} or re.match(r"responses?\.", stem)
        ):
            part["category"] = stem
        if timed:
            times = body[list(families[timed[0]].values())]
            part["time"] = times.to_numpy()[part["record"], part["place"]]
            sheet.roles["time"], used = timed[0], [*used, *times]
        parts.append(part.drop(columns="place"))
    spans = [list(family.values()) for family in worded.values()]
    described = "; ".join(f"{names[0]} to {names[-1]}" for names in spans)
    return _with_people(sheet, "row-per-person", parts, used, described)


def list_in_cell(sheet: ListSheet) -> Responses:
    table, body, options = sheet.table, sheet.body, sheet.options
    if not (names := cell_columns(sheet, forced=True)):
        raise table.error("it is unclear which column holds the lists. Give --item-column.")
    for name in names:
        table.refuse(
            body[name].str.contains(PAIRS),
            f"'{name}' holds pairs such as [word, time], and nothing says what their numbers are. "
            "Make a table with a row for each pair, under subject, category, word and time.",
        )
    lists = {x: [entries(cell, options.split_at) for cell in body[x]] for x in names}
    names = names if sheet.items else _without_copies(table, lists)
    parts, used = [], list(names)
    for name in names:
        rows = [(k, *one) for k, own in enumerate(lists[name]) for one in own or [("", "")]]
        part = pd.DataFrame(rows, columns=["record", "item", "time"])
        if names[1:] or not (name_key(name) in names_of("item") or re.search(UNNAMED, name)):
            part["category"] = name
        if not names[1:] and (found := _times_in_cells(sheet, lists[name])):
            sheet.roles["time"], part["time"] = found
            used.append(found[0])
        elif (part["time"] != "").any() and "time" not in sheet.off and not options.time_column:
            sheet.roles["time"] = name
        else:
            del part["time"]
        parts.append(part)
    return _with_people(sheet, "list-in-cell", parts, used, ", ".join(names))


def _without_copies(table: Table, lists: dict[str, list[list[tuple[str, str]]]]) -> list[str]:
    """Raters copy a list to mark its clusters. Columns that agree word for word are one list."""
    words = {
        name: {
            (k, t, name_key(x[0])) for k, own in enumerate(cells[:500]) for t, x in enumerate(own)
        }
        for name, cells in lists.items()
    }
    kept: list[str] = []
    for name, own in words.items():
        alike = [x for x in words if 2 * len(own & words[x]) > max(len(own), len(words[x]), 8)]
        if any(words[x] != own for x in alike):
            others = [x for x in words if x not in alike]
            raise UnclearReadingError(
                table.error(f"the columns {some(alike)} hold nearly the same lists."),
                [{"item_column": ",".join([x, *others])} for x in alike],
                "Choose one with --item-column.",
            )
        kept += [] if set(alike) & set(kept) else [name]
    return kept


def _times_in_cells(sheet: ListSheet, lists: list[list[Any]]) -> tuple[str, list[str]] | None:
    """A column with a time for each word of each list, and those times."""
    if "time" in sheet.off:
        return None
    body, is_chosen = sheet.body, bool(sheet.options.time_column)
    for name in [sheet.roles["time"]] if is_chosen else named_as(body.columns, "time"):
        times = [numbers(cell) for cell in body[name]]
        fits = pd.Series([len(a) == len(b) for a, b in zip(times, lists, strict=True)], body.index)
        if fits.mean() >= 0.5 and max(map(len, times)) > 1:
            # Which word lacks its time cannot be told, so that list has none.
            each = zip(times, lists, fits, strict=True)
            return name, [
                t for own, said, fit in each for t in (own if fit else [""] * len(said)) or [""]
            ]
        if is_chosen:
            problem = f"'{name}' (--time-column) lacks one time for each word."
            raise sheet.table.error(problem, first_marked(~fits))
    return None


def column_per_person(sheet: ListSheet) -> Responses:
    table, cells = sheet.table, without_counter(sheet.table.cells)
    if is_off(sheet.options.subject_column):
        numbers = [[str(number) for number in range(1, cells.shape[1] + 1)]]
        cells = pd.concat([pd.DataFrame(numbers, [0], cells.columns), cells])
    ids = cells.iloc[0]
    if (ids == "").any():
        raise table.error(f"column {first_marked(ids == '')} has responses but no id.", ids.name)
    if len(cells) < 2:
        raise table.error("there are ids but no lists under them.")
    said = _stack(_without_padding(sheet, cells.iloc[1:].T))
    said["subject"] = ids.to_numpy()[said["record"]]
    said["row"] = cells.index[1:][said.pop("place")]
    described = {
        "subject": f"row {ids.name}" if ids.name else "the column's number",
        "item": "the cells under each id",
    }
    return Responses("column-per-person", described, said, pd.DataFrame(index=said.index), [])


def without_counter(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop a first column that only numbers the rows."""
    steps = to_numbers(cells.iloc[1:, 0]).diff().iloc[1:]
    is_counter = cells.shape[1] > 2 and len(steps) > 0 and (steps == 1).all()
    return (
        cells.iloc[:, 1:] if is_counter and pd.isna(to_numbers(cells.iloc[:1, 0])).all() else cells
    )


def _stack(grid: pd.DataFrame) -> pd.DataFrame:
    """The filled cells, row by row. An empty row keeps its first cell, so that its list exists."""
    words = grid.to_numpy()
    filled = words != ""
    filled[~filled.any(axis=1), 0] = True
    record, place = np.nonzero(filled)
    return pd.DataFrame({"record": record, "place": place, "item": words[record, place]})


def _without_padding(sheet: ListSheet, grid: pd.DataFrame) -> pd.DataFrame:
    """Blank a code such as 99 or NA where it, and nothing else, fills up the shorter lists."""
    if sheet.options.missing is not None:
        return grid
    last = map_distinct(grid.iloc[:, -1], normalise_word)
    codes = set(last) & PADDING
    # 'nan' is a bread, and one list may well end with it.
    is_twice = (last == "nan").sum() > 1 or (grid.iloc[:, -2:] == "nan").all(axis=1).any()
    if not codes or (last == "").any() or (codes == {"nan"} and not is_twice):
        return grid
    cells = pd.Series(grid.to_numpy().ravel())
    is_code = map_distinct(cells, normalise_word).isin(codes).to_numpy().reshape(grid.shape)
    if (is_code[:, :-1] & ~is_code[:, 1:]).any():
        if not sheet.options.as_written and cells[is_code.ravel()].isin(PROGRAM_CODES).all():
            return grid  # Cleaning drops these wherever they stand.
        raise sheet.table.error(
            f"{some(map(repr, sorted(codes)))} fills up short lists but also stands inside one. "
            f"Give --missing {','.join(sorted(codes))} if it means 'no response', or "
            '--missing "" if it is a response.'
        )
    sheet.messages.warnings.append(padding_warning(codes, int(is_code.sum())))
    return grid.mask(is_code, "")


def padding_warning(codes: set[str], count: int) -> str:
    return (
        f"Read {some(map(repr, sorted(codes)))} as missing in {counted(count, 'cell')}, since it "
        'only fills up the ends of lists. To keep it as a response, give --missing "".'
    )


def _with_people(
    sheet: ListSheet, layout: str, parts: list[pd.DataFrame], used: list[str], described: str
) -> Responses:
    """Give each response the id and other columns of its row."""
    table, body = sheet.table, sheet.body
    said = pd.concat(parts, ignore_index=True).sort_values("record", kind="stable")
    if "subject" in sheet.roles:
        has_id = (body[sheet.roles["subject"]] != "").to_numpy()
        said = said[(said["item"] != "") | has_id[said["record"]]]
    rows = body.drop(columns=used).iloc[said["record"]]
    said = said.reset_index(drop=True).assign(row=rows.index)
    roles = {role: name for role, name in sheet.roles.items() if role in LIST_ROLES}
    for name in (name for name in rows.columns if name_key(name) in STIMULUS_NAMES):
        is_cue = (
            1 < body[name].nunique() < len(body) and rows[name].str.fullmatch(r"[\w' -]+").all()
        )
        if is_cue and len(parts) == 1 and "category" not in sheet.off:
            roles.setdefault("category", name)
    for role, name in roles.items():
        if role == "category" and len(parts) > 1:
            raise table.error(
                f"both column '{name}' and the headings ({described}) could give the category. "
                "Choose the responses with --item-column, or rename that column."
            )
        said[role] = rows[name].to_numpy()
    if "subject" not in roles:
        said["subject"] = (said["record"] + 1).astype(str)
    if (nameless := said["subject"] == "").any():
        raise table.error("this list has no id. Fill it in.", said["row"][first_marked(nameless)])
    other = rows.drop(columns=list(roles.values())).reset_index(drop=True)
    described_roles = {"subject": "the row's number"} | roles | {"item": described}
    if "time" in said:
        described_roles["time"] = sheet.roles["time"]
    return Responses(layout, described_roles, said, other, sheet.lists)
