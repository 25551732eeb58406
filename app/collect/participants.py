"""Who is who. An id is only a name: the key that a browser made at consent is the proof."""

import hashlib
import json
import random
import re
import secrets
import sqlite3
import time

from ...data.text import MISSING_WORDS, fold
from .guards import RateLimit, Refusal
from .messages import Consent
from .store import Store, insert
from .study import Study

ID = re.compile(r"[^\W_][\w.@-]{0,63}")
KEY = re.compile(r"[0-9a-f]{32,128}")


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


class Participants:
    def __init__(self, study: Study, store: Store, version: int) -> None:
        self._study, self._store, self._version = study, store, version
        self._requests = RateLimit(study.limits.requests_per_second)
        self._arrivals = RateLimit(study.limits.arrivals_per_second)

    def _refusal(self, status: int, code: str) -> Refusal:
        return Refusal(status, code, self._study.phrases[code])

    def find(self, db: sqlite3.Connection, key: str) -> sqlite3.Row:
        """The holder of `key`. Counts one request against their own limit."""
        query = "SELECT * FROM participants WHERE key_hash = ?"
        person: sqlite3.Row | None = db.execute(query, [_hashed(key)]).fetchone()
        if person is None:
            raise self._refusal(403, "key_unknown")
        self._requests.spend(person["participant"])
        return person

    def join(self, key: str, consent: Consent) -> None:
        study, folded = self._study, fold(consent.id)
        self._arrivals.spend()
        # 'undefined' and 'null' are what a broken survey puts in a link.
        if not ID.fullmatch(consent.id) or folded in {*MISSING_WORDS, "undefined"}:
            raise self._refusal(422, "id_invalid")
        if not KEY.fullmatch(key):
            raise Refusal(422, "invalid", "The request has no valid key. Reload the page.")
        draws = random.Random(f"{study.seed} {folded}")
        seed, order = draws.getrandbits(32), []
        if study.fluency:
            order = list(study.fluency.categories)
        elif study.volunteering:
            order = list(study.volunteering.labels)
        if not study.fluency or study.fluency.shuffle:
            draws.shuffle(order)

        with self._store.transaction(write=True) as db:
            query = (
                "SELECT folded_id, key_hash FROM participants WHERE folded_id = ? OR key_hash = ?"
            )
            if known := db.execute(query, [folded, _hashed(key)]).fetchone():
                if tuple(known) != (folded, _hashed(key)):
                    raise self._refusal(409, "id_taken")
                return
            # The page holds the consent text and the time limit of the version that it came from.
            if consent.version != self._version:
                raise self._refusal(409, "stale")
            (people,) = db.execute("SELECT count(*) FROM participants").fetchone()
            if people >= study.limits.participants:
                raise self._refusal(409, "full")
            insert(
                db,
                "participants",
                id=consent.id,
                folded_id=folded,
                key_hash=_hashed(key),
                version=consent.version,
                link=json.dumps(
                    {k: v for k, v in consent.link.items() if k in study.link_parameters}
                ),
                seed=seed,
                arrangement=json.dumps(order),
                consented=time.time(),
            )

    def new_key(self, id: str) -> str:
        """A key with which someone goes on in another browser. Their old one stops working."""
        key = secrets.token_hex(24)
        with self._store.transaction(write=True) as db:
            query = "UPDATE participants SET key_hash = ? WHERE folded_id = ?"
            if not db.execute(query, [_hashed(key), fold(id)]).rowcount:
                raise Refusal(404, "unknown", "No participant has that id.")
        return key

    def finish(self, db: sqlite3.Connection, participant: int) -> None:
        db.execute(
            "UPDATE participants SET finished = ?, code = ? "
            "WHERE participant = ? AND finished IS NULL",
            [time.time(), self._study.completion_code or secrets.token_hex(4).upper(), participant],
        )
