"""From what the user gave (a table, several files, or lists of words) to rows of responses."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .. import limits
from ..errors import SwirlError, first_marked, some
from ..folders import short_names
from ..grid import cell_text
from ..log import ReadingMessages, Unread
from ..tables import Table, TableSource, file_content, read_table, table_of
from ..text import find_name, name_key, split_names
from ..unread import filled
from ..workbooks import is_workbook, sheet_names
from . import file_names
from .columns import LIST_NAMES
from .exports import NoResponsesError
from .layouts import read_responses
from .options import ReadOptions
from .responses import Responses
from .rivals import Rival, UnclearReadingError, flags

type PlainLists = Iterable[Sequence[str]] | Mapping[Any, Sequence[str]]
type ListsSource = TableSource | Sequence[str | os.PathLike[str]] | PlainLists


def read_source(source: Any, options: ReadOptions, messages: ReadingMessages) -> Responses:
    if isinstance(source, pd.DataFrame):
        return read_responses(read_table(source), options, messages)
    if not are_paths(source):
        return _from_python(source)
    if len(source) > 1 or options.files_are or options.sheets_are or options.names:
        return _from_files(source, options, messages)
    return read_responses(next(_tables(source[0], options))[1], options, messages)


def are_paths(source: object) -> bool:
    return isinstance(source, list | tuple) and len(source) > 0 and all(map(is_path, source))


def is_path(thing: object) -> bool:
    is_folder = isinstance(thing, str) and os.path.isdir(thing)  # noqa: PTH112 (never raises)
    has_suffix = isinstance(thing, str) and bool(Path(thing).suffix)
    return isinstance(thing, os.PathLike) or is_folder or has_suffix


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


def _from_files(paths: Sequence[Any], options: ReadOptions, messages: ReadingMessages) -> Responses:
    """Each file or sheet is read by itself, so their layouts and separators may differ."""
    files = short_names(list(paths))
    source, parts, count = some(files, 3), [], 0
    if options.names:
        roles = [file_names.fields(options.names, path) for path in paths]
    else:
        role = options.files_are
        roles = [{role: x} if role else {} for x in file_names.labels(files, role or "")]
    is_named = "subject" in (*roles[0], options.sheets_are)
    by_name = [] if roles[0] else [*file_names.patterns(files), {"files_are": "subject"}]
    subject = options.subject_column or ("none" if is_named else None)
    of_files = replace(options, subject_column=subject)
    said: dict[str, ReadingMessages] = {}
    for file, path, labels in zip(files, paths, roles, strict=True):
        for sheet, table in _tables(path, options):
            name = f"{file}, sheet {sheet}" if options.sheets_are else file
            own = said[name] = ReadingMessages()
            try:
                part = read_responses(replace(table, name=name), of_files, own)
            except NoResponsesError:
                own.warnings.append("there are no responses, so it was left out.")
                own.unread.append(Unread("every row", filled(table.cells)))
                continue
            except UnclearReadingError as error:
                is_of_ids = any(x.get("subject_column") == "none" for x in error.rivals)
                error.rivals = [*by_name * is_of_ids, *error.rivals]
                raise
            limits.check(source, count := count + len(part.cells), limits.RESPONSES, "responses")
            if options.sheets_are and not options.sheet and _is_of_people(part):
                raise SwirlError(
                    f"{name} has one row for each person, so it seems not to hold lists. Name the "
                    "sheets that do, as in --sheet A,B."
                )
            labels |= {options.sheets_are: str(sheet)} if options.sheets_are else {}
            for key, value in labels.items():
                part = _labelled(part, key, value)
            part.cells["row"] = part.cells["row"].astype(str) + f" of {name}"
            parts.append(part)
    if not parts:
        raise SwirlError(f"{source}: there are no responses. The runs may have been stopped early.")
    _check_same_columns(parts)
    _gather(said, messages)
    if by_name[1:] and parts[0].columns["subject"] == "the file's name":
        messages.warnings.append(
            "Each file was read as a different person. If their names also give the category or "
            f"the visit, say so, as in {flags(by_name[0])}."
        )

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
        source=source,
        form="; ".join(dict.fromkeys(part.form for part in parts)),
    )
    _check_told_apart(joined, number, by_name)
    return joined


def _gather(said: Mapping[str, ReadingMessages], messages: ReadingMessages) -> None:
    """What several files have to say is said once. A column's cells are counted over them all."""
    for kind in ("notes", "warnings"):
        found: dict[str, list[str]] = {}
        for name, own in said.items():
            for text in getattr(own, kind):
                found.setdefault(text, []).append(name)
        getattr(messages, kind).extend(
            text
            if len(names) == len(said) > 1 or text.startswith(names[0])
            else f"{some(names, 4)}: {text}"
            for text, names in found.items()
        )
    counts: Counter[str] = Counter()
    for name, own in said.items():
        for part in own.unread:
            place = part.where if part.where.startswith("column") else f"{name}, {part.where}"
            counts[place] += part.cells
    messages.unread += [Unread(*part) for part in counts.items()]


def _is_of_people(part: Responses) -> bool:
    return len(part.cells) > 3 and not part.cells["subject"].duplicated().any()


def _labelled(part: Responses, role: str, value: str) -> Responses:
    """With part of a file's or sheet's name as every row's subject, category, group or column."""
    name = part.source
    if role == "subject" and part.cells["subject"].nunique() > 1:
        raise SwirlError(
            f"{name} seems to have a list in each row, so its name cannot be the subject. If it "
            "has a column for each category, name them, as in --item-column A,B."
        )
    is_column = role not in ("subject", "category", "group")
    if is_column:
        is_taken = bool(find_name(part.other.columns, role))
    else:
        is_taken = role in part.cells and role != "subject" and part.cells[role].nunique() > 1
    if is_taken:
        raise SwirlError(f"{name} gives each list's {role} itself, so its name cannot give that.")
    if is_column:
        lists = part.list_columns + [role] * (role in LIST_NAMES)
        return replace(part, other=part.other.assign(**{role: value}), list_columns=lists)
    columns = part.columns | {role: "the name of the file or sheet"}
    return replace(part, cells=part.cells.assign(**{role: value}), columns=columns)


def _check_same_columns(parts: Sequence[Responses]) -> None:
    """Times are told from intervals partly by their column's name, so that too must agree."""

    def columns(part: Responses) -> set[str]:
        roles = [role for role in ("group", "category", "position") if role in part.cells]
        times = [part.columns["time"]] if "time" in part.cells else []
        return set(map(name_key, [*roles, *times, *part.list_columns]))

    for part in parts:
        if odd := columns(part) ^ columns(parts[0]):
            raise SwirlError(
                f"Only one of {parts[0].source} and {part.source} has a column for: "
                f"{some(sorted(odd))}. Give the files the same columns."
            )


def _check_told_apart(responses: Responses, file: Any, by_name: list[Rival]) -> None:
    """Lists from two files must not run together into one."""
    source, cells = responses.source, responses.cells
    by_list = pd.Series(file).groupby(responses.list_keys())
    if (later := by_list.transform("first") != file).any():
        first = cells.loc[first_marked(later)]
        by_role: list[Rival] = [{"files_are": role} for role in ("category", "visit")]
        has_ids = not responses.columns["subject"].startswith("the ")
        raise UnclearReadingError(
            f"{source}, row {first['row']}: {first['subject']} has a list in an earlier file too, "
            "and nothing tells the two apart.",
            by_role if has_ids else by_name,
            "If each file is one category or visit, give --files-are category or --files-are "
            "visit. Otherwise give different people different ids.",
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
