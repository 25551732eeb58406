"""What the reports of simulation studies share: names, rates, and what was assumed."""

from typing import Any

import numpy as np
import pandas as pd

from ...studies.scenario import Scenario, usual_values
from ..formats import NOTHING, Grid, listing

METHODS = {"nuts": "NUTS", "advi": "ADVI", "closed-form": "Closed form", "map": "MAP"}
METHODS["map, flat priors"] = "MAP, flat priors"
METHODS |= {"ep": "EP", "laplace": "Laplace"}
ASSUMED = {
    "length": "The median person’s words per list (λ)",
    "alpha": "The median person’s tendency to repeat (α)",
    "tau_lambda": "SD between people in log λ",
    "tau_alpha": "SD between people in logit α",
    "vocabulary": "Words that could be said",
    "sigma": "SD of those words’ log accessibility",
    "spread": "How far common words dominate (a factor on log accessibility)",
    "kappa": "Likeness of a person’s words to their group’s (κ)",
    "eta": "Cueing of similar words (η)",
    "tau_eta": "SD between people in η",
    "tau_spread": "SD between people in typicality",
    "slope_lambda": "Slope in log λ for one SD of a score",
    "slope_alpha": "Slope in logit α for one SD of a score",
    "slope_kappa": "Slope in log κ for one SD of a score",
    "categories": "Categories that each person lists",
    "clustering": "The median person’s clustering",
    "speed": "The median person’s words a minute within a cluster",
    "switch_cost": "The factor by which a switch lengthens a wait",
    "tau_clustering": "SD between people in logit clustering",
    "tau_speed": "SD between people in log speed",
    "time_limit": "Seconds for a list",
    "sigma_network": "SD of the associations between words",
}


def share(value: float) -> str:
    return NOTHING if pd.isna(value) else f"{value:.0%}"


def with_error(row: Any, name: str) -> str:
    """'81% ± 4', where the second number is a Monte Carlo standard error."""
    if pd.isna(row.get(name)):
        return NOTHING
    return f"{share(row[name])}\u00a0±\u00a0{100 * row[f'{name}_se']:.0f}"


def p_value(value: float, equals: str = "") -> str:
    if pd.isna(value):
        return NOTHING
    return "<\u00a00.001" if value < 0.001 else f"{equals}{value:.3f}"


def assumed(result: Any) -> Grid:
    scenario: Scenario = result.scenario
    values = (usual_values(scenario) if scenario.pilot is None else {}) | scenario.stated
    rows = [
        [
            meaning,
            f"--{name.replace('_', '-')}",
            listing(f"{value:g}" for value in np.atleast_1d(values[name])),
            "stated" if name in scenario.stated else "default",
        ]
        for name, meaning in ASSUMED.items()
        if name in values
    ]
    if scenario.patients_only:
        rows.append(["The reference group has no score", "--patients-only", "yes", "stated"])
    for p in (p for term in scenario.terms for p in term.parameters):
        spread = (
            {f"tau_{p.name}": f"SD between people in {p.linked_symbol}"}
            if p.per == "person"
            else {}
        )
        for name, meaning in ({p.name: p.label} | spread).items():
            if name in scenario.values:
                value = listing(f"{x:g}" for x in np.atleast_1d(scenario.values[name]))
                rows.append([meaning, name, value, "stated"])
            elif not (scenario.pilot and name in scenario.pilot.posterior):
                rows.append([meaning, name, "drawn for each study", "its prior"])
    return Grid(["Quantity", "Option", "Value", "Source"], rows, 4)


def source(scenario: Scenario) -> str:
    """Where the truth came from, as the end of a sentence."""
    if (pilot := scenario.pilot) is None:
        return "the stated assumptions"
    is_changed = scenario.stated or scenario.values
    changed = ", with some values replaced by stated ones" if is_changed else ""
    kind = "the estimates" if pilot.is_point else "the posterior"
    return f"{kind} of a pilot fit to {len(pilot.data.subjects)} people{changed}"


def how_fitted(result: Any) -> str:
    settings = result.settings
    if result.method != "nuts":
        return "ADVI, whose intervals are approximate"
    return (
        f"NUTS, with {settings['chains']} chains of {settings['draws']:,} draws after "
        f"{settings['tune']:,} warm-up draws"
    )
