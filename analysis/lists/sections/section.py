"""A section of a list model's report, and the study that every section reads."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ....data.arrays import Floats
from ....data.lists.dataset import language_of
from ....data.privacy import LEAST_IN_CELL
from ....inference.result import ListFit
from .. import effects, paper
from ..median_person import MedianPerson
from ..outcomes import OF_SCORES, USUAL_COUNT, WITHOUT_MODEL, named_outcomes
from ..questions import Questions
from ..reference_group import choose_baseline, choose_reference
from ..support import Support

type Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Section:
    """`name` is also its template's, in `reports/templates/sections`.

    numbers   its tables, by the names of their CSV files
    shared    those that describe no one person. Only these go in a copy to share
    private   the others
    in_json   those that results.json has too, beside its other `facts`
    thinned   shared tables again, without the rows that too few people stand behind
    """

    name: str
    numbers: Callable[["Examined"], Tables] = lambda _: {}
    shared: Sequence[str] = ()
    private: Sequence[str] = ()
    in_json: Sequence[str] = ()
    applies: Callable[["Examined"], Any] = lambda _: True
    facts: Callable[["Examined"], dict[str, Any]] = lambda _: {}
    thinned: Callable[["Examined"], Tables] = lambda _: {}


class Examined:
    """A fit with its questions. Indexing gives any section's table, which is computed once."""

    is_shareable = False

    def __init__(self, fit: ListFit, questions: Questions, sections: Sequence[Section]) -> None:
        self.fit, self.questions, self.lists = fit, questions, fit.data
        self.person = MedianPerson.of(fit)
        self.model, self.measures = self.person.predictions.model, self.person.measures
        self.outcomes = OF_SCORES | self.measures
        self.design, self.support = self.person.design, Support.of(fit)
        self.starts = (
            choose_reference(self.design, questions.reference),
            choose_baseline(self.design, questions.baseline),
        )
        likely = [x for x in self.model.likely_outcomes if x not in self.support.withheld]
        likely = likely or list(WITHOUT_MODEL)
        self.primary = named_outcomes(questions.primary, self.outcomes) or likely[:USUAL_COUNT]
        self.sections = [section for section in sections if section.applies(self)]
        self.found: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        """Empty if it does not apply."""
        for section in self.sections:
            if name not in self.found and name in (names := (*section.shared, *section.private)):
                tables = section.numbers(self)
                self.found = {x: tables.get(x, pd.DataFrame()) for x in names} | self.found
        return self.found.get(name, pd.DataFrame())

    @property
    def reference(self) -> str:
        return self.design.groups[self.starts[0]]

    @property
    def groups(self) -> list[str]:
        """With the reference first."""
        return [self.reference, *(name for name in self.design.groups if name != self.reference)]

    @property
    def own_parameters(self) -> list[str]:
        """Those of which each person has their own."""
        return [p.name for p in self.model.own_parameters]

    @cached_property
    def effects(self) -> list[effects.Effect]:
        given = self.person, *self.starts
        return [*effects.all_effects(*given), *effects.task_effects(*given)]

    @cached_property
    def group_mle(self) -> tuple[pd.DataFrame, dict[str, Floats]]:
        """The SWIRL paper's estimates, and each group's sizes. They take one category."""
        return (pd.DataFrame(), {}) if self.design.categories else paper.group_mle(self.fit)

    @cached_property
    def corpus(self) -> paper.CorpusShares | None:
        language = language_of(self.lists, self.questions.language)
        return None if self.design.categories else paper.corpus(self.lists, language=language)


def of_enough(table: pd.DataFrame, said: pd.DataFrame, least: int = LEAST_IN_CELL) -> pd.DataFrame:
    """The rows that so many people stand behind, going by the columns that the two share."""
    if table.empty:
        return table
    people = said.groupby(list(said.columns.intersection(table.columns)))["subject"].nunique()
    return table.merge(people[people >= least].index.to_frame(index=False))
