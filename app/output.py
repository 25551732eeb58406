"""What commands print. Results go to standard output, and all else to standard error."""

import errno
import io
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, overload

from cyclopts import Parameter

if TYPE_CHECKING:
    from ..data.outputs import Output

Overwrite = Annotated[
    bool,
    Parameter(
        negative=(),
        help="Replace another command's results: never an input, or a file of your own.",
    ),
]
FAILED_ITS_CHECKS = 3
WRITTEN_TO = ("--out", "--suggest")

# In characters: the longest word that a table keeps whole.
LONGEST_UNBROKEN = 24


def write_utf8() -> None:
    """Redirected on Windows, output has a code page with no −, λ or α. A '?' would lose a sign."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def printable(text: object) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\n\u00a0" else "?" for c in str(text))


def say(text: object = "") -> None:
    print(printable(text))


def warn(message: object, label: str = "Warning") -> None:
    print(f"{label}: {printable(getattr(message, 'for_commands', message))}", file=sys.stderr)


def explained(error: OSError) -> str:
    remedy = "Check the path, that there is space, and that no other program has the file open."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        remedy = "Free some space, or write to another disk. No file was left half-written."
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}. {remedy}"


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(head: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    lines = [[Text(printable(value)) for value in row] for row in (head, *rows)]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, column in enumerate(zip(*lines, strict=True)):
        # Rich would break words to fit the terminal, which is harder to read than a wide table.
        longest = max(cell_len(word) for text in column for word in text.plain.split(" "))
        justify: Any = "right" if index else "left"
        least = min(longest, LONGEST_UNBROKEN)
        table.add_column(column[0], justify=justify, overflow="fold", min_width=least)
    for line in lines[1:]:
        table.add_row(*line)
    Console().print(table, crop=False)


@overload
def destination(out: Path, kind: str, overwrite: bool = False, **options: Any) -> "Output": ...
@overload
def destination(
    out: Path | None, kind: str, overwrite: bool = False, **options: Any
) -> "Output | None": ...
def destination(
    out: Path | None, kind: str, overwrite: bool = False, **options: Any
) -> "Output | None":
    """Where a command's results go, once it is certain that they can. `kind` is among `KINDS`."""
    if out is None:
        return None
    from ..data.output_names import KINDS
    from ..data.outputs import Output

    folder, file = (out, "") if KINDS[kind].names else (out.parent, out.name or ".")
    return Output(folder, kind, file, inputs(), overwrite, **options).check()


def inputs() -> tuple[Path, ...]:
    """Every file that the command names, other than as one to write."""
    from ..data.files import files_among

    words = [x for word in sys.argv for x in (word.split("=", 1) if word[:2] == "--" else [word])]
    return files_among([word for flag, word in pairwise(words) if flag not in WRITTEN_TO])


def shell_line(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["swirlmc", *arguments])


def command() -> str:
    """What the user typed, for the report to repeat."""
    from ..data.commands import without_folders

    return without_folders(shell_line(*sys.argv[1:]))


def status_of(*fits: Any) -> int:
    """A script must not take a fit that failed its checks for one that passed."""
    return 0 if all(fit.diagnostics.ok for fit in fits) else FAILED_ITS_CHECKS


def finish(
    result: Any,
    output: "Output | None",
    as_json: bool,
    tables: Sequence[str] = (),
    **questions: Any,
) -> None:
    """Write a result's files if there is a folder for them, and print its findings and `tables`."""
    from ..analysis.reports.page import Page
    from ..data.output_names import SHAREABLE
    from ..data.progress import stage

    report = result
    if not isinstance(result, Page):
        from ..analysis.reports.output import page_of

        if hasattr(result, "command"):
            result = replace(result, command=command())
        report = page_of(result, bool(output and output.kind == SHAREABLE), **questions)
    with stage("Writing the report" if output else "Summarising"):
        found = report.write_all(output) if output else report.summary()
    if as_json:
        print_json(found)
        return
    if found["simulated"]:
        say("These data are simulated.")
    for finding in report.findings:
        say(f"\n{finding.answer}\n  {finding.detail}")
    shown = [f"{finding.answer} {finding.detail}" for finding in report.findings]
    for grid in filter(None, (report.grids[name](report.results) for name in tables)):
        say()
        print_table(grid.head, grid.rows)
        shown += (str(cell) for row in (grid.head, *grid.rows) for cell in row)
    meanings = [meaning for term, meaning in report.key.items() if any(term in s for s in shown)]
    if meanings:
        say("\nHow to read this:\n  " + "\n  ".join(dict.fromkeys(meanings)))
    verdict = ""
    if report.fits:
        is_sound = all(fit.diagnostics.ok for fit in report.fits)
        which = "The" if not report.parts else "Every" if is_sound else "A"
        verdict = f"{which} fit {'passed' if is_sound else 'FAILED'} its checks. "
    where = f"Open {output.folder / 'report.html'}" if output else "For a report, give --out DIR."
    say(f"\n{verdict}{where}")
