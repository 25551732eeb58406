"""Who a reference sample was, and how they were tested."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..errors import SwirlError, counted
from ..lists.rules import CleaningRules
from ..text import name_key

MODES = ("spoken", "typed", "written")


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """None means that it was not stated."""

    language: str | None = None
    time_limit: float | None = None
    mode: str | None = None

    def __post_init__(self) -> None:
        if self.mode not in (None, *MODES):
            raise SwirlError(f"--mode must be one of: {', '.join(MODES)}.")
        if self.time_limit is not None and not 1 <= self.time_limit <= 3600:
            raise SwirlError("--time-limit must be from 1 to 3600 seconds.")

    def __str__(self) -> str:
        limit = f"{self.time_limit:g} seconds" if self.time_limit else None
        language = self.language and f"language code “{self.language}”"
        return ", ".join(filter(None, [limit, self.mode, language])) or "not stated"

    def differences(self, norms: "Procedure") -> Iterator[str]:
        """A caution for each way in which people were not tested as the norms' sample was."""
        if self.language and norms.language and not is_same_language(self.language, norms.language):
            yield (
                f"The language of these lists is {self.language}, and as far as the fit says, the "
                f"reference's is {norms.language}. Words of two languages cannot be compared."
            )
        if self.time_limit and norms.time_limit and self.time_limit != norms.time_limit:
            yield (
                f"These lists had {self.time_limit:g} seconds, and the reference had "
                f"{norms.time_limit:g}. The counts and λ cannot be compared."
            )
        if self.mode and norms.mode and self.mode != norms.mode:
            yield (
                f"These lists were {self.mode}, and the reference's were {norms.mode}. That "
                "changes how many words people give, how quickly, and how often they repeat one."
            )


@dataclass(frozen=True, kw_only=True)
class Sample:
    """`people` counts each group. `ranges` says, in round numbers, where nearly all of each group
    lie in each numeric covariate. `problems` are the checks that the fit failed. `cleaning` is None
    if it was not recorded."""

    people: Mapping[str, int]
    category: str = ""
    procedure: Procedure = field(default_factory=Procedure)
    ranges: Mapping[str, Mapping[str, list[float]]] = field(default_factory=dict)
    description: str = ""
    citation: str = ""
    cleaning: CleaningRules | None = None
    has_scheme: bool = False
    simulated: bool = False
    model: str = ""
    method: str = ""
    problems: tuple[str, ...] = ()

    def facts(self, group: str | None = None) -> list[tuple[str, str]]:
        """What a reader should know of it. Ranges are the `group`'s, or else each group's."""
        ranges = [
            f"{name} {least:g} to {most:g}" + (f" in {own}" if len(self.people) > 1 else "")
            for own, each in self.ranges.items()
            for name, (least, most) in each.items()
            if group in (None, own)
        ]
        found = {
            "Category": self.category,
            "Sample": ". ".join(filter(None, [self.size, self.description])),
            "Mostly": "; ".join(ranges),
            "Procedure": str(self.procedure),
            "Cleaning": str(self.cleaning or ""),
            "Model": f"{self.model}, by {self.method.upper()}",
            "Source": self.citation,
        }
        return [(name, text) for name, text in found.items() if text]

    @property
    def size(self) -> str:
        """'86 people (HC 40, SZ 46)'."""
        total = counted(sum(self.people.values()), "person", "people")
        groups = ", ".join(f"{group} {count:,}" for group, count in self.people.items())
        return f"{total} ({groups})" if len(self.people) > 1 else total


def is_same_category(a: str, b: str) -> bool:
    """'Animals' is 'animal', and 'letter F' is 'f'."""
    keys = [name_key(name).removeprefix("letter") for name in (a, b)]
    return len({key.removesuffix("s") or key for key in keys}) == 1


def is_same_language(a: str, b: str) -> bool:
    """'en-GB' is 'en', as is 'English'."""
    first, second = (name_key(name.replace("_", "-").partition("-")[0]) for name in (a, b))
    return first.startswith(second) or second.startswith(first)
