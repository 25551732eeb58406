"""Every fitting method of one model, beside an answer that was reached another way."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.arrays import Floats
from ...inference import Fit
from ...inference.built_model import BuiltModel
from ...inference.fitting import fit_built
from ...inference.replicates import Outcome
from ..intervals import flat
from .reference_models import reference_model

FLAT_MAP = "map, flat priors"
# The largest error, in posterior SDs. NUTS's is about six of its Monte Carlo errors. MAP under flat
# priors is the MLE. The others approximate, and must only be in the right place.
MOST_ERROR = {"nuts": 0.15, "advi": 1.0, "closed-form": 1.0, "map": 1.0, FLAT_MAP: 0.01}
MOST_ERROR |= {"ep": 1.0, "laplace": 1.0}
NUTS_RATIOS = (0.85, 1.15)
RESPONSE_ONLY = ("closed-form", "ep")


def agreement(job: tuple[str, tuple[str, ...], int]) -> Outcome:
    """A row for each method and parameter. A job is a model's name, the methods and a seed."""
    name, methods, seed = job
    small = reference_model(name)
    exact = {name: found for block in small.blocks for name, found in block.moments().items()}
    built = BuiltModel(small.model, small.model.prepare(small.data))
    rows: list[dict[str, Any]] = []

    def fitted(built: BuiltModel, method: str) -> Fit[Any, Any]:
        return fit_built(built, method, seed, progress=False, settings={"cores": 1})

    for method in methods:
        if method not in RESPONSE_ONLY or name == "response":
            rows += _errors(fitted(built, method), exact, method, "quadrature")
    if "map" in methods and name in ("independent", "swirl"):
        plain = replace(small.model, priors={})
        best = fitted(BuiltModel(plain, built.data), "mle").posterior
        answer = {n: (np.ravel(best[n]), sds) for n, (_, sds) in exact.items() if n in best}
        unweighted = plain.with_priors(
            log_lambda="Flat()", tau1=0, **{"tau2": 0} if plain.discount else {}
        )
        flat_map = fitted(BuiltModel(unweighted, built.data), "map")
        rows += _errors(flat_map, answer, FLAT_MAP, "mle")
    return Outcome("ok", rows)


def _errors(
    fit: Fit[Any, Any], exact: dict[str, tuple[Floats, Floats]], method: str, against: str
) -> Iterator[dict[str, Any]]:
    for name, (means, sds) in exact.items():
        draws = flat(fit.posterior[name]).reshape(-1, len(means))
        errors, ratios = (draws.mean(axis=0) - means) / sds, draws.std(axis=0) / sds
        for k, (error, ratio) in enumerate(zip(errors, ratios, strict=True)):
            is_wide_enough = method != "nuts" or NUTS_RATIOS[0] <= ratio <= NUTS_RATIOS[1]
            yield {
                "method": method,
                "against": against,
                "parameter": f"{name}[{k + 1}]" if len(means) > 1 else name,
                "expected": means[k],
                "found": draws[:, k].mean(),
                "error_in_sd": error,
                "sd_ratio": np.nan if fit.is_point else ratio,
                "seconds": fit.seconds["run"],
                "passed": abs(error) <= MOST_ERROR[method] and is_wide_enough,
            }
