"""Worst scale, position bias, lapses and groups of annotators, against simulated truths."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from scipy import special

from swirlmc.analysis import (
    annotator_contrasts,
    annotator_slopes,
    annotators,
    compare,
    item_differences,
    report,
    split_half,
    write_results,
)
from swirlmc.analysis.choices.held_out import preset, score
from swirlmc.data import Answer, SwirlError, read_answers
from swirlmc.inference import fit, load
from swirlmc.inference.built_model import BuiltModel
from swirlmc.inference.fitting import fit_built
from swirlmc.models import ResponseModel
from swirlmc.models.folds import Fold

pytestmark = [
    pytest.mark.filterwarnings("ignore:The chains disagree", "ignore:Too few independent"),
    pytest.mark.usefixtures("short_chains_may_claim"),
]
BRIEF = {"seed": 1, "chains": 1, "tune": 250, "draws": 250, "progress": False}
SINGLE = "ignore:R-hat cannot be computed"
WORDS = np.array([f"w{k:02}" for k in range(20)])
UTILITY = np.linspace(-2.5, 2.5, 20)
BIAS = np.array([0.5, 0, 0, -0.5])
TERMS = {"worst_scale": True, "position_bias": True, "lapses": True}


def best_worst(rng, who, count, utility, worst_scale=1.0, bias=0.0, lapse=0.0):
    for _ in range(count):
        shown, attends = rng.choice(len(utility), 4, replace=False), rng.random() >= lapse
        best = np.argmax(attends * (utility[shown] + bias) + rng.gumbel(size=4))
        low = -attends * worst_scale * utility[shown] + rng.gumbel(size=4)
        low[best] = -np.inf
        yield Answer(
            WORDS[shown].tolist(), WORDS[shown[best]], WORDS[shown[low.argmax()]], annotator=who
        )


@pytest.fixture(scope="module")
def crowd():
    """Twelve annotators, of whom P0 answers at random."""
    rng = np.random.default_rng(0)
    return read_answers(
        answer
        for k in range(12)
        for answer in best_worst(rng, f"P{k}", 120, UTILITY, 0.5, BIAS, 0.03 if k else 1.0)
    )


@pytest.fixture(scope="module")
def grouped():
    """Patients value w05 and w14 differently, and sensitivity falls with age."""
    rng, answers = np.random.default_rng(1), []
    people = pd.DataFrame({"id": [f"P{k}" for k in range(20)], "age": np.linspace(20, 80, 20)})
    people = people.assign(group=["controls", "patients"] * 10, address="1 Secret Street")
    for who, age, group, _ in people.itertuples(index=False):
        utility = UTILITY + (group == "patients") * 3 * (1.0 * (WORDS == "w05") - (WORDS == "w14"))
        sensitivity = np.exp(-0.02 * (age - 50) - 0.6 * (group == "patients"))
        answers += best_worst(rng, who, 60, sensitivity * utility)
    return read_answers(answers, groups=people)


@pytest.fixture(scope="module")
def group_fit(grouped):
    model = ResponseModel(formula="group + age")
    return fit_built(
        BuiltModel(model, grouped), "nuts", 1, False, {"chains": 1, "tune": 250, "draws": 250}
    )


@pytest.mark.filterwarnings(SINGLE)
def test_the_terms_are_recovered_and_the_careless_annotator_found(crowd, tmp_path):
    result = fit(ResponseModel(annotators=True, **TERMS), crowd, **BRIEF)
    draws, over = result.posterior, ("chain", "draw")
    assert abs(draws["worst_scale"].mean() - 0.5) < 3.3 * draws["worst_scale"].std() < 0.25
    bias = draws["position_bias"]
    assert (abs(bias.mean(over) - [BIAS, 0 * BIAS]) < 3.3 * bias.std(over)).all()
    careless = annotators(result).set_index("annotator")["p_careless"]
    assert careless["P0"] > 0.95
    assert careless.drop("P0").max() < 0.1
    write_results(result, tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Of the 12 annotators, 1 was probably careless" in page
    assert "Flagged as careless: P0" in page
    assert "P0" not in page[page.index("For your paper") :]
    xr.testing.assert_identical(load(tmp_path / "fit.nc").idata, result.idata)


def test_a_failed_check_names_the_term_to_try(crowd, tmp_path):
    found = write_results(fit(ResponseModel(), crowd, "map"), tmp_path)
    advice = {row["statistic"]: row["term_to_try"] for row in found["checks"]}
    assert (advice["first_shown"], advice["top"]) == ("position-bias", "worst-scale")
    assert "<code>--position-bias</code>" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_compare_ranks_the_terms(crowd):
    names = ["identity", "identity+worst-scale", "+Worst_Scale+position-bias+lapses"]
    table = compare(names, crowd, folds=2, workers=1, progress=False).table()
    assert list(table["model"]) == names[::-1]
    with pytest.raises(SwirlError, match="worst-scale, position-bias, lapses, groups"):
        preset("identity+lapse")


def test_a_new_annotators_lapses_are_integrated_out(crowd):
    """Against a sum over a grid of their sensitivity and lapse rate."""
    fixed = {"tau_sensitivity": 0.2, "tau_lapse": 3, "logit_lapse": -3, "sigma_item": 1.5}
    model = ResponseModel(annotators=True, lapses=True, priors=fixed)
    who = pd.Series([answer.annotator for answer in crowd])
    fold = Fold(who.isin(["P0", "P1"]).to_numpy())
    result = fit_built(BuiltModel(model, crowd, fold), "map", 1, False, {})
    utility = dict(zip(crowd.items, result.posterior["utility"].to_numpy()[0, 0], strict=True))
    z = np.linspace(-5, 5, 101)
    k, lapse = np.exp(0.2 * z)[:, None], special.expit(-3 + 3 * z)
    prior = special.log_softmax(-(z[:, None] ** 2 + z**2) / 2)
    for name, found in score(result, fold, who).set_index("unit")["items"].items():
        total = prior.copy()
        for one in (one for one in crowd if one.annotator == name):
            u = k * [utility[item] for item in one.shown]
            best, worst = one.shown.index(one.best[0]), one.shown.index(one.worst[0])
            rest = np.exp(-u).sum(axis=1) - np.exp(-u[:, best])
            p = special.softmax(u, axis=1)[:, best] * np.exp(-u[:, worst]) / rest
            total += np.log((1 - lapse) * p[:, None] + lapse / 12)
        assert found == pytest.approx(special.logsumexp(total), abs=0.2)


def test_group_differences_and_slopes_are_recovered(group_fit):
    table = item_differences(group_fit).set_index("item")
    assert set(table.index[table["clear"]]) == {"w05", "w14"}
    assert table["mean"]["w05"] > 0 > table["mean"]["w14"]
    assert (table["a"] == "patients").all()
    flipped = item_differences(group_fit, "Patients").set_index("item")
    np.testing.assert_allclose(flipped["mean"][table.index], -table["mean"])
    contrast = annotator_contrasts(group_fit).set_index("parameter").loc["sensitivity"]
    assert contrast["lower"] < np.exp(-0.3) - np.exp(0.3) < contrast["upper"] < 0
    slope = annotator_slopes(group_fit).iloc[0]
    assert slope["lower"] < -0.02 < slope["upper"] < 0


def test_a_saved_fit_keeps_only_the_columns_that_it_uses(group_fit, tmp_path):
    found = write_results(group_fit, tmp_path, reference="patients", reliability=0.99)
    assert found["contrasts"][0]["b"] == "patients"
    assert found["answers_needed"][-1]["reliability"] == 0.99
    again = load(tmp_path / "fit.nc")
    assert list(again.data.annotator_variables) == ["age"]
    assert b"Secret" not in (tmp_path / "fit.nc").read_bytes()
    assert again.analysis["questions"] == {"reference": "patients", "reliability": 0.99}
    pd.testing.assert_frame_equal(item_differences(again), item_differences(group_fit))


def test_the_log_likelihood_with_every_term_is_pymcs():
    """With vectors, attributes, labels, groups and tastes."""
    rng, rows = np.random.default_rng(2), []
    for question in range(60):
        who, shown = question % 6, rng.choice(WORDS[:6], 3, replace=False)
        rows += [
            (f"P{who}", "ab"[who % 2], who**2, question, item, rng.normal(), place == question % 3)
            for place, item in enumerate(shown)
        ]
    frame = pd.DataFrame(
        rows, columns=["annotator", "arm", "age", "question", "item", "cost", "chosen"]
    )
    frame["direction"] = np.where(frame["question"] % 4, "positive", "negative")
    frame["label"] = np.where(frame["chosen"], rng.choice(["positive", "negative"], len(rows)), "")
    vectors = dict(zip(WORDS, rng.normal(size=(20, 3)), strict=True))
    answers = read_answers(frame, group_column="arm", attributes="cost", vectors=vectors)
    model = ResponseModel(formula="group * age", item_effects=True, **TERMS)
    built = model.build(answers)
    assert {"tau_taste", "group_slope", "group_weight_z", "group_threshold"} <= set(
        built.named_vars
    )
    prior = pm.sample_prior_predictive(
        2, built, random_seed=1, compile_kwargs={"mode": "FAST_COMPILE"}
    )
    draws = prior["prior"].to_dataset()
    theirs = pm.compute_log_likelihood(
        xr.DataTree.from_dict({"posterior": draws}),
        model=built,
        extend_inferencedata=False,
        progressbar=False,
        compile_kwargs={"mode": "FAST_COMPILE"},
    )
    total = theirs["picks"].sum("question") + theirs["labels"].sum("labelling")
    np.testing.assert_allclose(model.log_likelihood(answers, draws)["answers"].sum("answer"), total)


def test_terms_that_the_answers_cannot_inform():
    rng = np.random.default_rng(0)
    sets = [rng.choice(WORDS, 3, replace=False).tolist() for _ in range(30)]
    ranked = read_answers(Answer(shown, shown) for shown in sets)
    with pytest.raises(SwirlError, match="the answers need both"):
        ResponseModel(worst_scale=True).prepare(ranked)
    with pytest.raises(SwirlError, match="lists items by rank"):
        ResponseModel(position_bias=True).prepare(ranked)
    fixed = read_answers(Answer(tuple("abc"), item) for item in "abcab")
    with pytest.raises(SwirlError, match="always listed in the same place"):
        ResponseModel(position_bias=True).prepare(fixed)
    with pytest.raises(SwirlError, match="fits only the response model, without"):
        fit(ResponseModel(lapses=True), fixed, "ep")
    with pytest.raises(SwirlError, match="Groups are of annotators"):
        read_answers(list(fixed), groups={"P1": "a"})


TABLE = """Participant;Diagnosis;Age;Item1;Item2;chosen
007;Patient;61;a;b;a
007;;;b;c;c
8;control;40;a;c;a
9;patient ;NA;a;b;b
10;;30;b;c;b
11;control;35;b;c;b
"""


def test_groups_come_from_the_answers_or_from_a_table(write):
    path = write(TABLE)
    plain = read_answers(path)
    assert plain.groups == ()
    assert "To compare groups, give --group-column Diagnosis." in plain.log.notes
    own = read_answers(path, group_column="diagnosis")
    table = write("id,dx\n7,Patient\n8,control\n9,Patient\n11,control\n99,control\n", "people.csv")
    joined = read_answers(path, groups=table)
    assert own.group_of == joined.group_of
    assert list(own.group_of.values()) == ["Patient", "control", "Patient", "", "control"]
    assert "people.csv has 1 id with no answer: 99." in joined.log.warnings
    kept = ResponseModel(by_group=True, covariates="age").prepare(own)
    assert kept.subjects == ("007", "8", "11")
    assert kept.dropped == {
        "no group for their annotator": [6],
        "no value for age for their annotator": [5],
    }
    assert kept.log.warnings[-1] == "Left out 1 annotator with no value for age: 9."
    with pytest.raises(SwirlError, match="annotator 007 has more than one value"):
        read_answers(write(TABLE.replace("007;;", "007;control;")), group_column="Diagnosis")
    with pytest.raises(SwirlError, match="'sex', which is no column with one value for each annot"):
        ResponseModel(formula="group * sex").prepare(own)


def test_a_slip_in_a_covariate_and_a_lone_group_are_named():
    rows = [(f"P{k // 2}", "a", 30 + k // 2 + (k == 0), "x", "yes") for k in range(12)]
    frame = pd.DataFrame(rows, columns=["annotator", "arm", "age", "item", "label"])
    slip, lone = read_answers(frame, group_column="arm").log.warnings
    assert "'age' has one value for most annotators, but several for P0" in slip
    assert "fewer than two groups" in lone


def test_split_half_equals_the_correlation_of_two_independent_halves():
    """And Spearman–Brown's projection holds for a study of the size that it asks for."""
    rng = np.random.default_rng(3)
    chance = rng.beta(2, 2, 300)

    def labels(each):
        return read_answers(
            Answer(f"w{k}", **{"positive" if rng.random() < p else "negative": f"w{k}"})
            for k, p in enumerate(chance)
            for _ in range(each)
        )

    found, signal, noise = split_half(labels(8)), chance.var(), (chance * (1 - chance)).mean()
    assert found.pearson == pytest.approx(signal / (signal + noise / 4), abs=0.08)
    assert found.whole == pytest.approx(signal / (signal + noise / 8), abs=0.08)
    assert found.needed(0.9) / 300 == pytest.approx(9 * noise / signal, rel=0.3)
    assert found.needed(found.whole) == 2400
    assert split_half(labels(1)) is None
    with pytest.raises(SwirlError, match="between 0 and 1"):
        found.needed(90)


def test_the_command(cli, grouped, write, tmp_path):
    rows = [
        (a.annotator, grouped.group_of[a.annotator], *a.shown, *a.best, *a.worst) for a in grouped
    ]
    frame = pd.DataFrame(
        rows, columns=["rater", "arm", "Item1", "Item2", "Item3", "Item4", "best", "worst"]
    )
    start = "choices", "fit", write(frame.to_csv(index=False)), "--group-column", "arm"
    status, _, errors = cli(*start, "--reference", "doctors")
    assert (status, "Choose from: controls, patients" in errors) == (1, True)
    status, out, _ = cli(*start, "--no-tastes", "--worst-scale", "--method", "map", "--json")
    found = json.loads(out)
    assert {row["item"] for row in found["item_differences"][:2]} == {"w05", "w14"}
    assert [row["parameter"] for row in found["contrasts"]] == ["sensitivity", "worst_scale"]


def test_format_5_still_opens(tmp_path):
    result = load(Path(__file__).parent / "response_format_5.nc")
    assert result.data.groups == ("old", "young")
    assert list(annotator_slopes(result)["covariate"].unique()) == ["score"]
    assert len(item_differences(result)) == 5
    assert "simulated" in report(result, tmp_path / "report.html").read_text("utf-8")


def test_a_fit_with_heavy_tailed_lapses_keeps_its_estimates(tmp_path):
    """The file's JSON holds what the release that wrote it derived from the same draws."""
    path = Path(__file__).parent / "response_format_7.nc"
    result = load(path)
    for name, means in json.loads(path.with_suffix(".json").read_text()).items():
        np.testing.assert_allclose(result.posterior[name].mean(("chain", "draw")), means, 1e-6)
    assert "heavier tails" in result.warnings[-1]
    result.save(tmp_path / "again.nc")
    xr.testing.assert_allclose(load(tmp_path / "again.nc").posterior, result.posterior)
