"""The options and the API as Markdown, from the code."""

import importlib
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from cyclopts import App

from swirlmc.app.cli import app

PACKAGES = ("data", "models", "inference", "analysis")
# Public, though outside their package's `__all__`.
OTHER_NAMES = {"models.specification": ("Specification", "register")}


def commands(parent: App = app, words: str = "swirlmc") -> Iterator[tuple[str, App]]:
    for name in parent:
        if not name.startswith("-"):
            child = parent[name]
            if child.default_command:
                yield f"{words} {name}", child
            yield from commands(child, f"{words} {name}")


def options() -> str:
    """Each command's help. A group of options that several share is given once, at the end."""
    pages = {}
    for words, command in commands():
        text = command.generate_docs(recursive=False, usage_name=words)
        text = re.sub(r' \*\[default: (False|"")\]\*', "", text).replace("```console", "```text")
        opening, *parts = re.split(r"^\*\*(.+)\*\*:$", text.partition("\n")[2], flags=re.MULTILINE)
        groups = zip(parts[::2], map(str.strip, parts[1::2]), strict=True)
        pages[words] = opening, [group for group in groups if group[0] != "Commands"]
    uses = Counter(group for _, groups in pages.values() for group in groups)
    shared = [group for group, count in uses.items() if count > 1 and group[1].count("\n") > 1]

    lines = []
    for words, (opening, groups) in pages.items():
        lines += [f"## {words}", opening, *(group[1] for group in groups if group not in shared)]
        links = [f"[{g[0]}](#shared-{shared.index(g)})" for g in groups if g in shared]
        if links:
            lines.append(f"It also takes: {'; '.join(links)}.")
    lines.append("## Shared options")
    for number, (title, body) in enumerate(shared):
        lines += [f"(shared-{number})=\n### {title}", body]
    return "\n\n".join(lines)


def api() -> str:
    lines = []
    for package in (*PACKAGES, *OTHER_NAMES):
        module = importlib.import_module(f"swirlmc.{package}")
        lines.append(f"## swirlmc.{package}")
        for name in sorted(OTHER_NAMES.get(package) or module.__all__, key=str.lower):
            lines.append(_entry(name, getattr(module, name), module.__name__))
    return "\n\n".join(lines)


def _entry(name: str, thing: Any, module: str) -> str:
    parts = [_prose(thing)]
    if inspect.isclass(thing):
        for member, value in vars(thing).items():
            if member.startswith("_") or member == "rv_op":
                continue
            if isinstance(value, property | cached_property):
                parts.append(f"```{{py:property}} {member}\n{_prose(value)}\n```")
            elif inspect.isroutine(value):
                method = getattr(thing, member)
                parts.append(
                    f"```{{py:method}} {member}{_signature(method)}\n{_prose(method)}\n```"
                )
    kind = "class" if inspect.isclass(thing) else "function"
    head = f"````{{py:{kind}}} {name}{_signature(thing)}\n:module: {module}\n"
    return "\n\n".join([head, *parts, "````"])


def _signature(thing: Any) -> str:
    """Names and defaults. The annotations name private aliases, which tell a reader little."""
    if inspect.isclass(thing) and issubclass(thing, BaseException):
        return ""
    bare = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(thing).parameters.items()
        if name != "self" and not name.startswith("_")
    ]
    return re.sub(r"=<[^>]*>", "=...", str(inspect.Signature(bare)))


def _prose(thing: Any) -> str:
    """A docstring is Markdown, but for its paragraphs that are lined up with spaces."""
    text = inspect.cleandoc(thing.__doc__ or "")
    if text.startswith(f"{getattr(thing, '__name__', '')}("):  # A dataclass's automatic one.
        return ""
    return "\n\n".join(
        f"~~~text\n{part}\n~~~" if "  " in part else part for part in text.split("\n\n")
    )
