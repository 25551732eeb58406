"""A study's names as its report shows them. The files keep the names that the data have."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from ...data import Lists, SwirlError
from ...data.labels import LONGEST_LABEL, key
from ...models.regression.design import TASK, Design


def unused_labels(given: Mapping[str, str], lists: Lists) -> list[str]:
    return [name for name in given if name not in {*_known_keys(lists)}]


def _known_keys(lists: Lists) -> Iterator[str]:
    table = lists.table
    columns = {**lists.variables, **table[["group", "category"]]}
    columns[TASK] = pd.concat([table["category"], pd.Series(["letters"])])
    columns |= {lists.log.columns.get(role, role): table[role] for role in ("group", "category")}
    for column, values in columns.items():
        yield key(column)
        yield from (key(name, value) for name in (column, "") for value in values.unique())


@dataclass(frozen=True)
class Labelling:
    """`given` are the user's labels, which come before those of the lists' own files."""

    given: Mapping[str, str]
    lists: Lists
    design: Design
    within: str

    @cached_property
    def labels(self) -> dict[str, str]:
        own = {key(name): x for name, x in self.lists.log.labels.items() if len(x) <= LONGEST_LABEL}
        return own | dict(self.given)

    def column(self, name: str) -> str:
        return self.labels.get(key(name), name)

    def value(self, column: str, value: str) -> str:
        names = column, self.lists.log.columns.get(column, column), ""
        return next((self.given[x] for n in names if (x := key(n, value)) in self.given), value)

    def group(self, name: str) -> str:
        """Or several that share a slope."""
        names = [name] if name in self.design.groups else name.split(" + ")
        return " + ".join(self.value("group", one) for one in names)

    def category(self, name: str) -> str:
        """Or a task."""
        return self.given.get(key(TASK, name)) or self.value("category", name)

    def level(self, name: str) -> str:
        return self.category(name) if self.design.compares_tasks else self.value(self.within, name)

    @cached_property
    def shown_design(self) -> Design:
        design, covariates, slopes = self.design, [], []
        for one in design.covariates:
            column = self.column(one.column)
            level, baseline = (x and self.value(one.column, x) for x in (one.level, one.baseline))
            label = f"{column}[{level}]" if level else column
            covariates.append(
                replace(one, label=label, column=column, level=level, baseline=baseline)
            )
        levels = tuple(map(self.level, design.levels))
        for slope in design.slopes:
            names = [covariates[k].label for k in slope.factors]
            if slope.level is not None:
                names.append(f"{self.column(self.within)}[{levels[slope.level]}]")
            slopes.append(replace(slope, label=":".join(names)))
        groups = tuple(map(self.group, design.groups))
        categories = tuple(map(self.category, design.categories))
        for kind in (groups, levels, categories, [one.label for one in covariates]):
            if twice := [name for name in kind if kind.count(name) > 1]:
                raise SwirlError(f"Two things have the label '{twice[0]}'. Mend --labels.")
        own: dict[str, Any] = {"groups": groups, "levels": levels, "categories": categories}
        return replace(design, covariates=tuple(covariates), slopes=tuple(slopes), **own)

    def slope(self, label: str) -> str:
        pairs = zip(self.design.slopes, self.shown_design.slopes, strict=True)
        return next((new.label for old, new in pairs if old.label == label), label)

    def step(self, text: str) -> str:
        """'post − pre'."""
        return " − ".join(map(self.level, text.split(" − ")))

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        ways: dict[str, Callable[[str], str]] = {"group": self.group, "category": self.category}
        ways |= {"level": self.level, "covariate": self.slope}
        if "kind" in table and "within" in table:
            rows = [self._of_effect(row) for row in table.to_dict("records")]
            table = pd.DataFrame(rows, table.index, table.columns)
        else:
            ways |= dict.fromkeys("ab", self.group)
        present = (name for name in ways if name in table)
        return table.assign(**{x: table[x].map(ways[x], na_action="ignore") for x in present})

    def _of_effect(self, row: dict[Any, Any]) -> dict[Any, Any]:
        values = partial(self.value, row["within"])
        is_level = any(c.level and c.column == row["within"] for c in self.design.covariates)
        ways: tuple[Callable[[str], str], ...] = {
            "change": (self.level, self.level, self.group),
            "change_contrast": (self.group, self.group, self.step),
            "slope": (values, values, self.column) if is_level else (str, str, self.column),
            "correlation": (str, str, self.column),
            "slope_contrast": (self.group, self.group, self.slope),
            "interaction": (self.slope,) * 3,
            "slope_change": (self.slope, self.step, self.slope),
        }.get(row["kind"], (self.group, self.group, str))
        return row | {x: way(row[x]) for x, way in zip(("a", "b", "within"), ways, strict=True)}
