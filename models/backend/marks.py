"""What a model says of its variables. One with no mark is reported, and so is diagnosed."""

from collections.abc import Iterable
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


def vouch_for(model: Any) -> Any:
    """Mark the variables so far as swirlmc's own, whose graphs the tests hold to PyMC's.

    They are written in stable forms and keep their parameters in bounds, so are recorded as they
    stand. A variable that holds a user's code must have been given to `disown`.
    """
    for variable in model.named_vars.values():
        variable.tag.is_vouched = getattr(variable.tag, "is_vouched", True)
    return model


def disown[V](variable: V) -> V:
    _tag(variable).is_vouched = False
    return variable


def are_vouched(variables: Iterable[Any]) -> bool:
    return all(getattr(variable.tag, "is_vouched", False) for variable in variables)


def _tag(variable: Any) -> Any:
    return variable.tag
