"""Estimates for each person, and for each item."""

from typing import Any

import numpy as np
import pandas as pd

from ...inference.result import ListFit
from ...models.lists.binding import predictions
from ..intervals import flat, stacked, summarise
from .reference_group import choose_baseline


def people(fit: ListFit, baseline: str | None = None) -> pd.DataFrame:
    """A row for each person: what they said and, where the model has them, their own estimates.

    With visits or conditions, `change_lambda[level]` is the person's own change in words per list
    from the baseline, and `change_alpha[level]` that in α.
    """
    lists, posterior = fit.data, fit.posterior
    fitted = predictions(fit.model, lists, "describe each person")
    design = fitted.design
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

    start, at_level = choose_baseline(design, baseline), fitted.own_changes(posterior)
    for p in fitted.model.own_parameters:
        add(p.name, flat(posterior[f"subject_{p.name}"]))
        can_change = not design.compares_tasks or (p.across_categories and not p.is_relative)
        for k, level in enumerate(design.levels if p.name in at_level and can_change else ()):
            if k != start:
                own = at_level[p.name]
                add(f"change_{p.name}[{level}]", flat(own[..., k] - own[..., start]))
    return table.reset_index()


def top_items(fit: ListFit, count: int | None = 10) -> pd.DataFrame:
    """The items with the largest sizes on average over the groups, with each group's share."""
    if not (categories := fit.model.design(fit.data).categories):
        return _top_items(fit.posterior["sizes"], count)
    each = enumerate(categories, 1)
    return stacked({c: _top_items(fit.posterior[f"sizes_{k}"], count) for k, c in each}, "category")


def _top_items(sizes: Any, count: int | None) -> pd.DataFrame:
    draws = flat(sizes)
    order = np.argsort(-draws.mean(axis=(0, 1)), kind="stable")[:count]
    about = {"rank": np.arange(1, len(order) + 1), "item": sizes[sizes.dims[-1]].to_numpy()[order]}
    parts = [
        pd.DataFrame(about | {"group": group} | summarise(draws[:, g, order]))
        for g, group in enumerate(sizes["group"].to_numpy())
    ]
    return pd.concat(parts).sort_values("rank", kind="stable", ignore_index=True)
