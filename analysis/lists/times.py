"""Response times, described: each list's waits, and each group's cumulative curve."""

import numpy as np
import pandas as pd

from ...data import Lists
from ...data.arrays import Floats
from ..intervals import TAILS, as_columns

BOOTSTRAPS, POINTS, LEAST_PEOPLE = 500, 60, 3
# Rates to try, times the length of the curve: from a straight line to a step.
RATES = np.geomspace(0.02, 50, 1500)


def waits(lists: Lists) -> Floats:
    """The seconds since the previous response. NaN for a first one, or one that is out of order."""
    assert lists.times is not None
    steps = np.diff(lists.times, prepend=np.nan)
    return np.where((lists.positions > 0) & (steps >= 0), steps, np.nan)


def wait_scores(lists: Lists, is_switch: Floats) -> pd.DataFrame:
    """A row for each list. `is_switch` is 1 or 0 for each response, and NaN where unknown."""
    wait = pd.Series(waits(lists))
    said = {"first_latency": pd.Series(lists.times).where(lists.positions == 0)}
    said["median_wait"] = wait
    if np.isfinite(is_switch).any():
        said["wait_within"], said["wait_between"] = (wait.where(is_switch == k) for k in (0, 1))
    return pd.DataFrame(said).groupby(lists.list_index).median().reindex(range(len(lists)))


def cumulative_curves(lists: Lists) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each group's mean count of distinct words by time t, and A (1 − exp(−r t)) fitted to it.

    Returns the asymptote A and the rate r, with intervals from resampling people, and the points.
    Lists with an unknown time are left out. A file does not say what the time limit was, so the
    curve ends when three quarters of the category's lists have.
    """
    if lists.times is None:
        return pd.DataFrame(), pd.DataFrame()
    owner, fits, points = lists.list_index, [], []
    is_timed = np.bincount(owner, np.isnan(lists.times), len(lists)) == 0
    table = lists.table.assign(last=pd.Series(lists.times).groupby(owner).max())[is_timed]
    for category, whole in table.groupby("category", sort=False):
        if not (end := whole["last"].quantile(0.75)) > 0:
            continue
        seconds = np.linspace(0, end, POINTS + 1)[1:]
        counts = np.zeros((len(lists), POINTS + 1))
        np.add.at(counts, (owner, np.searchsorted(seconds, lists.times)), ~lists.is_repeat)
        by_list = pd.DataFrame(counts[:, :-1].cumsum(axis=1))
        for group, own in whole.groupby("group"):
            people = by_list.loc[own.index].groupby(own["subject"]).mean().to_numpy()
            if len(people) >= LEAST_PEOPLE:
                about = {"category": category, "group": group}
                found, fitted = _fitted_curve(people, seconds)
                fits.append(about | {"people": len(people), "seconds": end} | found)
                curve = {"seconds": seconds, "words": people.mean(axis=0), "fitted": fitted}
                points.append(pd.DataFrame(about | curve))
    return pd.DataFrame(fits), pd.concat(points, ignore_index=True) if points else pd.DataFrame()


def _fitted_curve(people: Floats, seconds: Floats) -> tuple[dict[str, float], Floats]:
    """The least-squares fit. The asymptote is NaN if the curve may be a straight line."""
    count, rates = len(people), RATES / seconds[-1]
    resampled = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), BOOTSTRAPS)
    means = np.vstack([people.mean(axis=0), resampled @ people / count])
    shapes = -np.expm1(-np.outer(rates, seconds))
    products, squares = means @ shapes.T, (shapes**2).sum(axis=1)
    best = (products**2 / squares).argmax(axis=1)
    asymptotes = products[np.arange(len(best)), best] / squares[best]
    found, levels_off = dict[str, float](), np.mean(best == 0) < TAILS[0]
    for name, values in [("asymptote", asymptotes), ("rate", rates[best])]:
        ends = [values[0], *np.quantile(values[1:], TAILS)] if levels_off else [np.nan] * 3
        found |= as_columns(name, ends)
    return found, asymptotes[0] * shapes[best[0]]
