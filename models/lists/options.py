"""The options of a list model. `Swirl` explains and checks them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...data import Lists

ASSOCIATIONS = "associations"
# In `alike`: people have no favourite words.
FAVOURITES = "favourites"


@dataclass(frozen=True, kw_only=True, repr=False)
class Options:
    discount: bool = True
    by_group: bool = False
    by_person: bool = False
    group_sizes: bool = False
    group_spread: bool = False
    covariates: Sequence[str] = ()
    formula: str = ""
    categorical: Sequence[str] = ()
    within: str | None = None
    personal_sizes: bool = False
    alike: Sequence[str] = ()
    runs: bool = False
    network: bool = False
    network_items: int | None = None
    lags: int = 2
    foraging: bool = False
    cues: Sequence[str] = ()
    language: str = "en"
    times: bool = True
    time_limit: float | None = None
    correlated: bool = False
    lengths: Literal["poisson", "flexible"] = "poisson"
    joint: bool = False
    tasks: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    terms: Sequence[Any] = field(default=(), hash=False)
    prior_from: Any = None
    priors: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def has_favourites(self) -> bool:
        return self.personal_sizes or (self.by_person and FAVOURITES not in self.alike)

    @property
    def has_cueing(self) -> bool:
        return self.runs or self.network

    @property
    def has_network(self) -> bool:
        return self.network or ASSOCIATIONS in self.cues

    def uses_similarity(self, lists: Lists) -> bool:
        return (
            self.has_cueing and lists.similarity is not None and lists.similarity.table is not None
        )
