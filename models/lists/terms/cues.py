"""The last few responses cue similar items (runs), or their associates in a learned network."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ....data import Lists
from ....data.arrays import Floats, Integers
from ....data.norms.words import ReferenceWords
from ...backend.marks import restated
from ...backend.transforms import PartlyCentred
from ...parameters import Parameter
from ...priors import Prior
from ..inputs import Inputs
from ..relations import Relations, neighbour_counts
from ..runs_distribution import RunsList
from ..urns import Urns
from .norms import ASSOCIATION_WEIGHT
from .part import Likelihood, Part

ETA = Parameter(
    "eta",
    Prior("Normal", 0, 5),
    "Cueing of similar words (η)",
    more="stronger cueing of similar words",
    less="weaker cueing of similar words",
    symbol="η",
    topic="how far words cue similar ones",
    meaning="each group's cueing of similar words, η",
    effect=1.0,
)
DECAY = Parameter(
    "decay",
    Prior("HalfNormal", 0.5),
    "Share of its cueing that a word keeps a step later (ρ)",
    per="sample",
    meaning="the share of its cueing that a word keeps a step later, ρ",
)
SIGMA_NETWORK = Parameter(
    "sigma_network",
    Prior("HalfNormal", 1),
    "SD of the network's associations",
    per="sample",
    meaning="the SD of the network's associations",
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
    more="more use of the network",
    less="less use of the network",
    symbol="network strength",
    topic="the use of the network",
    explanation="Network strength is how much a group follows the learned associations between "
    "words. It is 1 for the average group.",
)


class Cues(Part):
    """`similarity` says what it is, if there is one. The network links so many `items`, or all."""

    plainly = "After each word, the balls of related words swell for a step or two."
    takes_people_as_alike = True

    def __init__(
        self,
        similarity: str | None,
        network: bool,
        items: int | None,
        lags: int,
        by_group: bool,
        reference: ReferenceWords | None = None,
    ) -> None:
        self.similarity, self.network, self.lags = similarity, network, lags
        self.has_strength, self.reference = network and by_group, reference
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
            self.parameters.append(replace(ETA, explanation=explanation))
            cueings.append(f"η{'[group]' if by_group else ''} similarity(j, i)")
            ways.append(f"by their similarity ({similarity}), with weight η")
        if lags > 1:
            self.parameters.append(DECAY)
        if network:
            self.parameters += (
                [SIGMA_NETWORK, SIGMA_STRENGTH, STRENGTH] if by_group else [SIGMA_NETWORK]
            )
            cueings.append("strength[group] A(j, i)" if by_group else "A(j, i)")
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
        relations = self.relations(inputs.lists)
        decay = inputs.declare(DECAY) if self.lags > 1 else 1.0
        cueing = {"lag_weights": pt.stack([decay**lag for lag in range(self.lags)])}
        if self.similarity:
            cueing |= {"similarity": relations.similarity, "eta": inputs.declare(ETA)}
        weight = inputs.declare(ASSOCIATION_WEIGHT) if self.reference else 0.0
        edges = [weight * relations.borrowed] if len(relations.borrowed) else []
        if self.network:
            edges.insert(0, declare_associations(inputs, relations.learned, self.reference, weight))
        if edges:
            cueing |= {"pairs": relations.pairs, "edges": pt.concatenate(edges)}
        if self.has_strength:
            logs = pm.ZeroSumNormal("log_strength", inputs.declare(SIGMA_STRENGTH), dims="group")
            # It multiplies every association, so MAP must learn it as it does their SD.
            logs.tag.is_scale = True
            cueing["strength"] = pm.Deterministic("strength", pt.exp(restated(logs)), dims="group")
        return replace(
            likelihood, responses=partial(RunsList, **likelihood.responses.keywords, **cueing)
        )

    def in_urns(self, urns: Urns, draw: Mapping[str, Floats], lists: Lists) -> Urns:
        ones, relations = np.ones(len(urns.shares)), self.relations(lists)
        borrowed = draw.get(ASSOCIATION_WEIGHT.name, 0.0) * relations.borrowed
        cueing = (
            draw["eta"] if self.similarity else np.zeros_like(ones),
            draw["strength"] if self.has_strength else ones,
            (draw["decay"] if self.lags > 1 else 1.0) ** np.arange(self.lags),
            np.append(draw["association"], borrowed) if self.network else borrowed,
        )
        copies = tuple(np.array(part, dtype=float) for part in cueing)
        return replace(urns, relations=relations, cueing=copies)


def declare_associations(
    inputs: Inputs, pairs: Integers, reference: ReferenceWords | None, weight: Any
) -> Any:
    """Associations centred on a reference's times their `weight`, or else on 0."""
    lists = inputs.lists
    centre = weight * reference.associations(lists.items, pairs, lists.spelling) if reference else 0
    pm.modelcontext(None).add_coord("edge", range(len(pairs)))
    seen = neighbour_counts(lists, pairs)
    by_chance = 2 * lists.item_counts[pairs].prod(axis=1) / max(1, len(lists.codes))
    estimate = np.where(seen > 0, np.log((seen + 1e-9) / (by_chance + 1e-9)), -1.0)
    transform = PartlyCentred(estimate, np.maximum(0.6 * seen, 0.5 * by_chance))
    sigma = inputs.declare(SIGMA_NETWORK)
    return pm.Normal("association", centre, sigma, default_transform=transform, dims="edge")
