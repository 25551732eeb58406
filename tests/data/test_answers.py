"""Reading answers, vectors and ratings."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swirlmc.data import Answer, SwirlError, read_answers, read_ratings, read_vectors

EXPECTED = [
    Answer(["joy"], positive="joy"),
    Answer(["joy", "war", "tea"], best="tea"),
    Answer(["joy", "war"], worst="war", negative="war"),
    Answer(["joy", "war", "tea", "nan"], best="joy", worst="war"),
    Answer(["war", "tea", "joy"], ["joy", "tea", "war"], (), ["joy", "tea"], ["war"]),
]
WIDE = """Item1,Item2,Item3,Item4,BestItem,WorstItem,Label,Rank1,Rank2,Rank3,Positives
joy,,,,,,positive,,,,
Joy,war,tea,,tea,,,,,,
joy,war,,,,war,0,,,,
nan,joy,war,tea,joy,war,,,,,
war,tea,joy,,,,,joy,tea,war,2
"""
LONG = """Study of words

Question;Word;Best;Worst;Rank;Label
1;joy;;;;yes
2;joy;0;;;
2;war;0;;;
2;TEA ;1;;;
3;joy;;0;;
3;war;;1;;neg
4;joy;x;;;
;war;;x;;
;tea;;;;
;nan;;;;
5;war;;;3;-
5;tea;;;2;+
5;joy;;;1;+
"""


def content(answers):
    return [
        (set(a.shown), a.best, a.worst, set(a.positive), set(a.negative), a.annotator)
        for a in answers
    ]


@pytest.mark.parametrize("text", [WIDE, LONG])
def test_every_kind_in_both_layouts(text, write):
    answers = read_answers(write(text))
    assert content(answers) == content(EXPECTED)
    assert answers.kinds == {"select": 2, "label": 1, "best-worst": 1, "rank": 1}


def test_the_steps_of_each_kind():
    assert [answer.picks() for answer in EXPECTED] == [
        [],
        [(2, 1)],
        [(1, -1)],
        [(0, 1), (1, -1)],
        [(2, 1), (1, 1), (3, 1)],
    ]
    assert [answer.labels() for answer in EXPECTED] == [[(0, True)], [], [(1, False)], [], []]


@pytest.mark.parametrize(
    "text",
    [
        "Item1,Item2,Item3,best\na,b,c,b\nc,a,,a",
        "word_1,word_2,word_3,chosen\na,b,c,2\nc,a,NA,2",
        "Option 1,Option 2,Option 3,choice,direction\na,b,c,B,most positive\nc,a,,a,",
        "set,alt,choice\n1,a,b\n1,b,b\n1,c,b\n2,c,a\n2,a,a",
        "chid,item,chosen\n1,a,FALSE\n2,c,FALSE\n1,b,TRUE\n2,a,TRUE\n1,c,FALSE",
        "individual\tmode\tchoice\n1\ta\t0.0\n1\tb\t1.0\n1\tc\t0.0\n2\tc\t0.0\n2\ta\t1.0",
    ],
)
def test_the_usual_ways_to_write_a_selection(text, write):
    expected = [Answer(list("abc"), best="b"), Answer(list("ca"), best="a")]
    assert content(read_answers(write(text))) == content(expected)


def test_numbers_as_items_and_as_ranks(write):
    (ids,) = read_answers(write("Item1,Item2,Item3,best\n3,1,2,1"))
    assert ids.best == ("1",)
    (ranks,) = read_answers(write("Item1,Item2,Item3,Rank1,Rank2,Rank3\na,b,c,3,1,2"))
    assert ranks.best == ("b", "c", "a")


@st.composite
def studies(draw):
    answers = []
    for _ in range(draw(st.integers(1, 6))):
        shown = draw(st.permutations(["=1+1", "a,b", "ñu", "07", "x y"]))[: draw(st.integers(2, 5))]
        order, above = draw(st.permutations(shown)), draw(st.integers(0, len(shown)))
        forms = [
            (order[:1], (), order[:1]),
            ((), order[:1]),
            (order[:1], order[1:2]),
            (order, (), order[:above], order[above:]),
        ]
        parts = draw(st.sampled_from(forms))
        answers.append(Answer(shown, *parts, annotator=draw(st.sampled_from("AB"))))
    return answers


@given(studies(), st.sampled_from(["csv", "xlsx"]))
def test_round_trips(tmp_path, answers, suffix):
    frame = pd.DataFrame(
        {
            "rater": a.annotator,
            "trial": number,
            "item": f"'{item}" if item[0] == "=" else item,
            "rank": a.best.index(item) + 1 if item in a.best and not a.worst else None,
            "chosen": -1 if item in a.worst else int(item in a.best and bool(a.worst)),
            "label": 1 if item in a.positive else 0 if item in a.negative else None,
        }
        for number, a in enumerate(answers)
        for item in a.shown
    )
    path = tmp_path / f"answers.{suffix}"
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)
    read = read_answers(path)
    assert content(read) == content(answers)
    assert list(type(read).from_dict(read.to_dict())) == list(read)


BAD = "Item1,Item2,Item3,best,worst\na,b,c,a,b\na,b,c,z,b\na,a,c,a,c\na,b,c,b,b\na,b,q,a,b\na,b,c,,"


def test_bad_rows_are_named_and_dropped_only_when_asked(write):
    vectors = {"a": [1, 0], "b": [0, 1], "c": [1, 1], "z": [2, 2]}
    causes = {
        "a chosen item that is not in its set": [3],
        "an item twice in its set": [4],
        "the same item as best and as worst": [5],
        "a word with no vector (q)": [6],
        "no answer": [7],
    }
    with pytest.raises(SwirlError) as error:
        read_answers(write(BAD), vectors=vectors)
    for cause, (row,) in causes.items():
        assert f"1 answer with {cause}: row {row}" in str(error.value)
    kept = read_answers(write(BAD), vectors=vectors, drop_bad_rows=True)
    assert (len(kept), kept.dropped, len(kept.log.warnings)) == (1, causes, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nc,d", "no row names the columns"),
        ("Item1,Item2\na,b", "no column holds the answers"),
        ("item,label", "no answers under it"),
        ("item,label\na,maybe", "row 2: 'maybe'"),
        ("item,label\na,1\nb,0\nc,-1", "both 0 and −1"),
        ("item,chosen\na,1\nb,0", "--question-column"),
        ("set,item,chosen\n1,a,1\n1,b,1\n1,c,0", "several items marked"),
        ("set,item,rank\n1,a,1\n1,b,1", "ranks that do not run"),
        ("set,item,rank,label\n1,a,1,neg\n1,b,2,pos", "negative item ranked above"),
        ("Rank1,Rank2,positives\na,b,3", "neutral point outside"),
        ("Item1,Item2,best,worst,label\na,b,a,b,1", "not one item"),
        ("item,word,label\na,b,1", "--item-column"),
    ],
)
def test_unusable_files(text, message, write):
    with pytest.raises(SwirlError) as caught:
        read_answers(write(text))
    assert re.search(message, caught.value.for_commands)


def test_ruddits_raw_file(shared_data):
    path = shared_data / "ruddit" / "Ruddit_individual_annotations.csv"
    with pytest.raises(SwirlError, match=r"(?s)3,455 .*twice.*557 .*best and as worst.*`exclude"):
        read_answers(path)
    answers = read_answers(path, exclude="gold_comment")
    assert (len(answers), *map(len, answers.dropped.values())) == (53_715, 24_924)


def test_attributes(write):
    path = write("set;item;chosen;price;brand\n1;a;1;1,5;x\n2;a;0;3;y\n1;b;0;2;Y\n2;b;1;4;x")
    answers = read_answers(path, attributes="Price, brand")
    assert answers.attributes == ("price", "brand[Y]")
    assert answers.attribute_values.tolist() == [[1.5, 0], [2, 1], [3, 1], [4, 0]]
    rows = "set;item;chosen;price\n1;a;1;{}\n1;b;0;{}"
    with pytest.raises(SwirlError, match=r"row 2: '1,200' may have a thousands"):
        read_answers(write(rows.format("1,200", "900")), attributes="price")
    with_units = read_answers(write(rows.format("$12", "$9")), attributes="price")
    assert "without units" in with_units.log.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        'Ice_cream 9 9\nice_cream 1 -2.5\n" 0 0\n. . . 0 0\ndog 0.5 3e-1\n',
        "2 2\r\nice_cream 1 -2.5 \r\ndog 0.5 0.3 \r\n",
        "word,v1,v2\nIce cream,1,-2.5\ndog,0.5,0.3",
        "Vectors\n\nice cream;1;-2,5\ndog;0,5;0,3",
        ",0,1\nice cream,1,-2.5\ndog,0.5,0.3",
        '"","x","y","word"\n"1",1,-2.5,"ice cream"\n"2",0.5,0.3,"dog"',
    ],
)
def test_files_of_vectors(text, write):
    vectors = read_vectors(write(text), ["dog", "ice cream", "absent"])
    assert vectors.words == ("dog", "ice cream")
    assert vectors.matrix.tolist() == [[0.5, 0.3], [1, -2.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat 1 2\ndog 1", "row 2: expected a word and 2 numbers"),
        ("word,a,b\ndog,1,\ncat,1,2", "row 2"),
        ("word,a\ndog,1\ndog,2", "two different rows"),
        ("word,a\ncat,1", "none of the items"),
    ],
)
def test_bad_vectors(text, message, write):
    with pytest.raises(SwirlError, match=message):
        read_vectors(write(text), ["dog"])


@pytest.mark.parametrize(("name", "nearest"), [("minilm", "puppy"), ("spelling", "dogma")])
def test_minilm_knows_meaning_and_spelling_knows_letters(name, nearest, shared_data):
    words = ["dog", "tax", "dogma", "puppy"]
    matrix = read_vectors(name, words).matrix
    assert words[(matrix[1:] @ matrix[0]).argmax() + 1] == nearest
    np.testing.assert_allclose(np.linalg.norm(matrix, axis=1), 1, atol=1e-5)


def test_vader_from_the_package_is_the_published_file(shared_data):
    path = shared_data / "vader" / "vader_lexicon.txt"
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    ratings = read_ratings(path)
    assert set(ratings.words) == {row[0].lower() for row in rows if row[0].isalpha()}
    joy = ratings.words.index("joy")
    assert [ratings.means[joy], ratings.sds[joy]] == next(
        list(map(float, row[1:3])) for row in rows if row[0] == "joy"
    )
    assert len(set(read_ratings().words) & set(ratings.words)) > 7200


@pytest.mark.parametrize("header", ["", "Word\tValence\tArousal\tDominance\n"])
def test_nrc_vads_form_needs_an_sd_and_a_midpoint(header, write):
    path = write(f"{header}good\t0.9\t0.4\t0.5\nnull\t0.3\t0.2\t0.1\n")
    with pytest.raises(SwirlError, match="`sd`"):
        read_ratings(path, neutral=0.5)
    with pytest.raises(SwirlError, match="`neutral"):
        read_ratings(path, sd=0.1)
    ratings = read_ratings(path, neutral=0.5, sd=0.1)
    np.testing.assert_allclose([ratings.means, ratings.sds], [[0.4, -0.2], [0.1, 0.1]])
