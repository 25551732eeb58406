"""How lists were cleaned. Fits and norms keep this, so that new lists can be cleaned alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from ..spelling import Spelling

Intrusions = Literal["keep", "count", "drop"]


@dataclass(frozen=True, kw_only=True)
class CleaningRules:
    """The options of `read_lists` that can be passed on. None of them comes from a response.

    Corrections and a user's scheme are often made from what people said, so they are not here.
    `scheme` names a built-in one.
    """

    language: str | None = None
    as_written: bool = False
    missing: tuple[str, ...] | None = None
    first_seconds: float | None = None
    drop_fillers: bool = False
    fillers: tuple[str, ...] = ()
    scheme: str | None = None
    intrusions: Intrusions = "keep"
    cluster_letters: int = 2

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.language or "en", plurals=not self.as_written)

    def __str__(self) -> str:
        found = {
            "words as written": self.as_written,
            "plurals merged": not self.as_written,
            "fillers dropped": self.drop_fillers or not self.as_written,
            f"the built-in scheme of {self.scheme}": self.scheme,
            "intrusions dropped": self.intrusions == "drop",
        }
        return ", ".join(name for name, is_so in found.items() if is_so)

    @classmethod
    def from_dict(cls, stored: dict[str, Any] | None) -> "CleaningRules | None":
        """None for what was stored with no record of its cleaning."""
        if stored is None:
            return None
        lists: dict[str, Any] = {name: tuple(x) for name, x in stored.items() if type(x) is list}
        return cls(**stored | lists)
