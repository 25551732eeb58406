"""The word that a misspelling most likely stands for. The constants were chosen on animals."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..arrays import Floats

# Model-written: letters that poor spellers of English take for one another.
SOUNDS_ALIKE = [
    ("ph", "f"),
    ("(?<=[rw])h", ""),
    ("c(?=[eiy])|z", "s"),
    ("ck|qu?|c(?!h)", "k"),
    ("j", "g"),
    ("[aeiouy]+", "a"),
    (r"(.)\1+", r"\1"),
    ("(?<=..)a$", ""),
]
# How much likeness in sound counts beside likeness in letters, and what a target gains for each
# factor of e in how often it was said.
SOUND_WEIGHT, COMMON_WEIGHT = 0.4, 0.015


def nearest(words: Sequence[str], targets: Mapping[str, int]) -> list[tuple[str, float]]:
    """For each word: the likeliest of the other `targets`, which come with how often each was
    said, and a score. Near 1 is a slip of one letter in a long word."""
    names = list(targets)
    letters = [_letters(name) for name in names]
    sounds, place = list(map(_sounds, letters)), {name: k for k, name in enumerate(names)}
    common, found = COMMON_WEIGHT * np.log1p(list(targets.values())), []
    for batch in batched(words, 1000):
        own = [_letters(word) for word in batch]
        scores = (1 - SOUND_WEIGHT) * _alike(own, letters) + common
        scores += SOUND_WEIGHT * _alike(list(map(_sounds, own)), sounds)
        for word, row in zip(batch, scores, strict=True):
            if word in place:
                row[place[word]] = 0
            found.append((names[row.argmax()], float(row.max())))
    return found


def _alike(words: list[str], others: list[str]) -> Floats:
    return np.asarray(process.cdist(words, others, scorer=OSA.normalized_similarity), float)


def _letters(word: str) -> str:
    """Without accents, spaces or marks."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", word.casefold())))


def _sounds(letters: str) -> str:
    for pattern, sound in SOUNDS_ALIKE:
        letters = re.sub(pattern, sound, letters)
    return letters
