"""Mean-field ADVI (Kucukelbir et al., 2017), run until it settles, and then checked.

The steps are those of `pm.ADVI` with Adam, which would compile a function for each study.
"""

import numpy as np
from scipy.special import expit

from ..data.progress import Listener, stage
from .backend import Run, Stopwatch
from .diagnostics import smoothed_weights
from .forecast import Cost, forecast
from .program import Program

DEFAULTS = {"draws": 2000, "max_steps": 60_000}
ROUND_STEPS = 2000
FIRST_RATE, FIRST_SD = 0.05, 0.1
# How much of its running means of the gradient and of its square Adam keeps at each step.
MEMORY, SQUARE_MEMORY = 0.9, 0.999
# Settled: between two rounds no mean moves by this many SDs, and no SD by this share.
TOLERANCE = 0.2
# Draws × parameters. A larger model gets fewer draws.
MOST_VALUES = 20_000_000


def fit_advi(program: Program, seed: int, progress: Listener, *, draws: int, max_steps: int) -> Run:
    watch, density = Stopwatch(), program.function("advi", progress)
    seconds = forecast([Cost.of(program, "advi", {})], 1, "--method map is quicker.", progress)
    compile_seconds = watch.lap()

    start, rng = program.density.start, np.random.default_rng(seed)
    # The means, and the SDs before a softplus.
    state = np.array([start, np.full(len(start), np.log(np.expm1(FIRST_SD)))])
    slope, square = np.zeros((2, *state.shape))
    mean, sd = np.full(state.shape, np.nan)
    with stage("Fitting by ADVI", progress, seconds) as update, np.errstate(all="ignore"):
        for done in range(0, max_steps, ROUND_STEPS):
            rate = FIRST_RATE / (1 + done / ROUND_STEPS)
            steps, total = min(ROUND_STEPS, max_steps - done), np.zeros(state.shape)
            for step in range(done + 1, done + steps + 1):
                noise, width = rng.standard_normal(len(start)), np.logaddexp(0, state[1])
                along = density(state[0] + width * noise)[1:]
                gradient = np.array([along, (along * noise + 1 / width) * expit(state[1])])
                if np.isfinite(along).all():
                    slope += (1 - MEMORY) * (gradient - slope)
                    square += (1 - SQUARE_MEMORY) * (gradient**2 - square)
                    unbiased = (1 - SQUARE_MEMORY**step) ** 0.5 / (1 - MEMORY**step)
                    state += rate * unbiased * slope / (np.sqrt(square) + 1e-8)
                total += state
            # The average over a round is far steadier than the last noisy step.
            before = mean, sd
            mean, sd = total[0] / steps, np.logaddexp(0, total[1] / steps)
            moved = np.max([np.abs(mean - before[0]) / sd, np.abs(np.log(sd / before[1]))])
            if moved < TOLERANCE:
                break
            update(f"{done + steps:,} steps")

        noise = rng.standard_normal((min(draws, max(100, MOST_VALUES // len(start))), len(start)))
        vectors = mean + sd * noise
        log_ratios = np.array([density(row)[0] for row in vectors]) + (noise**2).sum(axis=1) / 2
        posterior = program.draws(vectors[None])
    checks = {
        "converged": int(moved < TOLERANCE and slope.any()),
        "pareto_k": smoothed_weights(log_ratios)[1],
    }
    return Run(posterior.assign_attrs(checks), compile_seconds, watch.lap())
