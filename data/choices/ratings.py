"""A lexicon of people's ratings: each word's mean valence and its SD."""

import unicodedata
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import limits
from ..arrays import Floats
from ..errors import SwirlError, counted, some
from ..references import data_citation
from ..tables import Table, TableSource, read_table
from ..text import map_distinct, mostly_numbers, name_key, normalise_word, to_numbers
from ..vector_files import ITEM_NAMES
from ..words import refuse_totals
from .header import check_keywords

MEAN_NAMES = ("mean", "valence", "valencemean", "meanvalence", "vmeansum", "rating", "score")
SD_NAMES = ("sd", "std", "stdev", "valencesd", "sdvalence", "vsdsum", "standarddeviation")
VADER = data_citation("hutto2014", "MIT licence")


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """`means` are measured from the neutral point, so that their sign is the label."""

    source: str
    words: tuple[str, ...]
    means: Floats
    sds: Floats
    notes: tuple[str, ...] = ()
    citation: str | None = None

    def __post_init__(self) -> None:
        self.means.flags.writeable = self.sds.flags.writeable = False

    def take(self, keep: NDArray[np.bool_], reason: str) -> "Ratings":
        """Without the words that `keep` does not mark, which a note names."""
        if keep.all():
            return self
        words = np.array(self.words, dtype=object)
        note = f"Left out {counted(int((~keep).sum()), 'entry', 'entries')} {reason}: "
        return replace(
            self,
            words=tuple(words[keep]),
            means=self.means[keep],
            sds=self.sds[keep],
            notes=(*self.notes, f"{note}{some(map(repr, words[~keep]), 4)}."),
        )

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Ratings of {len(self)} words from {self.source}>"


def read_ratings(
    source: TableSource | None = None,
    *,
    neutral: float = 0.0,
    sd: float | None = None,
    all_entries: bool = False,
    **table_options: Any,
) -> Ratings:
    """Read a table of word, mean and SD; with no `source`, VADER's.

    `neutral` is the scale's midpoint, and `sd` one SD for every word. Entries that are not all
    letters, such as emoticons, are left out unless `all_entries`. A word's rows are averaged.
    """
    if sd is not None and not 0 <= sd < np.inf:
        raise SwirlError("--sd must be a number of 0 or more.")
    vader = str(files("vaderSentiment") / "vader_lexicon.txt")
    check_keywords(table_options)
    table = read_table(vader if source is None else source, **table_options)
    rows, word, mean, spread = _columns(table, needs_sd=sd is None)
    numbers = rows[[mean, spread] if sd is None else [mean]].apply(to_numbers)
    numbers = numbers.set_axis(["mean", "sd"][: numbers.shape[1]], axis=1)
    numbers = numbers if sd is None else numbers.assign(sd=sd)
    is_bad = numbers.isna().any(axis=1) | (numbers["sd"] < 0) | (rows[word] == "")
    table.refuse(is_bad, "it needs a word, a mean, and an SD of 0 or more.")

    refuse_totals(table, rows[word], rows)
    words = map_distinct(rows[word], normalise_word)
    merged = numbers.groupby(words, sort=False).mean()
    limits.check(table.name, len(merged), limits.ITEMS, "words")
    twice = words[words.duplicated()].unique()
    averaged = f"Averaged the rows of {counted(len(twice), 'repeated word')}: {some(twice, 4)}."
    ratings = Ratings(
        "VADER" if source is None else table.name,
        tuple(merged.index),
        merged["mean"].to_numpy() - neutral,
        merged["sd"].to_numpy(copy=True),
        (averaged,) if len(twice) else (),
        VADER if source is None else None,
    )
    if not all_entries:
        is_word = [all(unicodedata.category(c)[0] in "LM" for c in w) for w in ratings.words]
        ratings = ratings.take(np.array(is_word), "not made only of letters (see --all-entries)")
    if not len(ratings):
        raise table.error("no entry is made only of letters. Give --all-entries to use them.")
    if not ratings.means.min() < 0 < ratings.means.max():
        raise table.error(
            f"the means run from {merged['mean'].min():g} to {merged['mean'].max():g}, so all "
            f"labels are alike with {neutral:g} as neutral. Give the scale's midpoint as --neutral."
        )
    return ratings


def _columns(table: Table, *, needs_sd: bool) -> tuple[pd.DataFrame, Any, Any, Any]:
    """The rows, and their columns of words, means and SDs."""
    has_number = table.top.apply(to_numbers).notna().any(axis=1).to_numpy()
    start = int(has_number.argmax())
    is_headed = start > 0 and (table.cells.iloc[start - 1] != "").sum() > 1
    rows = table.below_header(start - 1) if is_headed else table.cells.iloc[start:]
    numeric = [name for name in rows if mostly_numbers(rows[name])]
    worded = [name for name in rows if name not in numeric]
    if not numeric or not worded:
        raise table.error("a lexicon needs a column of words, one of means and one of SDs.")
    keys = {name_key(str(name)): name for name in rows}
    word, mean, sd = (
        next((keys[name] for name in names if name in keys), None)
        for names in (sorted(ITEM_NAMES - {"id"}), MEAN_NAMES, SD_NAMES)
    )
    if mean is None and is_headed and len(numeric) > 2:
        raise table.error(f"several columns hold numbers ({some(numeric)}). Head one 'mean'.")
    if sd is None and not is_headed and len(numeric) == 2:
        sd = numeric[1]
    if sd is None and needs_sd:
        raise table.error(
            "no column is clearly the SD of the ratings. Head one 'sd', or give one SD for every "
            "word with --sd. NRC-VAD has none."
        )
    return rows, word or worded[0], mean or next(name for name in numeric if name != sd), sd
