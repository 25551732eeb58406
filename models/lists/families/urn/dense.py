"""SWIRL written out as the paper has it, over a responses × items matrix.

Slow and plainly right: the oracle of the tests and the baseline of the benchmarks.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt

from .....data.arrays import Integers


def dense_log_probability(
    lists: Integers,
    beta: Any,
    gamma: Any,
    urn: Any,
    cueing: Any = None,
    lag_weights: Any = (),
    kappa: Any = None,
    earlier: Any = 0.0,
) -> Any:
    """A PyTensor graph for each list's log probability.

    `cueing` is M, an items × items matrix for each urn, and `lag_weights` weighs it by lag. With
    each list's `kappa`, `earlier` is lists × items: the counts in its person's earlier lists.
    """
    beta, gamma = pt.as_tensor(beta), pt.as_tensor(gamma)
    owner, position = np.nonzero(lists >= 0)
    said = lists[owner, position]
    counts = np.zeros((len(said), beta.type.shape[1]))  # the paper's c(i, t)
    for row, (k, t) in enumerate(zip(owner, position, strict=True)):
        np.add.at(counts[row], lists[k, :t], 1)
    utility = beta[np.asarray(urn)[owner]]
    if kappa is not None:
        times = counts + np.broadcast_to(earlier, (len(lists), counts.shape[1]))[owner]
        logs = pt.special.log_softmax(utility, axis=1)
        liked = pt.logaddexp(logs, np.log(np.maximum(times, 1)) - pt.log(kappa)[owner, None])
        utility = pt.where(times > 0, liked, logs)
    utility += counts * gamma[owner, None]
    for lag, weight in enumerate(lag_weights, 1):
        rows = pt.as_tensor(cueing)[
            np.asarray(urn)[owner], lists[owner, np.maximum(position - lag, 0)]
        ]
        utility += weight * rows * (position >= lag)[:, None]
    chosen = pt.special.log_softmax(utility, axis=1)[np.arange(len(said)), said]
    return pt.zeros(len(lists))[owner].inc(chosen)
