"""Fitting models to folds in parallel. Each worker compiles each model once."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ..models.folds import Fold
from ..models.specification import Specification
from .fitting import checked_settings, run_program
from .program import Program
from .result import Fit
from .runner import run_jobs

# This process's latest program, by its study and model.
_LATEST: dict[tuple[str, int], Program] = {}


def fit_folds[T](
    models: Sequence[tuple[Specification, Any]],
    folds: Sequence[Fold],
    evaluate: Callable[[Fit, Fold], T],
    method: str,
    settings: Mapping[str, Any],
    *,
    seed: int,
    workers: int | None = None,
    progress: bool = True,
) -> list[list[T]]:
    """For each model with its prepared data, and each fold: `evaluate(fit, fold)`.

    Evaluating happens in the worker, so that draws never travel.
    """
    for model, data in models:
        checked_settings(Program(model, data), method, seed, settings)
    study = uuid.uuid4().hex
    jobs = [((study, m), *models[m], fold) for m in range(len(models)) for fold in folds]
    work = partial(_fit_fold, evaluate, method, {**settings, "cores": 1}, seed)
    try:
        done = run_jobs(
            work, jobs, f"Fitting {len(jobs)} folds", workers=workers, progress=progress
        )
    finally:
        _LATEST.clear()
    return [done[start : start + len(folds)] for start in range(0, len(done), len(folds))]


def _fit_fold[T](
    evaluate: Callable[[Fit, Fold], T],
    method: str,
    settings: Mapping[str, Any],
    seed: int,
    job: tuple[tuple[str, int], Specification, Any, Fold],
) -> T:
    key, model, data, fold = job
    if key in _LATEST:
        _LATEST[key].swap(data, fold)
    else:
        _LATEST.clear()
        _LATEST[key] = Program(model, data, fold)
    return evaluate(run_program(_LATEST[key], method, seed, False, settings), fold)
