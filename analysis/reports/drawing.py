"""The look that all figures share, and turning one into SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's colours, with shapes that also differ in black and white.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "osD^vP"
INK, GREY = "#222222", "#888888"
WIDTH = 8.0
STYLE: Any = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    # Users' words stay text: never TeX, and drawn by the browser, which has every script.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "swirlmc",
}


def svg(draw: Callable[[Any], Figure | None], results: Any) -> str | None:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings(
            "ignore", "Glyph .* missing from font|Matplotlib currently does not"
        )
        if (figure := draw(results)) is None:
            return None
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def look(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def label(text: str, most: int = 24) -> str:
    """Users' text, short enough for an axis and legal in XML."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= most else text[: most - 1] + "…"


def legend(
    figure: Any, groups: Sequence[str], extra: Sequence[tuple[str, dict[str, Any]]] = ()
) -> None:
    entries = [(name, look(i)) for i, name in enumerate(groups) if len(groups) > 1] + list(extra)
    if entries:
        handles = [Line2D([], [], linestyle="", **style) for _, style in entries]
        names = [label(name, 40) for name, _ in entries]
        figure.legend(handles, names, loc="outside lower center", ncols=min(len(entries), 5))
