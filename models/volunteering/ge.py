"""Logistic regression by generalised expectation (Druck et al., 2008; the paper's equation 9)."""

import warnings
from typing import Any

import numpy as np
from scipy import optimize, sparse, special
from threadpoolctl import threadpool_limits

from ...data import SwirlError, SwirlWarning
from ...data.arrays import Floats
from .estimator import Counts, PhraseClassifier, presence
from .weights import reference_distributions

TINY = 1e-300


class GEObjective:
    """Σ_f KL(p̂_f ‖ M_f[p_θ(y|x)]) + ‖θ‖²/2, minus the log likelihood of any labelled documents.

    M_f is the mean over the documents that hold f. A phrase in no document has no term. `known`
    holds each labelled document's weight, under its label.
    """

    def __init__(self, counts: Counts, references: Floats, known: Floats) -> None:
        holds = presence(counts, len(references)).T.tocsr()
        documents = holds.sum(axis=1)
        found = np.flatnonzero(documents)
        self.means = sparse.diags_array(1 / documents[found]) @ holds[found]
        self.counts, self.references, self.known = counts, references[found], known
        self.weights = known.sum(axis=1, keepdims=True)

    def __call__(self, flat: Floats) -> tuple[float, Floats]:
        """The value and gradient at θ: features × labels, flattened."""
        theta = flat.reshape(self.counts.shape[1], -1)
        log_p = special.log_softmax(self.counts @ theta, axis=1)
        p = np.exp(log_p)
        expected = np.maximum(self.means @ p, TINY)
        value = special.rel_entr(self.references, expected).sum() - (self.known * log_p).sum()
        # p times the slope in p, which the softmax's Jacobian turns into the slope in θᵀx.
        by_document = -p * (self.means.T @ (self.references / expected))
        slope = (
            by_document - p * by_document.sum(axis=1, keepdims=True) + p * self.weights - self.known
        )
        return float(value + flat @ flat / 2), (self.counts.T @ slope + theta).ravel()


class GEClassifier(PhraseClassifier):
    """Makes the mean prediction for the documents with each phrase match a reference distribution.

    `reference` is "swirl", "equal" or "schapire", whose smoothing is `q`. The objective is not
    convex; L-BFGS starts from θ = 0, so the result is the same every time. A labelled document's
    log likelihood counts `document_weight` times: at 1, a few documents are fitted by their noise.
    """

    def __init__(
        self,
        sizes: Any,
        reference: str = "swirl",
        q: float = 0.9,
        document_weight: float = 0.1,
        max_iter: int = 1000,
    ) -> None:
        self.sizes = sizes
        self.reference = reference
        self.q = q
        self.document_weight = document_weight
        self.max_iter = max_iter

    def _learn(self, counts: Counts, sizes: Floats, known: Floats) -> Floats:
        if not (self.max_iter >= 1 and self.document_weight >= 0):
            raise SwirlError("max_iter must be 1 or more, and document_weight 0 or more.")
        references = reference_distributions(sizes, self.reference, self.q)
        objective = GEObjective(counts, references, self.document_weight * known)
        # Common words make the objective far steeper than rare ones. Evening that out keeps the
        # number of steps from growing with the corpus.
        scale = np.repeat(1 / np.sqrt(1 + counts.power(2).mean(axis=0)), sizes.shape[1])

        def scaled(point: Floats) -> tuple[float, Floats]:
            value, gradient = objective(scale * point)
            return value, scale * gradient

        options: Any = {"maxiter": self.max_iter, "ftol": 1e-8}
        with threadpool_limits(1):
            found = optimize.minimize(
                scaled, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options
            )
        self.n_iter_, self.converged_ = found.nit, bool(found.success)
        if not self.converged_:
            message = f"GE with {self.reference} references had not converged at step {found.nit}."
            warnings.warn(message, SwirlWarning, stacklevel=3)
        return np.asarray((scale * found.x).reshape(counts.shape[1], -1))
