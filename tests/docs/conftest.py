"""Fits that take moments and mean nothing, for showing that the manual's code runs.

Every search stops early. Other tests hold the real numbers.
"""

import ast
import warnings
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

import joblib
import matplotlib.pyplot as plt
import numpy as np
import nutpie
import pytensor
import pytest
from scipy import optimize
from threadpoolctl import threadpool_limits

from swirlmc.analysis.lists import checks, paper
from swirlmc.data import SwirlWarning
from swirlmc.inference import advi, ascent, nuts
from swirlmc.inference import map as map_method
from swirlmc.models.lists.prediction import predict
from swirlmc.models.lists.terms import own

SAMPLE = nutpie.sample


def sample(model, **settings):
    return SAMPLE(model, **settings | {"tune": 15, "draws": 25, "mindepth": 0, "maxdepth": 2})


def minimize(*arguments, options, **keywords):
    limit = {"maxfev": 1} if keywords["method"] == "COBYQA" else {"maxiter": 5}
    with np.errstate(all="ignore"):
        return optimize.minimize(*arguments, options=options | limit, **keywords)


@pytest.fixture(scope="module")
def hurried():
    with ExitStack() as stack:
        for change in [
            # For the examples that call PyMC themselves.
            pytensor.config.change_flags(mode="FAST_COMPILE"),
            patch.object(nutpie, "sample", sample),
            patch.object(nuts, "CHECKPOINTS", (25,)),
            patch.multiple(map_method, optimize=SimpleNamespace(minimize=minimize), MOST_EXACT=0),
            patch.multiple(ascent, optimize=SimpleNamespace(minimize=minimize), RESTARTS=1),
            patch.dict(advi.DEFAULTS, max_steps=20, draws=50),
            patch.object(predict, "SIMULATED_LISTS", 1),
            patch.object(checks.predictive_checks, "__defaults__", (10,)),
            patch.object(checks.prior_predictions, "__defaults__", (10,)),
            patch.dict(paper.divergences.__kwdefaults__, permutations=2),
            # An example's terms must not take the names of other tests' terms.
            patch.dict(own._TERMS),
            # Another process would know nothing of all this.
            joblib.parallel_config("sequential"),
            threadpool_limits(1),
        ]:
            stack.enter_context(change)
        yield


@pytest.fixture
def run_cells():
    """Run pieces of code in one namespace, printing a last expression as Jupyter would."""

    def run(cells, names):
        names["__name__"] = "__main__"
        with warnings.catch_warnings(), plt.rc_context(), patch.object(plt, "show", draw_figures):
            # So few draws fail every check. Any other warning is still an error.
            warnings.simplefilter("always", SwirlWarning)
            warnings.filterwarnings("always", "Estimated shape parameter of Pareto")
            for number, cell in enumerate(cells, 1):
                *body, last = ast.parse(cell).body
                for part, mode in [
                    (ast.Module(body, []), "exec"),
                    (ast.Interactive([last]), "single"),
                ]:
                    exec(compile(part, f"<cell {number}>", mode), names)
            draw_figures()

    return run


def draw_figures():
    for number in plt.get_fignums():
        plt.figure(number).draw_without_rendering()
    plt.close("all")
