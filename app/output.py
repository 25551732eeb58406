"""What commands print. Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any


def printable(text: object) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\n\u00a0" else "?" for c in str(text))


def say(text: object = "") -> None:
    print(printable(text))


def warn(message: object, label: str = "Warning") -> None:
    print(f"{label}: {printable(message)}", file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(head: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, title in enumerate(head):
        justify: Any = "right" if index else "left"
        table.add_column(Text(printable(title)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)
