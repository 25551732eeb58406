"""A learner for each participant, in worker processes, so that the server never waits on one.

A learner is only a cache of the stored answers: one that is lost is made again from them.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections import OrderedDict
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data import Answer, Vectors
from .guards import Refusal

MEMORY_BYTES = 2_000_000_000
# A long replay gives way to other participants after this many answers.
ANSWERS_AT_A_TIME = 3


@dataclass(frozen=True)
class Turn:
    """The next question. It has no items when the participant is done."""

    uncertainty: float
    items: tuple[str, ...] = ()
    most_positive: bool = True


class Shelf:
    """The learners of one worker. The longest unused goes when they pass `memory` bytes."""

    def __init__(self, task: dict[str, Any], vectors: Vectors | None, memory: int) -> None:
        from ...inference import Learner

        settings = {name: task[name] for name in ("question", "pick", "set_size", "stop_below")}
        if task["question"] == "best-worst":
            # The best and worst of a set give most of its ranking, so the same sets suit both.
            settings["question"] = "rank"
        self._untaught = Learner(task["words"], vectors, **settings)
        self._most_questions = task["questions"]
        self._learners: OrderedDict[int, Learner] = OrderedDict()
        self.capacity = max(1, memory // self._untaught.nbytes)
        self._rehearse()

    def _rehearse(self) -> None:
        """The updates compile on first use, and no participant should wait for that."""
        learner = self._untaught.copy()
        question = learner.ask()
        learner.tell(question.answer(np.ones(len(question.items))))

    def turn(self, participant: int, seed: int, answers: list[Answer]) -> Turn | None:
        """None if the learner has more answers to catch up on: call again."""
        learner = self._learners.pop(participant, None)
        if learner is None or len(learner.answers) > len(answers):
            learner = self._untaught.copy(seed=seed)
        # On a full shelf a learner that gave way could be dropped, and never catch up.
        is_full = len(self._learners) >= self.capacity
        for answer in answers[len(learner.answers) :][: None if is_full else ANSWERS_AT_A_TIME]:
            learner.tell(answer)
        is_behind = len(learner.answers) < len(answers)
        if not is_behind and (learner.done or len(answers) >= self._most_questions):
            return Turn(learner.uncertainty)
        if is_full:
            self._learners.popitem(last=False)
        self._learners[participant] = learner
        if is_behind:
            return None
        question = learner.ask()
        return Turn(learner.uncertainty, question.items, question.most_positive)


class Learners:
    def __init__(self, task: dict[str, Any], vectors: Vectors | None, workers: int) -> None:
        self._shelf = task, vectors, MEMORY_BYTES // workers
        self._pools = [self._pool() for _ in range(workers)]
        try:
            loading = [pool.submit(_capacity) for pool in self._pools]
            self.capacity = sum(future.result() for future in loading)
        except BaseException:
            self.close()
            raise

    def _pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _begin, self._shelf)

    async def turn(self, participant: int, seed: int, answers: list[Answer]) -> Turn:
        index = participant % len(self._pools)
        while True:
            pool = self._pools[index]
            try:
                turn = await asyncio.wrap_future(pool.submit(_turn, participant, seed, answers))
            except BrokenProcessPool:
                if self._pools[index] is pool:
                    self._pools[index] = self._pool()
                raise Refusal(503, "busy", "The learner is restarting. Try again.", 1) from None
            if turn is not None:
                return turn

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)


# What follows runs in a worker.
_worker: dict[str, Any] = {}


def _begin(*shelf: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    _worker["arguments"] = shelf


def _end_with_server() -> None:
    """A server that is killed cannot stop its workers."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _own_shelf() -> Shelf:
    # Made within a job, since an initialiser's error would not reach the user.
    if "shelf" not in _worker:
        _worker["shelf"] = Shelf(*_worker["arguments"])
    shelf: Shelf = _worker["shelf"]
    return shelf


def _capacity() -> int:
    return _own_shelf().capacity


def _turn(participant: int, seed: int, answers: list[Answer]) -> Turn | None:
    return _own_shelf().turn(participant, seed, answers)
