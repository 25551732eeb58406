"""The short account of a fit that the `fit` command prints."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from ...data.files import records
from ...inference.result import ListFit
from ...models.draws import as_arrays
from ...models.lists.swirl import structure
from ...models.lists.terms.sizes import of_urns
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
    model = structure(fit.model, fit.data)
    further = (p.name for p in model.parameters() if p.name in model.measures)
    names = list(dict.fromkeys(["lambda", "alpha", *further]))
    # With one group, typicality and its like are 0 by definition.
    names = [
        n for n in names if len(groups) > 1 or n == "alpha" or not model.measures[n].is_relative
    ]
    intervals = pd.DataFrame(
        {"parameter": name, "group": group} | summarise(draws)
        for name in names
        for group, draws in zip(groups, flat(posterior[name]).T, strict=True)
    )
    of_groups = intervals.set_index(["parameter", "group"])["mean"]
    by_group = structure(fit.model).predictor.by_group or model.predictor.by_person
    means = posterior[[x for x in posterior if str(x).startswith("sizes")]].mean(["chain", "draw"])
    shares = of_urns("sizes", as_arrays(means), fit.model.design(fit.data))
    sizes = pd.Series(shares.mean(axis=0), fit.data.items)
    responses = fit.idata["log_likelihood"]["responses"]
    return about(fit) | {
        "estimates": {
            name: of_groups[name].to_dict() if by_group else float(of_groups[name].iloc[0])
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
