"""By default NUTS runs until its checks pass, and a seed still gives one result."""

import numpy as np
import pymc as pm
import pytest
import xarray as xr

from swirlmc.data import SwirlWarning, read_lists
from swirlmc.inference import fit, nuts
from swirlmc.inference.diagnostics import diagnose
from swirlmc.models import Swirl
from swirlmc.models.backend.density import Density

LISTS = read_lists(map(list, ["aab", "ab", "abab", "ba", "aba", "a", "abb", "baa"]))
MODEL = Swirl(priors={"sigma": "Gamma(4, 4)"})
pytestmark = pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")


class TwoPeaks(Swirl):
    def build(self, lists, fold=None):
        with super().build(lists, fold) as model:
            pm.Potential("peaks", -5 * (pm.Normal("x", 0, 3) ** 2 - 4) ** 2)
        return model


class Walled(Swirl):
    """A long step takes x far up one of two steep walls."""

    def build(self, lists, fold=None):
        with super().build(lists, fold) as model:
            pm.Potential("walls", -(pm.Normal("x") ** 12))
        return model


def test_it_stops_at_the_first_checkpoint_that_passes_on_any_number_of_cores(monkeypatch):
    # The first is too short for an effective sample size of 400.
    monkeypatch.setattr(nuts, "CHECKPOINTS", stops := (25, *nuts.CHECKPOINTS))
    result = fit(MODEL, LISTS, seed=1, cores=1)
    fixed = fit(MODEL, LISTS, seed=1, **result.settings | {"cores": 4, "draws": 1500})
    built = MODEL.build(LISTS)
    passed = (n for n in stops if diagnose("nuts", fixed.idata.isel(draw=slice(n)), built).ok)
    assert result.diagnostics.ok
    assert result.settings["draws"] == result.posterior.sizes["draw"] == next(passed) > 25
    assert fixed.posterior.sizes["draw"] == 1500
    again = fit(MODEL, LISTS, seed=1, **result.settings | {"cores": 4})
    xr.testing.assert_identical(again.posterior, result.posterior)
    assert again.diagnostics == result.diagnostics


def test_chains_that_never_agree_stop_at_the_budget_and_fail(monkeypatch):
    monkeypatch.setattr(nuts, "CHECKPOINTS", (100, 200))
    model = TwoPeaks(priors=MODEL.priors)
    with pytest.warns(SwirlWarning, match="The chains disagree"):
        result = fit(model, LISTS, seed=1, chains=6, tune=200)
    assert np.ptp(result.posterior["x"].mean("draw").to_numpy()) > 3
    assert result.settings["draws"] == result.posterior.sizes["draw"] == 200


def test_divergences_start_it_again_with_smaller_steps_unless_those_were_stated(monkeypatch):
    monkeypatch.setitem(nuts.DEFAULTS, "target_accept", 0.1)
    model = Walled(priors=MODEL.priors)
    stated = fit(model, LISTS, seed=1, target_accept=0.1)
    first = np.argmax(stated.idata["sample_stats"]["diverging"].any("chain").to_numpy())
    assert stated.diagnostics.divergences > 0
    assert stated.settings["draws"] == next(n for n in nuts.CHECKPOINTS if n > first)
    assert fit(model, LISTS, seed=1, draws=stated.settings["draws"]).settings == stated.settings
    mended = fit(model, LISTS, seed=1)
    assert (mended.diagnostics.ok, mended.settings["target_accept"]) == (True, 0.99)


@pytest.mark.parametrize(("parameters", "most"), [(5000, 4000), (10_000, 2000), (10**6, 1000)])
def test_a_large_model_has_a_smaller_budget(parameters, most):
    assert nuts.checkpoints(4, parameters)[-1] == most


def test_no_slope_is_exactly_zero_since_nutpie_would_crash_there():
    with pm.Model() as model:
        pm.Normal("x", shape=2)
    slopes = Density(model).posterior(np.array([0.0, 2.0]))[1:]
    assert 0 < abs(slopes[0]) < 1e-100
    assert slopes[1] == -2
