"""How norms of each earlier format become those of the next. Nothing else reads their version.

1  With fingerprints of the lists, and the least and greatest value of each covariate.
2  Without either, and with the rules by which the lists were cleaned.
"""

import math
from collections.abc import Callable
from typing import Any

from ..lists.visits import in_time


def _of_1(about: dict[str, Any]) -> None:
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


# By the version that each starts from.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], None]] = {1: _of_1}
