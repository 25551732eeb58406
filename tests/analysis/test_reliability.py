"""Consistency from list to list, and the description of times."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from swirlmc.analysis import classic_scores
from swirlmc.analysis.lists.reliability import reliability
from swirlmc.analysis.lists.times import cumulative_curves
from swirlmc.data import read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl


def test_a_known_reliability_is_recovered_whatever_the_groups_and_practice_add():
    rng, people, tau, omega = np.random.default_rng(1), 400, 0.3, 0.2
    rate = 20 * np.exp(rng.normal(0, tau, (people, 1)) + rng.normal(0, omega, (people, 2)))
    lengths = rng.poisson(rate * [0.9, 1.1] * np.where(np.arange(people) % 2, 0.8, 1.2)[:, None])
    rows = [
        (f"s{p}", f"g{p % 2}", visit, f"w{word}")
        for (p, visit), length in np.ndenumerate(lengths)
        for word in rng.integers(0, 300, length)
    ]
    columns = ["subject", "group", "visit", "item"]
    lists = read_lists(pd.DataFrame(rows, columns=columns), list_column="visit")
    fitted = fit(Swirl(by_group=True, by_person=True), lists, "map", progress=False)
    table = reliability([fitted]).set_index("measure")
    # The moments of a Poisson whose rate is log-normal.
    mean = 20 * np.exp((tau**2 + omega**2) / 2)
    of_counts = np.expm1(tau**2) / (np.expm1(tau**2 + omega**2) + 1 / mean)
    for name in ("responses", "lambda"):
        assert table["mean"][name] == pytest.approx(of_counts, abs=0.11)
    assert table["between"]["lambda"] == pytest.approx(tau**2 / (tau**2 + omega**2), abs=0.14)
    # Fisher's z has a standard error near 1 / √(n − 3).
    width = np.arctanh(table["upper"]["responses"]) - np.arctanh(table["lower"]["responses"])
    assert width == pytest.approx(2 * 1.96 / np.sqrt(people - 3), rel=0.3)
    # Everyone has the same α, so a list's own estimate of it is noise.
    assert abs(table["mean"]["alpha"]) < 0.15


def test_waits_within_and_between_clusters(write):
    scheme = write("pets,cat\npets,dog\nfarm,cow\nfarm,pig\nfarm,hen\nsea,cod\n", "scheme.csv")
    said = {"item": ["cat", "dog", "cow", "pig", "hen", "cod"], "onset": [2, 3, 8, 8, 7, 16]}
    lists = read_lists(pd.DataFrame(said).assign(subject="a"), scheme=scheme)
    scores = classic_scores(lists).iloc[0]
    # The waits are 1, 5, 0, unknown and 9.
    assert (scores["first_latency"], scores["median_wait"]) == (2, 3)
    assert (scores["wait_within"], scores["wait_between"]) == (0.5, 7)
    assert "1 response has an earlier time" in " ".join(lists.log.warnings)


def timed_lists(onsets):
    rows = [
        (f"s{p}", f"w{k}", t) for p, own in enumerate(onsets) for k, t in enumerate(np.sort(own))
    ]
    return read_lists(pd.DataFrame(rows, columns=["subject", "item", "onset"]))


def test_the_cumulative_curve_finds_the_store_and_its_rate():
    times = np.random.default_rng(1).exponential(1 / 0.02, (200, 40))
    curves, points = cumulative_curves(timed_lists([own[own < 60] for own in times]))
    found = curves[["asymptote", "rate"]].iloc[0].to_numpy()
    assert found == pytest.approx([40, 0.02], rel=0.1)
    scipys = optimize.curve_fit(
        lambda t, a, r: a * -np.expm1(-r * t), points["seconds"], points["words"], (30, 0.03)
    )[0]
    assert found == pytest.approx(scipys, rel=0.005)


def test_a_straight_line_has_no_asymptote():
    curves, _ = cumulative_curves(timed_lists(np.random.default_rng(1).uniform(0, 60, (10, 20))))
    assert curves[["asymptote", "rate"]].isna().all(axis=None)
