"""Held-out nats a response, five folds by person, by MAP with default settings."""

import sys

from measure import show

from swirlmc.analysis import compare, write_results
from swirlmc.data import load_dataset

MOST = {"runs": 4.39, "network": 4.13, "network, no vectors": 4.20}


def run(title, lists):
    names = ["independent", "swirl", "hierarchical", "runs", "network"]
    with_vectors = compare(names, lists.with_similarity("minilm"), progress=False)
    write_results(with_vectors, f"out/held_out/{title}")
    alone = compare(["network"], lists.with_similarity("none"), progress=False)
    print(title, lists)
    print(with_vectors.table().round(3).to_string(index=False))
    nats = -with_vectors.table().set_index("model")["per_response"]
    nats["network, no vectors"] = -alone.table()["per_response"].iloc[0]
    print(nats.round(3).to_dict(), flush=True)
    return nats


if __name__ == "__main__":
    for name in sys.argv[1:] or ["hills2012", "animals", "foods", "occupations"]:
        if name != "hills2012":
            run(name, load_dataset("kumar2024", category=name))
            continue
        nats = run(name, load_dataset(name))
        for model, most in MOST.items():
            show(f"Nats a response, {model}", nats[model], most=most)
