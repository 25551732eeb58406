"""ADVI (Kucukelbir et al., 2017), run until it settles, and then checked.

The mean field takes the same steps as `pm.ADVI` with Adam, but compiles nothing for the study.
Unless a mean field is asked for, its first round is only the start for `correlations.py`.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from ..data.arrays import Floats
from ..data.progress import Listener, stage
from .approximation import Approximation
from .ascent import LogDensity
from .built_model import BuiltModel
from .correlations import correlated
from .diagnostics import MOST_PARETO_K, smoothed_weights
from .forecast import Cost, forecast
from .method import Run, Stopwatch

DEFAULTS = {"draws": 2000, "max_steps": 60_000, "mean_field": False}
# A step is one gradient of the model.
ROUND_STEPS = 2000
FIRST_RATE, FIRST_SD = 0.05, 0.1
# Adam's decay rates, for its running means of the gradient and of the gradient's square.
ADAM_BETA1, ADAM_BETA2 = 0.9, 0.999
# Settled: between two rounds no mean moves by this many SDs, and no SD by this share.
TOLERANCE = 0.2


def fit_advi(
    built: BuiltModel,
    seed: int,
    progress: Listener,
    *,
    draws: int,
    max_steps: int,
    mean_field: bool,
) -> Run:
    watch, density, flat = Stopwatch(), built.function("advi", progress), built.density
    seconds = forecast([Cost.of(built, "advi", {})], 1, "--method map is quicker.", progress)
    compile_seconds = watch.lap()

    rng = np.random.default_rng(seed)
    lengths = [min(ROUND_STEPS, max_steps - done) for done in range(0, max_steps, ROUND_STEPS)]
    with (
        stage("Fitting by ADVI", progress, seconds) as update,
        np.errstate(all="ignore"),
        threadpool_limits(1),
    ):
        rounds = _mean_field(density, flat.start, lengths, rng)
        found, is_settled = next(rounds), False
        if not mean_field:
            rounds = correlated(flat, found, lengths[1:], rng)
        for done, after in enumerate(rounds, 2):
            moved = np.abs(after.mean - found.mean) / after.whole_sd
            grown = np.abs(np.log(after.whole_sd / found.whole_sd))
            is_settled = (after.block == found.block).all() and np.max([moved, grown]) < TOLERANCE
            found = after
            if is_settled:
                break
            update(f"{sum(lengths[:done]):,} steps")

        noise = found.noise(draws, rng)
        vectors = found.at(noise)
        log_ratios = np.array([density(row)[0] for row in vectors]) - found.log_density(noise)
        weights, pareto_k = smoothed_weights(log_ratios)
        if pareto_k <= MOST_PARETO_K and not mean_field:
            # Reliable weights remove most of what error is left. This is systematic resampling.
            marks = (np.arange(len(weights)) + 0.5) / len(weights)
            vectors = vectors[np.searchsorted(np.cumsum(weights), marks)]
        posterior = built.draws(vectors[None])
    checks = {
        # Where the density overflows no step is taken, which would look like convergence.
        "converged": int(is_settled and np.isfinite(log_ratios).mean() > 0.5),
        "pareto_k": pareto_k,
    }
    return Run(posterior.assign_attrs(checks), compile_seconds, watch.lap())


def _mean_field(
    density: LogDensity, start: Floats, lengths: list[int], rng: np.random.Generator
) -> Iterator[Approximation]:
    """Yields the average over each round of steps, which is far steadier than the last step."""
    # The means, and the SDs before a softplus.
    state = np.array([start, np.full(len(start), np.log(np.expm1(FIRST_SD)))])
    slope, square = np.zeros((2, *state.shape))
    for done, steps in enumerate(lengths):
        rate, total = FIRST_RATE / (1 + done), np.zeros(state.shape)
        for step in done * ROUND_STEPS + np.arange(1, steps + 1):
            noise, width = rng.standard_normal(len(start)), np.logaddexp(0, state[1])
            along = density(state[0] + width * noise)[1:]
            gradient = np.array([along, (along * noise + 1 / width) * expit(state[1])])
            if np.isfinite(along).all():
                slope += (1 - ADAM_BETA1) * (gradient - slope)
                square += (1 - ADAM_BETA2) * (gradient**2 - square)
                unbiased = (1 - ADAM_BETA2**step) ** 0.5 / (1 - ADAM_BETA1**step)
                state += rate * unbiased * slope / (np.sqrt(square) + 1e-8)
            total += state
        mean, sd = total[0] / steps, np.logaddexp(0, total[1] / steps)
        yield Approximation.gaussian(np.zeros(len(sd), bool), mean, np.empty((len(sd), 0)), sd)
