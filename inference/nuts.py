"""NUTS, by nutpie. Its chains are threads, so a script needs no `__main__` guard.

Unless told how many draws to take, it stops at the first checkpoint at which the checks pass. Those
are counted in draws, never in seconds, so a seed gives one result.
"""

import threading
from collections.abc import Callable, Collection, Iterator
from concurrent import futures
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from joblib import cpu_count

from ..data import SwirlError
from ..data.arrays import Floats
from ..data.errors import counted
from ..data.progress import Listener, Update, stage
from ..models.backend.sampler import Chain
from .built_model import BuiltModel
from .diagnostics import diagnose, needs_more_draws
from .forecast import BYTES_A_VALUE, MOST_BYTES, Cost, forecast
from .method import Run, Stopwatch

USUAL_DRAWS = 1000
DEFAULTS = {"chains": 4, "tune": 500, "draws": USUAL_DRAWS, "target_accept": 0.8, "cores": None}
CHECKPOINTS = (500, 1000, 1500, 2000, 3000, 4000)
# More draws cannot mend a divergence, so the chains start again, once, with smaller steps.
CAREFUL_ACCEPT = 0.99
CHEAPER = "For a first look, give --method laplace or map, or fewer --tune and --draws."
# How far from the priors' centres a chain may start. A short run has no time to come from afar.
JITTER, SHORT_JITTER = 1.0, 0.5

# Chains × draws × coordinates, and their statistics.
type Draws = tuple[Floats, xr.Dataset]
type Wait = Callable[[Update], Draws]


def fit_nuts(
    built: BuiltModel,
    seed: int,
    progress: Listener,
    unstated: Collection[str] = (),
    **settings: Any,
) -> Run:
    """If `draws` is among the `unstated` settings, it chooses that, and any `target_accept`."""
    watch, chains = Stopwatch(), settings["chains"]
    built.function("nuts", progress)
    threads = min(chains, settings["cores"] or cpu_count())
    seconds = forecast([Cost.of(built, "nuts", settings)], 1, CHEAPER, progress, threads)
    compile_seconds = watch.lap()
    title = f"Sampling {counted(chains, 'chain')}"
    if "draws" not in unstated:
        with (
            stage(title, progress, seconds) as update,
            _running(built, seed, JITTER, **settings) as advance,
        ):
            vectors, stats = advance(settings["draws"])(update)
        return Run(built.draws(vectors), compile_seconds, watch.lap(), stats)

    with stage(title, progress, seconds) as update:
        run = _until_checks_pass(built, seed, update, settings)
    if "target_accept" in unstated and run.diagnostics and run.diagnostics.divergences:
        del run
        with stage("Some draws diverged, so sampling again with smaller steps", progress) as update:
            careful = settings | {"target_accept": CAREFUL_ACCEPT}
            run = _until_checks_pass(built, seed, update, careful)
    return replace(run, compile_seconds=compile_seconds, run_seconds=watch.lap())


def checkpoints(chains: int, coordinates: int) -> list[int]:
    """Those past the usual number of draws are only for a model whose draws then fit in memory."""
    most = max(MOST_BYTES / (BYTES_A_VALUE * chains * coordinates), USUAL_DRAWS)
    return [draws for draws in CHECKPOINTS if draws <= most]


def _until_checks_pass(
    built: BuiltModel, seed: int, update: Update, settings: dict[str, Any]
) -> Run:
    """Or until more draws would not help, or there is no checkpoint left."""
    *earlier, last = checkpoints(settings["chains"], len(built.density.start))

    def checked(draws: int) -> Run:
        vectors, stats = advance(draws)(update)
        posterior = built.draws(vectors)
        chains = xr.DataTree.from_dict({"posterior": posterior, "sample_stats": stats})
        chosen = {"draws": draws, "target_accept": settings["target_accept"]}
        return Run(posterior, 0.0, 0.0, stats, diagnose("nuts", chains, built.model), chosen)

    longest: dict[str, Any] = settings | {"draws": last}
    with _running(built, seed, JITTER, **longest) as advance:
        for draws in earlier:
            run = checked(draws)
            if run.diagnostics and not needs_more_draws(run.diagnostics):
                return run
            # Or its draws would still be held while the next, larger set is made.
            del run
        return checked(last)


@contextmanager
def sampling_briefly(
    built: BuiltModel, names: list[str], seed: int, **settings: Any
) -> Iterator[Callable[..., xr.Dataset]]:
    """Start a short run. The block gets a function that waits for the variables in `names`.

    Their attrs hold the number of divergences.
    """
    with _running(built, seed, SHORT_JITTER, **settings) as advance:
        wait = advance(settings["draws"])

        def draws(update: Update = lambda *_: None) -> xr.Dataset:
            vectors, stats = wait(update)
            found = built.density.free_draws(vectors, names)
            return found.assign_attrs(divergences=int(stats["diverging"].sum()))

        yield draws


@contextmanager
def _running(
    built: BuiltModel,
    seed: int,
    jitter: float,
    *,
    chains: int,
    cores: int | None = None,
    **settings: Any,
) -> Iterator[Callable[[int], Wait]]:
    """The block gets a function that sets the chains going, as far as so many draws.

    Each chain has its own seed, so the draws do not depend on the cores.
    """
    density, start = built.function("nuts"), built.density.start
    seeds = np.random.SeedSequence(seed).generate_state(chains).tolist()
    each = [Chain(density, start, jitter, seed=own, **settings) for own in seeds]
    pool = futures.ThreadPoolExecutor(cores or cpu_count())
    stop = threading.Event()

    def advance(draws: int) -> Wait:
        running = [pool.submit(chain.advance, draws, stop) for chain in each]
        return partial(wait, running, settings["tune"] + draws)

    def wait(running: list[futures.Future[Draws]], length: int, update: Update) -> Draws:
        while futures.wait(running, timeout=0.5).not_done:
            done = sum(min(chain.done, length) for chain in each)
            update(f"{done:,} of {chains * length:,} draws", done / (chains * length))
        try:
            vectors, stats = zip(*(one.result() for one in running), strict=True)
        except RuntimeError as error:
            raise SwirlError(
                f"Sampling failed ({str(error).splitlines()[0]}). Check any priors that you set."
            ) from error
        return np.array(vectors), xr.concat(stats, "chain").assign_coords(chain=range(chains))

    try:
        yield advance
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        for chain in each:
            chain.close()
