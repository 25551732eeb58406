"""What to have labelled next, by the information that the answer is expected to bring."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from ...data.arrays import Floats, Integers
from ...models.volunteering.estimator import Counts, presence


def document_information(probabilities: Floats) -> Floats:
    """The bits expected from each document's label: the entropy of its prediction."""
    return np.asarray(special.entr(probabilities).sum(axis=-1) / np.log(2))


def phrase_information(counts: Counts, probabilities: Floats) -> tuple[Floats, Integers]:
    """The bits that each feature's presence gives about a document's label, and where it points.

    Expected under the classifier's own probabilities, since the true labels are unknown.
    """
    prior = probabilities.mean(axis=0)
    holding = presence(counts, counts.shape[1]).T @ probabilities / len(probabilities)
    joint = np.stack([holding, np.maximum(prior - holding, 0)])
    independent = joint.sum(axis=2, keepdims=True) * prior
    bits = special.rel_entr(joint, independent).sum(axis=(0, 2)) / np.log(2)
    return np.maximum(bits, 0), (holding - independent[0]).argmax(axis=1)


def new_words(counts: Counts, features: Sequence[str], phrases: Sequence[str]) -> NDArray[np.bool_]:
    """The features that are not among `phrases`, and mostly occur outside them.

    If "kick" nearly always follows "penalty", its label would only repeat that of "penalty kick".
    """
    totals = dict(zip(features, counts.sum(axis=0), strict=True))
    inside: Counter[str] = Counter()
    for phrase in phrases:
        for word in {phrase, *phrase.split()}:
            inside[word] += totals[phrase]
    return np.array([inside[feature] < totals[feature] / 2 for feature in features])


def best_phrases(
    counts: Counts,
    probabilities: Floats,
    features: Sequence[str],
    labels: Sequence[str],
    is_open: NDArray[np.bool_],
    number: int,
) -> pd.DataFrame:
    """The most informative of the open features. The labels take turns, so that none is starved."""
    bits, leaning = phrase_information(counts, probabilities)
    table = pd.DataFrame({"item": features, "guess": np.array(labels)[leaning], "bits": bits})
    table = table[is_open].sort_values("bits", ascending=False, kind="stable")
    turns = table.groupby("guess").cumcount().to_numpy()
    return table.iloc[np.sort(np.argsort(turns, kind="stable")[:number])]


def best_documents(
    probabilities: Floats,
    ids: Sequence[str],
    labels: Sequence[str],
    is_open: NDArray[np.bool_],
    number: int,
) -> pd.DataFrame:
    """The open documents that the classifier is least sure of, indexed by their place."""
    guess = np.array(labels)[probabilities.argmax(axis=1)]
    table = pd.DataFrame({"item": ids, "guess": guess, "bits": document_information(probabilities)})
    return table[is_open].sort_values("bits", ascending=False, kind="stable").head(number)
