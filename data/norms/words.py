"""What a reference sample knows of words: how readily each comes, and which go together."""

import base64
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Integers
from ..lists.dataset import Lists, people_by_item
from ..privacy import LEAST_IN_CELL, LEAST_SAYING
from ..spelling import Spelling
from .fingerprints import Fingerprints

# Associations are kept among so many of the commonest words, in steps of this size.
MOST_ASSOCIATED, STEP = 400, 0.05
# How much two words count as said together, at one, two and three places apart.
NEARNESS = (1.0, 0.4, 0.2)
# How many such counts the guess from shared neighbours is worth, and what keeps that guess near 1.
# These and `NEARNESS` were chosen on one part of hills2012 to predict another.
GUESS_WEIGHT, GUESS_FLOOR = 2.0, 0.02
# A reference that knows less than this share of a study's responses is of something else.
LEAST_KNOWN = 1 / 3
BUILT_IN = {path.stem: path for path in Path(__file__).parent.glob("*.nc")}


@dataclass(frozen=True)
class ReferenceWords:
    """The `words` that several people said, commonest first, with their centred log sizes.

    Only a built-in sample, whose lists are public, has `fingerprints` to recognise them by.
    """

    words: tuple[str, ...] = field(repr=False)
    log_sizes: tuple[float, ...] = field(repr=False)
    # The upper triangle, a byte for each pair.
    packed_associations: bytes = field(repr=False)
    fingerprints: Fingerprints = field(default=Fingerprints(), repr=False)
    name: str = ""
    category: str = ""
    language: str = "en"
    citation: str = ""

    @classmethod
    def of(
        cls, lists: Lists, log_sizes: Floats, *, is_public: bool = False, **about: str
    ) -> "ReferenceWords":
        shared = shared_items(lists, 2 if is_public else LEAST_SAYING)
        found = _associations(lists, shared[:MOST_ASSOCIATED], is_public)
        steps = np.clip(np.rint(found / STEP), -127, 127)
        return cls(
            tuple(lists.items[item] for item in shared),
            tuple(np.round(log_sizes[shared] - log_sizes[shared].mean(), 2).tolist()),
            steps[np.triu_indices(len(steps), 1)].astype(np.int8).tobytes(),
            Fingerprints.of(lists) if is_public else Fingerprints(),
            **about,
        )

    @property
    def public_name(self) -> str:
        """The name of a built-in one. A file's may not belong in a report that is shared."""
        return self.name if self.name in BUILT_IN else ""

    def places(self, items: Sequence[str], spelling: Spelling) -> Integers:
        """Each item's place among the words, or −1."""
        found = spelling.look_up(items, {word: place for place, word in enumerate(self.words)})
        return np.array([found.get(item, -1) for item in items], dtype=np.int64)

    def known_share(self, lists: Lists) -> float:
        is_known = self.places(lists.items, lists.spelling) >= 0
        return float(is_known @ lists.item_counts / max(1, len(lists.codes)))

    def associations(self, items: Sequence[str], pairs: Integers, spelling: Spelling) -> Floats:
        """The log odds by which each pair of these items cue one another, or 0 if not known."""
        count = min(len(self.words), MOST_ASSOCIATED)
        matrix = np.zeros((count + 1, count + 1))
        matrix[np.triu_indices(count, 1)] = STEP * np.frombuffer(self.packed_associations, np.int8)
        first, second = np.minimum(self.places(items, spelling), count)[pairs].T
        return np.asarray(matrix[first, second] + matrix[second, first])

    def associated(self, items: Sequence[str], spelling: Spelling) -> Integers:
        """Those of the items that have associations."""
        places = self.places(items, spelling)
        return np.flatnonzero((places >= 0) & (places < MOST_ASSOCIATED))

    def to_dict(self) -> dict[str, Any]:
        packed = base64.b64encode(zlib.compress(self.packed_associations)).decode()
        return asdict(self) | {"packed_associations": packed}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "ReferenceWords":
        prints, packed = stored["fingerprints"], base64.b64decode(stored["packed_associations"])
        fields: dict[str, Any] = {name: tuple(stored[name]) for name in ("words", "log_sizes")}
        fields["packed_associations"] = zlib.decompress(packed)
        fields["fingerprints"] = Fingerprints()
        if stored["name"] in BUILT_IN:
            fields["fingerprints"] = Fingerprints(prints["modulus"], tuple(prints["hashes"]))
        return cls(**stored | fields)


def shared_items(lists: Lists, least: int = LEAST_SAYING) -> Integers:
    """Those that so many people said, commonest first. Ties go by spelling, since the order in
    which words were read would show the first person's list."""
    people = people_by_item(lists)
    order = np.lexsort((np.array(lists.items), -people))
    return np.asarray(order[people[order] >= least], dtype=np.int64)


def _associations(lists: Lists, items: Integers, is_public: bool) -> Floats:
    """The log of how much more often than chance two words come near each other.

    It is a Poisson rate's posterior mean, under a prior centred on how many neighbours the two
    share. Of private lists, only pairs that several people said count at all. Rarer ones, even
    through the prior, would let anyone who holds a list confirm that it was in the sample.
    """
    count, number = len(items), np.full(len(lists.items), -1)
    number[items] = np.arange(count)
    person = np.unique(lists.table["subject"], return_inverse=True)[1][lists.list_index]
    codes, counts, said = number[lists.codes], np.zeros((count, count)), []
    for lag, weight in enumerate(NEARNESS, 1):
        a, b = codes[:-lag], codes[lag:]
        is_pair = (lists.positions[lag:] >= lag) & (a >= 0) & (b >= 0) & (a != b)
        low, high = np.minimum(a, b)[is_pair], np.maximum(a, b)[is_pair]
        np.add.at(counts, (low, high), weight)
        said.append(np.column_stack([low, high, person[lag:][is_pair]]))
    low, high, _ = np.unique(np.vstack(said), axis=0).T
    people = sparse.coo_array((np.ones(len(low)), (low, high)), counts.shape).toarray()
    counts = counts + counts.T
    shared = counts * (people + people.T >= (2 if is_public else LEAST_IN_CELL))
    known = counts if is_public else shared
    guess = (known / _totals(known)) @ known + GUESS_FLOOR
    guess /= _by_chance(known) + GUESS_FLOOR
    return np.asarray(np.log((shared + GUESS_WEIGHT * guess) / (_by_chance(counts) + GUESS_WEIGHT)))


def _totals(counts: Floats) -> Floats:
    return np.asarray(counts.sum(axis=1) + 1e-9)


def _by_chance(counts: Floats) -> Floats:
    return np.asarray(np.outer(_totals(counts), _totals(counts)) / _totals(counts).sum())
