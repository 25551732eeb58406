"""The one way that draws are summarised."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.arrays import Floats

TAILS = (0.025, 0.975)
COLUMNS = ["mean", "lower", "upper"]


def summarise(draws: NDArray[Any], weights: NDArray[Any] | None = None) -> dict[str, Any]:
    """The mean and 95% equal-tailed interval along the first axis. One draw has no interval."""
    if len(draws) == 1:
        return {"mean": draws[0], "lower": draws[0] * np.nan, "upper": draws[0] * np.nan}
    if weights is None:
        lower, upper = np.quantile(draws, TAILS, axis=0)
    else:
        lower, upper = np.quantile(draws, TAILS, axis=0, weights=weights, method="inverted_cdf")
    # np.average cannot take draws of no quantities, as when there are no words to predict.
    mean = np.mean(draws, axis=0) if weights is None else np.average(draws, axis=0, weights=weights)
    return {"mean": mean, "lower": lower, "upper": upper}


def as_columns(name: str, interval: Iterable[Any]) -> dict[str, Any]:
    """An estimate and its bounds, for a table that has several: `name`, `name_lower` and so on."""
    return dict(zip([name, f"{name}_lower", f"{name}_upper"], interval, strict=True))


def is_clear(interval: Mapping[Any, Any]) -> bool:
    return bool(interval["lower"] > 0 or interval["upper"] < 0)


def wilson(name: str, outcomes: NDArray[np.bool_]) -> dict[str, Any]:
    """The share that are true, with Wilson's 95% interval."""
    from scipy import stats

    test = stats.binomtest(int(outcomes.sum()), len(outcomes))
    return as_columns(name, [outcomes.mean(), *test.proportion_ci(method="wilson")])


def probability_of_direction(draws: NDArray[Any]) -> Any:
    """The share of draws that have the commoner sign (Makowski et al., 2019)."""
    return np.nan if len(draws) == 1 else np.maximum(np.mean(draws > 0, 0), np.mean(draws < 0, 0))


def with_direction(draws: NDArray[Any]) -> dict[str, Any]:
    """`summarise`, and the probability of direction."""
    return summarise(draws) | {"p_direction": probability_of_direction(draws)}


def stacked(tables: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """One table, with each part's key in the first columns, `names`."""
    whole: pd.DataFrame = pd.concat(tables, names=list(names)).reset_index(names)
    return whole.reset_index(drop=True)


def flat(values: Any) -> Floats:
    """A chain × draw × … array with its chains joined."""
    array = np.asarray(values)
    return array.reshape(-1, *array.shape[2:])
