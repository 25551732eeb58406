"""Expectation propagation as a method of `fit`.

Given the scales, θ is close to Gaussian. The scales themselves are not, and fixing them at a point
would narrow every interval. So propagation runs at many values of them, and the posterior is the
mixture of those Gaussians, weighted by their evidence.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, special, stats
from threadpoolctl import threadpool_limits

from ...data import SwirlError
from ...data.arrays import Floats
from ...data.progress import Listener, stage
from ...models import Prior
from ..built_model import BuiltModel
from ..method import Run, Stopwatch
from .closed_form import SCALES, LinearForm
from .moments import Reply, cubature
from .sites import Propagated, Propagation, Sites, revise

DEFAULTS = {"draws": 2000}
# How many values of the scales are tried, by how many scales are learned.
POINTS = (1, 32, 32, 64, 128)
# The effective share of those points, below which they are laid out again.
LEAST_SHARE = 0.25
MOST_LAYOUTS = 3
# The points follow a Student's t, whose tails cover a skewed posterior.
DEGREES = 8
# For the curvature of their posterior, in prior SDs.
STEP = 0.25
# Beyond these limits a scale changes no prediction, and the arithmetic would overflow.
SMALLEST, LARGEST, LARGEST_FOCUS = 1e-6, 1e3, 30.0
FAMILIES: dict[str, Callable[..., Any]] = {
    "HalfNormal": lambda sigma: stats.norm(scale=sigma),
    "HalfStudentT": lambda nu, sigma: stats.t(nu, scale=sigma),
    "HalfCauchy": lambda beta: stats.cauchy(scale=beta),
    "Exponential": lambda lam: stats.expon(scale=1 / lam),
    "Gamma": lambda alpha, beta: stats.gamma(alpha, scale=1 / beta),
    "LogNormal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
}


def fit_ep(built: BuiltModel, seed: int, progress: Listener, *, draws: int) -> Run:
    watch, rng = Stopwatch(), np.random.default_rng(seed)
    with stage("Compiling the updates", progress):
        form = LinearForm.of(built, "ep", rng)
        label = Reply.of(1, [], [True])
        revise(np.zeros(1), np.eye(1), np.zeros(1), np.zeros((1, 1)), 0, 1, label, cubature(1))
    compile_seconds = watch.lap()

    with stage("Matching moments, answer by answer", progress) as update, threadpool_limits(1):
        scales = _Scales(Propagation(form), update)
        try:
            centre, root = scales.laplace()
            for _ in range(MOST_LAYOUTS):
                z, weights, vectors, origin, settled = scales.mixture(centre, root, draws, rng)
                if is_covered := 1 / (weights @ weights) >= LEAST_SHARE * len(weights):
                    break
                centre = weights @ z
                spread = (z - centre).T * weights @ (z - centre)
                root = np.linalg.cholesky(spread + root @ root.T / 4)
        except np.linalg.LinAlgError as error:
            raise SwirlError(
                "ep lost its precision, as it does under very wide priors. Narrow the priors, or "
                "use --method nuts."
            ) from error
    posterior = form.to_draws(vectors, scales.at(z[origin]))
    return Run(
        posterior.assign_attrs(converged=int(settled and is_covered)), compile_seconds, watch.lap()
    )


class _Scales:
    """The learned scales as normal scores z of their priors, so that z's prior is N(0, I)."""

    def __init__(self, propagation: Propagation, update: Callable[[str], None]) -> None:
        self.propagation, self.update = propagation, update
        self.priors = {n: prior for n, prior in propagation.form.priors.items() if n in SCALES}
        self.learned = {
            name: FAMILIES[prior.family](*prior.parameters)
            for name, prior in self.priors.items()
            if isinstance(prior, Prior)
        }
        self.sites: Sites | None = None

    def at(self, z: Floats) -> dict[str, Any]:
        """Every scale, for one z or for a row of them each."""
        scales = dict(self.priors)
        for (name, family), score in zip(self.learned.items(), z.T, strict=True):
            # From the nearer tail, since answers can move a scale far outside a narrow prior.
            tail = special.ndtr(-np.minimum(np.abs(score), 35))
            if scales[name].family.startswith("Half"):
                value = np.where(score > 0, family.isf(tail / 2), family.ppf(0.5 + tail / 2))
            else:
                value = np.where(score > 0, family.isf(tail), family.ppf(tail))
            scales[name] = np.clip(value, SMALLEST, LARGEST_FOCUS if name == "focus" else LARGEST)
        return scales

    def loss(self, z: Floats) -> tuple[float, Floats]:
        """Minus the log posterior of z, and its gradient."""
        self.update("finding the scales")
        scales, form = self.at(z), self.propagation.form
        found = self.propagation.run(scales, self.sites)
        self.sites = found.sites
        by_sd, by_label = self.propagation.slopes(scales, found)
        gradient = z.copy()
        for k, step in enumerate(1e-4 * np.eye(len(z))):
            near = self.at(z + step)
            change = by_sd @ np.log(form.prior(near)[1] / form.prior(scales)[1])
            change += by_label * np.log(near.get("label_scale", 1) / scales.get("label_scale", 1))
            gradient[k] -= change / step[k]
        return float(z @ z) / 2 - found.log_evidence, gradient

    def laplace(self) -> tuple[Floats, Floats]:
        """Roughly, the mode of z and a root of its covariance. Weights correct what is left."""
        count = len(self.learned)
        if not count:
            return np.zeros(0), np.eye(0)
        options: Any = {"gtol": 0.1, "ftol": 1e-7, "maxfun": 40, "maxls": 6}
        found = optimize.minimize(
            self.loss, np.zeros(count), jac=True, method="L-BFGS-B", options=options
        )
        steps = STEP * np.eye(count)
        changes = np.array([self.loss(found.x + h)[1] - self.loss(found.x - h)[1] for h in steps])
        values, axes = np.linalg.eigh((changes + changes.T) / (4 * STEP))
        self.loss(found.x)
        # Where the answers say little, the prior's curvature of 1 is about the least to expect.
        return found.x, axes / np.sqrt(np.maximum(values, 0.5))

    def mixture(
        self, centre: Floats, root: Floats, draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats, np.ndarray, bool]:
        """The points z and their weights; draws of θ and the point of each; and whether passes
        settled at the points that carry nearly all the weight."""
        count = POINTS[len(centre)]
        even = stats.qmc.Sobol(len(centre), rng=rng).random(count) if len(centre) else np.eye(1, 0)
        steps = stats.t.ppf(np.clip(even, 1e-6, 1 - 1e-6), DEGREES)
        z = centre + steps @ root.T
        log_w = -(z**2).sum(axis=1) / 2 - stats.t.logpdf(steps, DEGREES).sum(axis=1)
        vectors = np.empty((draws, sum(self.propagation.form.widths.values())))
        origin, is_settled = np.zeros(draws, dtype=int), np.zeros(count, dtype=bool)
        scales = self.at(z)
        for k in range(count):
            self.update(f"value {k + 1} of {count} of the scales")
            own = scales | {name: scales[name][k] for name in self.learned}
            found = self.propagation.run(own, self.sites)
            log_w[k] += found.log_evidence
            is_settled[k] = found.converged
            # Each point takes over its share of the draws so far, so no covariance is kept.
            taken = rng.random(draws) < special.softmax(log_w[: k + 1])[k]
            vectors[taken], origin[taken] = _draw(found, int(taken.sum()), rng), k
        weights = special.softmax(log_w)
        return z, weights, vectors, origin, bool(weights @ is_settled > 0.99)


def _draw(found: Propagated, count: int, rng: np.random.Generator) -> Floats:
    root = np.linalg.cholesky(found.covariance)
    return np.asarray(found.mean + rng.standard_normal((count, len(root))) @ root.T)
