"""Simulated volunteers and documents, for teaching and for testing the classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data import Corpus, SwirlError, Volunteered, read_corpus, read_volunteered

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
BACKGROUND_WORDS = 2000
# The share of a document's words that come from the labels' pools.
POOL_SHARE = 0.15
# The log of how much commoner the most telling phrase is under its own label.
STRONGEST = 2.0


def simulate_volunteered(
    pools: Mapping[str, Mapping[str, float] | Sequence[str]],
    *,
    people: int = 27,
    length: float = 10,
    alpha: float = 0.01,
    seed: int = 1,
) -> Volunteered:
    """Lists drawn from a SWIRL urn for each label, of `length` phrases a label on average.

    Each of `pools` gives its phrases' sizes, or just the phrases, whose sizes then fall as 1/rank.
    """
    if people < 1 or length <= 0 or not 0 < alpha <= 1:
        raise SwirlError("people and length must be above 0, and alpha above 0 and at most 1.")
    urns = {
        label: pd.Series(pool if isinstance(pool, Mapping) else _by_rank(pool), dtype=float)
        for label, pool in pools.items()
    }
    if not all(len(urn) and urn.between(0, np.inf, "neither").all() for urn in urns.values()):
        raise SwirlError("Each label needs a phrase or more, with sizes above 0.")
    rng, rows = np.random.default_rng(seed), []
    for person in range(1, people + 1):
        turns = np.repeat(list(urns), np.maximum(rng.poisson(length, len(urns)), 1))
        left = {label: urn.to_numpy(copy=True) for label, urn in urns.items()}
        for label in rng.permutation(turns).tolist():
            left[label] /= left[label].sum()
            drawn = rng.choice(len(left[label]), p=left[label])
            left[label][drawn] *= alpha
            rows.append((f"sim{person:02}", urns[label].index[drawn], label, "yes"))
    table = pd.DataFrame(rows, columns=["subject", "phrase", "label", "simulated"])
    lists = read_volunteered(table.assign(order=table.index))
    return replace(lists, log=replace(lists.log, source="simulated lists", columns={}))


def simulate_volunteering(
    labels: Sequence[str] = ("red", "green", "blue"),
    *,
    documents: int = 1000,
    words: int = 100,
    people: int = 27,
    length: float = 10,
    pool: int = 60,
    order_matters: bool = True,
    confusion: float = 0.3,
    seed: int = 1,
) -> tuple[Volunteered, Corpus]:
    """Lists and a corpus with true labels, in an invented language.

    Each label has a `pool` of phrases, from very telling to not at all; a fifth have two words.
    Their sizes fall as 1/rank. With `order_matters` the rank is by how telling they are, so people
    list those first; otherwise it is random. A share `confusion` of each urn's phrases are strays
    from other labels' pools, which come last if order matters. Documents average `words` words.
    """
    if len(set(labels)) < max(len(labels), 2) or min(documents, words, pool) < 1:
        raise SwirlError(
            "Give two different labels or more, and documents, words and pool above 0."
        )
    if not 0 <= confusion <= 0.5:
        raise SwirlError("confusion must be from 0 to 0.5.")
    language, texts, listing = np.random.default_rng(seed).spawn(3)
    n_phrases = len(labels) * pool
    names = _invented_words(BACKGROUND_WORDS + 2 * n_phrases, language)
    background, first, second = np.split(names, [BACKGROUND_WORDS, BACKGROUND_WORDS + n_phrases])
    phrases = np.where(language.random(n_phrases) < 0.2, first + " " + second, first)
    owner, rank = np.divmod(np.arange(n_phrases), pool)
    strength = STRONGEST * (1 - rank / pool) ** 2
    rates = language.lognormal(0, 0.5, n_phrases) * np.exp(
        strength * ((owner == np.arange(len(labels))[:, None]) - 0.5)
    )
    zipf = 1 / np.arange(10, BACKGROUND_WORDS + 10)
    vocabulary = np.concatenate([background, phrases])
    cumulative = [
        np.cumsum([*(1 - POOL_SHARE) * zipf / zipf.sum(), *POOL_SHARE * own / own.sum()])[:-1]
        for own in rates
    ]
    rows = []
    for number in range(documents):
        truth, size = texts.integers(len(labels)), max(texts.poisson(words), 1)
        text = " ".join(vocabulary[np.searchsorted(cumulative[truth], texts.random(size))])
        rows.append((f"doc{number + 1}", labels[int(truth)], text, "yes"))
    corpus = read_corpus(pd.DataFrame(rows, columns=["id", "label", "text", "simulated"]))

    pools = {}
    for index, label in enumerate(labels):
        strays = round(pool * confusion / (1 - confusion))
        ranked = [*phrases[owner == index], *listing.choice(phrases[owner != index], strays, False)]
        pools[label] = ranked if order_matters else listing.permutation(ranked).tolist()
    lists = simulate_volunteered(
        pools, people=people, length=length, seed=int(listing.integers(2**31))
    )
    return lists, replace(corpus, log=replace(corpus.log, source="simulated documents", columns={}))


def _by_rank(phrases: Sequence[str]) -> dict[str, float]:
    return {phrase: 1 / rank for rank, phrase in enumerate(phrases, 1)}


def _invented_words(count: int, rng: np.random.Generator) -> np.ndarray:
    codes = rng.choice(len(SYLLABLES) ** 3, count, replace=False)
    parts = np.array(SYLLABLES, dtype=object)[
        np.array(np.unravel_index(codes, [len(SYLLABLES)] * 3))
    ]
    return np.asarray(parts.sum(axis=0))
