"""How numbers and tables are written, so that prose and tables agree."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

type Row = Mapping[Any, Any]

NOTHING = "–"


def number(value: Any, decimals: int, *, signed: bool = False) -> str:
    if pd.isna(value):
        return NOTHING
    value = 0 if abs(value) < 1e-12 else value  # Only rounding error.
    # A small value keeps one digit, so that an interval never seems to end at exactly zero.
    for _ in range(3):
        if value == 0 or round(abs(value), decimals) > 0:
            break
        decimals += 1
    sign = "+" if signed else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def bounds(row: Row, decimals: int, prefix: str = "") -> str:
    lower, upper = row[f"{prefix}lower"], row[f"{prefix}upper"]
    return "" if pd.isna(lower) else f"[{number(lower, decimals)},\u00a0{number(upper, decimals)}]"


def estimate(row: Row, decimals: int, column: str = "mean", *, signed: bool = False) -> str:
    """'−3.3 [−5.8, −0.7]'. The bounds are the column's own, or else the row's."""
    prefix = f"{column}_" if f"{column}_lower" in row else ""
    return f"{number(row[column], decimals, signed=signed)} {bounds(row, decimals, prefix)}".strip()


def amount(row: Row, decimals: int = 2) -> str:
    """'−3.3, 95% CrI [−5.8, −0.7]', for a sentence."""
    interval = bounds(row, decimals)
    mean = number(row["mean"], decimals)
    return f"{mean}, 95% CrI {interval}" if interval else mean


def percent(share: float) -> str:
    """Never 0% or 100%, which a finite number of draws cannot show."""
    if pd.isna(share):
        return NOTHING
    if not 0.001 <= share <= 0.999:
        return ">\u00a099.9%" if share > 0.5 else "<\u00a00.1%"
    return f"{share:.1%}"


def lower_first(name: str) -> str:
    """A name as part of a sentence."""
    return name if name.startswith("SD") else name[0].lower() + name[1:]


def upper_first(text: str) -> str:
    """Our own words as the start of a sentence. A user's name for something must not lead."""
    return text[:1].upper() + text[1:]


def quoted(name: str) -> str:
    return f"“{name}”"


def sentences(*texts: str) -> str:
    """Those that are not empty, as one paragraph."""
    return " ".join(filter(None, texts))


def listing(things: Iterable[str], word: str = "and") -> str:
    """'a, b and c'."""
    *others, last = things
    return f"{', '.join(others)} {word} {last}" if others else last


@dataclass(frozen=True)
class Finding:
    answer: str
    detail: str


@dataclass(frozen=True)
class Grid:
    """A table for the template. The first `labels` columns are text; the rest are numbers."""

    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1

    def __bool__(self) -> bool:
        return bool(self.rows)

    def grouped(self) -> "Grid":
        """Without the first cells that only repeat the one above."""
        rows = [
            ["" if k and row[0] == self.rows[k - 1][0] else row[0], *row[1:]]
            for k, row in enumerate(self.rows)
        ]
        return Grid(self.head, rows, self.labels)


def rows_of(table: pd.DataFrame) -> list[Row]:
    return list(table.to_dict("records"))


NO_CLAIM = Finding(
    "The model was fitted as a single point, so it claims no difference, change or association.",
    "A point estimate cannot tell one from chance. The tables give the estimates, and a fit by "
    "NUTS gives findings.",
)
NO_FINDING = Finding(
    "The fit failed its checks, so no finding is stated.",
    "Its estimates are in the tables, and may be far off. Mend what failed, and fit again.",
)
