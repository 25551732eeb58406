"""The six classifiers on the film reviews, and whether order helps when it truly matters.

All the lists here are simulated, so nothing follows about people's lists.
"""

import json
import warnings
from pathlib import Path

import pandas as pd
from measure import DATA, show
from scipy import stats

from swirlmc.analysis import classify_documents
from swirlmc.data import SwirlWarning, load_dataset, read_volunteered
from swirlmc.models import GEClassifier, IDPClassifier, simulate_volunteering

STUDIES = 30
PAIRS = [("ge/swirl", "ge/equal"), ("idp/swirl", "idp/settles")]
FURTHER_PAIRS = [
    ("balanced/swirl", "balanced/settles"),
    ("ge/swirl", "ge/counts"),
    ("idp/swirl", "idp/counts"),
]


def on_reviews():
    known = json.loads((Path(__file__).parents[1] / "tests/reference.json").read_text())
    expected = pd.Series(known["volunteering"]["movies on polarity"]["accuracy"])
    lists = read_volunteered(DATA / "volunteered/movies.csv")
    result = classify_documents(lists, load_dataset("polarity"), progress=False)
    table = pd.DataFrame({"ours": result.accuracy, "reference": expected})
    print(f"Simulated lists on real reviews\n{table.round(3)}")
    print(result.tests.set_index(["a", "b"]).loc[PAIRS].round(3))
    show("Largest gap", (table["ours"] - table["reference"]).abs().max(), most=0.02)


def accuracies(lists, corpus):
    """The six; IDP balanced; and SWIRL's sizes replaced by counts, which ignore the order."""
    found = classify_documents(lists, corpus, progress=False)
    table, scores = lists.to_frame(), found.accuracy
    counts = pd.crosstab(table["phrase"], table["label"], normalize="columns")
    others = {
        "ge/counts": GEClassifier(counts),
        "idp/counts": IDPClassifier(counts),
        "balanced/swirl": IDPClassifier(found.sizes, balance=True),
        "balanced/settles": IDPClassifier(found.sizes, "settles", balance=True),
    }
    for name, model in others.items():
        scores[name] = model.fit(found.counts).score(found.counts, corpus.truth)
    return scores


def on_simulations(order_matters, confusion):
    options = {"order_matters": order_matters, "confusion": confusion}
    table = pd.DataFrame(
        accuracies(*simulate_volunteering(**options, seed=seed)) for seed in range(1, STUDIES + 1)
    )
    order = "Earlier phrases are more telling" if order_matters else "The order is arbitrary"
    print(f"\n{order}; {confusion:.0%} strays; {STUDIES} simulated studies")
    print(table.mean().round(3).to_frame().T.to_string(index=False))
    for a, b in PAIRS + FURTHER_PAIRS:
        gain = table[a] - table[b]
        interval = stats.ttest_1samp(gain, 0).confidence_interval() if gain.any() else (0, 0)
        print(
            f"{a} minus {b}: {gain.mean():+.3f} [{interval[0]:+.3f}, {interval[1]:+.3f}], "
            f"ahead in {(gain > 0).sum()}"
        )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Listed under every label|The paper's naive", SwirlWarning)
    on_reviews()
    for order_matters, confusion in [(True, 0.3), (True, 0), (False, 0.3)]:
        on_simulations(order_matters, confusion)
