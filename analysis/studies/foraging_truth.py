"""What a planned study assumes of clusters, switches and waits, beyond what it states."""

import numpy as np

from ...data.arrays import Floats
from ...models.lists.families.foraging.relations import CuePairs
from ...models.lists.families.foraging.urns import ForagingUrns

# Near the estimates for `kumar2024`'s animals.
OF_WORDS = {"clustering": 0.55, "tau_clustering": 0.5}
OF_WAITS = {"speed": 34.0, "tau_speed": 0.33, "switch_cost": 2.0, "time_limit": 60.0}
TAU_SWITCH_COST = 0.3
SHAPE, LAG_WEIGHTS, WORDS = np.array([[1.9], [0.3]]), np.array([0.9, 0.1]), np.array([1.75, 1.0])
TIMING = np.array([0.33, 0.07, 0.54, 0.65, np.log(2.1), 0.55])


def usual_urns(similarity: Floats, is_timed: bool) -> ForagingUrns:
    """Urns with the usual foraging values. The caller fills in the words' sizes."""
    count = len(similarity)
    pairs = CuePairs.of([similarity], [np.arange(count)], np.empty(0, np.int64))
    return ForagingUrns(
        shares=np.empty((0, count)),
        common=np.empty((0, count)),
        spread=np.empty(0),
        pairs=pairs,
        neighbours=pairs.neighbours,
        edges=pairs.edges(*SHAPE),
        lag_weights=LAG_WEIGHTS,
        words=WORDS,
        timing=TIMING if is_timed else None,
    )
