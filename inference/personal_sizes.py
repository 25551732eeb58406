"""Opening a fit of `personal` from format 6 or before, which sampled each person's own sizes.

Those draws are kept as `own_sizes_z`, and give the log-likelihood that the fit had. Whatever is
simulated from it uses today's favourites, which are those sizes' predictive, with the same κ.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data import Lists, SwirlWarning
from ..models import Prior, Swirl
from ..models.backend.density import at_draws
from ..models.draws import each_draw
from ..models.lists.binding import predictions
from ..models.lists.speakers import Speakers
from ..models.lists.study import plain_urns
from ..models.priors import parse_prior
from .result import Fit


def with_kappa_as_now(
    model: dict[str, Any], has_slopes: bool, data: dict[str, Any], tree: xr.DataTree
) -> None:
    """Put κ's priors and draws on the log scale, with the parts that its predictor now has."""
    priors, draws = model["priors"], tree["posterior"].to_dataset()
    prior = parse_prior("kappa", priors.pop("kappa", "LogNormal(5, 1)"))
    if not isinstance(prior, Prior):
        priors["log_kappa"] = str(np.log(prior))
    elif prior.family == "LogNormal":
        priors["log_kappa"] = str(Prior("Normal", *prior.parameters))
    else:
        message = f"This fit's prior on κ was {prior}. Its reports can show only today's default."
        warnings.warn(message, SwirlWarning, stacklevel=5)
    if "kappa" in draws:
        draws["log_kappa"] = np.log(draws["kappa"])
    if model.get("covariates"):
        priors.setdefault("slope_kappa", "Normal(0, 0.7)" if has_slopes else "0")
    if model.get("joint"):
        # Each group had its own κ in every category. Now it has one for each task.
        given = priors.setdefault("sigma_category_kappa", "0.7")
        sigma = draws["sigma_category_kappa"] if "sigma_category_kappa" in draws else float(given)
        design = Swirl.from_dict(model).design(Lists.from_dict(data))
        draws = draws.rename(category_kappa="group_category_kappa")
        logs, tasks = draws["group_category_kappa"], design.task_of_category
        draws["category_kappa_z"] = logs.mean("group") / sigma
        if design.compares_tasks:
            by_task = np.eye(len(design.levels))[tasks] / np.bincount(tasks)
            draws["change_kappa"] = (*logs.dims[:3], "level"), logs.to_numpy() @ by_task
    if "subject_logit_alpha" in draws:
        # It is now sampled with a shift that depends on κ.
        draws["subject_logit_alpha_z"] = 0 * draws["subject_logit_alpha"]
        built = Swirl.from_dict(model).build(Lists.from_dict(data))
        (unshifted,) = at_draws(built, draws, [built["subject_logit_alpha"]], vouched=True)
        draws["subject_logit_alpha_z"] = draws["subject_logit_alpha"] - unshifted
    tree["posterior"] = draws


def with_log_likelihood(fit: Fit[Any, Any]) -> Fit[Any, Any]:
    if "own_sizes_z" not in fit.posterior or "log_likelihood" in fit.idata:
        return fit
    lists, design = fit.data, fit.model.design(fit.data)
    # A person's urn had a slot for each word that they said, after one for all the others.
    owner = np.unique(design.owner_index, return_inverse=True)[1]
    words = pd.Series(lists.codes).groupby(owner[lists.list_index])
    slots = lists.padded()
    slots[slots >= 0] = words.transform(lambda own: pd.factorize(own)[0] + 1)
    said, sizes = (
        words.nunique().to_numpy(),
        np.array([*map(len, design.vocabularies)] or [len(lists.items)]),
    )
    is_used = np.arange(said.max() + 1) <= said[:, None]
    is_used[:, 0] = said < sizes[design.category_index[np.unique(owner, return_index=True)[1]]]
    found, beta = [], np.full(is_used.shape, -np.inf)
    for draw in each_draw(fit.posterior):
        beta[is_used] = np.log(np.maximum(draw["own_sizes_z"], 1e-300))
        who = Speakers(owner, np.arange(len(owner)), {"alpha": draw["list_alpha"]})
        found.append(plain_urns(beta).log_probability(slots, who))
    fitted = predictions(fit.model, lists).log_likelihood(fit.posterior)
    fitted["responses"].values[:] = np.reshape(found, fitted["responses"].shape)
    fit.idata["log_likelihood"] = fitted
    return fit
