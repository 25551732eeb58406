"""Fitting models to folds in parallel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..data.errors import counted
from ..data.progress import Listener
from ..models.folds import Fold
from ..models.specification import Specification
from .built_model import BuiltModel
from .fitting import checked_settings, fit_built
from .forecast import Cost, forecast
from .result import Fit
from .runner import run_jobs

CHEAPER = "It is quicker with fewer --folds or models, and with --method map."


def fit_folds[T](
    models: Sequence[tuple[Specification, Any]],
    folds: Sequence[Fold],
    evaluate: Callable[[Fit[Any, Any], Fold], T],
    method: str,
    settings: Mapping[str, Any],
    *,
    seed: int,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Listener = True,
) -> list[list[T]]:
    """For each model with its prepared data, and each fold: `evaluate(fit, fold)`.

    Evaluating happens in the worker, so that draws never travel.
    """
    for model, data in models:
        model.check_method(data, method)
    settings = {**settings, "cores": 1}
    whole = checked_settings(method, seed, settings)
    costs = [Cost.of(BuiltModel(*one, folds[0]), method, whole) for one in models]
    seconds = None if scheduler else forecast(costs * len(folds), workers, CHEAPER, progress)
    # The slowest go first, so that no worker is left with one at the end.
    order = sorted(range(len(models)), key=lambda m: -costs[m].seconds)
    jobs = [BuiltModel(*models[m], fold) for m in order for fold in folds]
    partial_folds = sum(bool(fold.held_out.any()) for fold in folds)
    title = f"Fitting {counted(len(models), 'model')} to {counted(partial_folds, 'fold')}"
    title += " and to all the data" if partial_folds < len(folds) else ""
    work = partial(_fit_fold, evaluate, method, settings, seed)
    done = run_jobs(
        work, jobs, title, workers=workers, scheduler=scheduler, progress=progress, seconds=seconds
    )
    return [done[order.index(m) * len(folds) :][: len(folds)] for m in range(len(models))]


def _fit_fold[T](
    evaluate: Callable[[Fit[Any, Any], Fold], T],
    method: str,
    settings: Mapping[str, Any],
    seed: int,
    job: BuiltModel,
) -> T:
    assert job.fold is not None
    # Fit a copy, so that what is built for this fold is freed afterwards.
    return evaluate(
        fit_built(replace(job), method, seed, progress=False, settings=settings), job.fold
    )
