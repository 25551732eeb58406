"""A fit's draws as plain arrays, all at once or one draw at a time."""

from collections.abc import Iterator, Mapping

import numpy as np
import xarray as xr

from ..data.arrays import Floats

type Draw = Mapping[str, Floats]


def as_arrays(draws: xr.Dataset) -> dict[str, Floats]:
    return {str(name): values.to_numpy() for name, values in draws.data_vars.items()}


def each_draw(draws: xr.Dataset) -> Iterator[dict[str, Floats]]:
    arrays = as_arrays(draws)
    for index in np.ndindex(draws.sizes["chain"], draws.sizes["draw"]):
        yield {name: values[index] for name, values in arrays.items()}
