"""The JSON keys that every command which fits a model prints."""

from dataclasses import asdict
from typing import Any

from ..inference import Fit


def overview(fit: Fit) -> dict[str, Any]:
    return {
        "model": fit.model.name,
        "method": fit.method,
        "seed": fit.seed,
        "simulated": fit.data.log.simulated,
        "data": fit.data.counts(),
        "warnings": [*fit.data.log.warnings, *fit.warnings],
        "diagnostics": asdict(fit.diagnostics) | {"ok": fit.diagnostics.ok},
        "seconds": fit.seconds,
    }
