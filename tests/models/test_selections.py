"""The ladder for picks: probabilities sum to one, the simulator, a literal form, the gradient."""

from collections import Counter
from itertools import permutations

import numpy as np
import pymc as pm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from swirlmc.data import Answer, SwirlError, read_answers
from swirlmc.models import ModelAnnotator, Question, ResponseModel, Selections
from swirlmc.models.choices.kernel import log_likelihood_and_gradient

PLAIN = "FAST_COMPILE"
UTILITY = np.array([0.3, -1.0, 1.2])


def literal(picks, shown, signs, who, utility, sensitivity, threshold):
    for picked, items, steps, person in zip(picks, shown, signs, who, strict=True):
        values = sensitivity[person] * np.append(utility, threshold[person])
        left = {place: values[item] for place, item in enumerate(items) if item >= 0}
        total = 0.0
        for pick, sign in zip(picked[steps != 0], steps, strict=False):
            total += sign * left[pick] - special.logsumexp([sign * v for v in left.values()])
            del left[pick]
        yield total


@pytest.mark.parametrize("signs", [(1,), (-1,), (1, -1), (1, 1, 1)])
@pytest.mark.parametrize("mode", [PLAIN, None])
def test_probabilities_sum_to_one_and_match_the_simulator(signs, mode):
    picks = Selections.dist(UTILITY, [2, 0, 3, 1], signs, sensitivity=0.8, threshold=0.4)
    every = list(permutations(range(4), len(signs)))
    p = np.exp(pm.logp(picks, np.array(every)).eval(mode=PLAIN))
    assert p.sum() == pytest.approx(1)
    many = Selections.dist(
        UTILITY, [2, 0, 3, 1], signs, sensitivity=0.8, threshold=0.4, size=20_000
    )
    drawn = Counter(map(tuple, pm.draw(many, random_seed=1, mode=mode)))
    assert stats.chisquare([drawn[one] for one in every], 20_000 * p).pvalue > 1e-3


@given(st.integers(0, 10**6), st.sampled_from([1, 3]), st.sampled_from([0.1, 2, 400]))
def test_the_kernel_equals_the_literal_form_and_finite_differences(seed, people, spread):
    rng = np.random.default_rng(seed)
    shown, picks, signs = np.full((8, 6), -1), np.full((8, 5), -1), np.zeros((8, 5), int)
    for q, size in enumerate(rng.integers(2, 7, 8)):
        steps = rng.integers(1, size)
        shown[q, :size] = rng.permutation(7)[:size]
        picks[q, :steps], signs[q, :steps] = (
            rng.permutation(size)[:steps],
            rng.choice([-1, 1], steps),
        )
    fixed, weights = (picks, shown, signs, rng.integers(people, size=8)), rng.normal(size=8)
    free = [rng.normal(0, spread, 6), rng.uniform(0.5, 2, people), rng.normal(size=people)]
    value, *gradients = log_likelihood_and_gradient(*fixed, *free, weights)
    np.testing.assert_allclose(value, list(literal(*fixed, *free)), atol=1e-9)

    def total(x):
        return weights @ list(literal(*fixed, *np.split(x, [6, 6 + people])))

    numeric = optimize.approx_fprime(np.concatenate(free), total, 1e-7)
    np.testing.assert_allclose(
        np.concatenate(gradients), numeric, rtol=1e-3, atol=1e-4 * spread + 1e-5
    )


def test_impossible_picks():
    picks = Selections.dist(UTILITY, [0, 1, 2, -1], (1, -1))
    values = np.array([[0, 0], [3, 1], [0, -1], [9, 0]])
    assert (pm.logp(picks, values).eval(mode=PLAIN) == -np.inf).all()


@pytest.mark.parametrize("kind", ["label", "select", "rank"])
def test_the_model_annotator_answers_as_the_model_says(kind):
    items = ("a", "b", "c")[: 1 if kind == "label" else 3]
    annotator = ModelAnnotator(dict(zip("abc", UTILITY, strict=True)), 1, label_scale=2)
    counts = Counter(annotator(Question(kind, items, False)) for _ in range(10_000))
    values, p = np.append(UTILITY[: len(items)], 0), []
    for answer in counts:
        left = list(range(len(items) + answer.has_neutral))
        p.append(np.prod([special.expit(2 * values[j] * (2 * y - 1)) for j, y in answer.labels()]))
        for pick, sign in answer.picks():
            p[-1] *= special.softmax(sign * values[left])[left.index(pick)]
            left.remove(pick)
    assert sum(p) == pytest.approx(1)
    assert stats.chisquare(list(counts.values()), 10_000 * np.array(p)).pvalue > 1e-3


def test_only_identified_scales_are_in_the_model():
    label, pick = Answer("a", positive="a"), Answer(["a", "b"], best="a")
    other = Answer("b", negative="b")
    for answers, names in [
        ([label, other], {"sigma_item", "intercept"}),
        ([pick], {"sigma_item"}),
        ([label, other, pick], {"sigma_item", "intercept", "label_scale"}),
    ]:
        model = ResponseModel().build(read_answers(answers))
        assert {rv.name for rv in model.free_RVs} == names | {"utility"}


def test_what_the_answers_cannot_tell():
    with pytest.raises(SwirlError, match="all 2 labels are alike"):
        ResponseModel().prepare(read_answers([Answer(w, positive=w) for w in "ab"]))
    apart = read_answers([Answer(["a", "b"], best="a"), Answer(["c", "d"], best="c")])
    assert "2 sets that were never compared" in next(ResponseModel().cautions(apart))
    with pytest.raises(SwirlError, match="two annotators"):
        ResponseModel(annotators=True).prepare(apart)
    with pytest.raises(SwirlError, match="Choose from: sigma, focus"):
        ResponseModel(priors={"sigm": 1})
