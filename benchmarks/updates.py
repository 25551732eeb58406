"""The low-rank update against a dense one, and how long a person waits for the next question."""

import copy
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from measure import seconds, show
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from swirlmc.data import read_ratings, read_vectors
from swirlmc.inference import Gaussian, Learner
from swirlmc.models import SimulatedAnnotator

D = 385


def dense_update(mean, covariance, items, chosen):
    """The published bound, maximised by L-BFGS over a mean and a d × d root, with its gradient."""
    precision, start = np.linalg.inv(covariance), np.linalg.cholesky(covariance)
    constant = np.log(start.diagonal()).sum() - D / 2

    def loss(values):
        mu, root = values[:D], np.tril(values[D:].reshape(D, D))
        spread, pulled, gap = items @ root, precision @ root, precision @ (mu - mean)
        exponents = items @ mu + (spread**2).sum(axis=1) / 2
        w = special.softmax(exponents)
        kl = ((pulled * root).sum() + gap @ (mu - mean)) / 2 + constant
        kl -= np.log(np.abs(root.diagonal())).sum()
        d_root = np.tril(pulled + (items.T * w) @ spread) - np.diag(1 / root.diagonal())
        value = kl - items[chosen] @ mu + special.logsumexp(exponents)
        return value, np.append(gap - items[chosen] + w @ items, d_root)

    return -optimize.minimize(loss, np.append(mean, start), jac=True, method="L-BFGS-B").fun


def against_dense():
    rng, belief = np.random.default_rng(0), Gaussian(np.zeros(D), np.ones(D))

    def items():
        return np.column_stack([rng.normal(size=(4, D - 1)) / np.sqrt(D - 1), np.ones(4)])

    for _ in range(100):
        belief.select(items(), 0, centred=False)
    shown, mean, covariance = items(), belief.mean.copy(), belief.covariance
    ours = copy.deepcopy(belief).select(shown, 1, centred=False).bound
    print(f"Bounds: low-rank {ours:.6f}, dense {dense_update(mean, covariance, shown, 1):.6f}")
    (dense,) = seconds(lambda: dense_update(mean, covariance, shown, 1), rounds=3)
    (low_rank,) = seconds(lambda: belief.select(items(), 1, centred=False), calls=50)
    print(f"An update at d = {D}: low-rank {low_rank * 1e3:.2f} ms, dense {dense * 1e3:.0f} ms")
    show("Dense time over low-rank time", dense / low_rank, least=100)


def waiting(ratings, vectors):
    for question, size in [("label", 1), ("select", 4), ("rank", 4), ("rank", 8)]:
        learner = Learner(ratings.words, vectors, question=question, set_size=size)
        annotator, times = SimulatedAnnotator(ratings, 1), []
        for _ in range(101):
            start = time.perf_counter()
            learner.tell(annotator(learner.ask()))
            times.append(time.perf_counter() - start)
        print(f"{question}, {size} of {len(ratings):,} words: slowest {max(times[1:]):.3f} s")
        show("  Median seconds to choose and update", np.median(times[1:]), most=0.1)


def peak_megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


if __name__ == "__main__":
    if sys.argv[1:] == ["waiting"]:
        waiting(*pickle.load(sys.stdin.buffer))
        show("Peak memory of the whole process, MB", peak_megabytes(), most=500)
    else:
        with threadpool_limits(1):
            against_dense()
        ratings = read_ratings()
        # In a process of its own, which has not loaded MiniLM or compiled anything.
        both = pickle.dumps((ratings, read_vectors("minilm", ratings.words)))
        subprocess.run([sys.executable, __file__, "waiting"], input=both, check=True)
