"""A `Fit` as one netCDF file: ArviZ's groups, and everything else as JSON in the root.

It is compressed, and leaves out what a built-in model can derive again from the rest.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ..data import Answers, Lists, SwirlError
from ..data.errors import some
from ..data.files import FilePath, write_netcdf
from ..data.netcdf import open_stored
from ..models.backend.density import with_deterministics
from ..models.regression.design import TASK
from ..models.specification import SPECIFICATIONS, is_built_in
from . import deferred, migrations
from .diagnostics import Diagnostics
from .fitting import log_prior
from .result import Fit
from .witness import WITNESS, Witness

FORMAT_VERSION = 9
PLAIN_FIELDS = ("method", "seed", "settings", "seconds", "versions", "warnings", "analysis")
NEEDED_ATTRIBUTES = {"fit": "settings", "model": "model", "data": "data"}
# Compressing a smaller variable takes more room than it saves.
LEAST_COMPRESSED = 1000


def stored_columns(fit: Fit[Any, Any]) -> list[str]:
    """Of the lists' other columns, those that the model uses or that the user asked to keep.

    Only a built-in model is known to use no other.
    """
    model, lists = fit.model, fit.data
    if not is_built_in(model):
        return list(lists.variables)
    used = [*model.covariates, model.within, TASK if model.joint else None]
    names = filter(None, [*used, *fit.analysis.get("keep_columns", ())])
    return list(dict.fromkeys(str(lists.variable(name).name) for name in names))


def _stored_of_annotators(fit: Fit[Any, Answers]) -> dict[str, Any]:
    """The groups and the needed columns of the annotators who were not left out."""
    answers = fit.data

    def own(values: dict[str, str]) -> dict[str, str]:
        return {name: values[name] for name in answers.subjects if name in values}

    used = fit.model.covariates if is_built_in(fit.model) else answers.annotator_variables
    names = [str(answers.variable(x).name) for x in [*used, *fit.analysis.get("keep_columns", ())]]
    variables = {name: own(answers.annotator_variables[name]) for name in names}
    return {"group_of": own(answers.group_of), "annotator_variables": variables}


def save(fit: Fit[Any, Any], path: FilePath) -> None:
    about, data = {name: getattr(fit, name) for name in PLAIN_FIELDS}, fit.data.to_dict()
    if isinstance(fit.data, Lists):
        data["variables"] = {name: data["variables"][name] for name in stored_columns(fit)}
    if isinstance(fit.data, Answers):
        data |= _stored_of_annotators(fit)
    about |= {"kind": fit.model.kind, "diagnostics": asdict(fit.diagnostics)}
    tree, derived = fit.idata.copy(), {}
    if is_built_in(fit.model):
        if names := _derivable(fit):
            tree["posterior"] = fit.posterior.drop_vars(names)
            derived["posterior"] = list(fit.posterior)
        if _has_its_own_log_likelihood(fit):
            derived["log_likelihood"] = list(tree["log_likelihood"])
            del tree["log_likelihood"]
    if fit.witness:
        tree[WITNESS] = fit.witness.to_dataset()
    tree.attrs = tree.attrs | {
        "swirlmc_format": FORMAT_VERSION,
        "swirlmc_fit": json.dumps(about),
        "swirlmc_model": json.dumps(fit.model.to_dict()),
        "swirlmc_data": json.dumps(data),
        "swirlmc_derived": json.dumps(derived),
    }
    encoding = {
        node.path: {name: _encoding(x) for name, x in node.data_vars.items()}
        for node in tree.subtree
    }
    write_netcdf(tree, path, encoding)


def load(path: FilePath) -> Fit[Any, Any]:
    """Restore what `Fit.save` wrote."""
    tree = open_stored(path, "fit", "swirlmc_format", FORMAT_VERSION)
    lacking = [
        what for part, what in NEEDED_ATTRIBUTES.items() if f"swirlmc_{part}" not in tree.attrs
    ]
    if "posterior" not in tree or not tree["posterior"].data_vars:
        lacking.append("posterior")
    if lacking:
        raise _incomplete(path, lacking)
    steps = migrations.since(tree.attrs.pop("swirlmc_format"))
    names = "fit", "model", "data", "derived"
    parts = {name: json.loads(tree.attrs.pop(f"swirlmc_{name}", "{}")) for name in names}
    for step in steps:
        step.of_parts(parts, tree)
    result = _assembled(parts, tree, path)
    for step in steps:
        result = step.of_fit(result)
    result.require_unchanged()
    try:
        _restore_groups(result, "log_likelihood" in parts["derived"])
    except KeyError as error:
        raise _incomplete(path, ["draws of some parameters"]) from error
    return result


def _assembled(parts: migrations.Parts, tree: xr.DataTree, path: FilePath) -> Fit[Any, Any]:
    about, derived = dict(parts["fit"]), parts["derived"]
    specification = SPECIFICATIONS[about.pop("kind")]
    model = specification.from_dict(parts["model"])
    data = specification.data_type.from_dict(parts["data"])
    for node in tree.subtree:
        node.update(
            {k: x.astype(float) for k, x in node.data_vars.items() if x.dtype == np.float32}
        )
    if "posterior" in derived:
        built = model.build(data)
        if lacking := [rv.name for rv in built.free_RVs if rv.name not in tree["posterior"]]:
            raise _incomplete(path, [f"draws of {some(lacking)}"])
        draws = with_deterministics(built, tree["posterior"].to_dataset())
        # A migration names none, and so gets all that the model now has.
        names = derived["posterior"] or list(draws)
        tree["posterior"] = draws.drop_vars(draws.keys()).assign({n: draws[n] for n in names})
    if WITNESS in tree:
        about["witness"] = Witness.from_dataset(tree[WITNESS].to_dataset())
        del tree[WITNESS]
    checks = about.pop("diagnostics")
    about["diagnostics"] = Diagnostics(**checks | {"problems": tuple(checks["problems"])})
    about["warnings"] = tuple(about["warnings"])
    return Fit(model=model, data=data, idata=tree, **about)


def require_draws(fit: Fit[Any, Any], path: FilePath) -> None:
    """A fit whose draws a user has dropped still loads, but cannot be reported."""
    variables = fit.model.build(fit.data).unobserved_RVs
    if lacking := [one.name for one in variables if one.name not in fit.posterior]:
        raise _incomplete(path, [f"draws of {some(lacking)}"])


def _incomplete(path: FilePath, lacking: list[str]) -> SwirlError:
    return SwirlError(
        f"{Path(path).name} has lost its {' and its '.join(lacking)}. Another program may have "
        "saved it. Copy the original again, or fit again."
    )


def _restore_groups(fit: Fit[Any, Any], derives_log_likelihood: bool) -> None:
    """Compute again the groups that were left out, or that another program has dropped."""
    tree, model = fit.idata, fit.model
    if derives_log_likelihood:
        later = deferred.log_likelihood(model, fit.data, fit.posterior, fit.witness)
        tree["log_likelihood"] = later
    if "observed_data" not in tree:
        tree["observed_data"] = model.observed(fit.data)
    if "log_prior" not in tree and fit.method != "mle":
        tree["log_prior"] = log_prior(model.build(fit.data), fit.posterior)
    if "log_likelihood" not in tree and fit.is_point and is_built_in(model):
        tree["log_likelihood"] = model.log_likelihood(fit.data, fit.posterior)


def _derivable(fit: Fit[Any, Any]) -> list[str]:
    """The variables that `load` can compute again. Any that a user changed must be stored."""
    if fit.is_point:
        return []
    model, posterior = fit.model.build(fit.data), fit.posterior
    free = [rv.name for rv in model.free_RVs]
    if not all(name in posterior for name in free) or not _is_whole(posterior, model):
        return []
    again = with_deterministics(model, posterior[free])
    return [
        str(name)
        for name in again
        if name not in free and name in posterior and _same(again[name], posterior[name])
    ]


def _has_its_own_log_likelihood(fit: Fit[Any, Any]) -> bool:
    if "log_likelihood" not in fit.idata or fit.is_point:
        return False
    stored = fit.idata["log_likelihood"].to_dataset()
    try:
        fit.require_unchanged()
    except SwirlError:
        # It cannot be computed now, and `load` will do so only with the code that made the fit.
        return deferred.is_unread(stored)
    checked = {"draw": slice(2 if deferred.is_unread(stored) else None)}
    try:
        again = deferred.log_likelihood(fit.model, fit.data, fit.posterior.isel(checked))
    except (KeyError, ValueError, IndexError):
        return False
    is_alike = list(stored) == list(again) and stored["draw"].equals(fit.posterior["draw"])
    return is_alike and all(_same(again[name], stored[name].isel(checked)) for name in again)


def _is_whole(posterior: xr.Dataset, model: Any) -> bool:
    """Whether it still has chains, draws and every item and person, in their order."""
    dims = (dim for dim in model.coords if dim in posterior.dims)
    same = all(posterior[dim].to_numpy().tolist() == list(model.coords[dim]) for dim in dims)
    return same and all(x.dims[:2] == ("chain", "draw") for x in posterior.values())


def _same(a: xr.DataArray, b: xr.DataArray) -> bool:
    """Whether they are equal, to within the rounding by which two processors can differ."""
    return a.sizes == b.sizes and (np.array_equal(a, b) or np.allclose(a, b, 1e-11, 1e-300))


def _encoding(values: xr.DataArray) -> dict[str, Any]:
    if values.size < LEAST_COMPRESSED or values.dtype.kind not in "fiub":
        return {}
    with np.errstate(over="ignore"):
        is_short = values.dtype == float and (values.astype(np.float32) == values).all()
    return {"zlib": True, "complevel": 1, "shuffle": True} | (
        {"dtype": "float32"} if is_short else {}
    )
