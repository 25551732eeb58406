"""The paper's baseline: feature voting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from .estimator import Counts, PhraseClassifier, break_ties, presence


class VoteClassifier(PhraseClassifier):
    """Each listed phrase in a document votes once for each of its labels. Ties fall at random.

    Its probabilities are shares of the votes. It has no use for labelled documents.
    """

    def __init__(self, sizes: Any, random_state: int | None = 0) -> None:
        self.sizes = sizes
        self.random_state = random_state

    def _learn(self, counts: Counts, sizes: Floats, known: Floats) -> Floats:
        return (sizes > 0).astype(float)

    def predict_proba(self, X: Any) -> Floats:
        votes = presence(self._checked(X), self.coef_.shape[1]) @ self.coef_.T
        votes[~votes.any(axis=1)] = 1
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        chosen = break_ties(self.predict_proba(X), np.random.default_rng(self.random_state))
        return np.asarray(self.classes_[chosen])
