"""`compare_methods`: one model fitted by every method that applies, and measured against NUTS."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from ..data import SwirlError, SwirlWarning
from ..data.files import records
from ..data.progress import Listener
from ..data.text import split_names
from ..inference import Fit
from ..inference.built_model import BuiltModel
from ..inference.diagnostics import reported
from ..inference.fitting import checked_settings, fit_built
from ..models import ResponseModel
from ..models.backend.density import MOST_SMALL
from ..models.specification import Specification
from .intervals import flat, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each is a method of `fit`, with the settings that make it so.
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "nuts": ("nuts", {}),
    "mle": ("mle", {}),
    "closed-form": ("closed-form", {}),
    "ep": ("ep", {}),
    "map": ("map", {}),
    "laplace": ("laplace", {}),
    "advi": ("advi", {"mean_field": False}),
    "mean-field": ("advi", {"mean_field": True}),
}
# The methods of the two papers. No model has both.
BASELINES = ("mle", "closed-form")
# A variable along one of these has a value for each word or person, so is never a main parameter.
MANY = {"item", "subject", "feature", "edge"}


@dataclass(frozen=True)
class MethodComparison:
    """`fits` are by method, with NUTS first. `skipped` says why each other method gave none."""

    fits: dict[str, Fit[Any, Any]]
    skipped: dict[str, str]
    command: str | None = None

    @property
    def nuts(self) -> Fit[Any, Any]:
        return self.fits["nuts"]

    @property
    def baseline(self) -> str | None:
        """`mle` or `closed-form`, if one applies."""
        return next((name for name in BASELINES if name in self.fits), None)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row for each method and each value of each parameter.

        `gap` is its mean less that of NUTS, and `baseline_gap` less that of the `baseline`, both
        in NUTS's posterior SDs. `width_ratio` is its 95% interval's width over that of NUTS.
        """
        names = reported(self.nuts.posterior, self.nuts.model.build(self.nuts.data))
        parts = (self._of(name) for name in names)
        return pd.concat([rows for part in parts for rows in part], ignore_index=True)

    def _of(self, name: Any) -> Iterator[pd.DataFrame]:
        exact = self.nuts.posterior[name]
        sd, dims = _columns(exact).std(axis=0), set(exact.dims)
        found = {
            method: pd.DataFrame(summarise(_columns(fit.posterior[name])))
            for method, fit in self.fits.items()
            if name in fit.posterior
        }
        labels = product(*(exact[dim].to_numpy().astype(str) for dim in exact.dims[2:]))
        about = {"parameter": name, "of": [", ".join(one) for one in labels]}
        about["is_main"] = len(sd) <= MOST_SMALL and not MANY & dims
        nuts, baseline = found["nuts"], found.get(self.baseline or "")
        for method, own in found.items():
            # The closed form repeats one value for each SD, which is no interval.
            own.loc[own["lower"] == own["upper"], ["lower", "upper"]] = np.nan
            rows = pd.DataFrame({"method": method} | about).join(own)
            rows["gap"] = (own["mean"] - nuts["mean"]) / sd
            rows["width_ratio"] = (own["upper"] - own["lower"]) / (nuts["upper"] - nuts["lower"])
            rows["baseline_gap"] = np.nan if baseline is None else (own - baseline)["mean"] / sd
            # A word outside an urn has a size of 0 in every draw.
            yield rows[sd > 0]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each method. Medians are over every value, and extremes over the main ones.

        `seconds` leave out preparing the model, which the methods share.
        """
        sizes = self.estimates[["gap", "width_ratio", "baseline_gap"]].abs()
        median = sizes.groupby(self.estimates["method"]).median()
        main = sizes[self.estimates["is_main"]].groupby(self.estimates["method"])
        columns = {
            "seconds": {method: fit.seconds["run"] for method, fit in self.fits.items()},
            "median_gap": median["gap"],
            "largest_gap": main["gap"].max(),
            "median_width_ratio": median["width_ratio"],
            "least_width_ratio": main["width_ratio"].min(),
            "median_baseline_gap": median["baseline_gap"],
            "ok": {method: fit.diagnostics.ok for method, fit in self.fits.items()},
        }
        return pd.DataFrame(columns, list(self.fits)).reset_index(names="method")

    def figure(self) -> "Figure":
        """The main parameters by each method, with the time that it took."""
        from .reports.methods_page import intervals

        return intervals(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"methods": self.table, "method_estimates": self.estimates}

    def to_json(self) -> dict[str, Any]:
        nuts = self.nuts
        return {
            "model": nuts.model.name,
            "seed": nuts.seed,
            "simulated": nuts.data.log.simulated,
            "data": nuts.data.counts(),
            "warnings": [*nuts.data.log.warnings, *nuts.warnings],
            "baseline": self.baseline,
            "methods": records(self.table),
            "estimates": records(self.estimates[self.estimates["is_main"]].drop(columns="is_main")),
            "problems": {name: list(fit.diagnostics.problems) for name, fit in self.fits.items()},
            "skipped": self.skipped,
        }

    def __repr__(self) -> str:
        return f"<MethodComparison: {self.nuts.model.name} by {', '.join(self.fits)}>"


def compare_methods(
    model: Specification,
    data: Any,
    methods: Sequence[str] | str | None = None,
    *,
    seed: int = 1,
    progress: Listener = True,
    **settings: Any,
) -> MethodComparison:
    """Fit `model` to lists or answers by NUTS, and by every other method that applies.

    `methods` chooses among `mle`, `closed-form`, `ep`, `map`, `laplace`, `advi` and `mean-field`,
    which is ADVI with no correlations. `settings` are those of `fit`. Only NUTS warns of a failed
    check, since everything is measured against it. The others' are in the result.
    """
    others = {"mle"} if isinstance(model, ResponseModel) else {"closed-form", "ep"}
    names = [name for name in METHODS if name not in others]
    if methods is not None:
        names = list(dict.fromkeys(["nuts", *map(str.lower, split_names(methods))]))
    if len(names) < 2 or not set(names) <= set(METHODS):
        raise SwirlError(f"--methods takes some of: {', '.join(list(METHODS)[1:])}.")
    checked_settings("nuts", seed, settings)

    built, fits, skipped = BuiltModel(model, model.prepare(data)), {}, {}
    for name in names:
        method, own = METHODS[name]
        try:
            fits[name] = fit_built(built, method, seed, progress, settings | own)
        except SwirlError as error:
            if name == "nuts":
                raise
            # The rest of the message advises another method, and those are all here.
            skipped[name] = error.for_commands.split(". ")[0].removesuffix(".") + "."
    for message in (*fits["nuts"].warnings, *fits["nuts"].diagnostics.problems):
        warnings.warn(message, SwirlWarning, stacklevel=2)
    return MethodComparison(fits, skipped)


def _columns(values: xr.DataArray) -> Any:
    draws = flat(values)
    return draws.reshape(len(draws), -1)
