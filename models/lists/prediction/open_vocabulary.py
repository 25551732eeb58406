"""The probability of a word that a fit never saw.

The urn says how likely *some* new word is (`Newcomers`). This says which word it then is:

    P(word) ∝ Π over its parts [(1 − ε) frequency^a / Z + ε spelling] × likeness to the category

Every constant is learned from the words that only one fitted person said, which are the best guide
to the words that nobody did.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import batched

import numpy as np
import pandas as pd
from scipy import special

from ....data import Lists
from ....data.arrays import Floats
from ....data.lists.corpus import corpus_language
from ....data.lists.dataset import language_of, people_by_item
from ....data.lists.similarity import NAMES
from ....data.norms.words import ReferenceWords
from ....data.spelling import Spelling, parts_of
from ....data.vectors import BY_NAME
from ...regression.design import Design

POWERS = np.linspace(0, 1.5, 31)
# Words drawn from the corpus, over which the likeness is normalised.
BACKGROUND = 2000
# A letter that no known word has is taken as one of so many.
OTHER_LETTERS = 5000
# With fewer words than this to learn from, likeness is not used.
LEAST_EXAMPLES = 10


@dataclass(frozen=True)
class NewWords:
    """letters   each letter's probability, and under "" that of a word's end
    longer    the chance that a response has a further part, as "polar bear" has
    language  the corpus's, if there is one. `power` is a above, and `unlisted` is ε
    vectors   the named model, if any. Likeness is expit(`direction` · vector + `offset`) / `usual`
    borrowed  the probabilities of words that only a prior's reference sample knows
    """

    letters: Mapping[str, float]
    longer: float
    language: str | None = None
    power: float = 1.0
    unlisted: float = 1.0
    vectors: str | None = None
    direction: Sequence[float] = ()
    offset: float = 0.0
    usual: float = 1.0
    borrowed: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, lists: Lists, language: str, reference: ReferenceWords | None = None) -> "NewWords":
        people, items = people_by_item(lists), np.array(lists.items, object)
        rare, common = list(items[people == people[people > 0].min()]), list(items[people > 1])
        parts = [part for word in rare for part in parts_of(word)]
        usual = [part for word in common for part in parts_of(word)]
        letters = Counter("".join(usual))
        letters[""] = len(usual) + 1
        rule = cls(
            {letter: count / (letters.total() + 1) for letter, count in sorted(letters.items())},
            (len(parts) - len(rare) + 1) / (len(parts) + 2),
        )
        if code := corpus_language(language_of(lists, language)):
            rule = rule._with_corpus(parts, code)
        if (vectors := _named_vectors(lists)) and min(len(rare), len(common)) >= LEAST_EXAMPLES:
            rule = rule._with_likeness(rare, common, vectors)
        if reference is None:
            return rule
        return rule._with_reference(rare, list(items[people > 0]), reference, lists.spelling)

    def is_listed(self, word: str) -> bool:
        language = self.language
        return language is not None and all(_band(language, x) is not None for x in parts_of(word))

    def log_probabilities(self, words: Sequence[str]) -> Floats:
        logs = np.array([self._log_base(word) for word in words])
        if self.vectors and len(words):
            logits = BY_NAME[self.vectors](list(words)) @ self.direction + self.offset
            logs += special.log_expit(logits) - np.log(self.usual)
        borrowed = Spelling(self.language or "en").look_up(words, self.borrowed)
        with np.errstate(divide="ignore"):
            own = np.log([borrowed.get(word, 0.0) for word in words])
        return np.asarray(np.logaddexp(own, logs + np.log1p(-sum(self.borrowed.values()))))

    def _log_base(self, word: str) -> float:
        parts = parts_of(word)
        lengths = np.log1p(-self.longer) + (len(parts) - 1) * np.log(self.longer)
        return float(lengths + sum(map(self._log_part, parts)))

    def _log_part(self, part: str) -> float:
        other = (1 - sum(self.letters.values())) / OTHER_LETTERS
        spelt = np.log([self.letters.get(letter, other) for letter in [*part, ""]]).sum()
        spelt += np.log(self.unlisted / (1 - self.letters[""]))
        if self.language is None or (band := _band(self.language, part)) is None:
            return float(spelt)
        listed = _log_weights(self.language, self.power)[band] + np.log1p(-self.unlisted)
        return float(np.logaddexp(spelt, listed))

    def _with_corpus(self, parts: Sequence[str], language: str) -> "NewWords":
        bands = [band for part in parts if (band := _band(language, part)) is not None]
        power = max(POWERS, key=lambda power: _log_weights(language, power)[bands].sum())
        unlisted = (len(parts) - len(bands) + 1) / (len(parts) + 2)
        return replace(self, language=language, power=float(power), unlisted=unlisted)

    def _with_likeness(self, rare: list[str], common: list[str], vectors: str) -> "NewWords":
        """A logistic regression that tells the rare words from those of the corpus at large."""
        from sklearn.linear_model import LogisticRegression

        background = self._draw(np.random.default_rng(0), BACKGROUND)
        own, others, typical = (_vectors(vectors, tuple(x)) for x in (rare, background, common))
        direction = typical.mean(axis=0) - others.mean(axis=0)
        likeness = np.vstack([own, others]) @ (direction := direction / (others @ direction).std())
        found = LogisticRegression().fit(likeness[:, None], np.arange(len(likeness)) < len(own))
        direction, offset = direction * found.coef_.item(), found.intercept_.item()
        usual = float(special.expit(others @ direction + offset).mean())
        return replace(
            self, vectors=vectors, direction=direction.tolist(), offset=offset, usual=usual
        )

    def _with_reference(
        self, rare: list[str], said: list[str], reference: ReferenceWords, spelling: Spelling
    ) -> "NewWords":
        sizes = np.exp(reference.log_sizes)
        sizes[(places := reference.places(said, spelling))[places >= 0]] = 0
        known = (reference.places(rare, spelling) >= 0).sum()
        share = (known + 1) / (len(rare) + 2) / (sizes.sum() or 1)
        each = zip(reference.words, sizes, strict=True)
        return replace(self, borrowed={word: share * x for word, x in each if x})

    def _draw(self, rng: np.random.Generator, count: int) -> list[str]:
        """Responses by their frequency and spelling alone."""
        letters = [letter for letter in self.letters if letter]
        shares = np.array([self.letters[letter] for letter in letters])
        corpus = _corpus(self.language) if self.language else []
        weights = np.exp(_log_weights(self.language, self.power)) if self.language else np.empty(0)
        weights *= [len(band) for band in corpus]

        def part() -> str:
            if rng.random() < self.unlisted:
                length = rng.geometric(self.letters[""])
                return "".join(rng.choice(letters, length, p=shares / shares.sum()))
            band = corpus[rng.choice(len(corpus), p=weights)]
            return band[rng.integers(len(band))]

        return [" ".join(part() for _ in range(n)) for n in rng.geometric(1 - self.longer, count)]


def by_category(
    lists: Lists, design: Design, language: str, reference: ReferenceWords | None
) -> list[NewWords]:
    """A rule for each of a fit's categories."""
    each = (design.category_index == k for k in range(max(1, len(design.categories))))
    return [NewWords.of(lists.take(marked), language, reference) for marked in each]


def log_probabilities(rules: Sequence[NewWords], words: pd.DataFrame) -> Floats:
    """The log probability of each `item`, by the rule for its `category`, which is a number."""
    logs = np.empty(len(words))
    for number, rule in enumerate(rules):
        is_own = (words["category"] == number).to_numpy()
        logs[is_own] = rule.log_probabilities(list(words["item"][is_own]))
    return logs


def _named_vectors(lists: Lists) -> str | None:
    """Only a named model can give vectors for the corpus too."""
    used = [one.description for one in (lists.similarity, *lists.cues.values()) if one]
    names = (name for name in ("minilm", "multilingual") if any(NAMES[name] in x for x in used))
    return next(names, None)


@lru_cache(30)
def _vectors(name: str, words: tuple[str, ...]) -> Floats:
    """Cached, since each model of a comparison asks for the same vectors."""
    return np.vstack([BY_NAME[name](list(part)) for part in batched(words, 1000)])


def _corpus(language: str) -> list[list[str]]:
    """Bands of words. Those in band k have the frequency 10^(−k/100)."""
    from wordfreq import get_frequency_list

    return get_frequency_list(language)


@cache
def _band(language: str, word: str) -> int | None:
    """The corpus holds words in its own form: 'straße' as 'strasse', Serbian in Latin letters."""
    from langcodes import Language
    from wordfreq.preprocess import preprocess_text

    token = preprocess_text(word, Language.get(language)).replace("’", "'")
    return next((k for k, band in enumerate(_corpus(language)) if token in band), None)


@cache
def _log_weights(language: str, power: float) -> Floats:
    """The log probability of one word of each band."""
    sizes = np.array([len(band) for band in _corpus(language)])
    logs = -power * np.log(10) * np.arange(len(sizes)) / 100
    return np.asarray(logs - special.logsumexp(logs, b=sizes))
