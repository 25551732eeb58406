"""A `Swirl` specification and its lists, declared in PyMC."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from scipy.special import logit

from ...data import Lists, SwirlError
from ...data.lists.lexicon import look_up
from ..priors import declare
from ..transforms import PartlyCentred, PartlyCentredZeroSum
from .design import Design
from .distribution import SwirlList
from .swirl_priors import DEFAULT_GAMMA0, penalty_sd

if TYPE_CHECKING:
    from .swirl import Swirl

# Each personal parameter's name on its link scale, and the inverse of the link.
LINKS = {"lambda": ("log_lambda", pt.exp), "alpha": ("logit_alpha", pt.sigmoid)}


def build(spec: "Swirl", lists: Lists) -> Any:
    design = spec.design(lists)
    spec = spec.for_design(design)
    padded = lists.padded()
    coords = {
        "list": tuple(lists.table["list"]),
        "position": range(1, padded.shape[1] + 1),
        "item": lists.items,
        "group": design.groups,
        "subject": design.subjects,
        "covariate": [covariate.label for covariate in design.covariates],
        "level": design.levels,
    }
    with pm.Model(coords={name: values for name, values in coords.items() if values}) as model:
        log_lambda = declare("log_lambda", spec.prior("log_lambda"), "group")
        log_lambda = _for_each_list("lambda", log_lambda, spec, design, lists)
        if spec.discount:
            logit_alpha = _for_each_list("alpha", _group_logit_alpha(spec), spec, design, lists)
            log_alpha = -pt.softplus(-logit_alpha)
        else:
            declare("alpha", 1.0, "group")
            declare("list_alpha", 1.0, "list")
            log_alpha = 0.0
        log_sizes = _log_sizes(spec, design, lists)

        pm.Poisson("length", pt.exp(log_lambda), observed=lists.lengths, dims="list")
        SwirlList(
            "responses",
            log_sizes,
            log_alpha=log_alpha,
            urn=design.group_index if log_sizes.ndim == 2 else 0,
            lengths=lists.lengths,
            width=padded.shape[1],
            observed=padded,
            dims=("list", "position"),
        )
    return model


def _group_logit_alpha(spec: "Swirl") -> Any:
    if "tau2" not in spec.priors:
        return declare("logit_alpha", spec.prior("logit_alpha"), "group")
    centre, tau = spec.priors.get("gamma0", DEFAULT_GAMMA0), spec.priors["tau2"]
    if tau == math.inf:
        gamma = declare("gamma", centre, "group")
    else:
        gamma = pm.TruncatedNormal("gamma", centre, penalty_sd(tau), upper=0.0, dims="group")
    return pm.Deterministic("logit_alpha", gamma - pt.log1mexp(gamma), dims="group")


def _for_each_list(name: str, by_group: Any, spec: "Swirl", design: Design, lists: Lists) -> Any:
    """log λ or logit α: the group's, plus covariates, the person's own, and changes."""
    link, natural = LINKS[name]
    pm.Deterministic(name, natural(by_group), dims="group")
    coefficients, predictors = by_group, np.eye(len(design.groups))[design.group_index]
    if design.covariates:
        slope = declare(f"slope_{name}", spec.prior(f"slope_{name}"), "covariate")
        coefficients = pt.concatenate([by_group, slope])
        predictors = np.hstack([predictors, design.matrix])

    if spec.by_person:
        usual = design.by_subject(predictors)
        own = pm.Normal(
            f"subject_{link}",
            (usual * coefficients).sum(axis=1),
            declare(f"tau_{name}", spec.prior(f"tau_{name}")),
            default_transform=PartlyCentred(*_own_evidence(name, design, lists)),
            dims="subject",
        )
        pm.Deterministic(f"subject_{name}", natural(own), dims="subject")
        value = own[design.subject_index]
        departure = predictors - usual[design.subject_index]
        if not np.allclose(departure, 0):
            value += (departure * coefficients).sum(axis=1)
    else:
        value = (predictors * coefficients).sum(axis=1)

    if design.levels:
        # The priors are on a difference between two levels, which has √2 times a level's SD.
        sigma = declare(f"sigma_change_{name}", spec.prior(f"sigma_change_{name}")) / math.sqrt(2)
        change = pm.ZeroSumNormal(f"change_{name}", sigma, dims=("group", "level"))
        value += change[design.group_index, design.level_index]
    if design.levels and spec.by_person:
        tau = declare(f"tau_change_{name}", spec.prior(f"tau_change_{name}")) / math.sqrt(2)
        standard = pm.ZeroSumNormal(f"subject_change_{name}_z", dims=("subject", "level"))
        own = pm.Deterministic(f"subject_change_{name}", tau * standard, dims=("subject", "level"))
        value += own[design.subject_index, design.level_index]
    pm.Deterministic(f"list_{name}", natural(value), dims="list")
    return value


def _log_sizes(spec: "Swirl", design: Design, lists: Lists) -> Any:
    """A vector over items, or a row for each group where groups differ."""
    centre = _prior_centre(spec, lists)
    tau = spec.priors.get("tau1")
    if tau == math.inf:
        beta = pm.Deterministic("beta", pt.as_tensor(centre), dims="item")
    else:
        counts = lists.item_counts.astype(float)
        beta = pm.ZeroSumNormal(
            "beta_offset" if centre.any() else "beta",
            declare("sigma", spec.prior("sigma") if tau is None else penalty_sd(tau)),
            default_transform=PartlyCentredZeroSum(np.log(counts + 0.5) - centre, counts + 0.5),
            dims="item",
        )
        if centre.any():
            beta = pm.Deterministic("beta", centre + beta, dims="item")

    log_sizes = beta
    if spec.group_spread:
        sigma = declare("sigma_spread", spec.prior("sigma_spread"))
        log_sizes = pt.exp(pm.ZeroSumNormal("spread", sigma, dims="group"))[:, None] * beta
    if spec.group_sizes:
        standard = pm.ZeroSumNormal("delta_z", n_zerosum_axes=2, dims=("group", "item"))
        log_sizes += declare("sigma_delta", spec.prior("sigma_delta")) * standard
    shares = pt.special.softmax(log_sizes, axis=-1)
    shape = len(design.groups), len(lists.items)
    pm.Deterministic("sizes", pt.broadcast_to(shares, shape), dims=("group", "item"))
    return log_sizes


def _prior_centre(spec: "Swirl", lists: Lists) -> NDArray[np.float64]:
    """β0, centred. A word that it does not name is as rare as the rarest one that it does."""
    given = spec.priors.get("beta0")
    if given == "frequencies":
        counts = lists.lexicon.frequencies or {}
        given = {word: math.log(count) for word, count in counts.items() if count > 0}
    if not isinstance(given, Mapping):
        return np.zeros(len(lists.items))
    known = look_up(lists.items, given)
    if not known:
        raise SwirlError("beta0 knows none of the items. Check its words, or give --frequencies.")
    rarest = min(known.values())
    centre = np.array([known.get(item, rarest) for item in lists.items])
    return np.asarray(centre - centre.mean())


def _own_evidence(
    name: str, design: Design, lists: Lists
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A rough estimate from each person's lists alone, and its precision, for `PartlyCentred`."""

    def total(per_list: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(design.subject_index, per_list).astype(float)

    if name == "lambda":
        words = total(lists.lengths)
        return np.log((words + 0.5) / total(np.ones(len(lists)))), words
    shares = lists.item_counts / len(lists.codes)
    undiscounted = total(lists.lengths * (lists.lengths - 1) / 2) * (shares**2).sum()
    repeats = total(lists.repeats)
    alpha = (repeats + 0.5) / (undiscounted + repeats + 1)
    return logit(alpha), repeats * (1 - alpha) ** 2
