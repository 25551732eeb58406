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
from swirlmc.models.lists.families.urn.distribution import swirl_log_probability
from swirlmc.models.lists.families.urn.kernel import log_likelihood_and_gradient
from swirlmc.models.lists.families.urn.simulate import expected_repeats

PLAIN = "FAST_COMPILE"
BETA = np.log([5.0, 2.0, 1.0])


def all_lists(length):
    return np.array(list(itertools.product(range(len(BETA)), repeat=length)))


def probabilities(lists, alpha, beta=BETA):
    return np.exp(
        pm.logp(SwirlList.dist(beta, alpha, lengths=lists.shape[1]), lists).eval(mode=PLAIN)
    )


@pytest.mark.parametrize(("alpha", "length"), [(0.3, 5), (1.0, 4), (1e-200, 6), (0.0, 3)])
def test_all_lists_of_one_length_sum_to_one(alpha, length):
    with np.errstate(divide="ignore"):
        assert probabilities(all_lists(length), alpha).sum() == pytest.approx(1, abs=1e-10)


def test_the_papers_two_colours():
    a, b, alpha = 3.0, 1.0, 0.25
    second_is_a = probabilities(np.array([[0, 0], [1, 0]]), alpha, np.log([a, b])).sum()
    expected = a / (a + b) * alpha * a / (alpha * a + b) + b / (a + b) * a / (a + alpha * b)
    assert second_is_a == pytest.approx(expected)


@pytest.mark.parametrize(("alpha", "mode"), [(0.4, None), (0.4, PLAIN), (0.02, PLAIN)])
def test_simulated_frequencies_match(alpha, mode):
    lists, size = all_lists(4), 60_000
    drawn = pm.draw(SwirlList.dist(BETA, alpha, lengths=4, size=size), random_seed=1, mode=mode)
    counts = np.bincount(drawn @ 3 ** np.arange(3, -1, -1), minlength=len(lists))
    expected = size * probabilities(lists, alpha)
    rare = expected < 10
    pooled = [np.append(x[~rare], x[rare].sum() + 1) for x in (counts, expected)]
    assert stats.chisquare(*pooled).pvalue > 1e-3


@pytest.mark.parametrize("mode", [None, PLAIN])
def test_draws_follow_each_lists_urn_and_length(mode):
    beta = np.array([[50.0, 0, -50], [-50, 0, 50]])
    lists = SwirlList.dist(beta, [1.0, 1e-60, 1e-60], urn=[1, 0, 1], lengths=[2, 3, 0])
    assert pm.draw(lists, random_seed=0, mode=mode).tolist() == [[2, 2, -1], [0, 1, 2], [-1] * 3]


def test_expected_repeats_against_enumeration():
    lam, alpha = 1.2, 0.3
    exact = 0.0
    for length in range(2, 10):
        lists = all_lists(length)
        repeats = length - np.array([len(set(row)) for row in lists])
        exact += stats.poisson.pmf(length, lam) * probabilities(lists, alpha) @ repeats
    sizes = np.exp(BETA)[None] / 8
    reached = stats.poisson.sf(np.arange(12), lam)
    found = expected_repeats(np.random.default_rng(0), sizes, alpha, reached, 50_000)
    assert found == pytest.approx(exact, rel=0.01)


@st.composite
def cases(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    items, count = draw(st.integers(2, 12)), draw(st.integers(1, 4))
    lists = rng.integers(items, size=(count, 14))
    lists[np.arange(14) >= rng.integers(0, 15, size=count)[:, None]] = -1
    lists[0, 0] = 0
    beta = rng.normal(size=(2, items)) * draw(st.sampled_from([0.0, 1, 5, 30, 400]))
    gamma = np.array([draw(st.sampled_from([0.0, -1e-9, -0.5, -3, -40, -800])) for _ in lists])
    return (
        lists,
        beta + draw(st.sampled_from([0, 900])),
        gamma,
        rng.integers(2, size=count),
        rng.normal(size=count),
    )


@settings(max_examples=80)
@given(cases())
def test_the_kernel_equals_the_dense_form(case):
    lists, beta, gamma, urn, weights = case
    b, g = pt.matrix(shape=beta.shape), pt.vector(shape=gamma.shape)
    dense = dense_log_probability(lists, b, g, urn)
    oracle = pytensor.function(
        [b, g], [dense, *pt.grad((dense * weights).sum(), [b, g])], mode=PLAIN
    )
    for found, expected in zip(
        log_likelihood_and_gradient(*case), oracle(beta, gamma), strict=True
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-8)


@given(cases())
def test_the_gradient_equals_finite_differences(case):
    lists, beta, gamma, urn, weights = case
    gamma = gamma - 1e-3
    _, d_beta, d_gamma = log_likelihood_and_gradient(lists, beta, gamma, urn, weights)
    rng, step = np.random.default_rng(0), 1e-4
    along = rng.normal(size=beta.shape), rng.normal(size=gamma.shape)
    up, down = (
        weights
        @ log_likelihood_and_gradient(
            lists, beta + h * along[0], gamma + h * along[1], urn, weights
        )[0]
        for h in (step, -step)
    )
    slope = (d_beta * along[0]).sum() + d_gamma @ along[1]
    assert slope == pytest.approx((up - down) / (2 * step), rel=1e-5, abs=1e-5)


def test_a_long_list_does_not_underflow():
    lists = np.arange(4000)[None]
    value = log_likelihood_and_gradient(
        lists, np.zeros((1, 4001)), np.array([-np.inf]), np.array([0]), np.ones(1)
    )[0]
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


def test_the_gradient_of_a_mixture():
    lists, urn, gamma = np.array([[0, 1, 0], [2, 1, -1]]), [0, 0], np.array([-1.0, -2.0])
    beta = pt.matrix(shape=(1, 3))
    fused, dense = (
        pytensor.function(
            [beta], pt.grad(pt.logaddexp(form(lists, beta, gamma, urn), -3).sum(), beta)
        )(BETA[None])
        for form in (swirl_log_probability, dense_log_probability)
    )
    np.testing.assert_allclose(fused, dense)
