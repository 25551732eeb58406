"""A subclass of `Swirl` that builds its own PyMC model, as notebook 7 shows."""

import numpy as np
import pymc as pm
import pytest
from scipy import special

from swirlmc.analysis import compare, predictive_checks, report, score_people
from swirlmc.data import SwirlError, read_lists
from swirlmc.inference import fit, load
from swirlmc.models import Swirl, SwirlList
from swirlmc.models.lists.study import SimulatedGroup, simulate_study
from swirlmc.models.specification import SPECIFICATIONS, register

WORDS = [letter * length for length in range(2, 7) for letter in "abcdefgh"]
SLOPE = -0.6
LISTS = simulate_study(
    {"all": SimulatedGroup(30, 8, 0.1)}, [SLOPE * len(word) for word in WORDS], items=WORDS, seed=1
)[0]


class Lexical(Swirl):
    """A word's size follows from its length alone."""

    kind = name = "lexical"
    is_pooled = False

    def build(self, lists, fold=None):
        held_out = np.zeros(len(lists), bool) if fold is None else fold.held_out
        padded = np.where(held_out[:, None], -1, lists.padded())
        coords = {"group": ["all"], "list": list(lists.table["list"]), "item": lists.items}
        with pm.Model(coords=coords) as model:
            beta = pm.Normal("slope") * np.array([len(word) for word in lists.items])
            pm.Deterministic("sizes", pm.math.softmax(beta)[None], dims=("group", "item"))
            for name, link, back in [
                ("lambda", "log", np.exp),
                ("alpha", "logit", pm.math.sigmoid),
            ]:
                value = back(pm.Normal(f"{link}_{name}", 0, 3, dims="group"))
                pm.Deterministic(name, value, dims="group")
                pm.Deterministic(f"list_{name}", value[0] * np.ones(len(lists)), dims="list")
            rate = model["list_lambda"] * np.where(held_out, 1e-12, 1.0)
            pm.Poisson("length", rate, observed=(padded >= 0).sum(axis=1))
            self.observe(beta, model["alpha"][0], padded)
        return model

    def observe(self, beta, alpha, padded):
        SwirlList("responses", beta, alpha, observed=padded)


class Tempered(Lexical):
    """It has all of SWIRL's variables, and another likelihood."""

    kind = name = "tempered"

    def observe(self, beta, alpha, padded):
        SwirlList("responses", beta / 2, alpha, observed=padded)


@pytest.fixture(scope="module")
def lexical():
    return fit(Lexical(), LISTS, "map", seed=1)


def test_its_own_sizes_are_fitted_checked_and_compared(lexical):
    assert lexical.posterior["slope"].item() == pytest.approx(SLOPE, abs=0.2)
    assert (predictive_checks(lexical)["misfit"] != "").sum() <= 1
    table = compare([Swirl(), Lexical()], LISTS, folds=3, workers=1).table().set_index("model")
    assert table["difference"]["swirl"] < -2 * table["difference_se"]["swirl"]


def test_a_report_that_would_describe_plain_swirl_is_refused(lexical, tmp_path):
    with pytest.raises(SwirlError, match="cannot write a report with Lexical: its variables"):
        report(lexical, tmp_path / "report.html")


def test_another_likelihood_is_fitted_and_never_scored_as_swirl(lexical):
    result = fit(Tempered(), LISTS, "map", seed=1)
    assert result.posterior["slope"].item() == pytest.approx(
        2 * lexical.posterior["slope"].item(), rel=0.05
    )
    point, said = result.posterior.isel(chain=0, draw=0), LISTS.padded()[0, : LISTS.lengths[0]]
    utility, expected = np.log(point["sizes"][0].to_numpy()) / 2, 0.0
    for word in said:
        expected += special.log_softmax(utility)[word]
        utility[word] += np.log(point["alpha"].item())
    assert result.idata["log_likelihood"]["responses"][0, 0, 0] == pytest.approx(expected)
    for refused in (
        lambda: compare([Swirl(), Tempered()], LISTS, folds=2, workers=1),
        lambda: score_people(result, read_lists({"N": ["aa"]})),
        lambda: predictive_checks(result),
    ):
        with pytest.raises(SwirlError, match="with Tempered: its likelihood is not SWIRL's"):
            refused()


def test_a_saved_fit_loads_only_once_its_model_is_registered(lexical, tmp_path):
    lexical.save(tmp_path / "fit.nc")
    with pytest.raises(SwirlError, match="'lexical', which is not registered"):
        load(tmp_path / "fit.nc")
    try:
        register(Lexical)
        again = register(type("Again", (Lexical,), {}))
        restored = load(tmp_path / "fit.nc")
        register(type("Edited", (Lexical,), {"observe": Tempered.observe}))
        with pytest.raises(SwirlError, match="The model Edited, or a value that it reads, has"):
            load(tmp_path / "fit.nc")
    finally:
        del SPECIFICATIONS["lexical"]
    assert type(restored.model) is again
    assert restored.idata.identical(lexical.idata)


def test_a_built_in_kind_cannot_be_replaced():
    with pytest.raises(SwirlError, match="Give Careless a `kind` of its own"):
        register(type("Careless", (Swirl,), {}))
    assert SPECIFICATIONS[Swirl.kind] is Swirl
