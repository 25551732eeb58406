"""Mean-field ADVI by PyMC, run until it settles, then checked against the posterior."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor
import xarray as xr
from pytensor.graph import graph_replace
from pytensor.graph.traversal import ancestors
from pytensor.tensor.random.op import RandomVariable

from ..data.progress import stage
from .backend import Run, Stopwatch
from .density import FlatModel
from .diagnostics import smoothed_weights
from .program import Program

DEFAULTS = {"draws": 2000, "max_steps": 60_000}
ROUND_STEPS = 2000
FIRST_RATE = 0.05
# Settled: between two rounds no mean moves by this many SDs, and no SD by this share.
TOLERANCE = 0.2
# Draws × parameters. A larger model gets fewer draws.
MOST_VALUES = 20_000_000


def fit_advi(program: Program, seed: int, progress: bool, *, draws: int, max_steps: int) -> Run:
    watch = Stopwatch()
    with stage("Compiling the model (about a minute the first time)", progress):
        model, flat = program.model, program.compiled("flat", lambda: FlatModel(program.model))
        advi, rate, step, fresh = program.compiled("advi", lambda: _compile(model))
        log_density = program.compiled("log_density", flat.log_density)
        log_density(flat.start())
    compile_seconds = watch.lap()

    group = advi.approx.groups[0]
    shared = [group.shared_params[name] for name in ("mu", "rho")]
    for variable, value in fresh.items():
        variable.set_value(value)
    start = model.initial_point()
    shared[0].set_value(np.concatenate([np.ravel(start[name]) for name in group.ordering]))
    rng = np.random.default_rng(seed)
    draws = min(draws, max(100, MOST_VALUES // group.ddim))
    mean, sd = np.full((2, group.ddim), np.nan)
    with stage("Fitting by ADVI", progress) as update:
        for done in range(0, max_steps, ROUND_STEPS):
            rate.set_value(FIRST_RATE / (1 + done / ROUND_STEPS))
            steps, total = min(ROUND_STEPS, max_steps - done), np.zeros((2, group.ddim))
            # The average over a round is far steadier than the last noisy step.
            for _ in range(steps):
                step(rng.standard_normal((1, group.ddim)))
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
        noise = rng.standard_normal((draws, len(mean)))
        vectors = mean + sd * noise
        log_ratios = np.array([log_density(row) for row in vectors]) + (noise**2).sum(axis=1) / 2
        posterior: xr.Dataset = flat.to_draws(vectors)
    checks = {"converged": int(moved < TOLERANCE), "pareto_k": smoothed_weights(log_ratios)[1]}
    return Run(posterior.assign_attrs(checks), compile_seconds, watch.lap())


def _compile(model: Any) -> tuple[Any, Any, Any, dict[Any, Any]]:
    """The approximation, its learning rate, its step, and the optimiser's state before any step."""
    narrow = {name: np.full(np.size(x), 0.1) for name, x in model.initial_point().items()}
    advi = pm.ADVI(model=model, random_seed=0, start_sigma=narrow)
    rate = pytensor.shared(np.float64(FIRST_RATE))
    updates = advi.objective.updates(obj_optimizer=pm.adam(learning_rate=rate))
    # The noise becomes an input: Numba takes longer to receive a generator than to take a step.
    (drawn,) = {
        v.owner.out for v in ancestors(updates.values()) if isinstance(v.owner_op, RandomVariable)
    }
    noise = drawn.type()
    moved = zip(updates, graph_replace(list(updates.values()), {drawn: noise}), strict=True)
    step = pm.compile([noise], [], updates=dict(moved), trust_input=True)
    fresh = {v: v.get_value() for v in step.get_shared() if v not in model.data_vars}
    step(np.zeros((1, advi.approx.ndim)))
    return advi, rate, step, fresh
