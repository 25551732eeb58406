"""Vocabularies, norms and similarity matrices, as people save them."""

import numpy as np
import pytest

from swirlmc.data import SwirlError, read_lists

SAID = [["cat", "guinea pig"], ["dog"]]


@pytest.mark.parametrize(
    "text",
    [
        "guinea pig\ncat\ndog\nword",
        "Word\nguinea pig\ncat\ndog\nword",
        "Our animal words\n\nWord\nguinea pig\ncat\ndog\nword",
        "guinea pig,\ncat,\ndog,\nword,",
        "number;word;remarks\n1;guinea pig;pet\n2;cat;\n3;dog;\n4;word;",
        "```csv\nword\nguinea pig\ncat\ndog\nword\n```\n",
    ],
)
def test_a_vocabulary(text, write):
    assert read_lists(SAID, vocabulary=write(text)).items == ("guinea pig", "cat", "dog", "word")


def test_norms_in_full_width_digits(write):
    lists = read_lists(SAID, aoa=write("word,aoa\ncat,３．５\ndog,2"))
    assert lists.lexicon.aoa == {"cat": 3.5, "dog": 2}


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("aoa", "word,aoa\ncat,about 3\ndog,2\nox,4", "row 2: 'about 3' is not a number"),
        ("aoa", "word,aoa\ncat,3\n,2", "row 3: this number has no word"),
        ("vocabulary", "cat,pet\ndog,pet", "a column named 'word'"),
        ("vocabulary", "word", "no words"),
    ],
)
def test_what_is_refused(option, text, message, write):
    with pytest.raises(SwirlError, match=message):
        read_lists(SAID, **{option: write(text)})


@pytest.mark.parametrize(
    "text",
    [
        ",cat,dog,guinea pig\ncat,1,.8,.5\ndog,.8,1,.2\nguinea pig,.5,.2,1",
        "dog,cat,word,guinea pig\n.8,1,cat,.5\n1,.8,dog,.2\n.2,.5,guinea pig,1",
    ],
)
def test_a_matrix_is_one_wherever_its_words_stand(text, write):
    lists = read_lists(SAID, similarity=write(text))
    # Less their mean of 0.5, over the largest departure of 0.3.
    expected = [[0, 1, 0], [1, 0, -1], [0, -1, 0]]
    np.testing.assert_allclose(lists.similarity.among(lists.items), expected, atol=1e-12)


def test_control_characters_do_not_make_text_look_like_utf_16(write):
    assert read_lists(write("id,item\n1,\x1b[32mdog\x1b[0m\n1,cats")).items[1] == "cats"
