"""Where a table of answers begins: its header, and the two more rows that Qualtrics adds to it."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import SwirlError, some
from ..log import ReadingMessages
from ..qualtrics import without_previews
from ..tables import Table, read_table
from ..text import name_key, to_numbers
from ..unread import skip

FILE = "the file's name"
CAPTION = r"\S ?- ?\S"


def check_keywords(options: dict[str, Any]) -> None:
    """A message for a keyword that `read_table` lacks."""
    known = list(signature(read_table).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        reason = " The header is found by its names." if "header" in unknown else ""
        raise SwirlError(
            f"There is no option {some(map(repr, unknown))} here.{reason} "
            f"The options for the file are: {some(known)}."
        )


def joined(
    tables: Sequence[Table], known: frozenset[str], messages: ReadingMessages
) -> tuple[Table, pd.DataFrame, dict[str, str], list[int]]:
    """One table, its rows of answers, their captions and the header's rows. Rows are numbered on
    through the files, and each row of several files has its file's name under `FILE`."""
    starts, cells, bodies, captions, headers = [], [], [], dict[str, str](), []
    start, spelling = 0, dict[str, str]()
    for table in tables:
        starts.append((start, table.name))
        cells.append(table.cells.set_axis(table.cells.index + start))
        own = replace(table, cells=cells[-1], starts=((start, ""),))
        body, said, header = split_header(own, known, messages)
        if any(captions.setdefault(name, text) != text for name, text in said.items()):
            raise table.error("its captions differ from those of an earlier file. Make them agree.")
        if tables[1:]:
            body = body.rename(columns=lambda name: spelling.setdefault(name.lower(), name))
            body[FILE] = Path(table.name).with_suffix("").as_posix()
        bodies.append(body)
        headers.append(header)
        start = int(cells[-1].index[-1])
    whole = replace(
        tables[0],
        name=some((table.name for table in tables), 2),
        cells=pd.concat(cells).fillna(""),
        starts=tuple(starts) if tables[1:] else (),
    )
    return whole, pd.concat(bodies).fillna(""), captions, headers


def split_header(
    table: Table, known: frozenset[str], messages: ReadingMessages
) -> tuple[pd.DataFrame, dict[str, str], int]:
    """The rows of answers, any captions in a second row of the header, and the header's row."""
    top = table.top
    is_import = top.apply(lambda column: column.str.contains('"ImportId"')).any(axis=1).to_numpy()
    if is_import[1:].any():
        last = int(is_import.argmax())
        header = max(last - 2, 0)
    else:
        header = _header_row(table, known)
        # Under Item1, a word with a hyphen is an item.
        is_set = any(key in known and key.endswith("1") for key in map(name_key, top.iloc[header]))
        below = top.iloc[header + 1 :]
        last = header + (not is_set and not below.empty and _is_captions(below))
    body = table.below_header(header)
    captions = {}
    if last > header and not body.empty:
        captions = {str(name): caption for name, caption in body.iloc[0].items()}
        body = body[body.index > table.cells.index[last]]
        skip(table.cells.index[header + 1 : last + 1], "part of the header", messages)
    if body.empty or (body := without_previews(body, messages)).empty:
        raise table.error("there is a header but no answers under it.")
    return body, captions, table.cells.index[header]


def _header_row(table: Table, known: frozenset[str]) -> int:
    """The first row with a known name, unless it holds data. Or else the first full row."""
    top = table.top
    filled = (top != "").sum(axis=1).to_numpy()
    # Row names have no heading.
    full = int((filled >= max(filled.max() - 1, 2)).argmax())
    named = table.find_header(known)
    if named is None:
        return full
    row = top.iloc[named]
    if named <= full or filled[full] < filled[named] - (top.iloc[full, 0] == ""):
        return named
    others = top[(top != row).any(axis=1)]
    recurs = (others == row).any() & row.map(name_key).isin(known)
    return full if recurs.any() or to_numbers(row).notna().any() else named


def _is_captions(rows: pd.DataFrame) -> bool:
    """Whether the first row has captions such as 'Pick one - fig' where the others have codes."""
    is_caption = rows.iloc[0].str.contains(CAPTION)
    below = rows.iloc[1:].loc[:, is_caption.to_numpy()]
    has_gaps = (below == "").any() & ~below.apply(lambda x: x.str.contains(CAPTION)).any()
    stems = rows.iloc[0][is_caption][has_gaps].str.extract(r"(.+?) ?-")[0]
    return bool((stems.value_counts() >= 3).any()) and bool((rows.iloc[0] != "").all())
