"""A `Swirl` specification and its lists, declared in PyMC."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from scipy.special import logit

from ...data import Lists
from ...data.arrays import Floats
from ..folds import Fold, given, whitened
from ..priors import declare
from ..transforms import PartlyCentred
from .design import Design
from .distribution import SwirlList
from .lengths import count_terms, double_poisson_logits, support
from .links import LINKS
from .personal import OwnUrns, declare_own_sizes
from .pull import declare_pull
from .pull_distribution import RunsList
from .sizes import declare_sizes
from .swirl_priors import DEFAULT_GAMMA0, penalty_sd

if TYPE_CHECKING:
    from .swirl import Swirl

# The inverses of the links, for tensors.
FROM_LINK = {"lambda": pt.exp, "alpha": pt.sigmoid}
NO_TIME = -200.0
# Personal sizes can explain repeats too, which leaves about this share of what they say of α.
LEFT_BY_PERSONAL_SIZES = 0.3


def build(spec: "Swirl", lists: Lists, fold: Fold | None = None) -> Any:
    design = spec.design(lists)
    spec = spec.for_design(design)
    padded = lists.padded()
    is_fitted = np.ones(len(lists), dtype=bool) if fold is None else ~fold.held_out
    fitted = lists.emptied(~is_fitted)
    coords = {
        "list": tuple(lists.table["list"]),
        "position": range(1, padded.shape[1] + 1),
        "item": lists.items,
        "group": design.groups,
        "category": design.categories,
        "subject": design.subjects,
        "covariate": [covariate.label for covariate in design.covariates],
        "level": design.levels,
    }
    with pm.Model(coords={name: values for name, values in coords.items() if values}) as model:
        log_lambda = declare("log_lambda", spec.prior("log_lambda"), "group")
        log_lambda = _for_each_list("lambda", log_lambda, spec, design, fitted, fold)
        if spec.discount:
            by_group = _group_logit_alpha(spec)
            log_alpha = -pt.softplus(-_for_each_list("alpha", by_group, spec, design, fitted, fold))
        else:
            declare("alpha", 1.0, "group")
            declare("list_alpha", 1.0, "list")
            log_alpha = 0.0
        log_sizes, shares = declare_sizes(spec, design, fitted, fold)
        urn = design.urn_index

        # A held-out list has no time to be said in, and so is certainly empty.
        log_lambda += given("exposure", np.where(is_fitted, 0.0, NO_TIME), fold)
        observed = {"observed": given("lengths", fitted.lengths, fold), "dims": "list"}
        if spec.lengths == "poisson":
            pm.Poisson("length", pt.exp(log_lambda), **observed)
        else:
            dispersion = declare("dispersion", spec.prior("dispersion"), "group")[
                design.group_index
            ]
            terms = given("counts", count_terms(support(padded.shape[1])), fold, any_width=True)
            logits = double_poisson_logits(terms, log_lambda, dispersion)
            pm.Categorical("length", logit_p=logits, **observed)

        if spec.personal_sizes:
            in_urns = len(lists.items) - ((fold and fold.spare_items) or 0)
            own = OwnUrns.of(padded, design.subject_index, in_urns)
            kappa = declare("kappa", spec.prior("kappa"), "group")
            rough = (fitted.item_counts + 0.5) / (fitted.item_counts + 0.5).sum()
            people = design.subject_group, rough, design.by_subject(is_fitted.astype(float)) > 0
            log_sizes = declare_own_sizes(own, shares, kappa, *people, fold)
            padded, urn = own.lists, design.subject_index
        elif spec.has_pull:
            log_sizes = pt.broadcast_to(log_sizes, (len(design.groups), len(lists.items)))
        elif not (spec.group_sizes or spec.group_spread or design.categories):
            urn = 0 * urn
        said = given("responses", np.where(is_fitted[:, None], padded, -1), fold, any_width=True)
        (RunsList if spec.has_pull else SwirlList)(
            "responses",
            log_sizes,
            log_alpha=log_alpha,
            urn=urn,
            lengths=observed["observed"],
            width=said.shape[1],
            observed=said,
            dims=("list", "position"),
            **declare_pull(spec, fitted, fold) if spec.has_pull else {},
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


def _for_each_list(
    name: str, by_group: Any, spec: "Swirl", design: Design, lists: Lists, fold: Fold | None
) -> Any:
    """log λ or logit α: the group's, plus covariates, the person's own, and changes."""
    link, natural = LINKS[name].variable, FROM_LINK[name]
    pm.Deterministic(name, natural(by_group), dims="group")
    coefficients, predictors = by_group, np.eye(len(design.groups))[design.group_index]
    if design.covariates:
        slope = declare(f"slope_{name}", spec.prior(f"slope_{name}"), "covariate")
        coefficients = pt.concatenate([by_group, slope])
        predictors = np.hstack([predictors, design.matrix])

    if spec.by_person:
        usual = design.by_subject(predictors)
        estimate, information = _own_evidence(name, design, lists)
        if name == "alpha" and spec.personal_sizes:
            information = LEFT_BY_PERSONAL_SIZES * information
        evidence = (
            given(f"{name}_estimate", estimate, fold),
            given(f"{name}_weight", information, fold),
        )
        own = whitened(
            pm.Normal,
            f"subject_{link}",
            (usual * coefficients).sum(axis=1),
            declare(f"tau_{name}", spec.prior(f"tau_{name}")),
            transform=PartlyCentred(*evidence),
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
    if (apart := design.within_task).any():
        sd = spec.prior(f"sigma_category_{name}")
        standard = pm.Normal(f"category_{name}_z", dims="category")
        own = declare(f"sigma_category_{name}", sd) * pt.dot(apart, standard)
        value += pm.Deterministic(f"category_{name}", own, dims="category")[design.category_index]
    pm.Deterministic(f"list_{name}", natural(value), dims="list")
    return value


def _own_evidence(name: str, design: Design, lists: Lists) -> tuple[Floats, Floats]:
    """A rough estimate from each person's lists alone, and its precision, for `PartlyCentred`."""

    def total(per_list: NDArray[Any]) -> Floats:
        return np.bincount(design.subject_index, per_list).astype(float)

    if name == "lambda":
        words = total(lists.lengths)
        return np.log((words + 0.5) / total(np.ones(len(lists)))), words
    shares = lists.item_counts / len(lists.codes)
    undiscounted = total(lists.lengths * (lists.lengths - 1) / 2) * (shares**2).sum()
    repeats = total(lists.repeats)
    alpha = (repeats + 0.5) / (undiscounted + repeats + 1)
    return logit(alpha), repeats * (1 - alpha) ** 2
