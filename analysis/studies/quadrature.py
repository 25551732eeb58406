"""Posterior means and SDs in a few dimensions, by adaptive Gauss–Hermite quadrature."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special

from ...data.arrays import Floats

MOST_POINTS, MOST_NODES = 400_000, 21


@dataclass(frozen=True)
class Block:
    """Parameters that are independent of all others, as standard normals `z` under the prior.

    `at(z)` takes points × `size`, and gives each point's log-likelihood and named quantities.
    """

    size: int
    at: Callable[[Floats], tuple[Floats, Mapping[str, Floats]]]

    def moments(self, nodes: int | None = None) -> dict[str, tuple[Floats, Floats]]:
        """Each quantity's means and SDs, on a grid that is centred and scaled at the mode."""
        nodes = nodes or min(MOST_NODES, int(MOST_POINTS ** (1 / self.size)))

        def loss(z: Floats) -> float:
            return float(z @ z / 2 - self.at(z[None])[0][0])

        mode: Any = optimize.minimize(loss, np.zeros(self.size), method="BFGS")
        line, weights = special.roots_hermitenorm(nodes)
        index = np.indices((nodes,) * self.size).reshape(self.size, -1).T
        z = mode.x + line[index] @ np.linalg.cholesky(mode.hess_inv).T
        with np.errstate(all="ignore"):
            log_likelihood, quantities = self.at(z)
        log_mass = (np.log(weights) + line**2 / 2)[index].sum(axis=1) - (z**2).sum(axis=1) / 2
        # Far in the tails a share rounds to 0 or 1, where there is no mass.
        mass = special.softmax(np.nan_to_num(log_mass + log_likelihood, nan=-np.inf))
        columns = {name: values.reshape(len(z), -1) for name, values in quantities.items()}
        return {
            name: (mass @ values, np.sqrt(mass @ (values - mass @ values) ** 2))
            for name, values in columns.items()
        }
