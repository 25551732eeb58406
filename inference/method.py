"""What the fitting methods have in common."""

import time
from dataclasses import dataclass, field
from typing import Any

import xarray as xr

from .diagnostics import Diagnostics


@dataclass
class Run:
    """What a method hands back. It sets `converged` on the posterior's attrs unless it samples.

    One that checked its own draws gives those `diagnostics`, and the settings that it `chose`.
    """

    posterior: xr.Dataset
    compile_seconds: float
    run_seconds: float
    sample_stats: xr.Dataset | None = None
    diagnostics: Diagnostics | None = None
    chose: dict[str, Any] = field(default_factory=dict)


@dataclass
class Stopwatch:
    _last: float = field(default_factory=time.perf_counter)

    def lap(self) -> float:
        """Seconds since the last lap, or the start."""
        before, self._last = self._last, time.perf_counter()
        return self._last - before
