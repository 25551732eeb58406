"""A whole list in one cell: typed, or as Python, JSON or R prints one."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

import pandas as pd

from ..grid import cell_text
from ..tables import SEPARATORS
from ..text import name_key
from .columns import names_of

BETWEEN_WORDS = r"[,;|\t\r\n，；、]"
PRINTED_LIST = re.compile(r"\[([^][]*)\]|c\((.*)\)", re.DOTALL)
PAIRS = r"""\[\s*[\[(]\s*(?:'[^']*'|"[^"]*")\s*,\s*-?\d"""
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def holds_lists(cells: pd.Series) -> bool:
    filled = cells[cells != ""].head(2000)
    return len(filled) > 0 and bool(
        filled.str.contains(f"{BETWEEN_WORDS}|^\\[['\"{{]").mean() >= 0.5
    )


def entries(cell: str, split_at: str | None = None) -> list[tuple[str, str]]:
    """Each word, with its time if the cell is a list of objects that give one."""
    if isinstance(objects := _parsed(cell), list):
        return [(_member(x, "item"), _member(x, "time")) for x in objects]
    between, mark = BETWEEN_WORDS, SEPARATORS.get(split_at or "", split_at)
    between += "" if not mark else r"|\s" if mark == " " else f"|{re.escape(mark)}"
    if printed := PRINTED_LIST.fullmatch(cell):
        cell = printed[1] or printed[2] or ""
        if re.fullmatch(r"[,\s]*", QUOTED.sub("", cell)):
            with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError):
                return [(ast.literal_eval(word), "") for word in QUOTED.findall(cell)]
    return [(word.strip(), "") for word in re.split(between, cell) if word.strip()]


def numbers(cell: str) -> list[str]:
    """A list of times. Where semicolons or spaces part them, a comma is a decimal one."""
    bare = cell.removeprefix("c").strip("[]() ")
    has_points = "." in bare or ", " in bare or not re.search(r"[;|\s]", bare)
    return re.findall(r"[^\s;|,\"']+" if has_points else r"[^\s;|\"']+", bare)


def with_objects_spread(body: pd.DataFrame) -> pd.DataFrame:
    """Cells such as {"Q0": "dog"} move to a column for each key, as response.Q0."""
    for name in body.columns:
        cells = body[name][body[name].str.startswith("{")]
        cells = cells[~cells.str.contains("ImportId")]
        if objects := {row: x for row, cell in cells.items() if (x := _parsed(cell))}:
            spread = pd.DataFrame(list(objects.values()), list(objects), dtype=object)
            spread = spread.map(
                lambda x: json.dumps(x) if isinstance(x, list) else cell_text(x).strip()
            )
            body = body.assign(**{name: body[name].mask(body.index.isin(objects), "")})
            keys = {
                f"{name}.{key}": own.reindex(body.index, fill_value="")
                for key, own in spread.items()
            }
            body = body.assign(**keys)
    return body


def _parsed(cell: str) -> Any:
    """An object or a list of objects, or else None."""
    for parse in (json.loads, ast.literal_eval) if re.match(r"\[?\s*\{", cell) else ():
        with (
            warnings.catch_warnings(action="ignore"),
            suppress(ValueError, SyntaxError, TypeError, RecursionError),
        ):
            value = parse(cell)
            if all(isinstance(x, dict) for x in (value if isinstance(value, list) else [value])):
                return value
    return None


def _member(entry: dict[str, Any], role: str) -> str:
    """By its name. Failing that, the word is the first text."""
    named = [x for key, x in entry.items() if name_key(str(key)) in names_of(role)]
    if role == "item":
        named = [x for x in (*named, *entry.values()) if isinstance(x, str)]
    return cell_text(named[0]).strip() if named else ""
