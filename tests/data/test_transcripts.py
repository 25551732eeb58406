"""Invented transcripts, in the forms that each program's source or manual gives."""

import json

import pytest

from swirlmc.data import SwirlError, read_lists


def whisper(*turns):
    """Each turn is a speaker and their words. A '|' is a pause of two seconds."""
    segments, clock = [], 0.0
    for speaker, text in turns:
        words = []
        for word in text.split():
            if word != "|":
                words.append({"word": f" {word}", "start": clock, "end": clock + 0.5})
            clock += 2 if word == "|" else 0.5
        segments.append({"text": text.replace("|", ""), "words": words, "speaker": speaker})
    return json.dumps({"segments": segments})


def srt(*cues):
    times = (f"00:00:{3 * k:02},000 --> 00:00:{3 * k + 1:02},500" for k in range(1, 20))
    return "\n".join(f"{k}\n{next(times)}\n{cue}\n" for k, cue in enumerate(cues, 1))


def said(lists):
    return "; ".join(", ".join(words) for words in lists)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dog, polar bear, um, cat.", "dog, polar bear, cat"),
        ("dog polar bears cat guinea pig cow", "dog, polar bears, cat, guinea pig, cow"),
        ("dog | tiger shark | tiger | shark | cow", "dog, tiger shark, tiger, shark, cow"),
        ("dog cat fish whale", "dog, cat, fish, whale"),
        ("pie | ice cream | jam | ice | cream", "pie, ice, cream, jam, ice, cream"),
        ("pie | ice cream | jam | fig", "pie, ice cream, jam, fig"),
        ("dog | cat cow | hen | pig", "dog, cat, cow, hen, pig"),
        ("a dog, and a cat, I don't know, the cow", "dog, cat, cow"),
        ("Name all that you can, such as a dog. | Cat, cow.", "cat, cow"),
        ("Cat, cow, I think I have a dog, hen", "cat, cow, dog, hen"),
        ("ant, and, apple, a, about, arm", "ant, and, apple, a, about, arm"),
        ("ice, ice cream, cream, pie", "ice, ice cream, cream, pie"),
        ("dog, dog, dog", "dog, dog, dog"),
    ],
)
def test_where_a_response_ends(text, expected, write):
    assert said(read_lists(write(whisper(("", text)), "p1.json"))) == expected


def test_joins_are_listed_and_can_be_changed(write):
    path = write(whisper(("", "| polar bear pie hot pot")), "p1.json")
    lists = read_lists(path)
    assert lists.times.tolist() == [2, 3, 3.5, 4]
    assert [(x.before, x.after) for x in lists.log.cleaning[0].changes] == [
        ("polar + bear", "polar bear")
    ]
    assert "Check these joins of a transcript's words: polar bear" in lists.log.warnings[0]
    assert (
        said(read_lists(path, phrases="hot pot", not_phrases="polar bear"))
        == "polar, bear, pie, hot pot"
    )
    assert said(read_lists(path, as_written=True)) == "polar, bear, pie, hot, pot"
    assert said(read_lists(path, scheme=write("stews,hotpot\nbaked,pie"))).endswith("pie, hot pot")


def test_the_samples_own_phrases(write):
    texts = ["jam peanut butter fig", "peanut butter pie butter", "fig pie peanut butter"]
    files = [write(srt(text), f"{k}.srt") for k, text in enumerate(texts)]
    expected = "jam, peanut butter, fig; peanut butter, pie, butter; fig, pie, peanut butter"
    assert said(read_lists(files)) == expected


def test_only_a_cues_first_word_has_a_time(write):
    lists = read_lists(write(srt("dog, cat", "sea lion"), "p1.srt"))
    assert str(lists.times.tolist()) == "[3.0, nan, 6.0]"


def test_the_examiner_is_left_out(write):
    turns = (
        ("SPEAKER_00", "Tell me every animal that comes into your head."),
        ("SPEAKER_01", "| Dog, cat, cow."),
    )
    path = write(whisper(*turns), "p1.json")
    assert said(lists := read_lists(path)) == "dog, cat, cow"
    assert "SPEAKER_01 was taken for the participant" in lists.log.warnings[0]
    assert (lists.times[0], read_lists(path, from_prompt=True).times[0]) == (6.5, 2)
    with pytest.raises(SwirlError, match="no speaker 'PAR'"):
        read_lists(path, speaker="PAR")


def test_two_speakers_who_both_list(write, readings):
    path = write(srt("[SPEAKER_00]: Dog, cat.", "[SPEAKER_01]: Cow, hen."), "p1.srt")
    assert sorted(map(said, readings(path))) == ["cow, hen", "dog, cat"]


EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0"><HEADER TIME_UNITS="milliseconds"/><TIME_ORDER>
{}</TIME_ORDER>{}</ANNOTATION_DOCUMENT>""".format(
    "".join(f'<TIME_SLOT TIME_SLOT_ID="t{k}" TIME_VALUE="{1500 * k}"/>' for k in range(7)),
    "".join(
        f'<TIER LINGUISTIC_TYPE_REF="x" TIER_ID="{tier}">'
        + "".join(
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{k}" TIME_SLOT_REF1="t{k}" '
            f'TIME_SLOT_REF2="t{k + 1}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            for k, text in own.items()
        )
        + "</TIER>"
        for tier, own in {"Interviewer": {0: "begin"}, "Ann": {2: "dog", 4: "sea lion"}}.items()
    ),
)
FORMS = {
    "p.eaf": EAF,
    "p.vtt": "WEBVTT\n\nNOTE checked\n\none\n00:00.000 --> 00:01.000\n<v Examiner>Begin\n\n"
    "00:03.000 --> 00:04.000\n<v Ann>Dog.\n\n00:06.000 --> 00:07.000\n<v Ann>Sea\nlion.\n",
    "marked.vtt": "WEBVTT\n\n00:03.000 --> 00:04.000\n<u>Dog,</u> sea lion\n\n"
    "00:04.000 --> 00:06.000\nDog, sea lion\n\n00:06.000 --> 00:06.500\nDog, <u>sea</u> lion\n\n"
    "00:06.500 --> 00:07.000\nDog, sea <u>lion</u>\n",
    "p.srt": srt("Dog.", "Sea lion.").replace("\n", "\r\n"),
    "p.tsv": "start\tend\ttext\n3000\t4000\tDog.\n6000\t7000\tSea lion.\n",
    "p.aud": "0.0\t1.0\t[[Examiner]]Begin\n3.0\t4.0\t[[A]]dog\n6.0\t7.0\t[[A]]sea lion\n",
    "labels.txt": "3,000000\t3,000000\tdog\n\\\t100,0\t900,0\n6,000000\t6,000000\tsea lion\n",
    "elan.txt": "Begin Time - ss.msec\tEnd Time - ss.msec\tExaminer\tdefault\n0.0\t1.0\tbegin\t\n"
    "3.0\t4.0\t\tdog\n6.0\t7.0\t\tsea lion\n",
    "p.ann": "#Begin Header.\n\n3000.0\t4\tDOG\n4000.0\t-1\t<>\n6000.0\t-1\tSEA_LION\n",
    "p.csv": "word,start,end,score\ndog,3,4,0.9\nsea,6,6.4,0.9\nlion,6.4,7,0.9\n",
    "p.cha": "@UTF8\n@Begin\n@Participants:\tPAR Participant\n*PAR:\t&-uh dog , sea+lion . "
    "\x152000_7000\x15\n%wor:\tdog \x153000_4000\x15 , sea+lion \x156000_7000\x15 .\n@End\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_one_list_in_every_form(name, write):
    lists = read_lists(write(FORMS[name], name))
    assert (said(lists), lists.times.tolist()) == ("dog, sea lion", [3, 6])


def test_a_unit_that_the_user_names_is_applied_once(write):
    path = write("Word,Onset,Offset\ndog,3000,3500\ncat,6000,6500")
    assert read_lists(path, time_unit="ms").times.tolist() == [3, 6]


def test_someone_who_said_nothing_has_an_empty_list(write):
    files = [write(whisper(("", "dog")), "p1.json"), write(whisper(), "p2.json")]
    assert list(read_lists(files)) == [("dog",), ()]


def test_each_gem_is_a_list_timed_from_its_prompt(write):
    lines = [
        "@UTF8",
        "@Begin",
        "@Participants:\tPAR Participant, ABC Investigator",
        "*PAR:\thello .",
    ]
    for gem, start, words in [("animals", 1000, "dog [/] dog"), ("fruit", 90_000, "fig")]:
        lines += [f"@G:\t{gem}", f"*ABC:\tbegin . \x15{start - 500}_{start}\x15"]
        lines += [f"*PAR:\t{words} . \x15{start + 2000}_{start + 3000}\x15"]
    lists = read_lists(write("\n".join([*lines, "@End"]), "p1.cha"))
    assert (said(lists), lists.categories) == ("dog; fig", ("animals", "fruit"))
    assert lists.times.tolist() == [2, 2]
    assert "retraced, repeated or excluded: dog [/]" in lists.log.warnings[0]


def test_a_corrected_text_wins_over_its_timed_words(write):
    text = whisper(("", "dog, cat")).replace('"dog, cat"', '"dog, dog, cat"')
    assert said(read_lists(write(text, "p1.json"))) == "dog, dog, cat"


def test_of_whispers_several_forms_one_is_read(write, tmp_path):
    write(whisper(("", "dog, cat")), "p1.json")
    for name in ("p1.srt", "p1.txt", "p1.wav", "p2.srt"):
        write(srt("cow"), name)
    assert said(read_lists(tmp_path)) == "dog, cat; cow"


@pytest.mark.parametrize(
    "text",
    [
        srt("dog", "cat").replace("00:00:06,000", "6"),
        "WEBVTT\n\n00:01.000 --> 00:02.000\ndog\n\n00:03 -> 00:04\ncat\n",
        whisper(("", "dog"))[:-9],
        EAF[:400],
    ],
)
def test_a_damaged_transcript_loses_no_word_in_silence(text, write):
    with pytest.raises(SwirlError, match="damaged"):
        read_lists(write(text, "p1.txt"))
