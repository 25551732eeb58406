"""What a released program may use is still there: names, arguments, flags, study keys and routes.

After adding to the interface, record it with: python tests/promises/test_public_names.py
"""

import importlib
import inspect
import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from swirlmc.app.cli import app
from swirlmc.app.collect import routes, study

PROMISED = Path(__file__).with_name("public_names.json")
# Later promises. Lines are only ever appended, so that no entry changes.
ADDED = PROMISED.with_name("added_names.jsonl")
MODULES = dict.fromkeys(("data", "models", "inference", "analysis"))
MODULES["models.specification"] = ["Specification", "register"]


def arguments(function):
    """`2:name` is a place, `name` a keyword, `name=` has a default, and `name!` has none."""
    if inspect.isclass(function) and issubclass(function, BaseException):
        return
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, p in enumerate(parameters):
        if p.name.startswith("_"):
            continue
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield "*" if p.kind == p.VAR_POSITIONAL else "**"
            continue
        if p.kind != p.KEYWORD_ONLY:
            yield f"{place}:{p.name}"
        yield p.name + ("!" if p.default is p.empty else "=")


def python_names():
    for module_name, names in MODULES.items():
        module = importlib.import_module(f"swirlmc.{module_name}")
        for name in names or module.__all__:
            thing, path = getattr(module, name), f"{module_name}.{name}"
            yield path, arguments(thing)
            if not inspect.isclass(thing):
                continue
            members = set(getattr(thing, "__dataclass_fields__", ()))
            for parent in thing.__mro__:
                if parent.__module__.startswith("swirlmc"):
                    members |= vars(parent).keys()
            for member in (m for m in members if not m.startswith("_") and m != "rv_op"):
                value = getattr(thing, member, None)
                is_method = inspect.isfunction(value) or inspect.ismethod(value)
                yield f"{path}.{member}", arguments(value) if is_method else ()


def flags(parent=app, words="swirlmc"):
    for name in (name for name in parent if not name.startswith("-")):
        if parent[name].default_command:
            options = parent[name].assemble_argument_collection()
            names = [flag for one in options if one.show for flag in one.names]
            yield f"{words} {name}", [flag for flag in names if flag.startswith("--")]
        yield from flags(parent[name], f"{words} {name}")


def collection():
    for name, section in {"": study.StudyFile, **study.SECTIONS}.items():
        yield f"study file [{name}]", section.model_fields
    yield "study file [wording]", study.WORDING
    example = study.read_study(Path(study.__file__).with_name("examples") / "fluency.toml")
    served = routes.application(example, Mock(id="study"), 1, "token", None)
    for path, methods in served.openapi()["paths"].items():
        yield f"route {path}", methods


def interface():
    return {name: set(parts) for name, parts in [*python_names(), *flags(), *collection()]}


def breaks(promised, now):
    for name, parts in promised.items():
        if name not in now:
            yield f"{name} has gone"
            continue
        needed = {part for part in now[name] if part.endswith("!")}
        # An argument may gain a default.
        kept = now[name] | {part.replace("=", "!") for part in now[name]}
        yield from (f"{name} has lost {part}" for part in sorted(parts - kept))
        yield from (f"{name} now needs {part}" for part in sorted(needed - parts))


def recorded():
    known = {name: set(parts.split()) for name, parts in json.loads(PROMISED.read_text()).items()}
    for name, parts in map(json.loads, ADDED.read_text().splitlines()):
        known[name] = known.get(name, set()) | set(parts.split())
    return known


def unrecorded():
    known = recorded()
    for name, parts in sorted(interface().items()):
        if name not in known or parts - known[name]:
            yield name, " ".join(sorted(parts - known.get(name, set())))


def test_nothing_promised_has_changed():
    assert list(breaks(recorded(), interface())) == []


def test_everything_public_is_recorded():
    assert list(unrecorded()) == []


@pytest.mark.parametrize(
    ("later", "is_break"),
    [
        (lambda a=0, b=1, c=2, *, d=3: 0, False),
        (lambda a, c=2, b=1: 0, True),
        (lambda a, b: 0, True),
        (lambda a, b=1, *, c: 0, True),
        (lambda first, b=1: 0, True),
    ],
)
def test_what_counts_as_a_break(later, is_break):
    before = {"f": set(arguments(lambda a, b=1: 0))}
    assert any(breaks(before, {"f": set(arguments(later))})) == is_break


if __name__ == "__main__":
    if broken := list(breaks(recorded(), interface())):
        raise SystemExit("\n".join(["Not recorded, since programs would break:", *broken]))
    ADDED.write_text(ADDED.read_text() + "".join(json.dumps(x) + "\n" for x in unrecorded()))
