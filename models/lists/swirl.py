"""`Swirl`: the specification of a list model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists, SwirlError
from ...data.errors import some
from ...data.text import blank_missing, split_names
from ..priors import Prior, describe
from . import predictive, swirl_priors
from .build import build
from .design import Design
from .swirl_priors import PAPER, SLOTS

PRESETS: dict[str, dict[str, Any]] = {
    "independent": {"discount": False},
    "swirl": {},
    "hierarchical": {
        "by_group": True,
        "by_person": True,
        "group_sizes": True,
        "group_spread": True,
    },
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Swirl:
    """Options and priors, never data or results. Start from `Swirl.preset`.

    discount      an item's size shrinks by α each time it is said; if False, α = 1
    by_group      each group has its own λ and α
    by_person     each person has their own λ and α, around their group's
    group_sizes   groups differ in the sizes of single items (δ), shrunk towards none
    group_spread  groups differ in how peaked their sizes are
    covariates    columns that shift log λ and logit α; they may change from list to list
    categorical   covariates whose numbers are only labels
    within        a column of visits or conditions, with a change for each group and person
    priors        overrides by name; `list_priors()` shows them all
    """

    kind: ClassVar[str] = "swirl"
    data_type: ClassVar[type[Lists]] = Lists

    discount: bool = True
    by_group: bool = False
    by_person: bool = False
    group_sizes: bool = False
    group_spread: bool = False
    covariates: Sequence[str] = ()
    categorical: Sequence[str] = ()
    within: str | None = None
    priors: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        covariates, categorical = split_names(self.covariates), split_names(self.categorical)
        object.__setattr__(self, "covariates", tuple(dict.fromkeys(covariates + categorical)))
        object.__setattr__(self, "categorical", categorical)
        object.__setattr__(self, "priors", swirl_priors.checked(self.priors))
        if (self.group_sizes or self.group_spread) and not self.by_group:
            raise SwirlError("group_sizes and group_spread need by_group.")
        if unused := [name for name in self.priors if not self._uses(name)]:
            usable = [name for name in SLOTS | PAPER if self._uses(name)]
            raise SwirlError(
                f"This model has no use for the prior {some(unused)}. "
                f"Choose from: {', '.join(usable)}."
            )
        if self.priors.get("tau2") == math.inf and self.priors.get("gamma0") == 0:
            raise SwirlError("α fixed at 1 is the preset 'independent'. Use that.")

    @classmethod
    def preset(cls, name: str, **options: Any) -> "Swirl":
        """`independent`, `swirl` or `hierarchical`, with any options changed."""
        if name not in PRESETS:
            raise SwirlError(f"There is no model '{name}'. Choose from: {', '.join(PRESETS)}.")
        return cls(**PRESETS[name] | options)

    @property
    def name(self) -> str:
        """The nearest preset."""
        return "hierarchical" if self.by_person else "swirl" if self.discount else "independent"

    @property
    def is_pooled(self) -> bool:
        """Whether every list has the same parameters, as in the paper."""
        return not (self.by_group or self.by_person or self.covariates or self.within)

    @property
    def has_proper_priors(self) -> bool:
        flat = Prior("Flat") in self.priors.values()
        return not flat and 0 not in (self.priors.get("tau1"), self.priors.get("tau2"))

    def with_priors(self, **priors: Any) -> "Swirl":
        """A copy with these priors: a `Prior`, its text, or a number that fixes the parameter."""
        return replace(self, priors={**self.priors, **priors})

    def prior(self, name: str) -> Prior | float:
        value: Prior | float = self.priors.get(name, SLOTS[name].default)
        return value

    def list_priors(self) -> pd.DataFrame:
        """Every prior that this model takes: its name, its value and its meaning."""
        replaced = {"sigma": "tau1", "logit_alpha": "tau2"}
        rows = [
            (name, str(self.prior(name)), slot.meaning)
            for name, slot in SLOTS.items()
            if self._uses(name) and replaced.get(name) not in self.priors
        ]
        for name, meaning in PAPER.items():
            value = self.priors.get(name, "not set")
            shown = f"{len(value)} words" if isinstance(value, Mapping) else str(value)
            rows += [(name, shown, meaning)] if self._uses(name) else []
        return pd.DataFrame(rows, columns=["name", "prior", "meaning"])

    def _uses(self, prior: str) -> bool:
        needs = [
            (prior.endswith("alpha") or prior in ("tau2", "gamma0"), self.discount),
            (prior.startswith("tau_"), self.by_person),
            (prior.startswith("slope_"), self.covariates),
            ("_change_" in prior, self.within),
            (prior == "sigma_delta", self.group_sizes),
            (prior == "sigma_spread", self.group_spread),
        ]
        return all(option for applies, option in needs if applies)

    def prepare(self, lists: Lists) -> Lists:
        """The lists that this model can use. The rest are named in the result's `log.left_out`."""
        if not isinstance(lists, Lists):
            raise SwirlError(
                "A list model needs what read_lists returns. Pass the data to it first."
            )
        if len(lists.categories) > 1:
            raise SwirlError(
                f"{lists.log.source} has several categories ({some(lists.categories)}), which "
                "never share one urn. Choose one with --category."
            )
        if self.by_group and lists.groups:
            lists = lists.leave_out((lists.table["group"] == "").to_numpy(), "no group")
        for name in (*self.covariates, *filter(None, [self.within])):
            missing = (blank_missing(lists.variable(name)) == "").to_numpy()
            lists = lists.leave_out(missing, f"no value for {name}")
        if len(lists.items) < 2 or not len(lists.codes):
            raise SwirlError(
                f"{lists.log.source}: the lists hold fewer than two different items, so there is "
                "no choice to model. Check --item-column."
            )
        return lists

    def design(self, lists: Lists) -> Design:
        """The predictors of lists that `prepare` returned."""
        return Design.of(
            lists,
            by_group=self.by_group,
            covariates=self.covariates,
            categorical=self.categorical,
            within=self.within,
        )

    def cautions(self, lists: Lists) -> Iterator[str]:
        """What these data cannot tell this model."""
        design = self.design(lists)
        yield from design.cautions()
        if 2 * (lists.lengths - lists.repeats).mean() > len(lists.items):
            yield (
                f"The average list holds over half of the {len(lists.items)} known words, so the "
                "model expects a longer list to run out of words and repeat. Unless the category "
                "is really that small, α and the expected repeats are distorted: give more lists, "
                "or a fuller --vocabulary."
            )
        repeats = pd.Series(lists.repeats).groupby(design.group_index).sum()
        for group in repeats.index[repeats == 0] if self.discount else ():
            who = "Nobody" if len(design.groups) == 1 else f"Nobody in {design.groups[group]}"
            yield (
                f"{who} repeated a word, so the data say only that α is small; how small comes "
                "from the prior. If repeats were deleted from the file, α means nothing."
            )

    def build(self, lists: Lists) -> Any:
        """The plain `pm.Model` of these lists."""
        return build(self, self.prepare(lists))

    def observed(self, lists: Lists) -> xr.Dataset:
        return predictive.observed(lists)

    def log_likelihood(self, lists: Lists, draws: xr.Dataset) -> xr.Dataset:
        return predictive.log_likelihood(lists, self.design(lists), draws)

    def simulate(
        self, lists: Lists, draws: xr.Dataset, rng: np.random.Generator, responses: bool
    ) -> xr.Dataset:
        return predictive.simulate(lists, self.design(lists), draws, rng, responses)

    def for_design(self, design: Design) -> "Swirl":
        """Without the terms that one group makes empty."""
        if len(design.groups) > 1:
            return self
        priors = {k: v for k, v in self.priors.items() if k not in ("sigma_delta", "sigma_spread")}
        return replace(self, by_group=False, group_sizes=False, group_spread=False, priors=priors)

    def equations(self) -> list[str]:
        def predictor(name: str) -> str:
            terms = [
                (True, f"μ_{name}[group]" if self.by_group else f"μ_{name}"),
                (self.covariates, f"covariates · slope_{name}"),
                (self.by_person, f"τ_{name} z_{name}[person]"),
                (self.within, f"change_{name}[group, {self.within}]"),
                (self.within and self.by_person, f"own change_{name}[person, {self.within}]"),
            ]
            return " + ".join(text for used, text in terms if used)

        sizes = "exp(spread[group]) β_i" if self.group_spread else "β_i"
        centre = "β0 + " if "beta0" in self.priors else ""
        return [
            "length ~ Poisson(λ)",
            "P(next word is i) ∝ s_i α^(times i was said before)",
            f"log λ = {predictor('λ')}",
            f"logit α = {predictor('α')}" if self.discount else "α = 1",
            f"log s_i = {sizes}{' + δ_i[group]' if self.group_sizes else ''}",
            f"β ~ {centre}ZeroSumNormal({'1/√(2 τ1)' if 'tau1' in self.priors else 'σ'})",
            *(["z ~ Normal(0, 1)"] if self.by_person else []),
        ]

    def __repr__(self) -> str:
        priors = self.list_priors().query("prior != 'not set'")
        return describe(f"Swirl: {self.name}", self.equations(), priors)

    def __reduce__(self) -> tuple[Any, ...]:
        # The read-only view of the priors cannot be copied or sent to a worker as it is.
        return self.from_dict, (self.to_dict(),)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain JSON values."""
        priors = {
            name: dict(value) if isinstance(value, Mapping) else str(value)
            for name, value in self.priors.items()
        }
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "priors": priors
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Swirl":
        return cls(**stored)
