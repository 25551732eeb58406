"""What goes in paper.docx: the method, the results, and their tables and figures."""

from collections.abc import Iterator

from ...lists.results import Results
from ..formats import Grid
from ..page import Page
from ..references import cited_in
from ..word import Exhibit, Manuscript
from . import comparison_tables, finding_figures, prose, tables
from .wording import adjusted

PICTURES = {
    "findings": ("The Primary Outcomes", finding_figures.findings_caption),
    "covariates": ("Scores and Covariates", finding_figures.covariates_caption),
}


def manuscript(page: Page) -> Manuscript:
    results = page.shown
    method, found = prose.methods(results), prose.results_paragraph(results)
    pictures = [
        Exhibit(title, page.images[name]["png"], caption(results))
        for name, (title, caption) in PICTURES.items()
        if name in page.images
    ]
    shown = [table for table in _tables(results) if table.body]
    return Manuscript(method, found, cited_in(method + found, results.fit), shown, pictures)


def _tables(results: Results) -> Iterator[Exhibit[Grid]]:
    opening = "Simulated data. " if results.lists.log.simulated else ""
    by = " by Group" if len(results.groups) > 1 else ""
    if results.design.levels or results.design.categories:
        by += (" and" if by else " by") + (" Task" if results.design.categories else " Visit")
    note = "Means over lists, with standard deviations in parentheses; n counts lists."
    yield Exhibit(f"Classic Scores{by}", tables.main_scores(results), opening + note)
    note = "Posterior means, with 95% credible intervals in brackets"
    note = f"{'Point estimates' if results.fit.is_point else note}{adjusted(results)}."
    yield Exhibit(f"The Median Participant{by}", tables.primary_estimates(results), opening + note)
    note = comparison_tables.primary_note(results)
    yield Exhibit("Primary Comparisons", comparison_tables.primary(results), opening + note)
    yield Exhibit("Priors", tables.priors(results), "A single number fixes its parameter.")
