"""The sentences of a list model's report. Their numbers come from the same rows as the tables'."""

import pandas as pd

from ....data import Lists
from ....data.errors import counted
from ....models import Swirl
from ...lists.checks import STATISTICS
from ...lists.results import Results
from .. import fit_text
from ..fit_text import Finding
from ..formats import Row, bounds, listing, lower_first, number, percent, rows_of
from .labels import category_name, effect_name

DOUBTS = {
    "doubted": "that may only reflect how personal their vocabularies are",
    "unchecked": "that was not checked against personal vocabularies, which can have that effect",
}


def findings(results: Results) -> list[Finding]:
    """One for each headline effect; with none, a description of the sample."""
    table = results.effect_table
    table = table[(table["kind"] != "contrast") | (table["b"] == results.reference)]
    found = []
    for _, part in table.groupby(["kind", "a", "b", "within"], sort=False):
        rows = {row["parameter"]: row for row in rows_of(part)}
        amounts = listing(_amount(row, results, signed=True) for row in rows.values())
        detail = f"The difference ({effect_name(rows['lambda'])}) was {amounts}."
        found.append(Finding(_answer(rows, results), detail))
    if len(results.groups) == 1:
        rows = {r["parameter"]: r for r in rows_of(results.estimates.query("level == ''"))}
        words, repeats = (
            number(rows[n]["mean"], results.measures[n].decimals) for n in ("lambda", "repeats")
        )
        answer = f"The median person lists {words} words, of which {repeats} are repeats"
        answer += f"{_over(results)}."
        amounts = listing(_amount(row, results, signed=False) for row in rows.values())
        found.insert(0, Finding(answer, f"The estimates were {amounts}."))
    lists = results.lists
    if 2 * (lists.lengths - lists.repeats).mean() > len(lists.items):
        detail = (
            f"The average list holds over half of the {len(lists.items)} known words, so the model "
            "expects a longer one to run out of words. Unless the category is really that small, "
            "give more lists or a fuller --vocabulary."
        )
        found.append(Finding("The expected repeats are probably too high.", detail))
    return found


def _amount(row: Row, results: Results, *, signed: bool) -> str:
    measure = results.measures[row["parameter"]]
    value = number(row["mean"], measure.decimals, signed=signed)
    text = f"{value} {measure.unit}"
    if not measure.unit:
        text = f"{value} in {measure.symbol}" if signed else f"{measure.symbol} = {value}"
    if pd.isna(row["lower"]):
        return text
    direction = f", pd\u00a0{_equals(percent(row['p_direction']))}" if signed else ""
    return f"{text} (95%\u00a0CrI\u00a0{bounds(row, measure.decimals)}{direction})"


def _over(results: Results) -> str:
    return f", averaged over {listing(levels)}" if (levels := results.design.levels) else ""


def _equals(text: str) -> str:
    return text if text.startswith((">", "<")) else f"=\u00a0{text}"


def _answer(rows: dict[str, Row], results: Results) -> str:
    first = rows["lambda"]
    a, b, within = first["a"], first["b"], first["within"]
    named = {name: results.measures[name] for name in rows if name != "distinct_words"}
    is_point = results.fit.is_point
    standing = {name: "clear" if is_point else results.standing(rows[name]) for name in named}
    clear = [name for name in named if standing[name] == "clear"]
    topics = [named[name].topic for name in named if standing[name] == "unclear"]
    unclear = listing(topics, "or") if topics else ""
    signs = [named[name].less if rows[name]["mean"] < 0 else named[name].more for name in clear]
    shown = listing(signs) if signs else ""
    who = within if len(results.groups) > 1 else "people"

    match first["kind"]:
        case "contrast":
            over = _over(results)
            yes = f"Compared with {b}, {a} had {shown}{over}."
            no = f"{a} and {b} did not clearly differ in {unclear}{over}."
        case "change" if results.design.compares_tasks:
            yes = f"For {a}, {who} had {shown} than for {b}."
            among = f"In {who}, the" if len(results.groups) > 1 else "The"
            no = f"{among} tasks {a} and {b} did not clearly differ in {unclear}."
        case "change_contrast" if results.design.compares_tasks:
            yes = (
                f"The gap between tasks ({within}) went further towards {shown} in {a} than in {b}."
            )
            no = f"{a} and {b} had no clearly different gap between tasks ({within}) in {unclear}."
        case "change":
            yes = f"From {b} to {a}, {who} changed to {shown}."
            no = f"From {b} to {a}, {who} did not clearly change in {unclear}."
        case "change_contrast":
            yes = f"The change ({within}) in {a} went further towards {shown} than in {b}."
            no = f"The changes ({within}) in {a} and {b} did not clearly differ in {unclear}."
        case _:
            yes = f"Where {within} was {a} rather than {b}, people had {shown}."
            no = f"There was no clear association of {within} with {unclear}."
    if is_point:
        return f"{yes.removesuffix('.')}, by point estimates that may be chance."
    answer = yes + f" There was no clear difference in {unclear}." * bool(unclear) if clear else no
    if doubt := DOUBTS.get(standing.get("alpha", "")):
        side = "lower" if rows["alpha"]["mean"] < 0 else "higher"
        where = {
            "contrast": f"α was {side} in {a}",
            "change": f"α was {side} for {a}",
            "slope": f"α was {side} where {within} was {a}",
        }.get(first["kind"], "The gaps in α differed")
        answer += f" {where}, but {doubt}."
    return answer


def survival(results: Results) -> str:
    """Whether the clear differences in α remain when people have their own favourite words."""
    parts = []
    for r in (row for row in rows_of(results.survival) if row["was_clear"]):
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


def _second_fit(model: Swirl) -> str:
    dropped = [
        *(["the pull of recent words"] if model.has_pull else []),
        *(f"the term {t.name}" for t in model.terms),
    ]
    instead = f", in place of {listing(dropped)}" if dropped else ""
    return (
        "A difference in α counted as clear only if it remained so in a shorter second fit, in "
        f"which each participant had their own sizes{instead}."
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


def mode_caution(model: Swirl, lists: Lists, method: str) -> str:
    """With no repeats, a person's logit α has a long tail below its mode, which MAP leaves out."""
    repeats = pd.Series(lists.repeats).groupby(lists.table["subject"].to_numpy()).sum()
    if method != "map" or not (model.by_person and model.discount) or (repeats > 0).mean() >= 0.5:
        return ""
    return (
        "Most people never repeated a word. Where people differ in α, MAP then overstates it and "
        "predicts too many repeats, so check those by NUTS."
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
        *((True, name) for name in model.covariates),
        (design.levels, f"{model.within_of(lists)} (within people{', by group' * model.by_group})"),
    ]
    used = [text for is_used, text in predictors if is_used]
    links = listing(p.linked_symbol for p in results.model.parameters("person"))
    sentences = [
        "These data are simulated." * lists.log.simulated,
        f"We analysed {counted(counts['lists'], 'list')} ({counts['responses']:,} responses, "
        f"{counts['items']:,} different words) from {counted(counts['subjects'], 'participant')}"
        f"{f' ({groups})' * (len(sizes) > 1)}.",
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
        *(term.sentence for term in results.model.further),
        f"The categories ({listing(map(category_name, lists.categories))}) each had their own urn, "
        "and shared the participants’ effects."
        if model.joint
        else "",
        f"{links[0].upper()}{links[1:]} depended on {listing(used)}." if used else "",
        f"Each participant had their own {links}"
        f"{', and their own change,' * bool(design.levels)} drawn from normal distributions."
        * model.by_person,
        results.model.sizes.sentence,
        fit_text.priors_sentence(priors) * (fit.method != "mle"),
        fit_text.method_sentence(fit),
        "" if results.survival.empty else _second_fit(model),
        (
            "We report posterior means, 95% equal-tailed credible intervals (CrI; Kruschke, 2021) "
            "and the probability of direction (pd) for the median participant"
            f"{' at mean covariates' * bool(model.covariates)}."
        )
        * (not fit.is_point),
    ]
    return " ".join(filter(None, sentences))


def _group_estimates(results: Results) -> str:
    if len(results.groups) == 1:
        return ""
    rows = {
        (r["group"], r["parameter"]): r for r in rows_of(results.estimates.query("level == ''"))
    }
    amounts = (
        listing(_amount(rows[group, name], results, signed=False) for name in ("lambda", "repeats"))
        + f" in {group}"
        for group in results.groups
    )
    return f"The median participant produced {'; '.join(amounts)}{_over(results)}."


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
        survival(results),
        _bayes_factors(results),
        checks if len(results.groups) > 1 else checks.replace(" in at least one group", ""),
        sensitivity(results),
    ]
    return " ".join(filter(None, sentences))
