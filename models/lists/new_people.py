"""The probability of people whom a fit has not seen, with their own parameters integrated out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import log_expit, logsumexp, ndtri, softmax

from ...data.arrays import Floats
from ..draws import Draw, as_arrays, each_draw
from ..parameters import LINKS, Parameter
from ..regression.design import Design
from . import lengths
from .foraging.urns import ForagingUrns, LaidOutLists
from .newcomers import Newcomers
from .personal import OwnUrns
from .predict import LONGEST_MEAN_LENGTH, Predictions
from .terms.lengths import LAMBDA
from .urns import KAPPA_RATIO

# A person's departures, in SDs. Lengths are cheap, so get more nodes than the words do.
LENGTH_NODES, WORD_NODES = np.linspace(-8, 8, 161), np.linspace(-5, 5, 41)
# Where the words depend on several of a person's parameters, so many points are spread over them.
POINTS = 256
# A point estimate has no draws to average their error over, so it gets so many times more.
ONE_DRAW = 8
# With visits or conditions, each node is tried with this many draws of the person's own changes.
OWN_CHANGES = 8
IMPORTANCE_SAMPLES, LEAST_SAMPLES = 512, 8
SIMULATED_PEOPLE = 10_000
SWITCH_DRAWS = 20


@dataclass(frozen=True)
class Evidence:
    """What people's lists say of them under each draw. The dictionaries go by parameter."""

    # Draws × people: log p(their lengths), and log p(their lengths and words).
    of_lengths: Floats
    of_lists: Floats
    # Draws × nodes × people: log p(their lists, and this node), and the node's link value.
    log_joint: dict[str, Floats]
    own: dict[str, Floats]

    def log_predictive(self, *, words: bool = True) -> Floats:
        """For each person, over all the draws."""
        by_draw = self.of_lists if words else self.of_lengths
        return np.asarray(logsumexp(by_draw, axis=0) - np.log(len(by_draw)))

    def of_people(self, which: slice) -> "Evidence":
        by_name = (self.log_joint, self.own)
        parts = ({name: x[..., which] for name, x in one.items()} for one in by_name)
        return Evidence(self.of_lengths[:, which], self.of_lists[:, which], *parts)


@dataclass(frozen=True)
class _Nodes:
    """At each node: some parameters' departures, each list's link values, and a weight."""

    departures: dict[str, Floats]
    values: dict[str, Floats]
    weights: Floats
    # Nodes × parameters: the departures, in SDs.
    standard: Floats


def evidence(
    fitted: Predictions,
    draws: xr.Dataset,
    people: Newcomers,
    rng: np.random.Generator,
) -> Evidence:
    """As members of the groups that their design has them in."""
    design, counts = people.design, (people.padded >= 0).sum(axis=1)
    parameters, predictor = fitted.model.parameters("person"), fitted.model.predictor
    of_words = _WordProbabilities(fitted, people, draws.sizes["draw"], rng)
    points = POINTS * (ONE_DRAW if draws.sizes["draw"] == 1 else 1)
    known = np.zeros_like(counts)
    if people.waits is not None:
        known = np.isfinite(people.waits[:, 1:]).sum(axis=(1, 2))
    has_waits = design.total(known.astype(float)) > 0
    totals, joint, own = [], [], []
    for draw in each_draw(draws):
        rates = _nodes(fitted, parameters[:1], LENGTH_NODES, draw, design, rng)
        means = np.minimum(np.exp(rates.values["lambda"]), LONGEST_MEAN_LENGTH)
        log_lengths = design.total(
            lengths.log_probability(counts, means, fitted.dispersion(draw, design))
        )
        others = _nodes(fitted, parameters[1:], WORD_NODES, draw, design, rng, points)
        log_words = of_words(draw, others)

        prior = _joint_prior(fitted, draw, rates, others)
        of_lengths = _log_product(rates.weights, log_lengths)
        # Waits have said how long the lists are, so that must not count again.
        log_lengths = log_lengths - of_lengths * has_waits
        by_rate = log_lengths + _log_product(prior, log_words)
        by_other = log_words + _log_product(prior.T, log_lengths)
        totals.append([of_lengths, _log_product(np.ones(len(prior)), by_rate)])
        joint.append([by_rate, *[by_other] * len(parameters[1:])])
        each = np.array([predictor.expected(p, draw, design) for p in parameters])
        typical = design.total(each) / np.bincount(design.subject_index)
        departures = (rates.departures | others.departures).values()
        own.append([usual + x[:, None] for usual, x in zip(typical, departures, strict=True)])
    by_name = (
        {p.name: np.array([row[k] for row in rows]) for k, p in enumerate(parameters)}
        for rows in (joint, own)
    )
    return Evidence(*np.swapaxes(totals, 0, 1), *by_name)


def evidence_in_each_group(
    fitted: Predictions, draws: xr.Dataset, people: Newcomers, rng: np.random.Generator
) -> list[Evidence]:
    found, count = evidence(fitted, draws, people.in_each_group(), rng), len(people.design.subjects)
    return [
        found.of_people(slice(g * count, (g + 1) * count)) for g in range(len(people.design.groups))
    ]


def switch_probabilities(
    fitted: Predictions, draws: xr.Dataset, people: Newcomers, own: Draw
) -> Floats:
    """Each response's probability of being a switch, given each list's `own` parameters."""
    design, laid_out, found = people.design, None, []
    for draw in each_draw(
        draws.isel(draw=slice(None, None, -(-draws.sizes["draw"] // SWITCH_DRAWS)))
    ):
        urns, values = people.urns(fitted, draw), fitted.of_terms(draw, design, own)
        assert isinstance(urns, ForagingUrns)
        laid_out = laid_out or urns.lay_out(people.padded, design.own_urns[1], people.waits)
        gamma = np.log(own.get("alpha", np.ones(len(people.padded))))
        found.append(urns.score(laid_out, gamma, design.urn_index, values)[1])
    return np.where(np.nonzero(people.padded >= 0)[1] > 0, np.mean(found, axis=0), np.nan)


def length_percentiles(
    fitted: Predictions, draws: xr.Dataset, people: Newcomers, totals: Floats, seed: int
) -> Floats:
    """Where each person's row of `totals` lies among the counts of words of their group's people
    with the same covariates and lists. Ties count as half."""
    values = as_arrays(draws)
    shape = (-(-SIMULATED_PEOPLE // draws.sizes["draw"]), *values["tau_lambda"].shape, 1)
    design, found = people.design, []
    for person in range(len(design.subjects)):
        # The same draws for everyone, so that nobody's result depends on who else is scored.
        rng, own = np.random.default_rng(seed), design.take(design.subject_index == person)
        departure, changes = values["tau_lambda"][..., None] * rng.standard_normal(shape), None
        if design.levels:
            tau = values["tau_change_lambda"][..., None, None]
            changes = _own_changes(rng, (*shape, len(design.levels)), tau)
        logs = fitted.model.predictor.of_lists(LAMBDA, values, own, departure, changes)
        rates = np.minimum(np.exp(logs), LONGEST_MEAN_LENGTH)
        others = lengths.draw(rng, rates, fitted.dispersion(values, own)).sum(axis=-1)
        found.append(50 + 50 * np.sign(totals[person] - others.reshape(-1, 1)).mean(axis=0))
    return np.array(found)


class _WordProbabilities:
    """The probability of each person's words given their lengths, at each node."""

    def __init__(self, fitted: Predictions, people: Newcomers, draws: int, rng: Any) -> None:
        self.fitted, self.people, self.rng = fitted, people, rng
        self.samples = max(LEAST_SAMPLES, IMPORTANCE_SAMPLES // draws)
        self.own_urns: OwnUrns | None = None
        self.laid_out: LaidOutLists | None = None

    def __call__(self, draw: Draw, nodes: _Nodes) -> Floats:
        people, design, urns = self.people, self.people.design, self.people.urns(self.fitted, draw)
        shape = len(nodes.weights), len(people.padded)
        gammas = log_expit(nodes.values["alpha"]) if "alpha" in nodes.values else np.zeros(shape)
        if urns.kappa is not None:
            first, owner = design.own_urns
            home, n_items = design.urn_index[first], urns.shares.shape[1]
            own = self.own_urns = self.own_urns or OwnUrns.of(people.padded, owner, n_items)
            ratio = self.fitted.of_terms(draw, design, {}).get(KAPPA_RATIO, 1.0)
            kappa = (urns.kappa[design.urn_index] * ratio)[first, None]
            shapes = kappa * own.expected(urns.shares, home)
            by_list = np.zeros(shape)
            by_list[:, first] = own.log_marginal(shapes, gammas, self.rng, self.samples)
            return design.total(by_list)
        measures = self.fitted.model.measures
        natural = {n: LINKS[measures[n].link].back(x) for n, x in nodes.values.items()}
        of_terms = self.fitted.of_terms(draw, design, natural)
        if isinstance(urns, ForagingUrns):
            said = people.padded, design.own_urns[1], people.waits
            self.laid_out = self.laid_out or urns.lay_out(*said)
            return design.total(urns.score(self.laid_out, gammas, design.urn_index, of_terms)[0])
        values = {name: np.broadcast_to(x, shape).ravel() for name, x in of_terms.items()}
        lists, urn = np.tile(people.padded, (shape[0], 1)), np.tile(design.urn_index, shape[0])
        return design.total(urns.log_probability(lists, gammas.ravel(), urn, values).reshape(shape))


def _nodes(
    fitted: Predictions,
    parameters: list[Parameter],
    grid: Floats,
    draw: Draw,
    design: Design,
    rng: np.random.Generator,
    points: int = POINTS,
) -> _Nodes:
    predictor = fitted.model.predictor
    z, weights = np.zeros((1, len(parameters))), np.ones(1)
    if predictor.by_person and len(parameters) == 1:
        # Shifting the grid from draw to draw keeps its steps out of the intervals.
        z = (grid + (rng.random() - 0.5) * np.ptp(grid) / (len(grid) - 1))[:, None]
        weights = np.exp(-(z[:, 0] ** 2) / 2)
    elif predictor.by_person and parameters:
        from scipy.stats import qmc

        z, weights = ndtri(qmc.Sobol(len(parameters), rng=rng).random(points)), np.ones(points)
        z = z @ np.linalg.cholesky(predictor.correlations([p.name for p in parameters], draw)).T
    has_own_changes = predictor.by_person and bool(design.levels and parameters)
    z, weights = (np.repeat(x, OWN_CHANGES if has_own_changes else 1, axis=0) for x in (z, weights))
    departures, values = {}, {}
    for p, standard in zip(parameters, z.T, strict=True):
        departures[p.name] = draw[f"tau_{p.name}"] * standard if predictor.by_person else standard
        everyone, changes = np.repeat(departures[p.name][:, None], len(design.subjects), 1), None
        if has_own_changes:
            # The same for everyone, so that nobody's result depends on who else is scored.
            shape = len(z), 1, len(design.levels)
            changes = _own_changes(rng, shape, draw[f"tau_change_{p.name}"])
            changes = np.repeat(changes, len(design.subjects), axis=1)
        values[p.name] = predictor.of_lists(p, draw, design, everyone, changes)
    return _Nodes(departures, values, weights / weights.sum(), z)


def _own_changes(rng: np.random.Generator, shape: tuple[int, ...], tau: Floats) -> Floats:
    """Changes that sum to zero over the levels, on the last axis. `tau` is a difference's SD."""
    changes = rng.standard_normal(shape)
    return np.asarray((changes - changes.mean(axis=-1, keepdims=True)) * (tau / np.sqrt(2)))


def _joint_prior(fitted: Predictions, draw: Draw, rates: _Nodes, others: _Nodes) -> Floats:
    """The prior of each pair of a node for λ and one for the other parameters."""
    predictor = fitted.model.predictor
    if LAMBDA.name not in predictor.correlated:
        return np.outer(rates.weights, others.weights)
    among = predictor.correlations([LAMBDA.name, *others.departures], draw)
    slopes = np.linalg.solve(among[1:, 1:], among[0, 1:])
    gaps = rates.standard - others.standard @ slopes
    return np.asarray(
        softmax(-(gaps**2) / (2 - 2 * slopes @ among[0, 1:]), axis=0) * others.weights
    )


def _log_product(weights: Floats, logs: Floats) -> Floats:
    """log(weights @ exp(logs))."""
    largest = np.maximum(logs.max(axis=0), -1e300)
    with np.errstate(divide="ignore"):
        return np.asarray(largest + np.log(weights @ np.exp(logs - largest)))
