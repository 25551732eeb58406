"""What the bold sentences claim, and the contrasts in the classic scores."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import special, stats

from swirlmc.analysis import analyze, classic_scores, compare_groups
from swirlmc.analysis.lists.confound import deleted_repeats
from swirlmc.analysis.lists.results import Questions, Results
from swirlmc.analysis.lists.score_contrasts import score_contrasts
from swirlmc.analysis.reports.lists import findings, prose
from swirlmc.data import SwirlWarning, read_lists
from swirlmc.inference import load
from swirlmc.models import Swirl
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

RELEASED = Path(__file__).parents[1] / "released"
BETA = np.random.default_rng(0).normal(size=60)
pytestmark = pytest.mark.usefixtures("short_chains_may_claim")


def with_scores(seed):
    """Patients list fewer words. Their symptom scores lie far above the controls'."""
    groups = {"control": SimulatedGroup(26, 21, 0.05), "patient": SimulatedGroup(26, 14, 0.05)}
    lists, rng = simulate_study(groups, BETA, seed=seed)[0], np.random.default_rng(seed)
    scores = np.append(rng.normal(7, 0.3, 26), rng.normal(18, 4, 26))
    return lists.with_variable("symptoms", map(str, scores))


@pytest.mark.filterwarnings("ignore:The chains disagree", "ignore:Too few independent")
def test_an_adjusted_result_says_so_beside_the_unadjusted_one():
    lists, model = with_scores(1), Swirl(by_person=True, covariates="symptoms")
    with pytest.warns(SwirlWarning, match="barely overlap in the variable “symptoms”"):
        result = analyze(lists, model, chains=2, tune=300, draws=300, progress=False)
    answer = result.findings[0].answer
    assert "(adjusted for the variable “symptoms”)." in answer
    assert "Without adjustment, the patient group had shorter lists" in answer
    words = next(row for row in result.to_json()["unadjusted"] if row["parameter"] == "lambda")
    assert words["mean"] == pytest.approx(np.diff(lists.lengths.reshape(2, 26).mean(1))[0], abs=0.4)
    paragraph = prose.results_paragraph(result.page.results)
    assert "barely overlap" in paragraph
    assert "adjusted for group" in paragraph
    assert paragraph.count("comparisons") == 1


def test_groups_of_like_ages_get_no_such_warning():
    assert list(Swirl(by_group=True, covariates="age").design(with_scores(1)).poor_overlaps()) == []


@pytest.fixture(scope="module")
def results():
    return Results(load(RELEASED / "hierarchical.nc"), Questions())


@pytest.mark.parametrize(
    ("z", "divergences", "standing"),
    [
        (5, 0, "clear"),
        (2.03, 0, "doubted"),
        (0.5, 0, "doubted"),
        (-5, 0, "doubted"),
        (5, 99, "unchecked"),
    ],
)
def test_alpha_is_claimed_only_if_its_check_is_plain_and_converged(
    results, z, divergences, standing
):
    noise = np.random.default_rng(1).permutation(stats.norm.ppf(np.linspace(0.0005, 0.9995, 1000)))
    logit = np.stack([0 * noise, 0.1 * (z + noise)], -1).reshape(2, 500, 2) - 2
    logit = xr.DataArray(logit, {"group": ["control", "patient"]}, ["chain", "draw", "group"])
    check = {"logit_alpha": logit, "alpha": special.expit(logit), "kappa": logit**2}
    tree = results.fit.idata.copy()
    tree["personal_sizes"] = xr.Dataset(check, attrs={"divergences": divergences})
    own = object.__new__(Results)
    vars(own).update(vars(results), fit=replace(results.fit, idata=tree))

    row = next(row for row in own.to_json()["contrasts"] if row["parameter"] == "alpha")
    first = findings.findings(own)[0]
    assert row["standing"] == standing
    claimed, _, doubted = first.answer.partition("At first sight")
    assert ("a stronger tendency to repeat" in claimed) == (standing == "clear")
    assert ("favourite words" in doubted) == (standing != "clear")
    assert ("tendency to repeat" in findings.at_a_glance(own)[0].answer) == (standing == "clear")
    assert row["personal"] == pytest.approx(float(check["alpha"].diff("group").mean()))
    assert "allowing for each person’s favourite words" in first.detail
    assert compare_groups(own.fit)["personal"].dropna().tolist() == pytest.approx([row["personal"]])


def test_a_parameter_of_whole_groups_is_claimed_only_if_people_bear_it_out(results):
    table = results.typicality.assign(lower=0.1, mean=0.2, upper=0.3, standing="overstated")
    own = object.__new__(Results)
    vars(own).update(vars(results), typicality=table)
    assert (
        "At first sight, the patient group had a more typical choice of words than the control "
        "group, but" in findings.findings(own)[0].answer
    )

    eta = compare_groups(load(RELEASED / "runs.nc")).set_index("parameter").loc["eta"]
    assert eta["personal_lower"] < eta["lower"] < eta["upper"] < eta["personal_upper"]


@pytest.mark.parametrize(("repeaters", "is_said"), [(0, True), (1, True), (5, False)])
def test_a_group_whose_repeats_may_have_been_deleted(repeaters, is_said):
    words = [f"word{k}" for k in range(20)]
    said = [words + words[:1] * (k < repeaters) for k in range(20)] + [words + words[:1]] * 20
    lists = read_lists(said, ["control"] * 20 + ["patient"] * 20)
    found = list(deleted_repeats(lists, Swirl(by_group=True).design(lists)))
    assert found == [("control", repeaters, "patient", 20)] * is_said


def test_score_contrasts_are_welchs_over_peoples_means():
    groups = {"control": SimulatedGroup(14, 16, 0.05), "patient": SimulatedGroup(7, 11, 0.4)}
    lists = simulate_study(groups, BETA, seed=1, visits="ab")[0]
    scores = classic_scores(lists)
    table = score_contrasts(scores, Swirl(by_group=True).design(lists), 0).set_index("score")
    assert list(table.index) == ["correct", "perseverations"]
    for name, row in table.iterrows():
        means = scores.groupby(["group", "subject"])[name].mean()
        a, b = means["patient"], means["control"]
        welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
        assert (row["lower"], row["upper"]) == pytest.approx(welch)
        assert row["standardised"] == pytest.approx(
            (a.mean() - b.mean()) / np.hypot(a.std(), b.std()) * 2**0.5
        )


def test_adjusted_score_contrasts_cover_the_truth_under_a_confound():
    design = Swirl(by_group=True, covariates="symptoms").design(with_scores(1))
    rng, spread = np.random.default_rng(1), np.repeat([1, 3], 26)
    # The score follows from the symptoms alone.
    studies = [
        pd.DataFrame({"category": "", "correct": 5 * design.matrix[:, 0] + rng.normal(0, spread)})
        for _ in range(300)
    ]
    table = pd.concat(score_contrasts(study, design, 0) for study in studies)
    false = int(((table["lower"] > 0) | (table["upper"] < 0)).sum())
    assert len(table) == 300
    assert stats.binomtest(false, 300, 0.05).pvalue > 0.01
