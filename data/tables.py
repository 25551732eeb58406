"""The one table reader: a file or a DataFrame in, a grid of text out.

Nothing here interprets a cell, so 'NA' stays a word and '007' keeps its zeros.
"""

import csv
import io
import os
import re
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from . import json_files, limits
from .decoding import decoded
from .errors import SwirlError, SwirlWarning
from .grid import Table as Table
from .grid import from_frame, from_rows
from .log import ReadingMessages
from .statistics_files import statistics_file
from .transcripts import transcript
from .workbooks import is_workbook, read_sheet

type TableSource = str | os.PathLike[str] | pd.DataFrame

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


def read_table(
    source: "TableSource | Table",
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read text, JSON, a workbook, a transcript, a file of SPSS, Stata or R, or a DataFrame.

    Column names that a file or DataFrame holds apart become row 1. `sheet` also names an R file's
    data frame, or a transcript's tier.
    """
    if isinstance(source, Table):
        return source
    table = open_table(source, ReadingMessages(), sheet, separator, encoding)
    for doubt in table.warnings:
        warnings.warn(doubt, SwirlWarning, stacklevel=2)
    return table


def open_table(
    source: TableSource,
    messages: ReadingMessages,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    *,
    usual_encoding: str | None = None,
) -> Table:
    """`read_table` for a reader that keeps a log, to which any warning goes."""
    if isinstance(source, pd.DataFrame):
        return from_frame("the DataFrame", source, "a DataFrame")
    content = file_content(source)
    table = table_of(Path(source).name, content, sheet, separator, encoding, usual_encoding)
    messages.warnings += table.warnings
    messages.labels |= dict(table.labels)
    return table


def file_content(source: str | os.PathLike[str]) -> bytes:
    path = Path(source)
    if not path.exists():
        raise SwirlError(f"{path}: there is no such file. Check the name and the folder.")
    if path.is_dir():
        raise SwirlError(f"{path} is a folder. Name a file.")
    limits.check(path.name, path.stat().st_size, limits.FILE_BYTES, "bytes")
    return path.read_bytes()


def table_of(
    name: str,
    content: bytes,
    sheet: str | None,
    separator: str | None,
    encoding: str | None,
    usual_encoding: str | None = None,
) -> Table:
    if is_workbook(content):
        return read_sheet(name, content, sheet)
    if table := statistics_file(name, content, sheet):
        return table
    text, doubts = decoded(name, content, encoding, usual_encoding)
    value = json_files.parsed(name, text)
    if not (table := transcript(name, text, value, sheet)):
        table = json_files.records(name, value) if value else _from_text(name, text, separator)
    return replace(table, warnings=(*doubts, *table.warnings))


def _from_text(name: str, text: str, separator: str | None) -> Table:
    # A table that was copied with its Markdown fence.
    if fenced := re.fullmatch(r"```\w*(\s.*?)```\s*", text, re.DOTALL):
        text = fenced[1]
    if hint := re.match(r"sep=(.)(?=[\r\n])", text):
        separator, text = separator or hint[1], text[hint.end() :]
    separator = SEPARATORS.get(separator or "", separator) or _find_separator(text)
    if len(separator) != 1:
        raise SwirlError(f"--separator takes one character, or one of: {', '.join(SEPARATORS)}.")
    limits.check(name, text.count(separator) + text.count("\n"), limits.CELLS, "cells")

    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    padded_quote = re.compile(rf'" +(?=[{re.escape(separator)}\r\n]|\Z)')
    lines = io.StringIO(text if separator == " " else padded_quote.sub('"', text), newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise SwirlError(
            f"{name}, row {len(rows) + 1}: a quotation mark is unclosed or out of place, "
            f"or a cell is too long ({error}). Mend that row."
        ) from error
    kind = {value: key for key, value in SEPARATORS.items()}.get(separator, repr(separator))
    if _has_row_names(rows, is_quoted=text.startswith('"')):
        rows[0].insert(0, "")
    return from_rows(name, rows, f"{kind}-separated text")


def _has_row_names(rows: list[list[str]], *, is_quoted: bool) -> bool:
    """R's write.table starts each row with its name, and gives those no heading."""
    width = len(rows[0]) + 1 if rows else 0
    if len(rows) < 3 or len(rows[1]) != width or not (is_quoted or width > 2):
        return False
    body = [row for row in rows[1:] if row]
    names = {row[0] for row in body}
    is_whole = all(len(row) == width and row[-1] for row in body) and len(names) == len(body)
    return (
        is_whole
        and not any(map(str.isdecimal, rows[0]))
        and (is_quoted or all(map(str.isdecimal, names)))
    )


def _find_separator(text: str) -> str:
    """Each line votes for the first separator in it, since later ones may be inside a cell."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:200_000])
    lines = [line for line in unquoted.splitlines() if line.strip() and line[0] != "#"][:500]
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return "\t"
    marks = (re.search(r"[,;\t|]", line) for line in lines)
    # Reversed, so that a tie goes to the data and not to a title.
    votes = Counter(reversed([mark[0] for mark in marks if mark]))
    if votes:
        # One that parts every line alike is the file's, even if another comes first in a cell.
        ranked = [mark for mark, _ in votes.most_common()]
        even = (mark for mark in ranked if len({line.count(mark) for line in lines}) == 1)
        return next(even, ranked[0]) if len(lines) > 2 else ranked[0]
    return " " if len(lines) > 1 and all(" " in line.strip() for line in lines) else ","
