"""The long form that every layout is turned into."""

from dataclasses import dataclass

import pandas as pd

from ..text import map_distinct, normalise_word
from .options import TimeKind, TimeUnit

# The roles that describe a whole list.
LIST_ROLES = ("subject", "group", "category")


@dataclass
class Responses:
    """A row for each response, or for each list with none. Everything is still text.

    `cells` has the columns row (in the file), subject and item, and perhaps group, category,
    position, time and record (which row or column of a wide table). `other` holds the file's
    remaining columns, among them the `list_columns` that tell one person's lists apart.
    """

    layout: str
    columns: dict[str, str]
    cells: pd.DataFrame
    other: pd.DataFrame
    list_columns: list[str]
    # Where the file's format settles them.
    time_kind: TimeKind | None = None
    time_unit: TimeUnit | None = None
    # Where they came from, and its layout and kind of file in words.
    source: str = "Python lists"
    form: str = "lists of words"

    @property
    def unused_columns(self) -> list[str]:
        return [name for name in self.other.columns if name not in self.list_columns]

    def list_keys(self) -> list[pd.Series]:
        """What says which list each row is of, whatever its letter case."""
        keys = [self.cells[role] for role in LIST_ROLES if role in self.cells]
        keys += [self.other[name] for name in self.list_columns]
        return [map_distinct(key, normalise_word) for key in keys]
