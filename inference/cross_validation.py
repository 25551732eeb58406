"""Fitting models to folds in parallel. Each worker compiles each model once."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from ..models.folds import Fold
from ..models.specification import Specification
from .fitting import checked_settings, run_program
from .program import forget_programs, kept_program
from .result import Fit
from .runner import run_jobs


def fit_folds[T](
    models: Sequence[tuple[Specification, Any]],
    folds: Sequence[Fold],
    evaluate: Callable[[Fit, Fold], T],
    method: str,
    settings: Mapping[str, Any],
    *,
    seed: int,
    **how: Any,
) -> list[list[T]]:
    """For each model with its prepared data, and each fold: `evaluate(fit, fold)`.

    Evaluating happens in the worker, so that draws never travel. `how` is for `run_jobs`.
    """
    for model, data in models:
        checked_settings(method, seed, settings)
        model.check_method(data, method)
    study = uuid.uuid4().hex
    jobs = [((study, m), *models[m], fold) for m in range(len(models)) for fold in folds]
    work = partial(_fit_fold, evaluate, method, {**settings, "cores": 1}, seed)
    try:
        done = run_jobs(work, jobs, f"Fitting {len(jobs)} folds", **how)
    finally:
        forget_programs()
    return [done[start : start + len(folds)] for start in range(0, len(done), len(folds))]


def _fit_fold[T](
    evaluate: Callable[[Fit, Fold], T],
    method: str,
    settings: Mapping[str, Any],
    seed: int,
    job: tuple[tuple[str, int], Specification, Any, Fold],
) -> T:
    return evaluate(run_program(kept_program(*job), method, seed, False, settings), job[-1])
