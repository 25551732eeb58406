"""Real best–worst answers: the optional terms, held-out picks, and memory.

python benchmarks/ruddit.py [terms] [held_out] [growth] runs only those named.
"""

import sys

import numpy as np
import pandas as pd
from measure import DATA, peak_bytes, show

from swirlmc.analysis import compare, counting_scores, utilities
from swirlmc.data import Answer, read_answers
from swirlmc.inference import fit
from swirlmc.models import ResponseModel
from swirlmc.models.backend.density import Density

TERMS = "identity", "worst-scale", "position-bias", "lapses"
MODELS = ["+".join(TERMS[:count]) for count in range(1, len(TERMS) + 1)]


def hits(scores, answers):
    """Whether the best and the worst were predicted. A tie shares its credit."""
    shown = np.array([[scores.get(item, 0.0) for item in one.shown] for one in answers])
    rows, found = np.arange(len(shown)), []
    for sign, end in [(1, "best"), (-1, "worst")]:
        is_top = sign * shown == (sign * shown).max(axis=1, keepdims=True)
        picked = [one.shown.index(getattr(one, end)[0]) for one in answers]
        found.append(is_top[rows, picked] / is_top.sum(axis=1))
    return np.transpose(found)


def held_out(answers):
    sets = pd.factorize(pd.Series([frozenset(one.shown) for one in answers]))[0]
    is_test = (np.random.default_rng(1).permutation(sets.max() + 1) % 5 == 0)[sets]
    train = read_answers(one for one, test in zip(answers, is_test, strict=True) if not test)
    test = [one for one, test in zip(answers, is_test, strict=True) if test]
    model = utilities(fit(ResponseModel(), train, "map")).set_index("item")["mean"].to_dict()
    ours, counted = hits(model, test), hits(counting_scores(train).to_dict(), test)
    by_set = pd.Series((ours - counted).mean(axis=1)).groupby(sets[is_test]).agg(["sum", "size"])
    gain = by_set["sum"].sum() / len(test)
    error = np.sqrt(((by_set["sum"] - gain * by_set["size"]) ** 2).sum()) / len(test)
    print(f"{len(test):,} held-out answers, best and worst: model {ours.mean(axis=0).round(3)},")
    print(f"counting {counted.mean(axis=0).round(3)}; gain {gain:.3f}, SE by set {error:.3f}")
    show("Held-out hits over counting's", ours.mean() / counted.mean(), least=1)


def memory(count, items):
    """Of reading simulated answers, building the model and one gradient."""
    rng = np.random.default_rng(0)
    sets = (rng.integers(items, size=(count, 1)) + np.arange(4)) % items
    rows = [Answer(shown, shown[:1], shown[-1:]) for shown in sets.astype(str).tolist()]

    def work():
        density = Density(ResponseModel().build(read_answers(rows)), checks=False)
        density.posterior(density.start)

    work()
    return peak_bytes(work)


def terms(answers):
    table = compare(MODELS, answers).table()
    print(table[["model", "per_response", "difference", "difference_se"]].to_string())


def growth(_):
    base = memory(20_000, 600)
    show("Memory for ten times the items", memory(20_000, 6000) / base, most=2)
    show("Memory for ten times the answers", memory(200_000, 600) / base, most=12)


if __name__ == "__main__":
    answers = read_answers(
        DATA / "ruddit/Ruddit_individual_annotations.csv", exclude="gold_comment"
    )
    for job in (terms, held_out, growth):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            job(answers)
