"""Transcripts that are plain tables: those of Audacity, TotalRecall, ELAN's export and Whisper."""

import re
from dataclasses import replace

import pandas as pd

from ..grid import Table, from_frame
from ..log import Unread
from ..text import name_key, to_numbers
from ..transcripts import Stretch, of_stretches, of_tiers, with_speaker
from ..unread import filled
from ..words import refuse_totals
from .header import count_title_rows
from .timing import clock_seconds

HEADINGS = {
    "item": "word|text|label",
    "onset": "(onset|start)(time)?(m?s)?",
    "offset": "(offset|end)(time)?(m?s)?",
    "speaker": "speaker",
    "": r"probability|score|confidence|duration|column\d+",
}
DECIMAL, ELAN_CLOCK = r"\d+[.,]\d+", r"\d\d:\d\d:\d\d\.\d{3}"


def as_transcript(table: Table, tier: str | None, unit: str | None) -> Table | None:
    top = count_title_rows(table)
    rest = replace(table, cells=table.cells.iloc[top:].loc[:, lambda x: (x != "").any()])
    found = _total_recall(table) or _audacity(rest) or _elan(rest, tier) or _timed_words(rest, unit)
    if found is None:
        return None
    title = [Unread("the lines above the first word", filled(table.cells.iloc[:top]))] * bool(top)
    return replace(found, unread=(*title, *found.unread), warnings=table.warnings)


def _total_recall(table: Table) -> Table | None:
    """Milliseconds, the word's number in the pool, and the word."""
    is_headed = str(table.cells.iloc[0, 0]).startswith("#Begin Header")
    if not is_headed and not table.name.lower().endswith((".ann", ".par")):
        return None
    rows = table.without_comments().cells.reindex(columns=[1, 2, 3]).fillna("")
    onsets = to_numbers(rows[1]) / 1000
    said = [("", word, at, None) for word, at in zip(rows[3], onsets, strict=True)]
    return of_stretches(table.name, said, "a Penn TotalRecall file", "labels")


def _audacity(table: Table) -> Table | None:
    """Start, end and label. A line that starts with a backslash holds a label's frequencies."""
    rows = table.cells[table.cells.iloc[:, 0] != "\\"]
    if rows.shape[1] != 3 or not all(rows.iloc[:, k].str.contains(DECIMAL).any() for k in (0, 1)):
        return None
    starts, ends = (to_numbers(rows.iloc[:, k]) for k in (0, 1))
    if not (starts <= ends).all():
        return None
    said = map(with_speaker, rows.iloc[:, 2], starts, ends)
    return of_stretches(table.name, said, "Audacity's labels", "labels")


def _elan(table: Table, tier: str | None) -> Table | None:
    """Tier, participant, times and annotation; or with a header, times and a column for each tier.

    The times are the start, the end and the duration, each in up to three forms.
    """
    cells, first = table.cells, table.cells.iloc[0]
    is_headed = first.str.startswith("Begin Time - ").any()
    if not is_headed and not (
        ("tab" in table.form or 2 not in cells) and 4 <= cells.shape[1] <= 13
    ):
        return None
    rows = cells.iloc[1:] if is_headed else cells
    clocks = [k for k in rows if rows[k].str.fullmatch(ELAN_CLOCK).all()]
    times = [clock_seconds(rows[k]) for k in clocks] or [
        to_numbers(rows[k]) for k in rows if rows[k].str.fullmatch(DECIMAL).all()
    ]
    # With no clock times, only the empty column of participants shows it to be ELAN's.
    if len(times) < 2 or not (is_headed or clocks or 2 not in rows) or (times[0] > times[1]).any():
        return None
    if is_headed:
        named = first[~first.str.match(r"(Begin Time|End Time|Duration) - |File")]
        columns = {title: rows[k] for k, title in named.items()}
    else:
        titles, said = rows.iloc[:, 0], rows.iloc[:, -1]
        columns = {title: said.where(titles == title, "") for title in titles.unique()}
    tiers: list[tuple[str, list[Stretch]]] = [
        (title, [(title, *x) for x in zip(own, *times[:2], strict=True) if x[0]])
        for title, own in columns.items()
    ]
    return of_tiers(table.name, tiers, tier, "ELAN's export")


def _timed_words(table: Table, unit: str | None) -> Table | None:
    """One recording's words or segments, with their starts and ends and nothing of the study."""
    top = [name_key(name) or "column0" for name in table.cells.iloc[0]]
    roles = [next((x for x, own in HEADINGS.items() if re.fullmatch(own, y)), None) for y in top]
    if None in roles or any(roles.count(role) != 1 for role in ("item", "onset", "offset")):
        return None
    rows = table.cells.iloc[1:].set_axis(roles, axis=1)
    times = rows[["onset", "offset"]].apply(to_numbers)
    if rows.empty or times["onset"].isna().all():
        return None
    refuse_totals(table, rows["item"], rows[["onset", "offset"]])
    # No stretch of speech lasts a minute.
    is_ms = unit == "ms" if unit else (times["offset"] - times["onset"]).median() > 60
    frame = pd.concat([rows.filter(["speaker", "item"]), times / (1000 if is_ms else 1)], axis=1)
    others = [(k, name) for k, name in enumerate(table.cells.iloc[0]) if roles[k] == ""]
    unread = (Unread(f"column '{x}'", int((rows.iloc[:, k] != "").sum())) for k, x in others)
    note = f"Its times were read as {'milliseconds' if is_ms else 'seconds'}."
    form, speech = "a table of timed words", "text" if "text" in top else "labels"
    return from_frame(table.name, frame, form, notes=(note,), unread=tuple(unread), speech=speech)
