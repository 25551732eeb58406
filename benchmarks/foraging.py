"""The foraging model on real lists. Name some of: held_out, speed, analyze, reliability."""

import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from measure import DATA, seconds, show

from swirlmc.analysis import compare
from swirlmc.data import load_dataset
from swirlmc.models import Swirl

# Run under each version of the package. It prints the seconds for the model's value and gradient.
GRADIENT = """
import sys, timeit
import numpy as np, pytensor, pytensor.tensor as pt
from pymc.pytensorf import join_nonshared_inputs
from swirlmc.data import load_dataset
from swirlmc.models import Swirl
model = Swirl.preset(sys.argv[1]).build(load_dataset("hills2012"))
start = model.initial_point()
(logp,), flat = join_nonshared_inputs(start, [model.logp()], model.value_vars)
function = pytensor.function([flat], [logp, pt.grad(logp, flat)], mode="NUMBA", trust_input=True)
point = np.concatenate([np.ravel(start[value.name]) for value in model.value_vars]) + 0.1
print(min(timeit.repeat(lambda: function(point), number=20, repeat=10)) / 20)
"""


def held_out():
    models = {name: Swirl.preset(name) for name in ("runs", "network", "foraging")}
    models["associations"] = Swirl.preset("foraging", cues="meaning,associations")
    table = compare(models, load_dataset("hills2012"), progress=False).table()
    nats = -table.set_index("model")["per_response"]
    print(table[["model", "per_response", "difference", "difference_se", "failed_fits"]].round(3))
    show("Nats a word, foraging", nats["foraging"], most=round(nats["runs"], 3))
    show("Nats a word, with associations", nats["associations"], most=round(nats["network"], 3))
    for name in ("kumar2024", "hills2012_timed"):
        lists = load_dataset(name, category="animals")
        row = compare(["foraging"], lists, progress=False).table().iloc[0]
        title = f"Nats gained a wait, {name} (SE {row['gain_per_wait_se']:.3f})"
        show(title, row["gain_per_wait"], least=0.12)


def speed():
    from against_release import unpack_release

    from swirlmc.inference.built_model import BuiltModel

    with tempfile.TemporaryDirectory() as folder:
        unpack_release(Path(folder))
        command = [sys.executable, "-c", GRADIENT, "runs"]
        done = subprocess.run(command, cwd=Path(folder, "release"), capture_output=True, check=True)
    model, gradients = Swirl.preset("foraging"), []
    lists = model.prepare(load_dataset("hills2012"))
    for copies in (1, 10, 100):
        table = lists.table.iloc[np.tile(np.arange(len(lists)), copies)].reset_index(drop=True)
        table["subject"] = table["list"] = table.index.astype(str)
        tiled = {name: np.tile(getattr(lists, name), copies) for name in ("codes", "lengths")}
        built = BuiltModel(model, replace(lists, **tiled, _table=table, _variables=table[[]]))
        gradients.append(partial(built.function("nuts"), built.density.start + 0.1))
    one, ten, hundred = seconds(*gradients, calls=20)
    print(f"Released runs {float(done.stdout) * 1e3:.2f} ms, foraging {one * 1e3:.2f} ms")
    show("Times as fast", float(done.stdout) / one, least=1)
    show("Time for 14,100 people over that for 1,410", hundred / ten, most=12)


def analyze():
    taken = {}
    for model in ("hierarchical", "foraging"):
        with tempfile.TemporaryDirectory() as folder:
            command = ["-m", "swirlmc.app", "analyze", DATA / "kumar2024/reed_animals_RTs.csv"]
            began = time.perf_counter()
            command += ["--model", model, "--out", folder]
            done = subprocess.run([sys.executable, *command], capture_output=True, check=True)
            taken[model] = time.perf_counter() - began
        print(f"{model}: {taken[model]:.0f} s, passed its checks: {b'passed' in done.stdout}")
    show("Ratio", taken["foraging"] / taken["hierarchical"], most=6)


def reliability():
    from swirlmc.analysis import fit_categories
    from swirlmc.analysis.lists.reliability import reliability as across

    lists = load_dataset("hills2012_timed")
    fits = fit_categories(Swirl.preset("foraging"), lists, "map", progress=False).fits
    print(across(list(fits.values())).round(2).to_string(index=False))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or ["held_out", "speed", "analyze", "reliability"]:
        globals()[name]()
