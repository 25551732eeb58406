"""Replicates on one core, and again on a cluster that loses a worker. All simulated."""

import os
import signal
import sqlite3
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import distributed
from measure import show

from swirlmc.analysis import Scenario, power
from swirlmc.data import SwirlWarning
from swirlmc.inference import Execution

REPLICATES, PEOPLE = 100, 15
TRUTH = Scenario(length=(14, 11), alpha=0.05, vocabulary=100)


def study(**execution):
    options = {"replicates": REPLICATES}
    return power(TRUTH, [PEOPLE], execution=Execution(**execution), **options)


def on_one_core():
    began = time.perf_counter()
    result = study(workers=1)
    print(f"{REPLICATES} replicates on one core: {time.perf_counter() - began:.0f} s")
    return result


def finished(store):
    with suppress(sqlite3.Error), closing(sqlite3.connect(store)) as db:
        return db.execute("SELECT count(*) FROM replicates").fetchone()[0]
    return 0


def on_a_cluster(expected):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(1) as pool,
    ):
        store = Path(folder, "replicates.sqlite")
        running = pool.submit(study, scheduler=cluster.scheduler_address, store=store)
        while not running.done() and finished(store) < REPLICATES // 2:
            time.sleep(0.5)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        print(f"Killed a worker after {finished(store)} of {REPLICATES} replicates")
        found = running.result().replicates
    show("Rows that differ from one process's", len(found.compare(expected.replicates)), most=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore", SwirlWarning)
    on_a_cluster(on_one_core())
