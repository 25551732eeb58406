"""What makes a family's kernel and simulator a PyMC distribution of lists."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.dist_math import check_parameters
from pytensor.tensor.random.op import RandomVariable

from ...backend.fused import fuse, register_simulator


class Argument(NamedTuple):
    """One of a kernel's. `ndim` leaves out the axis of lists, which a `shared` one lacks."""

    name: str
    ndim: int = 0
    dtype: str = "float64"
    shared: bool = False


# Every family's kernel takes these after the lists, and then its own.
OF_SIZES = (
    Argument("urn", dtype="int64"),
    Argument("earlier", 2, "int64"),
    Argument("beta", 2, shared=True),
    Argument("common", 2, shared=True),
    *map(Argument, ("gamma", "tilt", "liking")),
)


class ListRV(RandomVariable):  # type: ignore[misc]
    """A subclass gives its `name`, `kernel`, `simulator` and `arguments`.

    Its parameters are a list's length, the positions (which only carry the padded width), and then
    those arguments. The simulator writes so many `notes` on each position.
    """

    dtype = "int64"
    arguments: ClassVar[Sequence[Argument]] = OF_SIZES
    kernel: ClassVar[Any]
    simulator: ClassVar[Any]
    notes: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        cores = [",".join(f"{x.name}{k}" for k in range(x.ndim)) for x in cls.arguments]
        cls.signature = ",".join(f"({core})" for core in ["", "p", *cores]) + "->(p)"
        cls._print_name = cls.__name__[:-2], f"\\operatorname{{{cls.__name__[:-2]}}}"
        kinds = ((x.dtype, x.ndim + (not x.shared)) for x in cls.arguments)
        cls.fused = fuse(cls.name, cls.kernel, ("int64", 2), *kinds)
        ones = (
            f"{x.name}.copy()"
            if x.shared
            else f"np.expand_dims({x.name}, 0).copy()"
            if x.ndim
            else f"np.full(1, {x.name})"
            for x in cls.arguments
        )
        names = ", ".join(x.name for x in cls.arguments)
        source = f"""def draw_one(rng, length, positions, {names}):
    lists, notes = np.full((1, len(positions)), -1), np.zeros((1, len(positions), {cls.notes}))
    simulator(rng, lists, notes, np.full(1, length), {", ".join(ones)})
    return lists[0]"""
        register_simulator(cls, source, cls.simulator)

    @staticmethod
    def cueings(*own: Any) -> list[Callable[[Any, Any], Any]]:
        """For users' terms, from the family's own arguments. For each lag: what is added to every
        item's log size, given some lists' rows and the words that they said that far back."""
        return []

    @classmethod
    def rng_fn(cls, rng: Any, length: Any, positions: Any, *rest: Any) -> Any:
        values, size = map(np.asarray, rest[:-1]), rest[-1]
        both = [(Argument("length"), np.asarray(length)), *zip(cls.arguments, values, strict=True)]
        batches = [x.shape[: x.ndim - one.ndim] for one, x in both]
        shape = np.broadcast_shapes(*batches) if size is None else tuple(size)
        cores = [x.shape[x.ndim - one.ndim :] for one, x in both]
        whole = [np.broadcast_to(x, shape + core) for (_, x), core in zip(both, cores, strict=True)]
        lists = np.full((*shape, positions.shape[-1]), -1)
        # Where even the urns have batch axes, each list is drawn alone.
        is_apart = any(x.shared and np.prod(b) > 1 for (x, _), b in zip(both, batches, strict=True))
        for place in np.ndindex(shape if is_apart else ()):
            said = lists[place].reshape(-1, lists.shape[-1])
            arguments = [
                x[(*place, *[0] * (len(shape) - len(place)), ...)].copy()
                if one.shared
                else x[(*place, ...)].reshape(len(said), *core).copy()
                for (one, _), x, core in zip(both, whole, cores, strict=True)
            ]
            cls.simulator(rng, said, np.zeros((*said.shape, cls.notes)), *arguments)
        return lists

    @classmethod
    def log_probability(cls, value: Any, length: Any, _positions: Any, *values: Any) -> Any:
        """Of any batch of lists."""
        both = list(zip(cls.arguments, values, strict=True))
        batches = (tuple(x.shape)[: x.ndim - one.ndim] for one, x in both if not one.shared)
        batch = pt.broadcast_arrays(value[..., 0], length, *map(pt.zeros, batches))[0]

        count = batch.size if None in batch.type.shape else int(np.prod(batch.type.shape))

        def rows(x: Any, ndim: int) -> Any:
            core = tuple(x.shape)[x.ndim - ndim :]
            return pt.broadcast_to(x, (*batch.shape, *core)).reshape((count, *core))

        arguments = (
            x.squeeze(tuple(range(x.ndim - one.ndim))) if one.shared else rows(x, one.ndim)
            for one, x in both
        )
        log_p = cls.fused(rows(value, 1), *arguments).reshape(batch.shape)
        is_said = pt.arange(value.shape[-1]) < length[..., None]
        has_length = pt.eq(value >= 0, is_said).all(axis=-1) & (length <= value.shape[-1])
        gamma, _, liking = values[4 : len(OF_SIZES)]
        return check_parameters(
            pt.switch(has_length, log_p, -np.inf),
            gamma <= 0,
            liking >= 0,
            msg="0 <= alpha <= 1, kappa > 0",
        )


class ListDistribution(pm.Discrete):  # type: ignore[misc]
    """A subclass gives its `rv_op` and `logp`, and adds its own keywords to `arguments`."""

    def __new__(cls, name: str, *args: Any, observed: Any = None, **kwargs: Any) -> Any:
        if observed is not None:
            kwargs.setdefault("lengths", (pt.as_tensor(observed) >= 0).sum(axis=-1))
            kwargs.setdefault("width", pt.as_tensor(observed).shape[-1])
        return super().__new__(cls, name, *args, observed=observed, **kwargs)

    @classmethod
    def dist(
        cls,
        beta: Any,
        alpha: Any = None,
        *,
        lengths: Any = None,
        width: Any = None,
        size: Any = None,
        shape: Any = None,
        **keywords: Any,
    ) -> Any:
        if (alpha is None) == (keywords.get("log_alpha") is None) or lengths is None:
            raise ValueError("Give lengths (or observed), and either alpha or log_alpha.")
        if alpha is not None:
            keywords["log_alpha"] = pt.log(pt.as_tensor(alpha).astype("float64"))
        both = zip(cls.rv_op.arguments, cls.arguments(beta=beta, **keywords), strict=True)
        lengths = pt.as_tensor(lengths).astype("int64")
        positions = pt.arange(lengths.max() if width is None else width, dtype="int64")
        values = [pt.as_tensor(x).astype(np.dtype(one.dtype).name) for one, x in both]
        return super().dist([lengths, positions, *values], size=size, shape=shape)

    @classmethod
    def arguments(
        cls,
        *,
        beta: Any,
        log_alpha: Any,
        urn: Any = None,
        commonness: Any = None,
        tilt: Any = 0.0,
        kappa: Any = np.inf,
        earlier: Any = None,
    ) -> list[Any]:
        """The kernel's, from the distribution's keywords."""
        beta = pt.as_tensor(beta).astype("float64")
        if beta.ndim not in (1, 2):
            raise ValueError("beta must be a vector over items, or a matrix of urns × items.")
        if urn is None:
            urn = 0 if beta.ndim == 1 else pt.arange(beta.shape[0])
        beta = pt.atleast_2d(beta)
        common = pt.broadcast_to(0.0 if commonness is None else commonness, beta.shape)
        earlier = np.empty((0, 2), np.int64) if earlier is None else earlier
        return [
            urn,
            earlier,
            beta,
            common,
            log_alpha,
            tilt,
            1 / pt.as_tensor(kappa, dtype="float64"),
        ]
