"""The tape against PyTensor at extreme values: each operation, then what PyMC makes of them."""

from functools import cache

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymc.pytensorf import rewrite_pregrad
from pytensor.compile.builders import OpFromGraph
from pytensor.gradient import disconnected_grad, grad_clip, zero_grad
from pytensor.raise_op import Assert
from pytensor.scalar import ScalarOp
from pytensor.scalar import basic as scalars
from pytensor.scalar import math as special_scalars
from pytensor.tensor.elemwise import Elemwise
from scipy import special, stats

from swirlmc.data import SwirlError, SwirlWarning
from swirlmc.models.backend import composed, translation
from swirlmc.models.backend.density import Density
from swirlmc.models.backend.function import Function

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SIZES = [
    0,
    1e-150,
    1e-20,
    1e-8,
    0.3,
    0.5,
    1,
    2,
    3.5,
    8,
    17.9,
    18.1,
    27,
    37,
    40,
    700,
    750,
    1e6,
    1e20,
]
EDGES = np.array([*SIZES, *np.negative(SIZES[1:]), np.inf, -np.inf, np.nan])
ROWS = len(EDGES) ** 2
X, Y, Z = INPUTS = [pt.vector(shape=(ROWS,)) for _ in range(3)]
# All of PyTensor's rewrites that can change a number, and no compiler.
PLAIN = pytensor.compile.Mode("py", "fast_run").excluding("fusion", "inplace", "BlasOpt")
# Beyond these, the tape's exp may overflow or underflow a little sooner.
LARGEST, LEAST = 1e300, 1e-300
SCALAR_OPS = {
    type(op).__name__: op
    for module in (special_scalars, scalars)
    for op in vars(module).values()
    if isinstance(op, ScalarOp)
}


def elementwise(name):
    op = SCALAR_OPS[name]
    inputs = INPUTS[: op.nin if op.nin > 0 else 3]
    return Elemwise(op)(*([x > 1 for x in inputs] if name in translation.BITWISE else inputs))


# Whatever is added to the tape's tables is thereby tested.
OPERATIONS = {
    name: elementwise(name)
    for name in [*composed.DIRECT, *composed.COMPOSED, *translation.LOGARITHMS, "Switch"]
}
PAIR = pt.stack([X, Y])
OPERATIONS |= {
    "Clip": pt.clip(X, pt.minimum(Y, Z), pt.maximum(Y, Z)),
    "Softmax": pt.special.softmax(PAIR, axis=0)[0],
    "LogSoftmax": pt.special.log_softmax(PAIR, axis=0)[0],
    "LogSumExp": pt.logsumexp(PAIR, axis=0),
    "LogAddExp": pt.logaddexp(X, Y),
    "XLogY": pt.special.xlogy(X, Y),
    "XLog1PY": pt.special.xlog1py(X, Y),
}
# PyMC gives these stable forms that their parts lack.
COMPOUNDS = {
    "log sigmoid": pt.log(pt.sigmoid(X)),
    "log of one less sigmoid": pt.log(1 - pt.sigmoid(X)),
    "log1p of minus sigmoid": pt.log1p(-pt.sigmoid(X)),
    "log of one plus exp": pt.log(1 + pt.exp(X)),
    "log of one less exp": pt.log(1 - pt.exp(X)),
    "exp less one": pt.exp(X) - 1,
    "logistic": pt.exp(X) / (1 + pt.exp(X)),
    "log of added exps": pt.log(pt.exp(X) + pt.exp(Y)),
    "log softmax": pt.log(pt.special.softmax(PAIR, axis=0))[0],
    "log erfc": pt.log(pt.erfc(X)),
    "a branch that is not taken": pt.switch(X > 0, Y * pt.log(X), Y),
}


@cache
def both(name):
    """Two functions of the inputs, the tape's and PyTensor's, that give values and gradients."""
    graph = (OPERATIONS | COMPOUNDS)[name].astype("float64")
    shapes = dict.fromkeys(INPUTS, (ROWS,))
    values, slopes = Function(shapes, [graph]), Function(shapes, [graph.sum()], gradient=True)
    stable = rewrite_pregrad(pytensor.graph.clone_replace(graph))
    gradient = pytensor.grad(stable.sum(), INPUTS, disconnected_inputs="ignore")
    theirs = pytensor.function(INPUTS, [stable, *gradient], mode=PLAIN, on_unused_input="ignore")

    def ours(*inputs):
        point = np.concatenate(inputs)
        return values(point), *slopes(point)[1:].reshape(3, -1)

    return ours, theirs


def check(name, *inputs):
    (value, *slopes), (expected, *expected_slopes) = (f(*inputs) for f in both(name))
    value, expected = np.clip([value, expected], -LARGEST, LARGEST)
    # log Γ crosses 0, where only its absolute error is small.
    np.testing.assert_allclose(
        value, expected, 1e-11, 3e-14 if name == "GammaLn" else LEAST, True, name
    )
    for found, theirs in zip(slopes, expected_slopes, strict=True):
        is_defined = (np.abs([expected, theirs, *inputs]) < LARGEST).all(axis=0)
        np.testing.assert_allclose(found[is_defined], theirs[is_defined], 1e-9, 1e-12, True, name)


@pytest.mark.parametrize("name", OPERATIONS | COMPOUNDS)
def test_every_pair_of_edges(name):
    x, y = (grid.ravel() for grid in np.meshgrid(EDGES, EDGES))
    check(name, x, y, np.random.default_rng(0).choice(EDGES, ROWS))


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.floats(-30, 3), st.floats(0, 27))
def test_any_magnitudes(seed, least_power, powers):
    rng = np.random.default_rng(seed)
    sizes = 10 ** rng.uniform(least_power, least_power + powers, (3, ROWS))
    inputs = sizes * rng.choice([-1, 1], sizes.shape)
    for name in OPERATIONS | COMPOUNDS:
        check(name, *inputs)


def test_no_operation_with_an_inner_graph_escapes_these_tests():
    assert OPERATIONS.keys() >= translation.OPENED


@pytest.mark.parametrize("name", list(COMPOUNDS)[:3])
def test_swirlmcs_own_graphs_keep_the_digits_of_a_sigmoid(name):
    x, sign = np.resize(EDGES[:-3], ROWS), 1 if name == "log sigmoid" else -1
    found = Function({X: (ROWS,)}, [COMPOUNDS[name]], vouched=True)(x)
    np.testing.assert_allclose(found, special.log_expit(sign * x), 1e-12, LEAST)


# A distribution of one parameter, an observation, and SciPy's log probability of it.
FAR_OUT = {
    "censored": (
        lambda x: pm.Censored.dist(pm.Normal.dist(x, 0.1), lower=0),
        lambda x: stats.norm.logcdf(0, x, 0.1),
    ),
    "truncated": (
        lambda x: pm.TruncatedNormal.dist(x, 0.1, upper=0.5),
        lambda x: stats.norm.logpdf(0, x, 0.1) - stats.norm.logcdf(0.5, x, 0.1),
    ),
    "Bernoulli": (lambda x: pm.Bernoulli.dist(logit_p=x), lambda x: special.log_expit(-x)),
    "binomial": (lambda x: pm.Binomial.dist(3, logit_p=x), lambda x: 3 * special.log_expit(-x)),
    "categorical": (
        lambda x: pm.Categorical.dist(logit_p=pt.stack([0, x])),
        lambda x: special.log_expit(-x),
    ),
    "mixture": (
        lambda x: pm.NormalMixture.dist([0.5, 0.5], pt.stack([x, 2 * x]), 1),
        lambda x: special.logsumexp(stats.norm.logpdf(0, [x, 2 * x]), b=0.5),
    ),
}


@pytest.mark.parametrize("name", FAR_OUT)
def test_an_observation_far_out_in_a_users_model(name):
    distribution, exact = FAR_OUT[name]
    with pm.Model() as model:
        model.register_rv(distribution(pm.Flat("x")), "y", observed=0)
    density = Density(model).posterior
    for x in (-100.0, -37.0, -3.8, 0.1, 3.8, 37.0, 100.0):
        slope = (exact(x + 1e-4) - exact(x - 1e-4)) / 2e-4
        assert density(np.array([x]))[0] == pytest.approx(exact(x), rel=1e-9, abs=1e-12)
        assert density(np.array([x]))[1] == pytest.approx(slope, rel=1e-5, abs=1e-5)


def test_a_check_that_fails_in_one_part_of_a_mixture_leaves_the_other():
    with pm.Model() as model:
        parts = (pm.logp(pm.Normal.dist(0, sd), 1.0) for sd in (pm.Flat("sd"), 2.0))
        pm.Potential("either", pt.logaddexp(*parts))
    found = Density(model).posterior(np.array([-1.0]))[0]
    assert found == pytest.approx(stats.norm.logpdf(1, 0, 2))


class Exp(pytensor.graph.Op):
    """A user's own, with the name of one of PyTensor's."""

    itypes = otypes = (pt.dvector,)

    def perform(self, node, inputs, outputs):
        outputs[0][0] = 2 * inputs[0]

    def pullback(self, inputs, outputs, cotangents):
        return [2 * cotangents[0]]


V, INNER = pt.dvector(), pt.dvector()
TRIPLED = OpFromGraph([INNER], [INNER**2], pullback=lambda inputs, outputs, g: [3 * g[0]])
# Each with its sum and gradient at (1, 2), by hand.
FOR_PYTENSOR = {
    "Cos": (pt.cos(V), [np.cos(1) + np.cos(2), -np.sin(1), -np.sin(2)]),
    "a gradient or draws of its own": (TRIPLED(V), [5, 3, 3]),
    "ZeroGrad": (V * zero_grad(V), [5, 1, 2]),
    "DisconnectedGrad": (V * disconnected_grad(V), [5, 1, 2]),
    "GradClip": (grad_clip(V, -3, 3) ** 2, [5, 2, 3]),
    "twice to one place": (pt.inc_subtensor(V[[0, 0]], 5, ignore_duplicates=True), [8, 1, 1]),
    "AND of this type": (V * ((V > 0).astype("int8") * 6 & 3), [6, 2, 2]),
    "Cast": ((V + 1e-9).astype("float32").astype("float64"), [3, 1, 1]),
    r"test_extremes\.Exp": (Exp()(V), [6, 2, 2]),
    "Assert": (Assert()(V, V[0] > 5), [np.nan] * 3),
}


@pytest.mark.parametrize("name", FOR_PYTENSOR)
def test_all_else_goes_to_pytensor_and_says_so(name):
    graph, expected = FOR_PYTENSOR[name]
    with (
        pytensor.config.change_flags(mode="FAST_COMPILE"),
        pytest.warns(SwirlWarning, match=f"{name}, so PyTensor compiles"),
    ):
        function = Function({V: (2,)}, [graph.sum()], gradient=True)
    np.testing.assert_allclose(function(np.array([1.0, 2.0])), expected, 1e-12)


def test_a_discrete_variable_is_never_sampled_as_if_it_were_continuous():
    with pm.Model() as model:
        pm.Poisson("count", 3)
    with pytest.raises(SwirlError, match="count is discrete"):
        Density(model)
