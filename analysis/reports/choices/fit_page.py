"""The report of a response model's fit: its words and tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ....data.errors import counted
from ... import claims
from ...choices.checks import check_names
from ...choices.results import ChoiceResults
from ...intervals import is_clear
from .. import fit_text
from ..formats import (
    NO_CLAIM,
    NO_FINDING,
    Finding,
    Grid,
    Row,
    amount,
    estimate,
    listing,
    lower_first,
    number,
    percent,
    rows_of,
    sentences,
)
from ..page import Page
from . import answering_text, group_text
from .fit_figures import FIGURES, extremes
from .pole_text import in_own_words, towards, utility_title

KINDS = {
    "label": "label",
    "select": "selection",
    "best-worst": "best–worst answer",
    "rank": "ranking",
}
MOST_ROWS = 60


def page(results: ChoiceResults) -> Page:
    has_failed = claims.has_failed(results.fit)
    main = [NO_FINDING] if has_failed else list(_main(results))
    answering = [] if has_failed else list(_answering(results))
    context = {
        "main": main,
        "answering": answering,
        "log": results.answers.log,
        "kinds": _kinds(results),
        "features": _features(results),
        "explanations": [
            in_own_words(results, one.explanation) for one in results.study.own_parameters
        ],
        "misfit": _misfit(results),
        "sensitivity": _sensitivity(results),
        "terms_to_try": answering_text.terms_to_try(results),
        "careless": "" if has_failed else answering_text.careless_names(results),
        "methods": _methods(results),
        "paragraph": _paragraph(results, main + answering),
    }
    return Page("choices.html", results, FIGURES, GRIDS, context, main + answering, results.fit)


def _main(results: ChoiceResults) -> Iterator[Finding]:
    """A point estimate claims no difference or slope, and leaves them to the tables."""
    if len(results.item_differences) and not results.fit.is_point:
        for _, own in results.item_differences.groupby("a", sort=False):
            yield group_text.item_finding(results, own)
    if results.has_item_terms:
        yield _ends(results)
    if results.fit.is_point:
        yield NO_CLAIM
    else:
        yield from (_slope(results, row) for row in rows_of(results.slopes.head(8)))
    if "p_careless" in results.annotators:
        yield answering_text.careless_finding(results)
    if results.split_half:
        yield answering_text.reliability_finding(results, results.split_half)


def _ends(results: ChoiceResults) -> Finding:
    table = results.utilities
    top, bottom = rows_of(table.iloc[[0, -1]])
    detail = f"Their utilities are {amount(top)}, and {amount(bottom)}."
    if not results.fit.is_point:
        zero = "neutral" if results.design.is_anchored else "the average item"
        detail += (
            f" Of {len(table):,} items, {(table['lower'] > 0).sum():,} are clearly above {zero}"
            f"{towards(results, True)} and {(table['upper'] < 0).sum():,} clearly below"
            f"{towards(results, False)}."
        )
        if (rivals := int((table["upper"] > top["mean"]).sum()) - 1) > 0:
            others = counted(rivals, "other item")
            detail += f" The highest estimate lies within the interval of {others}."
    answer = f"The highest estimate is for “{top['item']}”, and the lowest for “{bottom['item']}”."
    if (poles := results.answers.poles).are_named:
        answer = (
            f"The item estimated to lie furthest towards {poles.quoted.positive} is "
            f"“{top['item']}”, and furthest towards {poles.quoted.negative}, “{bottom['item']}”."
        )
    return Finding(answer, detail)


def _slope(results: ChoiceResults, row: Row) -> Finding:
    side = "higher" if row["mean"] > 0 else "lower"
    effect = f"goes with {side} utility{towards(results, row['mean'] > 0)}"
    return Finding(
        f"The attribute “{row['attribute']}” "
        f"{effect if is_clear(row) else 'has no clear effect on utility'}.",
        f"The slope for one unit of it is {amount(row, 3)}, pd {percent(row['p_direction'])}.",
    )


def _answering(results: ChoiceResults) -> Iterator[Finding]:
    if not results.fit.is_point:
        yield from group_text.contrast_findings(results)
        yield from group_text.slope_findings(results)
    yield from answering_text.spread_findings(results)
    yield from answering_text.term_findings(results)


def _kinds(results: ChoiceResults) -> str:
    return listing(counted(n, KINDS[kind]) for kind, n in results.answers.kinds.items())


def _features(results: ChoiceResults) -> str:
    answers, parts = results.answers, []
    if vectors := answers.vectors:
        source = {"minilm": "all-MiniLM-L6-v2", "spelling": "their spelling"}.get(vectors.source)
        parts.append(
            f"the attributes {listing(vectors.columns)}"
            if vectors.columns
            else f"vectors of length {vectors.matrix.shape[1]} from {source or vectors.source}"
        )
    if answers.attributes:
        parts.append(f"the attributes {listing(answers.attributes)}")
    if "sigma_item" in results.priors:
        parts.append("a utility of their own, pulled towards the items’ average")
    return listing(parts)


def _misfit(results: ChoiceResults) -> list[str]:
    names = check_names(results.answers.poles)
    return [names[name] for name in results.checks.query("misfit != ''")["statistic"]]


def _sensitivity(results: ChoiceResults) -> str:
    table = results.sensitivity
    if table.empty:
        return "Sensitivity to the priors was not assessed."
    doubt = "" if table["reliable"].all() else " This check was itself unreliable (Pareto k > 0.7)."
    return f"{fit_text.priors_moved(table['largest_shift_in_sd'])}.{doubt}"


def _dimension(results: ChoiceResults) -> str:
    poles, examples, parts = results.answers.poles, results.answers.examples, []
    if poles.are_named:
        parts.append("Higher utility means {}, and lower {}.".format(*poles.quoted))
    if "example_weight" in results.priors:
        high, low = (listing(f"“{word}”" for word in words) for words in examples)
        parts.append(f"The examples {high}, against {low}, gave a direction with a learned weight.")
    return sentences(*parts)


def _methods(results: ChoiceResults) -> str:
    fit, answers, forms = results.fit, results.answers, []
    people = f" from {counted(len(answers.subjects), 'annotator')}" if answers.subjects else ""
    if len(results.design.label_value):
        forms.append("labels by a logistic function")
    if len(results.design.question):
        forms.append("successive picks by a multinomial logit function")
    reported = (
        "We report posterior means and 95% equal-tailed credible intervals (CrI; Kruschke, 2021)."
    )
    return sentences(
        fit_text.simulated(results.fit),
        f"We analysed {_kinds(results)} about {counted(len(answers.items), 'item')}{people}.",
        *(f"We excluded {len(rows):,} with {cause}." for cause, rows in answers.dropped.items()),
        f"We modelled {listing(forms)} of the items’ utilities (Martín-Urcelay et al., 2024).",
        _dimension(results),
        f"Items were described by {_features(results)}.",
        *answering_text.method_sentences(results),
        *group_text.method_sentences(results),
        fit_text.priors_sentence(fit.model.list_priors(answers), fit.model.priors),
        fit_text.method_sentence(fit),
        "" if fit.is_point else reported,
    )


def _paragraph(results: ChoiceResults, findings: list[Finding]) -> str:
    checks = "every statistic lay within the range that the model predicted"
    if missed := list(map(lower_first, _misfit(results))):
        checks = f"the model did not reproduce the share of the following: {'; '.join(missed)}"
    return sentences(
        fit_text.simulated(results.fit),
        fit_text.convergence(results.fit),
        *(sentences(finding.answer, finding.detail) for finding in findings),
        f"In predictive checks, {checks}.",
        _sensitivity(results),
    )


def _item_grid(results: ChoiceResults, table: pd.DataFrame, what: str) -> Grid:
    poles = results.answers.poles
    side = poles.quoted.positive if poles.are_named else "above neutral"
    columns: dict[str, tuple[str, Any]] = {
        "p_positive": (f"Probability {side}", percent),
        "times_shown": ("Times shown", "{:,}".format),
        "counting_score": ("Counting score", lambda value: number(value, 2)),
    }
    shown = {name: column for name, column in columns.items() if name in table}
    rows = [
        [row["item"], estimate(row, 2), *(write(row[name]) for name, (_, write) in shown.items())]
        for row in rows_of(table)
    ]
    return Grid([what, utility_title(results), *(title for title, _ in shown.values())], rows)


def _utilities(results: ChoiceResults) -> Grid:
    rows = MOST_ROWS if results.has_item_terms else 0
    return _item_grid(results, extremes(results.utilities)[:rows], "Item")


def _slopes(results: ChoiceResults) -> Grid:
    rows = [
        [r["attribute"], estimate(r, 3, signed=True), percent(r["p_direction"])]
        for r in rows_of(results.slopes)
    ]
    return Grid(["Attribute", "Slope", "Probability of direction"], rows)


def _percentages(row: Row) -> str:
    return f"{row['lower']:.1%} to {row['upper']:.1%}"


def _checks(results: ChoiceResults) -> Grid:
    head, rows = ["Share of", "Data", "Simulated", "Data lie"], []
    has_advice, names = results.checks["term_to_try"].any(), check_names(results.answers.poles)
    for r in rows_of(results.checks):
        verdict = r["misfit"] or "inside"
        rows.append([names[r["statistic"]], f"{r['observed']:.1%}", _percentages(r), verdict])
        if has_advice:
            rows[-1].append(f"--{r['term_to_try']}" if r["term_to_try"] else "")
    return Grid([*head, "Try"] if has_advice else head, rows)


def _prior_predictions(results: ChoiceResults) -> Grid:
    seen = results.checks.set_index("statistic")["observed"]
    names = check_names(results.answers.poles)
    rows = [
        [names[r["statistic"]], _percentages(r), f"{seen[r['statistic']]:.1%}"]
        for r in rows_of(results.prior_predictions)
    ]
    return Grid(["Share of", "Priors alone: 95% range", "Data"], rows)


GRIDS = {
    "utilities": _utilities,
    "predictions": lambda r: _item_grid(r, r.predictions.head(MOST_ROWS), "Word"),
    "slopes": _slopes,
    "priors": lambda r: fit_text.priors(r.fit.model.list_priors(r.answers)),
    "scales": lambda results: fit_text.scales(results.scales),
    "checks": _checks,
    "prior_predictions": _prior_predictions,
    "annotators": answering_text.annotator_grid,
    "position_bias": answering_text.position_grid,
    "answers_needed": answering_text.needed_grid,
    "differences": group_text.difference_grid,
    "contrasts": group_text.contrast_grid,
    "annotator_slopes": group_text.slope_grid,
}
