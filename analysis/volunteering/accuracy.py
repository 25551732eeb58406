"""The paper's Table 3: accuracies, and paired two-tailed t-tests over documents."""

import itertools

import numpy as np
import pandas as pd
from scipy import stats

from ...data.arrays import Floats, Integers
from ...models.volunteering.estimator import break_ties

TRIALS = 20
LEVEL = 0.05
FRAMEWORKS = {
    "ge": ("ge/swirl", "ge/equal", "ge/schapire", "vote"),
    "idp": ("idp/swirl", "idp/settles", "vote"),
}


def credit(probabilities: Floats, truth: Integers, seed: int) -> Floats:
    """The share of 20 trials, with ties at random, in which each document's label is right."""
    rng = np.random.default_rng(seed)
    return np.asarray(np.mean([break_ties(probabilities, rng) == truth for _ in range(TRIALS)], 0))


def paired_tests(credits: pd.DataFrame) -> pd.DataFrame:
    """Each pair of classifiers: the accuracy of a minus that of b, its 95% interval, t and p."""
    rows = []
    for a, b in itertools.combinations(credits.columns if len(credits) else (), 2):
        difference = credits[a] - credits[b]
        row = {"a": a, "b": b, "difference": difference.mean()}
        if np.ptp(difference) > 1e-9:
            test = stats.ttest_1samp(difference.to_numpy(), 0)
            lower, upper = test.confidence_interval()
            row |= {"lower": lower, "upper": upper, "t": test.statistic, "p": test.pvalue}
        rows.append(row)
    tests = pd.DataFrame(rows, columns=["a", "b", "difference", "lower", "upper", "t", "p"])
    return tests.astype(dict.fromkeys(tests.columns[2:], float))


def accuracies(credits: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """A row for each classifier of each framework, with Wilson's 95% interval.

    `p` is against the framework's best. `among_best` marks what the paper prints in bold.
    """
    columns = ["framework", "classifier", "accuracy", "lower", "upper", "p", "among_best"]
    if not len(credits):
        return pd.DataFrame([], columns=columns)
    p = {frozenset((a, b)): value for a, b, value in tests[["a", "b", "p"]].to_numpy()}
    rows = []
    for framework, names in FRAMEWORKS.items():
        means = credits[list(names)].mean()
        best = means.idxmax()
        for name in names:
            test = stats.binomtest(round(credits[name].sum()), len(credits))
            own = p.get(frozenset((name, best)), np.nan)
            # With no spread in the differences there is no test, and only equals count as best.
            among = np.isclose(means[name], means.max()) if np.isnan(own) else own >= LEVEL
            interval = test.proportion_ci(method="wilson")
            rows.append((framework, name, means[name], *interval, own, bool(among)))
    return pd.DataFrame(rows, columns=columns)
