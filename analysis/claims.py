"""Whether a fit may be the ground of any finding."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..inference import Fit


def has_failed(fit: "Fit[Any, Any]") -> bool:
    """Draws that failed their checks may be far from the posterior, so they show nothing."""
    return not fit.diagnostics.ok
