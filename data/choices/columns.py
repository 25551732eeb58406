"""Which column of a table of answers is which, by its name or by the user's option."""

from collections.abc import Mapping, Sequence
from itertools import chain

import pandas as pd

from ..errors import some
from ..lists.columns import is_off
from ..log import ReadingMessages
from ..tables import Table
from ..text import find_name, in_tiers, name_key, numbered_families, split_names
from .header import FILE, joined
from .sheet import Sheet

# For each role, the names before a bar win over those after it.
ROLE_NAMES = {
    "item": "item word term alternative alt option stimulus itemid altid mode concept | text",
    "best": "bestitem best most mostitem mostpositive bestword bestchoice",
    "worst": "worstitem worst least leastitem mostnegative worstword worstchoice",
    "chosen": "chosen choice chose selected selection chosenitem picked pick winner",
    "label": "label labels y class sentiment polarity | positive",
    "direction": "direction polarityasked asked query questiontype",
    "rank": "rank ranking",
    "positives": "positives npositive numpositive neutralafter neutralpoint neutral",
    "question": "question questionid ques qid set setid choiceset chid tuple task trial case "
    "| id obs",
    "annotator": "annotator annotatorid rater raterid judge worker workerid subject subjectid "
    "participant participantid respondent respondentid respid person "
    "individual user userid | pid",
    "simulated": "simulated",
}
TIERS = {role: [tier.split() for tier in text.split("|")] for role, text in ROLE_NAMES.items()}
ITEM_STEMS = frozenset({"item", "word", "option", "alternative", "alt", "stimulus", "choice"})
RANK_STEMS = frozenset({"rank", "ranking"})
KNOWN_NAMES = frozenset(
    {name for tiers in TIERS.values() for tier in tiers for name in tier}
    | {f"{stem}1" for stem in ITEM_STEMS | RANK_STEMS}
)


def match_columns(
    tables: Sequence[Table], options: Mapping[str, str | None], messages: ReadingMessages
) -> Sheet:
    """`options` give a role's column, several for a set or a ranking, or 'none' for no column."""
    given = {role: str(name) for role, name in options.items() if name}
    named = {role: name for role, name in given.items() if not is_off(name)}
    wanted = {name_key(part) for name in named.values() for part in (name, *split_names(name))}
    # A column's number is no name to find the header by.
    known = KNOWN_NAMES | {key for key in wanted if key and not key.isdecimal()}
    table, body, captions, headers = joined(tables, known, messages)
    sheet = Sheet(table, body, captions, frozenset(given), headers)
    spans = {"item": sheet.shown, "rank": sheet.ranked}
    for role, name in named.items():
        option = f"--{role}-column"
        if role in spans and "," in name and find_name(body.columns, name) is None:
            spans[role] += [table.column(body, part, option) for part in split_names(name)]
        else:
            sheet.roles[role] = table.column(body, name, option)
    _refuse_shared_column(sheet)
    for role, tiers in TIERS.items():
        if role in named:
            continue
        rivals, *others = in_tiers(sheet.free(), tiers)
        found = list(chain(rivals, *others))
        if role in given:
            sheet.turned_off += rivals or found[:1]
        elif len(rivals) > 1:
            remedy = f"Choose with --{role}-column" if role in options else "Rename all but one"
            raise table.error(f"the {role} could be in any of: {some(rivals)}. {remedy}.")
        elif found:
            sheet.roles[role] = found[0]
    for role, stems in (("item", ITEM_STEMS), ("rank", RANK_STEMS)):
        family = _family(sheet.free(), stems)
        if role in given and role not in named:
            sheet.turned_off += family
        elif not spans[role]:
            spans[role] += family
    if tables[1:]:
        _find_people_by_file(sheet)
    return sheet


def _find_people_by_file(sheet: Sheet) -> None:
    """With no column named for them, each file is a person, who may have an `id` of their own."""
    sheet.used.append(FILE)
    if not sheet.lacks("annotator"):
        return
    body, name = sheet.body, find_name(sheet.free(), "id")
    if name is None:
        sheet.roles["annotator"] = FILE
    elif (body.groupby(FILE)[name].nunique() == 1).all():
        sheet.roles["annotator"] = name if body[name].nunique() > 1 else FILE


def is_known(columns: pd.Index) -> bool:
    return any(in_tiers(columns, [KNOWN_NAMES]))


def _refuse_shared_column(sheet: Sheet) -> None:
    """One column may be both the person and the question, and nothing else twice."""
    roles: dict[str, str] = {}
    for role, name in sheet.roles.items():
        other = roles.setdefault(name, role)
        if other != role and {other, role} != {"question", "annotator"}:
            raise sheet.table.error(f"--{other}-column and --{role}-column both name '{name}'.")


def _family(columns: list[str], stems: frozenset[str]) -> list[str]:
    families = numbered_families(columns).items()
    return next((list(own.values()) for stem, own in families if name_key(stem) in stems), [])
