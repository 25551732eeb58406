"""Several categories, each fitted apart, for a report that shows them side by side."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ...data import Lists, SwirlError
from ...inference import fit
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.binding import for_categories


@dataclass(frozen=True)
class CategoryFits:
    fits: dict[str, ListFit]


def folders_of(categories: Collection[str]) -> dict[str, str]:
    """A safe and distinct folder name for each category's own report."""
    safe = {name: re.sub(r"[^\w]+", "-", name).strip("-")[:40] for name in categories}
    return {name: f"{k}-{text}" for k, (name, text) in enumerate(safe.items(), 1)}


def by_category(lists: Lists) -> dict[str, Lists]:
    if (lists.table["category"] == "").any():
        nameless = lists.table["list"][lists.table["category"] == ""].iloc[0]
        raise SwirlError(f"{lists.log.source}: list {nameless} has no category. Fill it in.")
    return {name: lists.select(category=name) for name in lists.categories}


def fit_categories(model: Swirl, lists: Lists, *arguments: Any, **settings: Any) -> CategoryFits:
    """`fit` on each category alone. `report` and `write_results` take the result."""
    parts, models = by_category(lists).items(), for_categories(model, lists)
    return CategoryFits(
        {name: fit(models[name], own, *arguments, **settings) for name, own in parts}
    )
