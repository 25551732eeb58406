"""Warnings about whole lists that would distort a fit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..errors import counted, some
from .dataset import Lists

# Shorter lists can be identical, or in alphabetical order, by chance.
TELLING_LENGTH = 4
LONG_RATIO, SHORT_RATIO = 3, 1 / 5


def check_lists(lists: Lists) -> Iterator[str]:
    table = lists.table
    names = table["list"]
    words = pd.Series(list(lists), dtype=object)
    telling = lists.lengths >= TELLING_LENGTH

    copies = words.duplicated(keep=False) & (telling | table["subject"].duplicated(keep=False))
    copies &= lists.lengths > 1
    sets = [" = ".join(same) for _, same in names[copies].groupby(words[copies], sort=False)]
    if sets := [text for text in sets if " = " in text]:
        yield f"Duplicated lists, the same word for word: {some(sets)}. Check for a copy."

    doubled = words.map(lambda said: said[: len(said) // 2] * 2 == said) & (
        lists.lengths >= 2 * (TELLING_LENGTH - 1)
    )
    stuttered = words.map(lambda said: said[::2] == said[1::2]) & telling
    if (twice := doubled | stuttered).any():
        yield (
            f"Every response is duplicated in list {some(names[twice])}, which adds false "
            "repeats. Check for rows that were pasted twice."
        )

    if telling.sum() > 1 and all(list(said) == sorted(said) for said in words[telling]):
        yield (
            "Every list is in alphabetical order. The models need the order in which words were "
            "said: add a position column."
        )

    grouped = table[table["group"] != ""].groupby("subject", sort=False)["group"].nunique()
    if (grouped > 1).any():
        yield (
            f"Subject {some(grouped.index[grouped > 1])} has lists in two groups. If the groups "
            "are conditions or visits, pass their column as --within; otherwise mend the ids."
        )

    if (empty := lists.lengths == 0).any():
        yield (
            f"{counted(int(empty.sum()), 'list is', 'lists are')} empty and counted as length 0: "
            f"{some(names[empty])}. Delete the row if the person did not do the task."
        )

    usual = pd.Series(lists.lengths).groupby(table["category"]).transform("median").to_numpy()
    is_long = lists.lengths > np.maximum(LONG_RATIO * usual, usual + 15)
    is_short = (lists.lengths < SHORT_RATIO * usual) & ~empty
    if (extreme := np.flatnonzero(is_long | is_short)).size:
        found = (f"{names[i]} ({lists.lengths[i]}, median {usual[i]:g})" for i in extreme)
        yield f"Extreme length: list {some(found)}. Check for joined or cut-off lists."
