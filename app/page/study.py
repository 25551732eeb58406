"""A study's folder: copies of its inputs, its settings, and its results."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

from filelock import FileLock

from ...data import SwirlError
from ...data.errors import some
from ...data.files import check_writable, write_file
from ...data.outputs import HIDDEN
from .controls import CONTROLS

FORMAT_VERSION = 1
SETTINGS, CORRECTIONS, INPUTS, RESULTS = "study.json", "corrections.csv", "inputs", "results"
# What a file can be for.
ROLES = ("lists", "groups", "scheme", "norms", "answers")
# A run's hidden files. The system frees a lock however a process ends, so it is the sign of life.
LOCK, STARTED, STATUS, CANCEL = "running.lock", "started", "status", "cancel"
CANCELLED = 130
ABANDONED_SECONDS = 24 * 3600


@dataclass
class StudySettings:
    """`files` are paths within the folder, by role. `options` are the controls' values."""

    files: dict[str, list[str]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    def of(self, role: str) -> list[str]:
        return self.files.get(role, [])

    def set(self, name: str, value: Any) -> None:
        if name not in CONTROLS or not CONTROLS[name].takes(value):
            raise SwirlError(f"The page has no setting '{name}' that takes {value!r}.")
        self.options[name] = value
        if value in ("", [], False):
            del self.options[name]


@dataclass(frozen=True)
class StudyFolder:
    folder: Path

    @classmethod
    def at(cls, folder: Path) -> "StudyFolder":
        study = cls(folder.resolve())
        if not study.path(SETTINGS).exists():
            if taken := [x for x in (CORRECTIONS, INPUTS, RESULTS) if study.path(x).exists()]:
                raise SwirlError(
                    f"{folder} is no study's folder, and its '{taken[0]}' would be changed. "
                    "Name a new folder."
                )
            check_writable(study.folder)
            study._save(StudySettings())
        study.settings()
        return study

    def path(self, *parts: str) -> Path:
        """A folder may come from someone else, and nothing in it may lead outside it."""
        name = "/".join(parts)
        is_plain = "\0" not in name and not PureWindowsPath(name).anchor
        if not (is_plain and (self.folder / name).resolve().is_relative_to(self.folder)):
            raise SwirlError(f"'{name}' is outside the study's folder.")
        return self.folder / name

    def settings(self) -> StudySettings:
        try:
            stored = json.loads(self.path(SETTINGS).read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise SwirlError("a later swirlmc wrote it, so upgrade")
            files = {role: list(map(str, stored["files"].get(role, ()))) for role in ROLES}
            found = StudySettings(files, {}, {str(x): str(y) for x, y in stored["labels"].items()})
            for name, value in stored["options"].items():
                found.set(name, value)
            for name in (name for names in files.values() for name in names):
                self._check_inside(name)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise SwirlError(f"{self.folder / SETTINGS} cannot be used: {error}.") from None
        return found

    def _check_inside(self, name: str) -> None:
        if not name.startswith(f"{INPUTS}/"):
            raise SwirlError(f"'{name}' is not among the study's {INPUTS}")
        for link in filter(Path.is_symlink, self.path(name).rglob("*")):
            self.path(link.relative_to(self.folder).as_posix())

    @contextmanager
    def changing(self) -> Iterator[StudySettings]:
        """Each change starts from what is saved, so that two tabs cannot undo each other's."""
        self.path(HIDDEN).mkdir(exist_ok=True)
        with FileLock(self.path(HIDDEN, "study.lock")):
            yield (settings := self.settings())
            self._save(settings)

    def _save(self, settings: StudySettings) -> None:
        stored = {"format": FORMAT_VERSION} | asdict(settings)
        write_file(json.dumps(stored, indent=2, ensure_ascii=False).encode(), self.path(SETTINGS))

    def new_folder(self, parent: str) -> str:
        """The next numbered one."""
        self.path(parent).mkdir(exist_ok=True)
        for number in count(max(self.numbered(parent), default=0) + 1):
            try:
                self.path(name := f"{parent}/{number}").mkdir()
                break
            except FileExistsError:
                continue
        return name

    def numbered(self, parent: str) -> list[int]:
        names = (path.name for path in self.path(parent).glob("*"))
        return sorted(int(name) for name in names if name.isdecimal())

    def incoming(self, batch: str, name: str = "") -> Path:
        """Where files wait until all of their batch have come."""
        if not batch.isalnum() or ".." in PureWindowsPath(name).parts:
            raise SwirlError(f"'{name}' cannot be a file's name.")
        return self.path(HIDDEN, "incoming", batch, name)

    def take_in(self, batch: str, role: str) -> list[str]:
        """Returns the earlier copies that the settings no longer name."""
        arrived = sorted(self.incoming(batch).glob("*"))
        if role not in ROLES or not arrived:
            raise SwirlError("No file arrived. A folder must hold at least one.")
        with self.changing() as settings:
            earlier = settings.of(role)
            kept = [] if role == "scheme" else earlier
            taken = {Path(name).name for name in kept}
            if again := [path.name for path in arrived if path.name in taken]:
                self.discard(batch)
                raise SwirlError(
                    f"The study already has {some(again)}, so nothing was added. To replace a "
                    "file, remove it first. To have both, rename the new one."
                )
            folder = self.new_folder(INPUTS)
            names = [f"{folder}/{path.name}" for path in arrived]
            for path, name in zip(arrived, names, strict=True):
                path.rename(self.path(name))
            # The reader tells files of one name apart by their paths, which may become people's
            # ids. Side by side in one numbered folder, they have no upload's number in those.
            if any(self.path(name).is_dir() for name in (*kept, *names)):
                kept = [self._copy(name, folder) for name in kept]
            settings.files[role] = [*kept, *names]
        self.discard(batch)
        return [name for name in earlier if name not in kept]

    def _copy(self, name: str, folder: str) -> str:
        source, copy = self.path(name), f"{folder}/{Path(name).name}"
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, self.path(copy))
        return copy

    def discard(self, batch: str) -> None:
        shutil.rmtree(self.incoming(batch), ignore_errors=True)

    def discard_abandoned(self) -> None:
        """Uploads that a closed tab never finished. Another page may be receiving newer ones."""
        for batch in self.path(HIDDEN, "incoming").glob("*"):
            if time.time() - batch.lstat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(batch, ignore_errors=True)

    def delete(self, name: str) -> None:
        path = self.path(name)
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
