"""Rows among the lists that are totals or notes."""

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..text import to_numbers, where
from ..unread import skip
from .columns import Columns
from .header import looks_like_id

TOTALS = r"(?i)((grand|sub)[ -]?)?(totals?|sum(me|a)?|gesamt|mean|average|median|sd|count|n)\b.*"


def without_notes(
    body: pd.DataFrame, columns: Columns, items: list[str], messages: ReadingMessages
) -> pd.DataFrame:
    """A row with no response is a person's empty list only if it has an id like the others'."""
    if "subject" not in columns.roles:
        return body
    ids, said = body[columns.roles["subject"]], body[items]
    is_silent, is_total = (said == "").all(axis=1), ids.str.fullmatch(TOTALS)
    numbers = said[is_total].apply(to_numbers).notna() | (said[is_total] == "")
    is_total[is_total] = numbers.all(axis=1).to_numpy(dtype=bool)
    labels = [*columns.lists, *(columns.roles[x] for x in ("category",) if x in columns.roles)]
    is_bare = is_silent & (body[labels] == "").all(axis=1)
    is_total |= is_bare & (ids == "")

    others = ids[~is_silent & ~is_total & (ids != "")].unique()
    is_note = is_bare & ~is_total & ~ids.isin(others) & (len(others) > 0)
    if "group" in columns.roles:
        is_note &= body[columns.roles["group"]] == ""
    # An id may stand on a row of its own, above its words.
    is_note &= ~((ids == "") & ~is_silent).shift(-1, fill_value=False)
    if is_note.any():
        are_codes, most = all(map(looks_like_id, others)), max(x.count(" ") for x in others)
        is_note &= where(
            ids, lambda x: not looks_like_id(x) if are_codes else x.count(" ") > most + 1
        )
    if is_note.any():
        messages.warnings.append(
            f"{some(map(repr, ids[is_note].str[:40].unique()))} has no responses and is unlike the "
            "other ids, so it was read as a note. If it is a person, give it an id like theirs."
        )
    skip(body.index[is_total], "totals, or no id and no response", messages)
    skip(body.index[is_note], "notes", messages)
    return body[~is_total & ~is_note]
