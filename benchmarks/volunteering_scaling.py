"""What ten times the documents cost: reading them, training all six, and making every table."""

import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

from measure import DATA, peak_bytes, show

from swirlmc.analysis import classify_documents
from swirlmc.data import SwirlWarning, load_dataset, read_corpus, read_volunteered
from swirlmc.models import simulate_volunteering


def job(lists, path):
    classify_documents(lists, read_corpus(path), progress=False).tables()


def cpu_seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def compare(title, lists, corpus):
    frame = corpus.to_frame().sample(frac=1, random_state=1)
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for size in (len(frame) // 10, len(frame)):
            path = Path(folder, f"{size}.jsonl")
            frame.head(size).to_json(path, orient="records", lines=True)
            jobs.append(partial(job, lists, path))
        jobs[0]()
        small, large = map(min, zip(*(map(cpu_seconds, jobs) for _ in range(2)), strict=True))
        less, more = (peak_bytes(each) / 1e6 for each in jobs)
    print(f"{title}, {len(frame) // 10:,} and {len(frame):,} documents")
    show(f"  CPU time, {small:.2f} s and {large:.2f} s", large / small, most=12)
    show(f"  Peak memory, {less:.1f} MB and {more:.1f} MB", more / less, most=12)


if __name__ == "__main__":
    warnings.simplefilter("ignore", SwirlWarning)
    listed = read_volunteered(DATA / "volunteered/movies.csv")
    compare("Real reviews", listed, load_dataset("polarity"))
    compare("Simulated", *simulate_volunteering(documents=50_000))
