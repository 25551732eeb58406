"""How groups of annotators differ: in the items' utilities, and in how they answer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data import SwirlError
from ...data.arrays import Floats
from ...inference.result import ChoiceFit
from ...models.choices.study import ChoiceStudy
from ..intervals import COLUMNS, flat, with_direction
from ..lists.effects import for_one_unit
from ..lists.reference_group import choose_reference, reference_pairs


def pairs(study: ChoiceStudy, reference: str | None) -> list[tuple[int, int]]:
    """Each group with the reference."""
    if study.people is None or not study.groups:
        if reference is not None:
            raise SwirlError("This fit has no groups, so --reference has no use.")
        return []
    return reference_pairs(study.people, choose_reference(study.people, reference))


def item_differences(fit: ChoiceFit, reference: str | None = None) -> pd.DataFrame:
    """Each item's utility in a group (`a`) minus that in the reference (`b`), clearest first.

    `clear` says that the 95% interval excludes zero. A shift that all items share is no part of
    this: it is a difference in threshold.
    """
    study = ChoiceStudy.of(fit.model, fit.data)
    if "group_utility" not in fit.posterior:
        raise SwirlError(
            "This fit has no groups that value items. Read the answers with --groups or "
            "--group-column, and fit ResponseModel(by_group=True)."
        )
    draws, tables = flat(fit.posterior["group_utility"]), []
    for a, b in pairs(study, reference):
        table = pd.DataFrame(
            {"item": fit.data.items, "a": study.groups[a], "b": study.groups[b]}
            | {"utility_a": draws[:, a].mean(axis=0), "utility_b": draws[:, b].mean(axis=0)}
            | with_direction(draws[:, a] - draws[:, b])
        )
        table["clear"] = (table["lower"] > 0) | (table["upper"] < 0)
        order = np.lexsort((-table["mean"].abs(), ~table["clear"]))
        tables.append(table.iloc[order])
    return pd.concat(tables, ignore_index=True)


def _by_group(fit: ChoiceFit, study: ChoiceStudy) -> Iterator[tuple[str, str, Floats]]:
    """Each parameter, any attribute that it is the slope of, and its draws × groups."""
    for one in study.own_parameters:
        yield one.name, "", flat(fit.posterior[f"group_{one.name}"])
    if "group_slope" in fit.posterior:
        per_unit = flat(fit.posterior["group_slope"]) / study.design.attribute_sds
        yield from (("slope", name, per_unit[..., k]) for k, name in enumerate(fit.data.attributes))


def annotator_contrasts(fit: ChoiceFit, reference: str | None = None) -> pd.DataFrame:
    """Each group's median annotator (`a`) minus the reference's (`b`), at the mean covariates.

    The parameters are those of `annotators`, and the `slope` of each `attribute`.
    """
    study = ChoiceStudy.of(fit.model, fit.data)
    rows = [
        {"parameter": name, "attribute": attribute or None}
        | {"a": study.groups[a], "b": study.groups[b]}
        | {"value_a": draws[:, a].mean(), "value_b": draws[:, b].mean()}
        | with_direction(draws[:, a] - draws[:, b])
        for a, b in pairs(study, reference)
        for name, attribute, draws in _by_group(fit, study)
    ]
    columns = ["parameter", "attribute", "a", "b", "value_a", "value_b", *COLUMNS, "p_direction"]
    return pd.DataFrame(rows, columns=columns)


def annotator_slopes(fit: ChoiceFit) -> pd.DataFrame:
    """The change in each annotators' parameter, on its `scale`, for one unit of a covariate.

    `group` names those whom a slope is for, unless it is for all. With a slope for each group,
    a row whose `minus` names one gives the difference between two groups' slopes.
    """
    study, rows = ChoiceStudy.of(fit.model, fit.data), []
    people = study.people
    columns = ["parameter", "covariate", "group", "minus", *COLUMNS, "p_direction", "scale"]
    if people is None:
        return pd.DataFrame(columns=columns)
    for one in study.own_parameters:
        draws = [
            for_one_unit(fit.posterior, people, one.name, k) for k in range(len(people.slopes))
        ]
        for k, slope in enumerate(people.slopes):
            about = {"parameter": one.name, "covariate": slope.label, "scale": one.link}
            about |= {"group": people.among(slope.groups), "minus": ""}
            rows.append(about | with_direction(draws[k]))
            rows += [
                about | {"minus": people.among(other.groups)} | with_direction(draws[k] - draws[j])
                for j, other in enumerate(people.slopes[:k])
                if other.label == slope.label
            ]
    return pd.DataFrame(rows, columns=columns)
