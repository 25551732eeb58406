"""The last few responses cue similar items (runs), or their associates in a learned network."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from .....data import Lists, SwirlError, limits
from .....data.arrays import Floats, Integers
from ....backend.marks import restated
from ....parameters import Parameter
from ....priors import Prior, declare
from ....regression.design import Design
from ...inputs import Inputs
from ...options import Options
from ...speakers import Speakers
from ...terms.associations import SIGMA_NETWORK, declare_associations
from ...terms.norms import ASSOCIATION_WEIGHT
from ...terms.part import Likelihood, as_chosen
from ...urns import Urns
from ..family import Family
from .distribution import RunsList, RunsListRV
from .relations import Relations

ETA = Parameter(
    "eta",
    Prior("Normal", 0, 5),
    "Cueing of similar words (η)",
    more="stronger cueing of similar words",
    less="weaker cueing of similar words",
    symbol="η",
    topic="how far words cue similar ones",
    meaning="each group's cueing of similar words, η",
    widths=(2, 1, 1, 1, 0),
    effect=1.0,
)
DECAY = Parameter(
    "decay",
    Prior("HalfNormal", 0.5),
    "Share of its cueing that a word keeps a step later (ρ)",
    per="sample",
    meaning="the share of its cueing that a word keeps a step later, ρ",
)
SIGMA_STRENGTH = Parameter(
    "sigma_strength",
    0.3,
    per="sample",
    meaning="the SD of the groups' log strength of the network",
    is_scale=True,
)
STRENGTH = Parameter(
    "strength",
    None,
    "Strength of the network",
    per="person",
    link="log",
    more="more use of the network",
    less="less use of the network",
    symbol="network strength",
    topic="the use of the network",
    explanation="Network strength is how much someone follows the learned associations between "
    "words. It is 1 for the average group.",
    widths=(0.3, 0.2, 0.3, 0.2, 0),
    is_relative=True,
)


@dataclass(frozen=True, kw_only=True)
class CuedUrns(Urns):
    """Each list's values may hold its `eta` and `strength`."""

    variable = RunsListRV

    relations: Relations
    lag_weights: Floats
    edges: Floats

    def with_new_words(self, new: Floats) -> Self:
        larger = super().with_new_words(new)
        return replace(larger, relations=self.relations.with_new_words(new.shape[1]))

    def arguments(self, who: Speakers, earlier: Integers, waits: Any = None) -> tuple[Any, ...]:
        own = who.each(ETA.name, 0.0), who.each(STRENGTH.name, 1.0), self.relations.pairs
        shared = self.relations.similarity, self.lag_weights, self.edges
        return *super().arguments(who, earlier), *own, *shared


class Cued(Family):
    """`similarity` says what it is, if the lists have one."""

    distribution, needs_people = RunsList, True
    plainly = "After each word, the balls of related words swell for a step or two."

    @classmethod
    def preset(cls, options: Options) -> str | None:
        return "network" if options.network else "runs" if options.runs else None

    @classmethod
    def check(cls, options: Options) -> None:
        if options.joint and options.has_cueing:
            raise SwirlError(
                "A joint fit of several categories has no runs or network. Fit the categories "
                "apart for those."
            )

    @classmethod
    def prepare(cls, options: Options, lists: Lists) -> Lists:
        limits.check(lists.log.source, len(lists.items), limits.RELATED_ITEMS, "items to relate")
        lists = lists.with_similarity("minilm") if lists.similarity is None else lists
        if options.runs and not (options.prior_from or options.uses_similarity(lists)):
            raise SwirlError(
                "The model 'runs' needs to know which words are alike, though 'network' does not. "
                "Give --similarity a file, 'minilm' or 'spelling'."
            )
        return lists

    @classmethod
    def features(cls, options: Options, lists: Lists, design: Design) -> dict[str, Any]:
        known = lists.similarity if options.uses_similarity(lists) else None
        return {"similarity": known.description if known else None}

    def __init__(self, options: Options, similarity: str | None = "their similarity") -> None:
        super().__init__(options)
        network, items, lags = options.network, options.network_items, options.lags
        self.similarity, self.has_network, self.lags = similarity, network, lags
        self.reference, self.by_group = (reference := options.prior_from), options.by_group
        self.linked_items = items
        self.eta, self.strength = as_chosen(ETA, options), as_chosen(STRENGTH, options)
        is_own = options.by_person and self.strength.per == "person"
        self.has_strength = network and (self.by_group or is_own)
        self.relations = lru_cache(1)(
            partial(
                Relations.of,
                has_similarity=bool(similarity),
                linked=items if network else 0,
                reference=reference,
            )
        )
        self.parameters, cueings, ways = [], [], []
        if similarity:
            explanation = (
                f"η (eta) is how strongly the last word cues similar ones. A word that is 0.1 more "
                f"similar to it ({similarity}) becomes exp(0.1 η) times as likely."
            )
            self.parameters.append(replace(self.eta, explanation=explanation))
            cueings.append("η similarity(j, i)")
            ways.append(f"by their similarity ({similarity}), with weight η")
        if lags > 1:
            self.parameters.append(DECAY)
        if network:
            self.parameters += [SIGMA_NETWORK, *([SIGMA_STRENGTH] if self.by_group else [])]
            self.parameters += [self.strength] if self.has_strength else []
            cueings.append("network strength × A(j, i)" if self.has_strength else "A(j, i)")
            among = f" among the {items} commonest words" if items else ""
            ways.append(f"by symmetric associations{among} learned from the lists")
        centre = "0"
        if reference:
            self.parameters.append(ASSOCIATION_WEIGHT)
            centre = "norms_associations × the reference’s A(j, i)"
            cueings += [] if network else [centre]
            ways.append("by the reference sample’s associations, with a learned weight")
        self.equations = [f"M(j, i) = {' + '.join(cueings)}"]
        if network:
            self.equations.append(f"A(j, i) = A(i, j) ~ Normal({centre}, sigma_network)")
        last = "response" if lags == 1 else f"{lags} responses"
        self.sentence = (
            f"The last {last} cued other words {' and '.join(ways)}. Cueing added to a word’s log "
            "accessibility."
        )
        lagged = "M(last word, i)" if lags == 1 else f"Σ ρ^(k−1) M(word k back, i), k ≤ {lags}"
        self.factor = f"exp({lagged})"

    def extend(self, likelihood: Likelihood, inputs: Inputs) -> Likelihood:
        relations, ones = self.relations(inputs.lists), pt.ones(len(inputs.lists))
        decay = inputs.declare(DECAY) if self.lags > 1 else 1.0
        cueing = {"lag_weights": pt.stack([decay**lag for lag in range(self.lags)])}
        cueing |= {"similarity": relations.similarity, "eta": ones, "strength": ones}
        if self.similarity:
            inputs.declare(self.eta)
            cueing["eta"] = inputs.for_each_list(self.eta)
        weight = inputs.declare(ASSOCIATION_WEIGHT) if self.reference else 0.0
        edges = [weight * relations.borrowed] if len(relations.borrowed) else []
        if self.has_network:
            edges.insert(0, declare_associations(inputs, relations.learned, self.reference, weight))
        if edges:
            cueing |= {"pairs": relations.pairs, "edges": pt.concatenate(edges)}
        if self.has_strength:
            if self.by_group:
                logs = pm.ZeroSumNormal(
                    "log_strength", inputs.declare(SIGMA_STRENGTH), dims="group"
                )
                # It multiplies every association, so MAP must learn it as it does their SD.
                logs.tag.is_scale = True
            else:
                logs = declare("log_strength", 0.0, "group")
            pm.Deterministic("strength", pt.exp(restated(logs)), dims="group")
            cueing["strength"] = inputs.natural_for_each_list(self.strength)
        return replace(likelihood, responses=partial(likelihood.responses, **cueing))

    def urns(self, draw: Mapping[str, Floats], lists: Lists, **sizes: Any) -> Urns:
        relations = self.relations(lists)
        borrowed = draw.get(ASSOCIATION_WEIGHT.name, 0.0) * relations.borrowed
        return CuedUrns(
            **sizes,
            relations=relations,
            lag_weights=np.power(draw.get("decay", 1.0), np.arange(self.lags), dtype=float),
            edges=np.append(draw["association"], borrowed) if self.has_network else borrowed,
        )

    def linked_pairs(self, lists: Lists) -> Integers:
        return np.asarray(self.relations(lists).learned)
