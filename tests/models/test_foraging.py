"""The foraging model's kernel, simulator and distribution, against its equations written out."""

from itertools import product

import numpy as np
import pymc as pm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from swirlmc.models import ForagingList
from swirlmc.models.lists.families.foraging import simulate
from swirlmc.models.lists.families.foraging.kernel import with_switches
from swirlmc.models.lists.families.foraging.neighbours import Neighbours
from swirlmc.models.lists.families.foraging.onsets import wait_bounds

NAMES = "beta common gamma tilt liking odds pace edges lags words timing".split()  # noqa: SIM905


def case(seed, items=5, lists=3, cues=2, lags=2, spread=1.0, gamma=-1.5):
    rng = np.random.default_rng(seed)
    pairs = [(i, j, m) for m in range(cues) for i in range(items) for j in range(i + 1, items)]
    pairs = np.array([pair for k, pair in enumerate(pairs) if k == 0 or rng.random() < 0.6])
    values = [
        rng.normal(0, spread, (2, items)),
        rng.normal(size=(2, items)),
        gamma * rng.uniform(0.5, 1.5, lists),
        rng.normal(0, 0.3, lists),
        rng.uniform(0.01, 0.3, lists),
        np.exp(rng.normal(size=(lists, cues))),
        rng.normal(0.5, 0.3, (lists, 2)),
        np.exp(rng.normal(0, spread, len(pairs))),
        rng.dirichlet(np.ones(lags)),
        rng.uniform(0.7, 2.5, 2),
        np.array([0.3, 0.2, 0.6, 0.8, 0.5, 0.4]),
    ]
    return rng, pairs, dict(zip(NAMES, values, strict=True))


def literal(said, earlier, waits, pairs, urn, row, values):
    """A list's log probability, and each later word's probability of being a switch."""
    beta, common, gamma, tilt, liking, odds, pace, edges, lags, words, timing = values.values()
    shares, kernels = special.softmax(beta[urn]), np.zeros((odds.shape[1], *beta.shape[1:] * 2))
    kernels[pairs[:, 2], pairs[:, 0], pairs[:, 1]] = edges
    kernels += kernels.swapaxes(1, 2)
    usual = kernels @ shares @ shares
    cue = np.tensordot(np.divide(odds[row], usual, out=0 * usual, where=usual > 0), kernels, 1)
    before = np.zeros(len(shares))
    before[earlier[earlier[:, 0] >= 0, 0]] = earlier[earlier[:, 0] >= 0, 1]

    def own_sizes(power):
        logs = power * (beta[urn] + tilt[row] * common[urn])
        return special.softmax(logs) * np.where(before, words[1], 1) + before * liking[row]

    def wait(t, mean, sd):
        if waits is None:
            return 1.0
        low, high = np.exp(waits[t])
        spread = stats.lognorm(sd, scale=np.exp(mean))
        return spread.pdf(low) if low == high else spread.sf(low) - spread.sf(high)

    first, switches = own_sizes(words[0]), []
    total = np.log(first[said[0]] / first.sum() * wait(0, *timing[4:]))
    for t in range(1, len(said) + 1):
        counts = np.bincount(said[:t], minlength=len(shares))
        sizes = (own_sizes(1) + counts * liking[row]) * np.exp(gamma[row] * counts)
        cued = sizes * sum(lags[k] * cue[said[t - 1 - k]] for k in range(min(t, len(lags))))
        whole = (sizes + cued).sum()
        mean = pace[row, 0] + timing[0] * np.log((1 + t) / 10)
        mean -= timing[1] * np.log(whole / (own_sizes(1).sum() * (1 + odds[row].sum())))
        routes = sizes * wait(t, mean + pace[row, 1], timing[3]), cued * wait(t, mean, timing[2])
        by_switch, by_cue = (x[said[t]] if t < len(said) else x.sum() for x in routes)
        total += np.log((by_switch + by_cue) / whole)
        switches.append(by_switch / (by_switch + by_cue))
    return total, switches[:-1]


def neighbours(pairs):
    return Neighbours.of(np.column_stack([pairs, np.arange(len(pairs))]))


def arguments(earlier, waits, pairs, urn, values, limit=np.inf):
    own = waits if waits is not None else np.empty((len(urn), 0, 2)), np.full(len(urn), limit)
    each, shared = list(values.values())[:7], list(values.values())[7:]
    return urn, earlier, *each, *own, *neighbours(pairs), *shared


def kernel(lists, earlier, waits, pairs, urn, values, weights=None):
    weights = np.ones(len(lists)) if weights is None else weights
    *found, switches = with_switches(lists, *arguments(earlier, waits, pairs, urn, values), weights)
    return *found, switches[:, :-1][lists >= 0]


@given(
    st.integers(0, 10_000),
    st.integers(1, 3),
    st.integers(1, 2),
    st.sampled_from([(1.0, -1.5), (4.0, -0.01), (1.0, -9.0)]),
    st.booleans(),
)
def test_the_kernel_is_the_literal_form_and_its_gradient_the_slope(
    seed, lags, cues, extremes, timed
):
    rng, pairs, values = case(seed, 5, 3, cues, lags, *extremes)
    lengths, urn, weights = np.array([7, 1, 4]), np.array([0, 1, 1]), rng.normal(size=3)
    lists = np.where(np.arange(7) < lengths[:, None], rng.integers(0, 5, (3, 7)), -1)
    lists[0, :5] = rng.permutation(5)  # This list empties its urn.
    favourites = np.array([[[-1, -1], [-1, -1]], [[3, 1], [-1, -1]], [[0, 2], [2, 1]]])
    onsets = np.where(lists >= 0, rng.exponential(2, lists.shape).cumsum(axis=1), np.nan)
    onsets[0], onsets[2, 2] = onsets[0].round(), np.nan
    waits = wait_bounds(onsets, lengths, 18.0) if timed else None

    log_p, *gradients, switches = kernel(lists, favourites, waits, pairs, urn, values, weights)
    expected = [
        literal(lists[k, :n], favourites[k], waits[k] if timed else None, pairs, urn[k], k, values)
        for k, n in enumerate(lengths)
    ]
    np.testing.assert_allclose(log_p, [one[0] for one in expected], rtol=1e-6)
    later = np.delete(switches, lengths.cumsum() - lengths)
    np.testing.assert_allclose(later, np.concatenate([one[1] for one in expected]), atol=1e-7)
    for name, gradient in zip(NAMES, gradients, strict=True):
        step = 1e-5 * rng.normal(size=gradient.shape) * values[name]
        above, below = (
            kernel(lists, favourites, waits, pairs, urn, values | {name: values[name] + h})[0]
            for h in (step, -step)
        )
        slope = weights @ (above - below) / 2
        assert (gradient * step).sum() == pytest.approx(slope, rel=1e-3, abs=1e-10), name


def test_each_category_has_only_its_own_words():
    _, pairs, values = case(3, items=8, lists=3)
    values["beta"] = np.vstack([values["beta"], values["beta"][:1] * 2])
    values["common"] = np.vstack([values["common"], values["common"][:1]])
    values["beta"][[0, 2], 5:] = values["beta"][1, :3] = -1000
    lists, urn = np.array([[0, 4, 1, 0], [7, 4, 3, -1], [2, 3, -1, -1]]), np.arange(3)
    none = np.empty((3, 0, 2), int)
    log_p, *gradients, _ = kernel(lists, none, None, pairs, urn, values)

    def total(edges):
        each = (
            literal(said[said >= 0], none[k], None, pairs, k, k, values | {"edges": edges})[0]
            for k, said in enumerate(lists)
        )
        return sum(each)

    assert log_p.sum() == pytest.approx(total(values["edges"]))
    slopes = optimize.approx_fprime(values["edges"], total, 1e-7)
    np.testing.assert_allclose(gradients[NAMES.index("edges")], slopes, atol=1e-5)


def all_lists(values, pairs):
    lists = np.array(list(product(range(3), repeat=4)))
    each = {name: np.repeat(values[name], len(lists), 0) for name in NAMES[2:7]}
    favourites, urn = np.ones((len(lists), 1, 2), int), np.zeros(len(lists), int)
    return lists, np.exp(kernel(lists, favourites, None, pairs, urn, values | each)[0])


def test_probabilities_sum_to_one_and_the_distribution_draws_by_them():
    _, pairs, values = case(1, items=3, lists=1)
    lists, probabilities = all_lists(values, pairs)
    assert probabilities.sum() == pytest.approx(1)
    options = {"pairs": pairs, "edges": values["edges"], "lag_weights": values["lags"]}
    options |= {"first_power": values["words"][0], "favourite_factor": values["words"][1]}
    options |= {"odds": values["odds"], "earlier": [[1, 1]], "lengths": 4}
    options |= {
        "commonness": values["common"][0],
        "tilt": values["tilt"],
        "kappa": 1 / values["liking"],
    }
    one = ForagingList.dist(values["beta"][0], log_alpha=values["gamma"][0], **options)
    np.testing.assert_allclose(pm.logp(one, lists).eval(mode="FAST_COMPILE"), np.log(probabilities))
    many = ForagingList.dist(
        values["beta"][0], log_alpha=values["gamma"][0], size=40_000, **options
    )
    drawn = pm.draw(many, random_seed=1, mode="FAST_COMPILE")
    counts = np.bincount(drawn @ 3 ** np.arange(4)[::-1], minlength=len(lists))
    assert stats.chisquare(counts, probabilities * counts.sum()).pvalue > 0.001


def test_simulated_waits_follow_the_likelihood():
    """At the truth, the gradient of the log-likelihood has the mean zero."""
    rng, pairs, values = case(2, items=12, lists=(count := 20_000))
    favourites, urn, limit = np.ones((count, 1, 2), int), np.zeros(count, int), 15.0
    lists, notes = np.full((count, 60), -1), np.zeros((count, 60, simulate.NOTES))
    given = arguments(favourites, None, pairs, urn, values, limit)
    simulate.finish_lists(rng, lists, notes, np.full(count, 60), *given)
    lengths = (lists >= 0).sum(axis=1)
    waits = wait_bounds(np.where(lists >= 0, notes[..., simulate.ONSET], np.nan), lengths, limit)
    batches = [
        kernel(lists, favourites, waits, pairs, urn, values, 1.0 * (np.arange(count) % 25 == k))
        for k in range(25)
    ]
    slopes = np.array([np.hstack([*(each.sum(0) for each in x[3:8]), *x[9:12]]) for x in batches])
    assert stats.ttest_1samp(slopes, 0).pvalue.min() > 0.001
    assert batches[0][-1].sum() == pytest.approx(notes[..., simulate.IS_SWITCH].sum(), rel=0.01)


def test_what_times_say_of_each_wait():
    onsets = np.array([[2, 2, 3, 30, np.nan, 40], [0, 1.234, 5.1, 4.2, 6.3, 8.4]])
    found = np.exp(wait_bounds(onsets, np.array([6, 6]), 60))
    unknown = [0, np.inf]
    whole = [[1.5, 2.5], [0, 0.5], [0.5, 1.5], [27, 27], unknown, unknown, [20, np.inf]]
    fine = [unknown, [1.234, 1.234], unknown, unknown, unknown, [2.1, 2.1], [51.6, np.inf]]
    np.testing.assert_allclose(found, [whole, fine])
