"""The report of a cross-validated classification."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from sklearn.metrics import roc_curve

from ...lists.classification import Classification
from ..drawing import COLOURS, GREY, label, look, panels, wrapped
from ..formats import NOTHING, Finding, Grid, estimate, listing, number, rows_of
from ..names import category_name, group_name
from ..page import Page

RULE_NAMES = {
    "hierarchical": "Hierarchical",
    "likelihood-ratio": "Likelihood ratio",
    "logistic": "Logistic regression",
    "majority": "Always the larger group",
}
MEASURES = {
    "accuracy": "Accuracy",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}


def page(result: Classification) -> Page:
    grids, context = {"rules": _rules, "people": _people}, {"log": result.lists.log}
    return Page("classification.html", result, {"roc": _roc}, grids, context, _findings(result))


def _findings(result: Classification) -> list[Finding]:
    found: list[Finding] = []
    for category, part in result.table().groupby("category", sort=False):
        rows = {row["rule"]: row for row in rows_of(part)}
        own, vote = rows[result.rule], rows["majority"]
        task = category_name(str(category))
        where = f"For {task}, the" if len(result.lists.categories) > 1 else "The"
        is_better = own["auc_lower"] > 0.5
        told, how = ("told", "better") if is_better else ("did not tell", "clearly better")
        test = "which is not clearly different"
        if own["p"] < 0.05:
            test = f"which is clearly {'lower' if own['t'] > 0 else 'higher'}"
        if pd.notna(own["p"]):
            t, p = number(own["t"], 2), "< .001" if own["p"] < 0.001 else f"= {own['p']:.3f}"
            test += f" (paired t({own['people'] - 1}) = {t}, p {p})"
        others = listing(
            f"{number(rows[rule]['auc'], 2)} for the {rule} rule"
            for rule in result.rules
            if rule != result.rule
        )
        found.append(
            Finding(
                f"{where} {result.rule} rule {told} {group_name(result.patient)} from "
                f"{group_name(result.control)} {how} than chance. It was right for "
                f"{own['accuracy']:.0%} of {own['people']} people.",
                f"Its area under the ROC curve (AUC, where 0.5 is chance) was "
                f"{estimate(own, 2, 'auc')}, and its accuracy {estimate(own, 2, 'accuracy')}, with "
                "95% intervals in brackets. Always guessing the larger group gives an accuracy of "
                f"{number(vote['accuracy'], 2)}, {test}. The AUC was {others}.",
            )
        )
    return found


def _rules(result: Classification) -> Grid:
    rows = [
        [category_name(r["category"]), RULE_NAMES[r["rule"]]]
        + [
            estimate(r, 2, name) if r["rule"] != "majority" or name == "accuracy" else NOTHING
            for name in MEASURES
        ]
        + [number(r["p"], 3)]
        for r in rows_of(result.table())
    ]
    head = ["Category", "Rule", *MEASURES.values(), "p"]
    if len(result.lists.categories) > 1:
        return Grid(head, rows, 2).grouped()
    return Grid(head[1:], [row[1:] for row in rows])


def _people(result: Classification) -> Grid:
    about = ["subject", "group"]
    if len(result.lists.categories) > 1:
        about.insert(0, "category")
    rows = [
        [*(r[name] for name in about), *(number(r[rule], 2, signed=True) for rule in result.rules)]
        for r in rows_of(result.scores)
    ]
    return Grid(
        [*map(str.capitalize, about), *(RULE_NAMES[r] for r in result.rules)], rows, len(about)
    )


def _roc(result: Classification) -> Figure:
    """A row for each category: the ROC curves, and each person's score under the chosen rule."""
    by_category = result.scores.groupby("category", sort=False)
    figure, axes = panels(2 * len(by_category), 3.1, 2, width_ratios=[1, 1.5])
    for (left, right), (category, part) in zip(axes.reshape(-1, 2), by_category, strict=True):
        truth = (part["group"] == result.patient).to_numpy()
        for rule, dashes, colour in zip(
            result.rules, ("-", "--", ":"), ("#222222", *COLOURS[2:]), strict=False
        ):
            x, y, _ = roc_curve(truth, stats.rankdata(part[rule]))
            left.plot(x, y, dashes, color=colour, label=RULE_NAMES[rule])
        left.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        left.set(
            xlabel="1 − specificity",
            ylabel="Sensitivity",
            aspect="equal",
            title=label(category_name(str(category))),
        )
        left.legend(loc="lower right", fontsize=8)
        own = part[result.rule].to_numpy()
        widest = 1.1 * np.abs(own[np.isfinite(own)]).max(initial=1)
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(own))
        for index, side in enumerate((~truth, truth)):
            x = np.clip(own[side], -widest, widest)
            right.plot(
                x, jitter[side] - index, linestyle="", markersize=4, alpha=0.8, **look(index)
            )
        right.axvline(0, color=GREY, linewidth=0.8)
        right.set_yticks([0, -1], [wrapped(result.control), wrapped(result.patient)])
        right.set_xlabel(f"{RULE_NAMES[result.rule]} score\n(above 0: {label(result.patient, 36)})")
    return figure
