"""Answers as other programs export them, and advice that leads to the right result."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from swirlmc.data import SwirlError, read_answers, read_ratings
from swirlmc.data.log import Unread

WILD = Path(__file__).with_name("wild_answers")
SNACKS = [
    ("1", "fig nut oat", "fig", "oat"),
    ("1", "fig rye oat", "rye", "oat"),
    ("2", "fig nut oat", "nut", "fig"),
    ("2", "fig rye oat", "fig", "oat"),
]
PANEL = [
    ("1", "bus tram", "bus", ""),
    ("1", "bus tram", "tram", ""),
    ("2", "bus tram", "bus", ""),
    ("2", "bus tram", "tram", ""),
]


def content(answers):
    return [(a.annotator, *map(" ".join, (a.shown, a.best, a.worst))) for a in answers]


def headed(name, header):
    return "\n".join([header, *(WILD / name).read_text().splitlines()[1:]])


def refusal(source, **options):
    with pytest.raises(SwirlError) as caught:
        read_answers(source, **options)
    return caught.value.for_commands


def advice(message):
    """The first options that a message says to give, as keywords."""
    words = shlex.split(re.search(r"give (--.*?)\.(?:\s|$)", message)[1])
    pairs = zip(words[::2], words[1::2], strict=True)
    return {flag[2:].replace("-", "_"): value for flag, value in pairs}


def test_mlogits_wide_form():
    path = WILD / "choice_wide_mlogit.csv"
    answers = read_answers(path, **advice(read_answers(path).log.notes[-1]))
    picks = ["bus", "tram", "bike", "bus", "tram"]
    assert content(answers) == [("", "bus tram bike", pick, "") for pick in picks]
    assert answers.attributes == ("cost", "mins")
    assert answers.attribute_values[2:5].tolist() == [[0.4, 41], [2.5, 35], [2.6, 20]]
    assert "Columns not read: idcase, income, region." in answers.log.notes
    assert answers.log.warnings == ()


@pytest.mark.parametrize(
    ("header", "first", "second", "items"),
    [
        ("mode,price.beach,price.pier", "Beach", "pier", "beach pier"),
        ("choice,price_A,price_B", "A", "B", "a b"),
        ("choice,price1,price2", "1", "2", "1 2"),
        ("choice,price1,price2", "choice1", "choice2", "1 2"),
        ("Wahl,ZUG_price,AUTO_price", "Zug", "Auto", "zug auto"),
        ("выбор,price.метро,price.такси", "метро", "такси", "метро такси"),
        ("choice,price_bus,price_red_bus", "bus", "red bus", "bus red bus"),
    ],
)
def test_wide_columns_under_other_names(header, first, second, items, write):
    path = write(f"{header},id\n{first},1,2,p\n{second},3,4,p\n{first},5,6,q")
    answers = read_answers(path, attributes="price")
    assert [(a.annotator, " ".join(a.shown), a.picks()[0][0]) for a in answers] == [
        ("p", items, 0),
        ("p", items, 1),
        ("q", items, 0),
    ]
    assert answers.attribute_values.ravel().tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "text",
    [
        "choice,t.a,t.b,t.c\na,1,2,3\nb,4,5,NA",
        "choice,t.a,t.b,t.c,av.a,av.b,av.c\na,1,2,3,1,1,1\nb,4,5,0,1,1,0",
    ],
)
def test_items_that_were_not_offered_or_never_chosen(text, write):
    answers = read_answers(write(text), attributes="t")
    assert content(answers) == [("", "a b c", "a", ""), ("", "a b", "b", "")]
    assert answers.attribute_values.ravel().tolist() == [1, 2, 3, 4, 5]
    assert "Nobody chose 'c'" in answers.log.warnings[0]


@pytest.mark.parametrize(
    ("last", "attributes", "message"),
    [
        ("z,1,2,3,1,1,9", "", "not in its set: row 5"),
        ("a,1,x,3,1,1,9", "t", "row 5: 'x' is no value for t"),
        ("a,1,2,3,1,1,9", "fare", "fare has no column for c"),
        ("a,1,2,3,1,1,9", "age", "any of: t, fare"),
    ],
)
def test_bad_wide_files(last, attributes, message, write):
    rows = [f"{pick},1,2,3,4,5,9" for pick in "abc"]
    path = write("\n".join(["choice,t.a,t.b,t.c,fare.a,fare.b,age", *rows, last]))
    assert message in refusal(path, attributes=attributes)


def test_qualtrics_asks_which_code_is_best():
    path = WILD / "qualtrics_maxdiff.csv"
    assert "--best-code 1 or --best-code 2" in refusal(path)
    assert "--best-code 1 or --best-code 2" in refusal(path, best_code=3)
    answers = read_answers(path, best_code=2)
    assert content(answers) == [
        ("R_a1", "fig oat nut", "fig", "oat"),
        ("R_a2", "rye nut oat", "rye", "nut"),
        ("R_a3", "oat fig rye", "rye", "fig"),
        ("R_a4", "nut rye oat", "nut", "oat"),
        ("R_a5", "fig nut rye", "fig", "nut"),
    ]
    assert answers.log.warnings == ()
    assert [a.worst for a in read_answers(path, best_code="1")] == [a.best for a in answers]


def survey(*rows, names="Q1_1,Q1_2,Q1_3,Q1_4", more=()):
    captions = [f"Pick - one - {item}" for item in ("fig", "nut", "oat - raw", "rye")]
    header = ["ResponseId", names, *more]
    ids = ",".join(['"{""ImportId"":""x""}"'] * (5 + len(more)))
    lines = [
        ",".join(header),
        ",".join(["ID", *captions, *["Pick - one - Order"] * len(more)]),
        ids,
    ]
    return "\n".join([*lines, *rows])


@pytest.mark.parametrize(
    "text",
    [
        survey("R,Most liked,,Least liked,,fig|nut|oat - raw", more=["Q1_DO"]),
        survey("R,best,,worst,,1,2,3,", more=[f"Q1_DO_{k}" for k in (1, 2, 3, 4)]),
        survey("R,1,-99,-1,"),
        survey("R,1,0,-1,", names="Q1 1,Q1 2,Q1 3,Q1 4").replace("one - fig", "one – fig"),
        "id,q_fig,q_nut,q_oat - raw,q_rye\nR,1,0,-1,NA",
        "id,Q1_1,Q1_2,Q1_3,Q1_4,Q1_DO\nID,P - fig,P - nut,P - oat - raw,P - rye,P - Order\n"
        "R,best,,worst,,1|2|3\nS,,,,,",
    ],
)
def test_other_exports_of_a_grid(text, write):
    answers = read_answers(write(text))
    assert content(answers) == [("R", "fig nut oat - raw", "fig", "oat - raw")]
    assert answers.log.warnings == ()


def test_several_grids_among_other_questions(write):
    text = """A_x,A_y,A_z,B_w,B_x,B_y,mood_a,mood_b,mood_c,C_x,C_y,C_z,DistributionChannel
2,1,,,2,1,1,2,5,2,,,email
,1,2,,,,2,2,1,,2,,email
1,2,,,,,1,1,1,,,,preview"""
    answers = read_answers(write(text), best_code=2)
    assert content(answers) == [
        ("row 2", "x y z", "x", "y"),
        ("row 2", "w x y", "x", "y"),
        ("row 3", "x y z", "z", "y"),
    ]
    assert "Skipped 1 question" in answers.log.notes[1]
    assert "not read: mood_a, mood_b, mood_c, C_x" in answers.log.notes[2]
    assert Unread("row 4 (previews, tests or spam)", 6) in answers.log.unread
    for words in ("A, B has no display order", "C was not read"):
        assert words in " ".join(answers.log.warnings)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("S,2,1,3,,1|2|3", "row 6: '3' under 'Q1_3'"),
        ("S,2,1,,,1|2|7", "row 6: '7' under 'Q1_DO'"),
        ("S,2,2,1,,1|2|3", "several items marked as best or as worst: row 6"),
        ("S,2,,,1,1|2|3", "not in its set: row 6"),
        ("S,,,,,1|2|3", "no answer: row 6"),
    ],
)
def test_bad_rows_of_a_grid(last, message, write):
    text = survey("Q,2,1,,,1|2|3", "R,2,1,,,1|2|3", last, more=["Q1_DO"])
    assert message in refusal(write(text), best_code=2)


def test_a_grid_must_name_its_items(write):
    assert "nothing names their items" in refusal(write("pid,q1_1,q1_2,q1_3\n1,2,,1"), best_code=2)
    piped = survey("R,2,1,,").replace("fig", "${e://Field/a}")
    assert "do not name its items" in refusal(write(piped), best_code=2)


def test_qualtrics_header_above_a_plain_layout(write):
    text = survey("R,a,b,c,b", names="Item1,Item2,Item3,best")
    assert content(read_answers(write(text))) == [("", "a b c", "b", "")]


@pytest.mark.parametrize(
    "header", ["id,block,snack,value", "id,block,label,value", "pid,block,x,y"]
)
def test_bwstools_needs_no_option(header, write):
    answers = read_answers(write(headed("bwstools_long.csv", header)))
    assert (content(answers), answers.log.warnings) == (SNACKS, ())


@pytest.mark.parametrize("question", ["block", "Runde"])
def test_rows_in_any_order(question):
    rows = pd.read_csv(WILD / "bwstools_long.csv").rename(columns={"block": question})
    rows = pd.concat(rows.assign(id=rows["id"] + 2 * k) for k in range(5)).sort_values("snack")
    options = {} if question == "block" else advice(refusal(rows))
    answers = read_answers(rows, **options)
    assert answers.counts() == {"answers": 20, "items": 4, "annotators": 10}
    assert answers.kinds == {"best-worst": 20}


def test_one_column_of_two_codes(write):
    path = write("set,item,chosen\n1,a,1\n1,b,\n1,c,2")
    assert content(read_answers(path, best_code=2)) == [("", "a b c", "c", "a")]
    assert "one of two codes" in refusal(path, best_code=3)
    assert "has no use" in refusal(write("Item1,Item2,best\na,b,a"), best_code=2)


def test_a_panel_keeps_its_people():
    answers = read_answers(WILD / "choice_panel_id.csv")
    assert (content(answers), answers.log.notes) == (PANEL, ("Columns not read: price.",))


@pytest.mark.parametrize("ids", ["1234", "1212", "1122"])
def test_an_id_of_rows_items_or_questions_is_no_person(ids, write):
    rows = zip(ids, ["1,a,1,7", "1,b,0,7", "2,a,0,7", "2,b,1,7"], strict=True)
    path = write("\n".join(["id,set,item,chosen,block", *map(",".join, rows)]))
    assert content(read_answers(path)) == [("", "a b", "a", ""), ("", "a b", "b", "")]


@pytest.mark.parametrize(
    "header",
    [
        "Kunde,Runde,Ware,Wahl",
        "Nr der Person,Runde,item,chosen",
        "Kunde,trial,item,chosen",
        "subject,Runde,item,chosen",
        "id,Runde,snack,value",
        "id,block,item,Wahl",
    ],
)
def test_one_refusal_names_every_option(header, write):
    path = write(headed("bwstools_long.csv", header))
    assert content(read_answers(path, **advice(refusal(path)))) == SNACKS


@pytest.mark.parametrize("name", ["Kunde", "worker_code"])
def test_unread_people_are_warned_of(name, write):
    rows = [f"{person},a,{item},a" for person in ("7", "8", "9") for item in "bc"]
    path = write("\n".join([f"{name},Item1,Item2,best", *rows]))
    (warning,) = read_answers(path).log.warnings
    followed = read_answers(path, **advice(warning))
    assert (followed.subjects, followed.log.warnings) == (("7", "8", "9"), ())
    assert read_answers(path, annotator_column="none").log.warnings == ()


@pytest.mark.parametrize(
    "text",
    [
        "Item1,Item2,Item3,best,pire\na,b,c,a,c\nb,c,a,b,a",
        "Item1,Item2,Item3,best,worst_place\na,b,c,1,3\nb,c,a,1,3",
        "set,item,best,pire\n1,a,1,0\n1,b,0,0\n1,c,0,1\n2,b,1,0\n2,c,0,0\n2,a,0,1",
    ],
)
def test_unread_answers_are_warned_of(text, write):
    (warning,) = read_answers(write(text)).log.warnings
    name = re.search("'(.*?)' was not read, and looks like answers", warning)[1]
    answers = read_answers(write(text), worst_column=name)
    assert content(answers) == [("", "a b c", "a", "c"), ("", "b c a", "b", "a")]
    assert answers.log.warnings == ()


def test_ordinary_columns_are_named_without_a_warning(write):
    text = """set,item,chosen,is_a,choice_time,group
1,a,1,1,3,x\n1,b,0,0,3,x\n2,a,0,1,4,x\n2,b,1,0,4,x\n3,a,0,1,4,y\n3,b,1,0,4,y"""
    log = read_answers(write(text)).log
    assert (log.notes, log.warnings) == (("Columns not read: is_a, choice_time, group.",), ())


@pytest.mark.parametrize(
    "text",
    [
        "Item1,Item2,chosen,class\na,b,b,7th",
        "Item1,Item2,chosen,query\na,b,b,cheap flights",
        "Item1,Item2,chosen,rank\na,b,b,major",
    ],
)
def test_a_column_that_means_something_else_is_turned_off(text, write):
    path = write(text)
    answers = read_answers(path, **advice(refusal(path)))
    assert content(answers) == [("", "a b", "b", "")]
    assert answers.log.notes[0].startswith("Columns not read")


def test_a_ranking_does_not_overrule_a_pick_in_silence(write):
    path = write("set,item,rank,chosen\n1,a,1,0\n1,b,2,1")
    assert "--rank-column none" in refusal(path)
    assert content(read_answers(path, rank_column="None")) == [("", "a b", "b", "")]


@pytest.mark.parametrize("header", ["id,block,snack,value", "subject,trial,item,chosen"])
def test_people_can_be_turned_off(header, write):
    answers = read_answers(write(headed("bwstools_long.csv", header)), annotator_column="none")
    assert content(answers) == [("", *rest) for _, *rest in SNACKS]


def test_a_set_in_columns_of_any_name(write):
    path = write("links,rechts,gut\nbest,b,best\nbest,c,c")
    assert "links, rechts, gut" in refusal(path)
    answers = read_answers(path, item_column="links,rechts", best_column="3")
    assert content(answers) == [("", "best b", "best", ""), ("", "best c", "c", "")]


def test_names_that_differ_by_a_stray_mark_are_warned_of(write):
    items, people = read_answers(write("rater,item,label\n7,tea,1\n7.0,tea.,0")).log.warnings
    assert "'tea.' and 'tea' were read as different items" in items
    assert "'7.0' and '7' were read as different people" in people


def test_a_row_of_totals_is_no_rating(write):
    text = "word,mean,sd\njoy,3,1\nwar,-2,1\ntotal,{}"
    assert read_ratings(write(text.format("0.5,1"))).words == ("joy", "war", "total")
    with pytest.raises(SwirlError, match="row 4: this row is the total"):
        read_ratings(write(text.format("1,2")))


def test_keywords_of_other_readers():
    frame = pd.DataFrame({"item": ["a"], "label": [1]})
    assert len(read_answers(frame, header=True)) == 1
    assert "no option 'header'" in refusal(frame, header=False)
    with pytest.raises(SwirlError, match="no option 'sep'"):
        read_ratings(frame, sep=";")


def test_the_command_prints_what_it_read(cli):
    path = WILD / "qualtrics_maxdiff.csv"
    options = ["--best-code", "2", "--annotator-column", "none", "--method", "closed-form"]
    status, out, _ = cli("choices", "fit", path, *options)
    assert status == 0
    assert "2 was read as best" in out
    assert "Columns not read: ResponseId." in out


def test_only_the_rows_with_a_value(write):
    path = write("Item1,Item2,best,block\na,b,a,Practice\nb,c,c,main\na,c,a,main\n")
    answers = read_answers(path, where={"Block": "MAIN"})
    assert [answer.best for answer in answers] == [("c",), ("a",)]
