"""The evidence for the response model: valence against distance from the classifier's boundary."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ...data import Ratings, Vectors
from ...data.arrays import Floats

FOLDS = 3


@dataclass(frozen=True)
class ValenceRegression:
    """Mean valence ≈ intercept + slope × distance, over the words that were evaluated.

    `accuracy` is the classifier's on those words.
    """

    slope: float
    intercept: float
    r: float
    accuracy: float
    distances: Floats
    means: Floats


def valence_regression(
    ratings: Ratings, vectors: Vectors, held_out: np.ndarray | None = None
) -> ValenceRegression:
    """Train a logistic classifier on every word's true label, and regress valence on its distance.

    With `held_out` (indices of words), it trains on the others and is evaluated on those.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    everything = np.arange(len(ratings))
    tested = everything if held_out is None else held_out
    trained = everything if held_out is None else np.setdiff1d(everything, held_out)
    x = vectors.scaled(ratings.words, [ratings.words[k] for k in trained])
    trained = trained[ratings.means[trained] != 0]
    labels = ratings.means[trained] > 0
    classifier = LogisticRegression(max_iter=1000)
    if min(labels.sum(), (~labels).sum()) >= FOLDS:
        order = np.random.default_rng(0).permutation(len(labels))
        search = GridSearchCV(
            classifier, {"alpha": [3, 1, 0.3, 0.1]}, scoring="neg_log_loss", cv=FOLDS
        )
        classifier = search.fit(x[trained[order]], labels[order]).best_estimator_
    else:
        classifier.fit(x[trained], labels)
    distances = classifier.decision_function(x[tested]) / np.linalg.norm(classifier.coef_)
    means = ratings.means[tested]
    line = stats.linregress(distances, means)
    accuracy = np.mean(((distances > 0) == (means > 0))[means != 0])
    numbers = map(float, (line.slope, line.intercept, line.rvalue, accuracy))
    return ValenceRegression(*numbers, distances, means)  # type: ignore[call-arg,arg-type]
