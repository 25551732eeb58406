"""`classify_documents`: from lists and a corpus to six trained classifiers."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from ...data import Corpus, SwirlError, SwirlWarning, Volunteered
from ...data.errors import counted, some
from ...data.progress import stage
from ...data.tables import TableSource
from ...data.volunteering.labelled import read_labelled
from ...data.volunteering.words import label_key, words
from ...inference.volunteering.urns import LabelUrns, fit_urns
from ...models import GEClassifier, IDPClassifier, PhraseCounter, VoteClassifier
from ...models.volunteering.estimator import Counts, PhraseClassifier, presence
from ...models.volunteering.weights import with_phrases
from .results import Volunteering

# The share of predictions that balancing may change without a warning.
MOST_SWAYED = 0.25


def classifiers(
    sizes: pd.DataFrame, em_steps: int = 1, seed: int = 1, balance: bool = False
) -> dict[str, PhraseClassifier]:
    """The paper's six, not yet fitted."""
    return {
        **{f"ge/{kind}": GEClassifier(sizes, kind) for kind in ("swirl", "equal", "schapire")},
        **{
            f"idp/{kind}": IDPClassifier(sizes, kind, em_steps=em_steps, balance=balance)
            for kind in ("swirl", "settles")
        },
        "vote": VoteClassifier(sizes, seed),
    }


def classify_documents(
    lists: Volunteered,
    corpus: Corpus,
    *,
    method: str | LabelUrns = "auto",
    classifier: str = "ge/swirl",
    labelled: TableSource | Sequence[TableSource] = (),
    train_share: float = 0,
    min_count: int = 50,
    em_steps: int = 1,
    balance: bool = False,
    suggest: int = 20,
    seed: int = 1,
    progress: bool = True,
    **sampling: int,
) -> Volunteering:
    """Train the paper's six classifiers on `lists` and the unlabelled text of `corpus`.

    `method` and `sampling` are those of `fit_urns`; or pass its result, to use it again.
    `classifier` gives the predictions, and `suggest` phrases and documents to label next.
    `labelled` takes those back in: filled-in copies of the result's `to_label`. The corpus's true
    labels only score the classifiers, except for a random `train_share` of them.
    `balance` is that of `IDPClassifier`, and is always on once phrases have been labelled.
    Reasons for care are raised as `SwirlWarning`, and kept in the result's `warnings`.
    """
    if not (isinstance(lists, Volunteered) and isinstance(corpus, Corpus)):
        raise SwirlError("Pass what read_volunteered and read_corpus return, in that order.")
    _check_options(classifier, train_share, min_count, em_steps, suggest, seed)
    truth = _in_lists_spelling(corpus, lists)
    sources = [labelled] if isinstance(labelled, str | os.PathLike | pd.DataFrame) else labelled
    answers = read_labelled(sources, lists.labels, corpus.ids)
    given = answers[answers["label"].isin(lists.labels)]
    pairs = [(item, label) for kind, item, label in given.to_numpy() if kind == "phrase"]
    phrases = list(dict.fromkeys([*lists.phrases, *(phrase for phrase, _ in pairs)]))

    with stage(f"Counting phrases in {counted(len(corpus), 'document')}", progress):
        counter = PhraseCounter(phrases, min_count)
        counts = counter.fit_transform(corpus.texts)
    is_empty = counts.sum(axis=1) == 0
    is_empty[is_empty] = [not words(corpus.texts[row]) for row in np.flatnonzero(is_empty)]
    if not counts[:, : len(phrases)].count_nonzero():
        raise SwirlError(
            f"No document of {corpus.log.source} holds any phrase of {lists.log.source} "
            f"({some(phrases, 5)}), so there is nothing to learn from. Check that they share a "
            "language and a topic, and check --text-column."
        )
    known = _known_labels(corpus, np.where(is_empty, "", truth), given, lists, train_share, seed)
    if not isinstance(method, LabelUrns):
        method = fit_urns(lists, method, seed=seed, progress=progress, **sampling)
    elif (tuple(method.sizes.index), tuple(method.sizes)) != (lists.phrases, lists.labels):
        raise SwirlError("These urns were fitted to other lists. Call fit_urns on these.")
    sizes = with_phrases(method.sizes, pairs)
    cautions = [*method.warnings, *_cautions(corpus, truth, sizes, counts, is_empty)]
    models = classifiers(sizes, em_steps, seed, balance or bool(pairs))
    cautions += _imbalance(models["idp/swirl"], counts, known)
    if len(sources) and answers.empty:
        cautions.append("--labelled gave no labels. Fill in the column 'label', and save the file.")
    for message in cautions:
        warnings.warn(message, SwirlWarning, stacklevel=2)

    with stage("Training the classifiers", progress) as update:
        for name, model in models.items():
            update(name)
            model.fit(counts, known)
            if not getattr(model, "converged_", True):
                cautions.append(f"The optimiser of {name} stopped before it had converged.")
    documents = pd.DataFrame({"id": corpus.ids, "truth": truth, "given": known, "empty": is_empty})
    return Volunteering(
        lists,
        corpus,
        method,
        sizes,
        counter,
        counts,
        models,
        documents,
        answers,
        classifier,
        suggest,
        seed,
        tuple(cautions),
    )


def _check_options(
    classifier: str, train_share: float, min_count: int, em_steps: int, suggest: int, seed: int
) -> None:
    names = classifiers(pd.DataFrame())
    if classifier not in names:
        raise SwirlError(f"There is no classifier '{classifier}'. Choose from: {some(names)}.")
    if not 0 <= train_share <= 1:
        raise SwirlError("--train-share must be from 0 to 1, such as 0.2 for a fifth.")
    least = {"min-count": min_count, "em-steps": em_steps, "suggest": suggest, "seed": seed}
    for option, value in least.items():
        if not 0 <= value < 2**63:
            raise SwirlError(f"--{option} must be a whole number from 0 to 2^63 − 1.")


def _in_lists_spelling(corpus: Corpus, lists: Volunteered) -> NDArray[Any]:
    ours = {label_key(label): label for label in lists.labels}
    spelling = {label: ours.get(label_key(label), label) for label in {*corpus.truth}}
    if corpus.labels and not set(spelling.values()) & set(lists.labels):
        raise SwirlError(
            f"Nobody in {lists.log.source} used any of the true labels of {corpus.log.source} "
            f"({some(corpus.labels)}). They used {some(lists.labels)}. Match them with "
            "--rename, or give --ignore-truth. In a folder, the true labels are the names "
            "of the sub-folders directly inside it."
        )
    return np.array([spelling[label] for label in corpus.truth], dtype=object)


def _known_labels(
    corpus: Corpus,
    truth: NDArray[Any],
    given: pd.DataFrame,
    lists: Volunteered,
    share: float,
    seed: int,
) -> NDArray[Any]:
    """The documents' labels that training may see. This is the only way in for a true label."""
    known = np.full(len(corpus), "", dtype=object)
    if share:
        usable = np.flatnonzero(pd.Series(truth).isin(lists.labels))
        if not len(usable):
            raise SwirlError(f"--train-share needs true labels, and {corpus.log.source} has none.")
        chosen = np.random.default_rng(seed).permutation(usable)[: round(share * len(usable))]
        known[chosen] = truth[chosen]
    documents = given[given["kind"] == "document"]
    places = pd.Index(corpus.ids).get_indexer(pd.Index(documents["item"]))
    known[places] = documents["label"].to_numpy()
    return known


def _imbalance(model: PhraseClassifier, counts: Counts, known: NDArray[Any]) -> Iterator[str]:
    plain, balanced = (
        clone(model).set_params(**change).fit(counts, known).predict(counts)
        for change in ({}, {"balance": True})
    )
    if (share := np.mean(plain != balanced)) > MOST_SWAYED:
        yield (
            "The paper's naive Bayes (IDP) leans to a label with few phrases, or with common ones. "
            f"Here that decides {share:.0%} of IDP/SWIRL's predictions. --balance corrects it."
        )


def _cautions(
    corpus: Corpus,
    truth: NDArray[Any],
    sizes: pd.DataFrame,
    counts: Counts,
    is_empty: NDArray[np.bool_],
) -> Iterator[str]:
    listed = sizes > 0
    if unused := sorted(set(truth) - {"", *sizes.columns}):
        number = int(pd.Series(truth[~is_empty]).isin(unused).sum())
        yield (
            f"Nobody listed a phrase for the true label {some(map(repr, unused))}, so no "
            f"classifier can predict it. That makes {counted(number, 'error')} for each. If it is "
            f"another name for one of {some(sizes.columns)}, use --rename."
        )
    if len(everywhere := sizes.index[listed.all(axis=1)]):
        yield (
            f"Listed under every label: {some(map(repr, everywhere))}. Such a phrase is kept, but "
            "it favours one label only in the classifiers that use SWIRL."
        )
    is_found = presence(counts, len(sizes)).sum(axis=0) > 0
    if len(unseen := sizes.columns[~listed[is_found].any()]):
        yield (
            f"No document holds any phrase for {some(map(repr, unseen))}, so the classifiers have "
            "no example of it. Add phrases that these documents use."
        )
    if is_empty.any():
        yield (
            f"{counted(int(is_empty.sum()), 'document has', 'documents have')} no words, and so "
            f"no predicted label and no part in accuracy: "
            f"{some(corpus.ids[row] for row in np.flatnonzero(is_empty))}."
        )
