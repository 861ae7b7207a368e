"""Name the tables to make, of one, several, grid and real; by default all. It takes about a quarter of an hour."""

import sys
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.trials.verdict import mocks, real
from pychem import gce, inference, phylo
from pychem.studies.histories import ERRORS, THRESHOLDS

#: The rule was chosen on mocks from other seeds.
SEED = 1000
VERDICTS = ("one", "several", "broadened", "untested")
FIDUCIALS = {"mw-fid": gce.MW_FID, "dwarf-fid": gce.DWARF_FID}
FEW = ("Fe", "Mg", "Si", "Ca")


def header(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def trials(name, make, count):
    """Each row of a table has its own streams, so that any can be run alone."""
    for index in range(count):
        rng = np.random.default_rng([SEED, index, *name.encode()])
        yield inference.count_histories(make(rng), rng=rng)


def tally(found):
    counts = Counter(each.verdict for each in found)
    return [counts[verdict] for verdict in VERDICTS]


def placed(found):
    """The share of stars that are in the history that holds most of their origin's, or the other way round if less."""
    table = pd.crosstab(found.history, found.stars["origin"]).to_numpy()
    return min(table.max(axis=0).sum(), table.max(axis=1).sum()) / table.sum()


def one():
    header("One history", "Mocks", *VERDICTS)
    cases = {"Plain": ((), 50)} | {flaw[0].upper() + flaw[1:]: ((flaw,), 25) for flaw in mocks.FLAWS}
    for name, (flaws, count) in (cases | {"All five at once": (mocks.FLAWS, 25)}).items():
        row(name, count, *tally(trials(name, partial(mocks.one_history, flaws=flaws), count)))
    row("A disc: a continuum of histories", 20, *tally(trials("disc", mocks.disc, 20)))


def several():
    header("Several histories", "Mocks", *VERDICTS, "Right count", "Stars placed right", "Error of the shares")
    pair = partial(mocks.mixture, FIDUCIALS.values())
    cases = {
        "Fiducials, 50:50, 100 stars": (lambda rng: pair((50, 50), 0.05, rng), 40),
        "Fiducials, 90:10, 300 stars": (lambda rng: pair((270, 30), 0.05, rng), 40),
        "Fiducials, 10:90, 300 stars": (lambda rng: pair((30, 270), 0.05, rng), 10),
        "Fiducials, 50:50, 100 stars, only Fe, Mg, Si, Ca": (lambda rng: pair((50, 50), 0.05, rng, FEW), 15),
        "Fiducials, 90:10, 300 stars, only Fe, Mg, Si, Ca": (lambda rng: pair((270, 30), 0.05, rng, FEW), 15),
        "Two random histories": (partial(mocks.random_mixture, 2), 10),
        "Three random histories": (partial(mocks.random_mixture, 3), 10),
    }
    sure = []
    for name, (make, count) in cases.items():
        found = list(trials(name, make, count))
        right = [each for each in found if each.count == len(set(each.stars["origin"]))]
        misses = [
            np.abs(
                np.sort(each.shares) - np.sort(np.unique_counts(each.stars["origin"]).counts) / len(each.stars)
            ).max()
            for each in right
        ]
        scores = (f"{np.mean([*map(placed, right)]):.1%}", f"{np.mean(misses):.3f}") if right else ("", "")
        row(name, count, *tally(found), len(right), *scores)
        for each in right:
            origin_of = pd.crosstab(each.history, each.stars["origin"]).idxmax(axis=1)
            sure += zip(
                each.probabilities.max(axis=1), origin_of[each.history].to_numpy() == each.stars["origin"], strict=True
            )
    header("A star's probability", "Stars", "Their mean probability", "Placed right")
    stars = pd.DataFrame(sure, columns=["chance", "right"])
    for span, part in stars.groupby(pd.cut(stars["chance"].clip(upper=1), [0, 0.7, 0.9, 0.99, 1]), observed=True):
        row(f"{span.left:g} to {span.right:g}", f"{len(part):,}", *(f"{mean:.1%}" for mean in part.mean()))


def grid(count=20):
    purities = [f"Trees with P > {threshold}" for threshold in THRESHOLDS]
    header("Fiducial", "Error (dex)", "Mocks", *VERDICTS, *purities, f"several among those with P > {THRESHOLDS[0]}")
    names = list(gce.PAPER_GRID)
    for name, fiducial in FIDUCIALS.items():
        for error in ERRORS:

            def make(rng, fiducial=fiducial, error=error):
                return mocks.mixture([fiducial, gce.PAPER_GRID[mocks.pick(names, rng)]], (50, 50), error, rng)

            found = list(trials(f"{name} {error}", make, count))
            trees = [phylo.nj(each.stars.abundances(over="H").values, backend="python") for each in found]
            purity = np.array([tree.purity(each.stars["origin"]) for tree, each in zip(trees, found, strict=True)])
            both = sum(each.verdict == "several" and p > THRESHOLDS[0] for each, p in zip(found, purity, strict=True))
            row(name, error, count, *tally(found), *((purity > level).sum() for level in THRESHOLDS), both)


def real_samples(seeds=2):
    for title, samples in (("Looked at", real.consulted()), ("Held back", real.held_back())):
        header(title, "Stars", "Abundances", f"Verdict, {seeds} seeds", "Gain", "Shares")
        for name, stars in samples.items():
            found = [inference.count_histories(stars, rng=SEED + seed) for seed in range(seeds)]
            counts, first = Counter(each.verdict for each in found), found[0]
            verdicts = ", ".join(f"{verdict} ({n})" if len(counts) > 1 else verdict for verdict, n in counts.items())
            shares = [":".join(f"{100 * share:.0f}" for share in x.shares) for x in found if x.verdict == "several"]
            gain = f"{max(first.gains[1], 0):.0f}" if first.fits else ""
            row(name, f"{len(stars):,}", len(first.labels), verdicts, gain, ", ".join(shares))


if __name__ == "__main__":
    tables = {"one": one, "several": several, "grid": grid, "real": real_samples}
    for table in sys.argv[1:] or tables:
        tables[table]()
