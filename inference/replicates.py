"""The replicates of a simulation study: stored as they finish, and counted when they fail."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import numpy as np
import xarray as xr

from ..data import SwirlError
from ..data.files import FilePath
from ..data.progress import Listener
from .built_model import BuiltModel
from .diagnostics import is_roughly_mixed
from .fitting import METHODS, PACKAGES, checked_settings
from .forecast import Cost, forecast
from .runner import run_jobs
from .user_code import Hashes

# What turns a store of each format into the next. An empty file has format 0.
MIGRATIONS = {0: "CREATE TABLE replicates (key TEXT PRIMARY KEY, outcome TEXT NOT NULL)"}
FORMAT_VERSION = len(MIGRATIONS)
# A replicate is read for a few quantities, and its noise averages out over the study.
SHORT_RUN = {"chains": 2, "tune": 300, "draws": 500}
MOST_REPLICATES = 1_000_000
CHEAPER = "For a rougher answer, give fewer --replicates. Those that are stored need no repeating."


@dataclass(frozen=True)
class Outcome:
    """`rows` are plain JSON values. A failed replicate has none, and an `error`."""

    status: Literal["ok", "unconverged", "failed"]
    rows: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""

    @classmethod
    def of(cls, rows: Iterable[dict[str, Any]], converged: bool) -> "Outcome":
        return cls("ok" if converged else "unconverged", list(rows))


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Where a study runs. None of it changes the result.

    `store` is a file that keeps finished replicates, from which a repeated call goes on.
    """

    workers: int | None = None
    scheduler: str | None = None
    store: FilePath | None = None
    progress: Listener = True


def check_count(replicates: int, fits_each: int, seed: int, option: str = "--replicates") -> None:
    if replicates < 2 or replicates * fits_each > MOST_REPLICATES:
        raise SwirlError(f"{option} must be 2 or more, with up to {MOST_REPLICATES:,} fits in all.")
    if not 0 <= seed < 2**63:
        raise SwirlError("The seed must be a whole number from 0 to 2^63 − 1.")


def short_settings(method: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of `fit` that one replicate uses."""
    given = {name: value for name, value in settings.items() if value is not None}
    usual = SHORT_RUN if method == "nuts" else {"draws": 1000}
    return checked_settings(method, None, usual | given | {"cores": 1})


def draw_posterior(
    built: BuiltModel, method: str, seed: int, settings: Mapping[str, Any]
) -> xr.Dataset:
    """A fit's draws alone. Its pointwise densities and checks would take longer than they do."""
    run = METHODS[method][0](built, seed, False, **settings)
    if run.sample_stats is None:
        return run.posterior
    return run.posterior.assign_attrs(divergences=int(run.sample_stats["diverging"].sum()))


def has_converged(posterior: xr.Dataset, quantities: Iterable[Any]) -> bool:
    """What the optimiser reported, or else whether each chain × draw array has mixed."""
    if "converged" in posterior.attrs:
        return bool(posterior.attrs["converged"])
    return all(is_roughly_mixed(draws, posterior.attrs["divergences"]) for draws in quantities)


@cache
def version(package: str) -> str:
    """The package's version, with a digest of the code that decides an outcome.

    The version alone would let replicates be reused after the source was edited.
    """
    digest = hashlib.sha256(" ".join(map(metadata.version, PACKAGES)).encode())
    root = Path(__file__).parents[1]
    for folder in ("data", "models", "inference", "analysis"):
        for file in sorted((root / folder).rglob("*.py")):
            if "reports" not in file.relative_to(root).parts:
                digest.update(file.read_bytes())
    return f"{metadata.version(package)}+{digest.hexdigest()}"


def keys_of(work: str, jobs: Iterable[Any]) -> list[str]:
    """A job holds everything else that decides its outcome, so its hash is that outcome's key."""
    hashes = Hashes()
    return [hashes.of((version("swirlmc"), work, job)) for job in jobs]


def run_replicates[Job](
    work: Callable[[Job], Outcome],
    jobs: Sequence[Job],
    title: str,
    execution: Execution,
    cost: Callable[[Job], Cost] | None = None,
) -> list[Outcome]:
    keys = keys_of(work.__name__, jobs)
    with _opened(execution.store) as store:
        # A failure may have been the machine's, so it is tried again.
        stored = store.execute("SELECT key, outcome FROM replicates")
        known = {key: text for key, text in stored if json.loads(text)["status"] != "failed"}
        waiting = [index for index, key in enumerate(keys) if key not in known]
        if done := len(jobs) - len(waiting):
            title += f" ({done:,} are stored already)"

        def keep(index: int, outcome: str) -> None:
            known[keys[waiting[index]]] = outcome
            with store:
                store.execute(
                    "REPLACE INTO replicates VALUES (?, ?)", (keys[waiting[index]], outcome)
                )

        seconds = None
        if cost is not None and waiting and not execution.scheduler:
            costs = [cost(jobs[index]) for index in waiting]
            seconds = forecast(costs, execution.workers, CHEAPER, execution.progress)
        run_jobs(
            partial(_attempt, work),
            [jobs[index] for index in waiting],
            title,
            workers=execution.workers,
            scheduler=execution.scheduler,
            progress=execution.progress,
            seconds=seconds,
            keep=keep,
        )
    return [Outcome(**json.loads(known[key])) for key in keys]


def _attempt[Job](work: Callable[[Job], Outcome], job: Job) -> str:
    try:
        with np.errstate(all="ignore"):
            outcome = work(job)
    except (ValueError, RuntimeError, ArithmeticError) as error:
        outcome = Outcome(
            "failed", error=getattr(error, "for_commands", str(error)).partition("\n")[0]
        )
    return json.dumps(asdict(outcome), default=np.generic.item)


@contextmanager
def _opened(path: FilePath | None) -> Iterator[sqlite3.Connection]:
    if path is not None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(":memory:" if path is None else path)) as store:
            (found,) = store.execute("PRAGMA user_version").fetchone()
            if found > FORMAT_VERSION:
                raise SwirlError(
                    f"{path} has format {found}, and this swirlmc reads up to {FORMAT_VERSION}. "
                    "Upgrade swirlmc."
                )
            if not found and store.execute("SELECT * FROM sqlite_master").fetchall():
                raise SwirlError(
                    f"{path} holds something other than replicates. Name another file."
                )
            for start in range(found, FORMAT_VERSION):
                store.executescript(
                    f"BEGIN; {MIGRATIONS[start]}; PRAGMA user_version = {start + 1}; COMMIT;"
                )
            yield store
    except sqlite3.Error as error:
        raise SwirlError(
            f"{path} cannot keep the replicates ({error}). Check that there is space, or move it "
            "away to start afresh."
        ) from error
