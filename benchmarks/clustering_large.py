"""CPU time and memory of Ward's method at the size of a survey, each from one run."""

from functools import partial

import numpy as np

from benchmarks.clustering import red_clump
from benchmarks.measure import row, traced
from pychem import stats


def rows(sizes=(100_000, 300_000)):
    rng = np.random.default_rng(0)
    stats.hclust(red_clump(2000, rng), backend="python")  # Loads the compiled code.
    for n in sizes:
        yield row(f"Ward, {n:,} stars", *traced(partial(stats.hclust, red_clump(n, rng), backend="python")))
