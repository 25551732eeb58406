"""The study's one SQLite file. A transaction that has ended is on disk."""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...data import SwirlError
from ...data.errors import counted, some

SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SWRL")
TASKS = ("fluency", "volunteering", "judgements")
# Times of day are seconds since 1970. Lists and objects are JSON.
SCHEMA = """
CREATE TABLE study (id TEXT NOT NULL, vectors TEXT);
CREATE TABLE versions (version INTEGER PRIMARY KEY, since REAL NOT NULL, settings TEXT NOT NULL);
CREATE TABLE participants (
    participant INTEGER PRIMARY KEY, id TEXT NOT NULL, folded_id TEXT NOT NULL UNIQUE,
    key_hash TEXT NOT NULL UNIQUE, version INTEGER NOT NULL REFERENCES versions,
    link TEXT NOT NULL, seed INTEGER NOT NULL, arrangement TEXT NOT NULL, consented REAL NOT NULL,
    finished REAL, code TEXT, uncertainty REAL
);
CREATE TABLE rounds (
    participant INTEGER NOT NULL REFERENCES participants, round INTEGER NOT NULL, category TEXT,
    started REAL NOT NULL, ended REAL, unsent TEXT, PRIMARY KEY (participant, round)
);
CREATE TABLE responses (
    arrival INTEGER PRIMARY KEY, participant INTEGER NOT NULL, round INTEGER NOT NULL,
    uid TEXT NOT NULL, text TEXT NOT NULL, label TEXT, seconds REAL NOT NULL, first_key REAL,
    input TEXT NOT NULL, received REAL NOT NULL,
    UNIQUE (participant, uid), FOREIGN KEY (participant, round) REFERENCES rounds
);
CREATE TABLE questions (
    participant INTEGER NOT NULL REFERENCES participants, number INTEGER NOT NULL,
    items TEXT NOT NULL, most_positive INTEGER NOT NULL, answer TEXT, seconds REAL, received REAL,
    PRIMARY KEY (participant, number)
)
"""


class Store:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        if create and not path.exists():
            path.touch(0o600)
        if not path.is_file():
            raise SwirlError(
                f"{path}: there is no such database. Serve the study first, or name the "
                "database file in place of the study file."
            )
        self.path, self._lock = path, threading.Lock()
        self._db = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        try:
            # With no write-ahead log, the one file holds everything, and a copy of it is whole.
            self._db.executescript(
                "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON"
            )
            self._prepare(create)
        except (sqlite3.Error, SwirlError) as error:
            self._db.close()
            raise SwirlError(f"{path} cannot be used as a study's database: {error}.") from None

    def _prepare(self, create: bool) -> None:
        with self.transaction(write=create) as db:
            if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in SCHEMA.split(";"):
                    db.execute(statement)
                db.execute("INSERT INTO study (id) VALUES (?)", [secrets.token_hex(8)])
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise SwirlError("swirlmc collect did not write it. Name another file")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
                raise SwirlError(
                    f"it has schema version {version}, and this release reads up to "
                    f"{SCHEMA_VERSION}. Upgrade swirlmc"
                )
            self.id: str = db.execute("SELECT id FROM study").fetchone()[0]

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._db

    def close(self) -> None:
        with self._lock:
            self._db.close()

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
