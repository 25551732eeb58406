"""Simulated studies with known parameters, for the demo, tests and benchmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_expit, logit, softmax

from ...data import Lists, read_lists
from . import lengths as list_lengths
from .pull import Relations
from .urns import Urns


@dataclass(frozen=True)
class SimulatedGroup:
    """The median person's λ and α, and their change on the log and logit scales at each visit."""

    people: int
    lam: float
    alpha: float
    change_lambda: float = 0.0
    change_alpha: float = 0.0
    kappa: float | None = None
    eta: float = 0.0
    dispersion: float | None = None


def simulate_study(
    groups: Mapping[str, SimulatedGroup],
    beta: ArrayLike,
    *,
    seed: int,
    items: Sequence[str] | None = None,
    visits: Sequence[str] = ("1",),
    tau_lambda: float = 0.15,
    tau_alpha: float = 0.7,
    slope_lambda: float = 0.0,
    slope_alpha: float = 0.0,
    similarity: NDArray[np.float64] | None = None,
    network: NDArray[np.float64] | None = None,
    lag_weights: Sequence[float] = (1.0, 0.3),
) -> tuple[Lists, pd.DataFrame]:
    """Lists from the hierarchical model, and the true λ and α behind each.

    `beta` holds the log sizes, with a row for each group if they differ. Everyone has an `age`,
    drawn from Normal(60, 10), and the slopes are for one year of it. `similarity` and `network` are
    items × items. A `kappa` or a `dispersion` must be given for every group, or for none.
    """
    rng = np.random.default_rng(seed)
    urns = np.array(
        np.broadcast_to(beta, (len(groups), np.shape(beta)[-1])), dtype=float, order="C"
    )
    words = np.array(items or [f"item{number}" for number in range(urns.shape[1])])
    rows: list[tuple[object, ...]] = []
    for urn, (name, group) in enumerate(groups.items()):
        for _ in range(group.people):
            subject, age = f"S{len(rows) // len(visits) + 1:03}", round(rng.normal(60, 10))
            log_lambda = np.log(group.lam) + slope_lambda * (age - 60) + rng.normal(0, tau_lambda)
            logit_alpha = logit(group.alpha) + slope_alpha * (age - 60) + rng.normal(0, tau_alpha)
            for step, visit in enumerate(visits):
                lam = np.exp(log_lambda + step * group.change_lambda)
                gamma = log_expit(logit_alpha + step * group.change_alpha)
                rows.append((subject, name, age, visit, urn, lam, np.exp(gamma)))
    truth = pd.DataFrame(
        rows, columns=["subject", "group", "age", "visit", "urn", "lambda", "alpha"]
    )
    gammas, urn_index = np.log(truth["alpha"].to_numpy()), np.array(truth.pop("urn"))
    kappa, eta, dispersion = (
        None
        if None in (values := [getattr(g, name) for g in groups.values()])
        else np.array(values, float)
        for name in ("kappa", "eta", "dispersion")
    )
    spread = None if dispersion is None else dispersion[urn_index]
    lengths = list_lengths.draw(rng, truth["lambda"].to_numpy(), spread)
    source = Urns(softmax(urns, axis=1), kappa)
    if eta is not None and (similarity is not None or network is not None):
        pairs = np.array(
            np.transpose(np.triu_indices(len(words) * (network is not None), 1)), order="C"
        )
        edges = np.empty(0) if network is None else network[pairs[:, 0], pairs[:, 1]]
        relations = Relations(
            np.empty((0, len(words))) if similarity is None else similarity, pairs
        )
        source = Urns(
            source.shares, None, relations, (eta, np.ones(len(eta)), np.array(lag_weights), edges)
        )
    drawn = source.draw(rng, lengths, gammas, urn_index, pd.factorize(truth["subject"])[0])

    about = truth[["subject", "group", "age", *(["visit"] if len(visits) > 1 else [])]]
    said = pd.Series([list(words[row[row >= 0]]) for row in drawn])
    return read_lists(about.assign(simulated="yes", item=said).explode("item")), truth
