"""MAP, Laplace and ADVI against posteriors that are known exactly, or by quadrature."""

from types import SimpleNamespace

import numpy as np
import pymc as pm
import pytest
import xarray as xr
from scipy import optimize, special, stats

from swirlmc.analysis import report
from swirlmc.data import SwirlError, read_lists
from swirlmc.inference import fit, load
from swirlmc.inference.built_model import BuiltModel
from swirlmc.inference.fitting import METHODS, checked_settings
from swirlmc.models import Swirl

PEOPLE = {"subject": range(25)}
LISTS = read_lists(map(list, ["abca", "abd", "bacd", "adb", "abcb", "cab"]))


def run(model, method, **settings):
    compiled = BuiltModel(SimpleNamespace(build=lambda *_: model), None)
    found = METHODS[method][0](
        compiled, 1, False, **checked_settings(method, 1, settings)
    ).posterior
    assert found.attrs["converged"]
    return found


def test_map_and_laplace_integrate_out_people_who_mostly_count_nothing():
    counts = np.repeat([0, 1, 2, 5], [105, 24, 8, 3])
    with pm.Model(coords={"subject": range(len(counts))}) as model:
        mean, own = pm.Normal("mean", 0, 3), pm.Normal("own", dims="subject")
        pm.Poisson("counts", pm.math.exp(mean + 1.5 * own), observed=counts)
    grid, z = np.linspace(-4, 0, 801), np.linspace(-8, 8, 321)
    each = stats.poisson.pmf(np.arange(6)[:, None, None], np.exp(grid[:, None] + 1.5 * z))
    weights = special.softmax(np.log(each @ stats.norm.pdf(z))[counts].sum(axis=0) - grid**2 / 18)
    peak, sd = grid[weights.argmax()], np.sqrt(weights @ grid**2 - (weights @ grid) ** 2)

    def joint(x):
        rates = np.exp(x[0] + 1.5 * x[1:])
        return x[0] ** 2 / 18 + x[1:] @ x[1:] / 2 - counts @ np.log(rates) + rates.sum()

    assert optimize.minimize(joint, np.zeros(141), method="L-BFGS-B").x[0] > peak + 2 * sd
    point = run(model, "map")
    assert point["mean"].item() == pytest.approx(peak, abs=0.15 * sd)
    # Each person is then at their own mode.
    own = point["own"].to_numpy().ravel()
    rates = np.exp(point["mean"].item() + 1.5 * own)
    np.testing.assert_allclose(own, 1.5 * (counts - rates), atol=1e-4)
    draws = run(model, "laplace")["mean"]
    assert draws.mean() == pytest.approx(peak, abs=0.15 * sd)
    assert draws.std() == pytest.approx(sd, rel=0.1)


@pytest.fixture(scope="module")
def linear():
    """Two alike predictors, and two alike parameters for each person. Also the exact posterior."""
    rng, who = np.random.default_rng(0), np.arange(100) % 25
    shared = rng.normal(size=(100, 1)) + 0.3 * rng.normal(size=(100, 2))
    dose, y = rng.uniform(0.7, 1.3, 100), rng.normal(size=100)
    with pm.Model(coords=PEOPLE) as model:
        slope = pm.Normal("slope", shape=2)
        level, gain = (pm.Normal(name, dims="subject") for name in ("level", "gain"))
        pm.Normal("y", pm.math.dot(shared, slope) + level[who] + dose * gain[who], observed=y)
    design = np.hstack([shared, np.eye(25)[who], dose[:, None] * np.eye(25)[who]])
    precision = np.eye(52) + design.T @ design
    return model, np.linalg.solve(precision, design.T @ y), precision


def side_by_side(found):
    return np.hstack([found[name][0] for name in ("slope", "level", "gain")])


@pytest.mark.parametrize(("method", "known"), [("advi", 52), ("laplace", 2)])
def test_correlations_are_those_of_a_linear_model(linear, method, known):
    """Laplace's method keeps only those of the shared parameters."""
    model, mean, precision = linear
    covariance, draws = np.linalg.inv(precision), side_by_side(run(model, method, draws=8000))
    sd = np.sqrt(covariance.diagonal())
    exact = covariance / np.outer(sd, sd)
    assert max(exact[0, 1], exact[2, 27]) < -0.7
    assert np.abs((draws.mean(axis=0) - mean) / sd).max() < 0.06
    np.testing.assert_allclose(draws.std(axis=0)[:known], sd[:known], rtol=0.05)
    np.testing.assert_allclose(np.cov((draws / sd).T)[:known], exact[:known], atol=0.06)


def test_a_mean_field_has_only_the_conditional_sds(linear):
    model, _, precision = linear
    draws = side_by_side(run(model, "advi", mean_field=True, draws=8000))
    np.testing.assert_allclose(draws.std(axis=0), precision.diagonal() ** -0.5, rtol=0.1)


def test_advi_follows_a_funnel():
    with pm.Model(coords=PEOPLE) as model:
        pm.Normal("own", 0, pm.math.exp(pm.Normal("log_sd", 0, 0.3)), dims="subject")
    found = run(model, "advi")
    # The best Gaussian gives log_sd an SD of 0.13.
    assert found["log_sd"].std() == pytest.approx(0.3, rel=0.1)
    assert found.attrs["pareto_k"] < 0.5


@pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")
@pytest.mark.slow
def test_map_is_within_the_middle_half_of_the_posterior_on_real_lists(shared_data):
    model = Swirl.preset("hierarchical")
    lists = read_lists(shared_data / "hills2012/psyrev_data.txt")
    sampled = fit(model, lists, seed=1, chains=2, tune=300, draws=600, cores=1).posterior["alpha"]
    lower, upper = sampled.quantile([0.25, 0.75])
    assert lower < fit(model, lists, "map").posterior["alpha"].item() < upper


def test_laplace_intervals_are_marked_and_saved(tmp_path):
    result = fit(Swirl(by_person=True), LISTS, "laplace", seed=1, draws=100)
    result.save(tmp_path / "fit.nc")
    again = load(tmp_path / "fit.nc")
    xr.testing.assert_identical(again.posterior, result.posterior)
    text = report(again, tmp_path / "report.html").read_text("utf-8")
    assert "intervals here are Laplace intervals" in text
    assert "Giordano, R." in text


def test_laplace_refuses_a_posterior_with_no_peak():
    with pm.Model() as model:
        pm.Normal("y", pm.Flat("a") + pm.Flat("b"), observed=[0.3, 1.2])
    with pytest.raises(SwirlError, match="no clear peak"):
        run(model, "laplace")
