"""`Learner`: ask a question, take the answer, and stop when little is left to learn."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from ...data import Answer, Answers, SwirlError, Vectors, read_vectors
from ...data.arrays import Floats, Integers
from ...data.choices.poles import Examples, Names, Poles
from ...data.files import FilePath
from ...data.log import ReadingLog
from ...data.text import normalise_word
from ...data.vectors import VectorSource
from ...models.choices.annotator import KINDS, Kind, Question
from ...models.choices.weights import EXAMPLE_WEIGHT, axis_sds, example_direction, principal_axes
from .gaussian import MOST_FEATURES, RULES, Gaussian, Rule, on_one_thread
from .information import grow_set, rough_information
from .learner_file import read_learner, write_learner
from .pace import Pace

# A belief is kept for each combination, and the one that has predicted the answers best is used.
GRID = {"sigma": (0.5, 1.0, 2.0, 4.0), "focus": (0.0, 1.0, 2.0), "label_scale": (0.5, 1.0, 2.0)}
LEAN_SD = 1.5
SHORTLIST = 100
LARGEST_SET = 20
# The usual set, and the largest from which `auto` chooses.
SET_SIZE, AUTO_SET_SIZE = 4, 8


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`set_size` and `update` have defaults that depend on the others."""

    question: Kind | Literal["auto"] = "select"
    pick: Literal["active", "random"] = "active"
    set_size: int | None = None
    stop_below: float = 0.0
    sigma: float | None = None
    focus: float | None = None
    label_scale: float | None = None
    lean: bool = True
    centred: bool = True
    shortlist: int = SHORTLIST
    seed: int = 1
    update: Rule | None = None
    poles: Names = Poles()  # noqa: RUF009
    positive_words: Names = ()
    negative_words: Names = ()
    # Focus has no values below 0, so that point of the grid stands for half a step.
    edge_weight: float = 0.5

    def __post_init__(self) -> None:
        usual_size = AUTO_SET_SIZE if self.question == "auto" else SET_SIZE
        settled = {
            "set_size": usual_size if self.set_size is None else self.set_size,
            "update": self.update or ("moments" if self.centred else "bound"),
            "poles": Poles.of(self.poles),
            "positive_words": self.examples.positive,
            "negative_words": self.examples.negative,
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        if self.question not in (*KINDS, "auto"):
            raise SwirlError(f"question must be one of: {', '.join(KINDS)}, auto.")
        if self.pick not in ("active", "random"):
            raise SwirlError("pick must be active or random.")
        if self.question != "label" and not 2 <= self.size <= min(LARGEST_SET, self.shortlist):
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
    def kinds(self) -> tuple[Kind, ...]:
        return KINDS if self.question == "auto" else (self.question,)

    @property
    def leans(self) -> bool:
        return self.lean and "select" in self.kinds

    @property
    def size(self) -> int:
        """The items in a question, or with `auto` the most."""
        return 1 if self.question == "label" else int(self.set_size or 0)

    @property
    def examples(self) -> Examples:
        return Examples.of(self.positive_words, self.negative_words)


@dataclass
class _Candidate:
    scales: dict[str, float]
    belief: Gaussian
    log_weight: float


class Learner:
    """Learns the valence of `items` from one answer at a time, with a Gaussian belief.

    `vectors` is anything that `read_vectors` takes; with none, each item stands alone. Settings:

    question     label, select (a pick and its label), rank (with a neutral point), or auto, for the
                 kind and size of question that should tell most for each second that it takes
    pick         active, by information gain among a `shortlist` of 100 promising items, or random
    set_size     items in a selection or ranking (4); with auto, the most (8)
    poles        the names of the dimension's ends, for the prompts, as ("concrete", "abstract")
    positive_words, negative_words   a few examples of each end, whose weight is learned
    stop_below   `done` is true once `uncertainty` is below this
    sigma, focus, label_scale   as in `ResponseModel`; learned from the answers unless given
    lean         False takes a pick and its label as independent, as the slides do
    update       moments, or bound for the published updates, whose intervals are too narrow
    centred      False gives the published selection bound
    seed
    """

    @on_one_thread
    def __init__(
        self, items: Iterable[str], vectors: VectorSource | None = None, **settings: Any
    ) -> None:
        self.settings = chosen = Settings(**settings)
        self._spelling = {normalise_word(item): item for item in items}
        self.items = tuple(self._spelling.values())
        self._row = {item: row for row, item in enumerate(self.items)}
        least = 2 if chosen.question == "auto" else max(2, chosen.size)
        if len(self.items) < least:
            raise SwirlError(f"The learner needs {least} different items or more.")
        if chosen.examples.words and vectors is None:
            raise SwirlError("Example words need --vectors, which say what is like them.")
        if not (vectors is None or isinstance(vectors, Vectors)):
            vectors = read_vectors(vectors, chosen.examples.words + self.items)
        self.vectors: Vectors | None = vectors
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
        self._timed: list[tuple[Kind, int, float]] = []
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
        if "select" not in self.settings.kinds:
            grid["label_scale"] = [1.0]
        # The examples give a feature that is linear in the others, so its weight joins their prior.
        along, (weight, weight_sd) = np.zeros(width + len(others)), EXAMPLE_WEIGHT
        if self.vectors and self.settings.examples.words:
            along[:width] = example_direction(self.settings.examples, self.vectors, self.items)
        given = {name: getattr(self.settings, name) for name in GRID}
        grid |= {name: [value] for name, value in given.items() if value is not None}
        for sigma, focus, scale in product(*grid.values()):
            root = axes * axis_sds(variances, sigma, focus)
            covariance = linalg.block_diag(root @ root.T, np.diag(others))
            belief = Gaussian(weight * along, covariance + weight_sd**2 * np.outer(along, along))
            # The response model's default priors, fixed here because saved learners are replayed.
            log_prior = stats.norm.logpdf(
                [np.log(sigma), focus, np.log(scale)], [0.3, 0, 0], [1, 1, 0.7]
            )
            edge = np.log(self.settings.edge_weight) * (focus == 0)
            scales = {"sigma": sigma, "focus": focus, "label_scale": scale}
            yield _Candidate(scales, belief, float(np.sum(log_prior) + edge))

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
        ends: Any = {"poles": self.settings.poles, "examples": self.settings.examples}
        return Answers(tuple(self._answers), self.vectors, log=log, **ends)

    @property
    def nbytes(self) -> int:
        """The memory that a `copy` takes."""
        return sum(candidate.belief.root.nbytes for candidate in self._candidates)

    def copy(self, *, seed: int | None = None) -> "Learner":
        """A learner that goes on alone from here. Quick to make, as it shares the features."""
        twin = copy.copy(self)
        twin.settings = self.settings if seed is None else replace(self.settings, seed=seed)
        twin._candidates, twin._variances = copy.deepcopy((self._candidates, self._variances))
        twin._answers, twin._timed, twin._asked = list(self._answers), list(self._timed), None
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
        seconds: float | None = None,
    ) -> None:
        """Give any `Answer` about the items, or answer the current question by keywords.

        A label takes `positive`. A selection takes `chosen` and, if known, `positive`. A ranking
        takes `ranking`, most positive first, and how many of its words are `positives`. From the
        `seconds` that answers took, `auto` learns which questions this person finds quick.
        """
        if seconds is not None and not 0 <= seconds < np.inf:
            raise SwirlError("seconds must be 0 or more.")
        if answer is None:
            answer = self.ask().answered(chosen, positive, ranking, positives)
        parts: dict[str, Any] = {
            name: tuple(map(self._known, getattr(answer, name)))
            for name in ("shown", "best", "worst", "positive", "negative")
        }
        answer = replace(answer, **parts)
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
        self._record(answer, seconds)

    def _record(self, answer: Answer, seconds: float | None) -> None:
        self._answers.append(replace(answer, row=len(self._answers) + 1))
        if seconds is not None and answer.kind in KINDS:
            self._timed.append((answer.kind, len(answer.shown), float(seconds)))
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
        """Write one netCDF file, from which `Learner.load` goes on where this left off.

        It holds the settings, vectors and answers, which loading replays.
        """
        about = {"items": self.items, "settings": asdict(self.settings), "seconds": self._timed}
        write_learner(about, self.answers, path)

    @classmethod
    def load(cls, path: FilePath) -> "Learner":
        about, answers = read_learner(path)
        learner = cls(about["items"], answers.vectors, **about["settings"])
        for answer in answers:
            learner.tell(answer)
        learner._timed = list(map(tuple, about["seconds"]))
        return learner

    def _known(self, word: str) -> str:
        if normalise_word(word) not in self._spelling:
            raise SwirlError(f"'{word}' is not among the learner's items.")
        return self._spelling[normalise_word(word)]

    @on_one_thread
    def _next(self) -> tuple[Question, float]:
        if self._asked is None:
            settings, turn, pace = self.settings, len(self._answers), Pace(self._timed)
            rng, is_upward = np.random.default_rng([settings.seed, turn]), turn % 2 == 0
            pool = self._shortlist(rng)
            kind, chosen, bits = max(
                self._offers(pool, is_upward, pace),
                key=lambda offer: offer[2] / pace.seconds(offer[0], len(offer[1])),
            )
            shown = tuple(self.items[row] for row in rng.permutation(pool[chosen]))
            upward = is_upward or kind != "select"
            self._asked = Question(kind, shown, upward, Poles(*settings.poles)), bits
        return self._asked

    def _shortlist(self, rng: np.random.Generator) -> Integers:
        if self.settings.pick == "random":
            size = min(self.settings.size, len(self.items))
            return rng.choice(len(self.items), size, replace=False)
        means = (self._single @ self.belief.mean.astype(np.float32)).astype(float)
        order = rng.permutation(len(means))  # so that ties do not go by the file's order
        ranked = np.argsort(-rough_information(means, self._variance())[order], kind="stable")
        return order[ranked[: self.settings.shortlist]]

    def _offers(
        self, pool: Integers, is_upward: bool, pace: Pace
    ) -> Iterator[tuple[Kind, list[int], float]]:
        """The best question of each kind that may be asked: its places in `pool`, and its bits."""
        settings, belief = self.settings, self.belief
        loadings = self._features[pool] @ belief.root
        utilities = self._features[pool] @ belief.mean, loadings @ loadings.T
        for kind in settings.kinds:
            is_select, size = kind == "select", min(settings.size, len(pool))
            sets = grow_set(
                *utilities,
                kind,
                1 if kind == "label" else size,
                sign=-1 if is_select and not is_upward else 1,
                label_scale=self.scales["label_scale"],
                lean=belief.mean[-1] if is_select and self._leans else 0.0,
                in_order=settings.pick == "random",
            )
            rate = -np.inf
            for chosen, bits in sets:
                if kind != "label" and len(chosen) == 1:
                    continue
                # A set grows for as long as that raises the information per second.
                before, rate = rate, bits / pace.seconds(kind, len(chosen))
                if settings.question == "auto" and rate <= before:
                    break
                offer = kind, chosen, bits
            yield offer

    def _variance(self) -> Floats:
        """The variance of each item's utility. `tell` updates it until another candidate leads."""
        leader = self._leader
        if self._variances is None or self._variances[0] is not leader:
            loadings = self._single @ leader.belief.root.astype(np.float32)
            self._variances = leader, np.einsum("ij,ij->i", loadings, loadings).astype(float)
        return np.maximum(self._variances[1], 0)
