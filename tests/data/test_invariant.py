"""One study, written in many layouts among the usual clutter. Every cell must be accounted for.

The writers below count the cells that they add as clutter, and the reader must name just as many.
SWIRLMC_SEEDS=100 tries more studies.
"""

import csv
import json
import os
import random
from dataclasses import dataclass, field

import pandas as pd
import pytest

from swirlmc.data import read_answers, read_lists
from swirlmc.data.norms.published import read_published

SEEDS = range(int(os.environ.get("SWIRLMC_SEEDS", "2")))
WORDS = {
    "animals": ["otter", "heron", "badger", "vole", "stoat", "newt", "toad", "mole", "wren"],
    "fruit": ["plum", "fig", "quince", "pear", "lime", "damson", "melon", "date", "mango"],
}
REMARKS = ["tired today", "phone rang", "asked to repeat", "hearing aid off"]


@dataclass
class Sheet:
    """`spare` are the columns that nothing should read, and `clutter` counts other such cells."""

    header: list
    rows: list
    spare: list = field(default_factory=list)
    clutter: int = 0


def invent(rng, categories):
    form = rng.choice(["P{:02}", "{}", "sub-{:03}"])
    people = [form.format(k) for k in rng.sample(range(1, 90), rng.randint(5, 8))]
    return {
        (person, name): tuple(rng.choices(WORDS[name], k=rng.randint(3, 8)))
        for person in people
        for name in categories
    }


def keyed(study, rng, cells):
    """The id and, if there are several, the category, under a usual or an unknown heading."""
    several = len({category for _, category in study}) > 1
    header = [rng.choice(["subject", "ID", "Participant", "Kennung"])]
    header += [rng.choice(["category", "Task", "Aufgabe"])] * several
    return header, [[*key[: 1 + several], *own] for key, x in study.items() for own in cells(x)]


def long(study, rng):
    header, rows = keyed(study, rng, lambda words: [[word] for word in words])
    return Sheet([*header, rng.choice(["item", "Response", "Antwort"])], rows)


def long_with_positions(study, rng):
    header, rows = keyed(study, rng, lambda words: enumerate(words, 1))
    return Sheet([*header, "position", rng.choice(["word", "Antwort"])], rows)


def filled_down(study, rng):
    sheet = long(study, rng)
    for row, above in reversed(list(zip(sheet.rows[1:], sheet.rows, strict=False))):
        row[0] = "" if row[0] == above[0] else row[0]
    return sheet


def numbered(study, rng):
    width, stem = max(map(len, study.values())), rng.choice(["Response_", "w", "word "])
    header, rows = keyed(study, rng, lambda words: [[*words, *[""] * (width - len(words))]])
    return Sheet(header + [f"{stem}{k}" for k in range(1, width + 1)], rows)


def past_the_headings(study, rng):
    sheet = numbered(study, rng)
    named = len(sheet.header) - max(map(len, study.values())) + rng.choice([0, 2, 3])
    sheet.header[named:] = [""] * len(sheet.header[named:])
    return sheet


def in_a_cell(study, rng):
    join = rng.choice([", ".join, "; ".join, "\n".join, " ".join, json.dumps, lambda x: f"{[*x]}"])
    header, rows = keyed(study, rng, lambda words: [[join(words)]])
    return Sheet([*header, rng.choice(["responses", "answer"])], rows)


def with_a_raters_copy(study, rng):
    header, rows = keyed(study, rng, lambda words: [[", ".join(words), "; ".join(words)]])
    return Sheet([*header, "said", "clusters"], rows, ["clusters"])


def cluttered(sheet, rng):
    """The rows to write, and how many of their cells are not the study's."""
    header, rows = list(sheet.header), [list(row) for row in sheet.rows]
    count = sum(bool(row[header.index(name)]) for name in sheet.spare for row in rows)
    if all(header) and rng.random() < 0.5:
        remarks = [rng.choice(REMARKS) if rng.random() < 0.15 else "" for _ in rows]
        header, rows = [*header, "remarks"], [[*x, y] for x, y in zip(rows, remarks, strict=True)]
        count += sum(map(bool, remarks))
    starts = [k for k in range(1, len(rows)) if rows[k][0] not in ("", rows[k - 1][0])]
    extras = [[], ["checked against the tapes"], list(header)]
    for place in sorted(rng.sample(starts, rng.randint(0, 2)), reverse=True):
        rows.insert(place, extra := rng.choice(extras))
        count += sum(map(bool, extra))
    ends = [[], ["Total", *[""] * (len(sheet.header) - 2), len(rows)], ["Exported by the lab"]]
    top, end = rng.choice([[], [], ["Fluency study, second wave"]]), rng.choice(ends)
    return [top, header, *rows, end], count + sheet.clutter + len(top) + sum(map(bool, end))


def saved(rows, rng, folder):
    rows = [[*row, *[""] * (max(map(len, rows)) - len(row))] for row in rows]
    if (mark := rng.choice(",,;;\t\tx")) == "x":
        pd.DataFrame(rows).to_excel(path := folder / "study.xlsx", header=False, index=False)
        return path
    with (path := folder / "study.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=mark).writerows(rows)
    return path


def as_study(lists):
    names = lists.table["category"].where(lists.table["category"].isin(WORDS), "animals")
    keys = zip(lists.table["subject"], names, strict=True)
    return sorted(zip(keys, lists, strict=True))


def unread(log):
    return sum(part.cells for part in log.unread)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "layout",
    [
        long,
        long_with_positions,
        filled_down,
        numbered,
        past_the_headings,
        in_a_cell,
        with_a_raters_copy,
    ],
)
def test_lists(layout, seed, readings, tmp_path):
    rng = random.Random(f"{layout.__name__} {seed}")
    study = invent(rng, list(WORDS)[: 1 + seed % 2])
    rows, clutter = cluttered(layout(study, rng), rng)
    right = (
        x for x in readings(saved(rows, rng, tmp_path)) if as_study(x) == sorted(study.items())
    )
    assert unread(next(right).log) == clutter


def jspsych(study, rng):
    header = ["rt", "stimulus", "response", "trial_type", "trial_index", "subject", "category"]
    rows = []
    for person in dict.fromkeys(person for person, _ in study):
        age = json.dumps({"Q0": rng.choice(["31", "prefer not to say"])})
        trials = [("<p>Name things, such as cat, dog</p>", " ", "html-keyboard-response", "")]
        trials += [
            ("", age, "survey-text", ""),
            ("", '{"Q0": "red, blue"}', "survey-text", "practice"),
        ]
        for (who, name), words in study.items():
            trials += [("", json.dumps({"Q0": ", ".join(words)}), "survey-text", name)] * (
                who == person
            )
        rows += [[900, *one[:3], k, person, one[3]] for k, one in enumerate(trials)]
    return [header, *rows]


def psychopy(study, rng):
    header = ["category", "shown", "practice.thisN", "trials.thisN", "key.keys", "box.text"]
    rows, between = [], rng.choice([",", "\n"])
    for (person, name), words in study.items():
        own = [["", "", "", "", "space", ""], ["colours", "", 0, "", "", "red,blue"]]
        own = own * (name == "animals") + [[name, "cat,dog,cow", "", 0, "", between.join(words)]]
        rows += [[*row, person, "fluency", "2024.1.5"] for row in own]
    return [[*header, "participant", "expName", "psychopyVersion"], *rows]


def gorilla(study, rng):
    header = ["Event Index", "Participant Public ID", "Participant Private ID", "Trial Number"]
    header += ["Response Type", "Response", "Reaction Time", "Display", "Spreadsheet: category"]
    rows = []
    for (person, name), words in study.items():
        own = [("info", "BEGIN", 0, "", ""), ("response", "red", 800, "Practice", "colours")]
        own += [("response", word, 1500 * k, "Fluency", name) for k, word in enumerate(words, 1)]
        own += [("timedOut", "", 60000, "Fluency", name)]
        rows += [[k, person, f"77{person}", 1, *row] for k, row in enumerate(own, 1)]
    return [header, *rows, ["END OF FILE"]]


def redcap(study, rng):
    names = list(dict.fromkeys(name for _, name in study))
    header = ["study_no", "redcap_event_name", *(f"{x}_{k}" for x in names for k in range(1, 9))]
    rows = []
    for person in dict.fromkeys(person for person, _ in study):
        words = [word for name in names for word in (*study[person, name], *[""] * 8)[:8]]
        rows += [
            [person, "screening_arm_1", *[""] * len(words), ""],
            [person, "v1_arm_1", *words, 2],
        ]
    return [[*header, "fluency_complete"], *rows]


def qualtrics(study, rng):
    names = list(dict.fromkeys(name for _, name in study))
    rows = [
        ["Start Date", "Response Type", "Response ID", "Your code", *(f"List {x}" for x in names)]
    ]
    rows += [['{"ImportId":"x"}'] * len(rows[0])] * rng.randint(0, 1)
    rows += [
        ["2031-01-05", rng.choice(["Survey Preview", 1]), "R_0", "test", *["a, b"] * len(names)]
    ]
    for k, person in enumerate(dict.fromkeys(person for person, _ in study), 1):
        rows.append(
            ["2031-01-05", 0, f"R_{k}", person, *(", ".join(study[person, x]) for x in names)]
        )
    return [["StartDate", "Status", "ResponseId", "participant", *names], *rows]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("program", [jspsych, psychopy, gorilla, redcap, qualtrics])
def test_exports_need_no_option(program, seed, tmp_path):
    rng = random.Random(f"{program.__name__} {seed}")
    study = invent(rng, list(WORDS)[: 1 + seed % 2])
    assert as_study(read_lists(saved(program(study, rng), rng, tmp_path))) == sorted(study.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_groups(seed, tmp_path):
    rng = random.Random(seed)
    study = {person: words for (person, _), words in invent(rng, ["animals"]).items()}
    groups = {person: rng.choice(["control", "patient"]) for person in study}
    rows = [[person, group, rng.randint(60, 80)] for person, group in groups.items()]
    extras = rng.sample([["", "patient", 71], ["P99", "control", 66], ["Mean", "", 70]], 2)
    top = rng.choice([[], ["Diagnoses at entry"]])
    lists = read_lists(study, saved([top, ["id", "group", "age"], *rows, *extras], rng, tmp_path))
    assert dict(zip(lists.table["subject"], lists.table["group"], strict=True)) == groups
    assert unread(lists.log) == len(top) + sum(bool(cell) for row in extras for cell in row)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", ["questions", "alternatives", "the rest"])
def test_answers(layout, seed, tmp_path):
    rng = random.Random(f"{layout} {seed}")
    asked = [(f"p{k // 4}", rng.sample(WORDS["fruit"], 4)) for k in range(12)]
    if layout == "alternatives":
        header = ["rater", "trial", "item", "best", "worst"]
        rows = [
            [p, k, x, int(t == 0), int(t == 3)]
            for k, (p, own) in enumerate(asked)
            for t, x in enumerate(own)
        ]
    else:
        shown = [0, 1, 2, 3] if layout == "questions" else [1, 2]
        header = ["rater", "best", "worst", *(f"option{k + 1}" for k in range(len(shown)))]
        rows = [[p, own[0], own[3], *(own[k] for k in shown)] for p, own in asked]
    top, paths = rng.choice([[], ["Taste study"]]), []
    for k, part in enumerate([rows] if seed % 2 else [rows[:8], rows[8:]]):
        (tmp_path / str(k)).mkdir()
        table = [top, [*header, "seconds"], *([*row, rng.random()] for row in part)]
        paths.append(saved(table, rng, tmp_path / str(k)))
    found = read_answers(paths)
    assert [(x.annotator, sorted(x.shown), x.best, x.worst) for x in found] == [
        (person, sorted(own), (own[0],), (own[3],)) for person, own in asked
    ]
    assert unread(found.log) == len(top) * len(paths) + len(rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_published_tables(seed, tmp_path):
    rng = random.Random(seed)
    bands = [
        [f"{age} to {age + 9}", rng.randint(20, 90), 20 - age / 10, 4.5] for age in (60, 70, 80)
    ]
    extras = rng.sample([["All", 150, 13.1, 4.6], ["90 to 99"], ["Note: one minute"]], 1)
    top = rng.choice([[], ["Table 2. Animals"]])
    rows = [top, ["Age", "n", "Mean", "SD", "Median"], *([*row, 14] for row in bands), *extras]
    found = read_published(saved(rows, rng, tmp_path), ["correct"], [], None)
    assert [(x.n, x.mean, x.sd) for x in found.norms] == [tuple(row[1:]) for row in bands]
    assert unread(found) == len(top) + len(extras[0]) + len(bands)
