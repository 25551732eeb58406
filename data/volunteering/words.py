"""The one clean-up that phrases and documents share, so that they can match."""

import unicodedata

from ..text import normalise_word

APOSTROPHES = "'’‘ʼ`"
# Chinese and Japanese put no spaces between words, so each character counts as one.
UNSPACED = ("CJK UNIFIED", "HIRAGANA", "KATAKANA")


class _Spacing(dict[int, str]):
    """A table for `str.translate` that decides each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character in APOSTROPHES or "VARIATION SELECTOR" in unicodedata.name(character, ""):
            self[code] = ""
        elif category == "So" or unicodedata.name(character, "").startswith(UNSPACED):
            self[code] = f" {character} "
        else:
            self[code] = character if category[0] in "LMN" else " "
        return self[code]


_SPACING = _Spacing()


def words(text: str) -> list[str]:
    """Lower case, without punctuation: "Don't MISS-it!" gives dont, miss, it. Emoji are words."""
    # Folding would turn an acute accent, which many type for an apostrophe, into a space.
    spaced = normalise_word(text.replace("´", "'")).translate(_SPACING)
    return unicodedata.normalize("NFC", spaced).split()


def clean_phrase(text: str) -> str:
    return " ".join(words(text))


def label_key(label: str) -> str:
    """'Soccer.' is 'soccer'. Other marks stay, as they tell C++ from C# and + from -."""
    return normalise_word(label).rstrip(".,;") or label
