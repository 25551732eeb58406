"""Which word is the plural of which. Endings propose, and simplemma's dictionary decides.

A lemma alone is not safe: it makes *dove* a form of *dive*, and the Turkish *ayı* (bear) a form of
*ay* (moon). All the lists here are model-written.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache

ENGLISH_ENDINGS = [
    (r"(?<=[^s'])s", ""),
    (r"(?:(?<=[sxzo])|(?<=[cs]h))es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("men", "man"),
    ("geese", "goose"),
    ("(?<=[lm])ice", "ouse"),
    ("feet", "foot"),
    ("teeth", "tooth"),
    ("(?<=ox)en|(?<=child)ren", ""),
    ("i", "us"),
    ("ae", "a"),
]
# Plurals that the dictionary takes for verbs, or for words of their own.
ENGLISH_PLURALS = dict(
    re.findall(
        r"(\w+):(\w+)",
        """asses:ass calves:calf crosses:cross does:doe doggies:doggy fantasies:fantasy fixes:fix
        grandmas:grandma grannies:granny halves:half kiwis:kiwi leaves:leaf lenses:lens lives:life
        loaves:loaf masses:mass mixes:mix mules:mule nannies:nanny poles:pole shelves:shelf
        thieves:thief veggies:veggie wives:wife""",
    )
)
# Words whose usual sense is not that of their singular.
ENGLISH_APART = frozenset(
    """aids arms bitters boxers briefs checkers customs darts draughts flats glasses goods greens
    grits jeans manners mars odds overalls pas shades shorts spectacles spirits summons sweats
    tights trunks wales woods""".split()  # noqa: SIM905
)
# A word that the dictionary lacks is a plural by its final s alone, if so many letters are left.
SHORTEST_UNKNOWN = 4
# How plurals end. In a language that is not here, any inflected form goes with its lemma.
PLURAL_ENDINGS = {
    language: ending
    for languages, ending in {
        "ast ca es gl pt": "s",
        "fr": "[sx]",
        "it ro": "[ie]",
        "nl": "en|s",
        "da nb nn sv": "[aeo]r|[ne]",
        "is": "[aiu]r",
        "tr": "l[ae]r",
        "fi": "t",
        "et": "d",
        "hu": "k",
        "pl cs sk hbs sl": "[yieéě]",
        "ru uk bg mk": "[ыиії]|ята|ве",
        "lt": "ai|[oėy]s",
        "lv": "i|[ae]s",
        "eo": "j",
        "fa": "ها|ان",
        "he": "ים|ות",
    }.items()
    for language in languages.split()
}
# Where most plurals add an s. The lemma of one with this ending may be the masculine noun.
FEMININE_ENDINGS = {"ast": "as", "ca": "as", "es": "as", "fr": "es", "gl": "as", "pt": "as"}
DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "sh": "hbs", "fil": "tl"}

_ENGLISH = [(re.compile(f"(?:{plural})$"), singular) for plural, singular in ENGLISH_ENDINGS]


def has_dictionary(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return DICTIONARY_CODES.get(language, language) in SUPPORTED_LANGUAGES


def lemma(word: str, language: str) -> str | None:
    """The dictionary's form of a word in lower case, or None if it lacks the word."""
    entries = _dictionary(language)
    # German nouns have a capital, and many are verbs without it.
    forms = (word.capitalize(), word) if language == "de" else (word, word.capitalize())
    return next((found.lower() for form in forms if (found := entries.get(form))), None)


def possible_singulars(word: str, language: str) -> Iterator[str]:
    """In English these need no dictionary, which then loads only if one of them matters."""
    if language == "en":
        yield from (ending.sub(new, word) for ending, new in _ENGLISH if ending.search(word))
    elif re.search(f"(?:{PLURAL_ENDINGS.get(language, '')})$", word):
        if (found := lemma(word, language)) is None or found == word:
            return
        if feminine := FEMININE_ENDINGS.get(language):
            yield word[:-1]
        if not (feminine and word.endswith(feminine)):
            yield found


def is_plural_of(word: str, singular: str, language: str) -> bool:
    """Whether one of `possible_singulars` is the word's own."""
    if language != "en":
        return True
    if word in ENGLISH_APART or word in ENGLISH_PLURALS:
        return ENGLISH_PLURALS.get(word) == singular
    entries = _dictionary(language)
    lemmas = {found.lower() for form in (word, word.capitalize()) if (found := entries.get(form))}
    if lemmas:
        return singular in lemmas
    return word.endswith("s") and len(singular) >= SHORTEST_UNKNOWN


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    if not has_dictionary(language):
        return {}
    return StreamDictionaryFactory().get_dictionary(DICTIONARY_CODES.get(language, language))
