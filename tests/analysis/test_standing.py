"""The checks that stand between a clear interval and a claim."""

import numpy as np
import pymc as pm
import pytest
import xarray as xr

from swirlmc.analysis import analyze
from swirlmc.analysis.lists.people_vary import BetweenPeople
from swirlmc.inference import fit
from swirlmc.models import Swirl
from swirlmc.models.lists.binding import predictions
from swirlmc.models.lists.personal import OwnUrns
from swirlmc.models.lists.study import Population, SimulatedGroup, urns_for

SHARES = np.exp(np.random.default_rng(0).normal(0, 1.5, 80))
SHARES /= SHARES.sum()
SHORT = {"chains": 2, "tune": 300, "draws": 400, "progress": False}
pytestmark = [
    pytest.mark.filterwarnings("ignore:The chains disagree", "ignore:Too few independent"),
    pytest.mark.usefixtures("short_chains_may_claim"),
]


def study(groups, spread=(1, 1), seed=1, **options):
    shares = SHARES ** np.array(spread)[: len(groups), None]
    urns = urns_for(groups, shares / shares.sum(axis=1, keepdims=True), None, None)
    population = Population(groups, urns, tuple(f"w{k}" for k in range(80)), 0.1, 0.3, **options)
    return population.study(np.random.default_rng(seed), ["1"])[0]


def test_the_variance_grows_by_that_between_people():
    people, tau, found = 300, 0.25, []
    for spread in (0.0, tau):
        lists = study(dict.fromkeys("ab", SimulatedGroup(people, 25, 0.05)), tau_spread=spread)
        fitted = fit(Swirl(by_group=True, group_spread=True), lists, "map", progress=False)
        found += [BetweenPeople.of(predictions(fitted.model, lists), fitted.posterior, "spread")]
    # The mean of so many people's own values has the variance τ² / n.
    assert (found[1].variance - found[0].variance).mean() == pytest.approx(tau**2 / people, rel=0.3)


def test_typical_words_are_a_finding():
    lists = study(dict.fromkeys(["control", "patient"], SimulatedGroup(30, 20, 0.05)), (1, 1.4))
    result = analyze(lists, Swirl.preset("hierarchical"), personal_check=False, **SHORT)
    (row,) = result.to_json()["typicality"]
    assert (row["standing"], row["mean"]) == ("clear", pytest.approx(np.log(1.4), abs=0.12))
    assert "a more typical choice of words" in result.findings[0].answer.split(". ")[0]


def test_a_slope_in_alpha_that_vocabularies_explain_is_given_with_its_check():
    groups = {"all": SimulatedGroup(80, 20, 0.03, kappa=25, slopes={"kappa": -1.0})}
    result = analyze(study(groups), Swirl(by_person=True, covariates="score"), **SHORT)
    row = next(row for row in result.to_json()["effects"] if row["parameter"] == "alpha")
    assert row["lower"] > 0
    assert abs(row["personal"]) < row["mean"] / 2
    assert row["standing"] in ("doubted", "unchecked")
    assert "stronger tendency" not in result.findings[1].answer.partition("At first sight")[0]


def test_a_joint_fit_with_personal_sizes_is_the_sum_of_its_urns():
    groups = dict.fromkeys("ab", SimulatedGroup(3, 8, 0.2, kappa=20))
    model = Swirl.preset("personal", joint=True)
    lists = model.prepare(study(groups, categories=2))
    built, design = model.build(lists), model.design(lists)

    names = ["own_sizes_z", "kappa", "category_kappa", "sizes"]
    drawn = pm.draw([built[name] for name in names], 3000, 1, mode="FAST_COMPILE")
    own, kappa, ratio, sizes = drawn
    urns = OwnUrns.in_design(lists.padded(), design, len(lists.items))
    assert len(urns.items) == 12
    # A Gamma(κ w, κ) has the mean w, and an urn's add up to a Gamma(κ, κ).
    totals = (
        xr.DataArray(own)
        .groupby(xr.DataArray(np.nonzero(urns.is_used)[0], dims="dim_1", name="urn"))
        .sum()
    )
    own_kappa = (kappa[..., None] * np.exp(ratio))[:, design.group_index, design.category_index]
    np.testing.assert_allclose((((totals - 1) ** 2) * own_kappa).mean("dim_0"), 1, atol=0.15)
    first = sizes[:, design.group_index[-1], design.category_index[-1], urns.items[-1, 1]]
    assert own[:, -urns.is_used[-1].sum() + 1].mean() == pytest.approx(first.mean(), rel=0.1)
