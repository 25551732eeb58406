"""The paper's comparison (its section 4): an MLE for each group, and divergences between sizes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from threadpoolctl import threadpool_limits

from ...data import Lists, SwirlError
from ...data.arrays import Floats
from ...data.lists.corpus import corpus_frequencies
from ...data.lists.dataset import people_by_item
from ...inference.mle import Estimate, NoMaximumError, maximum_likelihood
from ...inference.result import ListFit
from ...models.regression.design import Design
from ..intervals import as_columns, flat, summarise
from .reference_group import choose_reference, group_pairs

PERMUTATIONS = 99
# Above this many groups, only the reference is compared with the others.
MOST_GROUPS_FOR_ALL_PAIRS = 4
# A word is compared with the corpus only if this share of people, and three at least, said it. A
# stray word, such as "people" among animals, may be commoner there than all the rest together.
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class CorpusShares:
    """Corpus frequencies, normalised over the items that are compared. The others have 0.

    If there are none, `name` says why.
    """

    name: str
    shares: Floats

    def __bool__(self) -> bool:
        return bool(self.shares.any())

    def divergence(self, sizes: Floats) -> Floats:
        is_compared = self.shares > 0
        return jensen_shannon(sizes[..., is_compared], self.shares[is_compared])


def jensen_shannon(p: Floats, q: Floats) -> Floats:
    """In bits, along the last axis: 0 for equal shares and 1 for no item in common."""
    # SciPy gives the root, which rounding can make NaN for shares that are all but equal.
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nan_to_num(jensenshannon(p, q, base=2, axis=-1)) ** 2)


def corpus(
    lists: Lists, frequencies: Mapping[str, float] | None = None, language: str = "en"
) -> CorpusShares:
    """The user's counts, or else wordfreq's, if they know most of the commonly said items."""
    people, nothing = people_by_item(lists), np.zeros(len(lists.items))
    is_common = people >= max(3, LEAST_SHARE * len(lists.subjects))
    counts = (
        lists.lexicon.frequencies
        if frequencies is None
        else lists.spelling.look_up(lists.items, frequencies)
    )
    name = "your counts"
    if counts is None:
        name = f"wordfreq, language '{language}'"
        try:
            counts = corpus_frequencies(lists.items, language)
        except SwirlError as error:
            return CorpusShares(error.for_commands, nothing)
    values = np.array([counts.get(item, 0.0) for item in lists.items]) * is_common
    if (known := (values > 0).sum()) < max(2, is_common.sum() / 2):
        why = f"The corpus ({name}) has {known} of the {is_common.sum()} commonly said words."
        return CorpusShares(why, nothing)
    return CorpusShares(name, values / values.sum())


def _estimate(lists: Lists, members: np.ndarray, tolerance: float = 1e-9) -> Estimate:
    """The MLE of some lists' α and sizes, over the whole vocabulary."""
    return maximum_likelihood(lists.emptied(~members), tolerance=tolerance)


def group_mle(fit: ListFit) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """Each group fitted alone by maximum likelihood: a table, and the sizes where they exist."""
    lists, design = fit.data, fit.model.design(fit.data)
    rows, sizes = [], {}
    for g, group in enumerate(design.groups):
        members = design.group_index == g
        own = lists.take(members)
        row = {"group": group, **own.counts(), "items": int((own.item_counts > 0).sum())}
        row |= {"lambda": own.lengths.mean(), "alpha": np.nan, "log_likelihood": np.nan}
        with suppress(NoMaximumError):
            estimate = _estimate(lists, members)
            row |= {"alpha": estimate.alpha, "log_likelihood": estimate.log_likelihood}
            sizes[group] = estimate.sizes
        rows.append(row)
    return pd.DataFrame(rows), sizes


def divergences(
    fit: ListFit,
    reference: str | None = None,
    *,
    frequencies: Mapping[str, float] | None = None,
    language: str = "en",
    permutations: int = PERMUTATIONS,
) -> pd.DataFrame:
    """Jensen–Shannon divergences between the groups' sizes, and from corpus frequency.

    `mean`, `lower` and `upper` are the model's. `mle` is the paper's, which sampling noise alone
    keeps above 0: `shuffled`, with its 95% range, is its value when people swap groups at random,
    and `p` the share of shuffles that diverge as much.
    """
    words = corpus(fit.data, frequencies, language)
    return divergence_table(fit, group_mle(fit)[1], words, reference, permutations)


def divergence_table(
    fit: ListFit,
    mle: Mapping[str, Floats],
    words: CorpusShares | None,
    reference: str | None,
    permutations: int = PERMUTATIONS,
) -> pd.DataFrame:
    """`divergences`, from the groups' MLE sizes and the corpus frequencies."""
    design = fit.model.design(fit.data)
    groups, draws = design.groups, flat(fit.posterior["sizes"])
    rng = np.random.default_rng([fit.seed, 4])
    pairs = group_pairs(design, choose_reference(design, reference))
    rows = []
    for a, b in pairs if len(groups) <= MOST_GROUPS_FOR_ALL_PAIRS else pairs[: len(groups) - 1]:
        row: dict[str, object] = {"a": groups[a], "b": groups[b]}
        if not np.array_equal(draws[:, a], draws[:, b]):
            row |= summarise(jensen_shannon(draws[:, a], draws[:, b]))
        if groups[a] in mle and groups[b] in mle:
            row["mle"] = observed = float(jensen_shannon(mle[groups[a]], mle[groups[b]]))
            if len(null := _shuffled(fit.data, design, a, b, rng, permutations)) > 1:
                row |= as_columns("shuffled", summarise(null).values())
                row |= {"p": (1 + (null >= observed - 1e-4).sum()) / (1 + len(null))}
                row["shuffles"] = len(null)
        rows.append(row)
    if words:
        for g, group in enumerate(groups):
            row = {"a": group, "b": "corpus"} | summarise(words.divergence(draws[:, g]))
            if group in mle:
                row["mle"] = float(words.divergence(mle[group]))
            rows.append(row)
    columns = "a b mean lower upper mle shuffled shuffled_lower shuffled_upper p shuffles"
    return pd.DataFrame(rows, columns=columns.split())


def _shuffled(
    lists: Lists, design: Design, a: int, b: int, rng: np.random.Generator, permutations: int
) -> Floats:
    """Divergences between two groups' MLEs with their people, not their lists, shuffled."""
    in_a, in_b = (np.unique(design.subject_index[design.group_index == g]) for g in (a, b))
    if np.intersect1d(in_a, in_b).size:
        return np.empty(0)
    in_pair = np.isin(design.group_index, [a, b])
    values = []
    with threadpool_limits(1):
        for _ in range(permutations):
            drawn = rng.permutation(np.concatenate([in_a, in_b]))[: len(in_a)]
            first = np.isin(design.subject_index, drawn)
            with suppress(NoMaximumError):
                p, q = (_estimate(lists, in_pair & x, tolerance=1e-3) for x in (first, ~first))
                values.append(jensen_shannon(p.sizes, q.sizes))
    return np.array(values)
