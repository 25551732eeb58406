"""The length of a list: Poisson, or Efron's (1986) double Poisson, normalised exactly.

The double Poisson has a mean very near λ, and a variance near λ × dispersion, which may lie on
either side of 1.
"""

from typing import Any

import numpy as np
from scipy import special

from ...data.arrays import Floats, Integers


def support(longest: int) -> Integers:
    return np.arange(3 * longest + 30)


def count_terms(counts: Integers) -> Floats:
    """The three parts of the double Poisson's logits that depend only on the counts."""
    saturated = special.xlogy(counts, counts) - counts
    return np.array([counts, saturated, saturated - special.gammaln(counts + 1)])


def double_poisson_logits(terms: Any, log_rate: Any, dispersion: Any) -> Any:
    """Along a new last axis of counts. The arguments are arrays or PyTensor variables."""
    return (log_rate[..., None] * terms[0] - terms[1]) / dispersion[..., None] + terms[2]


def _poisson(counts: Integers, rates: Floats) -> Floats:
    return np.asarray(special.xlogy(counts, rates) - rates - special.gammaln(counts + 1))


def log_probabilities(rates: Floats, dispersion: Floats | None, counts: Integers) -> Floats:
    """The log probability of each of `counts`, along a new last axis."""
    if dispersion is None:
        return _poisson(counts, rates[..., None])
    logits = double_poisson_logits(count_terms(counts), np.log(rates), dispersion)
    return np.asarray(special.log_softmax(logits, axis=-1))


def log_probability(lengths: Integers, rates: Floats, dispersion: Floats | None) -> Floats:
    """The log probability of each list's length. The last axis of `rates` runs over the lists."""
    if dispersion is None:
        return _poisson(lengths, rates)
    counts, rows = support(int(max(lengths.max(), rates.max()))), np.arange(len(lengths))
    each = (log_probabilities(row, dispersion, counts) for row in np.atleast_2d(rates))
    return np.reshape([table[rows, lengths] for table in each], rates.shape)


def draw(rng: np.random.Generator, rates: Floats, dispersion: Floats | None) -> Integers:
    if dispersion is None:
        return rng.poisson(rates)
    logits = log_probabilities(rates, dispersion, support(int(rates.max())))
    return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=-1))


def reached(rates: Floats, dispersion: Floats | None) -> Floats:
    """P(length > t) for each rate, as far as it matters."""
    widest = 1.0 if dispersion is None else float(dispersion.max())
    counts = np.arange(int(rates.max() + 5 * np.sqrt(rates.max() * widest) + 5))
    below = np.exp(log_probabilities(rates, dispersion, counts)).cumsum(axis=-1)
    return np.asarray(np.maximum(1 - below, 0))
