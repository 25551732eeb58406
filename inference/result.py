"""`Fit`: what every method returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic

import numpy as np
import xarray as xr
from typing_extensions import TypeVar

from ..data import Answers, Lists, SwirlError
from ..data.files import FilePath
from ..data.text import split_names
from ..models import ResponseModel, Swirl
from ..models.backend.density import prior_draws
from ..models.specification import Specification
from .diagnostics import Diagnostics
from .witness import Witness

Model = TypeVar("Model", bound=Specification, default=Specification, covariant=True)
Data = TypeVar("Data", default=Lists | Answers, covariant=True)


def spaced_draws(posterior: xr.Dataset, draws: int) -> xr.Dataset:
    chains, length = posterior.sizes["chain"], posterior.sizes["draw"]
    spaced = np.linspace(0, chains * length - 1, draws).round().astype(int)
    chain, draw = (xr.DataArray(i, dims="draw") for i in np.divmod(spaced, length))
    chosen = posterior.drop_vars(["chain", "draw"]).isel(chain=chain, draw=draw)
    return chosen.expand_dims(chain=[0]).assign_coords(draw=range(draws))


def draws_up_to(posterior: xr.Dataset, most: int) -> xr.Dataset:
    """`spaced_draws`, with none repeated."""
    return spaced_draws(posterior, min(most, posterior.sizes["chain"] * posterior.sizes["draw"]))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Generic[Model, Data]):
    """A model fitted to data. A point estimate is one draw of one chain.

    `data` is what was fitted, without those whom the model had to leave out. `settings` are the
    method's options, and `analysis` the choices that a report of this fit starts from. With
    a term or a model of your own, `witness` shows whether that has been edited since.
    """

    model: Model
    data: Data
    method: str
    idata: xr.DataTree
    diagnostics: Diagnostics
    seed: int
    settings: dict[str, Any]
    seconds: dict[str, float]
    versions: dict[str, str]
    warnings: tuple[str, ...] = ()
    analysis: dict[str, Any] = field(default_factory=dict)
    witness: Witness | None = None

    @staticmethod
    def of[M: Specification, D](model: M, data: D, idata: Any, *, seed: int = 1) -> "Fit[M, D]":
        """What PyMC's own functions found for `model.build(data)`, ready to report or save.

        `idata` comes from `pm.sample`, `pm.find_MAP` or `pm.fit(...).sample()`. Chains are checked
        as `fit` checks them. `seed` is for whatever is simulated from the result.
        """
        from .fitting import fit_of

        return fit_of(model, data, idata, seed)

    @property
    def posterior(self) -> xr.Dataset:
        return self.idata["posterior"].to_dataset()

    @property
    def is_point(self) -> bool:
        return self.method in ("mle", "map")

    def require_posterior(self, purpose: str) -> None:
        if self.is_point:
            raise SwirlError(
                f"{purpose} needs a posterior, and '{self.method}' gives one point. "
                "Fit by nuts, advi or laplace."
            )

    def require_unchanged(self) -> None:
        """Refuse to go on if a term or a model of your own has been edited since the fit."""
        if self.witness:
            self.witness.require(self.model, self.data)

    def posterior_predictive(
        self, draws: int = 500, seed: int | None = None, responses: bool = True
    ) -> xr.DataTree:
        """The study simulated again from `draws` evenly spaced draws, beside the observed data.

        From a point estimate, every simulation uses that point. Without `responses`, only their
        summaries are kept.
        """
        return self._predictive(
            "posterior", self.spaced_draws(draws), self._rng(seed, 1), responses
        )

    def spaced_draws(self, draws: int) -> xr.Dataset:
        """So many evenly spaced draws of the posterior, as one chain."""
        return spaced_draws(self.posterior, draws)

    def prior_predictive(
        self, draws: int = 500, seed: int | None = None, responses: bool = True
    ) -> xr.DataTree:
        """Draws from the priors and the studies that they predict, beside the observed data."""
        if not self.model.has_proper_priors:
            raise SwirlError("A flat prior cannot be drawn from. Give it a finite width.")
        rng = self._rng(seed, 2)
        prior = prior_draws(self.model.build(self.data), draws, rng)
        return self._predictive("prior", prior, rng, responses)

    def to_arviz(self, draws: int = 500, seed: int | None = None) -> xr.DataTree:
        """`idata`, completed for `az.loo`, `az.plot_prior_posterior` and the predictive plots.

        It gains `draws` from the priors, if they are proper, and as many simulated studies from
        them and from the posterior. The log-likelihood is each answer's or list's, or with
        favourite words each person's. ArviZ has its own use for the name `group`, so that dimension
        becomes `study_group`.
        """
        trees = [self.posterior_predictive(draws, seed, responses=False), self.idata]
        if self.model.has_proper_priors and self.method != "mle":
            trees.insert(0, self.prior_predictive(draws, seed, responses=False))
        groups = {name: node.to_dataset() for tree in trees for name, node in tree.children.items()}
        groups["observed_data"] = groups["observed_data"][list(groups["posterior_predictive"])]
        if len(parts := groups.get("log_likelihood", xr.Dataset())) > 1:
            groups["log_likelihood"] = parts.to_dataarray().sum("variable").to_dataset(name="lists")
        for name, values in groups.items():
            # Only each question's first pick is simulated.
            values = values.isel(step=0, drop=True, missing_dims="ignore")
            groups[name] = values.rename(group="study_group") if "group" in values.dims else values
        return xr.DataTree.from_dict(groups)

    def _rng(self, seed: int | None, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed if seed is None else seed, stream])

    def _predictive(
        self, group: str, draws: xr.Dataset, rng: np.random.Generator, responses: bool
    ) -> xr.DataTree:
        self.require_unchanged()
        return xr.DataTree.from_dict(
            {
                group: draws,
                f"{group}_predictive": self.model.simulate(self.data, draws, rng, responses),
                "observed_data": self.idata["observed_data"].to_dataset(),
            }
        )

    def save(self, path: FilePath, *, keep_columns: Sequence[str] | str = ()) -> None:
        """Write one netCDF file that `load` restores. It holds the participants' ids and responses.

        Of the lists' other columns, it holds those that the model uses and any `keep_columns`.
        """
        from .storage import save

        kept = {"keep_columns": list(split_names(keep_columns))} if keep_columns else {}
        save(replace(self, analysis=self.analysis | kept), path)

    def __repr__(self) -> str:
        return f"<Fit: {self.model.name} by {self.method}, seed {self.seed}, of {self.data!r}>"


type ListFit = Fit[Swirl, Lists]
type ChoiceFit = Fit[ResponseModel, Answers]
