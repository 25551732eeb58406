"""What the three kinds of classifier share as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ...data import SwirlError
from ...data.arrays import Floats, Integers
from ...data.errors import some

type Counts = sparse.csr_array


class PhraseClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear classifier of counts, with a row of `coef_` for each of `classes_`.

    `sizes` has a column for each label, and a row for each of the counts' first columns.
    """

    sizes: Any
    coef_: Floats

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from documents × features counts. In `y`, None, "" or −1 means unlabelled."""
        counts = self._checked(X, reset=True)
        table = pd.DataFrame(self.sizes).sort_index(axis=1).fillna(0)
        self.classes_ = table.columns.to_numpy()
        sizes = table.to_numpy(dtype=float)
        if len(sizes) > counts.shape[1] or len(self.classes_) < 2:
            raise SwirlError(
                "sizes needs a column for each of two labels or more, and a row for each of the "
                "counts' first columns. Count with PhraseCounter(sizes.index)."
            )
        if not (np.isfinite(sizes).all() and (sizes >= 0).all() and sizes.any(axis=1).all()):
            raise SwirlError("Sizes must be finite and 0 or more, and each phrase needs a label.")
        if len(unused := self.classes_[~sizes.any(axis=0)]):
            raise SwirlError(f"Nobody listed a phrase for {some(unused)}. Add one, or drop it.")
        known = self._known(y, counts.shape[0])
        if not (counts[:, : len(sizes)].count_nonzero() or known.any()):
            raise SwirlError(
                "No document holds any of the phrases, so there is nothing to learn from. Check "
                "that the lists and the documents belong together."
            )
        self.coef_ = self._learn(counts, sizes, known).T
        return self

    def _learn(self, counts: Counts, sizes: Floats, known: Floats) -> Floats:
        """Features × labels weights. `known` has a 1 for each labelled document's label."""
        raise NotImplementedError

    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(special.softmax(self._checked(X) @ self.coef_.T, axis=1))

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _checked(self, X: Any, reset: bool = False) -> Counts:
        if not reset:
            check_is_fitted(self, "coef_")
        options = {"accept_sparse": "csr", "dtype": np.float64, "ensure_non_negative": True}
        return sparse.csr_array(validate_data(self, X, reset=reset, **options))

    def _known(self, y: Any, documents: int) -> Floats:
        labels = pd.Series([None] * documents if y is None else list(y), dtype=object)
        if len(labels) != documents:
            raise SwirlError(f"There are {documents} documents but {len(labels)} labels.")
        codes = pd.Index(self.classes_, dtype=object).get_indexer(pd.Index(labels, dtype=object))
        if len(strange := labels[(codes < 0) & labels.notna() & ~labels.isin(["", -1])].unique()):
            raise SwirlError(
                f"Nobody listed a phrase for {some(strange)}. The labels are {some(self.classes_)}."
            )
        return np.asarray(codes[:, None] == np.arange(len(self.classes_)), dtype=float)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.target_tags.required = False
        return tags


def presence(counts: Counts, phrases: int) -> Counts:
    """Documents × phrases: 1 where x_f > 0."""
    holds: Counts = (counts[:, :phrases] > 0).astype(np.float64)
    return holds


def leaders(probabilities: Floats) -> NDArray[np.bool_]:
    """Each document's most probable labels. Rounding does not break a tie."""
    return np.asarray(probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-12)


def break_ties(probabilities: Floats, rng: np.random.Generator) -> Integers:
    """The index of each document's most probable label, at random among equals."""
    return np.asarray((leaders(probabilities) + rng.random(probabilities.shape)).argmax(axis=1))
