"""When a file could be read in several ways, each is tried, and those that work are shown."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..errors import SwirlError, counted, some
from .options import ReadOptions

if TYPE_CHECKING:
    from .dataset import Lists

# Options of `read_lists` that select one reading.
type Rival = Mapping[str, Any]

MOST_SHOWN, MOST_STEPS = 4, 3
AMONG_RESPONSES = "has words that are among the responses, and was not read"


class UnclearReadingError(SwirlError):
    """`rivals` come likeliest first. `remedy` is the advice if none of them works."""

    def __init__(
        self, problem: SwirlError | str, rivals: Sequence[Rival], remedy: str = ""
    ) -> None:
        self.problem = problem if isinstance(problem, str) else problem.for_commands
        self.rivals, self.remedy = rivals, remedy
        super().__init__(f"{self.problem} {remedy}".strip())


class SeveralReadingsError(SwirlError):
    """`readings` are those that work, each with its outline in words."""

    def __init__(self, problem: str, readings: Sequence[tuple[Rival, str]]) -> None:
        self.problem, self.readings = problem, readings
        ways = "Choose one of these readings:" if readings[1:] else "It can be read in this way:"
        lines = [f"  {flags(rival)}\n    {outline}" for rival, outline in readings]
        super().__init__("\n".join([f"{problem} {ways}", *lines]))


def with_rivals(
    error: UnclearReadingError,
    options: ReadOptions,
    read: Callable[[ReadOptions], "Lists"],
    tries: int,
) -> SwirlError:
    """Each reading comes with all the options that it takes, so that one step reaches it."""
    budget = iter(range(tries))
    failures: list[str] = []

    def working(rivals: Sequence[Rival], so_far: Rival, steps: int) -> Iterator[tuple[Rival, Any]]:
        for rival in rivals:
            # What the user said stands, though `where` can take more columns.
            said = (getattr(options, key) for key in rival if key != "where")
            is_settled = any(x not in (None, ()) for x in said) or so_far.keys() & rival.keys()
            if is_settled or next(budget, None) is None:
                continue
            both = {**so_far, **rival}
            changes: Any = both | {"where": {**(options.where or {}), **both.get("where", {})}}
            try:
                yield both, read(replace(options, **changes))
            except UnclearReadingError as further:
                yield from working(further.rivals if steps > 1 else (), both, steps - 1)
            except SwirlError as failure:
                failures.append(f"With {flags(both)}: {failure.for_commands}")

    found: dict[object, tuple[Rival, Lists]] = {}
    for rival, lists in working(error.rivals, {}, MOST_STEPS):
        found.setdefault((tuple(lists), lists.table.to_csv()), (rival, lists))
        if sum(_is_sound(x) for _, x in found.values()) == MOST_SHOWN:
            break
    shown = [x for x in found.values() if _is_sound(x[1])] or list(found.values())
    if not shown:
        return SwirlError("\n".join([error.for_commands, *failures[:1]]))
    readings = [(rival, _outline(lists)) for rival, lists in shown[:MOST_SHOWN]]
    return SeveralReadingsError(error.problem, readings)


def flags(rival: Rival) -> str:
    """As they must be typed in a command."""
    words = []
    for key, value in rival.items():
        flag = key.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"--{flag} {quoted(f'{name}={own}')}" for name, own in value.items()]
        else:
            words.append(
                {True: f"--{flag}", False: f"--no-{flag}"}.get(value) or f"--{flag} {quoted(value)}"
            )
    return " ".join(words)


def quoted(text: str) -> str:
    mark = "'" if '"' in text else '"'
    return text if re.fullmatch(r"[\w,=.-]+", text) else f"{mark}{text}{mark}"


def _is_sound(lists: "Lists") -> bool:
    """Not if ids or scores became responses, most responses lists, or many were lost."""
    if any(AMONG_RESPONSES in warning for warning in lists.log.warnings):
        return False
    with_digits = [bool(re.search(r"\d", item)) for item in lists.items]
    is_mostly_single = (lists.lengths == 1).mean() > 0.75 or lists.lengths.max() <= 1
    are_lists = len(lists) < 4 or not is_mostly_single
    return bool(are_lists and lists.item_counts[with_digits].sum() < len(lists) / 2)


def _outline(lists: "Lists") -> str:
    sizes = [counted(len(lists), "list"), counted(len(lists.subjects), "person", "people")]
    sizes += [counted(len(lists.categories), "category", "categories")] * bool(lists.categories)
    sizes.append(counted(len(lists.codes), "response"))
    first = some((word[:40] for word in next(iter(lists))), 6)
    return f"{', '.join(sizes)}. The first is {lists.table['list'][0]}: {first or 'empty'}"
