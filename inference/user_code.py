"""Users' own terms and models in a job: hashing them by content, and sending them as they are now.

Pickle names a class or a function, and says nothing of what it holds or reads. An edit would then
leave a replicate's key as it was, and would never reach a worker that imports the class itself.
"""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import cloudpickle
from joblib.hashing import NumpyHasher

OURS = __name__.partition(".")[0]
INSTALLED = {"site-packages", "dist-packages"}

type Code = type | FunctionType | ModuleType


class Hashes:
    """Hashes that follow a user's code into its attributes, closures and globals.

    Each piece of code is read once, so make another `Hashes` to see an edit.
    """

    def __init__(self) -> None:
        self._packages = {_package(one.__module__) for one in _users_classes()} | {"__main__"}
        self._known: dict[Code, str] = {}
        # The names of the user's modules that have been met.
        self.modules: set[str] = set()

    def of(self, value: Any) -> str:
        return str(_Hasher(self).hash(value))

    def of_code(self, code: Code) -> str:
        if code not in self._known:
            # Its name stands for a library's code, and for code that refers back to itself.
            module, name = _module_of(code), getattr(code, "__qualname__", "")
            version = getattr(sys.modules.get(_package(module)), "__version__", "")
            self._known[code] = f"{module} {name} {version}"
            if is_users := self._is_users(module):
                self.modules.add(module)
            if is_users or (isinstance(code, FunctionType) and "<" in name):
                try:
                    self._known[code] = self.of((name, self._contents(code)))
                except Exception:
                    # It reads what cannot be pickled, so nothing shows that it is unchanged.
                    self._known[code] = secrets.token_hex()
        return self._known[code]

    def _is_users(self, module: str) -> bool:
        package = _package(module)
        if package in self._packages:
            return True
        if package == OURS or package in sys.stdlib_module_names:
            return False
        found = sys.modules.get(package)
        places = [getattr(found, "__file__", None) or "", *getattr(found, "__path__", ())]
        return not any(INSTALLED & set(Path(place).parts) for place in places)

    def _contents(self, code: Code) -> Any:
        if not isinstance(code, FunctionType):
            members = {
                name: value
                for name, value in vars(code).items()
                if name != "_abc_impl" and (not name.startswith("__") or callable(value))
            }
            return getattr(code, "__bases__", ()), members
        names = set(_names(code.__code__))
        # A module may be imported inside the function.
        read = {name: sys.modules[name] for name in names if name in sys.modules}
        read = {name: module for name, module in read.items() if self._is_users(name)}
        read |= {name: code.__globals__[name] for name in names if name in code.__globals__}
        cells = zip(code.__code__.co_freevars, code.__closure__ or (), strict=True)
        read |= {name: cell.cell_contents for name, cell in cells}
        defaults = code.__defaults__, code.__kwdefaults__
        return code.__code__, defaults, self._narrowed(read, names)

    def _narrowed(self, read: dict[str, Any], names: set[str]) -> dict[str, Any]:
        """With each of the user's modules cut down to the members that have these names."""
        found = dict(read)
        for name, value in read.items():
            if isinstance(value, ModuleType) and self._is_users(value.__name__):
                self.modules.add(value.__name__)
                members = {one: vars(value)[one] for one in names if one in vars(value)}
                found[name] = self._narrowed(members, names - {name})
        return found


class _Hasher(NumpyHasher):  # type: ignore[misc]
    def __init__(self, hashes: Hashes) -> None:
        super().__init__()
        self.hashes = hashes

    def save(self, value: Any) -> None:
        match value:
            case type() | FunctionType() | ModuleType():
                value = self.hashes.of_code(value)
            case CodeType():
                value = value.co_code, value.co_consts, value.co_names, value.co_varnames
            case MethodType():
                value = value.__func__, value.__self__
            case property():
                value = [value.fget]
            case cached_property():
                value = [value.func]
            case MappingProxyType():
                value = dict(value)
            case frozenset():
                value = set(value)
            case staticmethod() | classmethod():
                value = [value.__func__]
            case _ if callable(value) and hasattr(value, "__wrapped__"):
                value = [value.__wrapped__]
        super().save(value)


@contextmanager
def sent_as_it_is() -> Iterator[None]:
    """Within this, workers get the user's classes and all that they read, and import none of it."""
    modules: list[ModuleType] = []
    for one in _users_classes():
        hashes = Hashes()
        hashes.of(one)
        names = hashes.modules - cloudpickle.list_registry_pickle_by_value()
        own = [sys.modules[name] for name in names if name in sys.modules]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            cloudpickle.dumps(one)
            modules += own
        except Exception:
            # What cannot be pickled, such as an open database, only a worker's import can make.
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _users_classes() -> list[type]:
    # Without PyMC there are none, and work that has no use for it should not wait for its import.
    if "pymc" not in sys.modules:
        return []
    from ..models.lists.swirl import Swirl
    from ..models.lists.terms.own import defined_terms
    from ..models.specification import SPECIFICATIONS

    classes = [*defined_terms(), *SPECIFICATIONS.values(), *_subclasses(Swirl)]
    return [one for one in classes if _package(one.__module__) != OURS]


def _subclasses(parent: type[Any]) -> Iterator[type]:
    for child in parent.__subclasses__():
        yield child
        yield from _subclasses(child)


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it names, in its inner functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _module_of(code: Code) -> str:
    return code.__name__ if isinstance(code, ModuleType) else str(code.__module__)


def _package(module: str) -> str:
    return module.partition(".")[0]
