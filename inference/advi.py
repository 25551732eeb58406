"""Mean-field ADVI by PyMC, run until it settles, then checked against the posterior."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor
import xarray as xr

from ..data.progress import stage
from .backend import Run, Stopwatch
from .density import FlatModel
from .diagnostics import smoothed_weights

DEFAULTS = {"draws": 2000, "max_steps": 60_000}
ROUND_STEPS = 2000
FIRST_RATE = 0.05
# Settled: between two rounds no mean moves by this many SDs, and no SD by this share.
TOLERANCE = 0.2


def fit_advi(
    specification: Any, data: Any, seed: int, progress: bool, *, draws: int, max_steps: int
) -> Run:
    watch = Stopwatch()
    with stage("Compiling the model (about a minute the first time)", progress):
        model = specification.build(data)
        flat = FlatModel(model)
        narrow = {name: np.full(np.size(x), 0.1) for name, x in model.initial_point().items()}
        advi = pm.ADVI(model=model, random_seed=seed, start_sigma=narrow)
        rate = pytensor.shared(np.float64(FIRST_RATE))
        # Without `score`, PyMC 6.5 never advances the noise, and the fit diverges.
        step = advi.objective.step_function(obj_optimizer=pm.adam(learning_rate=rate), score=True)
        log_density = flat.log_density()
        step()
        log_density(flat.start)
    compile_seconds = watch.lap()

    group = advi.approx.groups[0]
    shared = [group.shared_params[name] for name in ("mu", "rho")]
    mean, sd = np.full((2, group.ddim), np.nan)
    with stage("Fitting by ADVI", progress) as update:
        for done in range(0, max_steps, ROUND_STEPS):
            rate.set_value(FIRST_RATE / (1 + done / ROUND_STEPS))
            steps, total = min(ROUND_STEPS, max_steps - done), np.zeros((2, group.ddim))
            # The average over a round is far steadier than the last noisy step.
            for _ in range(steps):
                step()
                total += [parameter.get_value(borrow=True) for parameter in shared]
            before = mean, sd
            mean, sd = total[0] / steps, np.logaddexp(0, total[1] / steps)
            moved = np.max([np.abs(mean - before[0]) / sd, np.abs(np.log(sd / before[1]))])
            if moved < TOLERANCE:
                break
            update(f"{done + steps:,} steps")

        mean, sd = (
            flat.flatten({name: vector[place[1]] for name, place in group.ordering.items()})
            for vector in (mean, sd)
        )
        noise = np.random.default_rng(seed).standard_normal((draws, len(mean)))
        vectors = mean + sd * noise
        log_ratios = np.array([log_density(row) for row in vectors]) + (noise**2).sum(axis=1) / 2
        posterior: xr.Dataset = flat.to_draws(vectors)
    checks = {"converged": int(moved < TOLERANCE), "pareto_k": smoothed_weights(log_ratios)[1]}
    return Run(posterior.assign_attrs(checks), compile_seconds, watch.lap())
