"""Small cases worked out from the definitions in docs/scores.md."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from swirlmc.analysis import classic_scores, group_scores, letter_totals, salience
from swirlmc.data import SwirlError, read_lists

SCHEME = """# category,item
Pets,dog
pets.,cat
Pets,guineapig
Felines,cat
Felines,lion
African,lion
African,zebra
Water,whale
"""


def test_counts_and_clusters(write):
    said = ["dog", "cat", "car", "lion", "zebra", "whale", "guinea pig", "dog"]
    scores = classic_scores(read_lists([said, []], scheme=write(SCHEME)))
    # Without the intrusion 'car':
    # fluid   dog cat lion zebra | whale | guinea pig dog
    # static  dog cat | lion zebra | whale | guinea pig dog
    assert scores.iloc[0, 4:].to_dict() == {
        "responses": 8,
        "distinct": 7,
        "correct": 6,
        "perseverations": 1,
        "intrusions": 1,
        "cluster_size_static": 7 / 4,
        "switches_static": 3,
        "cluster_size_fluid": 7 / 3,
        "switches_fluid": 2,
    }
    empty = scores.iloc[1]
    assert (empty["responses"], empty["switches_fluid"]) == (0, 0)
    assert np.isnan(empty["cluster_size_fluid"])

    dropped = classic_scores(read_lists([said], scheme=write(SCHEME), intrusions="drop")).iloc[0]
    assert list(dropped[["responses", "correct", "intrusions"]]) == [8, 6, 1]


def test_norms(write):
    lists = read_lists(
        [["dog", "guinea pig", "dog", "okapi"]],
        frequencies=write("# SNAFU's form\ndog,60\nDog,30\nguineapig,3", "frequency.csv"),
        aoa=write("Word;Letters;AoA\ndog;3;2,5\nguinea pig;9;7\nokapi;5;NA", "aoa.csv"),
    )
    row = classic_scores(lists).iloc[0]
    assert (row["mean_frequency"], row["mean_aoa"], row["without_aoa"]) == (61, 4, 1)
    with pytest.raises(SwirlError, match="row 3: 'often'"):
        read_lists([["dog"]], frequencies=write("dog,1\ncow,2\ncat,often"))
    with pytest.raises(SwirlError, match="thousands"):
        read_lists([["dog"]], frequencies=write("dog;1,200\ncat;800"))


def test_smiths_salience():
    table = salience(read_lists([["a", "b", "a", "c"], ["b", "a"], ["d"], []]))
    assert dict(zip(table["item"], table["smith_s"], strict=True)) == pytest.approx(
        {"a": (1 + 1 / 2) / 4, "b": (2 / 3 + 1) / 4, "c": (1 / 3) / 4, "d": 1 / 4}
    )


@pytest.mark.parametrize("second_list", [0, 1])
def test_letter_tasks_need_no_scheme(second_list, write):
    rows = [f"1,0,F,{word}" for word in ["fish", "fig", "phone", "frog", "fish"]]
    rows += [f"1,{second_list},letter A,{word}" for word in ["ant", "ángel", "art"]]
    lists = read_lists(write("\n".join(["id,listnum,category,item", *rows])))
    f, a = classic_scores(lists).to_dict("records")
    # fish fig | frog | fish
    assert (f["correct"], f["intrusions"], f["switches_static"]) == (3, 1, 2)
    assert (a["correct"], a["intrusions"]) == (3, 0)
    (total,) = letter_totals(lists).to_dict("records")
    assert [total[k] for k in ("letters", "responses", "correct", "perseverations")] == [
        "fa",
        8,
        6,
        1,
    ]


def test_conditions_named_a_and_b_are_not_letters(write):
    lists = read_lists(write("id,task,item\n1,A,dog\n1,A,cat\n2,B,cow\n2,B,bat\n2,B,pig"))
    assert "intrusions" not in classic_scores(lists)


def test_counts_per_15_seconds(write):
    text = "id,item,onset\n1,d,0\n1,c,15\n1,b,15.1\n1,a,46\n2,a,20"
    counts = classic_scores(read_lists(write(text))).filter(like="seconds")
    assert list(counts.columns) == [
        "seconds_0_15",
        "seconds_15_30",
        "seconds_30_45",
        "seconds_45_60",
    ]
    assert counts.to_numpy().tolist() == [[2, 1, 0, 1], [0, 1, 0, 0]]


def test_scores_by_group(inputs):
    table = group_scores(classic_scores(read_lists(inputs / "long.csv")))
    rows = table.query("score == 'responses'")
    assert list(rows["group"]) == ["control", "patient"]
    assert rows[["mean", "sd"]].to_numpy() == pytest.approx(np.array([[5, 2**0.5], [4, 2**0.5]]))


def test_letters_at_two_visits_are_scored_by_visit_with_no_warning(cli, write):
    said = {"pre": ["fa", "fe", "sa"], "post": ["fa", "fi", "fo", "so", "su"]}
    rows = [
        f"{who},{visit},{word[0]},{word}{who}"
        for who in "xy"
        for visit, words in said.items()
        for word in words
    ]
    path = write("\n".join(["id,visit,letter,item", *rows]))
    _, out, errors = cli("describe", path, "--within", "visit", "--json")
    assert errors == ""
    found = pd.DataFrame(json.loads(out)["level_scores"]).query("score == 'responses'")
    means = found.set_index(["level", "category"])["mean"].to_dict()
    assert means == {("pre", "f"): 2, ("pre", "s"): 1, ("post", "f"): 3, ("post", "s"): 2}
    _, out, _ = cli("describe", path, "--within", "visit")
    assert re.search(r"for F:.*Totals.*pre.*post.*Responses +3\.00 \(0\.00\) +5\.00", out, re.S)
