"""`make_norms`: from a fit to what a lab can publish."""

import warnings
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import xarray as xr

from ...data import SwirlError, SwirlWarning
from ...data.lists.corpus import corpus_frequencies
from ...data.lists.visits import visit_numbers
from ...data.norms.file import Norms
from ...data.norms.sample import Procedure, is_same_category
from ...data.norms.words import ReferenceWords, shared_items
from ...data.privacy import LEAST_SAYING
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.prediction import population
from ...models.regression.design import WHOLE_SAMPLE
from ..lists.group_sizes import refuse_small
from ..lists.reference_group import find_level
from .reference import Reference, rare_share, sample_of
from .score_norms import score_norms


def make_norms(
    fit: ListFit,
    *,
    category: str | None = None,
    language: str | None = None,
    time_limit: float | None = None,
    mode: str | None = None,
    description: str = "",
    citation: str = "",
    reference: str | None = None,
    words_only: bool = False,
) -> Norms:
    """Norms for `score_people` and for a model's `prior_from`, with no person in them.

    `category`, `language`, `time_limit` (seconds) and `mode` (spoken, typed or written) say how the
    sample was tested, where the fit does not. `description` says who they were. `reference` is the
    group that percentiles are among. With `words_only`, the norms are only a prior on words.
    """
    if not isinstance(getattr(fit, "model", None), Swirl):
        raise SwirlError("Norms are made from a fit of fluency lists.")
    if fit.model.design(fit.data).categories:
        raise SwirlError("Norms are of one category. Fit it alone, without --joint.")
    lists, known = fit.data, sample_of(fit)
    if category and known.category and not is_same_category(category, known.category):
        message = f"The fit calls its category {known.category}, and the norms will say {category}."
        warnings.warn(message, SwirlWarning, stacklevel=2)
    if not (category := category or known.category):
        raise SwirlError("The fit does not say what people listed. Name it with --category.")
    language = language or str(known.procedure.language)
    procedure = Procedure(
        language=language, time_limit=time_limit or known.procedure.time_limit, mode=mode
    )
    sample = replace(
        known,
        category=category,
        procedure=procedure,
        description=description,
        citation=citation or known.citation,
        # A problem may name the person or word whose parameter failed.
        problems=("Its estimates may be unreliable.",) if known.problems else (),
    )
    refuse_small(fit.model, lists, "Norms", by_group=not words_only)
    if len(kept := shared_items(lists)) < 2:
        raise SwirlError(
            f"Fewer than two words were said by {LEAST_SAYING} people, so none is kept."
        )

    sizes = fit.posterior["sizes"].mean(["chain", "draw"]).to_numpy()
    log_sizes = np.log(np.average(sizes, axis=0, weights=list(sample.people.values())) + 1e-12)
    about: dict[str, Any] = {"category": category, "language": language}
    norms = Norms(sample, ReferenceWords.of(lists, log_sizes, **about, citation=sample.citation))
    if words_only:
        norms = replace(
            norms, sample=replace(sample, people={WHOLE_SAMPLE: len(lists.subjects)}, ranges={})
        )
    else:
        norms = Norms(sample, norms.words, *_population(fit, kept, language, reference))
    for message in _cautions(fit, norms):
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return norms


def _population(
    fit: ListFit, kept: Any, language: str, group: str | None
) -> tuple[dict[str, Any], xr.Dataset]:
    if not population.can_be_stored(fit.model):
        raise SwirlError(
            f"Norms for scoring need the model hierarchical, personal or foraging (without "
            f"associations), and this fit's is {fit.model.name}. For a prior on words alone, give "
            "--words-only."
        )
    whole = Reference.of_fit(fit, language)
    groups = whole.fitted.design.groups
    model = fit.model.for_design(whole.fitted.design)
    about, draws = population.store(model, whole.fitted, whole.draws, kept)
    visits = visit_numbers(fit.data, fit.model.within, whole.fitted.design.levels)
    scores = score_norms(fit.data, whole.fitted.design, visits, to_share=True)
    stored = {
        "model": about,
        "group": groups[find_level(groups, group or whole.group, "group", "--reference")],
        # A word that was only just kept would not be, were one of those who said it a new person.
        "own_words": rare_share(fit.data, LEAST_SAYING),
        "scores": [asdict(one) for one in scores],
        # A prior's words are not stored: those missing would reveal what the sample said.
        "new_words": asdict(replace(whole.new_words()[0], borrowed={})),
        "seed": fit.seed,
    }
    return stored, draws


def _cautions(fit: ListFit, norms: Norms) -> list[str]:
    sample, words, cautions = norms.sample, norms.words, []
    if fit.diagnostics.problems:
        cautions.append("The fit failed a check, and every use of these norms will say so.")
    if fit.method != "nuts" and norms.population:
        cautions.append(
            f"The fit is by {fit.method}, so intervals from these norms may be too narrow. For "
            "norms that you publish, use --method nuts."
        )
    # With no frequencies for the language, there is nothing to check it by.
    with suppress(SwirlError):
        listed = np.mean([x > 0 for x in corpus_frequencies(words.words, words.language).values()])
        if listed < 0.75 and not sample.simulated:
            cautions.append(
                f"Only {listed:.0%} of the words are known in the language {words.language}. If "
                "the lists are in another, give --language."
            )
    stated = {"--time-limit": sample.procedure.time_limit, "--mode": sample.procedure.mode}
    if norms.population and (unstated := [flag for flag, value in stated.items() if not value]):
        cautions.append(
            "The norms do not fully say how the sample was tested, so nobody can be warned of a "
            f"different procedure. Give {' and '.join(unstated)}."
        )
    return cautions
