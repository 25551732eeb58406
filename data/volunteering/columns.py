"""Finding named columns under a table's header."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from ..errors import first_marked, some
from ..log import ReadingMessages
from ..tables import Table
from ..text import in_tiers, name_key

# For each role, its usual names. An earlier tier wins over a later one.
type Roles = Mapping[str, Sequence[Collection[str]]]

LABEL_NAMES = (
    {"label", "labels", "truelabel"},
    {"class", "classlabel"},
    {"category", "topic", "sentiment"},
)
SIMULATED_NAMES = ({"simulated"},)


def read_columns(
    table: Table,
    roles: Roles,
    needed: Sequence[str],
    chosen: Mapping[str, str | None],
    messages: ReadingMessages,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows under the header with a column for each role found, and those columns' own names.

    `chosen` has an entry for each role that an option can name.
    """
    position = _header(table, roles, needed, chosen)
    if position:
        lines = (" ".join(filter(None, row))[:60] for row in table.cells.head(position).to_numpy())
        messages.notes.append(f"Skipped above the table, as a title: {some(map(repr, lines))}.")
    body = table.below_header(position)
    names = choose_columns(table, body, roles, needed, chosen)
    header = table.cells.iloc[position]
    beyond = table.cells.iloc[position + 1 :, (header != "").to_numpy().nonzero()[0][-1] + 1 :]
    if (spilt := (beyond != "").any(axis=1)).any():
        raise table.error(
            "there are more cells than the header has names. Put quotation marks around text "
            "that holds the separator, or give every column a name.",
            first_marked(spilt),
        )
    return pd.DataFrame({role: body[name] for role, name in names.items()}), names


def choose_columns(
    table: Table,
    body: pd.DataFrame,
    roles: Roles,
    needed: Sequence[str],
    chosen: Mapping[str, str | None],
) -> dict[str, str]:
    """The user's choices first, then the usual names."""
    names = {
        role: table.column(body, name, f"--{role}-column") for role, name in chosen.items() if name
    }
    if len(set(names.values())) < len(names):
        raise table.error("one column was named for two roles. Check the --…-column options.")
    for role, tiers in roles.items():
        if role in names:
            continue
        free = [name for name in body.columns if name not in names.values()]
        best = next(filter(None, in_tiers(free, tiers)), [])
        option = f", or name it with --{role}-column" if role in chosen else ""
        if len(best) > 1:
            raise table.error(
                f"the {role} could be in any of these columns: {some(best)}. Keep one{option}."
            )
        if best:
            names[role] = best[0]
        elif role in needed:
            raise table.error(
                f"no column gives the {role}. Its columns are: "
                f"{some(name[:30] for name in body.columns)}. Head one '{role}'{option}."
            )
    return names


def says_simulated(rows: pd.DataFrame) -> bool:
    return "simulated" in rows and bool(rows["simulated"].str.lower().isin(["yes", "true"]).any())


def _header(
    table: Table, roles: Roles, needed: Sequence[str], chosen: Mapping[str, str | None]
) -> int:
    """The first of the top rows that names the most roles, needed ones above all."""
    known = {
        role: {name_key(name)} if (name := chosen.get(role)) else set().union(*tiers)
        for role, tiers in roles.items()
    }
    scores = []
    for row in table.top.to_numpy():
        keys = {name_key(cell) for cell in row if 0 < len(cell) < 100}
        named = {role for role, names in known.items() if keys & names}
        scores.append((len(named & set(needed)), len(named)))
    # One chance word, such as the phrase 'class', does not make a row the header.
    best = max(scores)
    return scores.index(best) if best[0] == len(needed) or best[1] > 1 else 0
