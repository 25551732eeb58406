"""A file of words: what is read from it, and what the researcher is told."""

import pytest

from swirlmc.app.collect.words import distinct_words
from swirlmc.data.log import ReadingMessages

WORDS = ["joy", "ice cream", "debt"]


@pytest.mark.parametrize(
    ("content", "words", "told"),
    [
        ("Stimuli\njoy\nice cream\ndebt", WORDS, "Row 1 is its heading: 'Stimuli'."),
        ("n;Stimuli\n1;joy\n2;ice cream\n3;debt", WORDS, "Row 1 is its heading: 'n;Stimuli'."),
        ("item\njoy\nice cream\ndebt", WORDS, "Row 1 is its heading: 'item'."),
        ("ice cream\nhot dog\nitem\njoy", ["ice cream", "hot dog", "item", "joy"], "Read 4 words"),
    ],
)
def test_a_heading_is_shown_and_needs_no_warning(write, content, words, told):
    messages = ReadingMessages()
    assert distinct_words(write(content), messages) == words
    assert told in " ".join(messages.notes)
    assert messages.warnings == []


@pytest.mark.parametrize(
    ("content", "words", "warning"),
    [
        ("Wörter\njoy\nice cream\ndebt", ["Wörter", *WORDS], "'Wörter' will be shown as a word"),
        ("Cold War\nitem\njoy\nice cream\ndebt", WORDS, "no word was read from row 1, 'Cold War'."),
        ("joy\n# joy\nice cream\n#1 fan\ndebt", WORDS, "from row 2, '# joy'; row 4, '#1 fan'."),
        ("item\njoy\nitem\nice cream\ndebt", WORDS, "no word was read from row 3, 'item'."),
        ("id,word\n1,joy\n2,\n3,ice cream\n4,debt", WORDS, "no word was read from row 3, '2,'."),
        ("Maße\nMasse\nHaus", ["Maße", "Haus"], "merged 'Masse' with 'Maße'"),
    ],
)
def test_whatever_is_dropped_or_merged_is_named(write, content, words, warning):
    messages = ReadingMessages()
    assert distinct_words(write(content), messages) == words
    (only,) = messages.warnings
    assert warning in only


def test_it_is_said_at_start_up(lab, write, valence, capsys):
    write("\n".join(["Stimuli", *valence, "Joy"]), "words.csv")
    lab.serve('[judgements]\nwords = "words.csv"')
    said = capsys.readouterr().err
    assert "Read 8 words from words.csv: 'grief', 'debt', 'rust', 'queue', …, 'friend'" in said
    assert "Warning: words.csv: merged 'Joy' with 'joy'" in said
