"""One chain of nutpie's NUTS on a `Function`. It runs in native code, without Python's lock."""

import threading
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
# How often a chain is looked at, and so about how long it runs past a checkpoint.
MILLISECONDS = 25
# A step turns a normal coordinate by this angle. Near π it would only change the sign, for ever.
LONGEST_STEP = 0.6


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


class Chain:
    """It runs only within `advance`, and its first draws are the same however far it goes.

    `draws` is the most that it will be asked for. `done` counts the warm-up too.
    """

    def __init__(self, density: Function, start: Floats, jitter: float, **settings: Any) -> None:
        self._model = _Model({"point": ("coordinate",)}, density.callback(), start, jitter)
        self._settings, self.done = settings, 0
        self._sampler: Any = None
        self._whole: Any = None

    def advance(self, draws: int, stop: threading.Event) -> tuple[Floats, xr.Dataset]:
        """Its first so many draws, and their statistics."""
        trace = self._run_to(draws, stop) if self._whole is None else self._whole
        stats = trace["sample_stats"].to_dataset()[STATISTICS].isel(draw=slice(draws))
        return trace["posterior"]["point"].to_numpy()[0, :draws], stats

    def close(self) -> None:
        if self._sampler is not None:
            self._sampler.cancel()
        self._sampler = self._whole = None

    def _run_to(self, draws: int, stop: threading.Event) -> Any:
        if self._sampler is None:
            # Blocking, nutpie would answer Ctrl-C with the draws so far, as if it had finished.
            self._sampler = nutpie.sample(
                self._model,
                chains=1,
                cores=1,
                **self._settings,
                # Most coordinates are near a standard normal, which this integrator follows with no
                # error. Its steps are so much longer that a draw needs about half as many.
                exact_normal_trajectory=True,
                max_step_size=LONGEST_STEP,
                save_warmup=False,
                blocking=False,
                progress_bar=False,
                progress_rate=MILLISECONDS,
                progress_callback=lambda chains: setattr(self, "done", chains[0].finished_draws),
            )
        else:
            self._sampler.resume()
        while not stop.is_set():
            with suppress(TimeoutError):
                self._whole = self._sampler.wait(timeout=MILLISECONDS / 1000)
                self._sampler = None
                return self._whole
            # One more, since a draw is counted before it is stored.
            if self._settings["tune"] + draws < self.done and draws < self._settings["draws"]:
                self._sampler.pause()
                return self._sampler.inspect()
        raise InterruptedError
