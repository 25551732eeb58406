"""From a `Swirl`'s options to the terms of its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...data import Lists
from ...data.norms.fingerprints import Fingerprints
from ...data.norms.words import ReferenceWords
from ..regression.design import TASK, Design
from ..regression.predictor import Predictor
from .families.family import Family
from .families.foraging.waits import Waits
from .families.registry import FAMILIES, family_of
from .model import ListModel
from .options import Options
from .terms.favourites import Favourites
from .terms.lengths import FlexibleLengths, Lengths
from .terms.own import OwnTerms, Term
from .terms.part import Part
from .terms.repeats import NoDiscount, Repeats
from .terms.sizes import Sizes
from .terms.typicality import Typicality


@dataclass(frozen=True)
class StudyFeatures:
    """What the terms need to know of the lists. The defaults bring every term into play."""

    # Whether a task has several categories, and whether most people have several lists.
    has_categories: bool = False
    has_several_lists: bool = True
    of_family: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Options, lists: Lists, design: Design) -> "StudyFeatures":
        own = family_of(model).features(model, lists, design)
        return cls(bool(design.within_task.any()), not design.has_single_lists, own)


def assemble(model: Options, within: str | None, traits: StudyFeatures | None = None) -> ListModel:
    """With no `traits`, it has every term that some lists could bring into play."""
    traits = traits or StudyFeatures(model.joint)
    family, typicality = family_of(model)(model, **traits.of_family), Typicality(model)
    lengths = Lengths(model.lengths == "poisson")
    repeats = Repeats() if model.discount else NoDiscount()
    further: list[Part] = [*family.terms]
    if model.lengths == "flexible":
        further.append(FlexibleLengths(model.by_group))
    if model.terms:
        further.append(OwnTerms(model))
    may_correlate: list[Part] = []
    # With times, λ only describes the lengths, which the speed explains.
    if not any(isinstance(term, Waits) for term in further):
        may_correlate.append(lengths)
    # One list says too little of α for it to correlate with anything.
    if traits.has_several_lists:
        may_correlate.append(repeats)
    may_correlate += further
    names = [p.name for term in may_correlate for p in term.parameters if p.per == "person"]
    correlated = [name for name in names if model.correlated and not name.startswith("reliance_")]
    is_own = model.personal_sizes and "kappa" not in model.alike
    favourites = Favourites(is_own, model.personal_sizes, within == TASK)
    predictor = Predictor(
        model.by_group,
        model.by_person,
        bool(model.covariates),
        within,
        traits.has_categories,
        tuple(correlated),
    )
    sizes = Sizes(model, typicality.power)
    return ListModel(
        lengths,
        repeats,
        sizes,
        typicality,
        favourites if model.has_favourites else None,
        family,
        further,
        predictor,
        model.priors,
    )


def with_every_term(
    terms: Sequence[Term] = (), families: Sequence[type[Family]] = FAMILIES
) -> ListModel:
    """With every term and part at once, for the names of all that any options could bring in."""
    flags = "by_group by_person group_sizes personal_sizes network joint correlated"
    on: dict[str, Any] = dict.fromkeys(flags.split(), True)
    reference = ReferenceWords((), (), b"", Fingerprints(1, ()))
    options = Options(
        **on, covariates=["any"], lengths="flexible", terms=terms, prior_from=reference
    )
    model = assemble(options, TASK)
    families = [family for family in families if family.takes_terms or not terms]
    more = [term for family in families for term in family.every_term(options)]
    return replace(model, further=[*more, *model.further])
