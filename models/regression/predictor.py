"""The one predictor of every person-level parameter, on its link's scale:

    the group's value + covariates · slopes + the person's departure + changes + the category's

The same code takes a PyMC model's variables and a fit's draws.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ...data.arrays import Floats
from ..backend.marks import restated, standardised
from ..backend.transforms import PartlyCentred
from ..parameters import LINKS, Parameter
from ..priors import Prior, PriorSlot, declare
from .design import Design

type Priors = Mapping[str, Any]

CORRELATION = PriorSlot(
    Prior("Normal", 0, 0.5), "Fisher's z of each partial correlation between people's parameters"
)


class Parts(NamedTuple):
    """In the order of a parameter's `widths`."""

    departure: bool
    slopes: bool
    change: bool
    own_change: bool
    category: bool


@dataclass(frozen=True)
class Predictor:
    """Which parts it has. `within` names the levels between which people change.

    A person's departures in the `correlated` parameters are correlated. Each is declared as a
    regression on those before it, with partial correlations that may take any values.
    """

    by_group: bool
    by_person: bool
    covariates: bool
    within: str | None
    categories: bool
    correlated: tuple[str, ...] = ()

    @property
    def varies_in_groups(self) -> bool:
        return bool(self.by_person or self.covariates or self.within or self.categories)

    def parts(self, parameter: Parameter) -> Parts:
        """Those of its parts for which this parameter has a width."""
        change = self.within is not None
        has = self.by_person, self.covariates, change, change and self.by_person, self.categories
        return Parts(*(one and width > 0 for one, width in zip(has, parameter.widths, strict=True)))

    def slots(self, parameter: Parameter) -> dict[str, PriorSlot]:
        """The priors of those parts."""
        has = self.parts(parameter)
        tau, slope, change, own_change, category = parameter.widths
        name, of, slots = parameter.name, parameter.linked_symbol, {}
        if has.departure:
            meaning = f"the SD between people in {of}"
            slots[f"tau_{name}"] = PriorSlot(Prior("HalfNormal", tau), meaning, is_scale=True)
        if has.slopes:
            meaning = f"the slope in {of} for one SD or level of a covariate"
            slots[f"slope_{name}"] = PriorSlot(Prior("Normal", 0, slope), meaning)
        if has.change:
            meaning = f"the SD of a group's change in {of} between two levels"
            slots[f"sigma_change_{name}"] = PriorSlot(float(change), meaning, is_scale=True)
        if has.own_change:
            prior = Prior("HalfNormal", own_change)
            meaning = f"the SD of people's own changes in {of}"
            slots[f"tau_change_{name}"] = PriorSlot(prior, meaning, is_scale=True)
        if has.category:
            meaning = f"the SD of {of} between the categories of one task"
            slots[f"sigma_category_{name}"] = PriorSlot(float(category), meaning, is_scale=True)
        return slots

    def equation(self, parameter: Parameter) -> str:
        name, has = parameter.symbol, self.parts(parameter)
        parts = [f"μ_{name}[group]" if self.by_group else f"μ_{name}"]
        if has.slopes:
            parts.append(f"covariates · slope_{name}")
        if has.departure:
            parts.append(f"τ_{name} z_{name}[person]")
        if has.change:
            parts.append(f"change_{name}[group, {self.within}]")
        if has.own_change:
            parts.append(f"own change_{name}[person, {self.within}]")
        if has.category:
            parts.append(f"category_{name}")
        return f"{parameter.linked_symbol} = {' + '.join(parts)}"

    def of_lists(
        self,
        parameter: Parameter,
        values: Any,
        design: Design,
        departure: Any = None,
        own_change: Any = None,
    ) -> Any:
        """Each list's value. `departure` is by person, and `own_change` by person and level."""
        name, group, has = parameter.name, design.group_index, self.parts(parameter)
        value = self.expected(parameter, values, design)
        if departure is not None:
            value = value + departure[..., design.subject_index]
        if design.levels and has.change:
            value = value + values[f"change_{name}"][..., group, design.level_index]
        if own_change is not None:
            value = value + own_change[..., design.subject_index, design.level_index]
        if has.category:
            value = value + values[f"category_{name}"][..., design.category_index]
        return value

    def expected(self, parameter: Parameter, values: Any, design: Design) -> Any:
        """What its group and covariates alone give each list."""
        value = values[parameter.linked][..., design.group_index]
        if self.parts(parameter).slopes:
            value = value + values[f"slope_{parameter.name}"] @ design.matrix.T
        return value

    def usual(self, parameter: Parameter, values: Any, design: Design) -> Any:
        """The mean of `expected` over each person's lists, from which they depart."""
        groups = design.by_subject(np.eye(len(design.groups))[design.group_index])
        value = values[parameter.linked] @ groups.T
        if self.parts(parameter).slopes:
            value = value + values[f"slope_{parameter.name}"] @ design.by_subject(design.matrix).T
        return value

    def fitted(self, parameter: Parameter, values: Any, design: Design) -> Any:
        """`of_lists` for the people who were fitted, with their own departures and changes."""
        if not (has := self.parts(parameter)).departure:
            return self.of_lists(parameter, values, design)
        departure = values[f"subject_{parameter.linked}"] - self.usual(parameter, values, design)
        own_change = values[f"subject_change_{parameter.name}"] if has.own_change else None
        return self.of_lists(parameter, values, design, departure, own_change)

    def correlations(self, names: Sequence[str], values: Any) -> Floats:
        """The correlations of people's departures in these parameters, on the last two axes."""
        batch = np.shape(values[f"tau_{names[0]}"])
        root = np.zeros((*batch, len(names), len(names) + len(self.correlated)))
        for k, name in enumerate(names):
            if name not in self.correlated:
                root[..., k, len(self.correlated) + k] = 1
                continue
            partials = (
                np.tanh(values[f"partial_{name}"]) if name != self.correlated[0] else np.empty(0)
            )
            for column, weight in enumerate(_cholesky_row(list(np.moveaxis(partials, -1, 0)))):
                root[..., k, column] = weight
        return np.asarray(root @ root.swapaxes(-1, -2))

    def declare(
        self,
        parameter: Parameter,
        priors: Priors,
        design: Design,
        evidence: tuple[Floats, Floats] | None = None,
        shift: Any = None,
        *,
        is_fitted: Any = 1.0,
    ) -> Any:
        """Add the parts to the open model, which has the groups' values. Returns each list's.

        `evidence` is a rough estimate from each person's lists alone, and its precision. It is of
        their value plus any `shift`, which other parameters make. Only speed rests on these.
        `is_fitted` marks the people who are not held out.
        """
        name, model, has = parameter.name, pm.modelcontext(None), self.parts(parameter)

        weights = np.broadcast_to(is_fitted, len(design.subjects))
        weights, is_unanchored = (
            weights / weights.sum(),
            parameter.is_relative and design.compares_tasks,
        )

        def part(prefix: str, dims: str | None = None) -> Any:
            variable = declare(f"{prefix}_{name}", priors[f"{prefix}_{name}"], dims)
            variable.tag.is_of_people = prefix.startswith("tau")
            variable.tag.scales_items = parameter.is_relative and prefix.startswith("tau")
            return variable

        if has.slopes:
            part("slope", "covariate")
        if has.departure:
            mean, sd = self.usual(parameter, model, design), part("tau")
            if name in self.correlated[1:]:
                earlier = self.correlated[: self.correlated.index(name)]
                model.add_coord(f"before_{name}", earlier)
                partials = declare(f"partial_{name}", priors["correlation"], f"before_{name}")
                # They set how far people spread, so MAP must learn them as it does an SD.
                partials.tag.is_scale = True
                *row, left = _cholesky_row([pt.tanh(partials[k]) for k in range(len(earlier))])
                terms = zip(row, earlier, strict=True)
                mean += sd * sum(weight * model[f"innovation_{one}_z"] for weight, one in terms)
                sd = sd * left
            own_name = f"subject_{parameter.linked}"
            transform = PartlyCentred(*evidence or np.zeros((2, len(design.subjects))))
            along = {"default_transform": transform, "dims": "subject"}
            if parameter.is_relative:
                # A joint mode would otherwise raise everyone's, and shrink what they multiply.
                free = standardised(pm.Normal(f"{own_name}_z", mean, sd, **along))
                free.tag.scales_items = True
                own = pm.Deterministic(
                    own_name, free - (weights * (free - mean)).sum(), dims="subject"
                )
            elif shift is None:
                own = pm.Normal(own_name, mean, sd, **along)
            else:
                shifted = standardised(pm.Normal(f"{own_name}_z", mean + shift, sd, **along))
                own = pm.Deterministic(own_name, shifted - shift, dims="subject")
            name_natural(parameter, own, "subject_", "subject")
            if name in self.correlated[:-1]:
                standardised(
                    pm.Deterministic(f"innovation_{name}_z", (own - mean) / sd, dims="subject")
                )
        if has.change:
            # The priors are on a difference between two levels, which has √2 times a level's SD.
            sigma = part("sigma_change") / math.sqrt(2)
            # Where each category has its own zero, the groups' mean change is not in the data.
            axes = 1 + is_unanchored
            if axes > len(design.groups):
                declare(f"change_{name}", 0.0, ("group", "level"))
            else:
                pm.ZeroSumNormal(
                    f"change_{name}", sigma, n_zerosum_axes=axes, dims=("group", "level")
                )
        if has.own_change:
            tau, dims = part("tau_change") / math.sqrt(2), ("subject", "level")
            standard = standardised(pm.ZeroSumNormal(f"subject_change_{name}_z", dims=dims))
            if is_unanchored:
                standard = standard - (weights[:, None] * standard).sum(axis=0)
            pm.Deterministic(f"subject_change_{name}", tau * standard, dims=dims)
        if has.category:
            standard = standardised(pm.Normal(f"category_{name}_z", dims="category"))
            own = part("sigma_category") * pt.dot(design.within_task, standard)
            pm.Deterministic(f"category_{name}", own, dims="category")
        value = self.fitted(parameter, model, design)
        natural = LINKS[parameter.link].back_in_graph(value)
        restated(pm.Deterministic(f"list_{name}", natural, dims="list"))
        return value


def _cholesky_row(partials: Sequence[Any]) -> list[Any]:
    """A row of a correlation matrix's Cholesky factor, up to the diagonal."""
    row, left = [], 1.0
    for partial in partials:
        row.append(partial * left)
        left = left * (1 - partial**2) ** 0.5
    return [*row, left]


def name_natural(parameter: Parameter, linked: Any, prefix: str, dims: str | None) -> Any:
    """The parameter on its own scale, which needs a variable of its own only if it has a link."""
    if parameter.link == "identity":
        return linked
    natural = LINKS[parameter.link].back_in_graph(restated(linked))
    return pm.Deterministic(prefix + parameter.name, natural, dims=dims)
