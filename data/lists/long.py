"""The long layout: one row for each response."""

import pandas as pd

from ..errors import counted, first_marked, some
from ..log import Notebook
from ..tables import Table
from ..text import fold, map_distinct
from .columns import Columns
from .responses import Responses


def long(
    table: Table,
    body: pd.DataFrame,
    columns: Columns,
    notebook: Notebook,
    *,
    has_header: bool = True,
) -> Responses:
    body = _without_comments(body, notebook)
    item = body[columns.roles["item"]]
    if (broken := item.str.contains("[\r\n]")).any():
        raise table.error(
            "a response runs over several lines. Look for a stray quotation mark, or give "
            "--layout list-in-cell if each cell holds a list.",
            first_marked(broken),
        )
    last = body.columns[-1]
    if has_header and last.startswith("column ") and last in columns.unused(body):
        row = first_marked(body[last] != "")
        raise table.error(
            f"'{body[last][row]}' is in a column with no name. If it is part of a response, put "
            "the response in quotation marks; otherwise give the column a name.",
            row,
        )
    body = _fill_down(table, body, columns, notebook)
    cells = pd.DataFrame({role: body[name] for role, name in columns.roles.items()})
    return Responses(
        "long",
        columns.roles,
        cells.reset_index(names="row"),
        body.drop(columns=list(columns.roles.values())).reset_index(drop=True),
        columns.lists,
    )


def _without_comments(body: pd.DataFrame, notebook: Notebook) -> pd.DataFrame:
    """SNAFU skips rows that start with '#'. Ids such as '#12' on every row are no comments."""
    comment = body.iloc[:, 0].str.startswith("#")
    if not comment.any() or comment.sum() * 2 > (body.iloc[:, 0] != "").sum():
        return body
    notebook.warnings.append(
        f"Skipped {counted(int(comment.sum()), 'row')} starting with '#', as comments: "
        f"row {some(body.index[comment])}."
    )
    return body[~comment]


def _fill_down(
    table: Table, body: pd.DataFrame, columns: Columns, notebook: Notebook
) -> pd.DataFrame:
    """Copy down what is written only on a person's first row, as merged cells leave it."""
    subject = columns.roles["subject"]
    ids = body[subject]
    blank = ids == ""
    if blank.any():
        is_repeated = ((ids == ids.shift()) & ~blank).sum() > 0.2 * (~blank).sum()
        if blank.iloc[0] or is_repeated:
            raise table.error(
                f"column '{subject}' is empty, so it is unclear whose response this is. "
                "Fill it in, or delete the row.",
                first_marked(blank),
            )
        ids = ids.mask(blank).ffill()
    people = map_distinct(ids, fold)
    block = (people != people.shift()).cumsum()
    named = [columns.roles[role] for role in ("group", "category") if role in columns.roles]
    filled = {subject: ids} | {
        name: body[name].mask(body[name] == "").groupby(block).ffill().fillna("")
        for name in named + columns.lists
    }
    if changed := [name for name, values in filled.items() if (values != body[name]).any()]:
        notebook.notes.append(
            f"Empty cells under {some(map(repr, changed))} took the value above them."
        )
    return body.assign(**filled)
