"""Findings: differences between groups, changes within people, and slopes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import batched, product

import numpy as np
import pandas as pd
import xarray as xr

from ...data import SwirlError
from ...data.arrays import Floats
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.structure import with_every_term
from ...models.lists.swirl import structure
from ...models.regression.design import WHOLE_SAMPLE, Design
from ..intervals import COLUMNS, flat, summarise, with_direction
from .median_person import Condition, Draws, MedianPerson
from .reference_group import group_pairs, reference_pairs

KEYS = ["kind", "a", "b", "within", "group", "category"]
EFFECT_COLUMNS = ["kind", "parameter", "a", "b", "within", *COLUMNS, "p_direction"]
EFFECT_COLUMNS += ["group", "category"]
ROPE_COLUMNS = ["rope", "p_in_rope", "decision"]
INTERACTIONS = ("slope_contrast", "interaction", "slope_change")


@dataclass(frozen=True)
class Effect:
    """`a` minus `b`, in each parameter.

    kind            a, b      within
    contrast        groups
    change          levels    the group
    change_contrast groups    the change, such as 'post − pre'
    slope           values    the covariate
    slope_contrast  groups    the slope
    interaction, slope_change   `a` is a covariate, whose slope depends on a covariate or visit `b`

    The last three are on the links' scales. `group` names those whom a slope is for, unless all.
    `category` is the task of a contrast, unless that is the mean over tasks.
    """

    kind: str
    a: str
    b: str
    within: str
    draws: Draws
    group: str = ""
    category: str = ""

    def only(self, names: Collection[str]) -> "Effect":
        return replace(self, draws={name: x for name, x in self.draws.items() if name in names})


def check_rope(rope: Mapping[str, float] | None, model: Swirl) -> None:
    names = with_every_term(model.terms).measures
    for name, width in (rope or {}).items():
        if name not in names or not 0 < width < np.inf:
            raise SwirlError(
                f"A region of practical equivalence is a half-width above 0 for one of: "
                f"{', '.join(names)}. For example, --rope lambda=2,repeats=0.5."
            )


def _minus(a: Draws, b: Draws) -> Draws:
    return {name: a[name] - b[name] for name in a if name in b}


def contrast_effects(
    person: MedianPerson, pairs: Iterable[tuple[int, int]], task: int | None = None
) -> Iterator[Effect]:
    groups, category = person.design.groups, "" if task is None else person.design.levels[task]
    for a, b in pairs:
        each = (
            person(Condition(g, task)) | ({} if category else person.of_group(g)) for g in (a, b)
        )
        yield Effect("contrast", groups[a], groups[b], "", _minus(*each), category=category)


def unadjusted_effects(person: MedianPerson, pairs: Iterable[tuple[int, int]]) -> Iterator[Effect]:
    """Contrasts with each group at its own mean covariates, and so as the groups really are."""
    design = person.design
    tasks = [(None, ""), *(enumerate(design.levels) if design.compares_tasks else ())]
    for (task, name), (a, b) in product(tasks if design.adjusted_for else (), pairs):
        each = (person(Condition(g, task, own_covariates=True)) for g in (a, b))
        yield Effect("unadjusted", design.groups[a], design.groups[b], "", _minus(*each), "", name)


def task_effects(person: MedianPerson, reference: int, baseline: int) -> Iterator[Effect]:
    """The groups within each task, and then the tasks' differences, averaged over the groups."""
    design = person.design
    if not design.compares_tasks or len(design.groups) < 2:
        return
    for task in range(len(design.levels)):
        yield from contrast_effects(person, group_pairs(design, reference), task)
    changes = [one for one in change_effects(person, reference, baseline) if one.kind == "change"]
    for first, *others in batched(changes, len(design.groups)):
        draws = {n: np.mean([x, *(o.draws[n] for o in others)], 0) for n, x in first.draws.items()}
        yield replace(first, within=WHOLE_SAMPLE, draws=draws)


def can_change(person: MedianPerson, name: str, kind: str) -> bool:
    """Whether a measure can have this kind of effect between the design's visits or tasks."""
    p, predictor = person.measures[name], person.predictions.model.predictor
    if p.per == "person" and not predictor.parts(p).change:
        return False
    if not person.design.compares_tasks:
        return True
    return p.across_categories and not (p.is_relative and kind == "change")


def change_effects(person: MedianPerson, reference: int, baseline: int) -> Iterator[Effect]:
    groups, levels, found = person.design.groups, person.design.levels, []
    for level in (level for level in range(len(levels)) if level != baseline):
        change = [
            _minus(person(Condition(g, level)), person(Condition(g, baseline)))
            for g in range(len(groups))
        ]
        for group, draws in zip(groups, change, strict=True):
            found.append(Effect("change", levels[level], levels[baseline], group, draws))
        step = f"{levels[level]} − {levels[baseline]}"
        for a, b in reference_pairs(person.design, reference):
            draws = _minus(change[a], change[b])
            found.append(Effect("change_contrast", groups[a], groups[b], step, draws))
    for effect in found:
        yield effect.only([name for name in effect.draws if can_change(person, name, effect.kind)])


def slope_effects(person: MedianPerson) -> Iterator[Effect]:
    """One SD above the mean, or one level against the first, averaged over the groups' people."""
    design = person.design
    for slope in (slope for slope in design.slopes if not slope.is_interaction):
        covariate = design.covariates[k := slope.factors[0]]
        starts_at_mean = covariate.level is None and not covariate.centres
        by_group = [
            _minus(
                person(Condition(g, None, k, 1.0)),
                person(Condition(g) if starts_at_mean else Condition(g, None, k, 0.0)),
            )
            for g in slope.groups
        ]
        people = design.people_in_group[list(slope.groups)]
        draws = {
            name: np.average([one[name] for one in by_group], 0, people) for name in by_group[0]
        }
        a = covariate.level or f"{covariate.mean + covariate.sd:.4g}"
        b = covariate.baseline or f"{covariate.mean:.4g}"
        yield Effect("slope", a, b, covariate.column, draws, design.among(slope.groups))


def interaction_effects(person: MedianPerson, reference: int) -> Iterator[Effect]:
    """On the links' scales, where equal slopes give zero however the groups' means differ."""
    design = person.design
    names = [name for name in person.parameters if f"slope_{name}" in person.draws]
    by_label: dict[str, dict[tuple[int, ...], Draws]] = {}
    for k, slope in enumerate(design.slopes):
        own_names = [n for n in names if slope.level is None or can_change(person, n, "slope")]
        draws = {name: for_one_unit(person.draws, design, name, k) for name in own_names}
        by_label.setdefault(slope.label, {})[slope.groups] = draws
        if slope.is_interaction:
            a, *other = (design.covariates[factor].label for factor in slope.factors)
            b = other[0] if other else f"{design.levels[slope.level or 0]} − {design.levels[0]}"
            kind = "interaction" if other else "slope_change"
            yield Effect(kind, a, b, slope.label, draws, design.among(slope.groups))
    for label, own in by_label.items():
        other_groups = (reference,) if (reference,) in own else next(iter(own))
        for groups in (groups for groups in own if groups != other_groups):
            draws = _minus(own[groups], own[other_groups])
            yield Effect(
                "slope_contrast", design.among(groups), design.among(other_groups), label, draws
            )


def for_one_unit(draws: xr.Dataset, design: Design, name: str, slope: int) -> Floats:
    sds = [design.covariates[factor].sd for factor in design.slopes[slope].factors]
    return flat(draws[f"slope_{name}"])[:, slope] / float(np.prod(sds))


def all_effects(person: MedianPerson, reference: int, baseline: int) -> Iterator[Effect]:
    yield from contrast_effects(person, group_pairs(person.design, reference))
    yield from change_effects(person, reference, baseline)
    yield from slope_effects(person)
    yield from interaction_effects(person, reference)


def tabulate(effects: Iterable[Effect], rope: Mapping[str, float] | None = None) -> pd.DataFrame:
    rope, rows = rope or {}, []
    for effect in effects:
        for name, draws in effect.draws.items():
            row = vars(effect) | {"parameter": name} | with_direction(draws)
            if name in rope and len(draws) > 1:
                row |= _against_rope(draws, rope[name])
            rows.append(row)
    return pd.DataFrame(rows, columns=EFFECT_COLUMNS + (ROPE_COLUMNS if rope else []))


def _against_rope(draws: np.ndarray, width: float) -> dict[str, object]:
    interval = summarise(draws)
    if interval["lower"] > width or interval["upper"] < -width:
        decision = "different"
    elif -width <= interval["lower"] and interval["upper"] <= width:
        decision = "equivalent"
    else:
        decision = "undecided"
    return {"rope": width, "p_in_rope": np.mean(np.abs(draws) <= width), "decision": decision}


def slope_table(fit: ListFit) -> pd.DataFrame:
    rows, design, model = [], fit.model.design(fit.data), structure(fit.model, fit.data)
    reported = (p for p in model.parameters("person") if p.name in model.measures)
    for p in (p for p in reported if model.predictor.parts(p).slopes):
        for k, slope in enumerate(design.slopes):
            if slope.level is not None and design.compares_tasks and not p.across_categories:
                continue
            about = {"parameter": p.name, "covariate": slope.label, "scale": p.link}
            found = with_direction(for_one_unit(fit.posterior, design, p.name, k))
            rows.append(about | found | {"group": design.among(slope.groups) or None})
    columns = ["parameter", "covariate", *COLUMNS, "p_direction", "scale", "group"]
    return pd.DataFrame(rows, columns=columns)


def conditions(design: Design) -> Iterator[tuple[str, str, Condition]]:
    for g, group in enumerate(design.groups):
        yield group, "", Condition(g)
        yield from ((group, level, Condition(g, k)) for k, level in enumerate(design.levels))


def estimate_table(person: MedianPerson) -> pd.DataFrame:
    """Without typicality and its like, where they are 0 by definition."""
    design, rows = person.design, []
    for group, level, condition in conditions(design):
        is_average = len(design.groups) == 1 and (design.compares_tasks or not level)
        own = person(condition) | ({} if level else person.of_group(condition.group))
        rows += [
            {"group": group, "level": level, "parameter": name} | summarise(draws)
            for name, draws in own.items()
            if not (is_average and person.measures[name].is_relative)
        ]
    return pd.DataFrame(rows)
