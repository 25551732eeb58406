"""The fused kernels against the dense graphs, scaling, and the MLE's memory."""

import resource
import subprocess
import sys
from functools import partial

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from measure import peak_bytes, seconds, show

from swirlmc.data import load_dataset
from swirlmc.inference import fit
from swirlmc.models import RunsList, Swirl, SwirlList
from swirlmc.models.lists.families.urn.dense import dense_log_probability
from swirlmc.models.lists.speakers import Speakers
from swirlmc.models.lists.study import SimulatedGroup, plain_urns, simulate_study

LENGTH = 40


def swirl_log_probability(lists, beta, gamma, urn):
    return pm.logp(SwirlList.dist(beta, log_alpha=gamma, urn=urn, lengths=LENGTH), lists)


def value_and_gradient(form, responses, items=700):
    rng, count = np.random.default_rng(0), responses // LENGTH
    beta, gamma, urn = rng.normal(0, 1.5, (1, items)), np.full(count, -3.0), np.zeros(count, int)
    who = Speakers(urn, np.arange(count), {"alpha": np.exp(gamma)})
    lists = plain_urns(beta).draw(rng, np.full(count, LENGTH), who)[0]
    inputs = [pt.matrix(shape=beta.shape), pt.vector(shape=gamma.shape)]
    total = form(lists, *inputs, urn).sum()
    function = pytensor.function(inputs, [total, *pt.grad(total, inputs)], trust_input=True)
    return partial(function, beta, gamma), lists.nbytes + beta.nbytes + gamma.nbytes


def large_mle():
    beta = np.random.default_rng(0).normal(0, 0.5, 5000)
    lists, _ = simulate_study({"all": SimulatedGroup(2500, LENGTH, 0.05)}, beta, seed=0)
    result = fit(Swirl(), lists, "mle", progress=False)
    print(f"MLE of {lists!r}: {result.seconds['run']:.2f} s")
    show("Peak memory of its whole process, MB", resource.getrusage(0).ru_maxrss / 1000, most=1000)


def runs_against_dense():
    model = Swirl(runs=True)
    lists = model.prepare(load_dataset("hills2012"))
    padded, similarity = lists.padded(), lists.similarity.among(lists.items)
    beta, gamma, eta, decay = inputs = [pt.matrix(shape=(1, len(lists.items))), *pt.scalars("abc")]
    shared = beta, pt.full(len(lists), gamma), np.zeros(len(lists), int)
    cueing = {"similarity": similarity, "eta": eta, "lag_weights": [1, decay]}
    runs = RunsList.dist(beta, log_alpha=gamma, urn=0, lengths=lists.lengths, **cueing)
    forms = (
        pm.logp(runs, padded),
        dense_log_probability(padded, *shared, eta * similarity[None], [1, decay]),
    )
    values = np.log(lists.item_counts)[None], -4.0, 5.0, 0.3
    fused, dense = (
        partial(pytensor.function(inputs, [x.sum(), *pt.grad(x.sum(), inputs)]), *values)
        for x in forms
    )
    np.testing.assert_allclose(fused()[1], dense()[1], atol=1e-7)
    fused_time, dense_time = seconds(fused, dense, calls=5)
    print(f"runs on hills2012: fused {fused_time * 1e3:.1f} ms, dense {dense_time * 1e3:.0f} ms")
    show("Fused time over dense time", fused_time / dense_time, most=0.2)


def main():
    # First and in a process of its own, because a child inherits its parent's peak.
    subprocess.run([sys.executable, __file__, "mle"], check=True)
    fused, fused_input = value_and_gradient(swirl_log_probability, 10_000)
    larger, larger_input = value_and_gradient(swirl_log_probability, 100_000)
    dense, _ = value_and_gradient(dense_log_probability, 10_000)
    np.testing.assert_allclose(fused()[1], dense()[1], atol=1e-8)

    (dense_time,) = seconds(dense, calls=3)
    fused_time, larger_time = seconds(fused, larger, rounds=15, calls=200)
    print(f"10,000 responses: fused {fused_time * 1e6:.0f} µs, dense {dense_time * 1e3:.0f} ms")
    show("Dense time over fused time", dense_time / fused_time, least=500)
    show("Time for ten times the responses", larger_time / fused_time, most=12)
    memory = (peak_bytes(larger) + larger_input) / (peak_bytes(fused) + fused_input)
    show("Memory for ten times the responses, inputs included", memory, most=12)
    runs_against_dense()


if __name__ == "__main__":
    large_mle() if sys.argv[1:] == ["mle"] else main()
