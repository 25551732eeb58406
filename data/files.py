"""Writing one file, so that a failure leaves what was there before."""

import json
import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import SwirlError
from .output_names import NETCDF
from .tables import FORMULA_START

type FilePath = str | os.PathLike[str]


def write_file(content: bytes, path: FilePath, like: bytes = b"") -> None:
    """It replaces only a file that starts as the pattern `like` does."""
    path = Path(path)
    if path.is_dir():
        raise SwirlError(f"{path} is a folder. Name a file to write.")
    if path.is_file() and path.stat().st_size and not starts(path, like):
        raise SwirlError(f"{path} exists, and is another kind of file. Give a new name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".swirlmc-{secrets.token_hex(4)}")
    try:
        scratch.write_bytes(content)
        scratch.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def starts(path: Path, pattern: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(pattern, file.read(2**16), re.DOTALL))


def check_writable(folder: Path) -> None:
    """By writing: Windows says that any folder can be, and a full disk takes an empty file."""
    trial = folder / f".swirlmc-{secrets.token_hex(4)}"
    try:
        write_file(bytes(8192), trial)
    except OSError as error:
        error.filename = str(folder)
        raise
    trial.unlink()


def files_among(*things: object) -> tuple[Path, ...]:
    """Those of the things, or of a list of them, that name a file."""
    each = (x for thing in things for x in (thing if isinstance(thing, list | tuple) else [thing]))
    paths = (x for x in each if isinstance(x, str | os.PathLike))
    return tuple(Path(x).resolve() for x in paths if os.path.isfile(x))  # noqa: PTH113 (never raises)


def write_netcdf(stored: Any, path: FilePath, encoding: Mapping[Any, Any] | None = None) -> None:
    """An xarray data set or tree. It is made in memory, since HDF5 crashes if a write fails."""
    marker = "".join(name for name in stored.attrs if name.endswith("format"))
    content = stored.to_netcdf(engine="h5netcdf", encoding=encoding)
    write_file(content, path, NETCDF + b".*" + marker.encode())


def write_csv(frame: pd.DataFrame, path: FilePath) -> None:
    """A table for R, JASP and Excel, in which no text can run as a formula."""
    safe = frame.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map(_as_text)
    # Excel needs the byte-order mark to see UTF-8.
    write_file(safe.to_csv(index=False).encode("utf-8-sig"), path)


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """A CSV file for each table that has rows."""
    for name, table in tables.items():
        if not table.empty:
            write_csv(table, folder / f"{name}.csv")


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON objects, with null for NaN."""
    rows: list[dict[str, Any]] = json.loads(table.to_json(orient="records", double_precision=15))
    return rows


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_START) else value
