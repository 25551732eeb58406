"""The lists of a model with a user's terms, as a PyMC variable that can be drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.raise_op import CheckAndRaise

from ....data.arrays import Integers
from ...backend.marks import disown
from ..choice import OwnUtility

only_observed = CheckAndRaise(
    ValueError,
    "With a Term, only the observed lists have a density. Build the model of the others.",
)


@dataclass(frozen=True, eq=False)
class ListsWithTerms:
    """A term reads what was said as arrays, so its density is built for the `observed` lists.

    As for `SwirlList`, draws have the observed lengths. `arguments` are those of the family's
    random `variable`, and `values` the terms' parameters, for each list.
    """

    observed: Integers
    own: OwnUtility
    variable: Any
    arguments: Sequence[Any]
    values: Mapping[str, Any]

    def declare(self, log_p: Any, name: str, **keywords: Any) -> Any:
        """Add it to the open model, with each list's `log_p`."""
        given = [*self.values.values(), *self.arguments]
        parameters = [pt.as_tensor(x) for x in given if not isinstance(x, np.ndarray)]
        cores = (",".join(f"d{k}_{n}" for n in range(x.ndim)) for k, x in enumerate(parameters))
        variable = pm.CustomDist(
            *(name, log_p, np.arange(self.observed.shape[1]), *parameters),
            logp=self._logp,
            random=self._random,
            signature=",".join(f"({core})" for core in ["", "p", *cores]) + "->(p)",
            dtype="int64",
            **keywords,
        )
        return disown(variable)

    def _logp(self, value: Any, log_p: Any, *_: Any) -> Any:
        return only_observed(log_p, pt.eq(value, self.observed).all())

    def _random(self, _log_p: Any, _positions: Any, *parameters: Any, **given: Any) -> Any:
        # PyTensor gave each the batch axis of the lists.
        drawn = (np.array(x[0], float) for x in parameters)
        values = {name: next(drawn) for name in self.values}
        arguments = [x if isinstance(x, np.ndarray) else next(drawn) for x in self.arguments]
        lists = np.full(self.observed.shape, -1)
        empty = given["rng"], lists, np.zeros((*lists.shape, 1)), (self.observed >= 0).sum(axis=1)
        self.own.start_lists(*empty, self.variable, arguments, values)
        self.variable.simulator(*empty, *arguments)
        return lists
