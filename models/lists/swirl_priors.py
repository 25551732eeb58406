"""The priors of the list models, by name."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from ...data.errors import SwirlError
from ..priors import Prior, PriorSlot, parse_prior


def _scale(default: Prior | float, meaning: str) -> PriorSlot:
    return PriorSlot(default, meaning, is_scale=True)


SLOTS = {
    "log_lambda": PriorSlot(Prior("Normal", 3, 1), "each group's log λ"),
    "logit_alpha": PriorSlot(Prior("Normal", -3, 1.5), "each group's logit α"),
    "sigma": _scale(Prior("HalfNormal", 2), "the SD of the items' log sizes β"),
    "tau_lambda": _scale(Prior("HalfNormal", 0.5), "the SD between people in log λ"),
    "tau_alpha": _scale(Prior("HalfNormal", 1.5), "the SD between people in logit α"),
    "sigma_delta": _scale(Prior("HalfNormal", 0.5), "the SD of the groups' own log sizes δ"),
    "sigma_spread": _scale(0.3, "the SD of the groups' log spread of sizes"),
    "slope_lambda": PriorSlot(
        Prior("Normal", 0, 0.5), "the slope in log λ for one SD or level of a covariate"
    ),
    "slope_alpha": PriorSlot(
        Prior("Normal", 0, 1), "the slope in logit α for one SD or level of a covariate"
    ),
    "sigma_change_lambda": _scale(0.5, "the SD of a group's change in log λ between two levels"),
    "sigma_change_alpha": _scale(1.5, "the SD of a group's change in logit α between two levels"),
    "tau_change_lambda": _scale(
        Prior("HalfNormal", 0.25), "the SD of people's own changes in log λ"
    ),
    "tau_change_alpha": _scale(Prior("HalfNormal", 1), "the SD of people's own changes in logit α"),
    "sigma_category_lambda": _scale(0.3, "the SD of log λ between the categories of one task"),
    "sigma_category_alpha": _scale(0.7, "the SD of logit α between the categories of one task"),
    "dispersion": _scale(
        Prior("LogNormal", 0, 0.7), "each group's variance of length over its mean"
    ),
    "kappa": _scale(Prior("LogNormal", 5, 1), "how closely people keep to their group's sizes, κ"),
    "eta": PriorSlot(Prior("Normal", 0, 5), "each group's pull towards similar words, η"),
    "decay": _scale(
        Prior("HalfNormal", 0.5), "the share of its pull that a word keeps a step later, ρ"
    ),
    "sigma_network": _scale(Prior("HalfNormal", 1), "the SD of the network's associations"),
    "sigma_strength": _scale(0.3, "the SD of the groups' log strength of the network"),
}
# Equation 5 of the paper: the penalties τ1‖β − β0‖² and τ2(γ − γ0)².
PAPER = {
    "tau1": "the weight of the penalty on β − β0; replaces sigma (0: flat, inf: β = β0)",
    "beta0": "the prior centre of β: log sizes by word, or 'frequencies' for the corpus counts",
    "tau2": "the weight of the penalty on γ − γ0; replaces logit_alpha (0: flat, inf: γ = γ0)",
    "gamma0": "the prior centre of γ = log α",
}
DEFAULT_GAMMA0 = -3.0
# Stands in for τ = 0: its pull is below the optimisers' tolerance.
FLAT_SD = 1e4


def penalty_sd(tau: float) -> float:
    """A penalty τx² is a normal prior of variance 1/(2τ)."""
    return math.sqrt(0.5 / tau) if tau > 0 else FLAT_SD


def checked(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """The user's overrides, parsed and read-only."""
    priors = {name: _accept(name, value) for name, value in given.items()}
    for paper, ours in [("tau1", "sigma"), ("tau2", "logit_alpha")]:
        if paper in priors and ours in priors:
            raise SwirlError(f"The priors {paper} and {ours} set the same thing. Give one of them.")
    if "gamma0" in priors and "tau2" not in priors:
        raise SwirlError("gamma0 is the centre of the penalty that tau2 weights. Give tau2 too.")
    return MappingProxyType(priors)


def _accept(name: str, value: Any) -> Any:
    if name in SLOTS:
        return SLOTS[name].accept(name, value)
    if name not in PAPER:
        raise SwirlError(f"There is no prior '{name}'. Choose from: {', '.join(SLOTS | PAPER)}.")
    if name == "beta0" and hasattr(value, "items"):
        sizes = {str(word): float(size) for word, size in value.items()}
        if not sizes or not all(map(math.isfinite, sizes.values())):
            raise SwirlError("beta0 needs a finite log size for each word that it names.")
        return MappingProxyType(sizes)
    if name == "beta0" and isinstance(value, str) and value == "frequencies":
        return value
    number = parse_prior(name, str(value))
    if isinstance(number, Prior) or math.isnan(number):
        raise SwirlError(f"{name} takes a number: {PAPER[name]}.")
    if name.startswith("tau") and number < 0:
        raise SwirlError(f"{name} must be 0 or more.")
    if name == "gamma0" and not -math.inf < number <= 0:
        raise SwirlError("gamma0 is log α, so it must be a finite number of 0 or less.")
    return number
