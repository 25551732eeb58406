"""The probability of people whom a fit has not seen, with their own parameters integrated out."""

from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy.special import logsumexp, ndtri, softmax

from ....data.arrays import Floats
from ...draws import Draw, as_arrays, each_draw
from ...parameters import LINKS, Parameter
from ...regression.design import Design
from .. import lengths
from ..families.foraging.urns import ForagingUrns
from ..speakers import Speakers
from ..terms.lengths import LAMBDA
from .new_words import Newcomers
from .predict import LONGEST_MEAN_LENGTH, Predictions

# A person's departures, in SDs. Lengths are cheap, so get more nodes than the words do.
LENGTH_NODES, WORD_NODES = np.linspace(-8, 8, 161), np.linspace(-5, 5, 41)
# Where the words depend on several of a person's parameters, points are spread over them. Their
# error averages out over the draws, which share so many.
ALL_POINTS, LEAST_POINTS, MOST_POINTS = 16_000, 32, 2048
# With visits or conditions, each node of a grid is tried with so many draws of the own changes.
OWN_CHANGES = 8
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
    # The departures that vary, in SDs.
    standard: dict[str, Floats]


def evidence(
    fitted: Predictions,
    draws: xr.Dataset,
    people: Newcomers,
    rng: np.random.Generator,
) -> Evidence:
    """As members of the groups that their design has them in."""
    design, counts = people.design, (people.padded >= 0).sum(axis=1)
    parameters, predictor = fitted.model.parameters("person"), fitted.model.predictor
    points = int(np.clip(ALL_POINTS // draws.sizes["draw"], LEAST_POINTS, MOST_POINTS))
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
        log_words = _of_words(fitted, people, draw, others)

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
    spaced, found = slice(None, None, -(-draws.sizes["draw"] // SWITCH_DRAWS)), []
    for draw in each_draw(draws.isel(draw=spaced)):
        urns, who = people.urns(fitted, draw), fitted.speakers(draw, people.design, own)
        assert isinstance(urns, ForagingUrns)
        found.append(urns.switches(people.padded, who, people.waits))
    return np.asarray(np.mean(found, axis=0))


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


def _of_words(fitted: Predictions, people: Newcomers, draw: Draw, nodes: _Nodes) -> Floats:
    """Nodes × people: the log probability of their words, given their lengths."""
    design, count = people.design, len(nodes.weights)
    rows = np.tile(np.arange(len(people.padded)), count)
    who = fitted.speakers(draw, design, {}).take(rows)
    own = {
        p.name: LINKS[p.link].back(nodes.values[p.name]).ravel()
        for p in fitted.model.parameters("person")[1:]
    }
    owner = who.owner + (who.owner.max() + 1) * (np.arange(len(rows)) // len(people.padded))
    who = Speakers(who.urn, owner, {**who.values, **own})
    waits = None if people.waits is None else people.waits[rows]
    log_p = people.urns(fitted, draw).log_probability(people.padded[rows], who, waits)
    return design.total(log_p.reshape(count, -1))


def _nodes(
    fitted: Predictions,
    parameters: list[Parameter],
    grid: Floats,
    draw: Draw,
    design: Design,
    rng: np.random.Generator,
    points: int = 0,
) -> _Nodes:
    predictor = fitted.model.predictor
    own = [p for p in parameters if predictor.parts(p).departure]
    z, weights = np.zeros((1, len(own))), np.ones(1)
    if len(own) == 1:
        # Shifting the grid from draw to draw keeps its steps out of the intervals.
        z = (grid + (rng.random() - 0.5) * np.ptp(grid) / (len(grid) - 1))[:, None]
        z = np.repeat(z, OWN_CHANGES if design.levels else 1, axis=0)
        weights = np.exp(-(z[:, 0] ** 2) / 2)
    elif own:
        # More widely than people are spread, since some lists can only be of unusual people.
        widening = 1 + 1.5 / len(own)
        standard = ndtri(_even_points(points, len(own), rng))
        weights = np.exp((1 - widening**2) * (standard**2).sum(axis=1) / 2)
        root = np.linalg.cholesky(predictor.correlations([p.name for p in own], draw))
        z = widening * standard @ root.T
    departures, values = {p.name: np.zeros(len(z)) for p in parameters}, {}
    departures |= {p.name: draw[f"tau_{p.name}"] * x for p, x in zip(own, z.T, strict=True)}
    for p in parameters:
        everyone, changes = np.repeat(departures[p.name][:, None], len(design.subjects), 1), None
        if design.levels and predictor.parts(p).own_change:
            # The same for everyone, so that nobody's result depends on who else is scored.
            shape = len(z), 1, len(design.levels)
            changes = _own_changes(rng, shape, draw[f"tau_change_{p.name}"])
            changes = np.repeat(changes, len(design.subjects), axis=1)
        values[p.name] = predictor.of_lists(p, draw, design, everyone, changes)
    standard_of = dict(zip((p.name for p in own), z.T, strict=True))
    return _Nodes(departures, values, weights / weights.sum(), standard_of)


def _even_points(count: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """A lattice in the unit cube from a random start, by powers of the generalised golden ratio.

    SciPy's `qmc` would double the time that `score` takes for one person.
    """
    ratio, coprime = 2.0, np.flatnonzero(np.gcd(np.arange(count), count) == 1)
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / dimensions)
    wanted = np.append(1, count * ratio ** -np.arange(1.0, dimensions))
    steps = coprime[np.abs(coprime - wanted[:, None]).argmin(axis=1)] / count
    return np.asarray((rng.random(dimensions) + np.arange(count)[:, None] * steps) % 1)


def _own_changes(rng: np.random.Generator, shape: tuple[int, ...], tau: Floats) -> Floats:
    """Changes that sum to zero over the levels, on the last axis. `tau` is a difference's SD."""
    changes = rng.standard_normal(shape)
    return np.asarray((changes - changes.mean(axis=-1, keepdims=True)) * (tau / np.sqrt(2)))


def _joint_prior(fitted: Predictions, draw: Draw, rates: _Nodes, others: _Nodes) -> Floats:
    """The prior of each pair of a node for λ and one for the other parameters."""
    predictor = fitted.model.predictor
    if LAMBDA.name not in predictor.correlated or not others.standard:
        return np.outer(rates.weights, others.weights)
    among = predictor.correlations([LAMBDA.name, *others.standard], draw)
    slopes = np.linalg.solve(among[1:, 1:], among[0, 1:])
    gaps = rates.standard[LAMBDA.name][:, None] - slopes @ list(others.standard.values())
    return np.asarray(
        softmax(-(gaps**2) / (2 - 2 * slopes @ among[0, 1:]), axis=0) * others.weights
    )


def _log_product(weights: Floats, logs: Floats) -> Floats:
    """log(weights @ exp(logs))."""
    largest = np.maximum(logs.max(axis=0), -1e300)
    with np.errstate(divide="ignore"):
        return np.asarray(largest + np.log(weights @ np.exp(logs - largest)))
