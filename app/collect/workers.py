"""The processes that hold the learners, so that the server never waits on one.

This module imports little, so that a worker can load its libraries while the server loads its own.
"""

import asyncio
import gc
import importlib
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ...data import Vectors
    from .learners import History, LearnerCache, NextQuestion

MEMORY_BYTES = 2_000_000_000


class Learners:
    def __init__(self, count: int) -> None:
        self._pools = [_pool() for _ in range(count)]
        self._arguments: tuple[Any, ...] = ()

    def prepare(self, task: dict[str, Any], vectors: "Vectors | None", folder: Path) -> int:
        """Returns how many learners their memory holds."""
        self._arguments = task, vectors, MEMORY_BYTES // len(self._pools), folder
        loading = [pool.submit(_prepare, *self._arguments) for pool in self._pools]
        return sum(future.result() for future in loading)

    async def next_question(self, history: "History") -> "NextQuestion | None":
        """None if the learner is still catching up. A process that has died is started again."""
        index = history.participant % len(self._pools)
        pool = self._pools[index]
        try:
            return await asyncio.wrap_future(pool.submit(_next_question, history))
        except BrokenProcessPool:
            if self._pools[index] is pool:
                self._pools[index] = _pool()
                self._pools[index].submit(_prepare, *self._arguments)
            raise

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)


def _pool() -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    pool.submit(_begin)
    return pool


# What follows runs in a worker.
_cache: "LearnerCache"


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    # The libraries make many lasting objects, and searching them for garbage slows the start.
    gc.set_threshold(100_000)
    importlib.import_module("...inference.choices.learner", __package__)


def _end_with_server() -> None:
    """A server that is killed cannot stop its workers."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _prepare(*arguments: Any) -> int:
    from .learners import LearnerCache

    global _cache
    _cache = LearnerCache(*arguments)
    return _cache.capacity


def _next_question(history: "History") -> "NextQuestion | None":
    return _cache.next_question(history)
