"""Whether `compare` picks the model that made the data. One simulated study from each."""

import numpy as np

from swirlmc.analysis import compare
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

ITEMS = 40
rng = np.random.default_rng(0)
BETA, POINTS = rng.normal(0, 1, ITEMS), rng.normal(size=(ITEMS, 8))
VECTORS = {f"item{k}": point for k, point in enumerate(POINTS)}
CENTRED = POINTS - POINTS.mean(axis=0)
UNIT = CENTRED / np.linalg.norm(CENTRED, axis=1, keepdims=True)
UPPER = np.triu(rng.normal(0, 0.8, (ITEMS, ITEMS)), 1)
ALIKE = {"tau_lambda": 0, "tau_alpha": 0}
# Each model's own settings for the group, and for the study.
MAKERS = {
    "independent": ({"alpha": 1 - 1e-9}, ALIKE),
    "swirl": ({}, ALIKE),
    "hierarchical": ({}, {"tau_lambda": 0.25, "tau_alpha": 1.2}),
    "personal": ({"kappa": 20}, {}),
    "runs": ({"eta": 2}, {"similarity": UNIT @ UNIT.T - np.eye(ITEMS)}),
    "network": ({}, {"network": UPPER + UPPER.T}),
}

if __name__ == "__main__":
    for seed, (maker, (own, study)) in enumerate(MAKERS.items()):
        group = SimulatedGroup(**{"people": 60, "lam": 14, "alpha": 0.1} | own)
        lists, _ = simulate_study({"all": group}, BETA, seed=seed, visits="12", **study)
        table = compare(
            list(MAKERS), lists.with_similarity(VECTORS), folds=3, workers=1, progress=False
        ).table()
        true = table.set_index("model").loc[maker]
        print(
            f"Made by {maker}: best is {table['model'][0]}; the maker is at "
            f"{true['difference']:.1f} (SE {true['difference_se']:.1f})",
            flush=True,
        )
