"""mlogit's wide layout: a row for each choice, and columns such as cost.bus and cost.tram."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import counted, some
from ..log import ReadingMessages
from ..text import find_name, mostly_numbers, name_key
from .dataset import Answer
from .layouts import Record
from .sheet import MARKS, Sheet, item_of

AVAILABILITY_NAMES = frozenset({"av", "avail", "available", "availability", "offered"})
CHOICE_NAMES = frozenset({"depvar", "y"})
MOST_ITEMS = 200


@dataclass(frozen=True)
class WideForm:
    """`picks` holds each row's item as the columns' names spell it, or as its cell does if none."""

    chosen: str
    picks: pd.Series
    items: list[str]
    varying: dict[str, dict[str, str]]


def find_wide_form(sheet: Sheet) -> WideForm | None:
    """The column whose cells are the endings, or the beginnings, of other columns' names."""
    roles = sheet.roles
    if not sheet.lacks("chosen"):
        candidates = [roles["chosen"]] if "chosen" in roles else []
    else:
        candidates = sheet.free() + [roles[role] for role in ("item", "label") if role in roles]
    parts = {name_key(part) for name in sheet.free() for cut in _splits(name) for part in cut}
    # Small numbers are in many columns, and prove nothing without a name that says 'choice'.
    candidates = [
        name
        for name in candidates
        if "chosen" in roles
        or name_key(name) in CHOICE_NAMES
        or (not mostly_numbers(sheet.body[name]) and _may_name(sheet.body[name], parts))
    ]
    forms = [form for name in candidates if (form := _form_of(sheet, name))]
    if len(forms) > 1:
        names = some(form.chosen for form in forms)
        raise sheet.table.error(f"the choice could be in any of: {names}. Give --chosen-column.")
    return forms[0] if forms else None


def by_choice(sheet: Sheet, form: WideForm, messages: ReadingMessages) -> Iterator[Record]:
    kept = {role: name for role, name in sheet.roles.items() if role in ("annotator", "simulated")}
    sheet.roles = kept | {"chosen": form.chosen}
    person = find_name(sheet.free(), "id")
    if person and sheet.lacks("annotator") and not sheet.body[person].is_unique:
        sheet.roles["annotator"] = person
    flags = [stem for stem in form.varying if name_key(stem) in AVAILABILITY_NAMES]
    sheet.varying = {stem: own for stem, own in form.varying.items() if stem not in flags}
    is_offered = _offered(sheet, form.items, [form.varying[stem] for stem in flags], messages)
    messages.notes.append(f"The items were read from the columns' names: {some(form.items, 20)}.")
    if never := [item for item in form.items if not (form.picks == item).any()]:
        messages.warnings.append(
            f"Nobody chose {some(map(repr, never))}, which the columns' names give as an item. "
            "If it is none, rename those columns."
        )
    items = np.array(form.items, dtype=object)
    rows = zip(sheet.body.index, is_offered, form.picks, sheet.ids("annotator"), strict=True)
    for row, offered, pick, annotator in rows:
        shown = tuple(items[offered])
        answer = Answer(shown, (pick,) if pick else (), annotator=annotator, row=row)
        yield Record(answer, [row] * len(shown))


def _may_name(cells: pd.Series, parts: set[str]) -> bool:
    """A quick test, since a survey may have hundreds of columns to try."""
    keys = {name_key(cell) for cell in cells.head(MOST_ITEMS).unique()}
    return bool(parts & (keys | {re.sub(r"^\D+", "", key) for key in keys}))


def _form_of(sheet: Sheet, chosen: str) -> WideForm | None:
    if sheet.body[chosen].nunique() > MOST_ITEMS:
        return None
    codes = sheet.codes(chosen)
    others = [name for name in sheet.free() if name != chosen]
    # 'choice2' goes with price2.
    numbered = codes.str.extract(r"^\D+(\d+)$")[0].fillna(codes)
    for picks in (codes, numbered):
        for is_ending in (True, False):
            varying = _varying(others, {name_key(pick) for pick in set(picks)}, is_ending)
            items = {name_key(item): item for own in varying.values() for item in own}
            spelt = picks.map({pick: items.get(name_key(pick), pick) for pick in set(picks)})
            if len(items) > 1 and spelt[spelt != ""].isin(items.values()).mean() > 0.5:
                varying = {
                    stem: {items[name_key(item)]: name for item, name in own.items()}
                    for stem, own in varying.items()
                }
                return WideForm(chosen, spelt, list(items.values()), varying)
    return None


def _varying(columns: list[str], picked: set[str], is_ending: bool) -> dict[str, dict[str, str]]:
    """For each attribute, its column for each item. Items that nobody picked are found too."""
    by_stem: dict[str, dict[str, str]] = defaultdict(dict)
    for name in columns:
        splits = [(a, b) if is_ending else (b, a) for a, b in _splits(name)]
        # A column that names a picked item belongs to no other, and the longest such name wins.
        exact = sorted((s for s in splits if name_key(s[1]) in picked), key=lambda s: -len(s[1]))
        for stem, item in exact[:1] or splits:
            by_stem[stem][item_of(item)] = name
    counts = {stem: len(picked & set(map(name_key, own))) for stem, own in by_stem.items()}
    least = min(2, len(picked - {""}))
    shared = [stem for stem, own in by_stem.items() if counts[stem] >= least > 0 and len(own) > 1]
    uses = Counter(item for stem in shared for item in by_stem[stem])
    items = [item for item in uses if name_key(item) in picked or 2 * uses[item] > len(shared)]
    return {
        stem: {item: name for item, name in by_stem[stem].items() if item in items}
        for stem in shared
    }


def _splits(name: str) -> list[tuple[str, str]]:
    """The ways to cut a name in two: at a mark, before its final number, or before a capital."""
    cuts = re.finditer(r"[\W_]+|(?<=[^\W\d_])(?=\d+$)|(?<=[a-z])(?=[A-Z])", name)
    parts = ((name[: cut.start()], name[cut.end() :].rstrip(")]")) for cut in cuts)
    return [(start, end) for start, end in parts if start and end]


def _offered(
    sheet: Sheet, items: list[str], flags: list[dict[str, str]], messages: ReadingMessages
) -> np.ndarray:
    """Rows × items. An item is absent where its flag says so, or all its attributes are empty."""
    offered = pd.DataFrame(True, index=sheet.body.index, columns=items)
    for item in items:
        own_flags = [own[item] for own in flags if item in own]
        for name in own_flags:
            marks = sheet.codes(name).map(MARKS)
            problem = f"under '{name}' should be 1 or 0."
            sheet.table.refuse(~marks.isin([0, 1]), problem, sheet.body[name])
            offered[item] &= marks == 1
        sheet.used += own_flags
        cells = [sheet.codes(own[item]) != "" for own in sheet.varying.values() if item in own]
        if cells and not own_flags:
            offered[item] = pd.concat(cells, axis=1).any(axis=1)
    if count := int((~offered).any(axis=1).sum()):
        reason = "is marked as unavailable" if flags else "has only empty attributes"
        messages.notes.append(
            f"In {counted(count, 'row')}, an item that {reason} was read as not offered."
        )
    return offered.to_numpy()
