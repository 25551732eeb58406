"""Each model cut down to a few parameters, and written out again from its equations.

Nothing here uses PyMC or a kernel, so the posteriors of these blocks are independent answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from ...data import Answer, read_answers, read_lists
from ...data.arrays import Floats
from ...models import ResponseModel, Swirl
from .quadrature import Block

# Invented lists from two people, over the items a, b and c.
SAID = (
    ("abca", "ab", "acb", "abab", "bac", "aabc"),
    ("cab", "acacb", "bcc", "cacba", "aacc", "acba"),
)
VECTORS = {"a": [1.0, 0.0], "b": [0.8, 0.6], "c": [-0.6, 0.8]}
DECAY, TAU_ALPHA, TAU_SPREAD, TAU_KAPPA, SIGMA_ITEM = 0.5, 0.8, 0.3, 0.7, 1.5
COMMONNESS = {"a": 0.6, "b": -0.5, "c": -0.1}
FORAGING = {"first_word": 1.5, "favourites": 2.0, "switch_cost": 1.6, "first_latency": 1.0}
FORAGING |= {"sd_cluster": 0.5, "sd_switch": 0.7, "sd_first": 0.5}
SLOWING, DEPLETION, LIMIT = 0.2, 0.1, 10
# Invented answers: picks from the most positive down, picks from the most negative up, and labels.
PICKS = [("abc", "a", ""), ("abc", "b", "c"), ("abc", "", "c"), ("ab", "a", ""), ("bc", "c", "")]
PICKS += [("abc", "abc", ""), ("abc", "acb", ""), ("ac", "", "c")]
LABELS = {"a": "+++-", "b": "+-+", "c": "--+-"}

type Found = tuple[Floats, dict[str, Floats]]


@dataclass(frozen=True)
class ReferenceModel:
    model: Any
    data: Any
    blocks: Sequence[Block]


def reference_model(name: str) -> ReferenceModel:
    if name == "response":
        answers = [Answer(tuple(shown), tuple(best), tuple(worst)) for shown, best, worst in PICKS]
        answers += [
            Answer((item,), positive=(item,)) if sign == "+" else Answer((item,), negative=(item,))
            for item, signs in LABELS.items()
            for sign in signs
        ]
        model = ResponseModel(priors={"sigma_item": SIGMA_ITEM, "label_scale": 1})
        return ReferenceModel(model, read_answers(answers), [Block(4, _response)])

    rows = [
        (f"P{person}", trial, item, onset)
        for person, own in enumerate(SAID)
        for trial, items in enumerate(own)
        for item, onset in zip(items, _onsets(items), strict=True)
    ]
    lists = read_lists(
        pd.DataFrame(rows, columns=["subject", "trial", "item", "onset"]), as_written=True
    )
    lists = lists.with_similarity(VECTORS if name in ("runs", "foraging") else "none")
    similarity = lists.similarity.among(lists.items)  # type: ignore[union-attr]
    scale, lengths = "LogNormal(0, 0.5)", Block(1, _lengths)
    options, priors, blocks = {
        "independent": ({"discount": False}, {"sigma": scale}, [lengths, Block(3, _independent)]),
        "swirl": ({}, {"sigma": scale}, [lengths, Block(4, _swirl)]),
        "hierarchical": (
            {"by_person": True},
            {"tau_alpha": TAU_ALPHA, "tau_lambda": "LogNormal(-1.5, 0.5)", "tau_spread": TAU_SPREAD}
            | {"tau1": np.inf, "beta0": COMMONNESS, "log_kappa": "Normal(2, 0.5)"},
            [Block(4, _own_lengths), Block(6, _hierarchical)],
        ),
        "personal": (
            {"personal_sizes": True, "by_person": True, "discount": False, "alike": "spread"},
            {"sigma": 1, "tau_lambda": "LogNormal(-1.5, 0.5)"}
            | {"log_kappa": "Normal(2, 0.5)", "tau_kappa": TAU_KAPPA},
            [Block(4, _own_lengths), Block(5, _personal)],
        ),
        "runs": (
            {"runs": True},
            {"sigma": 1, "decay": DECAY, "eta": "Normal(0, 1)"},
            [lengths, Block(4, lambda z: _runs(z, similarity))],
        ),
        "network": (
            {"network": True},
            {"tau1": np.inf, "decay": DECAY, "sigma_network": 1},
            [lengths, Block(4, _network)],
        ),
        "foraging": (
            {"foraging": True, "cues": "matrix", "time_limit": LIMIT},
            {"sigma": 1, "logit_decay": special.logit(DECAY)}
            | {f"log_{name}": np.log(value) for name, value in FORAGING.items()}
            | {
                "slowing": SLOWING,
                "depletion": DEPLETION,
                "log_sharpness_matrix": 0,
                "log_saturation_matrix": 0,
            },
            [lengths, Block(5, _foraging)],
        ),
    }[name]
    return ReferenceModel(Swirl(**options, priors=priors), lists, blocks)  # type: ignore[arg-type]


def _log_lists(
    lists: Sequence[str], beta: Floats, alpha: Floats, cueing: Floats | None = None
) -> Floats:
    """Each response is chosen in proportion to exp(β + count × log α + two lags of cueing)."""
    total, gamma = np.zeros(len(beta)), np.log(alpha)
    for items in lists:
        codes, own = ["abc".index(item) for item in items], beta.copy()
        for t, code in enumerate(codes):
            utility = own
            for lag in range(min(t, 2) if cueing is not None else 0):
                utility = utility + DECAY**lag * cueing[:, codes[t - 1 - lag]]  # type: ignore[index]
            total += utility[:, code] - np.logaddexp.reduce(utility, axis=1)
            own[:, code] += gamma
    return total


def _zero_sum(z: Floats) -> Floats:
    return np.asarray(z @ linalg.helmert(z.shape[1] + 1))


def _alpha(z: Floats) -> Floats:
    return np.asarray(special.expit(-3 + 1.5 * z))


def _poisson(lists: Sequence[str], log_rate: Floats) -> Floats:
    return np.asarray(sum(map(len, lists)) * log_rate - len(lists) * np.exp(log_rate))


def _lengths(z: Floats) -> Found:
    return _poisson(SAID[0] + SAID[1], 3 + z[:, 0]), {"lambda": np.exp(3 + z[:, 0])}


def _own_lengths(z: Floats) -> Found:
    group, tau = 3 + z[:, :1], np.exp(-1.5 + 0.5 * z[:, 1:2])
    own = group + tau * z[:, 2:]
    found = {"lambda": np.exp(group), "tau_lambda": tau, "subject_lambda": np.exp(own)}
    return _poisson(SAID[0], own[:, 0]) + _poisson(SAID[1], own[:, 1]), found


def _pooled(beta: Floats, alpha: Floats, cueing: Floats | None = None, **found: Floats) -> Found:
    return _log_lists(SAID[0] + SAID[1], beta, alpha, cueing), found


def _independent(z: Floats) -> Found:
    beta = (sigma := np.exp(0.5 * z[:, :1])) * _zero_sum(z[:, 1:])
    return _pooled(beta, np.ones(len(z)), sigma=sigma, sizes=special.softmax(beta, axis=1))


def _swirl(z: Floats) -> Found:
    beta, alpha = (sigma := np.exp(0.5 * z[:, :1])) * _zero_sum(z[:, 1:3]), _alpha(z[:, 3])
    log_p, found = _pooled(beta, alpha, sigma=sigma, sizes=special.softmax(beta, axis=1))
    return log_p, found | {"alpha": alpha}


def _hierarchical(z: Floats) -> Found:
    own, spread = _alpha(z[:, :1] + TAU_ALPHA / 1.5 * z[:, 1:3]), TAU_SPREAD * z[:, 3:5]
    spread -= spread.mean(axis=1, keepdims=True)
    kappa, log_p = np.exp(2 + 0.5 * z[:, 5]), np.zeros(len(z))
    for person, lists in enumerate(SAID):
        sizes = special.softmax(np.outer(np.exp(spread[:, person]), [*COMMONNESS.values()]), axis=1)
        for items in lists:
            counts = np.zeros(3)
            for code in map("abc".index, items):
                weights = sizes * own[:, person, None] ** counts
                log_p += np.log(weights[:, code] / weights.sum(axis=1))
                counts[code] += 1
                sizes[:, code] += 1 / kappa
    found = {"alpha": _alpha(z[:, 0]), "subject_alpha": own, "subject_spread": spread}
    return log_p, found | {"kappa": kappa}


def _personal(z: Floats) -> Found:
    """At α = 1, a person's words are exactly Dirichlet-multinomial."""
    shares, log_p = special.softmax(_zero_sum(z[:, :2]), axis=1), np.zeros(len(z))
    own = np.exp(2 + 0.5 * z[:, 2:3] + TAU_KAPPA * z[:, 3:])
    for kappa, lists in zip(own.T, SAID, strict=True):
        counts, shapes = np.array(list(map("".join(lists).count, "abc"))), kappa[:, None] * shares
        log_p += (special.gammaln(shapes + counts) - special.gammaln(shapes)).sum(axis=1)
        log_p += special.gammaln(kappa) - special.gammaln(kappa + counts.sum())
    return log_p, {"sizes": shares, "kappa": np.exp(2 + 0.5 * z[:, 2]), "subject_kappa": own}


def _runs(z: Floats, similarity: Floats) -> Found:
    beta, alpha, eta = _zero_sum(z[:, :2]), _alpha(z[:, 2]), z[:, 3]
    log_p, found = _pooled(beta, alpha, eta[:, None, None] * similarity, eta=eta)
    return log_p, found | {"sizes": special.softmax(beta, axis=1), "alpha": alpha}


def _network(z: Floats) -> Found:
    cueing, alpha = np.zeros((len(z), 3, 3)), _alpha(z[:, 3])
    cueing[:, [0, 0, 1], [1, 2, 2]] = cueing[:, [1, 2, 2], [0, 0, 1]] = z[:, :3]
    log_p, found = _pooled(np.zeros((len(z), 3)), alpha, cueing, association=z[:, :3])
    return log_p, found | {"alpha": alpha}


def _onsets(items: str) -> Floats:
    """Invented onsets of the responses, in seconds."""
    return np.cumsum([0.93 + 0.41 * "bac".index(item) + 0.13 * t for t, item in enumerate(items)])


def _foraging(z: Floats) -> Found:
    """Only a and b are alike enough to cue one another."""
    shares, alpha = special.softmax(_zero_sum(z[:, :2]), axis=1), _alpha(z[:, 2])
    odds, speed, log_p = np.exp(1.5 * z[:, 3]), np.exp(3.3 + 0.7 * z[:, 4]), np.zeros(len(z))
    cues = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    reliance = odds / (2 * shares[:, 0] * shares[:, 1] * (1 + DECAY))
    for own in SAID:
        for trial, items in enumerate(own):
            liked = np.array(
                [FORAGING["favourites"] if i in "".join(own[:trial]) else 1 for i in "abc"]
            )
            codes, sizes = ["abc".index(item) for item in items], shares * liked
            first, start = shares ** FORAGING["first_word"] * liked, sizes.sum(axis=1) * (1 + odds)
            log_p += np.log(first[:, codes[0]] / first.sum(axis=1))
            for t, wait in enumerate(np.log(np.diff(_onsets(items), append=LIMIT)), 1):
                sizes[:, codes[t - 1]] *= alpha
                cueing = sum(DECAY**lag * cues[codes[t - 1 - lag]] for lag in range(min(t, 2)))
                cued = sizes * cueing * reliance[:, None]
                whole = (sizes + cued).sum(axis=1)
                mean = np.log(60 / speed * ((1 + t) / 10) ** SLOWING * (start / whole) ** DEPLETION)
                routes = [(sizes, mean + np.log(FORAGING["switch_cost"]), FORAGING["sd_switch"])]
                chance = 0.0
                for weights, centre, sd in [*routes, (cued, mean, FORAGING["sd_cluster"])]:
                    if t < len(codes):
                        chance += (
                            weights[:, codes[t]] * np.exp(-(((wait - centre) / sd) ** 2) / 2) / sd
                        )
                    else:
                        chance += weights.sum(axis=1) * special.ndtr((centre - wait) / sd)
                log_p += np.log(chance / whole + 1e-300)
    return log_p, {"sizes": shares, "alpha": alpha, "clustering": odds / (1 + odds), "speed": speed}


def _response(z: Floats) -> Found:
    utility, log_p = z[:, :1] + SIGMA_ITEM * z[:, 1:], np.zeros(len(z))
    of = dict(zip("abc", utility.T, strict=True))
    for shown, best, worst in PICKS:
        left = list(shown)
        for item, sign in [(item, 1) for item in best] + [(item, -1) for item in worst]:
            log_p += sign * of[item] - np.logaddexp.reduce([sign * of[one] for one in left])
            left.remove(item)
    for item, signs in LABELS.items():
        log_p += signs.count("+") * special.log_expit(of[item])
        log_p += signs.count("-") * special.log_expit(-of[item])
    return log_p, {"intercept": z[:, 0], "utility": utility}
