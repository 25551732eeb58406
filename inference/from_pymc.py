"""Draws from PyMC's own functions, checked against the model and made into a `Fit`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from ..data import SwirlError
from ..data.errors import some
from ..models.backend.density import SAMPLE, labelled, with_deterministics
from .built_model import BuiltModel
from .method import Run
from .witness import TOLERANCE, few_draws

# The name that PyMC's NUTS and nutpie's each have for a statistic, by ours.
STATISTICS = {"diverging": ["diverging"], "energy": ["energy"], "logp": ["logp", "lp"]}
REMEDY = "Draw from model.build(data), with the model and data that you give to Fit.of."


def as_run(built: BuiltModel, found: Any) -> tuple[str, Run, dict[str, Any]]:
    """The nearest of our methods, its result, and its settings."""
    if not isinstance(found, Mapping):
        raise SwirlError(
            "Fit.of takes what pm.sample or pm.find_MAP returns, or the sample() of pm.fit's "
            f"result, not {type(found).__name__}."
        )
    if "posterior" not in found:
        found = {"posterior": {name: np.asarray(x)[None, None] for name, x in found.items()}}
    posterior = with_deterministics(built.model, _free_draws(built, found["posterior"]))
    chains, draws = (posterior.sizes[dim] for dim in SAMPLE)
    posterior.attrs["fitted_by"] = "PyMC"
    if "diverging" in found.get("sample_stats", ()):
        stats = _statistics(found["sample_stats"], posterior)
        _require_same_density(built, posterior, stats)
        about = found["posterior"].attrs | found["sample_stats"].attrs
        tune = {"tune": int(about["tuning_steps"])} if "tuning_steps" in about else {}
        return "nuts", Run(posterior, 0.0, 0.0, stats), {"chains": chains, "draws": draws} | tune
    if chains > 1:
        raise SwirlError("Fit.of can check chains only if they come from NUTS, with sample_stats.")
    if "optimizer_result" in found:
        posterior.attrs["converged"] = int(found["optimizer_result"]["success"])
    method, settings = ("map", {}) if draws == 1 else ("advi", {"draws": draws})
    return method, Run(posterior, 0.0, 0.0), settings


def _free_draws(built: BuiltModel, given: Any) -> xr.Dataset:
    model, density = built.model, built.density
    if lacking := [rv.name for rv in model.free_RVs if rv.name not in given]:
        raise SwirlError(f"These draws lack {some(lacking)}. {REMEDY}")
    for name, ours in density.free_draws(density.start[None, None]).items():
        theirs, labels = given[name], getattr(given[name], "coords", {})
        is_alike = theirs.shape[2:] == ours.shape[2:] and all(
            list(map(str, labels[dim].to_numpy())) == list(map(str, ours[dim].to_numpy()))
            for dim in ours.dims[2:]
            if dim in labels
        )
        if not is_alike:
            raise SwirlError(f"These draws of {name} are of other words or people. {REMEDY}")
    arrays = [np.array(given[rv.name], float) for rv in model.free_RVs]
    return labelled(model, model.free_RVs, arrays)


def _statistics(given: Any, posterior: xr.Dataset) -> xr.Dataset:
    found = {
        ours: (SAMPLE, given[theirs].to_numpy())
        for ours, names in STATISTICS.items()
        for theirs in names
        if theirs in given
    }
    if len(found) < len(STATISTICS) or any(
        x.shape != tuple(posterior.sizes[dim] for dim in SAMPLE) for _, x in found.values()
    ):
        raise SwirlError("Fit.of needs the sample_stats of each draw, as pm.sample gave them.")
    return xr.Dataset(found, {dim: posterior[dim] for dim in SAMPLE})


def _require_same_density(built: BuiltModel, draws: xr.Dataset, stats: xr.Dataset) -> None:
    """Other responses, priors or potentials can leave every name and shape as it was."""
    density, theirs = built.density, np.ravel(few_draws(stats)["logp"])
    ours = density.posterior(density.vectors(few_draws(draws)))[:, 0]
    if not np.allclose(ours, theirs, rtol=1e-7, atol=TOLERANCE):
        k = np.argmax(np.abs(ours - theirs))
        raise SwirlError(
            f"These draws are of another model or other data: PyMC gave one a log density of "
            f"{theirs[k]:.2f}, and this model gives it {ours[k]:.2f}. {REMEDY}"
        )
