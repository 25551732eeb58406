"""Where a table's header is, if it has one, and what lies above it."""

import re

import pandas as pd

from ..log import ReadingMessages
from ..tables import Table
from ..text import name_key, split_names, to_numbers
from ..unread import skip
from .columns import LIST_NAMES, ROLE_NAMES, is_off, names_of
from .options import ReadOptions

# How many rows under a likely header are compared with it.
ROWS_BELOW = 30
# Columns that only experiment software writes.
PROGRAM_NAMES = frozenset(
    {"recordeddate", "trialindex", "expname", "psychopyversion", "redcapeventname"}
)
UNIT = re.compile(r"[(\[][^,'\"]*[)\]]|s|ms|sec|seconds|years|[-–]", re.IGNORECASE)


def find_header(table: Table, options: ReadOptions) -> int | None:
    """The position of the first row that holds column names which we, or the user, know."""
    if options.header is False or options.layout == "column-per-person":
        return None
    chosen = [getattr(options, f"{role}_column") for role in ROLE_NAMES]
    chosen += split_names(options.item_column or "") + split_names(options.subject_column or "")
    given = {
        name_key(name) for name in chosen if name and not name.isdecimal() and not is_off(name)
    }
    known = names_of(*ROLE_NAMES) | LIST_NAMES | given | PROGRAM_NAMES
    anchors = names_of("item") | given | PROGRAM_NAMES
    if not is_off(options.subject_column):
        anchors |= names_of("subject")
    top = table.top
    widths = (top != "").sum(axis=1).to_numpy()
    for position in range(len(top)):
        row = top.iloc[position]
        keys = {name_key(cell) for cell in row if cell}
        if widths[position] == widths.max() > 1 and all(map(looks_like_id, row[row != ""])):
            return None  # ids across the top, with responses under them
        if not keys & anchors or widths[position] < min(2, table.cells.shape[1]):
            continue
        # In a letter task 'subject' and 'word' are responses, beside an id that recurs.
        if len(keys & known) == 1 and (
            (widths[:position] >= widths[position]).any()
            or _is_data(row, table.cells.iloc[position + 1 :].head(ROWS_BELOW), known)
        ):
            continue
        if position + 1 < len(top) and to_numbers(row).notna().sum() == 1 == len(keys) - 1:
            continue  # 'Participants, 24' is a line of a title
        return position
    # Only the ids may have a heading.
    first = count_title_rows(table)
    is_alone = first < len(top) and widths[first] == 1 < widths.max()
    is_header = is_alone and name_key(top.iloc[first].iloc[0]) in anchors - names_of("item")
    return first if is_header else None


def _is_data(row: pd.Series, below: pd.DataFrame, known: frozenset[str]) -> bool:
    first = row.iloc[0]
    if name_key(first) in known or not first:
        return False
    below = below[(below != row).any(axis=1)]
    return bool((below.iloc[:, 0] == first).any()) or looks_like_id(first)


def looks_like_id(cell: str) -> bool:
    """'007' and 'P03' do; 'dog' and '2% milk' do not."""
    return bool(re.fullmatch(r"#?(?:[^\W\d]+ )?[\w.\-/]*\d[\w.\-/]*", cell))


def count_title_rows(table: Table) -> int:
    """Rows at the top of a table with no known header that cannot be data."""
    count = 0
    for row in table.top.to_numpy():
        filled = [cell for cell in row if cell]
        is_sentence = " " in filled[0] and not looks_like_id(filled[0])
        is_narrow = len(filled) == 1 or len(filled) < table.cells.shape[1]
        if not ((is_narrow and is_sentence) or re.match(r"#(?!\d)", filled[0])):
            break
        count += 1
    return count if count < len(table.cells) else 0


def without_subheadings(body: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    """A row of units may follow the header. Qualtrics adds each question's text and id."""
    count = 0
    for position, row in enumerate(body.head(2).to_numpy()):
        filled = [cell for cell in row if cell]
        is_units = position == count and all(UNIT.fullmatch(cell) for cell in filled)
        if is_units or filled[0].startswith('{"ImportId"'):
            count = position + 1
    skip(body.index[:count], "part of the header", messages)
    return body.iloc[count:]
