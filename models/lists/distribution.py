"""`SwirlList`: SWIRL as a PyMC distribution."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.tensor.random.op import RandomVariable

from ..backend.fused import fuse, register_simulator
from .kernel import log_likelihood_and_gradient
from .simulate import draw_lists

swirl_log_probability = fuse(
    "swirl", log_likelihood_and_gradient, ("int64", 2), ("float64", 2), ("float64", 1), ("int64", 1)
)


class SwirlListRV(RandomVariable):  # type: ignore[misc]
    name = "swirl_list"
    # β, γ, urn, length, and the positions, which only carry the padded width.
    signature = "(u,i),(),(),(),(p)->(p)"
    dtype = "int64"
    _print_name = ("SwirlList", "\\operatorname{SwirlList}")

    @classmethod
    def rng_fn(
        cls, rng: Any, beta: Any, gamma: Any, urn: Any, length: Any, positions: Any, size: Any
    ) -> Any:
        # β may have batch axes of its own; each of its matrices then adds more urns.
        first_urn = np.arange(0, beta[..., 0].size, beta.shape[-2]).reshape(beta.shape[:-2])
        parts = [gamma, first_urn + urn, length]
        shape = np.broadcast_shapes(*map(np.shape, parts)) if size is None else size
        flat = [np.broadcast_to(part, shape).flatten() for part in parts]
        width = positions.shape[-1]
        urns = np.array(beta).reshape(-1, beta.shape[-1])
        return draw_lists(rng, urns, *flat, width).reshape(*shape, width)


def _draw_one(rng: Any, beta: Any, gamma: Any, urn: Any, length: Any, positions: Any) -> Any:
    own = beta[urn : urn + 1].copy()
    one = np.full(1, gamma), np.zeros(1, dtype=np.int64), np.full(1, length)
    return draw_lists(rng, own, *one, len(positions))[0]


register_simulator(SwirlListRV, _draw_one, draw_lists)


class ListDistribution(pm.Discrete):  # type: ignore[misc]
    """What the distributions of lists share."""

    def __new__(cls, name: str, *args: Any, observed: Any = None, **kwargs: Any) -> Any:
        if observed is not None:
            kwargs.setdefault("lengths", (pt.as_tensor(observed) >= 0).sum(axis=-1))
            kwargs.setdefault("width", pt.as_tensor(observed).shape[-1])
        return super().__new__(cls, name, *args, observed=observed, **kwargs)

    @staticmethod
    def list_parameters(beta: Any, alpha: Any, keywords: dict[str, Any]) -> list[Any]:
        """β, γ, urn, length and positions. Takes those that it reads out of `keywords`."""
        log_alpha, urn, lengths, width = (
            keywords.pop(name, None) for name in ("log_alpha", "urn", "lengths", "width")
        )
        if (alpha is None) == (log_alpha is None) or lengths is None:
            raise ValueError("Give lengths (or observed), and either alpha or log_alpha.")
        beta, lengths = pt.as_tensor(beta).astype("float64"), pt.as_tensor(lengths).astype("int64")
        if beta.ndim not in (1, 2):
            raise ValueError("beta must be a vector over items, or a matrix of urns × items.")
        gamma = pt.as_tensor(log_alpha if alpha is None else alpha).astype("float64")
        if urn is None:
            urn = 0 if beta.ndim == 1 else pt.arange(beta.shape[0])
        return [
            pt.atleast_2d(beta),
            gamma if alpha is None else pt.log(gamma),
            pt.as_tensor(urn).astype("int64"),
            lengths,
            pt.arange(lengths.max() if width is None else width, dtype="int64"),
        ]


def unbatched(parts: Sequence[Any], dimensions: Sequence[int]) -> list[Any]:
    """Arrays or tensors that all lists share, without the batch axes that PyTensor gave them."""
    both = zip(parts, dimensions, strict=True)
    return [part.squeeze(tuple(range(part.ndim - ndim))) for part, ndim in both]


def of_each_list(kernel: Callable[..., Any], value: Any, gamma: Any, urn: Any, length: Any) -> Any:
    """The log probability of any batch of lists, from `kernel(rows, gammas, urns)`."""
    batch = pt.broadcast_arrays(value[..., 0], gamma, urn, length)
    rows = pt.broadcast_to(value, (*batch[0].shape, value.shape[-1])).reshape((-1, value.shape[-1]))
    log_p = kernel(rows, batch[1].ravel(), batch[2].ravel()).reshape(batch[0].shape)
    is_said = pt.arange(value.shape[-1]) < length[..., None]
    has_length = pt.eq(value >= 0, is_said).all(axis=-1) & (length <= value.shape[-1])
    log_p = pt.switch(has_length, log_p, -np.inf)
    return check_parameters(log_p, gamma <= 0, msg="0 <= alpha <= 1")


class SwirlList(ListDistribution):
    """Lists drawn by sampling with reduced replacement, given their lengths.

    A value is a row of item numbers, padded with −1, as `Lists.padded()` gives. `logp` has one
    term for each list. Model the lengths beside it, with `pm.Poisson` for the paper's model.

    Parameters
    ----------
    beta
        Log sizes, β: a vector over items, or a matrix with a row for each urn.
    alpha, log_alpha
        The repeat discount α in [0, 1], or γ = log α: one value, or one for each list.
    urn
        Each list's row of `beta`. By default a matrix has a row for each list.
    lengths, width
        Each list's length, and the padded width. By default they are those of `observed`.
    """

    rv_op = SwirlListRV()

    @classmethod
    def dist(cls, beta: Any, alpha: Any = None, **kwargs: Any) -> Any:
        parameters = cls.list_parameters(beta, alpha, kwargs)
        return super().dist(parameters, **kwargs)

    def logp(value: Any, beta: Any, gamma: Any, urn: Any, length: Any, positions: Any) -> Any:
        def kernel(rows: Any, gammas: Any, urns: Any) -> Any:
            matrix = beta.squeeze(tuple(range(beta.ndim - 2)))
            return swirl_log_probability(rows, matrix, gammas, urns)

        return of_each_list(kernel, value, gamma, urn, length)
