"""Telling whether a list was in a sample, without keeping the sample's lists.

Each run of five words leaves a hash so short that one guess in a thousand matches by chance. That
is too many for lists to be recovered by guessing, and few enough for a whole list to be known.
So they confirm that a person took part, and are kept only of public lists.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from ..errors import counted, some
from ..lists.dataset import Lists
from ..text import compact

RUN, ODDS = 5, 1024


@dataclass(frozen=True)
class Fingerprints:
    modulus: int = 1
    hashes: tuple[int, ...] = ()

    @classmethod
    def of(cls, lists: Lists) -> "Fingerprints":
        runs = [run for words in lists for run in _runs(words)[::RUN]]
        modulus = ODDS * max(1, len(runs))
        return cls(modulus, tuple(sorted({run % modulus for run in runs})))

    def subjects_in(self, lists: Lists) -> list[str]:
        """The people with a list that mostly matches. A few corrected words do not hide one."""
        known, found = set(self.hashes), []
        for subject, words in zip(lists.table["subject"], lists, strict=True):
            matches, free = 0, 0
            for start, run in enumerate(_runs(words)):
                if start >= free and run % self.modulus in known:
                    matches, free = matches + 1, start + RUN
            if matches >= 2 and 2 * matches * RUN > len(words):
                found.append(subject)
        return list(dict.fromkeys(found))

    def caution(self, lists: Lists) -> str | None:
        if not (people := self.subjects_in(lists)):
            return None
        return (
            f"The reference was made from what seem to be the very lists of "
            f"{counted(len(people), 'person', 'people')} here. Their data count twice, so the "
            f"results are too confident. Leave them out, or use another reference. Their ids "
            f"are: {some(people, 50)}."
        )


def _runs(words: Sequence[str]) -> list[int]:
    plain = [compact(word) for word in words]
    texts = (" ".join(plain[start : start + RUN]) for start in range(len(plain) - RUN + 1))
    return [int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) for text in texts]
