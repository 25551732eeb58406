"""The quick R-hat and ESS, and the worst of them, against ArviZ's."""

import arviz as az
import numpy as np
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from swirlmc.inference.diagnostics import diagnose
from swirlmc.inference.screening import TAILS, rough_diagnostics


def chains_of(seed, chains, draws, count):
    """From antithetic to sticky. Some are skewed, or shifted or wider in one chain."""
    rng = np.random.default_rng(seed)
    noise = rng.standard_t(4, (count, chains, draws))
    memories = rng.uniform(-0.6, 0.98, count)
    x = np.array([signal.lfilter([1], [1, -m], e) for m, e in zip(memories, noise, strict=True)])
    x[::3, 0] += rng.normal(size=(len(x[::3]), 1))
    x[1::4, 0] *= 2
    x[::5] = np.exp(x[::5] / 3)
    # NUTS sometimes stays where it is.
    for t in np.flatnonzero(rng.random(draws - 1) < 0.1):
        x[..., t + 1] = x[..., t]
    return np.moveaxis(x, 0, -1)


def by_arviz(draws):
    data = xr.Dataset({"x": (("chain", "draw", "k"), draws)})
    found = az.rhat(data), az.ess(data, method="bulk"), az.ess(data, method="tail", prob=TAILS)
    return np.array([one["x"] for one in found])


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(2, 4), st.sampled_from([26, 100, 1000]))
def test_each_parameters_figures_are_arvizs(seed, chains, length):
    draws = chains_of(seed, chains, length, 12)
    np.testing.assert_allclose(rough_diagnostics(draws), by_arviz(draws), rtol=1e-9)


def test_the_worst_of_many_are_arvizs():
    length = 201
    draws, rng = chains_of(1, 4, length, 100), np.random.default_rng(1)
    sample = "chain", "draw"
    stats = {"energy": rng.normal(size=(4, length)), "diverging": np.zeros((4, length), bool)}
    groups = {"posterior": xr.Dataset({"x": ((*sample, "k"), draws)})}
    groups["sample_stats"] = xr.Dataset({name: (sample, x) for name, x in stats.items()})
    found, (rhat, bulk, tail) = diagnose("nuts", xr.DataTree.from_dict(groups)), by_arviz(draws)
    worst = found.max_rhat, found.min_ess_bulk, found.min_ess_tail
    np.testing.assert_allclose(worst, [rhat.max(), bulk.min(), tail.min()], rtol=1e-12)
    assert found.worst["max_rhat"] == f"x[{rhat.argmax()}]"
