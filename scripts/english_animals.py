"""Makes data/norms/english-animals.nc, the built-in prior on words, from hills2012 alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from swirlmc.analysis import make_norms
from swirlmc.data import load_dataset
from swirlmc.data.norms.words import ReferenceWords
from swirlmc.inference import fit
from swirlmc.models import Swirl

if __name__ == "__main__":
    result = fit(Swirl.preset("hierarchical"), load_dataset("hills2012"), seed=1)
    norms = make_norms(
        result,
        category="animals",
        language="en",
        time_limit=180,
        mode="typed",
        description="A prior on words, and not clinical norms.",
        words_only=True,
    )
    # These lists are public, so their rarer words and pairs may be kept, with fingerprints.
    log_sizes = np.log(result.posterior["sizes"].mean(["chain", "draw", "group"]).to_numpy())
    about = {name: getattr(norms.words, name) for name in ("category", "language", "citation")}
    words = ReferenceWords.of(result.data, log_sizes, is_public=True, **about)
    replace(norms, words=words).save(Path(__file__).parents[1] / "data/norms/english-animals.nc")
