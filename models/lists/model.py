"""SWIRL in PyMC (Jun, Zhu, Settles & Rogers, 2013, equation 1), and the terms that it is made of.

    length ~ Poisson(λ)
    P(the next word is i) ∝ s_i α^(times i was said before)              s = softmax(β)

    log_lambda ~ Normal(3, 1)       logit_alpha ~ Normal(-3, 1.5)
    β ~ ZeroSumNormal(sigma)        sigma ~ HalfNormal(2)

A hierarchical model gives each person their own λ and α, and their own words:

    s = softmax(exp(spread) β + δ[group]), and s_i gains 1 / κ each time that they say i

    tau_lambda ~ HalfNormal(0.5)    tau_alpha ~ HalfNormal(1.5)    tau_spread ~ HalfNormal(0.3)
    log_kappa ~ Normal(5, 1.5)      δ ~ ZeroSumNormal(sigma_delta)  sigma_delta ~ HalfNormal(0.5)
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
from .families.family import Family
from .inputs import Inputs
from .terms.favourites import Favourites
from .terms.lengths import Lengths
from .terms.part import Likelihood, Part
from .terms.repeats import ALPHA, NoDiscount, Repeats
from .terms.sizes import Sizes
from .terms.typicality import Typicality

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
REPEATS_AT_LENGTH = Parameter(
    "repeats_at_length",
    None,
    "Repeats at equal length",
    more="more repeats at equal length",
    less="fewer repeats at equal length",
    unit="repeats at equal length",
    topic="repeats at equal length",
)


@dataclass(frozen=True)
class ListModel:
    """The paper's terms, then `further` ones, among them the family's. `overrides` are the user's
    priors."""

    lengths: Lengths
    repeats: Repeats | NoDiscount
    sizes: Sizes
    typicality: Typicality
    favourites: Favourites | None
    family: Family
    further: Sequence[Part]
    predictor: Predictor
    overrides: Priors

    def declare(self, inputs: Inputs) -> Any:
        with pm.Model(coords=inputs.coords) as model:
            log_lambda = self.lengths.declare(inputs)  # for each list
            kappa = self.favourites and self.favourites.declare(inputs)  # for each list
            log_alpha = self.repeats.declare(inputs, kappa)  # for each list
            power, tilt = self.typicality.declare(inputs)  # for each group; for each list
            beta, commonness = self.sizes.declare(inputs, power)  # for each urn and word

            likelihood = Likelihood(
                length=partial(pm.Poisson, mu=pt.exp(log_lambda + inputs.log_exposure)),
                responses=partial(
                    self.family.distribution,
                    beta=beta,
                    commonness=commonness,
                    tilt=tilt,
                    log_alpha=log_alpha,
                    kappa=np.inf if kappa is None else kappa,
                    earlier=None if kappa is None else inputs.earlier,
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
        return [self.lengths, self.repeats, self.sizes, self.typicality, *self.additions]

    @property
    def additions(self) -> list[Part]:
        """The terms that make some words likelier at some points of a list, or add to the model."""
        return [*filter(None, [self.favourites]), *self.further]

    def parameters(self, per: str | None = None) -> list[Parameter]:
        """All of them, or those with a value `per` sample, group or person."""
        return [p for term in self.terms for p in term.parameters if per in (None, p.per)]

    @property
    def own_parameters(self) -> list[Parameter]:
        """Those of which each person has their own."""
        return [p for p in self.parameters("person") if self.predictor.parts(p).departure]

    @property
    def unsupported(self) -> list[Parameter]:
        """Those whose intervals are too narrow for any finding, as people are taken to be alike.

        Without favourites, someone who keeps to a few words would seem to have a higher α.
        """
        if not self.predictor.by_person:
            return list(self.measures.values())
        own = [p.name for p in self.own_parameters]
        found = [p for term in self.terms if term.needs_people for p in term.parameters]
        found = [p for p in found if p.per != "sample" and p.name not in own]
        return [ALPHA, *found] if ALPHA.name in own and not self.favourites else found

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
        hidden = [name for term in self.terms for name in term.unreported]
        every = lam, DISTINCT_WORDS, REPEATS, REPEATS_AT_LENGTH, *others
        return {p.name: p for p in every if p.name not in hidden}

    @property
    def likely_outcomes(self) -> list[str]:
        """The measures that a study most likely set out to test, the likeliest first."""
        own = (p for term in self.additions for p in term.primary)
        repeats = [REPEATS_AT_LENGTH] if ALPHA.name in self.measures else []
        every = *self.lengths.primary, *own, *repeats, *self.typicality.primary
        return [p.name for p in every if p.name in self.measures]

    @property
    def is_the_papers(self) -> bool:
        """Whether it has no term beyond those of equation 1."""
        return not any(
            term.parameters or term.factor for term in (self.typicality, *self.additions)
        )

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
        factors = (term.factor for term in (self.sizes, *self.additions, self.repeats))
        lines = [f"P(next word is i) ∝ {' '.join(filter(None, factors))}"]
        for term in self.terms:
            lines += term.equations
            lines += [self.predictor.equation(p) for p in term.parameters if p.per == "person"]
        spread = "MvNormal(0, correlations)" if self.predictor.correlated else "Normal(0, 1)"
        return [*lines, f"z ~ {spread}"] if self.predictor.by_person else lines
