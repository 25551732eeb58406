"""Corrections that the user passes in: our own file, SNAFU's spell files, or a dict."""

import re
from collections.abc import Mapping

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import ReadingMessages
from ..tables import Table, TableSource, read_table
from ..text import compact, name_key, normalise_word, tidy

FROM_NAMES = frozenset({"response", "item", "word", "from", "incorrect", "original", "misspelling"})
TO_NAMES = frozenset({"correction", "corrected", "correct", "to", "replacement", "suggestion"})
YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}
# The reason that marks a row as a word to accept into the scheme, and two optional columns.
NOT_IN_SCHEME, SCHEME_CATEGORY, ONLY_IN = "not in the scheme", "scheme_category", "only_in_category"

# By the category that each is limited to, if any, and the word.
type Targets = dict[tuple[str, str], str]


def corrected(
    items: pd.Series,
    categories: pd.Series,
    source: TableSource | Mapping[str, str],
    messages: ReadingMessages,
) -> tuple[pd.Series, dict[str, list[str]]]:
    """Each item or its correction, and the words to accept into the scheme.

    One correction is never applied on top of another.
    """
    if isinstance(source, Mapping):
        source = pd.DataFrame(source.items(), columns=["response", "correction"])
    table = read_table(source)
    if table.cells.shape[1] < 2:
        raise table.error("corrections need two columns, headed 'response' and 'correction'.")
    present = list(items.unique())
    header, accepted = table.find_header(TO_NAMES), dict[str, list[str]]()
    if header is not None and set(map(name_key, table.cells.iloc[header])) & FROM_NAMES:
        targets, accepted = _from_headed(table, table.below_header(header), messages)
    else:
        found = _from_snafu(table.without_comments(), present, messages)
        targets = {("", word): target for word, target in found.items()}
    spelling = {normalise_word(item): item for item in present}
    for key, target in targets.items():
        targets[key] = spelling.setdefault(normalise_word(target), tidy(target).lower())
    result = items.copy()
    for category, own in items.groupby(categories):
        scopes = ("", normalise_word(str(category)))
        here = {
            word: to for scope in scopes for (only, word), to in targets.items() if only == scope
        }
        result[own.index] = own.map(
            {item: here.get(normalise_word(item), item) for item in own.unique()}
        )
    if (result == items).all() and not accepted:
        messages.notes.append(f"{table.name} changed no response.")
    return result, accepted


def _from_headed(
    table: Table, rows: pd.DataFrame, messages: ReadingMessages
) -> tuple[Targets, dict[str, list[str]]]:
    before, after = (
        next(name for name in rows.columns if name_key(name) in names)
        for names in (FROM_NAMES, TO_NAMES)
    )
    columns = {name_key(name): rows[name] for name in rows.columns}
    apply, reason, kinds, only = (
        columns.get(name_key(name), pd.Series(usual, rows.index))
        for name, usual in [("apply", "yes"), ("reason", ""), (SCHEME_CATEGORY, ""), (ONLY_IN, "")]
    )
    if (unclear := ~apply.map(normalise_word).isin(YES | NO)).any():
        row = first_marked(unclear)
        raise table.error(f"'{apply[row]}' under 'apply' must be yes or no.", row)
    is_applied = (rows[after] != "") & apply.map(normalise_word).isin(YES)
    if not is_applied.all():
        messages.notes.append(
            f"{table.name}: {counted(int((~is_applied).sum()), 'row')} not applied, having no "
            "correction or no 'yes' under 'apply'."
        )
    targets: Targets = {}
    accepted = {}
    for row, word, target in rows.loc[is_applied, [before, after]].itertuples():
        if normalise_word(
            targets.setdefault((normalise_word(only[row]), normalise_word(word)), target)
        ) != normalise_word(target):
            raise table.error(f"'{word}' has two different corrections. Keep one.", row)
        if kinds[row] or normalise_word(reason[row]) == NOT_IN_SCHEME:
            names = (compact(name).rstrip(".") for name in re.split("[,;]", kinds[row]))
            accepted[compact(target)] = list(filter(None, names))
    return targets, accepted


def _from_snafu(table: Table, present: list[str], messages: ReadingMessages) -> dict[str, str]:
    """Rows of `correct,incorrect`, written without spaces. As in SNAFU, the last row wins."""
    choices: dict[str, list[str]] = {}
    for target, word in table.cells.iloc[:, :2].itertuples(index=False):
        if target and word:
            choices.setdefault(compact(word), []).append(target)
    # SNAFU's 'guineapig' is the item that these lists spell 'guinea pig'.
    spelled = {compact(item): item for item in reversed(present)}
    found = {item: choices[compact(item)] for item in present if compact(item) in choices}
    messages.notes.append(
        f"{table.name} has no 'response' and 'correction' headings, so it was read as a SNAFU "
        "spell file: the correct word first."
    )
    if torn := [item for item, targets in found.items() if len(set(map(compact, targets))) > 1]:
        messages.warnings.append(
            f"{table.name} has several corrections for {some(map(repr, torn))}. The last was used."
        )
    return {
        normalise_word(item): spelled.get(compact(targets[-1]), targets[-1])
        for item, targets in found.items()
    }
