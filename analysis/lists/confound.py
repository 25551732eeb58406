"""Whether a group difference in α survives personal sizes that may differ by group.

Someone with fewer, more favoured words repeats more at the same α.
"""

from dataclasses import replace
from typing import Any

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr

from ...data import Lists, SwirlError
from ...inference import Fit
from ...inference.nuts import sample_briefly
from ...models import Swirl
from ..intervals import flat, probability_of_direction, summarise

GROUP = "personal_sizes"
# Only the groups' α is read from this fit, so a short one will do. It lies on a ridge with κ,
# which long trajectories cross soonest.
SHORT_RUN = {"chains": 2, "tune": 100, "draws": 250, "target_accept": 0.8, "mindepth": 6}
MOST_RHAT, LEAST_ESS = 1.05, 100


def can_check(model: Swirl, lists: Lists) -> bool:
    in_one_group = lists.table.groupby("subject")["group"].nunique().max() == 1
    is_open = model.discount and model.by_person and not (model.personal_sizes or model.joint)
    return bool(is_open and in_one_group and len(model.design(lists).groups) > 1)


def personal_draws(model: Swirl, lists: Lists, seed: int, **settings: Any) -> xr.Dataset:
    """The groups' α and κ under the same model with personal sizes, in place of any pull."""
    pull = ("eta", "decay", "sigma_network", "sigma_strength")
    priors = {name: prior for name, prior in model.priors.items() if name not in pull}
    without = {"runs": False, "network": False, "network_items": None}
    personal = replace(model, personal_sizes=True, priors=priors, **without)  # type: ignore[arg-type]
    names = ["alpha", "logit_alpha", "kappa"]
    return sample_briefly(personal.build(lists), names, seed, **SHORT_RUN | settings)


def check_personal_sizes(fit: Fit, **settings: Any) -> Fit:
    """The fit with a short second one, from which its report says if α's contrasts survive."""
    if not can_check(fit.model, fit.data):
        raise SwirlError("This check needs a hierarchical fit of one category, with groups and α.")
    idata = fit.idata.copy()
    idata[GROUP] = personal_draws(fit.model, fit.data, fit.seed, **settings)
    return replace(fit, idata=idata)


def survival(fit: Fit, reference: int) -> pd.DataFrame:
    """Each contrast in α with personal sizes, and whether it is clear there and in the fit."""
    if GROUP not in fit.idata:
        return pd.DataFrame()
    check, own, rows = fit.idata[GROUP].to_dataset(), flat(fit.posterior["alpha"]), []
    groups, links = check["group"].to_numpy().tolist(), check["logit_alpha"].to_numpy()
    for g in (g for g in range(len(groups)) if g != reference):
        draws = flat(check["alpha"])[:, g] - flat(check["alpha"])[:, reference]
        before, after = summarise(own[:, g] - own[:, reference]), summarise(draws)
        link = links[..., g] - links[..., reference]
        ess, z = float(az.ess(link, method="bulk")), abs(link.mean()) / link.std()
        is_mixed = az.rhat(link) <= MOST_RHAT and ess >= LEAST_ESS
        # Within two Monte Carlo errors of where the interval would touch zero.
        is_borderline = abs(z - 1.96) < 2 * np.sqrt((1 + z**2 / 2) / ess)
        rows.append(
            {"a": groups[g], "b": groups[reference]}
            | after
            | {"p_direction": probability_of_direction(draws)}
            | {"mean_in_fit": before["mean"]}
            | {"was_clear": bool(before["lower"] * before["upper"] > 0)}
            | {"survives": bool(min(after[end] * before["mean"] for end in ("lower", "upper")) > 0)}
            | {
                f"kappa_{side}": np.median(flat(check["kappa"])[:, k])
                for side, k in [("a", g), ("b", reference)]
            }
            | {"borderline": bool(is_borderline)}
            | {"reliable": bool(is_mixed and check.attrs["divergences"] <= 0.01 * len(draws))}
        )
    return pd.DataFrame(rows)
