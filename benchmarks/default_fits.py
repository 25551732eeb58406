"""Whether default fits of the public data pass their checks, and how far NUTS has to go.

Where people marked their own switches, each method is scored against those.

Arguments: the number of seeds (3), then any of the studies' names.
"""

import sys
import time
import warnings
from functools import partial

from measure import DATA

from swirlmc.analysis.lists.clusters import cluster_tables
from swirlmc.data import load_dataset, read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl

NOUR = partial(read_lists, DATA / "nour2023/lists.csv", DATA / "nour2023/people.csv")
STUDIES = {
    "lundin2020": (Swirl.preset("hierarchical"), partial(load_dataset, "lundin2020")),
    "nour2023": (Swirl.preset("hierarchical", joint=True), NOUR),
}
STUDIES |= {
    name: (Swirl.preset("foraging"), partial(load_dataset, "kumar2024", category=name))
    for name in ("animals", "foods", "occupations")
}


def show_repeats(result):
    lists = result.data
    simulated = result.posterior_predictive(responses=False)["posterior_predictive"]["repeats"]
    for name in lists.categories:
        own = (lists.table["category"] == name).to_numpy()
        lower, upper = simulated.isel(list=own).sum("list").quantile([0.025, 0.975]).to_numpy()
        print(f"  {name}: {lists.repeats[own].sum()} repeats; predicted {lower:.0f} to {upper:.0f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    seeds, *names = sys.argv[1:] or ["3"]
    for seed in range(1, int(seeds) + 1):
        for name in names or STUDIES:
            model, read = STUDIES[name]
            lists, start = read(), time.process_time()
            result = fit(model, lists, seed=seed, progress=False)
            checks, settings = result.diagnostics, result.settings
            print(
                f"{name}, {model.name}, seed {seed}: {'passed' if checks.ok else 'FAILED'} at "
                f"{settings['draws']} draws and target_accept {settings['target_accept']}; R-hat "
                f"{checks.max_rhat:.4f}, ESS {min(checks.min_ess_bulk, checks.min_ess_tail):.0f}, "
                f"{checks.divergences} divergences; {time.process_time() - start:.0f} s of CPU",
                flush=True,
            )
            if model.joint:
                show_repeats(result)
            if lists.marked_switches is not None:
                print(cluster_tables(result)["switch_methods"].round(3).to_string(index=False))
