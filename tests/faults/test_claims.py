"""A point estimate claims nothing, nor does a failed fit, and the urn invents no repeats."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from swirlmc.analysis.reports.formats import NO_CLAIM, NO_FINDING
from swirlmc.analysis.reports.output import page_of
from swirlmc.data import read_answers
from swirlmc.inference import fit, load
from swirlmc.models import ResponseModel

pytestmark = pytest.mark.filterwarnings("default::swirlmc.data.SwirlWarning")


@pytest.mark.parametrize(
    "options",
    ["identical_lists.csv", "study.csv --formula group*age", "visits_dmy.csv --within visit"],
)
def test_a_point_estimate_claims_nothing(run, options):
    found = run(f"analyze {options} --method map --out o")
    answers = [one["answer"] for one in found["findings"]]
    assert NO_CLAIM.answer in answers
    of_model = [said for said in answers if "classic scores" not in said]
    assert not re.search(r"longer|shorter|higher|lower|fewer|associated", " ".join(of_model))
    assert {row["standing"] for row in found["effects"]} == {"unclear"}


def test_nor_does_one_of_the_response_model():
    rows = [(who, *shown, shown[0], shown[2]) for who in "PQRS" for shown in ("abc", "bca", "cab")]
    columns = ["annotator", "item1", "item2", "item3", "best", "worst"]
    model = ResponseModel(annotators=True, worst_scale=True, position_bias=True)
    result = fit(model, read_answers(pd.DataFrame(rows, columns=columns)), "map", progress=False)
    answers = " ".join(one.answer for one in page_of(result).findings)
    assert NO_CLAIM.answer in answers
    assert not re.search("consistent|affected|careless", answers)


def test_one_person_who_repeated_nothing(run):
    line = "analyze one_person.csv --model foraging --scheme scheme.csv --cues scheme --method map"
    found = run(line, "--out", "o")
    assert any("nobody repeated one" in one["answer"] for one in found["findings"])
    assert not any("repeats" in one["answer"] + one["detail"] for one in found["findings"])
    assert next(x["mean"] for x in found["estimates"] if x["parameter"] == "repeats") < 0.5


def test_a_fit_that_fails_its_checks_is_saved_and_states_no_finding(cli):
    line = "analyze visits_dmy.csv --within visit --chains 2 --tune 60 --draws 25 --out o --json"
    status, out, _ = cli(*line.split())
    found = json.loads(out)
    assert (status, found["diagnostics"]["ok"], load("o/fit.nc").diagnostics.ok) == (
        3,
        False,
        False,
    )
    assert [one["answer"] for one in found["findings"]] == [NO_FINDING.answer]
    assert any(row["upper"] < 0 for row in found["effects"])
    assert {row["standing"] for row in found["effects"]} == {"unclear"}
    assert "shorter lists" not in Path("o/report.html").read_text("utf-8")
