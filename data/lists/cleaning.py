"""The steps of cleaning, which the reader runs in this order.

Each takes and returns `said`, which has a row for each response, with its list and item.
"""

from collections import Counter
from collections.abc import Callable, Collection

import pandas as pd

from ..errors import some
from ..inflections import has_dictionary, lemma
from ..log import ReadingMessages
from ..spelling import Spelling, without_end_marks
from ..text import ERROR_VALUES, MISSING_WORDS, map_distinct, tidy, unify, where
from .animals import are_animals
from .changes import change, drop
from .lexicon import DROPPED_INTRUSIONS, Lexicon
from .merging import Counts, said_singulars, usual_spellings
from .non_responses import are_codes, are_fillers
from .rules import CleaningRules
from .timing import too_late
from .wide import PADDING

DROPPED_CODES, DROPPED_FILLERS = "Dropped codes for 'no response'", "Dropped fillers"
MERGES: dict[str, Callable[[Counts, Spelling], dict[str, str]]] = {
    "Merged forms that differ in hyphens, spaces or punctuation": usual_spellings,
    "Merged plurals with their singulars": said_singulars,
}
BY_DEFAULT = (DROPPED_CODES, DROPPED_FILLERS, *MERGES)
# Fewer different words than this do not show their language.
LEAST_TO_JUDGE = 8


def standardised(said: pd.DataFrame, spelling: Spelling, messages: ReadingMessages) -> pd.DataFrame:
    """Lower case, in the most common of the spellings that count as one item."""
    written = map_distinct(said["item"], tidy)
    # Capitals hide the difference between ß and ss, so they follow the others' spelling.
    typed = sorted((word for word in written.unique() if word != word.upper()), reverse=True)
    hidden = {word.upper(): word for word in typed}
    lower = map_distinct(
        written, lambda word: spelling.lower(hidden.get(word, word) if "SS" in word else word)
    )
    step = "Standardised letter case, spacing and Unicode form"
    return change(said.assign(written=written), unify(lower, spelling.exact), step, messages)


def without_codes(
    said: pd.DataFrame, rules: CleaningRules, spared: Collection[str], messages: ReadingMessages
) -> pd.DataFrame:
    """Without the user's codes for no response, and the usual ones. `missing=""` keeps those."""
    is_code = _among(said["item"], rules.missing or (), rules.spelling)
    if not rules.as_written and (rules.missing is None or any(rules.missing)):
        is_code |= are_codes(said) & ~_among(said["item"], spared, rules.spelling)
    said = drop(said, is_code, DROPPED_CODES, messages)
    doubtful = (PADDING if rules.as_written else MISSING_WORDS) - ERROR_VALUES - set(spared)
    if rules.missing is None and (codes := sorted(set(said["item"].unique()) & doubtful)):
        messages.warnings.append(
            f"Kept {some(map(repr, codes))} as a response. If it means 'no response', give "
            f"--missing={','.join(codes)}."
        )
    return said


def in_time(
    source: str, said: pd.DataFrame, rules: CleaningRules, messages: ReadingMessages
) -> pd.DataFrame:
    if rules.first_seconds is None:
        return said
    late = too_late(source, said, rules.first_seconds)
    return drop(said, late, f"Dropped responses after {rules.first_seconds:g} seconds", messages)


def without_fillers(
    said: pd.DataFrame, rules: CleaningRules, spared: Collection[str], messages: ReadingMessages
) -> pd.DataFrame:
    items, spelling = said["item"], rules.spelling
    is_filler = _among(items, rules.fillers, spelling)
    if rules.fillers and not rules.as_written:
        is_filler |= _among(map_distinct(items, without_end_marks), rules.fillers, spelling)
    if rules.drop_fillers or not rules.as_written:
        is_filler |= are_fillers(said, spelling) & ~_among(items, spared, spelling)
    return drop(said, is_filler, DROPPED_FILLERS, messages)


def merged(
    said: pd.DataFrame,
    categories: pd.Series,
    rules: CleaningRules,
    spared: Collection[str],
    messages: ReadingMessages,
) -> pd.DataFrame:
    """With one form of each word in each category. `categories` has that of each list."""
    if rules.as_written:
        return said
    category = categories.loc[said["list"]].to_numpy()
    for step, targets_of in MERGES.items():
        items = said["item"].to_numpy(dtype=object, copy=True)
        for name in categories.unique():
            own = items[category == name]
            found = targets_of(Counter(own), rules.spelling)
            targets = {word: to for word, to in found.items() if word not in spared}
            items[category == name] = [targets.get(word, word) for word in own]
        said = change(said, pd.Series(items, said.index, dtype=str), step, messages)
    return said


def without_intrusions(
    said: pd.DataFrame, table: pd.DataFrame, lexicon: Lexicon, messages: ReadingMessages
) -> tuple[pd.DataFrame, pd.Series]:
    """Also how many each list of `table` lost."""
    tasks = (said["list"].map(table[column]) for column in ("letter", "category"))
    marks = [lexicon.is_intrusion(*each) for each in zip(said["item"], *tasks, strict=True)]
    intruding = pd.Series(marks, index=said.index, dtype=bool)
    lost = said["list"][intruding].value_counts().reindex(table.index, fill_value=0)
    return drop(said, intruding, DROPPED_INTRUSIONS, messages), lost


def note_language(items: pd.Series, rules: CleaningRules, messages: ReadingMessages) -> None:
    """Say so if plurals could not be merged."""
    if rules.as_written:
        return
    if rules.language is None and _seem_foreign(Counter(items.tolist())):
        messages.notes.append(
            "Most responses are not English words, so their plurals may not have been merged. "
            "Give their --language."
        )
    elif rules.spelling.code != "en" and not has_dictionary(rules.spelling.code):
        messages.warnings.append(
            f"Plurals were not merged, since there is no dictionary for the language "
            f"'{rules.language}'. Check its code (de is German), or merge them with --corrections."
        )


def _seem_foreign(counts: Counts) -> bool:
    words = [word for word in counts if word.isalpha()]
    if len(words) < LEAST_TO_JUDGE or are_animals(counts, Spelling()):
        return False
    common = sorted(words, key=lambda word: -counts[word])[:50]
    return 2 * sum(lemma(word, "en") is None for word in common) > len(common)


def _among(items: pd.Series, words: Collection[str], spelling: Spelling) -> pd.Series:
    wanted = set(map(spelling.exact, words))
    return where(items, lambda item: spelling.exact(item) in wanted)
