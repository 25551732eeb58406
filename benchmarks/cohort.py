"""`analyze` by NUTS on simulated cohorts of 100 and 1,000 people: time, memory and file size."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import show

from swirlmc.models.lists.study import SimulatedGroup, simulate_study

BETA = np.random.default_rng(0).normal(0, 2, 700)


def cost(people, folder, *options):
    groups = {"control": (21, 0.03), "patient": (17, 0.1)}
    groups = {name: SimulatedGroup(people // 2, *values) for name, values in groups.items()}
    lists, _ = simulate_study(groups, BETA, seed=1)
    lists.to_frame().to_csv(folder / "lists.csv", index=False)
    command = [sys.executable, "-m", "swirlmc.app", "analyze", folder / "lists.csv", *options]
    began, quiet = time.perf_counter(), dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    _, status, usage = os.wait4(subprocess.Popen([*command, "--out", folder], **quiet).pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 3)
    found = {"seconds": time.perf_counter() - began, "MB of memory": usage.ru_maxrss / 1000}
    found["MB in fit.nc"] = (folder / "fit.nc").stat().st_size / 1e6
    checks = json.loads((folder / "results.json").read_text())["diagnostics"]
    print(
        f"{lists!r}:",
        *(f"{x:,.0f} {name}," for name, x in found.items()),
        *checks["problems"] or ["passed"],
    )
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print("Filling the cache")
        cost(20, Path(name), "--tune", "100", "--draws", "100")
        small, large = cost(100, Path(name)), cost(1000, Path(name))
    for measure in small:
        show(f"{measure}, for ten times the people", large[measure] / small[measure], most=12)
