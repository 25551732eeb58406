"""The words that broke a task's rule, whether they were kept or dropped."""

from collections import Counter

import pandas as pd

from .dataset import Lists
from .lexicon import DROPPED_INTRUSIONS


def intrusions(lists: Lists) -> pd.DataFrame:
    """A row for each word, commonest first. Its `rule` is "scheme", "letter" or "corrections"."""
    lexicon, table, found = lists.lexicon, lists.table, Counter[tuple[str, str, bool]]()
    marked = {word for words in lexicon.intrusions.values() for word in words}

    def rule(word: str, is_letter: bool) -> str:
        return "corrections" if word in marked else "letter" if is_letter else "scheme"

    for words, letter, category in zip(lists, table["letter"], table["category"], strict=True):
        found.update(
            (word, rule(word, bool(letter)), False)
            for word in words
            if lexicon.is_intrusion(word, letter, category)
        )
    for step in (step for step in lists.log.cleaning if step.name == DROPPED_INTRUSIONS):
        for change in step.changes:
            is_letter = not lexicon.is_intrusion(change.before, "", "")
            found[change.before, rule(change.before, is_letter), True] += change.count
    rows = [(*key, count) for key, count in sorted(found.items(), key=lambda x: (-x[1], x[0]))]
    return pd.DataFrame(rows, columns=["item", "rule", "dropped", "responses"])
