"""What the classifiers make of the sizes s(f, y): a table of phrases × labels."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...data import SwirlError
from ...data.arrays import Floats


def reference_distributions(sizes: ArrayLike, kind: str = "swirl", q: float = 0.9) -> Floats:
    """Each phrase's p̂_f(y), by the paper's equation 10 (swirl), 11 (equal) or 12 (schapire)."""
    values = np.asarray(sizes, dtype=float)
    listed = values > 0
    if kind == "swirl":
        weights = values
    elif kind == "equal":
        weights = listed.astype(float)
    elif kind == "schapire":
        if not 0 < q <= 1:
            raise SwirlError("q must be above 0 and at most 1.")
        m = listed.sum(axis=1, keepdims=True)
        weights = np.where(listed, q / m, (1 - q) / np.maximum(listed.shape[1] - m, 1))
    else:
        raise SwirlError(f"There is no reference '{kind}'. Choose from: swirl, equal, schapire.")
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def dirichlet_priors(sizes: ArrayLike, kind: str = "swirl", k: float = 50) -> Floats:
    """Each phrase's d_fy: 1 + k n_y s(f, y) for swirl, and 1 + k [s(f, y) > 0] for settles."""
    values = np.asarray(sizes, dtype=float)
    listed = values > 0
    if not k >= 0:
        raise SwirlError("k must be 0 or more.")
    if kind == "swirl":
        return np.asarray(1 + k * listed.sum(axis=0) * values / values.sum(axis=0))
    if kind == "settles":
        return np.asarray(1.0 + k * listed)
    raise SwirlError(f"There is no prior '{kind}'. Choose from: swirl, settles.")


def with_phrases(sizes: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """With phrases that were labelled on request, and so have no place in any list.

    Each gets its label's mean size. So its d_fy is 1 + k, and no other phrase's changes.
    """
    means = sizes.sum() / (sizes > 0).sum()
    phrases = list(dict.fromkeys([*sizes.index, *(phrase for phrase, _ in pairs)]))
    grown = sizes.reindex(phrases, fill_value=0.0)
    for phrase, label in pairs:
        if grown.loc[phrase, label] == 0:
            grown.loc[phrase, label] = means[label]
    return grown / grown.sum()
