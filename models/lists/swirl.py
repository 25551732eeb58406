"""`Swirl`: the specification of a list model."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from types import MappingProxyType
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists, SwirlError
from ...data.errors import some
from ...data.text import blank_missing, split_names
from ..folds import Fold
from ..priors import Prior, describe
from . import predictive, swirl_priors
from .build import build
from .design import Design
from .equations import equations
from .preparation import TASK, refuse_full_network, with_similarity, with_tasks
from .swirl_priors import PAPER, SLOTS

HIERARCHICAL = dict.fromkeys(["by_group", "by_person", "group_sizes", "group_spread"], True)
PRESETS: dict[str, dict[str, Any]] = {
    "independent": {"discount": False},
    "swirl": {},
    "hierarchical": HIERARCHICAL,
    "personal": HIERARCHICAL | {"personal_sizes": True},
    "runs": HIERARCHICAL | {"runs": True},
    "network": HIERARCHICAL | {"network": True},
}
GROUP_PRIORS = ("sigma_delta", "sigma_spread", "sigma_strength")
MOST_LAGS = 10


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
    personal_sizes  each person has their own sizes, around their group's
    runs          the last `lags` responses pull towards similar items
    network       they pull along learned associations, and towards similar items if that is known
    network_items the network links only so many of the commonest items
    lengths       "poisson", or "flexible" for lengths that vary more or less than that
    joint         fit several categories at once, with an urn each
    tasks         with `joint`, the categories of each task; by default, letters make one task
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
    personal_sizes: bool = False
    runs: bool = False
    network: bool = False
    network_items: int | None = None
    lags: int = 2
    lengths: Literal["poisson", "flexible"] = "poisson"
    joint: bool = False
    tasks: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    priors: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        covariates, categorical = split_names(self.covariates), split_names(self.categorical)
        object.__setattr__(self, "covariates", tuple(dict.fromkeys(covariates + categorical)))
        object.__setattr__(self, "categorical", categorical)
        object.__setattr__(self, "priors", swirl_priors.checked(self.priors))
        tasks = {task: split_names(names) for task, names in self.tasks.items()}
        object.__setattr__(self, "tasks", MappingProxyType(tasks))
        object.__setattr__(self, "joint", self.joint or bool(tasks))
        self._refuse_combinations()
        if unused := [name for name in self.priors if not self.uses(name)]:
            usable = [name for name in SLOTS | PAPER if self.uses(name)]
            raise SwirlError(
                f"This model has no use for the prior {some(unused)}. "
                f"Choose from: {', '.join(usable)}."
            )
        if self.priors.get("tau2") == math.inf and self.priors.get("gamma0") == 0:
            raise SwirlError("α fixed at 1 is the preset 'independent'. Use that.")

    def _refuse_combinations(self) -> None:
        refusals = {
            "group_sizes and group_spread need by_group.": (self.group_sizes or self.group_spread)
            and not self.by_group,
            "Personal sizes cannot go with runs or network. They are affordable because the words "
            "that someone never said act as one, and a pull treats each of those words apart.": (
                self.personal_sizes and self.has_pull
            ),
            "A joint fit of several categories has no personal sizes, runs or network. Fit the "
            "categories apart for those.": self.joint and (self.personal_sizes or self.has_pull),
            "--network-items needs the model 'network', and 2 items or more.": (
                self.network_items is not None and not (self.network and self.network_items >= 2)
            ),
            f"--lags must be from 1 to {MOST_LAGS}.": self.lags not in range(1, MOST_LAGS + 1),
            "--lengths must be poisson or flexible.": self.lengths not in ("poisson", "flexible"),
        }
        for message, applies in refusals.items():
            if applies:
                raise SwirlError(message)

    @classmethod
    def preset(cls, name: str, **options: Any) -> "Swirl":
        """One of `PRESETS`, with any options changed."""
        if name not in PRESETS:
            raise SwirlError(f"There is no model '{name}'. Choose from: {', '.join(PRESETS)}.")
        return cls(**PRESETS[name] | options)

    @property
    def name(self) -> str:
        """The nearest preset."""
        terms = {"network": self.network, "runs": self.runs, "personal": self.personal_sizes}
        terms |= {"hierarchical": self.by_person, "swirl": self.discount}
        return next((name for name, is_there in terms.items() if is_there), "independent")

    @property
    def has_pull(self) -> bool:
        return self.runs or self.network

    def uses_similarity(self, lists: Lists) -> bool:
        return self.has_pull and lists.similarity is not None and lists.similarity.table is not None

    @property
    def is_pooled(self) -> bool:
        """Whether every list has the same parameters, as in the paper."""
        varies = self.by_group or self.by_person or self.covariates or self.within or self.joint
        return not (varies or self.has_pull or self.personal_sizes or self.lengths != "poisson")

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
            if self.uses(name) and replaced.get(name) not in self.priors
        ]
        for name, meaning in PAPER.items():
            value = self.priors.get(name, "not set")
            shown = f"{len(value)} words" if isinstance(value, Mapping) else str(value)
            rows += [(name, shown, meaning)] if self.uses(name) else []
        return pd.DataFrame(rows, columns=["name", "prior", "meaning"])

    def priors_in_use(self, lists: Lists) -> pd.DataFrame:
        """The rows of `list_priors` that bear on these lists."""
        design = self.design(lists)
        table = self.for_design(design).list_priors()
        unused = (table["prior"] == "not set") | (
            (table["name"] == "eta") & (not self.uses_similarity(lists))
        )
        unused |= table["name"].str.contains("_change_") & (not design.levels)
        return table[
            ~(unused | table["name"].str.contains("_category_") & (not design.within_task.any()))
        ]

    def uses(self, prior: str) -> bool:
        needs = [
            (prior.endswith("alpha") or prior in ("tau2", "gamma0"), self.discount),
            (prior.startswith("tau_"), self.by_person),
            (prior.startswith("slope_"), self.covariates),
            ("_change_" in prior, self.within or self.joint),
            ("_category_" in prior, self.joint),
            (prior == "dispersion", self.lengths == "flexible"),
            (prior == "kappa", self.personal_sizes),
            (prior == "eta", self.has_pull),
            (prior == "decay", self.has_pull and self.lags > 1),
            (prior == "sigma_network", self.network),
            (prior == "sigma_strength", self.network and self.by_group),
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
        if self.joint:
            lists = with_tasks(lists, self.tasks)
            if self.within not in (None, TASK) and (tasks := lists.variable(TASK)).nunique() > 1:
                raise SwirlError(
                    f"A joint fit compares its tasks ({some(tasks.unique())}) or --within, not "
                    f"both. Gather the categories in one task with --tasks, pass {self.within} "
                    "under --covariates, or leave out --joint."
                )
        elif len(lists.categories) > 1:
            raise SwirlError(
                f"{lists.log.source} has several categories ({some(lists.categories)}), which "
                "never share one urn. Choose one with --category, or give --joint."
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
        if self.personal_sizes and lists.table.groupby("subject")["group"].nunique().max() > 1:
            raise SwirlError("Personal sizes need each person in one group. See --within.")
        return with_similarity(lists, needed=self.runs) if self.has_pull else lists

    def check_method(self, lists: Lists, method: str) -> None:
        """Refuse, before any work, what would take too long."""
        if self.network and method == "nuts" and self.network_items is None:
            refuse_full_network(lists)

    def within_of(self, lists: Lists) -> str | None:
        """The column whose levels are compared within people."""
        return TASK if self.joint and lists.variable(TASK).nunique() > 1 else self.within

    def design(self, lists: Lists) -> Design:
        """The predictors of lists that `prepare` returned."""
        return Design.of(
            lists,
            by_group=self.by_group,
            covariates=self.covariates,
            categorical=self.categorical,
            within=self.within_of(lists),
        )

    def cautions(self, lists: Lists) -> Iterator[str]:
        """What these data cannot tell this model."""
        design = self.design(lists)
        yield from design.cautions()
        is_single = len(lists) < 1.5 * len(lists.subjects)
        if self.personal_sizes and self.discount and is_single:
            yield (
                "Most people have one list, so κ and α trade off: personal favourites and a "
                "tendency to repeat both make repeats. α depends on κ's prior, "
                f"{self.prior('kappa')}. Try others, or collect several lists from each person."
            )
        if self.lengths == "flexible" and self.by_person and is_single:
            yield (
                "Most people have one list, so the dispersion of lengths and the differences "
                "between people in λ trade off. Only their sum is well measured."
            )
        repeats = pd.Series(lists.repeats).groupby(design.group_index).sum()
        for group in repeats.index[repeats == 0] if self.discount else ():
            who = "Nobody" if len(design.groups) == 1 else f"Nobody in {design.groups[group]}"
            yield (
                f"{who} repeated a word, so the data say only that α is small; how small comes "
                "from the prior. If repeats were deleted from the file, α means nothing."
            )

    def build(self, lists: Lists, fold: Fold | None = None) -> Any:
        """The plain `pm.Model` of these lists."""
        return build(self, self.prepare(lists), fold)

    def observed(self, lists: Lists) -> xr.Dataset:
        return predictive.observed(lists)

    def log_likelihood(self, lists: Lists, draws: xr.Dataset) -> xr.Dataset:
        return predictive.log_likelihood(self, lists, draws)

    def simulate(
        self, lists: Lists, draws: xr.Dataset, rng: np.random.Generator, responses: bool
    ) -> xr.Dataset:
        return predictive.simulate(self, lists, draws, rng, responses)

    def for_design(self, design: Design) -> "Swirl":
        """Without the terms that one group makes empty."""
        if len(design.groups) > 1:
            return self
        priors = {k: v for k, v in self.priors.items() if k not in GROUP_PRIORS}
        return replace(self, by_group=False, group_sizes=False, group_spread=False, priors=priors)

    def equations(self, lists: Lists | None = None) -> list[str]:
        return equations(self, self.has_pull if lists is None else self.uses_similarity(lists))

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
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        return options | {"priors": priors, "tasks": dict(self.tasks)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Swirl":
        return cls(**stored)
