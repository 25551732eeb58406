"""SWIRL's maximum likelihood estimate: the paper's convex problem (2)–(4), without PyMC."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from ..data import Lists, SwirlError
from ..data.arrays import Floats, Integers
from ..data.errors import some
from ..data.progress import Listener
from ..models import Swirl
from ..models.lists.binding import predictions
from ..models.lists.families.urn.kernel import log_likelihood_and_gradient
from ..models.lists.subclasses import Agrees
from ..models.regression.design import WHOLE_SAMPLE
from .built_model import BuiltModel
from .method import Run, Stopwatch

USE_MAP = "Use --method map or nuts, whose priors keep the estimates finite."


class NoMaximumError(SwirlError):
    """The likelihood rises without end, so there is no estimate."""


@dataclass(frozen=True)
class Estimate:
    """`sizes` sum to one, and `log_likelihood` leaves out the lengths."""

    lam: float
    alpha: float
    sizes: Floats
    log_likelihood: float
    converged: bool


def maximum_likelihood(lists: Lists, *, discount: bool = True, tolerance: float = 1e-9) -> Estimate:
    """One urn for all the lists. Items that nobody said get size 0."""
    counts = lists.item_counts
    lam, said = float(lists.lengths.mean()), counts > 0
    if not said.any():
        raise NoMaximumError("There is no MLE, for every list is empty.")
    if not discount:
        shares = counts / counts.sum()
        return Estimate(
            lam, 1.0, shares, float(special.xlogy(counts, shares).sum()), converged=True
        )

    padded = lists.padded()
    padded = np.where(padded >= 0, (np.cumsum(said) - 1)[padded], -1)
    has_repeats = bool(lists.is_repeat.any())
    if not has_repeats and len(leaders := _always_first(padded, int(said.sum()))):
        names = np.array(lists.items)[said][leaders]
        raise NoMaximumError(
            f"There is no finite MLE: nobody repeats a word, and every list starts with "
            f"{some(map(repr, names.tolist()))}, whose size would have to be infinite. {USE_MAP}"
        )
    free = (None, 0.0) if has_repeats else None
    beta, gamma, best, converged = _maximise(padded, counts[said], -2.0, free, tolerance)
    # With repeats, α can still run off to 0 while sizes fly apart. Then a smaller α fits as well.
    if has_repeats and gamma < -8:
        lower = _maximise(padded, counts[said], gamma - 5, (gamma - 5, gamma - 5), tolerance)[2]
        if lower > best - 1e-3:
            raise NoMaximumError(
                "There is no finite MLE: the lists are so few or so alike that their order can "
                f"be fitted ever more closely, as with a single list. {USE_MAP}"
            )
    sizes = np.zeros(len(counts))
    sizes[said] = special.softmax(beta)
    return Estimate(lam, float(np.exp(gamma)), sizes, best, converged)


def _maximise(
    padded: Integers,
    counts: Integers,
    gamma: float,
    bounds: tuple[float | None, float] | None,
    tolerance: float,
) -> tuple[Floats, float, float, bool]:
    """L-BFGS over β and γ. With no `bounds`, γ stays at −∞.

    The likelihood ignores a shift of β. Leaving that direction free, and not pinning the most
    frequent item as the paper does, gives the same sizes from a better conditioned problem.
    """
    scale = np.sqrt(counts)

    def loss(values: Floats) -> tuple[float, Floats]:
        log_p, d_beta, d_gamma = _kernel(
            padded, values[:-1] / scale, values[-1] if bounds else -np.inf
        )
        return -log_p, -np.append(d_beta / scale, d_gamma if bounds else 0.0)

    limits: Any = [(None, None)] * len(counts) + [bounds or (gamma, gamma)]
    options: Any = {"factr": 1e-16 / np.finfo(float).eps, "pgtol": tolerance, "m": 20}
    start = np.append(np.log(counts) * scale, gamma)
    # A report runs this hundreds of times, and `minimize` would convert the bounds twice more.
    found, least, about = optimize.fmin_l_bfgs_b(
        loss, start, bounds=limits, maxiter=5000, **options
    )
    converged = bool(np.abs(about["grad"][:-1]).max() < 1e-2)
    return found[:-1] / scale, found[-1] if bounds else -np.inf, -float(least), converged


def _kernel(padded: Integers, beta: Floats, gamma: float) -> tuple[float, Floats, float]:
    """The log-likelihood of lists from one urn, and its gradients in β and γ."""
    none, urn = np.zeros(len(padded)), np.zeros(len(padded), np.int64)
    urns = urn, np.empty((len(urn), 0, 2), np.int64), beta[None], np.zeros((1, len(beta)))
    found = log_likelihood_and_gradient(padded, *urns, none + gamma, none, none, none + 1)
    return found[0].sum(), found[1][0], found[3].sum()


def _always_first(padded: Integers, n_items: int) -> Integers:
    """Items that every list uses up before any other, which is when α = 0 has no maximum.

    Such a set must be a beginning of the longest list, so only those need checking.
    """
    longest = padded[(padded >= 0).sum(axis=1).argmax()]
    rank = np.full(n_items + 1, len(longest))
    rank[longest], rank[-1] = np.arange(len(longest)), -1
    deepest = np.maximum.accumulate(rank[padded].max(axis=0))
    closed = np.flatnonzero(deepest[:-1] == np.arange(len(longest) - 1))
    return np.asarray(longest[: closed[0] + 1 if len(closed) else 0])


def fit_mle(built: BuiltModel, seed: int, progress: Listener) -> Run:
    specification, data = built.specification, built.data
    if not (isinstance(specification, Swirl) and specification.is_pooled):
        raise SwirlError(
            "mle fits only the pooled models 'independent' and 'swirl', with no groups, people, "
            "covariates or other terms. Use --method map, advi or nuts; or --model swirl with "
            "--only-group, or with --group-column none to pool the groups."
        )
    predictions(specification, data, "find the MLE", Agrees.WHOLLY)
    if built.fold is not None:
        raise SwirlError("The MLE gives unsaid words no chance, so it cannot predict. Use map.")
    if specification.priors:
        raise SwirlError("mle uses no priors. Leave them out, or use --method map.")
    watch = Stopwatch()
    _kernel(np.zeros((1, 1), np.int64), np.zeros(1), 0.0)
    compile_seconds = watch.lap()
    with threadpool_limits(1):
        estimate = maximum_likelihood(data, discount=specification.discount)
    values = {"lambda": estimate.lam, "alpha": estimate.alpha}
    posterior = xr.Dataset(
        {name: ("group", [value]) for name, value in values.items()}
        | {f"list_{name}": ("list", [value] * len(data)) for name, value in values.items()},
        {"group": [WHOLE_SAMPLE], "item": list(data.items), "list": list(data.table["list"])},
        {"converged": int(estimate.converged)},
    )
    posterior["sizes"] = ("group", "item"), estimate.sizes[None]
    return Run(posterior.expand_dims(chain=[0], draw=[0]), compile_seconds, watch.lap())
