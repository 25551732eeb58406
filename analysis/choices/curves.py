"""Learning curves: a learner questions a simulated annotator, and is tested on other words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ...data import Ratings, SwirlError, Vectors, read_vectors
from ...data.arrays import Floats
from ...data.choices.poles import Poles
from ...data.files import records
from ...data.text import normalise_word
from ...data.vectors import VectorSource
from ...inference.choices.learner import Learner, Settings
from ...inference.runner import run_jobs
from ...models.choices.annotator import (
    KINDS,
    SimulatedAnnotator,
    possible_answers,
    seconds_to_answer,
)
from ..intervals import TAILS, as_columns
from .stopping import stopping_times
from .valence import ValenceRegression, valence_regression

HELD_OUT = 0.2
BOOTSTRAPS = 2000
LEAST_WORDS = 30
MOST_QUESTIONS = 5_000_000
MOST_TIMES = 2000
EPSILONS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.5, 0.3, 0.1, 0.03, 0.01)


@dataclass(frozen=True)
class Curve:
    """One way of asking. Each array is runs × questions, and `scales` holds each run's last.

    `kinds` are places in `KINDS`.
    """

    settings: Settings
    accuracy: Floats
    uncertainty: Floats
    bits: Floats
    kinds: Floats
    sizes: Floats
    seconds: Floats
    scales: pd.DataFrame

    @property
    def name(self) -> str:
        one = self.settings
        size = {"label": "", "auto": f" of up to {one.size}"}.get(one.question, f" of {one.size}")
        examples = " with examples" if one.examples.words else ""
        return f"{one.pick} {one.question}{size}{examples}{' (bound)' * (one.update == 'bound')}"

    @property
    def seconds_per_question(self) -> float:
        return round(float(self.seconds.mean()), 2)

    @property
    def forms(self) -> pd.Series:
        """The share of the questions that had each kind and size."""
        asked = {"kind": np.take(KINDS, self.kinds.astype(int).ravel()), "size": self.sizes.ravel()}
        return pd.DataFrame(asked).astype({"size": int}).value_counts(normalize=True)

    @cached_property
    def by_time(self) -> tuple[Floats, Floats]:
        """Times that every run reached, and each run's accuracy after its last answer by then."""
        elapsed = self.seconds.cumsum(axis=1).round(2)
        first, last = elapsed[:, 0].max(), max(elapsed[:, -1].min(), elapsed[:, 0].max())
        times = np.unique(elapsed.clip(first, last))
        if len(times) > max(MOST_TIMES, elapsed.shape[1]):
            times = np.linspace(first, last, MOST_TIMES).round(2)
        latest = np.array([np.searchsorted(own, times, "right") - 1 for own in elapsed])
        return times, np.take_along_axis(self.accuracy, latest, axis=1)

    def questions_to(self, target: float) -> tuple[float, Floats]:
        """When the mean curve, and each resampled one, first reaches `target`; else infinity."""
        return _first(np.arange(1, self.accuracy.shape[1] + 1), self.accuracy, target)

    def seconds_to(self, target: float) -> tuple[float, Floats]:
        """The same, with the runs aligned by the person's time."""
        return _first(*self.by_time, target)

    def about(self) -> dict[str, Any]:
        settings = self.settings
        way = {"question": settings.question, "pick": settings.pick, "set_size": settings.size}
        examples = ", ".join(settings.examples.words)
        return way | {"update": settings.update, "examples": examples, "way": self.name}


def resampled(accuracy: Floats) -> Floats:
    """Mean curves of runs drawn with replacement. Every curve draws the same runs."""
    runs = len(accuracy)
    counts = np.random.default_rng(0).multinomial(runs, np.full(runs, 1 / runs), BOOTSTRAPS)
    return np.asarray(counts / runs @ accuracy)


def _first(costs: np.ndarray, accuracy: Floats, target: float) -> tuple[float, Floats]:
    reached = np.vstack([accuracy.mean(axis=0), resampled(accuracy)]) >= target
    found = np.where(reached.any(axis=1), costs[reached.argmax(axis=1)], np.inf)
    return float(found[0]), found[1:]


@dataclass(frozen=True)
class Simulation:
    """Simulated answers from real ratings. `regression` uses the first run's held-out words."""

    ratings: Ratings
    vectors: Vectors
    curves: tuple[Curve, ...]
    regression: ValenceRegression
    target: float
    seed: int
    command: str | None = None

    @property
    def runs(self) -> int:
        return len(self.curves[0].accuracy)

    @property
    def updates(self) -> set[str]:
        return {str(curve.settings.update) for curve in self.curves}

    @property
    def poles(self) -> Poles:
        return Poles(*self.curves[0].settings.poles)

    @property
    def majority(self) -> float:
        """The accuracy of always giving the commoner label."""
        positive = np.mean(self.ratings.means[self.ratings.means != 0] > 0)
        return float(max(positive, 1 - positive))

    def interval(self, resampled: Floats) -> Floats:
        """The 95% bootstrap interval along the first axis. One run has none."""
        found = np.quantile(resampled, TAILS, axis=0, method="nearest")
        return np.asarray(found if self.runs > 1 else np.full_like(found, np.nan))

    def summary(self) -> pd.DataFrame:
        """For each way: questions and seconds to reach the target; infinite if it never did."""
        rows = []
        for curve in self.curves:
            costs: dict[str, float] = {}
            for unit, reach in ("questions", curve.questions_to), ("seconds", curve.seconds_to):
                first, again = reach(self.target)
                costs |= as_columns(unit, [first, *self.interval(again)])
            rows.append(
                curve.about()
                | {"seconds_per_question": curve.seconds_per_question}
                | {"budget": curve.accuracy.shape[1]}
                | costs
                | {"final_accuracy": curve.accuracy[:, -1].mean()}
                | curve.scales.median().to_dict()
            )
        return pd.DataFrame(rows)

    def points(self) -> pd.DataFrame:
        """Mean accuracy after each question, with its bootstrap band and the middle 80% of runs."""
        parts = []
        for curve in self.curves:
            asked = np.arange(1, curve.accuracy.shape[1] + 1)
            lower, upper = self.interval(resampled(curve.accuracy))
            low, high = np.quantile(curve.accuracy, [0.1, 0.9], axis=0)
            columns = {"questions": asked, "seconds": curve.seconds.mean(axis=0).cumsum().round(2)}
            columns |= {"accuracy": curve.accuracy.mean(axis=0), "lower": lower, "upper": upper}
            parts.append(pd.DataFrame(curve.about() | columns | {"runs_10": low, "runs_90": high}))
        return pd.concat(parts, ignore_index=True)

    def stopping(self) -> pd.DataFrame:
        """Stopping times and their bounds, at the three smallest ε that every run reached."""
        parts = []
        for curve in self.curves:
            answers = max(possible_answers(*form) for form in curve.forms.index)
            d = self.vectors.matrix.shape[1] + 1 + curve.settings.leans
            table = stopping_times(curve.uncertainty, curve.bits, d, answers, EPSILONS)
            table = table.dropna().tail(3)
            parts.append(table.assign(**curve.about())[[*curve.about(), *table.columns]])
        return pd.concat(parts, ignore_index=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"summary": self.summary(), "curves": self.points(), "stopping": self.stopping()}
        return {name: table.assign(simulated="yes") for name, table in tables.items()}

    def to_json(self) -> dict[str, Any]:
        """`accuracy` and `seconds_per_question` are those of the first of `curves`."""
        curves = [
            row
            | {"accuracy": curve.accuracy.mean(axis=0).tolist()}
            | {"asked": records(curve.forms.reset_index(name="share"))}
            for row, curve in zip(records(self.summary()), self.curves, strict=True)
        ]
        fitted = {name: getattr(self.regression, name) for name in ("slope", "intercept", "r")}
        return {
            "simulated": True,
            "lexicon": self.ratings.source,
            "words": len(self.ratings),
            "vectors": self.vectors.source,
            "poles": self.poles._asdict(),
            "notes": self.ratings.notes,
            "runs": self.runs,
            "seed": self.seed,
            "target": self.target,
            "accuracy": curves[0]["accuracy"],
            "seconds_per_question": curves[0]["seconds_per_question"],
            "curves": curves,
            "majority": self.majority,
            "full_supervision": self.regression.accuracy,
            "valence_regression": fitted,
            "stopping": records(self.stopping()),
        }


def learning_curves(
    ratings: Ratings,
    vectors: VectorSource,
    ways: Sequence[dict[str, Any]] = ({},),
    *,
    budget: int = 200,
    runs: int = 20,
    target: float = 0.8,
    seed: int = 1,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Simulation:
    """Run each of `ways` of asking (`Learner` settings, and perhaps a `budget` of its own).

    Each run holds out a fifth of the words, which are never shown and tune nothing. The ways share
    those splits, and no way's example words are tested. Accuracy is against the sign of a word's
    mean rating.
    """
    budgets = [way.get("budget", budget) for way in ways]
    settings = [Settings(**{k: v for k, v in way.items() if k != "budget"}) for way in ways]
    if min(*budgets, runs) < 1 or sum(budgets) * runs > MOST_QUESTIONS:
        raise SwirlError(
            f"--budget and --runs must be 1 or more, with up to {MOST_QUESTIONS:,} questions in "
            "all."
        )
    if not 0 < target < 1 or seed < 0:
        raise SwirlError("--target is an accuracy between 0 and 1, and --seed is 0 or more.")
    examples = [word for one in settings for word in one.examples.words]
    vectors = read_vectors(vectors, [*examples, *ratings.words])
    vectors.of(examples)
    ratings = ratings.take(np.array([word in vectors for word in ratings.words]), "with no vector")
    if len(ratings) < LEAST_WORDS or min((ratings.means > 0).sum(), (ratings.means < 0).sum()) < 5:
        raise SwirlError(
            f"{ratings.source} has {len(ratings)} usable words. A simulation needs {LEAST_WORDS}, "
            "with five or more on each side of --neutral."
        )
    jobs = [
        (one, n, seed, run) for one, n in zip(settings, budgets, strict=True) for run in range(runs)
    ]
    done = run_jobs(
        partial(_run, ratings, vectors, examples),
        jobs,
        "Simulating runs",
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    curves = []
    for k, one in enumerate(settings):
        traces, scales = zip(*done[k * runs : (k + 1) * runs], strict=True)
        accuracy, uncertainty, bits, kinds, sizes, seconds = np.transpose(traces, (2, 0, 1))
        asked = kinds, sizes, seconds
        curves.append(Curve(one, accuracy, uncertainty, bits, *asked, pd.DataFrame(scales)))
    regression = valence_regression(ratings, vectors, _held_out(ratings, examples, seed, 0))
    return Simulation(ratings, vectors, tuple(curves), regression, target, seed)


def _held_out(ratings: Ratings, examples: list[str], seed: int, run: int) -> np.ndarray:
    """A fifth of the positive words and of the negative ones. Neutral words have no label."""
    rng = np.random.default_rng([seed, run, 0])
    sides = (np.flatnonzero(side) for side in (ratings.means > 0, ratings.means < 0))
    rows = np.concatenate([rng.permutation(side)[: round(HELD_OUT * len(side))] for side in sides])
    return rows[[normalise_word(ratings.words[row]) not in examples for row in rows]]


def _run(
    ratings: Ratings, vectors: Vectors, examples: list[str], job: tuple[Settings, int, int, int]
) -> tuple[Floats, dict[str, float]]:
    settings, budget, seed, run = job
    tested, words = _held_out(ratings, examples, seed, run), np.array(ratings.words, dtype=object)
    rng = np.random.default_rng([seed, run, 1])
    settings = replace(settings, seed=int(rng.integers(2**31)))
    learner = Learner(np.delete(words, tested), vectors, **vars(settings))
    annotator = SimulatedAnnotator(ratings, rng)
    features, truth = learner.features(list(words[tested])), ratings.means[tested] > 0
    trace = np.empty((budget, 6))
    for turn in range(budget):
        question, bits = learner.ask(), learner.expected_bits
        learner.tell(annotator(question))
        accuracy = np.mean((features @ learner.belief.mean > 0) == truth)
        kind, size = question.kind, len(question.items)
        asked = KINDS.index(kind), size, seconds_to_answer(kind, size)
        trace[turn] = accuracy, learner.uncertainty, bits, *asked
    return trace, learner.scales
