"""Each person's own sizes, s_p ~ Dirichlet(κ w), as the Gammas that `OwnUrns` lays out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ....data import Lists
from ....data.arrays import Floats
from ...backend.transforms import PositiveGamma, WhitenedGamma
from ...parameters import Parameter
from ...priors import Prior
from ..choice import ABSENT
from ..inputs import Inputs
from ..personal import LEAST_REMAINDER, OwnUrns
from ..urns import Urns
from .part import Likelihood, Part

KAPPA = Parameter(
    "kappa",
    Prior("LogNormal", 5, 1),
    "Likeness to the group (κ)",
    more="less personal vocabularies",
    less="more personal vocabularies",
    symbol="κ",
    topic="how personal vocabularies are",
    meaning="how closely people keep to their group's sizes, κ",
    explanation="κ is how closely people keep to their group’s sizes: the smaller it is, the more "
    "each has their own favourite words.",
    decimals=0,
)
# Where the coordinates are tuned for sampling. The posterior does not depend on these.
USUAL_KAPPA, USUAL_GAMMA = 150.0, -3.0


class PersonalSizes(Part):
    parameters = (KAPPA,)
    factor = "(own s_i / s_i)"
    sentence = "Each participant’s sizes were Dirichlet around their group’s, with concentration κ."
    plainly = "Each person also has their own sizes."

    def __init__(self, by_group: bool, discount: bool) -> None:
        self.discount = discount
        self.equations = [f"own s[person] ~ Dirichlet(κ{'[group]' if by_group else ''} s / Σ s)"]

    def extend(self, likelihood: Likelihood, inputs: Inputs) -> Likelihood:
        design, counts = inputs.design, inputs.lists.item_counts
        urns = OwnUrns.of(
            inputs.responses, design.subject_index, int((~inputs.absent(counts)).sum())
        )
        person, slot = np.nonzero(urns.is_used)
        home, is_item = design.subject_group[person], slot > 0

        said = pm.modelcontext(None)["sizes"][home[is_item], urns.items[person, slot][is_item]]
        rest = 1 - pt.zeros(len(design.subjects))[person[is_item]].inc(said)
        remainder = pt.maximum(rest, LEAST_REMAINDER)[person[~is_item]]
        expected = pt.zeros(len(person))[is_item].set(said)[~is_item].set(remainder)

        shares = (counts + 0.5) / (counts + 0.5).sum()
        rough = USUAL_KAPPA * urns.expected(shares[None], 0 * design.subject_group)
        usual = np.full(len(rough), USUAL_KAPPA), np.full(len(urns.lists), USUAL_GAMMA)
        transform = WhitenedGamma(
            urns.counts[person, slot], urns.exposure(rough, *usual)[person, slot]
        )
        kappa = inputs.declare(KAPPA)[home]
        sizes = PositiveGamma(
            "own_sizes_z", kappa * expected, kappa, default_transform=transform, shape=len(person)
        )
        beta = pt.full(urns.items.shape, ABSENT)[person, slot].set(pt.log(sizes))
        own = partial(likelihood.responses, beta=beta, urn=urns.owner, observed=urns.lists)
        return replace(likelihood, responses=own)

    def in_urns(self, urns: Urns, draw: Mapping[str, Floats], lists: Lists) -> Urns:
        return replace(urns, kappa=draw["kappa"])

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        if self.discount and inputs.design.has_single_lists:
            yield (
                "Most people have one list, so κ and α trade off: personal favourites and a "
                "tendency to repeat both make repeats. α depends on κ's prior, "
                f"{inputs.priors['kappa']}. Try others, or collect several lists from each person."
            )
