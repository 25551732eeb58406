"""How many words a list has: λ, and lengths that vary more or less than a Poisson's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ...parameters import Parameter
from ...priors import Prior
from ..inputs import Inputs
from ..lengths import count_terms, double_poisson_logits, support
from .part import Likelihood, Part

LAMBDA = Parameter(
    "lambda",
    Prior("Normal", 3, 1),
    "Words per list (λ)",
    per="person",
    link="log",
    more="longer lists",
    less="shorter lists",
    symbol="λ",
    unit="words per list",
    topic="list length",
    explanation="λ (lambda) is the mean number of words in a list, repeats included.",
    decimals=1,
    widths=(0.5, 0.5, 0.5, 0.25, 0.3),
    effect=0.2,
)
DISPERSION = Parameter(
    "dispersion",
    Prior("LogNormal", 0, 0.7),
    "Dispersion of length",
    more="more variable lengths",
    less="less variable lengths",
    topic="the variability of length",
    meaning="each group's variance of length divided by its mean",
    explanation="Dispersion is how much one person’s lists vary in length: the variance divided by "
    "the mean. It is 1 for a Poisson distribution.",
)


class Lengths(Part):
    parameters = (LAMBDA,)

    def __init__(self, is_poisson: bool) -> None:
        self.equations = ["length ~ Poisson(λ)"] if is_poisson else []

    def declare(self, inputs: Inputs) -> Any:
        """Each list's log λ."""
        words, lists = (
            inputs.by_person(x) for x in (inputs.lists.lengths, np.ones(len(inputs.lists)))
        )
        inputs.declare(LAMBDA)
        return inputs.for_each_list(LAMBDA, (np.log((words + 0.5) / lists), words))


class FlexibleLengths(Part):
    parameters = (DISPERSION,)

    def __init__(self, by_group: bool) -> None:
        self.equations = [f"length ~ DoublePoisson(λ, dispersion{'[group]' if by_group else ''})"]

    def extend(self, likelihood: Likelihood, inputs: Inputs) -> Likelihood:
        logits = double_poisson_logits(
            count_terms(support(inputs.responses.shape[1])),
            pt.log(likelihood.length.keywords["mu"]),
            inputs.declare(DISPERSION)[inputs.design.group_index],
        )
        return replace(likelihood, length=partial(pm.Categorical, logit_p=logits))

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        if inputs.predictor.by_person and inputs.design.has_single_lists:
            yield (
                "Most people have one list, so the dispersion of lengths and the differences "
                "between people in λ trade off. Only their sum is well measured."
            )
