"""Coverage of moment matching and of EP, on the simulated studies of `swirlmc validate`.

EP's rows are those of `validate --models response --methods ep`, without its wrong model. The
one-pass updates are told each study's true scales, so that only the update is on trial.
"""

import numpy as np
import pandas as pd
from measure import show

from swirlmc.analysis.studies import calibration
from swirlmc.analysis.studies.agreement import agreement
from swirlmc.inference import Gaussian
from swirlmc.inference.built_model import BuiltModel
from swirlmc.inference.choices.closed_form import SCALES, LinearForm

STUDIES, SEED = 200, 1
LINEAR = ["utility", "weight", "intercept", "lean"]


def one_pass(update, replicate):
    model, template = calibration._setting("response")
    batch, place = divmod(replicate, calibration.PRIORS_AT_ONCE)
    truth = calibration._prior_draws("response", SEED, batch).isel(draw=[place])
    rng = np.random.default_rng([SEED, 3, replicate])
    answers = calibration._simulate_answers(model, template, truth, rng)[0]
    form = LinearForm.of(BuiltModel(model, answers), "ep", rng)
    scales = {name: truth[name].item() for name in SCALES}
    mean, sd = form.prior(scales)
    belief = Gaussian(mean, sd**2)
    for answer in (answers.answers[number] for number in form.order):
        rows = np.pad(form.by_item[[form.codes[item] for item in answer.shown]], ((0, 0), (0, 1)))
        belief.answer(answer, rows, scales["label_scale"], leans=True, centred=True, update=update)
    noise = rng.standard_normal((calibration.RANKED_DRAWS, len(mean)))
    draws = form.to_draws(belief.mean + noise @ belief.root.T, scales)
    for name in LINEAR:
        rank = (calibration._first(draws[name]) < calibration._first(truth[name])).sum()
        yield {"quantity": name, "rank": rank, "nudge": rng.random()}


def summary(title, rows):
    parts = pd.DataFrame(rows).groupby("quantity", sort=False)
    table = pd.DataFrame({name: calibration.uniformity(part) for name, part in parts}).T
    own = table.drop(calibration.LOG_LIKELIHOOD, errors="ignore")
    print(f"\n{title}\n{table.round(3)}")
    print(
        f"In 50%: {own['coverage_50'].mean():.3f}. In 95%: {own['coverage_95'].mean():.3f}, worst "
        f"{own['coverage_95'].min():.3f}, without scales {own['coverage_95'][LINEAR].mean():.3f}. "
        f"p = {min(1, len(table) * table['p'].min()):.3g}"
    )
    return own["coverage_95"].mean()


if __name__ == "__main__":
    print(pd.DataFrame(agreement(("response", ("ep",), SEED)).rows).round(3).to_string())
    for update in ("bound", "moments"):
        rows = [row for k in range(STUDIES) for row in one_pass(update, k)]
        summary(f"One pass at the true scales, by {update}", rows)
    fits = [calibration.ranks(calibration.Trial("response", "ep", k, SEED)) for k in range(STUDIES)]
    covered = summary("EP", [row for fit in fits for row in fit.rows])
    print("Unconverged:", sum(fit.status != "ok" for fit in fits))
    show("EP's coverage", covered, least=0.92)
