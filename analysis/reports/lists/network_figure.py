"""The strongest links of a learned network, around a circle so that no two words overlap."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from scipy.cluster import hierarchy
from scipy.sparse import csgraph
from scipy.spatial.distance import squareform

from ...lists.results import Results
from ..drawing import COLOURS, WIDTH, label, panels

MOST_EDGES = 60


def network(results: Results) -> Figure | None:
    if (edges := results["edges"]).empty or not (edges["mean"] > 0).any():
        return None
    edges = edges.query("mean > 0").head(MOST_EDGES)
    codes, words = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
    pairs, weights = codes.reshape(-1, 2), (edges["mean"] / edges["mean"].max()).to_numpy()
    steps = np.zeros((len(words), len(words)))
    steps[pairs[:, 0], pairs[:, 1]] = 1 / weights
    distances = np.nan_to_num(csgraph.shortest_path(steps, directed=False), posinf=1e4)
    tree = hierarchy.linkage(squareform(distances, checks=False), "average", optimal_ordering=True)
    angles = 2 * np.pi * np.argsort(hierarchy.leaves_list(tree)) / len(words)
    points = np.column_stack([np.cos(angles), np.sin(angles)])

    figure, (ax,) = panels(1, 0.85 * WIDTH)
    for (a, b), weight, lower in zip(points[pairs], weights, edges["lower"], strict=True):
        middle = (a + b) / 2 * max(0.0, 0.8 - 0.5 * float(np.linalg.norm(a - b)))
        curve = Path([a, middle, b], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        dashes = "--" if lower < 0 else "-"
        ax.add_patch(PathPatch(curve, fill=False, color=COLOURS[0], lw=3 * weight**2, ls=dashes))
    for word, (x, y), degrees in zip(words, 1.03 * points, np.degrees(angles), strict=True):
        turn = {"rotation": degrees + 180 * (x < 0), "rotation_mode": "anchor"}
        ax.text(x, y, label(word, 16), ha="right" if x < 0 else "left", va="center", **turn)
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect="equal")
    ax.set_axis_off()
    return figure
