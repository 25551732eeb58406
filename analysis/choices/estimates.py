"""What a fit of the response model says of items, attributes and annotators."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...data import Answers, SwirlError
from ...data.arrays import Integers
from ...data.text import normalise_word
from ...data.vectors import VectorSource
from ...inference.result import ChoiceFit
from ...models.choices.annotator_parameters import PARAMETERS, by_annotator
from ...models.choices.build import ENDS
from ...models.choices.design import QuestionDesign
from ..intervals import COLUMNS, as_columns, flat, summarise, with_direction
from .careless import CARELESS_BELOW, consistency_draws

WORDS_AT_ONCE = 2000


def counting_marks(answers: Answers) -> tuple[Integers, Integers, Integers]:
    """For each showing of an item: the answer, the item, and +1, −1 or 0 towards its score."""
    code, rows = {item: k for k, item in enumerate(answers.items)}, []
    for number, answer in enumerate(answers):
        top, bottom = answer.positive, answer.negative
        if answer.kind != "label":
            is_whole = len(answer.best) == len(answer.shown)
            top, bottom = answer.best[:1], answer.best[-1:] if is_whole else answer.worst[:1]
        rows += [(number, code[x], (x in top) - (x in bottom)) for x in answer.shown]
    answer_of, item_of, marks = np.transpose(rows)
    return answer_of, item_of, marks


def counting_scores(answers: Answers) -> pd.Series:
    """The classic score: (times best or positive − times worst or negative) / times shown.

    In a ranking, the first item counts as best and the last as worst.
    """
    _, item, marks = counting_marks(answers)
    return pd.Series(np.bincount(item, marks) / np.bincount(item), list(answers.items))


def _summary(fit: ChoiceFit, words: Sequence[str], draws: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame({"item": list(words)} | summarise(draws))
    if not fit.is_point and QuestionDesign.of(fit.data).is_anchored:
        table["p_positive"] = (draws > 0).mean(axis=0)
    return table


def utilities(fit: ChoiceFit) -> pd.DataFrame:
    """Each item's utility (valence) with its 95% interval, from the highest down.

    With labels or a neutral point, zero is neutral and `p_positive` is given. With choices alone,
    zero is the average item. Attributes are held equal.
    """
    answers = fit.data
    table = _summary(fit, answers.items, flat(fit.posterior["utility"]))
    table["times_shown"] = [answers.showings[item] for item in answers.items]
    table["counting_score"] = counting_scores(answers).to_numpy()
    return table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)


def predict_valence(
    fit: ChoiceFit, words: Sequence[str] | None = None, vectors: VectorSource | None = None
) -> pd.DataFrame:
    """The utility of words that nobody need have been asked about, with 95% intervals.

    By default the words are those given to `read_answers` as `predict`. Others get their vectors
    from `vectors`, or from MiniLM or their spelling if the fit's did. Without item effects, an
    interval covers only the part of valence that the vectors carry.
    """
    answers, posterior = fit.data, fit.posterior
    if answers.vectors is None:
        raise SwirlError("Predicting new words needs a fit with vectors or item attributes.")
    asked = {normalise_word(item): code for code, item in enumerate(answers.items)}
    if words is None:
        given = {*asked, *answers.examples.words}
        words = [word for word in answers.vectors.words if normalise_word(word) not in given]
    words = [words] if isinstance(words, str) else list(words)
    centre, divisors = answers.vectors.standard(answers.items)
    features = (answers.vectors.extended(words, vectors) - centre) / divisors
    weights, rng, parts = flat(posterior["weight"]), np.random.default_rng([fit.seed, 5]), []
    for start in range(0, max(1, len(words)), WORDS_AT_ONCE):
        batch = words[start : start + WORDS_AT_ONCE]
        draws = weights @ features[start : start + WORDS_AT_ONCE].T
        if "intercept" in posterior:
            draws += flat(posterior["intercept"])[:, None]
        if "sigma_item" in posterior and not fit.is_point:
            draws += flat(posterior["sigma_item"])[:, None] * rng.standard_normal(draws.shape)
        known = [k for k, word in enumerate(batch) if normalise_word(word) in asked]
        codes = [asked[normalise_word(batch[k])] for k in known]
        draws[:, known] = flat(posterior["utility"])[:, codes]
        parts.append(_summary(fit, batch, draws))
    return pd.concat(parts, ignore_index=True)


def slope_draws(fit: ChoiceFit) -> dict[str, np.ndarray]:
    """The utility of one unit of each attribute, of the alternatives or of the items."""
    answers, posterior = fit.data, fit.posterior
    found: dict[str, np.ndarray] = {}
    if answers.vectors and answers.vectors.columns:
        per_unit = flat(posterior["weight"]) / answers.vectors.standard(answers.items)[1]
        found |= dict(zip(answers.vectors.columns, per_unit.T, strict=True))
    if answers.attributes:
        per_unit = flat(posterior["slope"]) / QuestionDesign.of(answers).attribute_sds
        found |= dict(zip(answers.attributes, per_unit.T, strict=True))
    return found


def attribute_slopes(fit: ChoiceFit) -> pd.DataFrame:
    """The change in utility for one unit of each attribute, or for a level against the first."""
    rows = [{"attribute": name} | with_direction(draws) for name, draws in slope_draws(fit).items()]
    return pd.DataFrame(rows, columns=["attribute", *COLUMNS, "p_direction"])


def annotators(fit: ChoiceFit) -> pd.DataFrame:
    """Each annotator's sensitivity (1 is typical), threshold (0 is typical) and other terms.

    `consistency` is how far their answers beat chance, where 1 is as far as a typical annotator's
    would on the same questions. `p_careless` is the probability that it is under one half.
    """
    given = Counter(answer.annotator for answer in fit.data)
    subjects = list(fit.data.subjects)
    table = pd.DataFrame({"annotator": subjects, "answers": [given[name] for name in subjects]})
    if fit.data.groups:
        table.insert(1, "group", table["annotator"].map(fit.data.group_of))
    if not fit.model.annotators:
        return table
    names = {one.name: by_annotator(one) for one in PARAMETERS}
    draws = {name: flat(fit.posterior[x]) for name, x in names.items() if x in fit.posterior}
    draws["consistency"] = consistency_draws(fit)
    for name, values in draws.items():
        table = table.assign(**as_columns(name, summarise(values).values()))
    if not fit.is_point:
        table["p_careless"] = (draws["consistency"] < CARELESS_BELOW).mean(axis=0)
    return table


def position_biases(fit: ChoiceFit) -> pd.DataFrame:
    """What each place adds to an item's log odds of being picked, for each end that was asked."""
    design, rows = QuestionDesign.of(fit.data), []
    for sign, end in zip((1, -1), ENDS, strict=True):
        if "position_bias" in fit.posterior and (design.signs == sign).any():
            draws = flat(fit.posterior["position_bias"].sel(end=end))
            rows += [{"end": end, "place": k + 1} | summarise(x) for k, x in enumerate(draws.T)]
    return pd.DataFrame(rows, columns=["end", "place", *COLUMNS])
