"""Who said each list and under what conditions, as indices and a covariate matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...data import Lists, SwirlError
from ...data.errors import some
from ...data.text import blank_missing, fold, mostly_numbers, natural_key, to_numbers, unify

WHOLE_SAMPLE = "all"
MOST_LEVELS = 20
EARLIEST = frozenset({"pre", "before", "baseline", "pretest", "pre-test", "placebo", "control"})


@dataclass(frozen=True)
class Covariate:
    """A column of the design: a number in SDs from its mean, or one level against the first."""

    label: str
    column: str
    mean: float
    sd: float = 1.0
    level: str | None = None
    baseline: str | None = None


@dataclass(frozen=True)
class Design:
    groups: tuple[str, ...]
    subjects: tuple[str, ...]
    levels: tuple[str, ...]
    covariates: tuple[Covariate, ...]
    group_index: NDArray[np.int64]
    subject_index: NDArray[np.int64]
    level_index: NDArray[np.int64]
    matrix: NDArray[np.float64]

    @classmethod
    def of(
        cls,
        lists: Lists,
        *,
        by_group: bool,
        covariates: Sequence[str],
        categorical: Sequence[str],
        within: str | None,
    ) -> "Design":
        table = lists.table
        grouped = by_group and bool(lists.groups)
        groups = lists.groups if grouped else (WHOLE_SAMPLE,)
        group_index = _index(table["group"], groups) if grouped else np.zeros(len(lists), np.int64)
        levels, level_index = _within(lists, within)
        encoded = [
            pair
            for name in covariates
            for pair in _encode(lists, name, fold(name) in map(fold, categorical))
        ]
        matrix = np.array([values for _, values in encoded]).reshape(len(encoded), len(lists)).T
        design = cls(
            groups,
            lists.subjects,
            levels,
            tuple(covariate for covariate, _ in encoded),
            group_index,
            _index(table["subject"], lists.subjects),
            level_index,
            np.ascontiguousarray(matrix),
        )
        design._refuse_confounded()
        return design

    def by_subject(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The mean of a per-list array over each person's lists."""
        means = pd.DataFrame(values).groupby(self.subject_index).mean().to_numpy()
        return np.ascontiguousarray(means).reshape(len(self.subjects), *values.shape[1:])

    @property
    def people_in_group(self) -> NDArray[np.int64]:
        pairs = np.unique([self.group_index, self.subject_index], axis=1)
        return np.bincount(pairs[0], minlength=len(self.groups))

    def cautions(self) -> Iterator[str]:
        """What the design leaves to the priors."""
        for group, people in zip(self.groups, self.people_in_group, strict=True):
            if people == 1:
                who = "The sample" if len(self.groups) == 1 else f"Group {group}"
                yield (
                    f"{who} has one person, so its estimates describe that person and the "
                    "priors, not a population."
                )
        present = set(zip(self.group_index, self.level_index, strict=True))
        for g, group in enumerate(self.groups):
            for k, level in enumerate(self.levels):
                if (g, k) not in present:
                    yield f"Group {group} has no list at '{level}': that change is only the prior."

    def _refuse_confounded(self) -> None:
        columns = [np.eye(len(self.groups))[self.group_index]]
        columns += [np.eye(len(self.levels))[self.level_index]] if self.levels else []
        for covariate, values in zip(self.covariates, self.matrix.T, strict=True):
            before = np.linalg.matrix_rank(np.column_stack(columns))
            columns.append(values[:, None])
            if np.linalg.matrix_rank(np.column_stack(columns)) == before:
                raise SwirlError(
                    f"The covariate {covariate.label} follows exactly from the groups or other "
                    "predictors, so its slope cannot be told from theirs. Leave it out."
                )


def _index(values: pd.Series, names: Sequence[str]) -> NDArray[np.int64]:
    return np.asarray(pd.Index(names).get_indexer(pd.Index(values)), dtype=np.int64)


def _within(lists: Lists, name: str | None) -> tuple[tuple[str, ...], NDArray[np.int64]]:
    if name is None:
        return (), np.zeros(len(lists), dtype=np.int64)
    values = unify(lists.variable(name))
    if values.groupby(lists.table["subject"]).nunique().max() < 2:
        raise SwirlError(
            f"Nobody has lists with two different values of '{name}', so it cannot be --within. "
            "Pass it as a covariate or as the --group-column."
        )
    levels = list(values.unique())
    if len(levels) > MOST_LEVELS:
        raise SwirlError(
            f"'{name}' has {len(levels)} values, and --within takes up to {MOST_LEVELS} visits or "
            "conditions. Pass a number that changes from list to list under --covariates."
        )
    if all(any(character.isdigit() for character in level) for level in levels):
        levels.sort(key=natural_key)
    levels.sort(key=lambda level: fold(level) not in EARLIEST)
    return tuple(levels), _index(values, levels)


def _encode(
    lists: Lists, name: str, is_categorical: bool
) -> Iterator[tuple[Covariate, NDArray[np.float64]]]:
    """Centred columns, so that the other parameters hold at the mean of the people's values."""
    text = unify(blank_missing(lists.variable(name)))
    column, subjects = str(text.name), lists.table["subject"]
    weights = 1 / subjects.map(subjects.value_counts()).to_numpy()
    if text.nunique() < 2:
        raise SwirlError(f"The covariate '{column}' is {text.iloc[0]} for everyone. Leave it out.")
    if mostly_numbers(text) and not is_categorical:
        numbers = to_numbers(text)
        if (bad := numbers.isna()).any():
            found = (f"'{v}' for {s}" for s, v in zip(subjects[bad], text[bad], strict=True))
            raise SwirlError(
                f"The covariate '{column}' holds numbers, but also {some(found)}. Mend that, name "
                "it under --missing, or pass the column as --categorical."
            )
        mean = float(np.average(numbers, weights=weights))
        sd = float(np.sqrt(np.average((numbers - mean) ** 2, weights=weights))) or 1.0
        yield Covariate(column, column, mean, sd), (numbers.to_numpy() - mean) / sd
        return
    baseline, *others = sorted(text.unique(), key=natural_key)
    if len(others) >= MOST_LEVELS:
        raise SwirlError(
            f"The covariate '{column}' has {len(others) + 1} categories, and the limit is "
            f"{MOST_LEVELS}. Merge some, or write it as numbers."
        )
    for level in others:
        dummy = (text == level).to_numpy(dtype=float)
        share = float(np.average(dummy, weights=weights))
        yield Covariate(f"{column}[{level}]", column, share, 1.0, level, baseline), dummy - share
