"""The tables of docs/populations.md, by `python -m benchmarks.trials.groups`, or name some of its last functions."""

import functools
import sys

import numpy as np
import pandas as pd

from benchmarks.measure import shared
from pychem import catalog, gce, phylo, populations, stats
from pychem.populations.mixture import refined_groups
from pychem.studies import populations as study
from pychem.studies.referee.agreement import adjusted_rand
from pychem.studies.referee.origins import iron_ranges

ELEMENTS = ("Mg", "Si", "Ca", "Ti", "Mn", "Ni", "Al", "O", "Na", "Cr", "Co", "Cu", "Zn", "Y")
RATIOS = ["[Fe/H]", *(f"[{each}/Fe]" for each in ELEMENTS)]
SIZES = (100, 300, 2000)
TRIALS = 20
ERROR = 0.02
RED_CLUMP = "apogee/rc_dr14_27238.fits"
HARPS = "abundances/DelgadoMena20172019.fits"


def observed(shape, rng, scatter=ERROR):
    """A shape in dex, turned at random into 3 to 15 ratios, with errors."""
    n, width = shape.shape
    d = rng.integers(max(3, width), len(RATIOS) + 1)
    values = shape @ np.linalg.qr(rng.normal(size=(d, width)))[0].T + rng.normal(0, scatter, (n, d))
    return catalog.read(dict(zip(RATIOS, values.T, strict=False)) | {f"e_{each}": [ERROR] * n for each in RATIOS[:d]})


def arc(n, turn, rng):
    angle = rng.uniform(0, 2 * np.pi * turn, n)
    return 0.3 * np.column_stack([np.cos(angle), np.sin(angle)])


def parabola(x):
    return 0.2 * np.column_stack([x, x**2])


def blobs(shares, apart, n, rng):
    """Round groups whose centres are all ``apart`` standard deviations from each other."""
    origin = np.arange(len(shares)).repeat(np.round(n * np.divide(shares, sum(shares))).astype(int))
    return observed(np.eye(len(shares))[origin] * apart * 0.04 / np.sqrt(2), rng, 0.04)


@functools.cache
def tracks():
    return gce.evolve(gce.FIDUCIALS)


def milky_way(n, rng, **options):
    return gce.mock_stars({"mw": gce.evolve(gce.MW_FID)}, n, rng=rng, **options)


SINGLE = {
    "A correlated Gaussian": lambda n, rng: observed(rng.normal(0, [0.2, 0.08, 0.04], (n, 3)), rng),
    "Skewed (log-normal)": lambda n, rng: observed(0.1 * rng.lognormal(0, 0.7, (n, 3)), rng),
    "Heavy-tailed (Student-t, 3)": lambda n, rng: observed(
        rng.normal(0, [0.1, 0.05, 0.05], (n, 3)) / np.sqrt(rng.chisquare(3, (n, 1)) / 3), rng
    ),
    "An evenly filled line": lambda n, rng: observed(rng.uniform(0, 1, (n, 1)), rng),
    "A parabola, Gaussian along it": lambda n, rng: observed(parabola(rng.normal(size=n)), rng),
    "A parabola, evenly filled": lambda n, rng: observed(parabola(rng.uniform(-1.5, 1.5, n)), rng),
    "A half circle, evenly filled": lambda n, rng: observed(arc(n, 0.5, rng), rng),
    "Three quarters of a circle": lambda n, rng: observed(arc(n, 0.75, rng), rng),
    "Two ratios rounded to 0.1 dex, without errors": lambda n, rng: catalog.read(
        dict(zip(RATIOS, rng.normal(0, 0.12, (2, n)).round(1), strict=False))
    ),
    "mw-fid, even in time, 0.05 dex": lambda n, rng: milky_way(n, rng, errors=0.05),
    "mw-fid, surviving stars, 0.05 dex": lambda n, rng: milky_way(n, rng, errors=0.05, sampling="survivors"),
    "mw-fid, surviving stars, 0.02 dex": lambda n, rng: milky_way(n, rng, errors=0.02, sampling="survivors"),
}
SEVERAL = {
    "Two groups 4 σ apart, 50:50": (2, functools.partial(blobs, (1, 1), 4)),
    "Two groups 6 σ apart, 50:50": (2, functools.partial(blobs, (1, 1), 6)),
    "Two groups 8 σ apart, 90:10": (2, functools.partial(blobs, (9, 1), 8)),
    "Five groups 10 σ apart, 30:30:20:10:10": (5, functools.partial(blobs, (3, 3, 2, 1, 1), 10)),
    "mw-fid and dwarf-fid, 0.05 dex": (2, lambda n, rng: gce.mock_stars(tracks(), n, errors=0.05, rng=rng)),
}


def table(header, rows):
    print("", "| " + " | ".join(header) + " |", "|---" * len(header) + "|", sep="\n")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def find(stars, rng, within=None):
    stars, labels = study.sample.selected(stars, None, within, None, False)
    return populations.find_groups(populations.ward(stars, labels, backend="python"), redraws=20, rng=rng)


def how_often(k, make, rng, within="auto", trials=TRIALS):
    """With the command's own cuts."""
    return [sum(find(make(n, rng), rng, within).k == k for _ in range(trials)) for n in SIZES]


def single(rng):
    rows = ([name, *how_often(1, make, rng)] for name, make in SINGLE.items())
    table([f"One group, of {TRIALS} samples", *(f"{n:,} stars" for n in SIZES)], rows)
    print(
        "| The same, with `--keep-outliers` |",
        *(f"{each} |" for each in how_often(1, [*SINGLE.values()][-1], rng, None)),
    )


def several(rng):
    rows = ([name, *how_often(k, make, rng, trials=10)] for name, (k, make) in SEVERAL.items())
    table(["The right number, of 10 samples", *(f"{n:,} stars" for n in SIZES)], rows)


def read(name):
    return catalog.read(shared(f"data/{name}"))


def real(rng):
    def row(name, seeds):
        stars, labels = study.sample.selected(read(name), None, "auto", None, False)
        hierarchy = populations.ward(stars, labels, backend="python")
        found = [populations.find_groups(hierarchy, redraws=20, rng=rng) for _ in range(seeds)]
        counts, p = pd.Series([each.k for each in found]).value_counts(), [each.valley_p.max() for each in found]
        chosen = ", ".join(f"{k} in {times}" for k, times in counts.items())
        return name, f"{len(stars):,}, {len(labels)}", chosen, f"{pd.Series(p).dropna().median():.2g}"

    seeds = {RED_CLUMP: 3, HARPS: 20, "apogee/giants_dr17_ages.csv.gz": 3, "apogee/rc_dr14_kepler_ages.csv": 5}
    others = ("galah_dr3_halo.fits.gz", "kirby11.txt", "h3_gse.dat", "h3_high_alpha.dat", "hill19_sculptor.fits")
    seeds |= {f"abundances/{name}": 5 for name in others}
    table(["Sample", "Stars, ratios", "Groups, in so many seeds", "Valley, p"], map(row, seeds, seeds.values()))


def labelled_samples(rng):
    """Each with its stars, the elements to use, and the column of its reference labels."""

    def labelled(stars, labels):
        return catalog.read(stars.result_columns().assign(label=labels))

    dwarfs, harps, clump = read("abundances/kirby11.txt"), read(HARPS), read(RED_CLUMP)
    yield "Fornax and Sculptor", dwarfs[np.isin(dwarfs["dSph"], ["For", "Scl"])].complete(), None, "dSph"
    yield "Eight dwarf galaxies", dwarfs.complete(), None, "dSph"
    halo = [read("abundances/h3_gse.dat"), read("abundances/h3_high_alpha.dat")[::10]]
    both = pd.concat([each.result_columns().assign(label=k) for k, each in enumerate(halo)], ignore_index=True)
    yield "GSE and the high-α disc", catalog.read(both.drop(columns="id")), None, "label"
    thick = labelled(harps, np.isin(harps["pop"], ["thick", "halo"]) * 1)
    yield "HARPS: thick disc or halo", thick, "Fe,Mg,Al,Si,Ca,Ti I,Cu,Zn,Sr,Y,Ba", "label"
    yield "GALAH halo", read("abundances/galah_dr3_halo.fits.gz"), "Fe,Na,Mg,Al,Si,Ca,Mn,Cu,Y,Ba,Eu", "max_gauss"
    for _ in range(5):
        some = clump[np.sort(rng.choice(len(clump), 2000, replace=False))]
        yield (
            "Red clump: high-α",
            labelled(some, populations.high_alpha(some) * 1),
            "Fe,C,N,O,Mg,Al,Si,Ca,Mn,Ni",
            "label",
        )


def scores(stars, elements, column, rng):
    hierarchy = populations.ward(stars, elements, backend="python")
    stars, found = hierarchy.stars, hierarchy.abundances
    truth = stars[column]
    k, over_h = len(set(truth)), stars.abundances([each.replace("/Fe]", "/H]") for each in found.labels])
    methods = {
        "[Fe/H] alone": iron_ranges(stars["[Fe/H]"], k),
        "Tree": phylo.nj(over_h.values, backend="python").cut(k),
        "Ward": hierarchy.tree.cutree(k),
        "Mixture": refined_groups(found.values, found.labels, k, rng, "python"),
    }
    return {"Stars": len(stars), "Groups": k} | {name: adjusted_rand(truth, each) for name, each in methods.items()}


def grid_mocks(rng):
    """Histories of the paper's grid, at 0.05 dex. The mixture was not designed on these."""
    grid = gce.evolve(gce.PAPER_GRID)
    for shares in [(50, 50), (10, 90), (1, 1, 1), (10, 10, 80), (1,) * 5]:
        for _ in range(30):
            weights = dict(zip(rng.choice(grid.names, len(shares), replace=False), shares, strict=True))
            stars = gce.mock_stars({name: grid[name] for name in weights}, 200, shares=weights, errors=0.05, rng=rng)
            yield "Mock histories at " + ":".join(map(str, shares)), stars, None, "origin"


def methods(rng):
    for samples in (labelled_samples, grid_mocks):
        rows = pd.DataFrame([{"Sample": name} | scores(*sample, rng) for name, *sample in samples(rng)])
        rows = rows.groupby("Sample", sort=False).mean()
        cells = [
            [name, f"{n:,.0f}", f"{k:.0f}", *(f"{x:z.2f}" for x in rest)] for name, n, k, *rest in rows.itertuples()
        ]
        table(["Sample", *rows], [*cells, ["Mean", "", "", *(f"{x:.3f}" for x in rows.mean().iloc[2:])]])


def subsample(_):
    def row(size):
        result = whole if size == len(stars) else study.run(stars, subsample=size, verdict=False, rng=0)
        found, paper = result.found, result.paper
        return (
            f"{size:,}" if size else "The default",
            "; ".join(f"{each:,}" for each in found.to_pandas()["stars"]),
            "; ".join(f"{each:.2f}" for each in found.jaccard),
            f"{(found.probability >= 0.9).mean():.1%}",
            f"{((found.probability >= 0.9) == (whole.found.probability >= 0.9)).mean():.1%}",
            f"{paper.gap.k}; {result.gap.k}",
            ", ".join(map(str, np.flatnonzero(paper.found.repeats) + 1)),
            "; ".join(f"{(each == 1).mean():.1%}" for each in paper.embedded_groups.values()),
        )

    stars = read(RED_CLUMP)
    whole = study.run(stars, subsample=len(stars), verdict=False, rng=0)
    header = ["Subsample", "Groups", "Stability", "Stars with probability ≥ 0.9", "Stars on the same side of 0.9"]
    header += ["Gap: the paper's; on components", "The paper's groups that repeat", "High-α in PCA; in Isomap"]
    table(header, map(row, (len(stars), None, 10_000, 1000)))


def smaller_references(rng):
    def row(name):
        hierarchy = populations.ward(*study.sample.selected(read(name), None, "auto", None, False), backend="python")
        n = len(hierarchy.stars)
        gaps = [[hierarchy.gap(space="original", subsample=size, rng=rng) for _ in range(5)] for size in (n, n // 3)]
        errors = [np.mean([gap.error for gap in each]) for each in gaps]
        return name, *(", ".join(str(gap.k) for gap in each) for each in gaps), f"{errors[1] / errors[0]:.2f}"

    names = [RED_CLUMP, "apogee/giants_dr17_ages.csv.gz", HARPS, "abundances/galah_dr3_halo.fits.gz"]
    table(["The paper's choice, in 5 seeds", "Whole references", "A third", "Ratio of the errors"], map(row, names))
    points = populations.ward(read(RED_CLUMP), backend="python").points
    plane = stats.prcomp(points, backend="python").x[:, :2]
    for size in (10_000, 27_000):
        splits = (stats.hclust(rng.permutation(plane)[:size], backend="python").cutree(2) for _ in range(100))
        found = sum(np.bincount(each)[1:].min() < 0.12 * size for each in splits)
        print(f"Ward splits off under 12% in 2-D PCA in {found} of 100 subsamples of {size:,}.")


if __name__ == "__main__":
    for trial in (single, several, real, methods, subsample, smaller_references):
        if trial.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            trial(np.random.default_rng(0))
