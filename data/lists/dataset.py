"""The data set that every list model reads."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import limits
from ..arrays import Floats, Integers
from ..errors import SwirlError, counted, some
from ..log import LeftOut, ReadingLog, ReadingMessages
from ..spelling import Spelling
from ..text import find_name, normalise_word
from ..vectors import VectorSource
from .changes import change
from .lexicon import Lexicon
from .rules import CleaningRules
from .similarity import Similarity, read_similarity

OF_RESPONSES = ("times", "marked_switches")


@dataclass(frozen=True, eq=False, repr=False)
class Lists:
    """Ordered lists of items. Immutable; make one with `read_lists`.

    `codes` holds every response as an index into `items`, list after list, and `times` the
    seconds from the start of its list. Iterating gives each list as a tuple of words.
    """

    items: tuple[str, ...]
    codes: Integers
    lengths: Integers
    _table: pd.DataFrame
    _variables: pd.DataFrame
    times: Floats | None = None
    lexicon: Lexicon = field(default_factory=Lexicon)
    log: ReadingLog = field(default_factory=ReadingLog)
    similarity: Similarity | None = None
    _: KW_ONLY
    # For the foraging model: each cue's similarity, and those cues that it takes if it names none.
    cues: Mapping[str, Similarity] = field(default_factory=dict)
    _usual_cues: tuple[str, ...] = ()
    # For each response: 1 if a participant or a rater marked it as a switch, 0 if not, or NaN.
    marked_switches: Floats | None = None
    # For a column of visits: the order that the user stated, and that of a fit's draws.
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The files that these were read from, which no output may replace. They are not saved.
    inputs: tuple[Path, ...] = ()
    # None if that was not recorded. The words are then as they were written.
    rules: CleaningRules | None = None

    def __post_init__(self) -> None:
        for array in (self.codes, self.lengths, self.times, self.marked_switches):
            if array is not None:
                array.flags.writeable = False

    @property
    def table(self) -> pd.DataFrame:
        """A row for each list: list (its name), subject, group, category, letter, trial and
        intrusions_dropped. Empty text means none."""
        return self._table.copy()

    @property
    def variables(self) -> pd.DataFrame:
        """A row for each list: the files' other columns, as text."""
        return self._variables.copy()

    @property
    def spelling(self) -> Spelling:
        """The rule by which the items are found in any table of words."""
        return self.rules.spelling if self.rules else Spelling(plurals=False)

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        return tuple(self._table["subject"].unique())

    @cached_property
    def groups(self) -> tuple[str, ...]:
        return tuple(sorted(set(self._table["group"]) - {""}))

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return tuple(name for name in self._table["category"].unique() if name)

    @property
    def list_index(self) -> Integers:
        """The list that each response belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def positions(self) -> Integers:
        """Each response's place in its list, from 0."""
        starts = np.cumsum(self.lengths) - self.lengths
        return np.arange(len(self.codes)) - np.repeat(starts, self.lengths)

    @property
    def is_repeat(self) -> NDArray[np.bool_]:
        """Whether each response's item came earlier in its list."""
        return np.asarray(pd.Index(self.list_index * len(self.items) + self.codes).duplicated())

    @property
    def repeats(self) -> Integers:
        """The number of repeats in each list."""
        return np.bincount(self.list_index[self.is_repeat], minlength=len(self))

    @property
    def item_counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.items))

    def counts(self) -> dict[str, int]:
        return {
            "lists": len(self),
            "subjects": len(self.subjects),
            "responses": len(self.codes),
            "items": len(self.items),
            "repeats": int(self.is_repeat.sum()),
        }

    def padded(self) -> Integers:
        """A lists × positions matrix of item codes, with −1 past the end of each list."""
        width = max(1, int(self.lengths.max()))
        limits.check(self.log.source, len(self) * width, limits.CELLS, "lists × longest length")
        matrix = np.full((len(self), width), -1)
        matrix[self.list_index, self.positions] = self.codes
        return matrix

    def to_frame(self) -> pd.DataFrame:
        """A long table, one row a response (or an empty list), that `read_lists` reads back."""
        about = self._table[["subject", "group", "category"]]
        about = about.loc[:, (about != "").any()]
        if about.duplicated().any():
            about["list"] = about.groupby(list(about.columns)).cumcount() + 1
        about = about.join(self._variables.drop(columns=about.columns, errors="ignore"))
        if self.log.simulated:
            about["simulated"] = "yes"
        words = np.array(self.items, dtype=object)[self.codes]
        said = pd.DataFrame({"position": self.positions + 1, "item": words}, index=self.list_index)
        if self.times is not None:
            said["onset"] = self.times
        if self.marked_switches is not None:
            said["switch"] = pd.Series(self.marked_switches).astype("Int64").array
        about = about.drop(columns=said.columns, errors="ignore")
        return about.join(said.astype({"position": "Int64"})).reset_index(drop=True)

    def variable(self, name: str) -> pd.Series:
        """One of `variables`, whatever the case of its name."""
        found = find_name(self._variables.columns, name)
        if found is None:
            raise SwirlError(
                f"{self.log.source}: there is no column '{name}' with one value for each list. "
                f"Those available are: {some(self._variables.columns, 20) or 'none'}. Add it to "
                "the lists or to --groups; if it tells a person's lists apart, name it "
                "with --list-column."
            )
        return self._variables[found].copy()

    def select(self, *, group: str | None = None, category: str | None = None) -> "Lists":
        """The lists of one group or category, with the vocabulary that they use."""
        return self.take(matching(self._table, self.log.source, group=group, category=category))

    def take(self, keep: NDArray[np.bool_], *, keep_vocabulary: bool = False) -> "Lists":
        """The lists marked in `keep`, by default without the items that only the others said."""
        kept = np.repeat(keep, self.lengths)
        stays = (self.item_counts == 0) | keep_vocabulary
        stays[self.codes[kept]] = True
        return replace(
            self,
            items=tuple(item for item, stay in zip(self.items, stays, strict=True) if stay),
            codes=(np.cumsum(stays) - 1)[self.codes[kept]],
            lengths=self.lengths[keep],
            _table=self._table[keep].reset_index(drop=True),
            _variables=self._variables[keep].reset_index(drop=True),
            **self._of_responses(kept),
        )

    def _of_responses(self, kept: NDArray[np.bool_]) -> dict[str, Any]:
        each = {name: getattr(self, name) for name in OF_RESPONSES}
        return {name: None if values is None else values[kept] for name, values in each.items()}

    def leave_out(self, drop: NDArray[np.bool_], reason: str) -> "Lists":
        """Remove the lists marked in `drop`, and record whose they were."""
        if not drop.any():
            return self
        if drop.all():
            raise SwirlError(f"{self.log.source}: no list is left, for every one has {reason}.")
        staying = set(self._table["subject"][~drop])
        gone = self._table[drop]
        record = dict.fromkeys(
            LeftOut(subject, f"{reason} (list {name} only)" if subject in staying else reason)
            for subject, name in zip(gone["subject"], gone["list"], strict=True)
        )
        log = replace(self.log, left_out=(*self.log.left_out, *record))
        return replace(self.take(~drop), log=log)

    def with_vocabulary(self, words: Iterable[str]) -> "Lists":
        """The same lists over a fixed vocabulary, which may hold items that nobody said."""
        items = tuple({self.spelling.exact(word): word for word in words}.values())
        index = self.spelling.look_up(self.items, {item: code for code, item in enumerate(items)})
        recode = np.array([index.get(item, -1) for item in self.items], dtype=np.int64)
        if (absent := (recode < 0) & (self.item_counts > 0)).any():
            said = some(np.array(self.items)[absent])
            raise SwirlError(f"The vocabulary lacks items that people said: {said}. Add them.")
        names = {item: items[code] for item, code in index.items() if item != items[code]}
        lists = replace(self, items=items, codes=recode[self.codes])
        if not names:
            return lists
        rows = pd.DataFrame({"list": self.list_index, "item": np.array(self.items)[self.codes]})
        messages = ReadingMessages()
        change(rows, rows["item"].replace(names), "Spelt words as the vocabulary does", messages)
        log = self.log.with_messages(messages)
        return replace(lists, lexicon=self.lexicon.renamed(names), log=log)

    def with_similarity(self, source: VectorSource) -> "Lists":
        """With a measure of how alike the items are, for the models `runs` and `network`.

        `source` is "minilm", "spelling", "scheme" or "none"; vectors as `read_vectors` takes them;
        a table of `category,item`; or a matrix with the items along its top and left.
        """
        similarity = read_similarity(source, self.items, self.lexicon.scheme, self.spelling)
        log = self._log_with_similarity(similarity, "similarity")
        return replace(self, similarity=similarity, log=log, cues={}, _usual_cues=())

    def _log_with_similarity(self, similarity: Similarity, what: str) -> ReadingLog:
        if similarity.table is None:
            return self.log
        note = f"{what.capitalize()} came from {similarity.description}."
        unknown = [item for item in self.items if item not in similarity.table]
        warning = (
            f"There is no {what} for {len(unknown):,} of the {len(self.items):,} "
            f"items, which count as like no other: {some(unknown)}."
        )
        warnings = (*self.log.warnings, warning) if unknown else self.log.warnings
        return replace(self.log, notes=(*self.log.notes, note), warnings=warnings)

    def with_variable(self, name: str, values: Iterable[str]) -> "Lists":
        """With a column of text that has a value for each list."""
        others = self._variables.drop(columns=find_name(self._variables.columns, name) or [])
        return replace(self, _variables=others.assign(**{name: list(values)}))

    def emptied(self, marked: NDArray[np.bool_]) -> "Lists":
        """The same people and vocabulary, with no responses in the marked lists."""
        return without_responses(self, np.repeat(marked, self.lengths))

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        for codes in np.split(self.codes, np.cumsum(self.lengths)[:-1]):
            yield tuple(self.items[code] for code in codes)

    def __repr__(self) -> str:
        counts = ", ".join(f"{number} {name}" for name, number in self.counts().items())
        return f"<Lists{' (simulated)' if self.log.simulated else ''}: {counts}>"

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain JSON values."""
        each = {name: getattr(self, name) for name in OF_RESPONSES}
        return {
            "items": self.items,
            "codes": self.codes.tolist(),
            "lengths": self.lengths.tolist(),
            "table": self._table.to_dict("list"),
            "variables": self._variables.to_dict("list"),
            "cues": {name: cue.to_dict() for name, cue in self.cues.items()},
            "usual_cues": self._usual_cues,
            "orders": dict(self.orders),
            "levels": dict(self.levels),
            "lexicon": asdict(self.lexicon),
            "rules": self.rules and asdict(self.rules),
            "log": asdict(self.log),
            "similarity": self.similarity and self.similarity.to_dict(),
        } | {name: None if x is None else x.tolist() for name, x in each.items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Lists":
        table = pd.DataFrame(stored["table"])
        times, marks = (
            None if stored.get(name) is None else np.array(stored[name], np.float64)
            for name in OF_RESPONSES
        )
        return cls(
            tuple(stored["items"]),
            np.array(stored["codes"], dtype=np.int64),
            np.array(stored["lengths"], dtype=np.int64),
            table,
            pd.DataFrame(stored["variables"], index=table.index),
            times,
            Lexicon(**stored["lexicon"]),
            ReadingLog.from_dict(stored["log"]),
            Similarity.from_dict(stored["similarity"]) if stored.get("similarity") else None,
            cues={name: Similarity.from_dict(cue) for name, cue in stored.get("cues", {}).items()},
            _usual_cues=tuple(stored.get("usual_cues", ())),
            marked_switches=marks,
            rules=CleaningRules.from_dict(stored.get("rules")),
            orders={name: tuple(order) for name, order in stored.get("orders", {}).items()},
            levels={name: tuple(order) for name, order in stored.get("levels", {}).items()},
        )


def without_responses(lists: Lists, marked: NDArray[np.bool_]) -> Lists:
    lengths = np.bincount(lists.list_index[~marked], minlength=len(lists)).astype(np.int64)
    return replace(
        lists, codes=lists.codes[~marked], lengths=lengths, **lists._of_responses(~marked)
    )


def language_of(lists: Lists, stated: str) -> str:
    """English is only a default, so the language that the lists were read in comes before it."""
    return lists.spelling.language if stated == "en" else stated


def people_by_item(lists: Lists) -> Integers:
    """How many people said each item."""
    person = pd.factorize(lists.table["subject"])[0][lists.list_index]
    return np.bincount(np.unique([person, lists.codes], axis=1)[1], minlength=len(lists.items))


def matching(table: pd.DataFrame, source: str, **wanted: str | None) -> NDArray[np.bool_]:
    """The rows whose columns have the wanted values, whatever their case."""
    keep = np.ones(len(table), dtype=bool)
    for column, value in wanted.items():
        if value is None:
            continue
        present = [name for name in table[column][keep].unique() if name]
        names = [name for name in present if normalise_word(name) == normalise_word(value)]
        if not names:
            known = f"Choose from: {some(present, 20)}" if present else f"It has no {column} column"
            raise SwirlError(f"{source} has no {column} '{value}'. {known}.")
        keep &= table[column].isin(names).to_numpy()
    return keep


def of_subject(lists: Lists, subject: str) -> Lists:
    """Without what the reader said of the file, which may name other people."""
    own = lists.take(matching(lists.table, lists.log.source, subject=subject))
    if len(own) == len(lists):
        return own
    note = f"Only {own.subjects[0]} was kept, of the {len(lists.subjects):,} people in the file."
    log, said = lists.log, set(own.items)
    steps = [step for step in log.cleaning if any(c.after in {*said, None} for c in step.changes)]
    notes = (note, *(f"{step.name} was applied to the file." for step in steps))
    withheld = (
        f"Reading the file gave {counted(len(log.warnings), 'warning')}, left out here in case "
        "other people are named. To see what was said, run describe on it."
    )
    log = replace(log, cleaning=(), left_out=(), only_in_lists=(), only_in_groups=(), unread=())
    return replace(own, log=replace(log, notes=notes, warnings=(withheld,) if log.warnings else ()))


def with_details(lists: Lists, details: Mapping[str, str]) -> Lists:
    """With one value of each of these columns, or of the category, for every list."""
    for name, value in details.items():
        if normalise_word(name) != "category":
            lists = lists.with_variable(name, [value] * len(lists))
        elif len(lists.categories) > 1:
            raise SwirlError(f"The lists are of {some(lists.categories)}. Choose with --category.")
        else:
            lists = replace(lists, _table=lists.table.assign(category=normalise_word(value)))
    return lists
