"""`RunsList`: SWIRL with cues from the last few responses, as a PyMC distribution."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytensor.tensor as pt

from .....data.arrays import Integers
from ....backend.fused import CONSTANT
from ..distribution import OF_SIZES, Argument, ListDistribution, ListRV
from .kernel import finish_lists, log_likelihood_and_gradient


class RunsListRV(ListRV):
    name = "runs_list"
    kernel, simulator = staticmethod(log_likelihood_and_gradient), staticmethod(finish_lists)
    arguments = (
        *OF_SIZES,
        *map(Argument, ("eta", "strength")),
        Argument("pairs", 2, "int64", shared=True),
        Argument("similarity", 2, CONSTANT, shared=True),
        *(Argument(name, 1, shared=True) for name in ("lag_weights", "edges")),
    )

    @staticmethod
    def cueings(*own: Any) -> list[Callable[[Any, Any], Any]]:
        eta, strength, pairs, similarity, lag_weights, edges = own
        edge_of = np.full((similarity.shape[1],) * 2 if len(pairs) else (0, 0), -1)
        edge_of[pairs[:, 0], pairs[:, 1]] = edge_of[pairs[:, 1], pairs[:, 0]] = range(len(pairs))

        def cueing(weight: Any, row: Integers, word: Integers) -> Any:
            total = eta[row, None] * similarity[word] if len(similarity) else 0.0
            if len(pairs):
                edge = edge_of[word]
                total = total + strength[row, None] * edges[np.maximum(edge, 0)] * (edge >= 0)
            return weight * total

        return [partial(cueing, weight) for weight in lag_weights]


class RunsList(ListDistribution):
    """`SwirlList`, where each of the last few responses cues related items.

    Parameters
    ----------
    beta, alpha, log_alpha, urn, lengths, width, commonness, tilt, kappa, earlier
        As for `SwirlList`.
    similarity, eta
        A fixed items × items matrix with a zero diagonal, and its weight: one, or one for each
        list.
    pairs, edges, strength
        Pairs of items, the symmetric association of each, and their weight: one, or one for each
        list.
    lag_weights
        The weight of the last response, the one before it, and so on.
    """

    rv_op = RunsListRV()

    @classmethod
    def arguments(
        cls,
        *,
        similarity: Any = None,
        eta: Any = 1.0,
        pairs: Any = None,
        edges: Any = None,
        strength: Any = 1.0,
        lag_weights: Any = (1.0,),
        **keywords: Any,
    ) -> list[Any]:
        of_sizes = super().arguments(**keywords)
        if (pairs is None) != (edges is None):
            raise ValueError("Give both pairs and edges, or neither.")
        if similarity is None:
            similarity = np.empty((0, 0))
        elif len(similarity := np.asarray(similarity, float)):
            of_sizes[2] = pt.specify_shape(of_sizes[2], (None, len(similarity)))
            similarity = similarity.reshape(len(similarity), len(similarity))
        pairs, edges = (np.empty((0, 2)), np.empty(0)) if pairs is None else (pairs, edges)
        return [
            *of_sizes,
            eta,
            strength,
            np.asarray(pairs, np.int64),
            similarity,
            lag_weights,
            edges,
        ]

    def logp(value: Any, length: Any, *parameters: Any) -> Any:
        return RunsListRV.log_probability(value, length, *parameters)
