"""CPU time a tree, from 17 abundances a tip. Distances are included for all."""

from functools import partial

import anjl
import numpy as np
from scipy.spatial.distance import pdist, squareform

import r_bridge
from benchmarks.measure import compare
from pychem import gce, phylo, stats


def mock_stars(shape, error, rng):
    steps = np.vstack(gce.evolve(gce.FIDUCIALS).abundances)
    return rng.normal(steps[rng.integers(len(steps), size=shape)], error)


def by_anjl(stack):
    for points in stack:
        anjl.dynamic_nj(squareform(pdist(points).astype("f4")), parallel=False, copy=False)


def boot_phylo(points):
    from rpy2 import rinterface

    rinterface.globalenv["x"] = rinterface.FloatSexpVector(points.ravel("F"))
    rinterface.evalr("x <- matrix(x, ncol = 17); build <- function(x) ape::nj(dist(x))")
    return lambda: rinterface.evalr("ape::boot.phylo(build(x), x, build, B = 1000, quiet = TRUE)")


def by_phangorn(tree, others):
    from rpy2 import rinterface

    rinterface.globalenv["text"] = rinterface.StrSexpVector([each.to_newick() for each in (tree, *others)])
    rinterface.evalr("own <- ape::read.tree(text = text[1]); others <- ape::read.tree(text = text[-1])")
    return lambda: rinterface.evalr("phangorn::transferBootstrap(own, others)")


def rows():
    rng = np.random.default_rng(0)
    for count, n in [(1000, 100), (10, 800), (1, 5000), (1, 10_000)]:
        for kind, stack in [
            ("0.15 dex", mock_stars((count, n), 0.15, rng)),
            ("0.01 dex", mock_stars((count, n), 0.01, rng)),
            ("one blob", rng.normal(size=(count, n, 17))),
        ]:
            ours = partial(phylo.nj_many, stack, backend="python")
            yield compare(f"NJ, {n:,} tips, {kind}", ours, {"anjl": partial(by_anjl, stack)}, per=count, target="5x")

    points = mock_stars(5000, 0.08, rng)
    matrix = squareform(pdist(points))
    peer = {"anjl": lambda: anjl.dynamic_nj(matrix.astype("f4"), parallel=False, copy=False)}
    yield compare("NJ from a 5,000-row matrix", partial(stats.nj, matrix, backend="python"), peer, target="9x")
    yield compare("NJ from the same, condensed", partial(stats.nj, pdist(points), backend="python"))
    support = partial(phylo.supported_nj, errors=0.08, rng=0, backend="python")
    yield compare("200 redraws of 1,000 stars", partial(support, points[:1000], redraws=200), target="2 s")
    if r_bridge.available("ape"):
        yield compare(
            "1,000 redraws of 100 stars",
            partial(support, points[:100]),
            {"boot.phylo": boot_phylo(points[:100])},
            target="10x",
        )
        for n in (100, 800):
            job = partial(phylo.nj, points[:n])
            yield compare(f"One tree of {n} tips", partial(job, backend="python"), {"R": partial(job, backend="r")})
    if r_bridge.available("phangorn"):
        for n, count in ((100, 100), (1000, 10)):
            found = phylo.supported_nj(points[:n], errors=0.08, redraws=count, rng=rng)
            others = [found.redrawn(k) for k in range(count)]
            ours, peer = partial(phylo.transfer_support, found.tree, others), by_phangorn(found.tree, others)
            yield compare(f"Transfer support, {n:,} tips, a tree", ours, {"phangorn": peer}, per=count)
