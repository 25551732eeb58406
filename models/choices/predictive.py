"""What draws of the parameters say about answers: their probability, and new ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy.special import expit, log_expit

from ...data import Answers
from ...data.arrays import Floats, Integers
from .design import Design
from .kernel import draw_picks, log_likelihood_and_gradient

SAMPLE = ("chain", "draw")


@dataclass(frozen=True)
class Responder:
    """One draw of the parameters. `utility` is by alternative, and `who` by answer."""

    design: Design
    who: Integers
    utility: Floats
    sensitivity: Floats
    threshold: Floats
    label_scale: float
    lean: float

    def _questions(self) -> tuple[np.ndarray, ...]:
        design, parameters = self.design, (self.utility, self.sensitivity, self.threshold)
        return design.shown, design.signs, self.who[design.question], *parameters

    def label_logits(self) -> Floats:
        own = self.who[self.design.label_answer]
        margin = self.utility[self.design.label_alternative] - self.threshold[own]
        return (
            self.label_scale * self.sensitivity[own] * margin + self.lean * self.design.label_lean
        )

    def log_probability(self) -> Floats:
        """Of each answer: its picks and its labels together."""
        design = self.design
        of_labels = log_expit((2 * design.label_value - 1) * self.label_logits())
        total = np.bincount(design.label_answer, of_labels, len(self.who)).astype(float)
        total[design.question] += log_likelihood_and_gradient(
            design.picks, *self._questions(), np.ones(len(design.picks))
        )[0]
        return total

    def draw(self, rng: np.random.Generator) -> tuple[Integers, Integers]:
        """New picks for the same questions, and new labels for the items that were labelled."""
        chance = expit(self.label_logits())
        return draw_picks(rng, *self._questions()), (rng.random(len(chance)) < chance).astype(int)


def responders(answers: Answers, draws: xr.Dataset) -> Iterator[Responder]:
    design = Design.of(answers)
    arrays = {str(name): values.to_numpy() for name, values in draws.data_vars.items()}
    who = design.annotator_of * ("sensitivity" in arrays)
    for index in np.ndindex(*arrays["utility"].shape[:2]):
        own = {name: np.array(values[index], dtype=float) for name, values in arrays.items()}
        utility = own["utility"][design.item_of]
        if design.attributes is not None:
            utility += design.attributes @ own["slope"]
        sensitivity = own.get("sensitivity", np.ones(1))
        threshold = own.get("threshold", np.zeros(len(sensitivity)))
        scale, lean = float(own.get("label_scale", 1.0)), float(own.get("lean", 0.0))
        yield Responder(design, who, utility, sensitivity, threshold, scale, lean)


def observed(answers: Answers) -> xr.Dataset:
    design = Design.of(answers)
    return _as_dataset(design, design.picks, design.label_value, ())


def log_likelihood(answers: Answers, draws: xr.Dataset) -> xr.Dataset:
    values = np.array([one.log_probability() for one in responders(answers, draws)])
    shape = *(draws.sizes[dim] for dim in SAMPLE), len(answers)
    coords = {dim: draws[dim] for dim in SAMPLE} | {"answer": np.arange(len(answers))}
    return xr.Dataset({"answers": ((*SAMPLE, "answer"), values.reshape(shape))}, coords)


def simulate(
    answers: Answers, draws: xr.Dataset, rng: np.random.Generator, every_pick: bool
) -> xr.Dataset:
    """For each draw, the study again. Without `every_pick`, only each question's first."""
    design, shape = Design.of(answers), tuple(draws.sizes[dim] for dim in SAMPLE)
    steps = design.signs.shape[1] if every_pick else 1
    picks = np.empty((*shape, len(design.question), steps), dtype=np.int16)
    labels = np.empty((*shape, len(design.label_value)), dtype=np.int8)
    for index, one in zip(np.ndindex(*shape), responders(answers, draws), strict=True):
        drawn, labels[index] = one.draw(rng)
        picks[index] = drawn[:, :steps]
    return _as_dataset(design, picks, labels, SAMPLE).assign_coords({d: draws[d] for d in SAMPLE})


def _as_dataset(
    design: Design, picks: np.ndarray, labels: np.ndarray, sample: tuple[str, ...]
) -> xr.Dataset:
    result = xr.Dataset()
    if len(design.question):
        result["picks"] = (*sample, "question", "step"), picks
        result.coords.update({"question": design.question, "step": np.arange(picks.shape[-1]) + 1})
    if len(design.label_value):
        result["labels"] = (*sample, "labelling"), labels
        result.coords["labelling"] = np.arange(len(design.label_value))
    return result
