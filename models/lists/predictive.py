"""What draws of a list model's parameters say about lists: their probability, and new ones."""

from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ...data import Lists
from ...data.arrays import Floats
from . import lengths
from .design import Design
from .personal import OwnUrns
from .urns import Urns, each_draw, urns_of

if TYPE_CHECKING:
    from .swirl import Swirl

# A vague prior can draw a λ that no memory could hold.
LONGEST_MEAN_LENGTH = 2000


def observed(lists: Lists) -> xr.Dataset:
    padded = lists.padded()
    return xr.Dataset(
        {
            "length": ("list", lists.lengths),
            "repeats": ("list", lists.repeats),
            "responses": (("list", "position"), padded),
        },
        {"list": list(lists.table["list"]), "position": np.arange(1, padded.shape[1] + 1)},
    )


def log_likelihood(spec: "Swirl", lists: Lists, draws: xr.Dataset) -> xr.Dataset:
    """For each draw and list: the log probability of its length, and of its responses."""
    design, padded = spec.design(lists), lists.padded()
    own = (
        OwnUrns.of(padded, design.subject_index, len(lists.items)) if spec.personal_sizes else None
    )
    of_lengths, of_responses = [], []
    for draw, urns in zip(each_draw(draws), urns_of(spec, lists, draws), strict=True):
        if own is None:
            found = urns.log_probability(padded, _gamma(draw), design.urn_index)
        else:
            sizes = Urns(np.exp(own.log_sizes(draw["own_sizes_z"])))
            found = sizes.log_probability(own.lists, _gamma(draw), own.owner)
        of_responses.append(found)
        rates, dispersion = draw["list_lambda"], dispersions(draw, design)
        of_lengths.append(lengths.log_probability(lists.lengths, rates, dispersion))
    like = draws["list_lambda"]
    both = {"length": of_lengths, "responses": of_responses}
    return xr.Dataset({name: like.copy(data=np.reshape(x, like.shape)) for name, x in both.items()})


def simulate(
    spec: "Swirl", lists: Lists, draws: xr.Dataset, rng: np.random.Generator, words: bool
) -> xr.Dataset:
    """For each draw, the study again: every list's length, repeats and (if `words`) responses.

    Personal sizes are drawn afresh, since the fitted ones cover only what each person said.
    """
    design, longest = spec.design(lists), max(LONGEST_MEAN_LENGTH, 2 * int(lists.lengths.max()))
    counts, repeats, responses = [], [], []
    for draw, urns in zip(each_draw(draws), urns_of(spec, lists, draws), strict=True):
        rates = np.minimum(draw["list_lambda"], longest)
        counts.append(lengths.draw(rng, rates, dispersions(draw, design)))
        # An estimate of α = 0 cannot fill a list that is longer than the vocabulary.
        gamma = np.maximum(_gamma(draw), -700)
        said = urns.draw(rng, counts[-1], gamma, design.urn_index, design.subject_index)
        ordered = np.sort(said, axis=1)
        repeats.append(((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).sum(axis=1))
        responses += [said.astype(np.int32)] * words
    like, found = draws["list_lambda"], {"length": counts, "repeats": repeats}
    result = xr.Dataset(
        {name: like.copy(data=np.reshape(x, like.shape)) for name, x in found.items()}
    )
    if words:
        width = max(1, int(np.max(counts)))
        padded = [
            np.pad(x, ((0, 0), (0, width - x.shape[1])), constant_values=-1) for x in responses
        ]
        result["responses"] = (*like.dims, "position"), np.reshape(padded, (*like.shape, width))
        result.coords["position"] = np.arange(1, width + 1)
    return result


def dispersions(draw: dict[str, Floats], design: Design) -> Floats | None:
    return draw["dispersion"][design.group_index] if "dispersion" in draw else None


def _gamma(draw: dict[str, Floats]) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(draw["list_alpha"])
