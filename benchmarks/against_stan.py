"""NUTS and `analyze` beside Stan, optimised by stanc's --O1. Needs CmdStan: see validation.md.

With the argument `analyze`, only that is timed.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import arviz as az
import cmdstanpy
import numpy as np
import pandas as pd
from measure import DATA, show

from swirlmc.data import load_dataset
from swirlmc.inference import fit
from swirlmc.models import Swirl

CHAINS, CORES, TUNE, DRAWS = 4, 2, 1000, 1000
SHARED_PARAMETERS = ["sigma", "beta", "logit_alpha"]


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def as_first_seen(lists):
    """Each item's number if they are counted as they appear, which makes Stan much quicker."""
    return np.argsort(pd.unique(lists.codes))


def sample_stan(model, lists, seed):
    data = {
        "T": len(lists.codes),
        "V": len(lists.items),
        "item": as_first_seen(lists)[lists.codes] + 1,
        "seen": pd.Series(lists.codes)
        .groupby([lists.list_index, lists.codes])
        .cumcount()
        .to_numpy(),
        "first": np.arange(len(lists.codes)) - lists.positions + 1,
    }
    options = {"iter_warmup": TUNE, "iter_sampling": DRAWS, "show_progress": False}
    return timed(model.sample, data, chains=CHAINS, parallel_chains=CORES, seed=seed, **options)


def smallest_ess(posterior):
    ess = az.ess(posterior[SHARED_PARAMETERS], method="bulk")
    return min(float(values.min()) for values in ess.data_vars.values())


def gap_in_sds(ours, theirs):
    ours, theirs = (draws.to_numpy().reshape(CHAINS * DRAWS, -1) for draws in (ours, theirs))
    return np.max(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / theirs.std(axis=0))


def compare_sampling(model):
    lists, ratios = load_dataset("hills2012"), []
    for seed in range(1, 6):
        stan, stan_seconds = sample_stan(model, lists, seed)
        theirs = stan.draws_xr(SHARED_PARAMETERS).isel(beta_dim_0=as_first_seen(lists))
        ours = fit(
            Swirl(),
            lists,
            seed=seed,
            chains=CHAINS,
            cores=CORES,
            tune=TUNE,
            draws=DRAWS,
            progress=False,
        )
        gap = max(gap_in_sds(ours.posterior[name], theirs[name]) for name in SHARED_PARAMETERS)
        rates = (
            smallest_ess(ours.posterior) / ours.seconds["run"],
            smallest_ess(theirs) / stan_seconds,
        )
        ratios.append(rates[0] / rates[1])
        print(
            f"Seed {seed}: {rates[0]:.0f} ESS/s in {ours.seconds['run']:.1f} s, "
            f"Stan {rates[1]:.0f} in {stan_seconds:.1f} s; means differ by at most {gap:.2f} SD"
        )
    show("Smallest bulk ESS per second, over Stan's (median)", statistics.median(ratios), least=12)


def compare_analysis(model, compile_seconds, folder):
    study = DATA / "lundin2020"
    command = [sys.executable, "-m", "swirlmc.app", "analyze", study / "sz_data.txt"]
    command += ["--groups", study / "diagnostic_group_codes.xlsx", "--out", folder / "out"]
    _, second = (timed(subprocess.run, command, check=True, capture_output=True)[1] for _ in "12")
    sampling = sample_stan(model, load_dataset("lundin2020"), 1)[1]
    print(
        f"Second analyze {second:.1f} s; Stan compiles in {compile_seconds:.1f} s "
        f"and samples in {sampling:.1f} s"
    )
    show("analyze's time over Stan's", second / (compile_seconds + sampling), most=1)


if __name__ == "__main__":
    cmdstanpy.disable_logging()
    with tempfile.TemporaryDirectory() as name:
        source = shutil.copy(Path(__file__).with_name("swirl.stan"), name)
        # Stan's first build also compiles its own library, so the second is the one timed.
        build = partial(cmdstanpy.compile_stan_file, source, stanc_options={"O1": True})
        build()
        program, compile_seconds = timed(build, force=True)
        model = cmdstanpy.CmdStanModel(exe_file=program)
        compare_analysis(model, compile_seconds, Path(name))
        if sys.argv[1:] != ["analyze"]:
            compare_sampling(model)
