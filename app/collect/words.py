"""The words of a judgement study, and the vectors that its learner sees."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...data import Vectors, read_table, read_vectors
from ...data.text import fold, name_key
from ...data.vectors import BY_NAME

HEADINGS = frozenset({"word", "words", "item", "items", "term", "stimulus"})


def read_words(path: Path) -> list[str]:
    """A word on each line, or a table's column headed `word`. A word that recurs counts once."""
    table = read_table(path).without_comments()
    cells = table.cells.loc[:, (table.cells != "").any()]
    if cells.shape[1] == 1:
        words = list(cells.iloc[:, 0])
        # Only a title may stand above a heading: lower down, 'item' is a word like any other.
        first = next((row for row, word in enumerate(words) if " " not in word), None)
        if first is not None and name_key(words[first]) in HEADINGS:
            words = [word for word in words[first:] if word != words[first]]
    elif (header := table.find_header(HEADINGS)) is not None:
        body = table.below_header(header)
        words = list(body[next(name for name in body.columns if name_key(name) in HEADINGS)])
    else:
        raise table.error("no column is headed 'word'. Head one so, or put one word on each line.")
    spelling: dict[str, str] = {}
    for word in filter(None, words):
        spelling.setdefault(fold(word), word)
    return list(spelling.values())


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
