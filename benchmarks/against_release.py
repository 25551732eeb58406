"""The main commands beside those of commit ec7ba2d, which compiled a model for every study.

python benchmarks/against_release.py [analyze] [classify] [compare] [score] [choices] times only
those named. Each version starts with empty caches, and keeps them from one command to the next.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import DATA, seconds, show

RELEASE, ROOT = "ec7ba2d", Path(__file__).parents[1]
LUNDIN, HILLS = DATA / "lundin2020/sz_data.txt", DATA / "hills2012/psyrev_data.txt"
GROUPS = ["--groups", DATA / "lundin2020/diagnostic_group_codes.xlsx"]


def unpack_release(folder):
    archive = folder / "release.tar"
    subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, RELEASE], check=True)
    shutil.unpack_archive(archive, folder / "release/swirlmc", filter="data")
    compileall.compile_dir(folder / "release", quiet=1)


def run(version, *arguments):
    """What Python prints, with this version and its own caches."""
    environment = {"PYTHONPATH": str(version), "NUMBA_CACHE_DIR": str(version / "numba")}
    environment["PYTENSOR_FLAGS"] = f"base_compiledir={version / 'pytensor'}"
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, check=True
    ).stdout


def both(folder, title, *arguments, most, new=()):
    """What the release and this version print as JSON. Only this version gets the `new` flags."""
    found, times = [], []
    for version, more in ((folder / "release", ()), (folder / "now", new)):
        began = time.perf_counter()
        printed = run(
            version, "-m", "swirlmc.app", *arguments, *more, "--out", version / "out", "--json"
        )
        times.append(time.perf_counter() - began)
        found.append(json.loads(printed))
    print(f"{title}: the release {times[0]:.1f} s, now {times[1]:.1f} s")
    show("  Ratio", times[1] / times[0], most=most)
    return found


def analyze(folder):
    lines = LUNDIN.read_text().splitlines(keepends=True)
    (folder / "other.txt").write_text("".join(x for k, x in enumerate(lines) if k % 100 != 99))
    studies = {"First analyze": (LUNDIN, 1 / 2), "Second study": (folder / "other.txt", 1 / 3)}
    for title, (lists, most) in studies.items():
        results = both(folder, title, "analyze", lists, *GROUPS, most=most)
        print("  Checks passed:", *(one["diagnostics"]["ok"] for one in results))
        pairs = zip(*(one["contrasts"] for one in results), strict=True)
        gap = max(abs(a["mean"] - b["mean"]) / (a["upper"] - a["lower"]) * 3.92 for a, b in pairs)
        print(f"  Contrasts differ by at most {gap:.2f} posterior SDs")
        sizes = [(folder / name / "out/fit.nc").stat().st_size / 1e6 for name in ("release", "now")]
        show(f"  fit.nc in MB, which was {sizes[0]:.0f}", sizes[1], most=25)


def classify(folder):
    arguments = ["classify", LUNDIN, *GROUPS, "--contrast", "HC,SZ"]
    results = both(folder, "classify", *arguments, most=1 / 3)
    print("  AUC:", *(f"{one['auc']:.3f}" for one in results))
    scores = [[row["hierarchical"] for row in one["people"]] for one in results]
    print(f"  People's scores correlate at {np.corrcoef(scores)[0, 1]:.4f}")


def compare(folder):
    models = "independent,swirl,runs,network"
    results = both(folder, "compare", "compare", HILLS, "--models", models, most=1 / 3)
    for name in models.split(","):
        print(f"  elpd of {name}:", *(f"{one['models'][name]['elpd']:.1f}" for one in results))


def choices(folder):
    """Ruddit by NUTS: the release's plain model, and this version's with the three terms."""
    file = DATA / "ruddit/Ruddit_individual_annotations.csv"
    arguments = ["choices", "fit", file, "--exclude", "gold_comment", "--seed", "1"]
    terms = "--worst-scale", "--position-bias", "--lapses"
    published = pd.read_csv(DATA / "ruddit/Ruddit.csv", index_col=0)["offensiveness_score"]
    for one in both(folder, "choices fit", *arguments, most=1 / 2, new=terms):
        missed = [row["statistic"] for row in one["checks"] if row["misfit"]]
        agreement = published.corr(pd.Series(one["utilities"]), "spearman")
        print(
            f"  {one['seconds']}; {one['diagnostics']}; missed {missed}; Spearman {agreement:.4f}"
        )


IN_PYTHON = """
import sys, time
from swirlmc import analysis, data, inference
opened = data.load_norms if sys.argv[1].endswith("norms.nc") else inference.load
score, lists = analysis.score_people, data.read_lists(sys.argv[2])
for _ in range(2):
    began = time.perf_counter()
    score(opened(sys.argv[1]), lists, progress=False)
print(time.perf_counter() - began)
"""


def score(folder):
    """One person against lundin2020: the release from its fit, and this version from norms."""
    both(folder, "analyze", "analyze", LUNDIN, *GROUPS, most=1 / 2)
    sources, one = [folder / "release/out/fit.nc", folder / "now/norms.nc"], folder / "one.txt"
    one.write_text("".join(HILLS.read_text().splitlines(keepends=True)[:35]))
    arguments = [folder / "now/out/fit.nc", "--out", sources[1], "--category", "animals"]
    run(folder / "now", "-m", "swirlmc.app", "norms", *arguments)
    versions = dict(zip([folder / "release", folder / "now"], sources, strict=True)).items()
    commands = [
        partial(run, version, "-m", "swirlmc.app", "score", source, one, "--out", version / "one")
        for version, source in versions
    ]
    calls = [float(run(version, "-c", IN_PYTHON, source, one)) for version, source in versions]
    for title, (before, now) in {"The command": seconds(*commands), "In Python": calls}.items():
        show(f"{title}: the release {before:.2f} s, now {now:.2f} s. Ratio", now / before, most=0.2)
    show("The norms in MB", sources[1].stat().st_size / 1e6, most=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        unpack_release(Path(name))
        for job in (analyze, classify, compare, score, choices):
            if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
                job(Path(name))
