"""`analyze`: from lists to findings and a report, in one call."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..data import Lists, SwirlError, SwirlWarning
from ..data.errors import some
from ..data.files import FilePath, files_among
from ..data.labels import LabelSource
from ..data.lists import incomplete
from ..data.lists.visits import starting_from
from ..data.output_names import SHAREABLE
from ..data.outputs import Output
from ..data.progress import Listener, stage
from ..data.text import split_names
from ..inference import fit
from ..inference.result import ListFit
from ..models import Swirl
from ..models.lists.binding import for_categories
from ..models.lists.swirl import structure
from .lists.categories import CategoryFits, by_category, folders_of
from .lists.group_sizes import refuse_small
from .lists.questions import Questions
from .lists.shareable import WHAT
from .reports.formats import Finding
from .reports.output import page, page_of
from .reports.page import Page


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` returns. `report` and `write_results` take it, and compute nothing again."""

    page: Page

    @property
    def fits(self) -> list[ListFit]:
        """One for each category that was fitted apart."""
        return self.page.fits

    @property
    def fit(self) -> ListFit:
        if len(self.fits) > 1:
            raise SwirlError("These categories were fitted apart. Choose one of `fits`.")
        return self.fits[0]

    @property
    def findings(self) -> list[Finding]:
        return self.page.findings

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, by the names of their CSV files."""
        found: dict[str, pd.DataFrame] = self.page.results.tables()
        return found

    def to_json(self) -> dict[str, Any]:
        """What results.json holds."""
        return self.page.summary()

    def __repr__(self) -> str:
        opening = ["These data are simulated."] if self.fits[0].data.log.simulated else []
        opening += (
            [] if all(one.diagnostics.ok for one in self.fits) else ["A fit FAILED its checks."]
        )
        return "\n".join([*opening, *(f"{one.answer}\n  {one.detail}" for one in self.findings)])


@page.register
def _of_analysis(result: Analysis, progress: Listener = True, **asked: Any) -> Page:
    if asked:
        raise SwirlError(f"Give {', '.join(asked)} to analyze, or report its `fit`.")
    return result.page


def analyze(
    lists: Lists,
    model: Swirl | str = "hierarchical",
    *,
    out: FilePath | None = None,
    method: str = "nuts",
    seed: int = 1,
    primary: Sequence[str] | str = (),
    labels: LabelSource | None = None,
    reference: str | None = None,
    baseline: str | None = None,
    rope: Mapping[str, float] | None = None,
    language: str = "en",
    bayes_factors: bool = False,
    keep_columns: Sequence[str] | str = (),
    shareable: bool = False,
    overwrite: bool = False,
    progress: Listener = True,
    **settings: Any,
) -> Analysis:
    """Fit `model` with a λ and an α for each group, check the fit, and compare the groups.

    This is the command `analyze`. Several categories are fitted apart unless the model is joint.
    `out` and `overwrite` are as for `write_results`. `method` and `settings` are those of `fit`,
    and the questions from `primary` on are those of `report`. `keep_columns` is as for
    `Fit.save`. `progress` may be a function, which is given each `Progress` (its `stage`,
    `detail`, share `done` and `seconds_left`).
    """
    if not isinstance(lists, Lists):
        raise SwirlError("analyze takes what read_lists returns, and then the model.")
    model = Swirl.preset(model) if isinstance(model, str) else model
    model = replace(model, by_group=True) if len(lists.groups) > 1 else model
    if structure(model).family.needs_language and language != "en":
        model = replace(model, language=language)
    questions = Questions(reference, baseline, rope, language, bayes_factors)
    questions = questions.updated(lists, primary=primary, labels=labels)
    lists = replace(lists, inputs=(*lists.inputs, *files_among(labels)))
    if model.within and baseline:
        lists = starting_from(lists, model.within, baseline)
    is_apart = _is_apart(model, lists)
    studies = by_category(lists) if is_apart else {"": lists}
    models = for_categories(model, lists) if is_apart else {"": model}
    studies = {name: models[name].prepare(own) for name, own in studies.items()}
    for name, own in studies.items():
        models[name] = models[name].sized_for(own, method)
        models[name].check_method(own, method)
        questions.check(models[name], own, method)
        if shareable:
            refuse_small(models[name], own, WHAT)
    kept = [str(lists.variable(name).name) for name in split_names(keep_columns)]
    output = None if out is None else checked_output(lists, model, out, shareable, overwrite)

    fits = {}
    for name, own in studies.items():
        with stage(f"Category: {name}", progress if is_apart else False):
            warn_of_left_out(own)
        fits[name] = fit(models[name], own, method, seed=seed, progress=progress, **settings)
        fits[name].analysis.update({"keep_columns": kept} if kept else {})
        fits[name].analysis["questions"] = asdict(questions)
    result = Analysis(page(CategoryFits(fits) if is_apart else fits[""], progress))
    if output:
        with stage("Writing the report", progress):
            page_of(result, shareable).write_all(output)
    return result


def _is_apart(model: Swirl, lists: Lists) -> bool:
    """Whether there are several categories, and the model has no part for them."""
    return len(lists.categories) > 1 and not structure(model).predictor.categories


def checked_output(
    lists: Lists, model: Swirl, folder: FilePath, shareable: bool, overwrite: bool
) -> Output:
    parts = list(folders_of(lists.categories).values()) if _is_apart(model, lists) else []
    kind = SHAREABLE if shareable else "analyze"
    return Output(Path(folder), kind, "", lists.inputs, overwrite, parts).check()


def warn_of_left_out(lists: Lists) -> None:
    """But not of incomplete lists, which the reader's own warning names."""
    reasons = dict.fromkeys(person.reason for person in lists.log.left_out)
    for reason in (reason for reason in reasons if not reason.startswith(incomplete.REASON)):
        names = [person.subject for person in lists.log.left_out if person.reason == reason]
        warnings.warn(f"Left out {len(names)} with {reason}: {some(names)}.", SwirlWarning, 3)
