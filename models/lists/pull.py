"""The pull of the last few responses: towards similar items (runs), or along a learned network."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy import sparse

from ...data import Lists
from ...data.arrays import Floats, Integers
from ..folds import Fold, given, whitened
from ..priors import declare
from ..transforms import PartlyCentred

if TYPE_CHECKING:
    from .swirl import Swirl


@dataclass(frozen=True)
class Relations:
    """The items' similarity (no rows if unused), and the pairs that the network links."""

    similarity: Floats
    pairs: Integers

    @classmethod
    def of(cls, spec: "Swirl", lists: Lists) -> "Relations":
        count = len(lists.items)
        has_similarity = spec.uses_similarity(lists) and lists.similarity is not None
        similarity = lists.similarity.among(lists.items) if has_similarity else np.empty((0, count))  # type: ignore[union-attr]
        commonest = np.argsort(-lists.item_counts, kind="stable")[: spec.network_items]
        linked = np.sort(commonest) if spec.network else commonest[:0]
        return cls(
            similarity, np.ascontiguousarray(linked[np.transpose(np.triu_indices(len(linked), 1))])
        )


def neighbour_counts(lists: Lists, pairs: Integers) -> Floats:
    """How often each pair was said one after the other, in either order."""
    follows, count = lists.positions[1:] > 0, len(lists.items)
    steps = lists.codes[:-1][follows], lists.codes[1:][follows]
    counts = sparse.coo_array((np.ones(follows.sum()), steps), (count, count)).toarray()
    return np.asarray((counts + counts.T)[pairs[:, 0], pairs[:, 1]])


def declare_pull(spec: "Swirl", lists: Lists, fold: Fold | None) -> dict[str, Any]:
    """The pull's parameters, as the keywords of `RunsList`."""
    relations = Relations.of(spec, lists)
    decay = declare("decay", spec.prior("decay")) if spec.lags > 1 else 1.0
    terms = {"lag_weights": pt.as_tensor(decay) ** np.arange(spec.lags)}
    if len(relations.similarity):
        eta = declare("eta", spec.prior("eta"), "group")
        terms |= {"similarity": given("similarity", relations.similarity, fold), "eta": eta}
    if spec.network:
        pm.modelcontext(None).add_coord("edge", range(len(relations.pairs)))
        seen = neighbour_counts(lists, relations.pairs)
        by_chance = 2 * lists.item_counts[relations.pairs].prod(axis=1) / max(1, len(lists.codes))
        estimate = np.where(seen > 0, np.log((seen + 1e-9) / (by_chance + 1e-9)), -1.0)
        information = np.maximum(0.6 * seen, 0.5 * by_chance)
        edges = whitened(
            pm.Normal,
            "association",
            0,
            declare("sigma_network", spec.prior("sigma_network")),
            transform=PartlyCentred(
                given("edge_estimate", estimate, fold), given("edge_information", information, fold)
            ),
            dims="edge",
        )
        terms |= {"pairs": given("pairs", relations.pairs, fold), "edges": edges}
    if spec.network and spec.by_group:
        sigma = declare("sigma_strength", spec.prior("sigma_strength"))
        log_strength = pm.ZeroSumNormal("log_strength", sigma, dims="group")
        # It multiplies every association, so MAP must learn it as it does their SD.
        log_strength.tag.is_scale = True
        terms["strength"] = pm.Deterministic("strength", pt.exp(log_strength), dims="group")
    return terms
