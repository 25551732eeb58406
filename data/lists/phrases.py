"""Which of a transcript's words make one response, and which are only talk.

Words that follow each other with no mark and no pause are a *run*.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache

import numpy as np
import pandas as pd

from ..errors import some
from ..log import Change, CleaningStep, ReadingMessages
from ..spelling import Spelling, parts_of
from ..text import where
from .changes import drop
from .corpus import corpus_language
from .non_responses import is_filler, unless_letter_task
from .options import ReadOptions

JOINED, DROPPED_TALK = "Joined words into one response", "Dropped talk between responses"
# Seconds: the longest pause inside a run, and inside a name that is known.
SHORT_PAUSE, LONG_PAUSE = 0.25, 1.0
MOST_WORDS, LEAST_LISTS = 4, 3
# By their rank in the language: words that only link others, and those that talk is made of.
LINKING_WORDS, COMMON_WORDS = 30, 150
# Model-written.
ASIDES = {"ok", "okay", "yeah", "yes", "no", "alright", "well", "so", "also", "then", "or"}


def as_responses(
    said: pd.DataFrame, scheme: Collection[str], options: ReadOptions, messages: ReadingMessages
) -> pd.DataFrame:
    spelling = options.rules.spelling
    names, own, apart = (
        {*map(spelling.loose, x)} for x in (scheme, options.phrases, options.not_phrases)
    )
    spaced = {spelling.loose(name) for name in scheme if len(parts_of(name)) > 1}
    listed_as = cache(
        lambda x: key if (key := spelling.loose(x)) in names else spelling.singular_among(x, names)
    )
    common = _commonest(spelling)
    said = _with_runs(said, spelling)
    lone = set(said["item"][said["size"] == 1]) - {*common[:LINKING_WORDS], *ASIDES}

    def stands_alone(word: str) -> bool:
        return word in lone or bool(listed_as(word)) or spelling.loose(word) in own

    is_common = unless_letter_task(said, said["item"].isin([*common, *ASIDES]))
    is_plain = ~is_common.groupby(said["run"]).transform("any") & said["size"].between(2, 3)
    by_run = said[is_plain & said["is_marked_off"]].groupby("run")
    runs = by_run["item"].agg(" ".join)
    # Words between commas make a name, unless the scheme has each of its words.
    between_marks = runs[by_run["pause"].first() == np.inf]
    sure = {text for text in between_marks if not all(map(listed_as, text.split()))}
    usual = {*runs, *_always_together(said[~is_common])}

    def is_one(words: list[str], is_run: bool, is_label: bool) -> bool:
        text = " ".join(words)
        if spelling.loose(text) in own | apart or options.as_written:
            return spelling.loose(text) in own
        if is_label or text in sure or is_filler(text, spelling):
            return True
        # 'cat fish' may be two animals, unless it was said by itself.
        if all(map(stands_alone, words)):
            return listed_as(text) in (names if is_run else spaced)
        return bool(listed_as(text)) or text in usual

    said = _joined(said, list(_starts(said, is_one)), messages)
    return said if options.as_written else _without_talk(said, common, stands_alone, messages)


def _commonest(spelling: Spelling) -> list[str]:
    from wordfreq import top_n_list

    language = corpus_language(spelling.language)
    return top_n_list(language, COMMON_WORDS) if language else []


def _with_runs(said: pd.DataFrame, spelling: Spelling) -> pd.DataFrame:
    """A list `is_marked_off` if most of its runs are one word, so that a run is one response."""
    lists, is_inside = said["list"], said["pause"].isna()
    is_hum = where(said["item"], lambda word: is_filler(word, spelling))
    # Whoever typed a label of two words would not have split another name between two labels.
    is_typed = said["is_label"] & is_inside.groupby(lists).transform("any")
    is_cut = (is_typed & ~is_inside) | ~lists.duplicated() | is_hum | is_hum.shift(fill_value=False)
    pause = said["pause"].mask(is_cut, np.inf)
    run = (pause > SHORT_PAUSE).cumsum()
    size = run.groupby(run).transform("size")
    share = (size == 1).groupby(lists).transform("sum") / run.groupby(lists).transform("nunique")
    is_short = is_typed & (size.groupby(lists).transform("max") <= 3)
    is_marked_off = (share >= 0.5) | is_short
    is_whole = is_typed & is_marked_off
    return said.assign(
        pause=pause, run=run, size=size, is_marked_off=is_marked_off, is_whole=is_whole
    )


def _always_together(said: pd.DataFrame) -> Iterator[str]:
    """Pairs such as 'peanut butter', whose first word several people said only so."""
    is_linked = (said["run"] == said["run"].shift(-1)) & (said.index.to_series().diff(-1) == -1)
    pairs = said.assign(next=said["item"].shift(-1))[is_linked].groupby(["item", "next"])["list"]
    counts = said["item"].value_counts()
    for (first, second), size, lists in pairs.agg(["size", "nunique"]).itertuples():
        if lists >= LEAST_LISTS and size >= 0.9 * counts[first]:
            yield f"{first} {second}"


def _starts(said: pd.DataFrame, is_one: Callable[[list[str], bool, bool], bool]) -> Iterator[bool]:
    """Whether each word begins a response. The longest name wins, from the left."""
    words, pauses, runs, sizes = (said[name].tolist() for name in ("item", "pause", "run", "size"))
    is_label, at = said["is_whole"].tolist(), 0
    while at < len(words):
        length = 1
        for n in range(2, min(max(MOST_WORDS, sizes[at] * is_label[at]), len(words) - at) + 1):
            if pauses[at + n - 1] > LONG_PAUSE:
                break
            is_run = sizes[at] == n and runs[at] == runs[at + n - 1]
            length = n if is_one(words[at : at + n], is_run, is_run and is_label[at]) else length
        yield from [True] + [False] * (length - 1)
        at += length


def _joined(said: pd.DataFrame, starts: list[bool], messages: ReadingMessages) -> pd.DataFrame:
    numbers, joined = np.cumsum(starts), said[starts].copy()
    for column in ("item", "written"):
        joined[column] = said[column].groupby(numbers).agg(" ".join).to_numpy()
    is_ours = (np.bincount(numbers)[1:] > 1) & ~joined["is_whole"]
    if counts := Counter(joined["item"][is_ours].tolist()):
        # Until its words are joined, a list has no repeats to count.
        repeats = int(joined.duplicated(["list", "item"]).sum())
        changes = tuple(Change(x.replace(" ", " + "), x, n, 0) for x, n in counts.items())
        messages.cleaning.append(CleaningStep(JOINED, repeats, repeats, changes))
        messages.warnings.append(
            f"Check these joins of a transcript's words: {some(counts, 30)}. --not-phrases undoes "
            "one, and --phrases adds one."
        )
    return joined


def _without_talk(
    said: pd.DataFrame,
    common: list[str],
    stands_alone: Callable[[str], bool],
    messages: ReadingMessages,
) -> pd.DataFrame:
    """Common words go, and in a run that is made of them, so do words that nobody gave alone."""
    items, runs = said["item"], said["run"]
    is_kept = where(items, stands_alone)
    is_common = unless_letter_task(said, items.isin([*common, *ASIDES]) & ~is_kept)
    is_telling = is_common & ~items.isin(["a", "an", "the", "and", *ASIDES])
    count = is_telling.groupby(runs).transform("sum")
    is_sentence = (count >= 2) & (count >= 0.4 * said["size"])
    # An example in the instructions comes before any response.
    has_begun = (~is_sentence & ~is_common).groupby(said["list"]).cummax()
    is_talk = is_common | (is_sentence & ~(is_kept & has_begun))
    # A label of its own is a response, whatever it says.
    is_apart = said["pause"].notna() & said["pause"].shift(-1, fill_value=0).notna()
    is_talk &= ~said["is_whole"] & ~(said["is_label"] & is_apart)
    if is_talk.any():
        talk = items[is_talk].groupby(runs).agg(" ".join).unique()
        messages.warnings.append(
            f"Left out as talk: {some(map(repr, talk), 10)}. To keep a word, name it in --phrases."
        )
    return drop(said, is_talk, DROPPED_TALK, messages)
