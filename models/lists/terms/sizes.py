"""The log sizes β of the words, and how groups differ in them."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ....data import SwirlError
from ....data.arrays import Floats, Integers
from ....data.norms.words import LEAST_KNOWN
from ....data.references import in_text
from ...backend.marks import restated, standardised
from ...backend.transforms import PartlyCentredContrasts, PartlyCentredZeroSum
from ...parameters import Parameter
from ...priors import Prior, declare
from ...regression.design import Design
from ..choice import ABSENT
from ..inputs import Inputs
from ..options import Options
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


class Sizes(Part):
    factor = "s_i"

    def __init__(self, options: Options, power: str) -> None:
        """`power` is what multiplies β in the equations."""
        self.by_word, priors = options.group_sizes, options.priors
        self.reference = reference = options.prior_from
        self.parameters, log_size = [SIGMA], f"{power}β_i"
        if self.by_word:
            self.parameters.append(SIGMA_DELTA)
            log_size += " + δ_i[group]"
            self.sentence = "Groups could also differ in the accessibility of single words."
        centre = "β0 + " if "beta0" in priors else ""
        self.equations = [
            f"s = softmax({log_size}){', in an urn for each category' if options.joint else ''}",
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

    def declare(self, inputs: Inputs, power: Any) -> tuple[Any, ...]:
        """Urns × items: the log sizes, where each group's β has this `power`, and β itself.

        The model's `sizes` are each row's shares. With several categories, each has its own
        variables over its own words, whose names end with its number.
        """
        design, lists = inputs.design, inputs.lists
        own = inputs.declare(SIGMA_DELTA) if self.by_word else None
        centre, shape = _prior_centre(inputs), (len(design.groups), len(lists.items))

        weights = [inputs.declare(p) for p in norms.SIZE_WEIGHTS] if self.reference else []

        def of_category(number: int | None, items: Integers, counts: Integers) -> list[Any]:
            suffix, absent = "" if number is None else f"_{number + 1}", inputs.absent(counts)
            whole = inputs.whole
            whole = whole if number is None else whole.take(design.category_index == number)
            if self.reference and self.reference.known_share(whole) >= LEAST_KNOWN:
                predictors = norms.size_predictors(self.reference, lists, items)
                beta = _around_reference(inputs, predictors, weights, counts, suffix)
            else:
                beta = _around_centre(inputs, centre[items], counts, suffix)
            own_shape, dims = (shape[0], len(items)), ("group", f"item{suffix}")
            if suffix:
                pm.modelcontext(None).add_coord(dims[1], [lists.items[item] for item in items])
                restated(pm.Deterministic(f"beta{suffix}", beta, dims=dims[1]))
            log_sizes = pt.broadcast_to(power[:, None] * beta + ABSENT * absent, own_shape)
            if own is not None:
                along: dict[str, Any] = {"shape": own_shape} if suffix else {"dims": dims}
                evidence = _counts_by_group(inputs, number or 0, items)
                along["default_transform"] = PartlyCentredContrasts(*evidence)
                delta = pm.ZeroSumNormal(f"group_delta{suffix}", own, n_zerosum_axes=2, **along)
                log_sizes += standardised(delta)
            pm.Deterministic(f"sizes{suffix}", pt.special.softmax(log_sizes, axis=-1), dims=dims)
            return [log_sizes, pt.broadcast_to(beta * ~absent, own_shape)]

        if not design.categories:
            return tuple(of_category(None, np.arange(shape[1]), lists.item_counts))
        logs, common = [], []
        for k, items in enumerate(design.vocabularies):
            said = lists.take(design.category_index == k, keep_vocabulary=True).item_counts
            own_logs, own_common = of_category(k, items, said[items])
            logs.append(pt.full(shape, ABSENT)[:, items].set(own_logs))
            common.append(pt.zeros(shape)[:, items].set(own_common))
        return tuple(pt.stack(x, axis=1).reshape((-1, shape[1])) for x in (logs, common))


def of_urns(name: str, draw: Mapping[str, Floats], design: Design) -> Floats:
    """`sizes` or `beta` as urns × items, with 0 for other categories' words. If there are several
    draws, their urns follow one another."""
    vocabularies = {f"_{k + 1}": items for k, items in enumerate(design.vocabularies)}
    vocabularies = vocabularies or {"": np.arange(draw["sizes"].shape[-1])}
    n_items = 1 + max(items.max() for items in vocabularies.values())
    *draws, n_groups, _ = draw[f"sizes{next(iter(vocabularies))}"].shape
    found = np.zeros((*draws, n_groups, len(vocabularies), n_items))
    for k, (suffix, items) in enumerate(vocabularies.items()):
        found[..., k, items] = draw[name + suffix].reshape(*draws, -1, len(items))
    return found.reshape(-1, n_items)


def _counts_by_group(inputs: Inputs, category: int, items: Integers) -> tuple[Floats, Floats]:
    """Groups × items: the lists that have each word, and roughly how many would with no δ."""
    lists, design = inputs.lists, inputs.design
    chosen, group = design.category_index == category, design.group_index
    first = chosen[lists.list_index] & ~lists.is_repeat
    cell = group[lists.list_index][first], lists.codes[first]
    counts, chances = np.full((2, len(design.groups), len(lists.items)), 1e-3)
    np.add.at(counts, cell, 1)
    # A word has a chance at each place in a list, until it is said.
    np.add.at(chances, group[chosen], lists.lengths[chosen, None])
    np.add.at(chances, cell, (lists.positions + 1 - lists.lengths[lists.list_index])[first])
    counts, expected = counts[:, items], chances[:, items]
    commonness = np.log(counts.sum(axis=0) / expected.sum(axis=0))
    expected = expected * np.exp(commonness)
    # Newton's steps in each group's typicality, which explains part of how its words differ.
    for _ in range(3):
        x = commonness - np.average(np.tile(commonness, (len(counts), 1)), 1, expected)[:, None]
        step = (counts * x).sum(axis=1) / ((expected * x**2).sum(axis=1) + 10)
        expected *= np.exp(x * step.clip(-0.3, 0.3)[:, None])
        for axis in (1, 0):
            expected *= counts.sum(axis, keepdims=True) / expected.sum(axis, keepdims=True)
    return counts, expected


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
