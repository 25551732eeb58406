"""The report of a cross-validated classification."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from sklearn.metrics import roc_curve

from ...lists.classification import Classification
from ..drawing import COLOURS, GREY, WIDTH, label, look, wrapped
from ..formats import NOTHING, Finding, Grid, estimate, number, rows_of
from ..page import Page
from .labels import category_name

RULE_NAMES = {
    "hierarchical": "Hierarchical",
    "likelihood-ratio": "Likelihood ratio",
    "logistic": "Logistic regression",
    "majority": "Majority vote",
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
        others = "; ".join(
            f"{RULE_NAMES[rule].lower()}, {number(rows[rule]['auc'], 2)}"
            for rule in result.rules
            if rule != result.rule
        )
        found.append(
            Finding(
                f"{where} {result.rule} rule {told} {result.patient} from {result.control} "
                f"{how} than chance, and was right for {own['accuracy']:.0%} "
                f"of {own['people']} people.",
                f"Its AUC was {estimate(own, 2, 'auc')}, and its accuracy "
                f"{estimate(own, 2, 'accuracy')}. Always naming the larger group scores "
                f"{number(vote['accuracy'], 2)}, {test}. Other AUCs: {others}.",
            )
        )
    return found


def _rules(result: Classification) -> Grid:
    several = len(result.lists.categories) > 1
    rows = [
        [category_name(r["category"]) * (r["rule"] == result.rules[0])] * several
        + [RULE_NAMES[r["rule"]]]
        + [
            estimate(r, 2, name) if r["rule"] != "majority" or name == "accuracy" else NOTHING
            for name in MEASURES
        ]
        + [number(r["p"], 3)]
        for r in rows_of(result.table())
    ]
    return Grid(["Category"] * several + ["Rule", *MEASURES.values(), "p"], rows, 1 + several)


def _people(result: Classification) -> Grid:
    about = ["category"] * (len(result.lists.categories) > 1) + ["subject", "group"]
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
    figure = Figure((WIDTH, 3.1 * len(by_category)))
    panels = figure.subplots(len(by_category), 2, width_ratios=[1, 1.5], squeeze=False)
    for (left, right), (category, part) in zip(panels, by_category, strict=True):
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
