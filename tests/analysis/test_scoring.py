"""A person's result is their own: it depends on nobody else in the file, nor on misspellings."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swirlmc.analysis import score_people
from swirlmc.data import SwirlWarning, read_lists
from swirlmc.inference import fit, load
from swirlmc.models import Swirl
from swirlmc.models.lists.binding import predictions
from swirlmc.models.lists.prediction.new_words import Newcomers
from swirlmc.models.lists.speakers import Speakers
from swirlmc.models.lists.study import SimulatedGroup, plain_urns, simulate_study

RELEASED = Path(__file__).parents[1] / "released"
pytestmark = pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")


def people(said):
    rows = [(who, word) for who, words in said.items() for word in words]
    return read_lists(pd.DataFrame(rows, columns=["id", "item"]).assign(visit="pre", age=60))


@pytest.mark.parametrize("name", ["hierarchical", "personal", "within"])
def test_company_changes_nothing(name):
    result, own = load(RELEASED / f"{name}.nc"), {"N": ["item1", "yeti", "item1"]}
    result = replace(result, idata=result.idata.isel(draw=slice(2)))
    others = {"M": [f"item{k}" for k in range(12)]}
    if name == "hierarchical":
        others["L"] = [f"word{k}" for k in range(250)]
    alone, together = (score_people(result, people(x)).people for x in (own, others | own))
    assert together["subject"].tolist() == [*others, "N"]
    pd.testing.assert_frame_equal(together.tail(1).reset_index(drop=True), alone, rtol=1e-9)


@pytest.mark.parametrize("length", [0, 1])
def test_a_severely_impaired_person_is_not_pulled_towards_the_reference(
    length, cli, write, tmp_path
):
    lists = simulate_study({"all": SimulatedGroup(30, 36, 0.05)}, np.zeros(90), seed=1)[0]
    fit(Swirl(by_person=True), lists, "map", seed=1).save(tmp_path / "fit.nc")
    path = write(f"id,item\nN,{'item1' * length}\n")
    (found,) = json.loads(cli("score", tmp_path / "fit.nc", path, "--json")[1])["people"]
    assert found["words"] == found["lambda"] == length
    assert stats.poisson.cdf(length, found["lambda_upper"]) == pytest.approx(0.025)
    assert found["lambda_percentile_upper"] < 0.1
    assert found["words_percentile"] < 0.1


def test_the_percentile_of_a_count_against_quadrature():
    result = load(RELEASED / "hierarchical.nc")
    result = replace(result, idata=result.idata.isel(chain=[0], draw=[0]))
    centre = result.posterior["log_lambda"].sel(group="control").item()
    z = stats.norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    counts = stats.poisson(np.exp(centre + result.posterior["tau_lambda"].item() * z))
    said = {str(n): ["item1"] * n for n in (5, 9, 14)}
    expected = [100 * (counts.cdf(n) - counts.pmf(n) / 2).mean() for n in (5, 9, 14)]
    found = score_people(result, people(said)).people["words_percentile"]
    assert found.tolist() == pytest.approx(expected, abs=1.5)


@pytest.fixture(scope="module")
def flat_and_peaked():
    """The groups differ only in their words."""
    beta, same = np.random.default_rng(0).normal(size=200), SimulatedGroup(25, 15, 0.05)
    lists = simulate_study({"flat": same, "peaked": same}, [beta, 2.5 * beta], seed=1)[0]
    priors = {"log_lambda": np.log(15), "logit_alpha": -3, "log_kappa": 5, "tau_spread": 1e-3}
    return fit(Swirl.preset("hierarchical", priors=priors), lists, "map", seed=1)


def test_nonsense_is_no_evidence_and_is_pointed_out(flat_and_peaked):
    usual = next(iter(flat_and_peaked.data))
    new = people({"N": [f"blick{k}" for k in range(15)], "usual": usual})
    with pytest.warns(
        SwirlWarning, match=r"not in the reference, for N \(15 of 15: blick0, .*\)\. About"
    ):
        table = score_people(flat_and_peaked, new).people
    assert table["p[flat]"][0] == pytest.approx(0.5, abs=1e-3)


def test_new_words_keep_their_share_as_typicality_varies_but_for_its_square():
    urns, tilt = plain_urns(np.random.default_rng(0).normal(size=(1, 50))), 0.1
    variance = np.cov(urns.common[0], aweights=urns.shares[0], ddof=0)
    who = Speakers(np.zeros(2, int), np.arange(2), {"spread": np.log1p([tilt, -tilt])})
    found = urns.with_new_words(np.array([[0.1]])).log_probability(np.full((2, 1), 50), who)
    assert found - np.log(0.1) == pytest.approx([-0.9 * variance * tilt**2 / 2] * 2, rel=0.05)


def test_a_listed_word_that_nobody_said_is_in_the_urn_once():
    lists = read_lists([list("aabc"), list("ab")], vocabulary=list("abcd"))
    model, new = predictions(Swirl(), lists), read_lists([list("dz")])
    found = Newcomers.of(model, new, model.design.of_new(new, None), unsaid_in_urn=True)
    assert found.padded.tolist() == [[3, 4]]
    # Of the 0.2 that c says the unsaid words have, d has taken 0.05.
    twice = replace(found, singletons=np.array([[False, True, True, False]]))
    assert twice.unseen_share(np.array([[0.75, 0.1, 0.1, 0.05]])) == pytest.approx(0.15 / 1.15)
