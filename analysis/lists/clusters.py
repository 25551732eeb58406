"""What a foraging fit says of each response, beside the rules and anyone's own marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...data.arrays import Floats, Integers
from ...data.files import records
from ...inference.result import ListFit
from ...models.draws import as_arrays, each_draw
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.families.foraging.onsets import count_waits, padded_onsets
from ...models.lists.families.foraging.waits import Waits
from ..intervals import TAILS, flat, summarise
from . import switch_rules
from .checks import cue_similarity, simulated_studies
from .scores import rule_switches
from .times import waits

DRAWS, STUDIES = 200, 100
METHODS = {"p_switch": "model", "similarity_drop": "similarity drop", "delta": "delta"}
METHODS |= {"scheme": "scheme", "marked": "marked"}
# Words before and after a switch. The switch itself is the first word of its cluster.
OFFSETS = {-2: "−2", -1: "−1", 0: "1", 1: "2", 2: "3"}


@dataclass(frozen=True)
class Clusters:
    """The tables that only a foraging fit has."""

    TABLES: ClassVar = ("responses", "switch_methods", "correlations", "around_switches")

    responses: pd.DataFrame
    switch_methods: pd.DataFrame
    correlations: pd.DataFrame
    around_switches: pd.DataFrame
    wait_counts: dict[str, int]
    limit: float | None

    @classmethod
    def of(cls, fit: ListFit) -> "Clusters":
        said, times = switches(fit), predictions(fit.model, fit.data).model.term(Waits)
        return cls(
            said,
            pd.DataFrame(_methods(said)),
            pd.DataFrame(_correlations(fit), columns=["a", "b", "mean", "lower", "upper"]),
            _around_switches(fit) if times else pd.DataFrame(),
            count_waits(fit.data, times.limit) if times else {},
            times.limit if times else None,
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in self.TABLES}

    def to_json(self) -> dict[str, Any]:
        found = {name: records(getattr(self, name)) for name in self.TABLES if name != "responses"}
        return found | {"waits": self.wait_counts, "time_limit": self.limit}


def switches(fit: ListFit) -> pd.DataFrame:
    """A row for each response of a foraging fit, with its probability of a switch, `p_switch`.

    A list's first word has none. Beside it, as 1 or 0, are the `similarity_drop` and `delta` rules,
    the `scheme`'s, and the file's own marks as `marked`, as far as the data allow.
    """
    lists, fitted = fit.data, predictions(fit.model, fit.data)
    if fitted.model.term(Foraging) is None:
        raise SwirlError("This fit has no switches. Fit it with --model foraging.")
    table = lists.table[["subject", "list"]].iloc[lists.list_index].reset_index(drop=True)
    table["position"] = lists.positions + 1
    table["item"] = np.array(lists.items, object)[lists.codes]
    draws = each_draw(fit.spaced_draws(1 if fit.is_point else DRAWS))
    table["p_switch"] = np.mean([fitted.switches(draw) for draw in draws], axis=0)
    if lists.times is not None:
        table["onset"], table["wait"] = lists.times, waits(lists)
    if (similarity := cue_similarity(fit)) is not None:
        steps = switch_rules.to_previous(lists.padded(), similarity)
        for rule in (switch_rules.similarity_drop, switch_rules.delta):
            table[rule.__name__] = rule(steps)[lists.list_index, lists.positions]
    for name, marks in [("scheme", rule_switches(lists)), ("marked", lists.marked_switches)]:
        if marks is not None and np.isfinite(marks).any():
            table[name] = marks
    return table.astype(dict.fromkeys(table.columns.intersection([*METHODS][1:]), "Int64"))


def _methods(said: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each method's switches, and how far they agree with the marks if there are any."""
    for column in (name for name in METHODS if name in said):
        own = said[column].astype(float)
        row = {"method": METHODS[column], "share_of_switches": own.mean()}
        row["agreement_with_model"] = ((own > 0.5) == (said["p_switch"] > 0.5))[own.notna()].mean()
        if "marked" in said and column != "marked":
            both = pd.DataFrame({"own": own, "mark": said["marked"].astype(float)}).dropna()
            row |= {
                "marked_responses": len(both),
                "accuracy": ((both["own"] > 0.5) == both["mark"]).mean(),
            }
            if both["mark"].nunique() == 2:
                # Few files have marks, so other reports do not wait for this to load.
                from sklearn.metrics import roc_auc_score

                row["auc"] = roc_auc_score(both["mark"], both["own"])
        yield row


def _correlations(fit: ListFit) -> Iterator[dict[str, Any]]:
    predictor = predictions(fit.model, fit.data).model.predictor
    if len(names := predictor.correlated) > 1:
        draws = flat(predictor.correlations(names, as_arrays(fit.posterior)))
        for (j, a), (k, b) in combinations(enumerate(names), 2):
            yield {"a": a, "b": b} | summarise(draws[:, j, k])


def _around_switches(fit: ListFit) -> pd.DataFrame:
    """Waits over their list's mean, by place around a switch, in the data and in simulated studies.

    Switches are the similarity-drop rule's. The model's would be circular, since it sees the waits.
    """
    if (similarity := cue_similarity(fit)) is None:
        return pd.DataFrame()

    def ratios(lists: Integers, onsets: Floats) -> list[Any]:
        steps = pd.DataFrame(np.diff(onsets, prepend=np.nan)).where(lambda wait: wait >= 0)
        relative = steps.div(steps.mean(axis=1), axis=0)
        is_switch = switch_rules.similarity_drop(switch_rules.to_previous(lists, similarity)) == 1
        return [relative.shift(-k, axis=1).where(is_switch).stack().mean() for k in OFFSETS]

    studies = simulated_studies(fit, STUDIES)
    predicted = pd.DataFrame(map(ratios, flat(studies["responses"]), flat(studies["onsets"])))
    lower, upper = predicted.quantile(list(TAILS)).to_numpy()
    observed = ratios(fit.data.padded(), padded_onsets(fit.data))
    columns = {"place": OFFSETS.values(), "observed": observed, "mean": predicted.mean()}
    return pd.DataFrame(columns | {"lower": lower, "upper": upper})
