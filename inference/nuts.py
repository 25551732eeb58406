"""NUTS, by nutpie. Its chains are threads, so a script needs no `__main__` guard."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from joblib import cpu_count

from ..data import SwirlError
from ..data.arrays import Floats
from ..data.errors import counted
from ..data.progress import Listener, Update, stage
from ..models.backend.sampler import sample_chain
from .backend import Run, Stopwatch
from .compiled_model import CompiledModel
from .forecast import Cost, forecast

DEFAULTS = {"chains": 4, "tune": 1000, "draws": 1000, "target_accept": 0.9, "cores": None}
CHEAPER = "For a first look, give --method advi or map, or fewer --tune and --draws."
# How far from the priors' centres a chain may start. A short run has no time to come from afar.
JITTER, SHORT_JITTER = 1.0, 0.5
BACKGROUND_NICENESS = 5


def fit_nuts(compiled: CompiledModel, seed: int, progress: Listener, **settings: Any) -> Run:
    watch, chains = Stopwatch(), settings["chains"]
    compiled.function("nuts", progress)
    threads = min(chains, settings["cores"] or cpu_count())
    seconds = forecast([Cost.of(compiled, "nuts", settings)], 1, CHEAPER, progress, threads)
    compile_seconds = watch.lap()
    title = f"Sampling {counted(chains, 'chain')}"
    with (
        stage(title, progress, seconds) as update,
        _running(compiled, seed, JITTER, **settings) as wait,
    ):
        vectors, stats = wait(update)
    return Run(compiled.draws(vectors), compile_seconds, watch.lap(), stats)


@contextmanager
def sampling_briefly(
    compiled: CompiledModel, names: list[str], seed: int, **settings: Any
) -> Iterator[Callable[..., xr.Dataset]]:
    """Start a short run. The block gets a function that waits for the variables in `names`.

    Their attrs hold the number of divergences.
    """
    with _running(compiled, seed, SHORT_JITTER, _lower_priority, **settings) as wait:

        def draws(update: Update = lambda *_: None) -> xr.Dataset:
            vectors, stats = wait(update)
            found = compiled.density.free_draws(vectors, names)
            return found.assign_attrs(divergences=int(stats["diverging"].sum()))

        yield draws


def _lower_priority() -> None:
    """Let the caller's own work go first, since only the chains can spread over spare cores."""
    # On other systems this would slow the whole process, and not just this thread.
    if sys.platform == "linux":
        os.nice(BACKGROUND_NICENESS)


@contextmanager
def _running(
    compiled: CompiledModel,
    seed: int,
    jitter: float,
    prepare_thread: Callable[[], None] | None = None,
    *,
    chains: int,
    cores: int | None = None,
    **settings: Any,
) -> Iterator[Callable[[Update], tuple[Floats, xr.Dataset]]]:
    """Each chain has its own seed, so the draws do not depend on the cores."""
    chain = partial(
        sample_chain, compiled.function("nuts"), compiled.density.start, jitter, **settings
    )
    done, total = [0] * chains, chains * (settings["tune"] + settings["draws"])
    stop, seeds = threading.Event(), np.random.SeedSequence(seed).generate_state(chains).tolist()

    def wait(update: Update) -> tuple[Floats, xr.Dataset]:
        while futures.wait(started, timeout=0.5).not_done:
            update(f"{sum(done):,} of {total:,} draws", sum(done) / total)
        try:
            vectors, stats = zip(*(one.result() for one in started), strict=True)
        except RuntimeError as error:
            raise SwirlError(
                f"Sampling failed ({str(error).splitlines()[0]}). Check any priors that you set."
            ) from error
        return np.array(vectors), xr.concat(stats, "chain").assign_coords(chain=range(chains))

    pool = futures.ThreadPoolExecutor(cores or cpu_count(), initializer=prepare_thread)
    try:
        started = [
            pool.submit(chain, partial(done.__setitem__, k), stop, seed=own)
            for k, own in enumerate(seeds)
        ]
        yield wait
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
