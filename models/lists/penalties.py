"""The paper's penalties τ1‖β − β0‖² and τ2(γ − γ0)² (its equation 5), as priors."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from ...data.errors import SwirlError
from ..priors import Prior, parse_prior

PENALTIES = {
    "tau1": "the weight of the penalty on β − β0; replaces sigma (0: flat, inf: β = β0)",
    "beta0": "the prior centre of β: log sizes by word, or 'frequencies' for the corpus counts",
    "tau2": "the weight of the penalty on γ − γ0; replaces logit_alpha (0: flat, inf: γ = γ0)",
    "gamma0": "the prior centre of γ = log α",
}
REPLACED = {"sigma": "tau1", "logit_alpha": "tau2"}
DEFAULT_GAMMA0 = -3.0
# Stands in for τ = 0: its effect is below the optimisers' tolerance.
FLAT_SD = 1e4


def penalty_sd(tau: float) -> float:
    """A penalty τx² is a normal prior of variance 1/(2τ)."""
    return math.sqrt(0.5 / tau) if tau > 0 else FLAT_SD


def check_together(priors: Mapping[str, Any]) -> None:
    for ours, paper in REPLACED.items():
        if paper in priors and ours in priors:
            raise SwirlError(f"The priors {paper} and {ours} set the same thing. Give one of them.")
    if "gamma0" in priors and "tau2" not in priors:
        raise SwirlError("gamma0 is the centre of the penalty that tau2 weights. Give tau2 too.")
    if priors.get("tau2") == math.inf and priors.get("gamma0") == 0:
        raise SwirlError("α fixed at 1 is the preset 'independent'. Use that.")


def accept(name: str, value: Any) -> Any:
    if name == "beta0" and hasattr(value, "items"):
        sizes = {str(word): float(size) for word, size in value.items()}
        if not sizes or not all(map(math.isfinite, sizes.values())):
            raise SwirlError("beta0 needs a finite log size for each word that it names.")
        return MappingProxyType(sizes)
    if name == "beta0" and isinstance(value, str) and value == "frequencies":
        return value
    number = parse_prior(name, str(value))
    if isinstance(number, Prior) or math.isnan(number):
        raise SwirlError(f"{name} takes a number: {PENALTIES[name]}.")
    if name.startswith("tau") and number < 0:
        raise SwirlError(f"{name} must be 0 or more.")
    if name == "gamma0" and not -math.inf < number <= 0:
        raise SwirlError("gamma0 is log α, so it must be a finite number of 0 or less.")
    return number
