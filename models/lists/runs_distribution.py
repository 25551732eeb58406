"""`RunsList`: SWIRL with cues from the last few responses, as a PyMC distribution."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor.random.op import RandomVariable

from ..backend.fused import CONSTANT, fuse, register_simulator
from .distribution import ListDistribution, of_each_list, unbatched
from .runs_kernel import finish_lists, log_likelihood_and_gradient

runs_log_probability = fuse(
    "runs",
    log_likelihood_and_gradient,
    *[("int64", 2), ("int64", 1), ("int64", 2), (CONSTANT, 2), ("float64", 2)],
    *[("float64", 1)] * 5,
)
CORE_DIMENSIONS = (2, 2, 2, 1, 1, 1, 1)


class RunsListRV(RandomVariable):  # type: ignore[misc]
    name = "runs_list"
    # γ, urn, length, positions; then pairs, similarity, β, η, strength, lag weights and edges.
    signature = "(),(),(),(p),(e,t),(s,i),(u,i),(u),(u),(l),(e)->(p)"
    dtype = "int64"
    _print_name = ("RunsList", "\\operatorname{RunsList}")

    @classmethod
    def rng_fn(cls, rng: Any, *arguments: Any) -> Any:
        *each, positions = arguments[:4]
        *shared, size = arguments[4:]
        shape = np.broadcast_shapes(*map(np.shape, each)) if size is None else tuple(size)
        gamma, urn, lengths = (np.broadcast_to(part, shape).flatten() for part in each)
        pairs, similarity, beta, *rest = map(np.array, unbatched(shared, CORE_DIMENSIONS))
        lists = np.full((len(lengths), positions.shape[-1]), -1)
        finish_lists(
            rng, lists, np.zeros(lists.shape), lengths, urn, pairs, similarity, beta, gamma, *rest
        )
        return lists.reshape(*shape, -1)


def _draw_one(  # type: ignore[no-untyped-def]
    rng, gamma, urn, length, positions, pairs, similarity, beta, eta, strength, lags, edges
):
    lists = np.full((1, len(positions)), -1)
    first = (
        lists,
        np.zeros(lists.shape),
        np.full(1, length),
        np.full(1, urn),
        pairs.copy(),
        similarity.copy(),
    )
    rest = (
        beta.copy(),
        np.full(1, gamma),
        eta.copy(),
        strength.copy(),
        lags.copy(),
        edges.copy(),
    )
    finish_lists(rng, *(first + rest))
    return lists[0]


register_simulator(RunsListRV, _draw_one, finish_lists)


class RunsList(ListDistribution):
    """`SwirlList`, where each of the last few responses cues related items.

    Parameters
    ----------
    beta, alpha, log_alpha, urn, lengths, width
        As for `SwirlList`.
    similarity, eta
        A fixed items × items matrix with a zero diagonal, and its weight: one, or one for each urn.
    pairs, edges, strength
        Pairs of items, the symmetric association of each, and their weight: one, or one for each
        urn.
    lag_weights
        The weight of the last response, the one before it, and so on.
    """

    rv_op = RunsListRV()

    @classmethod
    def dist(
        cls,
        beta: Any,
        alpha: Any = None,
        *,
        similarity: Any = None,
        eta: Any = 1.0,
        pairs: Any = None,
        edges: Any = None,
        strength: Any = 1.0,
        lag_weights: Any = (1.0,),
        **kwargs: Any,
    ) -> Any:
        beta, *each = cls.list_parameters(beta, alpha, kwargs)
        if (pairs is None) != (edges is None):
            raise ValueError("Give both pairs and edges, or neither.")
        n_urns, n_items = beta.shape
        floats = [
            pt.zeros((0, n_items))
            if similarity is None
            else pt.specify_shape(similarity, (n_items, n_items)),
            beta,
            *(pt.broadcast_to(weight, (n_urns,)) for weight in (eta, strength)),
            lag_weights,
            np.empty(0) if edges is None else edges,
        ]
        floats = [pt.as_tensor(value).astype("float64") for value in floats]
        pairs = pt.as_tensor(np.empty((0, 2)) if pairs is None else pairs).astype("int64")
        return super().dist([*each, pairs, *floats], **kwargs)

    def logp(value: Any, gamma: Any, urn: Any, length: Any, positions: Any, *shared: Any) -> Any:
        pairs, similarity, beta, *rest = unbatched(shared, CORE_DIMENSIONS)

        def kernel(rows: Any, gammas: Any, urns: Any) -> Any:
            return runs_log_probability(rows, urns, pairs, similarity, beta, gammas, *rest)

        return of_each_list(kernel, value, gamma, urn, length)
