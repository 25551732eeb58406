"""One person's sizes as a list goes on, and their gradient: what every family's kernel starts from.

    w = softmax(β + tilt × commonness)        size of j = (w_j + n_j / κ) α^c_j

n_j counts the word in this list and the person's earlier ones, and c_j in this list alone. The
kernels take 1 / κ as `liking`, which is 0 for someone with no favourites.
"""

import numpy as np

from ....data.arrays import Floats, Integers
from ...backend.elementary import compiled, exp, inlined, log
from ...backend.pointers import inner

# The rows of `own`, which has a column for each item:
#   SHARE, LOG_SHARE   w and its logarithm
#   TIMES, SAID        n and c
#   LOG_SIZE           the logarithm of the size at this point of the list
#   SLOPE              the gradient in that, since it last changed
#   D_LOG_SHARE        the gradient in log w, as far as it has been settled
SHARE, LOG_SHARE, TIMES, SAID, LOG_SIZE, SLOPE, D_LOG_SHARE, ONES = range(ROWS := 8)
# The columns of `earlier`, as `earlier_words` gives it.
ITEM, COUNT = range(2)
# Subtracting from a total loses about as many digits as the share that is left has zeros.
LEAST_SHARE = 1e-4


@compiled  # type: ignore[untyped-decorator]
def softmax(values: Floats, out: Floats, ones: Floats) -> float:
    """Returns the log normaliser."""
    # Finding the largest value takes as long as the rest, and is seldom needed.
    largest = total = 0.0
    for _ in range(2):
        for i in range(len(values)):
            out[i] = exp(values[i] - largest)
        total = inner(out, ones)
        if 1e-4 < total < 1e100:
            break
        largest = values.max()
    inverse = 1 / total
    for i in range(len(values)):
        out[i] *= inverse
    return float(largest + np.log(total))


@inlined  # type: ignore[untyped-decorator]
def length_of(lists: Integers, earlier: Integers, k: int, n_items: int) -> int:
    """List k's length, or −1 if it or its `earlier` words have an item out of range."""
    for f in range(earlier.shape[1]):
        if earlier[k, f, ITEM] >= n_items:
            return -1
    for t in range(lists.shape[1]):
        # Unsigned, so that padding fails the test too.
        if np.uint64(lists[k, t]) >= np.uint64(n_items):
            return t if lists[k, t] < 0 else -1
    return int(lists.shape[1])


@compiled  # type: ignore[untyped-decorator]
def begin(
    own: Floats,
    beta: Floats,
    power: float,
    common: Floats,
    tilt: float,
    earlier: Integers,
    liking: float,
    log_factor: float,
) -> None:
    """Fill `own` for a list's start, from `power` × β. Earlier words also gain the factor."""
    for i in range(len(beta)):
        own[LOG_SIZE, i], own[ONES, i] = power * beta[i] + tilt * common[i], 1.0
    log_total = softmax(own[LOG_SIZE], own[SHARE], own[ONES])
    for i in range(len(beta)):
        own[LOG_SIZE, i] -= log_total
        own[LOG_SHARE, i] = own[LOG_SIZE, i]
    for row in (TIMES, SAID, SLOPE, D_LOG_SHARE):
        for i in range(len(beta)):
            own[row, i] = 0.0
    for f in range(len(earlier)):
        item = earlier[f, ITEM]
        if item >= 0:
            own[TIMES, item] = earlier[f, COUNT]
            own[LOG_SHARE, item] += log_factor
            say(own, item, 0, 0.0, liking)


@inlined  # type: ignore[untyped-decorator]
def say(own: Floats, item: int, step: int, gamma: float, liking: float) -> tuple[float, float]:
    """Count the item `step` more times. Returns what its slope adds to γ's and `liking`'s."""
    slope, log_size = own[SLOPE, item], own[LOG_SHARE, item]
    times, said, share = own[TIMES, item], own[SAID, item], exp(log_size)
    d_gamma, d_liking = slope * said, 0.0
    if times and slope:
        d_liking = slope * times / (share + times * liking)
        slope *= share / (share + times * liking) if liking else 1.0
    own[D_LOG_SHARE, item] += slope
    times, said = times + step, said + step
    log_size = log(share + times * liking) if times and liking else log_size
    own[TIMES, item], own[SAID, item], own[SLOPE, item] = times, said, 0.0
    own[LOG_SIZE, item] = log_size + said * gamma if said else log_size
    return d_gamma, d_liking


@compiled  # type: ignore[untyped-decorator]
def end(
    own: Floats, said: Integers, earlier: Integers, liking: float
) -> tuple[float, float, float]:
    """Leave in SLOPE the gradient in the logits of w. Returns what is still to be added to those in
    γ and `liking`, and the gradient in the log factor."""
    d_gamma = d_liking = d_log_factor = 0.0
    for f in range(len(earlier) + len(said)):
        item = earlier[f, ITEM] if f < len(earlier) else said[f - len(earlier)]
        if item >= 0:
            by_gamma, by_liking = say(own, item, 0, 0.0, liking)
            d_gamma, d_liking = d_gamma + by_gamma, d_liking + by_liking
            d_log_factor += own[D_LOG_SHARE, item] if f < len(earlier) else 0.0
    add(own[SLOPE], 1.0, own[D_LOG_SHARE])
    add(own[SLOPE], -inner(own[SLOPE], own[ONES]), own[SHARE])
    return d_gamma, d_liking, d_log_factor


@inlined  # type: ignore[untyped-decorator]
def add(target: Floats, scale: float, values: Floats) -> None:
    for i in range(len(target)):
        target[i] += scale * values[i]
