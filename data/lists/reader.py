"""`read_lists`: the stages of reading, in order."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..errors import SwirlError, first_marked, some
from ..files import files_among
from ..filters import Where, has_value, kept_note
from ..folders import files_of
from ..log import ReadingLog, ReadingMessages
from ..tables import TableSource, open_table
from ..text import find_name, name_key
from ..unread import unread_note
from ..words import read_words
from . import cleaning, timing
from .animals import animal_scheme
from .assemble import Draft, assemble
from .changes import drop
from .checks import check_lists
from .columns import names_of
from .corrections import Corrections, read_corrections
from .dataset import Lists, matching
from .idle_options import refuse_idle_options
from .incomplete import without_incomplete
from .lexicon import Lexicon, built_in_name, match_scheme, read_norms, read_scheme, starts_with
from .options import ReadOptions
from .people import GroupSource, join_people, read_people
from .phrases import as_responses
from .rivals import UnclearReadingError, with_rivals
from .rules import CleaningRules
from .sources import ListsSource, are_paths, is_path, read_source
from .switch_marks import read_marks
from .unused import check_unused
from .visits import with_stated_order
from .where import rows_where
from .wordlike import check_words

# Rival readings are tried until about this many bytes have been read.
TRIED_BYTES, LEAST_TRIES, MOST_TRIES = 10_000_000, 2, 30


def read_lists(
    source: ListsSource,
    groups: GroupSource | Sequence[TableSource] | None = None,
    **options: Any,
) -> Lists:
    """Read fluency lists from files or folders, a DataFrame, or lists of words (or a dict).

    `groups` is a table of people (id, group, covariates) or a list of such tables, a dict from id
    to group, or a group for each subject in order. `options` are those of `swirlmc describe`, as
    `item_column=`. What was decided, changed or found suspect is in the result's `log`.
    """
    settings, messages = ReadOptions(**options), ReadingMessages()
    inputs = files_among(groups, *options.values())
    given: Any = [source] if isinstance(source, str | os.PathLike) else source
    if are_paths(given):
        given = files_of(given, messages, but=inputs)
        inputs = files_among(given) + inputs
    try:
        return replace(_read(given, groups, settings, messages), inputs=inputs)
    except UnclearReadingError as error:
        is_frame = isinstance(given, pd.DataFrame)
        size = 8 * given.size if is_frame else sum(file.stat().st_size for file in inputs)
        tries = min(max(TRIED_BYTES // (size + 1), LEAST_TRIES), MOST_TRIES)

        def attempt(rival: ReadOptions) -> Lists:
            return _read(given, groups, replace(rival, similarity=None), ReadingMessages())

        raise with_rivals(error, settings, attempt, tries) from None


def _read(
    source: ListsSource, groups: Any, settings: ReadOptions, messages: ReadingMessages
) -> Lists:
    is_sequence = isinstance(groups, list | tuple | np.ndarray)
    is_by_order = is_sequence and not any(map(_is_table, groups))
    tables = [] if groups is None or is_by_order else groups if is_sequence else [groups]
    people = [read_people(table, settings, messages) for table in tables]
    columns = [name for _, rows in people for name in rows.columns]
    but_ids = [name for name in columns if name_key(name) not in names_of("subject")]
    of_people = {name: x for name, x in (settings.where or {}).items() if find_name(but_ids, name)}

    in_people = find_name(columns, settings.group_column or "")
    for_lists = replace(settings, group_column=None) if in_people else settings
    responses = read_source(source, for_lists, messages)
    name = responses.source
    refuse_idle_options(responses, for_lists, has_groups=bool(tables))
    of_rows = {name: x for name, x in (settings.where or {}).items() if name not in of_people}
    responses = rows_where(responses, of_rows, messages)
    check_unused(responses, settings, messages)
    draft = assemble(responses, settings, messages)
    if constant := [name for name in responses.unused_columns if name in draft.variables]:
        messages.notes.append(
            f"Available as covariates, and otherwise not used: {some(map(repr, constant), 30)}."
        )
    if is_by_order:
        people = [read_people(_by_subject(draft, list(groups)), settings, messages)]
    unmatched = join_people(draft, people, settings, messages) if people else ([], [])
    _keep_people(name, draft, of_people, messages)
    _settle_groups(draft, responses.columns.get("group"), settings)
    draft.table["list"] = _list_names(draft.table)
    _filter(name, draft, settings, messages)
    if "time" in draft.said:
        kind = settings.time_kind or responses.time_kind
        timed = replace(
            settings, time_kind=kind, time_unit=responses.time_unit or settings.time_unit
        )
        times = timing.onsets(draft.said, responses.columns["time"], timed, messages)
        draft.said = draft.said.assign(time=times)
    if "is_unwanted" in draft.said:
        draft.said = draft.said[~draft.said["is_unwanted"]]
    if "switch" in draft.said:
        draft.said["switch"] = read_marks(draft.said, responses.columns["switch"], messages)
    scheme = _beside(settings.scheme, settings, messages)
    corrections = _clean(name, draft, scheme, settings, messages)
    if responses.columns:
        check_words(responses, draft.said, settings, messages)
    lexicon = _apply_lexicon(name, draft, scheme, settings, corrections, messages)
    if draft.said.empty and not settings.allow_empty:
        raise SwirlError(f"{name}: every list is empty. Check --item-column and the filters.")

    vocabulary = settings.vocabulary
    if isinstance(vocabulary, str | os.PathLike | pd.DataFrame):
        read = partial(open_table, messages=messages, usual_encoding=settings.encoding)
        vocabulary = list(map(settings.rules.spelling.lower, read_words(vocabulary, read=read)))

    simulated = find_name(draft.variables.columns, "simulated")
    log = ReadingLog(
        source=name,
        layout=responses.form,
        columns=responses.columns
        | ({"list": ", ".join(responses.list_columns)} if responses.list_columns else {}),
        notes=(*messages.notes, *unread_note(messages.unread)),
        warnings=tuple(dict.fromkeys(messages.warnings)),
        cleaning=tuple(messages.cleaning),
        time_doubts=tuple(messages.time_doubts),
        first_seconds=settings.first_seconds,
        unused_columns=tuple(responses.unused_columns),
        unread=tuple(messages.unread),
        labels={name: x for name, x in messages.labels.items() if name in draft.variables},
        columns_with_codes=tuple(column for column, _ in settings.column_codes),
        only_in_lists=tuple(unmatched[0]),
        only_in_groups=tuple(unmatched[1]),
        simulated=simulated is not None and bool((draft.variables[simulated] == "yes").any()),
    )
    lists = without_incomplete(_finish(draft, lexicon, log, settings.rules), settings)
    warnings = (*lists.log.warnings, *check_lists(lists))
    lists = replace(lists, log=replace(lists.log, warnings=warnings))
    if settings.order:
        lists = with_stated_order(lists, settings.order, settings.within)
    lists = lists if vocabulary is None else lists.with_vocabulary(vocabulary)
    return lists if settings.similarity is None else lists.with_similarity(settings.similarity)


def _beside(source: Any, options: ReadOptions, messages: ReadingMessages) -> Any:
    """Another of the study's files as a table. Whatever is no file stays as it is."""
    if isinstance(source, str | os.PathLike) and not built_in_name(source):
        return open_table(source, messages, usual_encoding=options.encoding)
    return source


def _is_table(thing: object) -> bool:
    return isinstance(thing, pd.DataFrame | os.PathLike) or (
        is_path(thing) and Path(str(thing)).is_file()
    )


def _keep_people(source: str, draft: Draft, where: Where, messages: ReadingMessages) -> None:
    for column, wanted in where.items():
        if (name := find_name(draft.variables.columns, column)) is None:
            raise SwirlError(
                f"--where cannot take '{column}'. To keep one group, give --only-group."
            )
        keep = has_value(source, name, draft.variables[name], wanted)
        messages.notes.append(kept_note(keep, "lists", name, wanted))
        draft.keep(draft.table.index[keep])


def _by_subject(draft: Draft, groups: list[str]) -> dict[str, str]:
    subjects = draft.table["subject"].unique()
    if len(groups) != len(subjects):
        raise SwirlError(f"There are {len(subjects)} subjects but {len(groups)} group names.")
    return dict(zip(subjects, groups, strict=True))


def _settle_groups(draft: Draft, group_column: str | None, options: ReadOptions) -> None:
    """A column of groups that is named as `within` holds conditions, not groups."""
    within = options.within
    if not within or find_name(draft.variables.columns, within):
        return
    if name_key(within) in {name_key(group_column or "group"), *names_of("group")}:
        draft.variables[within] = draft.table["group"]
        draft.table["trial"] = (draft.table["trial"] + " " + draft.table["group"]).str.strip()
        draft.table["group"] = ""


def _list_names(table: pd.DataFrame) -> pd.Series:
    """The subject, with whatever else it takes to tell their lists apart."""
    names = table["subject"]
    for column in ("category", "trial", "group"):
        needed = table.groupby(names)[column].transform("nunique") > 1
        names = names.mask(needed & (table[column] != ""), names + " " + table[column])
    copy = names.groupby(names).cumcount() + 1
    return names.mask(names.duplicated(keep=False), names + " #" + copy.astype(str))


def _filter(source: str, draft: Draft, options: ReadOptions, messages: ReadingMessages) -> None:
    keep = matching(draft.table, source, category=options.category, group=options.only_group)
    if not keep.all():
        chosen = " and ".join(filter(None, [options.category, options.only_group]))
        messages.notes.append(f"Kept the {keep.sum():,} of {len(keep):,} lists in {chosen}.")
        draft.keep(draft.table.index[keep])


def _clean(
    source: str, draft: Draft, scheme: Any, options: ReadOptions, messages: ReadingMessages
) -> Corrections:
    said, rules = draft.said, options.rules
    if (lengthy := said["item"].str.len() > limits.RESPONSE_CHARACTERS).any():
        raise SwirlError(
            f"{source}, row {said['row'][first_marked(lengthy)]}: a response is longer than "
            f"the limit of {limits.RESPONSE_CHARACTERS} characters. Check --item-column."
        )
    limits.check(source, said["item"].nunique(), limits.ITEMS, "different items")
    said = cleaning.standardised(said, rules.spelling, messages)
    if "pause" in said and len(said):
        names = animal_scheme() if rules.spelling.code == "en" else {}
        names = names if scheme is None else read_scheme(scheme, rules.spelling) | names
        said = as_responses(said, names, options, messages)
    if options.drop_duplicates:
        before = said["list"].unique()
        said = drop(said, said["is_copy"], "Dropped duplicated rows", messages)
        draft.keep(draft.table.index.difference(list(set(before) - set(said["list"]))))
    present, categories = list(said["item"].unique()), draft.table["category"]
    table = _beside(options.corrections, options, messages)
    corrections = read_corrections(table, present, rules.spelling, messages)
    said = cleaning.without_codes(said, rules, corrections.named, messages)
    said = cleaning.in_time(source, said, rules, messages)
    said = cleaning.without_fillers(said, rules, corrections.named, messages)
    said = corrections.applied(said, categories, messages)
    draft.said = cleaning.merged(said, categories, rules, corrections.kept, messages)
    cleaning.note_language(draft.said["item"], rules, messages)
    return corrections


def _letters(draft: Draft, options: ReadOptions) -> pd.Series:
    """Each list's letter: a category such as 'F' or 'letter F' whose words mostly start so."""
    categories = draft.table["category"]
    if options.letter is not None:
        return pd.Series(options.rules.spelling.lower(options.letter), index=categories.index)
    letters = {}
    for category in categories.unique():
        match = re.fullmatch(r"(?:letters?|phonemic|fas)?[\W_]*([^\W\d_])(?:[\W_]words)?", category)
        if match:
            words = draft.said["item"][draft.said["list"].map(categories) == category]
            if np.mean([starts_with(word, match[1]) for word in words] or [False]) >= 0.5:
                letters[category] = match[1]
    return categories.map(lambda category: letters.get(category, ""))


def _apply_lexicon(
    source: str,
    draft: Draft,
    scheme_source: Any,
    options: ReadOptions,
    corrections: Corrections,
    messages: ReadingMessages,
) -> Lexicon:
    """Look the items up in the scheme and norms, and drop intrusions if asked."""
    table, said = draft.table, draft.said
    table["letter"] = _letters(draft, options)
    items = said["item"].unique()
    semantic = table["category"][table["letter"] == ""].unique()
    if options.scheme is not None and len(semantic) > 1:
        raise SwirlError(
            f"{source} has several categories ({some(semantic)}), and a scheme describes one. "
            "Choose it with --category."
        )
    rules = options.rules
    spelling = rules.spelling
    frequencies, aoa = (
        None
        if norms is None
        else spelling.look_up(items, read_norms(_beside(norms, options, messages), kind, spelling))
        for kind, norms in [("frequencies", options.frequencies), ("aoa", options.aoa)]
    )
    scheme, unlisted = match_scheme(items, scheme_source, corrections.accepted, rules, messages)
    marked = corrections.intrusions(said, table["category"])
    lexicon = Lexicon(scheme, frequencies, aoa, options.cluster_letters, unlisted, marked)
    listed = None if scheme is None else scheme.keys() - unlisted
    for option, found in [("scheme", listed), ("frequencies", frequencies), ("aoa", aoa)]:
        if found is not None and len(found) < len(items) / 2:
            messages.warnings.append(
                f"The --{option} file knows only {len(found):,} of the {len(items):,} items. "
                "Check its language, its category and the order of its columns."
            )

    table["intrusions_dropped"] = 0
    if options.intrusions != "keep" and scheme is None and len(semantic) and not marked:
        raise SwirlError(
            f"--intrusions {options.intrusions} needs to know what belongs: give a --scheme, or a "
            "--letter."
        )
    if options.intrusions == "drop":
        draft.said, lost = cleaning.without_intrusions(said, table, lexicon, messages)
        table["intrusions_dropped"] = lost
    return lexicon


def _finish(draft: Draft, lexicon: Lexicon, log: ReadingLog, rules: CleaningRules) -> Lists:
    said = draft.said
    codes, items = pd.factorize(said["item"], sort=True)
    lengths = said["list"].value_counts().reindex(draft.table.index, fill_value=0)
    columns = ["list", "subject", "group", "category", "letter", "trial", "intrusions_dropped"]
    return Lists(
        tuple(items),
        np.asarray(codes, dtype=np.int64),
        np.asarray(lengths, dtype=np.int64),
        draft.table[columns].reset_index(drop=True),
        draft.variables.reset_index(drop=True),
        said["time"].to_numpy(dtype=np.float64) if "time" in said else None,
        lexicon,
        log,
        marked_switches=said["switch"].to_numpy(dtype=np.float64) if "switch" in said else None,
        rules=rules,
    )
