"""Every comparison that the report shows, as primary or exploratory. Its sentences read these."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ....models.regression.design import WHOLE_SAMPLE
from ...intervals import COLUMNS
from ..effects import KEYS
from ..scores import repeated_scores
from .section import Examined, Section, Tables

# It only restates the list's length and its repeats.
RESTATED = "distinct_words"


def _numbers(study: Examined) -> Tables:
    columns = [*KEYS, "parameter", *COLUMNS, "p_direction", "standardised"]
    rows = [*study["effects"].to_dict("records"), *study["interactions"].to_dict("records")]
    rows = [
        row for row in rows if row["parameter"] in study.primary or row["parameter"] != RESTATED
    ]
    table = pd.DataFrame([*rows, *_of_scores(study)], columns=columns)
    table = study.support.judged(study.support.kept(table))
    primary = pd.Series([_is_primary(row, study) for row in table.to_dict("records")], dtype=bool)
    return {"comparisons": table.reset_index(drop=True).assign(is_primary=primary)}


def _of_scores(study: Examined) -> Iterator[dict[Any, Any]]:
    design, covariates = study.design, {c.label: c for c in study.design.covariates}
    by_category = study["group_scores"].groupby("category")
    repeated = {category: repeated_scores(own) for category, own in by_category}
    rows = [row | {"kind": "contrast"} for row in study["score_contrasts"].to_dict("records")]
    for row in study["score_slopes"].to_dict("records"):
        own = covariates[row["covariate"]]
        about = {"kind": "slope", "within": own.column}
        if own.level is not None:
            about |= {"a": own.level, "b": own.baseline or ""}
        else:
            # Symptom scores are ranks more than amounts, and one extreme person can sway a line.
            about |= {"kind": "correlation", "mean": row["rho"]}
            about |= {end: row[f"rho_{end}"] for end in ("lower", "upper")}
        rows.append(row | about | {"group": row["group"] if len(design.groups) > 1 else ""})
    for row in rows:
        if row["score"] in study.primary or row["score"] not in repeated[row["category"]]:
            category = row["category"] if design.categories else ""
            yield dict.fromkeys(KEYS, "") | row | {"parameter": row["score"], "category": category}


def _is_primary(row: dict[Any, Any], study: Examined) -> bool:
    design, name = study.design, row["parameter"]
    if name not in study.primary and not _is_count_beside_length(row, study):
        return False
    if row["kind"] == "contrast":
        is_by_task = design.compares_tasks and name not in study.person.of_group(0)
        return row["b"] == study.reference and (bool(row["category"]) or not is_by_task)
    if row["kind"] == "change" and design.compares_tasks:
        return len(design.groups) == 1 or row["within"] == WHOLE_SAMPLE
    return True


def _is_count_beside_length(row: dict[Any, Any], study: Examined) -> bool:
    """The model pools the tasks in part, and has one slope for them all. So the field's usual
    outcome, correct words, stands beside λ: within each task, and against one group's symptoms."""
    design = study.design
    if row["parameter"] != "correct" or "lambda" not in study.primary:
        return False
    if row["kind"] == "contrast":
        return design.compares_tasks
    own = (s for s in design.slopes if design.covariates[s.factors[0]].column == row["within"])
    return len({group for slope in own for group in slope.groups}) == 1


COMPARISONS = Section("comparisons", _numbers, ("comparisons",), in_json=("comparisons",))
