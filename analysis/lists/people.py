"""Estimates for each person."""

from typing import Any

import pandas as pd

from ...inference.result import ListFit
from ...models.lists.binding import predictions
from ..intervals import as_columns, flat, summarise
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

    start, at_level = choose_baseline(design, baseline), fitted.own_changes(posterior)
    draws: dict[str, Any] = {}
    for p in fitted.model.own_parameters:
        draws[p.name] = posterior[f"subject_{p.name}"]
        can_change = not design.compares_tasks or (p.across_categories and not p.is_relative)
        for k, level in enumerate(design.levels if p.name in at_level and can_change else ()):
            if k != start:
                own = at_level[p.name]
                draws[f"change_{p.name}[{level}]"] = own[..., k] - own[..., start]
    for name, own in draws.items():
        table = table.assign(**as_columns(name, summarise(flat(own)).values()))
    return table.reset_index()
