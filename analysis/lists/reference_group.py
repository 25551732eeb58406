"""Finding the group or level that a user names, or that others are compared with."""

from collections.abc import Sequence

import numpy as np

from ...data import SwirlError
from ...data.errors import some
from ...data.text import normalise_word
from ...models.regression.design import Design

CONTROL_NAMES = frozenset(
    {"control", "controls", "ctrl", "ctl", "con", "hc", "nc", "cn", "td", "healthy", "placebo"}
    | {"healthy control", "healthy controls"}
)


def choose_reference(design: Design, reference: str | None) -> int:
    """The named group; else one named like a control group; else the largest."""
    names = [normalise_word(group) for group in design.groups]
    if reference is None:
        return int(np.argmax(design.people_in_group + [(n in CONTROL_NAMES) * 1e9 for n in names]))
    return find_level(design.groups, reference, "group", "--reference")


def choose_baseline(design: Design, baseline: str | None) -> int:
    return 0 if baseline is None else find_level(design.levels, baseline, "level", "--baseline")


def find_level(names: Sequence[str], wanted: str, what: str, option: str) -> int:
    for index, name in enumerate(names):
        if normalise_word(name) == normalise_word(str(wanted)):
            return index
    known = f"Choose from: {some(names, 20)}" if len(names) > 1 else f"There are no {what}s"
    raise SwirlError(f"There is no {what} '{wanted}' ({option}). {known}.")
