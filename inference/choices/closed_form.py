"""The closed-form updates as a method of `fit`: one pass through the answers, in a seeded order."""

from functools import cache
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from scipy import optimize, sparse
from threadpoolctl import threadpool_limits

from ...data import Answers, SwirlError
from ...data.arrays import Floats
from ...data.progress import Listener, stage
from ...models import Prior, ResponseModel
from ...models.choices.build import coordinates
from ...models.choices.design import QuestionDesign
from ...models.choices.weights import axis_sds, principal_axes
from ..built_model import BuiltModel
from ..method import Run, Stopwatch
from .gaussian import MOST_FEATURES, Gaussian

DEFAULTS = {"draws": 2000, "centred": True}
SCALES = ("sigma", "focus", "sigma_item", "label_scale")


def fit_closed_form(
    built: BuiltModel, seed: int, progress: Listener, *, draws: int, centred: bool
) -> Run:
    watch, rng = Stopwatch(), np.random.default_rng(seed)
    with stage("Compiling the updates", progress):
        form = LinearForm.of(built, "closed-form", rng)
        Gaussian([0], [1]).observe(np.eye(3, 1), [(0, 1.0)], [True])
    compile_seconds = watch.lap()

    priors = {name: prior for name, prior in form.priors.items() if name in SCALES}
    learned = [name for name, prior in priors.items() if isinstance(prior, Prior)]
    with stage("Updating, answer by answer", progress) as update, threadpool_limits(1):
        passes = 0

        def with_scales(logs: Floats) -> dict[str, Any]:
            return priors | dict(zip(learned, np.exp(logs), strict=True))

        def loss(logs: Floats) -> float:
            nonlocal passes
            passes += 1
            update(f"pass {passes}, to learn the scales")
            scales = with_scales(logs)
            log_prior = sum(float(_log_density(priors[name])(scales[name])) for name in learned)
            return float(-form.run(scales, centred)[1] - log_prior - logs.sum())

        logs, converged = np.zeros(len(learned)), True
        if learned:
            options: Any = {"initial_tr_radius": 0.5, "final_tr_radius": 0.02}
            found = optimize.minimize(loss, logs, method="COBYQA", options=options)
            logs, converged = found.x, bool(found.success)
        scales = with_scales(logs)
        belief = form.run(scales, centred)[0]
    vectors = belief.mean + rng.standard_normal((draws, len(belief.mean))) @ belief.root.T
    posterior = form.to_draws(vectors, scales).assign_attrs(converged=int(converged))
    return Run(posterior, compile_seconds, watch.lap())


@cache
def _log_density(prior: Prior) -> Any:
    value = pt.dscalar()
    return pm.compile([value], pm.logp(prior.distribution(), value), mode="FAST_COMPILE")


class LinearForm:
    """The model as u = xᵀθ, with a block of θ for each of its terms."""

    def __init__(
        self, priors: dict[str, Any], answers: Answers, rng: np.random.Generator, method: str
    ) -> None:
        self.priors, self.answers = priors, answers
        self.design = design = QuestionDesign.of(answers)
        self.order = rng.permutation(len(answers))
        for name in priors.keys() & {"intercept", "slope", "lean", "example_weight"}:
            if not (isinstance(priors[name], Prior) and priors[name].family == "Normal"):
                raise SwirlError(f"{method} needs a Normal prior for {name}.")
        count = len(answers.items)
        by_item: dict[str, Any] = {}
        if design.features is not None:
            self.variances, self.axes = principal_axes(design.features)
            by_item["sigma"] = design.features @ self.axes
            if design.towards_examples is not None:
                by_item["example_weight"] = design.features @ design.towards_examples[:, None]
        by_item |= {"sigma_item": sparse.eye_array(count), "intercept": np.ones((count, 1))}
        self.widths = {name: x.shape[1] for name, x in by_item.items() if name in priors}
        if (width := sum(self.widths.values())) > MOST_FEATURES:
            raise SwirlError(
                f"{method} takes up to {MOST_FEATURES:,} features, and with one for each item "
                f"or vector element this model has {width:,}. Use nuts, advi or map."
            )
        blocks = [sparse.csr_array(by_item[name]).toarray() for name in self.widths]
        self.by_item = np.hstack([np.empty((count, 0)), *blocks])
        if design.attributes is not None:
            self.widths["slope"] = design.attributes.shape[1]
        if "lean" in priors:
            self.widths["lean"] = 1
        self.starts = np.cumsum([0, *(len(answer.shown) for answer in answers)])
        self.codes = {item: code for code, item in enumerate(answers.items)}

    @classmethod
    def of(cls, built: BuiltModel, method: str, rng: np.random.Generator) -> "LinearForm":
        """With the answers that are not held out, in a seeded order."""
        specification, data = built.specification, built.data
        if not isinstance(specification, ResponseModel) or any(
            getattr(specification, term)
            for term in ("annotators", "worst_scale", "position_bias", "lapses")
        ):
            raise SwirlError(
                f"{method} fits only the response model, without --annotators, groups, "
                "--worst-scale, --position-bias or --lapses. Use --method nuts."
            )
        form = cls(specification.priors_for(data), data, rng, method)
        if built.fold is not None:
            form.order = form.order[~built.fold.held_out[form.order]]
        return form

    def prior(self, scales: dict[str, float]) -> tuple[Floats, Floats]:
        """The mean and SD of each element of θ."""
        moments = [
            (0, scales[name]) if name in scales else self.priors[name].parameters
            for name in self.widths
        ]
        mean, sd = np.repeat(np.array(moments, dtype=float), list(self.widths.values()), axis=0).T
        if "sigma" in scales:
            sd[: len(self.axes)] = axis_sds(self.variances, scales["sigma"], scales.get("focus", 0))
        return mean, sd

    def run(self, scales: dict[str, float], centred: bool) -> tuple[Gaussian, float]:
        """The belief after every answer, and the log probability with which it predicted them."""
        mean, sd = self.prior(scales)
        belief, evidence = Gaussian(mean, sd**2), 0.0
        for number in self.order:
            answer = self.answers.answers[number]
            rows = self.by_item[[self.codes[item] for item in answer.shown]]
            if self.design.attributes is not None:
                own = self.design.attributes[self.starts[number] : self.starts[number + 1]]
                rows = np.hstack([rows, own])
            leans, scale = "lean" in self.widths, scales.get("label_scale", 1.0)
            rows = np.pad(rows, ((0, 0), (0, int(leans))))
            update = belief.answer(answer, rows, scale, leans=leans, centred=centred)
            evidence += update.log_predictive
        return belief, evidence

    def to_draws(self, vectors: Floats, scales: dict[str, Any]) -> xr.Dataset:
        """Under the names that the PyMC model gives them. A scale is a point, or one a draw."""
        ends = np.cumsum(list(self.widths.values()))
        blocks = dict(zip(self.widths, np.split(vectors, ends[:-1], axis=1), strict=True))
        utility = vectors[:, : self.by_item.shape[1]] @ self.by_item.T
        if not self.design.is_anchored and "sigma" not in blocks:
            utility -= utility.mean(axis=1, keepdims=True)
        variables: dict[str, Any] = {"utility": (("draw", "item"), utility)}
        variables |= {name: ("draw", np.full(len(vectors), x)) for name, x in scales.items()}
        if "sigma" in blocks:
            weight = blocks["sigma"] @ self.axes.T
            if self.design.towards_examples is not None:
                weight += blocks["example_weight"] * self.design.towards_examples
            variables["weight"] = ("draw", "feature"), weight
        if "slope" in blocks:
            variables["slope"] = ("draw", "attribute"), blocks["slope"]
        single = [name for name in ("intercept", "lean", "example_weight") if name in blocks]
        variables |= {name: ("draw", blocks[name][:, 0]) for name in single}
        draws = xr.Dataset(variables, {"draw": np.arange(len(vectors))}).expand_dims(chain=[0])
        coords = coordinates(self.answers)
        return draws.assign_coords({dim: coords[dim] for dim in coords if dim in draws.dims})
