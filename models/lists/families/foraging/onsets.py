"""What recorded times say of each wait: its value, an interval that holds it, or nothing."""

import numpy as np
import pandas as pd

from .....data import Lists, SwirlError
from .....data.arrays import Floats, Integers
from .....data.errors import some
from ....regression.design import TASK

# The steps that a list's clock may have had, in seconds.
STEPS = (1.0, 0.5, 0.25, 0.1)
# Nobody says words more quickly than this, so a shorter wait is known only to be under it.
SHORTEST = 0.25
# A wait of more steps than this is taken as exact.
MOST_STEPS = 15
# Lists that end before this share of a limit were probably not cut off by it.
LEAST_USED = 0.7
LIMITS = np.array([15, 20, 30, 45, 60, 90, 120, 150, 180, 240, 300, 360, 420, 480, 600, 900])


def padded_onsets(lists: Lists) -> Floats:
    onsets = np.full(lists.padded().shape, np.nan)
    if lists.times is not None:
        onsets[lists.list_index, lists.positions] = lists.times
    return onsets


def has_waits(lists: Lists) -> bool:
    times = lists.times
    return times is not None and bool((np.diff(times)[lists.positions[1:] > 0] > 0).any())


def usual_end(lists: Lists) -> float:
    """The seconds by which three quarters of the lists have ended."""
    return float(pd.Series(lists.times).groupby(lists.list_index).max().quantile(0.75))


def time_limit(lists: Lists, stated: float | None) -> float | None:
    """When the lists were cut off, by the task or by `--first-seconds`.

    If it is not `stated`, the task's limit is the round number at which the longer lists end.
    """
    end, cut = usual_end(lists), lists.log.first_seconds
    nearest = float(LIMITS[np.abs(LIMITS - end).argmin()])
    if stated is None and len(lists) >= 5 and abs(end / nearest - 1) < 0.06:
        stated = nearest
    is_cut = cut is not None and (stated is not None or end > LEAST_USED * cut)
    return min(stated or np.inf, cut) if cut and is_cut else stated


def clock_steps(onsets: Floats) -> Floats:
    """For each list, the largest of `STEPS` that all its times are multiples of, or else 0."""
    steps = np.zeros(len(onsets))
    for step in STEPS[::-1]:
        is_off = np.abs(onsets / step - np.round(onsets / step)) > 1e-6
        steps[~is_off.any(axis=1)] = step
    return steps


def wait_bounds(onsets: Floats, lengths: Integers, limit: float | None) -> Floats:
    """Lists × positions × 2: the least and most that each log wait can have been.

    After a list's last word comes the wait that the `limit` cut off.
    """
    waits = np.diff(onsets, axis=1, prepend=0, append=np.nan)
    half = clock_steps(onsets)[:, None] / 2
    half = half * (waits <= 2 * MOST_STEPS * half)
    lower = np.where(waits - half < SHORTEST, 0, waits - half)
    upper = np.maximum(waits + half, SHORTEST)
    is_unknown = ~(waits >= 0)
    # Of two times that are out of order, either may be the wrong one.
    is_unknown[:, 2:] |= waits[:, 1:-1] < 0
    is_unknown[:, 1:-1] |= waits[:, 2:] < 0
    # Some clocks start at the first word.
    is_unknown[:, 0] |= waits[:, 0] == 0
    lower[is_unknown], upper[is_unknown] = 0, np.inf
    if limit is not None:
        rows = np.flatnonzero(lengths)
        left = limit - onsets[rows, lengths[rows] - 1]
        lower[rows, lengths[rows]] = np.where(left > SHORTEST, left, 0)
    with np.errstate(divide="ignore"):
        return np.log(np.stack([lower, upper], axis=-1))


def count_waits(lists: Lists, limit: float | None) -> dict[str, int]:
    """How the waits between words were taken, and how many lists ran past the limit."""
    onsets = padded_onsets(lists)
    later = lists.list_index[lists.positions > 0], lists.positions[lists.positions > 0]
    lower, upper = wait_bounds(onsets, lists.lengths, None)[later].T
    is_missing, is_known = np.isnan(np.diff(onsets, prepend=0)[later]), upper < np.inf
    marks = {
        "exact": lower == upper,
        "rounded": is_known & (lower > -np.inf) & (lower < upper),
        "tied": is_known & (lower == -np.inf),
        "out_of_order": ~is_known & ~is_missing,
        "missing": is_missing,
        "lists_past_limit": (onsets > (limit or np.inf)).any(axis=1),
    }
    return {name: int(is_so.sum()) for name, is_so in marks.items()}


def check_times(lists: Lists, is_wanted: bool, limit: float | None) -> None:
    """Times that enter a likelihood must have been read with certainty."""
    if is_wanted and has_waits(lists) and lists.log.time_doubts:
        doubts = " ".join(lists.log.time_doubts)
        raise SwirlError(f"{lists.log.source}: {doubts} To fit the words alone, give --no-times.")
    if limit is not None and not has_waits(lists):
        which = f"the lists of {some(lists.categories)}" if lists.categories else "the lists"
        raise SwirlError(
            f"{lists.log.source}: --time-limit needs response times, and {which} have none. Name "
            "them with --time-column, or leave out --time-limit."
        )


def check_all_timed(lists: Lists, by_group: bool, within: str | None) -> None:
    """The speed of a group or visit with no times would be only its prior."""
    if not has_waits(lists):
        return
    columns = [lists.table["group"]] if by_group else []
    if within not in (None, TASK):
        columns.append(lists.variable(str(within)))
    for labels in columns:
        for name in labels.unique():
            if not has_waits(lists.take((labels == name).to_numpy())):
                raise SwirlError(
                    f"{lists.log.source}: no list of {name} has times, so its speed cannot be "
                    "compared with the others'. Give --no-times, or leave those lists out."
                )
