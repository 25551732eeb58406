"""`Table`: the grid of text that every kind of file becomes."""

import datetime
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import pandas as pd

from . import limits
from .errors import SwirlError, first_marked, some
from .log import Unread
from .text import find_name, name_key


@dataclass(frozen=True)
class Table:
    """Cells as stripped text, without empty rows. The index holds the file's row numbers."""

    name: str
    cells: pd.DataFrame
    form: str
    _: KW_ONLY
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # The file's other sheets, tiers or data frames.
    unread: tuple[Unread, ...] = ()
    # Set for a transcript: 'labels' if someone marked off each part, else 'text'.
    speech: str = ""
    # Columns' names, each with the label that the file gives it.
    labels: tuple[tuple[str, str], ...] = ()
    # For several files joined: each one's name, by the number that its rows count from.
    starts: tuple[tuple[int, str], ...] = ()
    # The row numbers and values that were copied down a workbook's merged cells.
    _merged: frozenset[tuple[int, str]] = frozenset()

    @property
    def top(self) -> pd.DataFrame:
        """The rows that are searched for a header."""
        return self.cells.head(30)

    def error(self, problem: str, row: object = None) -> SwirlError:
        return SwirlError(
            f"{self.name}{'' if row is None else f', row {self.place(row)}'}: {problem}"
        )

    def refuse(self, is_bad: pd.Series, problem: str, cells: pd.Series | None = None) -> None:
        """Raise at the first marked row, if any. The message quotes that row of any `cells`."""
        if is_bad.any():
            quoted = "" if cells is None else f"'{cells[is_bad].iloc[0]}' "
            raise self.error(quoted + problem, first_marked(is_bad))

    def place(self, row: Any) -> str:
        start, file = max((own for own in self.starts if own[0] < row), default=(0, ""))
        return f"{row - start} of {file}" if file else str(row - start)

    def without_comments(self) -> "Table":
        return replace(self, cells=self.cells[~self.cells.iloc[:, 0].str.startswith("#")])

    def below_header(self, position: int) -> pd.DataFrame:
        """The rows under the row at `position`, named by it. Unnamed columns are 'column N'."""
        header = self.cells.iloc[position]
        body = self.cells.iloc[position + 1 :]
        used = (header != "") | (body != "").any()
        names = [name or f"column {number}" for number, name in header[used].items()]
        seen: Counter[str] = Counter()
        for index, name in enumerate(names):
            seen[name] += 1
            if seen[name] > 1:
                names[index] = f"{name} ({seen[name]})"
        # Files that were pasted together repeat their header.
        return body.loc[(body != header).any(axis=1), used].set_axis(names, axis=1)

    def column(self, body: pd.DataFrame, wanted: str, option: str) -> str:
        """The column that the user named, or numbered from 1."""
        found = find_name(body.columns, wanted) or find_name(body.columns, f"column {wanted}")
        if found is None and wanted.isdecimal() and 1 <= int(wanted) <= body.shape[1]:
            found = body.columns[int(wanted) - 1]
        if found is None:
            raise self.error(
                f"there is no column '{wanted}' ({option}). "
                f"Its columns are: {', '.join(body.columns)}."
            )
        return found

    def find_header(self, names: frozenset[str], least_cells: int = 2) -> int | None:
        """The position of the first row near the top with a cell among `names`."""
        for position, row in enumerate(self.top.to_numpy()):
            if (row != "").sum() >= least_cells and any(name_key(cell) in names for cell in row):
                return position
        return None


def from_frame(name: str, frame: pd.DataFrame, form: str, **about: Any) -> Table:
    """The columns' names become row 1. `about` are the table's other fields."""
    if any(frame.index.names) or pd.api.types.is_string_dtype(frame.index):
        usual = "row name" if find_name(map(str, frame.columns), "id") else "id"
        names = [level or usual for level in frame.index.names]
        is_copy = all(level in frame.columns for level in names)
        frame = frame.reset_index(names=names, drop=is_copy, allow_duplicates=True)
    rows = [list(frame.columns), *frame.to_numpy(dtype=object).tolist()]
    return from_rows(name, [list(map(cell_text, row)) for row in rows], form, **about)


def from_rows(name: str, rows: list[list[str]], form: str, **about: Any) -> Table:
    limits.check(name, len(rows) * max(map(len, rows), default=0), limits.CELLS, "cells")
    columns = enumerate(itertools.zip_longest(*rows, fillvalue=""), 1)
    cells = pd.DataFrame(
        {number: _clean(pd.Series(column, dtype=str)) for number, column in columns}
    )
    filled = cells != ""
    if not filled.any(axis=None):
        raise SwirlError(f"{name} is empty.")
    cells = cells.loc[filled.any(axis=1), filled.any()]
    return Table(name, cells.set_axis(cells.index + 1), form, **about)


def _clean(column: pd.Series) -> pd.Series:
    # The apostrophe is how write_csv, like a spreadsheet, marks '=1+1' as text.
    return column.str.strip().str.replace(r"^'([=+@-])", r"\1", regex=True)


def cell_text(value: Any) -> str:
    """A stored value as its owner sees it: the number 7.0 is '7'."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return "\n".join(map(cell_text, value))
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timedelta):
        return cell_text(value.total_seconds())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def chosen(name: str, titles: Sequence[str], choice: str | None, what: str) -> int:
    """The place of the only part, or of the one that `choice` names or numbers from 1."""
    places = range(len(titles))
    found = [k for k in places if choice in (None, titles[k])]
    found = found or [
        k for k in places if name_key(choice or "") in (name_key(titles[k]), f"{k + 1}")
    ]
    if len(found) == 1:
        return found[0]
    problem = f"{len(found)} {what}s" if found else f"no {what} '{choice}'"
    listed = some((f"{k + 1} is '{title}'" for k, title in enumerate(titles)), 20)
    raise SwirlError(f"{name} has {problem}. Choose one with --sheet, by name or number: {listed}.")
