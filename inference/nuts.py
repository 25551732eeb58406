"""NUTS, by nutpie. Its chains are threads, so a script needs no `__main__` guard."""

from typing import Any

from ..data import SwirlError
from ..data.progress import stage
from .backend import Run, Stopwatch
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
