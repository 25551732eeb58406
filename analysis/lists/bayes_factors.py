"""Bayes factors for group differences, by the Savage–Dickey ratio at three prior widths."""

import arviz as az
import numpy as np
import pandas as pd
from scipy import stats

from ...data import SwirlError
from ...data.arrays import Floats
from ...inference.result import ListFit
from ...models import Prior, Swirl
from ...models.lists.binding import predictions
from ...models.lists.subclasses import Agrees
from ...models.lists.swirl import structure
from .reference_group import choose_reference, reference_pairs

SCALINGS = {"narrow": 0.5, "medium": 1.0, "wide": 2.0}
BANDWIDTH = 0.2
# With a larger relative error in the density at zero, only a bound is given.
MOST_ERROR = 0.3
BOUND_TAIL = 0.01


def check_bayes_factors(model: Swirl, groups: int, method: str) -> None:
    if method != "nuts" or groups < 2:
        raise SwirlError("Bayes factors need two groups or more, and a fit by nuts.")
    names = [p.linked for p in structure(model).parameters() if p.effect]
    priors = [model.prior(name) for name in names]
    if "tau2" in model.priors or any(getattr(p, "family", "") != "Normal" for p in priors):
        raise SwirlError(f"Bayes factors need Normal priors for {', '.join(names)}.")


def bayes_factors(fit: ListFit, reference: str | None = None) -> pd.DataFrame:
    """BF₁₀ for a difference from the reference group, against none, with its Monte Carlo error.

    Under H₁ the difference in log λ, logit α or η is Normal(0, `width`). Where `is_bound`, too few
    draws lie near zero, and the Bayes factor is at least `bf10`.
    """
    design = fit.model.design(fit.data)
    check_bayes_factors(fit.model, len(design.groups), fit.method)
    model, rows = predictions(fit.model, fit.data, "give Bayes factors", Agrees.WHOLLY).model, []
    for a, b in reference_pairs(design, choose_reference(design, reference)):
        for p in (p for p in model.parameters() if p.effect and p.per != "sample"):
            prior, draws = fit.model.prior(p.linked), fit.posterior[p.linked].to_numpy()
            assert isinstance(prior, Prior)
            assert p.effect
            about = {"parameter": p.name, "a": design.groups[a], "b": design.groups[b]}
            gaps, fitted_sd = draws[..., a] - draws[..., b], np.sqrt(2) * prior.parameters[1]
            for name, scaling in SCALINGS.items():
                found = savage_dickey(gaps, fitted_sd, width := scaling * p.effect)
                rows.append(about | {"prior": name, "width": width} | found)
    return pd.DataFrame(rows)


def savage_dickey(draws: Floats, fitted_sd: float, width: float) -> dict[str, float]:
    """From chains × draws of a difference whose prior in the fit was Normal(0, `fitted_sd`).

    BF₁₀ = E[new prior / fitted prior] × fitted prior at 0 / posterior at 0.
    """
    ratios = stats.norm.pdf(draws, 0, width) / stats.norm.pdf(draws, 0, fitted_sd)
    mean, sd = draws.mean(), draws.std()
    kernel = stats.norm.pdf(draws, 0, BANDWIDTH * sd)
    numerator = ratios.mean() * stats.norm.pdf(0, 0, fitted_sd)
    ess = float(az.ess(draws, method="bulk"))
    if kernel.sum() ** 2 >= 10 * (kernel**2).sum() > 0:
        error = float(az.mcse(ratios / ratios.mean() - kernel / kernel.mean()))
        # Smoothing widens the posterior a little. This undoes that exactly if it is normal.
        smoothed = stats.norm.pdf(0, mean, sd * np.hypot(1, BANDWIDTH)) / stats.norm.pdf(
            0, mean, sd
        )
        if error <= MOST_ERROR:
            factor = numerator * smoothed / kernel.mean()
            return {"bf10": factor, "mc_error": factor * error, "is_bound": False}
    # A density that rises from zero to its one peak is, at zero, below its mean over any stretch.
    towards = np.sign(mean) * draws
    edge = max(np.quantile(towards, BOUND_TAIL), 0.5 * sd)
    count = ess * (towards <= edge).mean()
    most_density = stats.beta.ppf(0.95, count + 1, max(ess - count, 1)) / edge
    least = max(1 - 2 * float(az.mcse(ratios / ratios.mean())), 0) if ratios.any() else 0.0
    return {"bf10": numerator * least / most_density, "mc_error": np.nan, "is_bound": True}
