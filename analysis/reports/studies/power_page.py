"""The report of `power`."""

from functools import partial
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ....data.errors import counted
from ....models.regression.design import WHOLE_SAMPLE
from ...studies.claims import COUNTS
from ...studies.power import Power
from ..drawing import GREY, LINE, WIDTH, label, legend_below, look
from ..formats import Finding, Grid, Row, number, rows_of
from ..names import groups_name
from ..page import Page
from . import text
from .text import share, with_error

ENOUGH = 0.8
TITLE_WIDTH = 46
CONTRAST = ["parameter", "a", "b"]
TESTS = {"t_test": ("t-test", "--"), "mann_whitney": ("Mann–Whitney test", ":")}


def page(result: Power) -> Page:
    grids = {"power": _power, "assumed": text.assumed}
    figures = {column: partial(_panels, column=column) for column in ("power", "width")}
    return Page("power.html", result, figures, grids, {"text": text}, _findings(result))


def _design(row: Row) -> str:
    people = str(row["people"])
    who = f"{people.replace('/', ' and ')} people" if "/" in people else f"{people} people a group"
    return f"{who} ({counted(row['lists_each'], 'list')} each)"


def _who(a: object, b: object) -> str:
    """Two groups, or those whom a slope is for."""
    return f"{a} − {b}" if b else f"in {a}"


def _among(row: Row) -> str:
    """The same in a sentence."""
    if row["b"]:
        return f"between {groups_name(row['a'])} and {groups_name(row['b'])}"
    return "in the whole sample" if row["a"] == WHOLE_SAMPLE else f"in {groups_name(row['a'])}"


def _rate(row: Row) -> str:
    low, high = share(row["power_lower"]), share(row["power_upper"])
    return (
        f"{share(row['power'])} of {row['replicates']} simulated studies (95% CI {low} to {high})"
    )


def _findings(result: Power) -> list[Finding]:
    table = result.table()
    found: list[tuple[bool, Finding]] = []
    table = table.assign(cost=table["total"] * table["lists_each"])
    for _, part in table.sort_values("cost", kind="stable").groupby(CONTRAST, sort=False):
        rows = rows_of(part)
        row = next((r for r in rows if r["power"] >= ENOUGH), max(rows, key=lambda r: r["power"]))
        name, who = row["parameter"], _among(row)
        if pd.isna(row["truth"]):
            continue
        places, topic = result.measures[name].decimals, result.measures[name].topic
        detail = f"The 95% interval was {number(row['width'], places)} wide on average."
        if row["truth"] == 0:
            what = f"difference in {topic}" if row["b"] else topic.removeprefix("the ")
            answer = (
                f"With no true {what} {who}, one was wrongly claimed in "
                f"{'at most ' if len(rows) > 1 else ''}{share(row['power'])} of studies."
            )
            detail = f"For {_design(row)}, that was {_rate(row)}. {detail}"
        else:
            truth = number(row["truth"], places, signed=True)
            effect = (
                f"a difference of {truth} in {topic}"
                if row["b"]
                else f"{topic}, with a true value of {truth},"
            )
            answer = f"No design tried had {ENOUGH:.0%} power to find {effect} {who}."
            if row["power"] >= ENOUGH:
                answer = (
                    f"A study of {_design(row)} had {share(row['power'])} power to find {effect} "
                    f"{who}."
                )
            best = (
                "The best design" if row["power"] < ENOUGH else "The smallest design to reach 80%"
            )
            which = f"{best if len(rows) > 1 else 'The design'}, with {_design(row)},"
            detail = f"{which} found it in {_rate(row)}. {detail}"
        if pd.notna(row.get("t_test")):
            detail += (
                f" On {COUNTS[name]}, a t-test was "
                f"significant in {share(row['t_test'])} and a Mann–Whitney test in "
                f"{share(row['mann_whitney'])}."
            )
        found.append((row["truth"] == 0, Finding(answer, detail)))
    return [finding for _, finding in sorted(found, key=lambda pair: pair[0])]


def _power(result: Power) -> Grid:
    rows = []
    for (name, a, b), part in result.table().groupby(CONTRAST, sort=False):
        places = result.measures[str(name)].decimals
        for k, r in enumerate(rows_of(part)):
            rows.append(
                [
                    f"{result.measures[str(name)].label}, {_who(a, b)}" if not k else "",
                    number(r["truth"], places),
                    f"{r['people']} × {r['lists_each']}",
                    with_error(r, "power"),
                    number(r["width"], places),
                    *(with_error(r, rate) for rate in TESTS),
                ]
            )
    head = ["Difference", "Truth", "People × lists", "Power", "Width"]
    return Grid([*head, "t-test", "U test"], rows)


def _panels(result: Power, column: str) -> Figure:
    table = result.table()
    table = table.assign(each=table["total"] / len(result.scenario.groups(least=2)))
    parts = table.sort_values("each", kind="stable").groupby(CONTRAST, sort=False)
    across = min(2, len(parts))
    figure = Figure((WIDTH, 0.6 + (2.4 + 2 * LINE) * (down := -(-len(parts) // across))))
    axes, shown = figure.subplots(down, across, squeeze=False).ravel(), {}
    for ax, ((name, a, b), part) in zip(axes, parts, strict=False):
        for k, (lists, own) in enumerate(part.groupby("lists_each")):
            errors = 2 * own[f"{column}_se"].to_numpy()
            if column == "power":
                errors = (own[["power_lower", "power_upper"]].T - own["power"]).abs().to_numpy()
            title = f"swirlmc, {counted(int(str(lists)), 'list')} each"
            shown[title] = ax.errorbar(own["each"], own[column], errors, markersize=4, **look(k))
            for test, (title, dashes) in TESTS.items():
                if column == "power" and test in own and own[test].notna().all():
                    style = {"ls": dashes, "lw": 1, "marker": "x+"[dashes == ":"]}
                    (line,) = ax.plot(own["each"], own[test], color=look(k)["color"], **style)
                    shown.setdefault(title, line)
        truth = part["truth"].mean()
        measure, who = result.measures[str(name)], _who(label(str(a), 40), label(str(b), 40))
        truly = f", true value {number(truth, measure.decimals)}" if pd.notna(truth) else ""
        who = who if len(who) <= TITLE_WIDTH else who.replace(" − ", "\n− ")
        ax.set(
            title=f"{fill(measure.label + truly, TITLE_WIDTH)}\n{who}", xlabel="People in a group"
        )
        designs = part.drop_duplicates("each")
        ax.set_xticks(designs["each"], designs["people"])
        ax.set(ylim=(0, 1.15 * part["width"].max()), ylabel="Width of the interval")
        if column == "power":
            ax.axhline(0.05 if part["truth"].eq(0).all() else ENOUGH, color=GREY, lw=0.8, zorder=0)
            ax.set(ylim=(-0.02, 1.02), ylabel="Studies that claim a difference")
            ax.yaxis.set_major_formatter(PercentFormatter(1))
    for ax in axes[len(parts) :]:
        ax.set_visible(False)
    legend_below(figure, shown.values(), shown.keys())
    return figure
