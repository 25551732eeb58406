"""Which column is which, by the names that researchers and their tools use."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from ..errors import some
from ..log import ReadingMessages
from ..tables import Table
from ..text import (
    find_name,
    in_tiers,
    mostly_numbers,
    name_key,
    normalise_word,
    split_names,
    to_numbers,
)
from .clock import is_clock, kind_since, start_of
from .options import ReadOptions
from .rivals import UnclearReadingError
from .switch_marks import are_marks


def _names(*tiers: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(tier.split()) for tier in tiers)


ONSET_NAMES, INTERVAL_NAMES, OTHER_TIME_NAMES = _names(
    "onset onsets onsettime responseonset responseonsettime rtstart elapsed elapsedtime onsetms",
    "irt irts interresponsetime irtms",
    "rt rts rtms responsetime responsetimes reactiontime reactiontimes latency time times timems "
    "seconds ms",
)
# For each role, the names in an earlier tier win over those in a later one.
ROLE_NAMES = {
    "subject": _names(
        "subject subjects subj subjectid subjid subid sid sub subjectnumber subjectno subjectcode "
        "participant participants participantid participantnumber participantno participantcode "
        "pid ppt pp person personid respondent respondentid informant prolificpid prolificid "
        "workerid proband vp vpn sujeto participante sujet",
        "id patientid recordid studyid caseid userid responseid",
        "name patient username user",
        "runid",
    ),
    "item": _names(
        "corrected cleaned "
        + " ".join(
            f"{done}{what} {what}{done}"
            for done in ("checked", "corrected", "cleaned", "clean", "spellchecked")
            for what in ("word", "words", "response", "responses", "item", "entry", "answer")
        ),
        "item items word words response responses entry entries answer answers exemplar "
        "utterance participantresponse wort palabra mot",
        "code",
    ),
    "group": _names(
        "group groups grp diagnosticgroup groupname gruppe grupo groupe",
        "diagnosis dx cohort arm population",
    ),
    "category": _names("category categories cat domain letter", "task cue prompt"),
    "position": _names(
        "position pos order rank serialposition outputposition responsenumber responsenum "
        "responseno responseorder itemnum itemnumber itemno wordnumber wordnum wordorder "
        "wordnr itemnr responsenr"
    ),
    "time": (ONSET_NAMES, INTERVAL_NAMES, OTHER_TIME_NAMES),
    "switch": _names(
        "participantdesignatedswitch switch isswitch switchmark markedswitch",
        "raterswitch raterdesignatedswitch switches",
    ),
}
LIST_NAMES, TRIAL_NAMES, RESPONSE_STEMS = _names(
    "list listnum listnumber listno listid visit session timepoint wave condition block run "
    "round occasion phase",
    "trial trialnumber trialnum time item response",
    "response resp r word w item answer entry v x position pos",
)


# These may as well name a sound file or a cluster, so they are categories only if lists show it.
STIMULUS_NAMES = frozenset({"stimulus", "stim", "topic"})
FLAGS = frozenset({"y", "n", "yes", "no", "true", "false", "x", "ok", "agree", "disagree"})


def names_of(*roles: str) -> frozenset[str]:
    return frozenset(name for role in roles for tier in ROLE_NAMES[role] for name in tier)


def named_as(columns: Iterable[str], *roles: str) -> list[str]:
    """The columns that have a usual name of any of these roles."""
    names = names_of(*roles)
    return [name for name in columns if name_key(name) in names]


@dataclass
class ListSheet:
    """A table's rows of lists, on their way to a layout.

    `roles` has the column that plays each role, and `lists` those that tell a person's lists apart.
    """

    table: Table
    body: pd.DataFrame
    options: ReadOptions
    messages: ReadingMessages
    roles: dict[str, str] = field(default_factory=dict)
    lists: list[str] = field(default_factory=list)
    # The roles that the user turned off, and the columns of responses if they named several.
    off: set[str] = field(default_factory=set)
    items: list[str] = field(default_factory=list)

    def free(self) -> list[str]:
        """The columns that nothing has claimed."""
        taken = {*self.roles.values(), *self.lists, *self.items}
        return [name for name in self.body.columns if name not in taken]

    def worded(self) -> list[str]:
        return [name for name in self.free() if has_words(self.body[name])]

    def lacks(self, role: str) -> bool:
        """Whether a column may still be found for it."""
        return role not in {*self.roles, *self.off}


def is_off(*names: str | None) -> bool:
    """Whether an option says that no column has its role."""
    return any(name is not None and name.strip().lower() == "none" for name in names)


def find_columns(
    table: Table, body: pd.DataFrame, options: ReadOptions, messages: ReadingMessages
) -> ListSheet:
    """The user's choices first, then the usual names."""
    found = ListSheet(table, body, options, messages)
    for role in ROLE_NAMES:
        wanted = getattr(options, f"{role}_column")
        is_column = wanted and find_name(body.columns, wanted)
        if is_off(wanted) and not is_column and role != "item":
            found.off.add(role)
        elif role == "item" and wanted and re.search(r",|^\d+-\d+$", wanted) and not is_column:
            found.items = columns_named(table, body, wanted)
            found.off.add(role)
        elif wanted:
            found.roles[role] = table.column(body, wanted, f"--{role}-column")
    if len(set(found.roles.values())) < len(found.roles):
        raise table.error("one column was named for two roles. Check the --…-column options.")
    named = [name for name in options.list_column if not is_off(name)]
    found.lists = [table.column(body, name, "--list-column") for name in named]
    within = name_key(options.within or "")
    found.lists += [name for name in found.free() if within and name_key(name) == within]

    for role in ROLE_NAMES:
        if found.lacks(role):
            usable = [name for name in found.free() if _suits(found, name, role)]
            if name := by_name(table, body[usable], role, messages):
                found.roles[role] = name
    for name in found.free():
        if name_key(name) in LIST_NAMES:
            found.lists += [] if is_off(*options.list_column) else [name]
        elif name_key(name) in TRIAL_NAMES and "subject" in found.roles:
            # 'Trial' numbers the lists in some files and the responses in others.
            if not _varies_by_row(body[name], body[found.roles["subject"]]):
                if name_key(name) not in names_of("item") and not is_off(*options.list_column):
                    found.lists.append(name)
            elif mostly_numbers(body[name]) and "position" not in found.off:
                found.roles.setdefault("position", name)
        elif name_key(name) in STIMULUS_NAMES and found.lacks("category"):
            order = found.roles.get("position") or found.roles.get("time")
            if order and "subject" in found.roles:
                people = body[found.roles["subject"]].replace("", None).ffill()
                if starts_again(body[order], body[name].replace("", None).ffill(), people):
                    found.roles["category"] = name
    return found


def columns_named(table: Table, body: pd.DataFrame, wanted: str) -> list[str]:
    """Those of --item-column: A,B, or numbers such as 3-40."""
    names: list[str] = []
    for part in [wanted] if find_name(body.columns, wanted) else split_names(wanted):
        span = None if find_name(body.columns, part) else re.fullmatch(r"(\d+)-(\d+)", part)
        if span:
            last = max(int(span[1]), min(int(span[2]), body.shape[1]))
        names += map(str, range(int(span[1]), last + 1)) if span else [part]
    return [table.column(body, name, "--item-column") for name in names]


def with_joint_ids(body: pd.DataFrame, wanted: str | None) -> pd.DataFrame:
    """--subject-column site,id makes one column of the two, for ids that recur at each site."""
    names = [find_name(body.columns, name) for name in split_names(wanted or "")]
    if not wanted or len(names) < 2 or None in names or wanted in body:
        return body
    parts = body[names].replace("", None).ffill().fillna("").agg(" ".join, axis=1)
    return body.drop(columns=names[-1]).assign(**{wanted: parts.where(body[names[-1]] != "", "")})


def has_words(values: pd.Series) -> bool:
    filled = values[values != ""].head(2000)
    is_numbers = filled.str.fullmatch(r"[\d\s.,;|()\[\]-]+").sum() >= 0.9 * len(filled)
    return not is_numbers and not mostly_numbers(values)


def are_flags(values: pd.Series) -> bool:
    """Whether a column holds a few marks or ratings, and so no responses."""
    counts = values[values != ""].head(5000).map(normalise_word).value_counts()
    is_few = len(counts) <= 7 and counts.sum() > 8 * len(counts)
    return bool(len(counts) and (is_few or counts.index.isin(FLAGS).mean() > 0.5))


def starts_again(order: pd.Series, labels: pd.Series, lists: pd.Series) -> bool:
    """Whether times or positions rise under each label, and fall where a list's label changes."""
    steps, is_new = to_numbers(order).groupby(lists).diff(), labels != labels.shift()
    within, between = steps[~is_new].dropna(), steps[is_new].dropna()
    return bool((within >= 0).mean() > 0.9 and (between < 0).mean() > 0.7)


def by_name(table: Table, body: pd.DataFrame, role: str, messages: ReadingMessages) -> str | None:
    """The column whose name is the most usual one for `role`."""
    tiers = in_tiers(body.columns, ROLE_NAMES[role])
    best = next((tier for tier in tiers if tier), None)
    if best is None:
        return None
    differ = any(not body[name].equals(body[best[0]]) for name in best)
    if differ and role not in ("time", "position", "switch"):
        raise UnclearReadingError(
            table.error(f"the {role} could be in any of these columns: {some(best)}."),
            [{f"{role}_column": name} for name in best],
            f"Choose one with --{role}-column.",
        )
    if others := [name for tier in tiers for name in tier if name != best[0]]:
        messages.notes.append(
            f"Column '{best[0]}' gives the {role}, not {some(map(repr, others))}; "
            f"--{role}-column changes that."
        )
    return best[0]


def _suits(sheet: ListSheet, name: str, role: str) -> bool:
    """Whether a column's contents could play the role that its name suggests."""
    body, values, key = sheet.body, sheet.body[name], name_key(name)
    subject = sheet.roles.get("subject")
    if key not in names_of(role):
        return role not in ("time", "switch")
    if role == "item" and mostly_numbers(values):
        # Numbers are items only where no column of words could be.
        return all(mostly_numbers(body[other]) for other in named_as(body.columns, "item"))
    if key in ROLE_NAMES["item"][0] and body.shape[1] > 2 and are_flags(values):
        return False
    if role == "switch":
        return subject is not None and are_marks(values, body[subject])
    if role == "time" and is_clock(values):
        start = start_of(body, name)
        return bool(start and kind_since(body, start, name))
    if key == "time" and subject:
        return _varies_by_row(values, body[subject])
    return key != "patient" or values.nunique() > 2


def _varies_by_row(values: pd.Series, subjects: pd.Series) -> bool:
    """Whether most rows differ from the row before, as positions do and list numbers do not."""
    same_person = ((subjects == subjects.shift()) | (subjects == "")) & (values != "")
    changes = (values != values.shift())[same_person]
    numeric = to_numbers(values.head(50)).notna().any() or values.str.contains(":").any()
    return bool(numeric and len(changes) > 0 and changes.mean() > 0.5 and values.nunique() > 2)
