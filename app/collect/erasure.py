"""Deleting a participant so that no byte of theirs stays in the study's files."""

from ...data.text import normalise_word
from .saved_learners import remove_unneeded
from .schema import PERSONAL_TABLES
from .store import Store


def erase(store: Store, id: str) -> bool:
    """False if no participant has that id."""
    with store.transaction(write=True) as db:
        query = "SELECT participant FROM participants WHERE folded_id = ?"
        person = db.execute(query, [normalise_word(id)]).fetchone()
        # A database of an earlier schema lacks some of the tables.
        present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        for table in PERSONAL_TABLES:
            if person and table in present:
                db.execute(f"DELETE FROM {table} WHERE participant = ?", [person[0]])
    # Even for an unknown id, so that asking again completes an erasure that was cut short.
    remove_unneeded(store)
    store.compact()
    return person is not None
