"""Moment matching and expectation propagation, against sums over a grid."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pymc as pm
import pytest
import xarray as xr
from scipy import special, stats

from swirlmc.analysis import compare, learning_curves, report
from swirlmc.analysis.studies.agreement import agreement
from swirlmc.data import Answer, SwirlError, SwirlWarning, read_answers, read_ratings
from swirlmc.inference import Gaussian, Learner, fit, load
from swirlmc.inference.built_model import BuiltModel
from swirlmc.inference.choices import ep, sites
from swirlmc.inference.choices.closed_form import LinearForm
from swirlmc.models import Prior, Question, ResponseModel
from swirlmc.models.choices.annotator import ModelAnnotator
from swirlmc.models.folds import Fold
from swirlmc.models.priors import SCALE_FAMILIES

RNG = np.random.default_rng(0)
VECTORS = dict(zip("abcdefgh", RNG.normal(size=(8, 2)), strict=True))
TRUTH = {word: row @ [1.5, -1] for word, row in VECTORS.items()}
ABCD = tuple("abcd")
# Each kind of answer, and its probability written out. The row "0" is the neutral point.
KINDS = {
    "label": (Answer("a", negative="a"), [], "a-"),
    "several labels": (Answer(ABCD, positive=("a", "c"), negative="d"), [], "a+ c+ d-"),
    "pair": (Answer(("a", "b"), best="b"), ["b+ab"], ""),
    "pick and label": (Answer(ABCD, worst="c", negative="c"), ["c-abcd"], "c-"),
    "best and worst": (Answer(ABCD, best="d", worst="a"), ["d+abcd", "a-abc"], ""),
    "ranking": (Answer(ABCD, best=tuple("bdac")), ["b+abcd", "d+acd", "a+ac"], ""),
    "neutral point": (
        Answer(tuple("abc"), best=tuple("cab"), positive="c", negative=("a", "b")),
        ["c+abc0", "0+ab0", "a+ab"],
        "",
    ),
}


def plane(half_width=7, count=281):
    line = np.linspace(-half_width, half_width, count)
    z = np.stack(np.meshgrid(line, line)).reshape(2, -1)
    return z, special.log_softmax(-(z**2).sum(axis=0) / 2)


def mixed(count):
    rng, annotator = np.random.default_rng(1), ModelAnnotator(TRUTH, 1)
    for turn in range(count):
        kind = ("label", "select", "rank")[turn % 3]
        shown = rng.choice(list(VECTORS), 1 if kind == "label" else 3, replace=False)
        yield annotator(Question(kind, tuple(shown.tolist()), turn % 2 == 0))


@pytest.mark.parametrize(("kind", "sd"), list(product(KINDS, [0.1, 1, 3])))
def test_one_update_has_the_exact_moments(kind, sd):
    answer, picks, labels = KINDS[kind]
    mean, root = np.array([0.4, -0.7]), sd * np.array([[1, 0], [0.5, 0.8]])
    z, log_w = plane()
    theta = mean[:, None] + root @ z
    u = {word: row @ theta for word, row in VECTORS.items()} | {"0": 0 * log_w}
    for word, sign, *rivals in picks:
        k = int(sign + "1")
        log_w = log_w + k * u[word] - np.logaddexp.reduce([k * u[one] for one in rivals])
    for word, sign in labels.split():
        log_w = log_w + special.log_expit(int(sign + "1") * 1.5 * u[word])
    weights = special.softmax(log_w)
    exact = np.linalg.cholesky(np.cov(theta, aweights=weights, ddof=0))

    belief, rows = Gaussian(mean, root @ root.T), np.array([VECTORS[w] for w in answer.shown])
    update = belief.answer(answer, rows, 1.5, leans=False, centred=True, update="moments")
    assert update.log_predictive == pytest.approx(special.logsumexp(log_w), abs=0.03)
    assert np.abs(np.linalg.solve(exact, belief.mean - theta @ weights)).max() < 0.05
    ratios = np.linalg.svd(np.linalg.solve(exact, belief.root), compute_uv=False)
    np.testing.assert_allclose(ratios, 1, atol=0.05)


def test_a_pick_leaves_what_all_items_share():
    belief = Gaussian(np.zeros(4), np.full(4, 9.0))
    belief.select(np.eye(4), 2, update="moments")
    assert (belief.mean.sum(), belief.covariance.sum()) == pytest.approx((0, 36))
    assert belief.mean.argmax() == 2


def test_twins_and_shocks_leave_a_sound_belief():
    belief = Gaussian([500.0, 0], [1.0, 1.0])
    twins = belief.select(np.ones((3, 2)), 0, update="moments")
    assert twins.log_predictive == pytest.approx(-np.log(3))
    # So far into the tail the likelihood is exp(−v), which moves a Gaussian by its variance.
    shock = belief.label([2, 0], False, update="moments")
    assert shock.log_predictive == pytest.approx(-998, abs=0.01)
    np.testing.assert_allclose(belief.mean, [498, 0], atol=1e-6)
    np.testing.assert_allclose(belief.covariance, np.eye(2), atol=1e-6)


def test_a_ranking_under_a_vast_prior_gives_order_statistics():
    belief = Gaussian(np.zeros(8), np.full(8, 1e6))
    belief.observe(np.eye(8), [(k, 1.0) for k in range(7)], [], update="moments")
    ordered = -np.sort(np.random.default_rng(0).normal(size=(20_000, 8)))
    np.testing.assert_allclose(belief.mean / 1e3, ordered.mean(axis=0), atol=0.1)
    np.testing.assert_allclose(belief.covariance / 1e6, np.cov(ordered.T), atol=0.1)


@pytest.fixture(scope="module")
def form():
    answers = read_answers(mixed(45), vectors=VECTORS)
    compiled = BuiltModel(ResponseModel(item_effects=True), answers)
    return LinearForm.of(compiled, "ep", np.random.default_rng(0))


SCALES = {"sigma": 1.5, "focus": 0.5, "sigma_item": 0.7, "label_scale": 1.3}


def test_the_first_pass_is_the_learners_update(form):
    mean, sd = form.prior(SCALES)
    belief, evidence = Gaussian(mean, sd**2), 0
    for answer in (form.answers.answers[number] for number in form.order):
        rows = np.pad(form.by_item[[form.codes[item] for item in answer.shown]], ((0, 0), (0, 1)))
        update = belief.answer(answer, rows, 1.3, leans=True, centred=True, update="moments")
        evidence += update.log_predictive
    propagation = sites.Propagation(form)
    found = propagation.run(SCALES, passes=1)
    assert len(propagation.blocks) > 1
    assert found.log_evidence == pytest.approx(evidence, abs=0.03)
    np.testing.assert_allclose(found.mean, belief.mean, atol=0.01)
    np.testing.assert_allclose(found.covariance, belief.covariance, atol=0.01)


def test_further_passes_forget_the_order(form):
    other = LinearForm(form.priors, form.answers, np.random.default_rng(5), "ep")
    both = sites.Propagation(form), sites.Propagation(other)
    first, last = (
        np.ptp([one.run(SCALES, passes=passes).mean for one in both], axis=0).max()
        for passes in (1, 30)
    )
    assert last < 0.005 < first


def test_the_gradient_in_the_scales(form):
    scales, z = ep._Scales(sites.Propagation(form), lambda _: None), np.array([0.5, 1, -0.4, 0.8])
    slopes = [(scales.loss(z + h)[0] - scales.loss(z - h)[0]) / 0.1 for h in 0.05 * np.eye(4)]
    np.testing.assert_allclose(scales.loss(z)[1], slopes, atol=0.03)


@pytest.mark.parametrize("family", SCALE_FAMILIES)
def test_each_prior_of_a_scale_is_pymcs(form, family):
    prior = Prior(family, *(3, 0.5)[: len(SCALE_FAMILIES[family])])
    own = LinearForm({"sigma": prior}, form.answers, np.random.default_rng(0), "ep")
    z = np.array([-1.5, 0.3, 1.5])
    scales = ep._Scales(sites.Propagation(own), lambda _: None)
    value, near = (scales.at(z[:, None] + h)["sigma"] for h in (0, 1e-6))
    theirs = pm.logp(prior.distribution(), value).eval(mode="FAST_COMPILE")
    np.testing.assert_allclose(stats.norm.logpdf(z) - np.log((near - value) / 1e-6), theirs, 1e-4)


def test_a_learned_scale_against_quadrature():
    wins = {"ab": 9, "ba": 3, "bc": 8, "cb": 4, "ac": 10, "ca": 2}
    answers = [Answer(tuple(pair), best=pair[0]) for pair, n in wins.items() for _ in range(n)]
    posterior = fit(ResponseModel(), read_answers(answers), "ep", seed=1, draws=20_000).posterior

    z, log_w = plane(6, 121)
    sigma = stats.halfnorm(scale=2.5).ppf((np.arange(120) + 0.5) / 120)[:, None]
    summing_to_zero = np.array([[1, -1, 0], [1, 1, -2]]).T / np.sqrt([2, 6])
    u = {word: sigma * row for word, row in zip("abc", summing_to_zero @ z, strict=True)}
    log_w = log_w + sum(n * special.log_expit(u[one] - u[two]) for (one, two), n in wins.items())
    weights = special.softmax(log_w)
    for draws, values in [
        (np.log(posterior["sigma_item"]), np.log(sigma)),
        (posterior["utility"].sel(item="a"), u["a"]),
    ]:
        mean = (weights * values).sum()
        sd = np.sqrt((weights * (values - mean) ** 2).sum())
        assert float(draws.mean()) == pytest.approx(mean, abs=0.1 * sd)
        assert float(draws.std()) == pytest.approx(sd, rel=0.1)


def test_fixed_scales_against_quadrature():
    rows = agreement(("response", ("ep",), 1)).rows
    assert len(rows) == 4
    assert all(abs(r["error_in_sd"]) < 0.1 and abs(r["sd_ratio"] - 1) < 0.06 for r in rows)


@pytest.mark.parametrize("width", [2.5, 1e6])
def test_slopes_against_quadrature(width):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(60, 3, 2))
    picks = (x @ [1, -0.5] + rng.gumbel(size=(60, 3))).argmax(axis=1)
    answers = read_answers(Answer(tuple("abc"), best="abc"[pick]) for pick in picks)
    answers = replace(answers, attributes=("cost", "time"), attribute_values=x.reshape(-1, 2))
    model = ResponseModel(item_effects=False, priors={"slope": Prior("Normal", 0.5, width)})
    draws = ep.fit_ep(BuiltModel(model, answers), 1, False, draws=20_000).posterior["slope"][0]

    slopes = plane(3, 101)[0]
    log_p = special.log_softmax(x / x.std(axis=(0, 1)) @ slopes, axis=1)[range(60), picks]
    weights = special.softmax(log_p.sum(axis=0) - (((slopes - 0.5) / width) ** 2).sum(axis=0) / 2)
    sds = np.sqrt(np.cov(slopes, aweights=weights, ddof=0).diagonal())
    np.testing.assert_allclose((draws.mean("draw") - slopes @ weights) / sds, 0, atol=0.05)
    np.testing.assert_allclose(draws.std("draw"), sds, rtol=0.05)


def test_held_out_answers_are_not_seen():
    answers = read_answers([Answer(("a", "b"), best=best) for best in "a" * 6 + "b" * 30])
    model = ResponseModel(priors={"sigma_item": 1})
    run = ep.fit_ep(BuiltModel(model, answers, Fold(np.arange(36) >= 6)), 1, False, draws=500)
    assert run.posterior["utility"].sel(item="a").mean() > 0.5


def test_unsettled_passes_are_reported(monkeypatch):
    monkeypatch.setattr(sites, "TOLERANCE", 0)
    with pytest.warns(SwirlWarning, match="EP stopped before it converged"):
        fit(ResponseModel(priors={"sigma_item": 1}), read_answers([KINDS["pair"][0]]), "ep")


def test_refusals_name_the_method():
    answers = read_answers(mixed(6))
    with pytest.raises(SwirlError, match="ep needs a Normal prior for intercept"):
        fit(ResponseModel(priors={"intercept": "Flat()"}), answers, "ep")
    with pytest.raises(SwirlError, match='`centred=False`, or use `update="bound"`'):
        Learner(VECTORS, update="moments", centred=False)
    with pytest.raises(SwirlError, match="one of: bound, moments"):
        Learner(VECTORS, update="ep")
    with pytest.raises(SwirlError, match="one of: bound, moments"):
        Gaussian([0], [1]).label([1], True, update="ep")


def test_choices_fit_names_the_method_and_repeats(cli, write, tmp_path):
    path = write("Item1,Item2,Item3,best,worst\n" + "joy,tea,war,joy,war\n" * 6)
    status, printed, _ = cli("choices", "fit", path, "--method", "ep", "--json", "--out", tmp_path)
    assert (status, list(json.loads(printed)["utilities"])) == (0, ["joy", "tea", "war"])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "fitted by expectation propagation" in page
    assert "Minka, T. P." in page
    assert "Jaakkola" not in page
    saved = load(tmp_path / "fit.nc")
    again = fit(saved.model, saved.data, "ep", seed=saved.seed)
    xr.testing.assert_allclose(again.posterior["utility"], saved.posterior["utility"])


def test_compare_names_the_method(tmp_path):
    fixed = {"sigma": 1.5, "focus": 0, "label_scale": 1}
    models = {
        "right": ResponseModel(priors=fixed),
        "timid": ResponseModel(priors=fixed | {"sigma": 0.05}),
    }
    answers = read_answers(mixed(30), vectors=VECTORS)
    result = compare(models, answers, folds=2, method="ep", draws=200, workers=1)
    assert result.to_json()["best"] == "right"
    assert "expectation propagation" in report(result, tmp_path / "r.html").read_text("utf-8")


def test_a_learner_resumes_with_its_own_update(tmp_path):
    for update in ("bound", "moments"):
        learner = Learner(VECTORS, VECTORS, update=update, sigma=4, focus=0, label_scale=2)
        alone = Gaussian(learner.belief.mean, learner.belief.covariance)
        for answer in mixed(9):
            learner.tell(answer)
            rows = learner.features(answer.shown)
            alone.answer(answer, rows, 2, leans=True, centred=True, update=update)
        np.testing.assert_allclose(learner.belief.mean, alone.mean)
        learner.save(path := tmp_path / f"{update}.nc")
        assert xr.load_dataset(path).attrs["swirlmc_learner_format"] == 3
        again = Learner.load(path)
        assert (again.ask(), again.settings) == (learner.ask(), learner.settings)
        np.testing.assert_array_equal(again.belief.mean, learner.belief.mean)
        exact = ((learner.features(learner.items) @ learner.belief.root) ** 2).sum(axis=1)
        np.testing.assert_allclose(learner._variance(), exact, atol=1e-3)


def test_format_2_still_opens():
    learner = Learner.load(Path(__file__).parent / "learner_format_2.nc")
    assert learner.settings.update == "moments"
    assert list(learner.valence().sort_values("mean")["item"]) == ["war", "tea", "joy"]


def test_curves_tell_the_updates_apart(cli, write, tmp_path):
    words = {"".join(letters): RNG.normal(size=2) for letters in product("abcdef", repeat=2)}
    path = write("word,mean,sd\n" + "".join(f"{w},{x[0]:.3f},0.5\n" for w, x in words.items()))
    ways = [{"question": "label", "update": update} for update in ("bound", "moments")]
    both = learning_curves(read_ratings(path), words, ways, budget=4, runs=1, workers=1)
    assert list(both.summary()["update"]) == ["bound", "moments"]
    page = report(both, tmp_path / "report.html").read_text("utf-8")
    assert "Active label (bound)" in page
    assert "or, where marked, makes the published closed-form updates" in page
    vectors = write(
        "word,x,y\n" + "".join(f"{w},{x},{y}\n" for w, (x, y) in words.items()), "v.csv"
    )
    options = ["--vectors", vectors, "--budget", 2, "--runs", 1, "--workers", 1, "--json"]
    printed = cli("choices", "simulate", path, *options)[1]
    assert json.loads(printed)["curves"][0]["update"] == "moments"
