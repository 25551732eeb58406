"""Suggested labels against random ones. The lists and the answers are simulated.

Half of the documents are the corpus, and their true labels answer the questions. The other half
only score the classifier, so that labelling hard documents does not make the test easier. Naive
Bayes is balanced throughout.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from measure import DATA
from scipy import stats

from swirlmc.analysis.volunteering.questions import best_documents, best_phrases, new_words
from swirlmc.analysis.volunteering.study import classifiers
from swirlmc.data import load_dataset, read_volunteered
from swirlmc.inference.volunteering.urns import fit_urns
from swirlmc.models import PhraseCounter, simulate_volunteering
from swirlmc.models.volunteering.weights import with_phrases

RUNS, ROUNDS, QUESTIONS = 10, 3, 20


class Trial:
    def __init__(self, lists, corpus, seed):
        self.rng = np.random.default_rng(seed)
        self.sizes = fit_urns(lists, progress=False).sizes
        self.labels = np.array(lists.labels, dtype=object)
        texts, truth = np.array(corpus.texts, dtype=object), np.array(corpus.truth, dtype=object)
        pool, test = np.array_split(self.rng.permutation(len(corpus)), 2)
        counter = PhraseCounter(lists.phrases)
        self.counts, self.truth = counter.fit_transform(texts[pool]), truth[pool]
        self.test_counts, self.test_truth = counter.transform(texts[test]), truth[test]
        self.features = pd.Index(counter.features_)

    def label_of(self, feature):
        """The label under which a word is 1.5 times as common as elsewhere, with p < 0.05."""
        holds = self.counts[:, [feature]].toarray().ravel() > 0
        label = max(self.labels, key=lambda label: holds[self.truth == label].mean())
        own = self.truth == label
        p = stats.fisher_exact(stats.contingency.crosstab(own, holds).count).pvalue
        return label if holds[own].mean() >= 1.5 * holds[~own].mean() and p < 0.05 else None

    def train(self, name, pairs, known):
        """The probabilities in the corpus, and the accuracy on the other half."""
        sizes = with_phrases(self.sizes, pairs)
        columns = self.features.get_indexer(sizes.index.append(self.features).unique())
        model = classifiers(sizes, balance=True)[name].fit(self.counts[:, columns], known)
        accuracy = model.score(self.test_counts[:, columns], self.test_truth)
        return model.predict_proba(self.counts[:, columns]), accuracy

    def after_questions(self, name, kind, suggested, p):
        pairs, known = [], np.full(len(self.truth), "", dtype=object)
        is_open = known == ""
        if kind == "phrases":
            is_open = new_words(self.counts, self.features, self.sizes.index)
        for _ in range(ROUNDS):
            if not suggested:
                asked = self.rng.permutation(np.flatnonzero(is_open))[:QUESTIONS]
            elif kind == "phrases":
                options = self.features, self.labels, is_open, QUESTIONS
                asked = best_phrases(self.counts, p, *options).index
            else:
                asked = best_documents(p, range(len(p)), self.labels, is_open, QUESTIONS).index
            is_open[asked] = False
            if kind == "phrases":
                pairs += [(self.features[f], label) for f in asked if (label := self.label_of(f))]
            else:
                known[asked] = self.truth[asked]
            p, accuracy = self.train(name, pairs, known)
        return accuracy


def compare(title, study):
    rows = []
    for seed in range(1, RUNS + 1):
        print(f"Run {seed} of {RUNS}", file=sys.stderr)
        trial = Trial(*study(seed=seed), seed)
        for name in ("ge/swirl", "idp/swirl"):
            p, before = trial.train(name, [], None)
            for kind in ("phrases", "documents"):
                after = [trial.after_questions(name, kind, way, p) for way in (False, True)]
                rows.append((name, kind, before, *after))
    table = pd.DataFrame(rows, columns=["classifier", "kind", "before", "random", "suggested"])
    print(f"{title}: {ROUNDS} rounds of {QUESTIONS} questions, {RUNS} runs")
    for (name, kind), own in table.groupby(["classifier", "kind"], sort=False):
        gain = own["suggested"] - own["random"]
        lower, upper = stats.ttest_1samp(gain, 0).confidence_interval()
        means = ", ".join(f"{k} {v:.3f}" for k, v in own.mean(numeric_only=True).items())
        print(f"  {name}, {kind}: {means}; gain {gain.mean():+.3f} [{lower:+.3f}, {upper:+.3f}]")


def some_people(lists, number, seed):
    table = lists.to_frame()
    chosen = np.random.default_rng(seed).choice(lists.subjects, number, replace=False)
    return read_volunteered(table[table["subject"].isin(chosen)])


if __name__ == "__main__":
    simulated = partial(simulate_volunteering, documents=2000)
    compare("Simulated documents, 5 short lists", partial(simulated, people=5, length=4))
    compare("Simulated documents, 27 lists", simulated)
    lists, reviews = read_volunteered(DATA / "volunteered/movies.csv"), load_dataset("polarity")
    compare("Real reviews, 3 lists", lambda seed: (some_people(lists, 3, seed), reviews))
    compare("Real reviews, 27 lists", lambda seed: (lists, reviews))
