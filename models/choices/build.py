"""A `ResponseModel` specification and its answers, declared in PyMC."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ...data import Answers
from ..backend.transforms import PartlyCentred, PartlyCentredZeroSum
from ..folds import Fold
from ..priors import declare
from .design import Design
from .distribution import Selections
from .weights import axis_sds, principal_axes

if TYPE_CHECKING:
    from .response import ResponseModel

# Roughly what one answer tells of its annotator's threshold or log sensitivity.
INFORMATION_PER_ANSWER = 0.15


def coordinates(answers: Answers) -> dict[str, Any]:
    design, vectors = Design.of(answers), answers.vectors
    coords = {
        "item": answers.items,
        "feature": (vectors.columns or range(vectors.matrix.shape[1])) if vectors else (),
        "attribute": answers.attributes,
        "subject": answers.subjects,
        "question": design.question.tolist(),
        "step": range(1, design.signs.shape[1] + 1) if len(design.question) else (),
        "labelling": range(len(design.label_value)),
    }
    return {name: list(values) for name, values in coords.items() if values}


def build(spec: "ResponseModel", answers: Answers, fold: Fold | None = None) -> Any:
    design, used = Design.of(answers), spec.priors_for(answers)
    is_fitted = np.ones(len(answers)) if fold is None else 1.0 - fold.held_out
    design = design if fold is None else design.without(fold.held_out)
    with pm.Model(coords=coordinates(answers)) as model:
        utility = _item_utility(used, design)
        if design.attributes is not None:
            slope = declare("slope", used["slope"], "attribute")
            utility = utility[design.item_of] + pt.dot(design.attributes, slope)

        who = design.annotator_of * spec.annotators
        sensitivity, threshold = pt.ones(1), pt.zeros(1)
        if spec.annotators:
            told = INFORMATION_PER_ANSWER * np.bincount(who, is_fitted)
            log_sensitivity = _by_annotator("log_sensitivity", "tau_sensitivity", used, told)
            sensitivity = pm.Deterministic("sensitivity", pt.exp(log_sensitivity), dims="subject")
            threshold = pt.zeros_like(sensitivity)
            if "tau_threshold" in used:
                threshold = _by_annotator("threshold", "tau_threshold", used, told)

        if len(design.question):
            Selections(
                "picks",
                utility,
                design.shown,
                design.signs,
                sensitivity=sensitivity,
                threshold=threshold,
                annotator=who[design.question],
                observed=design.picks,
                dims=("question", "step"),
            )
        if len(design.label_value):
            scale = declare("label_scale", used["label_scale"]) if "label_scale" in used else 1.0
            own = who[design.label_answer]
            margin = utility[design.label_alternative] - threshold[own]
            lean = declare("lean", used["lean"]) * design.label_lean if "lean" in used else 0.0
            pm.Bernoulli(
                "labels",
                logit_p=(scale * sensitivity[own] * margin + lean) * design.label_weight,
                observed=design.label_value,
                dims="labelling",
            )
    return model


def _item_utility(used: dict[str, Any], design: Design) -> Any:
    """θᵀx with its constant, and each item's own departure from that."""
    score, information = design.rough_evidence
    expected = pt.zeros(len(score))
    if "intercept" in used:
        expected += declare("intercept", used["intercept"])
    if design.features is not None:
        variances, axes = principal_axes(design.features)
        turned = design.features @ axes
        along = np.maximum((turned * (information @ turned)).sum(axis=0), 0)
        focus = declare("focus", used["focus"]) if "focus" in used else 0.0
        rotated = pm.Normal(
            "weight_z",
            0,
            axis_sds(variances, declare("sigma", used["sigma"]), focus),
            default_transform=PartlyCentred(
                score @ turned / (along + 1e-6),
                along,
            ),
            shape=len(along),
        )
        pm.Deterministic("weight", pt.dot(axes, rotated), dims="feature")
        expected += pt.dot(turned, rotated)
    if "sigma_item" not in used:
        return pm.Deterministic("utility", expected, dims="item")

    sigma, own = declare("sigma_item", used["sigma_item"]), information.diagonal() + 1e-6
    evidence = score / own, own
    if design.is_anchored or design.features is not None:
        transform: Any = PartlyCentred(*evidence)
        return pm.Normal("utility", expected, sigma, default_transform=transform, dims="item")
    transform = PartlyCentredZeroSum(*evidence)
    return pm.ZeroSumNormal("utility", sigma, default_transform=transform, dims="item")


def _by_annotator(name: str, tau: str, used: dict[str, Any], information: Any) -> Any:
    """Summing to zero leaves the scale and the intercept to the utilities."""
    transform = PartlyCentredZeroSum(0.0, information)
    sigma = declare(tau, used[tau])
    return pm.ZeroSumNormal(name, sigma, default_transform=transform, dims="subject")
