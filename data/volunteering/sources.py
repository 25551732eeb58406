"""The places that documents come from: a folder, JSON Lines or a table, gzipped or not."""

import csv
import gzip
import json
import os
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from .. import limits
from ..decoding import decoded
from ..errors import SwirlError, counted, some
from ..grid import cell_text
from ..log import ReadingLog, ReadingMessages
from ..tables import Table, read_table, table_of
from ..text import name_key, natural_key
from .columns import LABEL_NAMES, SIMULATED_NAMES, Roles, choose_columns, read_columns

ROLES: Roles = {
    "text": ({"text", "texts"}, {"body", "content", "review", "article"}, {"document", "abstract"}),
    "id": ({"id"}, {"documentid", "docid", "document"}, {"file", "filename", "name"}),
    "truth": LABEL_NAMES,
    "simulated": SIMULATED_NAMES,
}
TEXT_SUFFIXES = ("", ".txt", ".text", ".md")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
NO_LABEL_FOLDERS = ("unlabelled", "unlabeled", "unsup")

type Chosen = Mapping[str, str | None]
# The rows have the column text and perhaps id, truth and simulated, by the file's row numbers.
type Documents = tuple[pd.DataFrame, ReadingLog]


def from_python(
    source: pd.DataFrame | Iterable[str], chosen: Chosen, messages: ReadingMessages
) -> Documents:
    """Every row is a document, even an empty one, so that results line up with the source."""
    if not isinstance(source, pd.DataFrame):
        pairs = source.items() if isinstance(source, Mapping) else enumerate(source, 1)
        source = pd.DataFrame(list(pairs), columns=["id", "text"])
        if not source["text"].dropna().map(lambda text: isinstance(text, str)).all():
            raise SwirlError("Each document must be a string. For files, name their folder.")
    rows, log = _from_table(read_table(source), chosen, messages)
    if "id" not in rows:
        rows = rows.reindex(range(2, len(source) + 2), fill_value="")
    return rows, log


def from_file(
    path: Path, chosen: Chosen, options: dict[str, Any], messages: ReadingMessages
) -> Documents:
    if not path.exists():
        raise SwirlError(f"{path}: there is no such file or folder. Check the name.")
    content = _unpacked(path)
    if _suffix(path) in JSON_SUFFIXES or content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
        text, doubts = decoded(path.name, content, options["encoding"])
        messages.warnings += doubts
        return _from_json_lines(path.name, text, chosen)
    # Under a lone header there is no separator to find, and the prose's punctuation would mislead.
    first_line = content[:100].decode(errors="ignore").replace("\0", "").strip().splitlines()[:1]
    if any(line.strip('"').lower() in tier for line in first_line for tier in ROLES["text"]):
        options = options | {"separator": options["separator"] or ","}
    # A document may be far longer than the csv module expects of a cell.
    usual = csv.field_size_limit(limits.FILE_BYTES)
    try:
        table = table_of(path.name, content, **options)
    finally:
        csv.field_size_limit(usual)
    messages.warnings += table.warnings
    rows, log = _from_table(table, chosen, messages)
    if "id" not in rows and len(rows) and (gaps := rows.index[-1] - rows.index[0] + 1 - len(rows)):
        messages.warnings.append(
            f"{path.name} has no ids, so documents are numbered from 1, passing over "
            f"{counted(gaps, 'row')} with no document. Add a column 'id' to match results to rows."
        )
    return rows, log


def from_folder(folder: Path, encoding: str | None, messages: ReadingMessages) -> Documents:
    """A document for each text file. The sub-folder that it lies in is its true label."""
    name, files, others = folder.resolve().name, list[Path](), list[Path]()
    for parent, folders, names in os.walk(folder):
        folders[:] = [child for child in folders if not child.startswith((".", "__MACOSX"))]
        for path in (Path(parent, child) for child in names if not child.startswith(".")):
            is_text = _suffix(path) in TEXT_SUFFIXES or _suffix(path)[1:].isdecimal()
            (files if is_text and path.is_file() else others).append(path.relative_to(folder))
        others += [
            Path(parent, f).relative_to(folder) for f in folders if Path(parent, f).is_symlink()
        ]
        limits.check(name, len(files) + len(others), limits.DOCUMENTS, "files or more")
    if not files:
        instead = f" It holds {some(sorted(others), 4)}." if others else ""
        raise SwirlError(
            f"{folder} has no text files.{instead} Save each document as .txt, or name one CSV "
            "or JSON Lines file."
        )
    if others:
        messages.warnings.append(
            f"Left out of {name}, as not plain text files (.txt): {some(sorted(others))}."
        )
    rows, size, doubts = [], 0, list[str]()
    for file in sorted(files, key=lambda file: (natural_key(file.as_posix()), file)):
        content = _unpacked(folder / file)
        size += len(content)
        limits.check(name, size, limits.FILE_BYTES, "bytes of text or more")
        text, own = decoded(f"{name}/{file.as_posix()}", content, encoding)
        doubts += own
        is_labelled = len(file.parts) > 1 and name_key(file.parts[0]) not in NO_LABEL_FOLDERS
        rows.append((file.as_posix(), text, file.parts[0] if is_labelled else ""))
    messages.warnings += doubts[:3]
    if len(doubts) > 3:
        messages.warnings.append(f"The same doubt holds for {len(doubts) - 3:,} more files.")
    loose = [file for file in files if len(file.parts) == 1]
    if 0 < len(loose) < len(files):
        messages.notes.append(
            f"Read with no true label, as outside the sub-folders: {counted(len(loose), 'file')} "
            f"({some(sorted(loose))})."
        )
    log = ReadingLog(name, "a folder of text files")
    return pd.DataFrame(rows, columns=["id", "text", "truth"]), log


def _from_table(table: Table, chosen: Chosen, messages: ReadingMessages) -> Documents:
    rows, columns = read_columns(table, ROLES, ["text"], chosen, messages)
    return rows, ReadingLog(table.name, f"one document to a row, in {table.form}", columns)


def _from_json_lines(name: str, text: str, chosen: Chosen) -> Documents:
    records = {}
    # Not splitlines, which also breaks at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise SwirlError(
                f"{name}, row {number}: this is not a JSON object. JSON Lines has one on each "
                'line, such as {"id": "a", "text": "…"}.'
            )
        records[number] = record
        limits.check(name, len(records), limits.DOCUMENTS, "documents or more")
    if not records:
        raise SwirlError(f"{name} is empty.")
    keys = pd.DataFrame(columns=list(dict.fromkeys(k for row in records.values() for k in row)))
    columns = choose_columns(Table(name, keys, "JSON Lines"), keys, ROLES, ["text"], chosen)
    rows = {
        role: [cell_text(record.get(key)).strip() for record in records.values()]
        for role, key in columns.items()
    }
    try:
        return pd.DataFrame(rows, index=list(records)), ReadingLog(name, "JSON Lines", columns)
    except UnicodeError as error:
        raise SwirlError(
            f"{name} holds half of a character ({error.args[1][error.args[2]]!a}), as when text "
            "is cut inside an emoji. Delete it."
        ) from error


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _unpacked(path: Path) -> bytes:
    limits.check(path.name, path.stat().st_size, limits.FILE_BYTES, "bytes")
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return file.read()
        content = bytearray()
        try:
            with gzip.open(file) as packed:
                while piece := packed.read(1 << 20):
                    content += piece
                    limits.check(path.name, len(content), limits.FILE_BYTES, "bytes or more inside")
        except (OSError, EOFError, zlib.error) as error:
            raise SwirlError(f"{path} is a damaged gzip file ({error}). Copy it again.") from error
    return bytes(content)
