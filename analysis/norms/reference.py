"""What scoring needs of a reference sample, from its fit or from the norms made of that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ...data import Lists, SwirlError
from ...data.arrays import Floats
from ...data.lists.dataset import language_of, people_by_item
from ...data.lists.visits import visit_numbers
from ...data.norms.file import Norms
from ...data.norms.fingerprints import Fingerprints
from ...data.norms.sample import Procedure, Sample
from ...data.privacy import LEAST_PEOPLE
from ...data.text import blank_missing, mostly_numbers, to_numbers
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.waits import Waits
from ...models.lists.prediction import population
from ...models.lists.prediction.open_vocabulary import NewWords, by_category
from ...models.lists.prediction.predict import Predictions
from ...models.regression.design import TASK
from ..lists.reference_group import choose_reference
from .score_norms import ScoreNorm, score_norms

if TYPE_CHECKING:
    from ...inference.result import ListFit

DRAWS = 500


@dataclass(frozen=True)
class Reference:
    """`group` is the one that percentiles are among by default. `own_words` is the share of a
    new person's responses that it would usually lack. Only a fit has `subjects` and `tasks`."""

    name: str
    sample: Sample
    fitted: Predictions
    draws: xr.Dataset
    group: str
    own_words: float
    scores: Sequence[ScoreNorm]
    fingerprints: Fingerprints
    # One for each category. Learning it takes a while, so it waits for a new word.
    new_words: Callable[[], Sequence[NewWords]]
    seed: int
    subjects: Sequence[str] = ()
    tasks: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_fit(cls, fit: "ListFit", language: str | None = None) -> "Reference":
        from ...inference.result import draws_up_to

        fit.require_unchanged()
        fitted, lists = predictions(fit.model, fit.data, "score new people"), fit.data
        if not fitted.model.predictor.by_person:
            raise SwirlError(
                "Scoring needs a list model with people's own parameters, such as 'hierarchical'."
            )
        design, sample = fitted.design, sample_of(fit)
        most = DRAWS // 5 if fitted.model.family.has_cues or design.levels else DRAWS
        named = fit.analysis.get("questions", {}).get("reference")
        tasks = lists.variable(TASK) if design.categories else ()
        language = language or str(sample.procedure.language)
        return cls(
            lists.log.source,
            sample,
            fitted,
            draws_up_to(fit.posterior, most),
            design.groups[choose_reference(design, named)],
            rare_share(lists, 1),
            list(score_norms(lists, design, visit_numbers(lists, fit.model.within, design.levels))),
            Fingerprints.of(lists),
            cache(lambda: by_category(lists, design, language, fit.model.prior_from)),
            fit.seed,
            lists.subjects,
            dict(zip(lists.table["category"], tasks, strict=False)),
        )

    @classmethod
    def of_norms(cls, norms: Norms) -> "Reference":
        stored, name = norms.population, norms.words.name or "the norms"
        if not stored:
            raise SwirlError(
                f"{name} holds only a prior on words, for --prior-from, and no norms for people. "
                "To score people, make norms from a fit of your own controls."
            )
        fitted, draws = population.restore(stored["model"], norms.draws, norms.words.words)
        return cls(
            name,
            norms.sample,
            fitted,
            draws,
            stored["group"],
            stored["own_words"],
            [ScoreNorm(**one) for one in stored["scores"]],
            norms.words.fingerprints,
            lambda: [NewWords(**stored["new_words"])],
            stored["seed"],
        )


def rare_share(lists: Lists, people: int) -> float:
    """The share of responses whose word was said by at most this many people."""
    return float(
        ((people_by_item(lists) <= people)[lists.codes].sum() + 1) / (len(lists.codes) + 2)
    )


def _usual_range(values: Floats) -> list[float]:
    """Two SDs either side of the mean, rounded. The least and greatest values are two people's."""
    mean, reach = float(values.mean()), 2 * float(values.std())
    places = -int(np.floor(np.log10(reach / 5 or 1)))
    lower = mean - reach if values.min() < 0 else max(mean - reach, 0.0)
    return [round(lower, places), round(mean + reach, places)]


def sample_of(fit: "ListFit") -> Sample:
    """The description of the sample, as far as the fit itself records it."""
    from ...inference.storage import stored_columns

    lists, fitted = fit.data, predictions(fit.model, fit.data, "make norms")
    design, waits = fitted.design, fitted.model.term(Waits)
    groups = np.array(design.groups)[design.group_index]
    ranges: dict[str, dict[str, list[float]]] = {group: {} for group in design.groups}
    labels = {c.column for c in design.covariates if c.level is not None}
    for name in stored_columns(fit):
        text = blank_missing(lists.variable(name))
        if mostly_numbers(text) and name not in labels and name != fit.model.within_of(lists):
            known = lists.table.assign(group=groups, value=to_numbers(text)).dropna(subset="value")
            for group, own in known.groupby("group"):
                if own["subject"].nunique() >= LEAST_PEOPLE:
                    ranges[str(group)][name] = _usual_range(own["value"].to_numpy())
    asked = fit.analysis.get("questions", {}).get("language")
    return Sample(
        people=dict(zip(design.groups, design.people_in_group.tolist(), strict=True)),
        category=", ".join(lists.categories) or lists.table["letter"].iloc[0],
        procedure=Procedure(
            language=language_of(lists, asked or fit.model.language),
            time_limit=(waits and waits.limit) or lists.log.first_seconds,
        ),
        ranges=ranges,
        citation=lists.log.citation or "",
        cleaning=lists.rules,
        has_scheme=lists.lexicon.scheme is not None,
        simulated=lists.log.simulated,
        model=fit.model.name,
        method=fit.method,
        problems=fit.diagnostics.problems,
    )
