"""Simulated studies with known parameters, for the demo, tests and benchmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_expit, logit

from ...data import Lists, read_lists
from .simulate import draw_lists


@dataclass(frozen=True)
class SimulatedGroup:
    """The median person's λ and α, and their change on the log and logit scales at each visit."""

    people: int
    lam: float
    alpha: float
    change_lambda: float = 0.0
    change_alpha: float = 0.0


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
) -> tuple[Lists, pd.DataFrame]:
    """Lists from the hierarchical model, and the true λ and α behind each.

    `beta` holds the log sizes, with a row for each group if they differ. Everyone has an `age`,
    drawn from Normal(60, 10), and the slopes are for one year of it.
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
    lengths = rng.poisson(truth["lambda"].to_numpy())
    gammas, urn_index = np.log(truth["alpha"].to_numpy()), np.array(truth.pop("urn"))
    drawn = draw_lists(rng, urns, gammas, urn_index, lengths, lengths.max())

    about = truth[["subject", "group", "age", *(["visit"] if len(visits) > 1 else [])]]
    said = pd.Series([list(words[row[row >= 0]]) for row in drawn])
    return read_lists(about.assign(simulated="yes", item=said).explode("item")), truth
