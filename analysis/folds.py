"""Dividing people, or questions, into folds."""

import numpy as np
import pandas as pd

from ..data import SwirlError
from ..data.arrays import Integers


def assign_folds(units: pd.Series, strata: pd.Series, folds: int, seed: int, what: str) -> Integers:
    """A fold for each row. A unit's rows stay together, and each stratum is spread evenly.

    scikit-learn's stratified folds refuse more folds than a group has people, as in leave-one-out.
    """
    first = strata.groupby(units, sort=False).first()
    if not 2 <= folds <= len(first):
        raise SwirlError(f"--folds must be from 2 to the number of {what}, which is {len(first)}.")
    if seed < 0:
        raise SwirlError("The seed must be 0 or more.")
    shuffled = first.iloc[np.random.default_rng(seed).permutation(len(first))]
    dealt = pd.Series(np.arange(len(first)) % folds, shuffled.sort_values(kind="stable").index)
    return np.asarray(units.map(dealt), dtype=np.int64)
