"""Which column is which, by the names that researchers and their tools use."""

import re
from dataclasses import dataclass, field

import pandas as pd

from ..errors import some
from ..log import Notebook
from ..tables import Table
from ..text import mostly_numbers, name_key, to_numbers
from .options import ReadOptions
from .switch_marks import are_marks


def _names(*tiers: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(tier.split()) for tier in tiers)


ONSET_NAMES, INTERVAL_NAMES, OTHER_TIME_NAMES = _names(
    "onset onsets onsettime responseonset responseonsettime rtstart elapsed elapsedtime onsetms",
    "irt irts interresponsetime irtms",
    "rt rts rtms responsetime reactiontime latency time times timems seconds ms",
)
# For each role, the names in an earlier tier win over those in a later one.
ROLE_NAMES = {
    "subject": _names(
        "subject subjects subj subjectid subjid subid sid sub subjectnumber subjectno subjectcode "
        "participant participants participantid participantnumber participantno participantcode "
        "pid ppt pp person personid respondent respondentid informant prolificpid prolificid "
        "workerid proband vp vpn sujeto participante sujet",
        "id patientid recordid studyid caseid userid responseid",
        "name patient",
    ),
    "item": _names(
        "checkedwords corrected correctedresponse cleaned cleanedresponse",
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
        "responseno responseorder itemnum itemnumber itemno wordnumber wordnum wordorder"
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


def names_of(*roles: str) -> frozenset[str]:
    return frozenset(name for role in roles for tier in ROLE_NAMES[role] for name in tier)


@dataclass
class Columns:
    """The column that plays each role, and those that tell one person's lists apart."""

    roles: dict[str, str] = field(default_factory=dict)
    lists: list[str] = field(default_factory=list)

    def unused(self, body: pd.DataFrame) -> list[str]:
        return [name for name in body.columns if name not in {*self.roles.values(), *self.lists}]


def find_columns(
    table: Table, body: pd.DataFrame, options: ReadOptions, notebook: Notebook
) -> Columns:
    """The user's choices first, then the usual names."""
    found = Columns()
    for role in ROLE_NAMES:
        if wanted := getattr(options, f"{role}_column"):
            found.roles[role] = table.column(body, wanted, f"--{role}-column")
    if len(set(found.roles.values())) < len(found.roles):
        raise table.error("one column was named for two roles. Check the --…-column options.")
    found.lists = [table.column(body, name, "--list-column") for name in options.list_column]
    within = name_key(options.within or "")
    found.lists += [name for name in found.unused(body) if within and name_key(name) == within]

    for role in ROLE_NAMES:
        if role not in found.roles:
            usable = [name for name in found.unused(body) if _suits(role, body[name], found, body)]
            if name := by_name(table, usable, role, notebook):
                found.roles[role] = name
    for name in found.unused(body):
        if name_key(name) in LIST_NAMES:
            found.lists.append(name)
        elif name_key(name) in TRIAL_NAMES and "subject" in found.roles:
            # 'Trial' numbers the lists in some files and the responses in others.
            if not _varies_by_row(body[name], body[found.roles["subject"]]):
                if name_key(name) not in names_of("item"):
                    found.lists.append(name)
            elif mostly_numbers(body[name]):
                found.roles.setdefault("position", name)
    return found


def by_name(table: Table, columns: list[str], role: str, notebook: Notebook) -> str | None:
    """The column whose name is the most usual one for `role`."""
    keys = {name: name_key(re.sub(r" \(\d+\)$", "", name)) for name in columns}
    tiers = [[name for name in columns if keys[name] in tier] for tier in ROLE_NAMES[role]]
    best = next((tier for tier in tiers if tier), None)
    if best is None:
        return None
    if len(best) > 1 and role not in ("time", "position", "switch"):
        raise table.error(
            f"the {role} could be in any of these columns: {some(best)}. "
            f"Choose one with --{role}-column."
        )
    if others := [name for tier in tiers for name in tier if name != best[0]]:
        notebook.notes.append(
            f"Column '{best[0]}' gives the {role}, not {some(map(repr, others))}; "
            f"--{role}-column changes that."
        )
    return best[0]


def _suits(role: str, values: pd.Series, found: Columns, body: pd.DataFrame) -> bool:
    """Whether a column's contents could play the role that its name suggests."""
    key = name_key(str(values.name))
    if key not in names_of(role):
        return bool(re.search(r" \(\d+\)$", str(values.name))) and role not in ("time", "switch")
    if role == "item" and mostly_numbers(values):
        # Numbers are items only where no column of words could be.
        return not any(
            name_key(name) in names_of("item") and not mostly_numbers(body[name])
            for name in body.columns
        )
    if role == "switch":
        return "subject" in found.roles and are_marks(values, body[found.roles["subject"]])
    if key == "time" and "subject" in found.roles:
        return _varies_by_row(values, body[found.roles["subject"]])
    return key != "patient" or values.nunique() > 2


def _varies_by_row(values: pd.Series, subjects: pd.Series) -> bool:
    """Whether most rows differ from the row before, as positions do and list numbers do not."""
    same_person = ((subjects == subjects.shift()) | (subjects == "")) & (values != "")
    changes = (values != values.shift())[same_person]
    numeric = to_numbers(values.head(50)).notna().any() or values.str.contains(":").any()
    return bool(numeric and len(changes) > 0 and changes.mean() > 0.5 and values.nunique() > 2)
