"""Finding the group or level that a user names, or that others are compared with."""

from collections.abc import Sequence
from itertools import combinations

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
    if reference is not None:
        return find_level(design.groups, reference, "group", "--reference")
    controls = [g for g, name in enumerate(design.groups) if normalise_word(name) in CONTROL_NAMES]
    people = design.people_in_group
    return max(controls or range(len(design.groups)), key=lambda g: people[g])


def reference_pairs(design: Design, reference: int) -> list[tuple[int, int]]:
    """Each other group with the reference."""
    return [(group, reference) for group in range(len(design.groups)) if group != reference]


def group_pairs(design: Design, reference: int) -> list[tuple[int, int]]:
    """Each group with the reference, then the others with one another."""
    pairs = reference_pairs(design, reference)
    return pairs + [(a, b) for (b, _), (a, _) in combinations(pairs, 2)]


def choose_baseline(design: Design, baseline: str | None) -> int:
    return 0 if baseline is None else find_level(design.levels, baseline, "level", "--baseline")


def find_level(names: Sequence[str], wanted: str, what: str, option: str) -> int:
    for index, name in enumerate(names):
        if normalise_word(name) == normalise_word(str(wanted)):
            return index
    known = f"Choose from: {some(names, 20)}" if len(names) > 1 else f"There are no {what}s"
    raise SwirlError(f"There is no {what} '{wanted}' ({option}). {known}.")
