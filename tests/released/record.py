"""Wrote the fits in this folder, of simulated lists, and the numbers beside each.

It was run with commit ec7ba2d installed. The files are what that release's users have stored, so
they are never written again.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from swirlmc.analysis import score_people, write_results
from swirlmc.data import read_lists
from swirlmc.inference import fit, load
from swirlmc.models import Swirl
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

FOLDER = Path(__file__).parent
PRESETS = ("independent", "swirl", "hierarchical", "personal", "runs", "network")
MODELS = {name: Swirl.preset(name, by_group=True) for name in PRESETS} | {
    "within": Swirl.preset("hierarchical", within="visit", covariates="age", lengths="flexible"),
    "joint": Swirl.preset("hierarchical", joint=True),
}
# The other tables grow with the draws, the words or the people, and restate these.
TABLES = ("effects", "estimates", "slopes", "people", "scales", "group_mle", "divergences")
TABLES += ("personal_sizes", "checks", "edges")


def study(name):
    rng = np.random.default_rng(0)
    beta, points = rng.normal(size=12), rng.normal(size=(12, 4))
    groups = {"control": SimulatedGroup(4, 9, 0.03), "patient": SimulatedGroup(4, 7, 0.7)}
    if name == "joint":
        frames = []
        for seed, category in enumerate(["f", "s", "animals"]):
            items = [f"{category[0]}word{k}" for k in range(12)]
            frame = simulate_study(groups, beta, seed=seed, items=items)[0].to_frame()
            frames.append(frame.drop(columns="age").assign(category=category))
        return read_lists(pd.concat(frames))
    lists, _ = simulate_study(groups, beta, seed=1, visits=["pre", "post"])
    vectors = {f"item{k}": point for k, point in enumerate(points)}
    return lists.with_similarity(vectors) if MODELS[name].has_cueing else lists


def newcomers(result):
    """Two of the fitted people, under other ids."""
    frame = (
        result.data.to_frame()
        .drop(columns="list", errors="ignore")
        .query("subject in ['S001', 'S008']")
    )
    return read_lists(frame.assign(subject="new " + frame["subject"]))


def point(sizes):
    """Values for each unconstrained variable, which need not be stored."""
    return {name: 0.4 * np.sin(len(name) + np.arange(size)) for name, size in sizes.items()}


def numbers(result, out):
    found = write_results(result, out)
    paths = [path for name in TABLES for path in out.glob(f"tables/{name}.csv")]
    tables = {path.stem: pd.read_csv(path) for path in paths}
    if result.model.by_person:
        tables["scored"] = score_people(result, newcomers(result)).people
    return tables, [f"{one['answer']} {one['detail']}" for one in found["findings"]]


def record(name, out):
    result = fit(MODELS[name], study(name), seed=1, chains=2, tune=300, draws=30)
    write_results(result, out)
    (out / "fit.nc").replace(FOLDER / f"{name}.nc")
    tables, findings = numbers(load(FOLDER / f"{name}.nc"), out)
    model = result.model.build(result.data)
    start = model.initial_point()
    values = point({name: value.size for name, value in start.items()})
    logp = model.compile_logp()({k: x.reshape(start[k].shape) for k, x in values.items()})
    known = {"log_density": float(logp), "findings": findings}
    known["tables"] = {
        k: table.to_csv(index=False, float_format="%.9g") for k, table in tables.items()
    }
    (FOLDER / f"{name}.json").write_text(json.dumps(known, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    warnings.simplefilter("ignore")
    for name in MODELS:
        with TemporaryDirectory() as folder:
            record(name, Path(folder))
