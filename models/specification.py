"""What the backends ask of any model, and the registry of those that can be stored."""

from collections.abc import Iterator
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import xarray as xr

from .choices.response import ResponseModel
from .folds import Fold
from .lists.swirl import Swirl


class Specification(Protocol):
    """Options and priors. Every `data` below is what `prepare` returned."""

    kind: ClassVar[str]
    data_type: ClassVar[Any]

    @property
    def name(self) -> str: ...
    @property
    def has_proper_priors(self) -> bool: ...
    def prepare(self, data: Any, /) -> Any: ...
    def cautions(self, data: Any, /) -> Iterator[str]: ...
    def check_method(self, data: Any, method: str, /) -> None: ...
    def build(self, data: Any, fold: Fold | None = None, /) -> Any: ...
    def observed(self, data: Any, /) -> xr.Dataset: ...
    def log_likelihood(self, data: Any, draws: xr.Dataset, /) -> xr.Dataset: ...
    def simulate(
        self, data: Any, draws: xr.Dataset, rng: np.random.Generator, responses: bool, /
    ) -> xr.Dataset: ...
    def to_dict(self) -> dict[str, Any]: ...
    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self: ...


SPECIFICATIONS: dict[str, type[Specification]] = {
    Swirl.kind: Swirl,
    ResponseModel.kind: ResponseModel,
}
