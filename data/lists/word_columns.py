"""Which of a table's columns hold the responses."""

import re

import pandas as pd

from ..errors import some
from ..text import blank_missing, map_distinct, name_key, normalise_word, numbered_families
from .cells import holds_lists
from .columns import ListSheet, has_words, names_of
from .rivals import Rival, UnclearReadingError
from .unused import SAMPLE_ROWS, is_coding


def cell_columns(sheet: ListSheet, *, forced: bool) -> list[str]:
    """The columns whose cells each hold a whole list."""
    body, item = sheet.body, sheet.roles.get("item")
    candidates = [item] if item else sheet.items or sheet.free()
    worded = [name for name in candidates if has_words(body[name])]
    holding = [name for name in worded if holds_lists(body[name])]
    return holding or (worded if forced and len(worded) == 1 else _spaced(body, worded) * forced)


def _spaced(body: pd.DataFrame, names: list[str]) -> list[str]:
    """The columns whose cells mostly have several words, unlike a group or a place of birth."""
    return [name for name in names if body[name].head(200).str.count(r"\w\W+(?=\w)").median() >= 2]


def unnamed_at_the_end(sheet: ListSheet) -> list[str]:
    """Unnamed columns of words, with the one before them if that holds the first word."""
    body, names = sheet.body, list(sheet.body.columns)
    start = len(names)
    while start > 0 and names[start - 1].startswith("column "):
        start -= 1
    if start in (0, len(names)) or sheet.items or not has_words(body[names[start]]):
        return []
    heading, unnamed = names[start - 1], names[start:]
    if set(unnamed) - set(sheet.free()):
        return []
    if heading not in (*sheet.free(), sheet.roles.get("item")) or not has_words(body[heading]):
        return unnamed if unnamed[1:] else []
    is_filled = body[[heading, unnamed[0]]] != ""
    if numbered_families([heading]):
        return (
            [heading, *unnamed] if (is_filled[heading] >= is_filled[unnamed[0]]).all() else unnamed
        )
    if is_filled[unnamed[0]].mean() < 0.5:
        return []
    firsts, later = (
        body[heading][is_filled[heading]].map(normalise_word),
        body[unnamed].head(2000).map(normalise_word),
    )
    if (
        heading not in sheet.roles.values()
        and 2 * firsts.nunique() <= len(firsts)
        and not later.isin(set(firsts)).any(axis=None)
    ):
        problem = f"column '{heading}' may hold each list's first word, or describe the person."
        rivals = [{"item_column": f"{first}-{len(names)}"} for first in (start + 1, start)]
        raise UnclearReadingError(sheet.table.error(problem), rivals)
    return [heading, *unnamed]


def word_columns(sheet: ListSheet) -> list[str]:
    """The columns whose words change from row to row within a person, except codings of others."""
    body = sheet.body.head(SAMPLE_ROWS)
    if "subject" in sheet.roles:
        subjects = body[sheet.roles["subject"]]
    else:
        subjects = pd.Series("", index=body.index)
    same_person, varying = (subjects == subjects.shift()) | (subjects == ""), {}
    for name in sheet.free():
        values = map_distinct(blank_missing(body[name]), normalise_word)
        changes = (values != values.shift())[same_person & (values != "")]
        is_role = name_key(name) in names_of("category", "group", "subject")
        # Beside a longer list, a column ends in blanks, however few its words.
        ends_early = (
            len(changes) > 0
            and (same_person & (values == "")).any()
            and not (same_person & (values != "") & (values.shift() == "")).any()
        )
        if has_words(values) and not is_role and (ends_early or not changes.mean() < 0.5):
            varying[name] = values
    return [
        a
        for a, values in varying.items()
        if not any(is_coding(values, b) for b in varying.values())
    ]


def only_word_column(sheet: ListSheet) -> str:
    """With no usual name for it, the item is the one column whose words change row by row."""
    table, body, found = sheet.table, sheet.body, word_columns(sheet)
    if len(found) == 1:
        return found[0]
    if found:
        spaced: list[Rival] = [{"split_at": "space"}] if _spaced(body, found) else []
        full = [name for name in found if (body[name] != "").mean() > 0.3] or found
        choices = dict.fromkeys([",".join(full), ",".join(found), *full[:6]])
        raise UnclearReadingError(
            table.error(f"several columns hold words: {some(found, 20)}."),
            [*spaced, *({"item_column": name} for name in choices)],
            "Name the responses with --item-column.",
        )
    numbers = [name for name in sheet.free() if not re.search(r"\d", name)]
    if len(numbers) >= 3 and not body[sheet.roles.get("subject", numbers[0])].duplicated().any():
        cells = set(body[numbers].head(SAMPLE_ROWS).to_numpy().ravel())
        if all(map(str.isdecimal, cells - {""})):
            kind = (
                "a 0/1 matrix, which has no order, and no record"
                if cells <= {"0", "1", ""}
                else "a matrix of numbers, with no record"
            )
            raise table.error(
                f"it has a column for each word ({some(numbers, 3)}). That is {kind} of repeats. "
                "The models need each list as it was said: export the responses themselves."
            )
    raise UnclearReadingError(
        table.error(
            f"no column clearly holds the responses. Its columns are: {some(body.columns, 20)}."
        ),
        [{"item_column": name} for name in sheet.worded()],
        "Name the one that does with --item-column, or give the --layout.",
    )
