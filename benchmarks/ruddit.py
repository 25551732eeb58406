"""Real best–worst answers: agreement with the published scores, held-out picks, and memory."""

import numpy as np
import pandas as pd
from measure import DATA, peak_bytes, show
from scipy.stats import spearmanr

from swirlmc.analysis import counting_scores, utilities
from swirlmc.data import Answer, read_answers
from swirlmc.inference import fit
from swirlmc.models import ResponseModel
from swirlmc.models.backend.density import Density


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


if __name__ == "__main__":
    answers = read_answers(
        DATA / "ruddit/Ruddit_individual_annotations.csv", exclude="gold_comment"
    )
    result = fit(ResponseModel(), answers, seed=1, chains=2, tune=300, draws=500)
    print(answers, result.seconds, result.diagnostics)
    table = utilities(result).set_index("item")
    published = pd.read_csv(DATA / "ruddit/Ruddit.csv", index_col=0)["offensiveness_score"]
    both = table.join(published, how="inner")
    width, sigma = (table["upper"] - table["lower"]).median(), result.posterior["sigma_item"].mean()
    print(f"{len(both):,} items; median interval width {width:.2f}; sigma_item {sigma:.2f}")
    print(f"Spearman {(rho := spearmanr(both['mean'], both['offensiveness_score'])[0]):.4f}")
    show("Spearman with the published scores", rho, least=0.94)
    held_out(answers)
    base = memory(20_000, 600)
    show("Memory for ten times the items", memory(20_000, 6000) / base, most=2)
    show("Memory for ten times the answers", memory(200_000, 600) / base, most=12)
