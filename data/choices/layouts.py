"""The two plain layouts of answers: a row for each question, or a row for each alternative."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import counted, some
from ..log import ReadingMessages
from ..text import map_distinct, normalise_word
from .dataset import Answer
from .sheet import EMPTY, MARKS, Sheet

UNKNOWN_ORDER = (
    "The set's columns hold only the items that were not picked, so the picks were added to each "
    "set. The order on the screen is unknown."
)


@dataclass(frozen=True, slots=True)
class Record:
    """An answer, the file's rows that hold it, and any fault that only its layout can see."""

    answer: Answer
    rows: Sequence[int]
    fault: str | None = None


def by_question(sheet: Sheet, messages: ReadingMessages) -> Iterator[Record]:
    """Item1…ItemN with the picks beside them; Rank1…RankN; or one item and its label."""
    body, roles = sheet.body, sheet.roles
    offered = sheet.shown + [roles[role] for role in ("item",) if role in roles]
    picks = [roles[role] for role in ("best", "worst", "chosen") if role in roles]
    sheet.fold_items(offered + picks + sheet.ranked, messages)
    _blank_padding(sheet, picks + sheet.ranked + (offered if sheet.shown else []), messages)
    by_place = _hold_places(sheet, picks, offered)
    ranks_of_items = _hold_places(sheet, sheet.ranked, offered)
    if by_place:
        messages.notes.append(f"{some(picks)}: a number was read as a place in the set, from 1.")
    if ranks_of_items:
        messages.notes.append(
            f"{sheet.ranked[0]} was read as the rank of {offered[0]}, and so on; 1 is most "
            "positive."
        )
    if are_apart := not by_place and _are_apart(sheet, picks):
        messages.notes.append(UNKNOWN_ORDER)
    positives = sheet.whole_numbers("positives")
    columns = zip(
        body.index,
        body[offered].to_numpy().tolist(),
        body[sheet.ranked].to_numpy().tolist(),
        *(sheet.text(role).tolist() for role in ("best", "worst", "chosen")),
        sheet.directions().tolist(),
        sheet.labels().tolist(),
        positives.tolist(),
        sheet.ids("annotator").tolist(),
        strict=True,
    )
    for row, cells, ranks, best, worst, chosen, upward, label, above, annotator in columns:
        fault = None
        if by_place:
            places = {str(k): item or "?" for k, item in enumerate(cells, 1)} | {"": ""}
            best, worst, chosen = (places.get(pick, "?") for pick in (best, worst, chosen))
        if ranks_of_items:
            order, fault = _in_order(cells, [int(rank or -1) for rank in ranks])
        else:
            order = list(filter(None, ranks))
        # With no columns for the set, the order in which it was shown is unknown.
        shown = list(filter(None, cells)) or sorted(order)
        shown = sorted(filter(None, [*shown, best, worst, chosen])) if are_apart else shown
        top = list(dict.fromkeys(filter(None, [best, chosen if upward else ""])))
        bottom = list(dict.fromkeys(filter(None, [worst, "" if upward else chosen])))
        if order:
            top, bottom, clash = _with_ranking(order, top, bottom, len(shown))
            fault = fault or clash
        elif max(len(top), len(bottom)) > 1:
            fault = "two columns that name different picks (see --chosen-column none)"
        labelled = top + bottom or shown
        if label and len(set(labelled)) > 1:
            fault = "a label, but not one item that it belongs to"
        positive = labelled if label > 0 else []
        negative = labelled if label < 0 else []
        if order and above >= 0:
            positive, negative = order[:above], order[above:]
            if above > len(order) or len(order) < len(shown):
                fault = "a neutral point outside its ranking, or in an unfinished one"
        parts: Any = shown, top, bottom, positive, negative, annotator, row
        yield Record(Answer(*parts), [row], fault)


def by_alternative(sheet: Sheet, messages: ReadingMessages) -> Iterator[Record]:
    """The rows of one question share its id, and marks say what was chosen."""
    roles = sheet.roles
    picks = [role for role in ("best", "worst", "chosen") if role in roles]
    by_name = [role for role in picks if _names_items(sheet, role)]
    sheet.fold_items([roles[role] for role in ("item", *by_name)], messages)
    items = sheet.text("item")
    # An id may stand only on its question's first row.
    questions = sheet.ids("question")
    annotators = sheet.ids("within" if "within" in roles else "annotator")
    if (annotators[questions != ""] == "").mean() > 0.5 or (questions == "").any():
        annotators = annotators.replace("", None).ffill().fillna("")
    questions = questions.replace("", None).ffill()
    sheet.table.refuse(questions.isna(), "this row has no question id.")

    marks = {role: pd.Series(0, index=items.index) for role in ("best", "worst", "chosen")}
    strays = pd.Series(False, index=items.index)
    for role in picks:
        if role in by_name:
            named = sheet.text(role).replace("", None).groupby([annotators, questions])
            marks[role] = (named.transform("first") == items).astype(int)
            is_there = marks[role].groupby([annotators, questions]).transform("any")
            strays |= (named.transform("nunique") > 1) | (~is_there & (sheet.text(role) != ""))
        else:
            marks[role] = sheet.signs(role, MARKS, "1 or 0")
    chosen = marks["chosen"].where(sheet.directions() | (marks["chosen"] < 0), -marks["chosen"])
    is_best = ((marks["best"] > 0) | (chosen > 0)).to_numpy()
    is_worst = ((marks["worst"] != 0) | (marks["best"] < 0) | (chosen < 0)).to_numpy()
    ranks = sheet.whole_numbers("rank").to_numpy()
    positives = sheet.whole_numbers("positives").to_numpy()
    labels, words, rows = sheet.labels().to_numpy(), items.to_numpy(), items.index.to_numpy()
    people = (sheet.text("annotator") if "within" in roles else annotators).to_numpy()
    is_stray = strays.to_numpy()

    members = items.groupby([annotators, questions], sort=False).indices.values()
    for own in sorted(map(np.asarray, members), key=lambda own: own[0]):
        shown = words[own]
        order, fault = _in_order(shown.tolist(), ranks[own].tolist())
        top, bottom = shown[is_best[own]].tolist(), shown[is_worst[own]].tolist()
        if order:
            top, bottom, clash = _with_ranking(order, top, bottom, len(shown))
            fault = fault or clash
        positive, negative = shown[labels[own] > 0], shown[labels[own] < 0]
        if len(order) == len(own) and 0 <= (above := positives[own].max()) <= len(own):
            positive, negative = order[:above], order[above:]
        elif positives[own].max() >= 0:
            fault = "a neutral point outside its ranking, or in an unfinished one"
        if not order and max(len(top), len(bottom)) > 1:
            fault = "several items marked as chosen (check --question-column)"
        if is_stray[own].any():
            fault = "a chosen item that is not in its set"
        parts: Any = shown, top, bottom, positive, negative, people[own[0]], int(rows[own[0]])
        yield Record(Answer(*parts), rows[own].tolist(), fault)


def _with_ranking(
    order: list[str], best: list[str], worst: list[str], size: int
) -> tuple[list[str], list[str], str | None]:
    """The picks from the top and from the bottom, where a question has a ranking and picks too."""
    last = order[-1:] if len(order) == size else []
    agree = best in ([], order[:1]) and all(item in last for item in worst if item in order)
    fault = None if agree else "a pick that its ranking contradicts (see --rank-column none)"
    return order, [item for item in worst if item not in order], fault


def _in_order(items: list[str], ranks: list[int]) -> tuple[list[str], str | None]:
    """The items that have a rank, from rank 1 down."""
    ranked = sorted((rank, item) for rank, item in zip(ranks, items, strict=False) if rank >= 0)
    is_sound = [rank for rank, _ in ranked] == list(range(1, len(ranked) + 1))
    return [item for _, item in ranked], None if is_sound else "ranks that do not run 1, 2, 3…"


def _names_items(sheet: Sheet, role: str) -> bool:
    """Whether a column repeats the chosen item's name, where others have 1 and 0."""
    cells = set(map_distinct(sheet.text(role), normalise_word)) - EMPTY
    return not cells <= MARKS.keys() and bool(
        cells & set(map_distinct(sheet.text("item"), normalise_word))
    )


def _hold_places(sheet: Sheet, columns: list[str], offered: list[str]) -> bool:
    """Whether these columns hold small numbers that mostly are not the ids of their rows' items."""
    cells = set(sheet.body[columns].to_numpy().ravel()) - {""}
    if not cells or not offered or not all(cell.isdecimal() for cell in cells):
        return False
    filled = sheet.body[sheet.body[columns[0]] != ""]
    is_item = filled[offered].eq(filled[columns[0]], axis=0).any(axis=1)
    return bool(is_item.mean() < 0.9 and np.median(list(map(float, cells))) <= len(offered))


def _are_apart(sheet: Sheet, picks: list[str]) -> bool:
    """Whether the set's columns leave out what was picked, though those items are in other sets."""
    sets, picked = sheet.body[sheet.shown], sheet.body[picks]
    is_among = (sets.eq(picked[name], axis=0).any(axis=1) & (picked[name] != "") for name in picks)
    is_never = len(sets) > 3 and all(own.mean() <= 0.01 for own in is_among)
    return bool(
        is_never
        and picked.replace("", None).isin(set(sets.to_numpy().ravel()) - {""}).any(axis=None)
    )


def _blank_padding(sheet: Sheet, columns: list[str], messages: ReadingMessages) -> None:
    """R writes NA in empty cells. But a word that stands before another in a set is an item."""
    sets = sheet.body[sheet.shown or sheet.ranked]
    for code in sorted(EMPTY - {""}):
        is_code, is_other = (sets == code).to_numpy(), (~sets.isin(["", code])).to_numpy()
        count = int((sheet.body[columns] == code).to_numpy().sum())
        if count and not (is_code[:, :-1] & is_other[:, 1:]).any():
            sheet.body[columns] = sheet.body[columns].replace(code, "")
            messages.notes.append(f"Read '{code}' as empty in {counted(count, 'cell')}.")
