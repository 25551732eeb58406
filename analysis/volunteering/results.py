"""Every number of a volunteering study, computed once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...data import Corpus, Volunteered
from ...data.arrays import Floats
from ...data.files import records
from ...data.volunteering.labelled import FORMAT
from ...inference.volunteering.urns import LabelUrns
from ...models import PhraseCounter
from ...models.volunteering.estimator import Counts, PhraseClassifier, break_ties, leaders, presence
from ..intervals import stacked
from . import accuracy, questions

TOP_PHRASES = 10
# Characters of a document to show whoever labels it. Excel's cells hold 32,767.
EXCERPT = 30_000


@dataclass(frozen=True, eq=False, repr=False)
class Volunteering:
    """What `classify_documents` returns.

    `sizes` are those of `urns`, with any phrases labelled on request, and `answers` all that was so
    labelled. `documents` has each one's id, truth, the label that training was `given`, and whether
    it is `empty`. `models` are the fitted estimators, which take `counter`'s counts.
    """

    lists: Volunteered
    corpus: Corpus
    urns: LabelUrns
    sizes: pd.DataFrame
    counter: PhraseCounter
    counts: Counts
    models: Mapping[str, PhraseClassifier]
    documents: pd.DataFrame
    answers: pd.DataFrame
    classifier: str
    suggest: int
    seed: int
    warnings: tuple[str, ...]
    command: str | None = None
    # The name of the table to label. An earlier one that was filled in keeps its own.
    sheet: str = "to_label"

    @property
    def labels(self) -> list[str]:
        return list(self.sizes.columns)

    @property
    def simulated(self) -> bool:
        return self.lists.log.simulated or self.corpus.log.simulated

    @cached_property
    def probabilities(self) -> dict[str, Floats]:
        """Documents × labels, by classifier."""
        return {name: model.predict_proba(self.counts) for name, model in self.models.items()}

    def predict(self, texts: Iterable[str]) -> pd.DataFrame:
        """The chosen classifier's probability of each label, for new texts."""
        counts = self.counter.transform([texts] if isinstance(texts, str) else texts)
        return pd.DataFrame(self.models[self.classifier].predict_proba(counts), columns=self.labels)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each document, by the chosen classifier."""
        return self._predictions(self.classifier)

    def _predictions(self, name: str) -> pd.DataFrame:
        p, about = self.probabilities[name], self.documents
        best = np.array(self.labels)[break_ties(p, np.random.default_rng(self.seed))]
        notes: dict[str, Any] = {
            "empty": about["empty"],
            "trained on its label": about["given"] != "",
            "tie, broken at random": leaders(p).sum(axis=1) > 1,
        }
        table = pd.DataFrame({"id": about["id"], "predicted": np.where(about["empty"], "", best)})
        table[[f"p_{label}" for label in self.labels]] = p
        table["phrases_found"] = self._holds.sum(axis=1).astype(int)
        if self.corpus.labels:
            table["truth"] = about["truth"]
        return table.assign(note=np.select(list(notes.values()), list(map(np.array, notes)), ""))

    @cached_property
    def _holds(self) -> Counts:
        return presence(self.counts, len(self.sizes))

    @cached_property
    def credits(self) -> pd.DataFrame:
        """How often each classifier is right about each document whose label it was not given."""
        about = self.documents
        scored = ((about["truth"] != "") & (about["given"] == "") & ~about["empty"]).to_numpy()
        truth = pd.Index(self.labels).get_indexer(pd.Index(about["truth"][scored]))
        return pd.DataFrame(
            {
                name: accuracy.credit(p[scored], truth, self.seed)
                for name, p in self.probabilities.items()
            },
            about.index[scored],
        )

    @property
    def accuracy(self) -> dict[str, float]:
        """Each classifier's accuracy. Empty without true labels."""
        return {str(name): float(mean) for name, mean in self.credits.mean().dropna().items()}

    @property
    def majority(self) -> float | None:
        """The accuracy of always naming the commonest true label."""
        shares = self.documents["truth"][self.credits.index].value_counts(normalize=True)
        return float(shares.max()) if len(shares) else None

    @cached_property
    def tests(self) -> pd.DataFrame:
        return accuracy.paired_tests(self.credits)

    @cached_property
    def table3(self) -> pd.DataFrame:
        return accuracy.accuracies(self.credits, self.tests)

    @cached_property
    def phrases(self) -> pd.DataFrame:
        """A row for each label and phrase, largest first. `people` is 0 if labelled on request."""
        said = self.lists.to_frame().groupby(["label", "phrase"])["subject"].nunique()
        table = pd.DataFrame({"size": self.sizes.T.stack()}).rename_axis(["label", "phrase"])
        table = table[table["size"] > 0]
        table["people"] = said.reindex(table.index, fill_value=0)
        table = table.reset_index()
        found = pd.Series(self._holds.sum(axis=0).astype(int), self.sizes.index)
        table["documents"] = table["phrase"].map(found)
        return table.sort_values(["label", "size"], ascending=[True, False], ignore_index=True)

    @property
    def top_phrases(self) -> pd.DataFrame:
        return self.phrases.groupby("label").head(TOP_PHRASES)

    @property
    def not_found(self) -> pd.DataFrame:
        return self.phrases[self.phrases["documents"] == 0]

    @cached_property
    def suggestions(self) -> pd.DataFrame:
        """What to label next: kind, item, the classifier's guess, expected bits, and the text."""
        about, features = self.documents, self.counter.features_
        p, given = self.probabilities[self.classifier].copy(), about["given"].to_numpy()
        p[given != ""] = given[given != "", None] == np.array(self.labels)
        asked = {
            kind: self.answers["item"][self.answers["kind"] == kind]
            for kind in ("phrase", "document")
        }
        is_new = questions.new_words(self.counts, features, list(self.sizes.index))
        is_new &= ~pd.Index(features).isin(asked["phrase"])
        phrases = questions.best_phrases(
            self.counts, p, features, self.labels, is_new, self.suggest
        )
        is_open = (
            (about["given"] == "") & ~about["empty"] & ~about["id"].isin(asked["document"])
        ).to_numpy()
        documents = questions.best_documents(p, self.corpus.ids, self.labels, is_open, self.suggest)
        texts = [" ".join(self.corpus.texts[row].split())[:EXCERPT] for row in documents.index]
        parts = {"phrase": phrases.assign(text=""), "document": documents.assign(text=texts)}
        return stacked(parts, "kind")

    @property
    def to_label(self) -> pd.DataFrame:
        """The suggestions with an empty `label` to fill in, then the answers so far.

        The guesses are left out, lest they sway whoever answers.
        """
        table = pd.concat([self.suggestions.assign(label=""), self.answers], ignore_index=True)
        table = table[["kind", "item", "label", "bits", "text"]].fillna({"text": ""})
        return table.assign(format=FORMAT)

    def tables(self) -> dict[str, pd.DataFrame]:
        every = stacked({name: self._predictions(name) for name in self.models}, "classifier")
        return {
            "predictions": self.predictions,
            "all_predictions": every,
            "phrases": self.phrases,
            "accuracy": self.table3,
            "paired_tests": self.tests,
            self.sheet: self.to_label,
        }

    def to_json(self) -> dict[str, Any]:
        predicted = self.predictions["predicted"].value_counts()
        return {
            "accuracy": self.accuracy,
            "majority": self.majority,
            "scored_documents": len(self.credits),
            "table3": records(self.table3),
            "tests": records(self.tests),
            "classifier": self.classifier,
            "method": self.urns.method,
            "labels": self.labels,
            **self.lists.counts(),
            "features": len(self.counter.features_),
            "documents": len(self.corpus),
            "empty_documents": int(self.documents["empty"].sum()),
            "labelled_documents": int((self.documents["given"] != "").sum()),
            "labelled_phrases": int((self.phrases["people"] == 0).sum()),
            "predicted": {label: int(predicted.get(label, 0)) for label in self.labels},
            "top_phrases": records(self.top_phrases),
            "not_found": list(self.not_found["phrase"].unique()),
            "suggestions": records(self.suggestions.drop(columns="text")),
            "simulated": self.simulated,
            "seed": self.seed,
            "warnings": [*self.lists.log.warnings, *self.corpus.log.warnings, *self.warnings],
        }

    def __repr__(self) -> str:
        return f"<Volunteering: {self.classifier} from {self.lists!r} on {self.corpus!r}>"
