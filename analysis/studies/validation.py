"""`validate`: is the inference right? Agreement with independent answers, then calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd

from ...data import SwirlError
from ...data.files import records
from ...data.text import split_names
from ...inference.replicates import Execution, check_count, run_replicates
from . import tally
from .agreement import RESPONSE_ONLY, agreement
from .calibration import LOG_LIKELIHOOD, RESPONSE_MODELS, WRONG, Trial, cost, ranks, uniformity

LIST_MODELS = ("independent", "swirl", "hierarchical", "personal", "runs", "network", "foraging")
MODELS = (*LIST_MODELS, *RESPONSE_MODELS)
METHODS = ("nuts", "advi", "laplace", "closed-form", "ep", "map")
QUICK = {"models": ("swirl", "response"), "methods": ("nuts", "closed-form", "map")}
REPLICATES, QUICK_REPLICATES = 200, 40
# A right sampler fails one model's calibration in a thousand.
LEVEL = 0.001
MOST_UNCONVERGED = 0.1
RUN = ["model", "method"]


@dataclass(frozen=True)
class Validation:
    """`errors` has a row for each model, method and parameter, `ranks` one for each replicate and
    quantity, and `fits` one for each replicate. `broken` says which comparisons could not run."""

    seed: int
    errors: pd.DataFrame
    ranks: pd.DataFrame
    fits: pd.DataFrame
    broken: tuple[str, ...] = ()
    command: str | None = None

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """A row for each model and method, with its worst parameter."""
        if self.errors.empty:
            return self.errors
        errors = self.errors.assign(size=self.errors["error_in_sd"].abs())
        return errors.groupby([*RUN, "against"], sort=False, as_index=False).agg(
            largest_error_in_sd=("size", "max"),
            least_sd_ratio=("sd_ratio", "min"),
            most_sd_ratio=("sd_ratio", "max"),
            seconds=("seconds", "first"),
            passed=("passed", "all"),
        )

    @cached_property
    def quantities(self) -> pd.DataFrame:
        """The calibration of each ranked quantity."""
        keys = [*RUN, "quantity"]
        parts = self.ranks.groupby(keys, sort=False)
        return pd.DataFrame(dict(zip(keys, key, strict=True)) | uniformity(x) for key, x in parts)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """A row for each model and method. `p` is the worst quantity's, times their number.

        NUTS passes if its ranks are uniform, and the wrong model if its are not. An approximation
        is measured and not judged, but no method may fail to fit. `run_again` counts the fits
        whose short run did not converge, and `unconverged` those whose longer one did not either.
        """
        rows = []
        again = self.ranks.drop_duplicates([*RUN, "replicate"]).query("run_again").value_counts(RUN)
        for row in tally.status_counts(self.fits, RUN).to_dict("records"):
            own = self.quantities[(self.quantities[RUN] == [row[key] for key in RUN]).all(axis=1)]
            if len(own):
                worst = own.sort_values("p").iloc[0]
                parameters = own[own["quantity"] != LOG_LIKELIHOOD]
                row |= {name: parameters[name].mean() for name in ("coverage_50", "coverage_95")}
                row |= {"least_coverage_95": parameters["coverage_95"].min()}
                row |= {"worst": worst["quantity"], "p": min(1.0, len(own) * worst["p"])}
            row["run_again"] = int(again.get((row["model"], row["method"]), 0))
            row["uniform"] = row.get("p", 0) >= LEVEL
            is_mixed = row["unconverged"] <= MOST_UNCONVERGED * row["replicates"]
            is_right = row["uniform"] != (row["model"] == WRONG) and is_mixed
            rows.append(
                row | {"passed": not row["failed"] and (row["method"] != "nuts" or is_right)}
            )
        return pd.DataFrame(rows)

    @property
    def failures(self) -> list[str]:
        found = list(self.broken)
        for row in self.agreement.to_dict("records"):
            if not row["passed"]:
                found.append(f"{row['model']} by {row['method']} disagrees with {row['against']}.")
        for row in self.calibration.to_dict("records"):
            if row["passed"]:
                continue
            if row["failed"] or row["uniform"] != (row["model"] == WRONG):
                cause = f"{row['failed']} fits failed and {row['unconverged']} did not converge"
            elif row["model"] == WRONG:
                cause = "this wrong model was not rejected, so the test needs more --replicates"
            else:
                cause = f"the ranks of {row['worst']} are not uniform"
            found.append(f"Calibration of {row['model']} by {row['method']}: {cause}.")
        return found

    @property
    def passed(self) -> bool:
        return not self.failures

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("agreement", "errors", "calibration", "quantities", "ranks", "fits")
        return tally.labelled({name: getattr(self, name) for name in names})

    def to_json(self) -> dict[str, Any]:
        return {
            "simulated": True,
            "passed": self.passed,
            "failures": self.failures,
            "seed": self.seed,
            "agreement": records(self.agreement),
            "calibration": records(self.calibration),
        }


def validate(
    models: Sequence[str] | str | None = None,
    methods: Sequence[str] | str | None = None,
    *,
    quick: bool = False,
    replicates: int | None = None,
    seed: int = 1,
    execution: Execution | None = None,
) -> Validation:
    """Check each of `models` under each of `methods`: by default all, or with `quick` a few.

    Each is compared with quadrature in a cut-down form, then calibrated over `replicates` small
    simulated studies. A deliberately wrong model goes through the same test, and must fail it.
    """
    execution = execution or Execution()
    names = _chosen(models, QUICK["models"] if quick else MODELS, MODELS, "--models")
    ways = _chosen(methods, QUICK["methods"] if quick else METHODS, METHODS, "--methods")
    if replicates is None:
        replicates = QUICK_REPLICATES if quick else REPLICATES
    runs = [
        (name, way)
        for name, way in product(names, ways)
        if way != "map" and (way not in RESPONSE_ONLY or name == "response")
    ]
    runs.append((WRONG, "nuts"))
    check_count(replicates, len(runs), seed)

    # Annotators' terms have too many parameters for quadrature, and are only calibrated.
    jobs = [(name, ways, seed) for name in names if not RESPONSE_MODELS.get(name)]
    compared = run_replicates(agreement, jobs, "Comparing each model's methods", execution)
    both = list(zip(jobs, compared, strict=True))
    errors = pd.DataFrame({"model": job[0]} | row for job, one in both for row in one.rows)
    broken = tuple(f"{job[0]} could not be fitted: {one.error}" for job, one in both if one.error)

    trials = [Trial(*run, k, seed) for run in runs for k in range(replicates)]
    title = f"Calibrating on {len(trials):,} fits"
    outcomes = run_replicates(ranks, trials, title, execution, lambda t: cost(t.model, t.method))
    about = [{"model": t.model, "method": t.method, "replicate": t.replicate + 1} for t in trials]
    return Validation(seed, errors, *tally.rows_and_counts(about, outcomes), broken)


def _chosen(
    given: Sequence[str] | str | None, usual: Sequence[str], known: Sequence[str], option: str
) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(map(str.lower, usual if given is None else split_names(given))))
    if not names or not set(names) <= set(known):
        raise SwirlError(f"{option} takes some of: {', '.join(known)}.")
    return names
