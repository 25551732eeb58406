"""The words that people will be shown. A wrong one cannot be taken back, so nothing is guessed."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import SwirlError, counted, some
from ..log import ReadingMessages
from ..tables import Table, open_table
from ..text import name_key, normalise_word
from ..words import (
    DEFAULT_HEADINGS,
    MOST_TITLE_LINES,
    FoundWords,
    are_codes,
    in_columns,
    is_hashtag,
    under_heading,
    without_comments,
    word_table,
)

_NOUNS = "word words item items term terms stimulus stimuli phrase phrases"
# Also 'Word list', 'Target word' and 'Stimulus phrase'.
HEADINGS = frozenset(
    f"{before}{noun}{after}"
    for noun in _NOUNS.split()
    for before in ("", "stimulus", "target", "listof")
    for after in ("", "list")
)
# A first row with one of these words may be a heading or a stimulus.
MAY_HEAD = re.compile(
    r"\b(word|item|term|stim|stimul(us|i)|phrase|list|target|cue|concept|noun|verb|adjective|name"
    r"|text|label|wort|wörter|woord(en)?|mot|palabra|palavra|parol[ae]|ord)s?\b|:$"
)


def read_stimuli(
    path: Path,
    messages: ReadingMessages,
    *,
    column: Sequence[str] = (),
    header: bool | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> list[str]:
    """A word that recurs counts once, as first spelt. Every row is accounted for in `messages`."""

    def read(source: Any, separator: str | None = separator) -> Table:
        return open_table(source, ReadingMessages(), sheet, separator, encoding)

    headings = HEADINGS | set(map(name_key, column))
    whole = read(path) if separator else word_table(path, headings, read)
    if whole.warnings:
        raise SwirlError(f"{' '.join(whole.warnings)} Even if they look right, name it to go on.")
    found = _find(without_comments(whole), column, header)
    if found.cells.empty:
        raise whole.error("there are no words in it.")
    if (is_odd := found.cells.str.contains(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")).any():
        raise whole.error("this word holds a control character. Type it again.", is_odd.idxmax())
    spelling: dict[str, str] = {}
    merged = []
    for word in found.cells:
        if normalise_word(word) in spelling:
            merged.append(f"'{word}' with '{spelling[normalise_word(word)]}'")
        spelling.setdefault(normalise_word(word), word)
    kept = list(spelling.values())

    shown = [*map(repr, kept[:4]), "…", *map(repr, kept[-2:])] if kept[7:] else map(repr, kept)
    messages.notes += [f"Read {counted(len(kept), 'word')} from {path.name}: {', '.join(shown)}."]
    _account(whole, found, messages)
    if merged:
        messages.warnings.append(
            f"{path.name}: merged {some(merged, 20)}. Words that differ only in case, spacing or "
            "Unicode form, as ß and ss do, count as one in every model."
        )
    return kept


def _find(table: Table, column: Sequence[str], header: bool | None) -> FoundWords:
    cells = table.cells
    if cells.empty:
        raise table.error("there are no words in it.")
    if header is False:
        body = cells.rename(columns="column {}".format)
        if not column and cells.shape[1] > 1:
            raise table.error("it has several columns. Choose by number, as with --column 1.")
        names = [table.column(body, name, "--column") for name in column] or list(body.columns)
        words = pd.concat([body[name] for name in names])
        return FoundWords(words[words != ""], None, [x for x in body.columns if x not in names])
    if column:
        named = frozenset(name_key(name) for name in column if not name.isdecimal())
        top = table.find_header(named or HEADINGS, least_cells=1)
        if top is None and not named and not header:
            raise table.error("say whether its first row is a heading: --header or --no-header.")
        body = table.below_header(top or 0)
        return in_columns(table, top or 0, [table.column(body, x, "--column") for x in column])
    if cells.shape[1] > 1:
        remedy = "Choose one or more by name or number, as with --column 1."
        return under_heading(table, HEADINGS, remedy)
    top = _heading_line(table, header)
    found = FoundWords(cells.iloc[:, 0])
    if top is not None:
        found = in_columns(table, top, list(table.below_header(top).columns))
    if top is not None and are_codes(found.cells):
        raise table.error(f"{some(found.cells, 3)} look like codes. To show them, give --column 1.")
    return found


def _heading_line(table: Table, header: bool | None) -> int | None:
    """The position of a single column's heading. Raises if its first row could be either."""
    lines = table.cells.iloc[:, 0]
    first, rest = lines.iloc[0], lines.iloc[1:]
    starts = enumerate(lines[: MOST_TITLE_LINES + 1])
    top = next((k for k, line in starts if name_key(line) in HEADINGS), None)
    is_apart = len(rest) > 1 and rest.index[0] - lines.index[0] > rest.index.diff().min()
    is_title = is_apart or MAY_HEAD.search(normalise_word(first))
    if top is not None and (top == 0 or is_title):
        return top
    if header or (first in DEFAULT_HEADINGS and (rest.str.len() > 1).all() and not are_codes(rest)):
        return 0
    has_own_case = len(rest) > 1 and any(
        not case(first) and rest.map(case).mean() > 0.5 for case in (str.islower, str.isupper)
    )
    if top is not None and not (first.islower() and lines.iloc[top].islower()):
        remedy = f"""If '{lines.iloc[top]}' is the heading, give --column "{lines.iloc[top]}"."""
    elif is_title or has_own_case or is_hashtag(first):
        remedy = "If it is a heading, give --header."
    else:
        return None
    raise table.error(
        f"'{first}' may be a heading or a word. {remedy} If every row is a word, give --no-header.",
        lines.index[0],
    )


def _account(table: Table, found: FoundWords, messages: ReadingMessages) -> None:
    rows = {
        number: " ".join(filter(None, row))
        for number, row in zip(table.cells.index, table.cells.to_numpy(), strict=True)
    }
    messages.notes += table.notes
    if found.heading is not None:
        messages.notes.append(f"Row {found.heading} is its heading: '{rows.pop(found.heading)}'.")
    if found.other_columns:
        messages.notes.append(f"Columns not read: {', '.join(found.other_columns)}.")
    if others := [f"row {k}, '{text}'" for k, text in rows.items() if k not in found.cells.index]:
        messages.warnings.append(
            f"{table.name}: no word was read from {'; '.join(others[:20])}"
            f"{f'; and {len(others) - 20:,} more rows' if others[20:] else ''}. Such rows are "
            "taken for titles, headings or comments."
        )
