"""The tables of a fit's findings that Python users ask for one at a time."""

from collections.abc import Mapping

import pandas as pd

from ...data import SwirlError
from ...inference.result import ListFit
from .effects import (
    change_effects,
    check_rope,
    contrast_effects,
    estimate_table,
    slope_table,
    tabulate,
)
from .median_person import MedianPerson
from .reference_group import choose_baseline, choose_reference, group_pairs, reference_pairs
from .support import Support


def compare_groups(
    fit: ListFit,
    reference: str | None = None,
    *,
    rope: Mapping[str, float] | None = None,
    all_pairs: bool = False,
) -> pd.DataFrame:
    """Each group (`a`) minus the reference (`b`), for the median person at mean covariates.

    The parameters are `lambda` (words per list), `distinct_words`, `repeats`, `repeats_at_length`,
    `alpha` and `spread` (typicality), and those of the model's other terms, such as `eta`, with 95%
    equal-tailed intervals. `rope` gives half-widths of regions of practical equivalence. `standing`
    is `clear` or `unclear`.
    """
    fit.require_posterior("Comparing groups")
    check_rope(rope, fit.model)
    person = MedianPerson.of(fit)
    if len(person.design.groups) < 2:
        raise SwirlError(
            "This fit has no groups to compare. Read the lists with two groups or more, and fit "
            "the preset 'hierarchical', or another with by_group=True."
        )
    paired = group_pairs if all_pairs else reference_pairs
    pairs = paired(person.design, choose_reference(person.design, reference))
    table = Support.of(fit).judged(tabulate(contrast_effects(person, pairs), rope))
    return table.drop(columns=["kind", "within", "group", "category"])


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
    person = MedianPerson.of(fit)
    if not person.design.levels:
        raise SwirlError("This fit has no visits or conditions. Fit it with within='column'.")
    chosen = choose_reference(person.design, reference), choose_baseline(person.design, baseline)
    table = Support.of(fit).judged(tabulate(change_effects(person, *chosen), rope))
    return table.drop(columns=["group", "category"])


def slopes(fit: ListFit) -> pd.DataFrame:
    """Change in log λ, logit α and the rest, for one unit of each covariate or for a level.

    `group` names those whom a slope is for, unless it is for all.
    """
    fit.require_posterior("Estimating slopes")
    return slope_table(fit)


def group_estimates(fit: ListFit) -> pd.DataFrame:
    """Each group's median person: overall (an empty `level`) and at each level."""
    return estimate_table(MedianPerson.of(fit))
