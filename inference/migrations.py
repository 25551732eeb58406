"""How a fit of each earlier format becomes one of the next. Nothing else reads a fit's version.

1  Every variable is stored.
2  Compressed, and without what a built-in model can derive again.
3  Foraging.
4  A prior from norms.
5  Annotators' terms and groups.
6  The witness of a user's own code, and the order of visits.
7  Favourites and each person's typicality. A joint fit has sizes for each category.
8  Poles and example words. Annotators' lapses have normal tails.
9  Groups' departures in words' sizes are stored on their own scale.
"""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from ..data import Answers, SwirlWarning
from ..data.lists.visits import in_time
from ..data.text import find_name
from ..models import ResponseModel
from ..models.backend.density import SAMPLE, Density, with_deterministics
from ..models.backend.transforms import PartlyCentredContrasts
from ..models.choices.annotator_parameters import sharpness
from ..models.choices.tails import heavy_tailed
from ..models.lists.terms.own import checked
from ..models.regression.design import TASK
from .diagnostics import diagnose
from .personal_sizes import with_kappa_as_now, with_log_likelihood
from .result import Fit
from .witness import WITNESS, Witness, few_draws, has_own_code, total

# The JSON texts of a file, parsed: "fit", "model", "data" and "derived".
type Parts = dict[str, dict[str, Any]]
type AnyFit = Fit[Any, Any]


@dataclass(frozen=True)
class Migration:
    """`of_parts` edits what the file says. `of_fit` mends the fit that is then made of it."""

    of_parts: Callable[[Parts, xr.DataTree], None] = lambda parts, tree: None
    of_fit: Callable[[AnyFit], AnyFit] = lambda fit: fit


def _parts_of_2(parts: Parts, tree: xr.DataTree) -> None:
    # Before this option, covariates had no slopes in κ.
    if parts["model"].get("personal_sizes") and parts["model"].get("covariates"):
        parts["model"].setdefault("personal_slopes", False)
    # These files have every column, and saving over one must not lose them.
    if columns := list(parts["data"].get("variables", ())):
        parts["fit"].setdefault("analysis", {}).setdefault("keep_columns", columns)


def _parts_of_5(parts: Parts, tree: xr.DataTree) -> None:
    # Before this setting, ADVI had no other form.
    if parts["fit"]["method"] == "advi":
        parts["fit"]["settings"].setdefault("mean_field", True)
    # Visits were sorted by their first digits. The draws keep that order, and changes start from
    # the visit that came first.
    if len(levels := list(map(str, np.ravel(tree["posterior"].coords.get("level", []))))) > 1:
        columns = parts["data"]["variables"]
        column = find_name(columns, parts["model"].get("within") or TASK)
        parts["data"]["levels"] = {column: levels}
        asked = parts["fit"].setdefault("analysis", {}).setdefault("questions", {})
        if column != TASK and not asked.get("baseline") and in_time(levels)[0] != levels[0]:
            asked["baseline"] = in_time(levels)[0]


def _fit_of_5(fit: AnyFit) -> AnyFit:
    if not has_own_code(fit.model):
        return fit
    if witness := _recorded_witness(fit):
        witness.require(fit.model, fit.data)
    else:
        warnings.warn(
            "This fit, from an earlier release, holds nothing to check your own terms against. "
            "If you have edited them since, fit again.",
            SwirlWarning,
            stacklevel=4,
        )
    if fit.method == "nuts" and "sample_stats" in fit.idata:
        # The checks skipped a user's variables if they were named like swirlmc's helpers.
        fit = replace(fit, diagnostics=diagnose("nuts", fit.idata, fit.model.build(fit.data)))
    return replace(fit, witness=Witness.of(fit.model, fit.data, fit.posterior))


def _recorded_witness(fit: AnyFit) -> Witness | None:
    """From the stored log-likelihood, or else from the sampler's record of the log density."""
    draws = few_draws(fit.posterior)

    def at_those_draws(group: str) -> xr.Dataset:
        return fit.idata[group].to_dataset().sel({dim: draws[dim] for dim in SAMPLE})

    try:
        if "log_likelihood" in fit.idata:
            return Witness(draws, total(at_those_draws("log_likelihood")))
        density = np.ravel(at_those_draws("sample_stats")["logp"])
        return Witness(draws, density - density_until_8(fit).log_prior_at(draws))
    except KeyError:
        return None


def density_until_8(fit: AnyFit) -> Density:
    """As its sampler recorded it, with δ non-centred: that is, as if the data said nothing of δ."""
    model = fit.model.build(fit.data)
    for transform in model.rvs_to_transforms.values():
        if isinstance(transform, PartlyCentredContrasts):
            transform.information *= 1e-30
    return Density(model)


def _parts_of_6(parts: Parts, tree: xr.DataTree) -> None:
    if "group_spread" not in (model := parts["model"]):
        return
    parts["fit"].get("analysis", {}).get("questions", {}).pop("personal_check", None)
    # Whole groups had one value of each of these, and by default of a user's parameters.
    model["alike"] = ["favourites", "spread", "eta", "strength", "kappa"]
    for term in model.get("terms", ()):
        for name in re.findall(r"(\w+) ~ [^;]* per group", term["definition"]):
            model["alike"] += [p.name for p in checked(term).parameters if p.linked == name]
    has_slopes = model.pop("personal_slopes", True)
    if model.get("personal_sizes"):
        with_kappa_as_now(model, has_slopes, parts["data"], tree)
        parts["derived"].pop("log_likelihood", None)
    if model.get("personal_sizes") or model.get("joint"):
        parts["derived"]["posterior"] = []


def _parts_of_7(parts: Parts, tree: xr.DataTree) -> None:
    """The same annotators in today's coordinates, if they have a worst scale or lapses."""
    model, draws = parts["model"], tree["posterior"].to_dataset()
    if not (model.get("annotators") and (model.get("lapses") or model.get("worst_scale"))):
        return
    if model["lapses"]:
        model["priors"].setdefault("tau_lapse", "HalfNormal(1)")
        parts["fit"]["warnings"].append(
            "This fit, from an earlier release, gave annotators' lapse rates heavier tails than "
            "the equations now say. Its estimates are as they were."
        )
        draws["subject_lapse_z"] = heavy_tailed(draws["subject_lapse_z"].astype(float))
    free = draws[
        "uncentred_sensitivity_z" if "uncentred_sensitivity_z" in draws else "log_sensitivity"
    ]
    draws["uncentred_sensitivity_z"] = free
    # People's worst scales and lapse rates may not be stored, and do not depend on the rest.
    built = ResponseModel.from_dict(model).build(Answers.from_dict(parts["data"]))
    own = with_deterministics(built, draws.astype(float))
    shift = sharpness(own.get("subject_worst_scale", 1.0), own.get("subject_lapse", 0.0))
    draws["uncentred_sensitivity_z"] = free + shift
    if "utility_z" in draws:
        before = (1 + 2 * own.get("lapse", 0.0)) * (
            2 / (1 + own.get("worst_scale", 1.0) ** 2)
        ) ** 0.5
        draws["utility_z"] = draws["utility_z"] * before * np.exp(shift.mean("subject"))
    tree["posterior"] = draws.drop_vars("log_sensitivity", errors="ignore")
    if "posterior" in parts["derived"]:
        parts["derived"]["posterior"] = []


def _parts_of_8(parts: Parts, tree: xr.DataTree) -> None:
    """δ in place of δ / its SD, which a prior may have fixed."""
    for group in {"posterior", WITNESS} & set(tree):
        draws = tree[group].to_dataset()
        old = [str(name) for name in draws if re.fullmatch(r"delta(_\d+)?_z", str(name))]
        for name in old if parts["model"].get("group_sizes") else ():
            new, fixed = f"group_{name[:-2]}", parts["model"]["priors"].get("sigma_delta")
            sd = draws["sigma_delta"] if "sigma_delta" in draws else float(fixed)
            tree[group] = draws = draws.drop_vars(name).assign(
                {new: draws[name].astype(float) * sd}
            )
            if name in (derived := parts["derived"].get("posterior", [])):
                derived[derived.index(name)] = new


# By the version that each starts from. A version that is not here needs no change.
MIGRATIONS = {
    2: Migration(_parts_of_2),
    5: Migration(_parts_of_5, _fit_of_5),
    6: Migration(_parts_of_6, with_log_likelihood),
    7: Migration(_parts_of_7),
    8: Migration(_parts_of_8),
}


def since(version: int) -> list[Migration]:
    return [step for start, step in sorted(MIGRATIONS.items()) if start >= version]
