"""What a fit says of the words: each one's size, and any network that it learned."""

from typing import Any

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...inference.result import ListFit
from ...models.lists.swirl import structure
from ...models.lists.terms.associations import neighbour_counts
from ..intervals import flat, stacked, summarise


def item_sizes(fit: ListFit) -> pd.DataFrame:
    """Each group's share of each item, from the largest on average over the groups."""
    if not (categories := fit.model.design(fit.data).categories):
        return _ranked(fit.posterior["sizes"])
    each = enumerate(categories, 1)
    return stacked({c: _ranked(fit.posterior[f"sizes_{k}"]) for k, c in each}, "category")


def _ranked(sizes: Any) -> pd.DataFrame:
    draws = flat(sizes)
    order = np.argsort(-draws.mean(axis=(0, 1)), kind="stable")
    about = {"rank": np.arange(1, len(order) + 1), "item": sizes[sizes.dims[-1]].to_numpy()[order]}
    parts = [
        pd.DataFrame(about | {"group": group} | summarise(draws[:, g, order]))
        for g, group in enumerate(sizes["group"].to_numpy())
    ]
    return pd.concat(parts).sort_values("rank", kind="stable", ignore_index=True)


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
