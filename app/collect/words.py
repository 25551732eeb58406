"""The words of a judgement study, and the vectors that its learner sees."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...data import Vectors, read_vectors
from ...data.text import fold
from ...data.vectors import BY_NAME
from ...data.words import read_words

HEADINGS = frozenset({"word", "words", "item", "items", "term", "stimulus"})


def distinct_words(path: Path) -> list[str]:
    """A word that recurs counts once, as it was first spelt."""
    spelling: dict[str, str] = {}
    for word in read_words(path, HEADINGS, heading_recurs=True):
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
