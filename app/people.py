"""The commands that predict people: `compare`, `classify` and `score`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from .options import (
    Cleaning,
    Json,
    Language,
    Model,
    Predictors,
    Reading,
    Sampling,
    Scheduler,
    Selection,
    Workers,
    given,
    numbers,
    read,
    unnamed_cues,
    unnamed_similarity,
    where,
)
from .output import check_writable, command, finish, warn

Method = Literal["map", "advi", "nuts"]


def compare(
    lists: list[Path],
    /,
    *,
    models: str | None = None,
    out: Path | None = None,
    folds: int = 5,
    method: Method = "map",
    language: Language = "en",
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    selection: Selection | None = None,
    predictors: Predictors | None = None,
    sampling: Sampling | None = None,
    reading: Reading | None = None,
    cleaning: Cleaning | None = None,
) -> None:
    """Find which model best predicts new people's lists.

    Parameters
    ----------
    lists
        The fluency lists. For answers to questions, see 'choices compare'.
    models
        Some of independent, swirl, hierarchical, personal, runs, network and foraging, as A,B. Add
        +flexible to a name for flexible lengths. By default, all but foraging that the data allow.
    out
        A folder for report.html, results.json, tables/ and figures/.
    folds
        How many parts to divide the people into.
    method
        map is quick. nuts and advi also allow for the uncertainty of each fit, and give PSIS-LOO.
    """
    from ..analysis import compare as compare_models
    from ..analysis.lists.held_out import usual_models
    from ..data.text import split_names
    from ..models.lists.preparation import WORKABLE_ITEMS

    data = read(lists, selection, reading, cleaning)
    predictors = predictors or Predictors()
    if models is None and method == "nuts" and predictors.network_items is None:
        warn(f"Under NUTS, the network links only the {WORKABLE_ITEMS} commonest words.", "Note")
        predictors = replace(predictors, network_items=WORKABLE_ITEMS)
    names = usual_models(data) if models is None else split_names(models.lower())
    chosen = predictors.specifications(
        names, within=selection.within if selection else None, language=language
    )
    check_writable(out)
    settings: Any = given(sampling or Sampling()) | where(workers, scheduler)
    pinned = unnamed_similarity(data, any(model.has_pull for model in chosen.values()))
    pinned += unnamed_cues(data, chosen.values())
    result = compare_models(chosen, data, folds=folds, method=method, **settings)
    finish(replace(result, command=command(*pinned)), out, as_json, ["models"])


def classify(
    lists: list[Path],
    /,
    *,
    contrast: str | None = None,
    rule: Literal["likelihood-ratio", "hierarchical"] = "hierarchical",
    model: Model = "hierarchical",
    out: Path | None = None,
    folds: int = 10,
    method: Method = "nuts",
    language: Language = "en",
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    selection: Selection | None = None,
    predictors: Predictors | None = None,
    sampling: Sampling | None = None,
    reading: Reading | None = None,
    cleaning: Cleaning | None = None,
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
    out
        A folder for report.html, results.json, tables/ and figures/.
    folds
        How many parts the hierarchical rule divides the people into.
    method
        How the hierarchical rule's model is fitted.
    """
    from ..analysis import classify as classify_people

    data = read(lists, selection, reading, cleaning)
    within = selection.within if selection else None
    specification = (predictors or Predictors()).specification(
        model, within=within, by_group=True, language=language
    )
    check_writable(out)
    settings: Any = given(sampling or Sampling()) | where(workers, scheduler) | {"method": method}
    pinned = unnamed_similarity(data, specification.has_pull)
    pinned += unnamed_cues(data, [specification])
    result = classify_people(
        data, contrast, rule=rule, model=specification, folds=folds, **settings
    )
    finish(replace(result, command=command(*pinned)), out, as_json, ["rules"])


def score(
    saved: Path,
    lists: list[Path],
    /,
    *,
    reference: str | None = None,
    base_rate: str = "",
    out: Path | None = None,
    seed: Annotated[int | None, Parameter(show_default=False)] = None,
    as_json: Json = False,
    selection: Selection | None = None,
    reading: Reading | None = None,
    cleaning: Cleaning | None = None,
) -> None:
    """Place new people against a fitted sample, without refitting. Not a diagnosis.

    Parameters
    ----------
    saved
        A fit.nc of a hierarchical model.
    lists
        The new people's lists, with any covariates that the fit has. Clean them as the fitted ones.
    reference
        The group among which percentiles are taken (as in the fit's report).
    base_rate
        The groups' probabilities beforehand, as SZ=0.01. Those not named share the rest equally.
    out
        A folder for report.html, results.json, tables/ and figures/.
    seed
        For the few integrals that are sampled (the fit's own).
    """
    from ..analysis import score_people
    from ..inference import load

    fitted = load(saved)
    selection = selection or Selection()
    within = selection.within or getattr(fitted.model, "within", None)
    data = read(lists, replace(selection, within=within), reading, cleaning, allow_empty=True)
    if out is not None and out.resolve() == saved.resolve().parent:
        from ..data import SwirlError

        raise SwirlError(f"{out} holds the fit and its report. Give --out another folder.")
    check_writable(out)
    result = score_people(
        fitted if seed is None else replace(fitted, seed=abs(seed)),
        data,
        reference=reference or fitted.analysis.get("questions", {}).get("reference"),
        base_rates=numbers(base_rate, "--base-rate", "SZ=0.01"),
    )
    finish(replace(result, command=command()), out, as_json, ["people", "groups"])
