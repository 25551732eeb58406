"""Lists that the file marks as not complete. A round that was cut short looks like poor fluency."""

from dataclasses import replace

import numpy as np

from ..errors import SwirlError, counted, some
from ..text import find_name, name_key, to_numbers
from .dataset import Lists
from .options import ReadOptions

REASON = "a list marked as not complete"
YES, NO = {"yes", "y", "true", "t"}, {"no", "n", "false", "f"}
COMPLETE = {"complete", "completed", "finished"}
CUT_SHORT = {"incomplete", "notcomplete", "unfinished", "interrupted", "aborted", "partial"}


def without_incomplete(lists: Lists, options: ReadOptions) -> Lists:
    """Unless the user keeps them, or has chosen by that column with `where`."""
    is_cut = np.zeros(len(lists), bool)
    for column in lists.variables.columns:
        if not (options.keep_incomplete or find_name(options.where or (), column)):
            is_cut |= _marked(lists, column)
    if not is_cut.any():
        return lists
    remedy = "To keep such lists, give --keep-incomplete."
    if is_cut.all():
        raise SwirlError(f"{lists.log.source}: every list is marked as not complete. {remedy}")
    said = (
        f"Left out {counted(int(is_cut.sum()), 'list')} marked as not complete: "
        f"{some(lists.table['list'][is_cut])}. {remedy}"
    )
    lists = lists.leave_out(is_cut, REASON)
    return replace(lists, log=replace(lists.log, warnings=(*lists.log.warnings, said)))


def _marked(lists: Lists, column: str) -> np.ndarray:
    key = name_key(column).removeprefix("is").removeprefix("list").removeprefix("round")
    marks, numbers = lists.variable(column).map(name_key), to_numbers(lists.variable(column))
    is_cut = marks.isin(CUT_SHORT) & (key in {*COMPLETE, *CUT_SHORT, "status"})
    if key in COMPLETE | CUT_SHORT:
        is_cut |= marks.isin(NO if key in COMPLETE else YES)
        # Other codes, such as REDCap's 0, 1 and 2, do not mean no and yes.
        is_cut |= (numbers == (key in CUT_SHORT)) & bool(numbers.dropna().isin([0, 1]).all())
    return is_cut.to_numpy()
