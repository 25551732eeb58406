"""The files that the user means by some files and folders."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from . import limits
from .errors import SwirlError, some
from .log import ReadingMessages, Unread
from .text import natural_key

# Whisper and ELAN leave one recording in several forms. Of those, the earliest here is read.
TRANSCRIPTS = (".cha", ".eaf", ".textgrid", ".json", ".vtt", ".srt", ".ann", ".aud", ".tsv", ".txt")
TABLES = (
    ".csv",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".sav",
    ".dta",
    ".rds",
    ".rda",
    ".rdata",
    ".jsonl",
    ".par",
)


def files_of(
    paths: Iterable[str | os.PathLike[str]], messages: ReadingMessages, but: Collection[Path] = ()
) -> list[Path]:
    """`but` are the study's other files, such as its table of groups."""
    files = []
    for path in map(Path, paths):
        files += _inside(path, but, messages) if path.is_dir() else [path]
    return files


def short_names(files: list[Path]) -> list[str]:
    """Their own names, or with as much of their folders as tells them apart."""
    if len({file.name for file in files}) == len(files) or len(set(files)) < len(files):
        return [file.name for file in files]
    whole = [file.absolute() for file in files]
    top = os.path.commonpath(whole) if len({file.drive for file in whole}) == 1 else ""
    return [(file.relative_to(top) if top else file).as_posix() for file in whole]


def _inside(folder: Path, but: Collection[Path], messages: ReadingMessages) -> list[Path]:
    every: list[Path] = []
    for parent, folders, names in folder.walk():
        # A folder that holds `.swirlmc` is one of our own results.
        folders[:] = [
            x for x in folders if x[0] not in "._" and not (parent / x / ".swirlmc").exists()
        ]
        every += [parent / name for name in names if not name.startswith((".", "~$"))]
        limits.check(folder.name, len(every), limits.FILES, "files or more")
    every = sorted((x for x in every if x.resolve() not in but), key=lambda x: natural_key(str(x)))
    forms = {(file.with_suffix(""), file.suffix.lower()) for file in every}

    def is_read(file: Path) -> bool:
        if (suffix := file.suffix.lower()) not in TRANSCRIPTS:
            return suffix in TABLES
        better = (*TRANSCRIPTS[: TRANSCRIPTS.index(suffix)], ".csv")
        is_about = file.stem.lower() in ("readme", "license", "licence")
        return not is_about and not any((file.with_suffix(""), other) in forms for other in better)

    if not (files := list(filter(is_read, every))):
        holds = f" It holds {some((file.name for file in every), 4)}." if every else ""
        raise SwirlError(f"{folder} has no table or transcript.{holds}")
    if others := [file.name for file in every if not is_read(file)]:
        messages.unread.append(Unread(f"other files in the folder ({some(others, 4)})", 0))
    return files
