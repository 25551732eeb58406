"""How often words occur in a language at large, from wordfreq."""

from collections.abc import Sequence
from functools import cache

from ..errors import SwirlError

# Regional forms, and Croatian beside Serbo-Croatian, lie within this. Welsh and English do not.
NEAREST_LANGUAGES = 10


@cache
def corpus_language(language: str) -> str | None:
    """wordfreq's code for a language, if it has that language: 'en' for 'en-GB' or 'English'."""
    import langcodes
    from wordfreq import available_languages

    try:
        wanted = langcodes.Language.get("en" if language.lower() == "english" else language)
    except ValueError:
        return None
    known, base = list(available_languages()), wanted.language or "und"
    return langcodes.closest_supported_match(base, known, max_distance=NEAREST_LANGUAGES)


def corpus_frequencies(items: Sequence[str], language: str) -> dict[str, float]:
    from wordfreq import word_frequency

    if (code := corpus_language(language)) is None:
        raise SwirlError(f"wordfreq has no word frequencies for the language '{language}'.")
    try:
        return {item: word_frequency(item, code) for item in items}
    except ImportError as error:
        raise SwirlError(
            f"Word frequencies for the language '{language}' need more than is installed. Run: "
            'pip install "wordfreq[cjk]"'
        ) from error
