"""Estimates for each person, and for each item."""

from typing import Any

import numpy as np
import pandas as pd

from ...inference import Fit
from ...models.lists.design import Design
from ...models.lists.links import LINKS
from ..intervals import flat, stacked, summarise
from .effects import choose_baseline


def people(fit: Fit, baseline: str | None = None) -> pd.DataFrame:
    """A row for each person: what they said and, where the model has them, their own estimates.

    With visits or conditions, `change_lambda[level]` is the person's own change in words per list
    from the baseline, and `change_alpha[level]` that in α.
    """
    lists, posterior = fit.data, fit.posterior
    design: Design = fit.model.design(lists)
    said = lists.table.assign(words=lists.lengths, repeats=lists.repeats)
    table: pd.DataFrame = said.groupby("subject", sort=False).agg(
        group=("group", lambda names: " + ".join(names.unique())),
        lists=("list", "size"),
        words_per_list=("words", "mean"),
        repeats_per_list=("repeats", "mean"),
    )
    for name in fit.model.covariates:
        values = lists.variable(name).groupby(said["subject"], sort=False)
        table[name if name not in table else f"{name}_"] = values.agg(
            lambda v: " + ".join(v.unique())
        )

    def add(column: str, draws: np.ndarray) -> None:
        for part, values in summarise(draws).items():
            table[column if part == "mean" else f"{column}_{part}"] = values

    membership = design.by_subject(np.eye(len(design.groups))[design.group_index])
    start = choose_baseline(design, baseline)
    for name, (link, _, natural) in LINKS.items():
        if f"subject_{name}" not in posterior:
            continue
        add(name, flat(posterior[f"subject_{name}"]))
        if design.levels:
            at_level = natural(
                flat(posterior[f"subject_{link}"])[..., None]
                + membership @ flat(posterior[f"change_{name}"])
                + flat(posterior[f"subject_change_{name}"])
            )
            for k, level in enumerate(design.levels):
                if k != start:
                    add(f"change_{name}[{level}]", at_level[..., k] - at_level[..., start])
    return table.reset_index()


def top_items(fit: Fit, count: int | None = 10) -> pd.DataFrame:
    """The items with the largest sizes on average over the groups, with each group's share."""
    sizes = fit.posterior["sizes"]
    if "category" not in sizes.dims:
        return _top_items(sizes, count)
    parts = {
        name: _top_items(sizes.sel(category=name), count) for name in sizes["category"].to_numpy()
    }
    return stacked(parts, "category").query("mean > 0").reset_index(drop=True)


def _top_items(sizes: Any, count: int | None) -> pd.DataFrame:
    draws = flat(sizes)
    order = np.argsort(-draws.mean(axis=(0, 1)), kind="stable")[:count]
    about = {"rank": np.arange(1, len(order) + 1), "item": sizes["item"].to_numpy()[order]}
    parts = [
        pd.DataFrame(about | {"group": group} | summarise(draws[:, g, order]))
        for g, group in enumerate(sizes["group"].to_numpy())
    ]
    return pd.concat(parts).sort_values("rank", kind="stable", ignore_index=True)
