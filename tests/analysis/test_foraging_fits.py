"""The foraging model from a file to its report, and everywhere else that a model goes."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from swirlmc.analysis import Scenario, classify, compare, score_people, switches, write_results
from swirlmc.analysis.lists import switch_rules
from swirlmc.analysis.lists.wait_baseline import baseline
from swirlmc.analysis.reports.output import page_of
from swirlmc.analysis.studies.agreement import agreement
from swirlmc.analysis.studies.plan import Plan, planned_studies
from swirlmc.analysis.studies.populations import draw_populations
from swirlmc.app.options import Predictors
from swirlmc.data import SwirlError, load_dataset, read_lists, vectors
from swirlmc.inference import fit, load
from swirlmc.inference.built_model import BuiltModel
from swirlmc.models import Swirl
from swirlmc.models.draws import each_draw
from swirlmc.models.lists.binding import predictions
from swirlmc.models.lists.families.foraging.waits import Waits
from swirlmc.models.lists.speakers import Speakers
from swirlmc.models.regression.predictor import Predictor

pytestmark = [
    pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning"),
    pytest.mark.usefixtures("short_chains_may_claim"),
]
STORED = Path(__file__).parents[1] / "inference" / "format_3.nc"
MODEL = Swirl.preset("foraging")


def simulated(people, lists_each=1, **truth):
    scenario = Scenario(vocabulary=50, sigma=1, **truth)
    populations = draw_populations(scenario, scenario.groups(2), 1, 1)
    plan = Plan((people, people), lists_each)
    return planned_studies(
        scenario, populations, plan, 1, [replace(MODEL, joint="categories" in truth)]
    )[0].draw()


@pytest.fixture(scope="module")
def study():
    return simulated(25, clustering=(0.7, 0.3), speed=(40, 25), tau_speed=0.2, tau_clustering=0.3)


@pytest.fixture(scope="module")
def fitted(study):
    return fit(MODEL, study[0], chains=2, tune=250, draws=200, seed=1, progress=False)


def test_the_report_finds_who_clusters_less_and_is_slower(fitted, study, tmp_path):
    found = write_results(fitted, tmp_path)
    rows = {row["parameter"]: row for row in found["contrasts"]}
    assert rows["clustering"]["mean"] == pytest.approx(-0.4, abs=0.15)
    assert rows["speed"]["mean"] == pytest.approx(-15, abs=6)
    assert [rows[name]["standing"] for name in ("clustering", "speed")] == ["clear", "clear"]
    assert re.search(
        "patient group had .*a weaker tendency to cluster.*lower speed",
        found["findings"][0]["answer"],
    )
    assert (found["time_limit"], len(found["correlations"])) == (60, 3)
    said = pd.read_csv(tmp_path / "tables" / "responses.csv")
    assert said["item"].tolist() == [word for words in study[0] for word in words]
    assert said["p_switch"].isna().equals(said["position"] == 1)
    each = pd.read_csv(tmp_path / "tables" / "people.csv")
    assert np.corrcoef(each["speed"], study[1]["speed"])[0, 1] > 0.7
    assert {"time_line", "around_switches"} < {path.stem for path in tmp_path.glob("figures/*")}


def test_a_shareable_copy_has_no_response(fitted, tmp_path):
    brief = replace(fitted, idata=fitted.idata.isel(draw=slice(25)))
    write_results(brief, tmp_path, shareable=True)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not {"responses", "time_line"} & {path.stem for path in files}
    files = (
        zipfile.Path(path, "word/document.xml") if path.suffix == ".docx" else path
        for path in files
    )
    assert not any("S001" in path.read_text("utf-8") for path in files)


def test_a_stored_fit_keeps_its_cues_times_and_marks():
    result = load(STORED)
    assert list(result.data.cues) == ["matrix", "spelling"]
    assert switches(result)[["p_switch", "wait", "marked"]].notna().any().all()


def test_the_fitting_methods_agree_with_quadrature():
    rows = agreement(("foraging", ("nuts", "map", "advi"), 1)).rows
    assert {"clustering", "speed"} < {row["parameter"] for row in rows}
    assert [row for row in rows if not row["passed"]] == []


def test_the_graph_and_the_predictions_agree_with_every_part_at_once():
    lists = simulated(4, 2, speed=30, categories=2, slope_alpha=0)[0].with_similarity("spelling")
    options = {"cues": "matrix,spelling,associations", "network_items": 8, "joint": True}
    model = Swirl.preset("foraging", formula="group * score", **options)
    compiled = BuiltModel(model, lists := model.prepare(lists))
    point = compiled.density.start + np.random.default_rng(0).normal(
        0, 0.2, compiled.density.start.shape
    )
    draws = compiled.draws(point[None, None])
    assert {"kappa", "slope_reliance_spelling", "partial_speed"} < set(draws)
    found = model.log_likelihood(lists, draws)
    graph = compiled.model.logp(compiled.model["responses"], sum=False)[0]
    values = dict(zip(compiled.model.value_vars, unravelled(compiled, point), strict=True))
    expected = graph.eval(values, on_unused_input="ignore", mode="FAST_COMPILE")
    np.testing.assert_allclose(
        (found["responses"] + found["waits"])[0, 0], model.design(lists).total(expected)
    )


def unravelled(compiled, point):
    shapes = list(compiled.density._shapes.values())
    parts = np.split(point, np.cumsum([int(np.prod(shape)) for shape in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def test_partial_correlations_give_the_textbook_ones():
    predictor, (ab, ac, bc) = (
        Predictor(True, True, False, None, False, tuple("abc")),
        (0.5, -0.3, 0.6),
    )
    values = {"tau_c": 1.0, "partial_b": np.arctanh([ab]), "partial_c": np.arctanh([ac, bc])}
    whole = bc * np.sqrt((1 - ab**2) * (1 - ac**2)) + ab * ac
    expected = [[1, whole, ac, 0], [whole, 1, ab, 0], [ac, ab, 1, 0], [0, 0, 0, 1]]
    np.testing.assert_allclose(predictor.correlations("cbad", values), expected)


def test_expected_switches_are_those_of_simulated_lists():
    scenario = Scenario(vocabulary=30, clustering=0.6)
    urns, rng = draw_populations(scenario, ["a"], 1, 1)[0].urns, np.random.default_rng(1)
    count, own = 4000, {"clustering": 0.6, "alpha": np.exp(-2), "kappa": 20}
    who = Speakers(np.zeros(count, int), np.arange(count), own)
    found = urns.switches(urns.draw(rng, np.full(count, 12), who)[0], who, None)
    expected = urns.expected(
        rng, Speakers(who.urn[:1], who.owner[:1], own), np.ones((1, 12)), 12, count
    )
    assert np.nansum(found) / count == pytest.approx(expected["switches"], rel=0.02)
    assert expected["cluster_size"] == pytest.approx(12 / (1 + expected["switches"]))


def test_a_slow_newcomer_is_scored_alike_alone_or_in_company(fitted):
    result = replace(fitted, idata=fitted.idata.isel(draw=slice(5)))
    words = list(next(iter(fitted.data)))[:8]
    slow = pd.DataFrame({"id": "slow", "item": words, "onset": 7.03 * np.arange(1, 9)})
    untimed = pd.DataFrame({"id": "other", "item": [*words, "yeti"]})
    alone, together = (
        score_people(result, read_lists(rows), progress=False)
        for rows in (slow, pd.concat([slow, untimed]))
    )
    assert alone.scores.set_index("score")["percentile"]["median_wait"] > 95
    pd.testing.assert_frame_equal(together.people.head(1), alone.people)
    np.testing.assert_allclose(together.switches[:8], alone.switches)


def test_nonsense_says_nothing_of_a_group_that_clusters_less(fitted):
    """A list's length is evidence too, so the check is to swap the groups' clustering alone."""
    brief = fitted.idata.isel(draw=slice(20))
    swapped = brief.copy(deep=True)
    for name in ("clustering", "logit_clustering"):
        swapped["posterior"][name].values = brief["posterior"][name].values[..., ::-1]
    lists = read_lists([[f"blick{k}" for k in range(17)], next(iter(fitted.data))[:17]])
    before, after = (
        special.logit(score_people(replace(fitted, idata=draws), lists).people["p[patient]"])
        for draws in (brief, swapped)
    )
    nonsense, real = np.abs(after - before)
    assert nonsense < 0.1
    assert real > 1


@pytest.mark.slow
def test_compare_scores_words_and_times_apart_and_classify_uses_both(study):
    model, how = replace(MODEL, correlated=False), {"workers": 1, "progress": False, "folds": 2}
    lists = study[0].take(np.arange(50) % 25 < 12)
    table = compare({"plain": Swirl(), "foraging": model}, lists, **how).table().set_index("model")
    assert table["per_response"]["foraging"] > table["per_response"]["plain"] + 0.1
    assert table["gain_per_wait"]["foraging"] > 0.03
    assert table["elpd"].tolist() == pytest.approx((table["items"] + table["lengths"]).tolist())
    assert classify(lists, model=model, method="map", **how).to_json()["auc"] > 0.85


def test_the_baseline_is_near_the_true_density_of_log_normal_waits():
    logs = np.random.default_rng(1).normal(np.linspace(0, 2, 40)[:, None], 0.5, (40, 300))
    person, bounds = np.repeat(np.arange(40), 300), np.repeat(logs.reshape(-1, 1), 2, axis=1)
    found = baseline(bounds, person, person == 20)[20]
    true = stats.lognorm.logpdf(np.exp(logs[20]), 0.5, scale=np.exp(np.linspace(0, 2, 40)[20]))
    assert found == pytest.approx(true.sum(), abs=6)


def test_the_published_rules():
    steps = np.array([[np.nan, 0.8, 0.1, 0.15, 0.9, 0.85, 0.2, np.nan]])
    np.testing.assert_array_equal(switch_rules.similarity_drop(steps)[0, 1:-1], [0, 1, 0, 0, 0, 0])
    # The SD is 0.35, so a change counts from 0.18.
    np.testing.assert_array_equal(switch_rules.delta(steps)[0, 1:-1], [0, 1, 1, 0, 0, 1])
    # A fall of 0.24 is 0.56 of the population's SD, but 0.46 of the sample's.
    assert switch_rules.delta(np.array([[np.nan, 1, 0.76, 0]]))[0, 1:].tolist() == [0, 1, 1]


def timed_file(column, values):
    rows = pd.DataFrame({"id": np.repeat(["a", "b"], len(values)), column: [*values] * 2})
    return rows.assign(item=[f"w{k % len(values)}" for k in range(len(rows))])


@pytest.mark.parametrize(
    ("column", "values", "remedy"),
    [
        ("rt", [1, 2, 4], {"time_kind": "onset"}),
        ("rt", [*range(1, 12), 3, 4, 5, 6, 7, 2, 8], {"time_kind": "interval"}),
        ("onset", [3, 1, 4, 1, 5, 2, 6], {"time_kind": "interval"}),
        ("onset", range(150, 6000, 250), {"time_unit": "ms"}),
    ],
)
def test_a_doubtful_guess_about_times_is_refused_with_its_remedy(column, values, remedy):
    rows, model = timed_file(column, values), Swirl(foraging=True, cues="spelling")
    with pytest.raises(SwirlError, match=next(iter(remedy))):
        model.prepare(read_lists(rows))
    assert model.prepare(read_lists(rows, **remedy)).log.time_doubts == ()
    assert "speed" not in replace(model, times=False).build(read_lists(rows)).named_vars


@pytest.mark.parametrize(("cut", "stated", "limit"), [(30, 60, 30), (40, None, 40), (90, None, 60)])
def test_first_seconds_is_the_time_limit_if_it_cuts_the_lists(study, cut, stated, limit):
    lists = read_lists(study[0].to_frame(), first_seconds=cut)
    model = Swirl(foraging=True, cues="spelling", time_limit=stated)
    assert predictions(model, model.prepare(lists)).model.term(Waits).limit == limit


@pytest.mark.slow
def test_a_joint_fit_takes_times_for_only_some_tasks(tmp_path):
    lists = simulated(8, speed=30, categories=2)[0]
    is_timed = (lists.table["category"] == "category 1").to_numpy()
    lists = replace(lists, times=np.where(is_timed[lists.list_index], lists.times, np.nan))
    result = fit(replace(MODEL, joint=True), lists, "laplace", seed=1, draws=100, progress=False)
    found = write_results(result, tmp_path)
    speeds = [row for row in found["estimates"] if row["parameter"] == "speed"]
    assert {row["level"] for row in speeds} == {"", "category 1"}
    assert [row["mean"] for row in speeds] == pytest.approx([30] * 4, rel=0.3)
    assert {row["kind"] for row in found["effects"] if row["parameter"] == "speed"} == {"contrast"}
    simulated_lists = result.posterior_predictive(20)["posterior_predictive"]
    assert simulated_lists["onsets"].isel(list=~is_timed).isnull().all()
    lengths = simulated_lists["length"].isel(list=~is_timed)
    assert lengths.mean() == pytest.approx(lists.lengths[~is_timed].mean(), rel=0.1)


def test_a_group_with_no_times_is_refused_and_a_late_limit_pointed_out(study):
    lists = study[0]
    is_patient = (lists.table["group"] == "patient").to_numpy()[lists.list_index]
    with pytest.raises(SwirlError, match="no list of patient has times"):
        MODEL.prepare(replace(lists, times=np.where(is_patient, np.nan, lists.times)))
    assert any("one long wait" in text for text in replace(MODEL, time_limit=180).cautions(lists))


@pytest.mark.slow
def test_flexible_lengths_with_a_covariate_have_a_report(tmp_path):
    model = Swirl(foraging=True, by_group=True, covariates="age", lengths="flexible")
    result = fit(
        model, simulated(5, clustering=0.5)[0], chains=1, tune=30, draws=25, seed=1, progress=False
    )
    rows = write_results(result, tmp_path)["effects"]
    assert {row["kind"] for row in rows if row["parameter"] == "dispersion"} == {"contrast"}


def test_each_word_has_its_similarities_and_the_cue_that_it_came_by(tmp_path):
    """In these lists each pair is alike in spelling or in the scheme, and never in both."""
    rng = np.random.default_rng(1)
    stems = ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 7)) for _ in range(12)]
    words = np.array([[stem + end for end in "aeiou"] for stem in stems])
    scheme = pd.DataFrame({"category": np.tile(list("vwxyz"), 12), "item": words.ravel()})

    def walk(share_by_spelling):
        row, column = rng.integers([12, 5])
        for _ in range(20):
            yield words[row, column]
            if rng.random() < share_by_spelling:
                column = (column + rng.integers(1, 5)) % 5
            else:
                row = (row + rng.integers(1, 12)) % 12

    said = [list(walk(share)) for share in [0.2] * 12 + [0.8] * 12]
    lists = read_lists(said, ["control"] * 12 + ["patient"] * 12, scheme=scheme, as_written=True)
    model = Swirl.preset("foraging", cues="scheme,spelling", lags=1)
    found = write_results(fit(model, lists, "map", progress=False), tmp_path)
    table = pd.read_csv(tmp_path / "tables/responses.csv")
    last = table["item"].shift()[table["position"] > 1]
    table = table[table["position"] > 1]
    shares_stem = table["item"].str[:7] == last.str[:7]
    assert (table["came_by"] == np.where(shares_stem, "spelling", "scheme")).mean() > 0.95
    assert table[["p_switch", "p_scheme", "p_spelling"]].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (table["similarity_scheme"] > 0).equals(~shares_stem)
    weights = {(r["parameter"], r["group"]): r["mean"] for r in found["estimates"]}
    own = [weights["weight_spelling", group] for group in ("control", "patient")]
    assert own == pytest.approx([0.2, 0.8], abs=0.15)
    assert own[0] + weights["weight_scheme", "control"] == pytest.approx(
        weights["clustering", "control"]
    )
    assert found["primary"][:3] == ["lambda", "weight_scheme", "weight_spelling"]


def test_cues_that_explain_nothing_support_no_claim_about_clusters(study):
    """These people do cluster, but the words' spelling has no part in their order."""
    table, rng = study[0].to_frame(), np.random.default_rng(1)
    names = {x: "".join(rng.choice(list("abcdefghij"), 6)) for x in study[0].items}
    lists = read_lists(table.replace({"item": names}), as_written=True)
    model = Swirl.preset("foraging", cues="spelling")
    page = page_of(fit(model, lists, "map", progress=False))
    assert page.findings[-1].answer.startswith("The cues explained next to nothing")
    assert not {"clustering", "speed"} & {
        *page.results.primary,
        *page.results["comparisons"]["parameter"],
    }
    rows = pd.DataFrame({"parameter": ["lambda", "speed", "switches"], "lower": 1, "upper": 2})
    assert page.results.support.judged(rows)["standing"].tolist() == ["clear", "unclear", "unclear"]


def test_compare_takes_sets_of_cues():
    names = ["foraging+meaning+sound", "foraging+spelling+flexible"]
    found = Predictors().specifications(names, read_lists([["cat", "dog"]]))
    assert [model.cues for model in found.values()] == [("meaning", "sound"), ("spelling",)]


def test_sound_is_not_spelling_and_a_letter_task_takes_it():
    words = ["flour", "flower", "four", "fish", "fqzx"]
    lists = MODEL.prepare(read_lists([words, words[::-1]], letter="f"))
    assert list(lists.cues) == ["meaning", "sound"]
    assert lists.cues["sound"].among(words)[0, [1, 4]].tolist() == [1, 0]
    assert any("no similarity in sound for 1 of the 5" in text for text in lists.log.warnings)


def test_another_language_gets_the_multilingual_model_and_spelling(monkeypatch):
    monkeypatch.setitem(vectors.BY_NAME, "multilingual", vectors.BY_NAME["spelling"])
    lists = read_lists([["fuchs", "fisch", "frosch"], ["falke", "fisch"]], letter="f")
    found = replace(MODEL, language="de").prepare(lists).cues
    assert list(found) == ["meaning", "spelling"]
    assert "multilingual" in found["meaning"].description
    with pytest.raises(SwirlError, match="English only"):
        replace(MODEL, language="de", cues="sound").prepare(lists)


def test_a_column_that_counts_switches_stays_a_covariate():
    rows = pd.DataFrame({"id": list("aabb"), "item": list("wxyz"), "switches": [1, 1, 0, 0]})
    assert read_lists(rows).variable("switches").tolist() == ["1", "0"]
    marks = read_lists(rows.assign(switches=[2, 1, "", "no"])).marked_switches
    np.testing.assert_array_equal(marks, [np.nan, 1, np.nan, 0])


@pytest.mark.slow
def test_real_lists_agree_with_their_own_marks(cli, shared_data, tmp_path):
    path = shared_data / "kumar2024" / "reed_animals_RTs.csv"
    cli("analyze", path, "--model", "foraging", "--method", "map", "--out", tmp_path)
    found = json.loads((tmp_path / "results.json").read_text())
    methods = {row["method"]: row for row in found["switch_methods"]}
    assert methods["model"]["auc"] > 0.79
    assert methods["model"]["accuracy"] > methods["similarity drop"]["accuracy"]
    assert sum(found["waits"].values()) - found["waits"]["lists_past_limit"] == 2574 - 60
    assert "all-MiniLM-L6-v2" in (tmp_path / "report.html").read_text("utf-8")
    result = load(tmp_path / "fit.nc")
    blind = predictions(result.model, replace(result.data, marked_switches=None))
    draw = next(each_draw(result.posterior))
    np.testing.assert_array_equal(blind.switches(draw), switches(result)["p_switch"])


def test_the_timed_lists_of_hills(shared_data):
    lists = load_dataset("hills2012_timed", category="animals")
    assert (len(lists), len(lists.codes), lists.log.time_doubts) == (141, 5191, ())
