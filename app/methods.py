"""The commands that compare the fitting methods: `methods` and `choices methods`."""

from pathlib import Path

from .. import analysis
from .choices.options import AnswerFiles, Answering, AnswerOptions, ItemEffects, response_model
from .options import Json, Language, Model, ModelOptions, Priors, ReportFolder, given
from .output import Overwrite, destination, finish


def of_lists(
    lists: list[Path],
    /,
    *,
    model: Model = "swirl",
    methods: str | None = None,
    out: ReportFolder = None,
    language: Language = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    options: ModelOptions | None = None,
) -> None:
    """Fit one model by every method, and see how close the quick ones come to NUTS.

    Parameters
    ----------
    lists
        The fluency lists, in one file or several.
    model
        The model to fit. Only independent and swirl have an MLE, and only of one group.
    methods
        Some of mle, map, laplace, advi and mean-field, as A,B (default: all that apply).
    """
    from ..analysis.workflow import warn_of_left_out

    options = options or ModelOptions()
    data = options.read(lists, language)
    chosen = options.specification(model, data)
    warn_of_left_out(data := chosen.prepare(data))
    output = destination(out, "methods", overwrite)
    result = analysis.compare_methods(chosen, data, methods, **given(options.sampling))
    finish(result, output, as_json, ["methods"])


def of_answers(
    answers: AnswerFiles,
    /,
    *,
    methods: str | None = None,
    out: ReportFolder = None,
    item_effects: ItemEffects = None,
    prior: Priors = (),
    overwrite: Overwrite = False,
    as_json: Json = False,
    answering: Answering | None = None,
    options: AnswerOptions | None = None,
) -> None:
    """Fit the response model by every method, and see how close the quick ones come to NUTS.

    Parameters
    ----------
    methods
        Some of closed-form, ep, map, laplace, advi and mean-field, as A,B (default: all that
        apply).
    """
    options = options or AnswerOptions()
    model, data = response_model(options.read(answers), item_effects, prior, answering)
    output = destination(out, "methods", overwrite)
    result = analysis.compare_methods(model, data, methods, **given(options.sampling))
    finish(result, output, as_json, ["methods"])
