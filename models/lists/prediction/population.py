"""A fitted model without its people and their own words, as plain values for a norms file.

The words that are left out keep their share of each urn, so that every other word keeps its
probability. Their names and their likeness to other words go, since either would identify them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ....data import Lists
from ....data.arrays import Integers
from ...regression.covariates import Covariate, Slope
from ...regression.design import Design
from ..families.foraging.family import Foraging
from ..families.foraging.relations import STEPS, CuePairs
from ..options import Options
from ..structure import StudyFeatures, assemble
from .new_words import LEFT_OUT_SHARE, UNSEEN_SHARE, Newcomers
from .predict import Predictions

OPTIONS = ("discount", "by_group", "by_person", "covariates", "personal_sizes", "alike")
OPTIONS_OF_TERMS = ("lags", "foraging", "correlated", "lengths")
POPULATION_DIMS = {"chain", "draw", "group", "covariate", "level"}
# Log sizes are stored as whole numbers of this.
SIZE_STEP = 0.002


def can_be_stored(model: Options) -> bool:
    return model.by_person and not (model.has_cueing or model.has_network or model.terms)


def store(
    model: Options, fitted: Predictions, draws: xr.Dataset, kept: Integers
) -> tuple[dict[str, Any], xr.Dataset]:
    """JSON values and arrays, with only the `kept` items."""
    lists, design = fitted.lists, fitted.design
    traits = StudyFeatures.of(model, lists, design)
    about: dict[str, Any] = {
        "options": {name: getattr(model, name) for name in OPTIONS + OPTIONS_OF_TERMS},
        "traits": asdict(traits),
        "within": fitted.model.predictor.within,
        "groups": design.groups,
        "levels": design.levels,
        "covariates": [asdict(one) for one in design.covariates],
        "slopes": [asdict(one) for one in design.slopes],
    }
    arrays = xr.Dataset(
        {
            name: (x.dims, x.to_numpy())
            for name, x in draws.items()
            if all(dim in POPULATION_DIMS or str(dim).startswith("before_") for dim in x.dims)
        }
    )
    sizes = draws["sizes"].to_numpy()
    newcomers = Newcomers.of(fitted, lists, design, unsaid_in_urn=True)
    unseen = np.array([[newcomers.unseen_share(shares)[0] for shares in chain] for chain in sizes])
    # A misspelling is no evidence of a group, so it has only what all groups have of the rest.
    rest = (1 - unseen[..., None]) * np.maximum(1 - sizes[..., kept].sum(axis=-1), 0)
    arrays[UNSEEN_SHARE] = ("chain", "draw"), unseen + rest.min(axis=-1)
    arrays[LEFT_OUT_SHARE] = ("chain", "draw", "group"), rest - rest.min(axis=-1, keepdims=True)
    steps = np.rint(np.log(np.maximum(sizes[..., kept], 1e-25)) / SIZE_STEP)
    arrays["log_size_steps"] = ("chain", "draw", "group", "item"), steps.astype(np.int16)
    if fitted.model.typicality.own:
        steps = np.rint(draws["beta"].to_numpy()[..., kept] / SIZE_STEP).clip(-32767, 32767)
        arrays["commonness_steps"] = ("chain", "draw", "item"), steps.astype(np.int16)
    if term := fitted.model.term(Foraging):
        # A cue's description may name a file of the user's.
        about["traits"]["of_family"]["cues"] = dict.fromkeys(traits.of_family["cues"], "")
        arrays["closeness"] = ("cue", "pair"), _closeness(term, lists, kept)
    return about, arrays


def restore(
    about: Mapping[str, Any], arrays: xr.Dataset, words: Sequence[str]
) -> tuple[Predictions, xr.Dataset]:
    """Predictions that have no fitted lists, and their draws."""
    none, nothing = np.empty(0, np.int64), pd.DataFrame()
    design = Design(
        tuple(about["groups"]),
        (),
        tuple(about["levels"]),
        tuple(Covariate(**one | {"centres": tuple(one["centres"])}) for one in about["covariates"]),
        tuple(Slope(**one) for one in about["slopes"]),
        *(none, none, none, np.empty((0, len(about["covariates"]))), (), (), none),
        compares_tasks=False,
    )
    traits = StudyFeatures(**about["traits"])
    if "closeness" in arrays:
        steps = arrays["closeness"].to_numpy().astype(np.int64)
        cue, pair = np.nonzero(steps >= 0)
        pairs = np.column_stack([np.transpose(np.triu_indices(len(words), 1))[pair], cue])
        related = CuePairs(pairs, steps[cue, pair].clip(max=STEPS - 1), none)
        traits = replace(traits, of_family={**traits.of_family, "pairs": related})
    model = assemble(Options(**about["options"]), about["within"], traits)
    sizes = (SIZE_STEP * arrays["log_size_steps"].astype(float)).pipe(xr.ufuncs.exp)
    draws = arrays.drop_vars(["closeness", "log_size_steps", "commonness_steps"], errors="ignore")
    if model.typicality.own:
        draws["beta"] = SIZE_STEP * arrays["commonness_steps"].astype(float)
    lists = Lists(tuple(words), none, none.copy(), nothing, nothing)
    return Predictions(model, lists, design), draws.assign(sizes=sizes / sizes.sum("item"))


def _closeness(term: Foraging, lists: Lists, kept: Integers) -> Integers:
    """For each cue and pair of the kept words: its step of closeness, or −1 if it is unrelated."""
    related, count = term.pairs(lists), len(lists.items)
    steps, (a, b, cue) = np.full((len(term.cues), count, count), -1, np.int16), related.pairs.T
    steps[cue, a, b] = steps[cue, b, a] = related.steps
    first, second = kept[np.array(np.triu_indices(len(kept), 1))]
    return np.asarray(steps[:, first, second])
