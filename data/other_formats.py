"""Files of SPSS, Stata, R and Praat as tables, each read by its own library."""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from . import limits
from .errors import SwirlError, some
from .text import find_name, name_key, normalise_word

# A table, what kind of file it was, and notes on how it was read.
type Opened = tuple[pd.DataFrame, str, list[str]]

_PACKED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
_PACKED[b"\xfd7zXZ"] = lzma.open
WORD_TIERS = frozenset({"word", "words", "response", "responses", "item", "items"})
SILENCES = frozenset({"sil", "sp", "<sil>", "<eps>", "<p:>", "silent", "silence"})


def statistics_file(name: str, content: bytes, choice: str | None) -> Opened | None:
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


def _of_readstat(name: str, content: bytes, program: str) -> Opened:
    import pyreadstat

    read = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    about = read(io.BytesIO(content), metadataonly=True)[1]
    limits.check(name, (about.number_rows or 0) * about.number_columns, limits.CELLS, "cells")
    frame, labelled = read(io.BytesIO(content))[0], []
    for column, labels in about.variable_value_labels.items():
        # A scale with only its ends labelled stays a number.
        if frame[column].dropna().isin(list(labels)).all():
            frame[column] = frame[column].map(labels)
            labelled.append(column)
    notes = []
    if labelled:
        notes.append(f"Value labels were used in place of the codes of {some(labelled)}.")
    return frame, f"a file of {program}'s", notes


def _of_r(name: str, content: bytes, choice: str | None) -> Opened:
    import rdata

    for start, unpack in _PACKED.items():
        if content.startswith(start):
            with unpack(io.BytesIO(content)) as file:
                content = file.read(limits.UNPACKED_BYTES + 1)
            limits.check(name, len(content), limits.UNPACKED_BYTES, "bytes or more when unpacked")
    # It warns of each R class that it reads as a plainer one, such as a tibble.
    with warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(content, extension=Path(name).suffix.lower())
        found = rdata.conversion.convert(parsed, default_encoding="utf8")
    objects = found if isinstance(found, Mapping) else {Path(name).stem: found}
    frames = {str(key): x for key, x in objects.items() if isinstance(x, pd.DataFrame)}
    if not frames:
        raise SwirlError(f"{name} holds no data frame. In R, make one with as.data.frame.")
    title = _chosen(name, list(frames), choice, "data frame")
    return frames[title], f"R's data frame '{title}'", []


def textgrid(name: str, text: str, choice: str | None) -> Opened | None:
    """A row for each labelled interval or point of one tier. The file's name is the subject."""
    if not (text.startswith('File type = "ooTextFile') and "TextGrid" in text[:100]):
        return None
    from praatio.utilities import errors, textgrid_io

    try:
        tiers = {
            tier["name"]: [(entry[-1].strip(), float(entry[0])) for entry in tier["entries"]]
            for tier in textgrid_io.parseTextgridStr(text, includeEmptyIntervals=False)["tiers"]
        }
    except (errors.PraatioException, ValueError, IndexError) as error:
        raise SwirlError(
            f"{name} is a damaged TextGrid ({error}). Save it again in Praat."
        ) from error
    filled = [title for title, entries in tiers.items() if entries] or list(tiers)
    usual = [title for title in filled if name_key(title) in WORD_TIERS]
    title = _chosen(name, list(tiers) if choice else usual or filled, choice, "tier")
    said = pd.DataFrame(tiers[title], columns=["item", "onset"])
    is_silence = said["item"].map(normalise_word).isin(SILENCES | {""})
    notes = ["Times count from the start of the recording."]
    if marks := [mark for mark in said["item"][is_silence].unique() if mark]:
        notes.append(f"Intervals labelled {some(map(repr, marks))} were read as silence.")
    said = said[~is_silence] if not is_silence.all() else pd.DataFrame({"item": [""], "onset": ""})
    return said.assign(subject=Path(name).stem), f"tier '{title}' of a Praat TextGrid", notes


def _chosen(name: str, titles: list[str], choice: str | None, what: str) -> str:
    if choice is None and len(titles) == 1:
        return titles[0]
    if choice is not None and (found := find_name(titles, choice)):
        return found
    problem = f"no {what} '{choice}'" if choice else f"{len(titles)} {what}s"
    raise SwirlError(f"{name} has {problem}. Choose one with --sheet: {some(titles, 20)}.")
