"""What every report says about how a model was fitted."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from ...data.errors import counted
from ...inference import Fit
from ...inference.diagnostics import LEAST_BFMI, LEAST_ESS, MOST_PARETO_K, MOST_RHAT
from .formats import Grid, estimate, number, rows_of

MOST_PRIORS_IN_PROSE = 10


def options(fit: Fit) -> dict[str, Any]:
    """What makes the model again. A prior from norms goes by its name, since it is long."""
    found, prior = fit.model.to_dict(), getattr(fit.model, "prior_from", None)
    return found | ({"prior_from": prior.public_name or "NORMS.nc"} if prior else {})


def diagnostics(fit: Fit) -> Grid:
    found = fit.diagnostics
    rows = [
        ("Largest R-hat", f"at most {MOST_RHAT}", found.max_rhat, 3),
        ("Smallest bulk effective sample size", f"at least {LEAST_ESS}", found.min_ess_bulk, 0),
        ("Smallest tail effective sample size", f"at least {LEAST_ESS}", found.min_ess_tail, 0),
        ("Divergent draws", "none", found.divergences, 0),
        ("Smallest BFMI", f"at least {LEAST_BFMI}", found.min_bfmi, 2),
        ("Pareto k of the approximation", f"at most {MOST_PARETO_K}", found.pareto_k, 2),
    ]
    shown = [
        [name, rule, number(value, places)]
        for name, rule, value, places in rows
        if value is not None
    ]
    return Grid(["Check", "Should be", "Is"], shown, 2)


def priors(table: pd.DataFrame) -> Grid:
    return Grid(["Name", "Prior", "Meaning"], table.to_numpy().tolist(), 3)


def scales(table: pd.DataFrame) -> Grid:
    rows = [[r["parameter"], r["meaning"], estimate(r, 2)] for r in rows_of(table)]
    return Grid(["Name", "Meaning", "Estimate"], rows, 2)


def simulated(fit: Fit) -> str:
    return "These data are simulated." if fit.data.log.simulated else ""


def convergence(fit: Fit) -> str:
    found = fit.diagnostics
    if fit.method != "nuts":
        return (
            "" if found.ok else "The fit failed its own checks, and should be repeated with NUTS."
        )
    verdict = "The chains converged" if found.ok else "The sampler failed its checks"
    return (
        f"{verdict} (largest R-hat = {number(found.max_rhat, 3)}; smallest bulk and tail effective "
        f"sample sizes = {number(found.min_ess_bulk, 0)} and {number(found.min_ess_tail, 0)}; "
        f"{counted(found.divergences or 0, 'divergent transition')})."
    )


def priors_moved(shifts: pd.Series) -> str:
    """The start of a sentence on power-scaling, from each estimate's shift in posterior SDs."""
    return (
        "Making the priors wider or narrower (power-scaling by 0.5 and 2; Kallioinen et al., 2024) "
        f"moved no estimate by more than {number(shifts.abs().max(), 2)} posterior SDs"
    )


def priors_sentence(table: pd.DataFrame, changed: Collection[str]) -> str:
    """Every prior, or if there are too many to read, those that the user `changed`."""
    if len(table) <= MOST_PRIORS_IN_PROSE:
        return f"Priors were {_priors(table)}."
    own = table[table["name"].isin(changed)]
    if own.empty:
        return "We used swirlmc’s default priors."
    return f"We used swirlmc’s default priors, with these exceptions: {_priors(own)}."


def _priors(table: pd.DataFrame) -> str:
    return "; ".join(
        f"{'a fixed value of ' if prior[-1].isdigit() else ''}{prior.replace('-', '−')} for {what}"
        for _, prior, what in table.itertuples(index=False)
    )


def _by_pymc(fit: Fit) -> str:
    """For `Fit.of`, which knows less of the method."""
    if fit.method == "map":
        return "maximum a posteriori estimation, at the joint mode of all the parameters"
    if fit.method == "advi":
        return "an approximation to the posterior"
    settings = fit.settings
    warm_up = f" after {settings['tune']:,} warm-up draws each" if "tune" in settings else ""
    return (
        f"the No-U-Turn sampler (Hoffman & Gelman, 2014), with {settings['chains']} chains of "
        f"{settings['draws']:,} draws{warm_up}"
    )


def method_sentence(fit: Fit) -> str:
    settings = fit.settings
    marginal = "with scales at the mode of their Laplace-approximate marginal posterior"
    if "people_integrated_out" in fit.posterior.attrs:
        marginal = (
            "with participants’ and items’ own parameters approximately integrated out, and then "
            "set to their mode"
        )
    family = "variational inference with correlated parameters"
    if settings.get("mean_field"):
        family = "mean-field variational inference"
    how = {
        "mle": "maximum likelihood",
        "map": f"maximum a posteriori estimation, {marginal}",
        "laplace": "Laplace’s approximation to the marginal posterior of the shared parameters, "
        "with the others approximately integrated out (Giordano et al., 2018)",
        "advi": f"{family} (Kucukelbir et al., 2017), an approximation",
        "closed-form": "closed-form Gaussian updates (Jaakkola & Jordan, 2000; Martín-Urcelay et "
        "al., 2024), an approximation, with the scales that best predicted each next answer",
        "ep": "expectation propagation (Minka, 2001), an approximation, with any learned scales "
        "integrated out by importance sampling",
        "nuts": f"the No-U-Turn sampler (Hoffman & Gelman, 2014) in nutpie, with "
        f"{settings.get('chains')} chains of "
        f"{settings.get('draws', 0):,} draws after {settings.get('tune', 0):,} warm-up draws each",
    }[fit.method]
    if "fitted_by" in fit.posterior.attrs:
        how = _by_pymc(fit)
    software = f"swirlmc {fit.versions['swirlmc']}"
    if fit.method in ("map", "laplace", "advi", "nuts"):
        software += f" and PyMC {fit.versions['pymc']} (Abril-Pla et al., 2023)"
    return f"The model was fitted with {software} by {how}."
