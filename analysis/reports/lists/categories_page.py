"""Categories side by side, as in the paper's Figure 2."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ....data.files import records
from ....models import Parameter
from ...intervals import stacked
from ...lists.categories import folders_of
from ...lists.reliability import reliability
from ...lists.results import Results
from ..drawing import label, legend, panels
from ..formats import Finding, Grid, estimate, listing, rows_of, upper_first
from ..names import category_name, effect_name
from ..page import Page
from . import reliability as consistency
from .figures import CORPUS, largest_sizes
from .finding_figures import side_by_side
from .manuscript import manuscript

# Not α, which cannot be compared between categories, nor repeats at each one's own length.
SHOWN = ("lambda", "clustering", "speed", "repeats", "distinct_words")
# How each diagnostic of several fits is summed up.
WORST: dict[str, Any] = dict.fromkeys(["min_ess_bulk", "min_ess_tail", "min_bfmi"], min)
WORST |= {"max_rhat": max, "divergences": sum, "ok": all}
BY_CATEGORY = ("unadjusted", "score_contrasts", "score_slopes", "interactions", "comparisons")


@dataclass(frozen=True)
class SideBySide:
    pages: dict[str, Page]
    reliability: pd.DataFrame

    def labelled(self) -> "SideBySide":
        pages = {
            page.results.labelling.category(name): replace(page, results=page.shown)
            for name, page in self.pages.items()
        }
        return replace(self, pages=pages)

    @property
    def each(self) -> dict[str, Results]:
        return {category: page.results for category, page in self.pages.items()}

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(group for one in self.each.values() for group in one.groups))

    @property
    def measures(self) -> dict[str, Parameter]:
        return {name: p for one in self.each.values() for name, p in one.measures.items()}

    @property
    def has_effects(self) -> bool:
        return not self.stacked("effects").empty

    @property
    def are_letters(self) -> bool:
        return all((one.lists.table["letter"] != "").all() for one in self.each.values())

    @property
    def shared_warnings(self) -> list[str]:
        """Those about the whole file, which every category has."""
        first, *others = (one.lists.log.warnings for one in self.each.values())
        return [warning for warning in first if all(warning in own for own in others)]

    def stacked(self, name: str) -> pd.DataFrame:
        tables = (one[name].drop(columns="category", errors="ignore") for one in self.each.values())
        return stacked(dict(zip(self.pages, tables, strict=True)), "category")

    def tables(self) -> dict[str, pd.DataFrame]:
        names = "effects", "estimates", "group_mle", *BY_CATEGORY
        return {name: self.stacked(name) for name in names} | {"reliability": self.reliability}

    def to_json(self) -> dict[str, Any]:
        """As for one category, with a `category` in each row and the worst diagnostics."""
        each = {category: page.summary() for category, page in self.pages.items()}
        first, diagnostics = next(iter(each.values())), {}
        for key, worst in WORST.items():
            values = [x for one in each.values() if (x := one["diagnostics"][key]) is not None]
            diagnostics[key] = worst(values) if values else None
        shared = "model", "method", "seed", "simulated", "reference", "primary"
        found = {key: first[key] for key in shared} | {"diagnostics": diagnostics}
        for key in ("contrasts", "slopes", "effects", *BY_CATEGORY):
            found[key] = [x | {"category": name} for name, one in each.items() for x in one[key]]
        found["reliability"] = records(self.reliability)
        return found | {"estimates": records(self.stacked("estimates")), "categories": each}


def page(pages: dict[str, Page], known: pd.DataFrame | None = None) -> Page:
    """`known` is the reliability across the categories, if it has been computed."""
    fits = [one.results.fit for one in pages.values()]
    results = SideBySide(pages, reliability(fits) if known is None else known)
    shown = results.labelled()
    findings = [
        Finding(f"{upper_first(category_name(name))}: {finding.answer}", finding.detail)
        for name, one in shown.pages.items()
        for finding in one.findings
    ]
    figures = {"estimates": _estimates, "sizes": _sizes}
    grids: dict[str, Callable[[SideBySide], Grid]] = {
        "effects": _effects,
        "reliability": lambda own: consistency.grid(own.reliability, own.measures, True),
    }
    parts = {folder: pages[category] for category, folder in folders_of(pages).items()}
    across = list(consistency.findings(results.reliability, results.measures, True))
    links = dict(zip(shown.pages, parts, strict=True))
    context = {"links": links, "across": across, "method": consistency.method(True)}
    key = {term: meaning for one in pages.values() for term, meaning in one.key.items()}
    lengths = (
        f"{one.person.predictions.usual_length} for {category_name(name)}"
        for name, one in shown.each.items()
    )
    key["at equal length"] = (
        "Repeats at equal length are those expected in a list of the category’s median length in "
        f"words: {listing(lengths)}. They compare groups within a category. To compare categories, "
        "fit them with --joint."
    )
    titles = [upper_first(category_name(name)) for name in shown.pages]
    return Page(
        "categories.html",
        results,
        figures,
        grids,
        context,
        findings + across,
        parts=parts,
        key=key,
        labelled=shown,
        manuscripts=lambda _: dict(zip(titles, map(manuscript, pages.values()), strict=True)),
    )


def _estimates(results: SideBySide) -> Figure:
    table, groups, categories = results.stacked("estimates"), results.groups, list(results.pages)
    names = [name for name in SHOWN if name in set(table["parameter"])][:3]
    table = table.assign(place=table["category"]).query("level == ''")
    figure, axes = panels(len(names), 3)
    for ax, name in zip(axes, names, strict=True):
        side_by_side(ax, table[table["parameter"] == name], groups, categories)
        high = ax.get_ylim()[1]
        ax.set(title=results.measures[name].label, ylim=(-0.03 * high, 1.08 * high))
    legend(figure, groups)
    return figure


def _sizes(results: SideBySide) -> Figure:
    figure, axes = panels(len(results.pages), 2.6, min(len(results.pages), 3), margin=0.4)
    for ax, (category, one) in zip(axes, results.each.items(), strict=True):
        largest_sizes(ax, one, results.groups)
        ax.set_title(label(category_name(category)))
    has_corpus = any(one.corpus for one in results.each.values())
    legend(figure, results.groups, [("Corpus frequency", CORPUS)] if has_corpus else [])
    return figure


def _effects(results: SideBySide) -> Grid:
    has_effects = results.has_effects
    cells: dict[tuple[str, str], dict[str, str]] = {}
    table = results.stacked("comparisons" if has_effects else "estimates")
    for row in rows_of(table.query("is_primary") if has_effects else table):
        one, name = results.each[row["category"]], row["parameter"]
        if has_effects or name not in ("distinct_words", "alpha", "repeats_at_length"):
            text = estimate(row, one.outcomes[name].decimals, signed=has_effects)
            title = effect_name({**row, "category": ""}) if has_effects else "Whole sample"
            cells.setdefault((title, one.outcomes[name].label), {})[row["category"]] = text
    rows = [
        [title, measure, *(cells[title, measure].get(c, "–") for c in results.pages)]
        for title in dict.fromkeys(title for title, _ in cells)
        for measure in (measure for own, measure in cells if own == title)
    ]
    return Grid(["", "Measure", *map(category_name, results.pages)], rows, 2).grouped()
