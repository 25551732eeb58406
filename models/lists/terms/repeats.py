"""The repeat discount α, by which a word's size is multiplied each time that it is said."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.special import logit

from ....data.arrays import Floats
from ...backend.marks import restated
from ...parameters import Parameter
from ...priors import Prior, declare
from ...regression.predictor import name_natural
from ..inputs import Inputs
from ..penalties import DEFAULT_GAMMA0, penalty_sd
from .part import Part

ALPHA = Parameter(
    "alpha",
    Prior("Normal", -3, 1.5),
    "Tendency to repeat (α)",
    per="person",
    link="logit",
    more="a stronger tendency to repeat",
    less="a weaker tendency to repeat",
    symbol="α",
    topic="the tendency to repeat",
    explanation="α (alpha) is the tendency to repeat. At 0 a word is never said twice, and at 1 it "
    "is as likely as before it was said. It is relative to a word’s accessibility, so it cannot "
    "be compared between categories.",
    decimals=3,
    widths=(1.5, 1, 1.5, 1, 0.7),
    effect=1.0,
    across_categories=False,
)


class Repeats(Part):
    parameters = (ALPHA,)
    factor = "α^(times i was said before)"
    plainly = "Each ball goes back shrunk by the factor α, so repeats are possible but rare."

    def declare(self, inputs: Inputs, kappa: Any = None) -> Any:
        """Each list's γ = log α. With each list's `kappa`, it is sampled along their trade-off."""
        if "tau2" in inputs.priors:
            name_natural(ALPHA, _penalised(inputs), "", "group")
        else:
            inputs.declare(ALPHA)
        lists, design, shift = inputs.lists, inputs.design, None
        counts = np.zeros((max(1, len(design.categories)), len(lists.items)))
        np.add.at(counts, (design.category_index[lists.list_index], lists.codes), 1)
        # The mean share of a word that has been said, which favourites raise by 1 / κ.
        share = ((counts**2).sum(axis=1) / np.maximum(counts.sum(axis=1), 1) ** 2)[
            design.category_index
        ]
        if kappa is not None:
            each = (
                pt.log1p(1 / (kappa * share))
                / np.bincount(design.subject_index)[design.subject_index]
            )
            shift = pt.zeros(len(design.subjects))[design.subject_index].inc(each)
        return -pt.softplus(-inputs.for_each_list(ALPHA, self._evidence(inputs, share), shift))

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        groups = inputs.design.groups
        for g in np.flatnonzero(np.bincount(inputs.design.group_index, inputs.lists.repeats) == 0):
            who = "Nobody" if len(groups) == 1 else f"Nobody in {groups[g]}"
            yield (
                f"{who} repeated a word, so the data say only that α is small; how small comes "
                "from the prior. If repeats were deleted from the file, α means nothing."
            )

    def _evidence(self, inputs: Inputs, share: Floats) -> tuple[Floats, Floats]:
        lengths, repeats = inputs.lists.lengths, inputs.by_person(inputs.lists.repeats)
        alpha = (repeats + 0.5) / (
            inputs.by_person(share * lengths * (lengths - 1) / 2) + repeats + 1
        )
        return logit(alpha), repeats * (1 - alpha) ** 2


class NoDiscount(Part):
    equations = ("α = 1",)
    plainly = "Each ball goes back unchanged."

    def declare(self, inputs: Inputs, kappa: Any = None) -> Any:
        declare("alpha", 1.0, "group")
        declare("list_alpha", 1.0, "list")
        return pt.zeros(len(inputs.lists))


def _penalised(inputs: Inputs) -> Any:
    """The groups' logit α under the paper's penalty on γ."""
    centre, tau = inputs.priors.get("gamma0", DEFAULT_GAMMA0), inputs.priors["tau2"]
    if tau == math.inf:
        gamma = declare("gamma", centre, "group")
    else:
        gamma = pm.TruncatedNormal("gamma", centre, penalty_sd(tau), upper=0.0, dims="group")
    return pm.Deterministic("logit_alpha", restated(gamma) - pt.log1mexp(gamma), dims="group")
