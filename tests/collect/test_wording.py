"""Studies in other languages."""

import re
from pathlib import Path

import pytest

from swirlmc.app.collect import wording
from swirlmc.app.collect.study import read_study
from swirlmc.app.collect.wording import WORDING, direction
from swirlmc.data.log import ReadingMessages

FLUENCY = '[fluency]\ncategories = ["animals"]\nfinish_after = 0\n'


def translated(keys):
    return "[wording]\n" + "\n".join(f'{key} = "«{key}»"' for key in keys)


def missing_keys(lab, text):
    read_study(lab.write(text), messages := ReadingMessages())
    return {key for said in messages.warnings for key in re.findall(r"\w+", said.split("Add:")[1])}


def test_gaps_in_a_translation_are_named_if_the_task_shows_them(lab):
    assert missing_keys(lab, FLUENCY + translated(["agree"])) == set()
    nearly_all = translated(WORDING.keys() - {"late", "no_script", "undo", "rank_hint"})
    assert missing_keys(lab, FLUENCY + nearly_all) == {"late", "no_script"}
    assert "agree" in missing_keys(lab, 'language = "de"\n' + FLUENCY)
    ranking = '[judgements]\nwords = ["a", "b", "c", "d"]\nquestion = "rank"\n'
    assert missing_keys(lab, ranking + nearly_all) == {"no_script", "rank_hint"}


def test_every_phrase_of_the_pages_has_a_key():
    scripts = "".join(p.read_text("utf-8") for p in Path(wording.__file__).parent.rglob("*.js"))
    assert {"undo", "agree"} <= set(re.findall(r'phrase\("(\w+)"', scripts)) <= WORDING.keys()


def test_refusals_and_the_notice_for_no_javascript_are_in_the_studys_words(lab):
    lab.serve(f"{FLUENCY}[limits]\nresponses = 1\n{translated(WORDING)}")
    ann = lab.begin("ann")
    assert "<noscript>«no_script»</noscript>" in ann.request("/")[2].decode()
    ann.say("cat", uid="a")
    for code, text, more in [
        ("changed", "dog", {"uid": "a"}),
        ("late", "dog", {"seconds": 61}),
        ("too_long", "g" * 101, {}),
        ("too_many", "dog", {}),
    ]:
        assert (ann.say(text, **more), ann.message) == (code, f"«{code}»")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("ar-EG", "Prolific", "rtl"),
        ("en", "MIT דף ההסכמה", "rtl"),
        ("en", "שלום means peace", "ltr"),
        ("ar-Latn", "marhaba", "ltr"),
    ],
)
def test_the_direction_of_a_page(language, text, expected):
    assert direction(language, text) == expected
