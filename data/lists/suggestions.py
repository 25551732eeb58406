"""Likely variants of one word, offered to the user and never applied here."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec

import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..text import compact
from .corrections import NOT_IN_SCHEME, ONLY_IN, SCHEME_CATEGORY
from .dataset import Lists
from .intrusions import intrusions

COLUMNS = ["response", "correction", "apply", "reason", "times_said", "correction_times_said"]
IRREGULAR = {"mice": "mouse", "geese": "goose", "oxen": "ox", "lice": "louse", "teeth": "tooth"}
ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man")]
# On wordfreq's Zipf scale: one in ten million words. 'Gnat' and 'aardvark' lie above.
REAL_WORD_ZIPF = 2.0


def suggest_corrections(lists: Lists) -> pd.DataFrame:
    """A corrections table to edit and pass back as `corrections`.

    Spacing and English plurals come marked 'yes' under `apply`. Misspellings come marked 'no',
    since a rare word one letter from a common one is often a word in its own right. So do words
    that a scheme lacks, which a 'yes' accepts into it. Each category is treated apart.
    """
    categories = lists.table["category"]
    parts = {
        name: _variants(lists.take(categories.eq(name).to_numpy())) for name in categories.unique()
    }
    if len(parts) > 1:
        parts = {name: part.assign(**{ONLY_IN: name}) for name, part in parts.items()}
    table = pd.concat(parts.values(), ignore_index=True)
    if lists.lexicon.scheme is None:
        return table
    mended = table["response"][table["apply"] == "yes"]
    outside = intrusions(lists).query("rule == 'scheme'")
    rows = [
        (word, word, "no", NOT_IN_SCHEME, count, count)
        for word, count in outside.loc[~outside["item"].isin(mended), ["item", "responses"]].values
    ]
    table = pd.concat([table, pd.DataFrame(rows, columns=COLUMNS)], ignore_index=True)
    return table.assign(**{SCHEME_CATEGORY: ""}).fillna("")


def _variants(lists: Lists) -> pd.DataFrame:
    counts = dict(zip(lists.items, lists.item_counts.tolist(), strict=True))
    by_count = sorted(counts, key=lambda item: (-counts[item], -item.count(" "), item))
    usual = {compact(item): item for item in reversed(by_count)}
    found: dict[str, tuple[str, str]] = {}
    for item in by_count:
        singular = next((usual[word] for word in _singulars(compact(item)) if word in usual), None)
        if singular is not None:
            found[item] = singular, "plural"
        elif usual[compact(item)] != item:
            found[item] = usual[compact(item)], "hyphen or space"

    is_word = _word_test(lists)
    common: dict[str, list[str]] = {}
    for item in by_count:
        if counts[item] >= 2 or is_word(item):
            common.setdefault(item[0], []).append(item)
    for item in by_count:
        if item in found or len(item) < 4 or is_word(item):
            continue
        near = process.extract(
            item, common.get(item[0], []), scorer=OSA.distance, score_cutoff=1 + (len(item) >= 8)
        )
        for word, _, _ in near:
            if is_word(word) or counts[item] < min(3, counts[word]):
                target = found[word][0] if word in found else word
                if target != item:
                    found[item] = target, "misspelling?"
                break
    rows = [
        (item, to, "no" if why == "misspelling?" else "yes", why, counts[item], counts[to])
        for item, (to, why) in found.items()
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values(["reason", "response"], ignore_index=True)


def _singulars(word: str) -> Iterator[str]:
    if word in IRREGULAR:
        yield IRREGULAR[word]
    for plural, singular in ENDINGS:
        stem = word.removesuffix(plural) + singular
        if plural == "es" and not stem.endswith(("s", "x", "z", "ch", "sh", "o")):
            continue
        if word.endswith(plural) and not word.endswith("ss") and len(stem) > 1:
            yield stem


def _word_test(lists: Lists) -> Callable[[str], bool]:
    """Whether the scheme, the norms or (with the extra) wordfreq vouch for a word."""
    lexicon = lists.lexicon
    known = {*(lexicon.scheme or ()), *(lexicon.frequencies or ()), *(lexicon.aoa or ())}
    if find_spec("wordfreq") is None:
        return known.__contains__
    from wordfreq import zipf_frequency

    return lambda word: word in known or zipf_frequency(word, "en") >= REAL_WORD_ZIPF
