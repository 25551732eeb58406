"""Joining a separate table of groups and covariates to the lists."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import ReadingMessages, Unread
from ..tables import Table, TableSource, open_table
from ..text import find_name, mostly_numbers, name_key, normalise_word
from ..unread import account, skip
from .assemble import Draft, id_key, label, without_slips
from .columns import LIST_NAMES, by_name, names_of, with_joint_ids
from .header import count_title_rows, looks_like_id
from .options import ReadOptions

type GroupSource = TableSource | Mapping[str, str] | Mapping[int, str] | pd.Series

# Stands for the column of groups while tables are joined. No column can have this name.
GROUP = " "


def read_people(
    source: GroupSource, options: ReadOptions, messages: ReadingMessages
) -> tuple[Table, pd.DataFrame]:
    """The table and its rows, under their column names."""
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["subject", "group"], dtype=object)
    table = open_table(source, messages, options.groups_sheet, usual_encoding=options.encoding)
    if table.cells.shape[1] < 2:
        raise table.error("a table of groups needs two columns or more: the id, then the group.")
    given = {name_key(name) for name in (options.subject_column, options.group_column) if name}
    # 'patient' and 'name' are also what a cell may say.
    header = table.find_header((names_of("subject", "group") - {"patient", "name"}) | given)
    if header is None:
        header = count_title_rows(table)
        ids = table.cells.iloc[header:, 0]
        if looks_like_id(ids.iloc[0]) or not ids.iloc[1:].map(looks_like_id).all():
            if table.cells.shape[1] > 2 and not looks_like_id(ids.iloc[0]):
                return table, table.below_header(header)
            if table.cells.shape[1] > 2:
                raise table.error("add a first row that names the columns: subject, group, …")
            return table, table.cells.iloc[header:].set_axis(["subject", "group"], axis=1)
    return table, with_joint_ids(table.below_header(header), options.subject_column)


def join_people(
    draft: Draft,
    tables: Sequence[tuple[Table, pd.DataFrame]],
    options: ReadOptions,
    messages: ReadingMessages,
    what: str = "lists",
) -> tuple[list[str], list[str]]:
    """Fill in the draft's groups and variables. Returns the ids that only one side has.

    Several tables may hold different people, or different columns of the same people. `what` is
    what the people gave.
    """
    name, joined = some(table.name for table, _ in tables), pd.DataFrame(index=draft.table.index)
    matched, only_in_groups = set[str](), list[str]()
    for table, rows in tables:
        own, known, unknown = _for_each_list(
            draft, table, rows, options, messages, what, is_alone=len(tables) == 1
        )
        matched, only_in_groups = matched | known, only_in_groups + unknown
        for column, given in own.items():
            twin = find_name(joined.columns, str(column)) or str(column)
            before = joined.get(twin, given)
            if (differs := _differ(before, given)).any():
                who = some(draft.table["subject"][differs].unique())
                raise table.error(
                    f"its {twin.strip() or 'group'} for subject {who} is not that of an earlier "
                    "--groups table. Mend one, or rename its column."
                )
            joined[twin] = before.where(before != "", given)
    if GROUP in joined:
        given = without_slips(label(joined.pop(GROUP), options), "group", messages)
        if (differs := _differ(draft.table["group"], given)).any():
            messages.warnings.append(
                f"The {what} and {name} give different groups for subject "
                f"{some(draft.table['subject'][differs].unique())}. {name} was used."
            )
        draft.table["group"] = given
        lacking = draft.table["subject"][(given == "") & draft.table["subject"].isin(matched)]
        if len(tables) > 1 and len(lacking):
            messages.warnings.append(
                f"No table gives a group for {some(lacking.unique())}. Name each table's column of "
                "groups alike."
            )
    twins = [find_name(draft.variables.columns, column) for column in joined.columns]
    draft.variables = draft.variables.drop(columns=list(filter(None, twins))).join(joined)

    only_in_lists = [
        subject for subject in draft.table["subject"].unique() if subject not in matched
    ]
    only_in_groups = list(dict.fromkeys(only_in_groups))
    has = f"{name} {'has' if len(tables) == 1 else 'have'}"
    if only_in_lists:
        messages.warnings.append(
            f"{has} no row for {counted(len(only_in_lists), 'person', 'people')} with "
            f"{'a list' if what == 'lists' else what}: {some(only_in_lists, 30)}."
        )
    if only_in_groups:
        messages.warnings.append(
            f"{has} {counted(len(only_in_groups), 'id')} with no {what.removesuffix('s')}: "
            f"{some(only_in_groups, 30)}."
        )
    return only_in_lists, only_in_groups


def _differ(a: pd.Series, b: pd.Series) -> pd.Series:
    return (a != "") & (b != "") & (a.map(normalise_word) != b.map(normalise_word))


def _for_each_list(
    draft: Draft,
    table: Table,
    rows: pd.DataFrame,
    options: ReadOptions,
    messages: ReadingMessages,
    what: str,
    *,
    is_alone: bool,
) -> tuple[pd.DataFrame, set[str], list[str]]:
    """The table's values, the subjects that it has, and its ids that have no list."""
    subject = find_name(rows.columns, options.subject_column or "")
    subject = subject or by_name(table, rows, "subject", messages) or rows.columns[0]
    others = rows.columns.drop(subject)
    if options.group_column:
        group = find_name(others, options.group_column)
    else:
        group = by_name(table, rows[others], "group", messages)
        # Beside the ids, the one column of the one table is the group, whatever its name.
        if is_alone and len(others) == 1 and not mostly_numbers(rows[others[0]]):
            group = others[0]
    body, rows = rows, rows[rows[subject] != ""]
    if rows.empty:
        raise table.error("there is a header but no people under it.")
    subjects = list(draft.table["subject"].unique())
    matches = match_ids(subjects, rows[subject].unique())
    if not matches:
        raise table.error(
            f"none of its ids ({some(rows[subject].unique(), 3)}) is among those of the {what} "
            f"({some(subjects, 3)}). Use the same ids in both, or check "
            f"--{'subject' if what == 'lists' else 'annotator'}-column."
        )
    known = rows[rows[subject].isin(matches.keys())]
    skip(rows.index, f"ids with no {what}", messages)
    skip(body.index.difference(rows.index), "no id", messages)
    above = table.cells.index[table.cells.index < body.index[0]]
    is_headed = len(above) > 0 and bool(table.cells.loc[above[-1]].isin(body.columns).any())
    header = [above[-1]] if is_headed else []
    unread = account(table, body, known.index, body.columns, messages, header=header)
    messages.unread += [Unread(f"{table.name}, {part.where}", part.cells) for part in unread]
    values = known.drop(columns=subject).apply(label, options=options)
    keys = pd.DataFrame({"": known[subject].map(matches)})
    list_keys = pd.DataFrame({"": draft.table["subject"]})
    visits = LIST_NAMES | {name_key(name) for name in (*options.list_column, options.within or "")}
    for name in list(values.columns):
        shared = find_name(draft.variables.columns, name)
        if shared and name_key(name) in visits | {"time", "trial"}:
            keys[name] = values.pop(name).map(normalise_word)
            list_keys[name] = draft.variables[shared].map(normalise_word)
    distinct = ~pd.concat([keys, values], axis=1).duplicated()
    if (clash := keys[distinct].duplicated()).any():
        row = first_marked(clash)
        raise table.error(
            f"subject {known[subject][row]} has two rows that disagree. Keep one. If they are "
            "two people whose ids lost leading zeros (007 and 7), store the ids as text.",
            row,
        )
    joined = (
        values[distinct]
        .set_axis(pd.MultiIndex.from_frame(keys[distinct]))
        .reindex(pd.MultiIndex.from_frame(list_keys))
        .set_axis(draft.table.index)
        .fillna("")
    )
    used = f"groups from column '{group}'" if group else "no groups (--group-column names them)"
    messages.notes += [*table.notes, f"{table.name}: ids from column '{subject}', {used}."]
    unknown = [name for name in rows[subject].unique() if name not in matches]
    return joined.rename(columns={group: GROUP}), set(matches.values()), unknown


def match_ids(subjects: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """Each of `others` that names a subject: as written, or else as the same number.

    '007' matches 7 only where neither has a better or a rival match.
    """
    by_text = {id_key(subject): subject for subject in subjects}
    others = list(others)
    matches = {other: by_text[id_key(other)] for other in others if id_key(other) in by_text}
    taken = set(matches.values())
    sides: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for subject in by_text.values():
        if subject not in taken:
            sides[_as_number(subject)][0].append(subject)
    for other in others:
        if other not in matches:
            sides[_as_number(other)][1].append(other)
    return matches | {b[0]: a[0] for a, b in sides.values() if len(a) == len(b) == 1}


def _as_number(subject: str) -> str:
    whole = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", subject)
    return whole[1] if whole else normalise_word(subject)
