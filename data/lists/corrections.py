"""Corrections that the user passes in: our own file, SNAFU's spell files, or a dict."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ..errors import counted, some
from ..log import ReadingMessages
from ..spelling import Spelling
from ..tables import Table, TableSource, read_table
from ..text import compact, name_key, normalise_word
from .changes import change, drop

FROM_NAMES = frozenset({"response", "item", "word", "from", "incorrect", "original", "misspelling"})
TO_NAMES = frozenset({"correction", "corrected", "correct", "to", "replacement", "suggestion"})
YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}
# The reason that marks a row as a word to accept into the scheme, and two optional columns.
NOT_IN_SCHEME, SCHEME_CATEGORY, ONLY_IN = "not in the scheme", "scheme_category", "only_in_category"
# Two corrections that are verdicts, and not words.
DROP, INTRUSION = "[drop]", "[intrusion]"


@dataclass(frozen=True)
class Corrections:
    """`targets` has each word's correction, under the category that it is limited to, or "".
    `accepted` has the words to accept into the scheme, with their subcategories."""

    name: str = ""
    spelling: Spelling = field(default_factory=Spelling)
    targets: dict[str, dict[str, str]] = field(default_factory=dict)
    accepted: dict[str, list[str]] = field(default_factory=dict)

    @property
    def named(self) -> set[str]:
        """The words that the user has ruled on, which no default then drops."""
        return {word for own in self.targets.values() for word in own}

    @property
    def kept(self) -> set[str]:
        """Those that are their own correction, which no default then merges."""
        return {word for own in self.targets.values() for word, to in own.items() if word == to}

    def _of(self, category: object) -> dict[str, str]:
        return self.targets.get("", {}) | self.targets.get(normalise_word(str(category)), {})

    def applied(
        self, said: pd.DataFrame, categories: pd.Series, messages: ReadingMessages
    ) -> pd.DataFrame:
        """A plural takes its singular's correction. One is never applied on top of another."""
        if not self.name:
            return said
        items, is_used = said["item"].copy(), bool(self.accepted)
        for category, own in said["item"].groupby(said["list"].map(categories)):
            found = self.spelling.look_up(own.unique(), self._of(category), or_plural=False)
            is_used |= bool(found)
            words = {item: to for item, to in found.items() if to != INTRUSION}
            items[own.index] = own.map({item: words.get(item, item) for item in own.unique()})
        if not is_used:
            messages.notes.append(f"{self.name} changed no response.")
        said = drop(said, items == DROP, "Dropped by the corrections", messages)
        return change(said, items[said.index], "Applied corrections", messages)

    def intrusions(self, said: pd.DataFrame, categories: pd.Series) -> dict[str, list[str]]:
        """`Lexicon.intrusions`, for responses that have been corrected and merged."""
        found = {}
        for category in categories.unique():
            if marked := {x: x for x, to in self._of(category).items() if to == INTRUSION}:
                own = said["item"][said["list"].map(categories) == category].unique()
                scope = category if categories.nunique() > 1 else ""
                found[scope] = list(self.spelling.look_up(own, marked))
        return found


def read_corrections(
    source: TableSource | Table | Mapping[str, str] | None,
    present: list[str],
    spelling: Spelling,
    messages: ReadingMessages,
) -> Corrections:
    """Each correction is spelt as it is among the `present` items, if it is there."""
    if source is None:
        return Corrections()
    if isinstance(source, Mapping):
        source = pd.DataFrame(source.items(), columns=["response", "correction"])
    table = read_table(source)
    if table.cells.shape[1] < 2:
        raise table.error("corrections need two columns, headed 'response' and 'correction'.")
    header, accepted = table.find_header(TO_NAMES), dict[str, list[str]]()
    if header is not None and set(map(name_key, table.cells.iloc[header])) & FROM_NAMES:
        targets, accepted = _from_headed(table, table.below_header(header), spelling, messages)
    else:
        targets = {"": _from_snafu(table.without_comments(), present, spelling, messages)}
    usual = {spelling.exact(item): item for item in present}

    def as_said(word: str) -> str:
        return usual.setdefault(spelling.exact(word), spelling.lower(word))

    targets = {
        only: {as_said(word): as_said(to) for word, to in own.items()}
        for only, own in targets.items()
    }
    return Corrections(table.name, spelling, targets, accepted)


def _from_headed(
    table: Table, rows: pd.DataFrame, spelling: Spelling, messages: ReadingMessages
) -> tuple[dict[str, dict[str, str]], dict[str, list[str]]]:
    before, after = (
        next(name for name in rows.columns if name_key(name) in names)
        for names in (FROM_NAMES, TO_NAMES)
    )
    columns = {name_key(name): rows[name] for name in rows.columns}
    apply, reason, kinds, only = (
        columns.get(name_key(name), pd.Series(usual, rows.index))
        for name, usual in [("apply", "yes"), ("reason", ""), (SCHEME_CATEGORY, ""), (ONLY_IN, "")]
    )
    verdicts = apply.map(normalise_word)
    table.refuse(~verdicts.isin(YES | NO), "under 'apply' must be yes or no.", apply)
    is_applied = (rows[after] != "") & verdicts.isin(YES)
    if not is_applied.all():
        messages.notes.append(
            f"{table.name}: {counted(int((~is_applied).sum()), 'row')} not applied, having no "
            "correction or no 'yes' under 'apply'."
        )
    targets: dict[str, dict[str, str]] = {}
    accepted = {}
    for row, word, target in rows.loc[is_applied, [before, after]].itertuples():
        own, to = targets.setdefault(normalise_word(only[row]), {}), spelling.lower(target)
        if spelling.exact(own.setdefault(spelling.lower(word), to)) != spelling.exact(to):
            raise table.error(f"'{word}' has two different corrections. Keep one.", row)
        is_accepted = kinds[row] or normalise_word(reason[row]) == NOT_IN_SCHEME
        if is_accepted and to not in (DROP, INTRUSION):
            names = (compact(name).rstrip(".") for name in re.split("[,;]", kinds[row]))
            accepted[to] = list(filter(None, names))
    return targets, accepted


def _from_snafu(
    table: Table, present: list[str], spelling: Spelling, messages: ReadingMessages
) -> dict[str, str]:
    """Rows of `correct,incorrect`, written without spaces. As in SNAFU, the last row wins."""
    choices: dict[str, list[str]] = {}
    for target, word in table.cells.iloc[:, :2].itertuples(index=False):
        if target and word:
            choices.setdefault(spelling.loose(word), []).append(target)
    # SNAFU's 'guineapig' is the item that these lists spell 'guinea pig'.
    spelled = {spelling.loose(item): item for item in reversed(present)}
    found = spelling.look_up(present, choices, or_plural=False)
    messages.notes.append(
        f"{table.name} has no 'response' and 'correction' headings, so it was read as a SNAFU "
        "spell file: the correct word first."
    )
    if torn := [item for item, each in found.items() if len(set(map(spelling.loose, each))) > 1]:
        messages.warnings.append(
            f"{table.name} has several corrections for {some(map(repr, torn))}. The last was used."
        )
    return {item: spelled.get(spelling.loose(each[-1]), each[-1]) for item, each in found.items()}
