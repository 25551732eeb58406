"""Many independent jobs, in parallel: simulated runs, folds and replicates."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from ..data import SwirlError
from ..data.progress import stage


def run_jobs[Job, Result](
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    title: str,
    *,
    workers: int | None = None,
    progress: bool = True,
) -> list[Result]:
    """`work(job)` for each job, in order. A job carries its own seed.

    Each runs on one thread, so that its result does not depend on the number of workers. Workers
    are joblib's processes, which need no `__main__` guard and keep what they have compiled.
    """
    if workers is not None and workers < 1:
        raise SwirlError("--workers must be 1 or more.")
    count = max(1, min(workers or cpu_count(), len(jobs)))
    results = []
    with stage(title, progress) as update:
        # Arrays are sent as they are: memory maps are read-only, and Numba compiles again for
        # those.
        parallel = Parallel(count, return_as="generator", max_nbytes=None)
        for result in parallel(delayed(_on_one_thread)(work, job) for job in jobs):
            results.append(result)
            if len(results) % max(1, len(jobs) // 20) == 0:
                update(f"{len(results)} of {len(jobs)}")
    return results


def _on_one_thread[Job, Result](work: Callable[[Job], Result], job: Job) -> Result:
    with threadpool_limits(1):
        return work(job)


@contextmanager
def in_background[Result](
    work: Callable[..., Result], *arguments: Any
) -> Iterator[Callable[[], Result]]:
    """Start `work` in another process. The block gets a function that waits for its result."""
    executor = ProcessPoolExecutor(
        1, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield executor.submit(work, *arguments).result
    finally:
        executor.shutdown(kill_workers=True)
