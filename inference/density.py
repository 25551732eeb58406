"""A PyMC model as functions of one flat vector of its unconstrained parameters."""

from collections.abc import Callable, Collection
from typing import Any

import arviz as az
import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import xarray as xr
from numpy.typing import NDArray
from pymc.pytensorf import join_nonshared_inputs, rewrite_pregrad

from ..data.arrays import Floats


class FlatModel:
    def __init__(self, model: Any) -> None:
        self.model = model
        self._point = model.initial_point()
        self._expanders: dict[Any, Callable[..., Any]] = {}

    def start(self) -> Floats:
        return self.flatten(self.model.initial_point())

    def flatten(self, point: dict[str, Any]) -> Floats:
        return np.concatenate([np.ravel(point[value.name]) for value in self.model.value_vars])

    def mask(self, variables: list[Any]) -> NDArray[np.bool_]:
        """Where these random variables lie in the vector."""
        names = {self.model.rvs_to_values[variable].name for variable in variables}
        marked = {name: np.full(value.shape, name in names) for name, value in self._point.items()}
        return self.flatten(marked).astype(bool)

    def with_gradient(self, logp: Any) -> Callable[[Floats], tuple[Any, Floats]]:
        (logp,), vector = self._join([rewrite_pregrad(logp)])
        return self._compile(vector, [logp, pytensor.grad(logp, vector)])

    def log_density(self) -> Callable[[Floats], Any]:
        (logp,), vector = self._join([self.model.logp()])
        return self._compile(vector, logp)

    def to_draws(self, vectors: Floats, names: Collection[str] = ()) -> xr.Dataset:
        """Every parameter, or those in `names`, as one chain with a draw for each row."""
        variables = [v for v in self.model.unobserved_RVs if v.name in names or not names]
        # One point, or a few variables, are not worth compiling for.
        key = "FAST_COMPILE" if len(vectors) == 1 or names else None, *names
        if key not in self._expanders:
            outputs, vector = self._join(self.model.replace_rvs_by_values(variables))
            self._expanders[key] = self._compile(vector, outputs, key[0])
        function = self._expanders[key]
        values = zip(*([np.array(x) for x in function(row)] for row in vectors), strict=True)
        draws: xr.Dataset = az.dict_to_dataset(
            {v.name: np.array(rows)[None] for v, rows in zip(variables, values, strict=True)},
            coords={name: list(labels) for name, labels in self.model.coords.items()},
            dims={name: list(dims) for name, dims in self.model.named_vars_to_dims.items()},
        )
        return draws

    def _join(self, outputs: list[Any]) -> tuple[list[Any], Any]:
        tensors = [pt.as_tensor(output) for output in outputs]
        joined, vector = join_nonshared_inputs(self._point, tensors, self.model.value_vars)
        return list(joined), vector

    def _compile(self, vector: Any, outputs: Any, mode: str | None = None) -> Callable[..., Any]:
        function: Callable[..., Any] = pm.compile([vector], outputs, mode=mode, trust_input=True)
        return function
