"""Whether a fit can be trusted, and what to do if not."""

import warnings
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import arviz as az
import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from ..models.backend.marks import helpers
from .screening import TAILS, rough_diagnostics

MOST_RHAT = 1.01
LEAST_ESS = 400
LEAST_BFMI = 0.3
MOST_PARETO_K = 0.7
# So many of the parameters that mix worst, by a quick count, are given to ArviZ.
SUSPECTS = 10
# For short runs, from which only a few quantities are read.
ROUGH_RHAT, ROUGH_ESS, ROUGH_DIVERGENCES = 1.05, 100, 0.01
# What a variable is, by how its name starts.
KINDS = {
    "sizes": "one word’s accessibility",
    "subject_": "one person’s own value",
    "tau_": "an SD between people",
    "sigma": "an SD",
}


@dataclass(frozen=True)
class Diagnostics:
    """The worst value over the reported parameters, or None where the method has no such check.

    `problems` says what failed and what to do; `worst` names the parameter behind each value.
    """

    max_rhat: float | None = None
    min_ess_bulk: float | None = None
    min_ess_tail: float | None = None
    divergences: int | None = None
    min_bfmi: float | None = None
    converged: bool | None = None
    pareto_k: float | None = None
    worst: dict[str, str] = field(default_factory=dict)
    problems: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems


def diagnose(method: str, idata: xr.DataTree, model: Any = None) -> Diagnostics:
    """Chains are checked in every variable but those that their PyMC `model` marks as helpers."""
    if method == "nuts":
        return _of_chains(reported(idata["posterior"].to_dataset(), model), idata)
    attrs = idata["posterior"].attrs
    if "converged" not in attrs:
        problem = "Nothing shows how near this result from PyMC is to the posterior. Use pm.sample."
        return Diagnostics(problems=(problem,))
    converged, pareto_k = bool(attrs["converged"]), attrs.get("pareto_k")
    problems = []
    if not converged:
        problems.append(
            f"{method.upper()} stopped before it converged, so its estimates should not be "
            "trusted. Use --method nuts."
        )
    is_known = pareto_k is not None and np.isfinite(pareto_k)
    if pareto_k is not None and not pareto_k <= MOST_PARETO_K:
        k = f"= {pareto_k:.2f}, {_past(pareto_k, MOST_PARETO_K, 2)}"
        problems.append(
            f"ADVI's approximation is far from the posterior (Pareto k "
            f"{k if is_known else 'is too large to estimate'}). That is usual with many "
            "parameters, and single intervals may still be close, but this fit cannot show that "
            "they are. Use --method nuts for anything that you publish."
        )
    return Diagnostics(
        converged=converged,
        pareto_k=float(attrs["pareto_k"]) if is_known else None,
        problems=tuple(problems),
    )


def _past(value: float, limit: float, decimals: int) -> str:
    """'above 1.01', or 'just above 1.01' for a value that prints as the limit itself."""
    side = "above" if value > limit else "below" if value < limit else "where the limit is"
    return f"{'just ' if round(value, decimals) == limit else ''}{side} {limit}"


def _explained(name: str) -> str:
    """'tau_alpha (an SD between people)'."""
    kind = next((kind for start, kind in KINDS.items() if name.startswith(start)), None)
    return f"{name} ({kind})" if kind else name


def needs_more_draws(found: Diagnostics) -> bool:
    """Whether chains have failed a check that longer ones could pass, and none has diverged."""
    ess = min(found.min_ess_bulk or 0, found.min_ess_tail or 0)
    return not found.divergences and ((found.max_rhat or 0) > MOST_RHAT or ess < LEAST_ESS)


def is_roughly_mixed(draws: Any, divergences: int) -> bool:
    """Whether a short run's chain × draw array can be trusted."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        agree = len(draws) == 1 or array_stats.rhat(draws) <= ROUGH_RHAT
        enough = array_stats.ess(draws, method="bulk") >= ROUGH_ESS
    return bool(agree and enough and divergences <= ROUGH_DIVERGENCES * draws.size)


def reported(posterior: xr.Dataset, model: Any) -> xr.Dataset:
    """The parameters that results are read from: all but fixed values and the model's helpers."""
    skipped = set() if model is None else helpers(model)
    names = [
        name
        for name, values in posterior.data_vars.items()
        if name not in skipped and (values.to_numpy() != values.to_numpy()[0, 0]).any()
    ]
    return posterior[names]


def _of_chains(draws: xr.Dataset, idata: xr.DataTree) -> Diagnostics:
    stats = idata["sample_stats"]
    with warnings.catch_warnings():
        # A stuck or single chain gives NaN, which is reported below as a failure.
        warnings.simplefilter("ignore")
        rhat, bulk, tail = _worst(draws)
        bfmi = float(az.bfmi(idata)["energy"].min())
    divergences = int(stats["diverging"].sum())

    problems = []
    if rhat[0] is None:
        problems.append("R-hat cannot be computed. Run at least two chains, with more --draws.")
    elif rhat[0] > MOST_RHAT:
        problems.append(
            f"The chains disagree: R-hat is {rhat[0]:.3f} for {_explained(rhat[1])}, "
            f"{_past(rhat[0], MOST_RHAT, 3)}. Run again with more --tune and --draws."
        )
    ess, name = min(bulk, tail, key=lambda pair: pair[0] or 0)
    if (ess or 0) < LEAST_ESS:
        problems.append(
            f"Too few independent draws: the effective sample size is {ess or 0:.0f} for "
            f"{_explained(name)}, {_past(ess or 0, LEAST_ESS, 0)}. Run again with more --draws."
        )
    if divergences:
        problems.append(
            f"{divergences} of the draws diverged, so part of the posterior may be missed. Run "
            "again with --target-accept 0.99; if that fails, narrow the priors on the SDs."
        )
    if not bfmi >= LEAST_BFMI:
        problems.append(
            f"The sampler explored the tails poorly: BFMI is {bfmi:.2f}, "
            f"{_past(bfmi, LEAST_BFMI, 2)}. Narrow the priors on the SDs, or run again with "
            "more --tune."
        )
    return Diagnostics(
        max_rhat=rhat[0],
        min_ess_bulk=bulk[0],
        min_ess_tail=tail[0],
        divergences=divergences,
        min_bfmi=bfmi if np.isfinite(bfmi) else None,
        worst={"max_rhat": rhat[1], "min_ess_bulk": bulk[1], "min_ess_tail": tail[1]},
        problems=tuple(problems),
    )


def _worst(draws: xr.Dataset) -> list[tuple[float | None, str]]:
    """The largest R-hat and the smallest bulk and tail ESS, each with the parameter that has it.

    Not a number is worst of all, and comes back as None.
    """
    suspects: list[dict[str, Any]] = [{}, {}, {}]
    rough: list[list[tuple[float, str, int]]] = [[], [], []]
    for name, variable in draws.items():
        values = variable.to_numpy().reshape(*variable.shape[:2], -1)
        is_stuck = (values == values[:, :1]).all(axis=1).any(axis=0) | np.isnan(values).any((0, 1))
        badness = np.nan_to_num(rough_diagnostics(values) * [[1], [-1], [-1]], nan=np.inf)
        badness[:, is_stuck] = np.inf
        # An item outside an urn has size 0.
        live = np.flatnonzero(values.any(axis=(0, 1)))
        for found, row in zip(rough, badness[:, live], strict=True):
            found += [(row[k], str(name), live[k]) for k in np.argsort(-row)[:SUSPECTS]]
    for own, found in zip(suspects, rough, strict=True):
        for _, name, index in sorted(found, reverse=True)[:SUSPECTS]:
            place = np.unravel_index(index, draws[name].shape[2:])
            one = draws[name][(..., *place)]
            labels = ", ".join(
                str(draws[dim][k].item())
                for dim, k in zip(draws[name].dims[2:], place, strict=True)
            )
            own[f"{name}[{labels}]".removesuffix("[]")] = one.to_numpy()
    checks = [
        (1, array_stats.rhat),
        (-1, partial(array_stats.ess, method="bulk")),
        (-1, partial(array_stats.ess, method="tail", prob=TAILS)),
    ]
    worst: list[tuple[float | None, str]] = []
    for own, (sign, check) in zip(suspects, checks, strict=True):
        exact = {
            name: float(np.nan_to_num(sign * check(x), nan=np.inf, posinf=np.inf))
            for name, x in own.items()
        }
        name = max(exact, key=exact.__getitem__)
        worst.append((sign * exact[name] if np.isfinite(exact[name]) else None, name))
    return worst


def smoothed_weights(log_ratios: Any) -> tuple[Any, float]:
    """Pareto-smoothed importance weights that sum to one, and their Pareto k."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # ArviZ's psislw is written for leave-one-out, and negates what it is given.
        log_weights, pareto_k = array_stats.psislw(-np.ravel(log_ratios))
    return np.exp(log_weights), float(pareto_k)
