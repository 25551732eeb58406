"""Accounting for the columns that were given no role, and pointing out those that need one."""

import re
from dataclasses import replace

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..text import (
    blank_missing,
    find_name,
    map_distinct,
    mostly_numbers,
    name_key,
    normalise_word,
    to_numbers,
)
from .clock import is_clock
from .columns import are_flags, is_off, names_of, starts_again
from .options import ReadOptions
from .responses import Responses
from .rivals import AMONG_RESPONSES, Rival, UnclearReadingError, flags, quoted

# These judgements need only the start of a large file.
SAMPLE_ROWS = 20_000
TIME_WORDS = re.compile(
    r"time|onset|latenc|second|elapsed|^i?rts?(?![a-z])|[\W_](?:i?rts?|ms|sec)\b"
)
PARTS_OF_A_LIST = re.compile(r"clust|patch|subcat|half|quart|(?<![a-z])bin")
SITES = re.compile(r"site|cent(re|er)|clinic|country|culture|school|village")
DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d\d"
# Blocks with these labels hold what people were shown, or their practice, and not their lists.
NOT_RESPONSES = frozenset({"study", "encoding", "presentation", "presented", "practice"})


def check_unused(responses: Responses, options: ReadOptions, messages: ReadingMessages) -> None:
    cells, other = responses.cells.head(SAMPLE_ROWS), responses.other.head(SAMPLE_ROWS)
    if "is_unwanted" in cells:
        cells, other = cells[~cells["is_unwanted"]], other[~cells["is_unwanted"]]
    source, responses = responses.source, replace(responses, cells=cells, other=other)
    labels = {name: other[name] for name in responses.list_columns}
    if "category" in responses.columns:
        labels[responses.columns["category"]] = cells["category"]
    for name, values in labels.items():
        _refuse_study_phase(source, name, values, cells["subject"], options, is_label=True)
    if not (names := responses.unused_columns):
        return
    lists = cells.groupby(responses.list_keys(), sort=False).ngroup()
    words, is_long = map_distinct(cells["item"], normalise_word), responses.layout == "long"
    wanted = {x for x in ("position", "time") if getattr(options, f"{x}_column") is None} - {*cells}
    is_later = {name: not is_long and mostly_numbers(other[name]) for name in names}
    for name in sorted(names, key=is_later.__getitem__):
        values = map_distinct(blank_missing(other[name]), normalise_word)
        if (not is_long or name.startswith("column ")) and _are_more_words(values, words):
            messages.warnings.append(
                f"Column '{name}' {AMONG_RESPONSES}. If it is part of the lists, name all their "
                "columns with --item-column."
            )
        elif values.mask(values == "").groupby(lists).nunique().max() < 2:
            continue
        elif _is_in_blocks(labels_of_rows := filled_down(values, lists), lists):
            if not is_off(*options.list_column):
                _refuse_study_phase(source, name, labels_of_rows, lists, options, is_label=False)
                _of_blocks(responses, name, labels_of_rows, lists, messages)
        elif not is_long:
            continue
        elif "position" in wanted and _counts_again(values, lists):
            messages.warnings.append(
                f"Column '{name}' counts the responses, and starts again inside a list. If a new "
                f"list begins there, give --position-column {quoted(name)}."
            )
        elif "time" in wanted and is_clock(other[name]):
            messages.warnings.append(
                f"Column '{name}' holds clock times, and was not read. To use it, add a column "
                f"'start' that says when each list began, and give --time-column {quoted(name)}."
            )
        elif "time" in wanted and _is_time(name, values, lists):
            messages.warnings.append(
                f"Column '{name}' looks like response times, and was not read. To use it, give "
                f"--time-column {quoted(name)}. If it is not, give --time-column none."
            )
        elif options.item_column is None and (kind := _kind_of_words(name, values, words)):
            messages.warnings.append(
                f"Column '{name}' looks like {kind}, and was not read: the responses came from "
                f"'{responses.columns['item']}'. Choose with --item-column."
            )


def _are_more_words(values: pd.Series, words: pd.Series) -> bool:
    own = pd.Series(values[values.str.contains(r"[^\W\d_]{2}")].unique())
    return bool(len(own) and own.isin(words).mean() >= 0.5)


def filled_down(values: pd.Series, people: pd.Series) -> pd.Series:
    """A label may stand only on the first row of each person, or of each of their blocks."""
    is_blank, is_first = values == "", people != people.shift()
    if is_blank.mean() < 0.3 or is_blank[is_first].mean() > 0.3:
        return values
    return values.mask(is_blank).groupby(is_first.cumsum()).ffill().fillna("")


def is_coding(values: pd.Series, words: pd.Series) -> bool:
    """Whether it gives each word one label, which other words share."""
    return values.nunique() < words.nunique() and _follows_from(values, words)


def _follows_from(values: pd.Series, words: pd.Series) -> bool:
    """Whether a word has the same value each time, which only words said twice can show."""
    return bool(words.duplicated().any() and (values.groupby(words).nunique() == 1).mean() > 0.95)


def _is_in_blocks(values: pd.Series, lists: pd.Series) -> bool:
    """Whether, in the lists where it changes, each label takes one run of rows."""
    runs = (values != values.groupby(lists).shift()).groupby(lists).sum()
    distinct, rows = values.groupby(lists).nunique(), lists.value_counts().sort_index()
    is_split = (runs == distinct) & (rows >= 2 * runs) & (values != "").groupby(lists).all()
    is_shared = values.nunique() <= 2 * distinct.max() or values.str.match(DATE).mean() > 0.9
    return bool(is_split[runs > 1].mean() > 0.7 and (runs > 1).mean() > 0.1 and is_shared)


def _refuse_study_phase(
    source: str,
    name: str,
    values: pd.Series,
    people: pd.Series,
    options: ReadOptions,
    *,
    is_label: bool,
) -> None:
    """Among a person's visits or categories, 'study' is suspect only beside 'recall'."""
    values = map_distinct(values, normalise_word)
    labels = list(values.unique())
    suspect = NOT_RESPONSES if "recall" in labels or not is_label else {"practice"}
    kept = [label for label in labels if label not in suspect]
    if (
        kept != labels
        and values.groupby(people).nunique().max() > 1
        and not find_name(options.where or (), name)
    ):
        raise UnclearReadingError(
            f"{source}: column '{name}' splits each person's rows into blocks ({some(labels, 4)}), "
            "and some may not be responses.",
            [{"where": {name: ",".join(own)}} for own in (kept or labels[-1:], labels)],
            "Keep the ones that are with --where.",
        )


def _of_blocks(
    responses: Responses, name: str, values: pd.Series, lists: pd.Series, messages: ReadingMessages
) -> None:
    """A column that parts each person's rows is asked about if the words show that it matters."""
    cells, roles, is_long = responses.cells, responses.columns, responses.layout == "long"
    restarts = {
        r: starts_again(cells[r], values, lists)
        for r in ("position", "time")
        if r in cells and is_long
    }
    goes_on = any(
        to_numbers(cells[r]).groupby(lists).diff().dropna().ge(0).mean() > 0.99 for r in restarts
    )
    if PARTS_OF_A_LIST.search(name.lower()) and restarts != {"time": True}:
        return
    category, people = {"category_column": name}, {"subject_column": f"{name},{roles['subject']}"}
    visit, as_is = ({"list_column": ",".join([*responses.list_columns, x])} for x in (name, "none"))
    if "category" in roles and "group" not in roles and cells["category"].nunique() > 1:
        # A 'category' that never changes within a person may be their diagnosis.
        is_fixed = cells.groupby("subject")["category"].nunique().max() == 1
        category |= {"group_column": roles["category"]} if is_fixed else {}
    words = map_distinct(cells["item"], normalise_word)
    said = pd.DataFrame({"list": lists, "label": values, "word": words})
    counts = values.groupby(lists).transform("nunique")
    # People with one visit all have the first, but people at one site are at any of them.
    is_between = values[counts == 1].nunique() > 1 and (counts > 1).mean() < 0.5
    repeats_across = (said.duplicated(["list", "word"]) & ~said.duplicated()).mean()
    rivals: list[Rival] = []
    if SITES.search(name.lower()) or (is_between and restarts.get("position")):
        rivals = [people, visit, category, as_is]
    elif _has_own_words(said) and ((counts == counts.max()).mean() > 0.7 or not is_long):
        rivals = [category, visit, as_is]
    # Positions that start again already make a new list, but a clock does not.
    elif (
        is_long and not restarts.get("position") and (restarts.get("time") or repeats_across > 0.15)
    ):
        rivals = [visit, category, people, as_is]
    found = f"'{name}' splits people's rows into blocks ({some(values.str[:30].unique(), 4)})"
    advice = (
        f"Give {flags(category)} if those are categories, {flags(visit)} if they are visits, or "
        f"{flags(as_is)} if it does not matter."
    )
    if rivals and not goes_on:
        raise UnclearReadingError(f"{responses.source}: column {found}.", rivals, advice)
    is_label = not mostly_numbers(values) and lists.nunique() > 1
    if (is_long and not goes_on) or is_label:
        messages.warnings.append(f"Column {found}, and was not read. {advice}")


def _has_own_words(said: pd.DataFrame) -> bool:
    """Whether two people who said a word nearly always did so under one label, as by no chance."""
    said = said[said["word"] != ""].drop_duplicates()
    every, same = (
        (n * (n - 1)).sum() for n in (said.value_counts(x) for x in (["word"], ["word", "label"]))
    )
    chance = (said["label"].value_counts(normalize=True) ** 2).sum()
    return bool(every >= 6 and same / every > chance + 0.7 * (1 - chance))


def _counts_again(values: pd.Series, lists: pd.Series) -> bool:
    numbers = to_numbers(values)
    steps = numbers.groupby(lists).diff().dropna()
    is_restart = (steps < 0) & (numbers[steps.index] <= 1)
    # A word's place within its cluster starts again far more often.
    return bool(
        is_restart.any()
        and (is_restart | (steps == 1)).all()
        and is_restart.mean() < 0.3
        and not PARTS_OF_A_LIST.search(str(values.name).lower())
    )


def _is_time(name: str, values: pd.Series, lists: pd.Series) -> bool:
    has_colons = values.str.fullmatch(r"[\d:.,]*\d:\d[\d:.,]*").mean() > 0.5
    if not (has_colons or mostly_numbers(values)):
        return False
    steps = to_numbers(values).groupby(lists).diff().dropna()
    rises = len(steps) > 2 and (steps >= 0).mean() > 0.95 and steps.median() > 1
    return bool(has_colons or rises or TIME_WORDS.search(name.lower()))


def _kind_of_words(name: str, values: pd.Series, words: pd.Series) -> str | None:
    is_given = values != ""
    is_code = values[is_given].str.contains(r"\d").mean() > 0.5
    if is_code or are_flags(values) or name_key(name) in names_of("item"):
        return None
    is_named = re.search("corr|clean|check|spell|fix|edit|lemma", name.lower())
    if (values == words)[is_given].mean() > 0.5 or (is_named and values.nunique() > 3):
        return "corrected responses" if (values != words)[is_given].any() else None
    is_varied = values.nunique() > max(3, words.nunique() / 2) and is_given.mean() > 0.3
    is_derived = (values == words.shift()).mean() > 0.5 or (values == words.shift(-1)).mean() > 0.5
    is_derived |= _follows_from(values, words)
    return "more responses" if is_varied and not is_derived else None
