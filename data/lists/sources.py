"""From what the user gave (a table, several files, or lists of words) to rows of responses."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .. import limits
from ..errors import SwirlError, first_marked, some
from ..log import ReadingMessages
from ..tables import Table, TableSource, cell_text, file_content, read_table, table_of
from ..text import find_name, map_distinct, name_key, normalise_word, split_names
from ..workbooks import is_workbook, sheet_names
from .layouts import read_responses
from .options import ReadOptions
from .responses import Responses

type PlainLists = Iterable[Sequence[str]] | Mapping[Any, Sequence[str]]
type ListsSource = TableSource | Sequence[str | os.PathLike[str]] | PlainLists


def read_source(
    source: Any, options: ReadOptions, messages: ReadingMessages
) -> tuple[str, str, Responses]:
    """The source's name, its layout in words, and its responses."""
    if isinstance(source, pd.DataFrame):
        return _from_table(read_table(source), options, messages)
    paths: Any = [source] if isinstance(source, str | os.PathLike) else source
    if paths is source and not (
        isinstance(paths, list | tuple) and paths and all(map(is_path, paths))
    ):
        responses = _from_python(paths)
        return "Python lists", responses.layout, responses
    if len(paths) > 1 or options.files_are or options.sheets_are:
        return _from_files(paths, options, messages)
    return _from_table(next(_tables(paths[0], options))[1], options, messages)


def is_path(thing: object) -> bool:
    return isinstance(thing, os.PathLike) or (isinstance(thing, str) and bool(Path(thing).suffix))


def _tables(path: Any, options: ReadOptions) -> Iterator[tuple[str | None, Table]]:
    """A file's table, or with `sheets_are` that of each sheet, with its name."""
    name, content = Path(path).name, file_content(path)
    sheets: Sequence[str | None] = [options.sheet]
    if options.sheets_are:
        if not is_workbook(content):
            raise SwirlError(
                f"{name} is not a workbook, so --sheets-are has no use. See --files-are."
            )
        every = sheet_names(name, content)
        of_groups = find_name(every, options.groups_sheet or "")
        sheets = split_names(options.sheet or ()) or [x for x in every if x != of_groups]
    elif content.count(b"\n") > limits.RESPONSES:
        # Parsing so many rows only to refuse them would take gigabytes.
        rows = sum(bool(line.strip(b'\0,;|\t\r\n "')) for line in io.BytesIO(content))
        limits.check(name, rows - 1, limits.RESPONSES, "rows of responses")
    for sheet in sheets:
        yield sheet, table_of(name, content, sheet, options.separator, options.encoding)


def _from_table(
    table: Table, options: ReadOptions, messages: ReadingMessages
) -> tuple[str, str, Responses]:
    responses = read_responses(table, options, messages)
    return table.name, f"{responses.layout}, in {table.form}", responses


def _from_files(
    paths: Sequence[Any], options: ReadOptions, messages: ReadingMessages
) -> tuple[str, str, Responses]:
    """Each file or sheet is read by itself, so their layouts and separators may differ."""
    files = [Path(path).name for path in paths]
    files = files if len(set(files)) == len(files) else list(map(str, paths))
    source, layouts, names, parts, count = some(files, 3), [], [], [], 0
    noted: dict[str, list[str]] = {}
    if "subject" in (options.files_are, options.sheets_are):
        options = replace(options, subject_column=options.subject_column or "none")
    for file, path, label in zip(files, paths, _labels(files, options), strict=True):
        for sheet, table in _tables(path, options):
            name, own = f"{file}, sheet {sheet}" if options.sheets_are else file, ReadingMessages()
            _, layout, part = _from_table(replace(table, name=name), options, own)
            limits.check(source, count := count + len(part.cells), limits.RESPONSES, "responses")
            if options.sheets_are and not options.sheet and _is_of_people(part):
                raise SwirlError(
                    f"{name} has one row for each person, so it seems not to hold lists. Name the "
                    "sheets that do, as in --sheet A,B."
                )
            for role, value in [(options.files_are, label), (options.sheets_are, sheet)]:
                part = _labelled(name, part, role, str(value), own) if role else part
            for note in own.notes:
                noted.setdefault(note, []).append(name)
            messages.warnings += [f"{name}: {warning}" for warning in own.warnings]
            part.cells["row"] = part.cells["row"].astype(str) + f" of {name}"
            layouts.append(layout)
            names.append(name)
            parts.append(part)
    _check_same_columns(names, parts)
    messages.notes += [
        note if found == names else f"{some(found)}: {note}" for note, found in noted.items()
    ]

    spelling: dict[str, str] = {}
    others = [
        part.other.rename(columns=lambda name: spelling.setdefault(name_key(name), name))
        for part in parts
    ]
    cells = pd.concat([part.cells for part in parts], keys=range(len(parts)))
    number = cells.index.get_level_values(0).to_numpy()
    joined = replace(
        parts[0],
        cells=cells.reset_index(drop=True).fillna({"record": -1}),
        other=pd.concat(others, ignore_index=True).fillna(""),
    )
    _check_told_apart(source, joined, number)
    return source, "; ".join(dict.fromkeys(layouts)), joined


def _is_of_people(part: Responses) -> bool:
    return len(part.cells) > 3 and not part.cells["subject"].duplicated().any()


def _labels(files: Sequence[str], options: ReadOptions) -> list[str]:
    """What tells the files apart: 'study_animals.csv' beside 'study_foods.csv' is 'animals'."""
    stems = [str(Path(file).with_suffix("")) for file in files]
    if options.files_are == "subject" or len(stems) == 1:
        return stems
    parts = [re.split(r"[\s_./\\]+|(?<=\w)-(?=[^\W_])", stem) for stem in stems]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({own[end] for own in parts}) == 1:
            for own in parts:
                own.pop(end)
    labels = [" ".join(own).strip() for own in parts]
    return labels if all(labels) and len(set(labels)) == len(set(stems)) else stems


def _labelled(
    name: str, part: Responses, role: str, value: str, messages: ReadingMessages
) -> Responses:
    """With the name of its file or sheet as every row's category, visit, group or subject."""
    messages.notes.append(
        f"The {role} is '{value}'." if role != "subject" else "Its name is the id."
    )
    if role == "subject" and part.cells["subject"].nunique() > 1:
        raise SwirlError(
            f"{name} seems to have a list in each row, so its name cannot be the subject. If it "
            "has a column for each category, name them, as in --item-column A,B."
        )
    taken = (
        find_name(part.other.columns, role)
        if role == "visit"
        else role in part.cells and role != "subject" and part.cells[role].nunique() > 1
    )
    if taken:
        raise SwirlError(f"{name} gives each list's {role} itself, so its name cannot give that.")
    if role == "visit":
        return replace(
            part, other=part.other.assign(visit=value), list_columns=[*part.list_columns, role]
        )
    columns = part.columns | {role: "the name of the file or sheet"}
    return replace(part, cells=part.cells.assign(**{role: value}), columns=columns)


def _check_same_columns(names: Sequence[str], parts: Sequence[Responses]) -> None:
    """Times are told from intervals partly by their column's name, so that too must agree."""

    def columns(part: Responses) -> set[str]:
        roles = [role for role in ("group", "category", "position") if role in part.cells]
        times = [part.columns["time"]] if "time" in part.cells else []
        return set(map(name_key, [*roles, *times, *part.list_columns]))

    for name, part in zip(names, parts, strict=True):
        if odd := columns(part) ^ columns(parts[0]):
            raise SwirlError(
                f"Only one of {names[0]} and {name} has a column for: {some(sorted(odd))}. Give "
                "the files the same columns."
            )


def _check_told_apart(source: str, responses: Responses, file: Any) -> None:
    """Lists from two files must not run together into one."""
    cells = responses.cells
    labels = [cells[role] for role in ("subject", "group", "category") if role in cells]
    labels += [responses.other[name] for name in responses.list_columns]
    by_list = pd.Series(file).groupby([map_distinct(column, normalise_word) for column in labels])
    if (later := by_list.transform("first") != file).any():
        first = cells.loc[first_marked(later)]
        raise SwirlError(
            f"{source}, row {first['row']}: {first['subject']} has a list in an earlier file too, "
            "and nothing tells the two apart. If each file is one category or visit, give "
            "--files-are category or --files-are visit. Otherwise give different people "
            "different ids."
        )


def _from_python(source: PlainLists) -> Responses:
    named = source.items() if isinstance(source, Mapping) else enumerate(source, 1)
    rows = []
    for number, (subject, words) in enumerate(named, 1):
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise SwirlError(
                f"List {subject} is {words!r}, not a list of words. Pass lists of lists, such as "
                "[['dog', 'cat'], ['cat', 'lion']]."
            )
        rows += [(number, cell_text(subject), word) for word in list(map(cell_text, words)) or [""]]
    if not rows:
        raise SwirlError("There are no lists to read.")
    cells = pd.DataFrame(rows, columns=["row", "subject", "item"])
    return Responses("lists of words", {}, cells, pd.DataFrame(index=cells.index), [])
