"""The scales on which people differ: log λ and logit α."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit


class Link(NamedTuple):
    """The variable that holds a parameter on that scale, and the ways there and back."""

    variable: str
    forward: Callable[[Any], Any]
    back: Callable[[Any], Any]


LINKS = {"lambda": Link("log_lambda", np.log, np.exp), "alpha": Link("logit_alpha", logit, expit)}
