"""Which comparisons a fit can be the ground of."""

from dataclasses import dataclass

import pandas as pd

from ...inference.result import ListFit
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.families.foraging.waits import Waits
from ...models.lists.model import ListModel
from ...models.lists.swirl import structure
from .. import claims
from .cues import cue_gains


def of_clusters(model: ListModel) -> list[str]:
    """The measures that mean nothing unless some words are cued."""
    foraging, waits = model.term(Foraging), model.term(Waits)
    own = [*foraging.own_parameters, *foraging.derived] if foraging else []
    return [p.name for p in (*own, *(waits.own if waits else ()))]


@dataclass(frozen=True)
class Support:
    """People are taken to be `alike` in some measures, whose intervals are then too narrow.
    `cue_gains` says in which tasks the cues explain enough for the measures `of_clusters`."""

    has_failed: bool
    alike: list[str]
    of_clusters: list[str]
    cue_gains: pd.DataFrame

    @classmethod
    def of(cls, fit: ListFit) -> "Support":
        model = structure(fit.model, fit.data)
        gains = cue_gains(fit) if model.term(Foraging) else pd.DataFrame()
        alike = [p.name for p in model.unsupported]
        return cls(claims.has_failed(fit), alike, of_clusters(model), gains)

    @property
    def uncued_tasks(self) -> list[str]:
        gains = self.cue_gains
        return [] if gains.empty else gains["category"][~gains["explains"]].tolist()

    @property
    def withheld(self) -> list[str]:
        """The measures on which nothing can be said, in any task."""
        is_uncued = len(self.uncued_tasks) == len(self.cue_gains)
        return [*self.alike, *(self.of_clusters if is_uncued else ())]

    def allows(self, table: pd.DataFrame) -> pd.Series:
        task = table["category"] if "category" in table else pd.Series("", table.index)
        is_uncued = task.isin([*self.uncued_tasks, ""] if self.uncued_tasks else [])
        names = table["parameter"]
        return ~names.isin(self.alike) & ~(names.isin(self.of_clusters) & is_uncued)

    def kept(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if table.empty else table[self.allows(table)]

    def judged(self, table: pd.DataFrame) -> pd.DataFrame:
        """A row's `standing` is `clear` if its interval excludes zero, and the fit supports it."""
        clear = (table["lower"] > 0) | (table["upper"] < 0)
        clear &= self.allows(table) & (not self.has_failed)
        return table.assign(standing=clear.map({True: "clear", False: "unclear"}).astype(str))
