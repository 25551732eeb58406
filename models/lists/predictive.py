"""What draws of a list model's parameters say about lists: their probability, and new ones."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.stats import poisson

from ...data import Lists
from .design import Design
from .kernel import log_likelihood_and_gradient
from .simulate import draw_lists

SAMPLE = ("chain", "draw")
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


def log_likelihood(lists: Lists, design: Design, draws: xr.Dataset) -> xr.Dataset:
    """For each draw and list: the log probability of its length, and of its responses."""
    padded, ones = lists.padded(), np.ones(len(lists))
    responses = [
        log_likelihood_and_gradient(padded, beta, gamma, design.group_index, ones)[0]
        for beta, gamma in _urns(draws)
    ]
    rates = draws["list_lambda"]
    return xr.Dataset(
        {
            "length": rates.copy(data=poisson.logpmf(lists.lengths, rates)),
            "responses": rates.copy(data=np.reshape(responses, rates.shape)),
        }
    )


def simulate(
    lists: Lists, design: Design, draws: xr.Dataset, rng: np.random.Generator, words: bool
) -> xr.Dataset:
    """For each draw, the study again: every list's length, repeats and (if `words`) responses."""
    rates = draws["list_lambda"]
    longest = max(LONGEST_MEAN_LENGTH, 2 * int(lists.lengths.max()))
    lengths = rng.poisson(np.minimum(rates.to_numpy(), longest))
    width = max(1, int(lengths.max()))
    repeats, responses = [], []
    for (beta, gamma), length in zip(_urns(draws), lengths.reshape(-1, len(lists)), strict=True):
        # An estimate of α = 0 cannot fill a list that is longer than the vocabulary.
        gamma = np.maximum(gamma, -700)
        said = draw_lists(rng, beta, gamma, design.group_index, length, length.max())
        ordered = np.sort(said, axis=1)
        repeats.append(((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).sum(axis=1))
        if words:
            padding = ((0, 0), (0, width - said.shape[1]))
            responses.append(np.pad(said.astype(np.int32), padding, constant_values=-1))
    result = xr.Dataset(
        {
            "length": rates.copy(data=lengths),
            "repeats": rates.copy(data=np.reshape(repeats, rates.shape)),
        }
    )
    if words:
        result["responses"] = (
            (*rates.dims, "position"),
            np.reshape(responses, (*rates.shape, width)),
        )
        result.coords["position"] = np.arange(1, width + 1)
    return result


def _urns(draws: xr.Dataset) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    sizes, alpha = draws["sizes"].to_numpy(), draws["list_alpha"].to_numpy()
    for index in np.ndindex(*sizes.shape[: len(SAMPLE)]):
        with np.errstate(divide="ignore"):
            logs = np.log(sizes[index]), np.log(alpha[index])
        yield logs
