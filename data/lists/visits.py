"""The order of visits: as the user stated it, or by what their names mean, or as in the file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property
from itertools import combinations, pairwise
from typing import Any

import pandas as pd

from ..errors import SwirlError, some
from ..text import blank_missing, normalise_word, unify
from .dataset import Lists

# Stages of a study, in order. Placebo, which others are compared with, stands with the baseline.
STAGES = (
    "screening|sc",
    "baseline|bl|pre ?(test|treatment|op)?|before|placebo",
    "during|mid",
    "post ?(test|treatment|op)?|after",
    "follow ?up|fu",
)
BASELINE = 1
# Numbers that may not be what they seem: T-2, or a date as 281124 or 24-11-28.
DOUBTFUL = re.compile(r"^[a-z]-\d|\d{6}|^\d\d?\W\d\d?\W\d\d$|\b(before|pre|prior)\W+\w")
NUMBER = re.compile(r"(?:(?<!\S)[-−])?\d+(?:[.,](?:\d|25|75)(?!\d))?")
BACKWARDS = re.compile(r"\b(before|pre|prior|ago)\b")
# Clinical shorthand. To a parser of dates, "m" is a minute, and "v" or "t" is Finnish.
UNITS = {"h": "hour", "d": "day", "w": "week", "m": "month", "y": "year"}
UNITS |= {"mth": "month", "mths": "month", "mos": "month", "wks": "week", "yrs": "year"}
EPOCH = datetime(2000, 1, 1)


class UnclearOrderError(SwirlError):
    """Neither the visits' names nor the file says which came first."""


class VisitOrder:
    """Which of two visits came first.

    `visits` names each list's, in the order of the file, and `owners` says whose list it is.
    `usual` is an order to follow where the names do not settle it, as a reference's is.
    """

    def __init__(
        self,
        visits: Sequence[str],
        owners: Sequence[object] = (),
        stated: Sequence[str] = (),
        usual: Sequence[str] = (),
    ) -> None:
        self._visits, self._owners = visits, owners
        self._stated, self._usual = _places(stated), _places(usual)

    @classmethod
    def of(
        cls, lists: Lists, visits: pd.Series, stated: Sequence[str] = (), usual: Sequence[str] = ()
    ) -> "VisitOrder":
        owners = zip(lists.table["subject"], lists.table["category"], strict=True)
        stated = stated or lists.orders.get(str(visits.name), ())
        return cls(list(visits), list(owners), stated, usual)

    def sorted(self, names: Iterable[str]) -> list[str]:
        earlier = dict.fromkeys(names, 0)
        for a, b in combinations(earlier, 2):
            if (is_before := self._is_before(a, b)) is not None:
                earlier[b if is_before else a] += 1
        ordered = sorted(earlier, key=earlier.__getitem__)
        for a, b in pairwise(ordered):
            if earlier[a] == earlier[b] or not self._is_before(a, b):
                raise UnclearOrderError(
                    f"It is not clear whether '{a}' or '{b}' comes first, from their names or from "
                    "the order of the lists. Name them all, first to last, as in "
                    f'--order "{",".join(earlier)}".'
                )
        return ordered

    def _is_before(self, a: str, b: str) -> bool | None:
        first, second = normalise_word(a), normalise_word(b)
        if first in self._stated and second in self._stated:
            return self._stated[first] < self._stated[second]
        by_meaning, is_certain = self._by_meaning(first, second)
        if by_meaning is not None and is_certain:
            return by_meaning
        if first in self._usual and second in self._usual:
            return self._usual[first] < self._usual[second]
        rows = self._rows[a], self._rows[b]
        by_file = _agreed(rows[0][who] < rows[1][who] for who in rows[0].keys() & rows[1].keys())
        return _agreed(verdict for verdict in (by_meaning, by_file) if verdict is not None)

    def _by_meaning(self, a: str, b: str) -> tuple[bool | None, bool]:
        """Whether `a` is the earlier, and whether that stands even against the file's order."""
        stages = _stage(a), _stage(b)
        if None not in stages:
            return _less(*stages), True
        numbers, is_plain = (_numbers(a), _numbers(b)), not any(map(DOUBTFUL.search, (a, b)))
        is_alike = NUMBER.sub("#", a) == NUMBER.sub("#", b)
        if is_alike and len(numbers[0]) == 1 and not BACKWARDS.search(a):
            return _less(*numbers), is_plain
        if _date(a, "DMY") and _date(b, "DMY"):
            each = ((_date(a, order), _date(b, order)) for order in self._date_orders)
            return _agreed(x < y for x, y in each if x and y), is_plain
        if (by_days := _less(_days(a), _days(b))) is not None:
            # Beside hours, m may be minutes.
            return by_days, is_plain and not re.search(r"\d ?h\b", f"{a} {b}")
        if is_alike:
            return _agreed(x < y for x, y in zip(*numbers, strict=True) if x != y), is_plain
        starts = [stage is not None and stage <= BASELINE for stage in stages]
        if any(starts):
            return starts[0], is_plain and (any(numbers) or "placebo" in (a, b))
        return _less(b == "control", a == "control"), False

    @cached_property
    def _date_orders(self) -> list[str]:
        """Day or month first, unless some date, such as 28/11/2024, rules one out."""
        names = set(map(normalise_word, set(self._visits)))
        starts = {name: int(x[1]) for name in names if (x := re.match(r"(\d\d?)\W\d\d?\W\d", name))}
        return [
            order
            for order, part in [("DMY", "day"), ("MDY", "month")]
            if all(getattr(_date(name, order), part, n) == n for name, n in starts.items())
        ]

    @cached_property
    def _rows(self) -> dict[str, dict[object, int]]:
        """For each visit, where each owner's first list is."""
        found: dict[str, dict[object, int]] = {}
        for row, (visit, owner) in enumerate(zip(self._visits, self._owners, strict=True)):
            found.setdefault(visit, {}).setdefault(owner, row)
        return found


def in_time(levels: Sequence[str]) -> list[str]:
    """By their meaning, or as they are if that does not settle it."""
    try:
        return VisitOrder(levels, usual=levels).sorted(levels)
    except UnclearOrderError:
        return list(levels)


def levels_of(lists: Lists, column: str) -> list[str]:
    """The values of a column of visits or conditions, first to last."""
    visits = unify(lists.variable(column))
    names, settled = (
        visits[blank_missing(visits) != ""].unique(),
        lists.levels.get(str(visits.name), ()),
    )
    return VisitOrder.of(lists, visits, stated=settled).sorted(names)


def with_levels(lists: Lists, column: str, levels: Sequence[str]) -> Lists:
    """With a column's order settled, so that a saved fit's draws stay with their visits."""
    name = str(lists.variable(column).name)
    if lists.levels.get(name) == tuple(levels):
        return lists
    return replace(lists, levels={**lists.levels, name: tuple(levels)})


def starting_from(lists: Lists, column: str, baseline: str) -> Lists:
    """Conditions that come in no one order need none, once the user has named their baseline."""
    try:
        levels_of(lists, column)
    except UnclearOrderError:
        usual = dict.fromkeys(map(normalise_word, [baseline, *lists.variable(column)]))
        return with_levels(lists, column, list(usual))
    return lists


def with_stated_order(lists: Lists, order: Sequence[str], within: str | None) -> Lists:
    """The order holds for `within`, or else for any column whose values it names."""
    stated, lacking = _places(order), {}
    if len(stated) < len(order):
        raise SwirlError("--order names a visit twice.")
    for column in [within] if within else lists.variables.columns:
        values = [value for value in blank_missing(lists.variable(column)).unique() if value]
        lacking[column] = [value for value in values if normalise_word(value) not in stated]
        if values and not lacking[column]:
            name = str(lists.variable(column).name)
            lists = replace(lists, orders={**lists.orders, name: tuple(order)})
    if not lists.orders:
        cause = f"lacks {some(map(repr, lacking[within]))}" if within else "fits no column"
        raise SwirlError(f"--order must name every visit in {lists.log.source}, and it {cause}.")
    return lists


def visit_numbers(lists: Lists, within: str | None = None, usual: Sequence[str] = ()) -> pd.Series:
    """Each list's number among its person's lists of that category, from 1."""
    table, column = lists.table, within or next(iter(lists.orders), None)
    visits = unify(lists.variable(column) if column else table["trial"])
    in_order = cache(VisitOrder.of(lists, visits, usual=usual).sorted)
    numbers = pd.Series(1, table.index)
    has_several = table.duplicated(["subject", "category"], keep=False)
    for _, own in visits[has_several].groupby([table["subject"], table["category"]]):
        try:
            names = in_order(tuple(own.unique()))
        except UnclearOrderError:
            if column:
                raise
            # Nobody said that these are visits. They may be forms, which people took in turn.
            names = VisitOrder(list(own), [0] * len(own)).sorted(own.unique())
        places = own.map(names.index)
        numbers[own.index] = places.rank(method="first").astype(int)
    return numbers


def _places(names: Sequence[str]) -> dict[str, int]:
    return {normalise_word(name): place for place, name in enumerate(names)}


def _agreed(verdicts: Iterable[bool]) -> bool | None:
    found = set(verdicts)
    return found.pop() if len(found) == 1 else None


def _numbers(name: str) -> list[float]:
    return [float(x.replace(",", ".").replace("−", "-")) for x in NUMBER.findall(name)]


def _less(a: Any, b: Any) -> bool | None:
    return None if a is None or b is None or a == b else bool(a < b)


def _stage(name: str) -> int | None:
    plain = re.sub(r"\W+", " ", name)
    return next((k for k, stage in enumerate(STAGES) if re.fullmatch(stage, plain)), None)


@cache
def _date(name: str, order: str) -> datetime | None:
    if not re.search(r"\d{4}|\d\W+\w+\W+\d", name):
        return None
    import dateparser

    date: datetime | None = dateparser.parse(
        name,
        settings={
            "PARSERS": ["absolute-time"],
            "REQUIRE_PARTS": ["month", "year"],
            "DATE_ORDER": "YMD" if re.match(r"\d{4}", name) else order,
            "RELATIVE_BASE": EPOCH,
            "RETURN_AS_TIMEZONE_AWARE": False,
        },
    )
    return date


@cache
def _days(name: str) -> float | None:
    """Days from the baseline: '6 months', '1,5 Jahre', 'week 12', 'M18' or '2 weeks before'."""
    amounts = _numbers(name)
    if not amounts:
        is_spelt_out = re.fullmatch(r"\w+ (day|week|month|year)s?", name)
        return _days_in(name) if is_spelt_out else 0 if _stage(name) == BASELINE else None
    between = [re.findall(r"[^\W\d]+", text) for text in NUMBER.split(name)]
    after, before = [words[:1] for words in between[1:]], [words[-1:] for words in between[:-1]]
    for side in (after, before):
        units = [_days_in(f"1 {UNITS.get(x[0], x[0])}") if x else None for x in side]
        if any(units) and not re.match(r"[a-z]-\d", name):
            days = sum(amount * (unit or 0) for amount, unit in zip(amounts, units, strict=True))
            # 'week 12 pre-dose' is in week 12.
            return -abs(days) if side is after and BACKWARDS.search(name) else days
    return None


@cache
def _days_in(duration: str) -> float | None:
    if re.fullmatch(r"1 [a-z]", duration):
        return None
    import dateparser

    start: datetime | None = dateparser.parse(
        duration, settings={"PARSERS": ["relative-time"], "RELATIVE_BASE": EPOCH}
    )
    if start is None:
        return None
    # Calendar months differ in length, and twelve of them must make a year.
    months = 12 * (EPOCH.year - start.year) + EPOCH.month - start.month
    is_whole = months > 0 and start.day == EPOCH.day
    return months * 365.25 / 12 if is_whole else (EPOCH - start).total_seconds() / 86400
