"""The built-in scheme of English animals, which is model-written."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ..spelling import Spelling
from ..text import compact
from .merging import Counts

NAME = "animals"
MOST_TO_JUDGE = 200
KINDS = ("habitat", "use", "zoological")


@cache
def animal_scheme() -> dict[str, list[str]]:
    """Each animal's subcategories."""
    stored, found = _stored(), dict[str, set[str]]()
    for kind in KINDS:
        for name, words in stored[kind].items():
            for word in _split(words, ","):
                found.setdefault(word, set()).update([name, *stored["within"].get(name, [])])
    found |= {other: found[usual] for other, usual in stored["spellings"].items()}
    return {word: sorted(map(compact, names)) for word, names in found.items()}


def usual_names() -> list[str]:
    """Without the second spellings, such as racoon."""
    return [word for word in animal_scheme() if word not in _stored()["spellings"]]


def other_names() -> list[list[str]]:
    """Sets of names for one animal, such as rhino and rhinoceros."""
    sets = [_split(names, "=") for names in _split(_stored()["names"]["same"], ",")]
    for other, usual in _stored()["spellings"].items():
        if not (own := next((names for names in sets if usual in names), [])):
            sets.append(own := [usual])
        own.append(other)
    return sets


def are_animals(counts: Counts, spelling: Spelling) -> bool:
    """Whether most responses are English names of animals."""
    if spelling.code != "en":
        return False
    common = sorted(counts, key=lambda word: -counts[word])[:MOST_TO_JUDGE]
    said = sum(counts[word] for word in common if spelling.forms(word) & _loose_names())
    return 2 * said > sum(counts[word] for word in common)


@cache
def _loose_names() -> frozenset[str]:
    return frozenset(map(Spelling().loose, animal_scheme()))


@cache
def _stored() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _split(text: str, mark: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(mark)]
