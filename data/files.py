"""Writing files so that a failure leaves what was there before."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import SwirlError
from .tables import FORMULA_START

type FilePath = str | os.PathLike[str]


@contextmanager
def staged(folder: FilePath) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block succeeds."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".swirlmc-", dir=folder))
    try:
        yield scratch
        files = [file for file in scratch.rglob("*") if file.is_file()]
        moves = {file: folder / file.relative_to(scratch) for file in files}
        for target in moves.values():
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_dir():
                raise SwirlError(f"{target} is a folder. Name a file to write.")
            if target.exists():
                # Fails now, before anything moves, if Excel has the file locked.
                target.open("ab").close()
        for file, target in moves.items():
            file.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A scratch path that becomes `path` only if the block succeeds."""
    path = Path(path)
    with staged(path.parent) as scratch:
        yield scratch / path.name


def check_writable(folder: FilePath | None, file: str = "report.html") -> None:
    """Fail before the work, not after it."""
    if folder is None:
        return
    if Path(folder, file).is_dir():
        raise SwirlError(f"{Path(folder, file)} is a folder. Name a file to write.")
    with staged(folder):
        pass


def write_csv(frame: pd.DataFrame, path: FilePath) -> None:
    """A table for R, JASP and Excel, in which no text can run as a formula."""
    safe = frame.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map(_as_text)
    with replacing(path) as scratch:
        # Excel needs the byte-order mark to see UTF-8.
        safe.to_csv(scratch, index=False, encoding="utf-8-sig")


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """A CSV file for each table that has rows."""
    for name, table in tables.items():
        if not table.empty:
            write_csv(table, folder / f"{name}.csv")


def remove_stale(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """Delete what an earlier run wrote for tables that are now empty, lest it pass for current."""
    for name, table in tables.items():
        if table.empty:
            (folder / f"{name}.csv").unlink(missing_ok=True)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON objects, with null for NaN."""
    rows: list[dict[str, Any]] = json.loads(table.to_json(orient="records", double_precision=15))
    return rows


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_START) else value
