"""Steps 1 to 3 of the ladder: enumeration, simulation, and the kernel against the dense form."""

import itertools
import math

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from swirlmc.models import SwirlList
from swirlmc.models.backend.fused import FusedGradient, FusedLogProbability
from swirlmc.models.lists.families.urn.dense import dense_log_probability
from swirlmc.models.lists.families.urn.kernel import log_likelihood_and_gradient
from swirlmc.models.lists.speakers import Speakers, earlier_words
from swirlmc.models.lists.study import plain_urns

PLAIN = "FAST_COMPILE"
BETA = np.log([5.0, 2.0, 1.0])


def all_lists(length):
    return np.array(list(itertools.product(range(len(BETA)), repeat=length)))


OWN_WORDS = {"commonness": [1, -2, 0.5], "tilt": 0.3, "kappa": 2.5, "earlier": [[2, 3], [-1, -1]]}


def probabilities(lists, alpha, beta=BETA, **own):
    return np.exp(
        pm.logp(SwirlList.dist(beta, alpha, lengths=lists.shape[1], **own), lists).eval(mode=PLAIN)
    )


@pytest.mark.parametrize(("alpha", "length"), [(0.3, 5), (1.0, 4), (1e-200, 6), (0.0, 3)])
@pytest.mark.parametrize("own", [{}, OWN_WORDS])
def test_all_lists_of_one_length_sum_to_one(alpha, length, own):
    with np.errstate(divide="ignore"):
        assert probabilities(all_lists(length), alpha, **own).sum() == pytest.approx(1, abs=1e-10)


def test_the_papers_two_colours():
    a, b, alpha = 3.0, 1.0, 0.25
    second_is_a = probabilities(np.array([[0, 0], [1, 0]]), alpha, np.log([a, b])).sum()
    expected = a / (a + b) * alpha * a / (alpha * a + b) + b / (a + b) * a / (a + alpha * b)
    assert second_is_a == pytest.approx(expected)


@pytest.mark.parametrize(("alpha", "mode"), [(0.4, None), (0.4, PLAIN), (0.02, PLAIN)])
@pytest.mark.parametrize("own", [{}, OWN_WORDS])
def test_simulated_frequencies_match(alpha, mode, own):
    lists, size = all_lists(4), 60_000
    drawn = pm.draw(
        SwirlList.dist(BETA, alpha, lengths=4, size=size, **own), random_seed=1, mode=mode
    )
    counts = np.bincount(drawn @ 3 ** np.arange(3, -1, -1), minlength=len(lists))
    expected = size * probabilities(lists, alpha, **own)
    rare = expected < 10
    pooled = [np.append(x[~rare], x[rare].sum() + 1) for x in (counts, expected)]
    assert stats.chisquare(*pooled).pvalue > 1e-3


@pytest.mark.parametrize("mode", [None, PLAIN])
def test_draws_follow_each_lists_urn_and_length(mode):
    beta = np.array([[50.0, 0, -50], [-50, 0, 50]])
    lists = SwirlList.dist(beta, [1.0, 1e-60, 1e-60], urn=[1, 0, 1], lengths=[2, 3, 0])
    assert pm.draw(lists, random_seed=0, mode=mode).tolist() == [[2, 2, -1], [0, 1, 2], [-1] * 3]


@pytest.mark.parametrize("kappa", [np.inf, 2.0])
def test_expected_repeats_against_enumeration(kappa):
    lam, alpha, exact = 1.2, 0.3, {}
    for length in range(2, 10):
        lists = all_lists(length)
        repeats = length - np.array([len(set(row)) for row in lists])
        exact[length] = probabilities(lists, alpha, kappa=kappa) @ repeats
    who = Speakers(np.zeros(1, int), np.zeros(1, int), {"alpha": alpha, "kappa": kappa})
    reached = stats.poisson.sf(np.arange(12), lam)
    found = plain_urns(BETA[None]).expected(np.random.default_rng(0), who, reached[None], 3, 50_000)
    overall = sum(stats.poisson.pmf(length, lam) * x for length, x in exact.items())
    assert found == pytest.approx({"repeats": overall, "repeats_at_length": exact[3]}, rel=0.01)


def test_favourites_are_a_dirichlets_predictive_at_alpha_one_and_in_one_list_at_zero():
    kappa, urns, shares = 3.0, plain_urns(BETA[None]), np.exp(BETA) / 8
    lists, same = np.array([[0, 2, 0], [2, -1, -1], [2, 1, -1]]), np.zeros(3, int)
    found = urns.log_probability(lists, Speakers(same, same, {"kappa": kappa})).sum()
    counts, orders = [2, 1, 3], math.factorial(6) / (2 * 6)
    assert np.exp(found) == pytest.approx(
        stats.dirichlet_multinomial.pmf(counts, kappa * shares, 6) / orders
    )
    own = np.random.default_rng(0).dirichlet(kappa * shares, 400_000)
    found = probabilities(np.array([[1, 2]]), 1e-300, kappa=kappa).item()
    assert found == pytest.approx(
        (own[:, 1] * own[:, 2] / (own[:, [0, 2]].sum(1))).mean(), rel=0.01
    )


def test_a_persons_later_lists_are_drawn_with_their_earlier_words():
    count, urns = 20_000, plain_urns(BETA[None])
    who = Speakers(np.zeros(2 * count, int), np.tile(np.arange(count), 2), {"kappa": 2.0})
    first, second = urns.draw(np.random.default_rng(0), np.ones(2 * count, int), who)[0].reshape(
        2, -1
    )
    shares = np.exp(BETA) / 8
    expected = shares[:, None] * (2 * shares + np.eye(3)) / 3
    assert stats.chisquare(np.bincount(3 * first + second), count * expected.ravel()).pvalue > 1e-3


@st.composite
def cases(draw):
    """The kernel's arguments, and each list's counts of its person's earlier words."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    items, count = draw(st.integers(2, 12)), draw(st.integers(1, 4))
    lists = rng.integers(items, size=(count, 14))
    lists[np.arange(14) >= rng.integers(0, 15, size=count)[:, None]] = -1
    lists[0, 0], owner = 0, rng.integers(2, size=count)
    beta = rng.normal(size=(2, items)) * draw(st.sampled_from([0.0, 1, 5, 30, 200]))
    beta += draw(st.sampled_from([0, 900]))
    gamma = np.array([draw(st.sampled_from([0.0, -1e-9, -0.5, -3, -40, -800])) for _ in lists])
    tilt = rng.normal(size=count) * draw(st.sampled_from([0.0, 0.3, 2, 10]))
    liking = np.exp(rng.normal(size=count)) * draw(st.sampled_from([1e-12, 0.02, 50]))
    counts = (lists[..., None] == np.arange(items)).sum(axis=1)
    earlier = np.tril(owner[:, None] == owner, -1) @ counts
    fixed = lists, rng.integers(2, size=count), earlier_words(lists, owner)
    free = beta, rng.normal(0, 2, (2, items)), gamma, tilt, liking
    return fixed, free, rng.normal(size=count), earlier


@settings(max_examples=80)
@given(cases())
def test_the_kernel_equals_the_dense_form(case):
    (lists, urn, _), values, weights, earlier = case
    beta, common, gamma, tilt, liking = free = [pt.tensor(shape=x.shape) for x in values]
    own = pt.specify_shape(beta[urn] + tilt[:, None] * common[urn], earlier.shape)
    rows = np.arange(len(lists))
    dense = dense_log_probability(lists, own, gamma, rows, kappa=1 / liking, earlier=earlier)
    oracle = pytensor.function(free, [dense, *pt.grad((dense * weights).sum(), free)], mode=PLAIN)
    found = log_likelihood_and_gradient(*case[0], *values, weights)
    # The last is in 1 / κ, whose logarithm is what a model varies.
    for ours, expected, unit in zip(found, oracle(*values), [1] * 5 + [values[-1]], strict=True):
        np.testing.assert_allclose(ours * unit, expected * unit, rtol=1e-8, atol=1e-8)


@given(cases(), st.booleans())
def test_the_gradient_equals_finite_differences(case, has_favourites):
    fixed, (beta, common, gamma, tilt, liking), weights, _ = case
    free = beta, common, gamma - 1e-3, tilt, liking * has_favourites
    gradients = log_likelihood_and_gradient(*fixed, *free, weights)[1 : 5 + has_favourites]
    rng, step = np.random.default_rng(0), 1e-5
    along = [rng.normal(size=x.shape) for x in free]
    along[-1] *= free[-1]
    up, down = (
        weights
        @ log_likelihood_and_gradient(
            *fixed, *(x + h * way for x, way in zip(free, along, strict=True)), weights
        )[0]
        for h in (step, -step)
    )
    slope = sum((x * way).sum() for x, way in zip(gradients, along, strict=False))
    assert slope == pytest.approx((up - down) / (2 * step), rel=1e-5, abs=1e-5)


def test_a_long_list_does_not_underflow():
    lists = np.arange(4000)[None]
    who = Speakers(np.zeros(1, int), np.zeros(1, int), {"alpha": 0.0})
    value = plain_urns(np.zeros((1, 4001))).log_probability(lists, who)
    assert value[0] == pytest.approx(-math.lgamma(4002))


def test_impossible_values():
    three = SwirlList.dist(BETA, 0.5, lengths=2, width=3)
    values = np.array([[0, 1, -1], [0, 3, -1], [0, 1, 2], [0, -1, 1]])
    assert np.isfinite(pm.logp(three, values).eval(mode=PLAIN)).tolist() == [
        True,
        False,
        False,
        False,
    ]
    with pytest.raises(pm.logprob.utils.ParameterValueError):
        pm.logp(SwirlList.dist(BETA, 1.5, lengths=2), [0, 1]).eval(mode=PLAIN)


def test_a_model_of_ones_own_runs_the_kernel_once_and_predicts():
    observed = np.array([[0, 1, 0], [2, -1, -1]])
    with pm.Model() as model:
        SwirlList(
            "lists", pm.Normal("beta", shape=3), pm.Beta("alpha", 1, 3, shape=2), observed=observed
        )
        prior = pm.sample_prior_predictive(5, random_seed=0, compile_kwargs={"mode": PLAIN})
    drawn = prior["prior_predictive"]["lists"].to_numpy()
    assert ((drawn >= 0) == (observed >= 0)).all()

    logp = model.logp()
    both = pm.compile(model.value_vars, [logp, *pt.grad(logp, model.value_vars)])
    kernels = [type(node.op) for node in both.maker.fgraph.apply_nodes]
    assert (kernels.count(FusedGradient), kernels.count(FusedLogProbability)) == (1, 0)


@pytest.mark.slow
def test_the_gradient_of_a_mixture():
    lists, urn, gamma = np.array([[0, 1, 0], [2, 1, -1]]), [0, 0], np.array([-1.0, -2.0])
    beta = pt.matrix(shape=(1, 3))

    def swirl_log_probability(lists, beta, gamma, urn):
        return pm.logp(SwirlList.dist(beta, log_alpha=gamma, urn=urn, lengths=[3, 2]), lists)

    fused, dense = (
        pytensor.function(
            [beta], pt.grad(pt.logaddexp(form(lists, beta, gamma, urn), -3).sum(), beta)
        )(BETA[None])
        for form in (swirl_log_probability, dense_log_probability)
    )
    np.testing.assert_allclose(fused, dense)
