"""How norms of each earlier format become those of the next. Nothing else reads their version.

1  With fingerprints of the lists, and the least and greatest value of each covariate.
2  Without either, and with the rules by which the lists were cleaned.
3  With favourites and each person's typicality.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from ..lists.visits import in_time


def _of_1(about: dict[str, Any], draws: xr.Dataset) -> None:
    # Fingerprints are dropped by `ReferenceWords`, which a fit's prior also passes through.
    for ranges in about["sample"]["ranges"].values():
        for name, (least, most) in ranges.items():
            step = 10 ** math.floor(math.log10((most - least) / 2 or 1))
            ranges[name] = [step * math.floor(least / step), step * math.ceil(most / step)]
    levels = about["population"].get("model", {}).get("levels", [])
    if len(levels) > 1 and in_time(levels)[:2] != levels[:2]:
        # Visits were sorted by their first digits, so these are not changes from first to second.
        for score in about["population"]["scores"]:
            score["retest"] = []


def _of_2(about: dict[str, Any], draws: xr.Dataset) -> None:
    if not (model := about["population"].get("model")):
        return
    options, traits = model["options"], model["traits"]
    del options["personal_slopes"]
    options["alike"] = ["favourites", "spread", "kappa"]
    own = {name: traits.pop(name) for name in ("cues", "has_times", "limit")}
    own["come_again"] = traits.pop("has_favourites")
    traits["of_family"] = own if options["foraging"] else {}
    if options["personal_sizes"]:
        draws["log_kappa"] = np.log(draws["kappa"])
        if "slope_lambda" in draws and "slope_kappa" not in draws:
            draws["slope_kappa"] = 0 * draws["slope_lambda"]


# By the version that each starts from.
MIGRATIONS: dict[int, Callable[[dict[str, Any], xr.Dataset], None]] = {1: _of_1, 2: _of_2}
