"""Editing a user's code changes no saved fit and reuses no replicate. No name evades the checks."""

import importlib
import sqlite3
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from swirlmc.data import SwirlError, SwirlWarning
from swirlmc.inference import Execution, fit, load
from swirlmc.inference.replicates import Outcome, keys_of, run_replicates
from swirlmc.models import Parameter, Prior, Swirl, Term
from swirlmc.models.lists.study import SimulatedGroup, simulate_study
from swirlmc.models.lists.terms import own

HERE = Path(__file__).parent
LISTS = simulate_study({"all": SimulatedGroup(30, 4, 0.3)}, [1, 0.5, 0], seed=1)[0]
SOURCE = """
import functools
import numpy as np
import lab_settings
from swirlmc.models import Parameter, Prior, Term

GLOBAL, TABLE, UNREAD = 1.0, np.ones(3), 1.0

def closing(value):
    return lambda: value

def helper(default=1.0):
    return default * GLOBAL

@functools.cache
def cached():
    return 1.0

class Base(Term):
    inherited = 1.0

class Edited(Base):
    name, equation, sentence, first = "edited", "boost × log s_i", "A boost.", 1
    parameters = (Parameter("boost", Prior("Normal", 2, 0.1)),)
    attribute, closure = 1.0, staticmethod(closing(1.0))

    def __init__(self):
        self.option = 1.0

    @property
    def scale(self):
        own = self.attribute * self.inherited * self.option * self.closure()
        return own * helper() * cached() * lab_settings.SCALE * sum(2.0 * x for x in TABLE) / 6

    def utility(self, choice, boost):
        return boost * self.scale * choice.log_sizes
"""
EDITS = {
    "class attribute": lambda lab: setattr(lab.Edited, "attribute", 3.0),
    "parent's attribute": lambda lab: setattr(lab.Base, "inherited", 3.0),
    "closure": lambda lab: setattr(lab.Edited.closure.__closure__[0], "cell_contents", 3.0),
    "helper's global": lambda lab: setattr(lab, "GLOBAL", 3.0),
    "helper's default": lambda lab: setattr(lab.helper, "__defaults__", (3.0,)),
    "cached helper": lambda lab: exec("@functools.cache\ndef cached(): return 3.0", vars(lab)),
    "array, in place": lambda lab: lab.TABLE.fill(3.0),
    "another module": lambda lab: setattr(lab.lab_settings, "SCALE", 3.0),
    "inner constant": lambda lab: exec(SOURCE.replace("2.0 * x", "6.0 * x"), vars(lab)),
}


class TwoPeaks(Term):
    name = "two_peaks"
    parameters = (Parameter("list_pull", Prior("Normal", 0, 3), per="sample"),)
    equation = "(list_pull² − 6.25) × [i is the first item]"
    sentence = "Its posterior has two peaks."
    first = 1
    centre = 6.25

    def utility(self, choice, list_pull):
        return (list_pull**2 - self.centre) * (np.arange(len(choice.items)) == 0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "lab_terms.py").write_text(SOURCE, "utf-8")
    (folder / "lab_settings.py").write_text("SCALE = 1.0\nUNREAD = 1.0\n")
    return folder


@pytest.fixture
def lab(folder, monkeypatch):
    """A user's module, imported afresh."""
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(own, "_TERMS", dict(own._TERMS))
    yield importlib.import_module("lab_terms")
    del sys.modules["lab_terms"], sys.modules["lab_settings"]


@pytest.fixture
def saved(lab, folder):
    if not (path := folder / "fit.nc").exists():
        fit(Swirl(terms=[lab.Edited()]), LISTS, "laplace", seed=1, draws=25).save(path)
    return path


def key(*terms):
    return keys_of("work", [Swirl(terms=terms)])


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_refused_by_a_saved_fit_and_changes_a_replicates_key(lab, saved, edit):
    before = key(lab.Edited())
    EDITS[edit](lab)
    assert lab.Edited().scale == 3
    assert key(lab.Edited()) != before
    with pytest.raises(SwirlError, match="'edited', or a value that it reads, has changed"):
        load(saved)


def test_what_changes_no_number_changes_nothing(lab, saved):
    before, fitted = key(lab.Edited()), load(saved).idata["log_likelihood"].to_dataset().load()
    lab.UNREAD = lab.lab_settings.UNREAD = 3.0
    exec("# Run again, further down.\n" + SOURCE, vars(lab))
    assert key(lab.Edited()) == before
    exec(SOURCE.replace("boost * self.scale", "self.scale * boost"), vars(lab))
    xr.testing.assert_allclose(load(saved).idata["log_likelihood"].to_dataset(), fitted)


def test_a_fit_keeps_its_options_and_outlasts_an_edit_that_is_undone(lab, tmp_path):
    term = lab.Edited()
    before, result = key(term), fit(Swirl(terms=[term]), LISTS, "laplace", seed=1, draws=25)
    expected = result.model.log_likelihood(LISTS, result.posterior)["responses"]
    term.option = lab.GLOBAL = 3.0
    for use in (result.posterior_predictive, result.idata["log_likelihood"]["responses"].load):
        with pytest.raises(SwirlError, match="has changed since this fit was made"):
            use()
    result.save(tmp_path / "fit.nc")
    lab.GLOBAL = 1.0
    assert key(term) != before
    found = load(tmp_path / "fit.nc").idata["log_likelihood"]["responses"]
    np.testing.assert_allclose(found, expected)


def test_code_that_cannot_be_read_is_never_taken_as_unchanged(lab):
    lab.Edited.lock = threading.Lock()
    assert key(lab.Edited()) != key(lab.Edited())


def test_a_subclass_of_swirl_is_followed_too():
    class Mine(Swirl):
        temperature = 1.0

    before = keys_of("work", [Mine()])
    assert keys_of("work", [Mine()]) == before
    Mine.temperature = 2.0
    assert keys_of("work", [Mine()]) != before


def test_workers_get_the_edit_and_stored_replicates_are_not_reused(lab, tmp_path):
    def scale(job):
        return Outcome("ok", [{"scale": job[0].terms[0].scale}])

    def scales():
        jobs = [(Swirl(terms=[lab.Edited()]), k) for k in range(2)]
        execution = Execution(workers=2, store=tmp_path / "replicates.sqlite", progress=False)
        return [found.rows[0]["scale"] for found in run_replicates(scale, jobs, "", execution)]

    class Unsendable(Term):
        """It plays no part here, and must not change how the others are sent."""

        name, database = "unsendable", sqlite3.connect(":memory:")

    assert scales() == [1, 1]
    Unsendable.database.close()
    del own._TERMS["unsendable"]
    lab.Edited.attribute, lab.GLOBAL, lab.lab_settings.SCALE = 2.0, 3.0, 5.0
    assert scales() == [30, 30]


@pytest.mark.parametrize("version", [5, 6])
def test_stored_fits_show_chains_that_disagree_and_notice_an_edit(version, monkeypatch):
    """The release found nothing wrong with the first of these, and stored that."""
    result = load(HERE / f"term_format_{version}.nc")
    assert np.ptp(result.posterior["list_pull"].mean("draw").to_numpy()) > 5
    assert result.diagnostics.worst["max_rhat"] == "list_pull"
    assert "The chains disagree" in result.diagnostics.problems[0]
    monkeypatch.setattr(TwoPeaks, "centre", 6.0)
    with pytest.raises(SwirlError, match="'two_peaks', or a value that it reads, has changed"):
        load(HERE / f"term_format_{version}.nc")


def test_a_parameter_is_checked_whatever_its_name():
    with pytest.warns(SwirlWarning) as caught:
        fit(Swirl(terms=[TwoPeaks()]), LISTS, seed=1, tune=200, draws=200)
    assert any("disagree" in (x := str(one.message)) and "list_pull" in x for one in caught)


def test_an_earlier_fit_with_nothing_to_check_against_says_so_once(tmp_path):
    tree = xr.load_datatree(HERE / "term_format_5.nc")
    del tree["sample_stats"]
    tree.isel(draw=slice(30)).to_netcdf(tmp_path / "fit.nc", engine="h5netcdf")
    with pytest.warns(SwirlWarning, match="nothing to check your own terms against"):
        result = load(tmp_path / "fit.nc")
    result.save(tmp_path / "fit.nc")
    assert load(tmp_path / "fit.nc").witness == result.witness
