"""The page's controls. Each sets the option of its own name, and messages call it by its label."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...data.keywords import with_options


@dataclass(frozen=True)
class Control:
    """It holds text, unless it `is_switch`, `is_many`, or has `choices`, with their words."""

    label: str
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    is_switch: bool = False
    is_many: bool = False

    def takes(self, value: Any) -> bool:
        if self.is_many:
            return isinstance(value, list) and all(isinstance(one, str) for one in value)
        if self.is_switch:
            return isinstance(value, bool)
        return isinstance(value, str) and (not self.choices or value in ("", *self.choices))


STANDS_FOR = {
    "subject": "a person",
    "category": "a category",
    "visit": "a visit",
    "group": "a group",
}
LAYOUTS = {"long": "a row for each word", "row-per-person": "a row for each list"}
LAYOUTS |= {"column-per-person": "a column for each list", "list-in-cell": "a whole list in a cell"}
# What a column can be, by the option that says so.
ROLES = {
    "subject_column": "Person",
    "item_column": "Words",
    "group_column": "Group",
    "category_column": "Category",
    "list_column": "Visit or list",
    "position_column": "Position",
    "time_column": "Time",
    "switch_column": "Marked switch",
}
READING = {
    "layout": Control("Layout", choices=LAYOUTS),
    "header": Control("First row names the columns", choices={"yes": "yes", "no": "no"}),
    "sheet": Control("Sheet", "Its name or number"),
    "groups_sheet": Control("Sheet of the table of groups"),
    "sheets_are": Control("Each sheet is", choices=STANDS_FOR),
    "files_are": Control("Each file is", choices=STANDS_FOR),
    "names": Control("Pattern of the files’ names", "As {subject}_{category}"),
    "separator": Control(
        "Separator", choices={x: x for x in ("comma", "semicolon", "tab", "bar", "space")}
    ),
    "split_at": Control("Words in a cell are parted by", "space, or a mark"),
    "encoding": Control("Text encoding", "As cp1250"),
    "missing": Control("Codes for no value", "As 88,skip or age=999"),
    "where": Control("Use only rows where", "As phase=recall; site=A,B"),
    "category": Control("Use only this category"),
    "only_group": Control("Use only this group"),
    "order": Control("Order of the visits", "As 6 months,1 year"),
    "time_kind": Control(
        "Times run from", choices={"onset": "the start", "interval": "the last word"}
    ),
    "time_unit": Control("Unit of the times", choices={"s": "seconds", "ms": "milliseconds"}),
    "first_seconds": Control("Use only the first seconds"),
    "letter": Control("Letter", "Of a letter task with no category"),
    "speaker": Control("Speaker", "In a transcript, the participant"),
    "phrases": Control("Keep as one response", "In a transcript, as ice cream,hot dog"),
    "not_phrases": Control("Do not join", "In a transcript"),
    "from_prompt": Control("Count times from the examiner’s prompt", is_switch=True),
    "keep_incomplete": Control("Keep lists that are not complete", is_switch=True),
    "drop_duplicates": Control("Drop duplicated rows", is_switch=True),
}
CLEANING = {
    "language": Control("Language", "Its code, as en, de or es"),
    "fillers": Control("Your own words to drop", "As like,well"),
    "scheme": Control(
        "Scheme of subcategories", choices={"animals": "English animals (model-written)"}
    ),
    "as_written": Control("Count words as written", is_switch=True),
}
OF_READER = {name: Control(label) for name, label in ROLES.items()} | READING | CLEANING
CONTROLS = OF_READER | {
    # The question.
    "question": Control("Question"),
    "reference": Control("Compare the others with"),
    "within": Control("Column of visits"),
    "covariates": Control("Symptoms and other covariates", is_many=True),
    "categorical": Control("Numbers that are only labels", is_many=True),
    "primary": Control("Primary outcomes", is_many=True),
    "apart": Control("Fit each category apart", is_switch=True),
    "time_limit": Control("Time limit in seconds", "Leave it empty to judge it from the lists"),
    "no_times": Control("Leave out the times", is_switch=True),
    # One patient.
    "said": Control("What was said"),
    "patient": Control("Name or code", "Shown on the page"),
    "details": Control("Details", "What the norms need, as age=72, education=12, category=animals"),
    "norms": Control("Compare with"),
    # Choices.
    "poles": Control("The two ends of the scale", "Best first, as learned early, learned late"),
    "exclude": Control("Items to leave out", "As A,B"),
    "annotators": Control("Estimate how carefully each person answered", is_switch=True),
    "drop_bad_rows": Control("Drop rows that cannot be answers", is_switch=True),
    "best_column": Control("Column of the best item"),
    "worst_column": Control("Column of the worst item"),
    "chosen_column": Control("Column of the chosen item"),
    "annotator_column": Control("Column of the person"),
}
# Options that the page gives in another way.
OTHERS = {"groups": "the table of groups", "corrections": "the corrections"}
OTHERS |= {"table": "the published table", "labels": "the names for the report"}
OTHERS |= {"no_header": f"“{READING['header'].label}” set to no"}
ABSENT = "\0"


def for_page(message: object) -> str:
    """With controls in place of options. Advice that needs an option which the page lacks goes."""

    def named(option: str, value: str) -> str:
        if option in ROLES:
            label = ROLES[option]
            return (
                f"no “{label}” column" if value == "none" else f"the role “{label}” {value}".strip()
            )
        if option not in CONTROLS:
            return OTHERS.get(option, f"{ABSENT}{option.replace('_', ' ')} {value}".strip())
        own = CONTROLS[option]
        return f"“{own.label}”" + (f" set to {own.choices.get(value, value)}" if value else "")

    text = with_options(str(getattr(message, "for_commands", message)), named)
    first, *advice = re.split(r"(?<=[.?])(?=\s+[A-Z\0“])", text)
    return first.replace(ABSENT, "") + "".join(part for part in advice if ABSENT not in part)
