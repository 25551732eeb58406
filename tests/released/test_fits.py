"""Fits that the release saved, one for each preset, keep their densities and reports."""

import io
import json
import re
import runpy
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from swirlmc.analysis.reports.output import page_of
from swirlmc.inference import load
from swirlmc.inference.diagnostics import diagnose
from swirlmc.inference.fitting import log_prior
from swirlmc.models.backend.density import Density

FOLDER = Path(__file__).parent
RECORD = runpy.run_path(str(FOLDER / "record.py"))
NUMBER = r"[+−]?\d+\.\d+"
pytestmark = [
    pytest.mark.parametrize("name", RECORD["MODELS"]),
    pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning"),
    pytest.mark.usefixtures("short_chains_may_claim"),
]


def known(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def test_the_log_density(name):
    result = load(FOLDER / f"{name}.nc")
    model = result.model.build(result.data)
    density = Density(model)
    sizes = {model.rvs_to_values[rv].name: density.mask([rv]).sum() for rv in model.free_RVs}
    point = np.concatenate(list(RECORD["point"](sizes).values()))
    assert density.posterior.is_recorded
    assert density.posterior(point)[0] == pytest.approx(known(name)["log_density"], rel=1e-11)


def test_the_models_marks_leave_the_releases_diagnostics_and_priors(name):
    result = load(FOLDER / f"{name}.nc")
    model, figures = result.model.build(result.data), ("max_rhat", "min_ess_bulk", "min_ess_tail")
    again = diagnose("nuts", result.idata, model)
    for figure in figures:
        assert getattr(again, figure) == pytest.approx(getattr(result.diagnostics, figure))
    assert set(log_prior(model, result.posterior)) == set(result.idata["log_prior"])


def test_the_reports_numbers(name):
    page = page_of(load(FOLDER / f"{name}.nc"))
    tables, findings = page.results.tables(), [f"{x.answer} {x.detail}" for x in page.findings]
    now = iter(re.findall(NUMBER, " ".join(findings)))
    # The release sometimes gave a number twice running, in an answer and then in its detail.
    then = groupby(re.findall(NUMBER, " ".join(known(name)["findings"])))
    assert all(number in now for number, _ in then)
    for table, text in known(name)["tables"].items():
        if table == "scored":
            continue  # The release took unseen words as evidence of a group. See test_scoring.py.
        # A parameter's description in words is no number, and may be made plainer.
        expected = pd.read_csv(io.StringIO(text)).drop(columns="meaning", errors="ignore")
        found = pd.read_csv(io.StringIO(tables[table][expected.columns].to_csv(index=False)))
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-6, obj=table)


def test_saving_again_stores_less_and_loses_nothing(name, tmp_path):
    result = load(FOLDER / f"{name}.nc")
    result.save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as stored:
        assert "log_likelihood" not in stored
        assert not {"sizes", "list_lambda"} & set(stored["posterior"])
    again = load(tmp_path / "fit.nc")
    assert set(again.idata) == set(result.idata)
    for group in result.idata:
        theirs = result.idata[group].to_dataset()
        xr.testing.assert_allclose(again.idata[group].to_dataset(), theirs, rtol=1e-10)
