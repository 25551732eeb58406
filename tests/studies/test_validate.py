"""`validate` passes on the real methods, and its checks can fail."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from swirlmc.analysis.studies import agreement, calibration, tally
from swirlmc.analysis.studies.quadrature import Block
from swirlmc.analysis.studies.reference_models import reference_model
from swirlmc.analysis.studies.validation import Validation


@pytest.mark.slow
@pytest.mark.parametrize("model", ["swirl", "response"])
def test_the_quick_form_passes_and_rejects_the_wrong_model(model, cli, tmp_path):
    options = ["--quick", "--models", model, "--workers", 1, "--json", "--out", tmp_path]
    status, out, errors = cli("validate", *options)
    found = json.loads(out)
    assert (status, found["failures"]) == (0, []), errors
    against = {"swirl": {"quadrature", "mle"}, "response": {"quadrature"}}[model]
    assert {row["against"] for row in found["agreement"]} == against
    nuts = {row["model"]: row["uniform"] for row in found["calibration"] if row["method"] == "nuts"}
    assert nuts == {model: True, calibration.WRONG: False}
    assert "log-likelihood" in set(pd.read_csv(tmp_path / "tables/ranks.csv")["quantity"])
    assert "Every check passed" in (tmp_path / "report.html").read_text("utf-8")


def test_quadrature_matches_scipys_on_a_skewed_posterior():
    def weight(z, power):
        return np.exp(z) ** power * stats.norm.pdf(z) * stats.poisson.pmf(3, np.exp(z))

    total, first, second = (integrate.quad(weight, -9, 5, (power,))[0] for power in range(3))
    block = Block(1, lambda z: (3 * z[:, 0] - np.exp(z[:, 0]), {"rate": np.exp(z[:, 0])}))
    mean, sd = block.moments()["rate"]
    assert mean == pytest.approx(first / total, rel=1e-4)
    assert sd == pytest.approx(np.sqrt(second / total - (first / total) ** 2), rel=1e-4)


@pytest.mark.parametrize("name", ["swirl", "hierarchical", "runs", "network", "response"])
@pytest.mark.slow
def test_a_coarser_grid_gives_the_same_moments(name):
    for block in reference_model(name).blocks:
        coarse = block.moments(nodes=11)
        for quantity, (means, sds) in block.moments().items():
            # A fifth of what NUTS is allowed.
            assert np.abs((np.array(coarse[quantity]) - [means, sds]) / sds).max() < 0.03


def normal_ranks(shift, scale, count=200):
    """A standard normal truth, ranked among draws from a posterior that may be wrong."""
    rng = np.random.default_rng(1)
    draws = rng.normal(shift, scale, (count, calibration.RANKED_DRAWS))
    rank = (draws < rng.normal(size=(count, 1))).sum(axis=1)
    return pd.DataFrame({"rank": rank, "nudge": rng.random(count), "quantity": "mean"})


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (0.5, 1), (0, 0.6), (0, 1.7)])
def test_biased_narrow_and_wide_posteriors_fail(shift, scale):
    run = {"model": "swirl", "method": "nuts"}
    fits = pd.DataFrame([run | {"status": "ok"}] * 200)
    ranks = normal_ranks(shift, scale).assign(**run, replicate=range(200), run_again=False)
    result = Validation(1, pd.DataFrame(), ranks, fits)
    assert result.passed == ((shift, scale) == (0, 1))
    covered = np.diff(stats.norm.cdf(stats.norm(shift, scale).interval(0.95))).item()
    assert result.calibration["coverage_95"].item() == pytest.approx(covered, abs=0.08)


def test_an_unconverged_fit_is_run_again_and_counted(monkeypatch):
    lengths, verdicts = [], iter([True, False, True, False, False])

    def has_converged(posterior, quantities):
        lengths.append(posterior.sizes["draw"])
        return next(verdicts)

    monkeypatch.setattr(calibration, "has_converged", has_converged)
    about = [{"model": "swirl", "method": "nuts", "replicate": k} for k in range(3)]
    outcomes = [calibration.ranks(calibration.Trial(**one, seed=1)) for one in about]
    assert lengths == [500, 500, 1500, 500, 1500]
    table = Validation(1, pd.DataFrame(), *tally.rows_and_counts(about, outcomes)).calibration
    assert table[["run_again", "unconverged", "passed"]].to_numpy().tolist() == [[2, 1, False]]


def test_a_failure_is_named_and_exits_with_one(cli, monkeypatch):
    monkeypatch.setitem(agreement.MOST_ERROR, "map", 0)
    options = ["--models", "swirl", "--methods", "map", "--replicates", 2, "--workers", 1]
    status, out, _ = cli("validate", *options)
    assert status == 1
    assert "swirl by map disagrees with quadrature" in out
    assert "wrong model was not rejected" in out
