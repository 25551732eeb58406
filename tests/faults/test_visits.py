from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

from swirlmc.analysis import analyze
from swirlmc.data import SwirlError, load_norms, read_lists
from swirlmc.data.lists.visits import UnclearOrderError, in_time, levels_of, visit_numbers
from swirlmc.inference import load
from swirlmc.models import Swirl

pytestmark = pytest.mark.filterwarnings("default::swirlmc.data.SwirlWarning")


def study(*people, **options):
    """Each person gave one list at each of these visits, in this order in the file."""
    rows = [
        (f"P{k}", visit, word)
        for k, visits in enumerate(people)
        for n, visit in enumerate(visits)
        for word in ["dog", "cat", "cow", "pig", "owl", "bee"][: 2 + (n + k) % 4]
    ]
    return read_lists(pd.DataFrame(rows, columns=["subject", "visit", "item"]), **options)


@pytest.mark.parametrize(
    "names",
    [
        "6 months|1 year|18 months",
        "baseline|2 weeks|1 month",
        "week 6|month 3|year 1",
        "W2|M6|Y1",
        "6m|1y|18m",
        "11 months|1 year|1.5 years",
        "1 year|1 year 6 months|2 years",
        "6 Monate|1 Jahr|1,5 Jahre",
        "six months|one year",
        "3-month follow-up|1-year follow-up",
        "3 weeks before|1 week before|2 days after",
        "day -7|baseline|day 14",
        "screening|baseline|visit 2",
        "pre|post|follow-up",
        "T1|T2|T10",
        "0.5|1|10",
        "28/11/2024|03/05/2025|02/06/2025",
        "11/28/2024|05/03/2025|06/02/2025",
        "sc|bl|m06",
        "placebo|drug",
        "2024-11-28|2025-02-03|2025-03-02",
        "November 2024|March 2025",
        "11/2024|03/2025",
    ],
)
def test_visits_are_ordered_by_what_they_mean_whatever_the_files_order(names):
    names = names.split("|")
    for in_file in permutations(names):
        assert levels_of(study(in_file, in_file), "visit") == names


@pytest.mark.parametrize(
    "names", ["winter|spring", "03/04/2025|04/03/2025", "wave 2 run 1|wave 1 run 2"]
)
def test_names_that_do_not_settle_it_follow_the_file_if_everyone_agrees_and_else_ask(names):
    a, b = names.split("|")
    assert levels_of(study([a, b], [a, b], [b]), "visit") == [a, b]
    assert levels_of(study([b, a], [b, a]), "visit") == [b, a]
    with pytest.raises(SwirlError, match=r"not clear whether .* `order`"):
        levels_of(study([a, b], [b, a]), "visit")
    assert levels_of(study([a, b], [b, a], order=[b.upper(), a]), "visit") == [b, a]


@pytest.mark.parametrize(
    "names",
    [
        "week 1 pre-dose|week 12 pre-dose",
        "baseline|week 12 pre-dose",
        "day 1 pre|day 1 post|day 2 pre|day 2 post",
        "session 1 pre|session 1 post|session 2 pre",
        "admission|pre-discharge",
        "admission|baseline",
        "surgery|control",
        "28112024|03012025",
        "24-11-28|25-01-03",
        "28.11.24|3.5.25",
        "D-7|D-1|D1",
        "30m|2h",
    ],
)
def test_a_name_that_could_be_misread_never_overrules_the_file(names):
    names = names.split("|")
    try:
        found = levels_of(study(names, names), "visit")
    except UnclearOrderError:
        found = levels_of(study(names, names, order=names), "visit")
    assert found == in_time(names) == names


def test_forms_that_people_took_in_turn_go_by_each_persons_own_rows():
    assert visit_numbers(study(["form a", "form b"], ["form b", "form a"])).tolist() == [1, 2, 1, 2]


def test_two_visits_that_nobody_had_both_of_are_asked_about():
    with pytest.raises(SwirlError, match="whether 'summer' or 'winter'"):
        levels_of(study(["spring", "summer"], ["spring", "winter"]), "visit")


def test_an_order_must_name_every_visit_once():
    with pytest.raises(SwirlError, match="lacks '1 year'"):
        study(["6 months", "1 year"], within="visit", order="6 months,1 yr")
    with pytest.raises(SwirlError, match="fits no column"):
        study(["6 months", "1 year"], order="a,b")
    with pytest.raises(SwirlError, match="twice"):
        study(["a", "b"], order="a,b,A")


def test_each_patient_may_have_dates_of_their_own():
    lists = study(["03/05/2025", "28/11/2024"], ["02/01/2025", "01/02/2025"])
    assert visit_numbers(lists).tolist() == [2, 1, 1, 2]


@pytest.mark.parametrize(
    ("file", "first"),
    [
        ("visits_months.csv", "6 months"),
        pytest.param("visits_dmy.csv", "28/11/2024", marks=pytest.mark.slow),
    ],
)
def test_a_decline_is_reported_as_one(run, file, first):
    found = run(f"analyze {file} --within visit --method laplace --out o")
    lengths = pd.read_csv(file).groupby(["visit", "subject"]).size().groupby("visit").mean()
    (change,) = (x for x in found["effects"] if (x["kind"], x["parameter"]) == ("change", "lambda"))
    assert change["b"] == first
    assert change["lower"] < lengths[change["a"]] - lengths[first] < change["upper"] < 0
    assert any(
        f"From “{first}”" in x["answer"] and "shorter" in x["answer"] for x in found["findings"]
    )


def test_a_stated_order_is_saved_with_the_fit(run):
    line = "fit visits_months.csv --model hierarchical --within visit --method map --out f.nc"
    run(line, "--order", "1 year,6 months")
    saved = load("f.nc")
    assert saved.model.design(saved.data).levels == ("1 year", "6 months")
    assert saved.posterior["level"].to_numpy().tolist() == ["1 year", "6 months"]


def test_a_fit_of_format_5_keeps_its_draws_with_their_visits_and_reports_the_decline(run):
    """Its visits are in the order "1 year", "6 months"."""
    saved = Path(__file__).with_name("visits_format_5.nc")
    found = run("report --out o", saved)
    means = (
        pd.read_csv("visits_months.csv")
        .groupby(["visit", "subject"])
        .size()
        .groupby("visit")
        .mean()
    )
    fitted = {
        x["level"]: x["mean"]
        for x in found["estimates"]
        if x["parameter"] == "lambda" and x["level"]
    }
    assert fitted == pytest.approx(means.to_dict(), abs=1)
    (change,) = (x for x in found["effects"] if (x["kind"], x["parameter"]) == ("change", "lambda"))
    assert (change["a"], change["b"], change["mean"] < 0) == ("1 year", "6 months", True)
    run("norms --category animals --out n.nc", saved)
    assert load_norms("n.nc").population["scores"][0]["retest"][1] < 0


def test_counterbalanced_conditions_need_only_a_baseline():
    lists = study(*[["noise", "quiet"], ["quiet", "noise"]] * 3)
    model = Swirl.preset("hierarchical", within="visit")
    with pytest.raises(SwirlError, match="not clear"):
        analyze(lists, model, method="map", progress=False)
    found = analyze(lists, model, method="map", baseline="quiet", progress=False).tables()
    assert set(zip(found["effects"]["a"], found["effects"]["b"], strict=True)) == {
        ("noise", "quiet")
    }
