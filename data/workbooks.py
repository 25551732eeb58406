"""One sheet of an xlsx, xls or ods workbook, with its size checked before it is unpacked."""

import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from . import limits
from .errors import SwirlError
from .text import find_name

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def read_sheet(name: str, content: bytes, sheet: str | None) -> tuple[str, list[list[Any]]]:
    """The name and rows of the chosen sheet, or of the only one that holds anything."""
    try:
        if content.startswith(_ZIP):
            _check_size(name, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = workbook.get_sheet_by_name(_choose(name, workbook, sheet))
        rows, columns = chosen.end or (0, 0)
        limits.check(name, (rows + 1) * (columns + 1), limits.CELLS, "cells")
        return chosen.name, chosen.to_python(skip_empty_area=False) if chosen.end else []
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SwirlError(
            f"{name} cannot be opened as a workbook ({error}). It may be damaged or have a "
            "password. Save it again as xlsx or CSV."
        ) from error


def _choose(name: str, workbook: CalamineWorkbook, sheet: str | None) -> str:
    names = workbook.sheet_names
    if sheet is not None:
        numbered = {str(number): title for number, title in enumerate(names, 1)}
        if found := find_name(names, sheet) or numbered.get(sheet):
            return found
        raise SwirlError(f"{name} has no sheet '{sheet}'. Its sheets are: {', '.join(names)}.")
    filled = [title for title in names if workbook.get_sheet_by_name(title).end]
    if len(filled) > 1:
        raise SwirlError(
            f"{name} has several sheets: {', '.join(filled)}. Choose one with --sheet "
            "(--groups-sheet for a table of groups)."
        )
    return (filled or names)[0]


def _check_size(name: str, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(name, unpacked, limits.UNPACKED_BYTES, "bytes when unpacked")
        # Calamine allocates the whole rectangle, so one stray cell far away would exhaust memory.
        for member in archive.namelist():
            if "worksheets/" not in member:
                continue
            last_row, letters = 0, {b"A"}
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                letters.add(cell[1])
                last_row = max(last_row, int(cell[2]))
            width = max(
                sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
                for column in letters
            )
            limits.check(name, last_row * width, limits.CELLS, "cells up to its last filled one")
