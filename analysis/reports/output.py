"""`report` and `write_results`, for whatever has a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from pathlib import Path
from typing import Any

from ...data import SwirlError
from ...data.files import FilePath
from ...data.labels import LabelSource
from ...data.progress import Listener
from ...inference import Fit
from ...models import ResponseModel
from ..choices.curves import Simulation
from ..choices.results import ChoiceResults
from ..comparison import Comparison
from ..lists.categories import CategoryFits
from ..lists.classification import Classification
from ..lists.results import Results, examine
from ..lists.shareable import SharedResults
from ..methods import MethodComparison
from ..networks.comparison import Networks
from ..norms.published import TableScoring
from ..norms.scoring import Scoring
from ..studies.power import Power
from ..studies.recovery import Recovery
from ..studies.validation import Validation
from ..volunteering.results import Volunteering
from . import comparison_page, methods_page
from .choices import curves_page, fit_page
from .lists import categories_page, classification_page
from .lists.page import page as _of_results
from .networks import networks_page
from .norms import scoring_page, table_page
from .page import Page
from .studies import power_page, recovery_page, validation_page
from .volunteering import volunteering_page


def report(
    fit: Any,
    path: FilePath,
    *,
    primary: Sequence[str] | str | None = None,
    labels: LabelSource | None = None,
    reference: str | None = None,
    baseline: str | None = None,
    rope: Mapping[str, float] | None = None,
    language: str | None = None,
    bayes_factors: bool | None = None,
    shareable: bool = False,
    reliability: float | None = None,
) -> Path:
    """Write one self-contained HTML report of a fit, or of another result that has one.

    For list models, `primary` names the outcomes that the study set out to test, and `labels` is a
    table or a dict of readable names. `reference` is the group that the others are compared with,
    and `baseline` the level that changes start from. `rope` gives half-widths of regions of
    practical equivalence, by parameter. `language` is wordfreq's code. `bayes_factors` adds them.
    Each defaults to what was saved with the fit. A `shareable` report names no person, file or rare
    word, and needs ten people in each group.

    The response model takes `reference`, and a `reliability` for which to count the answers needed.
    """
    asked: dict[str, Any] = {
        "reference": reference,
        "baseline": baseline,
        "rope": rope,
        "language": language,
        "reliability": reliability,
    }
    asked |= {"bayes_factors": bayes_factors, "primary": primary, "labels": labels}
    return page_of(fit, shareable, **asked).write(path)


def write_results(
    fit: Any, folder: FilePath, *, overwrite: bool = False, **questions: Any
) -> dict[str, Any]:
    """Write report.html, paper.docx, results.json, fit.nc, tables/ and figures/: all, or none.

    They replace earlier results of the same kind in that folder, and with `overwrite` those of any
    kind. Takes the keywords of `report`. Returns what results.json holds.
    """
    whole = page_of(fit, **questions)
    return whole.write_all(whole.output(folder, overwrite=overwrite))


def page_of(result: Any, shareable: bool = False, **questions: Any) -> Page:
    whole = page(result, **{name: value for name, value in questions.items() if value is not None})
    return _shareable(whole) if shareable else whole


def _shareable(whole: Page) -> Page:
    if isinstance(whole.results, categories_page.SideBySide):
        pages = {name: _shareable(own) for name, own in whole.results.pages.items()}
        plain = categories_page.page(pages, whole.results.reliability)
        return replace(plain, is_shareable=True)
    if not isinstance(whole.results, Results):
        raise SwirlError("Only the report of a list model's fit can be made --shareable.")
    return _of_results(SharedResults(whole.results))


@singledispatch
def page(result: Any, progress: Listener = True, **asked: Any) -> Page:
    raise SwirlError(f"There is no report for a {type(result).__name__}. Pass what fit returns.")


page.register(Simulation, curves_page.page)
page.register(Comparison, comparison_page.page)
page.register(MethodComparison, methods_page.page)
page.register(Classification, classification_page.page)
page.register(Networks, networks_page.page)
page.register(Scoring, scoring_page.page)
page.register(TableScoring, table_page.page)
page.register(Validation, validation_page.page)
page.register(Recovery, recovery_page.page)
page.register(Power, power_page.page)
page.register(Volunteering, volunteering_page.page)


@page.register
def _of_categories(result: CategoryFits, progress: Listener = True, **asked: Any) -> Page:
    pages = {name: _of_fit(fit, progress, **asked) for name, fit in result.fits.items()}
    return categories_page.page(pages)


@page.register(Fit)
def _of_fit(fit: Fit[Any, Any], progress: Listener = True, **asked: Any) -> Page:
    if isinstance(fit.model, ResponseModel):
        if unused := [name for name in asked if name not in ("reference", "reliability")]:
            raise SwirlError(f"The response model's report has no use for {', '.join(unused)}.")
        if questions := fit.analysis.get("questions", {}) | asked:
            fit = replace(fit, analysis=fit.analysis | {"questions": questions})
        return fit_page.page(ChoiceResults(fit, **questions))
    if "reliability" in asked:
        raise SwirlError("--reliability is for a fit of answers. A list model's has no use for it.")
    return _of_results(examine(fit, progress, **asked))
