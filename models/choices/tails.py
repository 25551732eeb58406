"""Departures that are mostly small, though a few may be very large."""

from typing import Any

import numpy as np

# The 95th percentile of a departure's size is then 8 times its median. A normal's is 3 times.
STRETCH = 1.5


def heavy_tailed(standard: Any) -> Any:
    """sinh(1.5 z) / 1.5 of standard normal values, as arrays or as tensors.

    It samples better than Student's t, whose far values are tied to the scale that multiplies them.
    """
    rising = np.exp(STRETCH * standard)
    return (rising - 1 / rising) / (2 * STRETCH)
