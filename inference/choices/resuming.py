"""A learner's inner state as one vector, from which it resumes with no replay of its answers.

It is for caches: the layout may change with any release. `Learner.save` is for keeping.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data import Answer
from ...data.arrays import Floats
from .learner import Learner


def learned_state(learner: Learner) -> Floats:
    """All that a learner has computed from its answers, as one vector for `resumed`."""
    candidates = learner._candidates
    owner, variances = learner._variances or (None, np.zeros(len(learner.items)))
    place = next((k for k, candidate in enumerate(candidates) if candidate is owner), -1)
    parts: list[Any] = [[place], variances]
    for candidate in candidates:
        belief = candidate.belief
        parts += [[candidate.log_weight, belief.log_volume_lost], belief.mean]
        parts.append(belief.root.ravel("F"))
    return np.concatenate(parts)


def resumed(
    fresh: Learner, answers: Sequence[tuple[Answer, float | None]], state: Floats, seed: int
) -> Learner:
    """The learner that `fresh` became by these answers and their seconds, with no slow replay."""
    learner, start = fresh.copy(seed=seed), 1 + len(fresh.items)
    rows = state[start:].reshape(len(learner._candidates), -1)
    for candidate, row in zip(learner._candidates, rows, strict=True):
        belief, width = candidate.belief, len(candidate.belief.mean)
        candidate.log_weight, belief.log_volume_lost = map(float, row[:2])
        belief.mean[:] = row[2 : 2 + width]
        belief.root[:] = row[2 + width :].reshape(belief.root.shape, order="F")
    if (place := int(state[0])) >= 0:
        learner._variances = learner._candidates[place], state[1:start].copy()
    for answer, seconds in answers:
        learner._record(answer, seconds)
    return learner
