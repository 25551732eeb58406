"""Simulated best–worst studies: differences between groups on items, and careless annotators.

python benchmarks/annotators.py [STUDIES] [WORKERS]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from swirlmc.analysis import annotator_contrasts, annotators, item_differences
from swirlmc.data import Answer, read_answers
from swirlmc.inference import fit
from swirlmc.models import ResponseModel

PEOPLE, ITEMS, QUESTIONS = 24, 24, 36
# People always have tastes of their own, with this SD.
TASTE, DIFFERENT, DIFFERENCE, CARELESS = 0.7, 3, 2.0, 3
CASES = {
    "no difference": ({}, ResponseModel(by_group=True)),
    "no difference, without tastes": ({}, ResponseModel(by_group=True, tastes=False)),
    "half the sensitivity": ({"sensitivity": 0.5}, ResponseModel(by_group=True)),
    "three items differ": ({"difference": DIFFERENCE}, ResponseModel(by_group=True)),
    "three are careless": ({"careless": CARELESS}, ResponseModel(annotators=True, lapses=True)),
}


def simulate(rng, sensitivity=1.0, difference=0.0, careless=0):
    utility, answers = rng.normal(0, 1.2, ITEMS), []
    for person in range(PEOPLE):
        is_patient = person % 2
        own = utility + is_patient * difference * (np.arange(ITEMS) < DIFFERENT)
        own = (own + rng.normal(0, TASTE, ITEMS)) * sensitivity**is_patient * rng.lognormal(0, 0.2)
        own *= person >= careless
        for _ in range(QUESTIONS):
            shown = rng.choice(ITEMS, 4, replace=False)
            best = np.argmax(own[shown] + rng.gumbel(size=4))
            worst = np.argmax(rng.gumbel(size=4) - own[shown] - 1e9 * (np.arange(4) == best))
            words = [f"w{k:02}" for k in shown]
            answers.append(Answer(words, words[best], words[worst], annotator=f"P{person}"))
    return read_answers(answers, groups={f"P{k}": "cp"[k % 2] for k in range(PEOPLE)})


def study(case, number):
    truth, model = CASES[case]
    answers = simulate(np.random.default_rng([1, number]), **truth)
    with warnings.catch_warnings(action="ignore"):
        result = fit(model, answers, seed=number, chains=1, tune=200, draws=400, progress=False)
    if not model.by_group:
        flagged = annotators(result)["p_careless"].to_numpy() > 0.5
        return {"found": flagged[:CARELESS].mean(), "false": flagged[CARELESS:].mean()}
    clear = item_differences(result, "c").sort_values("item")["clear"].to_numpy()
    count, contrast = DIFFERENT * ("difference" in truth), annotator_contrasts(result, "c").iloc[0]
    found = {"false": clear[count:].mean(), "studies with a false one": clear[count:].any()}
    found["sensitivity differs"] = contrast["lower"] > 0 or contrast["upper"] < 0
    return found | ({"found": clear[:count].mean()} if count else {})


if __name__ == "__main__":
    studies, workers = [*map(int, sys.argv[1:]), *[50, 2][len(sys.argv) - 1 :]]
    for case in CASES:
        rows = Parallel(workers)(delayed(study)(case, k) for k in range(studies))
        print(
            case,
            pd.DataFrame(rows).astype(float).agg(["mean", "sem"]).round(3),
            sep="\n",
            flush=True,
        )
