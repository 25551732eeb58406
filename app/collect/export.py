"""What was collected, as tables that the readers take with no options. Needs only the database."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from ...data import SwirlError, write_csv
from ...data.errors import counted
from ...data.files import staged
from .store import Store, latest_settings, task_of
from .words import locate

PARTICIPANT_COLUMNS = [
    *["subject", "status", "responses", "consented", "finished", "completion_code"],
    *["study_version", "order_shown", "uncertainty"],
]
DATA_FILE = {"fluency": "lists", "volunteering": "volunteered", "judgements": "answers"}

type Row = dict[str, Any]


@dataclass(frozen=True)
class Export:
    task: str
    tables: dict[str, pd.DataFrame]
    vectors: str | None = None

    def next_command(self, data: Path, study_folder: Path) -> list[str]:
        if self.task == "fluency":
            return ["describe", str(data)]
        if self.task == "volunteering":
            return ["volunteer", str(data), "CORPUS"]
        # Questions chosen with vectors show few of the words, and the fit needs them for the rest.
        vectors = ["--vectors", str(locate(self.vectors, study_folder))] if self.vectors else []
        return ["choices", "fit", str(data), *vectors]

    @property
    def counts(self) -> dict[str, int]:
        people = self.tables["participants"]
        return {
            "participants": len(people),
            "finished": int((people["status"] == "finished").sum()),
            "responses": int(people["responses"].sum()),
        }

    @property
    def caution(self) -> str | None:
        begun = int((self.tables["participants"]["status"] == "started").sum())
        if not begun:
            return None
        return (
            f"{counted(begun, 'participant has', 'participants have')} started and not finished, "
            "so their data may be cut short. --finished-only leaves them out."
        )

    def write(self, folder: Path) -> list[Path]:
        with staged(folder) as scratch:
            for name, table in self.tables.items():
                write_csv(table, scratch / f"{name}.csv")
        return [folder / f"{name}.csv" for name in self.tables]


def export(store: Store, *, finished_only: bool = False) -> Export:
    with store.transaction() as db:
        settings = latest_settings(db)
        if not settings:
            raise SwirlError(f"{store.path} holds no study yet. Serve the study first.")
        task = task_of(settings)

        def rows(query: str) -> list[sqlite3.Row]:
            return db.execute(query, {"all": not finished_only}).fetchall()

        people = rows(_PEOPLE)
        said = rows(_ANSWERS if task == "judgements" else _RESPONSES)
        rounds = rows(_ROUNDS)
        versions = db.execute("SELECT * FROM versions").fetchall()

    if task == "judgements":
        tables = {"answers": _answers(said, settings[task])}
    else:
        tables = {DATA_FILE[task]: _typed(said, task), "rounds": _rounds(rounds, task)}
    tables["participants"] = _participants(people, task)
    tables["versions"] = pd.DataFrame(
        {"study_version": row["version"], "since": _date(row["since"])}
        | {key: json.loads(row["settings"])[key] for key in ("consent", "instructions")}
        | {"settings": json.dumps(_without_secrets(row["settings"]), ensure_ascii=False)}
        for row in versions
    )
    return Export(task, tables, settings[task].get("vectors"))


def progress(store: Store, task: str) -> pd.DataFrame:
    with store.transaction() as db:
        people = db.execute(_PEOPLE, {"all": True}).fetchall()
    return _participants(people, task)


_WANTED = "WHERE (:all OR finished IS NOT NULL)"
_PEOPLE = f"""
    SELECT *, EXISTS (SELECT 1 FROM rounds WHERE participant = p.participant) AS has_started,
        (SELECT count(*) FROM responses WHERE participant = p.participant)
        + (SELECT count(answer) FROM questions WHERE participant = p.participant) AS responses
    FROM participants AS p {_WANTED} ORDER BY participant"""
_ROUNDS = f"""
    SELECT id, rounds.* FROM participants JOIN rounds USING (participant) {_WANTED}
    ORDER BY participant, round"""
# A round with no response keeps one empty row, which is how the readers know an empty list.
_RESPONSES = f"""
    SELECT id, round, category, ended, text, label, seconds, first_key, input,
        received - started - seconds AS delay,
        row_number() OVER (PARTITION BY participant, round ORDER BY seconds, arrival) AS position
    FROM participants JOIN rounds USING (participant) LEFT JOIN responses USING (participant, round)
    {_WANTED} ORDER BY participant, round, position"""
_ANSWERS = f"""
    SELECT id, questions.* FROM participants JOIN questions USING (participant)
    {_WANTED} AND answer IS NOT NULL ORDER BY participant, number"""


def _typed(said: list[sqlite3.Row], task: str) -> pd.DataFrame:
    names = {"id": "subject"}
    if task == "fluency":
        names |= {"category": "category", "position": "position", "text": "item"}
        names |= {"seconds": "elapsed"}
    else:
        names |= {"position": "order", "text": "phrase", "label": "label", "seconds": "seconds"}
    names |= {name: name for name in ("first_key", "input", "delay")}
    table = pd.DataFrame([[row[name] for name in names] for row in said], columns=list(names))
    table["position"] = table["position"].astype("Int64").mask(table["text"].isna())
    times = ["seconds", "first_key", "delay"]
    table[times] = table[times].astype(float).round(3) + 0.0
    table["complete"] = ["yes" if row["ended"] else "no" for row in said]
    if task == "fluency":
        table["category_order"] = [row["round"] for row in said]
    return table.rename(columns=names)


def _rounds(rounds: list[sqlite3.Row], task: str) -> pd.DataFrame:
    table = pd.DataFrame(
        [
            [
                r["id"],
                r["round"],
                r["category"],
                _date(r["started"]),
                _date(r["ended"]),
                r["unsent"],
            ]
            for r in rounds
        ],
        columns=["subject", "round", "category", "started", "ended", "unsent"],
    )
    return table if task == "fluency" else table.drop(columns=["round", "category"])


def _answers(asked: list[sqlite3.Row], task: dict[str, Any]) -> pd.DataFrame:
    places = range(1, task["set_size"] + 1)
    shown, ranks = [f"Item{k}" for k in places], [f"Rank{k}" for k in places]
    columns = {
        "label": ["item", "label"],
        "select": [*shown, "direction", "chosen", "label"],
        "best-worst": [*shown, "BestItem", "WorstItem"],
        "rank": [*shown, *ranks, "positives"],
    }[task["question"]]

    def cells(row: sqlite3.Row) -> Row:
        items, answer = json.loads(row["items"]), json.loads(row["answer"])
        picks = answer["best"] + answer["worst"]
        return {
            "subject": row["id"],
            "question": row["number"],
            "item": items[0],
            **dict(zip(shown, items, strict=False)),
            **dict(zip(ranks, picks, strict=False)),
            **dict(zip(["BestItem", "WorstItem"], picks, strict=False)),
            "direction": "positive" if row["most_positive"] else "negative",
            "chosen": next(iter(picks), None),
            "label": "positive" if answer["positive"] else "negative",
            "positives": len(answer["positive"]),
            "seconds": round(row["seconds"], 3),
        }

    return pd.DataFrame(map(cells, asked), columns=["subject", "question", *columns, "seconds"])


def _participants(people: list[sqlite3.Row], task: str) -> pd.DataFrame:
    def cells(row: sqlite3.Row) -> list[object]:
        status = "finished" if row["finished"] else "started" if row["has_started"] else "consented"
        return [
            *[row["id"], status, row["responses"], _date(row["consented"]), _date(row["finished"])],
            *[row["code"], row["version"], " | ".join(json.loads(row["arrangement"]))],
            row["uncertainty"],
        ]

    table = pd.DataFrame(map(cells, people), columns=PARTICIPANT_COLUMNS)
    table = table.drop(columns="order_shown" if task == "judgements" else "uncertainty")
    return table.join(pd.DataFrame([json.loads(row["link"]) for row in people]))


def _without_secrets(settings: str) -> Row:
    """SONA's completion address holds the token that grants credit."""
    return {key: value for key, value in json.loads(settings).items() if key != "completion_url"}


def _date(seconds: float | None) -> str | None:
    return None if seconds is None else f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
