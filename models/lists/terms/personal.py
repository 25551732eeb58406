"""Each person's own sizes, s_p ~ Dirichlet(κ w), as the Gammas that `OwnUrns` lays out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ....data import Lists
from ....data.arrays import Floats
from ...backend.marks import standardised
from ...backend.transforms import PositiveGamma, WhitenedGamma
from ...parameters import Parameter
from ...priors import Prior, PriorSlot, declare
from ...regression.design import Design
from ..choice import ABSENT
from ..inputs import Inputs
from ..personal import LEAST_REMAINDER, OwnUrns
from ..urns import KAPPA_RATIO, Urns
from .part import Likelihood, Part

KAPPA = Parameter(
    "kappa",
    Prior("LogNormal", 5, 1),
    "Likeness to the group (κ)",
    more="less reliance on favourite words",
    less="more reliance on favourite words",
    symbol="κ",
    topic="reliance on favourite words",
    meaning="how closely people keep to their group's words, κ",
    explanation="κ (kappa) is how alike the people of a group are in their words. The smaller it "
    "is, the more each has their own favourite words.",
    decimals=0,
)
SLOPE = PriorSlot(Prior("Normal", 0, 0.7), "the slope in log κ for one SD or level of a covariate")
CATEGORY = PriorSlot(0.7, "the SD of a group's log κ between categories", is_scale=True)
# Where the coordinates are tuned for sampling. The posterior does not depend on these.
USUAL_KAPPA, USUAL_GAMMA = 150.0, -3.0


class PersonalSizes(Part):
    parameters = (KAPPA,)
    factor = "(own s_i / s_i)"
    sentence = (
        "Each participant had their own favourite words: their words’ accessibilities followed a "
        "Dirichlet distribution around their group’s, with concentration κ."
    )
    plainly = "Each person also has their own favourite words, whose balls are larger for them."

    def __init__(self, by_group: bool, discount: bool, has_slopes: bool, joint: bool) -> None:
        self.discount, self.has_slopes, self.joint = discount, has_slopes, joint
        kappa = f"κ{'[group]' if by_group else ''}"
        ways = []
        if joint:
            kappa += " exp(category_κ)"
            ways.append("category")
        if has_slopes:
            kappa += " exp(covariates · slope_κ)"
            ways.append("the covariates")
        self.equations = [f"own s[person] ~ Dirichlet({kappa} s / Σ s)"]
        self.slots = {"slope_kappa": SLOPE} if has_slopes else {}
        self.slots |= {"sigma_category_kappa": CATEGORY} if joint else {}
        if ways:
            self.sentence += f" That also depended on {' and '.join(ways)}."

    def extend(self, likelihood: Likelihood, inputs: Inputs) -> Likelihood:
        design, counts, model = inputs.design, inputs.lists.item_counts, pm.modelcontext(None)
        urns = OwnUrns.in_design(inputs.responses, design, int((~inputs.absent(counts)).sum()))
        (person, slot), first = np.nonzero(urns.is_used), design.own_urns[0]
        home, is_item = design.urn_index[first][person], slot > 0

        shares = model["sizes"].reshape((-1, len(counts))) if self.joint else model["sizes"]
        said = shares[home[is_item], urns.items[person, slot][is_item]]
        rest = 1 - pt.zeros(len(first))[person[is_item]].inc(said)
        remainder = pt.maximum(rest, LEAST_REMAINDER)[person[~is_item]]
        expected = pt.zeros(len(person))[is_item].set(said)[~is_item].set(remainder)

        pseudocount = 0.0 if self.joint else 0.5
        by_category = np.full((max(1, len(design.categories)), len(counts)), pseudocount)
        lists = inputs.lists
        np.add.at(by_category, (design.category_index[lists.list_index], lists.codes), 1)
        by_category /= np.maximum(by_category.sum(axis=1, keepdims=True), 1)
        rough = USUAL_KAPPA * urns.expected(by_category, design.category_index[first])
        usual = np.full(len(rough), USUAL_KAPPA), np.full(len(urns.lists), USUAL_GAMMA)
        transform = WhitenedGamma(
            urns.counts[person, slot], urns.exposure(rough, *usual)[person, slot]
        )
        # Whatever moves κ sets how far sizes spread, so MAP must learn it as it does an SD.
        kappa = inputs.declare(KAPPA)
        if self.joint:
            sigma = declare("sigma_category_kappa", inputs.priors["sigma_category_kappa"])
            logs = pm.ZeroSumNormal("category_kappa", sigma, dims=("group", "category"))
            logs.tag.is_scale = True
            kappa = (kappa[:, None] * pt.exp(logs)).ravel()
        kappa = kappa[home]
        if self.has_slopes:
            slopes = declare("slope_kappa", inputs.priors["slope_kappa"], "covariate")
            slopes.tag.is_scale = True
            kappa *= pt.exp(_own_covariates(design)[first] @ slopes)[person]
        sizes = PositiveGamma(
            "own_sizes_z", kappa * expected, kappa, default_transform=transform, shape=len(person)
        )
        standardised(sizes).tag.subject = design.subject_index[first][person]
        beta = pt.full(urns.items.shape, ABSENT)[person, slot].set(pt.log(sizes))
        own = partial(likelihood.responses, beta=beta, urn=urns.owner, observed=urns.lists)
        return replace(likelihood, responses=own)

    def in_urns(self, urns: Urns, draw: Mapping[str, Floats], lists: Lists) -> Urns:
        ratios = np.exp(draw["category_kappa"]) if self.joint else 1.0
        return replace(urns, kappa=(draw["kappa"][:, None] * ratios).ravel())

    def of_lists(self, draw: Mapping[str, Floats], design: Design) -> dict[str, Floats]:
        if not self.has_slopes:
            return {}
        return {KAPPA_RATIO: np.exp(_own_covariates(design) @ draw["slope_kappa"])}

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        if self.discount and len(inputs.lists) < 1.5 * len(inputs.design.own_urns[0]):
            where = " in a category" if self.joint else ""
            yield (
                f"Most people have one list{where}, so κ and α trade off: personal favourites and "
                "a tendency to repeat both make repeats. α depends on κ's prior, "
                f"{inputs.priors['kappa']}. Try others, or collect several lists from each person."
            )


def _own_covariates(design: Design) -> Floats:
    """For each list, its person's mean: one person has one vocabulary."""
    return design.by_subject(design.matrix)[design.subject_index]
