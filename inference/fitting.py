"""`fit`: one entry to every method."""

import copy
import platform
import secrets
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from typing import Any

import pymc as pm
import xarray as xr

from ..data import Lists, SwirlError, SwirlWarning
from ..data.progress import Listener, stage
from ..models import Swirl
from ..models.backend.density import top_level
from ..models.backend.function import evaluate
from ..models.backend.marks import is_standardised
from ..models.specification import Specification, is_built_in
from . import advi, deferred, from_pymc, laplace, nuts
from .built_model import BuiltModel
from .choices import closed_form, ep
from .diagnostics import diagnose
from .map import fit_map
from .method import Run
from .mle import fit_mle
from .result import Fit
from .witness import Witness, has_own_code

METHODS: dict[str, tuple[Callable[..., Run], Mapping[str, Any]]] = {
    "mle": (fit_mle, {}),
    "map": (fit_map, {}),
    "laplace": (laplace.fit_laplace, laplace.DEFAULTS),
    "advi": (advi.fit_advi, advi.DEFAULTS),
    "nuts": (nuts.fit_nuts, nuts.DEFAULTS),
    "closed-form": (closed_form.fit_closed_form, closed_form.DEFAULTS),
    "ep": (ep.fit_ep, ep.DEFAULTS),
}
LEAST = {"chains": 1, "cores": 1, "tune": 10, "draws": 25, "max_steps": 1}
PACKAGES = ("swirlmc", "pymc", "pytensor", "nutpie", "arviz", "numba", "numpy", "scipy")


def fit[Model: Specification, Data](
    model: Model,
    data: Data,
    method: str = "nuts",
    *,
    seed: int | None = None,
    progress: Listener = True,
    **settings: Any,
) -> Fit[Model, Data]:
    """Fit `model` to `data` by `mle`, `map`, `laplace`, `advi`, `nuts`, `closed-form` or `ep`.

    NUTS takes `chains` (4), `tune` (500), `draws` (from 500 to 4000, until the checks pass),
    `cores` and `target_accept` (0.8, then 0.99 if draws diverge). Laplace's takes `draws` (2000).
    ADVI takes `draws` (2000), `max_steps` (60,000) and `mean_field` (True leaves out every
    correlation). The closed form takes `draws` (2000) and `centred` (False gives the published
    bound). Expectation propagation (`ep`) takes `draws` (2000). Those two fit only the response
    model. A method ignores the others' settings.
    `progress` may be a function, which is given each `Progress` in place of printing it.
    With no `seed`, one is drawn and recorded. Reasons for care are raised as `SwirlWarning`, and
    kept in the result's `warnings` and `diagnostics.problems`.
    """
    if isinstance(model, Swirl) and isinstance(data, Lists):
        model = model.sized_for(data, method)
    built = _with_data(model, data)
    return _with_warnings(fit_built(built, method, seed, progress, settings))


def fit_of(model: Specification, data: Any, found: Any, seed: int) -> Fit[Any, Any]:
    """See `Fit.of`."""
    built = _with_data(model, data)
    method, run, settings = from_pymc.as_run(built, found)
    return _with_warnings(_checked_fit(built, method, run, seed, settings), depth=4)


def _with_data(model: Specification, data: Any) -> BuiltModel:
    if isinstance(model, Swirl) and model.terms:
        # The fit keeps the terms' options as they are now, whatever becomes of the caller's.
        model = replace(model, terms=copy.deepcopy(model.terms))
    return BuiltModel(model, model.prepare(data))


def _with_warnings(result: Fit[Any, Any], depth: int = 3) -> Fit[Any, Any]:
    for message in (*result.warnings, *result.diagnostics.problems):
        warnings.warn(message, SwirlWarning, stacklevel=depth)
    return result


def checked_settings(method: str, seed: int | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The method's settings with the defaults. Raises what can be known before any work."""
    if method not in METHODS:
        raise SwirlError(f"There is no method '{method}'. Choose from: {', '.join(METHODS)}.")
    if seed is not None and not 0 <= seed < 2**63:
        raise SwirlError("The seed must be a whole number from 0 to 2^63 − 1.")
    given = _checked({name: value for name, value in settings.items() if value is not None})
    return {name: given.get(name, default) for name, default in METHODS[method][1].items()}


def fit_built(
    built: BuiltModel,
    method: str,
    seed: int | None,
    progress: Listener,
    settings: Mapping[str, Any],
) -> Fit[Any, Any]:
    """As `fit`, but silent. A fit that holds data out has no pointwise densities."""
    unstated = [name for name in nuts.DEFAULTS if settings.get(name) is None]
    settings = checked_settings(method, seed, settings)
    seed = secrets.randbits(31) if seed is None else int(seed)
    built.specification.check_method(built.data, method)
    freedom = {"unstated": unstated} if method == "nuts" else {}
    run = METHODS[method][0](built, seed, progress, **freedom, **settings)
    with stage("Checking the fit", progress):
        return _checked_fit(built, method, run, seed, settings | run.chose)


def _checked_fit(
    built: BuiltModel, method: str, run: Run, seed: int, settings: dict[str, Any]
) -> Fit[Any, Any]:
    model, data = built.specification, built.data
    is_whole = built.fold is None or not built.fold.held_out.any()
    people = {"subject": list(data.subjects)} if data.subjects else {}
    groups = {
        "posterior": run.posterior.assign_coords(people),
        "observed_data": model.observed(data),
    }
    has_witness = is_whole and has_own_code(model)
    witness = Witness.of(model, data, groups["posterior"]) if has_witness else None
    later = partial(deferred.log_likelihood, model, witness=witness)
    pointwise = later if is_built_in(model) else model.log_likelihood
    if is_whole and (log_likelihood := pointwise(data, run.posterior)):
        groups["log_likelihood"] = log_likelihood
    if run.sample_stats is not None:
        groups["sample_stats"] = run.sample_stats
    if is_whole and method != "mle":
        groups["log_prior"] = log_prior(built.model, run.posterior)
    idata = xr.DataTree.from_dict(groups)
    marks = built.model if method == "nuts" else None
    diagnostics = run.diagnostics or diagnose(method, idata, marks)
    return Fit(
        model,
        data,
        method,
        idata,
        diagnostics,
        seed,
        settings,
        {"compile": run.compile_seconds, "run": run.run_seconds},
        dict(_versions()),
        tuple(model.cautions(data)),
        witness=witness,
    )


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    kinds: dict[str, type] = {"target_accept": float, "centred": bool, "mean_field": bool}
    kinds |= dict.fromkeys(LEAST, int)
    for name, value in settings.items():
        if name == "target_accept":
            if not 0 < value < 1:
                raise SwirlError("target_accept must lie between 0 and 1.")
        elif name not in kinds:
            raise SwirlError(f"fit has no setting '{name}'. Choose from: {', '.join(kinds)}.")
        elif name in LEAST and (value < LEAST[name] or value != int(value)):
            raise SwirlError(f"{name} must be a whole number of {LEAST[name]} or more.")
    return {name: kinds[name](value) for name, value in settings.items()}


def log_prior(model: Any, posterior: xr.Dataset) -> xr.Dataset:
    """The priors at the top of the hierarchy, which a user chooses and power-scaling varies."""
    top = [rv for rv in top_level(model) if not is_standardised(rv)]
    densities = evaluate([pm.logp(rv, posterior[rv.name].to_numpy()) for rv in top])
    found = {
        rv.name: (posterior[rv.name].dims[: x.ndim], x)
        for rv, x in zip(top, densities, strict=True)
    }
    return xr.Dataset(found, posterior[[rv.name for rv in top]].coords)
