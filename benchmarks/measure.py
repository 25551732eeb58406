"""What the benchmarks share."""

import os
import statistics
import time
import tracemalloc
from pathlib import Path

DATA = Path(os.environ.setdefault("SWIRLMC_DATA", str(Path(__file__).parents[2] / "shared/data")))


def seconds(*functions, rounds=5, calls=1):
    """The median time of a call to each function. They take turns, so that drift is shared."""
    times = [[] for _ in functions]
    for function in functions:
        function()
    for _ in range(rounds):
        for function, own in zip(functions, times, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                function()
            own.append((time.perf_counter() - start) / calls)
    return [statistics.median(own) for own in times]


def peak_bytes(function):
    """The most that Python, NumPy and Numba hold at once during a call."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def show(what, value, *, least=None, most=None):
    met = value >= least if most is None else value <= most
    target = f"at least {least:g}" if most is None else f"at most {most:g}"
    print(f"{what}: {value:,.4g} ({target}: {'met' if met else 'MISSED'})")
