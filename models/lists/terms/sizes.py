"""The log sizes β of the words, and how groups differ in them."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ....data import SwirlError
from ....data.arrays import Floats, Integers
from ....data.norms.words import LEAST_KNOWN, ReferenceWords
from ....data.references import in_text
from ...backend.marks import restated, standardised
from ...backend.transforms import PartlyCentredZeroSum
from ...parameters import Parameter
from ...priors import Prior, declare
from ...regression.predictor import Priors
from ..choice import ABSENT
from ..inputs import Inputs
from ..penalties import penalty_sd
from . import norms
from .part import Part

SIGMA = Parameter(
    "sigma",
    Prior("HalfNormal", 2),
    "SD of words' log accessibility",
    per="sample",
    meaning="the SD of words' log accessibility β",
)
SIGMA_DELTA = Parameter(
    "sigma_delta",
    Prior("HalfNormal", 0.5),
    "SD of groups' departures in log accessibility",
    per="sample",
    meaning="the SD of groups' departures in log accessibility δ",
)
SIGMA_SPREAD = Parameter(
    "sigma_spread",
    0.3,
    per="sample",
    meaning="the SD of the groups' typicality",
    is_scale=True,
)
SPREAD = Parameter(
    "spread",
    None,
    "Typicality of words (spread)",
    more="a more typical choice of words",
    less="a less typical choice of words",
    symbol="typicality",
    topic="how typical their words were",
    explanation="Typicality is how closely a group keeps to the words that are common in the whole "
    "sample. It is 0 for the average group, and is named “spread” in the files.",
)


class Sizes(Part):
    factor = "s_i"

    def __init__(
        self,
        by_word: bool,
        by_spread: bool,
        joint: bool,
        priors: Priors,
        reference: ReferenceWords | None = None,
    ) -> None:
        self.by_word, self.by_spread, self.reference = by_word, by_spread, reference
        self.parameters, log_size, differences = [SIGMA], "β_i", []
        if by_word:
            self.parameters.append(SIGMA_DELTA)
            log_size += " + δ_i[group]"
            differences.append("the accessibility of single words")
        if by_spread:
            self.parameters.append(SIGMA_SPREAD)
            log_size = f"exp(spread[group]) {log_size}"
            differences.append("typicality (how strongly the common words dominate)")
        if differences:
            self.sentence = f"Groups could also differ in {' and in '.join(differences)}."
        centre = "β0 + " if "beta0" in priors else ""
        self.equations = [
            f"log s_i = {log_size}{', in an urn for each category' if joint else ''}",
            f"β ~ {centre}ZeroSumNormal({'1/√(2 τ1)' if 'tau1' in priors else 'σ'})",
        ]
        if reference:
            self.parameters += norms.SIZE_WEIGHTS
            self.equations[1:] = [
                "β_i ~ Normal(norms_sizes × the reference’s log size, σ), or if it lacks the word",
                "      Normal(norms_lacking + norms_frequency × log corpus frequency, σ)",
            ]
            source = "; ".join(filter(None, [reference.public_name, in_text(reference.citation)]))
            cited = f" ({source})" if source else ""
            self.sentence += (
                " The prior on words’ log accessibility, the same for every group, came from a "
                f"reference sample{cited}. Its weight and spread were "
                "learned from these lists."
            )
            self.sentence = self.sentence.strip()

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        if self.reference:
            yield from filter(None, [self.reference.fingerprints.caution(inputs.whole)])

    def declare(self, inputs: Inputs) -> Any:
        """Log sizes, with a row for each urn. The model's `sizes` are each row's shares."""
        design, lists, spread = inputs.design, inputs.lists, 1.0
        if self.by_spread:
            logs = pm.ZeroSumNormal("spread", inputs.declare(SIGMA_SPREAD), dims="group")
            spread = pt.exp(logs)[:, None]
        own = inputs.declare(SIGMA_DELTA) if self.by_word else None
        centre, shape = _prior_centre(inputs), (len(design.groups), len(lists.items))

        weights = [inputs.declare(p) for p in norms.SIZE_WEIGHTS] if self.reference else []

        def of_category(number: int | None, items: Integers, counts: Integers) -> Any:
            """With several categories, names end with a number, and have no item labels."""
            suffix, absent = "" if number is None else f"_{number + 1}", inputs.absent(counts)
            whole = inputs.whole
            whole = whole if number is None else whole.take(design.category_index == number)
            if self.reference and self.reference.known_share(whole) >= LEAST_KNOWN:
                predictors = norms.size_predictors(self.reference, lists, items)
                beta = _around_reference(inputs, predictors, weights, counts, suffix)
            else:
                beta = _around_centre(inputs, centre[items], counts, suffix)
            log_sizes = spread * beta[None]
            if own is not None:
                along: dict[str, Any] = {"dims": ("group", "item")}
                along = {"shape": (shape[0], len(items))} if suffix else along
                delta = pm.ZeroSumNormal(f"delta{suffix}_z", n_zerosum_axes=2, **along)
                log_sizes += own * standardised(delta)
            return log_sizes + ABSENT * absent

        if not design.categories:
            log_sizes = of_category(None, np.arange(shape[1]), lists.item_counts)
            log_sizes, dims = pt.broadcast_to(log_sizes, shape), ["group", "item"]
        else:
            blocks = []
            for k, items in enumerate(design.vocabularies):
                said = lists.take(design.category_index == k, keep_vocabulary=True).item_counts
                block = of_category(k, items, said[items])
                blocks.append(pt.full(shape, ABSENT)[:, items].set(block))
            log_sizes, dims = pt.stack(blocks, axis=1), ["group", "category", "item"]
        pm.Deterministic("sizes", pt.special.softmax(log_sizes, axis=-1), dims=dims)
        return log_sizes.reshape((-1, shape[1]))


def _around_centre(inputs: Inputs, centre: Floats, counts: Integers, suffix: str) -> Any:
    tau, absent = inputs.priors.get("tau1"), inputs.absent(counts)
    along: dict[str, Any] = {"shape": len(counts)} if suffix else {"dims": "item"}
    centre = centre - centre.mean() if suffix else centre
    beta = pt.as_tensor(centre)
    if tau != math.inf:
        transform = PartlyCentredZeroSum(np.log(counts + 0.5) - centre, (counts + 0.5) * ~absent)
        sigma = declare(
            f"sigma{suffix}", inputs.priors["sigma"] if tau is None else penalty_sd(tau)
        )
        name = f"beta{suffix}_z" if suffix else "beta_offset" if centre.any() else "beta"
        own = pm.ZeroSumNormal(name, sigma, default_transform=transform, **along)
        beta = centre + (standardised(own) if suffix else restated(own))
    if not suffix and (tau == math.inf or centre.any()):
        restated(pm.Deterministic("beta", beta, dims="item"))
    return beta


def _around_reference(
    inputs: Inputs, predictors: Floats, weights: Any, counts: Integers, suffix: str
) -> Any:
    along: dict[str, Any] = {"shape": len(counts)} if suffix else {"dims": "item"}
    sigma = declare(f"sigma{suffix}", inputs.priors["sigma"])
    information = (counts + 0.5) * ~inputs.absent(counts)
    name = f"beta{suffix}_z"
    beta = norms.declare_sizes(name, predictors, weights, sigma, information, **along)
    standardised(pm.modelcontext(None)[name])
    return beta if suffix else restated(pm.Deterministic("beta", beta, dims="item"))


def _prior_centre(inputs: Inputs) -> Floats:
    """β0, centred. A word that it does not name is as rare as the rarest one that it does."""
    given, lists = inputs.priors.get("beta0"), inputs.lists
    if given == "frequencies":
        counts = lists.lexicon.frequencies or {}
        given = {word: math.log(count) for word, count in counts.items() if count > 0}
    if not isinstance(given, Mapping):
        return np.zeros(len(lists.items))
    known = lists.spelling.look_up(lists.items, given)
    if not known:
        raise SwirlError("beta0 knows none of the items. Check its words, or give --frequencies.")
    rarest = min(known.values())
    centre = np.array([known.get(item, rarest) for item in lists.items])
    return np.asarray(centre - centre.mean())
