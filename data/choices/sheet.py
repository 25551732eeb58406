"""A table of answers: its columns, and what their cells mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ..errors import first_marked, some
from ..log import ReadingMessages
from ..tables import Table
from ..text import map_distinct, name_key, normalise_word, tidy, to_numbers, unify
from .poles import Poles

EMPTY = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "null"})


def _meanings(plus: str, minus: str, zero: str = "") -> dict[str, int]:
    words = [(plus, 1), (minus, -1), (zero, 0)]
    return {w: sign for text, sign in words for w in text.split(",")} | dict.fromkeys(EMPTY, 0)


LABELS = _meanings("positive,pos,+,1,+1,yes,y,true,good", "negative,neg,-,-1,0,no,n,false,bad")
DIRECTIONS = _meanings(
    "positive,most positive,pos,best,most,max,highest,+,1,+1",
    "negative,most negative,neg,worst,least,min,lowest,-,-1",
)
MARKS = _meanings("1,+1,yes,y,true,x,best,most", "-1,worst,least", "0,no,n,false")


def code_of(cell: str) -> str:
    code = re.sub(r"(?<=\d)[.,]0+$", "", normalise_word(cell)).replace("−", "-")
    return "" if code in EMPTY else code


def item_of(cell: str) -> str:
    return tidy(cell).lower()


@dataclass
class Sheet:
    """The rows under the header. `shown` and `ranked` are the columns Item1… and Rank1….

    `given` holds the roles that the user named or turned off, which nothing may overrule.
    """

    table: Table
    body: pd.DataFrame
    captions: dict[str, str]
    given: frozenset[str]
    header_rows: list[int]
    roles: dict[str, str] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    ranked: list[str] = field(default_factory=list)
    turned_off: list[str] = field(default_factory=list)
    # Columns that a layout reads besides those above.
    used: list[str] = field(default_factory=list)
    # Unclaimed columns with one value for each annotator, which a formula may name.
    of_annotators: list[str] = field(default_factory=list)
    # In the wide layout, the column of each attribute for each item.
    varying: dict[str, dict[str, str]] = field(default_factory=dict)
    poles: Poles = field(default_factory=Poles)

    def free(self) -> list[str]:
        """The columns that nothing has claimed."""
        taken = {*self.roles.values(), *self.shown, *self.ranked, *self.turned_off, *self.used}
        return [name for name in self.body.columns if name not in taken]

    def lacks(self, role: str) -> bool:
        """Whether a column may still be found for it."""
        return role not in {*self.roles, *self.given}

    def codes(self, column: str) -> pd.Series:
        """A column's cells without letter case or a final '.0', and empty where they say NA."""
        return map_distinct(self.body[column], code_of)

    def remedy(self, role: str) -> str:
        """Advice for a column that was matched only by its name."""
        if role in self.given:
            return ""
        return f" If '{self.roles[role]}' means something else, give --{role}-column none."

    def of_ratings(self, columns: list[str]) -> str:
        """A sentence for a refusal, if a column holds a few whole numbers."""
        for name in columns:
            values = to_numbers(self.codes(name)).dropna()
            levels = set(values)
            is_scale = 3 <= len(levels) <= 11 and levels <= set(range(-5, 11)) and max(levels) > 1
            if is_scale and 2 * len(levels) <= len(values) and not name_key(name).endswith("id"):
                return (
                    f" '{name}' looks like ratings, and rating scales are not modelled: only "
                    "labels, selections, best–worst answers and rankings are."
                )
        return ""

    def text(self, role: str) -> pd.Series:
        """A role's cells, or empty ones if no column plays it."""
        if role not in self.roles:
            return pd.Series("", index=self.body.index)
        return self.body[self.roles[role]]

    def ids(self, role: str) -> pd.Series:
        return unify(
            map_distinct(self.text(role), lambda id: "" if normalise_word(id) in EMPTY else id)
        )

    def fold_items(self, columns: list[str], messages: ReadingMessages) -> None:
        """Lower case and single spaces, as in lists."""
        written = pd.Series(self.body[columns].to_numpy().ravel())
        folded = unify(map_distinct(written, item_of))
        self.body[columns] = folded.to_numpy().reshape(-1, len(columns))
        forms = pd.DataFrame({"written": written, "folded": folded}).drop_duplicates()
        merged = forms[forms["folded"].duplicated(keep=False)].groupby("folded")["written"]
        if len(merged):
            sets = (" = ".join(map(repr, same)) for _, same in merged)
            messages.notes.append(f"Letter case and spaces were folded, so {some(sets)}.")

    def signs(self, role: str, meanings: Mapping[str, int], expected: str) -> pd.Series:
        """A role's cells as +1, −1, or 0 for nothing."""
        words = map_distinct(self.text(role), code_of)
        if (unknown := ~words.isin(meanings.keys())).any():
            name = self.roles[role]
            problem = f"under '{name}' should be {expected}.{self.of_ratings([name])}"
            self.table.refuse(unknown, problem + self.remedy(role), self.text(role))
        if role == "label" and {"0", "-1"} <= set(words):
            raise self.table.error(
                f"'{self.roles[role]}' holds both 0 and −1, and a label is positive or negative. "
                "If 0 means neutral or no answer, empty those cells.",
                first_marked(words == "0"),
            )
        return words.map(meanings)

    def labels(self) -> pd.Series:
        return self._ends("label", LABELS, " (or 1 or 0)")

    def directions(self) -> pd.Series:
        """Whether each question asked for the most positive item, as it did unless it says not."""
        return self._ends("direction", DIRECTIONS) >= 0

    def _ends(self, role: str, usual: Mapping[str, int], hint: str = "") -> pd.Series:
        """The poles' own names come first, since 'bad' may be the high end."""
        own = dict(zip(map(code_of, self.poles), (1, -1), strict=True))
        return self.signs(role, {**usual, **own, "": 0}, " or ".join(self.poles) + hint)

    def whole_numbers(self, role: str) -> pd.Series:
        """−1 where a cell is empty."""
        cells = self.text(role)
        numbers = to_numbers(cells)
        is_empty = map_distinct(cells, normalise_word).isin(EMPTY)
        if (bad := ~is_empty & ~((numbers >= 0) & (numbers % 1 == 0) & (numbers < 1e9))).any():
            problem = f"under '{cells.name}' should be a whole number.{self.remedy(role)}"
            self.table.refuse(bad, problem, cells)
        return numbers.fillna(-1).astype(int)
