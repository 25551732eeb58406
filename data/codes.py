"""Numbers that stand for 'no value', such as 999 among ages."""

import re

import numpy as np
import pandas as pd

from .errors import SwirlError, some
from .people import FromPeople
from .text import find_name, to_numbers

CODE = re.compile(r"-?(9|9+[789]|99+[0.]9*|77|88|(\d)\2\2+)|-1")
# These are asked about even with no other values to compare them with.
CODES_ALONE = (-9999, -999, -99, 999, 9999)


def refuse_codes(data: FromPeople, column: str) -> None:
    """Ask about a column's values that are written like codes, and lie far from all the others."""
    if (named := data.log.columns_with_codes) is None or find_name(named, column):
        return
    values = to_numbers(data.variable(column))
    if codes := _codes(values, len(data.subjects)):
        holders = data.table["subject"][values.isin(codes).to_numpy()].unique()
        rest, written = values[~values.isin(codes)].dropna(), ",".join(f"{x:g}" for x in codes)
        others = f", and from {rest.min():g} to {rest.max():g} for the rest" if len(rest) else ""
        advice = ",".join(f"{values.name}={code:g}" for code in codes)
        raise SwirlError(
            f"{data.log.source}: '{values.name}' is {written} for {some(holders)}{others}. Is that "
            f'a code for no value? If so, give --missing "{advice}". If it is real, give --missing '
            f'"{values.name}=".'
        )


def _codes(values: pd.Series, people: int) -> list[float]:
    distinct = np.unique(values.dropna())
    is_like_code = np.array([bool(CODE.fullmatch(f"{value:.15g}")) for value in distinct], bool)
    if len(plain := distinct[~is_like_code]) < 2:
        return [float(value) for value in distinct if value in CODES_ALONE]
    # A real 9 or 88 may be the least or greatest value, so each is judged against those below it.
    low, high, found = plain[0], plain[-1], []
    # A few people's range says little of the next one's value.
    ranges = 0.9 if people >= 10 else 4
    for value in distinct[distinct > high]:
        if value - high > ranges * (high - low) * (2 if value in (77, 88) else 1):
            found.append(float(value))
        else:
            high = value
    # Where nothing else is negative, a smaller gap tells.
    gap = np.diff(plain).max() if low >= 0 else high - low
    return [float(value) for value in distinct[distinct < min(0, low - gap)]] + found
