"""Switches that participants or raters marked. No model sees them: they only score the methods."""

import numpy as np
import pandas as pd

from ..errors import counted, some
from ..log import ReadingMessages
from ..text import blank_missing

# Files that come from forager mark a list's first word with 2.
MARKS = dict.fromkeys(["1", "1.0", "yes", "y", "true", "switch"], 1.0)
MARKS |= dict.fromkeys(["0", "0.0", "no", "n", "false", "cluster"], 0.0)
MARKS |= dict.fromkeys(["2", "2.0", ""], np.nan)


def _tidied(values: pd.Series) -> pd.Series:
    return blank_missing(values.fillna("").astype(str)).str.strip().str.lower()


def are_marks(values: pd.Series, subjects: pd.Series) -> bool:
    """Whether a column marks single responses. A count of switches is the same all down a list."""
    text = _tidied(values)
    varies = text[text != ""].groupby(subjects).nunique().max() > 1
    return bool(varies and text.isin(MARKS).mean() > 0.9)


def read_marks(said: pd.DataFrame, column: str, messages: ReadingMessages) -> pd.Series:
    """1 for a switch and 0 for none. NaN for a first word, and for one that nobody marked."""
    text = _tidied(said["switch"])
    if (unknown := ~text.isin(MARKS)).any():
        messages.warnings.append(
            f"Column '{column}' has {counted(int(unknown.sum()), 'mark')} other than 1 for a "
            f"switch and 0 for none (row {some(said['row'][unknown])}). Those count as unmarked."
        )
    return text.map(MARKS).astype(float).where(said["list"].duplicated())
