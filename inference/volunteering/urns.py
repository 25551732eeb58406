"""One SWIRL urn for each label (the paper's section 3.2)."""

from dataclasses import dataclass
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...data import Lists, SwirlError, Volunteered
from ...data.progress import stage
from ...models import Swirl
from ..built_model import BuiltModel
from ..fitting import LEAST
from ..mle import NoMaximumError, maximum_likelihood
from ..nuts import sampling_briefly

METHODS = ("auto", "mle", "nuts")
# Only means are used, so a looser bound than for intervals will do.
MOST_RHAT = 1.05


@dataclass(frozen=True, eq=False)
class LabelUrns:
    """`sizes` is s(f, y): phrases × labels, each column summing to one, zero where never listed."""

    sizes: pd.DataFrame
    method: str
    warnings: tuple[str, ...] = ()


def fit_urns(
    lists: Volunteered,
    method: str = "auto",
    *,
    seed: int = 1,
    chains: int = 4,
    tune: int = 500,
    draws: int = 500,
    progress: bool = True,
) -> LabelUrns:
    """Sizes by `mle`, as in the paper, or as posterior means by `nuts`.

    `auto` takes the MLE if every label has one, and otherwise posterior means for them all, so that
    the labels' sizes stay comparable.
    """
    if method not in METHODS:
        raise SwirlError(f"There is no method '{method}'. Choose from: {', '.join(METHODS)}.")
    settings = {"chains": chains, "tune": tune, "draws": draws}
    for name, value in settings.items():
        if value < LEAST[name]:
            raise SwirlError(f"{name} must be {LEAST[name]} or more.")
    urns = {label: lists.lists(label) for label in lists.labels}
    sizes: dict[str, Any] = dict.fromkeys(urns, 1.0)
    to_fit = {label: urn for label, urn in urns.items() if len(urn.items) > 1}
    warnings: list[str] = []
    if method != "nuts":
        try:
            sizes |= {label: _mle(label, urn) for label, urn in to_fit.items()}
            method = "mle"
        except NoMaximumError as error:
            if method == "mle":
                raise NoMaximumError(f"{lists.log.source}: {error} Use --method nuts.") from error
            warnings.append(f"{error} So all sizes are posterior means.")
            method = "nuts"
    if method == "nuts":
        for number, (label, urn) in enumerate(to_fit.items(), 1):
            with stage(f"Sampling urn {number} of {len(to_fit)}", progress):
                sizes[label] = _posterior_means(label, urn, seed, settings, warnings)
    table = pd.DataFrame({label: pd.Series(sizes[label], urns[label].items) for label in urns})
    return LabelUrns(table.reindex(lists.phrases).fillna(0.0), method, tuple(warnings))


def _mle(label: str, urn: Lists) -> np.ndarray:
    try:
        with threadpool_limits(1):
            estimate = maximum_likelihood(urn)
    except NoMaximumError:
        estimate = None
    if estimate is None or not (estimate.converged and estimate.sizes.all()):
        raise NoMaximumError(
            f"The lists for '{label}' are too few or too alike to have a maximum likelihood "
            "estimate."
        )
    return estimate.sizes


def _posterior_means(
    label: str, urn: Lists, seed: int, settings: dict[str, int], warnings: list[str]
) -> np.ndarray:
    built = BuiltModel(Swirl.preset("swirl"), urn)
    with sampling_briefly(built, ["sizes"], seed, target_accept=0.95, **settings) as wait:
        draws = wait()
    rhat = float(az.rhat(draws)["sizes"].max()) if settings["chains"] > 1 else 1.0
    divergences = draws.attrs["divergences"]
    if rhat > MOST_RHAT or divergences:
        warnings.append(
            f"The sampler had trouble with the urn for '{label}' (divergences: {divergences}; "
            f"largest R-hat: {rhat:.2f}), so its sizes are rough. Raise --tune and --draws."
        )
    means = draws["sizes"].mean(["chain", "draw", "group"]).sel(item=list(urn.items))
    return np.asarray(means / means.sum())
