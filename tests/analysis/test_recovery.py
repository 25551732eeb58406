"""Hierarchical fits of simulated studies, against the values that made them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from swirlmc.analysis import (
    changes,
    compare_groups,
    group_estimates,
    people,
    predictive_checks,
    slopes,
    write_results,
)
from swirlmc.data import SwirlError, read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

BETA = np.random.default_rng(0).normal(0, 1.2, 80)
pytestmark = pytest.mark.usefixtures("short_chains_may_claim")


def row(table, **keys):
    (found,) = table[(table[list(keys)] == pd.Series(keys)).all(axis=1)].to_dict("records")
    return found


def assert_recovers(found, truth):
    """The truth is within 3.3 posterior SDs (99.9%), and the interval excludes zero."""
    assert abs(found["mean"] - truth) < 3.3 * (found["upper"] - found["lower"]) / 3.92
    assert min(found["lower"] * truth, found["upper"] * truth) > 0


@pytest.fixture(scope="module")
def groups():
    design = {"control": SimulatedGroup(40, 26, 0.06), "patient": SimulatedGroup(40, 20, 0.25)}
    lists, truth = simulate_study(
        design, [BETA, 1.3 * BETA], seed=1, visits="123", tau_alpha=1, slope_lambda=-0.01
    )
    return fit(Swirl.preset("hierarchical", covariates=["age"]), lists, seed=1), truth


def test_group_differences_and_a_slope(groups):
    result, truth = groups
    contrasts = compare_groups(result)
    age = truth["age"].mean() - 60
    assert_recovers(
        row(contrasts, parameter="lambda", a="patient", b="control"), -6 * np.exp(-0.01 * age)
    )
    assert_recovers(row(contrasts, parameter="alpha"), 0.19)
    assert_recovers(row(slopes(result), parameter="lambda", covariate="age"), -0.01)
    none = row(slopes(result), parameter="alpha")
    assert abs(none["mean"]) < 3.3 * (none["upper"] - none["lower"]) / 3.92
    spread = np.exp(result.posterior["spread"].diff("group"))
    assert abs(spread.mean() - 1.3) < 3.3 * spread.std()


def test_personal_alpha(groups):
    result, truth = groups
    table = people(result).set_index("subject")
    true = truth.groupby("subject")["alpha"].first()
    assert true.between(table["alpha_lower"], table["alpha_upper"]).mean() > 0.85
    # Within groups, so that the group difference cannot carry the correlation.
    for _, members in table.groupby("group"):
        assert np.corrcoef(logit(members["alpha"]), logit(true[members.index]))[0, 1] > 0.6


def test_the_reference_and_the_equivalence_region(groups):
    result, _ = groups
    forward = compare_groups(result, rope={"lambda": 20, "alpha": 0.01, "distinct_words": 9})
    backward = compare_groups(result, "Patient")
    np.testing.assert_allclose(forward["lower"], -backward["upper"])
    decisions = forward.set_index("parameter")["decision"]
    assert (decisions["lambda"], decisions["alpha"]) == ("equivalent", "different")
    with pytest.raises(SwirlError, match="Choose from: control, patient"):
        compare_groups(result, "HC")


def test_the_true_model_passes_its_checks(groups):
    assert (predictive_checks(groups[0])["misfit"] != "").sum() <= 2


def test_maps_scales_lie_inside_the_posterior_intervals(groups):
    result, _ = groups
    mode = fit(result.model, result.data, "map")
    for name in ("sigma", "tau_lambda", "tau_alpha", "sigma_delta"):
        lower, upper = np.quantile(result.posterior[name], [0.025, 0.975])
        assert lower < mode.posterior[name].item() < upper
    with pytest.raises(SwirlError, match="needs a posterior"):
        compare_groups(mode)


@pytest.mark.filterwarnings("ignore:The chains disagree", "ignore:Too few independent")
@pytest.mark.slow
def test_before_and_after_with_missed_visits(tmp_path):
    design = {
        "placebo": SimulatedGroup(45, 20, 0.3),
        "drug": SimulatedGroup(45, 20, 0.3, change_lambda=0.3, change_alpha=-1.5),
    }
    lists, _ = simulate_study(design, BETA, seed=2, visits=["pre", "post"])
    frame = lists.to_frame()
    missed = frame["subject"].str.endswith("0") & (frame["visit"] == "post")
    model = Swirl.preset("hierarchical", within="visit", group_sizes=False, group_spread=False)
    result = fit(model, read_lists(frame[~missed]), seed=1, chains=2, tune=300, draws=400)
    assert len(result.data) == 171

    table, words = changes(result), 20 * (np.exp(0.3) - 1)
    assert_recovers(
        row(table, kind="change", within="drug", a="post", b="pre", parameter="lambda"), words
    )
    assert_recovers(row(table, within="drug", parameter="alpha"), expit(logit(0.3) - 1.5) - 0.3)
    assert_recovers(row(table, kind="change_contrast", a="drug", parameter="lambda"), words)
    assert abs(row(table, within="placebo", parameter="lambda")["mean"]) < words / 2
    assert_recovers(row(group_estimates(result), group="drug", level="pre", parameter="lambda"), 20)
    own = people(result).groupby("group")["change_lambda[post]"].mean()
    assert own["drug"] - own["placebo"] > words / 2

    answers = [finding["answer"] for finding in write_results(result, tmp_path)["findings"]]
    assert any(
        answer.startswith("From “pre” to “post”, the drug group changed to longer lists")
        for answer in answers
    )
    assert "Simulated data" in (tmp_path / "report.html").read_text("utf-8")
