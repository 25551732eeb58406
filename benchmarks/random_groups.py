"""False claims on real lists, whose people are split at random into two groups.

python benchmarks/random_groups.py [hierarchical] [foraging] runs only the models named.
"""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from measure import show

from swirlmc.analysis.intervals import is_clear, wilson
from swirlmc.analysis.lists import confound, effects
from swirlmc.analysis.lists.median_person import MedianParameters
from swirlmc.analysis.lists.standing import Standings
from swirlmc.data import load_dataset, read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl
from swirlmc.models.lists.binding import predictions

SPLITS = 100
SHORT_RUN = {"chains": 2, "tune": 300, "draws": 400, "progress": False}


def findings(model, frame, seed):
    """Whether each difference was clear, and whether the report would claim it."""
    people = frame["subject"].unique()
    halves = np.random.default_rng(seed).permutation(np.resize(["A", "B"], len(people)))
    lists = model.prepare(read_lists(frame, dict(zip(people, halves, strict=True))))
    result = fit(model, lists, seed=seed, **SHORT_RUN)
    person = MedianParameters(predictions(model, lists), result.posterior)
    found = [*effects.all_effects(person, 0, 0), *effects.typicality_effects(person, 0)]
    standings = Standings.of(result, 0)
    table = standings.table(found)
    if (table["standing"] == "unchecked").any():
        with confound.short_fit(model, lists, seed) as wait:
            table = replace(standings, check=wait()).table(found)
    return table.assign(clear=table.apply(is_clear, axis=1), claimed=table["standing"] == "clear")


def false_claims(name, title, lists):
    model = Swirl.preset(name, by_group=True)
    frame = lists.to_frame().drop(columns="group", errors="ignore")
    table = pd.concat(findings(model, frame, seed) for seed in range(SPLITS))
    print(f"{name}, {title}", flush=True)
    for parameter, rows in table.groupby("parameter", sort=False):
        share, lower, upper = wilson(parameter, rows["claimed"].to_numpy()).values()
        what = f"  {parameter}: clear in {rows['clear'].mean():.0%}; claimed"
        show(f"{what} [{lower:.2f}, {upper:.2f}]", share, most=0.1)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    studies = [
        ("hierarchical", "kumar2024", {"category": "animals"}),
        ("hierarchical", "lundin2020", {}),
        ("foraging", "lundin2020", {"only_group": "HC"}),
    ]
    for model, dataset, options in studies:
        if model in sys.argv[1:] or not sys.argv[1:]:
            false_claims(model, f"{dataset} {options}", load_dataset(dataset, **options))
