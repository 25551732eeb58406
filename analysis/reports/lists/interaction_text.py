"""One interaction in words: whether a covariate's slope differs, and by how much."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...lists.results import Results
from ..formats import Finding, Row, listing, quoted, sentences, upper_first
from .effect_text import EffectText, amount, level_name
from .labels import column_name, groups_name


@dataclass(frozen=True)
class Moderator:
    """What a slope may depend on, as the phrases that the sentences need."""

    past: str  # differed between the SZ group and the HC group
    verb: str  # differ between the SZ group and the HC group
    where: str  # in the SZ group
    step: str  # SZ − HC


@dataclass(frozen=True)
class InteractionText:
    """How a covariate's slopes differ by group, visit or another covariate, by parameter."""

    rows: dict[str, Row]
    results: Results

    @property
    def first(self) -> Row:
        return self.rows["lambda"]

    @property
    def _covariate(self) -> tuple[str, str]:
        """Its name, and its level if it is categorical."""
        is_by_group = self.first["kind"] == "slope_contrast"
        return _column_and_level(self.first["within" if is_by_group else "a"])

    @property
    def _moderator(self) -> Moderator:
        row = self.first
        if row["kind"] == "slope_contrast":
            a, b = groups_name(row["a"]), groups_name(row["b"])
            between = f"between {a} and {b}"
            step = f"{row['a']} − {row['b']}"
            return Moderator(f"differed {between}", f"differ {between}", f"in {a}", step)
        if row["kind"] == "interaction":
            b, level = _column_and_level(row["b"])
            where = f"where {b} was {level}" if level else f"at higher values of {b}"
            step = where if level else f"per unit of {b}"
            return Moderator(f"depended on {b}", f"depend on {b}", where, step)
        start = self.results.design.levels[0]
        a, b = (level_name(x, self.results) for x in (row["b"][: -len(f" − {start}")], start))
        between = f"between {a} and {b}"
        return Moderator(f"differed {between}", f"differ {between}", f"for {a}", row["b"])

    def _association(self, topics: str) -> str:
        name, level = self._covariate
        among = f"in {groups_name(self.first['group'])}, " if self.first["group"] else ""
        what = f"{name} being {level}" if level else name
        return upper_first(f"{among}the association of {what} with {topics}")

    def _claims(self) -> Iterator[str]:
        for name, row in self.rows.items():
            if row["standing"] == "clear":
                subject, way = self._association(self.results.measures[name].topic), self._moderator
                slope = "lower" if row["mean"] < 0 else "higher"
                yield f"{subject} {way.past}: the slope was {slope} {way.where}."

    def brief(self) -> Finding:
        """What was clear, and then the rest, with no numbers."""
        claim = sentences(*self._claims())
        if not (unclear := EffectText(self.rows, self.results).topics("unclear")):
            return Finding(claim, "")
        topics = listing(unclear, "or")
        if claim:
            return Finding(claim, f"This was not clear for {topics}.")
        return Finding(f"{self._association(topics)} did not clearly {self._moderator.verb}.", "")

    def finding(self) -> Finding:
        brief, (name, level) = self.brief(), self._covariate
        amounts = []
        for parameter, row in self.rows.items():
            measure = self.results.measures[parameter]
            linked = replace(measure, unit="", symbol=measure.linked_symbol, decimals=3)
            amounts.append(amount(row, linked, signed=True))
        unit = f"{name} being {level}" if level else f"one unit of {name}"
        return Finding(
            sentences(brief.answer, brief.detail),
            f"For {unit}, the difference in slopes ({self._moderator.step}) was "
            f"{listing(amounts)}.",
        )


def _column_and_level(label: str) -> tuple[str, str]:
    """The parts of a slope's label, such as 'sex[m]', for a sentence. A number has no level."""
    if found := re.fullmatch(r"([^\[]+)\[([^\]]*)\]", label):
        return column_name(found[1]), quoted(found[2])
    return column_name(label), ""
