"""The paragraphs of a list model's report. Their numbers come from the same rows as the tables'."""

from collections import Counter

import pandas as pd

from ....data.errors import counted
from ....inference.result import ListFit
from ....models.lists.families.foraging.onsets import has_waits
from ....models.regression.design import WHOLE_SAMPLE
from ... import claims
from ...lists.checks import STATISTICS
from ...lists.effects import stated
from ...lists.results import Results
from .. import fit_text
from ..formats import (
    NO_FINDING,
    Row,
    bounds,
    listing,
    lower_first,
    number,
    rows_of,
    sentences,
)
from ..references import data_sentence
from . import reliability
from .effect_text import adjusted, amount, over_levels
from .findings import findings
from .labels import category_name, column_name, group_name, groups_name


def left_out(results: Results) -> str:
    """What the model takes people to be alike in, and so what the report does not compare."""
    names = [results.measures[name].topic for name in results.unsupported]
    if not (names and results.headline):
        return ""
    missing = ["their favourite words"] if "alpha" in results.unsupported else []
    missing += [
        results.measures[name].topic
        for name in results.unsupported
        if name not in ("alpha", "repeats_at_length")
    ]
    return (
        f"This model leaves out how the people of one group differ in {listing(missing)}. Its "
        f"intervals would be too narrow for any finding on {listing(names, 'or')}, so none is "
        "stated."
    )


def _pair(row: Row) -> str:
    return f"{group_name(row['a'])} and {group_name(row['b'])}"


def bayes_factor(row: Row) -> str:
    value = row["bf10"]
    if row["is_bound"] and value < 1:
        return "unknown"
    text = f"{value:,.0f}" if value >= 100 else f"{value:.2g}"
    return f">\u00a0{text}" if row["is_bound"] else f"{text} ±\u00a0{row['mc_error'] / value:.0%}"


def _bayes_factors(results: Results) -> str:
    parts = [
        f"{bayes_factor(r)} for {r['a']} − {r['b']} in "
        f"{results.measures[r['parameter']].linked_symbol} (prior SD {r['width']:g})"
        for r in rows_of(results.supported(results.bayes_factors))
        if r["prior"] == "medium"
    ]
    return (
        f"Savage–Dickey Bayes factors for a difference (BF₁₀) were {listing(parts)}."
        if parts
        else ""
    )


def _of_classic_scores(results: Results) -> str:
    how = "Welch’s 95% confidence intervals (CI)"
    if results.design.adjusted_for:
        how = "linear regression with the same covariates and robust 95% confidence intervals (CI)"
    return (
        f"Participants’ mean classic scores were compared by {how}, and d is the difference "
        "divided by the square root of the two groups’ mean variance."
    )


def _predictors(results: Results) -> list[str]:
    """'age', 'age (with a slope for each group)' or 'age (in the SZ group only, …)'."""
    design, found = results.design, dict[str, dict[tuple[int, ...], None]]()
    for slope in design.slopes:
        names = [column_name(design.covariates[k].column) for k in slope.factors]
        if slope.level is not None:
            names.append(column_name(str(results.model.predictor.within)))
        name = f"the interaction of {listing(names)}" if len(names) > 1 else names[0]
        found.setdefault(name, {})[slope.groups] = None
    texts = []
    for name, sets in found.items():
        groups, ways = [design.groups[g] for members in sets for g in members], []
        if len(groups) < len(design.groups):
            ways.append(f"in {listing(map(group_name, groups))} only, centred on the group’s mean")
        if len(sets) > 1:
            ways.append("with a slope for each group")
        texts.append(f"{name} ({', '.join(ways)})" if ways else name)
    return texts


def misfit(results: Results) -> list[str]:
    """A sentence for each statistic that the model fails to reproduce."""
    found = []
    table = results.checks.query("misfit != ''")
    for name, part in table.groupby("statistic", sort=False):
        places, cases = 0 if name == "vocabulary" else 2, []
        for r in rows_of(part):
            where = f" in {group_name(r['group'])}" if len(results.groups) > 1 else ""
            observed = number(r["observed"], places)
            cases.append(f"{observed}{where}, {r['misfit']} the simulated {bounds(r, places)}")
        found.append(f"{STATISTICS[str(name)]}: {'; '.join(cases)}.")
    return found


def mode_caution(fit: ListFit) -> str:
    """For a MAP fit from PyMC or an early release, which did not integrate people out."""
    model, lists = fit.model, fit.data
    if fit.method != "map" or "people_integrated_out" in fit.posterior.attrs:
        return ""
    repeats = pd.Series(lists.repeats).groupby(lists.table["subject"].to_numpy()).sum()
    if not (model.by_person and model.discount) or (repeats > 0).mean() >= 0.5:
        return ""
    return (
        "Most people never repeated a word. The joint mode that this MAP fit found then overstates "
        "α and predicts too many repeats, so fit again with swirlmc."
    )


def fragile(results: Results) -> str:
    """The findings that are clear under some of the priors tried and not under others."""
    names = dict.fromkeys(
        _effect_on(results.measures[row["parameter"]].topic, row)
        for row in rows_of(results.sensitivity)
        if row["changes_conclusion"] and row["parameter"] in stated(results.measures)
    )
    return "; and for ".join(names)


def _effect_on(topic: str, row: Row) -> str:
    match row["kind"]:
        case "contrast":
            return f"the difference in {topic} between {_pair(row)}"
        case "change_contrast":
            return f"the difference between {_pair(row)} in the change in {topic} ({row['within']})"
        case "change":
            among = "" if row["within"] == WHOLE_SAMPLE else f" in {group_name(row['within'])}"
            return f"the change in {topic} ({row['a']} − {row['b']}){among}"
        case "slope":
            among = f" in {groups_name(row['group'])}" if row["group"] else ""
            return f"the association of {column_name(row['within'])} with {topic}{among}"
    return f"the estimate of {topic}"


def sensitivity(results: Results) -> str:
    table = results.sensitivity
    if table.empty:
        return "Sensitivity to the priors was not assessed."
    text = fit_text.priors_moved(table.query("parameter != 'distinct_words'")["shift_in_sd"])
    if flipped := fragile(results):
        text += f", but changed whether the interval includes zero for {flipped}"
    elif results.headline:
        text += ", and changed no conclusion"
    if not table["reliable"].all():
        text += ". This check was itself unreliable (Pareto k > 0.7), "
        text += "so only a fit with other priors could confirm it"
    return text + "."


def methods(results: Results) -> str:
    """The method section, with an empty line between paragraphs."""
    parts = _of_the_data, _of_the_model, _of_the_people, _of_the_fit, _of_the_estimates
    return _paragraphs(*(part(results) for part in parts))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _simulated(results: Results) -> str:
    return "These data are simulated." if results.lists.log.simulated else ""


def _of_the_data(results: Results) -> str:
    log, design, counts = results.lists.log, results.design, results.lists.counts()
    sizes = dict(zip(design.groups, design.people_in_group, strict=True))
    groups = listing(f"{group_name(group)} (n = {sizes[group]})" for group in results.groups)
    # Someone who lost only one of their lists has its name after the reason.
    reasons = (person.reason.partition(" (list") for person in log.left_out)
    left_out = Counter((why, "list" if only else "participant") for why, only, _ in reasons)
    steps = [f"{lower_first(s.name)} ({counted(s.responses, 'response')})" for s in log.cleaning]
    return sentences(
        _simulated(results),
        f"We analysed {counted(counts['lists'], 'list')} ({counts['responses']:,} responses, "
        f"{counts['items']:,} different words) from {counted(counts['subjects'], 'participant')}.",
        f"We compared {groups}." if len(sizes) > 1 else "",
        data_sentence(log.citation),
        *(f"We excluded {counted(n, what)} with {why}." for (why, what), n in left_out.items()),
        f"Before fitting, we {'; '.join(steps)}." if steps else "",
        f"Subcategories came from swirlmc’s scheme of {scheme}, which a language model wrote."
        if (scheme := results.lists.rules and results.lists.rules.scheme)
        else "",
    )


def _of_the_model(results: Results) -> str:
    model = results.fit.model.for_design(results.design)
    lengths = "Poisson" if model.lengths == "poisson" else "double Poisson"
    found = [
        "Lists were modelled by sampling with reduced replacement (Jun et al., 2013). A list’s "
        f"length followed a {lengths} distribution with mean λ, and each word was drawn with a "
        "probability proportional to its accessibility (its “size” in that paper).",
        "Saying a word multiplied its accessibility by α, the tendency to repeat."
        if model.discount
        else "Saying a word left its accessibility unchanged (α = 1).",
    ]
    return sentences(*found, *(term.sentence for term in results.model.additions))


def _of_the_people(results: Results) -> str:
    """What could differ between categories, groups and participants."""
    lists, design = results.lists, results.design
    model, found = results.fit.model.for_design(design), []
    if model.joint:
        found.append(
            f"Each category ({listing(map(category_name, lists.categories))}) had its own words, "
            "and a participant’s effects were shared across the categories."
        )
    predictors = ["group"] if model.by_group else []
    predictors += _predictors(results)
    if design.levels:
        within = "task" if design.compares_tasks else column_name(str(model.within_of(lists)))
        predictors.append(f"{within} (within people{', by group' if model.by_group else ''})")
    every, predictor = results.model.parameters("person"), results.model.predictor
    if predictors:
        steady = [p.linked_symbol for p in every if design.levels and not predictor.parts(p).change]
        but = f", except that {listing(steady)} did not change within people" if steady else ""
        links = listing(p.linked_symbol for p in every)
        found.append(f"We let {links} depend on {listing(predictors)}{but}.")
    if model.by_person:
        change = " and their own change," if design.levels else ""
        links = listing(p.linked_symbol for p in results.model.own_parameters)
        found.append(
            f"Each participant had their own {links},{change} drawn from normal distributions."
        )
    correlated = [results.measures[n].linked_symbol for n in results.model.predictor.correlated]
    if len(correlated) > 1:
        found.append(f"Participants’ {listing(correlated)} could correlate.")
    return sentences(*found, results.model.typicality.sentence, results.model.sizes.sentence)


def _of_the_fit(results: Results) -> str:
    fit = results.fit
    if fit.method == "mle":
        return fit_text.method_sentence(fit)
    priors = fit.model.for_design(results.design).priors_in_use(results.lists)
    return sentences(
        fit_text.priors_sentence(priors, fit.model.priors), fit_text.method_sentence(fit)
    )


def _of_the_estimates(results: Results) -> str:
    model, found = results.fit.model.for_design(results.design), []
    if not results.fit.is_point:
        found.append(
            "We report posterior means, 95% equal-tailed credible intervals (CrI; Kruschke, 2021) "
            "and the probability of direction (pd) for the median participant"
            + (", with covariates at their means." if model.covariates else ".")
        )
        if results.headline:
            found.append("We call an effect clear if its interval excludes zero.")
    return sentences(
        *found,
        "Repeats at equal length were that participant’s expected repeats in a list of "
        f"{results.person.predictions.usual_length} words, the median length.",
        left_out(results),
        "" if results.score_contrasts.empty else _of_classic_scores(results),
        "" if results.reliability.empty else reliability.METHOD,
    )


def _group_estimates(results: Results) -> str:
    if len(results.groups) == 1:
        return ""
    rows = {
        (r["group"], r["parameter"]): r for r in rows_of(results.estimates.query("level == ''"))
    }
    amounts = (
        f"In {group_name(group)}, the median participant produced "
        + listing(
            amount(rows[group, name], results.measures[name], signed=False)
            for name in ("lambda", "repeats", "switches", "cluster_size", "seconds_per_word")
            if name in results.measures
        )
        + f"{over_levels(results)}{adjusted(results)}."
        for group in results.groups
    )
    return sentences(*amounts)


def comparisons(results: Results) -> str:
    if results.comparisons < 2 or results.fit.is_point or claims.has_failed(results.fit):
        return ""
    return (
        f"These findings rest on {results.comparisons} comparisons, with no correction for their "
        "number. If nothing truly differed, about one in twenty would be clear by chance."
    )


def pointer(results: Results) -> str:
    """What the lists could say that this model does not ask."""
    if has_waits(results.lists):
        return "These lists have times, but this model does not estimate speed or switching."
    return "This model does not estimate each person’s clustering and switching."


def _predictive_checks(results: Results) -> str:
    opening = "We compared the data with studies simulated from the fitted model."
    missed = dict.fromkeys(results.checks.query("misfit != ''")["statistic"])
    if not missed:
        return f"{opening} Every statistic lay within the range that the model predicted."
    where = " in at least one group" if len(results.groups) > 1 else ""
    names = "; ".join(lower_first(STATISTICS[name]) for name in missed)
    return f"{opening} The model did not reproduce the following{where}: {names}."


def results_paragraph(results: Results) -> str:
    """The results section, with an empty line between paragraphs."""
    if claims.has_failed(results.fit):
        return sentences(_simulated(results), fit_text.convergence(results.fit), NO_FINDING.answer)
    return _paragraphs(
        sentences(
            _simulated(results), fit_text.convergence(results.fit), _group_estimates(results)
        ),
        *(f"{finding.answer} {finding.detail}" for finding in findings(results)),
        sentences(
            *results.design.poor_overlaps(),
            left_out(results),
            comparisons(results),
            _bayes_factors(results),
        ),
        sentences(_predictive_checks(results), sensitivity(results)),
    )
