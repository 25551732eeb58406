"""Changing and dropping responses, with a record of each change.

`said` has a row for each response, with its list and its item.
"""

import pandas as pd

from ..log import Change, CleaningStep, ReadingMessages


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
