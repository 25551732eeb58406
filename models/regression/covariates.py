"""Covariates as numbers, and the slopes that a formula gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...data.arrays import Floats, Integers
from ...data.errors import some
from ...data.people import FromPeople
from ...data.text import (
    blank_missing,
    mostly_numbers,
    natural_key,
    to_numbers,
    unclear_commas,
    unify,
)
from .formula import GROUP, Formula

MOST_LEVELS = 20
# A group was not measured if most of its people have no value, and fewer than this have one.
LEAST_MEASURED = 3


@dataclass(frozen=True)
class Covariate:
    """A number in SDs from its mean, or one level against the first.

    If some group does not have it, `centres` holds the mean of each group that does. It then says
    how people differ within those groups, and adjusts no difference between groups.
    """

    label: str
    column: str
    mean: float
    sd: float = 1.0
    level: str | None = None
    baseline: str | None = None
    centres: tuple[float | None, ...] = ()

    def is_in(self, group: int) -> bool:
        return not self.centres or self.centres[group] is not None


@dataclass(frozen=True)
class Slope:
    """A column of the design's matrix: the product of one or two covariates, in these `groups`.

    With a `level` of the visits, it is how much steeper the slope is there than at the first.
    """

    label: str
    factors: tuple[int, ...]
    groups: tuple[int, ...]
    level: int | None = None

    @property
    def is_interaction(self) -> bool:
        return len(self.factors) > 1 or self.level is not None


def unmeasured_groups(lists: FromPeople, name: str) -> list[str]:
    """The groups that do not have this covariate, as controls have no score for symptoms."""
    people = lists.table.assign(has=blank_missing(lists.variable(name)) != "")
    counts = people.groupby(["group", "subject"])["has"].any().groupby("group").agg(["sum", "size"])
    lacks = (counts["sum"] < LEAST_MEASURED) & (2 * counts["sum"] < counts["size"])
    return [] if lacks.all() else list(counts.index[lacks])


def encode(
    lists: FromPeople, name: str, is_categorical: bool, group: Integers, is_by_group: bool
) -> Iterator[tuple[Covariate, Floats]]:
    """Centred columns, so that the other parameters hold at the mean of the people's values.

    They are NaN in a group that does not have the covariate. One that is to have its own slope
    does not have it either, if its people are all alike in it.
    """
    text = unify(blank_missing(lists.variable(name)))
    counts = text.groupby(group).nunique()
    has = (text != "").groupby(group).all() & (
        (counts > 1) | (not is_by_group) | (counts.max() < 2)
    )
    used = has.to_numpy()[group]
    subjects = lists.table["subject"][used]
    weights = 1 / subjects.map(subjects.value_counts()).to_numpy()
    for covariate, known in _columns(text[used], subjects, weights, is_categorical):
        values = np.full(len(text), np.nan)
        values[used] = known
        centres = (
            float(np.average(known, weights=weights * (group[used] == g))) if is_there else None
            for g, is_there in enumerate(has)
        )
        yield replace(covariate, centres=() if has.all() else tuple(centres)), values


def _columns(
    text: pd.Series, subjects: pd.Series, weights: Floats, is_categorical: bool
) -> Iterator[tuple[Covariate, Floats]]:
    column = str(text.name)
    if text.nunique() < 2:
        raise SwirlError(f"The covariate '{column}' is {text.iloc[0]} for everyone. Leave it out.")
    if mostly_numbers(text) and not is_categorical:
        numbers = to_numbers(text)
        if (bad := numbers.isna()).any():
            found = (f"'{v}' for {s}" for s, v in zip(subjects[bad], text[bad], strict=True))
            raise SwirlError(
                f"The covariate '{column}' holds numbers, but also {some(found)}. Mend that, name "
                "it under --missing, or pass the column as --categorical."
            )
        if (unclear := unclear_commas(text)).any():
            raise SwirlError(
                f"'{text[unclear].iloc[0]}' in the covariate '{column}' may have a thousands or a "
                "decimal comma. Write it without."
            )
        mean = float(np.average(numbers, weights=weights))
        sd = float(np.sqrt(np.average((numbers - mean) ** 2, weights=weights))) or 1.0
        yield Covariate(column, column, mean, sd), (numbers.to_numpy() - mean) / sd
        return
    baseline, *others = sorted(text.unique(), key=natural_key)
    if len(others) >= MOST_LEVELS:
        raise SwirlError(
            f"The covariate '{column}' has {len(others) + 1} categories, and the limit is "
            f"{MOST_LEVELS}. Merge some, or write it as numbers."
        )
    for level in others:
        dummy = (text == level).to_numpy(dtype=float)
        share = float(np.average(dummy, weights=weights))
        yield Covariate(f"{column}[{level}]", column, share, 1.0, level, baseline), dummy - share


def slopes_of(
    covariates: Sequence[Covariate],
    formula: Formula,
    n_groups: int,
    within: str | None,
    levels: Sequence[str],
) -> Iterator[Slope]:
    """Each covariate's slope, then the formula's interactions. Any may be one for each group."""

    def term(label: str, names: list[str], *factors: int, level: int | None = None) -> list[Slope]:
        groups = tuple(g for g in range(n_groups) if all(covariates[k].is_in(g) for k in factors))
        if not groups:
            raise SwirlError(f"No group has both {' and '.join(names)}. Leave out {label}.")
        sets = [(g,) for g in groups] if formula.has(GROUP, *names) else [groups]
        return [Slope(label, factors, members, level) for members in sets]

    for k, one in enumerate(covariates):
        yield from term(one.label, [one.column], k)
    for (j, first), (k, second) in combinations(enumerate(covariates), 2):
        if first.column != second.column and formula.has(first.column, second.column):
            yield from term(f"{first.label}:{second.label}", [first.column, second.column], j, k)
    for k, one in enumerate(covariates):
        if not (within and formula.has(one.column, within)):
            continue
        for level in range(1, len(levels)):
            label = f"{one.label}:{within}[{levels[level]}]"
            yield from term(label, [one.column, within], k, level=level)
