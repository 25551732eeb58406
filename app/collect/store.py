"""The study's one SQLite file. A transaction that has ended is on disk."""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...data import SwirlError
from ...data.errors import counted, some
from .schema import SCHEMA_VERSION, migrate, version_of

APPLICATION_ID = int.from_bytes(b"SWRL")
TASKS = ("fluency", "volunteering", "judgements")
# With no write-ahead log, the one file holds everything, and a copy of it is whole. Deleted rows
# are overwritten, and no temporary file holds a copy of them.
PRAGMAS = """
PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY
"""


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


class Store:
    """Opening a file of an earlier schema leaves it as it is. `record` upgrades it."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        if create and not path.exists():
            path.touch(0o600)
        if not path.is_file():
            raise SwirlError(
                f"{path}: there is no such database. Serve the study first, or name the "
                "database file in place of the study file."
            )
        self.path, self._lock = path, threading.Lock()
        self._db = _connect(path)
        try:
            self._db.executescript(PRAGMAS)
            self._prepare(create)
        except (sqlite3.Error, SwirlError) as error:
            self._db.close()
            raise SwirlError(f"{path} cannot be used as a study's database: {error}.") from None

    def _prepare(self, create: bool) -> None:
        with self.transaction(write=create) as db:
            if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                migrate(db)
                insert(db, "study", id=secrets.token_hex(8), first_schema=SCHEMA_VERSION)
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise SwirlError("swirlmc collect did not write it. Name another file")
            if (version := version_of(db)) > SCHEMA_VERSION:
                raise SwirlError(
                    f"it has schema version {version}, and this release reads up to "
                    f"{SCHEMA_VERSION}. Upgrade swirlmc"
                )
            about = dict(db.execute("SELECT * FROM study").fetchone())
            self.id: str = about["id"]
            self.first_schema: int = about.get("first_schema", 1)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._db

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A transaction in today's schema. An earlier one is upgraded in memory, not on disk."""
        with self.transaction() as db:
            if version_of(db) == SCHEMA_VERSION:
                yield db
                return
            with closing(_connect(":memory:")) as copy:
                db.backup(copy)
                migrate(copy)
                yield copy

    def compact(self) -> None:
        """Rewrite the file without the old rows that its unused space may hold."""
        with self._lock:
            self._db.execute("VACUUM")
            # Another program may have given the file a write-ahead log.
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("database is locked")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def words_in_use(self) -> list[str] | None:
        """The words of a judgement study, once someone has joined it."""
        with self.transaction() as db:
            task = latest_settings(db).get("judgements")
            has_begun = db.execute("SELECT 1 FROM participants").fetchone()
        return list(task["words"]) if task and has_begun else None

    def collected_vectors(self, settings: dict[str, Any]) -> tuple[bool, str | None]:
        """Whether collection has begun, and with which vectors. Refuses a task that has changed."""
        with self.transaction() as db:
            people = db.execute("SELECT count(*) FROM participants").fetchone()[0]
            if people and (changes := list(_task_changes(latest_settings(db), settings))):
                raise SwirlError(
                    f"The task has changed since {counted(people, 'participant')} joined: "
                    f"{some(changes)}. Undo that, or keep the new task's data apart with "
                    f"--database NEW.sqlite. {self.path.name} is as it was."
                )
            return bool(people), db.execute("SELECT vectors FROM study").fetchone()[0]

    def record(self, settings: dict[str, Any], vectors: str | None) -> int:
        """Keep the study as it now reads. Returns its version, which each edit raises."""
        with self.transaction(write=True) as db:
            migrate(db)
            db.execute("UPDATE study SET vectors = ?", [vectors])
            if latest_settings(db) != settings:
                insert(db, "versions", since=time.time(), settings=json.dumps(settings))
            return int(db.execute("SELECT max(version) FROM versions").fetchone()[0])


def insert(db: sqlite3.Connection, table: str, **row: object) -> None:
    marks = ", ".join("?" * len(row))
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))


def latest_settings(db: sqlite3.Connection) -> dict[str, Any]:
    row = db.execute("SELECT settings FROM versions ORDER BY version DESC").fetchone()
    return dict(json.loads(row[0])) if row else {}


def task_of(settings: dict[str, Any]) -> str:
    return next(name for name in TASKS if settings.get(name))


def _task_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    task = task_of(old)
    if task != task_of(new):
        yield f"it was [{task}]"
        return
    for key, was in old[task].items():
        now = new[task].get(key)
        if was == now:
            continue
        if isinstance(was, list) and isinstance(now, list):
            differ = some(sorted(set(was) ^ set(now)), 3) or "their order"
            yield f"{task}.{key} differ ({differ})"
        else:
            yield f"{task}.{key} was {'not set' if was is None else json.dumps(was)}"
