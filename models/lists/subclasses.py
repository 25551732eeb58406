"""What can be asked of a subclass of `Swirl` that builds a PyMC model of its own.

Predictions and reports come from the terms, which such a model need not follow. So the two are
compared at a point, and whatever they disagree on is refused.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import xarray as xr

from ...data import SwirlError
from ..backend.density import Density, at_draws, with_deterministics
from ..draws import each_draw
from ..parameters import LINKS
from .prediction.predict import Predictions


class Agrees(IntEnum):
    """How far it agrees with the terms. Each step includes those before it."""

    NOWHERE = 0
    ON_LISTS = 1
    ON_PEOPLE = 2
    WHOLLY = 3


DIFFERENCES = {
    Agrees.ON_LISTS: "its likelihood is not SWIRL's, or its variables have other names",
    Agrees.ON_PEOPLE: "its people's parameters do not follow SWIRL's predictor",
    Agrees.WHOLLY: "its variables or priors are not those that its options describe",
}


class BoundModel(NamedTuple):
    """A model's predictions for some lists, and how far its PyMC model agrees with them."""

    model: Any
    predictions: Predictions
    agrees: Agrees

    def predictions_for(self, purpose: str, needs: Agrees) -> Predictions:
        """The predictions, unless the two agree less than this `purpose` needs."""
        if self.agrees < needs:
            raise unsupported(self.model, purpose, DIFFERENCES[Agrees(self.agrees + 1)])
        return self.predictions


def unsupported(model: Any, purpose: str, cause: str) -> SwirlError:
    return SwirlError(
        f"swirlmc cannot {purpose} with {type(model).__name__}: {cause}. A change that is written "
        "as a Term works everywhere. See help(Term)."
    )


def agreement(model: Any, predictions: Predictions) -> Agrees:
    density = Density(model)
    point = density.start + np.random.default_rng(0).uniform(-0.5, 0.5, len(density.start))
    draws = with_deterministics(model, density.free_draws(point[None, None]))
    terms, design, found = predictions.model, predictions.design, Agrees.NOWHERE
    try:
        ours = predictions.log_likelihood(draws).sum().to_dataarray().sum()
        if not np.isclose(_log_likelihood(model, draws), ours, rtol=1e-9):
            return found
        found, draw = Agrees.ON_LISTS, next(each_draw(draws))
        for p in terms.parameters("person"):
            predicted = LINKS[p.link].back(terms.predictor.fitted(p, draw, design))
            if not np.allclose(predicted, draw[f"list_{p.name}"], atol=0):
                return found
            people = (rv for rv in model.free_RVs if rv.name == f"subject_{p.linked}")
            if any(rv.owner.op.name != "normal" for rv in people):
                return found
    except (KeyError, IndexError, ValueError):
        return found
    plain = Density(terms.declare(terms.inputs(predictions.lists, design)))
    is_same = [rv.name for rv in plain.model.free_RVs] == [rv.name for rv in model.free_RVs]
    if is_same and len(plain.start) == len(point):
        is_same = np.allclose(plain.posterior(point), density.posterior(point))
    return Agrees.WHOLLY if is_same else Agrees.ON_PEOPLE


def _log_likelihood(model: Any, draws: xr.Dataset) -> float:
    observed = [pm.logp(rv, model.rvs_to_values[rv], warn_rvs=False) for rv in model.observed_RVs]
    return float(sum(part.sum() for part in at_draws(model, draws, observed + model.potentials)))
