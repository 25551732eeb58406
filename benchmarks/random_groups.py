"""False claims on real lists, whose people are split at random into two groups.

python benchmarks/random_groups.py [hierarchical] [runs] [foraging] runs only the models named.
"""

import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from measure import show

from swirlmc.analysis import compare_groups
from swirlmc.analysis.intervals import is_clear, wilson
from swirlmc.data import load_dataset, read_lists
from swirlmc.inference import fit
from swirlmc.inference.runner import run_jobs
from swirlmc.models import Swirl

SPLITS = 200
SHORT_RUN = {"chains": 2, "tune": 150, "draws": 300, "cores": 1, "progress": False}
# The data set, its options, and how many words of each list are kept. `runs` is slow on long lists.
STUDIES = {
    "hierarchical": ("lundin2020", {}, None),
    "runs": ("kumar2024", {"category": "animals"}, 15),
    "foraging": ("lundin2020", {"only_group": "HC"}, None),
}


def findings(model, frame, similarity, seed):
    """Whether each difference's interval excludes zero."""
    warnings.simplefilter("ignore")
    people = frame["subject"].unique()
    halves = np.random.default_rng(seed).permutation(np.resize(["A", "B"], len(people)))
    groups = dict(zip(people, halves, strict=True))
    lists = read_lists(frame, groups, as_written=True, similarity=similarity)
    table = compare_groups(fit(model, lists, seed=seed, **SHORT_RUN))
    return table.assign(claimed=table.apply(is_clear, axis=1))


def false_claims(name, dataset, options, words):
    model, lists = Swirl.preset(name), load_dataset(dataset, **options)
    frame = lists.to_frame().drop(columns="group", errors="ignore")
    frame = frame[frame["position"] <= (words or np.inf)]
    known, items = model.prepare(lists).similarity, frame["item"].unique()
    similarity = known and pd.DataFrame(known.among(items), items, items)
    work = partial(findings, model, frame, similarity)
    table = pd.concat(run_jobs(work, range(SPLITS), f"{name}, {dataset}"))
    print(f"{name}, {dataset} {options}", flush=True)
    for parameter, rows in table.groupby("parameter", sort=False):
        share, lower, upper = wilson(parameter, rows["claimed"].to_numpy()).values()
        show(f"  {parameter} [{lower:.3f}, {upper:.3f}]", share, most=0.07)


if __name__ == "__main__":
    for model, study in STUDIES.items():
        if model in sys.argv[1:] or not sys.argv[1:]:
            false_claims(model, *study)
