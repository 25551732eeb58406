"""Priors as plain values that can be listed, overridden and stored."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pymc.distributions.distribution import support_point

from ..data.errors import SwirlError
from .backend.function import evaluate
from .backend.transforms import ScaleTransform

# Each family's parameters, in the order that they are written and under PyMC's names.
LOCATION_FAMILIES = {"Normal": ("mu", "sigma"), "StudentT": ("nu", "mu", "sigma"), "Flat": ()}
SCALE_FAMILIES = {
    "HalfNormal": ("sigma",),
    "HalfStudentT": ("nu", "sigma"),
    "HalfCauchy": ("beta",),
    "Exponential": ("lam",),
    "Gamma": ("alpha", "beta"),
    "LogNormal": ("mu", "sigma"),
}
FAMILIES: dict[str, tuple[str, ...]] = LOCATION_FAMILIES | SCALE_FAMILIES


@dataclass(frozen=True, init=False, repr=False)
class Prior:
    """A distribution by name, such as `Prior("Normal", -3, 1.5)`."""

    family: str
    parameters: tuple[float, ...]

    def __init__(self, family: str, *parameters: float) -> None:
        known = {name.lower(): name for name in FAMILIES}.get(family.lower())
        if known is None:
            raise SwirlError(f"There is no prior '{family}'. Choose from: {', '.join(FAMILIES)}.")
        names = FAMILIES[known]
        if len(parameters) != len(names) or not all(
            math.isfinite(value) and (name == "mu" or value > 0)
            for name, value in zip(names, parameters, strict=True)
        ):
            raise SwirlError(
                f"Write this prior as {known}({', '.join(names)}), with all but mu above 0."
            )
        object.__setattr__(self, "family", known)
        object.__setattr__(self, "parameters", tuple(map(float, parameters)))

    @property
    def keywords(self) -> dict[str, float]:
        return dict(zip(FAMILIES[self.family], self.parameters, strict=True))

    def distribution(self) -> Any:
        return getattr(pm, self.family).dist(**self.keywords)

    def __repr__(self) -> str:
        return f"{self.family}({', '.join(f'{value:.15g}' for value in self.parameters)})"


@dataclass(frozen=True)
class PriorSlot:
    """A prior that a model has: what it is for, and what it is unless overridden."""

    default: Prior | float
    meaning: str
    is_scale: bool = False
    may_be_zero: bool = False

    def accept(self, name: str, given: Prior | float | str) -> Prior | float:
        """A distribution, its text, or a number that fixes the parameter."""
        value = given if isinstance(given, Prior) else parse_prior(name, str(given))
        families = SCALE_FAMILIES if self.is_scale else LOCATION_FAMILIES
        if isinstance(value, Prior):
            fits = value.family in families
        else:
            fits = math.isfinite(value) and (value > 0 or not self.is_scale)
            fits |= value == 0 and self.may_be_zero
        if not fits:
            number = "a number above 0" if self.is_scale else "a number"
            raise SwirlError(f"The prior {name} takes {number}, or one of: {', '.join(families)}.")
        return value


def parse_prior(name: str, text: str) -> Prior | float:
    call = re.fullmatch(r"\s*([A-Za-z]+)\s*\((.*)\)\s*", text)
    parts = call[2].split(",") if call else [text]
    try:
        numbers = [float(part.replace("−", "-")) for part in parts if part.strip() or not call]
    except ValueError:
        raise SwirlError(
            f"The prior {name}={text} cannot be read. Write a number, or a distribution such as "
            "Normal(-3, 1.5)."
        ) from None
    return Prior(call[1], *numbers) if call else numbers[0]


def describe(title: str, equations: list[str], priors: pd.DataFrame) -> str:
    """How a specification prints."""
    rows = priors.itertuples(index=False)
    lines = [f"{name:<20}{prior:<18} {meaning}" for name, prior, meaning in rows]
    return "\n  ".join([title, *equations]) + "\n  ".join(["\nPriors", *lines])


@cache
def _typical(prior: Prior) -> float:
    return float(evaluate([support_point(prior.distribution())])[0])


def declare(name: str, prior: Prior | float, dims: str | tuple[str, ...] | None = None) -> Any:
    """Add a parameter with this prior, or this fixed value, to the current PyMC model."""
    if isinstance(prior, Prior):
        parameters, family = prior.keywords, getattr(pm, prior.family)
        if prior.family in (*LOCATION_FAMILIES, "LogNormal"):
            return family(name, **parameters, dims=dims)
        typical = _typical(prior)
        # The transform reaches 700 units, which must do even under a prior that is far too narrow.
        transform = ScaleTransform(max(typical / 4, 0.05))
        return family(name, **parameters, dims=dims, default_transform=transform)
    names = (dims,) if isinstance(dims, str) else dims or ()
    shape = tuple(len(pm.modelcontext(None).coords[dim]) for dim in names)
    return pm.Deterministic(name, pt.full(shape, prior, dtype="float64"), dims=dims)
