"""Fits that take seconds and mean nothing, for showing that the manual's code runs.

Compiling a model takes far longer than a few draws do, and the manual has many models. So graphs
run in PyTensor's Python mode, and every search stops early. Other tests hold the real numbers.
"""

import ast
import warnings
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import joblib
import matplotlib.pyplot as plt
import numpy as np
import nutpie
import pandas as pd
import pytensor
import pytest
from nutpie.compiled_pyfunc import from_pyfunc
from scipy import optimize
from threadpoolctl import threadpool_limits

from swirlmc.data import SwirlWarning
from swirlmc.inference import advi, runner
from swirlmc.inference import map as map_method
from swirlmc.inference.density import FlatModel

SAMPLE = nutpie.sample


def uncompiled(model, **_):
    flat = FlatModel(model)
    density, start = flat.with_gradient(model.logp()), flat.start()
    outputs, vector = flat._join(model.replace_rvs_by_values(model.unobserved_RVs))
    values_at = pytensor.function([vector], outputs)
    names = [variable.name for variable in model.unobserved_RVs]

    def log_density(point, **_):
        with np.errstate(all="ignore"):
            value, gradient = density(np.array(point))
        return float(value), np.array(gradient)

    def expand(point, **_):
        values = values_at(np.array(point))
        return {name: np.array(x, float, order="C") for name, x in zip(names, values, strict=True)}

    return from_pyfunc(
        len(start),
        lambda: log_density,
        lambda *_: expand,
        [np.dtype(float)] * len(names),
        [value.shape for value in expand(start).values()],
        names,
        coords={name: pd.Index(labels) for name, labels in model.coords.items()},
        dims={
            name: tuple(dims) for name, dims in model.named_vars_to_dims.items() if name in names
        },
        shared_data={data.name: None for data in model.data_vars},
        make_initial_point_fn=lambda seed: np.random.default_rng(seed).normal(start, 0.1),
    )


def sample(model, **settings):
    brief = {"chains": 2, "cores": 1, "tune": 15, "draws": 25, "maxdepth": 2}
    return SAMPLE(model, **settings | brief)


def minimize(*arguments, options, **keywords):
    limit = {"maxfev": 1} if keywords["method"] == "COBYQA" else {"maxiter": 5}
    with np.errstate(all="ignore"):
        return optimize.minimize(*arguments, options=options | limit, **keywords)


@contextmanager
def at_once(work, *arguments):
    yield lambda: work(*arguments)


@pytest.fixture(scope="module")
def hurried():
    with ExitStack() as stack:
        for change in [
            pytensor.config.change_flags(mode="FAST_COMPILE"),
            patch.multiple(nutpie, compile_pymc_model=uncompiled, sample=sample),
            patch.multiple(
                map_method, optimize=SimpleNamespace(minimize=minimize), RESTARTS=1, MOST_EXACT=0
            ),
            patch.dict(advi.DEFAULTS, max_steps=20, draws=50),
            # Another process would know nothing of all this.
            patch.multiple(runner, cpu_count=lambda: 1, in_background=at_once),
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
