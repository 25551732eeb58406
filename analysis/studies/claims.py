"""What the report of one simulated study would claim, beside the truth."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

from ...data import Lists
from ...data.lists.lexicon import Lexicon
from ...inference.replicates import Outcome, has_converged
from ...models.lists.binding import predictions
from ...models.lists.study import SCORE, Population
from ..intervals import COLUMNS, is_clear, summarise
from ..lists import effects
from ..lists.effects import Effect
from ..lists.median_person import MedianPerson
from ..lists.score_contrasts import score_contrasts
from ..lists.scores import classic_scores
from .plan import Replicate

# The usual tests of each parameter are on each person's mean of this.
COUNTS = {"lambda": "counts of words", "alpha": "counts of repeats"}
COUNTS["repeats_at_length"] = COUNTS["alpha"]
COUNTS |= {"clustering": "cluster sizes by a scheme", "speed": "median waits"}
# A simulated scheme puts each word with the nearest of so many of the commonest.
CATEGORIES = 20
TESTS = ("t_test", "mann_whitney")


def claims(job: Replicate) -> Outcome:
    lists, population = job.model.prepare(job.study.draw()[0]), job.study.population
    fitted = predictions(job.model, lists)
    posterior = job.posterior(lists).sel(group=list(fitted.design.groups))
    reference = fitted.design.groups.index(first := next(iter(population.groups)))
    person = MedianPerson(fitted, posterior, job.study.fit_seed)
    found = [
        effect
        for effect in effects.all_effects(person, reference, 0)
        if (effect.kind, effect.b) == ("contrast", first) or effect.within == SCORE
    ]
    unsupported, rows, chains = [p.name for p in fitted.model.unsupported], [], []
    for effect, name in ((one, name) for one in found for name in one.draws):
        is_derived = person.measures[name].per != "person" and person.measures[name].prior is None
        is_wanted = name == "repeats_at_length" and effect.kind == "contrast"
        if (is_derived and not is_wanted) or (name == "spread" and not job.all_findings):
            continue
        row, draws = _beside_the_truth(effect, name, person, population)
        row |= (interval := summarise(draws))
        row["claimed"] = is_clear(interval) and name not in unsupported
        # A user's parameter may have the name of one of foraging's.
        if row["parameter"] in COUNTS and (lists.cues or name not in ("clustering", "speed")):
            row |= _usual_tests(lists, name, effect.a, effect.b)
        rows.append(row)
        chains.append(draws.reshape(posterior.sizes["chain"], -1))
    if job.all_findings:
        rows += _of_classic_scores(lists, person, reference, population)
    order = list(dict.fromkeys(row["parameter"] for row in rows))
    rows.sort(key=lambda row: order.index(row["parameter"]))
    return Outcome.of(rows, has_converged(posterior, chains))


def _beside_the_truth(
    effect: Effect, name: str, person: MedianPerson, population: Population
) -> tuple[dict[str, Any], Any]:
    """A slope is on its link's scale, and has no `b` unless two groups' slopes are compared."""
    design, parameter = person.design, name if effect.kind == "contrast" else f"slope_{name}"
    if effect.kind != "slope":
        if name == "repeats_at_length":
            value = partial(population.repeats_at, person.predictions.usual_length)
        else:
            value = partial(population.value, parameter)
        row: dict[str, Any] = {"parameter": parameter, "a": effect.a, "b": effect.b}
        return row | {"truth": value(effect.a) - value(effect.b)}, effect.draws[name]
    k = design.slope_names.index(" in ".join(filter(None, [SCORE, effect.group])))
    groups = list(design.slopes[k].groups)
    truths = [population.value(parameter, design.groups[g]) for g in groups]
    truth = np.average(truths, weights=design.people_in_group[groups])
    row = {"parameter": parameter, "a": effect.group or "all", "b": "", "truth": truth}
    return row, effects.for_one_unit(person.draws, design, name, k)


def _of_classic_scores(
    lists: Lists, person: MedianPerson, reference: int, population: Population
) -> Iterator[dict[str, Any]]:
    """Their true differences are known only where two groups are the same in everything."""
    table = score_contrasts(classic_scores(lists).assign(category=""), person.design, reference)
    for row in table.to_dict("records"):
        truth = 0.0 if population.are_alike(row["a"], row["b"]) else np.nan
        about = {"parameter": row["score"], "a": row["a"], "b": row["b"], "truth": truth}
        yield (about | {k: row[k] for k in COLUMNS} | {"claimed": is_clear(row)})


def _classic_score(lists: Lists, parameter: str) -> Any:
    if parameter == "clustering":
        similarity = next(iter(lists.cues.values())).among(lists.items)
        np.fill_diagonal(similarity, np.inf)
        nearest = similarity[:, np.argsort(-lists.item_counts, kind="stable")[:CATEGORIES]].argmax(
            axis=1
        )
        scheme = {item: [str(k)] for item, k in zip(lists.items, nearest, strict=True)}
        return classic_scores(replace(lists, lexicon=Lexicon(scheme)))["cluster_size_fluid"]
    if parameter == "speed":
        return classic_scores(lists)["median_wait"]
    return lists.lengths if parameter == "lambda" else lists.repeats


def _usual_tests(lists: Lists, name: str, a: str, b: str) -> dict[str, float]:
    """The p-values of Welch's t-test and of the Mann–Whitney test."""
    table = lists.table.assign(count=_classic_score(lists, name))
    means = table.groupby(["group", "subject"])["count"].mean().dropna()
    # Where nobody repeats there is no variance, and no difference is found.
    with warnings.catch_warnings(action="ignore"):
        found = (
            stats.ttest_ind(means[a], means[b], equal_var=False),
            stats.mannwhitneyu(means[a], means[b]),
        )
    p_values = (float(np.nan_to_num(one.pvalue, nan=1)) for one in found)
    return dict(zip(TESTS, p_values, strict=True))
