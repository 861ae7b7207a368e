"""The verdict on how many histories there are. It has no peer, and its targets are in wall time."""

import time

import numpy as np

from benchmarks.measure import row, traced
from benchmarks.trials.verdict import mocks
from pychem import gce, inference


def rows():
    rng, pair = np.random.default_rng(0), (gce.MW_FID, gce.DWARF_FID)
    samples = {
        "one history, 100 stars": (mocks.mixture(pair[1:], (100,), 0.05, rng), "about 1 s"),
        "two histories, 100 stars": (mocks.mixture(pair, (50, 50), 0.05, rng), "about 1 s"),
        "two histories, 30,000 stars": (mocks.mixture(pair, (27_000, 3000), 0.05, rng), "4 s"),
        "two histories, a million stars": (mocks.mixture(pair, (900_000, 100_000), 0.05, rng), "4 s"),
    }
    for name, (stars, target) in samples.items():
        memory = traced(lambda stars=stars: inference.count_histories(stars, rng=0))[1]
        start = time.perf_counter()
        inference.count_histories(stars, rng=0)
        yield row(f"Verdict (wall time), {name}, 17 elements", time.perf_counter() - start, memory, target=target)
