"""What a foraging fit says of each response, beside the rules and anyone's own marks."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...data.arrays import Floats, Integers
from ...inference.result import ListFit
from ...models.draws import as_arrays
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.families.foraging.onsets import padded_onsets
from ...models.lists.families.foraging.waits import Waits
from ..intervals import COLUMNS, TAILS, flat, summarise
from . import switch_rules
from .checks import cue_similarity, simulated_studies
from .cues import by_cue
from .scores import rule_switches
from .times import waits

STUDIES = 100
METHODS = {"p_switch": "model", "similarity_drop": "similarity drop", "delta": "delta"}
METHODS |= {"scheme": "scheme", "marked": "marked"}
# Words before and after a switch. The switch itself is the first word of its cluster.
OFFSETS = {-2: "−2", -1: "−1", 0: "1", 1: "2", 2: "3"}


def cluster_tables(fit: ListFit) -> dict[str, pd.DataFrame]:
    said, times = switches(fit), predictions(fit.model, fit.data).model.term(Waits)
    return {
        "responses": said,
        "switch_methods": pd.DataFrame(_methods(said)),
        "correlations": pd.DataFrame(_correlations(fit), columns=["a", "b", *COLUMNS]),
        "around_switches": _around_switches(fit) if times else pd.DataFrame(),
    }


def switches(fit: ListFit) -> pd.DataFrame:
    """A row for each response of a foraging fit, with its probability of a switch, `p_switch`.

    A list's first word has none. Beside it, as 1 or 0, are the `similarity_drop` and `delta` rules,
    the `scheme`'s, and the file's own marks as `marked`, as far as the data allow. Each cue has the
    word's `similarity_` to the last, and the probability `p_` that it came by that cue. `came_by`
    names the likeliest of those, or a switch.
    """
    lists, fitted = fit.data, predictions(fit.model, fit.data)
    if fitted.model.term(Foraging) is None:
        raise SwirlError("This fit has no switches. Fit it with --model foraging.")
    table = lists.table[["subject", "list"]].iloc[lists.list_index].reset_index(drop=True)
    table["position"] = lists.positions + 1
    table["item"] = np.array(lists.items, object)[lists.codes]
    table = table.join(by_cue(fit))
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
            row["marked_responses"] = len(both)
            row["accuracy"] = ((both["own"] > 0.5) == both["mark"]).mean()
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
