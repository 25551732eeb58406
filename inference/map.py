"""MAP: scales from their Laplace-approximate marginal posterior, then the mode given them.

The joint mode is no use where a scale is learned: it collapses to 0, or blows up if non-centred.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize
from threadpoolctl import threadpool_limits

from ..data.arrays import Floats
from ..data.progress import Listener, Update, stage
from .backend import Run, Stopwatch
from .forecast import Cost, forecast
from .program import Program

# Up to this many parameters the Hessian is computed whole. Past it, its determinant is estimated.
MOST_EXACT = 400
# A variable with no more elements than this belongs to the groups, not to people or items.
MOST_GLOBAL = 20
# Past this many, as in a network, each evaluation is dear, and the search is coarser.
MANY = 10_000
# Lanczos stops at so many steps, or when the mean log eigenvalue has moved by less than this.
LANCZOS_STEPS, LANCZOS_TOLERANCE = 10, 2e-5
STEP = 1e-5
RESTARTS = 5

type Mask = NDArray[np.bool_]
type Density = Callable[[Floats], tuple[Any, Floats]]


def fit_map(program: Program, seed: int, progress: Listener) -> Run:
    watch, function, flat = Stopwatch(), program.function("map", progress), program.density
    is_scale, integrated = flat.mask(flat.scales), ~flat.mask(flat.scales + flat.bounded)
    free = program.model.free_RVs
    is_global = flat.mask([rv for rv in free if flat.mask([rv]).sum() <= MOST_GLOBAL])
    if integrated.sum() > MOST_EXACT:
        # The rest are nearly independent, so that a few probes measure their determinant well.
        integrated &= ~is_global
    cheaper = "A network is quicker with --network-items, and any model with fewer words."
    seconds = forecast([Cost.of(program, "map", {})], 1, cheaper, progress)
    compile_seconds = watch.lap()

    def density(point: Floats) -> tuple[float, Floats]:
        found = function(point)
        return found[0], found[1:]

    # L-BFGS makes many tiny BLAS calls, which threads only slow down.
    with stage("Finding the mode", progress, seconds) as update, threadpool_limits(1):
        start, found_scales, measure = flat.start.copy(), True, is_global & ~is_scale
        if is_scale.any():
            mode = partial(_conditional_mode, density, ~is_scale, _widths(density, start, measure))
            start, found_scales = _marginal_mode(density, mode, start, is_scale, integrated, update)
        widths = _widths(density, start, measure)
        point, converged = _conditional_mode(density, ~is_scale, widths, start, 1e-7)
        posterior = program.draws(point[None, None])
    checks = {"converged": int(converged and found_scales)}
    return Run(posterior.assign_attrs(checks), compile_seconds, watch.lap())


def _widths(density: Density, point: Floats, measured: Mask) -> Floats:
    """The transforms give people and items unit curvature. These do so for the few others."""
    widths, slope = np.ones(len(point)), density(point)[1]
    for index in np.flatnonzero(measured):
        moved = point.copy()
        moved[index] += STEP
        widths[index] = np.fmax((slope[index] - density(moved)[1][index]) / STEP, 1) ** -0.5
    return np.clip(widths, 1e-3, 1)


def _conditional_mode(
    density: Density, free: Mask, widths: Floats, start: Floats, tolerance: float
) -> tuple[Floats, bool]:
    """The mode over the `free` coordinates, and whether it was reached."""
    point, widths = start.copy(), widths[free]

    def loss(values: Floats) -> tuple[float, Floats]:
        point[free] = values * widths
        logp, gradient = density(point)
        return -float(logp), -gradient[free] * widths

    memory = 20 if len(point) < MANY else 6
    options: Any = {"ftol": 1e-15, "gtol": tolerance, "maxiter": 5000, "maxcor": memory}
    best = start[free] / widths
    # L-BFGS gives up when a trial step overflows, and a fresh start then goes on.
    for _ in range(RESTARTS):
        found: Any = optimize.minimize(loss, best, jac=True, method="L-BFGS-B", options=options)
        best, converged = found.x, bool(np.abs(found.jac).max() < 1e-2)
        if converged:
            break
    point[free] = best * widths
    return point, converged


def _marginal_mode(
    density: Density,
    mode: Callable[[Floats, float], tuple[Floats, bool]],
    start: Floats,
    is_scale: Mask,
    integrated: Mask,
    update: Update,
) -> tuple[Floats, bool]:
    """Maximise p(scales | data) ≈ p(mode, scales, data) / √det(Hessian), as NUTS sees scales."""
    point, tries, size = start.copy(), 0, int(integrated.sum())
    is_exact = size <= MOST_EXACT

    def loss(scales: Floats) -> float:
        nonlocal point, tries
        tries += 1
        update(f"{tries} values of the scales tried")
        point[is_scale] = scales
        point, _ = mode(point, 1e-5 if is_exact else 3e-3 if len(point) < MANY else 9e-3)
        logp, base = density(point)
        base = base[integrated]

        def curvature(direction: Floats) -> Floats:
            moved = point.copy()
            moved[integrated] += STEP * direction
            return np.asarray(base - density(moved)[1][integrated]) / STEP

        determinant = _log_determinant if is_exact else _estimated_log_determinant
        return -float(logp) + determinant(curvature, size) / 2

    radius = 0.005 if is_exact else 0.03 if len(point) < MANY else 0.1
    options: Any = {"initial_tr_radius": 0.5, "final_tr_radius": radius}
    found = optimize.minimize(loss, start[is_scale], method="COBYQA", options=options)
    point[is_scale] = found.x
    return point, bool(found.success and np.isfinite(found.fun))


def _log_determinant(product: Callable[[Floats], Floats], size: int) -> float:
    """Of a matrix that is known by its product with any vector."""
    try:
        factor = linalg.cholesky(np.reshape([product(row) for row in np.eye(size)], (size, size)))
    except (linalg.LinAlgError, ValueError):
        return np.inf
    return float(2 * np.log(factor.diagonal()).sum())


def _estimated_log_determinant(product: Callable[[Floats], Floats], size: int) -> float:
    """By stochastic Lanczos quadrature. The probes are fixed, so it is smooth in the matrix."""
    total, probes = 0.0, 4 if size < MANY else 2
    for signs in np.random.default_rng(0).choice([-1.0, 1.0], (probes, size)):
        vector, previous, beside = signs / np.sqrt(size), 0 * signs, [0.0]
        diagonal: list[float] = []
        estimate, before = np.inf, 0.0
        while len(diagonal) < LANCZOS_STEPS and not abs(estimate - before) < LANCZOS_TOLERANCE:
            onward = product(vector) - beside[-1] * previous
            diagonal.append(onward @ vector)
            onward -= diagonal[-1] * vector
            beside.append(float(np.linalg.norm(onward)))
            if not np.isfinite(beside[-1]):
                return np.inf
            values, vectors = linalg.eigh_tridiagonal(diagonal, beside[1:-1])
            if values.min() <= 0:
                return np.inf
            before, estimate = estimate, float(vectors[0] ** 2 @ np.log(values))
            if beside[-1] < 1e-6:
                break
            vector, previous = onward / beside[-1], vector
        total += size * estimate
    return total / probes
