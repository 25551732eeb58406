"""The names that the manual shows exist, and so do those that the release's manual showed.

`released_names.json` has each of the release's commands with its flags, each Python name in its
manual and notebooks with the keywords that they gave it, and the keys of a study file.
"""

import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from swirlmc.app.cli import app
from swirlmc.app.collect import study

ROOT = Path(__file__).parents[2]
RELEASED = json.loads(Path(__file__).with_name("released_names.json").read_text())
CHANGELOG = (ROOT / "CHANGELOG.md").read_text("utf-8")


def flags(parent=app, words="swirlmc"):
    for name in (name for name in parent if not name.startswith("-")):
        if parent[name].default_command:
            options = parent[name].assemble_argument_collection()
            yield f"{words} {name}", {flag for one in options for flag in one.names}
        yield from flags(parent[name], f"{words} {name}")


@pytest.fixture(scope="module")
def settings():
    sections = {"": study.StudyFile, **study.SECTIONS}
    found = {f"study file [{name}]": set(one.model_fields) for name, one in sections.items()}
    return found | {"study file [wording]": set(study.WORDING)} | dict(flags())


def gone(name, parts, settings):
    if " " in name:
        return parts - settings.get(name, set())
    try:
        thing = resolve_name(f"swirlmc.{name}")
    except AttributeError:
        owner, member = f"swirlmc.{name}".rsplit(".", 1)
        return {member} - set(getattr(resolve_name(owner), "__dataclass_fields__", ()))
    return parts and parts - set(inspect.signature(thing).parameters)


def test_what_the_releases_manual_showed_is_there_or_has_its_upgrade_step(settings):
    lost = {name: gone(name, set(parts.split()), settings) for name, parts in RELEASED.items()}
    assert [
        (name, x) for name, parts in lost.items() for x in parts if f"`{x}`" not in CHANGELOG
    ] == []


def test_a_name_that_has_gone_is_noticed(settings):
    assert gone("swirlmc fit", {"--out", "--old"}, settings) == {"--old"}
    assert gone("analysis.analyze", {"out", "old"}, settings) == {"old"}
    assert gone("data.Lists.old", set(), settings) == {"old"}


def test_every_flag_in_the_manual_is_a_commands(settings):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    text = "".join(page.read_text("utf-8") for page in pages if page.name != "validation.md")
    shown = set(re.findall(r"`(--[a-z][a-z-]+)", text))
    assert len(shown) > 100
    assert shown - {"--help"} - set().union(*settings.values()) == set()
