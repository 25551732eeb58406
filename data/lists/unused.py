"""Accounting for the columns that were given no role, and pointing out those that need one."""

import re

import pandas as pd

from ..errors import SwirlError, some
from ..log import ReadingMessages
from ..text import blank_missing, map_distinct, mostly_numbers, name_key, normalise_word, to_numbers
from .columns import are_flags, is_off, names_of, starts_again
from .options import ReadOptions
from .responses import Responses

# These judgements need only the start of a large file.
SAMPLE_ROWS = 20_000
TIME_WORDS = re.compile(
    r"time|onset|latenc|second|elapsed|^i?rts?(?![a-z])|[\W_](?:i?rts?|ms|sec)\b"
)
PARTS_OF_A_LIST = re.compile(r"clust|patch|subcat|half|quart|(?<![a-z])bin")
DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d\d"
# Blocks with these labels hold what people were shown, or their practice, and not their lists.
NOT_RESPONSES = frozenset({"study", "encoding", "presentation", "presented", "practice"})


def unused_columns(responses: Responses) -> list[str]:
    return [name for name in responses.other.columns if name not in responses.list_columns]


def note_unused(names: list[str], variables: pd.DataFrame, messages: ReadingMessages) -> None:
    if varying := [name for name in names if name not in variables]:
        messages.notes.append(f"Not read: {some(map(repr, varying), 30)}.")
    if constant := [name for name in names if name in variables]:
        messages.notes.append(
            f"Available as covariates, and otherwise not used: {some(map(repr, constant), 30)}."
        )


def check_unused(
    source: str, responses: Responses, options: ReadOptions, messages: ReadingMessages
) -> None:
    """In the long layout, where a column can change within a list."""
    if responses.layout != "long":
        return
    cells, other = responses.cells.head(SAMPLE_ROWS), responses.other.head(SAMPLE_ROWS)
    if "is_unwanted" in cells:
        cells, other = cells[~cells["is_unwanted"]], other[~cells["is_unwanted"]]
    for name in responses.list_columns:
        if "recall" in (labels := list(map_distinct(other[name], normalise_word).unique())):
            _refuse_study_phase(source, name, labels)
    if not (names := unused_columns(responses)):
        return
    keys = [cells[role] for role in ("subject", "group", "category") if role in cells]
    keys += [other[name] for name in responses.list_columns]
    lists = cells.groupby([map_distinct(key, normalise_word) for key in keys], sort=False).ngroup()
    words = map_distinct(cells["item"], normalise_word)
    for name in names:
        values = map_distinct(blank_missing(other[name]), normalise_word)
        if values.mask(values == "").groupby(lists).nunique().max() < 2:
            continue
        if _is_in_blocks(labels_of_rows := filled_down(values, lists), lists):
            if not is_off(*options.list_column):
                _of_blocks(source, name, labels_of_rows, cells, lists, messages)
        elif (
            options.position_column is None
            and "position" not in cells
            and _counts_again(values, lists)
        ):
            messages.warnings.append(
                f"Column '{name}' counts the responses, and starts again inside a list. If a new "
                f"list begins there, give --position-column {quoted(name)}."
            )
        elif options.time_column is None and "time" not in cells and _is_time(name, values, lists):
            messages.warnings.append(
                f"Column '{name}' looks like response times, and was not read. To use it, give "
                f"--time-column {quoted(name)}. If it is not, give --time-column none."
            )
        elif options.item_column is None and (kind := _kind_of_words(name, values, words)):
            messages.warnings.append(
                f"Column '{name}' looks like {kind}, and was not read: the responses came from "
                f"'{responses.columns['item']}'. Choose with --item-column."
            )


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


def quoted(text: str) -> str:
    """As it must be typed in a command."""
    return text if re.fullmatch(r"[\w,=.-]+", text) else f'"{text}"'


def _is_in_blocks(values: pd.Series, lists: pd.Series) -> bool:
    """Whether, in the lists where it changes, each label takes one run of rows."""
    runs = (values != values.groupby(lists).shift()).groupby(lists).sum()
    distinct, rows = values.groupby(lists).nunique(), lists.value_counts().sort_index()
    is_split = (runs == distinct) & (rows >= 2 * runs) & (values != "").groupby(lists).all()
    is_shared = values.nunique() <= 2 * distinct.max() or values.str.match(DATE).mean() > 0.9
    return bool(is_split[runs > 1].mean() > 0.7 and (runs > 1).mean() > 0.1 and is_shared)


def _refuse_study_phase(source: str, name: str, labels: list[str]) -> None:
    if (kept := [label for label in labels if label not in NOT_RESPONSES]) != labels:
        raise SwirlError(
            f"{source}: column '{name}' splits each person's rows into blocks ({some(labels, 4)}), "
            "and not all of those are responses. Keep the ones that are, as with "
            f"--where {quoted(f'{name}={",".join(kept or labels[-1:])}')}."
        )


def _of_blocks(
    source: str,
    name: str,
    values: pd.Series,
    cells: pd.DataFrame,
    lists: pd.Series,
    messages: ReadingMessages,
) -> None:
    _refuse_study_phase(source, name, labels := list(values.unique()))
    found = f"'{name}' splits people's rows into blocks ({some(labels, 4)})"
    advice = (
        f"Give --category-column {quoted(name)} if those are categories, --list-column "
        f"{quoted(name)} if they are visits, or --list-column none if they are parts of one list."
    )
    restarts = {
        r: starts_again(cells[r], values, lists) for r in ("position", "time") if r in cells
    }
    # Positions that start again already make a new list, but a clock does not.
    if restarts == {"time": True}:
        raise SwirlError(f"{source}: column {found}, and the clock starts again in each. {advice}")
    goes_on = any(
        to_numbers(cells[r]).groupby(lists).diff().dropna().ge(0).mean() > 0.99 for r in restarts
    )
    if not PARTS_OF_A_LIST.search(name.lower()) and not (goes_on and mostly_numbers(values)):
        messages.warnings.append(f"Column {found}, and was not read. {advice}")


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
    is_clock = values.str.fullmatch(r"[\d:.,]*\d:\d[\d:.,]*").mean() > 0.5
    if not (is_clock or mostly_numbers(values)):
        return False
    steps = to_numbers(values).groupby(lists).diff().dropna()
    rises = len(steps) > 2 and (steps >= 0).mean() > 0.95 and steps.median() > 1
    return bool(is_clock or rises or TIME_WORDS.search(name.lower()))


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
