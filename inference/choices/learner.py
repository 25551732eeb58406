"""`Learner`: ask a question, take the answer, and stop when little is left to learn."""

import copy
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr
from scipy import linalg, special, stats

from ...data import Answer, Answers, SwirlError, Vectors, read_vectors
from ...data.arrays import Floats
from ...data.files import FilePath, write_netcdf
from ...data.log import ReadingLog
from ...data.netcdf import open_stored
from ...data.text import normalise_word
from ...data.vectors import VectorSource
from ...models.choices.annotator import KINDS, Kind, Question
from ...models.choices.weights import axis_sds, principal_axes
from .gaussian import MOST_FEATURES, RULES, Gaussian, Rule, on_one_thread
from .information import grow_set, rough_information

FORMAT_VERSION = 2
# What turns the settings of each earlier format into those of the next.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda settings: settings | {"update": "bound"}
}
# A belief is kept for each combination, and the one that has predicted the answers best is used.
GRID = {"sigma": (0.5, 1.0, 2.0, 4.0), "focus": (0.0, 1.0, 2.0), "label_scale": (0.5, 1.0, 2.0)}
LEAN_SD = 1.5
SHORTLIST = 100
LARGEST_SET = 20


@dataclass(frozen=True, kw_only=True)
class Settings:
    question: Kind = "select"
    pick: Literal["active", "random"] = "active"
    set_size: int = 4
    stop_below: float = 0.0
    sigma: float | None = None
    focus: float | None = None
    label_scale: float | None = None
    lean: bool = True
    centred: bool = True
    shortlist: int = SHORTLIST
    seed: int = 1
    update: Rule = "bound"

    def __post_init__(self) -> None:
        if self.question not in KINDS:
            raise SwirlError(f"question must be one of: {', '.join(KINDS)}.")
        if self.pick not in ("active", "random"):
            raise SwirlError("pick must be active or random.")
        if self.question != "label" and not 2 <= self.set_size <= min(LARGEST_SET, self.shortlist):
            raise SwirlError(f"A set holds from 2 to {LARGEST_SET} items.")
        if not 0 <= self.stop_below < 1:
            raise SwirlError("stop_below is a share of the first uncertainty, from 0 to 1.")
        if not all(scale is None or 0 < scale < np.inf for scale in (self.sigma, self.label_scale)):
            raise SwirlError("sigma and label_scale must be above 0.")
        if self.focus is not None and not 0 <= self.focus <= 4:
            raise SwirlError("focus must lie from 0 to 4.")
        if self.seed < 0:
            raise SwirlError("The seed must be 0 or more.")
        if self.update not in RULES:
            raise SwirlError(f"update must be one of: {', '.join(RULES)}.")
        if not self.centred and self.update != "bound":
            raise SwirlError(
                "Matching moments uses no bound. Leave out --published-bound, or use --update "
                "bound."
            )

    @property
    def leans(self) -> bool:
        return self.lean and self.question == "select"

    @property
    def size(self) -> int:
        return 1 if self.question == "label" else self.set_size


@dataclass
class _Candidate:
    scales: dict[str, float]
    belief: Gaussian
    log_weight: float


class Learner:
    """Learns the valence of `items` from one answer at a time, with a Gaussian belief.

    `vectors` is anything that `read_vectors` takes; with none, each item stands alone. Settings:

    question     label, select (a pick and its label) or rank (with a neutral point)
    pick         active, by information gain among a `shortlist` of 100 promising items, or random
    set_size     items in a selection or ranking
    stop_below   `done` is true once `uncertainty` is below this
    sigma, focus, label_scale   as in `ResponseModel`; learned from the answers unless given
    lean         False takes a pick and its label as independent, as the slides do
    update       bound, for the closed-form updates, or moments, whose intervals are truer
    centred      False gives the published selection bound
    seed
    """

    def __init__(
        self, items: Iterable[str], vectors: VectorSource | None = None, **settings: Any
    ) -> None:
        self.settings = chosen = Settings(**settings)
        self._spelling = {normalise_word(item): item for item in items}
        self.items = tuple(self._spelling.values())
        self._row = {item: row for row, item in enumerate(self.items)}
        if len(self.items) < max(2, chosen.size):
            raise SwirlError(f"The learner needs {max(2, chosen.size)} different items or more.")
        keep = vectors is None or isinstance(vectors, Vectors)
        self.vectors: Vectors | None = vectors if keep else read_vectors(vectors, self.items)  # type: ignore[assignment,arg-type]
        width = self.vectors.matrix.shape[1] if self.vectors else len(self.items)
        if width > MOST_FEATURES:
            raise SwirlError(
                f"The learner takes up to {MOST_FEATURES:,} features, and these items have "
                f"{width:,}. "
                + ("Give shorter vectors." if self.vectors else "Give vectors, or fewer items.")
            )
        self._leans = chosen.leans
        self._standard = self.vectors.standard(self.items) if self.vectors else None
        self._features = self.features(self.items)
        # Choosing a question reads every item's features, and half the bytes take half the time.
        self._single = self._features.astype(np.float32)
        self._candidates = list(self._start())
        self._answers: list[Answer] = []
        self._asked: tuple[Question, float] | None = None
        self._variances: tuple[_Candidate, Floats] | None = None

    def _start(self) -> Iterator[_Candidate]:
        """A prior belief for each combination of the scales that are to be learned."""
        grid: dict[str, Sequence[float]] = dict(GRID)
        others = [1.0, LEAN_SD**2] if self._leans else [1.0]
        width = self._features.shape[1] - len(others)
        variances, axes = np.ones(width), np.eye(width)
        if self.vectors is None or self.vectors.columns:
            grid["focus"] = [0.0]
        else:
            variances, axes = principal_axes(self._features[:, :width])
        if self.settings.question != "select":
            grid["label_scale"] = [1.0]
        given = {name: getattr(self.settings, name) for name in GRID}
        grid |= {name: [value] for name, value in given.items() if value is not None}
        for sigma, focus, scale in product(*grid.values()):
            root = axes * axis_sds(variances, sigma, focus)
            covariance = linalg.block_diag(root @ root.T, np.diag(others))
            belief = Gaussian(np.zeros(len(covariance)), covariance)
            # The response model's default priors, fixed here because saved learners are replayed.
            log_prior = stats.norm.logpdf(
                [np.log(sigma), focus, np.log(scale)], [0.3, 0, 0], [1, 1, 0.7]
            )
            scales = {"sigma": sigma, "focus": focus, "label_scale": scale}
            yield _Candidate(scales, belief, float(np.sum(log_prior)))

    @property
    def _leader(self) -> _Candidate:
        return max(self._candidates, key=lambda candidate: candidate.log_weight)

    @property
    def belief(self) -> Gaussian:
        """The Gaussian belief about the weights of `features`."""
        return self._leader.belief

    @property
    def scales(self) -> dict[str, float]:
        return dict(self._leader.scales)

    @property
    def uncertainty(self) -> float:
        """det(Σ)^(1/d), as a share of the prior's."""
        return self.belief.uncertainty

    @property
    def done(self) -> bool:
        return self.uncertainty < self.settings.stop_below

    @property
    def answers(self) -> Answers:
        """The answers so far, ready for `fit`."""
        log = ReadingLog("a learner’s answers", "a list of answers")
        return Answers(tuple(self._answers), self.vectors, log=log)

    @property
    def nbytes(self) -> int:
        """The memory that a `copy` takes."""
        return sum(candidate.belief.root.nbytes for candidate in self._candidates)

    def copy(self, *, seed: int | None = None) -> "Learner":
        """A learner that goes on alone from here. Quick to make, as it shares the features."""
        twin = copy.copy(self)
        twin.settings = self.settings if seed is None else replace(self.settings, seed=seed)
        twin._candidates, twin._variances = copy.deepcopy((self._candidates, self._variances))
        twin._answers, twin._asked = list(self._answers), None
        return twin

    def features(self, words: Sequence[str], vectors: VectorSource | None = None) -> Floats:
        """Each word's scaled vector and a constant, then a zero for the lean if there is one."""
        if self.vectors is None or self._standard is None:
            rows = np.eye(len(self.items))[[self._row[self._known(word)] for word in words]]
        else:
            rows = (self.vectors.extended(words, vectors) - self._standard[0]) / self._standard[1]
        constants = [1.0, 0.0] if self._leans else [1.0]
        return np.column_stack([rows, np.tile(constants, (len(rows), 1))])

    def ask(self) -> Question:
        """The next question. It stays the same until it is answered."""
        return self._next()[0]

    @property
    def expected_bits(self) -> float:
        """The information that the next question's answer should carry."""
        return self._next()[1]

    @on_one_thread
    def tell(
        self,
        answer: Answer | None = None,
        *,
        chosen: str | None = None,
        positive: bool | None = None,
        ranking: Sequence[str] | None = None,
        positives: int | None = None,
    ) -> None:
        """Give any `Answer` about the items, or answer the current question by keywords.

        A label takes `positive`. A selection takes `chosen` and, if known, `positive`. A ranking
        takes `ranking`, most positive first, and how many of its words are `positives`.
        """
        if answer is None:
            answer = self.ask().answered(chosen, positive, ranking, positives)
        parts: dict[str, Any] = {
            name: tuple(map(self._known, getattr(answer, name)))
            for name in ("shown", "best", "worst", "positive", "negative")
        }
        answer = replace(answer, **parts, row=len(self._answers) + 1)
        if faults := answer.faults():
            raise SwirlError(f"This answer has {' and '.join(faults)}.")
        rows = self._features[[self._row[item] for item in answer.shown]]
        form: dict[str, Any] = {"centred": self.settings.centred, "update": self.settings.update}
        form["leans"] = self._leans
        if self.settings.pick == "active":
            # As `ask` does, so that replayed answers round and break ties as live ones did.
            self._variance()
        for candidate in self._candidates:
            update = candidate.belief.answer(answer, rows, candidate.scales["label_scale"], **form)
            candidate.log_weight += update.log_predictive
            if self._variances and self._variances[0] is candidate:
                moved = self._single @ update.directions.astype(np.float32)
                self._variances[1][:] -= ((moved @ update.shrinkage) * moved).sum(axis=1)
        self._answers.append(answer)
        self._asked = None

    def valence(
        self, words: Sequence[str] | None = None, vectors: VectorSource | None = None
    ) -> pd.DataFrame:
        """Each word's utility, its 95% interval, and the probability that it is above zero."""
        rows = self._features if words is None else self.features(words, vectors)
        mean, sd = rows @ self.belief.mean, np.linalg.norm(rows @ self.belief.root, axis=1)
        half = special.ndtri(0.975) * sd
        columns = {"item": self.items if words is None else list(words), "mean": mean}
        columns |= {"lower": mean - half, "upper": mean + half}
        return pd.DataFrame(columns | {"p_positive": special.ndtr(mean / sd)})

    def save(self, path: FilePath) -> None:
        """Write one netCDF file, from which `Learner.load` goes on where this left off."""
        about = {"items": self.items, "settings": asdict(self.settings)}
        attrs = {
            "swirlmc_learner_format": FORMAT_VERSION,
            "swirlmc_learner": json.dumps(about),
            "swirlmc_data": json.dumps(self.answers.to_dict()),
        }
        write_netcdf(xr.Dataset(attrs=attrs), path)

    @classmethod
    def load(cls, path: FilePath) -> "Learner":
        attrs = open_stored(path, "learner", "swirlmc_learner_format", FORMAT_VERSION).attrs
        if not {"swirlmc_learner", "swirlmc_data"} <= attrs.keys():
            raise SwirlError(f"{path} has lost its settings or its answers. Copy it again.")
        about = json.loads(attrs["swirlmc_learner"])
        for version in range(attrs["swirlmc_learner_format"], FORMAT_VERSION):
            about["settings"] = MIGRATIONS[version](about["settings"])
        answers = Answers.from_dict(json.loads(attrs["swirlmc_data"]))
        learner = cls(about["items"], answers.vectors, **about["settings"])
        for answer in answers:
            learner.tell(answer)
        return learner

    def _known(self, word: str) -> str:
        if normalise_word(word) not in self._spelling:
            raise SwirlError(f"'{word}' is not among the learner's items.")
        return self._spelling[normalise_word(word)]

    @on_one_thread
    def _next(self) -> tuple[Question, float]:
        if self._asked is None:
            settings, leader, turn = self.settings, self._leader, len(self._answers)
            rng = np.random.default_rng([settings.seed, turn])
            if settings.pick == "random":
                pool = rng.choice(len(self.items), settings.size, replace=False)
            else:
                means = (self._single @ leader.belief.mean.astype(np.float32)).astype(float)
                order = rng.permutation(len(means))  # so that ties do not go by the file's order
                ranked = np.argsort(
                    -rough_information(means, self._variance())[order], kind="stable"
                )
                pool = order[ranked[: settings.shortlist]]
            loadings = self._features[pool] @ leader.belief.root
            upward = settings.question != "select" or turn % 2 == 0
            chosen, bits = grow_set(
                self._features[pool] @ leader.belief.mean,
                loadings @ loadings.T,
                settings.question,
                settings.size,
                sign=1 if upward else -1,
                label_scale=leader.scales["label_scale"],
                lean=leader.belief.mean[-1] if self._leans else 0.0,
                in_order=settings.pick == "random",
            )
            shown = tuple(self.items[row] for row in rng.permutation(pool[chosen]))
            self._asked = Question(settings.question, shown, upward), bits
        return self._asked

    def _variance(self) -> Floats:
        """The variance of each item's utility. `tell` updates it until another candidate leads."""
        leader = self._leader
        if self._variances is None or self._variances[0] is not leader:
            loadings = self._single @ leader.belief.root.astype(np.float32)
            self._variances = leader, np.einsum("ij,ij->i", loadings, loadings).astype(float)
        return np.maximum(self._variances[1], 0)


def learned_state(learner: Learner) -> Floats:
    """All that a learner has computed from its answers, as one vector for `resumed`.

    It is for caches: the layout may change with any release. `Learner.save` is for keeping.
    """
    candidates = learner._candidates
    owner, variances = learner._variances or (None, np.zeros(len(learner.items)))
    place = next((k for k, candidate in enumerate(candidates) if candidate is owner), -1)
    parts: list[Any] = [[place], variances]
    for candidate in candidates:
        belief = candidate.belief
        parts += [[candidate.log_weight, belief.log_volume_lost], belief.mean]
        parts.append(belief.root.ravel("F"))
    return np.concatenate(parts)


def resumed(fresh: Learner, answers: Sequence[Answer], state: Floats, seed: int) -> Learner:
    """The learner that `fresh` became by these answers, without the time that replaying takes."""
    learner, start = fresh.copy(seed=seed), 1 + len(fresh.items)
    rows = state[start:].reshape(len(learner._candidates), -1)
    for candidate, row in zip(learner._candidates, rows, strict=True):
        belief, width = candidate.belief, len(candidate.belief.mean)
        candidate.log_weight, belief.log_volume_lost = map(float, row[:2])
        belief.mean[:] = row[2 : 2 + width]
        belief.root[:] = row[2 + width :].reshape(belief.root.shape, order="F")
    if (place := int(state[0])) >= 0:
        learner._variances = learner._candidates[place], state[1:start].copy()
    learner._answers = [replace(answer, row=row) for row, answer in enumerate(answers, 1)]
    return learner
