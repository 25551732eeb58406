"""What outside files say about the items: a category scheme, and word norms."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import ReadingMessages
from ..tables import TableSource, read_table
from ..text import (
    blank_missing,
    compact,
    mostly_numbers,
    name_key,
    normalise_word,
    to_numbers,
    unclear_commas,
)
from ..words import WORD_NAMES

DROPPED_INTRUSIONS = "Dropped intrusions"
NORM_NAMES = {
    "frequencies": ("frequency", "freq", "count", "subtlwf", "freqcount"),
    "aoa": ("aoa", "ageofacquisition", "ratingmean", "aoakup"),
}


@dataclass(frozen=True)
class Lexicon:
    """Each table holds only the items that its file knows, and is None without a file."""

    scheme: dict[str, list[str]] | None = None
    frequencies: dict[str, float] | None = None
    aoa: dict[str, float] | None = None
    cluster_letters: int = 2

    def is_intrusion(self, item: str, letter: str) -> bool | None:
        """Whether `item` breaks the task's rule, or None where there is no rule to check."""
        if letter:
            return not starts_with(item, letter)
        return None if self.scheme is None else item not in self.scheme


def starts_with(word: str, letter: str) -> bool:
    """'Élan' starts with 'e', but 'echo' does not start with 'é'."""
    word, letter = (unicodedata.normalize("NFD", normalise_word(text)) for text in (word, letter))
    return word.startswith(letter)


def look_up[T](items: Iterable[str], entries: Mapping[str, T]) -> dict[str, T]:
    """Each item's entry: under its own spelling, or else under SNAFU's spaceless one."""
    loose = {compact(word): entry for word, entry in entries.items()}
    exact = {normalise_word(word): entry for word, entry in entries.items()}
    found = {item: exact.get(normalise_word(item), loose.get(compact(item))) for item in items}
    return {item: entry for item, entry in found.items() if entry is not None}


def read_scheme(source: TableSource) -> dict[str, list[str]]:
    """A SNAFU scheme: rows of `category,item`. An item may be in several categories."""
    table = read_table(source).without_comments()
    if table.cells.shape[1] < 2 or table.cells.empty:
        raise table.error("a scheme needs two columns: category, then item.")
    rows = table.cells.iloc[:, :2]
    first = [name_key(cell) for cell in rows.iloc[0]]
    if first[0] in WORD_NAMES:
        rows = rows.iloc[1:, ::-1]
    elif first[1] in WORD_NAMES:
        rows = rows.iloc[1:]
    categories: dict[str, set[str]] = {}
    for category, item in rows.itertuples(index=False):
        if category and item:
            categories.setdefault(compact(item), set()).add(compact(category).rstrip("."))
    return {item: sorted(names) for item, names in categories.items()}


def extended(
    scheme: dict[str, list[str]], accepted: Mapping[str, list[str]], messages: ReadingMessages
) -> dict[str, list[str]]:
    """With more words. One that is given no category makes a category of its own."""
    if not accepted:
        return scheme
    messages.notes.append(f"Accepted {counted(len(accepted), 'word')} into the scheme.")
    named = {name for names in accepted.values() for name in names}
    if new := named - {name for names in scheme.values() for name in names}:
        messages.warnings.append(
            f"The corrections name categories that the scheme lacks: {some(sorted(new))}. They "
            "were added as new ones. Check their spelling."
        )
    return scheme | {
        word: sorted({*scheme.get(word, ()), *names}) or [f"only {word}"]
        for word, names in accepted.items()
    }


def read_norms(source: TableSource | Mapping[str, float], kind: str) -> dict[str, float]:
    """A word and a number to a row, with or without a header. `kind` is in NORM_NAMES."""
    if isinstance(source, Mapping):
        source = pd.DataFrame(source.items(), columns=["word", kind])
    table = read_table(source).without_comments()
    header = table.find_header(WORD_NAMES)
    rows, first_row = table.cells, 1
    if header is not None and to_numbers(rows.iloc[header]).isna().all():
        rows, first_row = table.below_header(header), 0
    numeric = [column for column in rows if mostly_numbers(rows[column])]
    words = [column for column in rows if column not in numeric]
    if not numeric or not words:
        raise table.error(f"--{kind} needs a column of words and a column of numbers.")
    by_name = {name_key(str(column)): column for column in numeric}
    named = [by_name[name] for name in NORM_NAMES[kind] if name in by_name]
    if len(numeric) > 1 and not named:
        raise table.error(
            f"several columns hold numbers. Name the one to use '{NORM_NAMES[kind][0]}'."
        )
    word = next((column for column in words if name_key(str(column)) in WORD_NAMES), words[0])
    cells = blank_missing(rows[(named or numeric)[0]])
    values = to_numbers(cells)
    # With no header that we know, a first row that is no number is one that we do not.
    bad = (values.isna() & (cells != "")).iloc[first_row:].reindex(rows.index, fill_value=False)
    bad |= values < 0
    if bad.any():
        row = first_marked(bad)
        raise table.error(f"'{cells[row]}' is not a number of 0 or more. Mend it.", row)
    if (thousands := unclear_commas(cells)).any():
        row = first_marked(thousands)
        raise table.error(
            f"'{cells[row]}' may have a thousands or a decimal comma. Write it without.", row
        )
    if (nameless := values.notna() & (rows[word] == "")).any():
        raise table.error("this number has no word. Fill it in.", first_marked(nameless))
    by_word = values.dropna().groupby(rows[word].map(normalise_word))
    # 'Dog' and 'dog' are one item, so their counts add up.
    merged = by_word.sum() if kind == "frequencies" else by_word.mean()
    return {str(word): float(value) for word, value in merged.items()}
