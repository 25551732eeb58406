"""Laplace's approximation: a Gaussian with the curvature at the peak of the marginal posterior.

The curvature allows for how people's and items' own parameters follow the shared ones, which is
the linear response of Giordano, Broderick and Jordan (2018).
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from threadpoolctl import threadpool_limits

from ..data import SwirlError
from ..data.arrays import Floats
from ..data.progress import Listener, Update, stage
from .approximation import Approximation
from .ascent import curvature
from .built_model import BuiltModel
from .forecast import Cost, forecast
from .marginal import Marginal
from .method import Run, Stopwatch

DEFAULTS = {"draws": 2000}
SOLVING_TOLERANCE, SOLVING_STEPS = 1e-3, 200
# A direction with less curvature than this, in units of each coordinate's own, is flat.
LEAST_CURVATURE = 1e-6


def fit_laplace(built: BuiltModel, seed: int, progress: Listener, *, draws: int) -> Run:
    watch = Stopwatch()
    marginal = Marginal(built.density, built.function("laplace", progress))
    seconds = forecast([Cost.of(built, "laplace", {})], 1, "--method map is quicker.", progress)
    compile_seconds = watch.lap()
    with stage("Fitting by Laplace’s method", progress, seconds) as update, threadpool_limits(1):
        state, converged = marginal.mode(built.density.start, update)
        gaussian = _gaussian_at_mode(marginal, state, update)
        vectors = gaussian.at(gaussian.noise(draws, np.random.default_rng(seed)))
        posterior = built.draws(vectors[None])
    return Run(posterior.assign_attrs(converged=int(converged)), compile_seconds, watch.lap())


def _gaussian_at_mode(marginal: Marginal, state: Floats, update: Update) -> Approximation:
    flat, size = marginal.flat, marginal.size
    block, widths = flat.mask(flat.small) | ~marginal.is_local, marginal.widths(state[:size])
    rest = np.concatenate([~block, np.ones(len(state) - size, bool)])
    hessian = curvature(marginal, state, np.ones(len(state), bool))

    def hessian_product(direction: Floats) -> Floats:
        length = np.linalg.norm(direction) or 1.0
        return np.asarray(hessian(direction * widths / length) * widths * length)

    def among_rest(part: Floats) -> Floats:
        direction = np.zeros(len(state))
        direction[rest] = part
        return np.asarray(hessian_product(direction)[rest])

    # A path is a unit step in one coordinate of the block, with the rest moved to their mode given
    # it. The curvature along the paths is the block's marginal precision (a Schur complement).
    paths, precision = np.zeros((block.sum(), len(state))), np.zeros((block.sum(),) * 2)
    operator = LinearOperator((rest.sum(),) * 2, among_rest, dtype=float)
    for k, (path, index) in enumerate(zip(paths, np.flatnonzero(block), strict=True)):
        update(f"the curvature in {k + 1} of {len(paths)} parameters")
        path[index] = 1
        coupling = hessian_product(path)[rest]
        path[rest] = cg(operator, -coupling, rtol=SOLVING_TOLERANCE, maxiter=SOLVING_STEPS)[0]
        precision[k, : k + 1] = paths[: k + 1] @ hessian_product(path)
    values, vectors = np.linalg.eigh(np.nan_to_num(precision, posinf=0, neginf=0), "L")
    if not (values > LEAST_CURVATURE).all():
        raise SwirlError(
            "The posterior has no clear peak, so Laplace’s method gives no intervals. Replace any "
            "flat prior, or use --method nuts."
        )
    loadings = (paths * widths)[:, :size].T @ (vectors / np.sqrt(values)) @ vectors.T
    return Approximation.gaussian(block, state[:size], loadings, marginal.sds(state) * ~block)
