"""Raw exports of experiment software. Each is known by its columns, and cut down to its trials."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from ..errors import SwirlError, some
from ..log import ReadingMessages
from ..tables import Table
from ..text import find_name, name_key, numbered_families
from ..unread import skip
from .cells import holds_lists
from .columns import columns_named, has_words, named_as, names_of
from .options import ReadOptions
from .rivals import UnclearReadingError

PRACTICE = r"(?i)(?:.*[\W_])?(?:practi[cs]e|training|example|warm.?up)(?:[\W_\d].*|trials?)?"
KEYS = r"(?i).?|enter|return|space(bar)?|escape|(arrow)?(left|right|up|down)|null|true|false"
PSYCHOPY_OWN = re.compile(r"\.|^(date|exp[A-Z]\w+|psychopyVersion|OS|notes|participant|session)$")
JSPSYCH_OWN = re.compile(r"stimul|view.history|question.order|choices|prompt|trial.type|node.id")


class NoResponsesError(SwirlError):
    """A run that ended before anything was answered."""


@dataclass
class Trials:
    """An export's rows of responses. `options` are what the program's format settles."""

    program: str
    body: pd.DataFrame
    items: list[str]
    options: dict[str, Any] = field(default_factory=dict)
    # What was typed in rows that were not taken for lists.
    others: Sequence[str] = ()


def trials_of(
    table: Table, body: pd.DataFrame, options: ReadOptions, messages: ReadingMessages
) -> tuple[Trials, ReadOptions] | None:
    """None unless the table is the export of a program that we know."""
    keys = set(map(name_key, body.columns))
    reader = next((read for signature, read in PROGRAMS if set(signature.split()) <= keys), None)
    if reader is None:
        return None
    named = columns_named(table, body, options.item_column) if options.item_column else []
    export = reader(table, body, named)
    trials, people = export.body, named_as(body.columns, "subject")
    skip(body.index.difference(trials.index), "instructions and other screens", messages)
    if export.program != "REDCap":
        is_practice = _is_practice(trials.drop(columns=export.items), people, options)
        skip(trials.index[is_practice], "practice", messages)
        export.body = trials = trials[~is_practice]
    if trials.empty:
        raise NoResponsesError(
            f"{table.name} is an export of {export.program} with no responses: the run may have "
            "been stopped early. If a column does hold them, name it with --item-column."
        )
    if export.others:
        others = some(repr(text[:30]) for text in export.others)
        messages.warnings.append(f"Left out, as answers to other questions: {others}.")
    if not any((trials[name] != "").all() for name in people):
        export.options.setdefault("subject_column", "none")
    elif people and (lost := set(body[people[0]]) - set(trials[people[0]]) - {""}):
        messages.warnings.append(f"{some(sorted(lost))} gave no responses, and has no list.")
    unset = {key: x for key, x in export.options.items() if getattr(options, key) in (None, ())}
    return export, replace(options, **unset)


def _is_practice(trials: pd.DataFrame, people: list[str], options: ReadOptions) -> pd.Series:
    """By a label, or a column such as practice.thisN. On all a person's rows, it is their group."""
    marked = pd.Series(False, trials.index)
    for name in trials.columns.difference([*people, *named_as(trials.columns, "item")]):
        own = trials[name].str.fullmatch(PRACTICE) & (trials[name].str.len() < 30)
        if re.fullmatch(PRACTICE, name):
            is_flag = trials[name].str.lower().isin(["true", "yes", "1"])
            own |= trials[name] != "" if name.endswith(".thisN") else is_flag
        if own.any() and not find_name(options.where or (), name):
            marked |= own & ~own.groupby([trials[x] for x in people] or own.isna()).transform("all")
    return marked


def _with_trials(body: pd.DataFrame, items: list[str]) -> pd.DataFrame:
    """The rows with a response, and those that are filled in as they are, where none was given."""
    is_filled = body != ""
    has_response = is_filled[items].any(axis=1)
    others = [name for name in body.columns.difference(items) if not re.search(r"\d$|rt$", name)]
    usual = is_filled.loc[has_response, others].all() & ~is_filled[others].all()
    is_trial = is_filled[usual.index[usual]].all(axis=1) & bool(usual.any() and has_response.any())
    return body.loc[has_response | is_trial]


def _plain_items(body: pd.DataFrame, names: list[str]) -> list[str]:
    """Numbered columns of words, or else those with a usual name."""
    families = (list(own.values()) for own in numbered_families(names).values() if len(own) > 1)
    numbered = [name for own in families if has_words(body[own[0]]) for name in own]
    return numbered or [name for name in named_as(names, "item") if has_words(body[name])]


def _of_boxes(program: str, body: pd.DataFrame, boxes: list[str]) -> Trials:
    """Text boxes. Beside those that hold lists, the others are questions such as age."""
    boxes = [name for name in boxes if not re.fullmatch(PRACTICE, name)] or boxes
    boxes = [name for name in boxes if holds_lists(body[name])] or boxes
    body, is_filled = _with_trials(body, boxes), body[boxes] != ""
    if len(boxes) < 2 or is_filled.sum(axis=1).max() > 1:
        return Trials(program, body, boxes, {"item_column": ",".join(boxes)})
    # Each task has a box of its own, on rows of its own.
    is_filled, name = is_filled[is_filled.any(axis=1)], " or ".join(boxes)
    body = body.loc[is_filled.index]
    joined = body.drop(columns=boxes).assign(**{name: body[boxes].sum(axis=1)})
    export = Trials(program, joined, [name], {"item_column": name})
    if not named_as(body.columns, "category"):
        joined["text box"] = [
            re.sub(r"\.text$|^responses?\.", "", str(x)) for x in is_filled.idxmax(axis=1)
        ]
        export.options["category_column"] = "text box"
    return export


def _psychopy(table: Table, body: pd.DataFrame, named: list[str]) -> Trials:
    """What was typed is under `….text`. The conditions that were shown come before any loop's."""
    # R and spreadsheets' users may have replaced the dots.
    dot = r"\." if any("." in name for name in body.columns) else r"[\W_]"
    boxes = named or [
        x for x in body.columns if re.search(f"(?i){dot}text$", x) and has_words(body[x])
    ]
    if boxes:
        return _of_boxes("PsychoPy", body, boxes)
    own = [name for name in body.columns if not PSYCHOPY_OWN.search(name)]
    first = next((k for k, name in enumerate(body.columns) if re.search(dot, name)), 0)
    is_loop = re.search("(?i)this.?(rep|trial)?.?n$", body.columns[first])
    shown = [x for x in body.columns[:first] if is_loop and not re.search("(?i)resp|answer", x)]
    items = _plain_items(body, [name for name in own if name not in shown])
    free = [x for x in own if x not in named_as(own, "subject", "category")]
    varied = [
        x for x in free if has_words(body[x]) and (body[x].nunique() > 1 or holds_lists(body[x]))
    ]
    if varied and not items:
        problem = table.error("PsychoPy does not say which words were shown, and which were given.")
        rivals = [{"item_column": name} for name in sorted(varied, key=shown.__contains__)]
        raise UnclearReadingError(problem, rivals, "Name the responses with --item-column.")
    return Trials("PsychoPy", _with_trials(body, items), items)


def _jspsych(table: Table, body: pd.DataFrame, named: list[str]) -> Trials:
    """A survey's answers are under `response.…`. Plain `response` is mostly a key or a button."""
    own = [name for name in body.columns if not JSPSYCH_OWN.search(name.lower())]
    plain = [x for x in own if name_key(x) in names_of("item") - {"word", "words", "item", "items"}]
    body = body.assign(**{x: body[x].mask(body[x].str.fullmatch(KEYS), "") for x in plain})
    worded = [name for name in own if has_words(body[name]) or body[name].str.contains(",").any()]
    arrays = [x for x in worded if body[x].str.match(r"""\[\s*(\{|["'][^\W\d_]{2})""").any()]
    typed = [x for x in worded if x in plain or re.match(r"(?i)responses?\.", x)]
    answers = [name for name in arrays if re.search("resp|answer|typed|entr|recall", name.lower())]
    lists = [name for name in typed if holds_lists(body[name])]
    if not named and len(answers) > 1 and (body[answers] != "").sum(axis=1).max() > 1:
        problem = table.error(f"several columns hold lists: {some(answers)}.")
        raise UnclearReadingError(problem, [{"item_column": name} for name in answers])
    boxes = named or answers or lists or typed or arrays or _plain_items(body, own)
    export = _of_boxes("jsPsych", body, boxes)
    if (trials := export.body).empty:
        return export
    said = trials[export.items].apply("\n".join, axis=1).str.strip()
    # Every survey names its first answer Q0, so its task or place tells a list from an age.
    is_list = said.str.contains(r"[^\W\d]{2}\W*[,;\n]\W*[^\W\d]{2}|^\[")
    is_several = is_list.mean() > 0.2
    is_wanted = is_list if is_several else said.str.contains(r"[^\W\d]")
    keys = [
        x for x in named_as(trials.columns, "category") if (trials[x][is_wanted] != "").mean() > 0.5
    ]
    places = [trials[x] for x in keys or [str(find_name(trials.columns, "trial_index"))]]
    shares = is_wanted.astype(float).where(said != "").groupby(places).transform("mean")
    is_kept = (shares >= 0.5) & ((trials[keys] != "").all(axis=1) | is_list)
    export.body, export.others = trials[is_kept], list(said[~is_kept & (said != "")].unique())
    export.options |= {"time_unit": "ms"} | ({} if is_several else {"time_kind": "interval"})
    return export


def _gorilla(table: Table, body: pd.DataFrame, named: list[str]) -> Trials:
    """Reaction Time counts from the start of a screen. The first task builder has zones."""

    def column(name: str) -> pd.Series:
        found = find_name(body.columns, name)
        return body[found] if found else pd.Series("", body.index)

    is_typed = column("Zone Type").str.contains("text_entry|text_area")
    is_box = column("Component Name").str.contains("Text Entry|^$")
    is_typed |= (column("Response Type") == "response") & is_box
    if find_name(body.columns, "Zone Type") or find_name(body.columns, "Response Type"):
        body = body[is_typed]
    item = str(column("Response").name)
    private, public = column("Participant Private ID"), column("Participant Public ID")
    is_usable = public.nunique() == private.nunique() and not public.isin(["", "BLIND"]).any()
    found = {"subject_column": (public if is_usable else private).name, "item_column": item}
    tasks = [x for x in body.columns if name_key(x.rpartition(":")[2]) in names_of("category")]
    displays = column("display").mask(column("display").str.fullmatch(PRACTICE))
    if task := next(iter(tasks), displays.name if displays.nunique() > 1 else None):
        found["category_column"] = task
    screens = column("Trial Number").groupby([private, body[task] if task else column("display")])
    found["time_kind"] = "interval" if screens.nunique().sum() > 0.8 * len(body) else "onset"
    return Trials("Gorilla", body, named or [item], found | {"time_unit": "ms"})


def _redcap(table: Table, body: pd.DataFrame, named: list[str]) -> Trials:
    """A row for each event. What was asked only once, such as the diagnosis, holds for them all."""
    record = next(iter(named_as(body.columns, "subject")), body.columns[0])
    names = list(body.columns.drop(record))
    visits = [x for x in names if re.fullmatch("(redcap)?(eventname|repeatinstance)", name_key(x))]
    items = named or _plain_items(body, names)
    items = items or [x for x in names if has_words(body[x]) and holds_lists(body[x])]
    values = body.drop(columns=[record, *items, *visits]).replace("", None)
    fields = [x for x in values.columns if not re.search("_complete$|^redcap_repeat", x)]
    once = [x for x in fields if len(body.loc[values[x].notna(), visits].drop_duplicates()) == 1]
    filled = body.assign(**values[once].groupby(body[record]).transform("first").fillna(""))
    # A form's status follows its fields, and is 2 once it is complete.
    after = names[names.index(items[-1]) :] if items else []
    status = [name for name in after if re.search(r"_complete$|^Complete\?", name)][:1]
    is_done = (body[items] != "").any(axis=1) | body[status].isin(["2", "Complete"]).any(axis=1)
    filled = filled[is_done | (not items)]
    visits = [name for name in visits if (filled[name] != "").any()]
    found = {"list_column": visits} | (
        {} if named_as(body.columns, "subject") else {"subject_column": record}
    )
    return Trials("REDCap", filled, items, found)


PROGRAMS = [
    ("trialtype trialindex", _jspsych),
    ("psychopyversion", _psychopy),
    ("expname trialsthisn", _psychopy),
    ("expname framerate", _psychopy),
    ("participantprivateid response", _gorilla),
    ("redcapeventname", _redcap),
    ("redcaprepeatinstance", _redcap),
    ("recordid eventname", _redcap),
]
