"""The answers: the median person of each group, and the model's differences and slopes."""

from typing import Any

import numpy as np
import pandas as pd

from ....data.files import records
from ....models.lists.model import REPEATS_AT_LENGTH
from .. import effects
from ..bayes_factors import bayes_factors
from ..reference_group import reference_pairs
from .section import Examined, Section, Tables


def _numbers(study: Examined) -> Tables:
    fit, asked, design = study.fit, study.questions, study.design
    main = (e for e in study.effects if e.kind not in effects.INTERACTIONS)
    interactions = (e for e in study.effects if e.kind in effects.INTERACTIONS)
    unadjusted = effects.unadjusted_effects(study.person, reference_pairs(design, study.starts[0]))
    return {
        "effects": study.support.judged(effects.tabulate(main, asked.rope)),
        "interactions": study.support.judged(effects.tabulate(interactions)),
        "unadjusted": study.support.judged(effects.tabulate(unadjusted)),
        "estimates": effects.estimate_table(study.person),
        "slopes": effects.slope_table(fit),
        "draws": _draws(study),
    } | ({"bayes_factors": bayes_factors(fit, asked.reference)} if asked.bayes_factors else {})


def _draws(study: Examined) -> pd.DataFrame:
    """The median person's parameters: a row for each draw, group and level."""
    chain, draw = np.indices(study.fit.posterior["lambda"].shape[:2]).reshape(2, -1) + 1
    table = pd.concat(
        pd.DataFrame(
            {"chain": chain, "draw": draw, "group": group, "level": level or "all"}
            | study.person(condition)
            | study.person.of_group(condition.group)
        )
        for group, level, condition in effects.conditions(study.design)
    )
    return table if study.design.levels else table.drop(columns="level")


def _facts(study: Examined) -> dict[str, Any]:
    table, of_pairs = study["effects"], ["kind", "within", "group"]
    names = [p.name for p in (*study.model.parameters(), REPEATS_AT_LENGTH)] + study.primary
    is_main = (table["b"] == study.reference) & table["parameter"].isin(names)
    pairs = {"contrasts": table[is_main & (table["kind"] == "contrast")]}
    pairs["unadjusted"] = study["unadjusted"]
    found = {name: own.drop(columns=of_pairs) for name, own in pairs.items()}
    found |= {name: study[name] for name in ("effects", "interactions")}
    return {
        "reference": study.reference if len(study.groups) > 1 else None,
        "primary": study.primary,
        "equal_length": study.person.predictions.usual_length,
    } | {name: records(own.replace({"category": {"": np.nan}})) for name, own in found.items()}


FINDINGS = Section(
    "findings",
    _numbers,
    ("effects", "interactions", "unadjusted", "estimates", "slopes", "draws", "bayes_factors"),
    in_json=("estimates", "bayes_factors"),
    facts=_facts,
)
