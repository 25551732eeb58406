"""What the fitting methods have in common."""

import time
from dataclasses import dataclass, field

import xarray as xr


@dataclass
class Run:
    """What a method hands back. It sets `converged` on the posterior's attrs unless it samples."""

    posterior: xr.Dataset
    compile_seconds: float
    run_seconds: float
    sample_stats: xr.Dataset | None = None


@dataclass
class Stopwatch:
    _last: float = field(default_factory=time.perf_counter)

    def lap(self) -> float:
        """Seconds since the last lap, or the start."""
        before, self._last = self._last, time.perf_counter()
        return self._last - before
