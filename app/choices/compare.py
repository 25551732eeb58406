"""`choices compare`: which form of the response model predicts best."""

from ... import analysis
from ..options import Json, ReportFolder, Scheduler, Workers, given, parallel_settings
from ..output import Overwrite, destination, finish
from .options import AnswerFiles, AnswerOptions, Dimension, Method


def compare(
    answers: AnswerFiles,
    /,
    *,
    models: str | None = None,
    out: ReportFolder = None,
    folds: int = 5,
    method: Method = "map",
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    dimension: Dimension | None = None,
    options: AnswerOptions | None = None,
) -> None:
    """Find which form of the response model best predicts held-out answers.

    Parameters
    ----------
    models
        Each is identity, vectors or attributes, with more joined by +, as in
        identity,identity+worst-scale+lapses. The other terms are annotators, worst-scale,
        position-bias, lapses and groups. By default, the plain forms that the data allow.
        Every model gets the columns of --attributes.
    folds
        How many parts to divide the annotators into, or the sets if there are too few.
    method
        map is quick. The others also give PSIS-LOO.
    """
    options = options or AnswerOptions()
    data = options.read(answers, **given(dimension))
    output = destination(out, "compare", overwrite)
    settings = given(options.sampling) | parallel_settings(workers, scheduler)
    result = analysis.compare(models, data, folds=folds, method=method, **settings)
    finish(result, output, as_json, ["models"])
