"""Whether a group difference in α survives personal sizes that may differ by group.

Someone with fewer, more favoured words repeats more at the same α. So a report claims a difference
in α only if it is clear both in the fit and in a short second one with personal sizes.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists, SwirlError
from ...data.progress import Listener, stage
from ...inference.diagnostics import is_roughly_mixed
from ...inference.nuts import sampling_briefly
from ...inference.program import Program
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.design import Design
from ...models.lists.subclasses import Agrees
from ...models.lists.swirl import changed, predictions
from ..intervals import flat, is_clear, probability_of_direction, summarise

GROUP = "personal_sizes"
PERSONAL = ["personal", "personal_lower", "personal_upper"]
# Fewer repeats than this for each response are next to none.
RARE = 0.005
# Only the groups' α is read from this fit, so a short one will do. It lies on a ridge with κ,
# which long trajectories cross soonest. A seventh doubling turns back midway, and is thrown away.
SHORT_RUN = {"chains": 2, "tune": 100, "draws": 250, "target_accept": 0.8}
SHORT_RUN |= {"mindepth": 6, "maxdepth": 6}


def is_confounded(model: Swirl) -> bool:
    return model.discount and model.by_person and not (model.personal_sizes or model.joint)


def can_check(model: Swirl, lists: Lists) -> bool:
    in_one_group = lists.table.groupby("subject")["group"].nunique().max() == 1
    return bool(is_confounded(model) and in_one_group and len(model.design(lists).groups) > 1)


def with_personal_sizes(model: Swirl) -> Swirl:
    """The same model with personal sizes, in place of any pull and of a user's own terms."""
    return changed(
        model, personal_sizes=True, runs=False, network=False, network_items=None, terms=()
    )


def short_fit(model: Swirl, lists: Lists, seed: int, **settings: Any) -> Any:
    """Start the second fit, as `sampling_briefly` does. It gives the groups' α and κ."""
    program = Program(with_personal_sizes(model), lists)
    return sampling_briefly(
        program, ["alpha", "logit_alpha", "kappa"], seed, **SHORT_RUN | settings
    )


def check_personal_sizes(fit: ListFit, **settings: Any) -> ListFit:
    """The fit with a short second one, from which its report says if α's contrasts survive."""
    predictions(fit.model, fit.data, "add personal sizes", Agrees.WHOLLY)
    if not can_check(fit.model, fit.data):
        raise SwirlError("This check needs a hierarchical fit of one category, with groups and α.")
    with short_fit(fit.model, fit.data, fit.seed, **settings) as wait:
        return with_check(fit, wait, True)


def with_check(fit: ListFit, wait: Callable[..., xr.Dataset], progress: Listener) -> ListFit:
    idata = fit.idata.copy()
    with stage("Checking α against personal vocabularies", progress) as update:
        idata[GROUP] = wait(update)
    return replace(fit, idata=idata)


def needs_check(fit: ListFit) -> bool:
    """Whether a NUTS fit has a clear difference in α that nobody has checked."""
    if fit.method != "nuts" or GROUP in fit.idata or not can_check(fit.model, fit.data):
        return False
    alpha = flat(fit.posterior["alpha"])
    return bool((summarise(alpha[:, :, None] - alpha[:, None, :])["lower"] > 0).any())


def verdict(check: xr.Dataset, a: str, b: str, in_fit: Mapping[str, Any]) -> dict[str, Any]:
    """The difference in α with personal sizes, beside the interval that the main fit gave."""
    difference = check.sel(group=a, drop=True) - check.sel(group=b, drop=True)
    draws, link = flat(difference["alpha"]), difference["logit_alpha"].to_numpy()
    after = summarise(draws)
    ess, z = float(az.ess(link, method="bulk")), abs(link.mean()) / link.std()
    survives = bool(min(after[end] * in_fit["mean"] for end in ("lower", "upper")) > 0)
    # Within two Monte Carlo errors of where the interval would touch zero.
    is_borderline = bool(abs(z - 1.96) < 2 * np.sqrt((1 + z**2 / 2) / ess))
    is_reliable = is_roughly_mixed(link, check.attrs["divergences"])
    standing = "clear" if survives and not is_borderline else "doubted"
    standing = standing if is_reliable else "unchecked"
    return (
        {"a": a, "b": b}
        | after
        | {"p_direction": probability_of_direction(draws), "mean_in_fit": in_fit["mean"]}
        | {"was_clear": is_clear(in_fit), "survives": survives}
        | {f"kappa_{k}": np.median(check["kappa"].sel(group=g)) for k, g in [("a", a), ("b", b)]}
        | {"borderline": is_borderline, "reliable": is_reliable}
        | {"standing": standing if is_clear(in_fit) else "unclear"}
    )


def survival(fit: ListFit, reference: str) -> pd.DataFrame:
    """Each contrast in α with personal sizes, and whether it is clear there and in the fit."""
    if GROUP not in fit.idata:
        return pd.DataFrame()
    check, alpha = fit.idata[GROUP].to_dataset(), fit.posterior["alpha"]
    gaps = alpha - alpha.sel(group=reference, drop=True)
    return pd.DataFrame(
        verdict(check, group, reference, summarise(flat(gaps.sel(group=group))))
        for group in check["group"].to_numpy().tolist()
        if group != reference
    )


def beside_the_check(effects: pd.DataFrame, fit: ListFit) -> pd.DataFrame:
    """With each contrast in α as the second fit has it, in the columns `PERSONAL`."""
    table = effects.assign(**dict.fromkeys(PERSONAL, np.nan))
    if GROUP in fit.idata:
        alpha = fit.idata[GROUP].to_dataset()["alpha"]
        pairs = table.query("kind == 'contrast' and parameter == 'alpha'")[["a", "b"]]
        for row, a, b in pairs.itertuples():
            gap = alpha.sel(group=a, drop=True) - alpha.sel(group=b, drop=True)
            table.loc[row, PERSONAL] = list(summarise(flat(gap)).values())
    return table


def deleted_repeats(lists: Lists, design: Design) -> Iterator[tuple[str, int, str, int]]:
    """Each group with next to no repeats and its count, beside the group with most and its."""
    repeats, words = (np.bincount(design.group_index, x) for x in (lists.repeats, lists.lengths))
    rates = repeats / np.maximum(words, 1)
    most = int(rates.argmax())
    expected = rates[most] * words
    for g in np.flatnonzero((rates < RARE) & (expected >= 10) & (repeats <= expected / 10)):
        yield design.groups[g], int(repeats[g]), design.groups[most], int(repeats[most])
