"""The tables of docs/trees.md, by `python -m benchmarks.trials.support`."""

import itertools

import numpy as np
import pandas as pd

from pychem import gce, phylo
from pychem.studies import referee
from pychem.studies.referee.agreement import adjusted_rand

LEVELS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 1.01]
ERRORS = (0.01, 0.05, 0.15)


def against_truth(true, error, redraws, rng):
    """For each inner edge of the noisy tree: its smaller side, its supports and its likeness to the noise-free tree."""
    tree = phylo.supported_nj(rng.normal(true, error), error, redraws=redraws, rng=rng, backend="python").tree
    _, first, end = tree.tip_ranges()
    likeness = phylo.transfer_support(tree, [phylo.nj(true, backend="python")])
    table = tree.to_pandas().assign(stars=np.minimum(end - first, len(true) - end + first), likeness=likeness)
    return table[table["stars"] > 1]


def fiducial_edges(n, error, samples, redraws, rng):
    """From samples of n of the two fiducial models' 800 time steps."""
    steps = np.vstack(gce.evolve(gce.FIDUCIALS).abundances)
    return pd.concat(against_truth(rng.choice(steps, n, replace=False), error, redraws, rng) for _ in range(samples))


def show(title, header, rows):
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    print(*("| " + " | ".join(row) + " |" for row in rows), sep="\n")


def calibration(rng):
    def cells(support, truth):
        bins = [truth[np.digitize(support, LEVELS) == k] for k in range(1, len(LEVELS))]
        return [f"{each.mean():.0%} of {len(each):,}" if len(each) else "" for each in bins]

    found = {
        f"{n} stars, {error} dex": fiducial_edges(n, error, samples, 200, rng)
        for n, samples in ((100, 150), (700, 8))
        for error in ERRORS
    }
    header = ["Support", *(f"{low:g} to {min(high, 1):g}" for low, high in itertools.pairwise(LEVELS))]
    exact = [[name, *cells(each["support"], each["likeness"] == 1)] for name, each in found.items()]
    show("Exact support: how often the split is in the noise-free tree", header, exact)
    transfer = [[name, *cells(each["transfer"], each["likeness"])] for name, each in found.items()]
    show("Transfer support: the mean likeness to the noise-free tree", header, transfer)


def nothing_to_find(rng):
    """Stars that are all alike but for their errors, and the stars of one history."""
    one = gce.evolve({"one": gce.MW_FID})
    samples = {
        "Errors alone": lambda n: rng.normal(0, 0.05, (n, 17)),
        "One history": lambda n: gce.mock_stars(one, n, errors=0.05, rng=rng).abundances(over="H").values,
    }
    rows = []
    for (name, draw), (n, count) in itertools.product(samples.items(), ((100, 40), (700, 5))):
        trees = [phylo.supported_nj(draw(n), 0.05, redraws=100, rng=rng, backend="python").tree for _ in range(count)]
        inner = pd.concat(tree.to_pandas().query(f"child > {n}") for tree in trees)
        main = np.median([tree.transfer[tree.bipartition().edge] for tree in trees])
        shares = (inner["support"] >= 0.95).mean(), (inner["transfer"] >= 0.5).mean(), (inner["transfer"] >= 0.7).mean()
        rows.append([f"{name}, {n} stars", *(f"{share:.1%}" for share in shares), f"{main:.0%}"])
    header = [
        "Mock",
        "Exact, 95% or more",
        "Transfer, 50% or more",
        "Transfer, 70% or more",
        "Transfer of the middle edge",
    ]
    show("Branches with support where there are no separate origins", header, rows)


def steps(rng):
    rows = []
    models = {"mw-fid": {"one": gce.MW_FID}, "dwarf-fid": {"one": gce.DWARF_FID}, "Both, 50:50": gce.FIDUCIALS}
    for name, tracks in ((name, gce.evolve(each)) for name, each in models.items()):
        cells = []
        for n, error in ((100, 0.02), (100, 0.05), (100, 0.15), (500, 0.05)):
            said = []
            for stars in (gce.mock_stars(tracks, n, errors=error, rng=rng) for _ in range(30)):
                branches = phylo.nj(stars, backend="python").cut(2)
                only = referee.metallicity_steps(branches, stars, stars.labels("H")).only_metallicity
                said.append((only, only and adjusted_rand(branches, stars["origin"]) > 0.5))
            share, of_origins = np.mean(said, axis=0)
            cells.append(f"{share:.0%}" + f" ({of_origins:.0%})" * (len(tracks) > 1))
        rows.append([name, *cells])
    header = ["Mock", "100 stars, 0.02 dex", "0.05 dex", "0.15 dex", "500 stars, 0.05 dex"]
    show("Two branches called steps in metallicity (and yet matching the origins)", header, rows)


if __name__ == "__main__":
    for trial in (calibration, nothing_to_find, steps):
        trial(np.random.default_rng(0))
