"""The commands that predict people: `compare` and `classify`."""

from pathlib import Path
from typing import Literal

from .. import analysis
from .options import (
    Flag,
    Json,
    Language,
    Model,
    ModelOptions,
    ReportFolder,
    Scheduler,
    Workers,
    given,
    parallel_settings,
)
from .output import Overwrite, destination, finish

Method = Literal["map", "laplace", "advi", "nuts"]


def compare(
    lists: list[Path],
    /,
    *,
    models: str | None = None,
    out: ReportFolder = None,
    folds: int = 5,
    method: Method = "map",
    open_vocabulary: Flag = False,
    language: Language = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    options: ModelOptions | None = None,
) -> None:
    """Find which model best predicts new people's lists.

    Parameters
    ----------
    lists
        The fluency lists. For answers to questions, see 'choices compare'.
    models
        Some of independent, swirl, hierarchical, personal, runs, network and foraging, as A,B. Add
        +flexible to a name for flexible lengths, or +prior to give only that model --prior-from. To
        compare cues, add them to foraging, as foraging+meaning,foraging+meaning+sound. By default,
        all but foraging that the data allow.
    folds
        How many parts to divide the people into.
    method
        map is quick. The others also allow for the uncertainty of each fit, and give PSIS-LOO.
    open_vocabulary
        Train each fold without the words that only its held-out people said.
    """
    from ..analysis.lists.held_out import usual_models
    from ..data.text import split_names

    options = options or ModelOptions()
    data = options.read(lists, language)
    names = usual_models(data) if models is None else split_names(models.lower())
    chosen = options.predictors.specifications(names, data, within=options.selection.within)
    output = destination(out, "compare", overwrite)
    settings = given(options.sampling) | parallel_settings(workers, scheduler)
    result = analysis.compare(
        chosen, data, folds=folds, method=method, open_vocabulary=open_vocabulary, **settings
    )
    finish(result, output, as_json, ["models"])


def classify(
    lists: list[Path],
    /,
    *,
    contrast: str | None = None,
    rule: Literal["likelihood-ratio", "hierarchical"] = "hierarchical",
    model: Model = "hierarchical",
    out: ReportFolder = None,
    folds: int = 10,
    method: Method = "nuts",
    language: Language = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    options: ModelOptions | None = None,
) -> None:
    """Measure how well lists tell two groups apart. Not a diagnosis.

    Parameters
    ----------
    lists
        The fluency lists. Each category is treated apart.
    contrast
        The two groups, as CONTROL,PATIENT. Not needed where there are only two.
    rule
        The paper's likelihood-ratio rule takes seconds. hierarchical fits a model to each fold, and
        shows the paper's rule beside it.
    model
        The hierarchical rule's model.
    folds
        How many parts the hierarchical rule divides the people into.
    method
        How the hierarchical rule's model is fitted.
    """
    options = options or ModelOptions()
    data = options.read(lists, language)
    specification = options.specification(model, data)
    output = destination(out, "classify", overwrite)
    settings = given(options.sampling) | parallel_settings(workers, scheduler)
    result = analysis.classify(
        data, contrast, rule=rule, model=specification, folds=folds, method=method, **settings
    )
    finish(result, output, as_json, ["rules"])
