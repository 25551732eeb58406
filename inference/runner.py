"""Many independent jobs, on this machine's cores or on a Dask cluster: runs, folds, replicates."""

import multiprocessing
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import BrokenProcessPool
from threadpoolctl import threadpool_limits

from ..data import SwirlError, SwirlWarning
from ..data.errors import install_command
from ..data.progress import Listener, stage
from .user_code import sent_as_it_is

CONNECT_SECONDS = 10
WATCH_SECONDS = 0.5
STOPPED = (
    "A worker process was stopped, perhaps for lack of memory. Run the command again with fewer "
    "workers. Finished replicates that were stored are kept."
)
# A Dask worker may have several threads, and PyTensor builds graphs in one at a time.
_ONE_AT_A_TIME = threading.RLock()


def run_jobs[Job, Result](
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    title: str,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Listener = True,
    seconds: float | None = None,
    keep: Callable[[int, Result], None] = lambda index, result: None,
) -> list[Result]:
    """`work(job)` for each job, in order. `keep` gets each result as soon as it is ready.

    A job carries its own seed and runs on one thread, so that its result does not depend on the
    workers. Those are joblib's processes, which need no `__main__` guard, or the ones of the Dask
    `scheduler` at that address. `seconds` is a forecast for them all.
    """
    if workers is not None and workers < 1:
        raise SwirlError("--workers must be 1 or more.")
    if workers is not None and scheduler is not None:
        raise SwirlError("Give --workers or --scheduler, not both: a cluster has its own workers.")
    if not jobs:
        return []
    finished = _on_cluster(work, jobs, scheduler) if scheduler else _here(work, jobs, workers)
    results: dict[int, Result] = {}
    with stage(title, progress, seconds) as update, sent_as_it_is(), closing(finished):
        for index, result in finished:
            keep(index, result)
            results[index] = result
            update(f"{len(results):,} of {len(jobs):,} finished", len(results) / len(jobs))
    return [results[index] for index in range(len(jobs))]


def _here[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int | None
) -> Generator[tuple[int, Result]]:
    count = min(workers or cpu_count(), len(jobs))
    # Arrays are sent as they are: memory maps are read-only, and Numba compiles again for those.
    parallel = Parallel(
        count,
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=_end_with_parent,
        # Workers are reused only while these stay the same, so they find the user's modules.
        initargs=(os.getpid(), Path.cwd(), *sys.path),
    )
    try:
        with warnings.catch_warnings():
            # Between jobs, joblib replaces a worker that has idled or grown. No job is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            # It also advises on tuning when we are interrupted.
            warnings.filterwarnings("ignore", r"\d+ tasks (have been|which were still)")
            yield from parallel(delayed(_run)(work, *numbered) for numbered in enumerate(jobs))
    except BrokenProcessPool as error:
        raise SwirlError(STOPPED) from error


def _end_with_parent(parent: int, *_places: Path | str) -> None:
    """Starts each worker. A process that is killed cannot stop its workers, so they watch it."""

    def watch() -> None:
        if sys.platform == "win32":
            if not (process := multiprocessing.parent_process()):
                return
            process.join()
        else:
            # joblib's workers can wait for their parent only on Windows. Here an orphan is adopted.
            while os.getppid() == parent:
                time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], address: str
) -> Generator[tuple[int, Result]]:
    """Dask gives the jobs of a worker that dies to the others."""
    try:
        import distributed
    except ImportError:
        raise SwirlError(
            f"--scheduler needs the cluster extra. Run: {install_command('cluster')}"
        ) from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SwirlError(
            f"No Dask scheduler answers at '{address}'. Start one with 'dask scheduler', and give "
            "the address that it prints."
        ) from error
    with client:
        if not client.nthreads():
            warnings.warn(f"{address} has no workers yet. Waiting for one.", SwirlWarning, 2)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Sent once. Dask would look inside plain arguments, so each is hidden in a function.
            shared = client.submit(lambda: work, pure=False)
            futures = [
                client.submit(_bound(index, job), shared, pure=False, priority=-index)
                for index, job in enumerate(jobs)
            ]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except distributed.KilledWorker as error:
            raise SwirlError(STOPPED) from error


def _bound(index: int, job: Any) -> Callable[[Any], tuple[int, Any]]:
    return lambda work: _run(work, index, job)


def _run[Job, Result](work: Callable[[Job], Result], index: int, job: Job) -> tuple[int, Result]:
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return index, work(job)
