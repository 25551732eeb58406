"""How a model says that a variable is only a helper. Any other is reported, and so is checked."""

from typing import Any


def standardised[V](variable: V) -> V:
    """Mark a lower level of the hierarchy that is read only through what is made of it.

    Its prior is nobody's choice, so it is not among those that a user can vary.
    """
    _tag(variable).is_standardised = True
    return variable


def restated[V](variable: V) -> V:
    """Mark a variable whose values other variables report, such as the logarithm of one."""
    _tag(variable).is_restated = True
    return variable


def is_standardised(variable: Any) -> bool:
    return getattr(variable.tag, "is_standardised", False)


def helpers(model: Any) -> set[str]:
    """The names of a PyMC model's variables that have either mark."""
    return {
        variable.name
        for variable in model.unobserved_RVs
        if is_standardised(variable) or getattr(variable.tag, "is_restated", False)
    }


def _tag(variable: Any) -> Any:
    return variable.tag
