"""Results with no id, no row for a person, no word that only one person said, and no path."""

import re
from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.errors import counted
from ...data.lists.dataset import people_by_item
from ...data.log import Change, LeftOut, ReadingLog
from ...data.norms.fingerprints import IDS
from .results import Results

OF_PEOPLE = ("scores", "letter_totals", "cleaning", "intrusions")


def shareable(whole: Results) -> Results:
    results, lists, fit = copy(whole), whole.lists, whole.fit
    items = np.where(people_by_item(lists) > 1, np.array(lists.items, object), "(a rare word)")
    log = _without_names(lists.log, ())
    results.lists = replace(lists, items=tuple(items), log=log)

    checks = fit.diagnostics
    worst = {check: name.partition("[")[0] for check, name in checks.worst.items()}
    problems = tuple(re.sub(r"(?s)\[.*\]", "", problem) for problem in checks.problems)
    checks = replace(checks, worst=worst, problems=problems)
    cautions = tuple(message.partition(IDS)[0] for message in fit.warnings)
    results.fit = replace(
        fit, data=results.lists, diagnostics=checks, warnings=cautions, analysis={}
    )

    def common(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        return table if table.empty else table[table[list(columns)].isin(set(items)).all(axis=1)]

    results.items = common(whole.items, "item")
    results.edges = common(whole.edges, "source", "target")
    results.scores = {**whole.scores, "salience": common(whole.scores["salience"], "item")}
    results.scores |= {name: whole.scores[name].iloc[:0] for name in OF_PEOPLE}
    if whole.clusters:
        results.clusters = replace(whole.clusters, responses=whole.clusters.responses.iloc[:0])
    results.people, results.is_shareable = whole.people.iloc[:0], True
    return results


def _without_names(log: ReadingLog, notes: tuple[str, ...]) -> ReadingLog:
    withheld = (
        f"This copy leaves out {counted(len(log.warnings), 'warning')} about the data, which may "
        "name people or files. See the full report."
    )
    totals = [replace(step, changes=(Change("", "", step.responses, 0),)) for step in log.cleaning]
    return ReadingLog(
        source="the lists",
        layout=log.layout,
        notes=notes,
        warnings=(withheld,) if log.warnings else (),
        cleaning=tuple(totals),
        left_out=tuple(LeftOut("", person.reason.split(" (list")[0]) for person in log.left_out),
        simulated=log.simulated,
        citation=log.citation,
    )
