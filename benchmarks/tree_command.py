"""`pychem tree` with its defaults, from a cold start, and transfer support beside phangorn's."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import r_bridge
from benchmarks.measure import compare, row, run_command, shared
from pychem import gce, phylo


def by_phangorn(tree, others):
    from rpy2 import rinterface

    rinterface.globalenv["text"] = rinterface.StrSexpVector([each.to_newick() for each in (tree, *others)])
    rinterface.evalr("own <- ape::read.tree(text = text[1]); others <- ape::read.tree(text = text[-1])")
    return lambda: rinterface.evalr("phangorn::transferBootstrap(own, others)")


def rows():
    tracks, rng = gce.evolve(gce.FIDUCIALS), np.random.default_rng(0)
    if r_bridge.available("phangorn"):
        for n, count in ((100, 100), (1000, 10)):
            found = phylo.supported_nj(gce.mock_stars(tracks, n, errors=0.05, rng=rng), redraws=count, rng=rng)
            others = [found.redrawn(k) for k in range(count)]
            ours, peer = partial(phylo.transfer_support, found.tree, others), by_phangorn(found.tree, others)
            yield compare(f"Transfer support, {n:,} tips, a tree", ours, {"phangorn": peer}, per=count)
    with tempfile.TemporaryDirectory() as folder:
        small, output = Path(folder, "stars.csv"), Path(folder, "tree")
        gce.mock_stars(tracks, 100, errors=0.05, rng=rng).to_pandas().to_csv(small, index=False)
        times = [run_command("tree", small, "-o", output) for _ in range(2)]  # The first may compile.
        yield row("`tree`, 100 stars, with the verdict", *times[-1], target="5 s")
        if (red_clump := shared("data/apogee/rc_dr14_27238.fits")).exists():
            yield row("`tree`, 27,238 stars", *run_command("tree", red_clump, "-o", output), target="90 s")
