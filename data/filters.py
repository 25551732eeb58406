"""`--where`: which rows have a given value."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from .errors import SwirlError, some
from .text import map_distinct, normalise_word, split_names

type Where = Mapping[str, Sequence[str]]


def as_where(given: Mapping[str, Any] | None) -> Where:
    """Each column's values may be one, a list, or text such as 'A,B'."""
    return {
        str(name): split_names(x if isinstance(x, str | list | tuple) else [str(x)]) or ("",)
        for name, x in (given or {}).items()
    }


def has_value(source: str, name: str, values: pd.Series, wanted: Sequence[str]) -> pd.Series:
    folded = map_distinct(values.astype(str), normalise_word)
    if absent := [value for value in wanted if normalise_word(value) not in set(folded.unique())]:
        raise SwirlError(
            f"{source}: column '{name}' is never '{absent[0]}' (--where). It has: "
            f"{some(values.unique(), 20)}."
        )
    return folded.isin(list(map(normalise_word, wanted)))


def kept_note(keep: pd.Series, what: str, name: str, wanted: Sequence[str]) -> str:
    return f"Kept the {keep.sum():,} of {len(keep):,} {what} where {name} is {' or '.join(wanted)}."
