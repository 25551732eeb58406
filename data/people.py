"""What groups, covariates and formulas need of a data set. `Lists` and `Answers` both have it."""

from typing import Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .log import ReadingLog


class FromPeople(Protocol):
    """A row is a list or an answer. `table` gives each row's `subject` and `group`."""

    @property
    def table(self) -> pd.DataFrame: ...
    @property
    def subjects(self) -> tuple[str, ...]: ...
    @property
    def groups(self) -> tuple[str, ...]: ...
    @property
    def log(self) -> ReadingLog: ...
    def variable(self, name: str) -> pd.Series: ...
    def leave_out(self, drop: NDArray[np.bool_], reason: str) -> Self: ...
    def __len__(self) -> int: ...
