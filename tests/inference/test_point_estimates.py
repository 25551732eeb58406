"""Step 4 of the ladder: the MLE against known answers, and MAP against the MLE."""

import numpy as np
import pytest
from scipy import optimize, special

from swirlmc.data import SwirlError, SwirlWarning, load_dataset, read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl

SMALL = [list("abacd"), list("bcad"), list("acbb"), list("dab"), list("ae"), []]


def sizes(result):
    return result.posterior["sizes"].squeeze().to_series()


def log_likelihood(said, beta, gamma):
    """Equation 1, word by word."""
    total = 0.0
    for words in said:
        utility = np.array(beta, dtype=float)
        for word in words:
            total += special.log_softmax(utility)["abcde".index(word)]
            utility["abcde".index(word)] += gamma
    return total


def test_every_reference_mle(shared_data, reference):
    assert len(reference["swirl_mle"]) == 6
    for key, known in reference["swirl_mle"].items():
        name, _, part = key.partition("/")
        lists = load_dataset(
            name,
            as_written=True,
            **{"category" if name == "kumar2024" else "only_group": part or None},
        )
        result = fit(Swirl.preset("swirl"), lists, "mle")
        assert all(
            lists.counts()[n] == known[n] for n in ("lists", "responses", "items", "repeats")
        )
        found = result.idata["log_likelihood"]["responses"].sum().item()
        assert found == pytest.approx(known["log_likelihood"], abs=1e-4, rel=0)
        assert result.posterior["lambda"].item() == pytest.approx(known["lambda"])
        assert result.posterior["alpha"].item() == pytest.approx(known["alpha"], rel=1e-3)
        assert sizes(result)[list(known["sizes"])].to_dict() == pytest.approx(
            known["sizes"], rel=1e-3
        )


def test_independent_sizes_are_the_shares():
    result = fit(Swirl.preset("independent"), read_lists(SMALL), "mle")
    assert list(sizes(result) * 18) == pytest.approx([6, 5, 3, 3, 1])
    assert (result.posterior["lambda"].item(), result.posterior["alpha"].item()) == (3, 1)


def test_with_no_repeats_alpha_is_zero():
    with pytest.warns(SwirlWarning, match="Nobody repeated"):
        result = fit(
            Swirl(), read_lists([list("ab"), list("ab"), list("ba")], vocabulary=list("abc")), "mle"
        )
    assert result.posterior["alpha"].item() == 0
    assert list(sizes(result)) == pytest.approx([2 / 3, 1 / 3, 0])


def test_alpha_stops_at_one():
    assert fit(Swirl(), read_lists([list("aaaa"), list("bbbb")]), "mle").posterior["alpha"] == 1


@pytest.mark.parametrize(
    "said", [["abcd"], ["abc", "acb", "ad"], ["abcd", "badc", "b"], ["aba"], ["abcab", "abca"]]
)
def test_no_finite_mle(said):
    with pytest.raises(SwirlError, match=r"no finite MLE.*method=.map"):
        fit(Swirl(), read_lists(map(list, said)), "mle")


def test_mle_refuses_hierarchical_models():
    with pytest.raises(SwirlError, match="only the pooled"):
        fit(Swirl.preset("hierarchical"), read_lists(SMALL), "mle")


def test_map_under_flat_priors_is_the_mle(shared_data):
    lists = load_dataset("lundin2020", only_group="SZ")
    mode = fit(Swirl(priors={"tau1": 0, "tau2": 0, "log_lambda": "Flat()"}), lists, "map")
    mle = fit(Swirl(), lists, "mle")
    for name in ("lambda", "alpha", "sizes"):
        np.testing.assert_allclose(mode.posterior[name], mle.posterior[name], rtol=1e-4)


@pytest.mark.parametrize("tau1", [0.7, np.inf])
def test_map_solves_the_papers_equation_5(tau1):
    beta0, tau2, gamma0 = np.array([0, -1.0, -0.5, -2, -2]), 0.4, -0.5

    def objective(x):
        beta = beta0 if tau1 == np.inf else x[:5]
        penalty = 0 if tau1 == np.inf else tau1 * np.sum((beta - beta0) ** 2)
        return -log_likelihood(SMALL, beta, x[5]) + penalty + tau2 * (x[5] - gamma0) ** 2

    best = optimize.minimize(objective, [*beta0, -1], tol=1e-9).x
    # 'e' is not named, so it is as rare as the rarest that is.
    centre = dict(zip("abcd", beta0, strict=False))
    model = Swirl(priors={"tau1": tau1, "beta0": centre, "tau2": tau2, "gamma0": gamma0})
    result = fit(model, read_lists(SMALL), "map")
    np.testing.assert_allclose(sizes(result), special.softmax(best[:5]), rtol=1e-4)
    assert result.posterior["alpha"].item() == pytest.approx(np.exp(best[5]), rel=1e-4)


def test_map_fits_one_list_with_no_repeats():
    with pytest.warns(SwirlWarning, match="one person|Nobody repeated"):
        result = fit(Swirl(), read_lists([list("abcd")]), "map")
    assert result.diagnostics.ok
    assert sizes(result).is_monotonic_decreasing


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gibbs"}, "mle, map"),
        ({"draws": 0}, "draws"),
        ({"chain": 2}, "chains"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(SwirlError, match=message):
        fit(Swirl(), read_lists(SMALL), **options)
