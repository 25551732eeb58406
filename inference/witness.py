"""A fit's proof of which likelihood it was made with, where a user's own code decides that.

Such code can be edited, or read a value that is. So the fit keeps a few draws with their
log-likelihood, and the code must give that again. Edits that change no number are free.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xarray as xr

from ..data import SwirlError
from ..data.arrays import Floats
from ..models.backend.density import SAMPLE
from ..models.specification import Specification, is_built_in

# Its group in a saved fit.
WITNESS = "swirlmc_witness"
DRAWS = 4
# In nats, over all the data. The sampler's own record is of draws that have been rounded since.
TOLERANCE = 0.02


def has_own_code(model: Specification) -> bool:
    return not is_built_in(model) or bool(getattr(model, "terms", ()))


def few_draws(draws: xr.Dataset) -> xr.Dataset:
    """The last draw of each of the first chains, or the last few draws of a single chain."""
    chains = min(DRAWS, draws.sizes["chain"])
    return draws.isel(chain=slice(chains), draw=slice(-(DRAWS // chains), None))


def total(pointwise: xr.Dataset) -> Floats:
    """Each draw's log-likelihood of all the data."""
    parts = (x.sum([dim for dim in x.dims if dim not in SAMPLE]) for x in pointwise.values())
    return np.ravel(sum(part.to_numpy() for part in parts))


@dataclass(frozen=True, eq=False)
class Witness:
    draws: xr.Dataset
    log_likelihood: Floats

    @classmethod
    def of(cls, model: Specification, data: Any, posterior: xr.Dataset) -> Self:
        draws = few_draws(posterior).copy(deep=True)
        return cls(draws, total(model.log_likelihood(data, draws)))

    def require(self, model: Specification, data: Any) -> None:
        """Refuse a model that no longer gives these draws their log-likelihood."""
        try:
            now = total(model.log_likelihood(data, self.draws))
        except KeyError as error:
            raise _changed(model, f"It now needs {error}, which the fit lacks") from error
        is_same = np.isclose(now, self.log_likelihood, rtol=1e-7, atol=TOLERANCE, equal_nan=True)
        if not is_same.all():
            k = np.argmin(is_same)
            change = f"was {self.log_likelihood[k]:.2f}, and is now {now[k]:.2f}"
            raise _changed(model, f"A draw's log-likelihood {change}")

    def to_dataset(self) -> xr.Dataset:
        return self.draws.drop_attrs().assign_attrs(log_likelihood=self.log_likelihood)

    @classmethod
    def from_dataset(cls, stored: xr.Dataset) -> Self:
        return cls(stored.drop_attrs(), np.ravel(stored.attrs["log_likelihood"]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Witness) and self.to_dataset().identical(other.to_dataset())


def _changed(model: Any, evidence: str) -> SwirlError:
    terms = " or ".join(f"'{term.name}'" for term in getattr(model, "terms", ()))
    what = f"The term {terms}" if is_built_in(model) else f"The model {type(model).__name__}"
    return SwirlError(
        f"{what}, or a value that it reads, has changed since this fit was made. {evidence}. "
        "Restore it, or fit again."
    )
