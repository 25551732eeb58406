"""What is made to be shared describes no one."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from swirlmc.analysis import analyze, make_norms, score_people, write_results
from swirlmc.analysis.lists.results import Results
from swirlmc.analysis.norms.score_norms import _without_extremes
from swirlmc.data import SwirlError, load_norms, read_lists
from swirlmc.data.norms.words import ReferenceWords
from swirlmc.data.spelling import Spelling
from swirlmc.inference import fit
from swirlmc.models import Swirl

pytestmark = pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")


def text_of(folder):
    files = (path for path in Path(folder).rglob("*.*") if path.is_file() and path.suffix != ".nc")
    files = (
        zipfile.Path(path, "word/document.xml") if path.suffix == ".docx" else path
        for path in files
    )
    return re.sub(r'base64,[^"]+', "", "".join(path.read_text("utf-8") for path in files))


def test_a_group_of_one_is_not_shared(refused, monkeypatch):
    monkeypatch.setattr("swirlmc.inference.fitting.fit_built", None)
    assert "aphasia has 1" in refused(
        "analyze group_of_one.csv --covariates age --shareable --out p"
    )
    assert not list(Path("p").iterdir())


def test_nor_when_the_model_pools_the_groups():
    with pytest.raises(SwirlError, match="aphasia has 1"):
        write_results(fit(Swirl(), read_lists("group_of_one.csv"), "mle"), "p", shareable=True)


def test_nor_a_visit_or_a_level_that_few_people_have():
    table = pd.read_csv("controls_two_visits.csv")
    few = table["subject"].isin(table["subject"].unique()[:4])
    for rows, options, message in [
        (table[few | (table["visit"] == 1)], {"within": "visit"}, "control, 2 has 4"),
        (table.assign(site=np.where(few, "x", "y")), {"covariates": "site"}, "rest in site"),
    ]:
        with pytest.raises(SwirlError, match=message):
            analyze(read_lists(rows), Swirl.preset("hierarchical", **options), shareable=True)


def test_nor_the_speed_of_a_group_in_which_one_person_was_timed():
    table = pd.read_csv("study.csv")
    table.loc[(table["group"] == "patient") & (table["subject"] != "P002"), "onset"] = np.nan
    model = Swirl.preset("foraging", cues=["spelling"])
    with pytest.raises(SwirlError, match="with times, and patient has 1"):
        analyze(read_lists(table), model, shareable=True)


def test_a_shared_copy_has_no_file_no_rare_pair_and_no_new_table(monkeypatch):
    table = pd.read_csv("study.csv")
    table.loc[table["subject"] != "P001", "onset"] = np.nan
    lists = read_lists(table, similarity="scheme.csv")
    model = Swirl.preset("network", network_items=30, by_person=False)
    whole = analyze(lists, model, method="map", progress=False)
    plain = Results.tables
    monkeypatch.setattr(Results, "tables", lambda self: plain(self) | {"new": table})
    write_results(whole, "p", shareable=True)
    write_results(whole, "private")
    for private in ("scheme.csv", "P001", "median_wait"):
        assert private in text_of("private")
        assert private not in text_of("p")
    assert not Path("p/tables/new.csv").exists()

    people = table.groupby(["group", "item"])["subject"].nunique()
    salience = pd.read_csv("p/tables/salience.csv")
    assert set(zip(salience["group"], salience["item"], strict=True)) == set(
        people[people > 2].index
    )
    table["pair"] = list(
        map(frozenset, zip(table["item"], table.groupby("subject")["item"].shift(), strict=True))
    )
    common = set(table.groupby("pair", sort=False)["subject"].nunique().loc[lambda n: n >= 5].index)
    edges = whole.tables()["edges"]
    expected = common & set(map(frozenset, zip(edges["source"], edges["target"], strict=True)))
    shared = pd.read_csv(path) if (path := Path("p/tables/edges.csv")).exists() else edges[:0]
    assert set(map(frozenset, zip(shared["source"], shared["target"], strict=True))) == expected
    assert len(expected) < len(edges)


def test_the_ordinary_report_and_its_fit_name_no_folder(run, tmp_path):
    (tmp_path / "dr-jo").mkdir()
    lists = Path("study.csv").rename(tmp_path / "dr-jo/study.csv")
    run("analyze --model independent --method map --out dr-jo/out", lists)
    assert "--out out study.csv" in text_of("dr-jo/out")
    assert "dr-jo" not in text_of("dr-jo/out")
    assert b"dr-jo" not in Path("dr-jo/out/fit.nc").read_bytes()


def norms_of(file):
    model = Swirl.preset("hierarchical", covariates="age")
    make_norms(fit(model, read_lists(file), "map", seed=1), category="animals").save("n.nc")
    return load_norms("n.nc")


def test_norms_do_not_recognise_their_sources():
    norms = norms_of("controls.csv")
    assert norms.words.fingerprints.hashes == ()
    assert b'"hashes": []' in Path("n.nc").read_bytes()
    for lists in (
        read_lists("first_ten_words.csv").with_variable("age", ["70"]),
        read_lists("controls.csv"),
    ):
        assert not [said for said in score_people(norms, lists).warnings if "very lists" in said]


def test_nor_do_their_associations_show_the_order_of_anyones_words():
    """Everyone says the same words, and four people say the last two side by side."""
    common = [f"w{k}" for k in range(8)]

    def stored(own):
        lists = read_lists([["x", *common, "y"]] * 8 + [[*common, *own]] * 4)
        words = ReferenceWords.of(lists, np.zeros(len(lists.items)))
        return words.associations(["x", "y"], np.array([[0, 1]]), Spelling())[0]

    assert stored(["x", "y"]) <= stored(["x", "a", "b", "c", "y"]) + 0.05


def test_norms_hold_nobodys_age():
    norms, table = norms_of("norm_sample.csv"), pd.read_csv("norm_sample.csv")
    content = Path("n.nc").read_bytes().decode("latin-1")
    assert not [age for age in table["age"].unique() if f"{age:.3f}"[:-1] in content]
    for group, ages in table.groupby("group")["age"]:
        lower, upper = norms.sample.ranges[group]["age"]
        assert (lower, upper) == (round(lower), round(upper))
        assert ages.between(lower, upper).mean() > 0.9


def test_norms_hold_nobodys_highest_or_lowest_score():
    middle = np.arange(10.0, 30)
    one, other = (np.array([*low, *middle, *high], float) for low, high in [
        ([1, 8, 8, 9, 9], [31, 31, 32, 33, 58]),
        ([5, 6, 7, 8, 9], [33, 35, 37, 39, 41]),
    ])  # fmt: skip
    np.testing.assert_allclose(_without_extremes(one), _without_extremes(other))
    assert _without_extremes(one)[5:-5].tolist() == middle.tolist()


def test_the_exact_ranges_of_format_1_are_not_shown():
    from swirlmc.data.norms.migrations import MIGRATIONS

    about = {"sample": {"ranges": {"a": {"age": [61.27, 88.013]}}}}
    about["population"] = {"model": {"levels": ["1 year", "6 months"]}, "scores": [{"retest": [9]}]}
    MIGRATIONS[1](about, None)
    assert json.dumps(about["sample"]) == '{"ranges": {"a": {"age": [60, 90]}}}'
    assert about["population"]["scores"] == [{"retest": []}]
