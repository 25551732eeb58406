"""Simulated studies with known parameters, for the demo, for planning and for tests."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_expit, logit, softmax

from ...data import Lists, read_lists
from ...data.arrays import Floats, Integers
from ..parameters import LINKS, Parameter
from . import lengths as list_lengths
from .choice import PRESENT
from .families.cued.family import CuedUrns
from .families.cued.relations import Relations
from .families.urn.family import PlainUrns
from .options import Options
from .speakers import Speakers
from .terms.own import OwnTerms, Term
from .terms.typicality import SPREAD
from .urns import Urns

LAG_WEIGHTS = (1.0, 0.3)
SCORE = "score"


@dataclass(frozen=True)
class SimulatedGroup:
    """The median person's λ and α, and their change on the log and logit scales at each visit."""

    people: int
    lam: float
    alpha: float
    change_lambda: float = 0.0
    change_alpha: float = 0.0
    kappa: float | None = None
    eta: float = 0.0
    dispersion: float | None = None
    # The parameters of a family or of a user's terms, by name.
    own: Mapping[str, float] = field(default_factory=dict, hash=False)
    # If its people have a `score`, from Normal(0, 1): its slopes in log lambda, logit alpha and
    # log kappa, by those names.
    slopes: Mapping[str, float] | None = field(default=None, hash=False)


@dataclass(frozen=True)
class Population:
    """Groups from which new people can be drawn. `urns` has a row for each group.

    `own_taus` are the SDs between people in the family's `own_parameters` and in those of a user's
    `terms`. Everyone has a list in each of the `categories`, which have the same sizes. With a
    `limit`, lists end at so many seconds.
    """

    groups: Mapping[str, SimulatedGroup]
    urns: Urns
    items: tuple[str, ...]
    tau_lambda: float
    tau_alpha: float
    terms: Sequence[Term] = ()
    own_taus: Mapping[str, float] = field(default_factory=dict)
    tau_eta: float = 0.0
    tau_spread: float = 0.0
    categories: int = 1
    own_parameters: Sequence[Parameter] = ()
    limit: float | None = None

    def value(self, name: str, group: str) -> float:
        """A parameter in this group, by its name in a fit. NaN if there is none."""
        own = self.groups[group]
        if name.endswith("lambda") and self.limit:
            return np.nan  # The waits decide the lengths.
        values = {"lambda": own.lam, "tau_lambda": self.tau_lambda, "tau_alpha": self.tau_alpha}
        values |= {f"tau_{name}": tau for name, tau in self.own_taus.items()}
        if own.slopes is not None:
            values |= {f"slope_{key}": own.slopes.get(key, 0.0) for key in ("lambda", "alpha")}
        values |= {"tau_spread": self.tau_spread, "tau_eta": self.tau_eta}
        # Only its differences between groups mean anything.
        values[SPREAD.name] = (self.urns.spread - self.urns.spread.mean())[self._row(group)]
        value = (vars(own) | values | dict(own.own)).get(name)
        return np.nan if value is None else float(value)

    def _row(self, group: str) -> int:
        return list(self.groups).index(group)

    def repeats_at(self, length: int, group: str) -> float:
        """The median person's expected repeats in a list of this length, by simulation."""
        own = self.groups[group]
        values = {"alpha": own.alpha, "kappa": own.kappa or np.inf, "eta": own.eta, **own.own}
        who = Speakers(np.array([self._row(group)]), np.zeros(1, np.int64), values)
        found = self._urns().expected(np.random.default_rng(0), who, np.ones((1, 2)), length, 4000)
        return found["repeats_at_length"].item()

    def _urns(self) -> Urns:
        terms = OwnTerms(Options(terms=self.terms))
        return replace(self.urns, own=terms.over(self.items) if self.terms else None)

    def are_alike(self, a: str, b: str) -> bool:
        first, second = (replace(self.groups[name], people=0) for name in (a, b))
        shares = self.urns.shares[[self._row(a), self._row(b)]]
        return first == second and np.array_equal(*shares)

    def study(
        self,
        rng: np.random.Generator,
        visits: Sequence[str],
        slope_lambda: float = 0.0,
        slope_alpha: float = 0.0,
    ) -> tuple[Lists, pd.DataFrame]:
        """A list from each person at each visit, and the true λ and α behind each."""
        rows: list[tuple[object, ...]] = []
        several, numbers = self.categories > 1, itertools.count(1)
        categories = [f"category {k + 1}" if several else None for k in range(self.categories)]
        for urn, (name, group) in enumerate(self.groups.items()):
            for _ in range(group.people):
                subject, age = f"S{next(numbers):03}", round(rng.normal(60, 10))
                log_lambda = np.log(group.lam) + slope_lambda * (age - 60)
                log_lambda += rng.normal(0, self.tau_lambda)
                logit_alpha = logit(group.alpha) + slope_alpha * (age - 60)
                logit_alpha += rng.normal(0, self.tau_alpha)
                score, slopes = np.nan, group.slopes or {}
                if group.slopes is not None:
                    score = round(rng.normal(), 2)
                    log_lambda += slopes.get("lambda", 0) * score
                    logit_alpha += slopes.get("alpha", 0) * score
                for (step, visit), category in itertools.product(enumerate(visits), categories):
                    lam = np.exp(log_lambda + step * group.change_lambda)
                    gamma = log_expit(logit_alpha + step * group.change_alpha)
                    own = subject, name, age, score, visit, category
                    rows.append((*own, urn, lam, np.exp(gamma)))
        columns = ["subject", "group", "age", SCORE, "visit", "category", "urn", "lambda", "alpha"]
        truth = pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all")
        urns = np.array(truth.pop("urn"))
        dispersion = _of_groups(self.groups, "dispersion")
        spread = None if dispersion is None else dispersion[urns]
        lengths = list_lengths.draw(rng, truth["lambda"].to_numpy(), spread)
        who = pd.factorize(truth["subject"])[0]
        values: dict[str, Any] = {"alpha": truth["alpha"].to_numpy()}
        for p in (*(p for term in self.terms for p in term.parameters), *self.own_parameters):
            usual = np.array([group.own[p.name] for group in self.groups.values()])[urns]
            departure = rng.normal(0, self.own_taus.get(p.name, 0.0), who.max() + 1)[who]
            truth[p.name] = values[p.name] = LINKS[p.link].back(
                LINKS[p.link].forward(usual) + departure
            )
        values |= self._own_words(truth, urns, who, rng) | {"limit": self.limit or np.inf}
        truth = truth.assign(**{n: values[n] for n in (SPREAD.name, "eta") if n in values})
        owner = who * self.categories + np.arange(len(who)) % self.categories
        drawn, onsets = self._urns().draw(rng, lengths, Speakers(urns, owner, values))
        if SPREAD.name in truth:
            truth[SPREAD.name] -= self.urns.spread.mean()
        truth = truth.drop(columns=["lambda"] if np.isnan(self.value("lambda", name)) else [])

        columns = ["subject", "group", "age", SCORE, "category"]
        about = truth.filter([*columns, "visit"] if len(visits) > 1 else columns)
        words = np.array(self.items)
        said = pd.Series([list(words[row[row >= 0]]) for row in drawn])
        lists = read_lists(
            about.assign(simulated="yes", item=said).explode("item"), as_written=True
        )
        return replace(lists, times=None if onsets is None else onsets[drawn >= 0]), truth

    def _own_words(
        self, truth: pd.DataFrame, urns: Integers, who: Integers, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Each list's typicality, η and κ, as far as they play a part."""
        found, groups = {}, list(self.groups.values())
        if self.tau_spread:
            departures = rng.normal(0, self.tau_spread, who.max() + 1)
            found[SPREAD.name] = self.urns.spread[urns] + departures[who]
        if isinstance(self.urns, CuedUrns):
            found["eta"] = np.array([group.eta for group in groups], float)[urns]
            found["eta"] += rng.normal(0, self.tau_eta, who.max() + 1)[who] if self.tau_eta else 0
        if (kappa := _of_groups(self.groups, "kappa")) is not None:
            slopes = np.array([(group.slopes or {}).get("kappa", 0) for group in groups])[urns]
            scores = truth[SCORE].fillna(0).to_numpy() if SCORE in truth else 0
            found["kappa"] = kappa[urns] * np.exp(scores * slopes)
        return found


def simulate_study(
    groups: Mapping[str, SimulatedGroup],
    beta: ArrayLike,
    *,
    seed: int,
    items: Sequence[str] | None = None,
    visits: Sequence[str] = ("1",),
    tau_lambda: float = 0.15,
    tau_alpha: float = 0.7,
    slope_lambda: float = 0.0,
    slope_alpha: float = 0.0,
    similarity: Floats | None = None,
    network: Floats | None = None,
    lag_weights: Sequence[float] = LAG_WEIGHTS,
    terms: Sequence[Term] = (),
) -> tuple[Lists, pd.DataFrame]:
    """Lists from the hierarchical model, and the true λ and α behind each.

    `beta` holds the log sizes, with a row for each group if they differ. Everyone has an `age`,
    drawn from Normal(60, 10), and the slopes are for one year of it. `similarity` and `network` are
    items × items. A `kappa` or a `dispersion` must be given for every group, or for none. Each
    group's `own` has the parameters of any `terms`.
    """
    sizes = np.array(np.broadcast_to(beta, (len(groups), np.shape(beta)[-1])), float, order="C")
    words = tuple(items or [f"item{number}" for number in range(sizes.shape[1])])
    urns = with_cues(plain_urns(sizes), similarity, network, lag_weights)
    population = Population(groups, urns, words, tau_lambda, tau_alpha, terms)
    return population.study(np.random.default_rng(seed), visits, slope_lambda, slope_alpha)


def plain_urns(beta: Floats) -> Urns:
    """With a row of log sizes for each."""
    common = np.maximum(beta, PRESENT)
    return PlainUrns(shares=softmax(beta, axis=1), common=common, spread=np.zeros(len(beta)))


def with_cues(
    urns: Urns,
    similarity: Floats | None,
    network: Floats | None,
    lag_weights: Sequence[float] = LAG_WEIGHTS,
) -> Urns:
    if similarity is None and network is None:
        return urns
    count = urns.shares.shape[1]
    pairs = np.array(np.transpose(np.triu_indices(0 if network is None else count, 1)), order="C")
    return CuedUrns(
        shares=urns.shares,
        common=urns.common,
        spread=urns.spread,
        relations=Relations(np.empty((0, count)) if similarity is None else similarity, pairs),
        lag_weights=np.array(lag_weights, float),
        edges=np.empty(0) if network is None else network[pairs[:, 0], pairs[:, 1]],
    )


def _of_groups(groups: Mapping[str, SimulatedGroup], name: str) -> Floats | None:
    values = [getattr(group, name) for group in groups.values()]
    return None if None in values else np.array(values, float)
