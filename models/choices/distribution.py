"""`Selections`: picks from sets of items, as a PyMC distribution."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.tensor.random.op import RandomVariable

from ..backend.fused import fuse, register_simulator
from .kernel import draw_picks, log_likelihood_and_gradient

selections_log_probability = fuse(
    "selections",
    log_likelihood_and_gradient,
    *[("int64", 2)] * 3,
    ("int64", 1),
    *[("float64", 1)] * 3,
)


class SelectionsRV(RandomVariable):  # type: ignore[misc]
    name = "selections"
    # shown, signs, annotator, utility, sensitivity, threshold
    signature = "(w),(p),(),(i),(a),(a)->(p)"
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
        vectors = [np.array(parameter).reshape(parameter.shape[-1]) for parameter in parameters]
        picks = draw_picks(rng, *rows, np.broadcast_to(who, shape).flatten(), *vectors)
        return picks.reshape(*shape, -1)


def _draw_one(rng: Any, shown: Any, signs: Any, who: Any, utility: Any, k: Any, level: Any) -> Any:
    rows = shown.copy().reshape(1, -1), signs.copy().reshape(1, -1), np.full(1, who)
    return draw_picks(rng, *rows, utility, k, level)[0]


register_simulator(SelectionsRV, _draw_one, draw_picks)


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
        **kwargs: Any,
    ) -> Any:
        people = pt.broadcast_arrays(pt.atleast_1d(sensitivity), pt.atleast_1d(threshold))
        floats = [pt.as_tensor(value).astype("float64") for value in (utility, *people)]
        if any(value.ndim != 1 for value in floats):
            raise ValueError("utility, sensitivity and threshold must be vectors.")
        indices = [pt.as_tensor(np.asarray(signs) if isinstance(signs, tuple) else signs)]
        indices = [pt.as_tensor(shown), *indices, pt.as_tensor(annotator)]
        return super().dist([*(index.astype("int64") for index in indices), *floats], **kwargs)

    def logp(value: Any, shown: Any, signs: Any, who: Any, *parameters: Any) -> Any:
        batch = pt.broadcast_arrays(value[..., 0], shown[..., 0], signs[..., 0], who)
        rows = [
            pt.broadcast_to(part, (*batch[0].shape, part.shape[-1])).reshape((-1, part.shape[-1]))
            for part in (value, shown, signs)
        ]
        vectors = [part.squeeze(tuple(range(part.ndim - 1))) for part in parameters]
        return selections_log_probability(*rows, batch[3].ravel(), *vectors).reshape(batch[0].shape)
