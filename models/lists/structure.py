"""From a `Swirl`'s options to the terms of its model."""

from collections.abc import Sequence

from ...data import Lists
from ...data.arrays import Integers
from ...data.lists.cues import CUES
from ...data.lists.dataset import cue_names
from .design import Design
from .foraging.waits import has_waits, time_limit
from .model import ListModel
from .options import Options
from .predictor import Predictor
from .preparation import (
    TASK,
)
from .terms.cues import Cues
from .terms.foraging import Foraging
from .terms.lengths import FlexibleLengths, Lengths
from .terms.own import OwnTerms, Term
from .terms.part import Part
from .terms.personal import PersonalSizes
from .terms.repeats import NoDiscount, Repeats
from .terms.sizes import Sizes
from .terms.waits import Waits


def assemble(
    model: Options, within: str | None, lists: Lists | None = None, design: Design | None = None
) -> ListModel:
    """With no `lists`, it has every term that some lists could bring into play."""
    categories, has_several_lists = model.joint, True
    similarity: str | None = "their similarity"
    vocabularies: Sequence[Integers] = ()
    if lists is not None and design is not None:
        categories, vocabularies = bool(design.within_task.any()), design.vocabularies
        has_several_lists = not design.has_single_lists
        known = lists.similarity if model.uses_similarity(lists) else None
        similarity = known.description if known else None

    further: list[Part] = []
    if model.has_pull:
        further.append(
            Cues(similarity, model.network, model.network_items, model.lags, model.by_group)
        )
    if model.foraging:
        further += _foraging_terms(model, lists, vocabularies)
    if model.personal_sizes:
        has_slopes = model.personal_slopes and bool(model.covariates)
        further.append(PersonalSizes(model.by_group, model.discount, has_slopes, model.joint))
    if model.lengths == "flexible":
        further.append(FlexibleLengths(model.by_group))
    if model.terms:
        further.append(OwnTerms(model.terms))
    lengths = Lengths(model.lengths == "poisson")
    repeats = Repeats(model.personal_sizes) if model.discount else NoDiscount()
    # With times, λ only describes the lengths, which the speed explains. One list says too little
    # of α for it to correlate with anything.
    terms = [
        *[lengths] * (not any(isinstance(term, Waits) for term in further)),
        *[repeats] * has_several_lists,
        *further,
    ]
    names = [p.name for term in terms for p in term.parameters if p.per == "person"]
    correlated = [name for name in names if model.correlated and not name.startswith("reliance_")]
    return ListModel(
        lengths,
        repeats,
        Sizes(model.group_sizes, model.group_spread, model.joint, model.priors),
        further,
        Predictor(
            model.by_group,
            model.by_person,
            bool(model.covariates),
            within,
            categories,
            tuple(correlated),
        ),
        model.priors,
    )


def _foraging_terms(
    model: Options, lists: Lists | None, vocabularies: Sequence[Integers]
) -> list[Part]:
    cues, limit = dict.fromkeys(model.cues or ["meaning"], ""), model.time_limit
    has_favourites, has_times = True, model.times
    if lists is not None:
        names = cue_names(lists, model.cues, model.language)
        cues = {name: lists.cues[name].description if name in lists.cues else "" for name in names}
        has_favourites = bool(lists.table.duplicated(["subject", "category"]).any())
        has_times = model.times and has_waits(lists)
        limit = time_limit(lists, limit) if has_times else None
    foraging = Foraging(cues, model.lags, has_favourites, model.network_items, vocabularies)
    return [foraging, Waits(limit, foraging.has_network)] if has_times else [foraging]


def fullest(terms: Sequence[Term] = (), *, foraging: bool = True) -> ListModel:
    """With every term and part at once, for the names of all that any options could bring in."""
    paper = Lengths(True), Repeats(False), Sizes(True, True, True, {})
    personal = PersonalSizes(True, True, True, True)
    further: tuple[Part, ...] = (Cues("any", True, None, 2, True), personal, FlexibleLengths(True))
    for order in (CUES, ("scheme", *CUES)) if foraging and not terms else ():
        further += (Foraging(dict.fromkeys(order, ""), 2, True, None), Waits(None))
    predictor = Predictor(True, True, True, TASK, True, ("lambda", "alpha") * foraging)
    return ListModel(*paper, [*further, *([OwnTerms(terms)] if terms else [])], predictor, {})
