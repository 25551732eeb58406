"""Files of SPSS, Stata and R as tables, each read by its own library."""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import limits
from .errors import SwirlError, some
from .grid import Table, chosen, from_frame
from .log import Unread

_PACKED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
_PACKED[b"\xfd7zXZ"] = lzma.open
SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def statistics_file(name: str, content: bytes, choice: str | None) -> Table | None:
    """None if it is not one. `choice` names one of an R file's tables."""
    suffix = Path(name).suffix.lower()
    if content.startswith((b"$FL2", b"$FL3")):
        program = "SPSS"
    elif suffix in (".dta", ".rda", ".rdata", ".rds"):
        program = "Stata" if suffix == ".dta" else "R"
    else:
        return None
    try:
        if program == "R":
            return _of_r(name, content, choice)
        return _of_readstat(name, content, program)
    except SwirlError:
        raise
    # These libraries raise errors of many kinds on a damaged file.
    except Exception as error:
        raise SwirlError(
            f"{name} cannot be opened as a file of {program}'s ({error}). It may be damaged. Save "
            "it again, or as CSV."
        ) from error


def _of_readstat(name: str, content: bytes, program: str) -> Table:
    import pyreadstat

    read = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    about = read(io.BytesIO(content), metadataonly=True)[1]
    limits.check(name, (about.number_rows or 0) * about.number_columns, limits.CELLS, "cells")
    frame, form = read(io.BytesIO(content))[0], f"a file of {program}'s"
    labels = tuple((column, x) for column, x in about.column_names_to_labels.items() if x)
    return _labelled(name, frame, about.variable_value_labels, form, labels=labels)


def _labelled(name: str, frame: pd.DataFrame, codes: Any, form: str, **about: Any) -> Table:
    """`codes` has each column's value labels."""
    # A scale with only its ends labelled stays a number.
    whole = [key for key, own in codes.items() if frame[key].dropna().isin(list(own)).all()]
    for column in whole:
        frame[column] = frame[column].map(codes[column])
    note = f"Value labels were used in place of the codes of {some(whole)}."
    return from_frame(name, frame, form, notes=(note,) if whole else (), **about)


def _of_r(name: str, content: bytes, choice: str | None) -> Table:
    import rdata

    for start, unpack in _PACKED.items():
        if content.startswith(start):
            with unpack(io.BytesIO(content)) as file:
                content = file.read(limits.UNPACKED_BYTES + 1)
            limits.check(name, len(content), limits.UNPACKED_BYTES, "bytes or more when unpacked")
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, **R_CLASSES}

    def convert(part: Any) -> Any:
        return rdata.conversion.convert(part, classes, default_encoding="utf8")

    # It warns of each R class that it reads as a plainer one, such as a tibble.
    with warnings.catch_warnings(action="ignore"):
        top = rdata.parser.parse_data(content, extension=Path(name).suffix.lower()).object
        # Only data frames are converted, since a workspace's functions and models may fail to be.
        frames = {
            str(title): convert(part)
            for title, part in _members(top, convert) or [(Path(name).stem, top)]
            if _is_frame(part, convert)
        }
    if not frames:
        raise SwirlError(f"{name} holds no data frame. In R, make one with as.data.frame.")
    title = list(frames)[chosen(name, list(frames), choice, "data frame")]
    frame = frames.pop(title)
    form = f"R's data frame '{title}'"
    others = (Unread(f"data frame '{x}'", int(own.count().sum())) for x, own in frames.items())
    return _labelled(name, frame, frame.attrs.pop("labels"), form, unread=tuple(others))


def _pairs(node: Any, convert: Callable[[Any], Any]) -> Iterator[tuple[str, Any]]:
    """R stores a workspace, and an object's attributes, as a chain of named cells."""
    while node is not None and node.info.type.name == "LIST":
        yield convert(node.tag.referenced_object or node.tag), node.value[0]
        node = node.value[1]


def _is_frame(part: Any, convert: Callable[[Any], Any]) -> bool:
    kind = dict(_pairs(part.attributes, convert)).get("class")
    return kind is not None and "data.frame" in convert(kind)


def _members(top: Any, convert: Callable[[Any], Any]) -> list[tuple[str, Any]]:
    """The objects of a workspace, or of a named list."""
    names = dict(_pairs(top.attributes, convert)).get("names")
    if top.info.type.name == "VEC" and names and not _is_frame(top, convert):
        return list(zip(convert(names), top.value, strict=True))
    return list(_pairs(top, convert))


def _frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """A column may be a list of vectors, or a matrix as `scale` leaves it."""
    flat, labels = dict[str, list[Any]](), {}
    for name, values in columns.items():
        if isinstance(values, pd.Series) and values.attrs:
            labels[str(name)] = values.attrs["labels"]
        parts = list(np.asarray(values).T) if getattr(values, "ndim", 1) == 2 else [values]
        for number, part in enumerate(parts, 1):
            cells = part.values() if isinstance(part, Mapping) else part
            flat[f"{name}{number if parts[1:] else ''}"] = [
                None if x is np.ma.masked else x.tolist() if isinstance(x, np.ndarray) else x
                for x in cells
            ]
    frame = pd.DataFrame(flat, dtype=object)
    if (names := np.asarray(attributes["row.names"])).dtype.kind in "UO":
        frame.index = pd.Index(names.tolist())
    frame.attrs["labels"] = labels
    return frame


def _numbers(values: Any) -> pd.Series:
    return pd.Series(np.ma.filled(np.ma.asarray(values, float), np.nan))


def _haven(values: Any, attributes: Mapping[str, Any]) -> pd.Series:
    """haven keeps SPSS's codes for 'no value' among the numbers, and names them apart."""
    column = _numbers(values) if values.dtype.kind in "fi" else pd.Series(values)
    is_missing = column.isin(list(attributes.get("na_values", ())))
    if "na_range" in attributes:
        is_missing |= column.between(*attributes["na_range"])
    column = column.mask(is_missing)
    # rdata keeps the names of numbers, as coordinates, but not those of texts.
    if hasattr(labels := attributes.get("labels", ()), "coords"):
        names = labels.coords[labels.dims[0]].values.tolist()
        column.attrs["labels"] = dict(zip(labels.values.tolist(), names, strict=True))
    return column


def _moments(values: Any, attributes: Mapping[str, Any]) -> pd.Series:
    zone = next(iter(attributes.get("tzone", ())), "") or "UTC"
    moments = pd.to_datetime(_numbers(values), unit="s", utc=True).dt.round("ms")
    return moments.dt.tz_convert(str(zone)).dt.tz_localize(None)


R_CLASSES: dict[str, Callable[[Any, Mapping[str, Any]], Any]] = {
    "data.frame": _frame,
    "haven_labelled": _haven,
    "labelled": _haven,
    "Date": lambda values, _: pd.to_datetime(_numbers(values), unit="D"),
    "POSIXct": _moments,
    "difftime": lambda values, about: (_numbers(values) * SECONDS[about["units"][0]]).round(6),
}
