"""Whether what was read as responses looks like words."""

import re
from collections import Counter

import pandas as pd

from ..errors import SwirlError, counted, first_marked, some
from ..log import ReadingMessages
from ..text import ERROR_VALUES, mostly_numbers
from .corrections import DROP
from .options import ReadOptions
from .responses import Responses
from .rivals import UnclearReadingError, quoted

# An apostrophe inside a word, or after it as in "goats' milk", is no quotation mark.
MARKED_UP = re.compile(r"""[][(){}<>"“”„«»]|^['‘]""")
# Two parts may be one name, as 'bear, polar' is.
TWO_PARTS, SEVERAL_WORDS = r"[^\W\d][,;] *[^\W\d]", r"[^\W\d][,;][^,;]+[,;] *[^\W\d]"


def check_words(
    responses: Responses, said: pd.DataFrame, options: ReadOptions, messages: ReadingMessages
) -> None:
    """Check a table's responses, once they are normalised and corrected."""
    source, items = responses.source, said["item"]
    if (is_error := items.isin(ERROR_VALUES)).any():
        first = said.loc[first_marked(is_error)]
        raise SwirlError(
            f"{source}, row {first['row']}: the response is the spreadsheet error "
            f"{first['item'].upper()}, so a word may be lost. Mend the formula. If there was no "
            f"response, give --missing {quoted(','.join(items[is_error].unique()).upper())}."
        )
    is_few = items.groupby(said["list"]).transform("size") <= (1 if options.layout == "long" else 3)
    if (mark := _mark_between_words(items)) and is_few.mean() >= 0.7:
        raise UnclearReadingError(
            f"{source}: each list is only a few long responses, as '{items.iloc[0][:60]}'.",
            [{"split_at": mark}, {"layout": "long"}],
            f"To split each into words, give --split-at {quoted(mark)}.",
        )
    if mark and options.layout is None and items.head(200).str.count(r"\W+").median() >= 4:
        messages.warnings.append(
            f"Most responses are long, such as '{items.iloc[0][:60]}'. If each is a whole list, "
            f"give --split-at {quoted(mark)}."
        )
    else:
        _check_commas(responses, said, options, messages)
    first = items.groupby(said["list"]).first()
    if len(first) == len(items) > 3:
        messages.warnings.append("Every list has one response. Check --subject-column.")
    if len(first) >= 8 and first.nunique() == 1:
        messages.warnings.append(
            f"Every list starts with '{first.iloc[0]}'. If that is a heading, give --header."
        )
    if options.item_column is None and len(items) and mostly_numbers(items):
        if (items == items.groupby(said["list"]).shift()).mean() > 0.4:
            raise SwirlError(
                f"{source} holds no words: the responses are numbers that stay the same from row "
                "to row, as a prompt's number does. If a column has the words, name it with "
                "--item-column."
            )
        messages.warnings.append(
            f"The responses are numbers ({some(items.unique(), 4)}), and not words. Name the right "
            "column with --item-column, or this one if the numbers are codes for words."
        )
    if marked := [word for word in items.unique() if MARKED_UP.search(word)]:
        count = counted(int(items.isin(marked).sum()), "response has", "responses have")
        messages.warnings.append(
            f"{count} brackets or quotation marks, which were kept as part of the word: "
            f"{some(marked, 5)}. Mend them with --corrections, or drop them there with "
            f"the correction {DROP}."
        )


def _check_commas(
    responses: Responses, said: pd.DataFrame, options: ReadOptions, messages: ReadingMessages
) -> None:
    """A long table's cell of several words is asked about, unless the user has said what it is."""
    items, is_long = said["item"], responses.layout == "long"
    is_sure = items.str.contains(SEVERAL_WORDS)
    if not (is_list := is_sure | (items.str.contains(TWO_PARTS) & is_long)).any():
        return
    found = (
        f"{counted(int(is_list.sum()), 'response looks', 'responses look')} like several, as "
        f"'{items[is_list].iloc[0][:60]}' does (row {some(said['row'][is_list].unique())})."
    )
    split = 'To count each word, give --split-at ",".'
    if is_sure.any() and is_long and not (options.layout or options.as_written):
        raise UnclearReadingError(
            f"{responses.source}: {found}",
            [{"split_at": ","}, {"layout": "long"}],
            f"{split} To count each cell as one response, give --layout long.",
        )
    messages.warnings.append(f"{found} {split}")


def _mark_between_words(items: pd.Series) -> str | None:
    """The mark that most responses hold twice or more."""
    cells = items.head(200)
    marks = Counter(
        mark for cell in cells for mark in set(re.findall(r"\W", cell)) if cell.count(mark) > 1
    )
    # Words may be parted by a mark and a space.
    common = [mark for mark, count in marks.items() if count > len(cells) / 2]
    return "space" if common == [" "] else max(common, default=None)
