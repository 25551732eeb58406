"""The columns of a table of answers that describe each alternative, as numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import SwirlError, counted, some
from ..log import ReadingMessages
from ..text import find_name, mostly_numbers, natural_key, to_numbers, unify
from ..vector_files import THOUSANDS, unclear_thousands
from .layouts import Record
from .sheet import Sheet

MOST_LEVELS = 50


def attribute_columns(sheet: Sheet, wanted: Sequence[str]) -> list[str]:
    """The file's columns that hold the `wanted` attributes."""
    names = [_attribute(sheet, name) for name in wanted]
    if not sheet.varying:
        return names
    return [column for name in names for column in sheet.varying[name].values()]


def attribute_values(
    sheet: Sheet | None, wanted: Sequence[str], records: list[Record], messages: ReadingMessages
) -> tuple[tuple[str, ...], np.ndarray | None]:
    """A number stays one column, and categories become a column for each level but the first."""
    if not wanted:
        return (), None
    if sheet is None or any(len(r.rows) != len(r.answer.shown) for r in records):
        raise SwirlError(
            "--attributes needs a table with a row or columns for each alternative. For attributes "
            "that belong to the items, give a table of them with --item-attributes."
        )
    columns: dict[str, pd.Series] = {}
    for name in (_attribute(sheet, name) for name in wanted):
        cells = unify(_cells(sheet, name, records))
        is_number = mostly_numbers(cells)
        is_bad = to_numbers(cells).isna() if is_number else cells == ""
        sheet.table.refuse(is_bad, f"is no value for {name}. Mend it.", cells)
        if is_number:
            sheet.table.refuse(unclear_thousands(cells), THOUSANDS, cells)
        elif cells.str.contains(r"\d").all():
            messages.warnings.append(
                f"The attribute {name} was read as categories, such as '{cells.iloc[0]}'. If it "
                "holds amounts, write them without units."
            )
        levels = sorted(cells.unique(), key=natural_key)
        if len(levels) < 2 or (not is_number and len(levels) > MOST_LEVELS):
            raise sheet.table.error(
                f"the attribute {name} has {counted(len(levels), 'value')}, and needs numbers that "
                f"vary, or from 2 to {MOST_LEVELS} categories."
            )
        dummies = {} if is_number else {f"{name}[{level}]": cells == level for level in levels[1:]}
        columns |= dummies or {name: to_numbers(cells)}
    return tuple(columns), pd.DataFrame(columns).to_numpy(dtype=float, copy=True)


def _attribute(sheet: Sheet, wanted: str) -> str:
    if not sheet.varying:
        return sheet.table.column(sheet.body, wanted, "--attributes")
    if (stem := find_name(sheet.varying, wanted)) is None:
        raise sheet.table.error(
            f"'{wanted}' is no attribute with a column for each item. "
            f"--attributes takes any of: {some(sheet.varying, 20)}."
        )
    return stem


def _cells(sheet: Sheet, name: str, records: list[Record]) -> pd.Series:
    """An attribute's cell for each item shown, answer after answer, by its row in the file."""
    rows = [row for record in records for row in record.rows]
    if not sheet.varying:
        return sheet.body[name].loc[rows]
    columns = sheet.varying[name]
    items = [item for record in records for item in record.answer.shown]
    if lacking := sorted(set(items) - columns.keys()):
        raise sheet.table.error(
            f"the attribute {name} has no column for {some(lacking)}. Add one, named as "
            f"'{next(iter(columns.values()))}' is, with zeros if it does not apply."
        )
    cells = sheet.body[list(columns.values())].to_numpy()
    places = pd.Index(list(columns)).get_indexer(pd.Index(items))
    return pd.Series(cells[sheet.body.index.get_indexer(pd.Index(rows)), places], rows, dtype=str)
