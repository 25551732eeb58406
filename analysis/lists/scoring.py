"""New people against a fitted sample, without refitting. Not a diagnosis."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from ...data import Lists, SwirlError, SwirlWarning
from ...data.arrays import Floats
from ...data.errors import some
from ...data.files import records
from ...data.lists.dataset import people_by_item
from ...data.progress import Listener, stage
from ...data.text import fold
from ...inference.result import ListFit
from ...models.lists.design import Design
from ...models.lists.new_people import LEAST_NEW_WORDS, Newcomers, length_percentiles
from ...models.lists.predict import Predictions
from ...models.lists.preparation import TASK, check_times
from ...models.lists.swirl import predictions
from ...models.lists.terms.waits import Waits
from ...models.parameters import LINKS
from ..intervals import flat, summarise
from .effects import choose_reference, find_level
from .held_out import evidence_of

DRAWS = 500
PEOPLE_AT_ONCE = 50
# A count of unseen words is pointed out if it has less chance than this.
STRANGE = 0.001
NOT_A_DIAGNOSIS = (
    "This is not a diagnosis. It says how a list compares with one sample's, under a model, and "
    "holds only for people who were tested and recruited as that sample was."
)


@dataclass(frozen=True)
class Scoring:
    """`people` has a row for each person. `unseen_share` is what each urn keeps for new words."""

    fit: ListFit
    lists: Lists
    people: pd.DataFrame
    reference: str
    base_rates: dict[str, float]
    unseen_share: float
    warnings: tuple[str, ...]
    command: str | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"people": self.people.assign(note="not a diagnosis")}

    def to_json(self) -> dict[str, Any]:
        return {
            "note": NOT_A_DIAGNOSIS,
            "people": records(self.people),
            "reference": self.reference,
            "base_rates": self.base_rates,
            "unseen_share": self.unseen_share,
            "simulated": self.fit.data.log.simulated or self.lists.log.simulated,
            "warnings": [*self.lists.log.warnings, *self.warnings],
        }


def score_people(
    fit: ListFit,
    lists: Lists,
    *,
    reference: str | None = None,
    base_rates: Mapping[str, float] | None = None,
    progress: Listener = True,
) -> Scoring:
    """Each new person's λ and α, their percentiles, and each group's probability.

    `base_rates` are the groups' probabilities before the list is seen; groups that it does not name
    share the rest equally. Percentiles are among people with the same covariates.
    """
    model = predictions(fit.model, fit.data, "score new people")
    if not fit.model.by_person:
        raise SwirlError(
            "Scoring needs a list model with people's own parameters, such as 'hierarchical'."
        )
    fitted = model.design
    index, rates = choose_reference(fitted, reference), _base_rates(fitted, base_rates or {})
    lists = _matched(fit, fitted, lists)
    check_times(lists, model.model.term(Waits) is not None, None)
    parts, unseen_words, done = [], dict[str, list[str]](), 0
    with stage("Scoring", progress) as update:
        for some_lists in _batches(lists, fit.model.personal_sizes):
            design = fitted.of_new(some_lists, fit.model.within_of(fit.data))
            newcomers = Newcomers.of(model, some_lists, design, unsaid_in_urn=not fitted.categories)
            parts.append(_score(fit, model, some_lists, newcomers, index, rates))
            unseen_words |= _unseen_words(some_lists, newcomers, len(fit.data.items))
            done += len(parts[-1])
            update(f"{done:,} of {len(lists.subjects):,} people", done / len(lists.subjects))
    table = pd.concat(parts).set_index("subject").loc[list(lists.subjects)].reset_index()

    cautions = [f"The fit failed a check. {problem}" for problem in fit.diagnostics.problems]
    cautions += ["The fit is a point estimate, so the intervals are too narrow."] * fit.is_point
    cautions += _unseen_cautions(fit.data, table, unseen_words)
    cautions += [
        f"Only some groups have {name}. Anyone without a value for it is taken to be at the "
        "group's mean, and having one is not counted as evidence of a group."
        for name in dict.fromkeys(c.column for c in fitted.covariates if c.centres)
    ]
    if known := [name for name in lists.subjects if name in set(fit.data.subjects)]:
        cautions.append(
            f"The fit has people with the same ids ({some(known, 4)}). If they are the same "
            "people, their group probabilities are too confident: use classify."
        )
    for message in cautions:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    shares = flat(fit.posterior["sizes"]).mean(axis=0).reshape(-1, len(fit.data.items))
    unseen = float(newcomers.unseen_share(shares).mean())
    named = dict(zip(fitted.groups, rates.tolist(), strict=True))
    return Scoring(fit, lists, table, fitted.groups[index], named, unseen, tuple(cautions))


def _batches(lists: Lists, has_personal_sizes: bool) -> Iterator[Lists]:
    """People go together only where that cannot change a result. Personal sizes are integrated by
    random draws, and a person with very many words may need more new ones in the urn."""
    people = pd.factorize(lists.table["subject"])[0]
    is_alone = has_personal_sizes | (np.bincount(people, lists.lengths) > LEAST_NEW_WORDS)
    batch = np.where(is_alone[people], -1 - people, people // PEOPLE_AT_ONCE)
    return (lists.take(batch == number) for number in pd.unique(batch))


def _unseen_words(lists: Lists, people: Newcomers, n_known: int) -> dict[str, list[str]]:
    is_new = people.padded[lists.list_index, lists.positions] >= n_known
    words = pd.Series(np.array(lists.items, object)[lists.codes][is_new])
    who = lists.table["subject"].to_numpy()[lists.list_index][is_new]
    return {str(subject): list(own.unique()) for subject, own in words.groupby(who)}


def _unseen_cautions(
    fitted: Lists, table: pd.DataFrame, words: Mapping[str, list[str]]
) -> list[str]:
    """For those with far more unseen words than the fitted people had words of their own."""
    usual = ((people_by_item(fitted) == 1)[fitted.codes].sum() + 1) / (len(fitted.codes) + 2)
    unseen, total = table["unseen_words"], table["words"]
    is_strange = (stats.binom.sf(unseen - 1, total, usual) < STRANGE) | (unseen > total / 2)
    people = [
        f"{row['subject']} ({row['unseen_words']} of {row['words']}: "
        f"{some(words[row['subject']], 4)})"
        for row in table[is_strange].to_dict("records")
    ]
    message = (
        f"Unusually many words are not in the fit, for {some(people)}. About {usual:.0%} would be "
        "usual. Such words tell little of a person's group, so these results rest on the others. "
        "Check the spelling, category and language, and clean these lists as the fitted ones were."
    )
    return [message] if people else []


def _base_rates(design: Design, given: Mapping[str, float]) -> Floats:
    rates = np.full(len(design.groups), np.nan)
    for name, rate in given.items():
        rates[find_level(design.groups, name, "group", "--base-rate")] = rate
    is_free, rest = np.isnan(rates), 1 - np.nansum(rates)
    if (
        not all(0 <= r <= 1 for r in given.values())
        or rest < -1e-6
        or (rest > 1e-6 and not is_free.any())
    ):
        raise SwirlError("Base rates are probabilities that add up to 1, as in SZ=0.01.")
    return np.where(is_free, max(rest, 0) / max(1, is_free.sum()), rates)


def _matched(fit: ListFit, fitted: Design, lists: Lists) -> Lists:
    """Lists of the fit's categories, with their tasks."""
    ours, theirs = ({fold(name) for name in one.categories} for one in (fit.data, lists))
    if len(theirs) > max(1, len(ours)) or (ours and not theirs <= ours):
        raise SwirlError(
            f"The fit is of {some(fit.data.categories) or 'one category'}, but {lists.log.source} "
            f"has {some(lists.categories)}. Choose with --category."
        )
    if not fitted.categories:
        return lists
    task = dict(zip(fit.data.table["category"].map(fold), fit.data.variable(TASK), strict=True))
    return lists.with_variable(TASK, (task.get(fold(name), "") for name in lists.table["category"]))


def _score(
    fit: ListFit,
    fitted: Predictions,
    lists: Lists,
    people: Newcomers,
    reference: int,
    rates: Floats,
) -> pd.DataFrame:
    design = people.design
    draws = DRAWS // 5 if fitted.model.is_slow_to_score or design.levels else DRAWS
    found = [
        evidence_of(fit, fitted, people, design.group_index + g, draws) for g in range(len(rates))
    ]
    with np.errstate(divide="ignore"):
        log_rates = np.log(rates)
    counts = {"words": lists.lengths, "repeats": lists.repeats}
    counts["unseen_words"] = (people.padded >= len(fit.data.items)).sum(axis=1)
    table = pd.DataFrame(counts).groupby(design.subject_index).sum()
    table.insert(0, "lists", np.bincount(design.subject_index))
    table.insert(0, "subject", design.subjects)

    for name, link in ((p.name, LINKS[p.link]) for p in fitted.model.parameters("person")):
        # Each is groups × draws × nodes × people.
        own = np.array([one.own[name] for one in found])
        joint = np.array([one.log_joint[name] for one in found])
        weights = special.softmax(joint + log_rates[:, None, None, None], axis=(0, 1, 2))
        tau = flat(fit.spaced_draws(own.shape[1])[f"tau_{name}"])[:, None, None]
        percentile = 100 * special.ndtr((own - found[reference].typical[name][:, None]) / tau)
        for column, values in [(name, link.back(own)), (f"{name}_percentile", percentile)]:
            each = (
                summarise(values[..., k].ravel(), weights[..., k].ravel())
                for k in range(len(table))
            )
            table[[column, f"{column}_lower", f"{column}_upper"]] = pd.DataFrame(each).to_numpy()
    few = fit.spaced_draws(1 if fit.is_point else draws)
    table["words_percentile"] = length_percentiles(fitted, few, people, reference, fit.seed)
    if len(rates) > 1:
        log_p = np.array([one.log_predictive() for one in found]) + log_rates[:, None]
        table[[f"p[{group}]" for group in design.groups]] = special.softmax(log_p, axis=0).T
    return table
