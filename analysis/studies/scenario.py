"""What a planned study assumes of the world: stated values, a pilot fit, or both."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...data import SwirlError, limits
from ...data.arrays import Floats
from ...data.errors import some
from ...data.lists.similarity import Similarity, read_similarity
from ...data.spelling import Spelling
from ...inference.result import ListFit
from ...models import Swirl, Term
from ...models.lists.families.cued.family import Cued
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.swirl import changed, structure
from ...models.lists.urns import Urns
from ..lists.reference_group import choose_reference
from .foraging_truth import OF_WAITS, OF_WORDS, usual_urns

# Near what healthy adults give for animals in a minute. With this spread, 61 people say about 285
# of the 700 words.
USUAL: dict[str, Any] = {"length": 21.0, "alpha": 0.03, "tau_lambda": 0.15, "tau_alpha": 1.3}
USUAL |= {"vocabulary": 700, "sigma": 2.0, "kappa": 150.0, "tau_spread": 0.2}
FORAGING = ("clustering", "speed", "switch_cost")
SLOPES = ("slope_lambda", "slope_alpha", "slope_kappa")
BY_GROUP = ("length", "alpha", "spread", "kappa", "eta", *SLOPES, *FORAGING)
# The open interval in which each value must lie.
RANGES: dict[str, tuple[float, float]] = {
    "length": (0, 500),
    "alpha": (0, 1 + 1e-9),
    "spread": (0, 10),
    "kappa": (0, np.inf),
}
RANGES |= {"eta": (-50, 50), "vocabulary": (2, limits.ITEMS + 1)}
RANGES |= dict.fromkeys(["tau_lambda", "tau_alpha", "sigma", "sigma_network"], (-1e-9, 10))
RANGES |= dict.fromkeys(["tau_eta", "tau_spread"], (-1e-9, 10)) | dict.fromkeys(SLOPES, (-5, 5))
RANGES |= {"categories": (0, 11)}
RANGES |= {"clustering": (0, 1), "speed": (0, 120), "switch_cost": (0, 20), "time_limit": (1, 3600)}
RANGES |= dict.fromkeys(["tau_clustering", "tau_speed"], (-1e-9, 10))
VECTOR_LENGTH = 8


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The truth behind simulated studies. A stated value replaces the `pilot` fit's.

    Values of the median person take one number, or one for each group with the reference first.

    length         the median person's words per list, λ
    alpha          the median person's α
    spread         multiplies the log sizes: above 1, a group keeps more to the common words
    kappa          the smaller it is, the more people keep to favourite words of their own
    eta            how far words cue similar ones, with random vectors unless the pilot has some
    tau_lambda     the SD between people in log λ
    tau_alpha      the SD between people in logit α
    tau_eta        the SD between people in η
    tau_spread     the SD between people in the log of the spread
    slope_lambda   gives people a `score` with an SD of 1, and this slope in log λ
    slope_alpha    its slope in logit α
    slope_kappa    its slope in log κ
    patients_only  the reference group has no score
    categories     how many each person lists, for a joint fit
    clustering     the median person's, for lists from the foraging model
    speed          their words a minute within a cluster. Times then decide the lists' lengths
    switch_cost    the factor by which a switch lengthens a wait
    tau_clustering the SD between people in logit clustering
    tau_speed      the SD between people in log speed
    time_limit     the seconds that people have
    vocabulary     the words that could be said
    sigma          the SD of their log sizes, which each study draws afresh
    sigma_network  the SD of associations between words, which each study draws afresh
    terms          your own `Term`s; by default the pilot's, or else those of the model fitted
    values         their parameters by name: one number, or one for each group. `tau_NAME` is the
                   SD between people. Unless it or the pilot gives one, each study draws a parameter
                   from its prior
    """

    pilot: ListFit | None = None
    reference: str | None = None
    length: float | Sequence[float] | None = None
    alpha: float | Sequence[float] | None = None
    spread: float | Sequence[float] | None = None
    kappa: float | Sequence[float] | None = None
    eta: float | Sequence[float] | None = None
    tau_lambda: float | None = None
    tau_alpha: float | None = None
    tau_eta: float | None = None
    tau_spread: float | None = None
    slope_lambda: float | Sequence[float] | None = None
    slope_alpha: float | Sequence[float] | None = None
    slope_kappa: float | Sequence[float] | None = None
    patients_only: bool = False
    categories: int | None = None
    clustering: float | Sequence[float] | None = None
    speed: float | Sequence[float] | None = None
    switch_cost: float | Sequence[float] | None = None
    tau_clustering: float | None = None
    tau_speed: float | None = None
    time_limit: float | None = None
    vocabulary: int | None = None
    sigma: float | None = None
    sigma_network: float | None = None
    terms: Sequence[Term] = field(default=(), hash=False)
    values: Mapping[str, float | Sequence[float]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.pilot is not None and not isinstance(self.pilot.model, Swirl):
            raise SwirlError("The pilot must be a fit of lists. For answers, see choices simulate.")
        if (fitted := self.pilot and structure(self.pilot.model)) and fitted.predictor.categories:
            raise SwirlError("The pilot must be a fit of one category, without --joint.")
        for name, value in self.stated.items():
            (least, most), option = RANGES[name], f"--{name.replace('_', '-')}"
            if not all(least < one < most for one in np.atleast_1d(value)):
                raise SwirlError(f"{option} must lie between {round(least)} and {most:.7g}.")
            if self.pilot is not None and name in ("vocabulary", "sigma"):
                raise SwirlError(f"A pilot brings its own words and sizes. Leave out {option}.")
        model = self.pilot.model if self.pilot else Swirl()
        object.__setattr__(self, "terms", Swirl(terms=self.terms or model.terms).terms)
        if self.slope_kappa is not None and fitted and not (self.kappa or fitted.favourites):
            raise SwirlError("--slope-kappa needs favourite words. Give --kappa too.")
        if self.tau_eta is not None and not self.has_cueing:
            raise SwirlError("--tau-eta needs words that cue similar ones. Give --eta too.")
        if self._forages and (self.has_cueing or self.terms):
            raise SwirlError("Foraging cannot go with --eta, a network or your own terms.")
        if self._is_timed and (self.length is not None or self.slope_lambda is not None):
            raise SwirlError("With times, a list's length follows from its waits. State --speed.")
        if self.pilot and (
            missing := self._of_foraging.keys()
            & self.stated.keys() - {"time_limit", *self.pilot.posterior}
        ):
            raise SwirlError(
                f"The pilot has no {some(sorted(missing))}. Fit it with --model foraging."
            )
        if (self.has_cueing or self._forages) and not self.pilot:
            limits.check("--vocabulary", len(self.items), limits.RELATED_ITEMS, "items to relate")

    @property
    def stated(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: values[name] for name in RANGES if values[name] is not None}

    def _pilot_has(self, family: type) -> bool:
        return bool(self.pilot and structure(self.pilot.model).term(family))

    @property
    def _forages(self) -> bool:
        return bool(self.stated.keys() & (OF_WORDS | OF_WAITS).keys()) or self._pilot_has(Foraging)

    @property
    def _is_timed(self) -> bool:
        has_speed = self.pilot is not None and "speed" in self.pilot.posterior
        is_stated = bool(self.stated.keys() & OF_WAITS.keys())
        return is_stated or (has_speed and self._pilot_has(Foraging))

    @property
    def _of_foraging(self) -> dict[str, float]:
        """The usual values of those that apply."""
        return (OF_WORDS if self._forages else {}) | (OF_WAITS if self._is_timed else {})

    @cached_property
    def similarities(self) -> Floats:
        return self.similarity.among(self.items)

    @cached_property
    def _foraging_urns(self) -> Urns:
        return usual_urns(self.similarities, self._is_timed)

    @property
    def has_score(self) -> bool:
        return self.patients_only or any(name in self.stated for name in SLOPES)

    @property
    def has_cueing(self) -> bool:
        return self.eta is not None or self.sigma_network is not None or self._pilot_has(Cued)

    @cached_property
    def items(self) -> tuple[str, ...]:
        count = self.vocabulary or USUAL["vocabulary"]
        return self.pilot.data.items if self.pilot else tuple(f"item{k}" for k in range(count))

    @cached_property
    def similarity(self) -> Similarity:
        """The pilot's, or one from simulated vectors."""
        own: Similarity | None = self.pilot.data.similarity if self.pilot else None
        if own is not None and own.table is not None:
            return own
        points = np.random.default_rng(0).normal(size=(len(self.items), VECTOR_LENGTH))
        vectors = dict(zip(self.items, points, strict=True))
        return read_similarity(vectors, self.items, None, Spelling(plurals=False))

    @cached_property
    def _pilot_order(self) -> list[int]:
        """The pilot's groups, the reference first."""
        if self.pilot is None:
            return [0]
        design = self.pilot.model.design(self.pilot.data)
        first = choose_reference(design, self.reference)
        return [first, *(g for g in range(len(design.groups)) if g != first)]

    def groups(self, least: int = 1) -> tuple[str, ...]:
        """The pilot's, or as many as the stated values need. The first is the reference."""
        counts = {np.size(self.stated.get(name, 0)) for name in BY_GROUP} | {len(self._pilot_order)}
        counts |= set(map(np.size, self.values.values()))
        counts = counts - {1} or {least}
        if len(counts) > 1:
            raise SwirlError(
                f"These values are for {' and for '.join(map(str, sorted(counts)))} groups. Give "
                "each option one number, or one for every group."
            )
        if len(self._pilot_order) > 1 and self.pilot:
            return tuple(
                self.pilot.model.design(self.pilot.data).groups[g] for g in self._pilot_order
            )
        (count,) = counts
        return (
            ("control", "patient") if count == 2 else tuple(f"group {k + 1}" for k in range(count))
        )

    def model(self, model: Swirl | str | None) -> Swirl:
        """By default the pilot's without its predictors, or what `analyze` fits."""
        if model is not None:
            return Swirl.preset(model) if isinstance(model, str) else model
        if self.pilot is None or not structure(self.pilot.model).predictor.by_person:
            return Swirl.preset("foraging" if self._forages else "hierarchical", terms=self.terms)
        plain = changed(
            self.pilot.model,
            covariates=(),
            formula="",
            categorical=(),
            within=None,
            alike=(),
            terms=self.terms,
        )
        # Simulated lists have no corpus counts.
        dropped = ("beta0", "tau1") if "beta0" in plain.priors else ()
        return replace(plain, priors={k: v for k, v in plain.priors.items() if k not in dropped})

    def cautions(self) -> Iterator[str]:
        if self.pilot is None:
            return
        if self.pilot.is_point:
            yield "The pilot is a point estimate, so its uncertainty is left out. Fit it by NUTS."
        elif not self.pilot.diagnostics.ok:
            yield f"The pilot fit failed its checks. {self.pilot.diagnostics.problems[0]}"
        predictor = structure(self.pilot.model).predictor
        if predictor.covariates or predictor.within:
            yield (
                "The pilot's covariates, visits and conditions are not simulated: everyone is at "
                "their mean."
            )
        if self.pilot.model.takes_people_as_alike:
            yield (
                "The pilot takes people to be alike in their words, and so do these studies, which "
                "overstates their power. Fit it again."
            )
        if "tau_kappa" in self.pilot.posterior:
            yield "The pilot's differences between people in κ are not simulated."
        if predictor.correlated:
            yield "The pilot's correlations between people's parameters are not simulated."
        if not predictor.by_person and self.tau_lambda is None:
            yield "The pilot's model has no differences between people, nor do these studies."


def suited(scenario: Scenario, model: Swirl) -> tuple[Scenario, Swirl]:
    """The scenario with a truth for the model's own terms, and the model with its time limit."""
    scenario = replace(scenario, terms=scenario.terms or model.terms)
    if not structure(model).term(Foraging):
        return scenario, model
    if not (scenario.pilot or scenario._forages or scenario.has_cueing):
        scenario = replace(scenario, clustering=OF_WORDS["clustering"])
    if scenario._is_timed and (scenario.time_limit or not scenario.pilot):
        model = replace(model, time_limit=scenario.time_limit or OF_WAITS["time_limit"])
    return scenario, model


def usual_values(scenario: Scenario) -> dict[str, Any]:
    """The values that a scenario with no pilot takes where it states none."""
    unused = ("length", "tau_lambda") if scenario._is_timed else ()
    return {name: x for name, x in USUAL.items() if name not in unused} | scenario._of_foraging
