"""Writing files so that a failure leaves what was there before."""

import json
import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import SwirlError
from .tables import FORMULA_START

type FilePath = str | os.PathLike[str]

# A scratch folder is named for its computer, then at random. Older names have only one part.
OWN_SCRATCH = f".swirlmc-{zlib.crc32(platform.node().encode()):08x}"
ANY_SCRATCH = re.compile(r"\.swirlmc-\w{8}(-[0-9a-f]{8}(\.lock)?)?")
ABANDONED_SECONDS = 24 * 3600


@contextmanager
def staged(folder: FilePath) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block succeeds."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder)
    with _scratch_in(folder) as scratch:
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


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """Locked while in use. The system frees the lock however the process ends."""
    scratch = folder / f"{OWN_SCRATCH}-{secrets.token_hex(4)}"
    try:
        with _locked(scratch) as is_locked:
            try:
                # On Windows, mkdtemp would leave the files to their owner alone, and would try for
                # ever in a folder that cannot be written.
                scratch.mkdir()
                yield scratch
            finally:
                _delete(scratch)
                if not is_locked:
                    _delete(scratch.with_suffix(".lock"))
    except OSError as error:
        # Name the place that the user asked for. A full disk's error names none.
        named = Path(error.filename) if isinstance(error.filename, str) else scratch
        if error.errno and named.is_relative_to(scratch):
            error.filename = str(folder / named.relative_to(scratch))
        raise


@contextmanager
def _locked(scratch: Path) -> Iterator[bool]:
    """False if another run has the lock, or if the drive has no locks."""
    from filelock import FileLock

    lock = FileLock(scratch.with_suffix(".lock"), blocking=False)
    with suppress(OSError, NotImplementedError):
        lock.acquire()
    if not lock.is_locked:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
        _delete(Path(lock.lock_file))


def _remove_abandoned(folder: Path) -> None:
    """What killed runs left. Locks may not reach other computers, so age decides for theirs."""
    for path in folder.glob(".swirlmc-*"):
        if not ANY_SCRATCH.fullmatch(path.name):
            continue
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                _delete(path)
            elif path.name.startswith(OWN_SCRATCH) and path.is_dir():
                with _locked(path) as is_free:
                    if is_free:
                        _delete(path)


def _delete(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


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
    with staged(folder) as scratch:
        # A full disk may still take an empty folder.
        (scratch / file).write_bytes(bytes(8192))
        (scratch / file).unlink()


def files_among(*things: object) -> tuple[Path, ...]:
    """Those of the things, or of a list of them, that name a file."""
    each = (x for thing in things for x in (thing if isinstance(thing, list | tuple) else [thing]))
    paths = (x for x in each if isinstance(x, str | os.PathLike))
    return tuple(Path(x).resolve() for x in paths if os.path.isfile(x))  # noqa: PTH113 (never raises)


def write_netcdf(stored: Any, path: FilePath, encoding: Mapping[Any, Any] | None = None) -> None:
    """An xarray data set or tree. It is made in memory, since HDF5 crashes if a write fails."""
    content = stored.to_netcdf(engine="h5netcdf", encoding=encoding)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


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
