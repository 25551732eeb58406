"""A prior on words from a reference sample, with weights that the study's own lists decide."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pymc as pm

from ....data import Lists, SwirlError
from ....data.arrays import Floats, Integers
from ....data.lists.corpus import corpus_frequencies, corpus_language
from ....data.lists.dataset import language_of
from ....data.norms.file import Norms, load_norms
from ....data.norms.sample import is_same_language
from ....data.norms.words import LEAST_KNOWN, ReferenceWords
from ...backend.transforms import PartlyCentred
from ...parameters import Parameter
from ...priors import Prior

SIZE_WEIGHTS = tuple(
    Parameter(name, Prior("Normal", mean, sd), label, per="sample", meaning=f"the {label.lower()}")
    for name, mean, sd, label in [
        ("norms_sizes", 1, 1, "Weight of the reference’s log accessibility"),
        ("norms_lacking", -1, 2, "Mean log accessibility of words that the reference lacks"),
        (
            "norms_frequency",
            0,
            1,
            "Slope of those words’ log accessibility on log corpus frequency",
        ),
    ]
)
ASSOCIATION_WEIGHT = Parameter(
    "norms_associations",
    Prior("Normal", 1, 1),
    "Weight of the reference’s associations",
    per="sample",
    meaning="the weight of the reference’s associations",
)
# The SD around the prior's centre for which the coordinates are tuned.
USUAL_SIGMA = 0.7


def reference_words(source: Any) -> ReferenceWords | None:
    """From a built-in name, a path, `Norms`, or what a fit stored."""
    if source is None or isinstance(source, ReferenceWords):
        return source
    if isinstance(source, Mapping):
        return ReferenceWords.from_dict(dict(source))
    return (source if isinstance(source, Norms) else load_norms(source)).words


def suited_categories(reference: ReferenceWords, lists: Lists, language: str) -> list[str]:
    """The categories whose words the reference knows. Raises if there is none. "" is no name."""
    name, language = reference.name or "the norms", language_of(lists, language)
    # English is only the default, so the words themselves must show whether it is meant.
    if language != "en" and not is_same_language(language, reference.language):
        raise SwirlError(
            f"The language of {name} is {reference.language}, and that of the lists is {language}. "
            "Leave out --prior-from, or use norms of that language."
        )
    each = {c: lists.select(category=c or None) for c in lists.categories or [""]}
    shares = {category: reference.known_share(own) for category, own in each.items()}
    if (most := max(shares.values())) < LEAST_KNOWN:
        raise SwirlError(
            f"Only {most:.0%} of the responses in {lists.log.source} are in {name}, "
            f"which is of {reference.category} in the language {reference.language}. The lists "
            "seem to be of another category or language. Leave out --prior-from."
        )
    return [category for category, share in shares.items() if share >= LEAST_KNOWN]


def size_predictors(reference: ReferenceWords, lists: Lists, items: Integers) -> Floats:
    """Items × `SIZE_WEIGHTS`. A word that the corpus lacks is as rare as the rarest that it has."""
    words = [lists.items[item] for item in items]
    places, counts = reference.places(words, lists.spelling), lists.lexicon.frequencies
    if counts is None and corpus_language(reference.language):
        counts = corpus_frequencies(words, reference.language)
    lacks, frequency = places < 0, np.array([(counts or {}).get(word, 0.0) for word in words])
    logs = np.log10(np.maximum(frequency, frequency[frequency > 0].min(initial=1)))
    logs -= logs[lacks].mean() if lacks.any() else 0
    return np.column_stack([np.array(reference.log_sizes)[places] * ~lacks, lacks, logs * lacks])


def declare_sizes(
    name: str, predictors: Floats, weights: Any, sigma: Any, counts: Floats, **along: Any
) -> Any:
    """Log sizes around the reference's, which sum to zero.

    The lists say nothing of a shift in all the sizes. Predictors and estimates are centred on the
    well-measured words, so that no weight moves those words' mean.
    """
    known = counts / (counts + USUAL_SIGMA**-2)
    estimate = np.log(np.maximum(counts, 0.5))
    predictors, estimate = (x - known @ x / known.sum() for x in (predictors, estimate))
    centre = sum(weight * column for weight, column in zip(weights, predictors.T, strict=True))
    transform = PartlyCentred(estimate, counts)
    sizes = pm.Normal(name, centre, sigma, default_transform=transform, **along)
    return sizes - sizes.mean()
