"""A model with its data, and whatever has been built from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..data.arrays import Floats
from ..data.progress import Listener, stage
from ..models.backend.density import Density, with_deterministics
from ..models.folds import Fold
from ..models.specification import Specification, is_built_in

# A float32 has 24 bits. Rounding running sums can move a value by a few steps of the grid.
GRID_BITS = 22


@dataclass
class BuiltModel:
    specification: Specification
    data: Any
    fold: Fold | None = None

    @cached_property
    def model(self) -> Any:
        return self.specification.build(self.data, self.fold)

    @cached_property
    def density(self) -> Density:
        return Density(self.model)

    def function(self, method: str, progress: Listener = False) -> Any:
        """The log density and gradient that the method follows."""
        with stage("Preparing the model", progress):
            return self.density.for_mode if method == "map" else self.density.posterior

    def draws(self, vectors: Floats) -> xr.Dataset:
        """Every variable, from chains × draws × unconstrained values."""
        free = self.density.free_draws(vectors)
        if vectors.shape[1] > 1 and is_built_in(self.specification):
            free = free.copy(data={name: _shortened(x.to_numpy()) for name, x in free.items()})
        return with_deterministics(self.model, free)


def _shortened(draws: Floats) -> Floats:
    """To about seven digits, which halves a saved fit. What sums to zero still does, exactly."""
    largest, axes = np.abs(draws).max(initial=0), range(2, draws.ndim)
    if not (axes and largest and np.abs(draws.sum(axis=-1)).max() < 1e-9 * largest):
        return draws.astype(np.float32).astype(float)
    step = 2.0 ** (np.ceil(np.log2(largest)) - GRID_BITS)
    grid = draws / step
    for axis in axes:
        np.cumsum(grid, axis, out=grid)
    np.rint(grid, out=grid)
    for axis in axes:
        grid = np.diff(grid, axis=axis, prepend=0)
    return np.asarray(grid * step)
