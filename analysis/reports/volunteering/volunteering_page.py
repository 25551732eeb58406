"""The findings, tables and figures of a volunteering study."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from ....data.errors import counted, some
from ...volunteering.accuracy import LEVEL
from ...volunteering.results import Volunteering
from ..drawing import GREY, INK, label, look, panels
from ..formats import (
    NOTHING,
    Finding,
    Grid,
    Row,
    bounds,
    estimate,
    listing,
    number,
    quoted,
    rows_of,
)
from ..page import Page

NAMES = {
    "ge/swirl": "GE/SWIRL",
    "ge/equal": "GE/Equal",
    "ge/schapire": "GE/Schapire",
    "idp/swirl": "IDP/SWIRL",
    "idp/settles": "IDP/Settles",
    "vote": "Vote",
}
FRAMEWORKS = {"ge": "Logistic regression", "idp": "Naive Bayes"}
# Each pair differs only in whether phrases are weighted by their sizes.
ORDER_PAIRS = {
    "logistic regression": ("ge/swirl", "ge/equal"),
    "naive Bayes": ("idp/swirl", "idp/settles"),
}
MOST_PANELS = 12
FLATTERED = (
    " Documents labelled on request are not scored. They tend to be the hardest, so this flatters "
    "the classifier beside an earlier round."
)


def page(result: Volunteering) -> Page:
    grids = {
        "accuracy": _accuracy,
        "tests": _tests,
        "top": _top,
        "not_found": _not_found,
        "suggestions": _suggestions,
    }
    figures = {"accuracy": _accuracy_figure, "phrases": _phrase_figure}
    context = {"names": NAMES, "summary": result.to_json(), "most_panels": MOST_PANELS}
    return Page("volunteering.html", result, figures, grids, context, list(_findings(result)))


def _findings(result: Volunteering) -> Iterator[Finding]:
    name, predictions = NAMES[result.classifier], result.predictions
    labelled = predictions[predictions["predicted"] != ""]
    tally = labelled["predicted"].value_counts().reindex(result.labels, fill_value=0)
    shares = some((f"{count:,} as {quoted(str(each))}" for each, count in tally.items()), 12)
    if result.accuracy and result.majority is not None:
        own = rows_of(result.table3[result.table3["classifier"] == result.classifier])[0]
        yield Finding(
            f"The classifier {name} was right for {own['accuracy']:.1%} of "
            f"{counted(len(result.credits), 'document')} whose labels it never saw.",
            f"The 95% interval is {own['lower']:.1%} to {own['upper']:.1%}. Always naming the "
            f"commonest label scores {result.majority:.1%}. {name} labelled {shares}."
            + (FLATTERED if (result.answers["kind"] == "document").any() else ""),
        )
        yield _order(result)
    else:
        yield Finding(
            f"The classifier {name} labelled {counted(len(labelled), 'document')}: {shares}.",
            "There are no true labels to score it by, so its accuracy is unknown.",
        )
    bare = int((labelled["phrases_found"] == 0).sum())
    missing, total = result.not_found["phrase"].nunique(), len(result.sizes)
    yield Finding(
        f"The documents hold {total - missing:,} of the {counted(total, 'phrase')}."
        if missing
        else f"Every phrase ({total:,}) is in some document.",
        f"No phrase occurs in {counted(bare, 'document')}, where only other words can guide the "
        "label."
        if bare
        else "Every document that has any words holds at least one phrase.",
    )


def _order(result: Volunteering) -> Finding:
    tests = {(row["a"], row["b"]): row for row in rows_of(result.tests)}
    verdicts, details = {}, []
    for framework, pair in ORDER_PAIRS.items():
        row = tests[pair]
        verdict = "helped" if row["difference"] > 0 else "hurt"
        if row["p"] < LEVEL:
            verdicts[framework] = verdict
        test = ""
        if pd.notna(row["p"]):
            p = ("= " if row["p"] >= 0.001 else "") + _p(row["p"])
            test = f", t({len(result.credits) - 1}) = {number(row['t'], 2)}, p {p}"
        details.append(
            f"For {framework}, it changed accuracy by {_difference(row)} ({NAMES[pair[0]]} minus "
            f"{NAMES[pair[1]]}){test}."
        )
    effect = "made no clear difference"
    if verdicts:
        effect = listing(f"{verdict} {framework}" for framework, verdict in verdicts.items())
    if result.lists.log.simulated:
        details.append("These lists are simulated, so this says nothing about people's lists.")
    return Finding(
        f"Weighting phrases by how early and often they came {effect}.", " ".join(details)
    )


def _difference(row: Row) -> str:
    return estimate(row, 3, "difference", signed=True)


def _p(value: float) -> str:
    return "<\u00a00.001" if value < 0.001 else NOTHING if pd.isna(value) else f"{value:.3f}"


def _accuracy(result: Volunteering) -> Grid:
    rows = [
        [
            FRAMEWORKS[r["framework"]],
            NAMES[r["classifier"]],
            f"{r['accuracy']:.3f}\u00a0{bounds(r, 3)}",
            _p(r["p"]),
            "yes" if r["among_best"] else "",
        ]
        for r in rows_of(result.table3)
    ]
    return Grid(["Framework", "Classifier", "Accuracy", "p", "Best"], rows, 2).grouped()


def _tests(result: Volunteering) -> Grid:
    rows = [
        [NAMES[r["a"]], NAMES[r["b"]], _difference(r), number(r["t"], 2), _p(r["p"])]
        for r in rows_of(result.tests)
    ]
    return Grid(["A", "B", "Accuracy of A minus B", "t", "p"], rows, 2)


def _top(result: Volunteering) -> Grid:
    rows = [
        [r["label"], r["phrase"], number(r["size"], 3), r["people"], f"{r['documents']:,}"]
        for r in rows_of(result.top_phrases)
    ]
    return Grid(["Label", "Phrase", "Accessibility", "People", "Documents"], rows, 2).grouped()


def _not_found(result: Volunteering) -> Grid:
    rows = [[name, some(part, 100)] for name, part in result.not_found.groupby("label")["phrase"]]
    return Grid(["Label", "Phrases"], rows, 2)


def _suggestions(result: Volunteering) -> Grid:
    rows = [
        [r["kind"].capitalize(), r["item"], r["guess"], number(r["bits"], 3)]
        for r in rows_of(result.suggestions.groupby("kind").head(8))
    ]
    return Grid(["Kind", "Item", "Leans towards", "Bits"], rows, 3).grouped()


def _accuracy_figure(result: Volunteering) -> Figure | None:
    if not result.accuracy:
        return None
    rows = {row["classifier"]: row for row in rows_of(result.table3)}
    figure, (axes,) = panels(1, 2.3)
    for place, name in enumerate(NAMES):
        style = look(0) if name.endswith("swirl") else {"color": INK, "marker": "s"}
        axes.plot([rows[name]["lower"], rows[name]["upper"]], [-place] * 2, color=style["color"])
        axes.plot(rows[name]["accuracy"], -place, **style)
    axes.axvline(result.majority or 0, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_yticks([-place for place in range(len(NAMES))], list(NAMES.values()))
    axes.set(xlabel="Accuracy", ylim=(0.5 - len(NAMES), 0.5))
    return figure


def _phrase_figure(result: Volunteering) -> Figure:
    shown = result.labels[:MOST_PANELS]
    columns = 2 if len(shown) in (2, 4) else 3
    (figure, grid), top = panels(len(shown), 2.5, columns), result.top_phrases
    for index, (axes, name) in enumerate(zip(grid, shown, strict=True)):
        own, colour = top[top["label"] == name], look(index)["color"]
        fills = [colour if found else "white" for found in own["documents"]]
        axes.barh(range(len(own)), own["size"], color=fills, edgecolor=colour, height=0.7)
        axes.set_yticks(range(len(own)), [label(phrase, 18) for phrase in own["phrase"]])
        axes.set(title=label(name), xlim=(0, 1.05 * top["size"].max()))
        axes.set_ylim(top.groupby("label").size().max() - 0.4, -0.6)
        axes.locator_params("x", nbins=4)
        axes.set_xlabel("Accessibility" if index >= len(shown) - columns else "")
    return figure
