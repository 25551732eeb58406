"""A response model bound to its answers: what its declaration and its predictions both read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...data import Answers
from ...data.arrays import Integers
from ..parameters import Parameter
from ..regression.design import Design
from ..regression.formula import read_formula
from .annotator_parameters import PARAMETERS
from .design import QuestionDesign
from .options import ResponseOptions
from .slots import priors_in_use

_STUDIES: WeakKeyDictionary[Answers, dict[ResponseOptions, "ChoiceStudy"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class ChoiceStudy:
    """`people` is the annotators' design, if the model has groups or covariates.

    `design` has an alternative for each group that sees one, or with tastes for each annotator.
    `group_of` and `taste_of` are by alternative. A taste is an annotator's own for one item.
    """

    priors: Mapping[str, Any]
    design: QuestionDesign
    people: Design | None
    who: Integers
    group_of: Integers
    taste_of: Integers

    @classmethod
    def of(cls, model: ResponseOptions, answers: Answers) -> "ChoiceStudy":
        """Built once for these answers and options, so callers must not change it."""
        known = _STUDIES.setdefault(answers, {})
        if model not in known:
            known[model] = cls._build(model, answers)
        return known[model]

    @classmethod
    def _build(cls, model: ResponseOptions, answers: Answers) -> "ChoiceStudy":
        priors = priors_in_use(model, answers)
        design, people = QuestionDesign.of(answers), None
        if model.by_group or model.covariates:
            options = model.by_group, model.covariates, model.categorical
            people = Design.of_people(answers, *options, None, read_formula(model.formula))
        who = design.annotator_of if model.annotators else np.zeros_like(design.annotator_of)
        group_of = taste_of = np.zeros(len(design.item_of), np.int64)
        if "tau_taste" in priors:
            design, owner = design.for_each(who)
            owner_and_item = owner * len(answers.items) + design.item_of
            taste_of = np.unique(owner_and_item, return_inverse=True)[1]
            group_of = people.subject_group[owner] if people else np.zeros_like(owner)
        elif people and model.by_group:
            design, group_of = design.for_each(people.group_index)
        return cls(priors, design, people, who, group_of, taste_of)

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups that are compared: none, unless there are two or more."""
        return self.people.groups if self.people and len(self.people.groups) > 1 else ()

    @property
    def own_parameters(self) -> list[Parameter]:
        """The parameters of which each annotator has their own value."""
        return [one for one in PARAMETERS if f"tau_{one.name}" in self.priors]

    def utilities(self, values: Any) -> Any:
        """Each alternative's utility. `values` is a PyMC model, or one draw of its variables."""
        design, priors = self.design, self.priors
        if "sigma_group_item" in priors:
            utility = values["group_utility"][self.group_of, design.item_of]
        else:
            utility = values["utility"][design.item_of]
        if "sigma_group_slope" in priors:
            utility = utility + (values["group_slope"][self.group_of] * design.attributes).sum(-1)
        elif design.attributes is not None:
            utility = utility + values["slope"] @ design.attributes.T
        if "tau_taste" in priors:
            utility = utility + values["tau_taste"] * values["taste_z"][self.taste_of]
        return utility
