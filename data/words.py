"""A file of words: a vocabulary, words to predict, or the words of a judgement study."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from .errors import SwirlError, SwirlWarning, some
from .tables import Table, TableSource, read_table
from .text import mostly_numbers, name_key, to_numbers

WORD_NAMES = frozenset({"word", "words", "item", "items", "entry", "response", "exemplar"})
# What R and pandas write above a column that has no name.
DEFAULT_HEADINGS = frozenset({"x", "V1", "0"})
MOST_TITLE_LINES = 3


def read_words(
    source: TableSource,
    headings: frozenset[str] = WORD_NAMES,
    *,
    heading_recurs: bool = False,
    read: Callable[..., Table] = read_table,
) -> list[str]:
    """One word to a row, or the column under one of `headings`. Words stay as they were typed.

    Lower in a single column, the heading is a word like any other, unless `heading_recurs`.
    """
    table = _table(source, headings, read)
    if table.cells.shape[1] > 1:
        words = _under_heading(table, headings)
    else:
        words = list(table.cells.to_numpy().ravel())
        if (top := _heading_line(words, headings, isinstance(source, pd.DataFrame))) is None:
            words = _without_hashtags(table.name, words)
        else:
            words = [word for word in words[top + 1 :] if not heading_recurs or word != words[top]]
    if not any(words):
        raise table.error("there are no words in it.")
    return [word for word in words if word]


def is_hashtag(cell: str) -> bool:
    """'#blessed' may be a word, but '# blessed' and '#my notes' are comments."""
    return re.fullmatch(r"#[^\s#]+", cell) is not None


def refuse_totals(table: Table, words: pd.Series, body: pd.DataFrame) -> None:
    """'Total' is also a word, so a last row is refused only if its numbers add up the others."""
    if len(words) < 3 or not re.fullmatch(
        "(grand)?totals?|sum(me|a)?|gesamt", name_key(words.iloc[-1])
    ):
        return
    numbers = body.apply(to_numbers)
    last = numbers.iloc[-1]
    if (np.isclose(numbers.iloc[:-1].sum(), last, rtol=1e-3) & (last != 0)).any():
        raise table.error("this row is the total of the others. Delete it.", words.index[-1])


def _table(source: TableSource, headings: frozenset[str], read: Callable[..., Table]) -> Table:
    """Whole lines come first, so that a comma or a space may be part of a word."""
    try:
        table = _without_comments(read(source, separator="tab"))
    except SwirlError:
        # Quoted cells are not whole lines. Any other fault is raised again by this reading.
        return _without_comments(read(source))
    if table.cells.shape[1] == 1 and _are_rows(table.cells.iloc[:, 0], headings):
        return _without_comments(read(source))
    return table


def _without_comments(table: Table) -> Table:
    is_comment = [cell.startswith("#") and not is_hashtag(cell) for cell in table.cells.iloc[:, 0]]
    # A column of row numbers is often headed '#'.
    is_heading = (table.cells.iloc[:, 0] == "#") & (table.cells.iloc[:, 1:] != "").any(axis=1)
    cells = table.cells[~pd.Series(is_comment, index=table.cells.index) | is_heading]
    return replace(table, cells=cells.loc[:, (cells != "").any()])


def _are_rows(lines: pd.Series, headings: frozenset[str]) -> bool:
    """Whether lines hold several cells. Spaces part them only under a header."""
    is_headed = any(name_key(name) in headings for line in lines[:1] for name in line.split())
    is_spaced = is_headed and lines.str.contains(" ").all()
    return bool(is_spaced or lines.str.contains("[,;|]").mean() > 0.5)


def _under_heading(table: Table, headings: frozenset[str]) -> list[str]:
    header = table.find_header(headings)
    if header is not None and not _is_among_data(table.cells, header):
        body = table.below_header(header)
        named = [name for name in body.columns if name_key(name) in headings]
        # 'item' may number the rows beside 'word'.
        worded = [name for name in named if not mostly_numbers(body[name])]
        words = body[(worded or named)[0]]
        refuse_totals(table, words, body)
        return list(words)
    if _is_one_numbered_column(table.cells):
        return list(table.cells.iloc[1:, 1])
    raise table.error("it needs one word to a row, or a column named 'word'.")


def _is_among_data(cells: pd.DataFrame, position: int) -> bool:
    """Whether a row that seems to be the header is only the row of a word such as 'item'."""
    row = cells.iloc[position]
    numbers = to_numbers(row[row != ""]).notna().sum()
    if position == 0:
        return bool(numbers == len(row) - 1 == 1)
    is_joined = cells.index[position - 1] == cells.index[position] - 1
    is_as_full = (cells.iloc[position - 1] != "").sum() >= (row != "").sum()
    return bool(is_as_full and (numbers or (is_joined and position > MOST_TITLE_LINES)))


def _is_one_numbered_column(cells: pd.DataFrame) -> bool:
    """R and pandas number the rows in a first column that has no heading."""
    if cells.shape[1] != 2:
        return False
    corner, numbers = cells.iloc[0, 0], cells.iloc[1:, 0]
    return corner in ("", "row.names") and bool(numbers.str.isdecimal().all())


def _heading_line(lines: list[str], headings: frozenset[str], is_frame: bool) -> int | None:
    # 'guinea pig' looks like a title, so a line is one only if a heading follows it.
    start = lines[: MOST_TITLE_LINES + 1]
    top = next((k for k, line in enumerate(start) if " " not in line and line[0] != "#"), 0)
    if lines and name_key(lines[top]) in headings:
        return top
    are_words = all(len(line) > 1 and not line.isdecimal() for line in lines[1:])
    return 0 if is_frame or (lines and lines[0] in DEFAULT_HEADINGS and are_words) else None


def _without_hashtags(name: str, lines: list[str]) -> list[str]:
    if hashtags := [line for line in lines if is_hashtag(line)]:
        warnings.warn(
            f"{name}: {some(map(repr, hashtags))} was skipped as a comment. To keep it as a word, "
            "make 'word' the first line. In a comment, put a space after the #.",
            SwirlWarning,
            stacklevel=3,
        )
    return [line for line in lines if not is_hashtag(line)]
