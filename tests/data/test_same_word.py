"""What the reader does by default, as a scorer would. Expected values were counted by hand."""

import json

import pandas as pd
import pytest

from swirlmc.analysis import classic_scores
from swirlmc.data import Lists, SwirlError, read_lists, suggest_corrections
from swirlmc.data.lists.alike import cleaned_like
from swirlmc.data.lists.animals import animal_scheme, other_names
from swirlmc.data.spelling import Spelling


def cleaned(text, **options):
    (words,) = read_lists([text.split("|")], **options)
    return "|".join(words)


def scores(lists, *names):
    return classic_scores(lists)[list(names)].to_numpy().tolist()


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("dogs|dog|Dogs.", "dog|dog|dog"),
        ("mice|mouse|wolves|wolf|octopi|octopus", "mouse|mouse|wolf|wolf|octopus|octopus"),
        ("calves|calf|mules|mule|ponys|pony", "calf|calf|mule|mule|pony|pony"),
        ("sea horse|sea-horse|seahorses|(sea horse)", "sea horse|sea horse|sea horse|sea horse"),
        ("birds of prey|bird of prey", "bird of prey|bird of prey"),
        ("otter,|“emu”|[pig|elephant\\", "otter|emu|pig|elephant"),
        ("um|dog|Uh,|hmmm|ummm...|[laughs]|oh|I don't know", "dog"),
        ("dog|NA|cat|n/a|NaN|-|?|999|NULL|[inaudible]", "dog|cat"),
    ],
)
def test_what_every_scorer_does(said, expected):
    assert cleaned(said) == expected
    assert cleaned(said, as_written=True) == said.lower()


@pytest.mark.parametrize(
    "said",
    [
        "bass|bas|news|new|glasses|glass|wales|wale|lens|len|caves|cafe|mai|maus",
        "dove|dive|ground|grind|running|run|we'll|well",
        "french fries|grits|elefant|elephant",
        "c|c++|c#|1-2|12|-5|5|liger (a hybrid)|liger",
        "nan|naan|rye",
        "oh|oak|owl|old",
        "0|99|7|12|5",
    ],
)
def test_what_is_not_safe_stays(said):
    assert cleaned(said) == said


@pytest.mark.parametrize(
    ("language", "said", "expected"),
    [
        ("tr", "inek|İnek|ıstakoz|Istakoz", "inek|inek|ıstakoz|ıstakoz"),
        (None, "Maße|Masse|Straße|STRASSE", "maße|masse|straße|straße"),
        (
            "fr-CA",
            "chevaux|cheval|euh|chattes|chatte|chat|um",
            "cheval|cheval|chatte|chatte|chat|um",
        ),
    ],
)
def test_the_language_decides(language, said, expected, monkeypatch):
    # The Turkish dictionary takes seconds to load, and has no part in letter case.
    monkeypatch.setattr("swirlmc.data.inflections.DICTIONARY_CODES", {"tr": "fr"})
    assert cleaned(said, language=language) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "said", "expected"),
    [
        ("de", "Hunde|Hund|äh|Vögel|Vogel|um", "hund|hund|vogel|vogel|um"),
        ("es", "gatas|gata|gato|osos polares|oso polar", "gata|gata|gato|oso polar|oso polar"),
        ("tr", "kediler|kedi|ayı|ay", "kedi|kedi|ayı|ay"),
    ],
)
def test_plurals_in_languages_with_large_dictionaries(language, said, expected):
    assert cleaned(said, language=language) == expected


def test_plurals_that_could_not_be_merged_are_mentioned():
    (warning,) = read_lists([["inja", "izinja"]], language="zu").log.warnings
    assert warning.startswith("Plurals were not merged")
    german = ["katze", "pferd", "schwein", "ziege", "esel", "löwe", "maus", "vogel", "kuh"]
    assert "Give their --language" in read_lists([german]).log.notes[-1]


def test_corrections_overrule_each_default():
    corrections = {"chips": "chips", "oh": "ohio", "elefant": "elephant", "door": "[drop]"}
    said = "chip|chips|OH|Elefants,|elephants|doors"
    assert cleaned(said, corrections=corrections) == "chip|chips|ohio|elephant|elephant"
    assert cleaned("bat|bats", corrections={"bats": "baseball bat"}) == "bat|baseball bat"
    assert cleaned("dog|NA|cat", missing="") == "dog|na|cat"
    assert cleaned("dog|NA|cat|skip", missing="skip") == "dog|cat"


def test_na_inside_a_row_of_words_is_dropped(write):
    lists = read_lists(write("id,r1,r2,r3\n1,dog,NA,cat\n2,hen,cow,NA\n"))
    assert list(lists) == [("dog", "cat"), ("hen", "cow")]


def test_every_table_of_words_is_matched_by_one_rule(write):
    said = [["Cats", "polar-bears", "turtle", "Maße"]]
    numbers = {"cat": 1.0, "PolarBear": 2.0, "turtles": 3.0, "Masse": 9.0}
    rows = pd.DataFrame({"category": "some", "item": list(numbers)})
    vectors = "".join(f"{word} {x} {x * x} 1\n" for word, x in numbers.items())
    lists = read_lists(said, scheme=rows, frequencies=numbers, similarity=write(vectors, "v.txt"))
    expected = {"cats": 1.0, "polar-bears": 2.0, "turtle": 3.0}
    assert lists.lexicon.frequencies == expected
    assert set(lists.lexicon.scheme) == set(lists.similarity.table.words) == set(expected)

    fixed = read_lists(said, scheme=rows, vocabulary=[*numbers, "Maße"])
    assert list(fixed) == [("cat", "PolarBear", "turtles", "Maße")]
    assert fixed.log.cleaning[-1].responses == 4
    assert scores(fixed, "correct", "intrusions") == [[3, 1]]


def test_words_that_differ_in_sharp_s_keep_their_own_vectors():
    vectors = {"masse": [1, 0], "maße": [0, 1], "mond": [1, 0.1]}
    lists = read_lists([["Maße", "Masse", "Mond"]], similarity=vectors)
    alike = lists.similarity.among(["mond", "masse", "maße"])
    assert alike[0, 1] > 0.9 > -0.9 > alike[0, 2]


ANIMALS = [["cats", "dogs", "lion", "zebra", "chair", "trout", "zebra shark", "elefant", "rhino"]]


def test_a_gap_in_the_built_in_scheme_lowers_no_score():
    lists = read_lists(ANIMALS, scheme="animals")
    # cats dogs | lion zebra | chair | trout, zebra shark | elefant rhino
    assert scores(lists, "correct", "intrusions", "switches_fluid") == [[9, 0, 4]]
    listed = suggest_corrections(lists).set_index("response")["correction"].to_dict()
    assert listed == {"elefant": "elephant", "zebra shark": "[intrusion]", "chair": "[intrusion]"}
    assert scores(read_lists(ANIMALS, scheme="animals", intrusions="count"), "correct") == [[6]]
    with pytest.raises(SwirlError, match="English words"):
        read_lists(ANIMALS, scheme="animals", language="zu")


@pytest.mark.parametrize("scheme", [None, "animals"])
def test_the_user_can_mark_one_word_as_an_intrusion(scheme):
    lists = read_lists(ANIMALS, scheme=scheme, corrections={"chairs": "[intrusion]"})
    assert scores(lists, "correct", "intrusions") == [[8, 1]]
    assert "chair" not in set(suggest_corrections(lists)["response"])


def test_an_intrusion_in_one_category_is_correct_in_another(write):
    path = write("id,category,item\nA,pets,dog\nA,pets,chair\nA,furniture,chair\n")
    marks = write("response,correction,only_in_category\nchair,[intrusion],pets\n", "marks.csv")
    assert scores(read_lists(path, corrections=marks), "correct", "intrusions") == [[1, 1], [1, 0]]


def test_no_two_names_in_the_scheme_are_one_word():
    words = list(animal_scheme())
    assert len(set(map(Spelling().loose, words))) == len(words)
    names = [name for names in other_names() for name in names]
    assert len(names) == len(set(names) & set(words))


def test_suggestions_come_likeliest_first_with_their_effect_on_repeats():
    said = [
        ["rhinoceros", "rhino", "orangutang", "lamas", "dog", "cat", "hair"],
        ["rhinoceros", "llama", "dog cat", "moose", "mouse", "table"],
    ]
    table = suggest_corrections(read_lists(said))
    columns = ["response", "correction", "times_said", "correction_times_said", "repeats_added"]
    assert table[columns].to_numpy().tolist()[:3] == [
        ["rhino", "rhinoceros", 1, 2, 1],
        ["orangutang", "orangutan", 1, 0, 0],
        ["lamas", "llama", 1, 1, 0],
    ]
    assert set(table["response"][3:]) == {"dog cat", "hair", "table"}
    assert set(table["apply"]) == {"no"}


def test_suggestions_without_a_scheme_leave_real_words_alone():
    said = [["limousine", "limo", "tractor", "tracter", "cart", "car"], ["limousine", "tractor"]]
    table = suggest_corrections(read_lists(said))
    assert table[["response", "correction"]].to_numpy().tolist() == [
        ["tracter", "tractor"],
        ["limo", "limousine"],
    ]


def test_lists_cleaned_like_others_equal_those_read_with_their_options(write):
    said = ["dog,2", "well,3", "chair,4", "skip,5", "cat,9", "cow,70"]
    path = write("id,item,onset\n" + "".join(f"A,{row}\n" for row in said))
    options = {"fillers": "well", "missing": "skip", "first_seconds": 60}
    direct = read_lists(path, scheme="animals", intrusions="drop", **options)
    stored = Lists.from_dict(json.loads(json.dumps(direct.to_dict())))
    alike = cleaned_like(read_lists(path), stored.rules)
    assert (list(alike), list(alike.times)) == ([("dog", "cat")], [2, 9])
    assert alike.log.cleaning == direct.log.cleaning
    pd.testing.assert_frame_equal(classic_scores(alike), classic_scores(direct))
