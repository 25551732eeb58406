"""Step 5 of the ladder: NUTS and ADVI against a posterior on a grid. Then the `Fit` itself."""

import json
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
import pytest
import xarray as xr
from scipy import special, stats

from swirlmc.analysis import compare_groups, report
from swirlmc.analysis.sensitivity import power_scalings
from swirlmc.data import SwirlError, SwirlWarning, read_lists
from swirlmc.inference import fit, load
from swirlmc.inference.diagnostics import diagnose
from swirlmc.inference.migrations import density_until_8
from swirlmc.models import Swirl
from swirlmc.models.backend.density import Density

SAID = ["aab", "ab", "abab", "ba", "aba", "a", "abb", "baa", "ab", "abaa"]
MODEL = Swirl(priors={"sigma": "Gamma(4, 4)"})
LISTS = read_lists(map(list, SAID))


def grid_moments(power=1.0):
    """Mean and SD of σ, α and a's share, with the top-level priors raised to `power`.

    With two items β = (d, −d)/√2, where d ~ Normal(0, σ).
    """
    sigma, d, logit = np.meshgrid(
        np.linspace(0.02, 6, 200),
        np.linspace(-3, 5, 240),
        np.linspace(-9, 6, 120),
        indexing="ij",
        sparse=True,
    )
    log_p = 0.0
    for words in SAID:
        lead = np.sqrt(2) * d
        for word in words:
            sign = 1 if word == "a" else -1
            log_p = log_p + special.log_expit(sign * lead)
            lead = lead + sign * special.log_expit(logit)
    top = stats.gamma.logpdf(sigma, 4, scale=1 / 4) + stats.norm.logpdf(logit, -3, 1.5)
    weights = special.softmax(log_p + stats.norm.logpdf(d, 0, sigma) + power * top)
    values = {"sigma": sigma, "alpha": special.expit(logit), "sizes": special.expit(np.sqrt(2) * d)}
    means = {name: (weights * x).sum() for name, x in values.items()}
    return {
        n: (means[n], np.sqrt((weights * (x - means[n]) ** 2).sum())) for n, x in values.items()
    }


def draws_of(result, name):
    values = result.posterior[name]
    return (values.sel(item="a") if name == "sizes" else values).to_numpy().ravel()


@pytest.fixture(scope="module")
def nuts():
    return fit(MODEL, LISTS, seed=1, draws=5000)


def test_nuts_matches_the_grid(nuts):
    assert nuts.diagnostics.ok
    for name, (mean, sd) in grid_moments().items():
        # About four Monte Carlo errors, at 10,000 effective draws.
        assert draws_of(nuts, name).mean() == pytest.approx(mean, abs=0.04 * sd)
        assert draws_of(nuts, name).std() == pytest.approx(sd, rel=0.04)


def test_power_scaling_matches_the_grid(nuts):
    for priors, power in [("wider", 0.5), ("narrower", 2)]:
        mean, sd = grid_moments(power)["sigma"]
        assert abs(mean - grid_moments()["sigma"][0]) > 0.2 * sd
        weights = power_scalings(nuts)[priors].weights
        assert weights @ draws_of(nuts, "sigma") == pytest.approx(mean, abs=0.06 * sd)


def test_advi_is_near_the_grid_and_knows_when_it_has_not_converged():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "ADVI's approximation")
        result = fit(MODEL, LISTS, "advi", seed=1)
        with pytest.warns(SwirlWarning, match="stopped before it converged"):
            assert not fit(MODEL, LISTS, "advi", seed=1, max_steps=20).diagnostics.ok
    assert result.diagnostics.converged
    for name, (mean, sd) in grid_moments().items():
        assert draws_of(result, name).mean() == pytest.approx(mean, abs=0.25 * sd)
        assert draws_of(result, name).std() == pytest.approx(sd, rel=0.3)


def test_the_same_seed_gives_the_same_draws_on_any_number_of_cores(nuts):
    again = fit(MODEL, LISTS, seed=1, draws=5000, cores=1)
    xr.testing.assert_equal(again.posterior, nuts.posterior)


DRAW_WITH_RUNS = """
import numpy as np
from swirlmc.data import read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl

rng = np.random.default_rng(1)
vectors = {f"item{k}": rng.normal(size=5) for k in range(70)}
lists = read_lists(rng.choice(list(vectors), (30, 15)).tolist()).with_similarity(vectors)
result = fit(Swirl.preset("runs"), lists, seed=1, chains=1, tune=50, draws=25)
print(result.posterior["beta"].to_numpy().tolist())
"""


def test_the_same_seed_gives_the_same_draws_before_and_after_caching(tmp_path, python):
    empty = {"PYTENSOR_FLAGS": f"base_compiledir={tmp_path}", "NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (python("-c", DRAW_WITH_RUNS, env=os.environ | empty) for _ in range(2))
    assert len(json.loads(first)[0]) == 25
    assert first == second


def test_arviz_and_pymc_accept_the_result(nuts):
    assert "alpha[all]" in az.summary(nuts.idata, var_names=["alpha"]).index
    assert np.isfinite(az.loo(nuts.idata, var_name="length").elpd)
    assert {"subject", "group", "item", "list"} <= set(nuts.posterior.coords)
    few = nuts.idata.isel(draw=slice(5))
    theirs = pm.compute_log_likelihood(
        few,
        model=MODEL.build(LISTS),
        extend_inferencedata=False,
        progressbar=False,
        compile_kwargs={"mode": "FAST_COMPILE"},
    )
    for name in ("length", "responses"):
        np.testing.assert_allclose(few["log_likelihood"][name], theirs[name])


def test_predictive_draws(nuts):
    predicted = nuts.posterior_predictive(2000)["posterior_predictive"]
    responses = predicted["responses"]
    assert ((responses >= 0).sum("position") == predicted["length"]).all()
    distinct = sum((responses == item).any("position") for item in (0, 1))
    assert (predicted["length"] - distinct == predicted["repeats"]).all()
    assert predicted["length"].mean() == pytest.approx(draws_of(nuts, "lambda").mean(), rel=0.03)
    prior = nuts.prior_predictive(1000, responses=False)["prior"]
    assert (
        stats.kstest(prior["logit_alpha"].to_numpy().ravel(), stats.norm(-3, 1.5).cdf).pvalue > 1e-3
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda tree: tree["posterior"]["sigma"].values[0].__iadd__(1), "R-hat .* for sigma"),
        (lambda tree: tree["posterior"]["alpha"].values.sort(axis=1), "Too few independent"),
        (lambda tree: tree["sample_stats"]["diverging"].values[0, :3].fill(True), "3 of the draws"),
        (lambda tree: tree["sample_stats"]["energy"].values.sort(axis=1), "BFMI"),
    ],
)
def test_each_check_can_fail(nuts, spoil, message):
    tree = nuts.idata.copy(deep=True)
    spoil(tree)
    problems = diagnose("nuts", tree, MODEL.build(LISTS)).problems
    assert any(re.search(message, problem) for problem in problems)


@pytest.mark.parametrize(
    ("k", "words"), [(0.703, "0.70, just above 0.7"), (0.9, "0.90, above 0.7")]
)
def test_a_value_that_prints_as_its_limit_is_just_past_it(k, words):
    tree = xr.DataTree.from_dict({"posterior": xr.Dataset(attrs={"converged": 1, "pareto_k": k})})
    assert words in diagnose("advi", tree).problems[0]


def test_save_and_load(nuts, inputs, tmp_path):
    lists = read_lists(inputs / "excel_europe.csv", frequencies={"dog": 3})
    for result in (nuts, replace(fit(Swirl(), lists, "mle"), analysis={"command": "x"})):
        result.save(tmp_path / "fit.nc")
        again = load(tmp_path / "fit.nc")
        xr.testing.assert_identical(again.idata, result.idata)
        assert again.data.to_dict() == result.data.to_dict() | {"variables": {}}
        for name in vars(result).keys() - {"idata", "data"}:
            assert getattr(again, name) == getattr(result, name)


def test_damaged_and_foreign_files(nuts, tmp_path):
    path = tmp_path / "fit.nc"
    nuts.save(path)
    whole = path.read_bytes()
    for size in (0, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(SwirlError, match="truncated"):
            load(path)
    xr.Dataset().to_netcdf(path, engine="h5netcdf")
    with pytest.raises(SwirlError, match="not a fit"):
        load(path)
    xr.Dataset(attrs={"swirlmc_format": 99}).to_netcdf(path, engine="h5netcdf")
    with pytest.raises(SwirlError, match="Upgrade"):
        load(path)


def test_format_1_still_opens(tmp_path):
    result = load(Path(__file__).parent / "format_1.nc")
    assert list(result.data.counts().values()) == [4, 4, 18, 8, 2]
    assert {"favourites", "spread"} < set(result.model.alike)
    expected = Swirl.preset("hierarchical", priors={"sigma": "HalfNormal(1)"})
    assert result.model == replace(expected, alike=result.model.alike)
    assert set(compare_groups(result)["a"]) == {"patient"}
    assert "failed its checks" in report(result, tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("version", "preset"), [(7, "personal"), (9, "hierarchical")])
def test_later_formats_still_open(version, preset):
    """Fits of simulated lists, whose sampler recorded each draw's log density."""
    result = load(Path(__file__).parent / f"format_{version}.nc")
    assert result.model == Swirl.preset(preset)
    draws, stats = (x.isel(draw=slice(2)) for x in (result.posterior, result.idata["sample_stats"]))
    of_lists = (
        result.model.log_likelihood(result.data, draws).to_dataarray().sum(["variable", "subject"])
    )
    density = density_until_8(result) if version < 9 else Density(result.model.build(result.data))
    of_priors = density.log_prior_at(draws)
    np.testing.assert_allclose(np.ravel(of_lists) + of_priors, np.ravel(stats["logp"]), atol=0.02)


def test_format_2_still_opens():
    result, before = (load(Path(__file__).parent / f"format_{k}.nc") for k in (2, 1))
    assert set(result.idata) == set(before.idata)
    for group in before.idata:
        xr.testing.assert_allclose(result.idata[group].dataset, before.idata[group].dataset)


@pytest.mark.parametrize("stored", ["released/hierarchical.nc", "inference/response_format_1.nc"])
def test_one_call_makes_a_saved_fit_ready_for_arviz(stored):
    result = load(Path(__file__).parents[1] / stored)
    tree = result.to_arviz(draws=20)
    total = sum(x.sum(x.dims[2:]) for x in result.idata["log_likelihood"].data_vars.values())
    (whole,) = tree["log_likelihood"].data_vars.values()
    np.testing.assert_allclose(whole.sum(whole.dims[2:]), total)
    with warnings.catch_warnings(action="ignore"):
        assert az.loo(tree).elpd < total.mean()
        az.plot_prior_posterior(tree, var_names=list(tree["log_prior"])[:1])
        for plot in (az.plot_ppc_dist, az.plot_ppc_rootogram, az.plot_ppc_pit, az.plot_ppc_tstat):
            plot(tree, **({"num_samples": 5} if plot is az.plot_ppc_dist else {}))
    plt.close("all")


def test_what_a_user_changed_is_stored_and_not_derived_again(nuts, tmp_path):
    tree = nuts.idata.isel(draw=slice(50)).copy(deep=True)
    tree["posterior"]["alpha"].values[3, 49] = 0.5
    tree["posterior"]["mine"] = tree["posterior"]["sigma"] / 3
    tree["log_likelihood"]["length"].values[3, 49] = 0.0
    replace(nuts, idata=tree).save(tmp_path / "fit.nc")
    xr.testing.assert_identical(load(tmp_path / "fit.nc").idata, tree)
