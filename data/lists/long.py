"""The long layout: one row for each response."""

from pathlib import Path

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import ReadingMessages
from ..tables import Table
from ..text import map_distinct, mostly_numbers, name_key, normalise_word
from ..unread import skip
from .cells import entries
from .clock import is_clock, kind_since, seconds_between, start_of
from .columns import ROLE_NAMES, ListSheet
from .options import TimeKind
from .responses import Responses
from .rivals import UnclearReadingError, quoted
from .word_columns import only_word_column


def long(sheet: ListSheet, *, has_header: bool) -> Responses:
    if "item" not in sheet.roles and not sheet.items:
        is_only = not has_header and len(sheet.free()) == 1 and "subject" in sheet.roles
        sheet.roles["item"] = sheet.free()[0] if is_only else only_word_column(sheet)
    table, body = sheet.table, _without_comments(sheet.body, sheet.messages)
    items = sheet.items or [sheet.roles["item"]]
    keys = [sheet.roles[role] for role in ("subject", "category") if role in sheet.roles]
    if "subject" in sheet.roles:
        body = body[(body[[*keys, *items, *sheet.lists]] != "").any(axis=1)]
    for name in items:
        _check_cells(table, body[name])
    if sheet.options.item_column is None:
        body = _with_uncorrected(sheet, body)
    last = body.columns[-1]
    if has_header and last.startswith("column ") and last in sheet.free():
        row = first_marked(body[last] != "")
        raise table.error(
            f"'{body[last][row]}' is in a column with no name. If it is part of a response, put "
            "the response in quotation marks; otherwise give the column a name.",
            row,
        )
    described = dict(sheet.roles)
    if "subject" in sheet.roles:
        body = _fill_down(sheet, body)
    cells = pd.DataFrame({role: body[name] for role, name in sheet.roles.items()}, body.index)
    other = body.drop(columns=[*sheet.roles.values(), *sheet.items])
    kind: TimeKind | None = None
    if "time" in cells and is_clock(cells["time"]):
        start = start_of(body, sheet.roles["time"])
        kind = kind_since(body, start, sheet.roles["time"]) if start else None
        if start is None or kind is None:
            raise table.error(
                f"column '{sheet.roles['time']}' holds clock times, and nothing says when each "
                "list began. Add a column 'start' with that clock time, or leave out --time-column."
            )
        cells["time"] = seconds_between(body, start, sheet.roles["time"]).astype(str)
        described["time"] += f" − {start}"
        other = other.drop(columns=start, errors="ignore")
    if "subject" not in sheet.roles:
        cells["subject"], described["subject"] = Path(table.name).stem, "the file's name"
    if sheet.items:
        if shared := [role for role in ("category", "time", "switch") if role in sheet.roles]:
            raise table.error(
                f"column '{sheet.roles[shared[0]]}' cannot give the {shared[0]} of several "
                f"columns of responses. Give --{shared[0]}-column none, or one --item-column."
            )
        cells = pd.concat(cells.assign(item=body[name], category=name) for name in sheet.items)
        described["item"] = ", ".join(sheet.items)
    if sheet.options.split_at:
        cells = _split(cells, sheet.options.split_at)
    return Responses(
        "long",
        described,
        cells.reset_index(names="row"),
        other.loc[cells.index].reset_index(drop=True),
        sheet.lists,
        time_kind=kind,
        time_unit="s" if kind else None,
    )


def _split(cells: pd.DataFrame, mark: str) -> pd.DataFrame:
    """A row for each word of a cell. A cell's one time is that of none of its several."""
    words = cells["item"].map(lambda cell: [word for word, _ in entries(cell, mark)] or [""])
    if "time" in cells:
        cells = cells.assign(time=cells["time"].where(words.str.len() == 1, ""))
    return cells.assign(item=words).explode("item").astype({"item": str})


def _check_cells(table: Table, items: pd.Series) -> None:
    if (broken := items.str.contains("[\r\n]")).any():
        raise UnclearReadingError(
            table.error("a response runs over several lines.", first_marked(broken)),
            [{"layout": "list-in-cell"}, {"split_at": "space"}]
            * bool(items.str.contains(r"\s").mean() > 0.5),
            "Look for a stray quotation mark, or give --layout list-in-cell.",
        )
    for row, value in sorted(table._merged):
        if items.get(row) == value:
            raise table.error(
                f"the response '{value}' is merged with the cell above, so it may have been said "
                "once or twice. Unmerge it.",
                row,
            )


def _with_uncorrected(sheet: ListSheet, body: pd.DataFrame) -> pd.DataFrame:
    """A column of corrections may be filled in only where there was something to correct."""
    name = sheet.roles.get("item")
    raw = next((c for c in sheet.free() if name_key(c) in ROLE_NAMES["item"][1]), None)
    if name is None or raw is None or mostly_numbers(body[raw]):
        return body
    is_blank, given = (body[name] == "") & (body[raw] != ""), body[name] != ""
    if not is_blank.any():
        return body
    if (body[name] == body[raw])[given].sum() > given.sum() / 2:
        sheet.messages.warnings.append(
            f"'{name}' is empty for {counted(int(is_blank.sum()), 'response')} in '{raw}' "
            f"({some(body[raw][is_blank].unique(), 4)}), which were dropped. To keep them, fill it "
            f"in, or give --item-column {quoted(raw)}."
        )
        return body
    sheet.messages.notes.append(f"Where '{name}' is empty, the response came from '{raw}'.")
    return body.assign(**{name: body[name].where(given, body[raw])})


def _without_comments(body: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    """SNAFU skips rows that start with '#'. Ids such as '#12' on every row are no comments."""
    comment = body.iloc[:, 0].str.startswith("#")
    if not comment.any() or comment.sum() * 2 > (body.iloc[:, 0] != "").sum():
        return body
    messages.warnings.append(
        f"Skipped {counted(int(comment.sum()), 'row')} starting with '#', as comments: "
        f"row {some(body.index[comment])}."
    )
    skip(body.index[comment], "comments", messages)
    return body[~comment]


def _fill_down(sheet: ListSheet, body: pd.DataFrame) -> pd.DataFrame:
    """Copy down what is written only on a person's first row, as merged cells leave it."""
    subject = sheet.roles["subject"]
    ids = body[subject]
    blank = ids == ""
    if blank.any():
        is_repeated = ((ids == ids.shift()) & ~blank).sum() > 0.2 * (~blank).sum()
        if blank.iloc[0] or is_repeated:
            raise sheet.table.error(
                f"column '{subject}' is empty, so it is unclear whose response this is. "
                "Fill it in, or delete the row.",
                first_marked(blank),
            )
        ids = ids.mask(blank).ffill()
    people = map_distinct(ids, normalise_word)
    block = (people != people.shift()).cumsum()
    named = [sheet.roles[role] for role in ("group", "category") if role in sheet.roles]
    filled = {subject: ids} | {
        name: body[name].mask(body[name] == "").groupby(block).ffill().fillna("")
        for name in named + sheet.lists
    }
    if changed := [name for name, values in filled.items() if (values != body[name]).any()]:
        sheet.messages.notes.append(
            f"Empty cells under {some(map(repr, changed))} took the value above them."
        )
    return body.assign(**filled)
