"""Cleaning new lists as those of a fit or of norms were."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..spelling import Spelling
from . import cleaning
from .dataset import Lists, without_responses
from .lexicon import match_scheme
from .merging import said_singulars
from .non_responses import are_fillers
from .rules import CleaningRules


def cleaned_like(lists: Lists, theirs: CleaningRules | None) -> Lists:
    """With each step of `theirs` that these lists have not had, logged as the reader logs it.

    What the lists' own options chose is kept.
    """
    if theirs is None or lists.rules is None:
        return lists
    rules, messages, table = _combined(lists, lists.rules, theirs), ReadingMessages(), lists.table
    if rules == lists.rules:
        return lists
    words = pd.Series(np.array(lists.items, object)[lists.codes], dtype=str)
    said = pd.DataFrame({"list": lists.list_index, "item": words, "time": lists.times})
    # A usual code or filler that is still here is one that the user has kept.
    kept = lists.items
    said = cleaning.without_codes(said.assign(written=words), rules, kept, messages)
    if rules.first_seconds != lists.rules.first_seconds:
        said = cleaning.in_time(lists.log.source, said, rules, messages)
    is_other_language = rules.spelling.code != lists.spelling.code
    has_new_fillers = is_other_language or rules.drop_fillers != lists.rules.drop_fillers
    said = cleaning.without_fillers(said, rules, () if has_new_fillers else kept, messages)
    if is_other_language:
        said = cleaning.merged(said, table["category"], rules, (), messages)
    lexicon = replace(lists.lexicon, cluster_letters=rules.cluster_letters)
    if rules.scheme != lists.rules.scheme:
        scheme, unlisted = match_scheme(said["item"].unique(), rules.scheme, {}, rules, messages)
        lexicon = replace(lexicon, scheme=scheme, unlisted=unlisted)
    elif lexicon.scheme is not None and rules.intrusions != "keep":
        listed = {x: own for x, own in lexicon.scheme.items() if x not in lexicon.unlisted}
        lexicon = replace(lexicon, scheme=listed, unlisted=[])
    if rules.intrusions == "drop":
        said, dropped = cleaning.without_intrusions(said, table, lexicon, messages)
        table["intrusions_dropped"] += dropped

    note = "The lists were cleaned by the reference's rules."
    log = replace(
        lists.log,
        notes=(*lists.log.notes, note),
        cleaning=(*lists.log.cleaning, *messages.cleaning),
        first_seconds=rules.first_seconds,
    )
    codes, items = pd.factorize(said["item"], sort=True)
    return replace(
        without_responses(lists, ~words.index.isin(said.index)),
        items=tuple(items),
        codes=np.asarray(codes, np.int64),
        _table=table,
        lexicon=lexicon,
        log=log,
        rules=rules,
    )


def _combined(lists: Lists, ours: CleaningRules, theirs: CleaningRules) -> CleaningRules:
    usual, is_timed = CleaningRules(), lists.times is not None and not np.isnan(lists.times).any()
    has_scheme = lists.lexicon.scheme is not None
    return replace(
        ours,
        language=ours.language or theirs.language,
        missing=theirs.missing if ours.missing is None else ours.missing,
        first_seconds=ours.first_seconds or (theirs.first_seconds if is_timed else None),
        drop_fillers=ours.drop_fillers or theirs.drop_fillers,
        fillers=tuple(dict.fromkeys([*ours.fillers, *theirs.fillers])),
        scheme=ours.scheme if has_scheme else theirs.scheme,
        intrusions=theirs.intrusions if ours.intrusions == usual.intrusions else ours.intrusions,
        cluster_letters=(
            theirs if ours.cluster_letters == usual.cluster_letters else ours
        ).cluster_letters,
    )


def differences(
    lists: Lists, theirs: CleaningRules | None, words: tuple[str, ...]
) -> Iterator[str]:
    """A caution for what `cleaned_like` cannot make alike. `words` are the reference's."""
    ours = lists.rules
    if ours is None:
        return
    if theirs is None:
        if not ours.as_written and (pairs := _unmerged(words, ours.spelling)):
            yield (
                f"The reference counts forms of one word apart ({some(pairs, 3)}), which these "
                "lists do not, so its counts of words may be a little higher and of repeats lower. "
                "Make it again from its lists, or give --as-written."
            )
    elif ours.as_written and not theirs.as_written:
        if _unmerged(lists.items, theirs.spelling) or _has_fillers(lists):
            yield (
                "These lists were read as written, but in the reference's, plurals were merged and "
                "fillers dropped. To count both alike, leave out --as-written."
            )
    elif theirs.as_written and not ours.as_written and _was_changed(lists):
        yield (
            "The reference's lists were read as written, but in these, words were merged or "
            "dropped. To count both alike, read these with --as-written."
        )


def _was_changed(lists: Lists) -> bool:
    return any(step.name in cleaning.BY_DEFAULT for step in lists.log.cleaning)


def _has_fillers(lists: Lists) -> bool:
    said = pd.DataFrame({"list": 0, "item": pd.Series(lists.items, dtype=str)})
    return bool(are_fillers(said, lists.spelling).any())


def _unmerged(words: tuple[str, ...], spelling: Spelling) -> list[str]:
    found = said_singulars(dict.fromkeys(words, 1), spelling)
    return [f"{singular} and {plural}" for plural, singular in found.items()]
