"""Accounting for a table's cells: whatever a reader did not take is named, with its count."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby

import pandas as pd

from .errors import counted, some
from .grid import Table
from .log import ReadingMessages, Unread


def skip(rows: Iterable[int], why: str, messages: ReadingMessages) -> None:
    """Give the reason that `account` will show for these rows."""
    messages.reasons |= dict.fromkeys(rows, why)


def account(
    table: Table,
    body: pd.DataFrame,
    rows: pd.Index | pd.Series,
    columns: Collection[str],
    messages: ReadingMessages,
    *,
    header: Collection[int],
) -> list[Unread]:
    """Every filled cell outside the `header` rows and the `rows` and `columns` that were read.

    It works by subtraction, so that a stage which forgets to report a row cannot hide it.
    """
    cells, is_read = table.cells, body.index.isin(rows)
    left = cells[~cells.index.isin(body.index[is_read]) & ~cells.index.isin(header)]
    top, by_reason = body.index.min(), dict[str, list[int]]()
    for row in left.index:
        usual = "above the table" if row < top else "with no data"
        by_reason.setdefault(messages.reasons.get(row, usual), []).append(row)
    messages.reasons.clear()
    found = [
        Unread(f"row {_spans(table, own)} ({why})", filled(left.loc[own]))
        for why, own in by_reason.items()
    ]
    counts = (body.loc[is_read, ~body.columns.isin(columns)] != "").sum()
    found += [Unread(f"column '{name}'", int(count)) for name, count in counts.items() if count]
    return [*table.unread, *found]


def filled(cells: pd.DataFrame) -> int:
    return int((cells != "").to_numpy().sum())


def unread_note(parts: Iterable[Unread], most: int = 12) -> list[str]:
    """The largest parts first. Empty if everything was read."""
    largest = sorted(parts, key=lambda part: -part.cells)
    named = (f"{x.where}: {counted(x.cells, 'cell')}" if x.cells else x.where for x in largest)
    return [f"Not read: {some(named, most, '; ')}."] if largest else []


def rows_named(where: str) -> list[int]:
    """The rows that an `Unread` part names, as far as `_spans` gave them."""
    spans = re.match(r"row ([\d, to]+)", where)
    ends = re.findall(r"(\d+)(?: to (\d+))?", spans[1] if spans else "")
    return [row for first, last in ends for row in range(int(first), int(last or first) + 1)]


def _spans(table: Table, rows: list[int]) -> str:
    """'2 to 4, 9'."""
    runs = ([row for _, row in run] for _, run in groupby(enumerate(rows), lambda x: x[1] - x[0]))
    return some(
        f"{table.place(run[0])} to {table.place(run[-1])}" if run[1:] else table.place(run[0])
        for run in runs
    )
