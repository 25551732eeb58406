"""Coordinates in which the models sample well. Each is an exact change of variable.

With a prior N(m, σ²) and data worth an `estimate` of precision `information`, a parameter's
conditional posterior is roughly N(centre, width²). The partly centred transforms sample
(parameter − centre) / width: the non-centred form where data are few, and the centred form where
they are many. A poor estimate slows sampling, and never changes the posterior.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.transforms import Transform
from scipy.linalg import helmert

# A smaller SD is rounded up to this. Warm-up can stray to 1e-16, where a departure divided by its
# SD is only rounding error, and a chain never gets out.
LEAST_SD = 1e-8


class ScaleTransform(Transform):  # type: ignore[misc]
    """For an SD that may be near zero: σ = −unit · log Φ(−x).

    Such an SD's posterior has a long flat tail in log σ, which chains visit too rarely for a good
    tail ESS. In x, that tail is Gaussian.
    """

    name = "scale"
    ndim_supp = 0

    def __init__(self, unit: float) -> None:
        self.unit = unit

    def forward(self, value: Any, *inputs: Any) -> Any:
        return np.sqrt(2) * pt.erfcinv(2 * pt.exp(-value / self.unit))

    def backward(self, value: Any, *inputs: Any) -> Any:
        return pt.maximum(-self.unit * pt.log(pt.erfc(value / np.sqrt(2)) / 2), LEAST_SD)

    def log_jac_det(self, value: Any, *inputs: Any) -> Any:
        constant = np.log(self.unit * np.sqrt(2 / np.pi))
        return constant - value**2 / 2 - pt.log(pt.erfc(value / np.sqrt(2)))


class PartlyCentred(Transform):  # type: ignore[misc]
    """For `pm.Normal`."""

    name = "whitened"
    ndim_supp = 0

    def __init__(self, estimate: Any, information: Any) -> None:
        self.estimate, self.information = estimate, information

    def _centre_and_width(self, inputs: tuple[Any, ...]) -> tuple[Any, Any]:
        _rng, _size, mean, sigma = inputs
        variance = 1 / (self.information + sigma**-2)
        return mean + variance * self.information * (self.estimate - mean), pt.sqrt(variance)

    def forward(self, value: Any, *inputs: Any) -> Any:
        centre, width = self._centre_and_width(inputs)
        return (value - centre) / width

    def backward(self, value: Any, *inputs: Any) -> Any:
        centre, width = self._centre_and_width(inputs)
        return centre + width * value

    def log_jac_det(self, value: Any, *inputs: Any) -> Any:
        return pt.log(self._centre_and_width(inputs)[1])


class PartlyCentredZeroSum(Transform):  # type: ignore[misc]
    """For a `pm.ZeroSumNormal` whose likelihood ignores a common shift along its last axis.

    The n − 1 free coordinates span the plane where the *precision-weighted* mean is zero, and the
    result is then shifted to sum to zero. Spanning the zero-sum plane directly would tie all the
    well-measured elements to the noisy mean of the others.
    """

    name = "whitened"
    ndim_supp = 1

    def __init__(self, estimate: Any, information: Any) -> None:
        self.estimate, self.information = estimate, information

    def _frame(self, inputs: tuple[Any, ...]) -> tuple[Any, Any, Any]:
        """The centre, each element's 1/width, and the unit normal of the free plane."""
        _rng, _size, sigma, _shape = inputs
        precision = self.information + sigma**-2
        weight = self.information / precision
        centre = weight * (self.estimate - _total(weight * self.estimate) / _total(weight))
        root = pt.sqrt(precision)
        return centre, root, root / pt.sqrt(_total(precision))

    def forward(self, value: Any, *inputs: Any) -> Any:
        centre, root, normal = self._frame(inputs)
        scaled = (value - centre) * root
        scaled -= normal * _total(normal * scaled)
        return scaled[..., :-1] - normal[..., :-1] * scaled[..., -1:] / (1 + normal[..., -1:])

    def backward(self, value: Any, *inputs: Any) -> Any:
        centre, root, normal = self._frame(inputs)
        # The Householder reflection that turns the last axis into the normal.
        along = _total(normal[..., :-1] * value)
        turned = value - normal[..., :-1] * along / (1 + normal[..., -1:])
        shifted = centre + pt.concatenate([turned, -along], axis=-1) / root
        return shifted - shifted.mean(axis=-1, keepdims=True)

    def log_jac_det(self, value: Any, *inputs: Any) -> Any:
        precision = self.information + inputs[2] ** -2
        return (pt.log(precision.mean(axis=-1)).sum() - pt.log(precision).sum()) / 2


class PartlyCentredContrasts(PartlyCentredZeroSum):
    """For a matrix that sums to zero along both axes. Each contrast of its rows is partly centred.

    `expected` has the counts that the cells would have if the matrix were zero.
    """

    ndim_supp = 2

    def __init__(self, counts: Any, expected: Any) -> None:
        self.contrasts = contrasts = helmert(len(counts))
        information = contrasts**2 @ expected - (contrasts @ expected) ** 2 / expected.sum(axis=0)
        super().__init__(contrasts @ (counts - expected) / information, information)

    def forward(self, value: Any, *inputs: Any) -> Any:
        return super().forward(pt.dot(self.contrasts, value), *inputs)

    def backward(self, value: Any, *inputs: Any) -> Any:
        return pt.dot(self.contrasts.T, super().backward(value, *inputs))


def _total(values: Any) -> Any:
    return values.sum(axis=-1, keepdims=True)
