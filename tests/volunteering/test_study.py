"""From lists and a corpus to predictions, tests, suggestions and the report."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytensor
import pytest
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score

from swirlmc.analysis import classify_documents, report
from swirlmc.analysis.volunteering import accuracy, questions
from swirlmc.data import SwirlError, SwirlWarning, load_dataset, read_corpus, read_volunteered
from swirlmc.inference.volunteering.urns import fit_urns
from swirlmc.models import PhraseCounter, simulate_volunteered, simulate_volunteering

TEXTS = ["goal header", "puck rink", "goal offside", "the rink", "zamboni on the ice", "offside"]
TRUTH = ["soccer", "hockey", "soccer", "hockey", "hockey", "soccer"]


def lists_of(**by_label):
    rows = [
        (person, phrase, label)
        for label, lists in by_label.items()
        for person, said in enumerate(lists)
        for phrase in said.split()
    ]
    return read_volunteered(pd.DataFrame(rows, columns=["subject", "phrase", "label"]))


def corpus_of(texts=TEXTS, truth=TRUTH):
    return read_corpus(pd.DataFrame({"text": texts, "label": truth}))


SOCCER, HOCKEY = ["goal header", "goal header", "header goal"], ["puck rink", "rink puck"]
SPORTS = lists_of(soccer=SOCCER, hockey=HOCKEY)


@pytest.fixture(scope="module")
def simulated():
    with pytest.warns(SwirlWarning, match="Listed under every label"):
        return classify_documents(*simulate_volunteering(documents=600))


def test_the_mle_is_the_share_of_first_places_when_all_list_both_phrases():
    urns = fit_urns(SPORTS)
    assert urns.method == "mle"
    assert urns.sizes.to_dict("list") == {
        "hockey": pytest.approx([0, 0, 0.5, 0.5]),
        "soccer": pytest.approx([2 / 3, 1 / 3, 0, 0]),
    }


def test_posterior_means_serve_when_there_is_no_mle():
    lists = lists_of(soccer=["goal header"] * 6, hockey=["puck"])
    with pytest.raises(SwirlError, match=r"'soccer' are too few.*method=.nuts"):
        fit_urns(lists, "mle")
    # Uncompiled, which for so small a model is much quicker.
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        urns = fit_urns(lists, chains=1, tune=40, draws=60)
    # The prior, weighted by the chance of the six lists. 0.1 is over three Monte Carlo errors.
    rng = np.random.default_rng(0)
    first = stats.logistic.cdf(np.sqrt(2) * rng.normal(0, abs(rng.normal(0, 2, 10**5))))
    alpha = stats.logistic.cdf(rng.normal(-3, 1.5, 10**5))
    weights = (first * (1 - first) / (1 - first + alpha * first)) ** 6
    assert urns.method == "nuts"
    assert "posterior means" in urns.warnings[0]
    assert urns.sizes["soccer"]["goal"] == pytest.approx(np.average(first, 0, weights), abs=0.1)
    assert urns.sizes["hockey"].tolist() == [0, 0, 1]


def test_the_simulated_urns_are_recovered():
    sizes = {"x": {"a": 0.6, "b": 0.3, "c": 0.1}, "y": {"a": 0.2, "d": 0.8}}
    found = fit_urns(simulate_volunteered(sizes, people=600, length=2)).sizes
    assert found.to_numpy() == pytest.approx(pd.DataFrame(sizes).fillna(0).to_numpy(), abs=0.05)


def test_the_reference_accuracies_on_the_reviews(shared_data, reference):
    expected = reference["volunteering"]["movies on polarity"]
    lists = read_volunteered(shared_data / "volunteered" / "movies.csv")
    with pytest.warns(SwirlWarning, match="every label: 'funny'"):
        result = classify_documents(lists, load_dataset("polarity"))
    assert result.accuracy == pytest.approx(expected["accuracy"], abs=0.02)
    assert len(result.sizes) == expected["phrases"]
    assert result.simulated
    assert len(result.warnings) == 1


def test_sizes_help_when_earlier_phrases_are_more_telling(simulated):
    assert simulated.accuracy["ge/swirl"] > simulated.accuracy["ge/equal"]
    assert simulated.accuracy["idp/swirl"] > simulated.accuracy["idp/settles"]


@pytest.mark.filterwarnings("ignore:Listed under every label")
def test_true_labels_reach_training_only_on_request(simulated):
    lists, corpus, urns = simulated.lists, simulated.corpus, simulated.urns
    wrong = classify_documents(lists, replace(corpus, truth=corpus.truth[::-1]), method=urns)
    for name, p in simulated.probabilities.items():
        assert np.array_equal(p, wrong.probabilities[name])
    assert simulated.to_label.equals(wrong.to_label)

    trained = classify_documents(lists, corpus, method=urns, train_share=0.5)
    unseen = trained.documents["given"] == ""
    assert len(trained.credits) == unseen.sum() == 300
    assert trained.accuracy["ge/swirl"] > simulated.credits["ge/swirl"][unseen].mean()


def test_table_3_marks_those_that_a_paired_test_cannot_tell_from_the_best():
    right = {"ge/swirl": 90, "ge/equal": 88, "ge/schapire": 90, "idp/swirl": 60, "idp/settles": 80}
    credits = pd.DataFrame({k: np.arange(100) < n for k, n in (right | {"vote": 79}).items()}) * 1.0
    tests = accuracy.paired_tests(credits)
    expected = stats.ttest_rel(credits["ge/swirl"], credits["ge/equal"])
    assert tests.loc[0, ["difference", "t", "p"]].tolist() == pytest.approx([0.02, *expected])
    marked = accuracy.accuracies(credits, tests)["among_best"].tolist()
    assert marked == [True, True, True, False, False, True, True]


def test_a_phrases_information_is_mutual_information():
    rng = np.random.default_rng(1)
    counts, labels = rng.poisson(0.7, (60, 5)), rng.integers(3, size=60)
    counts[:, 0] = labels == 2
    bits, leaning = questions.phrase_information(sparse.csr_array(counts), np.eye(3)[labels])
    assert bits == pytest.approx([mutual_info_score(x > 0, labels) / np.log(2) for x in counts.T])
    assert leaning[0] == 2


def test_a_word_seen_mostly_inside_a_listed_phrase_is_not_new():
    counter = PhraseCounter(["penalty kick"], min_count=1)
    counts = counter.fit_transform(["penalty kick"] * 2 + ["penalty box"] * 3 + ["kick"])
    is_new = questions.new_words(counts, counter.features_, counter.phrases)
    assert counter.get_feature_names_out()[is_new].tolist() == ["box", "penalty"]


def test_the_least_sure_open_documents_come_first():
    p = np.array([[1, 0], [0.5, 0.5], [0.9, 0.1], [0.5, 0.5]])
    best = questions.best_documents(p, list("abcd"), ["x", "y"], np.arange(4) < 3, 2)
    assert best["item"].tolist() == ["b", "c"]
    assert best["bits"].tolist() == pytest.approx([1, 0.469], abs=1e-3)


def test_answers_of_format_1_train_the_classifiers_and_are_not_asked_again():
    sheet = Path(__file__).with_name("to_label_format_1.csv")
    result = classify_documents(SPORTS, corpus_of(), labelled=sheet, min_count=1)
    assert result.sizes.loc["offside"].tolist() == pytest.approx([0, 1 / 3])
    # Only the labelled document holds this word, so its log odds are 2 × 0.1 × that one's error.
    error = result.predictions["p_soccer"][4]
    expected = stats.logistic.cdf(0.2 * error)
    assert result.predict("Zamboni").loc[0, "hockey"] == pytest.approx(expected, abs=1e-3)
    assert len(result.credits) == 5
    assert set(result.suggestions["item"]) == {"ice", "on", "zamboni", *"12346"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("phrase", "ice", "curling", 1)], "row 2: nobody listed a phrase for the label"),
        ([("document", "9", "soccer", 1)], "no document '9'"),
        ([("document", "1", "soccer", 1), ("document", "1", "hockey", 1)], "already labelled"),
        ([("word", "ice", "hockey", 1)], "Write phrase or document"),
        ([("phrase", "ice", "hockey", 2)], "Upgrade"),
    ],
)
def test_bad_answers(rows, message):
    answers = pd.DataFrame(rows, columns=["kind", "item", "label", "format"])
    with pytest.raises(SwirlError, match=message):
        classify_documents(SPORTS, corpus_of(), labelled=answers)


def test_a_true_label_that_nobody_used_counts_as_errors():
    with pytest.warns(SwirlWarning, match="true label 'golf'.*1 error"):
        result = classify_documents(SPORTS, corpus_of(TEXTS[:3], ["Soccer", "hockey", "golf"]))
    assert list(result.accuracy.values()) == pytest.approx([2 / 3] * 6)
    with pytest.raises(SwirlError, match=r"Corpus\.renamed"):
        classify_documents(SPORTS, corpus_of(TEXTS[:2], ["0", "1"]))


def test_a_phrase_under_every_label_leans_only_by_its_sizes():
    lists = lists_of(soccer=SOCCER, hockey=["puck goal", "puck goal", "goal puck"])
    with pytest.warns(SwirlWarning, match="every label: 'goal'"):
        p = classify_documents(lists, read_corpus(["goal", "puck", "header"])).probabilities
    assert p["ge/equal"][0] == pytest.approx([0.5, 0.5])
    assert p["ge/swirl"][0, 1] > 0.55


def test_lists_of_unequal_length_that_sway_naive_bayes_are_pointed_out():
    lists, truth = lists_of(soccer=["goal"], hockey=HOCKEY), ["soccer", "hockey", "hockey"]
    corpus = corpus_of([phrase + " the" * 100 for phrase in lists.phrases], truth)
    with pytest.warns(SwirlWarning, match="67% of IDP/SWIRL's predictions. `balance=True`"):
        classify_documents(lists, corpus)
    assert classify_documents(lists, corpus, balance=True).accuracy["idp/swirl"] == 1


def test_a_corpus_without_the_phrases():
    with pytest.raises(SwirlError, match="holds any phrase"):
        classify_documents(SPORTS, read_corpus(["goals", "hockey"]))
    with pytest.warns(SwirlWarning, match="any phrase for 'hockey'"):
        result = classify_documents(SPORTS, read_corpus(["goal", "header"]), balance=True)
    assert set(result.not_found["phrase"]) == {"puck", "rink"}


def test_empty_documents_keep_their_rows_and_get_no_label():
    with pytest.warns(SwirlWarning, match="2 documents have no words.*: 2, 4"):
        result = classify_documents(SPORTS, corpus_of(["goal", "", "puck", "?!"], ["soccer"] * 4))
    assert result.predictions["predicted"].tolist() == ["soccer", "", "hockey", ""]
    assert result.accuracy["ge/swirl"] == 0.5
    assert set(result.suggestions["item"]) == {"1", "3"}


def test_users_text_stays_text_in_a_report_without_true_labels(tmp_path):
    lists = lists_of(**{"<script>$x^$": SOCCER, "=1+1": HOCKEY})
    result = classify_documents(lists, read_corpus({"<i>a": "goal", "b": "puck"}))
    page = report(result, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<i>a" not in page
    assert "accuracy is unknown" in page


def test_the_command_round_after_round(cli, tmp_path):
    lists, corpus, out = tmp_path / "lists.csv", tmp_path / "corpus.csv.gz", tmp_path / "out"
    SPORTS.to_frame().to_csv(lists, index=False)
    corpus_of(truth=[label[0] for label in TRUTH]).to_frame().to_csv(corpus, index=False)
    command = ["volunteer", lists, corpus, "--out", out, "--min-count", 1]
    command += ["--rename", "s=soccer,h=hockey"]
    status, said, _ = cli(*command)
    assert status == 0
    assert "GE/SWIRL was right" in said
    predictions = pd.read_csv(out / "tables" / "predictions.csv")
    assert predictions["predicted"][:4].tolist() == TRUTH[:4]
    assert (predictions["p_soccer"] + predictions["p_hockey"]).tolist() == pytest.approx([1] * 6)

    sheet = out / "tables" / "to_label.csv"
    asked = pd.read_csv(sheet, dtype=str)
    asked["label"] = asked["item"].map({"ice": "hockey", "6": "soccer"})
    asked.to_csv(sheet, index=False, sep=";")
    status, _, error = cli(*command)
    assert status == 1
    assert "has been changed" in error

    found = json.loads(cli(*command, "--labelled", sheet, "--json")[1])
    assert (found["labelled_phrases"], found["labelled_documents"]) == (1, 1)
    assert found["accuracy"]["vote"] == 1
    assert sheet.read_text() == asked.to_csv(index=False, sep=";")
    carried = pd.read_csv(sheet.with_stem("to_label_2")).dropna(subset="label")
    assert carried["item"].tolist() == ["ice", "6"]
