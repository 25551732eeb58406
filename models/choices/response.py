"""`ResponseModel`: the specification of the human response model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xarray as xr
from scipy.sparse.csgraph import connected_components

from ...data import Answers, SwirlError
from ...data.errors import some
from ..folds import Fold
from ..priors import Prior, PriorSlot, describe
from . import predictive
from .build import build
from .design import Design

SLOTS = {
    "sigma": PriorSlot(
        Prior("LogNormal", 0.3, 1), "the SD of the utility that features give", True
    ),
    "focus": PriorSlot(
        Prior("HalfNormal", 1), "how far θ keeps to the vectors' main directions", True, True
    ),
    "sigma_item": PriorSlot(Prior("HalfNormal", 2.5), "the SD of the items' own utilities", True),
    "intercept": PriorSlot(Prior("Normal", 0, 1), "the utility of the average item"),
    "slope": PriorSlot(Prior("Normal", 0, 2.5), "the utility of one SD of an attribute"),
    "label_scale": PriorSlot(
        Prior("LogNormal", 0, 0.7), "W, how sharp labels are beside picks", True
    ),
    "lean": PriorSlot(Prior("Normal", 0, 1.5), "how far a picked item's label leans the way asked"),
    "tau_sensitivity": PriorSlot(
        Prior("HalfNormal", 0.5), "the SD between annotators in log sensitivity", True
    ),
    "tau_threshold": PriorSlot(
        Prior("HalfNormal", 1), "the SD between annotators in threshold", True
    ),
}


@dataclass(frozen=True, kw_only=True, repr=False)
class ResponseModel:
    """Logistic labels and multinomial-logit picks (Martín-Urcelay, Rozell & Bloch, 2024).

    item_effects  each item has a utility of its own, beyond what its features give; by default,
                  only where the items have no vectors
    annotators    each annotator has their own sensitivity and threshold, partly pooled
    use_vectors   False ignores the answers' vectors, for comparison with a model that has them
    priors        overrides by name; `list_priors()` shows them all
    """

    kind: ClassVar[str] = "response"
    data_type: ClassVar[type[Answers]] = Answers
    name: ClassVar[str] = "response"

    item_effects: bool | None = None
    annotators: bool = False
    use_vectors: bool = True
    priors: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if unknown := [name for name in self.priors if name not in SLOTS]:
            raise SwirlError(f"There is no prior '{unknown[0]}'. Choose from: {', '.join(SLOTS)}.")
        priors = {name: SLOTS[name].accept(name, value) for name, value in self.priors.items()}
        object.__setattr__(self, "priors", MappingProxyType(priors))

    @property
    def has_proper_priors(self) -> bool:
        return Prior("Flat") not in self.priors.values()

    def with_priors(self, **priors: Any) -> "ResponseModel":
        """A copy with these priors: a `Prior`, its text, or a number that fixes the parameter."""
        return replace(self, priors={**self.priors, **priors})

    def priors_for(self, answers: Answers | None) -> dict[str, Prior | float]:
        """The priors of the parameters that these answers bring into play."""
        needs = dict.fromkeys(["tau_sensitivity", "tau_threshold"], self.annotators)
        needs["sigma_item"] = self.item_effects is not False
        if answers is not None:
            design, has_vectors = Design.of(answers), answers.vectors is not None
            needs |= {
                "sigma": has_vectors,
                "focus": answers.vectors is not None and not answers.vectors.columns,
                "sigma_item": not has_vectors if self.item_effects is None else self.item_effects,
                "intercept": design.is_anchored,
                "slope": bool(answers.attributes),
                "label_scale": design.has_two_scales,
                # With one kind of label only, the lean could not be told from the intercept.
                "lean": len(set(design.label_lean)) > 1 and self.priors.get("lean") != 0,
                "tau_threshold": self.annotators and design.is_anchored,
            }
        return {
            name: self.priors.get(name, slot.default)
            for name, slot in SLOTS.items()
            if needs.get(name, True)
        }

    def list_priors(self, answers: Answers | None = None) -> pd.DataFrame:
        """Each prior's name, value and meaning: all of them, or those that `answers` need."""
        used = self.priors_for(answers).items()
        rows = [(name, str(prior), SLOTS[name].meaning) for name, prior in used]
        return pd.DataFrame(rows, columns=["name", "prior", "meaning"])

    def prepare(self, answers: Answers) -> Answers:
        if not isinstance(answers, Answers):
            raise SwirlError("The response model needs what read_answers returns.")
        if answers.vectors is not None and not self.use_vectors:
            answers = replace(answers, vectors=None)
        source, design, used = answers.log.source, Design.of(answers), self.priors_for(answers)
        if not len(design.question) and len(set(design.label_value)) == 1:
            raise SwirlError(
                f"{source}: all {len(design.label_value):,} labels are alike "
                f"({'positive' if design.label_value[0] else 'negative'}), so nothing tells the "
                "items apart. Check --label-column, or collect both kinds."
            )
        if not used.keys() & {"sigma", "sigma_item", "slope"}:
            raise SwirlError("With no item effects, the items need --vectors or --attributes.")
        if unused := [name for name in self.priors if name not in used and name != "lean"]:
            raise SwirlError(
                f"These answers give this model no use for the prior {some(unused)}. "
                f"Choose from: {', '.join(used)}."
            )
        if self.annotators and len(answers.subjects) < 2:
            raise SwirlError(
                f"{source}: --annotators needs two annotators or more. Name their column with "
                "--annotator-column."
            )
        if self.annotators and (nameless := [one.row for one in answers if not one.annotator]):
            raise SwirlError(f"{source}, row {some(nameless)}: no annotator is named. Fill it in.")
        return answers

    def cautions(self, answers: Answers) -> Iterator[str]:
        """What these answers cannot tell this model."""
        design = Design.of(answers)
        signs = {bool(a.positive) for a in answers if a.positive or a.negative}
        signs |= {False for answer in answers if answer.negative}
        if len(signs) == 1:
            yield (
                f"All labels are alike ({'positive' if True in signs else 'negative'}), so where "
                "the neutral point lies comes mostly from the prior."
            )
        if answers.vectors is None and not answers.attributes and not design.is_anchored:
            parts = connected_components(design.rough_evidence[1], directed=False)[0]
            if parts > 1:
                yield (
                    f"The items fall into {parts} sets that were never compared with one another. "
                    "Comparisons across those sets assume that they are equal on average."
                )
        if design.attributes is not None and not design.is_anchored:
            rows = design.attributes[np.where(design.shown < 0, design.shown[:, :1], design.shown)]
            for name in np.array(answers.attributes)[np.ptp(rows, axis=1).max(axis=0) < 1e-12]:
                yield (
                    f"{name} is the same for every alternative of a question, so choices say "
                    "nothing of its slope. Multiply it by something that differs between them."
                )

    def check_method(self, answers: Answers, method: str) -> None:
        if method == "mle":
            raise SwirlError(
                "The response model has no mle. Use map, with flat priors if you like."
            )

    def build(self, answers: Answers, fold: Fold | None = None) -> Any:
        """The plain `pm.Model` of these answers."""
        return build(self, self.prepare(answers), fold)

    def observed(self, answers: Answers) -> xr.Dataset:
        return predictive.observed(answers)

    def log_likelihood(self, answers: Answers, draws: xr.Dataset) -> xr.Dataset:
        return predictive.log_likelihood(answers, draws)

    def simulate(
        self, answers: Answers, draws: xr.Dataset, rng: np.random.Generator, responses: bool
    ) -> xr.Dataset:
        return predictive.simulate(answers, draws, rng, responses)

    def equations(self, answers: Answers | None = None) -> list[str]:
        used = self.priors_for(answers)
        terms = {"intercept": "intercept", "sigma": "θᵀx", "sigma_item": "own[item]"}
        terms["slope"] = "attributes · slope"
        own = "sensitivity[annotator] " * self.annotators
        margin = "(u − threshold[annotator])" if self.annotators else "u"
        lean = " ± lean, for an item just picked" * ("lean" in used)
        design = None if answers is None else Design.of(answers)
        lines = [
            (True, "u = " + " + ".join(text for name, text in terms.items() if name in used)),
            (
                not design or len(design.question),
                f"P(j is the most positive item left) ∝ exp({own}u_j); most negative: the same "
                "with −u",
            ),
            (
                not design or len(design.label_value),
                "P(label is positive) = "
                f"logistic({'W ' * ('label_scale' in used)}{own}{margin}{lean})",
            ),
            (
                not design or (design.shown == design.neutral).any(),
                "A ranking's neutral point is one more item, with u = "
                + ("threshold[annotator]" if self.annotators else "0"),
            ),
            (
                "sigma" in used,
                f"θ ~ Normal(0, c {'Cov(x)^focus' if 'focus' in used else 'I'}), with c such that "
                "θᵀx has SD sigma",
            ),
            ("sigma_item" in used, "own ~ Normal(0, sigma_item)"),
            (self.annotators, "log sensitivity ~ ZeroSumNormal(tau_sensitivity)"),
            ("tau_threshold" in used, "threshold ~ ZeroSumNormal(tau_threshold)"),
        ]
        return [text for applies, text in lines if applies]

    def __repr__(self) -> str:
        return describe("ResponseModel", self.equations(), self.list_priors())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_dict, (self.to_dict(),)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain JSON values."""
        priors = {name: str(value) for name, value in self.priors.items()}
        return vars(self) | {"priors": priors}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "ResponseModel":
        return cls(**stored)
