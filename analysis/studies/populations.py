"""The populations behind a scenario's studies: the usual or the pilot's, with the stated values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pymc as pm
from scipy.special import softmax

from ...data import SwirlError
from ...data.arrays import Floats
from ...data.errors import some
from ...inference.result import ListFit
from ...models import Parameter, Prior, Term
from ...models.draws import each_draw
from ...models.lists.binding import predictions
from ...models.lists.families.foraging.family import CLUSTERING
from ...models.lists.families.foraging.waits import SPEED, SWITCH_COST, Waits
from ...models.lists.study import Population, SimulatedGroup, plain_urns, with_cues
from ...models.parameters import LINKS
from .foraging_truth import TAU_SWITCH_COST
from .scenario import BY_GROUP, FORAGING, SLOPES, USUAL, Scenario

PILOT_DRAWS = 200


def draw_populations(
    scenario: Scenario, groups: Sequence[str], count: int, seed: int
) -> list[Population]:
    rngs = [np.random.default_rng([seed, 0, replicate]) for replicate in range(count)]
    if scenario.pilot is None:
        return [_with_stated(scenario, _usual(scenario, rng), groups, rng) for rng in rngs]
    fitted = _fitted(scenario, scenario.pilot)
    order = np.resize(np.random.default_rng([seed, 1]).permutation(len(fitted)), count)
    return [
        _with_stated(scenario, fitted[k], groups, rng) for k, rng in zip(order, rngs, strict=True)
    ]


def _usual(scenario: Scenario, rng: np.random.Generator) -> Population:
    sigma = USUAL["sigma"] if scenario.sigma is None else scenario.sigma
    group = SimulatedGroup(0, USUAL["length"], USUAL["alpha"], kappa=USUAL["kappa"])
    urns = plain_urns(rng.normal(0, sigma, (1, len(scenario.items))))
    own: dict[str, Any] = {name: x for name, x in USUAL.items() if name.startswith("tau_")}
    if usual := scenario._of_foraging:
        urns = replace(
            scenario._foraging_urns, shares=urns.shares, common=urns.common, spread=urns.spread
        )
        parameters = [p for p in (CLUSTERING, SPEED, SWITCH_COST) if p.name in usual]
        group = replace(group, own={p.name: usual[p.name] for p in parameters})
        own["own_taus"] = {p.name: usual.get(f"tau_{p.name}", TAU_SWITCH_COST) for p in parameters}
        own |= {"own_parameters": parameters, "limit": usual.get("time_limit")}
    return Population({"": group}, urns, scenario.items, **own)


def _fitted(scenario: Scenario, pilot: ListFit) -> list[Population]:
    pilot.require_unchanged()
    draws, found = pilot.spaced_draws(1 if pilot.is_point else PILOT_DRAWS), []
    fitted = predictions(pilot.model, pilot.data, "simulate a population")
    model, built_in = fitted.model, ("alpha", "kappa", "eta", "dispersion")
    every = [p for p in model.parameters() if p.per != "sample"]
    of_family = [p for term in model.family.terms for p in term.parameters if p in every]
    of_family = [p for p in of_family if p.name not in built_in]
    own, waits = [p.name for p in (*_parameters(pilot.model.terms), *of_family)], model.term(Waits)
    for draw in each_draw(draws):
        groups = {
            str(g): SimulatedGroup(
                0,
                draw["lambda"][g],
                **{"alpha": 1.0} | {p.name: draw[p.name][g] for p in every if p.name in built_in},
                slopes=None,
                own={name: np.resize(draw[name], g + 1)[g] for name in own},
            )
            for g in scenario._pilot_order
        }
        taus = {p.name: 0.0 for p in model.parameters("person")}
        taus |= {p.name: float(draw[f"tau_{p.name}"]) for p in model.own_parameters}
        taus.pop("kappa", None)  # Simulated people share their group's.
        usual: dict[str, Any] = {
            f"tau_{name}": taus.pop(name, 0.0) for name in ("lambda", "alpha", "eta", "spread")
        }
        urns = fitted.urns(draw).rows(scenario._pilot_order)
        if not model.typicality.own:
            urns = replace(urns, common=plain_urns(urns.beta).common)
        usual |= {"own_taus": taus, "own_parameters": of_family, "limit": waits and waits.limit}
        found.append(Population(groups, replace(urns, own=None), scenario.items, **usual))
    return found


def _with_stated(
    scenario: Scenario, base: Population, names: Sequence[str], rng: np.random.Generator
) -> Population:
    source = np.resize(np.arange(len(base.groups)), len(names))
    each: dict[str, Floats] = {
        name: np.resize(scenario.stated[name], len(names)).astype(float)
        for name in BY_GROUP
        if name in scenario.stated
    }
    urns = base.urns.rows(source)
    if (spread := each.pop("spread", None)) is not None:
        tilt = (spread - 1) * np.exp(urns.spread)
        shares = softmax(urns.beta + tilt[:, None] * urns.common, axis=1)
        urns = replace(urns, shares=shares, spread=urns.spread + np.log(spread))
    slopes = {name.removeprefix("slope_"): each.pop(name) for name in SLOPES if name in each}
    of_foraging = {name: each.pop(name) for name in FORAGING if name in each}
    own: dict[str, Any] = {
        "lam" if name == "length" else name: values for name, values in each.items()
    }
    base_groups = list(base.groups.values())
    usual = [base_groups[k].own for k in source]
    own["own"] = [
        {**usual[g], **{name: x[g] for name, x in of_foraging.items()}} for g in range(len(names))
    ]
    if scenario.has_score:
        own["slopes"] = [{name: x[g] for name, x in slopes.items()} for g in range(len(names))]
        own["slopes"][0] = None if scenario.patients_only else own["slopes"][0]
    groups = {
        name: replace(base_groups[source[g]], **{k: x[g] for k, x in own.items()})
        for g, name in enumerate(names)
    }
    if scenario.eta is not None or scenario.sigma_network is not None:
        network, count = None, len(scenario.items)
        if scenario.sigma_network is not None:
            network = rng.normal(0, scenario.sigma_network, (count, count))
        has_eta = scenario.tau_eta or any(group.eta for group in groups.values())
        urns = with_cues(urns, scenario.similarities if has_eta else None, network)
    taus = {name: value for name, value in scenario.stated.items() if name.startswith("tau_")}
    taus["own_taus"] = {name: taus.pop(f"tau_{name}", tau) for name, tau in base.own_taus.items()}
    categories, limit = scenario.categories or 1, scenario.time_limit or base.limit
    stated = replace(base, groups=groups, urns=urns, categories=categories, limit=limit, **taus)
    return _with_terms(scenario, stated, rng)


def _with_terms(scenario: Scenario, base: Population, rng: np.random.Generator) -> Population:
    parameters, groups, taus = _parameters(scenario.terms), list(base.groups.values()), {}
    known = [p.name for p in parameters] + [
        f"tau_{p.name}" for p in parameters if p.per == "person"
    ]
    if unknown := scenario.values.keys() - set(known):
        raise SwirlError(
            f"`values` names {some(sorted(unknown))}, but the terms' parameters are: "
            f"{some(known) or 'none'}."
        )
    own = {}
    for p in parameters:
        count = 1 if p.per == "sample" else len(groups)
        if p.name in scenario.values:
            value = np.resize(scenario.values[p.name], count)
        elif p.name in groups[0].own:
            value = np.array([group.own[p.name] for group in groups])
        else:
            value = LINKS[p.link].back(_drawn(p.prior, count, rng))
        own[p.name] = np.resize(value, len(groups)).astype(float)
        if p.per == "person":
            usual = base.own_taus.get(p.name, abs(rng.normal(0, p.widths[0])))
            taus[p.name] = float(np.mean(scenario.values.get(f"tau_{p.name}", usual)))
    with_own = {
        name: replace(group, own={**group.own, **{key: x[g] for key, x in own.items()}})
        for g, (name, group) in enumerate(base.groups.items())
    }
    return replace(base, groups=with_own, terms=scenario.terms, own_taus={**base.own_taus, **taus})


def _parameters(terms: Sequence[Term]) -> list[Parameter]:
    return [parameter for term in terms for parameter in term.parameters]


def _drawn(prior: Prior | float | None, count: int, rng: np.random.Generator) -> Floats:
    if not isinstance(prior, Prior):
        return np.full(count, prior)
    return np.asarray(pm.draw(prior.distribution(), count, rng, mode="FAST_COMPILE"))
