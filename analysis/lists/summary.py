"""The short account of a fit that the `fit` command prints."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from ...data.files import records
from ...inference.result import ListFit
from ...models.lists.swirl import structure
from ..intervals import flat, summarise
from ..overview import overview
from .effects import slope_table


def summary(fit: ListFit) -> dict[str, Any]:
    """`estimates` are numbers, or numbers by group where the model has groups or people.

    `sizes` average over the groups. `log_likelihood` leaves out the lengths, and is given for
    point estimates only.
    """
    posterior = fit.posterior
    groups = posterior["group"].to_numpy().tolist()
    names = [
        "lambda",
        "alpha",
        *(
            p.name
            for term in structure(fit.model, fit.data).further
            for p in term.parameters
            if p.per != "sample"
        ),
    ]
    intervals = pd.DataFrame(
        {"parameter": name, "group": group} | summarise(draws)
        for name in names
        for group, draws in zip(groups, flat(posterior[name]).T, strict=True)
    )
    means = intervals.set_index(["parameter", "group"])["mean"]
    by_group = fit.model.by_group or fit.model.by_person
    sizes = posterior["sizes"].mean(set(posterior["sizes"].dims) - {"item"}).to_series()
    responses = fit.idata["log_likelihood"]["responses"]
    return about(fit) | {
        "estimates": {
            name: means[name].to_dict() if by_group else float(means[name].iloc[0])
            for name in names
        },
        "intervals": records(intervals),
        "log_likelihood": float(responses.sum()) if fit.is_point else None,
        "sizes": sizes.sort_values(ascending=False, kind="stable").to_dict(),
    }


def about(fit: ListFit) -> dict[str, Any]:
    """The JSON keys that `fit` and `analyze` share."""
    left_out = [asdict(person) for person in fit.data.log.left_out]
    return overview(fit) | {"left_out": left_out, "slopes": records(slope_table(fit))}
