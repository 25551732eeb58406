"""Applying a list model to a study: its predictions, and the model for each category."""

import warnings
from typing import Any

from ...data import Lists, SwirlWarning
from ...data.errors import some
from .prediction.predict import Predictions
from .subclasses import Agrees, unsupported
from .swirl import Swirl, bind, changed
from .terms.norms import suited_categories


def predictions(
    model: Any, lists: Lists, purpose: str = "predict", needs: Agrees = Agrees.ON_PEOPLE
) -> Predictions:
    """What the model says of lists and people. A refusal names the `purpose`."""
    if not isinstance(model, Swirl):
        raise unsupported(model, purpose, "it is not a Swirl")
    return bind(model, lists).predictions_for(purpose, needs)


def for_categories(model: Swirl, lists: Lists) -> dict[str, Swirl]:
    """The model for each category alone. A prior from norms goes only to those that it suits."""
    names = lists.categories or ("",)
    suited = (
        suited_categories(model.prior_from, lists, model.language) if model.prior_from else names
    )
    if others := [name for name in names if name not in suited]:
        message = f"--prior-from is used for {some(suited)}, and not for {some(others)}."
        warnings.warn(message, SwirlWarning, stacklevel=3)
    return {name: model if name in suited else changed(model, prior_from=None) for name in names}
