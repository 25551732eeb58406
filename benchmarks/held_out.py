"""Held-out nats a response, five folds by person, by MAP with default settings.

python benchmarks/held_out.py [hills2012] [animals] [foods] [occupations] scores only those named.
"""

import sys

from measure import show

from swirlmc.analysis import compare
from swirlmc.data import load_dataset

MODELS = ["independent", "swirl", "hierarchical", "personal", "runs", "network", "foraging"]
# Those of 0.1.0, and for `hierarchical` 0.015 less.
MOST = {"hierarchical": 4.699, "runs": 4.347, "network": 4.075, "foraging": 4.308}
MOST["network, no vectors"] = 4.153


def run(title, lists):
    with_vectors = compare(MODELS, lists, progress=False)
    alone = compare(["network"], lists.with_similarity("none"), progress=False)
    print(title, lists)
    print(with_vectors.table().round(3).to_string(index=False))
    nats = -with_vectors.table().set_index("model")["per_response"]
    nats["network, no vectors"] = -alone.table()["per_response"].iloc[0]
    print(nats.round(4).to_dict(), flush=True)
    return nats


if __name__ == "__main__":
    for name in sys.argv[1:] or ["hills2012", "animals", "foods", "occupations"]:
        if name != "hills2012":
            run(name, load_dataset("kumar2024", category=name))
            continue
        nats = run(name, load_dataset(name, as_written=True))
        for model, most in MOST.items():
            show(f"Nats a response, {model}", nats[model], most=most)
