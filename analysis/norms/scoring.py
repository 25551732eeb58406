"""New people against a fitted sample, without refitting. Not a diagnosis."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from ...data import Lists, SwirlError, SwirlWarning
from ...data.arrays import Floats
from ...data.files import records
from ...data.lists.alike import cleaned_like
from ...data.norms.file import Norms
from ...data.norms.sample import Procedure
from ...data.progress import Listener, stage
from ...models.lists.families.foraging.family import Foraging
from ...models.lists.families.foraging.onsets import check_times
from ...models.lists.families.foraging.waits import Waits
from ...models.lists.prediction.new_people import (
    evidence_in_each_group,
    length_percentiles,
    switch_probabilities,
)
from ...models.lists.prediction.new_words import LEAST_NEW_WORDS, LEFT_OUT_SHARE, Newcomers
from ...models.lists.prediction.open_vocabulary import log_probabilities
from ...models.parameters import LINKS
from ...models.regression.design import Design
from ..intervals import TAILS
from ..lists.reference_group import find_level
from . import matching
from .reference import Reference
from .score_norms import against

if TYPE_CHECKING:
    from ...inference.result import ListFit

PEOPLE_AT_ONCE = 50
NOT_A_DIAGNOSIS = (
    "This is not a diagnosis. It says how a list compares with one sample's, under a model, and "
    "holds only for people who were tested and recruited as that sample was."
)


@dataclass(frozen=True)
class Scoring:
    """`people` has a row for each person, `scores` one for each list and classic score, and
    `changes` one for each change from a first list to a second.

    `unseen_share` is what each urn keeps for new words, and `new_words` has each one's part of it.
    """

    lists: Lists
    people: pd.DataFrame
    reference: str
    base_rates: dict[str, float]
    unseen_share: float
    warnings: tuple[str, ...]
    against: Reference
    procedure: Procedure
    scores: pd.DataFrame
    changes: pd.DataFrame
    new_words: pd.DataFrame
    visits: pd.Series
    _for_switches: pd.DataFrame
    command: str | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        found = {"people": self.people, "scores": self.scores, "changes": self.changes}
        found = {name: table.assign(note="not a diagnosis") for name, table in found.items()}
        return found | {"new_words": self.new_words}

    @property
    def is_simulated(self) -> bool:
        return self.against.sample.simulated or self.lists.log.simulated

    def to_json(self) -> dict[str, Any]:
        return {
            "note": NOT_A_DIAGNOSIS,
            "people": records(self.people),
            "scores": records(self.scores),
            "changes": records(self.changes),
            "new_words": records(self.new_words),
            "reference": self.reference,
            "base_rates": self.base_rates,
            "unseen_share": self.unseen_share,
            "simulated": self.is_simulated,
            "warnings": [*self.lists.log.warnings, *self.warnings],
        }

    @cached_property
    def switches(self) -> Floats | None:
        """Under foraging, each response's probability of a switch, at its person's estimates."""
        fitted = self.against.fitted
        if fitted.model.term(Foraging) is None:
            return None
        people = _newcomers(self.against, self.lists, self.procedure, self.reference)
        of_lists = self._for_switches.loc[self.lists.table["subject"]]
        own = {str(name): values.to_numpy() for name, values in of_lists.items()}
        return switch_probabilities(fitted, self.against.draws, people, own)


def score_people(
    fit: "ListFit | Norms",
    lists: Lists,
    *,
    reference: str | None = None,
    base_rates: Mapping[str, float] | None = None,
    language: str | None = None,
    time_limit: float | None = None,
    mode: str | None = None,
    seed: int | None = None,
    progress: Listener = True,
) -> Scoring:
    """Each new person's scores, their percentiles, and each group's probability.

    `fit` is a fit, or `Norms`. Percentiles are among people of the `reference` group with the same
    covariates. `base_rates` are the groups' probabilities before the list is seen; groups that it
    does not name share the rest equally. `language`, `time_limit` and `mode` say how these people
    were tested, so that a difference from the reference is pointed out. The lists are first cleaned
    by the reference's rules.
    """
    sample = Reference.of_norms(fit) if isinstance(fit, Norms) else Reference.of_fit(fit)
    sample = sample if seed is None else replace(sample, seed=abs(seed))
    language = language or (lists.rules.language if lists.rules else None)
    lists = cleaned_like(lists, sample.sample.cleaning)
    limit = min(filter(None, [time_limit, lists.log.first_seconds]), default=time_limit)
    procedure = Procedure(language=language, time_limit=limit, mode=mode)
    if isinstance(fit, Norms):
        matching.refuse_other_task(fit, sample.name, lists, procedure)
    model, groups = sample.fitted.model, sample.fitted.design.groups
    group = groups[find_level(groups, reference or sample.group, "group", "--reference")]
    rates = _base_rates(sample.fitted.design, base_rates or {})
    lists, visits, cautions = matching.matched(sample, lists)
    check_times(lists, model.term(Waits) is not None, None)

    parts, new_words, done = [], [], 0
    with stage("Scoring", progress) as update:
        for batch in _batches(lists):
            people = _newcomers(sample, batch, procedure, group)
            parts.append(_score(sample, batch, people, rates))
            new_words.append(people.new_words_in(batch, len(sample.fitted.lists.items)))
            done += len(batch.subjects)
            update(f"{done:,} of {len(lists.subjects):,} people", done / len(lists.subjects))
    table, own = (pd.concat([part[k] for part in parts]) for k in (0, 1))
    table = table.set_index("subject").loc[list(lists.subjects)].reset_index()
    shares = people.mean_unseen_share(sample.draws)
    new = pd.concat(new_words, ignore_index=True)
    try:
        logs = log_probabilities(sample.new_words(), new) if len(new) else 0.0
    except SwirlError as error:
        logs = np.nan
        cautions.append(f"The probabilities of new words are missing. {error.for_commands}")
    new["probability"] = shares[new["category"]] * np.exp(logs)
    norms = [norm for norm in sample.scores if norm.group == group]
    scores, changes = against(norms, lists, _design(sample, lists, group), visits)

    unseen = {str(who): list(said.unique()) for who, said in new.groupby("subject")["item"]}
    cautions += matching.cautions(sample, lists, group, procedure)
    cautions += matching.unseen_cautions(sample.own_words, table, unseen)
    for message in cautions:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return Scoring(
        lists,
        table,
        group,
        dict(zip(groups, rates.tolist(), strict=True)),
        float(shares.mean()),
        tuple(cautions),
        against=sample,
        procedure=procedure,
        scores=scores,
        changes=changes,
        new_words=new[["subject", "item", "probability"]],
        visits=visits,
        _for_switches=own,
    )


def _design(sample: Reference, lists: Lists, group: str) -> Design:
    """The design of these lists, with everyone placed in this group."""
    fitted = sample.fitted
    design = fitted.design.of_new(lists, fitted.model.predictor.within)
    return replace(design, group_index=design.group_index + design.groups.index(group))


def _newcomers(sample: Reference, lists: Lists, procedure: Procedure, group: str) -> Newcomers:
    design, fitted = _design(sample, lists, group), sample.fitted
    people = Newcomers.of(fitted, lists, design, unsaid_in_urn=not design.categories)
    if LEFT_OUT_SHARE in sample.draws and len(design.groups) > 1:
        (rule,) = sample.new_words()
        people = people.with_real_words(lists, len(fitted.lists.items), rule)
    return replace(people, waits=fitted.wait_bounds(lists, procedure.time_limit))


def _batches(lists: Lists) -> Iterator[Lists]:
    """People go together only where that cannot change a result. A person with very many words may
    need more new ones in the urn."""
    people = pd.factorize(lists.table["subject"])[0]
    is_alone = np.bincount(people, lists.lengths) > LEAST_NEW_WORDS
    batch = np.where(is_alone[people], -1 - people, people // PEOPLE_AT_ONCE)
    return (lists.take(batch == number) for number in pd.unique(batch))


def _base_rates(design: Design, given: Mapping[str, float]) -> Floats:
    rates = np.full(len(design.groups), np.nan)
    for name, rate in given.items():
        rates[find_level(design.groups, name, "group", "--base-rate")] = rate
    is_free, rest = np.isnan(rates), 1 - np.nansum(rates)
    adds_up = rest >= -1e-6 and (rest <= 1e-6 or is_free.any())
    if not (adds_up and all(0 <= rate <= 1 for rate in given.values())):
        raise SwirlError("Base rates are probabilities that add up to 1, as in SZ=0.01.")
    return np.where(is_free, max(rest, 0) / max(1, is_free.sum()), rates)


def _score(
    sample: Reference, lists: Lists, people: Newcomers, rates: Floats
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each person's row, and their parameters under foraging. The design has them as controls.

    Those parameters are pulled towards the reference, so they serve only to mark switches.
    """
    fitted, draws, design = sample.fitted, sample.draws, people.design
    counts = {"words": lists.lengths, "repeats": lists.repeats}
    counts["unseen_words"] = (people.padded >= len(fitted.lists.items)).sum(axis=1)
    table = pd.DataFrame(counts).groupby(design.subject_index).sum()
    table.insert(0, "lists", np.bincount(design.subject_index))
    table.insert(0, "subject", design.subjects)
    # The person's own count, with its exact Poisson interval, and where each lies among controls'.
    words = table["words"].to_numpy()
    lower, upper = special.gammaincinv([words, words + 1], np.array(TAILS)[:, None])
    totals = np.column_stack([words, np.nan_to_num(lower), upper])
    places = length_percentiles(fitted, draws, people, totals, sample.seed)
    for k, end in enumerate(("", "_lower", "_upper")):
        table[f"lambda{end}"] = totals[:, k] / table["lists"]
        table[f"lambda_percentile{end}"] = places[:, k]
    table["words_percentile"], own = places[:, 0], pd.DataFrame(index=list(design.subjects))
    if len(rates) == 1 and fitted.model.term(Foraging) is None:
        return table, own

    found = evidence_in_each_group(fitted, draws, people, np.random.default_rng([sample.seed, 6]))
    with np.errstate(divide="ignore"):
        log_rates = np.log(rates)
    if len(rates) > 1:
        log_p = np.array([one.log_predictive() for one in found]) + log_rates[:, None]
        table[[f"p[{group}]" for group in design.groups]] = special.softmax(log_p, axis=0).T
    for p in fitted.model.parameters("person") if fitted.model.term(Foraging) else ():
        # Each is groups × draws × nodes × people.
        values = LINKS[p.link].back(np.array([one.own[p.name] for one in found]))
        joint = np.array([one.log_joint[p.name] for one in found]) + log_rates[:, None, None, None]
        own[p.name] = (values * special.softmax(joint, axis=(0, 1, 2))).sum(axis=(0, 1, 2))
    return table, own
