"""The split-half reliability of counting scores (Kiritchenko & Mohammad, 2017)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, stats

from ...data import Answers, SwirlError
from ...data.arrays import Floats
from ..intervals import TAILS
from .estimates import counting_marks

SPLITS = 100
TARGETS = 0.8, 0.9, 0.95
# A correlation over fewer items says too little.
LEAST_ITEMS = 8


@dataclass(frozen=True)
class SplitHalf:
    """The mean correlations between halves, and the middle 95% of Pearson's over the splits.

    `whole` is the Spearman–Brown estimate for all the answers. `items` is how many, on average,
    both halves had.
    """

    pearson: float
    lower: float
    upper: float
    spearman: float
    whole: float
    answers: int
    items: int
    splits: int

    def needed(self, reliability: float) -> int | None:
        """How many answers in all would give the scores this reliability, by Spearman–Brown.

        None if the halves do not clearly agree, so that nothing can be projected.
        """
        check_reliability(reliability)
        if self.lower <= 0:
            return None
        factor = reliability * (1 - self.pearson) / (self.pearson * (1 - reliability))
        return math.ceil(round(factor * self.answers / 2, 6))


def check_reliability(reliability: float | None) -> None:
    if reliability is not None and not 0 < reliability < 1:
        raise SwirlError("--reliability must lie between 0 and 1, as 0.9 does.")


def split_half(answers: Answers, seed: int = 1) -> SplitHalf | None:
    """Divide each question's answers in two at random, and correlate the halves' counting scores.

    None if too few items are shown often enough to be in both halves.
    """
    halves = list(_halves(answers, np.random.default_rng([seed, 6])))
    if len(halves) < SPLITS / 2:
        return None
    pearson = [stats.pearsonr(*one).statistic for one in halves]
    spearman = np.mean([stats.spearmanr(*one).statistic for one in halves])
    mean, (lower, upper) = float(np.mean(pearson)), np.quantile(pearson, TAILS).tolist()
    whole = 2 * mean / (1 + mean) if mean > 0 else 0.0
    items = round(np.mean([one.shape[1] for one in halves]))
    return SplitHalf(mean, lower, upper, float(spearman), whole, len(answers), items, len(halves))


def _halves(answers: Answers, rng: np.random.Generator) -> Iterator[Floats]:
    """For each split that can be used, both halves' scores of the items that both have."""
    answer, item, mark = counting_marks(answers)
    shape = len(answers.items), len(answers)
    marks, shown = (
        sparse.csr_array((x, (item, answer)), shape) for x in (mark, np.ones(len(mark)))
    )
    question = pd.factorize(pd.Series([frozenset(one.shown) for one in answers]))[0]
    for _ in range(SPLITS):
        # Dealing in turn splits each question's repeats evenly, and the others at random.
        order = np.argsort(rng.permutation(question.max() + 1)[question] + rng.random(len(answers)))
        is_in = np.zeros((len(answers), 2))
        is_in[order, np.arange(len(answers)) % 2] = 1
        counts = shown @ is_in
        in_both = counts.all(axis=1)
        scores = ((marks @ is_in)[in_both] / counts[in_both]).T
        if in_both.sum() >= LEAST_ITEMS and np.ptp(scores, axis=1).all():
            yield np.asarray(scores, float)


def answers_needed(found: SplitHalf | None, target: float | None) -> pd.DataFrame:
    """For the usual targets and the user's own: the answers in all, and those still to collect."""
    rows = [
        (goal, total, max(0, total - found.answers))
        for goal in sorted({*TARGETS, target or TARGETS[0]})
        if found and (total := found.needed(goal)) is not None
    ]
    return pd.DataFrame(rows, columns=["reliability", "answers", "more_answers"])
