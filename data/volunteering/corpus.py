"""The documents to classify, with their true labels where those are known."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from .. import limits
from ..errors import SwirlError, first_marked, some
from ..log import ReadingLog, ReadingMessages
from ..tables import TableSource
from ..text import blank_missing, unify
from .columns import says_simulated
from .sources import from_file, from_folder, from_python
from .words import label_key


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Immutable; make one with `read_corpus`. `truth` is empty text where a label is unknown."""

    ids: tuple[str, ...]
    texts: tuple[str, ...]
    truth: tuple[str, ...]
    log: ReadingLog

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.truth) - {""}))

    def renamed(self, names: Mapping[str, str]) -> "Corpus":
        """With true labels renamed, as {"pos": "positive"}. Empty text makes one unknown."""
        new = {label_key(old): name for old, name in names.items()}
        if absent := new.keys() - set(map(label_key, self.labels)):
            raise SwirlError(
                f"{self.log.source} has no true label {some(map(repr, sorted(absent)))} to rename. "
                f"Its labels are: {some(self.labels) or 'none'}."
            )
        spelt = {label: new.get(label_key(label), label) for label in {*self.truth}}
        return replace(self, truth=tuple(spelt[label] for label in self.truth))

    def to_frame(self) -> pd.DataFrame:
        """id, label and text, which `read_corpus` reads back."""
        frame = pd.DataFrame({"id": self.ids, "label": self.truth, "text": self.texts})
        return frame.assign(**{"simulated": "yes"} if self.log.simulated else {})

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        labels = f"true labels {some(self.labels)}" if self.labels else "no true labels"
        simulated = " (simulated)" if self.log.simulated else ""
        return f"<Corpus{simulated}: {len(self)} documents; {labels}>"


def read_corpus(
    source: TableSource | Iterable[str] | Mapping[str, str],
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    truth_column: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Read a folder of text files, a table, JSON Lines, a DataFrame, texts, or texts by id.

    Any file may be gzipped. Sub-folders, or a column `label`, give the true labels. Without a
    column `id`, documents are numbered from 1.
    """
    messages = ReadingMessages()
    chosen = {"text": text_column, "id": id_column, "truth": truth_column}
    try:
        if not isinstance(source, str | os.PathLike):
            rows, log = from_python(source, chosen, messages)
        elif Path(source).is_dir():
            if any(chosen.values()):
                raise SwirlError(f"{source} is a folder, so it has no columns to name.")
            rows, log = from_folder(Path(source), encoding, messages)
        else:
            options = {"sheet": sheet, "separator": separator, "encoding": encoding}
            rows, log = from_file(Path(source), chosen, options, messages)
    except SwirlError as error:
        raise SwirlError(_with_corpus_options(error.for_commands)) from error
    name, messages.warnings = log.source, list(map(_with_corpus_options, messages.warnings))
    limits.check(name, len(rows), limits.DOCUMENTS, "documents")
    if not (rows["text"].str.strip() != "").any():
        raise SwirlError(f"{name} has no text: every document is empty. Check --text-column.")
    ids = rows.get("id", pd.Series(range(1, len(rows) + 1), rows.index).astype(str))
    if (unusable := (ids == "") | ids.duplicated()).any():
        row = first_marked(unusable)
        problem = f"the id '{ids[row]}' is used twice" if ids[row] else "there is no id"
        raise SwirlError(
            f"{name}, row {row}: {problem}. Give each document its own, or name another "
            "column with --id-column."
        )
    truth = rows.get("truth", pd.Series("", rows.index))
    # Beside a plus, a dash is a label and not a gap.
    known = blank_missing(truth).mask((truth == "-") & bool((truth == "+").any()), "-")
    if codes := sorted(set(truth[known == ""]) - {""}):
        messages.notes.append(f"Read as 'no true label': {some(map(repr, codes))}.")
    log = replace(log.with_messages(messages), simulated=says_simulated(rows))
    return Corpus(tuple(ids), tuple(rows["text"]), tuple(unify(known, label_key)), log)


def _with_corpus_options(message: str) -> str:
    """On the command line, the plain options belong to the lists."""
    return re.sub("--(sheet|separator|encoding)", r"--corpus-\1", message)
