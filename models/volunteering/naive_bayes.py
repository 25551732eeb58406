"""Naive Bayes with informative Dirichlet priors (Settles, 2011; the paper's equation 13)."""

from typing import Any

import numpy as np
from scipy import special

from ...data import SwirlError
from ...data.arrays import Floats
from .estimator import Counts, PhraseClassifier
from .weights import dirichlet_priors


class IDPClassifier(PhraseClassifier):
    """φ_fy ∝ d_fy + Σ_x p(y|x) x_f, with equally likely labels. `coef_` is log φ.

    `prior` is "swirl" or "settles", and `k` its strength. EM starts from the prior alone, as in the
    paper, and labelled documents keep their labels. With `em_steps=0`, only those are counted.

    The prior alone gives every unlisted word to the label with the fewest phrases, and in long
    documents that can outweigh the phrases. `balance`, which is not in the paper, shifts each
    label's log φ so that the prior adds nothing to that of the corpus's average word.
    """

    def __init__(
        self,
        sizes: Any,
        prior: str = "swirl",
        k: float = 50,
        em_steps: int = 1,
        balance: bool = False,
    ) -> None:
        self.sizes = sizes
        self.prior = prior
        self.k = k
        self.em_steps = em_steps
        self.balance = balance

    def _learn(self, counts: Counts, sizes: Floats, known: Floats) -> Floats:
        if self.em_steps < 0:
            raise SwirlError("The number of EM steps must be 0 or more.")
        prior = np.ones((counts.shape[1], sizes.shape[1]))
        prior[: len(sizes)] = dirichlet_priors(sizes, self.prior, self.k)
        totals = counts.sum(axis=0)

        def log_phi(p: Floats) -> Floats:
            seen = counts.T @ p
            found = _log_shares(prior + seen)
            if self.balance:
                found -= np.average(found - _log_shares(1 + seen), axis=0, weights=totals)
            return found

        if self.em_steps == 0:
            return log_phi(known)
        p, is_labelled = np.zeros_like(known), known.any(axis=1, keepdims=True)
        for _ in range(self.em_steps):
            p = np.where(is_labelled, known, special.softmax(counts @ log_phi(p), axis=1))
        return log_phi(p)


def _log_shares(amounts: Floats) -> Floats:
    return np.asarray(np.log(amounts / amounts.sum(axis=0)))
