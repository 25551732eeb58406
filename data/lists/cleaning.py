"""Changing and dropping responses, with a record of each change."""

from collections.abc import Collection

import pandas as pd

from ..errors import some
from ..log import Change, CleaningStep, ReadingMessages
from ..text import ERROR_VALUES, map_distinct, normalise_word, tidy, unify
from .wide import PADDING

# Model-written. 'er' and 'eh' are here; 'ah', 'oh' and 'like' may be answers in a letter task.
FILLERS = frozenset({"um", "umm", "uh", "uhh", "uhm", "er", "erm", "eh", "hm", "hmm", "mm", "mhm"})


def folded(items: pd.Series) -> pd.Series:
    """Lower case, in the most common of the spellings that count as one item."""
    return unify(map_distinct(items, lambda item: tidy(item).lower()))


def among(items: pd.Series, words: Collection[str]) -> pd.Series:
    wanted = {normalise_word(word) for word in words}
    return map_distinct(items, lambda item: normalise_word(item) in wanted).astype(bool)


def change(
    said: pd.DataFrame, items: pd.Series, name: str, messages: ReadingMessages
) -> pd.DataFrame:
    """Replace the items of `said`."""
    changed = items != said["item"]
    if not changed.any():
        return said
    forms = pd.DataFrame({"list": said["list"], "before": said["item"], "after": items})
    # Where k forms become one item within a list, the k − 1 new repeats go to the changed forms.
    distinct = forms.drop_duplicates().loc[
        lambda rows: changed[rows.index].sort_values(kind="stable").index
    ]
    forms["repeats"] = distinct.duplicated(["list", "after"]).reindex(forms.index, fill_value=False)
    _record(said, forms[changed], name, messages)
    return said.assign(item=items)


def drop(said: pd.DataFrame, rows: pd.Series, name: str, messages: ReadingMessages) -> pd.DataFrame:
    """Remove the marked rows of `said`."""
    if not rows.any():
        return said
    # Kept rows come first, so a dropped row is a lost repeat exactly when it has a twin.
    ordered = said.loc[rows.sort_values(kind="stable").index]
    lost = ordered.duplicated(["list", "item"]).astype(int)
    forms = pd.DataFrame({"before": said["item"], "after": "", "repeats": -lost})
    _record(said, forms[rows], name, messages)
    return said[~rows]


def _record(said: pd.DataFrame, forms: pd.DataFrame, name: str, messages: ReadingMessages) -> None:
    totals = forms.groupby(["before", "after"])["repeats"].agg(["size", "sum"]).reset_index()
    changes = tuple(
        Change(before, after or None, int(count), int(repeats))
        for before, after, count, repeats in totals.itertuples(index=False)
    )
    repeats = int(said.duplicated(["list", "item"]).sum())
    added = sum(change.repeats_added for change in changes)
    messages.cleaning.append(CleaningStep(name, repeats, repeats + added, changes))


def warn_of_missing_codes(items: pd.Series, messages: ReadingMessages) -> None:
    if codes := sorted(set(items.unique()) & PADDING - ERROR_VALUES):
        messages.warnings.append(
            f"Kept {some(map(repr, codes))} as a response. If it means 'no response', give "
            f"--missing={','.join(codes)}."
        )
