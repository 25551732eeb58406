"""A band of a published table, as a paper prints it: "60–79", "13+", "< 8", "women" or "all"."""

import math
import re
from dataclasses import dataclass

import pandas as pd

from ..text import name_key, normalise_word, to_numbers

EVERYONE = frozenset({"all", "any", "total", "both", "overall", "combined"})
SEXES = dict.fromkeys(["m", "male", "males", "man", "men", "boy", "boys"], "male")
SEXES |= dict.fromkeys(["f", "w", "female", "females", "woman", "women", "girl", "girls"], "female")
_NUMBER = r"(\d+(?:[.,]\d+)?)"
# Each form of a range, and how it relates a value to its numbers.
_FORMS = {
    rf"{_NUMBER}(?:[-‐–—−~]+|to){_NUMBER}": ("≥", "≤"),
    rf"(?:≥|⩾|>=|=>|atleast){_NUMBER}": ("≥",),
    rf"{_NUMBER}(?:\+|plus|(?:or|and|&)(?:more|over|older|above|up))": ("≥",),
    rf"(?:>|over|above|morethan){_NUMBER}": (">",),
    rf"(?:≤|⩽|<=|=<|upto|atmost){_NUMBER}": ("≤",),
    rf"{_NUMBER}(?:or|and|&)(?:less|fewer|under|younger|below)": ("≤",),
    rf"(?:<|under|below|lessthan){_NUMBER}": ("<",),
    _NUMBER: ("=",),
}
_HOLDS = {"≥": float.__ge__, ">": float.__gt__, "≤": float.__le__, "<": float.__lt__}
_HOLDS["="] = float.__eq__


@dataclass(frozen=True)
class Band:
    """With no `limits`, it is a label, such as a sex or "high school"."""

    text: str
    limits: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, text: str) -> "Band":
        plain = re.sub(r"\(.*\)|years?|yrs?\.?|(?<![a-z])y\b\.?|old\b|\s", "", normalise_word(text))
        for form, relations in _FORMS.items():
            if found := re.fullmatch(form, plain):
                numbers = (float(number.replace(",", ".")) for number in found.groups())
                return cls(text, tuple(zip(relations, numbers, strict=True)))
        return cls(text)

    @property
    def is_everyone(self) -> bool:
        return name_key(self.text) in EVERYONE

    @property
    def key(self) -> object:
        """What two ways of printing one band share."""
        return self.limits or SEXES.get(name_key(self.text), name_key(self.text))

    def holds(self, value: str, *, in_whole_years: bool = False) -> bool:
        """`in_whole_years`, someone of 79.5 is in "60–79". The value may be the band's own text."""
        number = float(to_numbers(pd.Series([value])).iloc[0])
        if self.is_everyone or math.isnan(number) or not self.limits:
            return self.is_everyone or Band.of(value).key == self.key
        number = float(math.floor(number)) if in_whole_years else number
        return all(_HOLDS[relation](number, limit) for relation, limit in self.limits)
