"""The report on groups' networks: its tables, and the files that go with it."""

from collections import Counter
from functools import partial

import networkx as nx
import pandas as pd

from ...networks.comparison import Networks
from ...networks.exports import graphml_files
from ..formats import NOTHING, Grid, Row, estimate, number, rows_of
from ..page import Page
from . import figures, text
from .layout import layout_of

# The tables of links and words show all that differ, and at least so many.
LEAST_SHOWN = 5


def page(result: Networks, command: str | None = None) -> Page:
    layout, log = layout_of(result), result.sample.lists.log
    drawn = {"measures": figures.measures, "sensitivity": figures.sensitivity}
    grids = {"measures": _measures, "contrasts": _contrasts, "people": _people}
    grids |= {"links": _links, "words": _words, "communities": _communities}
    left_out = Counter(one.reason.partition(" (")[0] for one in log.left_out)
    return Page(
        "networks.html",
        result,
        {"networks": partial(figures.networks, layout=layout), **drawn},
        grids,
        {"log": log, "text": text, "command": command, "left_out": left_out},
        text.findings(result),
        files=graphml_files(result.graphs, layout),
    )


def _measures(result: Networks) -> Grid:
    rows = [
        [group, *(estimate(row, 2, "value") for row in rows_of(own))]
        for group, own in result.measures.groupby("group", sort=False)
    ]
    random = [number(value, 2) for value in result.measures["random"][: len(text.NAMES)]]
    head = ["Group", *map(str.capitalize, text.NAMES.values())]
    return Grid(head, [*rows, ["Random networks", *random]])


def _contrasts(result: Networks) -> Grid:
    rows = [
        [
            _groups(row),
            text.NAMES[row["measure"]].capitalize(),
            number(row["difference"], 3, signed=True),
            f"{number(row['chance_lower'], 3)} to {number(row['chance_upper'], 3)}",
            text.p_value(row["p"]),
            _adjusted(row),
        ]
        for row in rows_of(result.contrasts)
    ]
    return Grid(["Groups", "Measure", "Difference", "95% of shuffles", "p", "Adjusted p"], rows, 2)


def _links(result: Networks) -> Grid:
    rows = [
        [
            _groups(row),
            f"{row['source']} – {row['target']}",
            *(number(row[name], 2) for name in ("in_a", "in_b")),
            _adjusted(row),
        ]
        for row in _shown(result.link_tests)
    ]
    return Grid(["Groups", "Pair", "In the group", "In the reference", "Adjusted p"], rows, 2)


def _words(result: Networks) -> Grid:
    rows = []
    for row in _shown(result.word_tests):
        a, b = (set(result.graphs[row[side]][row["word"]]) for side in "ab")
        only = [", ".join(sorted(words)) or NOTHING for words in (a - b, b - a)]
        rows.append([_groups(row), row["word"], *only, _adjusted(row)])
    head = ["Groups", "Word", "Linked only in the group", "Only in the reference", "Adjusted p"]
    return Grid(head, rows, 4)


def _communities(result: Networks) -> Grid:
    rows = []
    for group, graph in result.graphs.items():
        parts = nx.utils.groups(dict(graph.nodes(data="community")))
        rows += [[group, own, ", ".join(sorted(parts[own]))] for own in sorted(parts)]
    return Grid(["Group", "Community", "Words"], rows, 3).grouped()


def _people(result: Networks) -> Grid:
    table = result.people.round(1)
    head = ["Group", "People", "Lists", "Words a list", "Lists used", "Words a list, as cut"]
    return Grid(head, [list(row.values()) for row in rows_of(table)])


def _shown(tests: pd.DataFrame) -> list[Row]:
    return rows_of(tests.head(max(LEAST_SHOWN, tests["differs"].sum())))


def _groups(row: Row) -> str:
    return f"{row['a']} − {row['b']}"


def _adjusted(row: Row) -> str:
    return text.p_value(row["p_adjusted"]) + ("*" if row["differs"] else "")
