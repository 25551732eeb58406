"""One effect in words: what may be claimed of it, and how large it was."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from ....models import Parameter
from ...intervals import is_clear
from ...lists.effects import stated
from ...lists.results import Results
from ..formats import (
    Finding,
    Row,
    bounds,
    listing,
    number,
    percent,
    quoted,
    rows_of,
    sentences,
    upper_first,
)
from .labels import PLAIN_COLUMNS, category_name, column_name, group_name, groups_name

# The measures whose unadjusted differences the findings give.
COUNTED = ("lambda", "repeats_at_length")


@dataclass(frozen=True)
class EffectText:
    """`rows` are the effect's, by parameter. `adjusted_for` is what `adjusted_for` gave for it."""

    rows: dict[str, Row]
    results: Results
    adjusted_for: str = ""

    @property
    def first(self) -> Row:
        return next(iter(self.rows.values()))

    def topics(self, *standings: str) -> list[str]:
        return [self.results.measures[name].topic for name in self._with(*standings)]

    def _with(self, *standings: str) -> list[str]:
        """The parameters that are stated and have these standings, or any."""
        return [
            n for n in stated(self.rows) if not standings or self.rows[n]["standing"] in standings
        ]

    def _signs(self, standing: str) -> list[str]:
        return [_sign(self.rows[name], self.results) for name in self._with(standing)]

    @property
    def claim(self) -> str:
        """The sentence on what was clear, if anything was."""
        if not (signs := self._signs("clear")):
            return ""
        return f"{upper_first(self._frames(listing(signs))[0])}{self._conditions}."

    def denial(self, topics: str) -> str:
        return f"{upper_first(self._frames(topics)[1])}{self._conditions}."

    def also_unclear(self, topics: list[str]) -> str:
        """The sentence that follows a claim."""
        what = "association with" if self.first["kind"] == "slope" else "difference in"
        return f"There was no clear {what} {listing(topics, 'or')}." if topics else ""

    def finding(self) -> Finding:
        unclear = self.topics("unclear")
        if self.claim:
            answer = sentences(self.claim, self.also_unclear(unclear))
        else:
            answer = self.denial(listing(unclear, "or")) if unclear else ""
        detail = f"{self._difference} was {_amounts(self.rows.values(), self.results)}."
        return Finding(answer, detail)

    def unadjusted(self) -> Finding:
        """What to add to an adjusted contrast's answer and detail."""
        if not (rows := self._unadjusted_rows):
            return Finding("", "")
        topics = listing((self.results.measures[row["parameter"]].topic for row in rows), "or")
        said = f"there was no clear difference in {topics}"
        if self._unadjusted_signs:
            said = f"{group_name(self.first['a'])} had {listing(self._unadjusted_signs)}"
        detail = f"The unadjusted difference was {_amounts(rows, self.results)}."
        return Finding(f"Without adjustment, {said}.", detail)

    @property
    def depends_on_adjustment(self) -> bool:
        counted = replace(
            self, rows={name: self.rows[name] for name in COUNTED if name in self.rows}
        )
        return bool(self._unadjusted_rows) and self._unadjusted_signs != counted._signs("clear")

    @property
    def _unadjusted_rows(self) -> list[Row]:
        table = self.results.supported(self.results.unadjusted)
        is_own = (table["a"] == self.first["a"]) & table["parameter"].isin(COUNTED)
        return rows_of(table[is_own]) if self.first["kind"] == "contrast" else []

    @property
    def _unadjusted_signs(self) -> list[str]:
        return [_sign(row, self.results) for row in self._unadjusted_rows if is_clear(row)]

    @property
    def _conditions(self) -> str:
        parts = []
        if self.first["kind"] == "contrast" and self.results.design.levels:
            parts.append(over_levels(self.results).removeprefix(", "))
        if self.adjusted_for:
            parts.append(f"adjusted for {self.adjusted_for}")
        return f" ({'; '.join(parts)})" if parts else ""

    @property
    def _is_numeric(self) -> bool:
        covariates = self.results.design.covariates
        return any(c.column == self.first["within"] and c.level is None for c in covariates)

    def _frames(self, what: str) -> tuple[str, str]:
        """Two clauses: that there was `what`, and that there was no clear effect on `what`."""
        row, design = self.first, self.results.design
        a, b, within = row["a"], row["b"], row["within"]
        if row["kind"] == "contrast":
            a, b = group_name(a), group_name(b)
            return f"{a} had {what} than {b}", f"{a} and {b} did not clearly differ in {what}"
        if row["kind"] == "change":
            who = group_name(within) if len(design.groups) > 1 else "participants"
            a, b = level_name(a, self.results), level_name(b, self.results)
            if design.compares_tasks:
                return (
                    f"{who} had {what} for {a} than for {b}",
                    f"{who} showed no clear difference between {a} and {b} in {what}",
                )
            return (
                f"from {b} to {a}, {who} changed to {what}",
                f"from {b} to {a}, {who} did not clearly change in {what}",
            )
        if row["kind"] == "change_contrast":
            a, b, start = group_name(a), group_name(b), design.levels[self.results.starts[1]]
            ends = (level_name(x, self.results) for x in (start, within[: -len(f" − {start}")]))
            step = "from {} to {}".format(*ends)
            gap = "the gap between tasks" if design.compares_tasks else "the change"
            return (
                f"{gap} differed between groups: {step}, {a} moved towards {what}, relative to {b}",
                f"{gap}, {step}, did not clearly differ between {a} and {b} in {what}",
            )
        column = column_name(within)
        among = f"in {groups_name(row['group'])}, " if row["group"] else ""
        no = f"{among}{column} was not clearly associated with {what}"
        if not self._is_numeric:
            where = f"where {column} was {quoted(a)} rather than {quoted(b)}"
            return f"{among}{where}, people had {what}", no
        higher = "higher" if within.lower() in PLAIN_COLUMNS else "a higher value of"
        return f"{among}{higher} {column} was associated with {what}", no

    @property
    def _difference(self) -> str:
        """The subject of the sentence that gives the amounts."""
        row, noun = self.first, "adjusted difference" if self.adjusted_for else "difference"
        if row["kind"] == "slope" and self._is_numeric:
            step = f"one SD in {column_name(row['within'])} (from {row['b']} to {row['a']})"
            return f"For an increase of {step}, the {noun}"
        if row["kind"] == "change_contrast":
            noun += " in that gap" if self.results.design.compares_tasks else " in that change"
        return f"The {noun} ({row['a']} − {row['b']})"


def adjusted_for(results: Results, row: Row | None = None) -> str:
    """'age and sex', or nothing. A slope is adjusted for the group and the other covariates."""
    design, names = results.design, results.design.adjusted_for
    if row is not None and row["kind"] == "slope":
        groups = next(s.groups for s in design.slopes if design.among(s.groups) == row["group"])
        names = ["group"] if len(groups) > 1 else []
        others = (c for c in design.covariates if any(map(c.is_in, groups)))
        names += dict.fromkeys(c.column for c in others if c.column != row["within"])
    return listing(map(column_name, names)) if names else ""


def adjusted(results: Results) -> str:
    """', adjusted for age and sex', or nothing."""
    return f", adjusted for {names}" if (names := adjusted_for(results)) else ""


def level_name(level: str, results: Results) -> str:
    """A task is a word, as 'animals' is. A visit is a label, as 'pre' is."""
    return category_name(level) if results.design.compares_tasks else quoted(level)


def over_levels(results: Results) -> str:
    levels = [level_name(level, results) for level in results.design.levels]
    return f", averaged over {listing(levels)}" if levels else ""


def amount(row: Row, measure: Parameter, *, signed: bool) -> str:
    value = number(row["mean"], measure.decimals, signed=signed)
    text = f"{value} {measure.unit}"
    if not measure.unit:
        text = f"{value} in {measure.symbol}" if signed else f"{measure.symbol} = {value}"
    if pd.isna(row["lower"]):
        return text
    direction = f", pd\u00a0{_equals(percent(row['p_direction']))}" if signed else ""
    return f"{text} (95%\u00a0CrI\u00a0{bounds(row, measure.decimals)}{direction})"


def _amounts(rows: Iterable[Row], results: Results) -> str:
    return listing(amount(row, results.measures[row["parameter"]], signed=True) for row in rows)


def _equals(text: str) -> str:
    return text if text.startswith((">", "<")) else f"=\u00a0{text}"


def _sign(row: Row, results: Results) -> str:
    measure = results.measures[row["parameter"]]
    return measure.less if row["mean"] < 0 else measure.more
