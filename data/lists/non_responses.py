"""What is written in a list and is no response: fillers, and codes for a missing value.

The lists here are model-written.
"""

import unicodedata
from re import fullmatch

import pandas as pd

from ..spelling import Spelling, without_end_marks
from ..text import map_distinct, mostly_numbers, where

# A sound may be drawn out, as in 'ummm'. Each language has its own, since 'um' is a German word.
FILLERS = {
    "en": "u+h*m+|u+h+|e+r+m+|er|errr+|e+h+m*|(i )?(don['’]?t know|dunno)|that['’]?s (all|it)",
    "de": "[äö]+h+m*|e+h+m+",
    "es": "e+h+m*|e+m+",
    "fr": "h?e+u+h+m*|heu|hu+m+",
    "it": "e+h+m*|u+h+m*",
    "nl": "[eu]+h+m*",
    "pt": "e+h+|a+h+n+|hu+m+",
    "tr": "ee+|ıı+|hı+m+",
    "ru": "э+м*|хм+|мм+",
}
HUMS = "h+m+|mm+|m+h+m+"
NOISES = r"[\[(<{](pause|silence|laugh(s|ter|ing)?|cough(s|ing)?|sighs?|noise)[\])>}]"
CODES = r"n/a|n\.a\.?|<na>|xxx+|no (response|answer)|[\[(<]?(inaudible|unintelligible)[\])>]?"
# As the Small World of Words writes them.
CODES += "|no more responses|unknown word"
# As R, pandas and databases write them. Typed in lower case, nan is a bread and a grandmother.
PROGRAM_CODES = frozenset({"NA", "NaN"})
NUMBER_CODES = r"(0|-1|-9|-?99+)(\.0+)?"
# These are also answers, in a list of words that start as they do.
WORDLIKE_FILLERS = "a+h+|o+h+"
WORDLIKE_CODES = frozenset({"na", "NULL", "None"})


def is_filler(word: str, spelling: Spelling) -> bool:
    sounds = "|".join(filter(None, [HUMS, FILLERS.get(spelling.code)]))
    return bool(fullmatch(sounds, without_end_marks(word)) or fullmatch(NOISES, word))


def are_fillers(said: pd.DataFrame, spelling: Spelling) -> pd.Series:
    items = said["item"]
    is_sure = where(items, lambda word: is_filler(word, spelling))
    is_wordlike = where(items, lambda x: fullmatch(WORDLIKE_FILLERS, without_end_marks(x)))
    return is_sure | unless_letter_task(said, is_wordlike)


def are_codes(said: pd.DataFrame) -> pd.Series:
    """`said` has each response both as its `item` and as it was `written`."""
    items, written = said["item"], said["written"]
    is_code = where(items, lambda item: fullmatch(CODES, item) or _is_punctuation(item))
    is_code |= written.isin(PROGRAM_CODES)
    is_number = where(items, lambda item: fullmatch(NUMBER_CODES, item))
    if 0 < is_number.sum() < len(items) and not mostly_numbers(items[~is_number]):
        is_code |= is_number
    return is_code | unless_letter_task(said, written.isin(WORDLIKE_CODES))


def _is_punctuation(item: str) -> bool:
    return all(unicodedata.category(mark)[0] in "PZ" for mark in item)


def unless_letter_task(said: pd.DataFrame, marked: pd.Series) -> pd.Series:
    """Without the marked responses whose initial is that of most others in their list."""
    if not marked.any():
        return marked
    others, initials = (~marked).astype(int), map_distinct(said["item"], lambda item: item[:1])
    alike = others.groupby([said["list"], initials]).transform("sum")
    return marked & (2 * alike <= others.groupby(said["list"]).transform("sum"))
