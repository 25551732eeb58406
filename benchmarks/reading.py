"""Reading ten times the responses. Simulated data."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import seconds, show

from swirlmc.data import read_lists

LENGTH = 25


def files(responses, folder):
    rng, people = np.random.default_rng(0), responses // LENGTH
    words = np.array([f"Word_{n}" for n in range(3000)])[rng.integers(3000, size=(people, LENGTH))]
    wide = pd.DataFrame(words, columns=[f"Response_{t + 1}" for t in range(LENGTH)])
    wide.to_csv(folder / f"wide{responses}.csv", index_label="ID")
    subject, position = np.divmod(np.arange(responses), LENGTH)
    long = {"subject": subject, "group": subject % 2, "position": position, "item": words.ravel()}
    pd.DataFrame(long).to_csv(folder / f"long{responses}.csv", index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sizes = (100_000, 1_000_000)
        for size in sizes:
            files(size, Path(name))
        for layout in ("long", "wide"):
            readers = [partial(read_lists, Path(name, f"{layout}{size}.csv")) for size in sizes]
            small, large = seconds(*readers, rounds=3)
            print(f"{layout}: 100,000 responses in {small:.2f} s, 1,000,000 in {large:.2f} s")
            show("Time for ten times the responses", large / small, most=12)
