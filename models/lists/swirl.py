"""`Swirl`: the specification of a list model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists, SwirlError
from ...data.errors import some
from ...data.text import normalise_word, split_names
from ..backend.density import pointwise
from ..folds import Fold
from ..priors import Prior, describe
from ..regression.design import TASK, Design
from ..regression.formula import GROUP, read_formula, with_formula_columns
from ..regression.preparation import covariate_cautions
from . import penalties, preparation
from .combinations import check_options
from .families.registry import family_of
from .model import ListModel
from .options import Options
from .penalties import PENALTIES
from .prediction import predict
from .prediction.predict import Predictions
from .structure import StudyFeatures, assemble, with_every_term
from .subclasses import Agrees, BoundModel, agreement
from .terms import associations, own
from .terms.norms import reference_words

HIERARCHICAL = dict.fromkeys(["by_group", "by_person", "group_sizes", "group_spread"], True)
PRESETS: dict[str, dict[str, Any]] = {
    "independent": {"discount": False},
    "swirl": {},
    "hierarchical": HIERARCHICAL,
    "personal": HIERARCHICAL | {"personal_sizes": True},
    "runs": HIERARCHICAL | {"runs": True},
    "network": HIERARCHICAL | {"network": True},
    "foraging": HIERARCHICAL | {"foraging": True, "correlated": True},
}
_DESIGNS: WeakKeyDictionary[Lists, dict[Any, Design]] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True, repr=False)
class Swirl(Options):
    """Options and priors, never data or results. Start from `Swirl.preset`.

    discount      an item's size shrinks by α each time it is said; if False, α = 1
    by_group      each group has its own λ and α
    by_person     each person has their own parameters around their group's, and favourite words
    group_sizes   groups differ in the sizes of single items (δ), shrunk towards none
    group_spread  groups differ in typicality, as they always may where people do
    covariates    columns that shift people's parameters; they may change from list to list
    formula       those columns and their interactions, as "group * score + age"
    categorical   covariates whose numbers are only labels
    within        a column of visits or conditions, with a change for each group and person
    personal_sizes  each person has their own κ, and reports compare it
    alike         parameters with one value for a whole group, or "favourites" for none. No
                  finding is stated that would rest on these
    runs          the last `lags` responses cue similar items
    network       they cue their learned associates, and similar items too if those are known
    network_items the network links only so many of the commonest items
    foraging      each word comes by a cue from the last `lags` or by a switch, after a wait
    cues          for foraging: meaning, sound, spelling, scheme, matrix and associations
    language      the lists', which decides the source of meaning and sound
    times         for foraging: whether to fit the lists' times, if they have any
    time_limit    the seconds at which the lists were cut off; by default, judged from their ends
    correlated    people's own parameters may correlate
    lengths       "poisson", or "flexible" for lengths that vary more or less than that
    joint         fit several categories at once, with an urn each
    tasks         with `joint`, the categories of each task; by default, letters make one task
    terms         your own `Term`s
    prior_from    a prior on words: "english-animals", a norms file, or `Norms`
    priors        overrides by name; `list_priors()` shows them all
    """

    kind: ClassVar[str] = "swirl"
    data_type: ClassVar[type[Lists]] = Lists

    def __post_init__(self) -> None:
        terms = self.terms if isinstance(self.terms, Sequence) else [self.terms]
        object.__setattr__(self, "terms", tuple(map(own.checked, terms)))
        tasks = {task: split_names(names) for task, names in self.tasks.items()}
        object.__setattr__(self, "tasks", MappingProxyType(tasks))
        object.__setattr__(self, "joint", self.joint or bool(tasks))
        object.__setattr__(
            self, "cues", tuple(dict.fromkeys(map(normalise_word, split_names(self.cues))))
        )
        object.__setattr__(self, "alike", tuple(split_names(self.alike)))
        object.__setattr__(self, "prior_from", reference_words(self.prior_from))
        self._gather_covariates()
        check_options(self)
        object.__setattr__(self, "priors", MappingProxyType(self._parsed_priors()))
        if unused := [name for name in self.priors if not self.uses(name)]:
            usable = filter(self.uses, [*structure(self).slots, *PENALTIES])
            raise SwirlError(
                f"This model has no use for the prior {some(unused)}. "
                f"Choose from: {', '.join(usable)}."
            )

    def _gather_covariates(self) -> None:
        formula, categorical = read_formula(self.formula), split_names(self.categorical)
        names = split_names(self.covariates) + categorical
        taken = self.within or "", TASK if self.joint else ""
        object.__setattr__(self, "covariates", with_formula_columns(names, formula, taken))
        object.__setattr__(self, "categorical", categorical)
        object.__setattr__(self, "by_group", self.by_group or formula.has(GROUP))

    def _parsed_priors(self) -> dict[str, Any]:
        slots = with_every_term(self.terms).slots
        if unknown := [name for name in self.priors if name not in slots | PENALTIES]:
            known = ", ".join(slots | PENALTIES)
            raise SwirlError(f"There is no prior '{unknown[0]}'. Choose from: {known}.")
        priors = {
            name: (slots[name].accept if name in slots else penalties.accept)(name, value)
            for name, value in self.priors.items()
        }
        penalties.check_together(priors)
        return priors

    @classmethod
    def preset(cls, name: str, **options: Any) -> "Swirl":
        """One of `PRESETS`, with any options changed."""
        if name not in PRESETS:
            raise SwirlError(f"There is no model '{name}'. Choose from: {', '.join(PRESETS)}.")
        return cls(**PRESETS[name] | options)

    @property
    def name(self) -> str:
        """The nearest preset, any terms of your own, and "prior" if it has one from norms."""
        parts = [str(family_of(self).preset(self)), *(term.name for term in self.terms)]
        if self.prior_from:
            parts.append("prior")
        return "+".join(parts)

    @property
    def is_pooled(self) -> bool:
        """Whether every list has the same parameters, as in the paper."""
        varies = self.by_group or self.by_person or self.covariates or self.within or self.joint
        return not varies and structure(self).is_the_papers

    @property
    def needs_similarity(self) -> bool:
        """Whether its cueing rests on which words are alike. A network alone can do without."""
        return self.runs

    @property
    def takes_people_as_alike(self) -> bool:
        """Whether it was told to leave out some of the ways in which people's words differ."""
        return bool(self.alike)

    @property
    def has_proper_priors(self) -> bool:
        flat = Prior("Flat") in self.priors.values()
        return not flat and 0 not in (self.priors.get("tau1"), self.priors.get("tau2"))

    def with_priors(self, **priors: Any) -> "Swirl":
        """A copy with these priors: a `Prior`, its text, or a number that fixes the parameter."""
        return replace(self, priors={**self.priors, **priors})

    def prior(self, name: str) -> Prior | float:
        value: Prior | float = self.priors.get(
            name, with_every_term(self.terms).slots[name].default
        )
        return value

    def list_priors(self) -> pd.DataFrame:
        """Every prior that this model takes: its name, its value and its meaning."""
        return self._prior_table(structure(self))

    def priors_in_use(self, lists: Lists) -> pd.DataFrame:
        """The rows of `list_priors` that bear on these lists."""
        table = self._prior_table(structure(self, lists))
        return table[table["prior"] != "not set"]

    def _prior_table(self, model: ListModel) -> pd.DataFrame:
        rows = [
            (name, str(self.priors.get(name, slot.default)), slot.meaning)
            for name, slot in model.slots.items()
            if penalties.REPLACED.get(name) not in self.priors
        ]
        for name in filter(self.uses, PENALTIES):
            value = self.priors.get(name, "not set")
            shown = f"{len(value)} words" if isinstance(value, Mapping) else str(value)
            rows.append((name, shown, PENALTIES[name]))
        return pd.DataFrame(rows, columns=["name", "prior", "meaning"])

    def uses(self, prior: str) -> bool:
        if prior in PENALTIES:
            return self.discount or prior in ("tau1", "beta0")
        # A name that no model has is left for `with_priors` to refuse.
        return prior in structure(self).slots or prior not in with_every_term(self.terms).slots

    def prepare(self, lists: Lists) -> Lists:
        """The lists that this model can use. The rest are named in the result's `log.left_out`."""
        return preparation.prepare(self, lists)

    def sized_for(self, lists: Lists, method: str) -> Self:
        """This model, with no larger a network than `method` fits well, unless told its size."""
        is_unsized = self.has_network and self.network_items is None
        linked = associations.usual_size(lists, method) if is_unsized else None
        return self if linked is None else replace(self, network_items=linked)

    def check_method(self, lists: Lists, method: str) -> None:
        """Refuse, before any work, what would take too long or be ignored."""
        if self.prior_from and method == "mle":
            raise SwirlError("The MLE has no prior. With --prior-from, use --method map.")
        if self.has_network:
            associations.check_size(lists, self.network_items, method)

    def within_of(self, lists: Lists) -> str | None:
        """The column whose levels are compared within people."""
        return TASK if self.joint and lists.variable(TASK).nunique() > 1 else self.within

    def design(self, lists: Lists) -> Design:
        """The predictors of lists that `prepare` returned."""
        options = (
            self.by_group,
            tuple(self.covariates),
            tuple(self.categorical),
            self.within_of(lists),
            read_formula(self.formula),
        )
        known = _DESIGNS.setdefault(lists, {})
        if options not in known:
            known[options] = Design.of(lists, *options)
        return known[options]

    def cautions(self, lists: Lists) -> Iterator[str]:
        """What these data cannot tell this model."""
        model, design = structure(self, lists), self.design(lists)
        yield from covariate_cautions(lists, design.covariates, design.groups)
        yield from design.cautions()
        for term in model.terms[::-1]:
            yield from term.cautions(model.inputs(lists, design))

    def build(self, lists: Lists, fold: Fold | None = None) -> Any:
        """The plain `pm.Model` of these lists."""
        lists = self.prepare(lists)
        model = structure(self, lists)
        return model.declare(model.inputs(lists, self.design(lists), fold))

    def observed(self, lists: Lists) -> xr.Dataset:
        return predict.observed(lists)

    def log_likelihood(self, lists: Lists, draws: xr.Dataset) -> xr.Dataset:
        bound = bind(self, lists)
        if bound.agrees >= Agrees.ON_LISTS:
            return bound.predictions.of_units(bound.predictions.log_likelihood(draws))
        model = self.build(lists)
        return pointwise(model, draws, {rv: model.rvs_to_values[rv] for rv in model.observed_RVs})

    def simulate(
        self, lists: Lists, draws: xr.Dataset, rng: np.random.Generator, responses: bool
    ) -> xr.Dataset:
        predictions = bind(self, lists).predictions_for("simulate lists", Agrees.ON_LISTS)
        return predictions.simulate(draws, rng, responses)

    def for_design(self, design: Design) -> "Swirl":
        """Without the terms that one group makes empty."""
        if len(design.groups) > 1:
            return self
        return changed(self, by_group=False, formula="", group_sizes=False, group_spread=False)

    def equations(self, lists: Lists | None = None) -> list[str]:
        return structure(self, lists).equations

    def __repr__(self) -> str:
        priors = self.list_priors().query("prior != 'not set'")
        return describe(f"Swirl: {self.name}", self.equations(), priors)

    def __reduce__(self) -> tuple[Any, ...]:
        # The read-only view of the priors cannot be copied or sent to a worker as it is.
        # A term goes as it is, since a worker has not run the code that defines it.
        return self.from_dict, (self.to_dict() | ({"terms": self.terms} if self.terms else {}),)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain JSON values."""
        priors = {
            name: dict(value) if isinstance(value, Mapping) else str(value)
            for name, value in self.priors.items()
        }
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        if terms := options.pop("terms"):
            options["terms"] = [own.stored(term) for term in terms]
        if reference := options.pop("prior_from"):
            options["prior_from"] = reference.to_dict()
        return options | {"priors": priors, "tasks": dict(self.tasks)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Swirl":
        return cls(**stored)


def changed(model: Swirl, **options: Any) -> Swirl:
    """With other options, and those of its priors that it then has a use for."""
    plain = replace(model, **options, priors={})
    known = with_every_term(plain.terms).slots | PENALTIES
    return plain.with_priors(
        **{k: v for k, v in model.priors.items() if k in known and plain.uses(k)}
    )


def structure(model: Swirl, lists: Lists | None = None) -> ListModel:
    """The terms that the options ask for. Given `lists`, only those that they bring into play."""
    if lists is None:
        return assemble(model, model.within or (TASK if model.joint else None))
    design = model.design(lists)
    features = StudyFeatures.of(model, lists, design)
    return assemble(model.for_design(design), model.within_of(lists), features)


@lru_cache(4)
def bind(model: Swirl, lists: Lists) -> BoundModel:
    """The model's predictions for these lists. A subclass's own `build` is checked against them."""
    found = Predictions(structure(model, lists), lists, model.design(lists))
    if type(model).build is Swirl.build:
        return BoundModel(model, found, Agrees.WHOLLY)
    return BoundModel(model, found, agreement(model.build(lists), found))
