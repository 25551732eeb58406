"""The foraging model's part of a report: clusters, switches and waits."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ....data.errors import counted
from ....models.lists.families.foraging.family import Foraging
from ...lists.cues import LEAST_GAIN
from ...lists.results import Results
from ...lists.sections.clusters import wait_facts
from ..drawing import GREY, INK, label, panels
from ..formats import NOTHING, Grid, estimate, listing, number, rows_of
from ..names import category_name

METHODS = {
    "model": "This model",
    "similarity drop": "The similarity-drop rule",
    "delta": "The delta rule",
    "scheme": "No shared category with the last word",
    "marked": "The marks in the file",
}
WAITS = {
    "exact": "counted as exact",
    "rounded": "counted as intervals, because the times are rounded",
    "tied": "counted as short, because two words had nearly the same time",
    "out_of_order": "counted as unknown, because a time was out of order",
    "missing": "had no time",
}
MOST_WORDS, WORDS_A_ROW = 60, 20


def against_marks(results: Results) -> str:
    """How the model's switches agree with those marked in the file, if any are."""
    rows = {row["method"]: row for row in rows_of(results["switch_methods"])}
    if pd.isna((own := rows["model"]).get("auc")) or results.support.uncued_tasks:
        return ""
    share = rows["marked"]["share_of_switches"]
    guess = max(share, 1 - share)
    verdict = "against" if own["accuracy"] > guess else "which is no better than the"
    return (
        f"The model agreed with the switches marked in the file on {own['accuracy']:.0%} of the "
        f"words, {verdict} {guess:.0%} for always guessing the commoner answer. It never saw those "
        f"{int(own['marked_responses']):,} marks."
    )


def cue_gains(results: Results) -> str:
    each = (
        number(row["gain"], 2)
        + (f" for {category_name(row['category'])}" if row["category"] else "")
        for row in rows_of(results["cue_gains"])
    )
    return (
        f"The cues raised a word’s log probability by {listing(each)}, on average. Below "
        f"{LEAST_GAIN}, they explain next to nothing."
    )


def switch_methods(results: Results) -> Grid:
    table = results["switch_methods"]
    columns = {"share_of_switches": "Switches", "agreement_with_model": "Agrees with the model"}
    columns |= {"accuracy": "Agrees with the marks"} if "accuracy" in table else {}
    rows = [
        [METHODS[r["method"]], *(NOTHING if pd.isna(r[c]) else f"{r[c]:.0%}" for c in columns)]
        + ([number(r["auc"], 2)] if "auc" in table else [])
        for r in rows_of(table)
    ]
    return Grid(["Method", *columns.values(), *(["AUC"] if "auc" in table else [])], rows)


def correlations(results: Results) -> Grid:
    table, named = results["correlations"], results.measures
    rows = [
        [named[r["a"]].label, named[r["b"]].label, estimate(r, 2, signed=True)]
        for r in rows_of(table)
    ]
    return Grid(["Between", "And", "Correlation"], rows, 2)


def waits_sentence(results: Results) -> str:
    counts, limit = wait_facts(results).values()
    if not counts:
        return ""
    parts = [f"{counts[name]:,} {text}" for name, text in WAITS.items() if counts[name]]
    text = f"Of the waits between words, {'; '.join(parts)}."
    if limit:
        text += f" The time limit was {limit:g} seconds."
        if (family := results.model.term(Foraging)) and not family.is_limit_given:
            text += " That was judged from where the lists end, and --time-limit changes it."
    if late := counts["lists_past_limit"]:
        text += f" In {counted(late, 'list')}, some words came after it. Those words are kept."
    return text


def shown_list(results: Results) -> pd.DataFrame:
    """The responses of a list of middling length."""
    if (said := results["responses"]).empty:
        return pd.DataFrame()
    lengths = said.groupby("list", sort=False).size().sort_values(kind="stable")
    return pd.DataFrame(said[said["list"] == lengths.index[len(lengths) // 2]].head(MOST_WORDS))


def time_line(results: Results) -> Figure | None:
    if (said := shown_list(results)).empty:
        return None
    is_timed = (
        "onset" in said and said["onset"].notna().all() and said["onset"].is_monotonic_increasing
    )
    x = said["onset" if is_timed else "position"].to_numpy(float)
    rows = -(-len(said) // WORDS_A_ROW)
    shades = ListedColormap(colormaps["Oranges"](np.linspace(0, 0.7, 64)))
    figure, axes = panels(rows, 1.65, 1, margin=0.5)
    for ax, part in zip(axes, np.array_split(np.arange(len(said)), rows), strict=True):
        start = x[part[0] - 1] if part[0] else 0
        span = max(x[part[-1]] - start, 1e-6)
        # Words are spaced evenly, and joined to their times, so that quick ones do not overlap.
        places = start + span * (np.arange(len(part)) + 0.7) / len(part)
        for k, place in zip(part, places, strict=True):
            word, chance = label(said["item"].iloc[k], 14), said["p_switch"].iloc[k]
            if k:
                ax.fill_between(x[k - 1 : k + 1], 0, 0.18, color=shades(chance), lw=0)
            ax.plot([x[k], x[k], place], [0, 0.18, 0.3], color=INK, linewidth=0.5)
            weight = "bold" if chance > 0.5 else "normal"
            ax.text(place, 0.32, word, rotation=55, size=8, weight=weight, rotation_mode="anchor")
        ax.set(xlim=(start, start + 1.07 * span), ylim=(0, 1), yticks=[])
        ax.spines["left"].set_visible(False)
    axes[-1].set_xlabel("Seconds" if is_timed else "Position in the list")
    scale = ScalarMappable(cmap=shades)
    figure.colorbar(scale, ax=list(axes), label="Probability of a switch", fraction=0.025, pad=0.01)
    return figure


def around_switches(results: Results) -> Figure | None:
    if (table := results["around_switches"]).empty:
        return None
    figure, (ax,) = panels(1, 2.9)
    x = np.arange(len(table))
    ax.bar(x, table["observed"], 0.6, color="#c9d6e2", label="Data")
    ax.vlines(x, table["lower"], table["upper"], color=INK, linewidth=1.5)
    ax.plot(
        x, table["mean"], "o", color=INK, markersize=4, label="Model, with 95% of simulated studies"
    )
    ax.axhline(1, color=GREY, linewidth=0.8, linestyle="--")
    ax.set_xticks(x, table["place"])
    ax.set(
        xlabel="Place of the word: 1 is the switch, and −1 the word before it",
        ylabel="Wait ÷ the list’s mean wait",
    )
    figure.legend(loc="outside lower center", ncols=2)
    return figure
