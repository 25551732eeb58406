"""Whether default fits of the public data pass their checks, and how far NUTS has to go.

Arguments: the number of seeds (3), then any of the studies' names.
"""

import sys
import time
import warnings

import measure  # noqa: F401  (it says where the data are)

from swirlmc.data import load_dataset
from swirlmc.inference import fit
from swirlmc.models import Swirl

STUDIES = {"lundin2020": ("hierarchical", "lundin2020", {})}
STUDIES |= {
    name: ("foraging", "kumar2024", {"category": name})
    for name in ("animals", "foods", "occupations")
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    seeds, *names = sys.argv[1:] or ["3"]
    for seed in range(1, int(seeds) + 1):
        for name in names or STUDIES:
            preset, source, options = STUDIES[name]
            lists, start = load_dataset(source, **options), time.process_time()
            result = fit(Swirl.preset(preset), lists, seed=seed, progress=False)
            checks, settings = result.diagnostics, result.settings
            print(
                f"{name}, {preset}, seed {seed}: {'passed' if checks.ok else 'FAILED'} at "
                f"{settings['draws']} draws and target_accept {settings['target_accept']}; R-hat "
                f"{checks.max_rhat:.4f}, ESS {min(checks.min_ess_bulk, checks.min_ess_tail):.0f}, "
                f"{checks.divergences} divergences; {time.process_time() - start:.0f} s of CPU",
                flush=True,
            )
