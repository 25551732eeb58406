"""`ResponseModel`: the specification of the human response model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xarray as xr

from ...data import Answers, SwirlError
from ...data.errors import some
from ...data.text import split_names
from ..folds import Fold
from ..priors import Prior, describe
from ..regression.formula import GROUP, read_formula, with_formula_columns
from . import predictive, preparation
from .build import build
from .design import QuestionDesign
from .equations import equations
from .options import ResponseOptions
from .slots import SLOTS, needed, priors_in_use


@dataclass(frozen=True, kw_only=True, repr=False)
class ResponseModel(ResponseOptions):
    """Logistic labels and multinomial-logit picks (Martín-Urcelay, Rozell & Bloch, 2024).

    item_effects   each item has a utility of its own, beyond what its features give; by default,
                   only where the items have no vectors
    annotators     each annotator has their own sensitivity and threshold, and their own value of
                   each of the next three terms, partly pooled
    worst_scale    picks of the worst may be more or less consistent than picks of the best
    position_bias  people may favour a place on the screen
    lapses         some answers are given at random
    by_group       groups of annotators may value items differently, and answer differently
    covariates     columns that predict the annotators' parameters. `formula` gives them with
                   interactions, and `categorical` names those whose numbers are only labels
    tastes         each annotator departs in their own way on each item; by default, only with
                   groups whose people mostly see an item more than once
    use_vectors    False ignores the answers' vectors, for comparison with a model that has them
    priors         overrides by name; `list_priors()` shows them all

    Groups, covariates and tastes each imply `annotators`.
    """

    kind: ClassVar[str] = "response"
    data_type: ClassVar[type[Answers]] = Answers
    name: ClassVar[str] = "response"

    def __post_init__(self) -> None:
        formula, categorical = read_formula(self.formula), split_names(self.categorical)
        covariates = with_formula_columns(split_names(self.covariates) + categorical, formula)
        by_group = self.by_group or formula.has(GROUP)
        annotators = bool(self.annotators or by_group or covariates or self.tastes)
        object.__setattr__(self, "covariates", covariates)
        object.__setattr__(self, "categorical", categorical)
        object.__setattr__(self, "by_group", by_group)
        object.__setattr__(self, "annotators", annotators)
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
        return priors_in_use(self, answers)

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
        answers = preparation.with_people(self, answers)
        source = answers.log.source
        design = QuestionDesign.of(answers)
        used = self.priors_for(answers)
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
        preparation.check_terms(self, answers)
        return answers

    def cautions(self, answers: Answers) -> Iterator[str]:
        """What these answers cannot tell this model."""
        return preparation.cautions(self, answers)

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
        return predictive.log_likelihood(self, answers, draws)

    def simulate(
        self, answers: Answers, draws: xr.Dataset, rng: np.random.Generator, responses: bool
    ) -> xr.Dataset:
        return predictive.simulate(self, answers, draws, rng, responses)

    def equations(self, answers: Answers | None = None) -> list[str]:
        return equations(
            needed(self, answers), None if answers is None else QuestionDesign.of(answers)
        )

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
