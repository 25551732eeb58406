"""Findings: differences between groups, changes within people, and slopes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...data.errors import some
from ...data.text import fold
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.design import Design
from ...models.lists.swirl import fullest, structure
from ..intervals import COLUMNS, flat, probability_of_direction, summarise
from .confound import beside_the_check
from .median_person import Condition, Draws, MedianPerson

CONTROL_NAMES = frozenset(
    {"control", "controls", "ctrl", "ctl", "con", "hc", "nc", "cn", "td", "healthy", "placebo"}
    | {"healthy control", "healthy controls"}
)


@dataclass(frozen=True)
class Effect:
    """`a` minus `b`, in each parameter.

    kind            a, b      within
    contrast        groups
    change          levels    the group
    change_contrast groups    the change, such as 'post − pre'
    slope           values    the covariate
    """

    kind: str
    a: str
    b: str
    within: str
    draws: Draws


def choose_reference(design: Design, reference: str | None) -> int:
    """The named group; else one named like a control group; else the largest."""
    names = [fold(group) for group in design.groups]
    if reference is None:
        return int(np.argmax(design.people_in_group + [(n in CONTROL_NAMES) * 1e9 for n in names]))
    return find_level(design.groups, reference, "group", "--reference")


def choose_baseline(design: Design, baseline: str | None) -> int:
    return 0 if baseline is None else find_level(design.levels, baseline, "level", "--baseline")


def find_level(names: Sequence[str], wanted: str, what: str, option: str) -> int:
    for index, name in enumerate(names):
        if fold(name) == fold(str(wanted)):
            return index
    known = f"Choose from: {some(names, 20)}" if len(names) > 1 else f"There are no {what}s"
    raise SwirlError(f"There is no {what} '{wanted}' ({option}). {known}.")


def check_rope(rope: Mapping[str, float] | None, model: Swirl) -> None:
    names = fullest(model.terms).measures
    for name, width in (rope or {}).items():
        if name not in names or not 0 < width < np.inf:
            raise SwirlError(
                f"A region of practical equivalence is a half-width above 0 for one of: "
                f"{', '.join(names)}. For example, --rope lambda=2,repeats=0.5."
            )


def _minus(a: Draws, b: Draws) -> Draws:
    return {name: a[name] - b[name] for name in a}


def group_pairs(design: Design, reference: int) -> list[tuple[int, int]]:
    """Each group with the reference, then the others with one another."""
    others = [group for group in range(len(design.groups)) if group != reference]
    return [(a, reference) for a in others] + [(a, b) for b, a in combinations(others, 2)]


def contrast_effects(person: MedianPerson, pairs: Iterable[tuple[int, int]]) -> Iterator[Effect]:
    groups = person.design.groups
    for a, b in pairs:
        difference = _minus(*(person(Condition(g)) | person.of_group(g) for g in (a, b)))
        yield Effect("contrast", groups[a], groups[b], "", difference)


def unadjusted_effects(person: MedianPerson, pairs: Iterable[tuple[int, int]]) -> Iterator[Effect]:
    """Contrasts with each group at its own mean covariates, and so as the groups really are."""
    groups = person.design.groups
    for a, b in pairs if person.design.covariates else ():
        difference = _minus(*(person(Condition(g, own_covariates=True)) for g in (a, b)))
        yield Effect("unadjusted", groups[a], groups[b], "", difference)


def change_effects(person: MedianPerson, reference: int, baseline: int) -> Iterator[Effect]:
    groups, levels = person.design.groups, person.design.levels
    for level in range(len(levels)):
        if level == baseline:
            continue
        change = [
            _minus(person(Condition(g, level)), person(Condition(g, baseline)))
            for g in range(len(groups))
        ]
        for group, draws in zip(groups, change, strict=True):
            yield Effect("change", levels[level], levels[baseline], group, draws)
        step = f"{levels[level]} − {levels[baseline]}"
        for g, group in enumerate(groups):
            if g != reference:
                draws = _minus(change[g], change[reference])
                yield Effect("change_contrast", group, groups[reference], step, draws)


def slope_effects(person: MedianPerson) -> Iterator[Effect]:
    """One SD above the mean, or one level against the first, averaged over the groups' people."""
    design = person.design
    for k, covariate in enumerate(design.covariates):
        is_number = covariate.level is None
        by_group = [
            _minus(
                person(Condition(g, None, k, 1.0)),
                person(Condition(g) if is_number else Condition(g, None, k, 0.0)),
            )
            for g in range(len(design.groups))
        ]
        draws = {
            name: np.average([one[name] for one in by_group], 0, design.people_in_group)
            for name in person.parameters
        }
        a = covariate.level or f"{covariate.mean + covariate.sd:.4g}"
        yield Effect(
            "slope", a, covariate.baseline or f"{covariate.mean:.4g}", covariate.column, draws
        )


def tabulate(effects: Iterable[Effect], rope: Mapping[str, float] | None = None) -> pd.DataFrame:
    rope, rows = rope or {}, []
    for effect in effects:
        for name, draws in effect.draws.items():
            row = {"kind": effect.kind, "parameter": name, "a": effect.a, "b": effect.b}
            row |= {"within": effect.within} | summarise(draws)
            extra: dict[str, object] = {"p_direction": probability_of_direction(draws)}
            if name in rope and len(draws) > 1:
                extra |= _against_rope(draws, rope[name])
            rows.append(row | extra)
    columns = ["kind", "parameter", "a", "b", "within", *COLUMNS, "p_direction"]
    return pd.DataFrame(rows, columns=columns + ["rope", "p_in_rope", "decision"] * bool(rope))


def _against_rope(draws: np.ndarray, width: float) -> dict[str, object]:
    interval = summarise(draws)
    if interval["lower"] > width or interval["upper"] < -width:
        decision = "different"
    elif -width <= interval["lower"] and interval["upper"] <= width:
        decision = "equivalent"
    else:
        decision = "undecided"
    return {"rope": width, "p_in_rope": np.mean(np.abs(draws) <= width), "decision": decision}


def compare_groups(
    fit: ListFit,
    reference: str | None = None,
    *,
    rope: Mapping[str, float] | None = None,
    all_pairs: bool = False,
) -> pd.DataFrame:
    """Each group (`a`) minus the reference (`b`), for the median person at mean covariates.

    The parameters are `lambda` (words per list), `distinct_words`, `repeats` and `alpha`, and
    those of the model's other terms, such as `eta` or `kappa`, with 95% equal-tailed
    intervals. `rope` gives half-widths of regions of practical equivalence. If α has had its
    check, `personal` is the difference in it with personal sizes.
    """
    fit.require_posterior("Comparing groups")
    check_rope(rope, fit.model)
    person = MedianPerson(fit)
    if len(person.design.groups) < 2:
        raise SwirlError(
            "This fit has no groups to compare. Read the lists with two groups or more, and fit "
            "the preset 'hierarchical', or another with by_group=True."
        )
    pairs = group_pairs(person.design, choose_reference(person.design, reference))
    pairs = pairs if all_pairs else pairs[: len(person.design.groups) - 1]
    table = beside_the_check(tabulate(contrast_effects(person, pairs), rope), fit)
    return table.drop(columns=["kind", "within"])


def changes(
    fit: ListFit,
    reference: str | None = None,
    *,
    baseline: str | None = None,
    rope: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """Each group's change from the baseline level, and its difference from the reference's."""
    fit.require_posterior("Measuring change")
    check_rope(rope, fit.model)
    person = MedianPerson(fit)
    if not person.design.levels:
        raise SwirlError("This fit has no visits or conditions. Fit it with within='column'.")
    chosen = choose_reference(person.design, reference), choose_baseline(person.design, baseline)
    return tabulate(change_effects(person, *chosen), rope)


def slopes(fit: ListFit) -> pd.DataFrame:
    """Change in log λ and logit α for one unit of each covariate, or for a level."""
    fit.require_posterior("Estimating slopes")
    return slope_table(fit)


def slope_table(fit: ListFit) -> pd.DataFrame:
    rows = []
    for p in structure(fit.model, fit.data).parameters("person"):
        for k, covariate in enumerate(fit.model.design(fit.data).covariates):
            draws = flat(fit.posterior[f"slope_{p.name}"])[:, k]
            rows.append(
                {"parameter": p.name, "covariate": covariate.label}
                | summarise(draws / covariate.sd)
                | {"p_direction": probability_of_direction(draws), "scale": p.link}
            )
    return pd.DataFrame(rows, columns=["parameter", "covariate", *COLUMNS, "p_direction", "scale"])


def group_estimates(fit: ListFit) -> pd.DataFrame:
    """Each group's median person: overall (an empty `level`) and at each level."""
    return estimate_table(MedianPerson(fit))


def conditions(design: Design) -> Iterator[tuple[str, str, Condition]]:
    for g, group in enumerate(design.groups):
        yield group, "", Condition(g)
        yield from ((group, level, Condition(g, k)) for k, level in enumerate(design.levels))


def estimate_table(person: MedianPerson) -> pd.DataFrame:
    return pd.DataFrame(
        {"group": group, "level": level, "parameter": name} | summarise(draws)
        for group, level, condition in conditions(person.design)
        for name, draws in (
            person(condition) | ({} if level else person.of_group(condition.group))
        ).items()
    )
