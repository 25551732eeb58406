"""The log sizes of the groups' urns, declared in PyMC."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ...data import Lists, SwirlError
from ...data.arrays import Floats
from ...data.lists.lexicon import look_up
from ..folds import Fold, given, whitened
from ..priors import declare
from ..transforms import PartlyCentredZeroSum
from .design import Design
from .swirl_priors import penalty_sd

if TYPE_CHECKING:
    from .swirl import Swirl

# The log size of an item that is not in an urn.
ABSENT = -1e3


def declare_sizes(
    spec: "Swirl", design: Design, lists: Lists, fold: Fold | None
) -> tuple[Any, Any]:
    """Log sizes with a row for each urn (or one row for all), and each row's shares."""
    shared = {}
    if spec.group_spread:
        sigma = declare("sigma_spread", spec.prior("sigma_spread"))
        shared["spread"] = pt.exp(pm.ZeroSumNormal("spread", sigma, dims="group"))[:, None]
    if spec.group_sizes:
        shared["sigma_delta"] = declare("sigma_delta", spec.prior("sigma_delta"))
    centre, shape = _prior_centre(spec, lists), (len(design.groups), len(lists.items))

    if not design.categories:
        log_sizes = _one_category(spec, centre, lists.item_counts, shared, "", fold)
        shares = pt.broadcast_to(pt.special.softmax(log_sizes, axis=-1), shape)
        return log_sizes, pm.Deterministic("sizes", shares, dims=("group", "item"))

    blocks = []
    for k, items in enumerate(design.vocabularies):
        counts = lists.take(design.category_index == k, keep_vocabulary=True).item_counts[items]
        own = _one_category(
            spec, centre[items] - centre[items].mean(), counts, shared, f"_{k + 1}", fold
        )
        blocks.append(pt.full(shape, ABSENT)[:, items].set(own))
    log_sizes = pt.stack(blocks, axis=1)
    shares = pt.special.softmax(log_sizes, axis=-1)
    pm.Deterministic("sizes", shares, dims=("group", "category", "item"))
    return log_sizes.reshape((-1, shape[1])), shares


def _one_category(
    spec: "Swirl",
    centre: Floats,
    counts: np.ndarray,
    shared: dict[str, Any],
    suffix: str,
    fold: Fold | None,
) -> Any:
    """With several categories, names end with the category's number, and have no item labels."""
    tau, count = spec.priors.get("tau1"), len(counts)
    along: dict[str, Any] = {"shape": count} if suffix else {"dims": "item"}
    beta, absent = pt.as_tensor(centre), None if fold is None else fold.absent(counts)
    if tau != math.inf:
        transform = PartlyCentredZeroSum(
            given(f"estimate{suffix}", np.log(counts + 0.5) - centre, fold),
            given(f"information{suffix}", (counts + 0.5) * (absent is None or ~absent), fold),
        )
        sigma = declare(f"sigma{suffix}", spec.prior("sigma") if tau is None else penalty_sd(tau))
        name = f"beta{suffix}_z" if suffix else "beta_offset" if centre.any() else "beta"
        offset = whitened(pm.ZeroSumNormal, name, sigma, transform=transform, **along)
        beta = centre + offset if centre.any() else offset
    if not suffix and (tau == math.inf or centre.any()):
        pm.Deterministic("beta", beta, dims="item")

    log_sizes = shared["spread"] * beta if spec.group_spread else beta[None]
    if spec.group_sizes:
        groups = len(pm.modelcontext(None).coords["group"])
        along = {"shape": (groups, count)} if suffix else {"dims": ("group", "item")}
        standard = pm.ZeroSumNormal(f"delta{suffix}_z", n_zerosum_axes=2, **along)
        log_sizes += shared["sigma_delta"] * standard
    return (
        log_sizes if absent is None else log_sizes + given(f"absent{suffix}", ABSENT * absent, fold)
    )


def _prior_centre(spec: "Swirl", lists: Lists) -> Floats:
    """β0, centred. A word that it does not name is as rare as the rarest one that it does."""
    given = spec.priors.get("beta0")
    if given == "frequencies":
        counts = lists.lexicon.frequencies or {}
        given = {word: math.log(count) for word, count in counts.items() if count > 0}
    if not isinstance(given, Mapping):
        return np.zeros(len(lists.items))
    known = look_up(lists.items, given)
    if not known:
        raise SwirlError("beta0 knows none of the items. Check its words, or give --frequencies.")
    rarest = min(known.values())
    centre = np.array([known.get(item, rarest) for item in lists.items])
    return np.asarray(centre - centre.mean())
