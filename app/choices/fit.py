"""`choices fit`: each item's utility, from recorded answers."""

from pathlib import Path

from ... import inference
from ..options import Json, Priors, ReferenceGroup, given
from ..output import Overwrite, command, destination, finish, say, status_of
from .options import (
    AnswerFiles,
    Answering,
    AnswerOptions,
    Centred,
    Dimension,
    ItemEffects,
    Method,
    response_model,
)


def fit(
    answers: AnswerFiles,
    /,
    *,
    out: Path | None = None,
    item_effects: ItemEffects = None,
    predict: str | None = None,
    reference: ReferenceGroup = None,
    reliability: float | None = None,
    prior: Priors = (),
    method: Method = "nuts",
    centred: Centred = True,
    overwrite: Overwrite = False,
    as_json: Json = False,
    dimension: Dimension | None = None,
    answering: Answering | None = None,
    options: AnswerOptions | None = None,
) -> int:
    """Estimate each item's utility from recorded answers.

    Parameters
    ----------
    out
        A folder for report.html, results.json, fit.nc, tables/ and figures/.
    predict
        Other words whose valence to predict: A,B, or a file with one to a row.
    reliability
        Say how many more answers this reliability would need, beside 0.8, 0.9 and 0.95.
    method
        nuts samples the posterior; advi, laplace, closed-form and ep (expectation propagation)
        approximate it; map gives one point.
    centred
        The closed form's bound for selections: centred, or as published.
    """
    from ...data.text import split_names
    from ...data.words import read_words

    is_file = predict is not None and (Path(predict).suffix and "," not in predict)
    words = read_words(str(predict)) if is_file else split_names(predict or ())
    options = options or AnswerOptions()
    data = options.read(answers, predict=words, **given(dimension))
    model, data = response_model(data, item_effects, prior, answering)

    from ...analysis.choices.results import check_questions

    check_questions(model, data, reference, reliability)
    output = destination(out, "choices fit", overwrite)
    result = inference.fit(model, data, method, centred=centred, **given(options.sampling))
    if not as_json:
        say(f"Layout: {data.log.layout}")
        say(f"Columns: {'; '.join(f'{role} = {name}' for role, name in data.log.columns.items())}")
        for note in data.log.notes:
            say(note)
    result.analysis["command"] = command()
    tables = ["utilities", "predictions", "differences"]
    finish(result, output, as_json, tables, reference=reference, reliability=reliability)
    return status_of(result)
