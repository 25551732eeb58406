"""Specifications that build a `pm.Model`, with their distributions, kernels and simulators."""

from .lists.distribution import SwirlList
from .lists.swirl import Swirl
from .priors import Prior

__all__ = ["Prior", "Swirl", "SwirlList"]
