"""SWIRL in PyMC (Jun, Zhu, Settles & Rogers, 2013, equation 1), and the terms that it is made of.

length ~ Poisson(λ)
P(the next word is i) ∝ exp(β_i) α^(times i was said before)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ...data import Lists
from ..backend.marks import vouch_for
from ..folds import Fold
from ..parameters import Parameter
from ..priors import PriorSlot
from ..regression.design import Design
from ..regression.predictor import CORRELATION, Predictor, Priors
from .distribution import SwirlList
from .inputs import Inputs
from .terms.lengths import FlexibleLengths, Lengths
from .terms.part import Likelihood, Part
from .terms.repeats import NoDiscount, Repeats
from .terms.sizes import SPREAD, Sizes

# What a report says of the median person's list, beside the parameters.
DISTINCT_WORDS = Parameter(
    "distinct_words", None, "Distinct words per list", unit="distinct words per list", decimals=1
)
REPEATS = Parameter(
    "repeats",
    None,
    "Repeats per list",
    more="more repeats",
    less="fewer repeats",
    unit="repeats per list",
    topic="repeats",
)


@dataclass(frozen=True)
class ListModel:
    """The paper's three terms, then any `further` ones. `overrides` are the user's priors."""

    lengths: Lengths
    repeats: Repeats | NoDiscount
    sizes: Sizes
    further: Sequence[Part]
    predictor: Predictor
    overrides: Priors

    def declare(self, inputs: Inputs) -> Any:
        with pm.Model(coords=inputs.coords) as model:
            log_lambda = self.lengths.declare(inputs)  # for each list
            log_alpha = self.repeats.declare(inputs)  # for each list
            beta = self.sizes.declare(inputs)  # for each urn and word

            likelihood = Likelihood(
                length=partial(pm.Poisson, mu=pt.exp(log_lambda + inputs.log_exposure)),
                responses=partial(
                    SwirlList,
                    beta=beta,
                    log_alpha=log_alpha,
                    urn=inputs.design.urn_index,
                    observed=inputs.responses,
                ),
            )
            for term in self.further:
                likelihood = term.extend(likelihood, inputs)

            likelihood.length("length", observed=inputs.lists.lengths, dims="list")
            likelihood.responses("responses", dims=("list", "position"))
        return vouch_for(model)

    def inputs(self, lists: Lists, design: Design, fold: Fold | None = None) -> Inputs:
        priors = {name: slot.default for name, slot in self.slots.items()} | dict(self.overrides)
        fold = fold or Fold(np.zeros(len(lists), dtype=bool))
        return Inputs(lists, fold, design, self.predictor, priors)

    @property
    def terms(self) -> list[Part]:
        return [self.lengths, self.repeats, self.sizes, *self.further]

    def parameters(self, per: str | None = None) -> list[Parameter]:
        """All of them, or those with a value `per` sample, group or person."""
        return [p for term in self.terms for p in term.parameters if per in (None, p.per)]

    @property
    def without_people(self) -> set[str]:
        """The groups' parameters whose intervals count each response as a new person's."""
        terms = (term for term in self.terms if term.takes_people_as_alike)
        names = {p.name for term in terms for p in term.parameters if p.per == "group"}
        return names | {SPREAD.name} if self.sizes.by_spread else names

    @cached_property
    def slots(self) -> dict[str, PriorSlot]:
        """Every prior, by name."""
        slots: dict[str, PriorSlot] = {}
        for parameter in self.parameters():
            slots |= parameter.slots
            if parameter.per == "person":
                slots |= self.predictor.slots(parameter)
        if len(self.predictor.correlated) > 1:
            slots["correlation"] = CORRELATION
        return slots | {name: slot for term in self.terms for name, slot in term.slots.items()}

    @cached_property
    def measures(self) -> dict[str, Parameter]:
        """What groups are compared in: the median person's values, then the groups' own."""
        lam, *others = self.parameters("person")
        others += [p for term in self.terms for p in term.derived] + self.parameters("group")
        return {p.name: p for p in (lam, DISTINCT_WORDS, REPEATS, *others)}

    @property
    def is_slow_to_score(self) -> bool:
        """Whether a term changes the urns, which makes a new person's words slow to integrate."""
        return any(not isinstance(term, FlexibleLengths) for term in self.further)

    def term[T](self, kind: type[T]) -> T | None:
        return next((term for term in self.further if isinstance(term, kind)), None)

    @property
    def scales(self) -> dict[str, str]:
        """The labels of the sample's own parameters, but for those that are fixed by default."""
        own = {
            name: slot.meaning.removeprefix("the ")
            for prefix in ("tau", "tau_change")
            for parameter in self.parameters("person")
            if (slot := self.slots.get(name := f"{prefix}_{parameter.name}"))
        }
        learned = (p for p in self.parameters("sample") if not isinstance(p.prior, float))
        return own | {parameter.name: parameter.label for parameter in learned}

    @property
    def equations(self) -> list[str]:
        factors = (term.factor for term in (self.sizes, self.repeats, *self.further))
        lines = [f"P(next word is i) ∝ {' '.join(filter(None, factors))}"]
        for term in self.terms:
            lines += term.equations
            lines += [self.predictor.equation(p) for p in term.parameters if p.per == "person"]
        spread = "MvNormal(0, correlations)" if self.predictor.correlated else "Normal(0, 1)"
        return [*lines, f"z ~ {spread}"] if self.predictor.by_person else lines
