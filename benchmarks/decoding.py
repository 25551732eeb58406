"""Which library best finds the encoding of a short file of lists. The words are wordfreq's.

pip install charset-normalizer chardetng-py
"""

import random
from contextlib import suppress

import chardetng_py
import charset_normalizer
from wordfreq import top_n_list

from swirlmc.data.decoding import decoded

LANGUAGES = {"cp1250": "pl cs hu", "cp1251": "ru uk", "cp1252": "de fr es pt", "cp1253": "el"}
LANGUAGES |= {"cp1254": "tr", "cp1255": "he", "shift_jis": "ja", "gbk": "zh"}
FILES, SIZES = 100, (5, 20, 100)
LIBRARIES = {
    "chardet, as swirlmc calls it": lambda content: decoded("", content, None)[0],
    "chardetng": lambda content: content.decode(chardetng_py.detect(content, allow_utf8=True)),
    "charset-normalizer": lambda content: str(charset_normalizer.from_bytes(content).best()),
}


def words_of(language, encoding, among=5000):
    words = top_n_list(language, among)[300:]
    return [w for w in words if w.isalpha() and w.encode(encoding, "ignore").decode(encoding) == w]


def samples(size, rng):
    """Each kind of file, its encoding, and its words."""
    for encoding, languages in LANGUAGES.items():
        pools = [words_of(language, encoding) for language in languages.split()]
        for _ in range(FILES):
            while "".join(words := rng.sample(rng.choice(pools), size)).isascii():
                pass
            yield encoding, encoding, words
            yield "UTF-8", "utf-8", words
            yield "UTF-16", "utf-16", words
    english = words_of("en", "ascii")
    loans = [word for word in words_of("en", "cp1252", 100_000) if not word.isascii()]
    for _ in range(FILES):
        yield "English, one accent", "cp1252", [*rng.sample(english, size - 1), rng.choice(loans)]


if __name__ == "__main__":
    right = {name: {} for name in LIBRARIES}
    for size in SIZES:
        for kind, encoding, words in samples(size, random.Random(size)):
            text = "subject,item\n" + "".join(f"P{k // 10},{w}\n" for k, w in enumerate(words))
            for name, read in LIBRARIES.items():
                found = None
                with suppress(ValueError, LookupError):
                    found = read(text.encode(encoding))
                right[name].setdefault(kind, []).append(found == text)
    for name, kinds in right.items():
        print(name, *(f"  {kind}: {sum(x) / len(x):.1%}" for kind, x in kinds.items()), sep="\n")
