"""A Gaussian belief about θ, updated by one answer at a time in O(d² × set size)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats
from scipy.linalg.blas import dgemm
from threadpoolctl import ThreadpoolController

from ...data import Answer, SwirlError
from ...data.arrays import Floats
from .moments import Reply, contrasts, cubature, match
from .updates import label_site, selection_site

# The covariance is dense, and every answer touches all of it.
MOST_FEATURES = 1500
PREDICTIVE_DRAWS = 128
MOST_RESIDUAL = 1e-5
# The published variational bounds, or the mean and covariance of the exact update.
Rule = Literal["bound", "moments"]
RULES = ("bound", "moments")


@dataclass(frozen=True)
class BeliefChange:
    """What an answer did. Σ fell by `directions @ shrinkage @ directions.T`.

    `bound` lies below the answer's log evidence, and `log_predictive` estimates that evidence.
    Matching moments gives no bound, so there `bound` is −∞.
    """

    bound: float
    log_predictive: float
    directions: Floats
    shrinkage: Floats


_THREADS = ThreadpoolController()


def on_one_thread[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """NumPy's and SciPy's thread pools fight over these small products, and slow them 30-fold."""

    @wraps(function)
    def limited(*arguments: P.args, **keywords: P.kwargs) -> R:
        with _THREADS.limit(limits=1, user_api="blas"):
            return function(*arguments, **keywords)

    return limited


@cache
def normal_points(count: int, dimensions: int) -> Floats:
    """Fixed, evenly spread standard normal draws: the same answers always give the same result."""
    return np.asarray(special.ndtri(stats.qmc.Sobol(dimensions, rng=0).random(count)))


class Gaussian:
    """N(mean, root · rootᵀ). Keeping the root keeps the covariance symmetric and positive.

    `update` is "bound", for the published updates, or "moments", to match the mean and covariance.
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        """`covariance` is a matrix, or the variances of independent elements."""
        self.mean, given = np.array(mean, dtype=float), np.asarray(covariance, dtype=float)
        root = np.linalg.cholesky(given) if given.ndim == 2 else np.diag(np.sqrt(given))
        self.root = np.asfortranarray(root)
        self.log_volume_lost = 0.0

    @property
    def covariance(self) -> Floats:
        return self.root @ self.root.T

    @property
    def uncertainty(self) -> float:
        """det(Σ)^(1/d), as a share of what it was at first."""
        return float(np.exp(-self.log_volume_lost / len(self.mean)))

    def label(
        self, x: ArrayLike, positive: bool, scale: float = 1.0, *, update: Rule = "bound"
    ) -> BeliefChange:
        """Observe a label, where P(positive) = logistic(W θᵀx) and W is `scale`."""
        return self.observe(scale * np.atleast_2d(x), (), [positive], update=update)

    def select(
        self,
        items: ArrayLike,
        chosen: int,
        scale: float = 1.0,
        *,
        centred: bool = True,
        update: Rule = "bound",
    ) -> BeliefChange:
        """Observe a pick among the rows of `items`. K is `scale`: negative for 'most negative'."""
        return self.observe(np.asarray(items), [(chosen, scale)], (), centred, update=update)

    def answer(
        self,
        answer: Answer,
        items: Floats,
        label_scale: float,
        *,
        leans: bool,
        centred: bool,
        update: Rule = "bound",
    ) -> BeliefChange:
        """Observe an answer, given a row for each item shown. If `leans`, θ ends with the lean."""
        picks, labels = answer.picks(), answer.labels()
        labelled = label_scale * items[[place for place, _ in labels]]
        if leans and labels:
            labelled[:, -1] = answer.lean
        options = np.pad(items, ((0, int(answer.has_neutral)), (0, 0))) if picks else items[:0]
        rows = np.vstack([options, labelled])
        return self.observe(rows, picks, [y for _, y in labels], centred, update=update)

    @on_one_thread
    def observe(
        self,
        items: Floats,
        picks: Sequence[tuple[int, float]],
        labels: Sequence[bool],
        centred: bool = True,
        *,
        update: Rule = "bound",
    ) -> BeliefChange:
        """Observe successive picks (row, K) among the first rows, then a label for each other."""
        if update not in RULES:
            raise SwirlError(f"update must be one of: {', '.join(RULES)}.")
        if update == "moments":
            return self._match(items, Reply.of(len(items), picks, labels))
        # The items' utilities are offset + loadings · z, for a few standard normal z.
        basis, upper = np.linalg.qr((items @ self.root).T)
        offset, loadings, rank = items @ self.mean, upper.T, len(upper)
        draws = offset + normal_points(PREDICTIVE_DRAWS, rank) @ upper
        mean, covariance, identity = np.zeros(rank), np.eye(rank), np.eye(rank)
        bound, log_p = 0.0, np.zeros(PREDICTIVE_DRAWS)

        def absorb(rows: Floats, score: Floats, precision: Floats) -> None:
            nonlocal mean, covariance
            mean = mean + covariance @ (score @ rows)
            covariance = np.linalg.solve(
                identity + covariance @ rows.T @ precision @ rows, covariance
            )

        left = list(range(len(items) - len(labels)))
        for pick, scale in picks:
            rows = scale * loadings[left]
            belief = scale * offset[left] + rows @ mean, rows @ covariance @ rows.T
            score, precision, own, residual = selection_site(*belief, left.index(pick), centred)
            if not residual < MOST_RESIDUAL:
                raise SwirlError("A closed-form update did not converge. Narrow the priors.")
            absorb(rows, score, precision)
            bound += own
            log_p += scale * draws[:, pick] - np.logaddexp.reduce(scale * draws[:, left], axis=1)
            left.remove(pick)
        for place, positive in enumerate(labels, len(items) - len(labels)):
            row = loadings[place]
            score, precision, own, _ = label_site(
                offset[place] + row @ mean, row @ covariance @ row, bool(positive)
            )
            absorb(row[None], np.array([score]), np.array([[precision]]))
            bound += own
            log_p += special.log_expit(draws[:, place] if positive else -draws[:, place])

        evidence = float(np.logaddexp.reduce(log_p) - np.log(PREDICTIVE_DRAWS))
        return BeliefChange(bound, evidence, *self._move(basis, mean, covariance))

    def _match(self, items: Floats, reply: Reply) -> BeliefChange:
        rows = contrasts(np.asarray(items, dtype=float), reply.options)
        if not len(rows):
            return BeliefChange(-np.inf, 0.0, self.root[:, :0], np.eye(0))
        basis, upper = np.linalg.qr((rows @ self.root).T)
        loadings, rank = np.ascontiguousarray(upper.T), len(upper)
        log_p, mean, gained = match(rows @ self.mean, loadings, reply, cubature(rank))
        covariance = np.linalg.inv(np.eye(rank) + gained)
        return BeliefChange(-np.inf, log_p, *self._move(basis, mean, covariance))

    def _move(self, basis: Floats, mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """Give the standard normal z along `basis` this mean and covariance."""
        identity = np.eye(len(mean))
        directions, factor = self.root @ basis, np.linalg.cholesky(covariance)
        self.mean += directions @ mean
        change = directions @ (factor - identity)
        self.root = dgemm(1.0, change, basis, beta=1.0, c=self.root, trans_b=1, overwrite_c=1)
        self.log_volume_lost -= 2 * float(np.log(factor.diagonal()).sum())
        return directions, identity - covariance
