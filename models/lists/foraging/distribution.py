"""`ForagingList`: lists of clusters and switches, as a PyMC distribution."""

from typing import Any

import numpy as np
import pandas as pd
import pytensor.tensor as pt
from pytensor.graph import Apply, Op
from pytensor.tensor.random.op import RandomVariable

from ...backend.fused import CONSTANT, fuse, register_simulator
from ..distribution import ListDistribution, of_each_list, unbatched
from .kernel import log_likelihood_and_gradient
from .layout import Layout, Neighbours
from .simulate import forage
from .urns import NO_TIMING

# The dimensions of the neighbours, β, the edges, the lag weights, the words' terms and the timing.
SHARED_DIMENSIONS = (3, 1, 2, 1, 1, 1, 1)


foraging_log_probability = fuse(
    "foraging",
    log_likelihood_and_gradient,
    *[("int64", ndim) for ndim in (1, 1, 2, 2, 1, 3, 1)],
    (CONSTANT, 2),
    *[("float64", ndim) for ndim in (2, 1, 1, 2, 1, 1, 2, 1)],
)


class LayOut(Op):  # type: ignore[misc]
    """A `Layout` and its waits. Observed lists are constants, so this runs once."""

    __props__ = ()

    def make_node(self, *inputs: Any) -> Any:
        outputs = [pt.lmatrix(), pt.lmatrix(), pt.lvector(), pt.dmatrix()]
        return Apply(self, list(map(pt.as_tensor, inputs)), outputs)

    def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
        lists, favourites, *neighbours, lags, waits = inputs
        layout = Layout.of(lists, favourites, Neighbours(*map(np.array, neighbours)), int(lags))
        bounds = layout.with_waits(waits) if waits.shape[1] else np.empty((0, 2))
        for output, value in zip(outputs, [*layout, bounds], strict=True):
            output[0] = value


class ForagingListRV(RandomVariable):  # type: ignore[misc]
    name = "foraging_list"
    # γ, urn, length, odds, pace, favourites, waits and positions; then those that lists share.
    signature = "(),(),(),(m),(c),(f),(w,b),(p),(r,j,t),(n),(u,i),(e),(l),(k),(s)->(p)"
    dtype = "int64"
    _print_name = ("ForagingList", "\\operatorname{ForagingList}")

    @classmethod
    def rng_fn(cls, rng: Any, *arguments: Any) -> Any:
        *each, _, positions = arguments[:8]
        *shared, size = arguments[8:]
        batches = [np.shape(part)[: np.ndim(part) - (k > 2)] for k, part in enumerate(each)]
        shape = np.broadcast_shapes(*batches) if size is None else tuple(size)
        gamma, urn, lengths, odds, pace, favourites = (
            np.array(np.broadcast_to(part, shape + (core := np.shape(part)[len(batch) :]))).reshape(
                int(np.prod(shape)), *core
            )
            for part, batch in zip(each, batches, strict=True)
        )
        rows, members, beta, edges, lags, words, timing = map(
            np.array, unbatched(shared, SHARED_DIMENSIONS)
        )
        design = positions.shape[-1], lengths, np.inf, urn, favourites, rows, members
        lists, _ = forage(rng, *design, beta, gamma, edges, odds, lags, words, pace, timing)
        return lists.reshape(*shape, -1)


def _draw_one(  # type: ignore[no-untyped-def]
    rng,
    gamma,
    urn,
    length,
    odds,
    pace,
    favourites,
    waits,
    positions,
    rows,
    members,
    beta,
    edges,
    lags,
    words,
    timing,
):
    return forage(
        rng, len(positions), np.full(1, length), np.inf, np.full(1, urn),
        favourites.copy().reshape(1, len(favourites)), rows.copy(), members.copy(), beta.copy(),
        np.full(1, gamma), edges.copy(), odds.copy().reshape(1, -1), lags.copy(), words.copy(),
        pace.copy().reshape(1, -1), timing.copy(),
    )[0][0]  # fmt: skip


register_simulator(ForagingListRV, _draw_one, forage)


class ForagingList(ListDistribution):
    """`SwirlList`, where a word comes either by a cue from the last few, or by a switch.

    Parameters
    ----------
    beta, alpha, log_alpha, urn, lengths, width
        As for `SwirlList`.
    pairs, edges
        Pairs of different items, and how strongly the two cue each other (above 0). A third column
        of `pairs` may number the cue, from 0, and a fourth the edge, if pairs share edges.
    odds
        The odds of a cued word against a switch, after an average word in a full urn: one number,
        or one for each list. With several cues, lists × cues.
    lag_weights
        The weight of the last response, the one before it, and so on. They should add up to 1.
    first_power
        The power that the sizes are raised to for a list's first word.
    favourites, favourite_factor
        For each list, items padded with −1, whose sizes are multiplied by the factor.
    waits, pace, timing
        With these, `logp` is of the words and their waits together, and draws are of the words.
        `waits` is lists × (width + 1) × 2: the least and most of each log wait, which are equal if
        it is exact and infinite if it is unknown. `pace` has each list's mean log wait and log cost
        of a switch. `timing` holds the slowing, the effect of depletion, the SDs within a cluster
        and at a switch, and the mean and SD for the first word.
    """

    rv_op = ForagingListRV()

    @classmethod
    def dist(
        cls,
        beta: Any,
        alpha: Any = None,
        *,
        pairs: Any,
        edges: Any,
        odds: Any,
        lag_weights: Any = (1.0,),
        first_power: Any = 1.0,
        favourites: Any = (),
        favourite_factor: Any = 1.0,
        waits: Any = None,
        pace: Any = (0.0, 0.0),
        timing: Any = NO_TIMING,
        **kwargs: Any,
    ) -> Any:
        beta, gamma, urn, lengths, positions = cls.list_parameters(beta, alpha, kwargs)
        pairs, odds = np.asarray(pairs, np.int64), pt.as_tensor(odds)
        usual = np.column_stack([pairs[:, :2], np.zeros(len(pairs), int), np.arange(len(pairs))])
        pairs, edges = np.hstack([pairs, usual[:, pairs.shape[1] :]]), pt.as_tensor(edges)
        keys = np.column_stack([np.sort(pairs[:, :2]), pairs[:, 2]])
        if (
            (pairs < 0).any()
            or (keys[:, 0] == keys[:, 1]).any()
            or pd.DataFrame(keys).duplicated().any()
        ):
            raise ValueError("Each of the pairs must be two different items, and be given once.")
        # The kernel does not check its indices, and these do.
        edges = edges[np.arange(pairs[:, 3].max(initial=-1) + 1)]
        beta = beta[:, pt.arange(pt.maximum(beta.shape[1], pairs[:, :2].max(initial=0) + 1))]
        odds = odds if odds.ndim == 2 else odds[..., None]
        odds = pt.specify_shape(
            odds, (*[None] * (odds.ndim - 1), int(pairs[:, 2].max(initial=0)) + 1)
        )
        odds, pace, waits, edges, lag_weights, words, timing = (
            pt.as_tensor(value).astype("float64")
            for value in (
                *(odds, pace, np.empty((0, 2)) if waits is None else waits, edges, lag_weights),
                *([first_power, favourite_factor], timing),
            )
        )
        each = gamma, urn, lengths, odds, pace, np.asarray(favourites, np.int64), waits, positions
        return super().dist(
            [*each, *Neighbours.of(pairs), beta, edges, lag_weights, words, timing], **kwargs
        )

    def logp(value: Any, gamma: Any, urn: Any, length: Any, *rest: Any) -> Any:
        *each, _ = rest[:5]
        *neighbours, beta, edges, lags, words, timing = unbatched(rest[5:], SHARED_DIMENSIONS)
        batch = pt.broadcast_arrays(value[..., 0], gamma, urn, length, each[0][..., 0])[0]
        odds, pace, favourites, waits = (
            pt.broadcast_to(part, (*batch.shape, *(core := tuple(part.shape)[-ndim:]))).reshape(
                (batch.size, *core)
            )
            for part, ndim in zip(each, (1, 1, 1, 2), strict=True)
        )

        def kernel(rows: Any, gammas: Any, urns: Any) -> Any:
            *layout, bounds = LayOut()(rows, favourites, *neighbours, lags.shape[0], waits)
            data = pt.arange(rows.shape[0]), urns, *layout, *neighbours, bounds
            return foraging_log_probability(
                *data, beta, gammas, edges, odds, lags, words, pace, timing
            )

        return of_each_list(kernel, value, gamma, urn, pt.broadcast_to(length, batch.shape))
