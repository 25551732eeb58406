"""The lists of a model with a user's terms, as a PyMC variable that can be drawn from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.raise_op import CheckAndRaise
from scipy import special

from ....data.arrays import Integers
from ...backend.marks import disown
from ..choice import OwnUtility
from ..distribution import unbatched
from ..relations import Relations
from ..urns import Urns

only_observed = CheckAndRaise(
    ValueError,
    "With a Term, only the observed lists have a density. Build the model of the others.",
)


@dataclass(frozen=True, eq=False)
class ListsWithTerms:
    """A term reads what was said as arrays, so its density is built for the `observed` lists.

    As for `SwirlList`, draws have the observed lengths. `names` are the terms' parameters.
    """

    observed: Integers
    urn: Integers
    own: OwnUtility
    relations: Relations | None
    names: tuple[str, ...]

    def declare(
        self,
        log_p: Any,
        gamma: Any,
        values: Collection[Any],
        beta: Any,
        cueing: list[Any],
        name: str,
        **keywords: Any,
    ) -> Any:
        """Add it to the open model. `log_p`, `gamma` and each of `values` run over the lists."""
        shared = ["(u,i)", "(u)", "(u)", "(l)", "(e)"][: 1 + len(cueing)]
        variable = pm.CustomDist(
            *(name, log_p, np.arange(self.observed.shape[1]), gamma, *values, beta, *cueing),
            logp=self._logp,
            random=self._random,
            signature=",".join(["()", "(p)", "()", *["()"] * len(values), *shared]) + "->(p)",
            dtype="int64",
            **keywords,
        )
        return disown(variable)

    def _logp(self, value: Any, log_p: Any, *_: Any) -> Any:
        return only_observed(log_p, pt.eq(value, self.observed).all())

    def _random(self, _log_p: Any, _positions: Any, gamma: Any, *rest: Any, **given: Any) -> Any:
        values, shared = dict(zip(self.names, rest, strict=False)), rest[len(self.names) :]
        beta, *cueing = map(np.array, unbatched(shared, [2] + [1] * (len(shared) - 1)))
        urns = Urns(special.softmax(beta, axis=1), None, self.relations, tuple(cueing), self.own)
        lengths, lists = (self.observed >= 0).sum(axis=1), np.full(self.observed.shape, -1)
        drawn = urns.draw(given["rng"], lengths, np.array(gamma), self.urn, self.urn, values)
        lists[:, : drawn.shape[1]] = drawn
        return lists
