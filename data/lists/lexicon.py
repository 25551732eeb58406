"""What outside files say about the items: a category scheme, and word norms."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ..errors import SwirlError, counted, some
from ..inflections import lemma
from ..log import ReadingMessages
from ..spelling import Spelling, parts_of
from ..tables import Table, TableSource, read_table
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
from . import animals
from .near_words import nearest
from .rules import CleaningRules

DROPPED_INTRUSIONS = "Dropped intrusions"
# The score of `nearest` from which a word clusters as the one that it resembles.
SURELY_MISSPELT = 0.8
NORM_NAMES = {
    "frequencies": ("frequency", "freq", "count", "subtlwf", "freqcount"),
    "aoa": ("aoa", "ageofacquisition", "ratingmean", "aoakup"),
}


@dataclass(frozen=True)
class Lexicon:
    """Each table holds only the items that its file knows, and is None without a file.

    `unlisted` are the items that the built-in scheme lacks, which `scheme` holds all the same.
    `intrusions` are those that the user has marked, by their category, or "" for any.
    """

    scheme: dict[str, list[str]] | None = None
    frequencies: dict[str, float] | None = None
    aoa: dict[str, float] | None = None
    cluster_letters: int = 2
    unlisted: list[str] = field(default_factory=list)
    intrusions: dict[str, list[str]] = field(default_factory=dict)

    def is_intrusion(self, item: str, letter: str, category: str) -> bool:
        """Whether `item` breaks the task's rule, as far as there is one to check."""
        if any(item in self.intrusions.get(scope, ()) for scope in ("", category)):
            return True
        if letter:
            return not starts_with(item, letter)
        return self.scheme is not None and item not in self.scheme

    def renamed(self, names: Mapping[str, str]) -> "Lexicon":
        """For lists whose items have been given these other spellings."""

        def table[T](entries: dict[str, T] | None) -> dict[str, T] | None:
            return entries and {names.get(item, item): x for item, x in entries.items()}

        def words(items: list[str]) -> list[str]:
            return [names.get(item, item) for item in items]

        marked = {category: words(own) for category, own in self.intrusions.items()}
        tables = table(self.scheme), table(self.frequencies), table(self.aoa)
        return Lexicon(*tables, self.cluster_letters, words(self.unlisted), marked)


def starts_with(word: str, letter: str) -> bool:
    """'Élan' starts with 'e', but 'echo' does not start with 'é'."""
    word, letter = (unicodedata.normalize("NFD", normalise_word(text)) for text in (word, letter))
    return word.startswith(letter)


def built_in_name(source: object) -> str | None:
    """The built-in scheme that `source` names, unless there is a file of that name."""
    is_named = isinstance(source, str | Path) and str(source).lower() == animals.NAME
    return animals.NAME if is_named and not Path(str(source)).is_file() else None


def read_scheme(source: TableSource | Table, spelling: Spelling) -> dict[str, list[str]]:
    """The built-in scheme, or SNAFU's rows of `category,item`. An item may be in several."""
    if built_in_name(source):
        if spelling.code != "en":
            raise SwirlError(
                f"The scheme '{animals.NAME}' is of English words, and the lists' language is "
                f"{spelling.language}. Give --scheme a file of your own."
            )
        return animals.animal_scheme()
    table = read_table(source).without_comments()
    if table.cells.shape[1] < 2 or table.cells.empty:
        raise table.error("a scheme needs two columns: category, then item.")
    rows = table.cells.iloc[:, :2]
    first = [name_key(cell) for cell in rows.iloc[0]]
    if first[0] in WORD_NAMES:
        rows = rows.iloc[1:, ::-1]
    elif first[1] in WORD_NAMES:
        rows = rows.iloc[1:]
    rows = rows[(rows != "").all(axis=1)]
    categories: dict[str, set[str]] = {}
    for category, item in rows.itertuples(index=False):
        categories.setdefault(spelling.loose(item), set()).add(compact(category).rstrip("."))
    return {item: sorted(categories[spelling.loose(item)]) for item in rows.iloc[:, 1]}


def match_scheme(
    items: Iterable[str],
    source: TableSource | Table | None,
    accepted: Mapping[str, list[str]],
    rules: CleaningRules,
    messages: ReadingMessages,
) -> tuple[dict[str, list[str]] | None, list[str]]:
    """`Lexicon.scheme` and `Lexicon.unlisted` for these items."""
    if source is None:
        return None, []
    items, spelling = list(items), rules.spelling
    whole = _extended(read_scheme(source, spelling), accepted, spelling, messages)
    found = spelling.look_up(items, whole)
    # A gap in our own scheme must not lower anyone's score.
    if not built_in_name(source) or rules.intrusions != "keep":
        return found, []
    unlisted = [item for item in items if item not in found]
    return found | _guessed_categories(unlisted, whole, spelling), unlisted


def _guessed_categories(
    words: list[str], scheme: Mapping[str, list[str]], spelling: Spelling
) -> dict[str, list[str]]:
    """So that a gap does not add two switches: 'carpenter moth' goes with 'moth', and 'elefant'
    with 'elephant'. Any other word clusters with none."""
    ends = {x: [" ".join(parts_of(x)[k:]) for k in range(1, len(parts_of(x)))] for x in words}
    known = spelling.look_up({end for own in ends.values() for end in own}, scheme)
    found = {}
    for word, (near, score) in zip(words, nearest(words, dict.fromkeys(scheme, 0)), strict=True):
        by_spelling = (
            scheme[near] if score >= SURELY_MISSPELT and not lemma(word, "en") else _alone(word)
        )
        found[word] = next((known[end] for end in ends[word] if end in known), by_spelling)
    return found


def _alone(word: str) -> list[str]:
    """The categories of a word that clusters with no other."""
    return [f"only {word}"]


def _extended(
    scheme: dict[str, list[str]],
    accepted: Mapping[str, list[str]],
    spelling: Spelling,
    messages: ReadingMessages,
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
    known = spelling.look_up(accepted, scheme)
    return scheme | {
        word: sorted({*known.get(word, ()), *names}) or _alone(word)
        for word, names in accepted.items()
    }


def read_norms(
    source: TableSource | Table | Mapping[str, float], kind: str, spelling: Spelling
) -> dict[str, float]:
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
    table.refuse(bad | (values < 0), "is not a number of 0 or more. Mend it.", cells)
    problem = "may have a thousands or a decimal comma. Write it without."
    table.refuse(unclear_commas(cells), problem, cells)
    table.refuse(values.notna() & (rows[word] == ""), "this number has no word. Fill it in.")
    by_word = values.dropna().groupby(rows[word].map(spelling.exact))
    # 'Dog' and 'dog' are one item, so their counts add up.
    merged = by_word.sum() if kind == "frequencies" else by_word.mean()
    return {str(word): float(value) for word, value in merged.items()}
