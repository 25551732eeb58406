"""MAP: scales from their Laplace-approximate marginal posterior, then the mode given them.

The joint mode is no use where a scale is learned: it collapses to 0, or blows up if non-centred.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymc.logprob.transforms import IntervalTransform
from scipy import linalg, optimize
from threadpoolctl import threadpool_limits

from ..data import SwirlError
from ..data.progress import stage
from ..models.transforms import ScaleTransform
from .backend import Run, Stopwatch
from .density import FlatModel, Floats

# The Hessian is dense: this many parameters take 0.5 GB and some minutes.
MOST_INTEGRATED = 8000
STEP = 1e-5
RESTARTS = 5


def fit_map(specification: Any, data: Any, seed: int, progress: bool) -> Run:
    watch = Stopwatch()
    with stage("Compiling the model (about a minute the first time)", progress):
        model = specification.build(data)
        flat = FlatModel(model)
        scales, bounded = (
            [rv for rv in model.free_RVs if isinstance(model.rvs_to_transforms[rv], kind)]
            for kind in (ScaleTransform, IntervalTransform)
        )
        is_scale, integrated = flat.mask(scales), ~flat.mask(scales + bounded)
        if scales and integrated.sum() > MOST_INTEGRATED:
            raise SwirlError(
                f"MAP learns scales for up to {MOST_INTEGRATED:,} parameters, and this model has "
                f"{integrated.sum():,}. Use nuts or advi, or fix the priors "
                f"{', '.join(rv.name for rv in scales)} at numbers."
            )
        # A bounded parameter's mode is on its own scale, as in the paper, so it has no Jacobian.
        # The other Jacobians depend only on the scales, and the marginal needs them.
        rest = [rv for rv in model.basic_RVs + model.potentials if rv not in bounded]
        logp = model.logp(rest) + (model.logp(bounded, jacobian=False) if bounded else 0)
        density = flat.with_gradient(logp)
        density(flat.start)
    compile_seconds = watch.lap()

    with stage("Finding the mode", progress) as update:
        point, converged = _conditional_mode(density, flat.start, ~is_scale)
        if scales:
            point, converged = _marginal_mode(density, point, is_scale, integrated, update)
        posterior = flat.to_draws(point[None])
    return Run(posterior.assign_attrs(converged=int(converged)), compile_seconds, watch.lap())


def _conditional_mode(
    density: Callable[[Floats], tuple[Any, Floats]], start: Floats, free: NDArray[np.bool_]
) -> tuple[Floats, bool]:
    point = start.copy()

    def loss(values: Floats) -> tuple[float, Floats]:
        point[free] = values
        logp, gradient = density(point)
        return -float(logp), -gradient[free]

    options: Any = {"ftol": 1e-15, "gtol": 1e-7, "maxiter": 5000, "maxcor": 20}
    best = start[free]
    # L-BFGS makes many tiny BLAS calls, which threads only slow down.
    with threadpool_limits(1):
        # It also gives up when a trial step overflows, and a fresh start then goes on.
        for _ in range(RESTARTS):
            found = optimize.minimize(loss, best, jac=True, method="L-BFGS-B", options=options)
            best, converged = found.x, bool(np.abs(loss(found.x)[1]).max() < 1e-2)
            if converged:
                break
    point[free] = best
    return point, converged


def _marginal_mode(
    density: Callable[[Floats], tuple[Any, Floats]],
    start: Floats,
    is_scale: NDArray[np.bool_],
    integrated: NDArray[np.bool_],
    update: Callable[[str], None],
) -> tuple[Floats, bool]:
    """Maximise p(scales | data) ≈ p(mode, scales, data) / √det(Hessian), as NUTS sees scales."""
    point, tries = start.copy(), 0

    def loss(scales: Floats) -> float:
        nonlocal point, tries
        tries += 1
        if tries % 20 == 0:
            update(f"{tries} values of the scales tried")
        point[is_scale] = scales
        point, _ = _conditional_mode(density, point, ~is_scale)
        return -float(density(point)[0]) + _log_determinant(density, point, integrated) / 2

    options: Any = {"initial_tr_radius": 0.5, "final_tr_radius": 0.005}
    found = optimize.minimize(loss, start[is_scale], method="COBYQA", options=options)
    point[is_scale] = found.x
    point, converged = _conditional_mode(density, point, ~is_scale)
    return point, converged and bool(found.success and np.isfinite(found.fun))


def _log_determinant(
    density: Callable[[Floats], tuple[Any, Floats]], point: Floats, over: NDArray[np.bool_]
) -> float:
    """Of the negative Hessian, by differences of the gradient."""
    indices = np.flatnonzero(over)
    base = density(point)[1][indices]
    hessian = np.empty((len(indices), len(indices)))
    moved = point.copy()
    for row, index in enumerate(indices):
        moved[index] += STEP
        hessian[row] = (base - density(moved)[1][indices]) / STEP
        moved[index] = point[index]
    try:
        factor = linalg.cholesky(hessian.T, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        return np.inf
    return float(2 * np.log(factor.diagonal()).sum())
