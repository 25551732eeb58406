"""`recover` and `power`, on small simulated designs."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swirlmc.analysis.studies.plan import Replicate

# With nobody differing from their group, a group's total length is Poisson.
SMALL = ["--vocabulary", 30, "--tau-lambda", 0, "--tau-alpha", 0, "--model", "swirl"]
SMALL += ["--tau-spread", 0, "--kappa", 1e9]
SMALL += ["--tune", 150, "--draws", 300, "--workers", 1, "--json"]


@pytest.mark.filterwarnings("always:This model takes people to be alike")
@pytest.mark.slow
def test_intervals_follow_the_poisson_formula_and_power_resumes(cli, tmp_path, monkeypatch):
    design = ["--people", 12, "--length", "8,11", "--alpha", 0.2, "--replicates", 60]
    status, out, errors = cli("power", *design, *SMALL, "--out", tmp_path)
    assert status == 0, errors
    words, repeats, alpha = json.loads(out)["power"]
    error = np.sqrt((8 + 11) / 12)
    assert words["truth"] == pytest.approx(3)
    assert words["width"] == pytest.approx(2 * 1.96 * error, rel=0.15)
    assert (repeats["truth"], alpha["truth"]) == (0, 0)
    # These people are alike, so the intervals are right. But a report of this model claims nothing.
    assert (words["power"], repeats["power"], alpha["power"]) == (0, 0, 0)
    assert "its power is 0" in errors

    each = pd.read_csv(tmp_path / "tables/replicates.csv").query("parameter == 'lambda'")
    found = stats.binomtest(int((each["lower"] > 0).sum()), 60).proportion_ci(method="wilson")
    assert found.low < stats.norm.cdf(3 / error - 1.96) < found.high
    assert words["t_test"] == pytest.approx((each["t_test"] < 0.05).mean())
    assert set(each["simulated"]) == {"yes"}
    assert f"{words['power']:.0%} of 60" in (tmp_path / "report.html").read_text("utf-8")

    with closing(sqlite3.connect(tmp_path / "replicates.sqlite")) as store, store:
        store.execute("DELETE FROM replicates WHERE rowid > 57")
    fitted, posterior = [], Replicate.posterior
    monkeypatch.setattr(Replicate, "posterior", lambda *x: fitted.append(x) or posterior(*x))
    _, again, errors = cli("power", *design, *SMALL, "--out", tmp_path)
    assert (again, len(fitted)) == (out, 3)


@pytest.mark.slow
def test_recovery_and_the_confusion_matrix(cli, tmp_path):
    design = ["--people", 24, "--length", 10, "--alpha", 0.2, "--replicates", 30]
    rivals = ["--models", "independent,swirl", "--model-replicates", 2]
    status, out, errors = cli("recover", *design, *rivals, *SMALL, "--out", tmp_path)
    assert status == 0, errors
    found = json.loads(out)
    rows = {row["parameter"]: row for row in found["parameters"]}
    assert abs(rows["lambda"]["bias"]) < 3 * np.sqrt(10 / 24 / 30)
    assert rows["lambda"]["width"] == pytest.approx(2 * 1.96 * np.sqrt(10 / 24), rel=0.1)
    assert min(rows[name]["coverage"] for name in ("lambda", "alpha", "sizes")) > 0.8
    assert rows["sizes"]["correlation"] > 0.8
    wins = {(row["made"], row["model"]): row["wins"] for row in found["confusion"]}
    assert wins["swirl", "swirl"] == 2
    assert (tmp_path / "figures/confusion.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["power", "--people", "many"], "--people cannot read 'many'"),
        (["power", "--people", "10/10/10"], "There are 2 groups"),
        (["power", "--alpha", "0.1,2"], "--alpha must lie between 0 and 1"),
        (["power", "--alpha", "0.1,0.2", "--length", "9,9,9"], "for 2 and for 3 groups"),
        (["power", "--people", "50000"], "20,000"),
        (["recover", "--replicates", "1"], "2 or more"),
        (["recover", "--models", "swirl"], "two models or more"),
        (["validate", "--models", "swirly"], "--models takes some of"),
    ],
)
def test_mistakes_get_a_message_before_any_fitting(arguments, message, cli):
    status, _, errors = cli(*arguments)
    assert status == 1
    assert message in " ".join(errors.split())


@pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")
@pytest.mark.slow
def test_power_for_a_score_in_several_categories(cli):
    truth = ["--slope-lambda", "-0.4", "--patients-only", "--categories", 2, "--vocabulary", 40]
    size = ["--people", 15, "--length", 12, "--replicates", 2, "--workers", 1]
    _, out, _ = cli("power", *truth, *size, "--all-findings", "--json")
    rows = {row["parameter"]: row for row in json.loads(out)["power"]}
    slope = rows["slope_lambda"]
    assert (slope["a"], slope["truth"], slope["power"]) == ("patient", -0.4, 1)
    assert slope["estimate"] == pytest.approx(-0.4, abs=0.15)
    assert (rows["spread"]["truth"], rows["correct"]["truth"]) == (0, None)
