"""What the site adds to the Markdown: navigation, the reference, and equations with no scripts."""

import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from reference import api, options
from sphinx.application import Sphinx

GENERATED = {"<!-- generated: options -->": options, "<!-- generated: api -->": api}


def navigation(readme: str) -> str:
    """A part of the sidebar for each row of the README's table of pages."""
    rows = re.findall(r"^\| ([^|]+) \| (\[.+) \|$", readme.partition("## Manual")[2], re.MULTILINE)
    lines = []
    for part, links in rows:
        pages = [f"{name} <{path}>" for name, path in re.findall(r"\[(.+?)\]\((.+?)\)", links)]
        lines += ["", "```{toctree}", ":hidden:", f":caption: {part}", *pages, "```"]
    return "\n".join(lines)


def complete(app: Sphinx, name: str, source: list[str]) -> None:
    if name == app.config.root_doc:
        source[0] += navigation(source[0])
    for marker, write in GENERATED.items():
        if marker in source[0]:
            source[0] = source[0].replace(marker, write())
            app.env.note_reread()


def write_mathml(translator: Any, node: nodes.Element) -> None:
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    translator.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


def add_index(app: Sphinx, error: Exception | None) -> None:
    front = Path(app.outdir, f"{app.config.root_doc}.html")
    if error is None and front.exists():
        shutil.copy(front, front.with_name("index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", complete)
    app.connect("build-finished", add_index)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
