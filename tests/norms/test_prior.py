"""A prior on words from norms, and the probability of words that a fit never saw."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swirlmc.analysis import analyze, compare, make_norms
from swirlmc.analysis.lists import held_out
from swirlmc.data import (
    SwirlError,
    SwirlWarning,
    load_dataset,
    load_norms,
    read_answers,
    read_lists,
)
from swirlmc.data.norms.words import ReferenceWords
from swirlmc.data.spelling import Spelling
from swirlmc.inference import fit, load
from swirlmc.inference.cross_validation import fit_folds
from swirlmc.models import Swirl
from swirlmc.models.backend.density import pointwise, prior_draws
from swirlmc.models.folds import Fold
from swirlmc.models.lists.binding import predictions
from swirlmc.models.lists.prediction.open_vocabulary import NewWords
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

pytestmark = pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")
BETA = np.random.default_rng(0).normal(0, 1.3, 80)
LARGE, SMALL = (
    simulate_study({"all": SimulatedGroup(people, 15, 0.05)}, BETA, seed=people)[0]
    for people in (150, 12)
)


@pytest.fixture(scope="module")
def words():
    return make_norms(fit(Swirl(), LARGE, "map"), category="things", words_only=True).words


def test_a_good_reference_is_used_and_a_wrong_one_ignored(words):
    wrong = replace(words, words=tuple(np.random.default_rng(1).permutation(words.words).tolist()))
    true = BETA[[int(item.removeprefix("item")) for item in SMALL.items]]
    plain, good, bad = (
        fit(Swirl(prior_from=prior), SMALL, "map").posterior.squeeze()
        for prior in (None, words, wrong)
    )
    errors = [np.std(found["beta"].to_numpy() - true) for found in (plain, good, bad)]
    assert errors[1] < 0.7 * errors[0]
    assert errors[2] < 1.1 * errors[0]
    assert good["norms_sizes"] > 0.7
    assert abs(bad["norms_sizes"]) < 0.2


@pytest.mark.parametrize(
    "options",
    [
        {"runs": True},
        {"network": True, "network_items": 5},
        {"foraging": True, "cues": "spelling,associations", "network_items": 5},
    ],
)
def test_the_model_and_its_predictions_agree_on_borrowed_associations(words, options):
    model = Swirl(prior_from=words, **options)
    lists = model.prepare(SMALL.with_similarity("none"))
    built = model.build(lists)
    draws = prior_draws(built, 2, np.random.default_rng(0))
    values = {rv: built.rvs_to_values[rv] for rv in built.observed_RVs}
    ours = predictions(model, lists).log_likelihood(draws)["responses"]
    np.testing.assert_allclose(ours, pointwise(built, draws, values)["responses"], rtol=1e-8)
    assert draws["norms_associations"].std() > 0


def test_associations_show_shared_pairs_and_not_one_persons():
    rng, others = np.random.default_rng(0), list("efghijklmnop")
    said = [[*rng.permutation(others)[:5], "a", "b"] for _ in range(30)]
    said += [["c", *rng.permutation(others)[:5], "d"] for _ in range(29)] + [["c", "d"] * 4]
    lists = read_lists([list(map(str, words)) for words in said])
    found = ReferenceWords.of(lists, np.zeros(len(lists.items)))
    shared, own, unknown = found.associations(
        "abcdz", np.array([[1, 0], [2, 3], [0, 4]]), Spelling()
    )
    assert shared > 1
    assert own < 0
    assert unknown == 0


def test_a_saved_fit_needs_no_norms_file(words, tmp_path):
    model = Swirl(prior_from=words)
    result = fit(model, SMALL, chains=1, tune=20, draws=25, seed=1, progress=False)
    result.save(tmp_path / "fit.nc")
    again = load(tmp_path / "fit.nc")
    assert again.model == model
    np.testing.assert_allclose(again.posterior["beta"], result.posterior["beta"])


def test_fit_format_4_still_opens():
    result = load(Path(__file__).parents[1] / "inference" / "format_4.nc")
    assert result.model.name == "swirl+prior"
    assert result.model.prior_from.category == "things"
    assert np.isfinite(
        result.model.log_likelihood(result.data, result.posterior)["responses"]
    ).all()


def test_people_in_a_public_reference_are_named_but_not_in_a_shareable_report(tmp_path):
    words = ReferenceWords.of(LARGE, np.zeros(len(LARGE.items)), is_public=True)
    lists = LARGE.take(np.arange(150) < 10)
    with pytest.warns(SwirlWarning, match=r"very lists of \d+ people here.*S001"):
        analyze(lists, Swirl(prior_from=words), method="map", out=tmp_path, shareable=True)
    for file in ("report.html", "results.json"):
        assert "This copy leaves out" in (text := (tmp_path / file).read_text("utf-8"))
        assert "S001" not in text


def test_the_prior_goes_only_to_the_category_that_it_knows(words):
    frame = SMALL.to_frame().assign(category="things")
    both = read_lists(pd.concat([frame, frame.assign(category="other", item="x" + frame["item"])]))
    variables = Swirl(prior_from=words, joint=True).build(both).named_vars
    assert variables["beta_1_z"].owner.op.name == "normal"
    assert variables["beta_2_z"].owner.op.name != "normal"
    with pytest.raises(SwirlError, match=r"Only 0% .* another category or language"):
        Swirl(prior_from=words).prepare(both.select(category="other"))
    with pytest.raises(SwirlError, match="language of the norms is en"):
        Swirl(prior_from=words, language="de").prepare(SMALL)


def test_the_built_in_prior_is_of_hills2012_and_helps_lundin2020(shared_data, cli, tmp_path):
    hills, built_in = load_dataset("hills2012"), load_norms("english-animals").words
    again = ReferenceWords.of(hills, np.log(hills.item_counts), is_public=True)
    assert (again.words, again.fingerprints) == (built_in.words, built_in.fingerprints)
    assert again.packed_associations == built_in.packed_associations
    assert stats.spearmanr(again.log_sizes, built_in.log_sizes).statistic > 0.98
    lundin = load_dataset("lundin2020").take(np.arange(111) < 16).to_frame().drop(columns="group")
    lundin.to_csv(tmp_path / "lists.csv", index=False)
    options = "--models swirl,swirl+prior --prior-from english-animals --open-vocabulary --folds 2"
    found = json.loads(
        cli("compare", tmp_path / "lists.csv", *options.split(), "--workers", 1, "--json")[1]
    )
    gain = found["models"]["swirl+prior"]["per_response"] - found["models"]["swirl"]["per_response"]
    assert gain > 0.2


def test_new_words_sum_to_one():
    rule = NewWords({"a": 0.06, "b": 0.04, "": 0.9}, longer=0.01, borrowed={"c": 0.25})
    parts = ["".join(x) for size in range(1, 6) for x in itertools.product("ab", repeat=size)]
    every = [*parts, *map(" ".join, itertools.product(parts, parts)), "c"]
    with np.errstate(divide="ignore"):
        assert np.exp(rule.log_probabilities(every)).sum() == pytest.approx(1, abs=2e-4)


def test_a_new_word_goes_by_its_frequency_and_its_likeness(shared_data):
    lists, new = load_dataset("hills2012"), ["tapir", "invoice", "zqxvj"]
    by_frequency, both = (
        NewWords.of(one, "en").log_probabilities(new)
        for one in (lists, lists.with_similarity("minilm"))
    )
    assert by_frequency[1] > by_frequency[0] > by_frequency[2] + 5
    assert both[0] > both[1] > both[2] + 5


def test_an_open_vocabulary_by_hand():
    lists = read_lists([list("aab"), list("ac"), ["a", "yy", "zz", "yy"]])
    fold, model = Fold(np.array([False, False, True]), True), Swirl(discount=False, language="xx")
    ((result,),) = fit_folds([(model, lists)], [fold], lambda x, _: x, "map", {}, seed=1, workers=1)
    a, b, c = result.posterior["sizes"].squeeze().to_numpy()[:3]
    new = (b + c) / (1 + b + c)
    which = NewWords.of(lists.emptied(fold.held_out), "xx").log_probabilities(["yy", "zz"]).sum()
    # Each of the 200 new items that is not yet used could have been the next word.
    expected = np.log(a * (1 - new) * new * (new * 199 / 200) * (new / 200)) + which
    assert held_out.score(result, fold, None)["items"].item() == pytest.approx(expected)
    assert a + b + c == pytest.approx(1)


def test_an_open_vocabulary_is_for_lists():
    answers = read_answers(pd.DataFrame({"Item1": ["a"], "Item2": ["b"], "BestItem": ["a"]}))
    with pytest.raises(SwirlError, match="is for lists"):
        compare("identity", answers, open_vocabulary=True)
