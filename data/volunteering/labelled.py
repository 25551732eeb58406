"""Labels that someone gave on request: a filled-in to_label.csv."""

from collections.abc import Sequence

import pandas as pd

from ..errors import SwirlError, first_marked, some
from ..log import ReadingMessages
from ..tables import TableSource, read_table
from ..text import map_distinct, normalise_word, to_numbers
from .columns import Roles, read_columns
from .words import clean_phrase, label_key

FORMAT = 1
KINDS = ("phrase", "document")
# The answer for a phrase or document that belongs to no label. It is not asked about again.
SKIP = "skip"
COLUMNS = ["kind", "item", "label"]
ROLES: Roles = {name: ({name},) for name in [*COLUMNS, "format"]}


def read_answered(source: TableSource) -> pd.DataFrame:
    """The rows of kind, item and label that have a label. `where` names each one's file and row."""
    table = read_table(source)
    rows, _ = read_columns(table, ROLES, COLUMNS, {}, ReadingMessages())
    if "format" in rows and (newer := to_numbers(rows["format"]) > FORMAT).any():
        raise table.error(
            f"the format is above {FORMAT}, so a later swirlmc wrote this. Upgrade to read it.",
            first_marked(newer),
        )
    rows = rows.loc[rows["label"] != "", COLUMNS]
    kinds = map_distinct(rows["kind"], normalise_word)
    if (unknown := ~kinds.isin(KINDS)).any():
        row = first_marked(unknown)
        raise table.error(f"the kind is '{rows['kind'][row]}'. Write phrase or document.", row)
    items = rows["item"].where(kinds != "phrase", map_distinct(rows["item"], clean_phrase))
    table.refuse(items == "", "the label has no phrase or document. Add it.")
    where = [f"{table.name}, row {row}" for row in rows.index]
    return rows.assign(kind=kinds, item=items, where=where).reset_index(drop=True)


def read_labelled(
    sources: Sequence[TableSource], labels: Sequence[str], ids: Sequence[str]
) -> pd.DataFrame:
    """The answers in `sources`, once each, checked against the lists' labels and documents' ids."""
    spelling, known = {label_key(label): label for label in (SKIP, *labels)}, set(ids)
    answers: dict[tuple[str, str, str], None] = {}
    of_document: dict[str, str] = {}
    for source in sources:
        for kind, item, typed, where in read_answered(source).to_numpy():
            label = spelling.get(label_key(typed))
            if label is None:
                raise SwirlError(
                    f"{where}: nobody listed a phrase for the label '{typed}'. Write one of "
                    f"{some(labels, 20)}, or {SKIP}."
                )
            if kind == "document" and item not in known:
                raise SwirlError(
                    f"{where}: the corpus has no document '{item}'. Check that it is the same "
                    "corpus, and that a spreadsheet has not changed the id, as from 007 to 7."
                )
            if kind == "document" and of_document.setdefault(item, label) != label:
                raise SwirlError(
                    f"{where}: the document '{item}' was already labelled '{of_document[item]}'. "
                    "Keep one label."
                )
            answers[kind, item, label] = None
    return pd.DataFrame(list(answers), columns=COLUMNS, dtype=str)
