import copy
import json

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
import pytest
from scipy import stats

from swirlmc.data import SwirlError, read_lists
from swirlmc.models import Prior, Swirl
from swirlmc.models.backend.density import Density
from swirlmc.models.backend.transforms import (
    PartlyCentred,
    PartlyCentredContrasts,
    PartlyCentredZeroSum,
    ScaleTransform,
)
from swirlmc.models.priors import declare

PLAIN = "FAST_COMPILE"
SAID = {"1": ["a", "b"], "2": ["b", "c", "b"], "3": ["c", "a"], "4": ["d", "a"], "5": ["e"]}


def study(**columns):
    return read_lists(SAID, pd.DataFrame({"id": list(SAID), **columns}))


def test_priors_are_listed_overridden_and_stored():
    model = Swirl.preset("hierarchical").with_priors(
        tau_alpha="halfnormal(0.25)", tau1=np.inf, beta0={"a": 1}
    )
    assert model.prior("tau_alpha") == Prior("HalfNormal", 0.25)
    assert "HalfNormal(0.25)" in repr(model)
    assert "logit α = μ_α[group] + τ_α z_α[person]" in repr(model)
    assert "sigma" not in set(model.list_priors()["name"])
    assert Swirl.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False))) == model
    assert copy.deepcopy(model) == model


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"sigam": 1}, "no prior 'sigam'.*logit_alpha, .* sigma,"),
        ({"tau_alpha": 1}, "no use for the prior tau_alpha"),
        ({"sigma": "Normal(0, 1)"}, "HalfNormal"),
        ({"sigma": 0}, "above 0"),
        ({"logit_alpha": "Normal(1)"}, r"Normal\(mu, sigma\)"),
        ({"logit_alpha": "__import__('os')"}, "cannot be read"),
        ({"tau1": 1, "sigma": 1}, "same thing"),
        ({"gamma0": -1}, "tau2"),
        ({"tau2": 1, "gamma0": 1}, "0 or less"),
    ],
)
def test_bad_priors(priors, message):
    with pytest.raises(SwirlError, match=message):
        Swirl(priors=priors)


def test_people_are_left_out_by_name():
    lists = study(group=["x", "x", "y", "y", ""], age=["30", "NA", "41,5", "50", "20"])
    used = Swirl.preset("hierarchical", covariates="Age").prepare(lists)
    assert [(p.subject, p.reason) for p in used.log.left_out] == [
        ("5", "no group"),
        ("2", "no value for Age"),
    ]
    assert used.items == ("a", "b", "c", "d")
    assert len(Swirl().prepare(lists)) == 5


def test_covariates_are_centred():
    lists = study(age=[1, 2, 3, 4, 5], site=[1, 1, 2, 3, 3])
    design = Swirl(covariates="age", categorical="site").design(lists)
    assert [c.label for c in design.covariates] == ["age", "site[2]", "site[3]"]
    np.testing.assert_allclose(design.matrix[:, 0], np.arange(-2, 3) / 2**0.5)
    np.testing.assert_allclose(design.matrix[:, 2], [-0.4, -0.4, -0.4, 0.6, 0.6])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "height"}, "no column 'height'.*age, same, ill"),
        ({"covariates": "age"}, "'old' for 3"),
        ({"covariates": "same"}, "for everyone"),
        ({"covariates": "ill"}, "follows exactly from the groups"),
        ({"within": "ill"}, "cannot be `within`"),
    ],
)
def test_predictors_that_cannot_work(options, message):
    lists = study(group=list("xxyyy"), age=[1, 2, "old", 4, 5], same=1, ill=[0, 0, 1, 1, 1])
    with pytest.raises(SwirlError, match=message):
        Swirl.preset("hierarchical", **options).build(lists)


def test_two_categories_never_share_an_urn(inputs):
    with pytest.raises(SwirlError, match="`category`"):
        Swirl().build(read_lists(inputs / "two_categories.csv"))


def test_cautions_for_a_group_of_one_and_no_repeats():
    one, no_repeats = Swirl.preset("hierarchical").cautions(study(group=list("xxxxy")))
    assert "Group y has one person" in one
    assert "Nobody in y repeated" in no_repeats


def test_a_fixed_vocabulary():
    lists = read_lists(SAID, vocabulary=list("fedcba"))
    assert ([list(words) for words in lists], len(lists.items)) == (list(SAID.values()), 6)
    assert Swirl().build(lists).coords["item"] == tuple("fedcba")
    with pytest.raises(SwirlError, match="lacks items that people said: e"):
        read_lists(SAID, vocabulary=list("abcd"))


@pytest.mark.parametrize("sigma", [0.01, 1.0, 30.0])
@pytest.mark.parametrize("kind", [PartlyCentred, PartlyCentredZeroSum])
def test_transforms_invert_and_have_the_right_jacobian(kind, sigma):
    rng = np.random.default_rng(0)
    transform = kind(rng.normal(size=5), np.array([0.5, 1, 4, 30, 200]))
    scale = pt.as_tensor([sigma], dtype="float64")
    inputs = (None, None, 0.7, scale) if kind is PartlyCentred else (None, None, scale, None)
    free = pt.vector()
    point = rng.normal(size=5 if kind is PartlyCentred else 4)
    backward = transform.backward(free, *inputs)

    def value(graph, at):
        return graph.eval({free: at}, mode=PLAIN, on_unused_input="ignore")

    np.testing.assert_allclose(value(transform.forward(backward, *inputs), point), point)
    # The maps are affine, so differences give the Jacobian exactly.
    jacobian = np.array(
        [value(backward, point + unit) - value(backward, point) for unit in np.eye(len(point))]
    )
    volume = np.linalg.slogdet(jacobian @ jacobian.T)[1] / 2
    assert value(transform.log_jac_det(free, *inputs), point).sum() == pytest.approx(volume)


@pytest.mark.parametrize("sigma", [0.01, 1.0, 30.0])
def test_contrasts_span_the_matrices_that_sum_to_zero_both_ways(sigma):
    rng, free = np.random.default_rng(0), pt.matrix()
    transform = PartlyCentredContrasts(rng.poisson(9, (3, 5)), rng.gamma(2, 5, (3, 5)))
    inputs, point = (None, None, pt.as_tensor([[sigma]], dtype="float64"), None), rng.normal(size=8)
    backward = transform.backward(free, *inputs)

    def value(graph, at):
        return graph.eval({free: at.reshape(2, 4)}, mode=PLAIN, on_unused_input="ignore")

    matrix = value(backward, point)
    np.testing.assert_allclose([*matrix.sum(axis=0), *matrix.sum(axis=1)], 0, atol=1e-12)
    np.testing.assert_allclose(value(transform.forward(backward, *inputs), point).ravel(), point)
    jacobian = np.array([(value(backward, point + unit) - matrix).ravel() for unit in np.eye(8)])
    volume = np.linalg.slogdet(jacobian @ jacobian.T)[1] / 2
    assert value(transform.log_jac_det(free, *inputs), point) == pytest.approx(volume)


def test_the_scale_transform_is_an_exponential_quantile():
    x, transform = np.array([-4.0, 0, 1, 20]), ScaleTransform(0.3)
    sigma = stats.expon(scale=0.3).isf(stats.norm.sf(x))
    jacobian = stats.norm.logpdf(x) - stats.expon(scale=0.3).logpdf(sigma)
    np.testing.assert_allclose(transform.backward(x).eval(mode=PLAIN), sigma)
    np.testing.assert_allclose(transform.forward(sigma).eval(mode=PLAIN), x, atol=1e-9)
    np.testing.assert_allclose(transform.log_jac_det(x).eval(mode=PLAIN), jacobian)


def test_the_density_is_smooth_where_warm_up_may_throw_an_sd():
    with pm.Model() as model:
        sd, mean = declare("sd", Prior("HalfNormal", 1)), pm.Normal("mean", 3)
        pm.Normal("own", mean, sd, shape=2, default_transform=PartlyCentred(np.ones(2), np.ones(2)))
    # With an SD of next to nothing, `own` is the mean plus a standard normal times that SD.
    found = Density(model).posterior(np.array([-8.5, 2.5, 0.3, -1.2]))
    np.testing.assert_allclose(found[2:], [0.5, -0.3, 1.2], atol=1e-6)
