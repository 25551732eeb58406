"""ANTHROPAC's form of free lists: a line such as '#12', then that person's words, one to a row."""

from dataclasses import replace

import pandas as pd

from ..log import Unread
from ..tables import Table
from ..text import ERROR_VALUES, normalise_word
from ..unread import filled
from .header import looks_like_id

SEARCHED_ROWS = 5


def with_ids_in_a_column(table: Table) -> Table | None:
    """The same lists in the long layout, or None if the table is not in this form."""
    cells = table.cells
    first = cells.iloc[:, 0]
    if not first.head(SEARCHED_ROWS).str.startswith("#").any():
        return None
    is_id = first.str.fullmatch(r"#\s?\S+|#\s*\S*\d.*")
    is_id[is_id] = ~first[is_id].map(normalise_word).isin(ERROR_VALUES)
    is_below = is_id.cummax()
    words = first[is_below & ~is_id]
    # Under comments, a table's first column holds ids, which also repeat from row to row.
    if (
        is_id.sum() < min(2, cells.shape[1])
        or len(words) < is_id.sum()
        or (is_id.sum() > 1 and words.index[0] > is_id[is_id].index[-1])
        or words.head(200).map(looks_like_id).mean() > 0.3
        or ((words == words.shift()) | (words == "")).mean() > 0.3
    ):
        return None
    ids = first.where(is_id).ffill().str.lstrip("# ")
    has_no_words = is_id & is_id.shift(-1, fill_value=True)
    # What stands beside an id describes that person.
    beside = cells.where(is_id, axis=0).ffill().fillna("")
    body = cells.mask(cells == "", beside)[is_below & (~is_id | has_no_words)]
    body.iloc[:, 0] = first.mask(is_id, "")[body.index]
    above = cells[~is_below]
    names = list(above.iloc[-1]) if len(above) else [""] * cells.shape[1]
    names = ["item", *(name or f"coding {k}" for k, name in enumerate(names[1:], 1))]
    header = pd.DataFrame([names], index=[0], columns=cells.columns)
    long = pd.concat([header, body])
    long.insert(0, 0, ["subject", *ids[body.index]])
    count = filled(above.iloc[:-1]) + filled(above.iloc[-1:, :1])
    unread = (Unread("the rows above the first id", count),) if count else ()
    form = f"{table.form}, with each list under its #id"
    return replace(table, cells=long.astype(str), form=form, unread=table.unread + unread)
