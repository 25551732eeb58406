"""Corrections that the user passes in: our own file, SNAFU's spell files, or a dict."""

from collections.abc import Mapping

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import Notebook
from ..tables import Table, TableSource, read_table
from ..text import compact, fold, map_distinct, name_key, tidy

FROM_NAMES = frozenset({"response", "item", "word", "from", "incorrect", "original", "misspelling"})
TO_NAMES = frozenset({"correction", "corrected", "correct", "to", "replacement", "suggestion"})
YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}


def corrected(
    items: pd.Series, source: TableSource | Mapping[str, str], notebook: Notebook
) -> pd.Series:
    """Each item, or its correction. One correction is never applied on top of another."""
    if isinstance(source, Mapping):
        source = pd.DataFrame(source.items(), columns=["response", "correction"])
    table = read_table(source)
    if table.cells.shape[1] < 2:
        raise table.error("corrections need two columns, headed 'response' and 'correction'.")
    present = list(items.unique())
    header = table.find_header(TO_NAMES)
    if header is not None and set(map(name_key, table.cells.iloc[header])) & FROM_NAMES:
        targets = _from_headed(table, table.below_header(header), notebook)
    else:
        targets = _from_snafu(table.without_comments(), present, notebook)
    spelling = {fold(item): item for item in present}
    for source_key, target in targets.items():
        targets[source_key] = spelling.setdefault(fold(target), tidy(target).lower())
    result = map_distinct(items, lambda item: targets.get(fold(item), item))
    if (result == items).all():
        notebook.notes.append(f"{table.name} changed no response.")
    return result


def _from_headed(table: Table, rows: pd.DataFrame, notebook: Notebook) -> dict[str, str]:
    before, after = (
        next(name for name in rows.columns if name_key(name) in names)
        for names in (FROM_NAMES, TO_NAMES)
    )
    accepted = rows[after] != ""
    for name in rows.columns:
        if name_key(name) == "apply":
            answers = rows[name].map(fold)
            if (unclear := ~answers.isin(YES | NO)).any():
                row = first_marked(unclear)
                raise table.error(f"'{rows[name][row]}' under 'apply' must be yes or no.", row)
            accepted &= answers.isin(YES)
    if not accepted.all():
        notebook.notes.append(
            f"{table.name}: {counted(int((~accepted).sum()), 'row')} not applied, having no "
            "correction or no 'yes' under 'apply'."
        )
    targets: dict[str, str] = {}
    for row, word, target in rows.loc[accepted, [before, after]].itertuples():
        if fold(targets.setdefault(fold(word), target)) != fold(target):
            raise table.error(f"'{word}' has two different corrections. Keep one.", row)
    return targets


def _from_snafu(table: Table, present: list[str], notebook: Notebook) -> dict[str, str]:
    """Rows of `correct,incorrect`, written without spaces. As in SNAFU, the last row wins."""
    choices: dict[str, list[str]] = {}
    for target, word in table.cells.iloc[:, :2].itertuples(index=False):
        if target and word:
            choices.setdefault(compact(word), []).append(target)
    # SNAFU's 'guineapig' is the item that these lists spell 'guinea pig'.
    spelled = {compact(item): item for item in reversed(present)}
    found = {item: choices[compact(item)] for item in present if compact(item) in choices}
    notebook.notes.append(
        f"{table.name} has no 'response' and 'correction' headings, so it was read as a SNAFU "
        "spell file: the correct word first."
    )
    if torn := [item for item, targets in found.items() if len(set(map(compact, targets))) > 1]:
        notebook.warnings.append(
            f"{table.name} has several corrections for {some(map(repr, torn))}. The last was used."
        )
    return {
        fold(item): spelled.get(compact(targets[-1]), targets[-1])
        for item, targets in found.items()
    }
