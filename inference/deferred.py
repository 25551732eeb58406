"""The pointwise log-likelihood as arrays that are computed when they are first read."""

from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from ..models.backend.density import SAMPLE
from ..models.specification import Specification


class _Source:
    def __init__(self, model: Specification, data: Any, draws: xr.Dataset) -> None:
        self.model, self.data, self.draws = model, data, draws

    @cached_property
    def values(self) -> xr.Dataset:
        return self.model.log_likelihood(self.data, self.draws)


class _Array(BackendArray):
    def __init__(self, source: _Source, name: Any, shape: tuple[int, ...]) -> None:
        self.source, self.name, self.shape, self.dtype = source, name, shape, np.dtype(float)

    def __getitem__(self, key: Any) -> Any:
        values = self.source.values[self.name].to_numpy()
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, values.__getitem__)


def is_unread(group: xr.Dataset) -> bool:
    """If so, nobody can have changed its values."""
    return not any(values.variable._in_memory for values in group.values())


def log_likelihood(model: Specification, data: Any, draws: xr.Dataset) -> xr.Dataset:
    """A report never reads it, and with a pull it takes as long as a tenth of the fit."""
    first = model.log_likelihood(data, draws.isel(chain=[0], draw=[0]))
    source, batch = _Source(model, data, draws), tuple(draws.sizes[dim] for dim in SAMPLE)
    variables = {}
    for name, one in first.items():
        lazy = indexing.LazilyIndexedArray(_Array(source, name, (*batch, *one.shape[2:])))
        variables[name] = xr.Variable(one.dims, indexing.MemoryCachedArray(lazy))  # type: ignore[no-untyped-call]
    coords = {name: draws[name] if name in SAMPLE else x for name, x in first.coords.items()}
    return xr.Dataset(variables, {name: x.variable for name, x in coords.items()})
