"""Lists of `phrase ⇒ label` pairs, in the order that people gave them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from .. import limits
from ..errors import counted, first_marked, some
from ..lists.columns import ROLE_NAMES
from ..lists.dataset import Lists
from ..lists.reader import read_lists
from ..log import ReadingLog, ReadingMessages
from ..tables import Table, TableSource, open_table
from ..text import map_distinct, natural_key, tidy, to_numbers, unify
from .columns import LABEL_NAMES, SIMULATED_NAMES, Roles, read_columns, says_simulated
from .words import clean_phrase, label_key

PHRASE_NAMES = ({"phrase", "phrases"}, {"feature", "keyword", "term"}, *ROLE_NAMES["item"][:2])
ROLES: Roles = {
    "subject": ROLE_NAMES["subject"],
    "order": ({"order"}, *ROLE_NAMES["position"]),
    "phrase": (*PHRASE_NAMES, {"text"}),
    "label": LABEL_NAMES,
    "simulated": SIMULATED_NAMES,
}


@dataclass(frozen=True, eq=False, repr=False)
class Volunteered:
    """Immutable; make one with `read_volunteered`. Phrases are in their cleaned form."""

    _table: pd.DataFrame
    log: ReadingLog

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        return tuple(self._table["subject"].unique())

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted(self._table["label"].unique()))

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        return tuple(sorted(self._table["phrase"].unique()))

    def lists(self, label: str) -> Lists:
        """One label's sublists, of the people who used it: the data of that label's urn."""
        own = self._table[self._table["label"] == label]
        phrases = own.groupby("subject", sort=False)["phrase"].agg(list)
        return read_lists(phrases.to_dict(), as_written=True)

    def counts(self) -> dict[str, int]:
        return {
            "subjects": len(self.subjects),
            "responses": len(self._table),
            "phrases": len(self.phrases),
        }

    def to_frame(self) -> pd.DataFrame:
        """subject, order, phrase and label, which `read_volunteered` reads back."""
        return self._table.assign(**{"simulated": "yes"} if self.log.simulated else {})

    def __repr__(self) -> str:
        counts = ", ".join(f"{number} {name}" for name, number in self.counts().items())
        simulated = " (simulated)" if self.log.simulated else ""
        return f"<Volunteered{simulated}: {counts}; {some(self.labels)}>"


def read_volunteered(
    source: TableSource,
    *,
    subject_column: str | None = None,
    order_column: str | None = None,
    phrase_column: str | None = None,
    label_column: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Volunteered:
    """Read a table or DataFrame of subject, order, phrase and label. Other columns are ignored.

    Without an order, the rows' own is used. What was changed or left out is in the result's `log`.
    """
    messages = ReadingMessages()
    table = open_table(source, messages, sheet, separator, encoding)
    chosen = {
        "subject": subject_column,
        "order": order_column,
        "phrase": phrase_column,
        "label": label_column,
    }
    rows, columns = read_columns(table, ROLES, ("subject", "phrase", "label"), chosen, messages)
    limits.check(table.name, len(rows), limits.RESPONSES, "responses")
    if rows.empty:
        raise table.error("there are no rows under the header.")
    rows = _with_subjects(table, rows, messages)
    rows = _in_order(table, _with_phrases(table, rows, messages), messages)
    labels = rows["label"].unique()
    limits.check(table.name, len(labels), limits.LABELS, f"labels (in '{columns['label']}')")
    limits.check(table.name, rows["phrase"].nunique(), limits.ITEMS, "different phrases")
    if len(labels) < 2:
        raise table.error(
            f"every phrase has the label '{labels[0]}', and nobody used another. A classifier "
            "needs phrases for two labels or more."
        )
    users = rows.groupby("label")["subject"].nunique()
    if users.max() > 2 and len(lone := users.index[users == 1]):
        messages.warnings.append(
            f"Only one person used the label {some(map(repr, lone))}. It is a class like any "
            "other, so mend it if it is a slip."
        )
    simulated = says_simulated(rows)
    if not simulated and rows["subject"].str.fullmatch(r"sim\d+").all():
        simulated = True
        messages.notes.append("Every id is 'sim' and a number, so the lists count as simulated.")
    layout = f"one phrase to a row, in {table.form}"
    log = ReadingLog(table.name, layout, columns, simulated=simulated).with_messages(messages)
    return Volunteered(rows[["subject", "order", "phrase", "label"]].reset_index(drop=True), log)


def _with_subjects(table: Table, rows: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    blank = rows["subject"] == ""
    if blank.iloc[0]:
        raise table.error("there is no subject. Give every row its person's id.", rows.index[0])
    if blank.any():
        messages.notes.append(f"{counted(blank.sum(), 'row')} with no subject took the one above.")
    return rows.assign(subject=unify(rows["subject"].mask(blank).ffill()))


def _with_phrases(table: Table, rows: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    typed = rows["phrase"]
    if (long := typed.str.len() > limits.RESPONSE_CHARACTERS).any():
        raise table.error(
            f"the phrase has over {limits.RESPONSE_CHARACTERS} characters. Check that this file "
            "holds the lists, and not the documents.",
            first_marked(long),
        )
    is_bare = (typed != "") & (rows["label"] == "")
    table.refuse(is_bare, "has no label. Give it one, or delete the row.", typed)
    phrases = map_distinct(typed, clean_phrase)
    if (blank := typed == "").any():
        messages.notes.append(f"Left out, with no phrase: row {some(rows.index[blank])}.")
    if (wordless := (phrases == "") & ~blank).any():
        messages.warnings.append(
            "Left out, as nothing remains without punctuation: "
            f"{some(f'{text!r} (row {row})' for row, text in typed[wordless].items())}."
        )
    kept = phrases != ""
    if not kept.any():
        raise table.error("there are no phrases. Check --phrase-column.")
    differs = kept & (phrases != typed)
    if changed := dict(zip(typed[differs], phrases[differs], strict=True)):
        examples = some((f"'{before}' to '{after}'" for before, after in changed.items()), 20)
        messages.notes.append(
            f"Case and punctuation were removed, as in the documents: {examples}."
        )
    return rows[kept].assign(phrase=phrases[kept], label=unify(rows["label"][kept], label_key))


def _in_order(table: Table, rows: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    if "order" in rows:
        order = to_numbers(map_distinct(rows["order"], tidy))
        if order.isna().any():
            row = first_marked(order.isna())
            raise table.error(
                f"the order is '{rows['order'][row]}', which is not a number. Give each phrase "
                "its place in its list.",
                row,
            )
        rows = rows.assign(order=order)
        # The count may start again for each label, as only the order within a label matters.
        if (twice := rows.duplicated(["subject", "label", "order"])).any():
            row = first_marked(twice)
            raise table.error(
                f"{rows['subject'][row]} already has a phrase for '{rows['label'][row]}' at place "
                f"{order[row]:g}. Delete a row that was copied, or give a second list its own id.",
                row,
            )
        rows = rows.sort_values("order", kind="stable")
    else:
        messages.notes.append("No column gives the order, so the order of the rows was used.")
    places = {name: n for n, name in enumerate(sorted(rows["subject"].unique(), key=natural_key))}
    rows = rows.sort_values("subject", kind="stable", key=lambda subjects: subjects.map(places))
    return rows.assign(order=rows.groupby("subject").cumcount() + 1)
