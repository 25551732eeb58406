"""The look that all figures share, and turning one into files."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's colours, with shapes that also differ in black and white.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MARKERS = "osD^vP"
INK, GREY = "#222222", "#888888"
# In inches: a figure's width, and the height of a line of text.
WIDTH, LINE = 8.0, 0.17
PRINT_DPI = 250
NO_METADATA: Any = {"svg": {"Date": None, "Creator": None}, "png": {"Software": None}}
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


def images(
    draw: Callable[[Any], Figure | None], results: Any, suffixes: Sequence[str]
) -> dict[str, bytes]:
    """The figure in each format, if there is one to draw."""
    files = {suffix: io.BytesIO() for suffix in suffixes}
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings(
            "ignore", "Glyph .* missing from font|Matplotlib currently does not"
        )
        if (figure := draw(results)) is None:
            return {}
        for suffix, file in files.items():
            figure.savefig(file, format=suffix, dpi=PRINT_DPI, metadata=NO_METADATA[suffix])
    return {suffix: file.getvalue() for suffix, file in files.items()}


def panels(
    count: int, height: float, columns: int | None = None, margin: float = 0, **layout: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, in one row or in rows of `columns`. Each row is `height` inches."""
    columns = columns or count
    rows = -(-count // columns)
    figure = Figure((WIDTH, margin + rows * height))
    axes = figure.subplots(rows, columns, squeeze=False, **layout).ravel()
    for ax in axes[count:]:
        ax.set_visible(False)
    return figure, axes[:count]


def look(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def label(text: str, most: int = 24) -> str:
    """Users' text, short enough for an axis and legal in XML.

    The middle goes, since names that begin alike differ at their ends.
    """
    text = "".join(character if character.isprintable() else " " for character in text)
    end = most // 3
    return text if len(text) <= most else f"{text[: most - end - 1]}…{text[-end:]}"


def wrapped(text: str, width: int = 18) -> str:
    """A name, on two lines if it needs them."""
    text = label(text, 2 * width)
    lines = textwrap.wrap(text, width)
    return "\n".join(lines if len(lines) <= 2 else [text[:width], text[width:]])


def legend(
    figure: Any, groups: Sequence[str], extra: Sequence[tuple[str, dict[str, Any]]] = ()
) -> None:
    entries = [(name, look(i)) for i, name in enumerate(groups) if len(groups) > 1] + list(extra)
    if entries:
        handles = [Line2D([], [], linestyle="", **style) for _, style in entries]
        legend_below(figure, handles, [name for name, _ in entries])


def legend_below(figure: Any, handles: Iterable[Any], names: Iterable[str]) -> None:
    """In as many columns as fit. The figure grows to hold any further rows."""
    handles, names = list(handles), [label(name, 48) for name in names]
    for columns in range(min(len(names), 5), 0, -1):
        box = figure.legend(handles, names, loc="outside lower center", ncols=columns)
        if columns == 1 or box.get_window_extent().width <= 0.97 * figure.bbox.width:
            break
        box.remove()
    figure.set_figheight(figure.get_figheight() + LINE * ((len(names) - 1) // columns))
