"""Clusters and switches: cues that add to the urn, first words, and a person's own favourites."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy.special import logit

from ....data import Lists
from ....data.arrays import Floats, Integers
from ....data.norms.words import ReferenceWords
from ...parameters import Parameter
from ...priors import Prior
from ..foraging.distribution import ForagingList
from ..foraging.layout import earlier_words
from ..foraging.relations import RELATED_SHARE, CuePairs
from ..foraging.urns import ForagingUrns
from ..inputs import Inputs
from ..urns import Urns
from .cues import SIGMA_NETWORK, declare_associations
from .norms import ASSOCIATION_WEIGHT
from .part import Likelihood, Part, explained

ASSOCIATIONS = "associations"
SPOILT = (
    "Learned associations make nearly every word seem cued, so these are not the clusters and "
    "switches of other studies."
)
CLUSTERING = Parameter(
    "clustering",
    Prior("Normal", 0, 1.5),
    "Clustering",
    per="person",
    link="logit",
    more="a stronger tendency to cluster",
    less="a weaker tendency to cluster",
    topic="the tendency to cluster",
    explanation="Clustering is the chance that the next word is cued by the last few, and so "
    "continues a cluster. Any other word is a switch. Unlike counts of switches and cluster sizes, "
    "it does not depend on a list’s length, or on how soon related words run out.",
    widths=(0.7, 0.5, 0.7, 0.4, 0.5),
    effect=0.4,
)
SWITCHES = Parameter(
    "switches",
    None,
    "Switches per list",
    more="more switches",
    less="fewer switches",
    unit="switches per list",
    topic="the number of switches",
    decimals=1,
)
CLUSTER_SIZE = Parameter(
    "cluster_size",
    None,
    "Words per cluster",
    more="larger clusters",
    less="smaller clusters",
    unit="words per cluster",
    topic="cluster size",
)


def _of_sample(name: str, prior: Prior, label: str, symbol: str, link: Any = "log") -> Parameter:
    return explained(Parameter(name, prior, label, per="sample", link=link, symbol=symbol))


LAG_DECAY = _of_sample(
    "decay",
    Prior("Normal", -1, 1),
    "Share of its cueing that a word keeps a step later (ρ)",
    "ρ",
    "logit",
)
FIRST_WORD = _of_sample(
    "first_word",
    Prior("Normal", 0.4, 0.4),
    "Preference for common words at a list’s start (1 is none)",
    "first-word power",
)
FAVOURITES = _of_sample(
    "favourites",
    Prior("Normal", 1, 1),
    "Factor for the words of a person’s earlier lists",
    "factor for favourites",
)


def reliance(cue: str, first: str) -> Parameter:
    return Parameter(
        f"reliance_{cue}",
        Prior("Normal", -1, 1.5),
        f"Reliance on {cue}, against {first}",
        per="person",
        link="log",
        more=f"more reliance on {cue} against {first}",
        less=f"less reliance on {cue} against {first}",
        symbol=f"reliance on {cue}",
        explanation=f"Reliance on {cue} is the number of words cued by {cue} for each one cued by "
        f"{first}.",
        widths=(0.7, 0.5, 0.7, 0.4, 1.5),
    )


def shape(cue: str) -> tuple[Parameter, Parameter]:
    return (
        _of_sample(
            f"sharpness_{cue}",
            Prior("Normal", 0.5, 0.7),
            f"Preference for the closest words in {cue} (η)",
            f"η for {cue}",
        ),
        _of_sample(
            f"saturation_{cue}",
            Prior("Normal", -1, 0.7),
            f"How soon the preference for close words in {cue} levels off (a)",
            f"a for {cue}",
        ),
    )


class Foraging(Part):
    """`cues` says where each one's similarity came from. Learned associations link so many of the
    commonest `items`, or all. With several categories, `vocabularies` holds each one's items.
    Norms give their `pairs`, since they do not hold the similarities."""

    derived = (SWITCHES, CLUSTER_SIZE)
    factor = "(1 + Σ_m ω_m Σ_k ρ^(k−1) K_m(word k back, i))"
    plainly = (
        "A word can also come by another route: the last words cue those that are like them. A "
        "word that came straight from the urn is a switch, and the words between two switches "
        "are a cluster. Nobody marks which is which, so each word has a probability of being a "
        "switch."
    )

    def __init__(
        self,
        cues: Mapping[str, str],
        lags: int,
        has_favourites: bool,
        items: int | None,
        vocabularies: Sequence[Integers] = (),
        reference: ReferenceWords | None = None,
        pairs: CuePairs | None = None,
    ) -> None:
        self.lags, self.has_favourites = lags, has_favourites
        self.has_network = ASSOCIATIONS in cues
        self.cues = [cue for cue in cues if cue != ASSOCIATIONS] or [ASSOCIATIONS]
        self.pairs = lru_cache(1)(lambda lists: pairs or self._pairs(items, vocabularies, lists))
        self.reference = reference if self.has_network else None
        first, *others = self.cues
        self.own_parameters = (CLUSTERING, *(reliance(cue, first) for cue in others))
        # A scheme's related words are all equally alike.
        is_graded = {"scheme": self.has_network and first == "scheme", ASSOCIATIONS: False}
        self.shapes = [shape(cue) if is_graded.get(cue, True) else None for cue in self.cues]
        self.shared = [p for own in self.shapes for p in own or ()]
        if lags > 1:
            self.shared.append(LAG_DECAY)
        self.shared.append(FIRST_WORD)
        if has_favourites:
            self.shared.append(FAVOURITES)
        self.parameters = [*self.own_parameters, *self.shared]
        if self.has_network:
            self.parameters.append(SIGMA_NETWORK)
        if self.reference:
            self.parameters.append(ASSOCIATION_WEIGHT)

        association = " + A" if self.has_network else ""
        self.equations = [
            f"K_m = exp(η_m tanh(a_m closeness_m) / a_m{association}) for related "
            f"words, else 0, for m in {', '.join(self.cues)}",
            "Σ_m ω_m mean(K_m) Σ_k ρ^(k−1) = clustering / (1 − clustering)",
            "for the first word, s_i becomes s_i^first_word",
        ]
        if has_favourites:
            self.equations.append(
                "for a word of the person’s earlier lists, s_i becomes favourites × s_i"
            )
        last = "response" if lags == 1 else f"{lags} responses"
        ways = " and ".join(f"{cue} ({source})" if source else cue for cue, source in cues.items())
        liked = ", and a participant could favour words from their earlier lists"
        self.sentence = (
            f"Each word either continued a cluster, cued by the last {last}, or was a switch to a "
            "new one. Switches were not marked by rule: the likelihood summed over both "
            f"possibilities. Words were cued by {ways}, and only the most alike "
            f"{RELATED_SHARE:.0%} of pairs could cue each other. A list’s first word could be more "
            f"typical than the rest{liked if has_favourites else ''}. Clustering was defined as "
            "the probability that an average word is followed by a cued one, before any words are "
            "used up."
        )

    def _pairs(self, items: int | None, vocabularies: Sequence[Integers], lists: Lists) -> CuePairs:
        count = len(lists.items)
        similarities = [
            np.zeros((count, count)) if cue == ASSOCIATIONS else lists.cues[cue].among(lists.items)
            for cue in self.cues
        ]
        linked = np.argsort(-lists.item_counts, kind="stable")[: items if self.has_network else 0]
        return CuePairs.of(similarities, vocabularies or [np.arange(count)], linked)

    def extend(self, likelihood: Likelihood, inputs: Inputs) -> Likelihood:
        relations = self.pairs(inputs.lists)
        values = {p.name: inputs.declare(p) for p in self.shared}
        if self.has_network:
            weight = inputs.declare(ASSOCIATION_WEIGHT) if self.reference else 0.0
            linked = relations.pairs[relations.linked, :2]
            values["association"] = declare_associations(inputs, linked, self.reference, weight)
        inputs.declare(CLUSTERING)
        odds = pt.exp(inputs.for_each_list(CLUSTERING, _evidence(inputs)))[:, None]
        if others := self.own_parameters[1:]:
            for p in others:
                inputs.declare(p)
            logs = [pt.zeros(len(inputs.lists)), *map(inputs.for_each_list, others)]
            odds = odds * pt.special.softmax(pt.stack(logs, axis=1), axis=1)
        edges, lag_weights, (power, factor) = self._shared(values, relations, pt)
        own = {
            "pairs": relations.with_edges,
            "edges": edges,
            "odds": odds,
            "lag_weights": lag_weights,
        }
        own |= {"first_power": power, "favourite_factor": factor}
        own["favourites"] = earlier_words(inputs.responses, inputs.design.own_urns[1])
        return replace(
            likelihood, responses=partial(ForagingList, **likelihood.responses.keywords, **own)
        )

    def in_urns(self, urns: Urns, draw: Mapping[str, Floats], lists: Lists) -> Urns:
        relations = self.pairs(lists)
        edges, lag_weights, words = self._shared(draw, relations, np)
        return ForagingUrns(
            urns.shares,
            pairs=relations,
            neighbours=relations.neighbours,
            edges=edges,
            lag_weights=lag_weights,
            words=np.array(words, float),
            own_parameters=self.own_parameters,
        )

    def cautions(self, inputs: Inputs) -> Iterator[str]:
        if self.has_network:
            yield f"{SPOILT} To measure clustering, leave them out of --cues."

    def _shared(self, values: Mapping[str, Any], relations: CuePairs, math: Any) -> tuple[Any, ...]:
        """The edges, the lag weights and the words' terms, as arrays or as tensors."""
        sharpness, saturation = (
            math.stack([values[own[k].name] if own else float(k) for own in self.shapes])
            for k in (0, 1)
        )
        edges = relations.edges(sharpness, saturation, values.get("association"))
        lags = math.stack([values.get("decay", 1.0) ** lag for lag in range(self.lags)])
        return edges, lags / lags.sum(), (values["first_word"], values.get("favourites", 1.0))


def _evidence(inputs: Inputs) -> tuple[Floats, Floats]:
    """A rough estimate of each person's logit clustering, and its precision: 0.1 for each word."""
    words = inputs.by_person(np.maximum(inputs.lists.lengths - 1, 0))
    return np.full(len(words), logit(0.6)), 0.1 * words
