"""One sheet of an xlsx, xls or ods workbook, with its size checked before it is unpacked."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from . import limits
from .errors import SwirlError
from .grid import Table, cell_text, from_rows
from .log import Unread
from .text import find_name

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def read_sheet(name: str, content: bytes, sheet: str | None) -> Table:
    """The chosen sheet, or the only visible one that holds anything."""
    with _opened(name, content) as (workbook, has_errors):
        chosen = workbook.get_sheet_by_name(_choose(name, workbook, sheet))
        height, width = chosen.end or (0, 0)
        limits.check(name, (height + 1) * (width + 1), limits.CELLS, "cells")
        rows: list[list[Any]] = chosen.to_python(skip_empty_area=False) if chosen.end else []
        if has_errors:
            _restore_errors(content, chosen.name, rows)
        elif rows and content.startswith(_COMPOUND_FILE):
            _restore_old_errors(content, chosen.name, rows)
        ranges = chosen.merged_cell_ranges
        merged = _fill_merged(
            rows, _merged_in_ods(content, chosen.name) if ranges is None else ranges
        )
        unread = (
            Unread(f"hidden sheet '{title}'", count)
            for title in _hidden(workbook)
            if sheet is None
            and title != chosen.name
            and (count := _cells_in(name, workbook, title))
        )
        notes = ("A cell that was merged down several rows counts in each of them.",) * bool(merged)
        cells = [list(map(cell_text, row)) for row in rows]
        form = f"sheet '{chosen.name}' of a workbook"
        return from_rows(name, cells, form, notes=notes, unread=tuple(unread), _merged=merged)


def _cells_in(name: str, workbook: CalamineWorkbook, title: str) -> int:
    sheet = workbook.get_sheet_by_name(title)
    limits.check(name, sheet.height * sheet.width, limits.CELLS, "cells")
    return sum(cell != "" for row in sheet.to_python() for cell in row)


def sheet_names(name: str, content: bytes) -> list[str]:
    """The names of the visible sheets that hold anything."""
    with _opened(name, content) as (workbook, _):
        return _filled(workbook)


@contextmanager
def _opened(name: str, content: bytes) -> Iterator[tuple[CalamineWorkbook, bool]]:
    """The open workbook, and whether any cell holds an error."""
    try:
        has_errors = content.startswith(_ZIP) and _check_size(name, content)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content)), has_errors
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SwirlError(
            f"{name} cannot be opened as a workbook ({error}). It may be damaged or have a "
            "password. Save it again as xlsx or CSV."
        ) from error


def _hidden(workbook: CalamineWorkbook) -> list[str]:
    return [one.name for one in workbook.sheets_metadata if one.visible != SheetVisibleEnum.Visible]


def _filled(workbook: CalamineWorkbook) -> list[str]:
    filled = [title for title in workbook.sheet_names if workbook.get_sheet_by_name(title).end]
    return [title for title in filled if title not in _hidden(workbook)] or filled


def _choose(name: str, workbook: CalamineWorkbook, sheet: str | None) -> str:
    names = workbook.sheet_names
    if sheet is not None:
        numbered = {str(number): title for number, title in enumerate(names, 1)}
        if found := find_name(names, sheet) or numbered.get(sheet):
            return found
        raise SwirlError(f"{name} has no sheet '{sheet}'. Its sheets are: {', '.join(names)}.")
    if len(filled := _filled(workbook)) > 1:
        raise SwirlError(
            f"{name} has several sheets: {', '.join(filled)}. Choose one with --sheet "
            "(--groups-sheet for a table of groups). For lists, --sheets-are reads them all, as "
            "categories, visits, groups or subjects."
        )
    return (filled or names)[0]


def _restore_errors(content: bytes, title: str, rows: list[list[Any]]) -> None:
    """Calamine gives #N/A and #REF! as empty cells."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        sheet = load_workbook(io.BytesIO(content), read_only=True, data_only=True)[title]
        for row, cells in zip(rows, sheet.iter_rows(max_col=len(rows[0])), strict=False):
            for column, cell in enumerate(cells):
                if cell.data_type == "e":
                    row[column] = cell.value


def _restore_old_errors(content: bytes, title: str, rows: list[list[Any]]) -> None:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content,
        on_demand=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    for row, cells in zip(rows, book.sheet_by_name(title).get_rows(), strict=False):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                row.extend([""] * (column + 1 - len(row)))
                row[column] = xlrd.error_text_from_code[cell.value]


def _merged_in_ods(content: bytes, title: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Calamine does not report them. A run of like rows or cells is stored once, with its count."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        text = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if b"number-rows-spanned" not in text:
        return
    sheets = ElementTree.fromstring(text).iter(f"{_ODS}table")
    top = 0
    for row in next(x for x in sheets if x.get(f"{_ODS}name") == title).iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            yield (top, left), (top + int(cell.get(f"{_ODS}number-rows-spanned", 1)) - 1, left)
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def _fill_merged(rows: list[list[Any]], ranges: Iterable[Any]) -> frozenset[tuple[int, str]]:
    """Copy merged cells down, but never into an empty row. A cell merged across is a heading."""
    has_more, filled = [any(cell != "" for cell in row) for row in rows], set()
    for (top, column), (bottom, _) in ranges:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if has_more[row] and column < len(rows[row]) and rows[top][column] != "":
                rows[row][column] = rows[top][column]
                filled.add((row + 1, cell_text(rows[top][column]).strip()))
    return frozenset(filled)


def _check_size(name: str, content: bytes) -> bool:
    """Returns whether any cell holds an error, which the same pass can see."""
    has_errors = False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(name, unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        # Calamine allocates the whole rectangle, so one stray cell far away would exhaust memory.
        for member in archive.namelist():
            if "worksheets/" not in member:
                continue
            last_row, letters = 0, {b"A"}
            text = archive.read(member)
            has_errors |= b' t="e"' in text
            for cell in _FILLED_CELL.finditer(text):
                letters.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            width = max(
                sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
                for column in letters
            )
            limits.check(name, last_row * width, limits.CELLS, "cells up to its last filled one")
    return has_errors
