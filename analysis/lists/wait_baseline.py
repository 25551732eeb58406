"""The plainest account of waits, for a model of times to beat: a log-normal for each person."""

import numpy as np
import pandas as pd
from scipy import special, stats

from ...data.arrays import Floats, Integers

NODES = np.linspace(-4, 4, 33)


def baseline(bounds: Floats, person: Integers, is_held_out: np.ndarray) -> pd.Series:
    """Each held-out person's log probability of their waits, which have these log `bounds`.

    Their own mean and SD are integrated over normal populations that match the other people's.
    """
    low, high = bounds.T
    middle = pd.Series(np.log((np.exp(low) + np.exp(high)) / 2))
    known = middle[~is_held_out].groupby(person[~is_held_out]).agg(["mean", "std"]).dropna()
    logs = np.log(known["std"].clip(lower=0.05))
    mean = known["mean"].mean() + known["mean"].std() * NODES[:, None, None]
    sd = np.exp(logs.mean() + logs.std() * NODES[:, None])
    prior, found = special.log_softmax(-(NODES[:, None] ** 2 + NODES**2) / 2), {}
    for who in np.unique(person[is_held_out]):
        least, most = bounds[is_held_out & (person == who)].T
        exact = least[least == most]
        log_p = (stats.norm.logpdf(exact, mean, sd) - exact).sum(axis=-1)
        below, above = (special.ndtr((x[least < most] - mean) / sd) for x in (least, most))
        found[who] = special.logsumexp(prior + log_p + np.log(above - below + 1e-300).sum(axis=-1))
    return pd.Series(found, dtype=float)
