"""The findings of a list model's report. Each bold sentence must be right when read alone."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ....data.errors import counted
from ....models.lists.families.foraging.family import SPOILT
from ... import claims
from ...intervals import is_clear
from ...lists.checks import deleted_repeats
from ...lists.effects import KEYS
from ...lists.results import Results
from ..formats import (
    NO_CLAIM,
    NO_FINDING,
    Finding,
    Row,
    bounds,
    listing,
    number,
    rows_of,
    sentences,
)
from . import clusters, reliability
from .effect_text import EffectText, adjusted_for, amount, over_levels
from .interaction_text import InteractionText
from .labels import category_name, group_name
from .scores import NAMES, WAYS


def findings(results: Results) -> list[Finding]:
    """One or more for each headline effect; with one group, a description of the sample first."""
    if claims.has_failed(results.fit):
        return [NO_FINDING]
    found = [*_of_the_sample(results), *_no_claim(results)]
    for own, of_groups in _effects(results):
        foraging = {name: own.rows[name] for name in results.of_foraging if name in own.rows}
        if foraging:
            one = replace(own, rows=foraging).finding()
            found.append(replace(one, answer=sentences(one.answer, _spoilt(results))))
        rest = {name: row for name, row in own.rows.items() if name not in foraging}
        one, more = replace(own, rows=rest).finding(), own.unadjusted()
        found.append(
            Finding(sentences(one.answer, more.answer), sentences(one.detail, more.detail))
        )
        if of_groups.rows:
            found.append(of_groups.finding())
    found += (one.finding() for one in _interactions(results))
    found += _of_classic_scores(results)
    found += clusters.findings(results)
    found += reliability.findings(results.reliability, results.measures)
    return [*found, *_doubts_about_repeats(results)]


def at_a_glance(results: Results) -> list[Finding]:
    """One short answer to each question that the study asks, with no intervals."""
    found = [replace(one, detail="") for one in _of_the_sample(results)]
    found += _no_claim(results)
    for own, of_groups in _effects(results):
        answer = sentences(own.claim, of_groups.claim)
        unclear = own.topics("unclear") + of_groups.topics("unclear")
        if own.claim:
            rest = own.also_unclear(unclear)
        elif answer:
            rest = own.denial(listing(unclear, "or")) if unclear else ""
        else:
            answer = own.denial("any of the main measures")
            rest = f"Those were {listing(own.topics() + of_groups.topics())}."
            if any(rest in one.detail for one in found):
                rest = ""
        more = own.unadjusted().answer if own.depends_on_adjustment else ""
        found.append(Finding(sentences(answer, _spoilt(results)), sentences(rest, more)))
    found += (one.brief() for one in _interactions(results))
    return [*found, *_doubts_about_repeats(results)]


def _no_claim(results: Results) -> list[Finding]:
    has_effects = results.headline or len(results.interactions)
    return [NO_CLAIM] if results.fit.is_point and has_effects else []


def _effects(results: Results) -> Iterator[tuple[EffectText, EffectText]]:
    """Each headline effect in two parts, since covariates adjust only people's own parameters."""
    if results.fit.is_point:
        return
    table = results.supported(results.effect_table)
    table = table[(table["kind"] != "contrast") | (table["b"] == results.reference)]
    for rows in _by_effect(table):
        how = adjusted_for(results, rows["lambda"])
        own = {n: row for n, row in rows.items() if n in results.person.parameters or not how}
        others = {name: row for name, row in rows.items() if name not in own}
        yield EffectText(own, results, how), EffectText(others, results)


def _by_effect(table: pd.DataFrame) -> Iterator[dict[str, Row]]:
    for _, part in table.groupby(KEYS, sort=False):
        yield {row["parameter"]: row for row in rows_of(part)}


def _interactions(results: Results) -> list[InteractionText]:
    each = () if results.fit.is_point else _by_effect(results.supported(results.interactions))
    return [InteractionText(rows, results) for rows in each]


def _of_the_sample(results: Results) -> Iterator[Finding]:
    if len(results.groups) > 1:
        return
    rows = {r["parameter"]: r for r in rows_of(results.estimates.query("level == ''"))}
    mean = {n: number(row["mean"], results.measures[n].decimals) for n, row in rows.items()}
    foraging = {name: rows.pop(name) for name in results.of_foraging}
    listed = f"listed {mean['lambda']} words, of which {mean['repeats']} were repeats"
    if not results.lists.repeats.any():
        listed = f"listed {mean['lambda']} words, and nobody repeated one"
        del rows["repeats"], rows["distinct_words"], rows["repeats_at_length"]
    answers = [(listed, rows)]
    if foraging:
        pace = f", at {mean['seconds_per_word']} seconds a word" if "speed" in mean else ""
        did = f"switched {mean['switches']} times in a list, and said {mean['cluster_size']} words"
        answers.insert(0, (f"{did} a cluster{pace}", foraging))
    for did, own in answers:
        amounts = listing(amount(row, results.measures[n], signed=False) for n, row in own.items())
        doubt = _spoilt(results) if own is foraging else ""
        yield Finding(
            sentences(f"The median participant {did}{over_levels(results)}.", doubt),
            f"The estimates were {amounts}.",
        )


def _spoilt(results: Results) -> str:
    return SPOILT if results.model.family.has_network and results.of_foraging else ""


def _of_classic_scores(results: Results) -> Iterator[Finding]:
    how = f" (adjusted for {names})" if (names := adjusted_for(results)) else ""
    for (category, a, b), part in results.score_contrasts.groupby(
        ["category", "a", "b"], sort=False
    ):
        rows, one, other = rows_of(part), group_name(str(a)), group_name(str(b))
        task = f" for {category_name(str(category))}" if results.design.categories else ""
        signs = [WAYS[row["score"]][int(row["mean"] > 0)] for row in rows if is_clear(row)]
        said = f"{one} and {other} did not clearly differ"
        if signs:
            said = f"{one} had {listing(signs)} than {other}"
        amounts = listing(
            f"{number(row['mean'], 2, signed=True)} {_in_score(row['score'])} "
            f"(95%\u00a0CI\u00a0{bounds(row, 2)}, d\u00a0=\u00a0{number(row['standardised'], 2)})"
            for row in rows
        )
        yield Finding(
            f"In the classic scores{task}, {said}{how}.",
            f"The difference in means ({a} − {b}) was {amounts}.",
        )


def _in_score(score: str) -> str:
    """'in correct words', or 'seconds in the median wait'."""
    name, is_timed, _ = NAMES[score].lower().partition(" (seconds)")
    if is_timed:
        return f"seconds in the {name}"
    return name if name.startswith("seconds") else f"in {name}"


def _doubts_about_repeats(results: Results) -> Iterator[Finding]:
    lists = results.lists
    for few, count, many, other in deleted_repeats(lists, results.design):
        yield Finding(
            f"Repeats were so rare in {group_name(few)} that someone may have deleted them.",
            f"There {'was' if count == 1 else 'were'} {counted(count, 'repeat')} in "
            f"{group_name(few)}, against {other:,} in {group_name(many)}. If the groups’ lists "
            "were recorded or cleaned in different ways, their differences in repeats, "
            "perseverations and α mean nothing.",
        )
