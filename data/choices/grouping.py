"""In a table with a row for each alternative: which rows make one question, and whose it is."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from ..lists.rivals import flags
from ..log import ReadingMessages
from ..text import find_name, mostly_numbers, name_key
from .sheet import LABELS, MARKS, Sheet

# Names that mean a role only where the cells bear them out.
SIGNED_NAMES = frozenset({"value", "values", "resp", "response", "answer", "bw", "bws", "y"})
BLOCK_NAMES = frozenset({"block", "blockid"})
VAGUE_NAMES = frozenset({"id", "obs"})
# The share of rows in impossible questions past which the grouping itself is in doubt.
MOST_BROKEN = 0.1
FEW_ROWS, SEARCHED_ROWS, SEARCHED_COLUMNS = 50, 3000, 12


def find_signed_answers(sheet: Sheet, messages: ReadingMessages) -> None:
    """bwsTools has 1, 0 and −1 under 'value', and its one column of text holds the items."""
    roles = sheet.roles
    if sheet.shown or sheet.ranked or {"best", "worst", "rank"} & roles.keys():
        return
    label = [roles["label"]] if "label" in roles and "label" not in sheet.given else []
    named = [name for name in sheet.free() + label if name_key(name) in SIGNED_NAMES]
    if not sheet.lacks("chosen"):
        named = [roles["chosen"]] if "chosen" in roles else []
    signed = [name for name in named if set(sheet.codes(name)) - {""} == {"1", "0", "-1"}]
    has_labels = "label" in roles and set(sheet.codes(roles["label"])) <= LABELS.keys()
    if len(signed) != 1 or (has_labels and "chosen" not in roles and label != signed):
        return
    if label == signed or (label and not has_labels and "item" not in roles):
        del roles["label"]
    if "chosen" not in roles:
        roles["chosen"] = signed[0]
        messages.notes.append(f"Under '{signed[0]}', 1 was read as best and −1 as worst.")
    worded = [name for name in _worded(sheet) if name_key(name) not in VAGUE_NAMES | BLOCK_NAMES]
    if sheet.lacks("item") and len(worded) == 1:
        roles["item"] = worded[0]


def settle_questions(sheet: Sheet) -> None:
    """Give `sheet` a question, and an annotator if it has one; or say which options would."""
    roles = sheet.roles
    _find_people_by_id(sheet)
    keys = [roles[role] for role in ("annotator", "question") if role in roles]
    is_first = _first_picks(sheet)
    broken = _broken_share(sheet, keys, roles["item"], is_first) if keys else 1.0
    if broken > MOST_BROKEN:
        found = _grouping(sheet, roles["item"], is_first)
        if found and _needs_no_option(sheet, found):
            if "annotator" in sheet.given and "annotator" not in roles:
                # People that were turned off still tell one person's question 1 from another's.
                found["within"] = found.pop("annotator")
                sheet.turned_off = [name for name in sheet.turned_off if name != found["within"]]
            roles |= found
        elif found and [*found.values()] != keys:
            problem = f"the rows that share {' and '.join(map(repr, keys))} are not one question"
            raise sheet.table.error(
                f"{problem if keys else 'no column is named as the question'}. "
                f"If {_meaning(found)}, give {as_options(found)}."
            )
    if "question" not in roles and "annotator" in roles:
        roles["question"] = roles.pop("annotator")
    if "question" not in roles:
        raise sheet.table.error(
            "no column says which rows make one question. Name it with --question-column."
        )


def likely_roles(sheet: Sheet) -> dict[str, str]:
    """The only way to read these columns as a row for each alternative, if there is just one."""
    roles = sheet.roles
    items = [roles["item"]] if "item" in roles else _worded(sheet)[:SEARCHED_COLUMNS]
    picks = [roles["chosen"]] if "chosen" in roles else sheet.free()
    marked = [name for name in picks if _holds_marks(sheet.codes(name))][:SEARCHED_COLUMNS]
    ways = [
        {"item": item, "chosen": chosen} | found
        for chosen in marked
        for item in items
        if item != chosen
        and (found := _grouping(sheet, item, sheet.codes(chosen).map(MARKS) == 1, chosen))
    ]
    return ways[0] if len(ways) == 1 else {}


def as_options(roles: dict[str, str]) -> str:
    """As the user would type them."""
    return flags({f"{role}_column": name for role, name in roles.items()})


def _meaning(found: dict[str, str]) -> str:
    words = {"annotator": "names the people", "question": "numbers the questions"}
    return " and ".join(f"'{name}' {words[role]}" for role, name in found.items())


def _worded(sheet: Sheet) -> list[str]:
    varied = (name for name in sheet.free() if sheet.body[name].nunique() > 1)
    return [name for name in varied if not mostly_numbers(sheet.body[name])]


def _holds_marks(codes: pd.Series) -> bool:
    return set(codes) <= MARKS.keys() and 0 < (codes.map(MARKS) == 1).mean() <= 0.5


def _ids(sheet: Sheet, name: str) -> pd.Series:
    """An id may stand only on its question's first row."""
    return sheet.codes(name).replace("", None).ffill().fillna("")


def _find_people_by_id(sheet: Sheet) -> None:
    """Beside a question's own id, 'id' is the person if it spans questions and splits none."""
    roles = sheet.roles
    name = find_name(sheet.free(), "id")
    if name is None or not sheet.lacks("annotator") or "question" not in roles:
        return
    people, questions = _ids(sheet, name), _ids(sheet, roles["question"])
    is_first = _first_picks(sheet)
    alone, together = (
        _broken_share(sheet, keys, roles["item"], is_first)
        for keys in ([roles["question"]], [name, roles["question"]])
    )
    splits = people.groupby(questions).nunique().max() > 1
    spans = questions.groupby(people).nunique().max() > 1
    mends = together < alone - MOST_BROKEN
    if mends or (spans and not splits):
        roles["annotator"] = name


def _first_picks(sheet: Sheet) -> pd.Series:
    """The rows that are marked as best or ranked first. A question has at most one."""
    role = next(role for role in ("best", "chosen", "worst", "rank") if role in sheet.roles)
    codes, items = sheet.codes(sheet.roles[role]), sheet.codes(sheet.roles["item"])
    if role == "rank":
        return codes == "1"
    return codes.map(MARKS) == 1 if set(codes) <= MARKS.keys() else codes == items


def _broken_share(sheet: Sheet, keys: Sequence[str], item: str, is_first: pd.Series) -> float:
    """The share of rows in a group with one row, an item twice, or several first picks."""
    return _broken([_ids(sheet, key) for key in keys], sheet.codes(item), is_first, least=0)


def _broken(ids: list[pd.Series], items: pd.Series, is_first: pd.Series, least: int) -> float:
    rows = pd.DataFrame({"item": pd.factorize(items)[0], "first": is_first}).groupby(ids)
    groups = rows.agg(size=("item", "size"), items=("item", "nunique"), picks=("first", "sum"))
    is_sound = (groups["size"] > 1) & (groups["items"] == groups["size"])
    return float(groups["size"][~(is_sound & groups["picks"].between(least, 1))].sum() / len(items))


def _grouping(sheet: Sheet, item: str, is_first: pd.Series, chosen: str = "") -> dict[str, str]:
    """The first columns that, with those already known, part the rows into sound questions."""
    known = [sheet.roles[role] for role in ("annotator", "question") if role in sheet.roles]
    others = [name for name in sheet.free() + sheet.turned_off if name not in (item, chosen)]
    ids = {name: pd.Series(pd.factorize(_ids(sheet, name))[0]) for name in known + others}
    items, is_first = sheet.codes(item).reset_index(drop=True), is_first.reset_index(drop=True)
    changes = {name: int((own != own.shift()).sum()) for name, own in ids.items()}
    # In a short table, a column that changes on every row may make sound questions by chance.
    most = len(items) if len(items) > FEW_ROWS else 0.75 * len(items)
    able = [name for name in others if changes[name] < most or name_key(name) in BLOCK_NAMES]
    able = [name for name in able if 0 < ids[name].max() < len(items) / 2]
    able.sort(key=lambda name: (name_key(name) not in BLOCK_NAMES, changes[name]))
    for keys in _key_sets(known, able[:SEARCHED_COLUMNS]):
        # Whole groups of rows, wherever in the table they stand.
        own = ids[keys[0]] <= ids[keys[0]].quantile(min(1, SEARCHED_ROWS / len(items)))
        if _broken([ids[k][own] for k in keys], items[own], is_first[own], least=1) > MOST_BROKEN:
            continue
        # The person comes first. Unless a name says which that is, it changes less often.
        keys = sorted(keys, key=lambda name: (_person_first_key(sheet, name), changes[name]))
        return dict(zip(("annotator", "question")[-len(keys) :], keys, strict=True))
    return {}


def _person_first_key(sheet: Sheet, name: str) -> int:
    """A sort key: −1 if the column's name says that it is the person, and +1 if the question."""
    if name == sheet.roles.get("annotator"):
        return -1
    is_vague = name_key(name) in VAGUE_NAMES and "question" not in sheet.given
    is_question = name == sheet.roles.get("question") and not is_vague
    return int(is_question or name_key(name) in BLOCK_NAMES)


def _key_sets(known: list[str], others: list[str]) -> Iterator[list[str]]:
    if known:
        yield known
        yield from ([key, other] for key in known for other in others)
    else:
        yield from ([other] for other in others)
        yield from map(list, combinations(others, 2))


def _needs_no_option(sheet: Sheet, found: dict[str, str]) -> bool:
    """Whether the columns' names bear this grouping out, as bwsTools' 'id' and 'block' do."""
    person, question = found.get("annotator", ""), found["question"]
    if person in sheet.turned_off:
        is_person = "annotator" in sheet.given and "annotator" not in sheet.roles
    else:
        is_person = person == sheet.roles.get("annotator") or (
            name_key(person) == "id" and "annotator" not in sheet.roles
        )
    is_block = name_key(question) in BLOCK_NAMES and "question" not in sheet.given
    return is_person and (is_block or question == sheet.roles.get("question"))
