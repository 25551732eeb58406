"""`SwirlList`: SWIRL as a PyMC distribution."""

from typing import Any

from ..distribution import ListDistribution, ListRV
from .kernel import log_likelihood_and_gradient
from .simulate import finish_lists


class SwirlListRV(ListRV):
    name = "swirl_list"
    kernel, simulator = staticmethod(log_likelihood_and_gradient), staticmethod(finish_lists)


class SwirlList(ListDistribution):
    """Lists drawn by sampling with reduced replacement, given their lengths.

    A value is a row of item numbers, padded with −1, as `Lists.padded()` gives. `logp` has one
    term for each list. Model the lengths beside it, with `pm.Poisson` for the paper's model.

    Parameters
    ----------
    beta
        Log sizes, β: a vector over items, or a matrix with a row for each urn.
    alpha, log_alpha
        The repeat discount α in [0, 1], or γ = log α: one value, or one for each list.
    urn
        Each list's row of `beta`. By default a matrix has a row for each list.
    lengths, width
        Each list's length, and the padded width. By default they are those of `observed`.
    commonness, tilt
        For typicality. A list's shares are the softmax of `beta` + its `tilt` × `commonness`.
    kappa, earlier
        For favourites. Each time that a word is said, its share gains 1 / κ. `earlier` is lists ×
        words × 2: the items of a person's earlier lists with their counts, padded with −1.
    """

    rv_op = SwirlListRV()

    def logp(value: Any, length: Any, *parameters: Any) -> Any:
        return SwirlListRV.log_probability(value, length, *parameters)
