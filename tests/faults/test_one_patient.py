"""One person against a table or norms."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swirlmc.analysis import score_table
from swirlmc.analysis.norms.score_norms import score_norms
from swirlmc.data import SwirlError, read_lists
from swirlmc.data.lists.visits import visit_numbers
from swirlmc.models import Swirl

pytestmark = pytest.mark.filterwarnings("default::swirlmc.data.SwirlWarning")


def test_a_count_of_men_is_no_mean(run):
    (row,) = run("score --table table_with_sex_counts.csv patient_16.csv --details age=70")[
        "scores"
    ]
    assert (row["mean"], round(row["percentile"])) == (16.1, 49)


def test_nor_when_the_table_has_no_other():
    table = pd.DataFrame({"n": [40], "M": [19], "Women": [21], "Median": [16], "SD": [4]})
    with pytest.raises(SwirlError, match="no column of mean"):
        score_table(table, read_lists("patient.csv"))


def test_a_row_of_patients_is_not_taken_for_norms(run, refused):
    line = "score --table table_with_patient_row.csv patient.csv --details"
    assert "'Group' tells its rows apart (Controls, AD)" in refused(line, "age=85")
    assert "is in no band" in refused(line, "age=85,Group=Controls")
    assert run(line, "age=70,Group=Controls")["scores"][0]["mean"] == 16.1


def test_a_thousand_may_be_set_off_by_any_space(run):
    line = "score --table table_nbsp_n.csv patient.csv --details"
    assert run(line, "age=50,education=8")["scores"][0]["n"] == 1200
    assert run(line, "age=70,education=8")["scores"][0]["n"] == 140


@pytest.mark.parametrize(
    ("column", "cells", "question"),
    [
        ("M", ["55", "60"], "holds the mean, 'Mean' or 'M'"),
        ("Sample size", ["99", "98"], "holds the n, 'n' or 'Sample size'"),
        ("Std", ["4.4", "4.1"], "holds the SD"),
        ("CDR", ["0", "0.5"], "'CDR' tells its rows apart"),
        ("CDR", ["0.0", "1.0"], "tells its rows apart"),
        ("Diagnosis", ["", "AD"], r"apart \(AD, blank\)"),
        ("Note", ["controls", "patients"], "tells its rows apart"),
        ("MMSE range", ["27-30", "10-20"], "tells its rows apart"),
        ("Language", ["English", "Spanish"], "tells its rows apart"),
        ("Language", ["English", "english"], None),
        ("M/F", ["55/65", "60/80"], None),
        ("Median", ["19", "16"], None),
        ("MMSE", ["29.1 (1.0)", "28.7 (1.2)"], None),
    ],
)
def test_a_further_column_is_asked_about_if_it_could_change_the_answer(column, cells, question):
    table = pd.read_csv("table.csv").assign(**{column: cells})
    patient = read_lists("patient.csv").with_variable("age", ["70"])
    if question:
        with pytest.raises(SwirlError, match=question):
            score_table(table, patient)
    else:
        assert score_table(table, patient).scores["mean"].tolist() == [16.1]


def make_norms(run, file, *options):
    run(f"fit {file} --model hierarchical --covariates age --method map --out f.nc", *options)
    run("norms f.nc --category animals --out n.nc")


def test_a_patients_loss_is_a_loss(run):
    make_norms(run, "controls_two_visits.csv", "--within", "visit")
    line = "score n.nc patient_two_visits.csv --details age=50"
    for options, change in [([], -14), (["--order", "1 year,6 months"], 14)]:
        assert run(line, *options)["changes"][0]["change"] == change


def test_four_words_are_far_below_everyone(run):
    make_norms(run, "controls.csv")
    found = run("score n.nc patient_four_words.csv --details age=70 --out p")
    (person,), correct = found["people"], found["scores"][0]
    assert (person["lambda"], correct["value"], correct["at_least"]) == (4, 4, 100)
    assert correct["percentile"] == pytest.approx(100 * 0.5 / 41)
    assert person["lambda_percentile"] < 0.5
    page = Path("p/report.html").read_text("utf-8")
    rows = re.findall(
        r'<tr><td>(.*?)</td><td class="number">(.*?)</td>.*?"number">([^<]*)</td>\n', page
    )
    assert rows == [("Correct words", "4", "1 [&lt;\u00a01,\u00a06]"), ("Perseverations", "0", "–")]


def test_percentiles_from_small_norms_are_uniform_among_new_controls():
    """Twelve simulated controls and three covariates, where the slopes' own error is largest."""
    rng, places = np.random.default_rng(0), []
    lists = read_lists([[f"w{k}" for k in range(100)]] * 12)
    for name in "abc":
        lists = lists.with_variable(name, map(str, rng.normal(size=12)))
    design, visits = Swirl(covariates="a,b,c").design(lists), visit_numbers(lists)
    for _ in range(100):
        covariates = rng.normal(size=(24, 3))
        covariates -= covariates[:12].mean(axis=0)
        counts = np.rint(50 + 3 * covariates[:, 0] + rng.normal(0, 8, 24)).astype(int)
        codes = np.concatenate([np.arange(n) for n in counts[:12]])
        sample = replace(lists, codes=codes, lengths=counts[:12].copy())
        norm = next(
            score_norms(sample, replace(design, values=covariates[:12]), visits, to_share=True)
        )
        places += (norm.place(counts[k], covariates[k])["percentile"] for k in range(12, 24))
    # A new person's rank among twelve is one of 13, each as likely.
    ranks = np.bincount(np.rint(np.array(places) * 13 / 100 - 0.5).astype(int), minlength=13)
    assert (ranks[0] + ranks[-1]) / len(places) == pytest.approx(2 / 13, abs=0.05)
    assert stats.tstd(places) == pytest.approx(100 / 12**0.5, abs=2)
