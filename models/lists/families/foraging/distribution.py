"""`ForagingList`: lists of clusters and switches, as a PyMC distribution."""

from typing import Any

import numpy as np
import pandas as pd
import pytensor.tensor as pt

from ....backend.fused import CONSTANT
from ..distribution import OF_SIZES, Argument, ListDistribution, ListRV
from .kernel import log_likelihood_and_gradient
from .neighbours import Neighbours
from .simulate import NOTES, finish_lists

NO_TIMING = np.array([0.0, 0.0, 1.0, 1.0, 0.0, 1.0])


class ForagingListRV(ListRV):
    name, notes = "foraging_list", NOTES
    kernel, simulator = staticmethod(log_likelihood_and_gradient), staticmethod(finish_lists)
    arguments = (
        *OF_SIZES,
        *(Argument(name, 1) for name in ("odds", "pace")),
        Argument("waits", 2, CONSTANT),
        Argument("limit", 0, CONSTANT),
        Argument("rows", 3, "int64", shared=True),
        Argument("members", 1, "int64", shared=True),
        *(Argument(name, 1, shared=True) for name in ("edges", "lag_weights", "words", "timing")),
    )


class ForagingList(ListDistribution):
    """`SwirlList`, where a word comes either by a cue from the last few, or by a switch.

    Parameters
    ----------
    beta, alpha, log_alpha, urn, lengths, width, commonness, tilt, kappa, earlier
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
    favourite_factor
        It multiplies the shares of the `earlier` words.
    waits, pace, timing
        With these, `logp` is of the words and their waits together, and draws are of the words.
        `waits` is lists × (width + 1) × 2: the least and most of each log wait, which are equal if
        it is exact and infinite if it is unknown. `pace` has each list's mean log wait and log cost
        of a switch. `timing` holds the slowing, the effect of depletion, the SDs within a cluster
        and at a switch, and the mean and SD for the first word.
    """

    rv_op = ForagingListRV()

    @classmethod
    def arguments(  # type: ignore[override]
        cls,
        *,
        pairs: Any,
        edges: Any,
        odds: Any,
        lag_weights: Any = (1.0,),
        first_power: Any = 1.0,
        favourite_factor: Any = 1.0,
        waits: Any = None,
        pace: Any = (0.0, 0.0),
        timing: Any = NO_TIMING,
        **keywords: Any,
    ) -> list[Any]:
        urn, earlier, beta, *of_sizes = super().arguments(**keywords)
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
        own = odds, pace, np.empty((0, 2)) if waits is None else waits, np.inf
        shared = *Neighbours.of(pairs), edges, lag_weights, [first_power, favourite_factor], timing
        return [urn, earlier, beta, *of_sizes, *own, *shared]

    def logp(value: Any, length: Any, *parameters: Any) -> Any:
        return ForagingListRV.log_probability(value, length, *parameters)
