"""The words of a judgement study, and the vectors that its learner sees."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...data import SwirlError, Vectors, read_table, read_vectors
from ...data.errors import counted, some
from ...data.log import ReadingMessages
from ...data.text import name_key, normalise_word
from ...data.vectors import BY_NAME
from ...data.words import MOST_TITLE_LINES, is_hashtag, read_words

HEADINGS = frozenset(
    {"word", "words", "wordlist", "item", "items", "term", "terms", "stimulus", "stimuli"}
)


@dataclass(frozen=True)
class FileRow:
    """`cells` are those of any way to split the row, since the reader chooses among them."""

    number: int
    text: str
    cells: frozenset[str]


def distinct_words(path: Path, messages: ReadingMessages | None = None) -> list[str]:
    """A word that recurs counts once, as first spelt. Every row is accounted for in `messages`."""
    messages = messages or ReadingMessages()
    rows = _rows(path)
    headings = frozenset() if _is_word_like_a_heading(rows) else HEADINGS
    words = read_words(path, headings, heading_recurs=True)
    spelling: dict[str, str] = {}
    merged = []
    for word in words:
        if normalise_word(word) in spelling:
            merged.append(f"'{word}' with '{spelling[normalise_word(word)]}'")
        spelling.setdefault(normalise_word(word), word)
    kept = list(spelling.values())

    shown = [*map(repr, kept[:4]), "…", *map(repr, kept[-2:])] if kept[7:] else map(repr, kept)
    messages.notes.append(
        f"Read {counted(len(kept), 'word')} from {path.name}: {', '.join(shown)}."
    )
    _note_dropped(path.name, _without_words(rows, words), messages)
    if merged:
        messages.warnings.append(
            f"{path.name}: merged {some(merged, 20)}. Words that differ only in case, spacing or "
            "Unicode form, as ß and ss do, count as one in every model."
        )
    if kept[2:] and not kept[0].islower() and all(word.islower() for word in kept[1:]):
        messages.warnings.append(
            f"{path.name}: '{kept[0]}' will be shown as a word, though it looks like a heading. "
            "If it is one, change it to 'word'."
        )
    return kept


def _rows(path: Path) -> list[FileRow]:
    texts: dict[int, str] = {}
    cells: defaultdict[int, set[str]] = defaultdict(set)
    for separator in "tab", None:
        # `read_words` names whatever is wrong with the file.
        with suppress(SwirlError):
            grid = read_table(path, separator=separator).cells
            for number, row in zip(grid.index, grid.to_numpy(), strict=True):
                text = texts.setdefault(number, " ".join(filter(None, row)))
                if not text.startswith("#") or is_hashtag(row[0]):
                    cells[number].update(row)
    return [FileRow(number, texts[number], frozenset(cells[number])) for number in sorted(texts)]


def _is_word_like_a_heading(rows: list[FileRow]) -> bool:
    """'item' right under 'ice cream' is a word. Under 'Our stimuli' it is the heading."""
    top = [row for row in rows[: MOST_TITLE_LINES + 1] if row.cells]
    place = next((k for k, row in enumerate(top) if name_key(row.text) in HEADINGS), 0)
    if place == 0 or top[place].number > top[place - 1].number + 1:
        return False
    return all(row.text[0].islower() for row in top[:place])


def _without_words(rows: list[FileRow], words: list[str]) -> list[FileRow]:
    # From the end, so that a heading is not taken for a later word that is spelt the same.
    left, dropped = list(words), []
    for row in reversed(rows):
        if left and left[-1] in row.cells:
            left.pop()
        else:
            dropped.append(row)
    return dropped[::-1]


def _note_dropped(name: str, dropped: list[FileRow], messages: ReadingMessages) -> None:
    heading = next((row for row in dropped if HEADINGS & set(map(name_key, row.cells))), None)
    if heading:
        messages.notes.append(f"Row {heading.number} is its heading: '{heading.text}'.")
    if others := [f"row {row.number}, '{row.text}'" for row in dropped if row is not heading]:
        messages.warnings.append(
            f"{name}: no word was read from {'; '.join(others[:20])}"
            f"{f'; and {len(others) - 20:,} more rows' if others[20:] else ''}. Such rows are "
            "taken for titles, headings or comments. To show one, list the words in the study file."
        )


def locate(vectors: str, folder: Path) -> str | Path:
    """A built-in name, or a file's path from the study's folder."""
    return vectors if vectors.lower() in BY_NAME else folder / vectors


def word_vectors(source: str, folder: Path, words: Sequence[str], dimensions: int) -> Vectors:
    """At most `dimensions` principal components: a learner's memory grows with their square."""
    found = read_vectors(locate(source, folder), words)
    matrix = found.of(words)
    if matrix.shape[1] > dimensions:
        left, lengths, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
        matrix = (left * lengths)[:, : min(dimensions, len(words) - 1)]
    return Vectors(found.source, tuple(words), matrix)
