"""One question's answer in words, from the same rows that the tables show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import ClassVar

from ....models import Parameter
from ...lists.outcomes import OF_SCORES
from ...lists.results import Results
from ..formats import Finding, Row, listing, number, quoted, rows_of, sentences, upper_first
from ..names import category_name, group_name, groups_name
from .wording import adjusted_for, amount, column, level_name, over_levels, short_amount


class Detail(IntEnum):
    """How much follows the bold sentence."""

    BOLD = 0
    CLEAR = 1  # The clear amounts
    WORDS = 2  # What was not clear too
    FIRST = 3  # The first outcome's amounts too
    ALL = 4  # Every amount, with its probability of direction


@dataclass(frozen=True)
class Statement:
    """A subclass has the sentences for one kind of comparison."""

    rows: list[Row]
    results: Results
    noun: ClassVar[str] = "difference in"

    @property
    def first(self) -> Row:
        return self.rows[0]

    @property
    def clear(self) -> list[Row]:
        return [row for row in self.rows if row["standing"] == "clear"]

    def claim(self, detail: Detail) -> str:
        raise NotImplementedError

    def denial(self, topics: str) -> str:
        raise NotImplementedError

    @property
    def subject(self) -> str:
        """Of the sentence that gives the amounts."""
        return f"The difference ({self.first['a']} − {self.first['b']})"

    def places(self, rows: list[Row]) -> str:
        """Where these rows of one outcome hold, as ' for animals'."""
        return ""

    def measure(self, row: Row) -> Parameter:
        return self.results.outcomes[row["parameter"]]

    def topics(self, rows: Iterable[Row], word: str = "or") -> str:
        return listing(dict.fromkeys(self.measure(row).topic for row in rows), word)

    @property
    def signs(self) -> str:
        """'shorter lists and more repeats for animals, and longer lists for foods'."""
        by_sign: dict[str, list[Row]] = {}
        for row in self.clear:
            measure = self.measure(row)
            by_sign.setdefault(measure.less if row["mean"] < 0 else measure.more, []).append(row)
        by_place: dict[str, list[str]] = {}
        for sign, rows in by_sign.items():
            by_place.setdefault(self.places(rows), []).append(sign)
        # Those with no place come last, or another's would seem to be theirs too.
        places = sorted(by_place, key=lambda place: not place)
        return ", and ".join(f"{listing(by_place[place])}{place}" for place in places)

    def finding(self, detail: Detail) -> Finding:
        unclear, rest = [row for row in self.rows if row["standing"] != "clear"], ""
        answer = self.claim(detail) if self.clear else self.denial(self.topics(unclear))
        if self.clear and unclear and detail >= Detail.WORDS:
            rest = f"There was no clear {self.noun} {self.topics(unclear)}."
            if {row["parameter"] for row in self.clear} & {row["parameter"] for row in unclear}:
                rest = f"No other {self.noun} a primary outcome was clear."
        return Finding(upper_first(answer), sentences(self._amounts(detail), rest))

    def _amounts(self, detail: Detail) -> str:
        rows = self.rows if detail == Detail.ALL else self.clear * (detail >= Detail.CLEAR)
        if detail == Detail.FIRST:
            # The count says what list length would, and in every task.
            names = [row["parameter"] for row in self.rows]
            first = "correct" if names[0] == "lambda" and "correct" in names else names[0]
            rows = [row for row in self.rows if row in rows or row["parameter"] == first]
        texts = [
            amount(row, self.measure(row), signed=True)
            if detail == Detail.ALL
            else short_amount(row, self.measure(row))
            for row in rows
        ]
        texts = [text + self.places([row]) for text, row in zip(texts, rows, strict=True)]
        return f"{self.subject} was {listing(texts)}." if rows else ""

    def _for_tasks(self, rows: list[Row], key: str = "category") -> str:
        if not (names := list(dict.fromkeys(row[key] for row in rows if row[key]))):
            return ""
        if key == "category" and names == list(self.results.design.levels):
            return " in both tasks" if len(names) == 2 else " in every task"
        return f" for {listing(map(category_name, names))}"


class Groups(Statement):
    """One group against the reference, in each task if there are several."""

    def places(self, rows: list[Row]) -> str:
        return self._for_tasks(rows)

    @property
    def _conditions(self) -> str:
        results = self.results
        parts = [] if results.design.compares_tasks else [over_levels(results).removeprefix(", ")]
        parts += [f"adjusted for {names}"] if (names := self._adjusted_for) else []
        return f" ({'; '.join(parts)})" if (parts := list(filter(None, parts))) else ""

    @property
    def _adjusted_for(self) -> str:
        return adjusted_for(self.results)

    def claim(self, detail: Detail) -> str:
        a, b = group_name(self.first["a"]), group_name(self.first["b"])
        if any(row["category"] for row in self.clear):
            return f"compared with {b}, {a} had {self.signs}{self._conditions}."
        return f"{a} had {self.signs} than {b}{self._conditions}."

    def denial(self, topics: str) -> str:
        a, b = group_name(self.first["a"]), group_name(self.first["b"])
        tasks = len({row["category"] for row in self.rows} - {""})
        where = {0: "", 1: self.places(self.rows), 2: " in either task"}.get(tasks, " in any task")
        return f"{a} and {b} did not clearly differ in {topics}{where}{self._conditions}."

    def finding(self, detail: Detail) -> Finding:
        found = super().finding(detail)
        wanted = {(row["parameter"], row["category"], row["a"]) for row in self.rows}
        table = rows_of(self.results["unadjusted"])
        rows = [row for row in table if (row["parameter"], row["category"], row["a"]) in wanted]
        rows.sort(key=lambda row: self.results.primary.index(row["parameter"]))
        plain = _Unadjusted(rows, self.results)
        of_model = replace(self, rows=[r for r in self.rows if r["parameter"] not in OF_SCORES])
        if not rows or plain.signs == of_model.signs:
            return found
        other = plain.finding(detail if detail >= Detail.CLEAR else Detail.BOLD)
        answer = f"Without adjustment, {other.answer[0].lower()}{other.answer[1:]}"
        return Finding(sentences(found.answer, answer), sentences(found.detail, other.detail))


class _Unadjusted(Groups):
    subject, _adjusted_for = "The unadjusted difference", ""

    def finding(self, detail: Detail) -> Finding:
        return Finding(Statement.finding(self, detail).answer, self._amounts(detail))


class TaskChanges(Statement):
    """Each task against the first, over everyone."""

    @property
    def subject(self) -> str:
        return f"The difference from {category_name(self.first['b'])}"

    def places(self, rows: list[Row]) -> str:
        return self._for_tasks(rows, "a") if len(self.results.design.levels) > 2 else ""

    def claim(self, detail: Detail) -> str:
        a, b = (category_name(self.first[side]) for side in "ab")
        if len(self.results.design.levels) > 2:
            return f"compared with {b}, participants had {self.signs}."
        return f"participants had {self.signs} for {a} than for {b}."

    def denial(self, topics: str) -> str:
        a, b = (category_name(self.first[side]) for side in "ab")
        a = "any other task" if len(self.results.design.levels) > 2 else a
        return f"there was no clear difference between {b} and {a} in {topics}."


class Visits(Statement):
    """One group's changes from the baseline."""

    subject, noun = "The change", "change in"

    def places(self, rows: list[Row]) -> str:
        several = len(self.results.design.levels) > 2
        return f" at {listing(quoted(row['a']) for row in rows)}" if several else ""

    @property
    def _opening(self) -> str:
        to = "" if self.places(self.rows) else f" to {quoted(self.first['a'])}"
        who = group_name(self.first["within"]) if len(self.results.groups) > 1 else "participants"
        return f"from {quoted(self.first['b'])}{to}, {who}"

    def claim(self, detail: Detail) -> str:
        return f"{self._opening} changed to {self.signs}."

    def denial(self, topics: str) -> str:
        return f"{self._opening} did not clearly change in {topics}."


class Gaps(Statement):
    """Whether one group's difference from the reference depends on the task or visit."""

    subject, noun = "The interaction", "interaction in"

    @property
    def _start(self) -> str:
        return self.results.design.levels[self.results.starts[1]]

    def _level(self, row: Row) -> str:
        return str(row["within"]).removesuffix(f" − {self._start}")

    def places(self, rows: list[Row]) -> str:
        if len(self.results.design.levels) == 2:
            return ""
        word = "for" if self.results.design.compares_tasks else "at"
        return f" {word} {listing(level_name(self._level(row), self.results) for row in rows)}"

    def _value(self, row: Row, **keys: str) -> str:
        table = rows_of(self.results["effects"])
        wanted = keys | {"parameter": row["parameter"]}
        own = next(x for x in table if all(x[key] == value for key, value in wanted.items()))
        return number(own["mean"], self.measure(row).decimals, signed=True)

    def _parts(self, rows: list[Row]) -> str:
        """The two amounts whose difference each of one outcome's rows is."""
        first, levels = rows[0], [self._level(row) for row in rows]
        if self.results.design.compares_tasks:
            pair = {"kind": "contrast", "a": first["a"], "b": first["b"]}
            start, *others = (
                f"{self._value(first, **pair, category=task)} for {category_name(task)}"
                for task in (self._start, *levels)
            )
            return f"{start} but {listing(others)}"
        return listing(
            " against ".join(
                self._value(first, kind="change", a=level, within=first[side]) for side in "ab"
            )
            + self.places([row])
            for row, level in zip(rows, levels, strict=True)
        )

    def _frames(self, topics: str) -> tuple[str, str]:
        pair = f"{group_name(self.first['a'])} and {group_name(self.first['b'])}"
        start, several = level_name(self._start, self.results), bool(self.places(self.rows))
        if self.results.design.compares_tasks:
            gap = f"the difference between {pair}{topics}"
            each = f" (comparing each with {start})" if several else ""
            return f"{gap} depended on the task", f"{gap} did not clearly depend on the task{each}"
        to = "" if several else f" to {quoted(self._level(self.first))}"
        change = f"the change{topics} from {start}{to}"
        return (
            f"{change} differed between {pair}",
            f"{change} did not clearly differ between {pair}",
        )

    def claim(self, detail: Detail) -> str:
        if detail < Detail.CLEAR:
            return f"{self._frames(' in ' + self.topics(self.clear, 'and'))[0]}."
        names = dict.fromkeys(row["parameter"] for row in self.clear)
        each = ([row for row in self.clear if row["parameter"] == name] for name in names)
        parts = (f"in {self.topics(rows)} it was {self._parts(rows)}" for rows in each)
        return f"{self._frames('')[0]}: {'; '.join(parts)}."

    def denial(self, topics: str) -> str:
        return f"{self._frames(f' in {topics}')[1]}."


class Slopes(Statement):
    """What goes with one covariate, or one level of it, by the model and by the classic scores."""

    noun = "association with"

    @property
    def _is_numeric(self) -> bool:
        covariates = self.results.design.covariates
        return any(c.column == self.first["within"] and c.level is None for c in covariates)

    @property
    def _is_of_one_set(self) -> bool:
        return len({row["group"] for row in self.rows}) == 1

    @property
    def subject(self) -> str:
        return "The association" if self._is_numeric else "The difference"

    def measure(self, row: Row) -> Parameter:
        own = super().measure(row)
        step = " per SD" if self._is_numeric else ""
        return replace(own, unit=f"{own.unit or f'in {own.symbol}'}{step}")

    def places(self, rows: list[Row]) -> str:
        if self._is_of_one_set:
            return self._for_tasks(rows)
        groups = dict.fromkeys(row["group"] for row in rows)
        each = (
            self._for_tasks([row for row in rows if row["group"] == group])
            + (f" in {groups_name(group)}" if group else "")
            for group in groups
        )
        return " and".join(each)

    def _sentence(self, clause: str) -> str:
        has_group = self._is_of_one_set and self.first["group"]
        of_model = [row for row in self.rows if row["parameter"] not in OF_SCORES]
        names = adjusted_for(self.results, of_model[0]) if of_model else ""
        only = "" if len(of_model) == len(self.rows) else " in the model"
        among = f"among {groups_name(self.first['group'])}, " if has_group else ""
        return f"{among}{clause}{f' (adjusted{only} for {names})' if names else ''}."

    def claim(self, detail: Detail) -> str:
        name = column(self.first["within"], self.results)
        if not self._is_numeric:
            where = f"{name} was {quoted(self.first['a'])} rather than {quoted(self.first['b'])}"
            return self._sentence(f"where {where}, people had {self.signs}")
        higher = "a higher value of" if name.startswith("the variable") else "higher"
        return self._sentence(f"{higher} {name} went with {self.signs}")

    def denial(self, topics: str) -> str:
        name = column(self.first["within"], self.results)
        if not self._is_numeric:
            name += f" being {quoted(self.first['a'])} rather than {quoted(self.first['b'])}"
        return self._sentence(f"there was no clear association of {name} with {topics}")


class SlopeDifferences(Statement):
    """Whether a covariate's slope depends on the group, the visit or another covariate."""

    subject, noun = "For one unit, the difference in slopes", "interaction for"

    def measure(self, row: Row) -> Parameter:
        own = super().measure(row)
        return replace(own, unit="", symbol=own.linked_symbol, decimals=3)

    def _named(self, label: str) -> tuple[str, str]:
        """The parts of a slope's label, such as 'sex[m]'. A number has no level."""
        found = re.fullmatch(r"([^\[]+)\[([^\]]*)\]", label)
        return column(found[1] if found else label, self.results), quoted(found[2]) if found else ""

    @property
    def _moderator(self) -> tuple[str, str, str]:
        """'differed between A and B', 'differ between A and B' and 'in A'."""
        row = self.first
        if row["kind"] == "interaction":
            b, level = self._named(row["b"])
            where = f"where {b} was {level}" if level else f"at higher values of {b}"
            return f"depended on {b}", f"depend on {b}", where
        a, b, word = groups_name(row["a"]), groups_name(row["b"]), "in"
        if row["kind"] == "slope_change":
            start, word = self.results.design.levels[0], "for"
            a, b = (level_name(x, self.results) for x in (row["b"][: -len(f" − {start}")], start))
        return f"differed between {a} and {b}", f"differ between {a} and {b}", f"{word} {a}"

    def _association(self, topics: str) -> str:
        row = self.first
        name, level = self._named(row["within" if row["kind"] == "slope_contrast" else "a"])
        among = f"in {groups_name(row['group'])}, " if row["group"] else ""
        return f"{among}the association of {name}{f' being {level}' if level else ''} with {topics}"

    def claim(self, detail: Detail) -> str:
        differed, _, where = self._moderator
        return " ".join(
            f"{upper_first(self._association(self.topics([row])))} {differed}: the slope was "
            f"{'lower' if row['mean'] < 0 else 'higher'} {where}."
            for row in self.clear
        )

    def denial(self, topics: str) -> str:
        return f"{self._association(topics)} did not clearly {self._moderator[1]}."
