"""Each unfinished participant's learner on disk, so that a restart need not replay their answers.

The files are a cache. One that is missing, torn or made from other answers is passed over.
"""

import os
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...data import Answer
from .store import Store

if TYPE_CHECKING:
    from ...inference import Learner

# An answer, and the seconds that it took.
type Timed = tuple[Answer, float | None]
# How many answers the learner has had, and a checksum. Its state follows.
HEADER = struct.Struct("<II")


def folder_of(store: Store) -> Path:
    path = store.path.resolve()
    return path.with_name(f"{path.name}-learners")


class SavedLearners:
    def __init__(self, folder: Path, prior: "Learner") -> None:
        self._folder, self._prior = folder, prior
        about = repr((version("swirlmc"), prior.items, prior.settings)).encode()
        features = prior.features(prior.items).tobytes()
        self._study_checksum = zlib.crc32(features, zlib.crc32(about))

    def _checksum(self, answers: Sequence[Timed], state: memoryview) -> int:
        return zlib.crc32(state, zlib.crc32(repr(list(answers)).encode(), self._study_checksum))

    def save(self, participant: int, learner: "Learner", answers: Sequence[Timed]) -> None:
        from ...inference.choices.resuming import learned_state

        state = learned_state(learner).data.cast("B")
        # A full disk must not stop the study, which can do without the cache.
        with suppress(OSError):
            self._folder.mkdir(0o700, exist_ok=True)
            path = self._folder / str(participant)
            # In place: a new file for each answer would hold up the database's writes to disk.
            with path.open("r+b" if path.exists() else "wb") as file:
                file.write(HEADER.pack(len(answers), self._checksum(answers, state)))
                file.write(state)
                file.truncate()

    def load(self, participant: int, seed: int, answers: Sequence[Timed]) -> "Learner":
        """A learner that has had the first of these answers, or else none of them."""
        from ...inference.choices.resuming import resumed

        with suppress(OSError, struct.error):
            content = (self._folder / str(participant)).read_bytes()
            count, checksum = HEADER.unpack_from(content)
            state = memoryview(content)[HEADER.size :]
            if checksum == self._checksum(answers[:count], state):
                return resumed(self._prior, answers[:count], np.frombuffer(state), seed)
        return self._prior.copy(seed=seed)

    def remove(self, participant: int) -> None:
        with suppress(OSError):
            (self._folder / str(participant)).unlink()


def remove_unneeded(store: Store) -> None:
    """Overwrite and remove the learners of people who have finished or been deleted."""
    with store.transaction() as db:
        query = "SELECT participant FROM participants WHERE finished IS NULL"
        needed = {str(number) for (number,) in db.execute(query)}
    for path in folder_of(store).glob("*"):
        if path.name.isdecimal() and path.name not in needed:
            with suppress(FileNotFoundError):
                with path.open("r+b") as file:
                    file.write(bytes(path.stat().st_size))
                    file.flush()
                    os.fsync(file.fileno())
                path.unlink()
