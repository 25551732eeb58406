"""Whether `score` gives new simulated controls the percentiles that it should."""

import warnings

import numpy as np
from scipy import stats

from swirlmc.analysis import score_people
from swirlmc.inference import fit
from swirlmc.models import Swirl
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

BETA, TAUS = np.random.default_rng(0).normal(0, 2, 300), {"tau_lambda": 0.2, "tau_alpha": 1.0}
LENGTH, ALPHA, FITTED, NEW, ALONE = 21, 0.05, 1000, 400, 20

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    (sample, _), (new, _) = (
        simulate_study({"control": SimulatedGroup(n, LENGTH, ALPHA)}, BETA, seed=seed, **TAUS)
        for seed, n in enumerate([FITTED, NEW])
    )
    norms = fit(Swirl(by_person=True), sample, chains=2, tune=400, draws=500, progress=False)
    found = score_people(norms, new, progress=False).people
    words = found["words_percentile"]
    print(
        f"Words: under the 10th {(words < 10).mean():.1%}, over the 90th {(words > 90).mean():.1%}"
    )
    print(f"  by fifths: {np.histogram(words, 5, (0, 100))[0]}")
    print(f"  Kolmogorov–Smirnov p = {stats.kstest(words / 100, 'uniform').pvalue:.2f}")
    columns = found.filter(like="percentile").columns
    gaps = [
        score_people(norms, new.take(np.arange(NEW) == k), progress=False).people[columns].iloc[0]
        - found[columns].iloc[k]
        for k in range(ALONE)
    ]
    print(f"Alone against together, for {ALONE} people: at most {np.abs(gaps).max():.1g} apart")
