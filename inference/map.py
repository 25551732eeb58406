"""MAP: shared parameters at the mode of their marginal posterior, then the rest given them.

The joint mode is no use where a scale is learned: it collapses to 0, or blows up if non-centred.
Where people have parameters of their own, it misplaces their groups' too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, optimize
from threadpoolctl import threadpool_limits

from ..data.arrays import Floats
from ..data.progress import Listener, Update, stage
from ..models.backend.density import Density
from .ascent import MANY_PARAMETERS, LogDensity, curvature, find_mode, widths_at
from .built_model import BuiltModel
from .forecast import Cost, forecast
from .marginal import Marginal
from .method import Run, Stopwatch

# Up to this many parameters the Hessian is computed whole. Past it, its determinant is estimated.
MOST_EXACT = 400
# Lanczos stops at so many steps, or when the mean log eigenvalue has moved by less than this.
LANCZOS_STEPS, LANCZOS_TOLERANCE = 10, 2e-5


def fit_map(built: BuiltModel, seed: int, progress: Listener) -> Run:
    watch, density, flat = Stopwatch(), built.function("map", progress), built.density
    cheaper = "A network is quicker with --network-items, and any model with fewer words."
    seconds = forecast([Cost.of(built, "map", {})], 1, cheaper, progress)
    compile_seconds = watch.lap()

    # L-BFGS makes many tiny BLAS calls, which threads only slow down.
    with stage("Finding the mode", progress, seconds) as update, threadpool_limits(1):
        point, converged = _mode_of_shared(flat, density, update)
        free = flat.mask(flat.local) if flat.personal else ~flat.mask(flat.scales)
        steps = [free]
        if flat.has_many_of_items and (scaling := free & flat.mask(flat.scaling_items)).any():
            # At a joint mode, people's strengths would trade with the network that they scale.
            steps, point[scaling] = [free & ~scaling, scaling], flat.start[scaling]
        for moving in steps:
            widths = widths_at(density, point, moving & flat.mask(flat.small))
            point, found = find_mode(density, moving, widths, point, 1e-7)
            converged = converged and found
        posterior = built.draws(point[None, None])
    checks = {"converged": int(converged)}
    # Recorded so that a report can tell this method from that of older saved fits.
    if flat.personal:
        checks["people_integrated_out"] = 1
    return Run(posterior.assign_attrs(checks), compile_seconds, watch.lap())


def _mode_of_shared(flat: Density, density: LogDensity, update: Update) -> tuple[Floats, bool]:
    """A point at which the scales, and with people every shared parameter, have been found."""
    point, found_scales, held = flat.start, True, None
    if flat.scales and (flat.has_many_of_items or not flat.personal):
        point, found_scales = _mode_of_scales(flat, density, update)
        # Items were fitted to these people, who would seem to differ in whatever scales them.
        learned = [rv for rv in flat.of_people if rv not in flat.scaling_items]
        held = flat.mask(flat.scales + flat.of_items) & ~flat.mask(learned)
    if not flat.personal:
        return point, found_scales
    state, found_rest = Marginal(flat, density, held).mode(point, update)
    return state[: len(point)], found_scales and found_rest


def _mode_of_scales(flat: Density, density: LogDensity, update: Update) -> tuple[Floats, bool]:
    """Maximise p(scales | data) ≈ p(mode, scales, data) / √det(Hessian), as NUTS sees scales.

    People stay where they start. At a mode, each one's strength would trade against the network.
    """
    is_small, is_free = flat.mask(flat.small), ~flat.mask(flat.scales + flat.of_people)
    is_scale = flat.mask(flat.scales) & ~flat.mask(flat.of_people)
    integrated = is_free & ~flat.mask(flat.bounded)
    if integrated.sum() > MOST_EXACT:
        # The rest are nearly independent, so that a few probes measure their determinant well.
        integrated &= ~is_small
    point, tries, size = flat.start.copy(), 0, int(integrated.sum())
    widths, is_exact = widths_at(density, point, is_small & is_free), size <= MOST_EXACT

    def loss(scales: Floats) -> float:
        nonlocal point, tries
        tries += 1
        update(f"{tries} values of the scales tried")
        point[is_scale] = scales
        tolerance = 1e-5 if is_exact else 3e-3 if len(point) < MANY_PARAMETERS else 9e-3
        point, _ = find_mode(density, is_free, widths, point, tolerance)
        times = curvature(density, point, integrated)
        determinant = _log_determinant if is_exact else _estimated_log_determinant
        return determinant(lambda x: times(x)[integrated], size) / 2 - float(density(point)[0])

    radius = 0.005 if is_exact else 0.03 if len(point) < MANY_PARAMETERS else 0.1
    options: Any = {"initial_tr_radius": 0.5, "final_tr_radius": radius}
    found = optimize.minimize(loss, point[is_scale], method="COBYQA", options=options)
    point[is_scale] = found.x
    return point, bool(found.success and np.isfinite(found.fun))


def _log_determinant(product: Callable[[Floats], Floats], size: int) -> float:
    """The log determinant of a matrix that is known only by its product with any vector."""
    try:
        factor = linalg.cholesky(np.reshape([product(row) for row in np.eye(size)], (size, size)))
    except (linalg.LinAlgError, ValueError):
        return np.inf
    return float(2 * np.log(factor.diagonal()).sum())


def _estimated_log_determinant(product: Callable[[Floats], Floats], size: int) -> float:
    """By stochastic Lanczos quadrature. The probes are fixed, so it is smooth in the matrix."""
    total, probes = 0.0, 4 if size < MANY_PARAMETERS else 2
    for signs in np.random.default_rng(0).choice([-1.0, 1.0], (probes, size)):
        vector, previous, off_diagonal = signs / np.sqrt(size), np.zeros(size), [0.0]
        diagonal: list[float] = []
        estimate, before = np.inf, 0.0
        while len(diagonal) < LANCZOS_STEPS and not abs(estimate - before) < LANCZOS_TOLERANCE:
            residual = product(vector) - off_diagonal[-1] * previous
            diagonal.append(residual @ vector)
            residual -= diagonal[-1] * vector
            off_diagonal.append(float(np.linalg.norm(residual)))
            if not np.isfinite(off_diagonal[-1]):
                return np.inf
            values, vectors = linalg.eigh_tridiagonal(diagonal, off_diagonal[1:-1])
            if values.min() <= 0:
                return np.inf
            before, estimate = estimate, float(vectors[0] ** 2 @ np.log(values))
            if off_diagonal[-1] < 1e-6:
                break
            vector, previous = residual / off_diagonal[-1], vector
        total += size * estimate
    return total / probes
