"""Best–worst grids, as Qualtrics exports them: a row for each person, a column for each item."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import ReadingMessages
from ..text import name_key
from .dataset import Answer
from .layouts import Record
from .sheet import DIRECTIONS, Sheet, code_of, item_of

# An item that was seen and not picked. −99 is Qualtrics' code for that.
UNPICKED = frozenset({"0", "-99"})
PERSON_NAMES = ("responseid", "id")
FEWEST_ITEMS = 3
DISPLAY_ORDER = re.compile(r"[_. ]DO([_. ][^_]+)?$", re.IGNORECASE)


@dataclass(frozen=True)
class SurveyGrid:
    """One question. `columns` holds each item's column, by the ending of its name."""

    name: str
    columns: dict[str, str]
    cells: pd.DataFrame
    codes: tuple[str, ...]
    is_best_worst: bool


def find_grids(sheet: Sheet) -> list[SurveyGrid]:
    """Families of columns such as Q1_1 to Q1_4, of which at least one holds best–worst answers."""
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name in sheet.free():
        parts = re.fullmatch(r"(.+)[_.]([^_.]+)|(.+) (\d+)", name)
        if parts and not DISPLAY_ORDER.search(name):
            families[parts[1] or parts[3]][parts[2] or parts[4]] = name
    grids = [_grid(sheet, name, own) for name, own in families.items() if len(own) >= FEWEST_ITEMS]
    return grids if any(grid.is_best_worst for grid in grids) else []


def by_person(
    sheet: Sheet, grids: list[SurveyGrid], best_codes: Sequence[str], messages: ReadingMessages
) -> list[Record]:
    sheet.roles = {r: name for r, name in sheet.roles.items() if r in ("annotator", "simulated")}
    keys = {name_key(name): name for name in sheet.free()}
    person = next((keys[key] for key in PERSON_NAMES if key in keys), None)
    if person and sheet.lacks("annotator"):
        sheet.roles["annotator"] = person
    asked = [grid for grid in grids if grid.is_best_worst]
    records: list[Record] = []
    meanings: dict[str, None] = {}
    unordered: list[str] = []
    for grid in asked:
        items = _items(sheet, grid)
        best, worst = _best_and_worst(sheet, grid, best_codes)
        meanings[f"{best} was read as best and {worst} as worst"] = None
        shown = _displayed(sheet, grid, items)
        if shown is None:
            shown = _undisplayed(grid)
            unordered += [] if grid.cells.isin(UNPICKED).any(axis=None) else [grid.name]
        sheet.used += grid.columns.values()
        records += _records(sheet, grid, items, shown, best, worst)
    messages.notes.append(f"In {some(grid.name for grid in asked)}: {'; '.join(meanings)}.")
    if blank := len(asked) * len(sheet.body) - len(records):
        messages.notes.append(f"Skipped {counted(blank, 'question')} with nothing shown or picked.")
    if unordered:
        messages.warnings.append(
            f"{some(unordered)} has no display order, so each person was taken to have seen all "
            "of its items. If they saw only some, export the viewing order too."
        )
    messages.warnings += _doubts(sheet, grids)
    return sorted(records, key=lambda record: record.answer.row)


def _grid(sheet: Sheet, name: str, columns: dict[str, str]) -> SurveyGrid:
    """A grid is best–worst if most people who answered it used two codes, once each."""
    cells = pd.DataFrame({ending: sheet.codes(column) for ending, column in columns.items()})
    is_picked = ~cells.isin(UNPICKED | {""})
    counts = pd.Series(cells.to_numpy()[is_picked.to_numpy()]).value_counts()
    codes = tuple(sorted(counts.index[:2]))
    picks = is_picked.sum(axis=1)
    is_pair = picks == 2
    for code in codes:
        is_pair &= (cells == code).sum(axis=1) == 1
    is_best_worst = len(codes) == 2 and 2 * is_pair.sum() >= (picks > 0).sum()
    return SurveyGrid(name, columns, cells, codes, bool(is_best_worst))


def _items(sheet: Sheet, grid: SurveyGrid) -> dict[str, str]:
    """Each column's item: what its caption adds to the question's text, or else its own ending."""
    if not sheet.captions:
        if any(ending.isdecimal() for ending in grid.columns):
            raise sheet.table.error(
                f"{some(grid.columns.values(), 4)} hold best–worst answers, but nothing names "
                f"their items. Put each item in its column's name, as {grid.name}_apple, or keep "
                "the three rows of Qualtrics' header."
            )
        return {ending: item_of(ending) for ending in grid.columns}
    captions = {ending: sheet.captions[name] for ending, name in grid.columns.items()}
    order_key = name_key(f"{grid.name} DO")
    order = [text for name, text in sheet.captions.items() if name_key(name) == order_key]
    texts = [re.sub("[–—]", "-", text) for text in (*captions.values(), *order)]
    shared = os.path.commonprefix(texts)  # noqa: RUF071 (text, not paths)
    question = re.match(r".* - |.*-|", shared, re.DOTALL)
    start = question.end() if question else 0
    items = {ending: item_of(caption[start:]) for ending, caption in captions.items()}
    is_piped = any(re.search(r"\$\{|\[field-", item) for item in items.values())
    if is_piped or len(set(items.values()) - {""}) < len(items):
        raise sheet.table.error(
            f"the captions of {grid.name} do not name its items: {some(items.values())}. "
            "Write the items there. If they differ between people, make a row for each alternative."
        )
    return items


def _best_and_worst(sheet: Sheet, grid: SurveyGrid, best_codes: Sequence[str]) -> tuple[str, str]:
    if best_codes:
        signs = [1 if code in map(code_of, best_codes) else -1 for code in grid.codes]
    else:
        signs = [_sign(code) for code in grid.codes]
    if sorted(signs) != [-1, 1]:
        first, second = (f'"{code}"' if " " in code else code for code in grid.codes)
        several = " Where questions differ in their codes, give one for each, as A,B."
        raise sheet.table.error(
            f"{grid.name} holds best–worst answers, coded {first} and {second}. Say which is "
            f"best: --best-code {first} or --best-code {second}.{several if best_codes else ''}"
        )
    return grid.codes[signs.index(1)], grid.codes[signs.index(-1)]


def _sign(code: str) -> int:
    """+1 or −1 for a code that says what it means, such as 'Least important'."""
    words = set(re.findall(r"\w+", code))
    return DIRECTIONS.get(code) or bool(words & {"best", "most"}) - bool(words & {"worst", "least"})


def _displayed(sheet: Sheet, grid: SurveyGrid, items: dict[str, str]) -> list[list[str]] | None:
    """The endings that each person saw, from Q1_DO ('3|1|4') or from Q1_DO_1 and the rest."""
    names = {re.sub("[. ]", "_", name.lower()): name for name in sheet.free()}
    stem = re.sub("[. ]", "_", grid.name.lower())
    if whole := names.get(f"{stem}_do") or names.get(f"do-q-{stem}"):
        sheet.used.append(whole)
        tokens = [[t for t in code.split("|") if t.strip()] for code in sheet.codes(whole)]
        by_ending = {code_of(ending): ending for ending in items}
        by_item = {code_of(item): ending for ending, item in items.items()}
        used = {code_of(token) for own in tokens for token in own}
        meanings = by_item | by_ending if used <= by_ending.keys() else by_ending | by_item
        for row, own in zip(sheet.body.index, tokens, strict=True):
            if strays := [token for token in own if code_of(token) not in meanings]:
                problem = f"'{strays[0]}' under '{whole}' is none of the items of {grid.name}."
                raise sheet.table.error(problem, row)
        return [[meanings[code_of(token)] for token in own] for own in tokens] if used else None
    split = {ending: names.get(f"{stem}_do_{ending.lower()}", "") for ending in items}
    if not all(split.values()):
        return None
    sheet.used += split.values()
    places = pd.DataFrame({ending: sheet.codes(name) for ending, name in split.items()})
    is_shown = ~places.isin(UNPICKED | {""})
    return [list(places.columns[own]) for own in is_shown.to_numpy()]


def _undisplayed(grid: SurveyGrid) -> list[list[str]]:
    """With no display order: the filled cells if unpicked items have a code, and otherwise all."""
    is_filled = grid.cells != ""
    if grid.cells.isin(UNPICKED).any(axis=None):
        return [list(grid.cells.columns[own]) for own in is_filled.to_numpy()]
    return [list(grid.columns) if answered else [] for answered in is_filled.any(axis=1)]


def _records(
    sheet: Sheet,
    grid: SurveyGrid,
    items: dict[str, str],
    shown: list[list[str]],
    best: str,
    worst: str,
) -> Iterator[Record]:
    is_stray = ~grid.cells.isin(UNPICKED | {"", best, worst})
    if is_stray.any(axis=None):
        row = first_marked(is_stray.any(axis=1))
        name = grid.columns[first_marked(is_stray.loc[row])]
        problem = f"'{sheet.body[name][row]}' under '{name}' should be {best}, {worst} or empty."
        raise sheet.table.error(problem, row)
    people = sheet.ids("annotator")
    if sheet.lacks("annotator"):
        people = "row " + sheet.body.index.to_series().astype(str)
    for row, cells, endings, person in zip(
        sheet.body.index, grid.cells.to_numpy(), shown, people, strict=True
    ):
        top, bottom = (
            tuple(item for item, cell in zip(items.values(), cells, strict=True) if cell == code)
            for code in (best, worst)
        )
        if endings or top or bottom:
            offered = tuple(items[ending] for ending in endings)
            fault = "several items marked as best or as worst" if top[1:] or bottom[1:] else None
            yield Record(Answer(offered, top, bottom, annotator=person, row=row), [row], fault)


def _doubts(sheet: Sheet, grids: list[SurveyGrid]) -> Iterator[str]:
    codes = {code for grid in grids if grid.is_best_worst for code in grid.codes}
    alike = [g.name for g in grids if not g.is_best_worst and g.codes and codes >= set(g.codes)]
    if alike:
        yield (
            f"{some(alike)} was not read. It has the codes of the best–worst questions, but most "
            "of its rows lack exactly one best and one worst."
        )
