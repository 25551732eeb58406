"""How alike the items are: from vectors, spelling, a category scheme or the user's matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..arrays import Floats
from ..errors import SwirlError
from ..spelling import Spelling
from ..tables import read_table
from ..text import mostly_numbers, normalise_word
from ..vector_files import glove_length
from ..vectors import BY_NAME, Vectors, VectorSource, read_vectors
from .lexicon import read_scheme

NAMES = {"minilm": "all-MiniLM-L6-v2 word vectors", "spelling": "spelling"}
NAMES["multilingual"] = "paraphrase-multilingual-MiniLM-L12-v2 word vectors"


@dataclass(frozen=True, eq=False)
class Similarity:
    """`table` has a zero diagonal, so that α keeps its meaning. None: the user asked for none."""

    description: str
    table: Vectors | None

    def among(self, items: Sequence[str]) -> Floats:
        """An item that the source does not know is like no other."""
        matrix = np.zeros((len(items), len(items)))
        if self.table is not None:
            rows = pd.Index(self.table.words).get_indexer(pd.Index(items))
            known = np.flatnonzero(rows >= 0)
            matrix[np.ix_(known, known)] = self.table.matrix[np.ix_(rows[known], rows[known])]
        return matrix

    def to_dict(self) -> dict[str, Any]:
        return {"description": self.description, "table": self.table and self.table.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Similarity":
        return cls(stored["description"], stored["table"] and Vectors.from_dict(stored["table"]))


def read_similarity(
    source: VectorSource,
    items: Sequence[str],
    scheme: Mapping[str, list[str]] | None,
    spelling: Spelling,
) -> Similarity:
    """`source` is as for `Lists.with_similarity`."""
    name = str(source).lower() if isinstance(source, str | Path) else ""
    if name == "none":
        return Similarity("none", None)
    limits.check("The vocabulary", len(items), limits.RELATED_ITEMS, "items to relate")
    if name == "scheme":
        if scheme is None:
            raise SwirlError("--similarity scheme needs a --scheme.")
        return _of_scheme("the scheme", scheme)
    is_file = name and name not in BY_NAME and not glove_length(Path(str(source)))
    if is_file or isinstance(source, pd.DataFrame):
        table = read_table(source).without_comments()  # type: ignore[arg-type]
        cells = table.cells
        if not any(mostly_numbers(cells[column]) for column in cells):
            own = read_scheme(source, spelling)  # type: ignore[arg-type]
            return _of_scheme(table.name, spelling.look_up(items, own))
        top = int(((cells != "").sum(axis=1) >= cells.shape[1] - 1).argmax())
        across = set(map(normalise_word, cells.iloc[top]))
        worded = [column for column in cells if not mostly_numbers(cells[column])]
        shared = across & {
            normalise_word(cell) for column in worded for cell in cells[column][top + 1 :]
        }
        if len(across) > 2 and len(shared) > (len(across) - 1) / 2:
            return _of_matrix(
                read_vectors(source, items, attributes=True, spelling=spelling), spelling
            )
    vectors = read_vectors(source, items, spelling=spelling)
    centred = vectors.matrix - vectors.matrix.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    description = NAMES.get(vectors.source, f"the vectors in {vectors.source}")
    return checked(description, vectors.words, unit @ unit.T)


def _of_scheme(name: str, scheme: Mapping[str, list[str]]) -> Similarity:
    """1 for two items that share a category."""
    labels = sorted({label for own in scheme.values() for label in own})
    member = np.array([[label in own for label in labels] for own in scheme.values()], dtype=float)
    member = member.reshape(len(scheme), len(labels))
    return checked(f"shared categories in {name}", tuple(scheme), np.sign(member @ member.T))


def _of_matrix(rows: Vectors, spelling: Spelling) -> Similarity:
    """Centred, and scaled so that the largest departure is 1, as a cosine's is at most."""
    column = spelling.look_up(rows.words, {name: k for k, name in enumerate(rows.columns)})
    words = list(column)
    matrix = rows.of(words)[:, list(column.values())]
    apart = ~np.eye(len(words), dtype=bool)
    if apart.any() and np.ptp(matrix[apart]):
        if matrix.diagonal().mean() < matrix[apart].mean() and matrix.diagonal().any():
            raise SwirlError(f"{rows.source} seems to hold distances. Give similarities.")
        matrix = matrix - matrix[apart].mean()
        matrix /= np.abs(matrix[apart]).max()
    return checked(f"the matrix in {rows.source}", tuple(words), matrix)


def checked(description: str, words: tuple[str, ...], matrix: Floats) -> Similarity:
    np.fill_diagonal(matrix, 0)
    if not matrix.any():
        raise SwirlError(f"By {description}, no two of the items are alike. Check --similarity.")
    return Similarity(description, Vectors(description, words, matrix))
