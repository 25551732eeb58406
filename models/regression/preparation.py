"""Whether a data set has the predictors that a model names, and who is left out for lacking one."""

from collections.abc import Iterator, Sequence

from ...data import SwirlError
from ...data.codes import refuse_codes
from ...data.errors import counted, some
from ...data.people import FromPeople
from ...data.text import blank_missing, find_name, normalise_word
from .covariates import Covariate, unmeasured_groups
from .formula import GROUP, Formula


def check_formula(
    data: FromPeople, formula: Formula, covariates: Sequence[str], columns: Sequence[str], unit: str
) -> None:
    """`columns` are those with one value for each `unit`."""
    if formula.has(GROUP) and not data.groups:
        raise SwirlError(
            f"The formula names group, but {data.log.source} has no groups. Give --groups or "
            "--group-column."
        )
    for name in covariates:
        if formula.has(name) and find_name(columns, name) is None:
            raise SwirlError(
                f"The formula names '{name}', which is no column with one value for each {unit}. "
                f"Those are: {some(columns, 20) or 'none'}. In a formula the groups are always "
                "called group, whatever their column's name."
            )


def with_predictors[Data: FromPeople](
    lists: Data, covariates: Sequence[str], within: str | None, by_group: bool
) -> Data:
    """Without the lists that lack a predictor, unless it is one that their group does not have."""
    before = 0
    # Leaving some out can change which groups count as having a covariate.
    while len(lists) != before:
        before = len(lists)
        for name in (*covariates, *filter(None, [within])):
            missing = blank_missing(lists.variable(name)) == ""
            if by_group and name != within and missing.any():
                missing &= ~lists.table["group"].isin(unmeasured_groups(lists, name))
            lists = lists.leave_out(missing.to_numpy(), f"no value for {name}")
    for name in covariates:
        refuse_codes(lists, name)
    return lists


def covariate_cautions(
    lists: FromPeople, covariates: Sequence[Covariate], groups: Sequence[str]
) -> Iterator[str]:
    for covariate in {c.column: c for c in covariates}.values():
        name = covariate.column
        lost = [
            one
            for one in lists.log.left_out
            if normalise_word(one.reason) == normalise_word(f"no value for {name}")
        ]
        if len(lost) > len(lists.subjects) / 4:
            yield (
                f"{len(lost):,} people were left out for having no value for {name}, and "
                f"{len(lists.subjects):,} remain. If it was measured in only some groups, empty "
                "its cells in the others, and nobody in those is left out."
            )
        has_value = blank_missing(lists.variable(name)) != ""
        for g, group in enumerate(groups):
            own = lists.table[has_value & (lists.table["group"] == group)]["subject"].nunique()
            if own and not covariate.is_in(g):
                yield (
                    f"{group} has no slope for {name}: it is known for "
                    f"{counted(own, 'participant')} there, too few or too alike for one."
                )
