"""`Parameter`: all that priors, contrasts, tables, prose and simulation studies know of one."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pytensor.tensor as pt
from scipy.special import expit, logit

from ..data import SwirlError
from .priors import SCALE_FAMILIES, Prior, PriorSlot


class Link(NamedTuple):
    """The way to the scale on which effects add up, and back for arrays and for tensors."""

    forward: Callable[[Any], Any]
    back: Callable[[Any], Any]
    back_in_graph: Callable[[Any], Any]


LINKS = {
    "identity": Link(np.asarray, np.asarray, pt.as_tensor),
    "log": Link(np.log, np.exp, pt.exp),
    "logit": Link(logit, expit, pt.sigmoid),
}


@dataclass(frozen=True)
class Parameter:
    """One parameter of a term.

    name         its name in a fit, in tables and in `priors`
    prior        a `Prior`, or a number that fixes it. With a `link`, it is on that scale
    label        its name in a heading
    per          one value for the "sample", one for each "group", or by default one for each
                 "person" too, which also takes the model's covariates and visits. Only that is
                 compared. A fixed number, or a prior on (0, ∞), is by default a group's
    link         "log" keeps it above 0, and "logit" between 0 and 1
    more, less   what a higher and a lower value mean, after "patients had"
    symbol       its name beside a number (its name)
    unit         words that follow a number in place of that, as "words per list"
    topic        what it is about, after "did not clearly differ in" (its label)
    meaning      what its prior is for, in the table of priors
    explanation  a sentence that tells a report's reader how to read it
    decimals     how many to print
    widths       for people: the prior SDs of their spread, a slope, a group's change, the spread
                 of their own changes, and the spread between categories. 0 leaves that part out
    effect       the SD of a plausible difference between groups, which gives it Bayes factors
    across_categories  whether it can be compared between categories
    is_relative  whether it scales something that is learned, such as β, so that it has no zero of
                 its own. People's departures then average 0, as do groups' changes between tasks
    """

    name: str
    prior: Prior | float | None
    label: str = ""
    _: KW_ONLY
    per: Literal["sample", "group", "person", ""] = ""
    link: Literal["identity", "log", "logit"] = "identity"
    more: str = ""
    less: str = ""
    symbol: str = ""
    unit: str = ""
    topic: str = ""
    meaning: str = ""
    explanation: str = ""
    decimals: int = 2
    widths: tuple[float, float, float, float, float] = (1, 1, 1, 0.5, 0.5)
    effect: float | None = None
    across_categories: bool = True
    is_relative: bool = False
    # Whether a number in place of the prior must be above 0. A prior on (0, ∞) implies it.
    is_scale: bool = False

    def __post_init__(self) -> None:
        is_scale = self.is_scale or getattr(self.prior, "family", "") in SCALE_FAMILIES
        can_vary = isinstance(self.prior, Prior) and not is_scale
        object.__setattr__(self, "per", self.per or ("person" if can_vary else "group"))
        if not self.name.isidentifier() or self.name.endswith("_z"):
            raise SwirlError(
                f"A parameter's name is one word that does not end in _z: '{self.name}'."
            )
        if self.per not in ("sample", "group", "person") or self.link not in LINKS:
            raise SwirlError(
                f"The parameter {self.name} takes per= sample, group or person, and link= "
                f"{', '.join(LINKS)}."
            )
        if is_scale and (self.per == "person" or self.link != "identity"):
            raise SwirlError(
                f"The prior of {self.name} is on a scale where it can be negative, so it must be "
                'Normal or StudentT. To keep the parameter above 0, give link="log".'
            )
        label, symbol = self.label or self.name, self.symbol or self.name
        topic = self.topic or f"the {label[0].lower()}{label[1:]}"
        object.__setattr__(self, "symbol", symbol)
        whose = "" if self.per == "sample" else "each group's "
        usual = {"label": label, "topic": topic, "meaning": whose + self.linked_symbol}
        usual |= {"more": f"a higher {symbol}", "less": f"a lower {symbol}"}
        for name, value in (usual | {"is_scale": is_scale}).items():
            object.__setattr__(self, name, getattr(self, name) or value)

    @property
    def linked(self) -> str:
        """The name of its variable, and of its prior, on the link's scale."""
        return self.name if self.link == "identity" else f"{self.link}_{self.name}"

    @property
    def linked_symbol(self) -> str:
        return self.symbol if self.link == "identity" else f"{self.link} {self.symbol}"

    @property
    def slots(self) -> dict[str, PriorSlot]:
        """Its own prior, unless it is derived from others."""
        if self.prior is None:
            return {}
        return {self.linked: PriorSlot(self.prior, self.meaning, self.is_scale)}
