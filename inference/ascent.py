"""Finding the mode of a log density, and its Hessian there by finite differences."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

from ..data.arrays import Floats
from ..models.backend.density import Mask

# Past this many parameters, as in a network, each evaluation is slow, so searches are coarser.
MANY_PARAMETERS = 10_000
STEP = 1e-5
RESTARTS = 5
# A trial step that ends this far below the start has overshot.
LARGEST_DROP = 1e4

# Returns the log density and then its gradient, as one vector.
type LogDensity = Callable[[Floats], Floats]


def widths_at(density: LogDensity, point: Floats, measured: Mask) -> Floats:
    """A scale for each coordinate, 1/√curvature, by which the optimiser is preconditioned.

    Only the `measured` ones need it, since the transforms scale those of people and items.
    """
    widths, slope = np.ones(len(point)), density(point)[1:]
    for index in np.flatnonzero(measured):
        moved = point.copy()
        moved[index] += STEP
        widths[index] = np.fmax((slope[index] - density(moved)[1 + index]) / STEP, 1) ** -0.5
    return np.clip(widths, 1e-3, 1)


def find_mode(
    density: LogDensity, free: Mask, widths: Floats, start: Floats, tolerance: float
) -> tuple[Floats, bool]:
    """The mode over the `free` coordinates, and whether it was reached."""
    point, widths, floor = start.copy(), widths[free], -np.inf

    def loss(values: Floats) -> tuple[float, Floats]:
        nonlocal floor
        point[free] = values * widths
        found = density(point)
        if floor == -np.inf:
            floor = found[0] - LARGEST_DROP
        elif not (found[0] > floor and np.isfinite(found).all()):
            # L-BFGS backs away from a finite loss, but gives up at one that has overflowed.
            return -floor, np.zeros_like(values)
        return -float(found[0]), -found[1:][free] * widths

    memory = 20 if len(point) < MANY_PARAMETERS else 6
    options: Any = {"ftol": 1e-15, "gtol": tolerance, "maxiter": 5000, "maxcor": memory}
    best = start[free] / widths
    # A line search may still fail, and a fresh start then goes on.
    for _ in range(RESTARTS):
        found: Any = optimize.minimize(loss, best, jac=True, method="L-BFGS-B", options=options)
        is_stationary = np.abs(found.jac).max() <= max(tolerance, 1e-2)
        best, converged = found.x, bool(is_stationary and found.fun < -floor)
        if converged:
            break
    point[free] = best * widths
    return point, converged


def curvature(density: LogDensity, point: Floats, chosen: Mask) -> Callable[[Floats], Floats]:
    """A function that multiplies the negative Hessian's `chosen` columns by a vector."""
    slope = density(point)[1:]

    def hessian_product(direction: Floats) -> Floats:
        moved = point.copy()
        moved[chosen] += STEP * direction
        return np.asarray(slope - density(moved)[1:]) / STEP

    return hessian_product
