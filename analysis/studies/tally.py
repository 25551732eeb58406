"""Counting over replicates, with the Monte Carlo error of doing so."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...inference.replicates import Outcome
from ..intervals import wilson

STATUSES = ("ok", "unconverged", "failed")


def rows_and_counts(
    about: Sequence[Mapping[str, Any]], outcomes: Sequence[Outcome]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every outcome's rows, and a row for each outcome, both with what `about` says of it."""
    both = list(zip(about, outcomes, strict=True))
    rows = [{**own, "status": one.status, **row} for own, one in both for row in one.rows]
    if not rows:
        raise SwirlError(f"Every replicate failed. The first said: {outcomes[0].error}")
    fits = [{**own, "status": one.status, "error": one.error} for own, one in both]
    return pd.DataFrame(rows), pd.DataFrame(fits)


def status_counts(fits: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How many replicates of each kind there were, and how many did not converge or failed."""
    marks = fits[by].assign(replicates=1, **{s: fits["status"] == s for s in STATUSES[1:]})
    return marks.groupby(by, sort=False).sum().reset_index()


def troubles(fits: pd.DataFrame, what: str = "replicates") -> Iterator[str]:
    counts = Counter(fits["status"])
    if counts["unconverged"]:
        yield (
            f"{counts['unconverged']:,} of the {len(fits):,} {what} did not converge. They are "
            "counted with the rest, and marked in the table of replicates."
        )
    if counts["failed"]:
        errors = fits["error"][fits["status"] == "failed"]
        yield (
            f"{counts['failed']:,} of the {len(fits):,} {what} failed, and are in no rate. The "
            f"commonest cause: {errors.mode()[0]}"
        )


def rate(name: str, outcomes: Any) -> dict[str, float]:
    """A share of the replicates, its Monte Carlo standard error, and Wilson's 95% interval."""
    found = wilson(name, np.asarray(outcomes, dtype=bool))
    return found | {f"{name}_se": float(np.sqrt(found[name] * (1 - found[name]) / len(outcomes)))}


def mean(name: str, values: pd.Series) -> dict[str, Any]:
    return {name: values.mean(), f"{name}_se": values.sem()}


def labelled(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The tables, each marked as simulated, since a file may be passed on alone."""
    return {name: table.assign(simulated="yes") for name, table in tables.items()}
