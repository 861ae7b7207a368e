"""CPU time of Ward's method and Isomap. Larger samples are the red clump redrawn within its errors."""

from functools import cache, partial

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.manifold import Isomap

from benchmarks.measure import RED_CLUMP, compare, row, traced
from pychem import catalog, stats


@cache
def abundances():
    return catalog.read(RED_CLUMP).abundances()


def red_clump(n, rng):
    found = abundances()
    rows = rng.integers(len(found.values), size=n)
    x = found.values[:n] if n <= len(found.values) else rng.normal(found.values[rows], found.errors[rows])
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


def ward(name, x, target="", **peers):
    peers = {"fastcluster": fastcluster.linkage_vector} | peers
    jobs = {peer: partial(run, x, "ward") for peer, run in peers.items()}
    return compare(f"Ward, {len(x):,} {name}", partial(stats.hclust, x, backend="python"), jobs, target=target)


def isomap(name, x, target=""):
    peer = {"scikit-learn": partial(Isomap().fit_transform, x)}
    return compare(f"Isomap, {len(x):,} {name}", partial(stats.isomap, x), peer, target=target)


def rows():
    rng = np.random.default_rng(0)
    stored = {"fastcluster's matrix": fastcluster.linkage}
    yield ward("stars", red_clump(200, rng), "1x", **stored)
    yield ward("stars", red_clump(1000, rng), **stored)
    yield ward("stars, rounded (R's ties)", red_clump(5000, rng).round(1), "1x", **stored)
    yield ward("stars in 2 columns, rounded (R's ties)", red_clump(5000, rng)[:, :2].round(1), "1x")
    yield ward("stars", red_clump(27_238, rng), "25x; 50 MB")
    yield ward("spectra of 4,000 pixels", rng.normal(size=(701, 4000)), "1x", scipy=linkage, **stored)
    n = 6000
    along = np.linspace(0, 1, n)[:, None]
    awkward = {
        "copies of 300 rows": rng.normal(size=(300, 19))[rng.integers(300, size=n)],
        "on a noise-free curve": np.hstack([np.sin(3 * along), along**2, np.exp(along)]),
        "in blobs 1,000 sigma apart": rng.normal(size=(n, 19)) + 1000 * (along > 0.5),
        "in 2 columns": rng.normal(size=(n, 2)),
        "in 40 columns": rng.normal(size=(n, 40)),
    }
    for name, x in awkward.items():
        yield ward(name, x, "1x")
    for n in (100_000, 300_000):
        yield row(f"Ward, {n:,} stars", *traced(partial(stats.hclust, red_clump(n, rng), backend="python")))

    x = red_clump(27_238, rng)
    yield isomap("stars", x[:10_000], "50x")
    yield isomap("stars, one of them at 1e6", np.vstack([x[:1999], np.full(19, 1e6)]))
    yield isomap("spectra of 2,000 pixels", rng.normal(size=(100, 2000)))
    yield row("Isomap, 27,238 stars", *traced(partial(stats.isomap, x)), target="1.8 GB")
    yield row("Isomap, 10,000 stars, low memory", *traced(partial(stats.isomap, x[:10_000], low_memory=True)))
