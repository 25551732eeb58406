"""Fitting a specification to data, by any method, into one kind of result."""

from .diagnostics import Diagnostics
from .fitting import fit
from .result import Fit
from .storage import load

__all__ = ["Diagnostics", "Fit", "fit", "load"]
