"""The paragraphs of a list model's report. Their numbers come from the same rows as the tables'."""

import pandas as pd

from ....data.errors import counted
from ....data.vectors import has_minilm
from ....inference.result import ListFit
from ....models import Swirl
from ....models.lists.foraging.waits import has_waits
from ....models.lists.preparation import similarity_choice
from ....models.lists.terms.foraging import Foraging
from ...lists.checks import STATISTICS
from ...lists.results import Results
from .. import fit_text
from ..formats import Row, bounds, listing, lower_first, number, rows_of
from ..references import data_sentence
from . import reliability
from .findings import adjusted, amount, findings, over_levels
from .labels import category_name, effect_name


def alpha_robustness(results: Results) -> str:
    """Whether the clear differences in α remain when people have their own favourite words."""
    parts = []
    for r in (row for row in rows_of(results.alpha_robustness) if row["was_clear"]):
        verdict = "remained clear" if r["survives"] else "was no longer clear"
        before, after = (number(r[name], 3, signed=True) for name in ("mean_in_fit", "mean"))
        parts.append(
            f"{r['a']} − {r['b']} went from {before} to {after} "
            f"(95%\u00a0CrI\u00a0{bounds(r, 3)}), which "
            f"{'was borderline' if r['borderline'] else verdict}"
            + " in a short fit that did not converge"
            * (not r["reliable"])
        )
    opening = (
        "When each person had their own favourite words, to a degree that could differ by group,"
    )
    return f"{opening} the difference in α for {'; and '.join(parts)}." if parts else ""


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
        for r in rows_of(results.bayes_factors)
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
        f"Participants’ mean classic scores were compared by {how}, and d is the difference over "
        "the root of the two groups’ mean variance."
    )


def _predictors(results: Results) -> list[str]:
    """'age', 'score (with a slope for each group)' or 'score (in SZ only)'."""
    design, found = results.design, dict[str, dict[tuple[int, ...], None]]()
    for slope in design.slopes:
        names = [design.covariates[k].column for k in slope.factors]
        names += [str(results.model.predictor.within)] * (slope.level is not None)
        found.setdefault(" × ".join(names), {})[slope.groups] = None
    texts = []
    for name, sets in found.items():
        groups = [design.groups[g] for members in sets for g in members]
        ways = [f"in {listing(groups)} only, around the group’s mean"] * (
            len(groups) < len(design.groups)
        )
        ways += ["with a slope for each group"] * (len(sets) > 1)
        texts.append(f"{name} ({', '.join(ways)})" if ways else name)
    return texts


def _of_whole_groups(results: Results) -> str:
    names = [p.symbol for name, p in results.named.items() if name in results.model.without_people]
    if not names or len(results.groups) < 2 or results.fit.is_point:
        return ""
    return (
        f"A difference in {listing(names, 'or')} counted as clear only if it remained so when its "
        "interval was widened by a sandwich estimate of the variance, clustered by participant."
    )


def _second_fit(model: Swirl) -> str:
    dropped = [
        *(["cueing by recent words"] if model.has_cueing else []),
        *(["the foraging terms"] if model.foraging else []),
        *(f"the term {t.name}" for t in model.terms),
    ]
    instead = f", in place of {listing(dropped)}" if dropped else ""
    return (
        "A difference or slope in α counted as clear only if it plainly remained so in a shorter "
        f"second fit, in which each participant had their own sizes{instead}."
    )


def misfit(results: Results) -> list[str]:
    """A sentence for each statistic that the model fails to reproduce."""
    sentences = []
    table = results.checks.query("misfit != ''")
    for name, part in table.groupby("statistic", sort=False):
        places = 0 if name == "vocabulary" else 2
        cases = (
            f"{(r['group'] + ' ') * (len(results.groups) > 1)}{number(r['observed'], places)}, "
            f"{r['misfit']} the simulated {bounds(r, places)}"
            for r in rows_of(part)
        )
        sentences.append(f"{STATISTICS[str(name)]}: {'; '.join(cases)}.")
    return sentences


def mode_caution(fit: ListFit) -> str:
    """For a MAP fit that was saved before people's own parameters were integrated out."""
    model, lists = fit.model, fit.data
    if fit.method != "map" or "people_integrated_out" in fit.posterior.attrs:
        return ""
    repeats = pd.Series(lists.repeats).groupby(lists.table["subject"].to_numpy()).sum()
    if not (model.by_person and model.discount) or (repeats > 0).mean() >= 0.5:
        return ""
    return (
        "Most people never repeated a word. The release that made this MAP fit then overstates α "
        "and predicts too many repeats, so fit again."
    )


def fragile(results: Results) -> str:
    """The findings that are clear under some of the priors tried and not under others."""
    names = dict.fromkeys(
        f"{effect_name(row)} in {measure.unit or measure.symbol}"
        for row in rows_of(results.sensitivity)
        if row["changes_conclusion"]
        and (measure := results.measures[row["parameter"]]).name != "distinct_words"
    )
    return listing(names) if names else ""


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
        text += ". This check was itself unreliable (Pareto k > 0.7), and needs a refit to confirm"
    return text + "."


def methods(results: Results) -> str:
    fit, lists, design = results.fit, results.lists, results.design
    model, counts = fit.model.for_design(design), lists.counts()
    sizes = dict(zip(design.groups, design.people_in_group, strict=True))
    groups = "; ".join(f"{group}, n = {sizes[group]}" for group in results.groups)
    left_out = pd.Series([person.reason.split(" (list")[0] for person in lists.log.left_out])
    steps = [
        f"{lower_first(step.name)} ({counted(step.responses, 'response')})"
        for step in lists.log.cleaning
    ]
    priors = model.priors_in_use(lists)
    predictors = [
        (model.by_group, "group"),
        *((True, name) for name in _predictors(results)),
        (design.levels, f"{model.within_of(lists)} (within people{', by group' * model.by_group})"),
    ]
    used = [text for is_used, text in predictors if is_used]
    links = listing(p.linked_symbol for p in results.model.parameters("person"))
    correlated = [results.measures[n].linked_symbol for n in results.model.predictor.correlated]
    sentences = [
        "These data are simulated." * lists.log.simulated,
        f"We analysed {counted(counts['lists'], 'list')} ({counts['responses']:,} responses, "
        f"{counts['items']:,} different words) from {counted(counts['subjects'], 'participant')}"
        f"{f' ({groups})' * (len(sizes) > 1)}.",
        data_sentence(lists.log.citation),
        *(f"We excluded {n} with {reason}." for reason, n in left_out.value_counts().items()),
        f"Before fitting, we {'; '.join(steps)}." * bool(steps),
        "Lists were modelled by sampling with reduced replacement (Jun et al., 2013): a list’s "
        f"length is {'Poisson' if model.lengths == 'poisson' else 'double Poisson'} with mean λ, "
        "and each word is drawn with probability proportional to "
        + (
            "its size, which is multiplied by α each time it is said."
            if model.discount
            else "its size (α = 1)."
        ),
        "Search was modelled as foraging (Hills et al., 2012)." * model.foraging,
        *(term.sentence for term in results.model.further),
        f"The categories ({listing(map(category_name, lists.categories))}) each had their own urn, "
        "and shared the participants’ effects."
        if model.joint
        else "",
        f"{links[0].upper()}{links[1:]} depended on {listing(used)}." if used else "",
        f"Each participant had their own {links}"
        f"{', and their own change,' * bool(design.levels)} drawn from normal distributions."
        * model.by_person,
        f"Their {listing(correlated)} could correlate." if len(correlated) > 1 else "",
        results.model.sizes.sentence,
        fit_text.priors_sentence(priors) * (fit.method != "mle"),
        fit_text.method_sentence(fit),
        _second_fit(model) * results.has_check,
        _of_whole_groups(results),
        (
            "We report posterior means, 95% equal-tailed credible intervals (CrI; Kruschke, 2021) "
            "and the probability of direction (pd) for the median participant"
            f"{' at mean covariates' * bool(model.covariates)}."
        )
        * (not fit.is_point),
        "" if results.score_contrasts.empty else _of_classic_scores(results),
        "" if results.reliability.empty else reliability.METHOD,
    ]
    return " ".join(filter(None, sentences))


def _group_estimates(results: Results) -> str:
    if len(results.groups) == 1:
        return ""
    rows = {
        (r["group"], r["parameter"]): r for r in rows_of(results.estimates.query("level == ''"))
    }
    amounts = (
        listing(
            amount(rows[group, name], results.measures[name], signed=False)
            for name in ("lambda", "repeats", "switches", "cluster_size", "seconds_per_word")
            if name in results.measures
        )
        + f" in {group}"
        for group in results.groups
    )
    how = over_levels(results) + adjusted(results)
    return f"The median participant produced {'; '.join(amounts)}{how}."


def comparisons(results: Results) -> str:
    if results.comparisons < 2 or results.fit.is_point:
        return ""
    return (
        f"These findings rest on {results.comparisons} comparisons, with no correction for their "
        "number. Where nothing differs, about one in twenty is clear by chance."
    )


def similarity(results: Results) -> str:
    """What counted as similar, if the user did not say."""
    if (term := results.model.term(Foraging)) and not results.fit.model.cues:
        return (
            "No cues were named, so swirlmc chose by what is installed and what the file holds: "
            f"--cues {','.join(term.cues)}."
        )
    choice, used = similarity_choice(results.lists), results.lists.similarity
    if not (choice and used and results.fit.model.has_cueing):
        return ""
    return f"Words’ similarity came from {used.description}. {choice}" if used.table else choice


def pointer(results: Results) -> str:
    """What the lists could say that this model does not ask."""
    lists = results.lists
    if has_waits(lists):
        return "These lists have times, but this model does not estimate speed or switching."
    has_cues = (
        lists.similarity
        or lists.lexicon.scheme
        or (lists.table["letter"] != "").any()
        or has_minilm()
    )
    return "This model does not estimate each person’s clustering and switching." * bool(has_cues)


def results_paragraph(results: Results) -> str:
    missed = dict.fromkeys(results.checks.query("misfit != ''")["statistic"])
    names = [lower_first(STATISTICS[name]) for name in missed]
    checks = (
        f"In predictive checks, the model did not reproduce the following in at least one group: "
        f"{'; '.join(names)}."
        if names
        else "In predictive checks, every statistic lay within the range that the model predicted."
    )
    sentences = [
        "These data are simulated." * results.lists.log.simulated,
        fit_text.convergence(results.fit),
        _group_estimates(results),
        *(f"{finding.answer} {finding.detail}" for finding in findings(results)),
        *results.design.poor_overlaps(),
        alpha_robustness(results),
        comparisons(results),
        _bayes_factors(results),
        checks if len(results.groups) > 1 else checks.replace(" in at least one group", ""),
        sensitivity(results),
    ]
    return " ".join(filter(None, sentences))
