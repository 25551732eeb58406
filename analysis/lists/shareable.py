"""Results to share. Only what is named here is kept, so anything new is private until it is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data import Lists
from ...data.errors import counted
from ...data.lists.dataset import people_by_item
from ...data.lists.similarity import Similarity
from ...data.log import Change, LeftOut, ReadingLog
from ...data.privacy import LEAST_IN_CELL, LEAST_SAYING
from ...models.lists.swirl import structure
from .group_sizes import refuse_small
from .results import Results

# By the names that they have in `Results`, and in its tables and JSON where those differ.
SHARED = frozenset(
    """effect_table effects contrasts unadjusted interactions score_contrasts estimates
    slopes draws items scales mle group_mle divergences edges equal_length
    bayes_factors checks prior_predictions sensitivity reliability group_scores level_scores
    group_letter_totals level_letter_totals salience curves curve_points switch_methods
    correlations around_switches waits time_limit model method seed simulated data warnings
    diagnostics seconds left_out reference""".split()  # noqa: SIM905
)
RARE_WORD = "(a rare word)"
WHAT = "A copy to share"


class SharedResults(Results):
    is_shareable = True

    def __init__(self, whole: Results) -> None:
        refuse_small(whole.fit.model, whole.lists, WHAT)
        # So that the tables which wait to be asked for are there to be sifted.
        whole.tables()
        vars(self).update(_sifted(vars(whole)))
        self.scores = _sifted(whole.scores)
        if whole.clusters:
            self.clusters = replace(whole.clusters, **_sifted(whole.clusters.tables()))
        self._without_names(whole)
        self._without_rare_words(whole.lists)
        self._without_small_cells(whole)

    def tables(self) -> dict[str, pd.DataFrame]:
        return _sifted(super().tables())

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_json().items() if key in SHARED}

    def _without_names(self, whole: Results) -> None:
        lists, fit = whole.lists, whole.fit
        unnamed = replace(
            lists,
            similarity=lists.similarity and _unnamed(lists.similarity),
            cues={name: _unnamed(cue) for name, cue in lists.cues.items()},
        )
        self.model = structure(fit.model, unnamed)
        items = np.where(people_by_item(lists) >= LEAST_SAYING, lists.items, RARE_WORD)
        private = {*lists.subjects, *np.array(lists.items)[items == RARE_WORD], lists.log.source}
        private |= {fit.model.prior_from.name} if fit.model.prior_from else set()
        cautions = [said for said in fit.warnings if not _mentions(said, private)]
        withheld = len(lists.log.warnings) + len(fit.warnings) - len(cautions)
        self.lists = replace(unnamed, items=tuple(items.tolist()), log=_log(lists.log, withheld))
        checks = replace(
            fit.diagnostics,
            worst={key: name.partition("[")[0] for key, name in fit.diagnostics.worst.items()},
            problems=tuple(re.sub(r"(?s)\[.*\]", "", said) for said in fit.diagnostics.problems),
        )
        self.fit = replace(
            fit, data=self.lists, diagnostics=checks, warnings=tuple(cautions), analysis={}
        )

    def _without_rare_words(self, lists: Lists) -> None:
        self.items = self.items[self.items["item"].isin(self.lists.items)]
        said = lists.table.iloc[lists.list_index].assign(item=np.array(lists.items)[lists.codes])
        self.scores = {**self.scores, "salience": _of_enough(self.scores["salience"], said)}
        said = said.assign(source=said["item"], target=said.groupby("list")["item"].shift())
        turned = said.rename(columns={"source": "target", "target": "source"})
        pairs = pd.concat([said, turned])[["subject", "source", "target"]]
        self.edges = _of_enough(self.edges, pairs, LEAST_IN_CELL)

    def _without_small_cells(self, whole: Results) -> None:
        """A score that needs times, or a kind of word, may be known for only a few people."""
        each = whole.scores["scores"].drop(columns="list")
        about = list(each.columns.intersection(["subject", "group", "category", "level"]))
        known = each.melt(about, var_name="score").dropna(subset="value")
        scores = dict(self.scores)
        for name in ("group_scores", "level_scores"):
            scores[name] = _of_enough(scores[name], known, LEAST_IN_CELL)
        for side in ("a", "b"):
            of_side = known.rename(columns={"group": side})
            self.score_contrasts = _of_enough(self.score_contrasts, of_side, LEAST_IN_CELL)
        if not (curves := scores["curves"]).empty:
            scores["curves"] = curves = curves[curves["people"] >= LEAST_IN_CELL]
            scores["curve_points"] = scores["curve_points"].merge(curves[["category", "group"]])
        self.scores = scores


def _sifted(things: Any) -> dict[str, Any]:
    """With no rows in any table that is not `SHARED`."""
    return {
        name: x.iloc[:0] if isinstance(x, pd.DataFrame) and name not in SHARED else x
        for name, x in things.items()
    }


def _of_enough(table: pd.DataFrame, said: pd.DataFrame, least: int = LEAST_SAYING) -> pd.DataFrame:
    """The rows that so many people stand behind, going by the columns that the two share."""
    if table.empty:
        return table
    people = said.groupby(list(said.columns.intersection(table.columns)))["subject"].nunique()
    return table.merge(people[people >= least].index.to_frame(index=False))


def _unnamed(similarity: Similarity) -> Similarity:
    from_file = r"(?s) in (?!the scheme\b|the CMU ).*?(?=, with shared neighbours$|$)"
    return replace(similarity, description=re.sub(from_file, " in a file", similarity.description))


def _mentions(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(x)}(?!\w)", text) for x in names if x and x in text)


def _log(log: ReadingLog, warnings: int) -> ReadingLog:
    withheld = (
        f"This copy leaves out {counted(warnings, 'warning')} about the data, which may name "
        "people or files. See the full report."
    )
    totals = [replace(step, changes=(Change("", "", step.responses, 0),)) for step in log.cleaning]
    return ReadingLog(
        source="the lists",
        layout="",
        warnings=(withheld,) if warnings else (),
        cleaning=tuple(totals),
        left_out=tuple(LeftOut("", person.reason.split(" (list")[0]) for person in log.left_out),
        simulated=log.simulated,
        citation=log.citation,
    )
