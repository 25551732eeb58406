"""Which annotators answered carelessly: they follow the items' order far less than others do.

A random clicker can be fitted as many lapses, low sensitivity or a strong bias for one place. So
this looks at what those add up to, and not at any one parameter.
"""

from dataclasses import replace

import numpy as np

from ...data.arrays import Floats
from ...inference.result import ChoiceFit, draws_up_to
from ...models.choices.predictive import Responder, responders
from ...models.choices.study import ChoiceStudy

DRAWS = 400
# Someone is careless if they beat chance by less than this share of what a typical annotator would.
CARELESS_BELOW = 0.5


def consistency_draws(fit: ChoiceFit) -> Floats:
    """Draws × annotators: each one's gain over chance, divided by their group's median's."""
    people = ChoiceStudy.of(fit.model, fit.data).people
    group = people.subject_group if people else np.zeros(len(fit.data.subjects), np.int64)
    members, found = [group == g for g in range(group.max() + 1)], []
    for one in responders(fit.model, fit.data, draws_up_to(fit.posterior, DRAWS)):
        medians = {
            name: np.array([np.median(x[own], axis=0) for own in members])[group]
            for name, x in one.own.items()
        }
        # Where someone puts the neutral point is their opinion, and no sign of care.
        typical = replace(one, own=medians | {"threshold": one.own["threshold"]})
        found.append(_above_chance(one) / np.maximum(_above_chance(typical), 1e-9))
    return np.array(found)


def _above_chance(one: Responder) -> Floats:
    """By annotator, how many more first picks and labels suit the utilities than by chance."""
    design, people, threshold = one.design, len(one.own["threshold"]), one.own["threshold"]
    who, sign = one.who[design.question], design.signs[:, :1]
    utility = np.append(one.utility, 0.0)[design.shown]
    utility = np.where(design.shown == design.neutral, threshold[who, None], utility)
    favoured = np.where(design.shown >= 0, sign * utility, -np.inf).argmax(axis=1)[:, None]
    gain = np.exp(one.of_picks(favoured, sign.copy())) - 1 / (design.shown >= 0).sum(axis=1)
    labeller = one.who[design.label_answer]
    is_positive = one.utility[design.label_alternative] > threshold[labeller]
    of_labels = np.exp(replace(one, lean=0.0).of_labels(is_positive.astype(np.int64))) - 0.5
    return np.bincount(who, gain, people) + np.bincount(labeller, of_labels, people)
