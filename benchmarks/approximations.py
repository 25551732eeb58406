"""Every quick method against NUTS, on the same answers and on the same lists.

Name some of the methods as arguments to run only those, and `answers` or `lists` for one half.
"""

import sys
import warnings

import numpy as np
from measure import DATA

from swirlmc.analysis import compare_methods
from swirlmc.analysis.methods import MethodComparison
from swirlmc.data import read_answers, read_lists, read_ratings, read_vectors
from swirlmc.inference import fit
from swirlmc.models import Question, ResponseModel, SimulatedAnnotator, Swirl

HALVES = {"answers", "lists"}
METHODS = [name for name in sys.argv[1:] if name not in HALVES] or None
QUIETLY = {"seed": 1, "progress": False, "cores": 1}


def simulated(ratings, vectors, kind, count):
    rng, annotator = np.random.default_rng(1), SimulatedAnnotator(ratings, 1)
    size = 1 if kind == "label" else 4
    sets = (tuple(rng.choice(ratings.words, size, replace=False)) for _ in range(count))
    answers = [annotator(Question(kind, shown, k % 2 == 0)) for k, shown in enumerate(sets)]
    return read_answers(answers, vectors=vectors)


def of_answers(title, answers, name):
    fits = compare_methods(ResponseModel(), answers, METHODS, **QUIETLY).fits
    if "closed-form" in fits:
        fits["published"] = fit(ResponseModel(), answers, "closed-form", centred=False, **QUIETLY)
    rows = MethodComparison(fits, {}).estimates.set_index("parameter").loc[name]
    sd = fits["nuts"].posterior[name].std(["chain", "draw"])
    print(title)
    for method, result in fits.items():
        gaps = rows["gap"][rows["method"] == method].abs()
        ratio = (result.posterior[name].std(["chain", "draw"]) / sd).median()
        print(
            f"  {method}: gap in SDs, median {gaps.median():.2f}, largest {gaps.max():.2f}; "
            f"ratio of SDs {ratio:.2f}; {result.seconds['run']:.1f} s"
            f"{'' if result.diagnostics.ok else '; failed a check'}"
        )


def of_lists(title, lists, model):
    found = compare_methods(Swirl.preset(model), lists, METHODS, **QUIETLY)
    print(f"{title}, {model}\n{found.table.round(2).to_string(index=False)}")
    for row in found.estimates.query("parameter in ('alpha', 'kappa')").itertuples():
        if row.method == "map":
            draws = found.nuts.posterior[row.parameter].sel(group=row.of)
            print(
                f"  {row.parameter} of {row.of}: MAP {row.mean:.3g}, at NUTS's percentile "
                f"{100 * (draws < row.mean).mean():.0f}; its 50% interval is "
                f"{draws.quantile(0.25):.3g} to {draws.quantile(0.75):.3g}"
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    halves = HALVES & set(sys.argv) or HALVES
    if "answers" in halves:
        ratings = read_ratings()
        vectors = read_vectors("minilm", ratings.words)
        for kind, count in [("label", 300), ("select", 200), ("rank", 100)]:
            answers = simulated(ratings, vectors, kind, count)
            of_answers(f"{count} simulated, {kind}", answers, "utility")
        modes = read_answers(DATA / "modechoice/modechoice.csv", attributes="gc,ttme")
        of_answers("modechoice, slopes", modes, "slope")
    if "lists" in halves:
        groups = DATA / "lundin2020/diagnostic_group_codes.xlsx"
        studies = {
            "hills2012": read_lists(DATA / "hills2012/psyrev_data.txt"),
            "lundin2020": read_lists(DATA / "lundin2020/sz_data.txt", groups=groups),
        }
        for model in ("hierarchical", "personal"):
            for title, lists in studies.items():
                of_lists(title, lists, model)
