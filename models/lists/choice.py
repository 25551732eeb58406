"""Choices written out word by word, which is how users' own terms enter a model.

The kernels give the probability of lists without those terms. Where one acts, the ratio of the
probabilities with and without it is multiplied in. The code takes arrays and tensors alike.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy import special

from ...data.arrays import Floats, Integers

# The log size of an item that is not in an urn, and the least that counts as being in it.
ABSENT, PRESENT = -1e3, -700.0
# Responses × words that a user's terms are given at once.
MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Choice:
    """Some responses, as each was about to be made. Every array has a row for each of them.

    items       the words, one for each column of the utility
    position    a column: the response's place in its list, from 0
    said        the list so far, as numbers of `items`. It is −1 from `position` on, and for a word
                that the fit never saw
    log_sizes   each word's log share of the person's full urn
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
        variable: Any,
        arguments: Sequence[Any],
        values: Mapping[str, Any],
    ) -> tuple[Any, Any]:
        """Each word's log probability at these places of the lists, without the terms and with.

        `arguments` are those of the family's random `variable`, and `values` run over the lists.
        """
        urn, earlier, beta, common, gamma, tilt, liking, *of_family = arguments
        is_array, known, position = isinstance(beta, np.ndarray), len(self.items), position[:, None]
        math, count = (np, beta.shape[1]) if is_array else (pt, known)
        log_softmax = special.log_softmax if is_array else pt.special.log_softmax
        if is_array:
            beta, gamma = np.maximum(beta, ABSENT), np.maximum(gamma, PRESENT)
        width, (rows, row) = position.max(initial=0) + 1, np.unique(owner, return_inverse=True)
        said = np.where(np.arange(width) < position, lists[owner, :width], -1)
        logs = log_softmax(beta[urn[rows]] + tilt[rows, None] * common[urn[rows]], axis=1)

        here = _counts(said, count)
        times = here + _counts(earlier[rows, :, 0], count, earlier[rows, :, 1])[row]
        at = np.nonzero(times)
        liked = times[at] * liking[owner[at[0]]] * math.exp(-logs[row[at[0]], at[1]])
        change, usual = math.log1p(liked) + here[at] * gamma[owner[at[0]]], logs[row]
        if is_array:
            usual[at] += change
        else:
            usual = usual[at].inc(change)
        for lag, cueing in enumerate(variable.cueings(*of_family), 1):
            usual += _after(said, position, lag, partial(cueing, owner))

        shares = log_softmax(logs[:, :known], axis=1) if count > known else logs
        seen = np.where(said < known, said, -1)
        choice = Choice(self.items, position, seen, (shares * (shares > PRESENT))[row])
        added = self.utility(choice, {name: value[owner, None] for name, value in values.items()})
        if count > known:
            # Words that the fit never saw keep their share of a full urn.
            added = added - special.logsumexp(shares[row] + added, axis=1, keepdims=True)
            added = np.pad(added, ((0, 0), (0, count - known)))
        return log_softmax(usual, axis=1), log_softmax(usual + added, axis=1)

    def log_ratio(self, lists: Integers, *model: Any) -> Floats:
        """What the terms add to each list's log probability. `model` is as above, in arrays."""
        places, found = np.argwhere(lists[:, : self.first] >= 0), np.zeros(len(lists))
        for piece in np.array_split(places, 1 + len(places) * len(self.items) // MOST_CELLS):
            owner, position = piece.T
            before, after = self.log_probabilities(lists, owner, position, *model)
            said = np.arange(len(owner)), lists[owner, position]
            np.add.at(found, owner, after[said] - before[said])
        return found

    def start_lists(
        self,
        rng: np.random.Generator,
        lists: Integers,
        notes: Floats,
        lengths: Integers,
        *model: Any,
    ) -> None:
        """Draw the words that the terms act on, and note their chances of being repeats."""
        for t in range(min(self.first, int(lengths.max()))):
            (owner,) = np.nonzero(lengths > t)
            p = np.exp(self.log_probabilities(lists, owner, np.full(len(owner), t), *model)[1])
            is_said = np.zeros(p.shape, bool)
            np.put_along_axis(is_said, lists[owner, :t], True, axis=1)
            notes[owner, t, 0], below = (p * is_said).sum(axis=1), p.cumsum(axis=1)
            lists[owner, t] = (below < rng.random((len(owner), 1)) * below[:, -1:]).sum(axis=1)


def _counts(said: Integers, n_items: int, often: Integers | None = None) -> Floats:
    row, place = np.nonzero(said >= 0)
    weights = None if often is None else often[row, place]
    counts = np.bincount(row * n_items + said[row, place], weights, len(said) * n_items)
    return counts.reshape(len(said), n_items).astype(float)


def _after(said: Integers, position: Integers, lag: int, rows: Callable[[Integers], Any]) -> Any:
    word = np.where(position >= lag, np.take_along_axis(said, np.maximum(position - lag, 0), 1), -1)
    return rows(np.maximum(word[:, 0], 0)) * (word >= 0)
