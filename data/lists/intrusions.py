"""The words that broke a task's rule, whether they were kept or dropped."""

from collections import Counter

import pandas as pd

from .dataset import Lists
from .lexicon import DROPPED_INTRUSIONS


def intrusions(lists: Lists) -> pd.DataFrame:
    """A row for each word, commonest first. Its `rule` is "scheme" or "letter"."""
    lexicon, found = lists.lexicon, Counter[tuple[str, str, bool]]()
    for words, letter in zip(lists, lists.table["letter"], strict=True):
        rule = "letter" if letter else "scheme"
        found.update((word, rule, False) for word in words if lexicon.is_intrusion(word, letter))
    for step in (step for step in lists.log.cleaning if step.name == DROPPED_INTRUSIONS):
        for change in step.changes:
            rule = "scheme" if lexicon.is_intrusion(change.before, "") else "letter"
            found[change.before, rule, True] += change.count
    rows = [(*key, count) for key, count in sorted(found.items(), key=lambda x: (-x[1], x[0]))]
    return pd.DataFrame(rows, columns=["item", "rule", "dropped", "responses"])
