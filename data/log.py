"""The record of what was read, changed and left out."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Change:
    """`count` responses went from `before` to `after` (None: dropped)."""

    before: str
    after: str | None
    count: int
    repeats_added: int


@dataclass(frozen=True)
class CleaningStep:
    name: str
    repeats_before: int
    repeats_after: int
    changes: tuple[Change, ...]

    @property
    def responses(self) -> int:
        return sum(change.count for change in self.changes)


@dataclass(frozen=True)
class LeftOut:
    subject: str
    reason: str


@dataclass(frozen=True)
class Unread:
    """A part of a file that was not read, and how many filled cells it has."""

    where: str
    cells: int


@dataclass(frozen=True)
class ReadingLog:
    """`notes` say what the reader decided; `warnings` name what may distort a fit."""

    source: str = "Python lists"
    layout: str = "lists of words"
    columns: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    cleaning: tuple[CleaningStep, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    only_in_lists: tuple[str, ...] = ()
    only_in_groups: tuple[str, ...] = ()
    simulated: bool = False
    citation: str | None = None
    # Guesses about the times that are good enough to describe them, but not to fit them.
    time_doubts: tuple[str, ...] = ()
    first_seconds: float | None = None
    # Those of the lists' files that were given no role. Some can still be named as covariates.
    unused_columns: tuple[str, ...] = ()
    # Those whose codes for "no value" the user has named. None: no column is in doubt.
    columns_with_codes: tuple[str, ...] | None = ()
    unread: tuple[Unread, ...] = ()
    # The labels that a file of SPSS or Stata gives its columns.
    labels: dict[str, str] = field(default_factory=dict)

    def with_messages(self, messages: "ReadingMessages") -> "ReadingLog":
        """With what a further stage had to say."""
        return replace(
            self,
            notes=(*self.notes, *messages.notes),
            warnings=(*self.warnings, *messages.warnings),
            cleaning=(*self.cleaning, *messages.cleaning),
            unread=(*self.unread, *messages.unread),
        )

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "ReadingLog":
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
        }
        fields["left_out"] = tuple(LeftOut(**person) for person in stored["left_out"])
        fields["unread"] = tuple(Unread(**part) for part in stored.get("unread", ()))
        fields["cleaning"] = tuple(
            CleaningStep(**step | {"changes": tuple(Change(**one) for one in step["changes"])})
            for step in stored["cleaning"]
        )
        # Before codes were asked about, whatever was fitted stands.
        fields.setdefault("columns_with_codes", None)
        return cls(**fields)


@dataclass
class ReadingMessages:
    """What the stages of reading have to say, on its way into a `ReadingLog`."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cleaning: list[CleaningStep] = field(default_factory=list)
    time_doubts: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    # Why rows of the table that is being read were skipped, by their numbers.
    reasons: dict[int, str] = field(default_factory=dict)
