"""From documents to counts of the feature set F⁺: the listed phrases, then the common words."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from ...data import SwirlError
from ...data.volunteering.words import clean_phrase, words


class PhraseCounter(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Counts `phrases`, in their order, and then each word that occurs `min_count` times or more.

    A phrase matches consecutive whole words. Its words are also counted on their own.
    """

    def __init__(self, phrases: Sequence[str], min_count: int = 50) -> None:
        self.phrases = phrases
        self.min_count = min_count

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> sparse.csr_array:
        phrases = [clean_phrase(phrase) for phrase in self.phrases]
        if len(set(phrases) - {""}) < len(phrases):
            raise SwirlError("The phrases must differ in more than case and punctuation.")
        counter = _counter(phrases)
        # Reading the phrases as documents too gives a column to those found nowhere else.
        counts = counter.fit_transform([*phrases, *texts])[len(phrases) :]
        columns, totals = counter.vocabulary_, np.asarray(counts.sum(axis=0)).ravel()
        common = {word for word, column in columns.items() if totals[column] >= self.min_count}
        self.features_ = [*phrases, *sorted(common - set(phrases))]
        return _sorted(counts[:, [columns[feature] for feature in self.features_]])

    def transform(self, texts: Iterable[str]) -> sparse.csr_array:
        check_is_fitted(self)
        return _sorted(_counter(self.features_, vocabulary=self.features_).transform(texts))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.features_, dtype=object)


def _counter(phrases: Sequence[str], **options: Any) -> Any:
    tree: dict[str, Any] = {}
    for phrase in (phrase for phrase in phrases if " " in phrase):
        node = tree
        for word in phrase.split():
            node = node.setdefault(word, {})
        node[""] = phrase
    return CountVectorizer(analyzer=partial(_features, tree), dtype=np.float64, **options)


def _features(tree: dict[str, Any], text: str) -> list[str]:
    """A text's words, and each match of a longer phrase. `tree` holds those word by word."""
    found, matches = words(text), []
    for start in [place for place, word in enumerate(found) if word in tree]:
        node, place = tree, start
        while place < len(found) and found[place] in node:
            node, place = node[found[place]], place + 1
            if "" in node:
                matches.append(node[""])
    return found + matches


def _sorted(counts: Any) -> sparse.csr_array:
    counts.sort_indices()
    return sparse.csr_array(counts)
