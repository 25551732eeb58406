"""The words that a scorer should look at, from the table of `suggest_corrections`."""

import pandas as pd

from ....data.errors import counted, some
from ....data.lists.corrections import INTRUSION, ONLY_IN
from ..formats import Grid, Row, rows_of


def review_sentence(review: pd.DataFrame, most: int = 40) -> str:
    if not (rows := rows_of(review.drop_duplicates("response"))):
        return ""
    words = (
        f"{row['response']} ({f'{to}?' if (to := _other_word(row)) else row['reason']})"
        for row in rows
    )
    return f"{counted(len(rows), 'word')} to review, left as said: {some(words, most)}."


def review_grid(review: pd.DataFrame) -> Grid:
    rows = [
        [
            row["response"] + (f" ({row[ONLY_IN]})" if ONLY_IN in row else ""),
            to := _other_word(row),
            row["reason"],
            row["times_said"],
            row["correction_times_said"] if to else "",
            row["repeats_added"] if to else "",
        ]
        for row in rows_of(review)
    ]
    return Grid(["Word", "Perhaps", "Why", "Times said", "The other’s", "Repeats added"], rows, 3)


def _other_word(row: Row) -> str:
    return "" if row["correction"] in (row["response"], INTRUSION) else str(row["correction"])
