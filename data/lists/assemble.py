"""From rows of responses to ordered lists."""

import re
from dataclasses import dataclass
from itertools import combinations

import pandas as pd
from rapidfuzz.distance import OSA

from .. import limits
from ..errors import SwirlError, counted, first_marked, some
from ..log import ReadingMessages
from ..text import (
    ERROR_VALUES,
    blank_missing,
    find_name,
    map_distinct,
    mostly_numbers,
    normalise_word,
    tidy,
    to_numbers,
    unify,
)
from .options import ReadOptions
from .responses import Responses
from .wide import PADDING, padding_warning


@dataclass
class Draft:
    """Lists on their way to a `Lists`.

    `table` and `variables` have a row for each list, indexed by its number. `said` has a row for
    each response, in order: list, item, row, is_copy and perhaps time and switch.
    """

    table: pd.DataFrame
    variables: pd.DataFrame
    said: pd.DataFrame

    def keep(self, lists: pd.Index) -> None:
        self.table, self.variables = self.table.loc[lists], self.variables.loc[lists]
        self.said = self.said[self.said["list"].isin(lists)]


def assemble(responses: Responses, options: ReadOptions, messages: ReadingMessages) -> Draft:
    source = responses.source
    limits.check(source, len(responses.cells), limits.RESPONSES, "responses")
    cells, other = responses.cells.copy(), responses.other.copy()
    cells["subject"] = _subjects(cells["subject"], messages)
    for role in ("group", "category"):
        cells[role] = label(cells[role], options) if role in cells else ""
        cells[role] = without_slips(cells[role], role, messages)
    cells["category"] = map_distinct(cells["category"], str.lower)
    for name in other.columns:
        other[name] = _without_codes(other[name], options)
    for name in responses.list_columns:
        other[name] = label(other[name], options)
    if (unnamed := cells["category"] == "").any() and not unnamed.all():
        raise SwirlError(
            f"{source}, row {cells['row'][first_marked(unnamed)]}: the category is empty, "
            "though other rows have one. Fill it in."
        )

    sitting = [cells["subject"], cells["group"], *(other[name] for name in responses.list_columns)]
    sitting += [cells["record"]] if "record" in cells else []
    cells["sitting"] = cells.groupby(sitting, sort=False).ngroup()
    cells["list"] = cells.groupby(["sitting", "category"], sort=False).ngroup()
    if "position" in cells:
        cells["position"] = _positions(source, cells, responses.columns["position"])
    if responses.layout == "long":
        _warn_of_mixed_categories(cells, bool(responses.list_columns), messages)
    cells["is_copy"] = _copied_rows(cells, options, messages)
    if "position" in cells:
        cells = _in_order(cells, messages)
    else:
        _warn_of_scattered_rows(cells, messages)
        cells = cells.sort_values("list", kind="stable")

    table = cells.groupby("list")[["subject", "group", "category"]].first()
    variables = _constant_columns(other, cells["list"]).reindex(table.index)
    table["trial"] = ""
    for name in responses.list_columns:
        table["trial"] = (table["trial"] + " " + variables[name]).str.strip()
    said = cells.filter(
        ["list", "item", "row", "is_copy", "time", "switch", "is_unwanted", "pause", "is_label"]
    )
    blank = map_distinct(said["item"], tidy) == ""
    if responses.layout == "long" and options.missing is None:
        padding = _padding(said[~blank], messages).reindex(said.index, fill_value=False)
        said, blank = said[~padding], blank[~padding]
    if gaps := int((blank & said["list"].isin(said["list"][~blank])).sum()):
        messages.notes.append(f"Skipped {counted(gaps, 'row')} with no response.")
    return Draft(table, variables, said[~blank].reset_index(drop=True))


def label(values: pd.Series, options: ReadOptions) -> pd.Series:
    """Names of groups or visits in one spelling each, and empty where missing."""
    return unify(blank_missing(_without_codes(values.astype(str), options)))


def _without_codes(values: pd.Series, options: ReadOptions) -> pd.Series:
    """Empty where a cell is one of the user's codes for 'no value'. 999.0 is 999."""
    own = (code for column, code in options.column_codes if find_name([str(values.name)], column))
    if (codes := pd.Series([*(options.missing or ()), *own])).empty:
        return values
    is_code = map_distinct(values.astype(str), normalise_word).isin(codes.map(normalise_word))
    return values.mask(is_code | to_numbers(values).isin(to_numbers(codes).dropna()), "")


def without_slips(labels: pd.Series, role: str, messages: ReadingMessages) -> pd.Series:
    """'control.' is 'control'. Names that are merely alike may be meant, as 'PD+' and 'PD-' are."""
    merged = unify(labels, lambda name: normalise_word(name).rstrip(".,;:") or name)
    if (changed := merged != labels).any():
        pairs = dict(zip(labels[changed], merged[changed], strict=True))
        read = some(f"'{old}' as '{new}'" for old, new in pairs.items())
        messages.warnings.append(f"Stray punctuation in a {role}'s name was ignored: {read}.")
    names = {
        name: re.sub(r"[^\w+<>=-]|s$", "", normalise_word(name))
        for name in merged.unique()[:200]
        if name
    }
    for (a, first), (b, second) in combinations(names.items(), 2):
        is_slip = (
            min(len(first), len(second)) > 5
            and (first + second).isalpha()
            and first[0] == second[0]
            and first[-1] == second[-1]
        )
        if (first == second != "") or (is_slip and OSA.distance(first, second) == 1):
            messages.warnings.append(
                f"'{a}' and '{b}' were kept apart as names of a {role}. If they are one, mend it."
            )
    return merged


def _padding(said: pd.DataFrame, messages: ReadingMessages) -> pd.Series:
    """Rows of a code such as NA that only fills up the ends of lists, as in a table made long."""
    words = map_distinct(said["item"], normalise_word)
    is_code = words.isin(PADDING - ERROR_VALUES)
    if not is_code.any() or mostly_numbers(words[~is_code]):
        return is_code & False
    by_list = is_code.groupby(said["list"])
    is_square = by_list.size().nunique() == 1 and is_code.sum() > 1
    if (by_list.cummax() != is_code).any() or not (is_square or by_list.sum().max() > 1):
        return is_code & False
    messages.warnings.append(padding_warning(set(words[is_code]), int(is_code.sum())))
    return is_code


def id_key(subject: str) -> str:
    return " ".join(subject.casefold().strip("'\"‘’“”`").split()) or subject


def _subjects(ids: pd.Series, messages: ReadingMessages) -> pd.Series:
    unified = unify(ids, id_key)
    if (changed := unified != ids).any():
        pairs = sorted(set(zip(ids[changed], unified[changed], strict=True)))
        messages.warnings.append(
            "Ids that differ only in case, spaces or quotation marks were read as one person: "
            f"{some(f'{old} as {new}' for old, new in pairs)}."
        )
    return unified


def _positions(source: str, cells: pd.DataFrame, column: str) -> pd.Series:
    positions = to_numbers(cells["position"])
    if (bad := positions.isna() & (cells["item"] != "")).any():
        row = cells.loc[first_marked(bad)]
        raise SwirlError(
            f"{source}, row {row['row']}: the position '{row['position']}' in column '{column}' "
            "is not a number. Mend it, or choose another --position-column."
        )
    return positions


def _first_at(cells: pd.DataFrame, rows: pd.Series) -> str:
    who = some(cells["subject"][rows].unique())
    return f"subject {who}; first at row {cells['row'][first_marked(rows)]}"


def _warn_of_mixed_categories(
    cells: pd.DataFrame, numbered: bool, messages: ReadingMessages
) -> None:
    """Find what looks like one list whose rows name two categories."""
    mixed = cells.groupby("sitting")["category"].transform("nunique") > 1
    if not mixed.any():
        return
    if "position" in cells:
        mixed &= cells.groupby("list")["position"].transform("min") > max(
            1, cells["position"].min()
        )
    else:
        switch = (cells["sitting"] == cells["sitting"].shift()) & (cells["list"].diff() != 0)
        # Where most sittings have several categories, as with F, A and S at each visit, that is
        # the design.
        sittings = mixed.groupby(cells["sitting"]).first()
        is_design = not numbered or sittings.sum() > max(1, len(sittings) / 2)
        mixed &= switch & cells["list"].duplicated() if is_design else switch
    if mixed.any():
        messages.warnings.append(
            f"A list has two categories ({_first_at(cells, mixed)}). Each category was read as a "
            "list of its own. If that is a typing slip, mend the category. If the column labels "
            "each word's cluster, give --category-column none."
        )


def _copied_rows(cells: pd.DataFrame, options: ReadOptions, messages: ReadingMessages) -> pd.Series:
    """Rows that repeat an earlier one down to its position or time, as no perseveration does."""
    marks = [name for name in ("position", "time") if name in cells]
    if not marks:
        return pd.Series(False, index=cells.index)
    keys = cells[["list", *marks]].assign(item=map_distinct(cells["item"], normalise_word))
    copies = keys.duplicated() & (keys["item"] != "") & (keys[marks] != "").all(axis=1)
    if "position" in cells:
        # Two lists in a row may well both start with 'dog'.
        restarts = _run_numbers(cells)
        runs = keys.assign(run=restarts)
        own = copies.groupby([cells["list"], restarts]).transform("all")
        copies &= own | runs.duplicated() | restarts.isna()
    if copies.any() and not options.drop_duplicates:
        who = some(cells["subject"][copies].unique())
        messages.warnings.append(
            f"{counted(int(copies.sum()), 'row')} duplicated (subject {who}; row "
            f"{some(cells['row'][copies])}). They were kept, and may count as repeats: delete "
            "them, or give --drop-duplicates."
        )
    return copies


def _run_numbers(cells: pd.DataFrame) -> pd.Series:
    """How often a list's positions have restarted by each row; NaN where rows are shuffled."""
    by_list = cells.groupby("list")["position"]
    falls = by_list.diff() < 0
    restarts = falls & (cells["position"] == by_list.transform("min"))
    in_order = (falls == restarts).groupby(cells["list"]).transform("all")
    # A single fall back to the first position is also what a shuffled list can look like.
    reused = cells.duplicated(["list", "position"]).groupby(cells["list"]).transform("any")
    runs = restarts.groupby(cells["list"]).cumsum()
    return runs.where(in_order & reused)


def _in_order(cells: pd.DataFrame, messages: ReadingMessages) -> pd.DataFrame:
    runs = _run_numbers(cells).fillna(0)
    if (restarted := (runs > 0) & ~cells["is_copy"]).any():
        messages.warnings.append(
            f"Positions restart within one list ({_first_at(cells, restarted)}). Each restart was "
            "read as a new list of the same person. Add a list or visit column, or name it with "
            "--list-column."
        )
    cells = cells.assign(list=cells.groupby([cells["list"], runs]).ngroup())
    tied = cells.duplicated(["list", "position"]) & ~cells["is_copy"] & cells["position"].notna()
    if tied.any():
        messages.warnings.append(
            f"Different responses share a position ({_first_at(cells, tied)}), and were kept in "
            "the file's order. If they are from different lists, name the column that tells them "
            "apart with --list-column."
        )
    return cells.sort_values(["list", "position"], kind="stable")


def _warn_of_scattered_rows(cells: pd.DataFrame, messages: ReadingMessages) -> None:
    resumed = (cells["list"].diff() != 0) & cells["list"].duplicated()
    if resumed.any():
        messages.warnings.append(
            f"The rows of one list are not together ({_first_at(cells, resumed)}), and were joined "
            "in the file's order. If they are separate lists, add a list column; if the file was "
            "sorted, add a position column."
        )


def _constant_columns(other: pd.DataFrame, lists: pd.Series) -> pd.DataFrame:
    """The columns with at most one value in each list, which can therefore be predictors."""
    if other.shape[1] == 0:
        return pd.DataFrame()
    by_list = other.mask(other == "").groupby(lists)
    constant = by_list.nunique().max() <= 1
    return by_list.first().loc[:, constant].fillna("").astype(str)
