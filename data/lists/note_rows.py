"""Totals and notes among the lists. They go first, since they would hide the layout."""

import re

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..text import name_key, to_numbers, where
from ..unread import skip
from .columns import names_of
from .header import looks_like_id

TOTALS = (
    r"(?i)((grand|sub)[ -]?)?(totals?|summe|gesamt|mean|average|median|sum|sd|count|n)\b[\W\d]*"
)


def without_notes(
    cells: pd.DataFrame, subject: str | None, messages: ReadingMessages
) -> pd.DataFrame:
    """A row with nothing but an id is a person's empty list, if that id is like the others."""
    top, names = (
        cells.iloc[0].map(name_key),
        {name_key(subject)} if subject else names_of("subject"),
    )
    ids = cells[column := top.isin(names).idxmax()].iloc[1:]
    rest = cells.drop(columns=column).iloc[1:]
    is_alone = (rest == "").all(axis=1)
    others = ids[~is_alone & (ids != "") & (ids != cells[column].iloc[0])]
    is_total = where(ids, lambda cell: re.fullmatch(TOTALS, cell))
    others = others[~is_total].unique()
    # Alone in its row, a word may be a response, unless the others in its column are ids.
    are_ids = len(others) > 0 and all(map(looks_like_id, others))
    for row, own in rest[is_total].iterrows():
        is_total[row] = to_numbers(own[own != ""]).notna().all() and (are_ids or not is_alone[row])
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
