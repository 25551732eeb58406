"""What is known of the annotators: their groups, and columns that a formula may name."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..errors import SwirlError, some
from ..lists.assemble import Draft, label, without_slips
from ..lists.options import ReadOptions
from ..lists.people import GroupSource, join_people, read_people
from ..log import ReadingMessages
from ..tables import TableSource
from ..text import find_name, name_key
from .layouts import Record
from .sheet import Sheet

GROUP_NAMES = frozenset({"group", "diagnosis", "agegroup", "cohort"})
MOSTLY = 0.75
# These describe one answer, though many people have the same value throughout.
OF_ANSWERS = frozenset({"away", "seconds"})


def read_annotators(
    sheet: Sheet | None,
    records: Sequence[Record],
    groups: GroupSource | Sequence[TableSource] | None,
    options: ReadOptions,
    messages: ReadingMessages,
) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """`Answers.group_of` and `Answers.annotator_variables`.

    They come from `groups`, and from the answers' own columns that keep one value for each
    annotator. Such a column is taken for the groups only if the user names it.
    """
    sources: Sequence[Any] = (
        [] if groups is None else groups if isinstance(groups, list | tuple) else [groups]
    )
    tables = [read_people(source, options, messages) for source in sources]
    names = list(dict.fromkeys(one.answer.annotator for one in records if one.answer.annotator))
    if not names:
        if tables or options.group_column:
            raise SwirlError(
                "Groups are of annotators, and these answers name none. Name their column with "
                "--annotator-column."
            )
        return {}, {}
    people = pd.DataFrame({"subject": names, "group": ""})
    variables = pd.DataFrame(index=people.index)
    wanted = options.group_column
    if wanted and any(find_name(rows.columns, wanted) for _, rows in tables):
        wanted = None
    if sheet is not None:
        own = wanted and sheet.table.column(sheet.body, wanted, "--group-column")
        variables = _own_columns(sheet, records, own, options, messages).reindex(names).fillna("")
        variables = variables.set_axis(people.index)
        if own:
            people["group"] = without_slips(variables.pop(own), "group", messages)
            sheet.used.append(own)
        elif not tables and (likely := [x for x in variables if name_key(str(x)) in GROUP_NAMES]):
            messages.notes.append(f"To compare groups, give --group-column {likely[0]}.")
        sheet.of_annotators = list(variables.columns)
    elif wanted:
        raise SwirlError(f"No --groups table has the column '{wanted}' (--group-column).")
    draft = Draft(people, variables, pd.DataFrame())
    if tables:
        join_people(draft, tables, options, messages, "answers")
    group_of = dict(zip(names, draft.table["group"], strict=True))
    if (tables or wanted) and len(set(group_of.values()) - {""}) < 2:
        messages.warnings.append(
            "The annotators fall into fewer than two groups, so no groups can be compared. If "
            "they should be, check --group-column."
        )
    by_column = {str(k): dict(zip(names, own, strict=True)) for k, own in draft.variables.items()}
    return group_of if any(group_of.values()) else {}, by_column


def _own_columns(
    sheet: Sheet,
    records: Sequence[Record],
    group: str | None,
    options: ReadOptions,
    messages: ReadingMessages,
) -> pd.DataFrame:
    """A value may stand on only some of an annotator's rows."""
    who = pd.Series({row: one.answer.annotator for one in records for row in one.rows})
    of_items = {name for own in sheet.varying.values() for name in own.values()}
    found = {}
    for name in dict.fromkeys([*filter(None, [group]), *sheet.free()]):
        if name in of_items or name in OF_ANSWERS:
            continue
        values = label(sheet.body[name].loc[who.index], options)
        by_annotator = values[values != ""].groupby(who)
        counts = by_annotator.nunique().drop("", errors="ignore")
        if name == group and counts.max() > 1:
            raise sheet.table.error(
                f"annotator {some(counts.index[counts > 1])} has more than one value under "
                f"'{name}'. Each annotator must be in one group."
            )
        if name == group and counts.empty:
            raise sheet.table.error(f"the column '{name}' (--group-column) is empty.")
        if counts.max() == 1:
            found[name] = by_annotator.first()
        elif (by_annotator.size()[counts.index[counts == 1]] > 1).sum() > MOSTLY * who.nunique():
            messages.warnings.append(
                f"The column '{name}' has one value for most annotators, but several for "
                f"{some(counts.index[counts > 1])}. To use it as a covariate, mend that."
            )
    return pd.DataFrame(found)
