"""Find the layout of a table of answers and read it, or say which options it needs."""

from collections.abc import Sequence

from ..errors import SwirlError, some
from ..log import ReadingLog, ReadingMessages
from .columns import is_known
from .grids import by_person, find_grids
from .grouping import as_options, find_signed_answers, likely_roles, settle_questions
from .layouts import Record, by_alternative, by_question
from .sheet import Sheet, code_of
from .wide import by_choice, find_wide_form

CHOICE_ROLES = frozenset({"best", "worst", "chosen", "rank"})


def read_sheet(
    sheet: Sheet, best_codes: Sequence[str], messages: ReadingMessages
) -> tuple[list[Record], ReadingLog]:
    if best_codes and "chosen" in sheet.roles and not sheet.shown:
        _recode_picks(sheet, best_codes, messages)
        best_codes = ()
    find_signed_answers(sheet, messages)
    is_plain = _has_items(sheet) and _has_answers(sheet)
    if not is_plain and (grids := find_grids(sheet)):
        layout, records = "a row for each person", by_person(sheet, grids, best_codes, messages)
    elif best_codes:
        raise sheet.table.error(
            "no columns hold a grid of best–worst answers, so --best-code has no use. If one "
            "column holds the codes, name it with --chosen-column."
        )
    elif is_plain:
        layout, records = _read_plain(sheet, messages)
    elif form := find_wide_form(sheet):
        layout = "a row for each choice, with columns for each item"
        records = list(by_choice(sheet, form, messages))
    else:
        raise _missing_columns(sheet)
    spans = {"set": sheet.shown, "ranking": sheet.ranked}
    columns = {role: f"{names[0]} to {names[-1]}" for role, names in spans.items() if names}
    simulated = bool((sheet.text("simulated") == "yes").any())
    table = sheet.table
    return records, ReadingLog(
        table.name, f"{layout}, in {table.form}", columns | sheet.roles, simulated=simulated
    )


def _has_items(sheet: Sheet) -> bool:
    return bool(sheet.shown or sheet.ranked or "item" in sheet.roles)


def _has_answers(sheet: Sheet) -> bool:
    return bool(sheet.ranked or sheet.roles.keys() & (CHOICE_ROLES | {"label"}))


def _read_plain(sheet: Sheet, messages: ReadingMessages) -> tuple[str, list[Record]]:
    roles = sheet.roles
    # Without the columns that they qualify, these say nothing, and are named as not read.
    if "chosen" not in roles:
        roles.pop("direction", None)
    if "rank" not in roles and not sheet.ranked:
        roles.pop("positives", None)
    if CHOICE_ROLES & roles.keys() and not sheet.shown and not sheet.ranked:
        settle_questions(sheet)
        return "a row for each alternative", list(by_alternative(sheet, messages))
    if "rank" in roles and not sheet.ranked:
        raise sheet.table.error(
            f"'{roles['rank']}' cannot hold a whole ranking. Use columns Rank1, Rank2 and so on."
            + sheet.remedy("rank")
        )
    for role in ("question", "rank"):
        roles.pop(role, None)
    return "a row for each question", list(by_question(sheet, messages))


def _recode_picks(sheet: Sheet, best_codes: Sequence[str], messages: ReadingMessages) -> None:
    """One column with a code for best and another for worst becomes 1, −1 and 0."""
    name = sheet.roles["chosen"]
    codes = sheet.codes(name)
    used = set(codes) - {"", "0"}
    best = used & set(map(code_of, best_codes))
    if len(best) != 1 or len(used) != 2:
        raise sheet.table.error(
            f"--best-code must be one of two codes under '{name}', which has {some(sorted(used))}."
        )
    (top,), (bottom,) = best, used - best
    sheet.body[name] = codes.map({top: "1", bottom: "-1"}).fillna("0")
    messages.notes.append(f"Under '{name}', {top} was read as best and {bottom} as worst.")


def _missing_columns(sheet: Sheet) -> SwirlError:
    """Every option that is needed, in one message."""
    names = some(sheet.body.columns, 20)
    if not is_known(sheet.body.columns) and not sheet.given:
        problem = (
            "no row names the columns as Item1,Item2,BestItem, or question,item,chosen, or "
            f"item,label do. The first row has: {names}."
        )
    else:
        present = {"items": _has_items(sheet), "answers": _has_answers(sheet)}
        absent = " or the ".join(what for what, is_there in present.items() if not is_there)
        problem = f"no column holds the {absent}. Its columns are: {names}."
    if not sheet.shown and (likely := likely_roles(sheet)):
        advice = f"If it has a row for each alternative, give {as_options(likely)}."
        return sheet.table.error(f"{problem} {advice}")
    if not _has_answers(sheet):
        problem += sheet.of_ratings(sheet.free())
    if not _has_items(sheet):
        problem += " Name the items' column with --item-column, or a set's columns there as A,B,C."
    if not _has_items(sheet) and "chosen" in sheet.roles:
        problem += " With a column for each item, such as cost.bus, the choice must say 'bus'."
    if not _has_answers(sheet):
        problem += (
            " Name the answers with --chosen-column, --best-column and --worst-column, "
            "--rank-column or --label-column."
        )
    return sheet.table.error(problem)
