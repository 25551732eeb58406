"""A table of answers: which column is which, and what its cells mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ..errors import first_marked, some
from ..log import Notebook
from ..tables import Table
from ..text import fold, map_distinct, name_key, numbered_families, tidy, to_numbers, unify

# For each role, the names before a bar win over those after it.
ROLE_NAMES = {
    "item": "item word term alternative alt option stimulus itemid altid mode concept | text",
    "best": "bestitem best most mostitem mostpositive bestword",
    "worst": "worstitem worst least leastitem mostnegative worstword",
    "chosen": "chosen choice chose selected selection chosenitem picked pick winner",
    "label": "label labels y class sentiment polarity | positive",
    "direction": "direction polarityasked asked query questiontype",
    "rank": "rank ranking",
    "positives": "positives npositive numpositive neutralafter neutralpoint neutral",
    "question": "question questionid qid set setid choiceset chid tuple task trial case | id obs",
    "annotator": "annotator annotatorid rater raterid judge worker workerid subject subjectid "
    "participant participantid respondent respondentid person individual user userid | pid",
    "simulated": "simulated",
}
ITEM_STEMS = frozenset({"item", "word", "option", "alternative", "alt", "stimulus", "choice"})
RANK_STEMS = frozenset({"rank", "ranking"})
EMPTY = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "null"})


def _meanings(plus: str, minus: str, zero: str = "") -> dict[str, int]:
    words = [(plus, 1), (minus, -1), (zero, 0)]
    return {w: sign for text, sign in words for w in text.split(",")} | dict.fromkeys(EMPTY, 0)


LABELS = _meanings("positive,pos,+,1,+1,yes,y,true,good", "negative,neg,-,−,-1,−1,0,no,n,false,bad")
DIRECTIONS = _meanings(
    "positive,most positive,pos,best,most,max,highest,+,1,+1",
    "negative,most negative,neg,worst,least,min,lowest,-,-1",
)
MARKS = _meanings("1,+1,yes,y,true,x,best,most", "-1,worst,least", "0,no,n,false")


@dataclass
class Sheet:
    """The rows under the header. `shown` and `ranked` are the columns Item1… and Rank1…."""

    table: Table
    body: pd.DataFrame
    roles: dict[str, str]
    shown: list[str]
    ranked: list[str]

    @classmethod
    def of(cls, table: Table, named: Mapping[str, str | None], notebook: Notebook) -> "Sheet":
        tiers = {role: [t.split() for t in text.split("|")] for role, text in ROLE_NAMES.items()}
        known = {name for role in tiers.values() for tier in role for name in tier}
        known |= {f"{stem}1" for stem in ITEM_STEMS | RANK_STEMS}
        header = table.find_header(frozenset(known | {name_key(n) for n in named.values() if n}))
        if header is None:
            raise table.error(
                "no row names the columns. Add a header such as Item1,Item2,BestItem, or "
                "question,item,chosen, or item,label."
            )
        body = table.below_header(header)
        if body.empty:
            raise table.error("there is a header but no answers under it.")
        roles = {
            role: table.column(body, name, f"--{role}-column")
            for role, name in named.items()
            if name
        }
        for role, names in tiers.items():
            free = [name for name in body.columns if name not in roles.values()]
            found = [
                name for tier in names for name in free if name_key(_without_copy(name)) in tier
            ]
            if role in roles or not found:
                continue
            rivals = [name for name in found if name_key(_without_copy(name)) in names[0]]
            if len(rivals) > 1:
                remedy = f"Choose with --{role}-column" if role in named else "Rename all but one"
                raise table.error(f"the {role} could be in any of: {some(rivals)}. {remedy}.")
            roles[role] = found[0]
        families = numbered_families([name for name in body.columns if name not in roles.values()])
        shown, ranked = (
            next((list(f.values()) for stem, f in families.items() if name_key(stem) in stems), [])
            for stems in (ITEM_STEMS, RANK_STEMS)
        )
        if header:
            notebook.notes.append(f"The header is row {table.cells.index[header]}.")
        return cls(table, body, roles, shown, ranked)

    def text(self, role: str) -> pd.Series:
        """A role's cells, or empty ones if no column plays it."""
        if role not in self.roles:
            return pd.Series("", index=self.body.index)
        return self.body[self.roles[role]]

    def ids(self, role: str) -> pd.Series:
        return unify(map_distinct(self.text(role), lambda id: "" if fold(id) in EMPTY else id))

    def fold_items(self, columns: list[str], notebook: Notebook) -> None:
        """Lower case and single spaces, as in lists."""
        written = pd.Series(self.body[columns].to_numpy().ravel())
        folded = unify(map_distinct(written, lambda item: tidy(item).lower()))
        self.body[columns] = folded.to_numpy().reshape(-1, len(columns))
        forms = pd.DataFrame({"written": written, "folded": folded}).drop_duplicates()
        merged = forms[forms["folded"].duplicated(keep=False)].groupby("folded")["written"]
        if len(merged):
            sets = (" = ".join(map(repr, same)) for _, same in merged)
            notebook.notes.append(f"Letter case and spaces were folded, so {some(sets)}.")

    def signs(self, role: str, meanings: Mapping[str, int], expected: str) -> pd.Series:
        """A role's cells as +1, −1, or 0 for nothing."""
        words = map_distinct(self.text(role), lambda cell: re.sub(r"[.,]0+$", "", fold(cell)))
        if (unknown := ~words.isin(meanings.keys())).any():
            row = first_marked(unknown)
            raise self.table.error(
                f"'{self.text(role)[row]}' under '{self.roles[role]}' should be {expected}.", row
            )
        if meanings is LABELS and {"0", "-1"} <= set(words):
            raise self.table.error(
                f"'{self.roles[role]}' holds both 0 and −1, and a label is positive or negative. "
                "If 0 means neutral or no answer, empty those cells.",
                first_marked(words == "0"),
            )
        return words.map(meanings)

    def labels(self) -> pd.Series:
        return self.signs("label", LABELS, "positive or negative (or 1 or 0)")

    def directions(self) -> pd.Series:
        """Whether each question asked for the most positive item, as it did unless it says not."""
        return self.signs("direction", DIRECTIONS, "positive or negative") >= 0

    def whole_numbers(self, cells: pd.Series) -> pd.Series:
        """−1 where a cell is empty."""
        numbers = to_numbers(cells)
        is_empty = map_distinct(cells, fold).isin(EMPTY)
        if (bad := ~is_empty & ~((numbers >= 0) & (numbers % 1 == 0) & (numbers < 1e9))).any():
            row = first_marked(bad)
            raise self.table.error(
                f"'{cells[row]}' under '{cells.name}' should be a whole number.", row
            )
        return numbers.fillna(-1).astype(int)


def _without_copy(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)
