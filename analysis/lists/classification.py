"""How well people can be told apart by their lists, each by a fit that never saw them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ...data import Lists, SwirlError, SwirlWarning
from ...data.arrays import Floats
from ...data.errors import some
from ...data.files import records
from ...data.progress import Listener
from ...data.text import normalise_word, split_names
from ...models import Swirl
from ...models.lists.binding import for_categories
from ..folds import assign_folds
from ..intervals import TAILS, as_columns, wilson
from . import rules
from .reference_group import choose_reference

BOOTSTRAPS = 2000
LEAST_PEOPLE = 3
RULES = ("hierarchical", "likelihood-ratio")


@dataclass(frozen=True)
class Classification:
    """`scores` has a row for each category and person, and a column for each rule."""

    lists: Lists
    control: str
    patient: str
    rule: str
    scores: pd.DataFrame
    folds: int
    method: str
    seed: int
    warnings: tuple[str, ...] = ()
    command: str | None = None
    # The hierarchical rule's.
    model: Swirl | None = None

    @property
    def rules(self) -> list[str]:
        return [name for name in (*RULES, "logistic") if name in self.scores]

    def table(self) -> pd.DataFrame:
        """A row for each category and rule, with 95% intervals: Wilson's, and a bootstrap for AUC.

        `t` and `p` are the paper's paired test of being right, against the majority vote.
        """
        rows = []
        for category, part in self.scores.groupby("category", sort=False):
            truth = (part["group"] == self.patient).to_numpy()
            vote = np.full(len(truth), 1.0 if truth.mean() > 0.5 else -1.0)
            for rule in [*self.rules, "majority"]:
                scores = vote if rule == "majority" else part[rule].to_numpy()
                is_right = (scores > 0) == truth
                row = {"category": category, "rule": rule, "people": len(truth)}
                row |= wilson("accuracy", is_right) | _auc(scores, truth)
                row |= wilson("sensitivity", is_right[truth])
                row |= wilson("specificity", is_right[~truth])
                rows.append(row | _paired(is_right, (vote > 0) == truth))
        return pd.DataFrame(rows)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"rules": self.table(), "people": self.scores}

    def to_json(self) -> dict[str, Any]:
        """`accuracy`, `auc` and `majority` are the chosen rule's, as a mean over any categories."""
        table = self.table()
        own, vote = (table[table["rule"] == rule] for rule in (self.rule, "majority"))
        return {
            "rule": self.rule,
            "contrast": [self.control, self.patient],
            "accuracy": own["accuracy"].mean(),
            "auc": own["auc"].mean(),
            "majority": vote["accuracy"].mean(),
            "rules": records(table),
            "people": records(self.scores.replace([np.inf, -np.inf], [1e300, -1e300])),
            "seed": self.seed,
            "simulated": self.lists.log.simulated,
            "warnings": [*self.lists.log.warnings, *self.warnings],
        }


def classify(
    lists: Lists,
    contrast: str | Sequence[str] | None = None,
    *,
    rule: str = "hierarchical",
    model: Swirl | None = None,
    folds: int = 10,
    method: str = "nuts",
    seed: int = 1,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Listener = True,
    **settings: Any,
) -> Classification:
    """Cross-validated classification of `contrast`: the control group, then the patient group.

    The paper's `likelihood-ratio` rule, a logistic regression and the majority vote are always
    given. The `hierarchical` rule fits `model` to `folds` folds by `method`. Each category is
    treated apart. This is a research tool, and no diagnosis.
    """
    if rule not in RULES:
        raise SwirlError(f"There is no rule '{rule}'. Choose from: {', '.join(RULES)}.")
    control, patient = _two_groups(lists, contrast)
    lists = lists.leave_out(
        ~lists.table["group"].isin([control, patient]).to_numpy(), "another group or none"
    )
    model = replace(model or Swirl.preset("hierarchical"), by_group=True)
    studies, models = {}, for_categories(model, lists)
    for category in models:
        own = models[category].prepare(lists.select(category=category or None))
        if partial := [c.column for c in model.design(own).covariates if c.centres]:
            raise SwirlError(
                f"Only one of the groups has {partial[0]}, so it would give each person's group "
                "away. Leave it out of the covariates."
            )
        people = own.table.drop_duplicates(["subject", "group"])
        if (twice := people["subject"].duplicated()).any():
            raise SwirlError(f"Subject {some(people['subject'][twice])} is in both groups.")
        if min((people["group"] == name).sum() for name in (control, patient)) < LEAST_PEOPLE:
            where = f" for {category}" if category else ""
            raise SwirlError(f"Each group needs {LEAST_PEOPLE} people or more{where}.")
        studies[category] = own, people[["category", "subject", "group"]].reset_index(drop=True)

    parts, cautions = [], list[str]()
    for category, (own, people) in studies.items():
        owner = pd.factorize(own.table["subject"])[0]
        is_patient = (people["group"] == patient).to_numpy()
        fold_of = assign_folds(
            people["subject"], people["group"], min(folds, len(people)), seed, "people"
        )
        if rule == "hierarchical":
            how = {"seed": seed, "workers": workers, "scheduler": scheduler, "progress": progress}
            people[rule], failures = rules.hierarchical(
                models[category], own, fold_of[owner], patient, method, settings, **how
            )
            if prior := models[category].prior_from:
                cautions += filter(None, [prior.fingerprints.caution(own)])
            where = f" of {category}" if len(studies) > 1 else ""
            if failures:
                cautions.append(f"{len(failures)} of the fits{where} failed a check. {failures[0]}")
        people["likelihood-ratio"] = rules.likelihood_ratio(own, owner, is_patient)
        people["logistic"] = rules.logistic(own, owner, is_patient, fold_of)
        parts.append(people)
    for message in cautions:
        warnings.warn(message, SwirlWarning, stacklevel=2)
    left_out = dict.fromkeys(one for own, _ in studies.values() for one in own.log.left_out)
    lists = replace(lists, log=replace(lists.log, left_out=tuple(left_out)))
    scores, used = pd.concat(parts, ignore_index=True), min(folds, max(map(len, parts)))
    return Classification(
        lists, control, patient, rule, scores, used, method, seed, tuple(cautions), model=model
    )


def _two_groups(lists: Lists, contrast: str | Sequence[str] | None) -> tuple[str, str]:
    if contrast is None and len(lists.groups) == 2:
        grouped = lists.take((lists.table["group"] != "").to_numpy())
        first = choose_reference(Swirl(by_group=True).design(grouped), None)
        return lists.groups[first], lists.groups[1 - first]
    known = {normalise_word(name): name for name in lists.groups}
    wanted = [known.get(normalise_word(name)) for name in split_names(contrast or ())]
    if len(wanted) != 2 or wanted[0] == wanted[1] or not (wanted[0] and wanted[1]):
        groups = (
            f"The groups are: {some(lists.groups, 20)}" if lists.groups else "Give --groups too"
        )
        raise SwirlError(f"--contrast takes two groups, as CONTROL,PATIENT. {groups}.")
    return wanted[0], wanted[1]


def _auc(scores: Floats, truth: np.ndarray) -> dict[str, Any]:
    """The chance that a patient scores above a control. The bootstrap draws within each group."""
    patients, controls, rng = scores[truth, None], scores[~truth], np.random.default_rng(0)
    wins = (patients > controls) + 0.5 * (patients == controls)
    a, b = (rng.multinomial(n, np.full(n, 1 / n), BOOTSTRAPS) / n for n in wins.shape)
    return as_columns("auc", [wins.mean(), *np.quantile(((a @ wins) * b).sum(axis=1), TAILS)])


def _paired(is_right: np.ndarray, baseline: np.ndarray) -> dict[str, Any]:
    if (is_right == baseline).all():
        return {"t": np.nan, "p": np.nan}
    test = stats.ttest_rel(is_right.astype(float), baseline.astype(float))
    return {"t": test.statistic, "p": test.pvalue}
