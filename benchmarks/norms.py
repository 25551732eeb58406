"""What norms gain, and whether they can be trusted.

python benchmarks/norms.py [prior] [curve] [claims] [files] [tails] [members] [table] [classify]
[open] runs only those named.
"""

import sys
import tempfile
import warnings
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from measure import show

from swirlmc.analysis import Scenario, classify, compare, make_norms, power, score_people
from swirlmc.analysis.lists import held_out
from swirlmc.analysis.norms.published import percentile
from swirlmc.analysis.norms.score_norms import against, score_norms
from swirlmc.data import load_dataset, load_norms, read_lists
from swirlmc.data.lists.visits import visit_numbers
from swirlmc.data.norms.words import ReferenceWords
from swirlmc.data.spelling import Spelling
from swirlmc.inference import fit
from swirlmc.inference.cross_validation import fit_folds
from swirlmc.models import Swirl
from swirlmc.models.folds import Fold

BUILT_IN, SPLITS = "english-animals", 10


def nats_of_fold(result, fold):
    scores = held_out.score(result, fold, None)
    return -scores["items"].sum() / scores["responses"].sum()


def held_out_nats(models, people):
    """Splits × models: nats a word for all of lundin2020 but so many people, whose groups are not
    used. The vocabulary is that of all 111."""
    frame = load_dataset("lundin2020").to_frame().drop(columns="group")
    lists = read_lists(frame, similarity="minilm")
    orders = (np.random.default_rng(split).permutation(len(lists)) for split in range(SPLITS))
    folds = [Fold(order >= people) for order in orders]
    prepared = [(model, model.prepare(lists)) for model in models.values()]
    found = fit_folds(prepared, folds, nats_of_fold, "map", {}, seed=1, progress=False)
    return pd.DataFrame(dict(zip(models, found, strict=True)))


def with_and_without(names, prior=BUILT_IN):
    models = {name: Swirl.preset(name) for name in names}
    return models | {f"{name}+prior": Swirl.preset(name, prior_from=prior) for name in names}


def prior():
    words = load_norms(BUILT_IN).words
    # The reference's numbers go to the wrong words, among all that either sample said.
    every = sorted({*words.words, *load_dataset("lundin2020").items})
    chosen = np.random.default_rng(0).permutation(every)[: len(words.words)]
    wrong = replace(words, words=tuple(chosen.tolist()))
    names = ["hierarchical", "runs", "network"]
    models = with_and_without([*names, "foraging"])
    models |= {f"{name}+wrong": Swirl.preset(name, prior_from=wrong) for name in names}
    nats = held_out_nats(models, 20)
    print(nats.mean().round(3).to_string())
    best = nats.drop(columns=nats.filter(like="+").columns).mean().idxmin()
    gain = nats[best] - nats[f"{best}+prior"]
    show(f"Gain on {best} (SE {gain.sem():.3f})", gain.mean(), least=0.2)
    for name in names:
        show(
            f"Loss with a wrong reference, {name}",
            (nats[f"{name}+wrong"] - nats[name]).mean(),
            most=0.02,
        )


def curve():
    models = with_and_without(["hierarchical", "network"])
    for people in (5, 10, 40, 80):
        print(people, held_out_nats(models, people).mean().round(3).to_dict(), flush=True)


def claims():
    """Simulated groups with the words of lundin2020's controls, alike in all but their length."""
    controls = load_dataset("lundin2020", only_group="HC")
    pilot = fit(Swirl.preset("hierarchical"), controls, seed=1, progress=False)
    model = Swirl.preset("hierarchical", prior_from=BUILT_IN)
    scenario = Scenario(pilot=pilot, length=(23, 18))
    table = power(scenario, [20], model=model, replicates=200, all_findings=True).table()
    print(table[["parameter", "truth", "power"]].round(3).to_string(index=False))
    for name in ("alpha", "spread"):
        show(f"False claims in {name}", table.set_index("parameter")["power"][name], most=0.07)


def files():
    """Scores of people whom the fit has not seen, from it and from its norms."""
    lists = load_dataset("lundin2020")
    is_new = (lists.table["group"] == "").to_numpy()
    result = fit(Swirl.preset("hierarchical"), lists.take(~is_new), seed=1, progress=False)
    with tempfile.TemporaryDirectory() as folder:
        make_norms(result, category="animals").save(path := Path(folder, "norms.nc"))
        show("megabytes", path.stat().st_size / 1e6, most=5)
        norms = load_norms(path)
    of_fit, of_norms = (
        score_people(x, lists.take(is_new), progress=False) for x in (result, norms)
    )
    gaps = (of_norms.people.filter(like="p[") - of_fit.people.filter(like="p[")).abs().max(axis=1)
    print(f"A group's probability differs by {gaps.median():.3f}, and at most {gaps.max():.3f}")
    gaps = (of_norms.scores["percentile"] - of_fit.scores["percentile"]).abs()
    print(f"A percentile differs by at most {gaps.max():.1f}")


def _splits(lists, people, count):
    """Marks for a random sample of so many people."""
    rng = np.random.default_rng(0)
    return (rng.permutation(len(lists)) < people for _ in range(count))


def tails():
    """The rest of hills2012_timed's people, against norms from a few, adjusted for age."""
    model = Swirl(covariates="age")
    lists = model.prepare(load_dataset("hills2012_timed", category="animals"))
    for people in (20, 60):
        found = []
        for is_in in _splits(lists, people, 100):
            sample, new = lists.take(is_in), lists.take(~is_in)
            design = model.design(sample)
            norms = list(score_norms(sample, design, visit_numbers(sample), to_share=True))
            found.append(against(norms, new, design.of_new(new, None), visit_numbers(new))[0])
        places = pd.concat(found).groupby("score")["percentile"]
        shares = {"given": places.count() / places.size()}
        for end in (5, 10, 25, 50, 75, 90, 95):
            shares[f"<{end}"] = places.apply(lambda x, end=end: (x.dropna() < end).mean())
        print(f"Norms from {people}:\n{pd.DataFrame(shares).round(3).to_string()}")


def members():
    """How often someone who holds a list could tell that it was in the norms' sample."""
    for name, people in product(("hills2012", "lundin2020"), (20, 40)):
        lists, rows = load_dataset(name), []
        for is_in, is_public in product(_splits(lists, people, 20), (False, True)):
            sample = lists.take(is_in)
            words = ReferenceWords.of(sample, np.zeros(len(sample.items)), is_public=is_public)
            for said, is_member in zip(lists, is_in, strict=True):
                pairs = [(k, k + lag) for lag in (1, 2, 3) for k in range(len(said) - lag)]
                row = {"public": is_public, "member": is_member}
                row["by words"] = (words.places(said, Spelling()) >= 0).mean()
                row["by pairs"] = words.associations(
                    said, np.array(pairs or [(0, 0)]), Spelling()
                ).mean()
                rows.append(row)
        for is_public, own in pd.DataFrame(rows).groupby("public"):
            clues = own.filter(like="by ")
            found = (clues[own["member"]] > clues[~own["member"]].quantile(0.99)).mean()
            kept = "rare words and pairs kept" if is_public else "as shared"
            print(f"{name}, {people}, {kept}: found at 1% false alarms: {found.round(3).to_dict()}")


def table():
    from scipy import stats

    rng = np.random.default_rng(0)
    for n in (5, 20, 100):
        samples, values = rng.normal(size=(10_000, n)), rng.normal(size=10_000)
        each = zip(values, samples.mean(axis=1), samples.std(axis=1, ddof=1), strict=True)
        found = pd.DataFrame(percentile(*one, n) for one in each)
        truth = pd.Series(100 * stats.norm.cdf(values))
        covered = truth.between(found["percentile_lower"], found["percentile_upper"]).mean()
        low = (found["percentile"] < 5).mean()
        print(f"n = {n}: intervals cover {covered:.1%}; below the 5th {low:.1%}")


def classify_():
    lists = load_dataset("lundin2020")
    for name, model in with_and_without(["hierarchical", "foraging"]).items():
        # Short chains, since each fold uses only 100 to 1,000 draws.
        result = classify(
            lists, "HC,SZ", model=model, chains=2, tune=400, draws=500, progress=False
        )
        columns = ["rule", "accuracy", "auc", "auc_lower", "auc_upper"]
        print(name, result.table()[columns].round(3).to_string(index=False), sep="\n", flush=True)


def open_():
    plain = read_lists(load_dataset("lundin2020").to_frame().drop(columns="group"))
    for title, lists in [("frequency", plain), ("and likeness", plain.with_similarity("minilm"))]:
        result = compare(
            with_and_without(["hierarchical"]), lists, open_vocabulary=True, progress=False
        )
        new = result.scores["new_words"].sum() / result.scores["responses"].sum()
        nats = -result.table().set_index("model")["per_response"]
        print(f"{title}: {nats.round(3).to_dict()}, with {new:.1%} of the responses new")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for job in (prior, curve, claims, files, tails, members, table, classify_, open_):
        if job.__name__.rstrip("_") in sys.argv[1:] or not sys.argv[1:]:
            job()
