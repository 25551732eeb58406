"""A model with whatever has been compiled for it, so that folds can swap data and compile once."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from ..models.folds import Fold
from ..models.specification import Specification

MOST_KEPT = 8


class Program:
    def __init__(self, specification: Specification, data: Any, fold: Fold | None = None) -> None:
        self.specification, self.data, self.fold = specification, data, fold
        self._compiled: dict[str, Any] = {}

    @cached_property
    def model(self) -> Any:
        return self.specification.build(self.data, self.fold)

    def compiled[T](self, name: str, make: Callable[[], T]) -> T:
        if name not in self._compiled:
            self._compiled[name] = make()
        found: T = self._compiled[name]
        return found

    def swap(self, data: Any, fold: Fold) -> None:
        """Take another fold of the data. This program must have been made with one."""
        for variable in self.specification.build(data, fold).data_vars:
            self.model[variable.name].set_value(variable.get_value())
        self.data, self.fold = data, fold


# This process's programs, the least recently used first.
_KEPT: dict[Hashable, Program] = {}


def kept_program(key: Hashable, specification: Specification, data: Any, fold: Fold) -> Program:
    """The program that `key` last had, with these data in it; or a new one.

    Under one key, only `given` values may differ.
    """
    if (program := _KEPT.pop(key, None)) is None:
        program = Program(specification, data, fold)
    else:
        program.swap(data, fold)
    _KEPT[key] = program
    if len(_KEPT) > MOST_KEPT:
        del _KEPT[next(iter(_KEPT))]
    return program


def forget_programs() -> None:
    _KEPT.clear()
