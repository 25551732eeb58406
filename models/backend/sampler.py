"""One chain of nutpie's NUTS on a `Function`. It runs in native code, without Python's lock."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import nutpie
import xarray as xr
from nutpie import _lib
from nutpie.sample import CompiledModel

from ...data.arrays import Floats
from .function import Callback, Function
from .interpreter import copier

STATISTICS = ["diverging", "energy", "logp", "n_steps", "depth", "step_size", "maxdepth_reached"]


@dataclass(frozen=True)
class _Model(CompiledModel):  # type: ignore[misc]
    density: Callback
    start: Floats
    jitter: float

    @property
    def n_dim(self) -> int:
        return len(self.start)

    @property
    def coords(self) -> dict[str, Any]:
        return {}

    def _make_sampler(self, settings: Any, _: Any, cores: int, *rest: Any) -> Any:
        size, sizes = self.n_dim, {"coordinate": self.n_dim}
        model = _lib.PyMcModel(
            _lib.LogpFunc(self.density.address, self.density.header, self),
            _lib.ExpandFunc(size, size, copier().address, 0, self),
            _lib.PyVariable.new_variables(["point"], ["float64"], [(size,)], sizes, self.dims),
            size,
            sizes,
            {},
            lambda seed: (
                self.start + self.jitter * np.random.default_rng(seed).uniform(-1, 1, size)
            ),
            None,
        )
        return _lib.PySampler.from_pymc(settings, cores, model, *rest)


def sample_chain(
    density: Function,
    start: Floats,
    jitter: float,
    count: Callable[[int], None],
    stop: threading.Event,
    **settings: Any,
) -> tuple[Floats, xr.Dataset]:
    """The draws and their statistics. `count` is told how many are done, warm-up included."""
    # Blocking, nutpie would answer Ctrl-C with the draws so far, as if it had finished.
    sampler = nutpie.sample(
        _Model({"point": ("coordinate",)}, density.callback(), start, jitter),
        chains=1,
        cores=1,
        **settings,
        save_warmup=False,
        blocking=False,
        progress_bar=False,
        progress_callback=lambda chains: count(chains[0].finished_draws),
    )
    while not stop.is_set():
        with suppress(TimeoutError):
            trace = sampler.wait(timeout=0.1)
            return trace["posterior"]["point"][0].to_numpy(), trace["sample_stats"].to_dataset()[
                STATISTICS
            ]
    sampler.cancel()
    raise InterruptedError
