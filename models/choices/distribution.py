"""`Selections`: picks from sets of items, as a PyMC distribution."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.tensor.random.op import RandomVariable

from ..backend.fused import fuse, register_simulator
from .kernel import SAME_ANSWER, SAME_QUESTION, draw_picks, log_likelihood_and_gradient

selections_log_probability = fuse(
    "selections",
    log_likelihood_and_gradient,
    *[("int64", 2)] * 3,
    *[("int64", 1)] * 2,
    *[("float64", 1)] * 5,
    ("float64", 3),
)
# The dimensions of utility, sensitivity, threshold, worst scale, lapse rate and position bias.
RANKS = 1, 1, 1, 1, 1, 3


class SelectionsRV(RandomVariable):  # type: ignore[misc]
    name = "selections"
    # shown, signs and annotator, then the parameters
    signature = "(w),(p),(),(i),(a),(a),(a),(a),(a,e,b)->(p)"
    dtype = "int64"
    _print_name = ("Selections", "\\operatorname{Selections}")

    @classmethod
    def rng_fn(cls, rng: Any, shown: Any, signs: Any, who: Any, *rest: Any) -> Any:
        *parameters, size = rest
        batches = shown.shape[:-1], signs.shape[:-1], np.shape(who)
        shape = np.broadcast_shapes(*batches) if size is None else tuple(size)
        rows = [
            np.array(np.broadcast_to(part, (*shape, part.shape[-1]))).reshape(-1, part.shape[-1])
            for part in (shown, signs)
        ]
        arrays = [
            np.array(part).reshape(part.shape[-rank:])
            for part, rank in zip(parameters, RANKS, strict=True)
        ]
        picks = draw_picks(rng, *rows, np.broadcast_to(who, shape).flatten(), *arrays)
        return picks.reshape(*shape, -1)


def _draw_one(
    rng: Any,
    shown: Any,
    signs: Any,
    who: Any,
    utility: Any,
    sensitivity: Any,
    threshold: Any,
    worst_scale: Any,
    lapse: Any,
    bias: Any,
) -> Any:
    rows = shown.copy().reshape(1, -1), signs.copy().reshape(1, -1), np.full(1, who)
    return draw_picks(rng, *rows, utility, sensitivity, threshold, worst_scale, lapse, bias)[0]


register_simulator(SelectionsRV, _draw_one, draw_picks)


def _repeat_codes(picks: Any, shown: Any, signs: Any, who: Any) -> Any:
    """For each row: SAME_ANSWER or SAME_QUESTION if it repeats the row before, and else 0."""

    def as_before(rows: Any) -> Any:
        return pt.eq(rows[1:], rows[:-1]).all(axis=1)

    is_repeat = as_before(shown) & as_before(signs) & as_before(who[:, None])
    codes = is_repeat * pt.switch(as_before(picks), SAME_ANSWER, SAME_QUESTION)
    return pt.concatenate([pt.zeros(1, "int64"), codes.astype("int64")])


class Selections(pm.Discrete):  # type: ignore[misc]
    """Successive multinomial-logit picks from a set: a selection, best–worst, or a ranking.

    A value is a row of places in `shown`, padded with −1. `logp` has one term for each question.

    Parameters
    ----------
    utility
        A vector over items.
    shown
        Each question's items, padded with −1. The item `len(utility)` is the neutral point.
    signs
        For each question and pick: +1 for the most positive item left, −1 for the most negative,
        and 0 as padding. By default, one pick of the most positive.
    sensitivity, threshold
        K, and the neutral point's utility: one value, or one for each annotator.
    worst_scale, lapse
        What multiplies K in picks of the most negative, and the probability that all of a
        question's picks are random: one value, or one for each annotator.
    position_bias
        What each place adds to an item's log odds: a row for picks of the most positive, and one
        for the most negative. A first axis may give each annotator their own.
    annotator
        Each question's index into those.
    """

    rv_op = SelectionsRV()

    @classmethod
    def dist(
        cls,
        utility: Any,
        shown: Any,
        signs: Any = (1,),
        *,
        sensitivity: Any = 1.0,
        threshold: Any = 0.0,
        annotator: Any = 0,
        worst_scale: Any = 1.0,
        lapse: Any = 0.0,
        position_bias: Any = None,
        **kwargs: Any,
    ) -> Any:
        bias = pt.as_tensor(np.zeros((2, 1)) if position_bias is None else position_bias)
        if bias.ndim not in (2, 3) or bias.type.shape[-2] not in (None, 2):
            raise ValueError("position_bias needs two rows, with a column for each place.")
        bias = pt.atleast_3d(bias, left=True)
        *people, _ = pt.broadcast_arrays(
            *map(pt.atleast_1d, (sensitivity, threshold, worst_scale, lapse)), bias[:, 0, 0]
        )
        floats = [pt.as_tensor(value).astype("float64") for value in (utility, *people)]
        if any(value.ndim != 1 for value in floats):
            raise ValueError("utility, sensitivity and threshold must be vectors.")
        floats.append(pt.zeros_like(floats[-1])[:, None, None] + bias)
        indices = [pt.as_tensor(np.asarray(signs) if isinstance(signs, tuple) else signs)]
        indices = [pt.as_tensor(shown), *indices, pt.as_tensor(annotator)]
        return super().dist([*(index.astype("int64") for index in indices), *floats], **kwargs)

    def logp(value: Any, shown: Any, signs: Any, who: Any, *parameters: Any) -> Any:
        batch = pt.broadcast_arrays(value[..., 0], shown[..., 0], signs[..., 0], who)
        rows = [
            pt.broadcast_to(part, (*batch[0].shape, part.shape[-1])).reshape((-1, part.shape[-1]))
            for part in (value, shown, signs)
        ]
        rows.append(batch[3].ravel())
        arrays = [
            part.squeeze(tuple(range(part.ndim - rank)))
            for part, rank in zip(parameters, RANKS, strict=True)
        ]
        return selections_log_probability(*rows, _repeat_codes(*rows), *arrays).reshape(
            batch[0].shape
        )
