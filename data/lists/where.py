"""`--where`: keeping only the responses whose rows have a given value."""

from dataclasses import replace

from ..errors import SwirlError, some
from ..filters import Where, has_value, kept_note
from ..log import ReadingMessages
from ..text import find_name
from .responses import Responses
from .unused import filled_down


def rows_where(responses: Responses, where: Where, messages: ReadingMessages) -> Responses:
    for column, wanted in where.items():
        source, cells, other = responses.source, responses.cells, responses.other
        roles = {name: cells[role] for role, name in responses.columns.items() if role in cells}
        columns = {**roles, **{str(name): values for name, values in other.items()}}
        if (name := find_name(columns, column)) is None:
            raise SwirlError(
                f"{source} has no column '{column}' (--where). It has: {some(columns, 20)}."
            )
        keep = has_value(source, name, filled_down(columns[name], cells["subject"]), wanted)
        gone = cells["subject"][~cells["subject"].isin(cells["subject"][keep])].unique()
        emptied = f" That leaves none for {some(gone)}." if len(gone) else ""
        messages.notes.append(kept_note(keep, "rows", name, wanted) + emptied)
        if "time" in cells:
            # A row amid a list stays until its interval has been added to the later times.
            keys = [cells[r] for r in ("subject", "category") if r in cells]
            by_list = keep.groupby([*keys, *(other[c] for c in responses.list_columns)])
            is_amid = by_list.cummax() & (by_list.cumsum() < by_list.transform("sum")) & ~keep
            cells = cells.assign(is_unwanted=is_amid | cells.get("is_unwanted", False))
            keep |= is_amid
        cells, other = (part[keep].reset_index(drop=True) for part in (cells, other))
        responses = replace(responses, cells=cells, other=other)
    return responses
