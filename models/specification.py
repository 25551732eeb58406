"""What the backends ask of any model, and the registry of those that can be stored."""

from collections.abc import Iterator
from typing import Any, ClassVar, NoReturn, Protocol, Self

import numpy as np
import xarray as xr

from ..data import SwirlError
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


class _Registry(dict[str, type[Specification]]):
    def __missing__(self, kind: str) -> NoReturn:
        raise SwirlError(
            f"This fit is of a model of the kind '{kind}', which is not registered. Load it in "
            "Python, after running the code that defines and registers that model."
        )


SPECIFICATIONS = _Registry({Swirl.kind: Swirl, ResponseModel.kind: ResponseModel})
BUILT_IN = frozenset(SPECIFICATIONS)


def is_built_in(model: Specification) -> bool:
    return type(model) in (Swirl, ResponseModel)


def register[S: type[Specification]](specification: S) -> S:
    """A class decorator that lets `load` restore fits of your own model, by its `kind`.

    Registering a kind again replaces it, as when a notebook's cell is run twice.
    """
    if specification.kind in BUILT_IN:
        raise SwirlError(
            f"The kind '{specification.kind}' is built in. Give {specification.__name__} a `kind` "
            "of its own, or its saved fits would load as another model's."
        )
    SPECIFICATIONS[specification.kind] = specification
    return specification
