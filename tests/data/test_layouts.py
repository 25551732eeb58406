import csv
import io
import json
import re

import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from swirlmc.data import SwirlError, read_lists
from swirlmc.data.files import write_csv
from swirlmc.data.tables import read_table
from swirlmc.inference.mle import maximum_likelihood

STUDY = {
    "007": ("dog", "cat", "guinea pig", "lion", "cat", "tiger"),
    "7": ("cat", "dog", "ñandú", "horse"),
    "P03": ("lion", "tiger", "dog", "lion", "zebra"),
    "P04": ("horse", "guinea pig", "dog"),
}
FILES = {
    "long.csv": "long",
    "no_header.txt": "long",
    "sorted_by_item.csv": "long",
    "row_per_person.csv": "row-per-person",
    "row_per_person_99.csv": "row-per-person",
    "column_per_person.csv": "column-per-person",
    "list_in_one_cell.csv": "list-in-cell",
    "excel_europe.csv": "long",
    "title_and_gaps.xlsx": "long",
    "two_categories.csv": "long",
}


def by_subject(lists):
    return dict(zip(lists.table["subject"], lists, strict=True))


def as_text(rows, separator=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return text.getvalue()


def save(rows, path):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                sheet.write(r, c, cell)
        book.save(path)
    else:
        pd.DataFrame(rows).to_excel(path, header=False, index=False)
    return path


def resaved(rows, folder):
    """The same cells as other programs and people would save them."""
    texts = {
        "semicolon": as_text(rows, ";").encode(),
        "bar": as_text(rows, "|").encode(),
        "excel_unicode": as_text(rows, "\t", "\r\n").encode("utf-16"),
        "excel_windows": as_text(rows, ",", "\r\n").encode("cp1252"),
        "excel_utf8": as_text(rows).encode("utf-8-sig"),
        "old_mac": as_text(rows, ",", "\r").encode(),
        "quoted": as_text(rows, quoting=csv.QUOTE_ALL).encode(),
        "hint": ("sep=;\n" + as_text(rows, ";")).encode(),
        "title": as_text([["Animal fluency, wave 2"], [], *rows], ";").encode(),
        "gaps": as_text([part for row in rows for part in (row, [""] * len(row))]).encode(),
        "margins": as_text([["", *row, ""] for row in rows]).encode(),
        "spaces": as_text([[f" {cell} " for cell in row] for row in rows]).encode(),
        "upper": as_text(rows).upper().encode(),
    }
    for name, content in texts.items():
        (folder / f"{name}.csv").write_bytes(content)
        yield folder / f"{name}.csv"
    yield from (save(rows, folder / f"book.{suffix}") for suffix in ("xlsx", "xls", "ods"))


@pytest.mark.parametrize("name", FILES)
def test_every_form_and_resaving_gives_the_same_lists_and_mle(name, inputs, tmp_path):
    options = {"category": "animals"} if name == "two_categories.csv" else {}
    expected = maximum_likelihood(read_lists(STUDY))
    rows = read_table(inputs / name).cells.to_numpy().tolist()
    for path in [inputs / name, *resaved(rows, tmp_path)]:
        lists = read_lists(path, **options)
        assert list(by_subject(lists).items()) == list(STUDY.items()), path.name
        assert list(lists.counts().values()) == [4, 4, 18, 8, 2]
        assert lists.log.layout.startswith(FILES[name])
        assert maximum_likelihood(lists).log_likelihood == expected.log_likelihood


def test_the_bread_nan_and_7up_are_foods(inputs):
    foods = read_lists(inputs / "two_categories.csv", category="Foods")
    assert by_subject(foods) == {"007": ("7up", "2% milk"), "7": ("nan", "bread")}


WORDS = ["dog", "guinea pig", "ñandú", "σκύλος", "кошка", "o'possum", "none", "true", "=1+1"]
studies = st.dictionaries(
    st.from_regex(r"(P|S-|0)?[1-9][0-9]{0,3}", fullmatch=True),
    st.lists(st.sampled_from([*WORDS, "subject", "word"]), min_size=2, max_size=7).map(tuple),
    min_size=3,
    max_size=6,
)


def padded(study):
    width = max(map(len, study.values()))
    return [[subject, *words, *[""] * (width - len(words))] for subject, words in study.items()]


LAYOUTS = {
    "long": lambda study: [["id", "word"], *([s, w] for s, ws in study.items() for w in ws)],
    "no header": lambda study: [[s, w] for s, words in study.items() for w in words],
    "reversed": lambda study: [
        ["Order", "Subj", "CODE"],
        *([t + 1, s, ws[t]] for s, ws in study.items() for t in reversed(range(len(ws)))),
    ],
    "filled down": lambda study: [
        ["subject", "item"],
        *([s * (t == 0), w] for s, words in study.items() for t, w in enumerate(words)),
    ],
    "rows": lambda study: [
        ["ID", *(f"Response_{t}" for t in range(1, len(padded(study)[0])))],
        *padded(study),
    ],
    "columns": lambda study: list(zip(*padded(study), strict=True)),
    "cells": lambda study: [["ppt", "animals"], *([s, ", ".join(w)] for s, w in study.items())],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=15)
@given(study=studies, separator=st.sampled_from(",;\t"))
def test_round_trip(layout, study, separator, write):
    assert by_subject(read_lists(write(as_text(LAYOUTS[layout](study), separator)))) == study


def test_a_written_table_reads_back(inputs, tmp_path):
    for name in ("excel_europe.csv", "two_categories.csv"):
        lists = read_lists(inputs / name)
        write_csv(lists.to_frame(), tmp_path / "again.csv")
        again = read_lists(tmp_path / "again.csv")
        assert list(again) == list(lists)
        pd.testing.assert_frame_equal(again.table, lists.table)


TWO = {"1": ("dog", "cat"), "2": ("cat", "cow", "pig")}


@pytest.mark.parametrize(
    "text",
    [
        "Versuch,Tier\n1,dog\n1,cat\n2,cat\n2,cow\n2,pig",
        "subject animal\n1 dog\n1 cat\n2 cat\n2 cow\n2 pig",
        "id,trial,response\n1,1,dog\n1,2,cat\n2,1,cat\n2,2,cow\n2,3,pig",
        "id,item,response\n1,2,cat\n1,1,dog\n2,1,cat\n2,2,cow\n2,3,pig",
        "id,item\n1,dog\n1,cat\nid,item\n2,cat\n2,cow\n2,pig",
        "# exported today\nid,item\n1,dog\n1,cat\n2,cat\n2,cow\n2,pig",
        "Participants,2\nid,item\n1,dog\n1,cat\n2,cat\n2,cow\n2,pig",
        '"","V1","V2","V3"\n"1","dog","cat",NA\n"2","cat","cow","pig"',
        "Response_1,Response_2,Response_3\ndog,cat,\ncat,cow,pig",
        "ID,1,2,3\n1,dog,cat,\n2,cat,cow,pig",
        "ID,word3,word1,word2,total\n1,,dog,cat,2\n2,pig,cat,cow,3",
        "ID,w1,rt1,w2,rt2,w3,rt3\n1,dog,1,cat,2,,\n2,cat,1,cow,3,pig,4",
        "participant,animals\n1,dog, cat\n2,cat, cow, pig",
        'participant,answer\n1,"dog\ncat"\n2,"cat; cow; pig;"',
        "1,dog,cat\n2,cat,cow,pig",
        "1\tdog, cat\n2\tcat, cow, pig",
        "Position,1,2\n1,dog,cat\n2,cat,cow\n3,,pig",
    ],
)
def test_other_usual_forms(text, write):
    assert by_subject(read_lists(write(text))) == TWO


@pytest.mark.parametrize(
    ("text", "option", "settled"),
    [
        ("anna,ben\ndog,cat\ncat,cow\n,pig", "--layout", {"layout": "column-per-person"}),
        (
            "anna,dog,cat\nben,cat,cow,pig",
            "--layout",
            {"layout": "row-per-person", "header": False},
        ),
        (
            "1,4,dog\n1,5,cat\n2,4,cat\n2,5,cow\n2,6,pig",
            "--layout long",
            {"layout": "long", "item_column": 3},
        ),
        (
            "kid,item\n1,dog\n1,cat\n2,cat\n2,cow\n2,pig",
            "--subject-column",
            {"subject_column": "Kid"},
        ),
        (
            "id,word,answer\n1,a,dog\n1,b,cat\n2,c,cat\n2,d,cow\n2,e,pig",
            "--item-column",
            {"item_column": "answer"},
        ),
        ("Kind,Tier\nanna,dog\nanna,cat\nben,cat\nben,cow\nben,pig", "--header", {"header": True}),
        ("ID,r1,r2,r3,r4\n1,dog,99,cat,99\n2,cat,cow,pig,99", "--missing", {"missing": "99"}),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, option, settled, write):
    with pytest.raises(SwirlError) as caught:
        read_lists(write(text))
    assert re.search(option, caught.value.for_commands)
    assert list(read_lists(write(text), **settled)) == list(TWO.values())


def test_columns_for_each_category(write):
    for text in [
        'id,F,A\n1,"fig, fox","ant, ape"\n2,"fun, far",',
        "id,F1,F2,A1,A2\n1,fig,fox,ant,ape\n2,fun,far,,",
    ]:
        lists = read_lists(write(text))
        assert list(lists) == [("fig", "fox"), ("ant", "ape"), ("fun", "far"), ()]
        assert list(lists.table["letter"]) == ["f", "a", "f", "a"]


def test_sheets(tmp_path):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"id": [1, 2], "group": ["a", "b"]}).to_excel(
            book, sheet_name="People", index=False
        )
        pd.DataFrame(LAYOUTS["long"](TWO)).to_excel(
            book, sheet_name="Lists", header=False, index=False
        )
    with pytest.raises(SwirlError, match=r"People, Lists.*`sheet`"):
        read_lists(path)
    lists = read_lists(path, path, sheet="lists", groups_sheet=1)
    assert (by_subject(lists), lists.groups) == (TWO, ("a", "b"))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["собака", "кошка", "лошадь", "медведь", "корова"]),
        ("cp1253", ["σκύλος", "γάτα", "άλογο", "αρκούδα", "λιοντάρι"]),
        ("cp1252", ["bär", "löwe", "kuh", "känguru", "möwe"]),
        ("cp1252", ["éléphant", "chèvre", "zèbre", "chien", "bœuf"]),
    ],
)
def test_legacy_encodings(encoding, words, write):
    lists = read_lists(write(as_text(LAYOUTS["long"]({"1": words})), encoding=encoding))
    assert list(lists) == [tuple(words)]
    assert "--encoding" in lists.log.warnings[0]


def test_an_encoding_can_be_named(write):
    path = write("id,item\n1,żółw\n1,łoś", encoding="cp1250")
    assert list(read_lists(path, encoding="cp1250")) == [("żółw", "łoś")]


def test_python_sources():
    assert by_subject(read_lists([["Dog", "cat"], ("cat", "cow", "pig")])) == TWO
    frame = pd.DataFrame(
        {"subject": [1.0, 1, 2, 2, 2], "item": ["dog", "cat", "cat", "cow", "pig"]}
    )
    assert by_subject(read_lists(frame)) == TWO
    assert by_subject(read_lists(frame.set_index("subject"))) == TWO
    assert by_subject(read_lists(frame.groupby("subject").agg(list))) == TWO
    with pytest.raises(SwirlError, match="not a list of words"):
        read_lists(["dog", "cat"])


def test_a_file_with_no_header_may_have_its_ids_second(write):
    assert list(read_lists(write("dog\tP1\ncat\tP1\ndog\tP2\n"))) == [("dog", "cat"), ("dog",)]


def test_valid_utf8_is_never_read_as_a_code_page(write):
    assert "lomo 👨‍🔧 ✅" in read_lists(write("id,item\n1,Lomo 👨‍🔧 ✅\n1,ñandú\n2,cat\n")).items


def test_several_files_read_as_one_whatever_their_forms(write):
    pets = write("id,task,word,Age\nP1,pets,dog,70\nP1,pets,cat,70\nP2,pets,cat,61", "pets.csv")
    food = write("Food\nSubject;Category;Item;age\np2;food;pie;61\nP3;food;egg;58", "food.csv")
    lists = read_lists([pets, str(food)])
    assert list(lists) == [("dog", "cat"), ("cat",), ("pie",), ("egg",)]
    assert lists.table["list"].tolist() == ["P1", "P2 pets", "P2 food", "P3"]
    assert lists.variable("age").tolist() == ["70", "61", "61", "58"]
    assert "food.csv, row 1 (above the table)" in [part.where for part in lists.log.unread]


def test_files_of_different_people_may_have_different_layouts(write):
    wide = write("id,r1,r2\nP1,dog,cat\nP2,ox,", "wide.csv")
    lists = read_lists([wide, write("id,item\nP3,hen\nP3,dog")])
    assert by_subject(lists) == {"P1": ("dog", "cat"), "P2": ("ox",), "P3": ("hen", "dog")}


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("id,order,item\nP2,1,hen\np1,1,cow", "row 3 of b.csv: p1 has a list in an earlier file"),
        ("id,item\nP2,hen\nP2,cow", "Only one of a.csv and b.csv has a column for: position"),
        ("id,order,item\nP2,1,hen\nP2,x,cow", "row 3 of b.csv: the position 'x'"),
    ],
)
def test_files_that_cannot_be_joined_name_the_cause(second, message, write):
    first = write("id,order,item\nP1,1,dog\nP1,2,cat", "a.csv")
    with pytest.raises(SwirlError, match=message):
        read_lists([first, write(second, "b.csv")])


def test_a_countdown_is_not_taken_for_waits():
    rows = pd.DataFrame({"id": "A", "item": [f"w{k}" for k in range(30)], "rt": range(88, 0, -3)})
    with pytest.raises(SwirlError, match="countdown"):
        read_lists(rows)
    assert read_lists(rows, time_column="none").times is None


def test_rows_that_each_start_as_the_last_ends_give_waits():
    ends = [1612269600_000 + 1000 * second for second in (0, 4, 7, 12, 100, 102, 105, 111)]
    rows = pd.DataFrame({"id": list("AAABBB"), "item": ["cat", "dog", "cow"] * 2})
    rows = rows.assign(starttime=ends[:3] + ends[4:7], endtime=ends[1:4] + ends[5:])
    assert read_lists(rows, time_column="endtime").times.tolist() == [4, 7, 12, 2, 5, 11]
    with pytest.raises(SwirlError, match="nothing says when each list began"):
        read_lists(rows.assign(starttime=rows["starttime"] + 500), time_column="endtime")


def test_a_few_cells_of_several_words_are_named_and_the_advice_splits_them():
    said = ["tiger, lion, eagle", "cat", "dog", "cow", "polar bear", "dog"]
    rows = pd.DataFrame({"id": list("AABBBB"), "item": said})
    with pytest.raises(SwirlError, match=r"1 response looks like several.*row 2"):
        read_lists(rows)
    whole = read_lists(rows, layout="long")
    assert re.search("1 response looks like several.*split-at", whole.log.warnings[0])
    assert list(read_lists(rows, split_at=",")) == [("tiger", "lion", "eagle", "cat"), (*said[2:],)]


@pytest.mark.parametrize(
    ("header", "who", "options"),
    [
        ("id,item\n", "P1,", {}),
        ("id,animal\n", "P1,", {}),
        ("", "P1,", {}),
        ("item\n", "", {"subject_column": "none"}),
        ("", "", {"subject_column": "none", "separator": "tab"}),
    ],
)
def test_cells_of_several_words_are_offered_split_and_whole(write, readings, header, who, options):
    cells = ["cat", '"tiger, lion, eagle"', "dog", "polar bear", "cow"]
    file = write(header + "".join(f"{who}{cell}\n" for cell in cells))
    assert [list(lists) for lists in readings(file, **options)] == [
        [("cat", "tiger", "lion", "eagle", "dog", "polar bear", "cow")],
        [("cat", "tiger, lion, eagle", "dog", "polar bear", "cow")],
    ]


def test_splitting_a_few_cells_does_not_make_rows_look_like_people(write, readings):
    cells = ['"tiger, lion, eagle"', "cat", "dog", "cow", "dog", "hen"]
    rows = (f"{40 + k},{7 + k // 3},{cell}\n" for k, cell in enumerate(cells))
    file = write("row_key,person_key,word\n" + "".join(rows))
    found = list(readings(file))
    assert found[0].lengths.tolist() == [5, 3]
    assert all(len(lists) <= 2 for lists in found)


def test_a_cell_of_two_parts_may_be_one_name():
    lists = read_lists(pd.DataFrame({"id": "A", "item": ["cat", "bear, polar", "dog", "cow"]}))
    assert lists.lengths.tolist() == [4]
    assert "'bear, polar' does (row 3)" in lists.log.warnings[0]


def test_questions_on_numbered_scales_are_no_category_among_few_people(write):
    file = write(
        "ResponseId,W_1,W_2,W_3,P1,P2,P3\n"
        "R_a,newt,vole,hare,6. Often,Town,3\n"
        "R_b,vole,toad,,2. Seldom,City,5\n"
        "R_c,mole,newt,,1. Never,Farm,5\n"
    )
    lists = read_lists(file)
    assert list(lists) == [("newt", "vole", "hare"), ("vole", "toad"), ("mole", "newt")]
    assert "P1, P2, P3 look like survey items" in lists.log.warnings[0]


@pytest.mark.parametrize("is_nested", [False, True])
def test_pairs_of_word_and_time_are_refused_by_name(write, is_nested):
    tasks = {"animals": [["newt", 1.5], ["vole", 4]], "fruit": [["fig", 2.5], ["plum", 3]]}
    if is_nested:
        tasks = {"categories": {name: {"said": pairs} for name, pairs in tasks.items()}}
    file = write(json.dumps([{"participant": who} | tasks for who in ("P1", "P2")]))
    with pytest.raises(SwirlError, match=r"animals' holds pairs such as \[word, time\].*a row for"):
        read_lists(file)


def test_several_ranges_of_columns(write):
    file = write("id,a,b,age,c,d\nP1,cat,dog,70,cow,pig\nP2,dog,cow,65,cat,hen\n")
    assert next(iter(read_lists(file, item_column="2-3,5-6"))) == ("cat", "dog", "cow", "pig")


@pytest.mark.parametrize(("columns", "length"), [("2-4", 3), ("2-3", 2)])
def test_a_range_of_columns_with_no_header(write, columns, length):
    lists = read_lists(write("P1,cat,dog,cow\nP2,dog,cow,hen\n"), item_column=columns)
    assert list(lists) == [("cat", "dog", "cow")[:length], ("dog", "cow", "hen")[:length]]
