"""Parsing files of vectors: GloVe's and word2vec's text, and tables of words and numbers."""

import gzip
import itertools
import re
import warnings
import zlib
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import limits
from .errors import SwirlError, SwirlWarning, first_marked, some
from .progress import stage
from .tables import Table
from .text import mostly_numbers, name_key, to_numbers, unclear_commas
from .words import is_hashtag, refuse_totals

ITEM_NAMES = frozenset({"word", "words", "item", "items", "term", "id", "stimulus", "alternative"})
THOUSANDS = "may have a thousands or a decimal mark. Write numbers without thousands marks."
LONGEST_LINE = 1_000_000
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def _lines(path: Path) -> Generator[str]:
    """A byte that is not UTF-8 becomes a surrogate, so its word can match no other."""
    with path.open("rb") as start:
        is_packed = start.read(2) == b"\x1f\x8b"
    opener: Any = gzip.open if is_packed else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            yield from iter(partial(file.readline, LONGEST_LINE), "")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SwirlError(f"{path.name} is cut short or damaged. Download it again.") from error


def glove_length(path: Path) -> int:
    """The vectors' length if this is a space-separated vector file, which may be very large."""
    if not path.is_file():
        return 0
    with closing(_lines(path)) as lines:
        first = next((line for line in itertools.islice(lines, 30) if line.strip()), "").rstrip()
    if counts := re.fullmatch(r"\d+ (\d+)", first):
        return int(counts[1])
    return first.count(" ") if re.fullmatch(rf"[^ \t]+(?: {_NUMBER}){{2,}}", first) else 0


def glove_rows(
    path: Path, length: int, wanted: Mapping[str, str] | None, key_of: Callable[[str], str]
) -> Iterator[tuple[str, Any]]:
    """Each word and its vector. `wanted` maps keys to the words that need them; None is all."""
    absent = dict.fromkeys((wanted or {}).values())
    undecoded: list[int] = []
    beyond_ascii, is_first = 0, True
    with stage(f"Reading {path.name}", path.stat().st_size > limits.FILE_BYTES) as update:
        for number, line in enumerate(_lines(path), 1):
            if number % 500_000 == 0:
                update(f"{number:,} rows")
            # Only the end is stripped, since fastText has words that are Unicode spaces.
            if not (line := line.rstrip()):
                continue
            spaces = line.count(" ")
            is_header, is_first = is_first and spaces == 1, False
            if is_header:
                continue
            # A few of GloVe's words hold spaces.
            *parts, numbers = line.split(" ", max(1, spaces - length + 1))
            word = " ".join(parts).strip(" \t")
            if spaces >= length and not word.isascii():
                if _BAD_BYTE.search(word):
                    undecoded.append(number)
                    continue
                beyond_ascii += 1
            key = key_of(word)
            if spaces >= length and wanted is not None and key not in wanted:
                continue
            absent.pop((wanted or {}).get(key, key), None)
            try:
                yield word, np.array(numbers.split(), dtype=float).reshape(length)
            except ValueError:
                raise SwirlError(
                    f"{path.name}, row {number}: expected a word and {length} numbers. If this is "
                    "word2vec's binary format, save it as text."
                ) from None
    if undecoded and (absent or wanted is None):
        _report_undecoded(path.name, undecoded, list(absent), beyond_ascii)


def _report_undecoded(name: str, rows: list[int], absent: list[str], beyond_ascii: int) -> None:
    """word2vec cuts a few long words inside a letter. More than a few mean another encoding."""
    problem = f"{name}: the word in row {some(rows, 5)} is not UTF-8 text"
    if absent:
        problem += f", and no vector was found for {some(map(repr, absent), 5)}"
    if len(rows) > beyond_ascii and not (absent and "".join(absent).isascii()):
        raise SwirlError(f"{problem}. Save the file as UTF-8.")
    warnings.warn(f"{problem}. Such rows were skipped.", SwirlWarning, stacklevel=2)


def table_numbers(table: Table) -> pd.DataFrame:
    """The numbers of a table, indexed by its column of words."""
    cells = table.cells
    # A row of numbers under '#blessed' is a vector, and no comment.
    marked = cells[cells.iloc[:, 0].str.startswith("#")]
    comments = [
        row
        for row, (word, *rest) in zip(marked.index, marked.to_numpy(), strict=True)
        if not (is_hashtag(word) and mostly_numbers(pd.Series(rest, dtype=str)))
    ]
    cells = cells.drop(index=comments)
    filled = (cells != "").sum(axis=1)
    table = replace(
        table, cells=cells[(filled >= filled.max() - 1).cummax() & (filled > 1).cummax()]
    )
    if table.cells.empty:
        raise table.error("vectors need a column of words and columns of numbers.")
    first = table.cells.iloc[0]
    has_header = (
        first.iloc[0] == ""
        or to_numbers(first.iloc[1:]).isna().all()
        or list(first.iloc[1:]) == [str(k) for k in range(len(first) - 1)]
    )
    body = table.below_header(0) if has_header else table.cells
    named = [name for name in body if name_key(str(name)) in ITEM_NAMES]
    worded = (name for name in body if not mostly_numbers(body[name]))
    word = next(itertools.chain(named, worded), body.columns[0])
    # The row numbers that R and pandas write have no heading.
    body = body.drop(columns=["column 1"] if word != "column 1" else [], errors="ignore")
    words = body.pop(word)  # type: ignore[arg-type]
    numbers = body.apply(to_numbers)
    if body.empty:
        raise table.error("vectors need a column of words and columns of numbers.")
    if (bad := numbers.isna().any(axis=1)).any():
        row = first_marked(bad)
        column = first_marked(numbers.loc[row].isna())
        raise table.error(
            f"'{body[column][row]}' in column {column} is not a number. Every column but the "
            "words must hold numbers.",
            row,
        )
    if (unclear := unclear_thousands(body.stack())).any():  # type: ignore[arg-type]
        row, column = first_marked(unclear)
        raise table.error(f"'{body[column][row]}' {THOUSANDS}", row)
    refuse_totals(table, words, body)
    clash = words.duplicated() & ~numbers.assign(word=words).duplicated()
    table.refuse(clash, "has two different rows. Keep one.", words)
    return numbers.set_axis(words.to_numpy())


def unclear_thousands(cells: pd.Series) -> pd.Series:
    """'1,200' where no other comma is a decimal one, or '1.200' where other cells have those."""
    if not (has_comma := cells.str.contains(",", regex=False)).any():
        return has_comma
    points = cells.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}")
    return unclear_commas(cells) | points
