"""From what the user gave (a table, several files, or lists of words) to rows of responses."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .. import limits
from ..errors import SwirlError, first_marked, some
from ..log import Notebook
from ..tables import Table, TableSource, cell_text, read_table
from ..text import fold, map_distinct, name_key
from .layouts import read_responses
from .options import ReadOptions
from .responses import Responses

type PlainLists = Iterable[Sequence[str]] | Mapping[Any, Sequence[str]]
type ListsSource = TableSource | Sequence[str | os.PathLike[str]] | PlainLists


def read_source(
    source: Any, options: ReadOptions, notebook: Notebook
) -> tuple[str, str, Responses]:
    """The source's name, its layout in words, and its responses."""
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        return _from_table(source, options, notebook)
    if not (isinstance(source, list | tuple) and source and all(map(_is_path, source))):
        responses = _from_python(source)
        return "Python lists", responses.layout, responses
    if len(source) == 1:
        return _from_table(source[0], options, notebook)
    return _from_files(source, options, notebook)


def _is_path(thing: object) -> bool:
    return isinstance(thing, os.PathLike) or (isinstance(thing, str) and bool(Path(thing).suffix))


def _from_table(
    source: TableSource, options: ReadOptions, notebook: Notebook
) -> tuple[str, str, Responses]:
    table = read_table(
        source, sheet=options.sheet, separator=options.separator, encoding=options.encoding
    )
    responses = read_responses(table, options, notebook)
    _warn_of_encoding(table, responses, notebook)
    return table.name, f"{responses.layout}, in {table.form}", responses


def _from_files(
    paths: Sequence[Any], options: ReadOptions, notebook: Notebook
) -> tuple[str, str, Responses]:
    """Each file is read by itself, so their layouts and separators may differ."""
    names = [Path(path).name for path in paths]
    names = names if len(set(names)) == len(names) else list(map(str, paths))
    source, layouts, parts, count = some(names, 3), [], [], 0
    noted: dict[str, list[str]] = {}
    for name, path in zip(names, paths, strict=True):
        own = Notebook()
        _, layout, part = _from_table(path, options, own)
        limits.check(source, count := count + len(part.cells), limits.RESPONSES, "responses")
        for note in own.notes:
            noted.setdefault(note, []).append(name)
        notebook.warnings += [f"{name}: {warning}" for warning in own.warnings]
        part.cells["row"] = part.cells["row"].astype(str) + f" of {name}"
        layouts.append(layout)
        parts.append(part)
    _check_same_columns(names, parts)
    notebook.notes += [
        note if files == names else f"{some(files)}: {note}" for note, files in noted.items()
    ]

    spelling: dict[str, str] = {}
    others = [
        part.other.rename(columns=lambda name: spelling.setdefault(name_key(name), name))
        for part in parts
    ]
    cells = pd.concat([part.cells for part in parts], keys=range(len(parts)))
    file = cells.index.get_level_values(0).to_numpy()
    joined = replace(
        parts[0],
        cells=cells.reset_index(drop=True).fillna({"record": -1}),
        other=pd.concat(others, ignore_index=True).fillna(""),
    )
    _check_told_apart(source, joined, file)
    return source, "; ".join(dict.fromkeys(layouts)), joined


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
    by_list = pd.Series(file).groupby([map_distinct(column, fold) for column in labels])
    if (later := by_list.transform("first") != file).any():
        first = cells.loc[first_marked(later)]
        raise SwirlError(
            f"{source}, row {first['row']}: {first['subject']} has a list in an earlier file too, "
            "and nothing tells the two apart. Add a category or visit column to each file, or "
            "give different people different ids."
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


def _warn_of_encoding(table: Table, responses: Responses, notebook: Notebook) -> None:
    if table.guessed_encoding:
        words = [word for word in responses.cells["item"].unique() if not word.isascii()]
        notebook.warnings.append(
            f"The file is not Unicode, and was read as {table.guessed_encoding}"
            f"{f', which gives: {some(words, 4)}' if words else ''}. If letters look wrong, name "
            "its --encoding or save it as 'CSV UTF-8'."
        )
