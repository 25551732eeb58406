"""NUTS, by nutpie. Its chains are threads, so a script needs no `__main__` guard."""

from typing import Any

import numpy as np
import xarray as xr

from ..data import SwirlError
from ..data.progress import stage
from .backend import Run, Stopwatch
from .density import FlatModel
from .program import Program

DEFAULTS = {"chains": 4, "tune": 1000, "draws": 1000, "target_accept": 0.9, "cores": None}


def fit_nuts(program: Program, seed: int, progress: bool, **settings: Any) -> Run:
    import nutpie

    watch = Stopwatch()
    with stage("Compiling the model (about a minute the first time)", progress):
        compiled = program.compiled("nuts", lambda: nutpie.compile_pymc_model(program.model))
        if values := {data.name: data.get_value() for data in program.model.data_vars}:
            compiled = compiled.with_data(**values)
    compile_seconds = watch.lap()

    chains, total = settings["chains"], settings["chains"] * (settings["tune"] + settings["draws"])
    done = 0

    def count(each_chain: list[Any]) -> None:
        nonlocal done
        done = sum(chain.finished_draws for chain in each_chain)

    with stage(f"Sampling {chains} chain{'s' * (chains > 1)}", progress) as update:
        # Blocking, nutpie would answer Ctrl-C with the draws so far, as if it had finished.
        sampler = nutpie.sample(
            compiled,
            **settings,
            seed=seed,
            save_warmup=False,
            blocking=False,
            progress_bar=False,
            progress_callback=count,
        )
        try:
            while True:
                try:
                    trace = sampler.wait(timeout=2)
                    break
                except TimeoutError:
                    update(f"{done / total:.0%}")
        except KeyboardInterrupt:
            sampler.cancel()
            raise
        except RuntimeError as error:
            raise SwirlError(
                f"Sampling failed ({str(error).splitlines()[0]}). Check any priors that you set."
            ) from error
    posterior, stats = trace["posterior"].to_dataset(), trace["sample_stats"].to_dataset()
    kept = ["diverging", "energy", "logp", "n_steps", "depth", "step_size", "maxdepth_reached"]
    return Run(posterior, compile_seconds, watch.lap(), stats[kept])


def sample_briefly(program: Program, names: list[str], seed: int, **settings: Any) -> xr.Dataset:
    """A few variables from a short run on one core, with the divergences in its attrs.

    nutpie calls a Python function here, which PyTensor caches whole. That saves more in compiling
    than a short run loses in speed.
    """
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    flat = program.compiled("flat", lambda: FlatModel(program.model))
    density = program.compiled("gradient", lambda: flat.with_gradient(program.model.logp()))
    start = flat.start()

    def log_density(point: Any) -> tuple[float, Any]:
        value, gradient = density(np.array(point))
        return float(value), gradient

    compiled = from_pyfunc(
        len(start),
        lambda: log_density,
        lambda *_: lambda point: {"point": np.array(point)},
        [np.dtype(float)],
        [start.shape],
        ["point"],
        make_initial_point_fn=lambda seed: np.random.default_rng(seed).normal(start, 0.3),
    )
    trace = nutpie.sample(
        compiled, **settings, cores=1, seed=seed, save_warmup=False, progress_bar=False
    )
    chains = [flat.to_draws(points, names) for points in trace["posterior"]["point"].to_numpy()]
    draws = xr.concat(chains, "chain").assign_coords(chain=range(len(chains)))
    draws.attrs = {"divergences": int(trace["sample_stats"]["diverging"].sum())}
    return draws
