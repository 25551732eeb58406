"""What a study can name as its primary outcomes: the model's measures, and the classic scores."""

from collections.abc import Collection, Sequence

from ...data import SwirlError
from ...data.text import name_key
from ...models import Parameter
from .scores import COUNTS, NAMES

USUAL_COUNT = 4
# The outcomes if the model supports no finding. Their intervals allow for how people differ.
WITHOUT_MODEL = ("correct", "perseverations")
# What a lower and a higher score mean, after "patients had".
WAYS = {
    "correct": ("fewer correct words", "more correct words"),
    "perseverations": ("fewer perseverations", "more perseverations"),
    "intrusions": ("fewer intrusions", "more intrusions"),
    "cluster_size_static": ("smaller static clusters", "larger static clusters"),
    "switches_static": ("fewer static switches", "more static switches"),
    "cluster_size_fluid": ("smaller fluid clusters", "larger fluid clusters"),
    "switches_fluid": ("fewer fluid switches", "more fluid switches"),
    "mean_frequency": ("rarer words", "commoner words"),
    "mean_aoa": ("words that are learned earlier", "words that are learned later"),
    "first_latency": ("a quicker first word", "a slower first word"),
    "median_wait": ("shorter waits between words", "longer waits between words"),
    "wait_within": ("shorter waits within clusters", "longer waits within clusters"),
    "wait_between": ("shorter waits between clusters", "longer waits between clusters"),
}
# What reports call some measures, and so what users will type.
OTHER_NAMES = {"length": "lambda", "typicality": "spread", "λ": "lambda", "α": "alpha"}


def _of_score(score: str) -> Parameter:
    topic, is_timed, _ = NAMES[score].lower().partition(" (seconds)")
    less, more = WAYS[score]
    unit = f"seconds in the {topic}" if is_timed else f"in {topic}"
    unit = topic if score in COUNTS else unit
    return Parameter(score, None, NAMES[score], less=less, more=more, topic=topic, unit=unit)


OF_SCORES = {score: _of_score(score) for score in WAYS}


def named_outcomes(wanted: Sequence[str], known: Collection[str]) -> list[str]:
    by_key = {name_key(x): name for x, name in OTHER_NAMES.items() if name in known}
    by_key |= {name_key(name): name for name in known}
    if unknown := [name for name in wanted if name_key(name) not in by_key]:
        raise SwirlError(
            f"This model and these lists have no outcome '{unknown[0]}' (--primary). Choose from: "
            f"{', '.join(known)}."
        )
    return list(dict.fromkeys(by_key[name_key(name)] for name in wanted))
