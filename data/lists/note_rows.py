"""Totals and notes among the lists. They go first, since they would hide the layout."""

import re

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..text import name_key, to_numbers, where
from ..unread import skip
from .columns import names_of
from .header import looks_like_id

TOTALS = r"(?i)((grand|sub)[ -]?)?(totals?|summe|gesamt|mean|average|median|sum|sd|count|n)[:.]?"


def without_notes(
    cells: pd.DataFrame, subject: str | None, messages: ReadingMessages
) -> pd.DataFrame:
    """A row with nothing but an id is a person's empty list, if that id is like the others."""
    names = {name_key(subject)} if subject else names_of("subject")
    column = cells.iloc[0].map(name_key).isin(names).idxmax()
    ids, rest = cells[column].iloc[1:], cells.drop(columns=column).iloc[1:]
    is_alone = (rest == "").all(axis=1)
    is_total = where(ids, lambda cell: re.fullmatch(TOTALS, cell))
    others = ids[~is_alone & ~is_total & (ids != "") & (ids != cells[column].iloc[0])].unique()
    # In a first column of words, 'sum' and a word on its own may be responses.
    are_ids = len(others) > 0 and all(map(looks_like_id, others))
    is_numbers = rest[is_total].replace("", "0").apply(to_numbers).notna().all(axis=1)
    is_last = is_total[::-1].cummin()[::-1] & ~is_alone
    is_sure = are_ids & ids.str.contains("(?i)total") if is_total.any() else False
    is_total &= (is_numbers.reindex(ids.index, fill_value=False) & (is_last | are_ids)) | is_sure
    most = max((cell.count(" ") for cell in others), default=0)
    is_note = where(ids, lambda x: not looks_like_id(x) if are_ids else x.count(" ") > most + 1)
    is_note &= is_alone & ~is_total & (len(others) > 0)
    if is_note.any():
        messages.warnings.append(
            f"{some(map(repr, ids[is_note].str[:40].unique()))} stands alone in its row and is "
            "unlike the ids, so it was read as a note. If it is a person, give it a like id."
        )
    skip(ids.index[is_total], "totals", messages)
    skip(ids.index[is_note], "notes", messages)
    return cells.drop(ids.index[is_total | is_note])
