"""How long a job will take and how much memory it needs, so that a large one says so first."""

import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from joblib import cpu_count

from ..data import SwirlWarning
from ..data.progress import Listener, duration
from .built_model import BuiltModel

MOST_SECONDS, MOST_BYTES = 600, 4e9
# The seconds that it takes to build a model and record it.
PREPARING = 0.5
# Gradients for a draw of NUTS, and for a whole fit by the others. These are usual on real studies.
STEPS_A_DRAW = 20
GRADIENTS = {"map": 1500, "laplace": 3000, "advi": 15_000}
# What a method itself spends on each coordinate for each gradient.
SECONDS_A_COORDINATE = {"nuts": 1e-8, "map": 4e-8, "laplace": 4e-8, "advi": 6e-8}
# Each draw is held as sampled, constrained and derived, and is copied for the checks.
BYTES_A_VALUE = 50


@dataclass(frozen=True)
class Cost:
    """The time and memory that one fit takes on one core."""

    seconds: float = 0.0
    memory: float = 0.0

    @classmethod
    def of(cls, built: BuiltModel, method: str, settings: Mapping[str, Any]) -> "Cost":
        if method not in SECONDS_A_COORDINATE:
            return cls()
        function, start, times = built.function(method), built.density.start, []
        for _ in range(3):
            began = time.perf_counter()
            function(start)
            times.append(time.perf_counter() - began)
        each = min(times) + SECONDS_A_COORDINATE[method] * len(start)
        if method != "nuts":
            return cls(PREPARING + each * GRADIENTS[method])
        chains, draws = settings["chains"], settings["draws"]
        gradients = STEPS_A_DRAW * chains * (settings["tune"] + draws)
        return cls(PREPARING + each * gradients, BYTES_A_VALUE * chains * draws * len(start))


def forecast(
    costs: Sequence[Cost], at_once: int | None, cheaper: str, progress: Listener, threads: int = 1
) -> float:
    """The seconds for these fits, `at_once` on so many `threads` each. Warns if that is much."""
    at_once = max(1, min(at_once or cpu_count(), len(costs)))
    seconds = sum(cost.seconds for cost in costs) / (at_once * threads)
    memory = at_once * max((cost.memory for cost in costs), default=0)
    needs = [f"about {duration(seconds)}"] if seconds > MOST_SECONDS else []
    needs += [f"about {memory / 1e9:.0f} GB of memory"] if memory > MOST_BYTES else []
    if needs and progress:
        warnings.warn(f"This will take {' and '.join(needs)}. {cheaper}", SwirlWarning, 2)
    return seconds
