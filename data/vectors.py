"""Numbers that describe items: word vectors, or a table of attributes."""

import base64
import gzip
import itertools
import re
import unicodedata
import warnings
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import limits
from .arrays import Floats
from .errors import SwirlError, SwirlWarning, first_marked, install_command, some
from .progress import stage
from .tables import Table, TableSource, read_table
from .text import mostly_numbers, name_key, normalise_word, to_numbers, unclear_commas
from .words import is_hashtag, refuse_totals

type VectorSource = TableSource | Mapping[str, Any] | Vectors

MINILM = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SPELLING_LENGTH = 384
ITEM_NAMES = frozenset({"word", "words", "item", "items", "term", "id", "stimulus", "alternative"})
THOUSANDS = "may have a thousands or a decimal mark. Write numbers without thousands marks."
LONGEST_LINE = 1_000_000
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """A row of `matrix` for each of `words`. `columns` names them if they are attributes."""

    source: str
    words: tuple[str, ...]
    matrix: Floats
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.matrix.flags.writeable = False

    @cached_property
    def _index(self) -> dict[str, int]:
        return {normalise_word(word): row for row, word in enumerate(self.words)}

    def __contains__(self, word: str) -> bool:
        return normalise_word(word) in self._index

    def of(self, words: Sequence[str]) -> Floats:
        if absent := [word for word in words if word not in self]:
            raise SwirlError(f"{self.source} has no vector for {some(map(repr, absent))}.")
        return self.matrix[[self._index[normalise_word(word)] for word in words]]

    def extended(self, words: Sequence[str], source: "VectorSource | None" = None) -> Floats:
        """As `of`, but other words come from `source`, or from the named model that made these."""
        absent = [word for word in words if word not in self]
        if not absent or (source is None and self.source not in BY_NAME):
            return self.of(words)
        more = read_vectors(self.source if source is None else source, absent)
        if more.matrix.shape[1] != self.matrix.shape[1]:
            raise SwirlError(f"The vectors of {more.source} and {self.source} differ in length.")
        matrix = np.vstack([self.matrix, more.matrix])
        return Vectors(more.source, self.words + more.words, matrix).of(words)

    def standard(self, reference: Sequence[str]) -> tuple[Floats, Floats]:
        """The centre and divisors that give the `reference` words mean 0 and mean square length 1.

        Attributes have their own units, so each gets its own divisor.
        """
        rows = self.of(reference)
        variances = rows.var(axis=0)
        squares = variances * len(variances) if self.columns else variances * 0 + variances.sum()
        return rows.mean(axis=0), np.sqrt(np.where(squares > 1e-20, squares, 1.0))

    def scaled(self, words: Sequence[str], reference: Sequence[str] | None = None) -> Floats:
        centre, divisors = self.standard(words if reference is None else reference)
        return (self.of(words) - centre) / divisors

    def __repr__(self) -> str:
        return f"<Vectors from {self.source}: {len(self.words)} × {self.matrix.shape[1]}>"

    def to_dict(self) -> dict[str, Any]:
        packed = base64.b64encode(self.matrix.astype("<f8").tobytes()).decode()
        about = {"source": self.source, "words": self.words, "columns": self.columns}
        return about | {"matrix": packed}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Vectors":
        matrix = np.frombuffer(base64.b64decode(stored["matrix"]), "<f8")
        words = tuple(stored["words"])
        return cls(
            stored["source"], words, matrix.reshape(len(words), -1), tuple(stored["columns"])
        )


def has_minilm() -> bool:
    return find_spec("fastembed") is not None


def read_vectors(
    source: VectorSource, words: Iterable[str] | None = None, *, attributes: bool = False
) -> Vectors:
    """The vectors that `source` has for `words` (by default, all of them).

    `source` is "minilm", "multilingual", "spelling", a GloVe or word2vec text file, a dict, or a
    table with a word and its numbers in each row. With `attributes`, its columns keep their names.
    """
    wanted = None if words is None else {normalise_word(word): word for word in words}
    columns: tuple[str, ...] = ()
    rows: Iterable[tuple[str, Any]]
    if isinstance(source, Vectors):
        name, columns = source.source, source.columns
        rows = zip(source.words, source.matrix, strict=True)
    elif isinstance(source, Mapping):
        name, rows = "the dict of vectors", source.items()
    elif isinstance(source, str | Path) and (name := str(source).lower()) in BY_NAME:
        if not wanted:
            raise SwirlError(f"'{name}' makes vectors for given words. Pass the words too.")
        rows = zip(wanted.values(), BY_NAME[name](list(wanted)), strict=True)
    elif not isinstance(source, pd.DataFrame) and (length := glove_length(Path(source))):
        name, rows = Path(source).name, _glove_rows(Path(source), length, wanted)
    else:
        table = read_table(source)
        name, numbers = table.name, _table_numbers(table)
        columns = tuple(map(str, numbers.columns)) if attributes else ()
        rows = zip(numbers.index, numbers.to_numpy(), strict=True)
    return replace(_collect(name, rows, wanted), columns=columns)


def _collect(name: str, rows: Iterable[tuple[str, Any]], wanted: dict[str, str] | None) -> Vectors:
    """Of several tokens that fold to one word, the nearest to it wins, and then the first."""
    found: dict[str, Any] = {}
    distances: dict[str, tuple[bool, bool]] = {}
    for word, vector in rows:
        token = str(word)
        key = normalise_word(token)
        if not (key if wanted is None else key in wanted):
            continue
        distance = _distance(token, (wanted or {}).get(key, key))
        if key not in found or distance < distances[key]:
            found[key], distances[key] = vector, distance
            limits.check(name, len(found), limits.ITEMS, "vectors or more")
    if not found:
        raise SwirlError(f"{name} has a vector for none of the items ({some(wanted or (), 3)}).")
    keys = [key for key in wanted or found if key in found]
    if len({np.shape(found[key]) for key in keys}) > 1:
        raise SwirlError(f"{name}: the vectors differ in length.")
    matrix = np.array([found[key] for key in keys], dtype=float).reshape(len(keys), -1)
    limits.check(name, matrix.shape[1], limits.VECTOR_LENGTH, "numbers in a vector")
    if (bad := ~np.isfinite(matrix).all(axis=1)).any():
        raise SwirlError(f"{name}: the vector of {some(np.array(keys)[bad])} has a missing value.")
    return Vectors(name, tuple((wanted or {}).get(key, key) for key in keys), matrix)


def _distance(token: str, word: str) -> tuple[bool, bool]:
    """Whether a token is spelt otherwise ('dog_' for 'dog'), and whether it has capitals."""
    token_form, word_form = (
        unicodedata.normalize("NFC", text).replace("_", " ").lower() for text in (token, word)
    )
    return token_form != word_form, token != token.lower()


def _lines(path: Path) -> Generator[str]:
    """A byte that is not UTF-8 becomes a surrogate, so its word can match no other."""
    with path.open("rb") as start:
        is_packed = start.read(2) == b"\x1f\x8b"
    opener: Any = gzip.open if is_packed else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            yield from iter(partial(file.readline, LONGEST_LINE), "")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SwirlError(f"{path.name} is cut short or damaged. Download it again.") from error


def glove_length(path: Path) -> int:
    """The vectors' length if this is a space-separated vector file, which may be very large."""
    if not path.is_file():
        return 0
    with closing(_lines(path)) as lines:
        first = next((line for line in itertools.islice(lines, 30) if line.strip()), "").rstrip()
    if counts := re.fullmatch(r"\d+ (\d+)", first):
        return int(counts[1])
    return first.count(" ") if re.fullmatch(rf"[^ \t]+(?: {_NUMBER}){{2,}}", first) else 0


def _glove_rows(
    path: Path, length: int, wanted: Mapping[str, str] | None
) -> Iterator[tuple[str, Any]]:
    absent = dict(wanted or {})
    undecoded: list[int] = []
    beyond_ascii, is_first = 0, True
    with stage(f"Reading {path.name}", path.stat().st_size > limits.FILE_BYTES) as update:
        for number, line in enumerate(_lines(path), 1):
            if number % 500_000 == 0:
                update(f"{number:,} rows")
            # Only the end is stripped, since fastText has words that are Unicode spaces.
            if not (line := line.rstrip()):
                continue
            spaces = line.count(" ")
            is_header, is_first = is_first and spaces == 1, False
            if is_header:
                continue
            # A few of GloVe's words hold spaces.
            *parts, numbers = line.split(" ", max(1, spaces - length + 1))
            word = " ".join(parts).strip(" \t")
            if spaces >= length and not word.isascii():
                if _BAD_BYTE.search(word):
                    undecoded.append(number)
                    continue
                beyond_ascii += 1
            key = normalise_word(word)
            if spaces >= length and wanted is not None and key not in wanted:
                continue
            absent.pop(key, None)
            try:
                yield word, np.array(numbers.split(), dtype=float).reshape(length)
            except ValueError:
                raise SwirlError(
                    f"{path.name}, row {number}: expected a word and {length} numbers. If this is "
                    "word2vec's binary format, save it as text."
                ) from None
    if undecoded and (absent or wanted is None):
        _report_undecoded(path.name, undecoded, list(absent.values()), beyond_ascii)


def _report_undecoded(name: str, rows: list[int], absent: list[str], beyond_ascii: int) -> None:
    """word2vec cuts a few long words inside a letter. More than a few mean another encoding."""
    problem = f"{name}: the word in row {some(rows, 5)} is not UTF-8 text"
    if absent:
        problem += f", and no vector was found for {some(map(repr, absent), 5)}"
    if len(rows) > beyond_ascii and not (absent and "".join(absent).isascii()):
        raise SwirlError(f"{problem}. Save the file as UTF-8.")
    warnings.warn(f"{problem}. Such rows were skipped.", SwirlWarning, stacklevel=2)


def _table_numbers(table: Table) -> pd.DataFrame:
    """The numbers of a table, indexed by its column of words."""
    cells = table.cells
    # A row of numbers under '#blessed' is a vector, and no comment.
    marked = cells[cells.iloc[:, 0].str.startswith("#")]
    comments = [
        row
        for row, (word, *rest) in zip(marked.index, marked.to_numpy(), strict=True)
        if not (is_hashtag(word) and mostly_numbers(pd.Series(rest, dtype=str)))
    ]
    cells = cells.drop(index=comments)
    filled = (cells != "").sum(axis=1)
    table = replace(
        table, cells=cells[(filled >= filled.max() - 1).cummax() & (filled > 1).cummax()]
    )
    if table.cells.empty:
        raise table.error("vectors need a column of words and columns of numbers.")
    first = table.cells.iloc[0]
    has_header = (
        first.iloc[0] == ""
        or to_numbers(first.iloc[1:]).isna().all()
        or list(first.iloc[1:]) == [str(k) for k in range(len(first) - 1)]
    )
    body = table.below_header(0) if has_header else table.cells
    named = [name for name in body if name_key(str(name)) in ITEM_NAMES]
    worded = (name for name in body if not mostly_numbers(body[name]))
    word = next(itertools.chain(named, worded), body.columns[0])
    # The row numbers that R and pandas write have no heading.
    body = body.drop(columns=["column 1"] if word != "column 1" else [], errors="ignore")
    words = body.pop(word)  # type: ignore[arg-type]
    numbers = body.apply(to_numbers)
    if body.empty:
        raise table.error("vectors need a column of words and columns of numbers.")
    if (bad := numbers.isna().any(axis=1)).any():
        row = first_marked(bad)
        column = first_marked(numbers.loc[row].isna())
        raise table.error(
            f"'{body[column][row]}' in column {column} is not a number. Every column but the "
            "words must hold numbers.",
            row,
        )
    if (unclear := unclear_thousands(body.stack())).any():  # type: ignore[arg-type]
        row, column = first_marked(unclear)
        raise table.error(f"'{body[column][row]}' {THOUSANDS}", row)
    refuse_totals(table, words, body)
    if (clash := words.duplicated() & ~numbers.assign(word=words).duplicated()).any():
        row = first_marked(clash)
        raise table.error(f"'{words[row]}' has two different rows. Keep one.", row)
    return numbers.set_axis(words.to_numpy())


def unclear_thousands(cells: pd.Series) -> pd.Series:
    """'1,200' where no other comma is a decimal one, or '1.200' where other cells have those."""
    if not (has_comma := cells.str.contains(",", regex=False)).any():
        return has_comma
    points = cells.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}")
    return unclear_commas(cells) | points


def _spelling(words: list[str]) -> Floats:
    """Hashed counts of runs of two to four letters, with the word's two ends marked."""
    matrix = np.zeros((len(words), SPELLING_LENGTH))
    for row, word in enumerate(f"<{word}>" for word in words):
        for size in (2, 3, 4):
            for start in range(len(word) - size + 1):
                code = zlib.crc32(word[start : start + size].encode())
                matrix[row, (code >> 1) % SPELLING_LENGTH] += 1 if code & 1 else -1
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1))


def _minilm(name: str, words: list[str]) -> Floats:
    model, rows = _minilm_model(name), []
    with stage(f"Making MiniLM vectors for {len(words):,} words", len(words) > 1000) as update:
        for row in model.embed(words, batch_size=64):
            rows.append(row)
            if len(rows) % 5000 == 0:
                update(f"{len(rows):,}")
    return np.array(rows, dtype=float)


@cache
def _minilm_model(name: str) -> Any:
    if not has_minilm():
        raise SwirlError(f"MiniLM needs the vectors extra. Run: {install_command('vectors')}")
    import pooch
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(model["model"] != name for model in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            name, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=name), dim=384
        )
    try:
        return TextEmbedding(name, cache_dir=str(pooch.os_cache("swirlmc") / "models"))
    except (OSError, ValueError) as error:
        raise SwirlError(
            f"{name} could not be downloaded ({type(error).__name__}). Check the network, or "
            "give --vectors or --similarity a file of your own, or 'spelling'."
        ) from error


BY_NAME: dict[str, Callable[[list[str]], Floats]] = {
    "minilm": partial(_minilm, MINILM),
    "multilingual": partial(_minilm, MULTILINGUAL),
    "spelling": _spelling,
}
