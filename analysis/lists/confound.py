"""A second fit with personal sizes, which may differ by group, category and covariates.

Someone with fewer, more favoured words repeats more at the same α. So a report claims an effect
in α only if it is clear both in the fit and in a short second one with personal sizes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from ...data import Lists, SwirlError
from ...data.progress import Listener, stage
from ...inference.compiled_model import CompiledModel
from ...inference.nuts import sampling_briefly
from ...inference.result import ListFit
from ...models import Swirl
from ...models.lists.binding import predictions
from ...models.lists.predict import Predictions
from ...models.lists.subclasses import Agrees
from ...models.lists.swirl import changed
from ...models.regression.design import Design
from ..intervals import is_clear, summarise
from .effects import INTERACTIONS, all_effects
from .median_person import MedianParameters

GROUP = "personal_sizes"
# A group with fewer repeats than this per response may have had them deleted.
RARE = 0.005
# Only the median α is read from this fit, so a short one will do. It lies on a ridge with κ,
# which long trajectories cross soonest. At a tree depth of 7, NUTS makes a U-turn and wastes steps.
SHORT_RUN = {"chains": 2, "tune": 100, "draws": 250, "target_accept": 0.8}
SHORT_RUN |= {"mindepth": 6, "maxdepth": 6}


def is_confounded(model: Swirl) -> bool:
    return model.discount and model.by_person and not model.personal_sizes


def may_mimic(model: Swirl, design: Design, kind: str) -> bool:
    """Whether personal vocabularies could give an effect of this kind in the model's α."""
    if kind in ("change", "change_contrast", "slope_change") and not design.compares_tasks:
        return False
    is_of_slopes = kind == "slope" or kind in INTERACTIONS
    return not model.personal_sizes or (is_of_slopes and not model.personal_slopes)


def can_check(model: Swirl, lists: Lists) -> bool:
    in_one_group = lists.table.groupby("subject")["group"].nunique().max() == 1
    design = model.design(lists)
    compares = len(design.groups) > 1 or design.slopes or design.compares_tasks
    return bool(is_confounded(model) and in_one_group and compares)


def kept_variables(fitted: Predictions) -> list[str]:
    """The variables of the second fit that the effects in α are made of, and the groups' κ."""
    predictor, names = fitted.model.predictor, ["alpha", "logit_alpha", "kappa"]
    if predictor.covariates:
        names.append("slope_alpha")
    if predictor.within:
        names.append("change_alpha")
    if predictor.categories:
        names.append("category_alpha")
    return names


def with_personal_sizes(model: Swirl) -> Swirl:
    """The same model with personal sizes, in place of any cues and of a user's own terms."""
    plain = {"foraging": False, "cues": (), "times": True, "time_limit": None, "correlated": False}
    return changed(
        model,
        **plain,
        personal_sizes=True,
        personal_slopes=True,
        runs=False,
        network=False,
        network_items=None,
        terms=(),
    )


def short_fit(model: Swirl, lists: Lists, seed: int, **settings: Any) -> Any:
    """Start the second fit, as `sampling_briefly` does."""
    compiled = CompiledModel(with_personal_sizes(model), lists)
    return sampling_briefly(
        compiled, kept_variables(predictions(model, lists)), seed, **SHORT_RUN | settings
    )


def check_personal_sizes(fit: ListFit, **settings: Any) -> ListFit:
    """The fit with a short second one, from which its report says if α's effects survive."""
    predictions(fit.model, fit.data, "add personal sizes", Agrees.WHOLLY)
    if not can_check(fit.model, fit.data):
        raise SwirlError(
            "This check needs a hierarchical fit with α, and groups, covariates or tasks."
        )
    with short_fit(fit.model, fit.data, fit.seed, **settings) as wait:
        return with_check(fit, wait, progress=True)


def with_check(fit: ListFit, wait: Callable[..., xr.Dataset], progress: Listener) -> ListFit:
    idata = fit.idata.copy()
    with stage("Checking whether favourite words explain the difference in α", progress) as update:
        idata[GROUP] = wait(update)
    return replace(fit, idata=idata)


def needs_check(model: Swirl, lists: Lists, posterior: xr.Dataset) -> bool:
    """Whether the draws have a clear effect in α that personal sizes could mimic."""
    if not can_check(model, lists):
        return False
    fitted = predictions(model, lists)
    person = MedianParameters(
        fitted, posterior[[n for n in kept_variables(fitted) if n in posterior]]
    )
    design = fitted.design
    # A saved fit may be asked later for any reference and baseline.
    starts = product(range(len(design.groups)), range(len(design.levels)) or [0])
    return any(
        may_mimic(model, design, effect.kind) and is_clear(summarise(effect.draws["alpha"]))
        for reference, baseline in starts
        for effect in all_effects(person, reference, baseline)
    )


def deleted_repeats(lists: Lists, design: Design) -> Iterator[tuple[str, int, str, int]]:
    """Each group with almost no repeats, and the group with the highest rate, with their counts."""
    repeats, words = (np.bincount(design.group_index, x) for x in (lists.repeats, lists.lengths))
    rates = repeats / np.maximum(words, 1)
    most = int(rates.argmax())
    expected = rates[most] * words
    for g in np.flatnonzero((rates < RARE) & (expected >= 10) & (repeats <= expected / 10)):
        yield design.groups[g], int(repeats[g]), design.groups[most], int(repeats[most])
