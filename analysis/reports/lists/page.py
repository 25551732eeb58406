"""The report of one fit of a list model."""

from ....inference.storage import stored_columns
from ...lists.results import Results
from ..page import Page
from . import clusters, comparison_tables, figures, finding_figures, prose, reliability, tables
from .findings import findings
from .key import key, other_terms
from .manuscript import PICTURES, manuscript


def page(results: Results) -> Page:
    fit, shown = results.fit, results.labelled()
    context = {"model": fit.model.for_design(results.design), "log": fit.data.log}
    context |= {"columns": stored_columns(fit), "other_terms": other_terms(shown)}
    context |= {"prose": prose, "clusters": clusters, "captions": finding_figures}
    context |= {"consistency": reliability, "primary_note": comparison_tables.primary_note(shown)}
    drawn = figures.SHAREABLE if results.is_shareable else figures.FIGURES
    return Page(
        "lists.html",
        results,
        {name: figures.FIGURES[name] for name in drawn},
        tables.TABLES,
        context,
        findings(shown),
        fit,
        is_shareable=results.is_shareable,
        key=key(shown),
        labelled=shown,
        manuscripts=lambda whole: {"": manuscript(whole)},
        printed=PICTURES,
    )
