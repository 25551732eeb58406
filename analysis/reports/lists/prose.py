"""The paragraphs of a list model's report. Their numbers come from the same rows as the tables'."""

import re
from collections import Counter

import pandas as pd

from ....data.errors import counted
from ....inference.result import ListFit
from ....models.lists.families.foraging.onsets import has_waits
from ....models.lists.swirl import structure
from ....models.lists.terms.lengths import FlexibleLengths
from ....models.lists.terms.repeats import ALPHA
from ...lists.checks import STATISTICS
from ...lists.effects import KEYS
from ...lists.results import Results
from .. import fit_text
from ..formats import NO_FINDING, Row, bounds, listing, lower_first, number, rows_of, sentences
from ..names import category_name, effect_name, group_name
from ..references import cited_in, data_sentence, list_of
from . import reliability
from .findings import findings, primary_rows
from .wording import adjusted, amount, column

MOST_NAMED = 3


def left_out(results: Results) -> str:
    """What the model takes people to be alike in, and so what the report does not compare."""
    names = [results.measures[name].topic for name in results.support.alike]
    if not (names and results.effects):
        return ""
    if not results.own_parameters:
        return (
            "Unlike the hierarchical model, this leaves out how the people of one group differ. "
            "Its intervals would be too narrow, so only the classic scores are compared."
        )
    missing = ["their favourite words"] if "alpha" in results.support.alike else []
    missing += [results.measures[name].topic for name in results.support.alike if name != "alpha"]
    return (
        f"This model leaves out how the people of one group differ in {listing(missing)}. Its "
        f"intervals would be too narrow for any finding on {listing(names, 'or')}, so none is "
        "stated."
    )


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
        for r in rows_of(results.support.kept(results["bayes_factors"]))
        if r["prior"] == "medium" and r["parameter"] in results.primary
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
    found = []
    if "switches_static" in set(results["group_scores"]["score"]):
        found.append("Cluster sizes and switches were also scored by rule (Troyer et al., 1997).")
    if len(results["score_contrasts"]):
        found.append(
            f"Participants’ mean classic scores were compared by {how}, and d is the difference "
            "divided by the square root of the two groups’ mean variance."
        )
    if len(results["score_slopes"]):
        found.append(
            "Within each group and category, we related the classic scores to each covariate "
            "alone: by Spearman’s ρ if it was numeric, and otherwise by a difference in means."
        )
    if "delta" in set(results["switch_methods"].get("method", ())):
        found.append(
            "We compared the model’s switches with those of the similarity-drop rule (Hills et "
            "al., 2012) and the delta rule (Lundin et al., 2023)."
        )
    if results.corpus and results.corpus.name.startswith("wordfreq"):
        found.append("Words’ frequencies in the language came from wordfreq (Speer, 2022).")
    return sentences(*found)


def _within(results: Results) -> str:
    name = results.labelling.column(results.labelling.within)
    return "task" if results.design.compares_tasks else column(name, results)


def _predictors(results: Results) -> list[str]:
    """'age', 'age (with a slope for each group)' or 'age (in the SZ group only, …)'."""
    design, found = results.design, dict[str, dict[tuple[int, ...], None]]()
    for slope in design.slopes:
        names = [column(design.covariates[k].column, results) for k in slope.factors]
        if slope.level is not None:
            names.append(_within(results))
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


def shown_checks(results: Results) -> pd.DataFrame:
    """Those of each category if there are several, since pooling can hide a misfit."""
    table = results["checks"]
    return table[table["category"] != ""] if table["category"].any() else table


def misfit(results: Results) -> list[str]:
    """A sentence for each statistic that the model fails to reproduce."""
    found = []
    for name, part in shown_checks(results).query("misfit != ''").groupby("statistic", sort=False):
        places, cases = 0 if name == "vocabulary" else 2, []
        for r in rows_of(part):
            where = f" in {group_name(r['group'])}" if len(results.groups) > 1 else ""
            where += f" for {category_name(r['category'])}" if r["category"] else ""
            observed = number(r["observed"], places)
            cases.append(f"{observed}{where}, {r['misfit']} the simulated {bounds(r, places)}")
        found.append(f"{STATISTICS[str(name)]}: {'; '.join(cases)}.")
    return found


def mode_caution(fit: ListFit) -> str:
    """For a MAP fit from PyMC or an early release, which did not integrate people out."""
    if fit.method != "map" or "people_integrated_out" in fit.posterior.attrs:
        return ""
    repeats = pd.Series(fit.data.repeats).groupby(fit.data.table["subject"].to_numpy()).sum()
    if ALPHA not in structure(fit.model).own_parameters or (repeats > 0).mean() >= 0.5:
        return ""
    return (
        "Most people never repeated a word. The joint mode that this MAP fit found then overstates "
        "α and predicts too many repeats, so fit again with swirlmc."
    )


def primary_sensitivity(results: Results) -> pd.DataFrame:
    table = results["sensitivity"]
    if table.empty or not results.effects:
        return table[table["parameter"].isin(results.primary)] if len(table) else table
    return table.merge(primary_rows(results)[[*KEYS, "parameter"]])


def fragile(results: Results) -> list[str]:
    """The primary comparisons that are clear under some of the priors tried, and not others."""
    rows = (row for row in rows_of(primary_sensitivity(results)) if row["changes_conclusion"])
    names = (f"{results.measures[row['parameter']].topic} ({effect_name(row)})" for row in rows)
    return list(dict.fromkeys(names))


def sensitivity(results: Results) -> str:
    if (table := primary_sensitivity(results)).empty:
        return "Sensitivity to the priors was not assessed."
    text = fit_text.priors_moved(table["shift_in_sd"]).replace("no estimate", "no primary estimate")
    if flipped := fragile(results):
        which = listing(flipped) if len(flipped) < MOST_NAMED else f"{len(flipped)} comparisons"
        text += f", but changed whether the interval includes zero for {which}"
    elif results.effects:
        text += ", and changed no conclusion"
    if not table["reliable"].all():
        text += ". This check was itself unreliable (Pareto k > 0.7)"
    return text + "."


def references(results: Results) -> str:
    return list_of(cited_in(methods(results) + results_paragraph(results), results.fit))


def methods(results: Results) -> str:
    """The method section, with an empty line between paragraphs."""
    parts = _of_the_data, _of_the_model, _of_the_people, _of_the_fit, _of_the_estimates
    return _paragraphs(*(part(results) for part in parts))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _of_the_data(results: Results) -> str:
    log, design, counts = results.lists.log, results.design, results.lists.counts()
    sizes = dict(zip(design.groups, design.people_in_group, strict=True))
    groups = listing(f"{group_name(group)} (n = {sizes[group]})" for group in results.groups)
    # Someone who lost only one of their lists has its name after the reason.
    reasons = (person.reason.partition(" (list") for person in log.left_out)
    left_out = Counter((why, "list" if only else "participant") for why, only, _ in reasons)
    steps = [f"{lower_first(s.name)} ({counted(s.responses, 'response')})" for s in log.cleaning]
    return sentences(
        fit_text.simulated(results.fit),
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
    lengths = "double Poisson" if results.model.term(FlexibleLengths) else "Poisson"
    found = [
        "Lists were modelled by sampling with reduced replacement (Jun et al., 2013). A list’s "
        f"length followed a {lengths} distribution with mean λ, and each word was drawn with a "
        "probability proportional to its accessibility (its “size” in that paper).",
        "Saying a word multiplied its accessibility by α, the tendency to repeat."
        if ALPHA in results.model.parameters()
        else "Saying a word left its accessibility unchanged (α = 1).",
    ]
    found += (term.sentence for term in results.model.additions)
    if any("MiniLM" in sentence for sentence in found):
        found.append("MiniLM is a sentence-embedding model (Reimers & Gurevych, 2019).")
    return sentences(*found)


def _of_the_people(results: Results) -> str:
    """What could differ between categories, groups and participants."""
    design, predictor, found = results.design, results.model.predictor, []
    if design.categories:
        found.append(
            f"Each category ({listing(map(category_name, design.categories))}) had its own words, "
            "and a participant’s effects were shared across the categories."
        )
    predictors = ["group"] if predictor.by_group else []
    predictors += _predictors(results)
    if design.levels:
        predictors.append(
            f"{_within(results)} (within people{', by group' if predictor.by_group else ''})"
        )
    every = results.model.parameters("person")
    if predictors:
        steady = [p.linked_symbol for p in every if design.levels and not predictor.parts(p).change]
        but = f", except that {listing(steady)} did not change within people" if steady else ""
        links = listing(p.linked_symbol for p in every)
        found.append(f"We let {links} depend on {listing(predictors)}{but}.")
    if predictor.by_person:
        change = " and their own change," if design.levels else ""
        links = listing(p.linked_symbol for p in results.model.own_parameters)
        found.append(
            f"Each participant had their own {links},{change} drawn from normal distributions."
        )
    correlated = [results.measures[n].linked_symbol for n in predictor.correlated]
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
    found = []
    if not results.fit.is_point:
        found.append(
            "We report posterior means, 95% equal-tailed credible intervals (CrI; Kruschke, 2021) "
            "and the probability of direction (pd) for the median participant"
            + (", with covariates at their means." if results.model.predictor.covariates else ".")
        )
        if results.effects:
            found.append("We call an effect clear if its interval excludes zero.")
    topics = [results.outcomes[name].topic for name in results.primary]
    found.append(f"The primary outcome{'s were' if topics[1:] else ' was'} {listing(topics)}.")
    return sentences(
        *found,
        "Repeats at equal length were that participant’s expected repeats in a list of "
        f"{results.person.predictions.usual_length} words, the median length.",
        left_out(results),
        _of_classic_scores(results),
        "" if results["reliability"].empty else reliability.method(bool(results.design.categories)),
    )


def _group_estimates(results: Results) -> str:
    """With tasks or visits, these are too many for a sentence."""
    if len(results.groups) == 1 or results.design.levels:
        return ""
    rows = {r["group"]: r for r in rows_of(results["estimates"].query("parameter == 'lambda'"))}
    measure = results.measures["lambda"]
    each = (f"{amount(rows[g], measure, signed=False)} in {group_name(g)}" for g in results.groups)
    return f"The median participant produced {listing(each)}{adjusted(results)}."


def comparisons(results: Results) -> str:
    """How many there were, so that a reader can allow for chance."""
    table = results["comparisons"].dropna(subset="lower")
    if len(table) < 2 or results.support.has_failed:
        return ""
    others = table.query("not is_primary")
    clear = int((others["standing"] == "clear").sum())
    return sentences(
        f"We made {counted(len(table) - len(others), 'primary comparison')}, with no correction "
        "for their number.",
        f"Of {counted(len(others), 'exploratory one')}, {clear} {'was' if clear == 1 else 'were'} "
        "clear." * bool(len(others)),
        "By chance alone, about one in twenty would be clear.",
    )


def pointer(results: Results) -> str:
    """What the lists could say that this model does not ask."""
    if has_waits(results.lists):
        return "These lists have times, but this model does not estimate speed or switching."
    return "This model does not estimate each person’s clustering and switching."


def predictive_checks(results: Results) -> str:
    table = shown_checks(results)
    if not (missed := table.query("misfit != ''")["statistic"].value_counts()).any():
        return "Studies simulated from the fitted model reproduced every statistic that we checked."
    names = "; ".join(lower_first(STATISTICS[name]) for name in missed.index[:MOST_NAMED])
    which = "These concerned" if len(missed) <= MOST_NAMED else "The commonest misses were"
    return (
        f"The data lay outside the middle 95% of studies simulated from the fitted model in "
        f"{missed.sum()} of {len(table)} checks. {which}: {names}."
    )


def results_paragraph(results: Results) -> str:
    """The results section, with an empty line between paragraphs."""
    opening = sentences(fit_text.simulated(results.fit), fit_text.convergence(results.fit))
    if results.support.has_failed:
        return sentences(opening, NO_FINDING.answer)
    found = [sentences(finding.answer, finding.detail) for finding in findings(results)]
    is_short = re.search(r"(?<!I\u00a0)\[", " ".join(found))
    return _paragraphs(
        sentences(
            opening, _group_estimates(results), "Brackets hold 95% intervals." * bool(is_short)
        ),
        *found,
        sentences(
            *results.design.poor_overlaps(),
            left_out(results),
            comparisons(results),
            _bayes_factors(results),
        ),
        sentences(predictive_checks(results), sensitivity(results)),
    )
