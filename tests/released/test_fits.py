"""Fits that the release saved, one for each preset, keep their densities and reports."""

import io
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytensor.tensor as pt
import pytest
import xarray as xr
from pymc.distributions.transforms import ZeroSumTransform

from swirlmc.analysis.lists.checks import STATISTICS
from swirlmc.analysis.lists.outcomes import WITHOUT_MODEL
from swirlmc.analysis.reports.output import page_of
from swirlmc.inference import load
from swirlmc.inference.diagnostics import diagnose
from swirlmc.inference.fitting import log_prior
from swirlmc.inference.personal_sizes import with_log_likelihood
from swirlmc.models.backend.density import Density
from swirlmc.models.lists.terms.repeats import Repeats

FOLDER = Path(__file__).parent
RECORD = runpy.run_path(str(FOLDER / "record.py"))
NUMBER = r"[+−]?\d+\.\d+"
SIMULATED = ["repeats", "distinct_words", *STATISTICS]
pytestmark = [
    pytest.mark.parametrize("name", RECORD["MODELS"]),
    pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning"),
    pytest.mark.usefixtures("short_chains_may_claim"),
]


class NonCentred(ZeroSumTransform):
    """δ as the release sampled it: a standard matrix, times its SD."""

    def __init__(self, *_):
        super().__init__((-2, -1))

    def forward(self, value, *inputs):
        return super().forward(value / inputs[2])

    def backward(self, value, *inputs):
        return super().backward(value) * inputs[2]

    def log_jac_det(self, value, *inputs):
        return value.size * pt.log(inputs[2]).sum()


def known(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def test_the_log_density(name, monkeypatch):
    if name == "personal":
        pytest.skip("it sampled each person's sizes, and the next test holds its likelihood")
    result = load(FOLDER / f"{name}.nc")
    # The point is in coordinates that were tuned to all categories' words together.
    evidence, shares = Repeats._evidence, result.data.item_counts / len(result.data.codes)
    monkeypatch.setattr(Repeats, "_evidence", lambda *x: evidence(*x[:2], (shares**2).sum()))
    monkeypatch.setattr("swirlmc.models.lists.terms.sizes.PartlyCentredContrasts", NonCentred)
    model = result.model.build(result.data)
    density = Density(model)
    sizes = {model.rvs_to_values[rv].name: density.mask([rv]).sum() for rv in model.free_RVs}
    sizes = {name.replace("group_delta", "delta_z"): size for name, size in sizes.items()}
    point = np.concatenate(list(RECORD["point"](sizes).values()))
    assert density.posterior.is_recorded
    assert density.posterior(point)[0] == pytest.approx(known(name)["log_density"], rel=1e-11)


def test_the_log_likelihood_is_the_one_that_was_stored(name):
    result = load(FOLDER / f"{name}.nc")
    stored = result.idata["log_likelihood"].to_dataset()
    del result.idata["log_likelihood"]
    again = with_log_likelihood(result).idata.get("log_likelihood")
    again = (
        again.to_dataset() if again else result.model.log_likelihood(result.data, result.posterior)
    )
    xr.testing.assert_allclose(again, stored, rtol=1e-9)


def test_the_models_marks_leave_the_releases_diagnostics_and_priors(name):
    result = load(FOLDER / f"{name}.nc")
    model, figures = result.model.build(result.data), ("max_rhat", "min_ess_bulk", "min_ess_tail")
    tree = result.idata.copy()
    tree["posterior"] = result.posterior.drop_vars("own_sizes_z", errors="ignore")
    again = diagnose("nuts", tree, model)
    for figure in figures:
        assert getattr(again, figure) == pytest.approx(getattr(result.diagnostics, figure))
    assert set(log_prior(model, result.posterior)) == {
        x.replace("kappa", "log_kappa") for x in result.idata["log_prior"]
    }


def test_the_reports_numbers(name):
    page = page_of(load(FOLDER / f"{name}.nc"))
    tables = page.results.tables()
    expected = {
        name: pd.read_csv(io.StringIO(text)) for name, text in known(name)["tables"].items()
    }
    # Scoring took unseen words as evidence of a group (see test_scoring.py). The check is gone.
    for table in expected.keys() - {"scored", "personal_sizes"}:
        # A parameter's description in words is no number, and may be made plainer.
        then = expected[table].drop(columns="meaning", errors="ignore")
        then = then.drop(
            columns=then.filter(like="change_alpha").columns if name == "joint" else []
        )
        now = tables[table]
        if name == "joint" and table in ("effects", "checks"):
            # The rows within each task, and over all groups, are new.
            now = now[(now["category"] == "") & (now.get("within") != "all")]
        now = pd.read_csv(io.StringIO(now.filter(then.columns).to_csv(index=False)))
        if "parameter" in then:
            # Typicality is now among the estimates, and α is not compared between tasks.
            then = then[~then["parameter"].str.startswith("exp(spread")]
            if name == "joint" and table == "effects":
                then = then.query("parameter != 'alpha' or kind == 'contrast'")
            now = now[now["parameter"].isin(then["parameter"])]
        if name == "personal" and table in ("effects", "estimates", "checks"):
            # Its repeats are simulated from today's form of favourites.
            then, now = (x[~x.iloc[:, :3].isin(SIMULATED).any(axis=1)] for x in (then, now))
        pd.testing.assert_frame_equal(
            *(x.reset_index(drop=True) for x in (now, then)),
            check_dtype=False,
            rtol=1e-6,
            obj=table,
        )
    words = re.findall(rf"{NUMBER}(?= words per list)", " ".join(known(name)["findings"]))
    if name in ("independent", "swirl"):
        # They take people to be alike, so what was their finding is no longer claimed.
        assert words
        assert set(tables["effects"]["standing"]) == {"unclear"}
        assert set(tables["comparisons"].query("is_primary")["parameter"]) == set(WITHOUT_MODEL)
    else:
        assert set(words) <= set(re.findall(NUMBER, page.html()))


def test_saving_again_stores_less_and_loses_nothing(name, tmp_path):
    result = load(FOLDER / f"{name}.nc")
    result.save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as stored:
        # What today's model cannot derive again is kept.
        assert ("log_likelihood" in stored) == (name == "personal")
        assert {"sizes", "list_lambda"} & set(stored["posterior"]) == (
            {"sizes"} if name == "joint" else set()
        )
    again = load(tmp_path / "fit.nc")
    assert set(again.idata) == set(result.idata)
    for group in result.idata:
        theirs = result.idata[group].to_dataset()
        xr.testing.assert_allclose(again.idata[group].to_dataset(), theirs, rtol=1e-10)
