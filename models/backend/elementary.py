"""exp, log and the gamma functions with no call and no branch, so that loops over them vectorise.

Each is within about 10⁻¹⁴ of the C library's, which takes five times as long.
"""

import math

import numpy as np
from numba import njit

# The compiler may fuse a multiplication with an addition, but may reorder nothing. Reordered
# arithmetic rounds one way when first compiled and another from the cache, and NUTS amplifies that.
IN_ORDER = {"contract"}
# For kernels. Left unsaid, fast maths would be inherited from whichever caller compiles them first.
compiled = njit(cache=True, nogil=True, fastmath=False, error_model="numpy")
inlined = njit(
    fastmath=IN_ORDER,
    error_model="numpy",
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


LOG_2_HIGH, LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds a number, and leaves the result in the lowest bits.
ROUNDER = 1.5 * 2.0**52
MANTISSA = np.uint64(52)
ROOT_HALF, ONE, INTEGER = np.array([0.5**0.5, 1.0, 2.0**52]).view(np.uint64)


@inlined  # type: ignore[untyped-decorator]
def exp(x: float) -> float:
    """2^k exp(r) with |r| < 0.35, by Taylor's series."""
    within = 709.0 if x > 709.0 else -708.0 if x < -708.0 else x
    rounded = within * 1.4426950408889634 + ROUNDER
    k = rounded - ROUNDER
    r = within - k * LOG_2_HIGH - k * LOG_2_LOW
    # The terms are paired, so that the processor can work on several at once.
    r2 = r * r
    r4 = r2 * r2
    low = r + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800))
    y = 1 + (low + r4 * (middle + r4 * (high + r4 * (1 / 479001600))))
    power = np.uint64((np.float64(rounded).view(np.uint64) << MANTISSA) + ONE).view(np.float64)
    return float(y * (np.inf if x > 709.0 else 0.0 if x < -708.0 else power))


@inlined  # type: ignore[untyped-decorator]
def log(x: float) -> float:
    """k log 2 + 2 artanh((m − 1)/(m + 1)), where x = 2^k m and m is within √2 of 1."""
    is_tiny = x < 1e-300
    bits = np.float64(x * (2.0**64 if is_tiny else 1.0)).view(np.uint64)
    exponent = (bits + (ONE - ROOT_HALF)) >> MANTISSA
    m = np.uint64(bits + ONE - (exponent << MANTISSA)).view(np.float64)
    k = np.uint64(exponent | INTEGER).view(np.float64) - 2.0**52 - (1087.0 if is_tiny else 1023.0)
    s = (m - 1) / (m + 1)
    z = s * s
    z2 = z * z
    z4 = z2 * z2
    low = z * (1 / 3) + z2 * (1 / 5 + z * (1 / 7))
    middle = (1 / 9 + z * (1 / 11)) + z2 * (1 / 13 + z * (1 / 15))
    y = 1 + (low + z4 * (middle + z4 * (1 / 17 + z * (1 / 19))))
    value: float = k * LOG_2_HIGH + (2 * s * y + k * LOG_2_LOW)
    value = value if x < np.inf else x
    return float(value if x > 0 else -np.inf if x == 0 else np.nan)


@inlined  # type: ignore[untyped-decorator]
def log1p(x: float) -> float:
    total = 1 + x
    lost = (x - (total - 1)) / total
    return float(log(total) + (lost if abs(lost) < 1 else 0.0))


@inlined  # type: ignore[untyped-decorator]
def _rising(x: float) -> tuple[float, float]:
    """x (x + 1) … (x + 7), and its derivative."""
    u = x * (x + 7)
    low, high = u * (u + 6), (u + 10) * (u + 12)
    return low * high, (2 * x + 7) * ((2 * u + 6) * high + low * (2 * u + 22))


@inlined  # type: ignore[untyped-decorator]
def gammaln(x: float) -> float:
    """For x ≥ 0, by Stirling's series, which is taken at x + 8 where x is small."""
    y, product = (x + 8, _rising(x)[0]) if x < 8 else (x, 1.0)
    w = 1 / y
    z = w * w
    tail = 1 / 1260 - z * (1 / 1680 - z * (1 / 1188 - z * (691 / 360360 - z * (1 / 156))))
    tail = w * (1 / 12 - z * (1 / 360 - z * tail))
    value = (y - 0.5) * log(y) - y + 0.5 * math.log(2 * math.pi) + tail - log(product)
    return float(value if x >= 0 else np.nan)


@inlined  # type: ignore[untyped-decorator]
def digamma(x: float) -> float:
    """The derivative of `gammaln`."""
    product, slope = _rising(x)
    y, shift = (x + 8, slope / product) if x < 8 else (x, 0.0)
    w = 1 / y
    z = w * w
    tail = 1 / 252 - z * (1 / 240 - z * (1 / 132 - z * (691 / 32760 - z * (1 / 12))))
    return float(log(y) - w / 2 - z * (1 / 12 - z * (1 / 120 - z * tail)) - shift)
