"""Clusters and switches: cues that add to the urn, and first words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy.special import logit

from .....data import Lists, SwirlError
from .....data.arrays import Floats, Integers
from .....data.lists.cues import CUES, cue_names, with_cues
from ....parameters import Parameter
from ....priors import Prior
from ....regression.design import Design
from ...inputs import Inputs
from ...options import ASSOCIATIONS, Options
from ...terms.associations import SIGMA_NETWORK, declare_associations
from ...terms.norms import ASSOCIATION_WEIGHT
from ...terms.part import Likelihood, Part, explained
from ...urns import Urns
from ..family import Family
from .distribution import ForagingList
from .onsets import check_all_timed, check_times, has_waits, time_limit
from .relations import RELATED_SHARE, CuePairs
from .urns import ForagingUrns
from .waits import Waits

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
        f"Following {cue} rather than {first}",
        per="person",
        link="log",
        more=f"a stronger tendency to follow {cue} rather than {first}",
        less=f"a weaker tendency to follow {cue} rather than {first}",
        topic=f"how much they followed {cue} rather than {first}",
        symbol=f"reliance on {cue}",
        explanation=f"Reliance on {cue} is the number of words cued by {cue} for each one cued by "
        f"{first}.",
        widths=(0.7, 0.5, 0.7, 0.4, 1.5),
    )


def weight(cue: str) -> Parameter:
    return Parameter(
        f"weight_{cue}",
        None,
        f"Clustering by {cue}",
        more=f"more clustering by {cue}",
        less=f"less clustering by {cue}",
        symbol=f"clustering by {cue}",
        topic=f"clustering by {cue}",
        explanation=f"Clustering by {cue} is the chance that the next word is cued by the last "
        "few in that way. It is that cue’s weight.",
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


class Foraging(Family):
    """`cues` says where each one's similarity came from. With several categories, `vocabularies`
    holds each one's items, and `untimed` those with no times. Norms give their `pairs`, since they
    do not hold the similarities. If people `come_again` in a category but the model has no κ, one
    factor stands in for their favourites."""

    distribution, takes_terms = ForagingList, False
    needs_language = True
    factor = "(1 + Σ_m ω_m Σ_k ρ^(k−1) K_m(word k back, i))"
    plainly = (
        "A word can also come by another route: the last words cue those that are like them. A "
        "word that came straight from the urn is a switch, and the words between two switches "
        "are a cluster. Nobody marks which is which, so each word has a probability of being a "
        "switch."
    )

    @classmethod
    def preset(cls, options: Options) -> str | None:
        return "foraging" if options.foraging else None

    @classmethod
    def check(cls, options: Options) -> None:
        if options.foraging and (options.has_cueing or options.terms):
            raise SwirlError(
                "The foraging model has cues of its own, so it cannot go with runs, network or "
                "your own terms."
            )
        limit = options.time_limit
        if not options.foraging and (options.cues or not options.times or limit is not None):
            raise SwirlError("--cues, --no-times and --time-limit need --model foraging.")
        if not set(options.cues) <= set(CUES):
            raise SwirlError(f"--cues takes some of: {', '.join(CUES)}.")
        if limit is not None and not 1 <= limit <= 3600:
            raise SwirlError("--time-limit must be from 1 to 3600 seconds.")

    @classmethod
    def prepare(cls, options: Options, lists: Lists) -> Lists:
        check_times(lists, options.times, options.time_limit)
        if options.times:
            check_all_timed(lists, options.by_group, options.within)
        return with_cues(lists, options.cues, options.language)

    @classmethod
    def features(cls, options: Options, lists: Lists, design: Design) -> dict[str, Any]:
        names, has_times = cue_names(lists, options.cues, options.language), options.times
        has_times = has_times and has_waits(lists)
        each = (lists.take(design.category_index == k) for k in range(len(design.categories)))
        timed = np.array([has_times and has_waits(own) for own in each], bool)
        return {
            "cues": {x: lists.cues[x].description if x in lists.cues else "" for x in names},
            "come_again": len(set(design.owner_index)) < len(lists),
            "has_times": has_times,
            "limit": time_limit(lists, options.time_limit) if has_times else None,
            "vocabularies": design.vocabularies,
            "untimed": np.flatnonzero(~timed).tolist(),
            "timed_tasks": len(set(design.task_of_category[timed])) if design.compares_tasks else 0,
        }

    @classmethod
    def every_term(cls, options: Options) -> list[Part]:
        # The first cue has no reliance of its own, so a second order brings that in.
        plain = replace(options, by_person=False, personal_sizes=False)
        orders = (dict.fromkeys(order, "") for order in (("scheme", *CUES), CUES))
        return [term for cues in orders for term in cls(plain, cues).terms] + [Waits(None)]

    def __init__(
        self,
        options: Options,
        cues: Mapping[str, str] | None = None,
        *,
        come_again: bool = True,
        has_times: bool = True,
        limit: float | None = None,
        vocabularies: Sequence[Integers] = (),
        untimed: Sequence[int] = (),
        timed_tasks: int = 0,
        pairs: CuePairs | None = None,
    ) -> None:
        super().__init__(options)
        cues = cues or dict.fromkeys(options.cues or ["meaning"], "")
        items, reference = options.network_items, options.prior_from
        self.lags = lags = options.lags
        has_favourites = come_again and not options.has_favourites
        self.has_network, self.linked_items = ASSOCIATIONS in cues, items
        self.is_limit_given = options.time_limit is not None
        if has_times and options.times:
            limit = limit or options.time_limit
            self.terms.append(Waits(limit, self.has_network, untimed, timed_tasks != 1))
        self.cues = [cue for cue in cues if cue != ASSOCIATIONS] or [ASSOCIATIONS]
        self.pairs = lru_cache(1)(lambda lists: pairs or self._pairs(items, vocabularies, lists))
        self.reference = reference if self.has_network else None
        first, *others = self.cues
        self.own_parameters = (CLUSTERING, *(reliance(cue, first) for cue in others))
        self.weights = [weight(cue) for cue in self.cues] if others else []
        self.derived = (*self.weights, SWITCHES, CLUSTER_SIZE)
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
            "Search was modelled as foraging (Hills et al., 2012). "
            f"Each word either continued a cluster, cued by the last {last}, or was a switch to a "
            "new one. Switches were not marked by rule: the likelihood summed over both "
            f"possibilities. Words were cued by {ways}, and only the most alike "
            f"{RELATED_SHARE:.0%} of pairs could cue each other. A list’s first word could be more "
            f"typical than the rest{liked if has_favourites else ''}. Clustering was defined as "
            "the probability that an average word is followed by a cued one, before any words are "
            "used up."
        )

    @property
    def primary(self) -> Sequence[Parameter]:
        return self.weights or [CLUSTERING]

    def implied(self, values: Mapping[str, Floats]) -> dict[str, Floats]:
        odds: list[float | Floats] = [1.0, *(values[p.name] for p in self.own_parameters[1:])]
        unit = values[CLUSTERING.name] / sum(odds)
        return {p.name: unit * own for p, own in zip(self.weights, odds, strict=False)}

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
            trust = inputs.declare(ASSOCIATION_WEIGHT) if self.reference else 0.0
            linked = self.linked_pairs(inputs.lists)
            values["association"] = declare_associations(inputs, linked, self.reference, trust)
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
        responses = partial(likelihood.responses, **own, earlier=inputs.earlier)
        return replace(likelihood, responses=responses)

    def linked_pairs(self, lists: Lists) -> Integers:
        relations = self.pairs(lists)
        return np.asarray(relations.pairs[relations.linked, :2])

    def cue_similarity(self, lists: Lists) -> Floats | None:
        cue = lists.cues.get(self.cues[0])
        return cue.among(lists.items) if cue else None

    def urns(self, draw: Mapping[str, Floats], lists: Lists, **sizes: Any) -> Urns:
        relations = self.pairs(lists)
        edges, lag_weights, words = self._shared(draw, relations, np)
        return ForagingUrns(
            **sizes,
            pairs=relations,
            neighbours=relations.neighbours,
            edges=edges,
            lag_weights=lag_weights,
            words=np.array(words, float),
            reliances=tuple(p.name for p in self.own_parameters[1:]),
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
