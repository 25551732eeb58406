"""Choices written out word by word, which is how users' own terms enter a model.

The kernels give the probability of lists without those terms. Where one acts, the ratio of the
probabilities with and without it is multiplied in. The code takes arrays and tensors alike.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy import special

from ...data.arrays import Floats, Integers

# The log size of an item that is not in an urn, and the least that counts as being in it.
ABSENT, PRESENT = -1e3, -700.0


@dataclass(frozen=True)
class Choice:
    """Some responses, as each was about to be made. Every array has a row for each of them.

    items       the words, one for each column of the utility
    position    a column: the response's place in its list, from 0
    said        the list so far, as numbers of `items`. It is −1 from `position` on, and for a word
                that the fit never saw
    log_sizes   each word's log share of the full urn
    """

    items: tuple[str, ...]
    position: Integers
    said: Integers
    log_sizes: Any

    @cached_property
    def times_said(self) -> Floats:
        """How often each word came earlier in the list."""
        return _counts(self.said, len(self.items))

    def after(self, matrix: Any, lag: int = 1) -> Any:
        """The row of an items × items `matrix` for the word `lag` back, or zeros if none."""
        return _after(self.said, self.position, lag, lambda word: matrix[word])


@dataclass(frozen=True)
class OwnUtility:
    """The sum of a user's terms, which act on the `first` so many responses of a list."""

    items: tuple[str, ...]
    first: int
    utility: Callable[[Choice, Mapping[str, Any]], Any]

    def log_probabilities(
        self,
        lists: Integers,
        owner: Integers,
        position: Integers,
        urn: Integers,
        beta: Any,
        gamma: Any,
        cueings: list[Callable[[Integers, Integers], Any]],
        values: Mapping[str, Any],
    ) -> tuple[Any, Any]:
        """Each word's log probability at these places of the lists, without the terms and with.

        `urn`, `gamma` and each of `values` run over the lists. `cueings` has a function for each
        lag, from the urns and the words that far back.
        """
        is_array, known, position = isinstance(beta, np.ndarray), len(self.items), position[:, None]
        log_softmax = special.log_softmax if is_array else pt.special.log_softmax
        width, urn = position.max(initial=0) + 1, urn[owner]
        said = np.where(np.arange(width) < position, lists[owner, :width], -1)
        usual = beta[urn] + _counts(said, beta.shape[1] if is_array else known) * gamma[owner, None]
        for lag, cueing in enumerate(cueings, 1):
            usual += _after(said, position, lag, lambda word, cueing=cueing: cueing(urn, word))  # type: ignore[misc]

        shares = log_softmax(beta[:, :known], axis=1)
        seen = np.where(said < known, said, -1)
        choice = Choice(self.items, position, seen, (shares * (shares > PRESENT))[urn])
        added = self.utility(choice, {name: value[owner, None] for name, value in values.items()})
        if is_array and beta.shape[1] > known:
            # Words that the fit never saw keep their share of a full urn.
            added = added - special.logsumexp(shares[urn] + added, axis=1, keepdims=True)
            added = np.pad(added, ((0, 0), (0, beta.shape[1] - known)))
        return log_softmax(usual, axis=1), log_softmax(usual + added, axis=1)


def _counts(said: Integers, n_items: int) -> Floats:
    row, place = np.nonzero(said >= 0)
    counts = np.bincount(row * n_items + said[row, place], minlength=len(said) * n_items)
    return counts.reshape(len(said), n_items).astype(float)


def _after(said: Integers, position: Integers, lag: int, rows: Callable[[Integers], Any]) -> Any:
    word = np.where(position >= lag, np.take_along_axis(said, np.maximum(position - lag, 0), 1), -1)
    return rows(np.maximum(word[:, 0], 0)) * (word >= 0)
