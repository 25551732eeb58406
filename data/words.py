"""A file of words: a vocabulary, words to predict, or the words of a judgement study."""

import pandas as pd

from .tables import TableSource, read_table
from .text import name_key

WORD_NAMES = frozenset({"word", "words", "item", "items", "entry", "response", "exemplar"})


def read_words(
    source: TableSource, headings: frozenset[str] = WORD_NAMES, *, heading_recurs: bool = False
) -> list[str]:
    """One word to a row, or the column under one of `headings`. Words stay as they were typed.

    Lower in a single column, the heading is a word like any other, unless `heading_recurs`.
    """
    table = read_table(source, separator="tab").without_comments()
    if table.cells.shape[1] == 1 and _are_rows(table.cells.iloc[:, 0], headings):
        table = read_table(source).without_comments()
    cells = table.cells.loc[:, (table.cells != "").any()]
    if cells.shape[1] > 1:
        if (header := table.find_header(headings)) is None:
            raise table.error("it needs one word to a row, or a column named 'word'.")
        body = table.below_header(header)
        words = list(body[next(name for name in body.columns if name_key(name) in headings)])
    else:
        words = list(cells.to_numpy().ravel())
        # 'guinea pig' looks like a title, so a line is one only if a heading follows it.
        top = next((k for k, word in enumerate(words) if " " not in word), 0)
        if words and name_key(words[top]) in headings:
            words = [word for word in words[top + 1 :] if not heading_recurs or word != words[top]]
        elif isinstance(source, pd.DataFrame):
            words = words[1:]
    if not any(words):
        raise table.error("there are no words in it.")
    return [word for word in words if word]


def _are_rows(lines: pd.Series, headings: frozenset[str]) -> bool:
    """Whether lines hold several cells. Spaces part them only under a header."""
    is_headed = any(name_key(name) in headings for line in lines[:1] for name in line.split())
    is_spaced = is_headed and lines.str.contains(" ").all()
    return bool(is_spaced or lines.str.contains("[,;|]").mean() > 0.5)
