"""From a `Swirl`'s options to the terms of its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...data import Lists
from ...data.arrays import Integers
from ...data.lists.cues import CUES
from ...data.lists.dataset import cue_names
from ...data.norms.fingerprints import Fingerprints
from ...data.norms.words import ReferenceWords
from ..regression.design import TASK, Design
from ..regression.predictor import Predictor
from .foraging.relations import CuePairs
from .foraging.waits import has_waits, time_limit
from .model import ListModel
from .options import Options
from .terms.cues import Cues
from .terms.foraging import Foraging
from .terms.lengths import FlexibleLengths, Lengths
from .terms.own import OwnTerms, Term
from .terms.part import Part
from .terms.personal import PersonalSizes
from .terms.repeats import NoDiscount, Repeats
from .terms.sizes import Sizes
from .terms.waits import Waits


@dataclass(frozen=True)
class StudyFeatures:
    """What the terms need to know of the lists. The defaults bring every term into play."""

    # Whether a task has several categories, and whether most people have several lists.
    has_categories: bool = False
    has_several_lists: bool = True
    similarity: str | None = "their similarity"
    vocabularies: Sequence[Integers] = ()
    # For foraging: where each cue came from, and the words that they relate if those are given.
    cues: Mapping[str, str] = field(default_factory=dict)
    pairs: CuePairs | None = None
    has_favourites: bool = True
    has_times: bool = False
    limit: float | None = None

    @classmethod
    def of(cls, model: Options, lists: Lists, design: Design) -> "StudyFeatures":
        known = lists.similarity if model.uses_similarity(lists) else None
        names = cue_names(lists, model.cues, model.language) if model.foraging else ()
        has_times = model.foraging and model.times and has_waits(lists)
        return cls(
            bool(design.within_task.any()),
            not design.has_single_lists,
            known.description if known else None,
            design.vocabularies,
            {name: lists.cues[name].description if name in lists.cues else "" for name in names},
            None,
            bool(lists.table.duplicated(["subject", "category"]).any()),
            has_times,
            time_limit(lists, model.time_limit) if has_times else None,
        )


def assemble(model: Options, within: str | None, traits: StudyFeatures | None = None) -> ListModel:
    """With no `traits`, it has every term that some lists could bring into play."""
    traits = traits or StudyFeatures(
        model.joint,
        cues=dict.fromkeys(model.cues or ["meaning"], ""),
        has_times=model.times,
        limit=model.time_limit,
    )
    further: list[Part] = []
    reference, items = model.prior_from, model.network_items
    if model.has_cueing:
        further.append(
            Cues(traits.similarity, model.network, items, model.lags, model.by_group, reference)
        )
    if model.foraging:
        foraging = Foraging(
            traits.cues,
            model.lags,
            traits.has_favourites,
            items,
            traits.vocabularies,
            reference,
            traits.pairs,
        )
        further.append(foraging)
        if traits.has_times:
            further.append(Waits(traits.limit, foraging.has_network))
    if model.personal_sizes:
        has_slopes = model.personal_slopes and bool(model.covariates)
        further.append(PersonalSizes(model.by_group, model.discount, has_slopes, model.joint))
    if model.lengths == "flexible":
        further.append(FlexibleLengths(model.by_group))
    if model.terms:
        further.append(OwnTerms(model.terms))
    lengths = Lengths(model.lengths == "poisson")
    repeats = Repeats(model.personal_sizes) if model.discount else NoDiscount()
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
    return ListModel(
        lengths,
        repeats,
        Sizes(model.group_sizes, model.group_spread, model.joint, model.priors, reference),
        further,
        Predictor(
            model.by_group,
            model.by_person,
            bool(model.covariates),
            within,
            traits.has_categories,
            tuple(correlated),
        ),
        model.priors,
    )


def with_every_term(terms: Sequence[Term] = (), *, foraging: bool = True) -> ListModel:
    """With every term and part at once, for the names of all that any options could bring in."""
    reference = ReferenceWords((), (), b"", Fingerprints(1, ()))
    paper = (
        Lengths(is_poisson=True),
        Repeats(has_personal_sizes=False),
        Sizes(by_word=True, by_spread=True, joint=True, priors={}, reference=reference),
    )
    personal = PersonalSizes(by_group=True, discount=True, has_slopes=True, joint=True)
    further: list[Part] = [
        Cues("any", network=True, items=None, lags=2, by_group=True, reference=reference),
        personal,
        FlexibleLengths(by_group=True),
    ]
    if terms:
        further.append(OwnTerms(terms))
    elif foraging:
        # The first cue has no reliance of its own, so a second order brings that in.
        for order in (CUES, ("scheme", *CUES)):
            further += [
                Foraging(dict.fromkeys(order, ""), 2, has_favourites=True, items=None),
                Waits(None),
            ]
    predictor = Predictor(
        by_group=True,
        by_person=True,
        covariates=True,
        within=TASK,
        categories=True,
        correlated=("lambda", "alpha") if foraging else (),
    )
    return ListModel(*paper, further, predictor, {})
