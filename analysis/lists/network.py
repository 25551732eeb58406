"""The network that a fit learned from the lists."""

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...inference.result import ListFit
from ...models.lists.swirl import structure
from ...models.lists.terms.associations import neighbour_counts
from ..intervals import flat, summarise


def network_edges(fit: ListFit) -> pd.DataFrame:
    """Each pair of words, strongest first: its association in log odds, with a 95% interval.

    Saying one word multiplies the other's size by exp(`mean`), beyond what their similarity does.
    `times_adjacent` counts how often they were said one after the other. MAP gives no intervals.
    """
    family = structure(fit.model, fit.data).family
    if not family.has_network:
        raise SwirlError("This fit has no network. Fit the model 'network'.")
    pairs = family.linked_pairs(fit.data)
    draws = flat(fit.posterior["association"])
    source, target = np.array(fit.data.items, dtype=object)[pairs.T]
    table = pd.DataFrame({"source": source, "target": target} | summarise(draws))
    table["p_positive"] = np.nan if fit.is_point else (draws > 0).mean(axis=0)
    table["times_adjacent"] = neighbour_counts(fit.data, pairs).astype(int)
    return table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)
