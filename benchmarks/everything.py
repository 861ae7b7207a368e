"""Every public function and command at a small, the usual and ten times the usual size.

Cells give the time and the peak memory: CPU time for functions, and wall time for commands. In brackets is the
peer's time over ours. R and slow peers are left out of sizes that would take them minutes.
"""

import tempfile
from functools import cache, partial
from pathlib import Path

import ete3
import fastcluster
import numpy as np
import pandas as pd
from astropy.table import Table
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import r_bridge
from benchmarks.measure import cpu_seconds, duration, run_command, traced
from benchmarks.trees import by_anjl
from pychem import catalog, gce, inference, mergers, nbody, phylo, plot, populations, stats
from pychem.report.page import Figure

HEADER = "| Job | Sizes | Small | Usual | Ten times |\n|---|---|---|---|---|"
ENGINES = ("python", "r") if r_bridge.available(*r_bridge.PACKAGES) else ("python",)


@cache
def stars(n):
    """From models that nothing was tuned on."""
    models = {name: gce.PAPER_GRID[name] for name in ("BCADB", "DABBC", "ABDAA")}
    return gce.mock_stars(gce.evolve(models), n, errors=0.04, age_error=0.1, sampling="survivors", rng=n)


@cache
def points(n):
    return stars(n).abundances().values


@cache
def tree(n):
    return phylo.supported_nj(points(n), 0.04, redraws=2, rng=0, backend="python").tree


@cache
def hierarchy(n):
    return populations.ward(stars(n), backend="python")


def saved(folder, n, ending):
    path = folder / f"stars{n}.{ending}"
    if not path.exists():
        table = stars(n).to_pandas().round(4)
        table.to_csv(path, index=False) if ending == "csv" else Table.from_pandas(table).write(path)
    return path


def fit_and_predict(model, n):
    model.fit(points(n), stars(n)["origin"]).predict(points(n)[::-1] + 0.01)


def drawn(draw):
    return Figure("", "", lambda: draw().figure).render()[0]


def listed(sizes):
    return "; ".join(f"{n:,}" for n in sizes)


def line(name, sizes, job, peer=None, *, most=np.inf, peer_most=np.inf):
    cells = []
    for n in sizes:
        if n > most:
            cells.append("")
            continue
        ours, memory = cpu_seconds(partial(job, n), budget=0.3), traced(partial(job, n))[1]
        ratio = f" ({cpu_seconds(partial(peer, n), budget=0.3) / ours:.1f}x)" if peer and n <= peer_most else ""
        cells.append(f"{duration(ours)}, {memory / 1e6:,.0f} MB{ratio}")
    return f"| {name} | {listed(sizes)} | {' | '.join(cells)} |"


def both_engines(name, sizes, job, peer_name="", peer=None, *, r_most, **limits):
    yield line(f"`{name}`{peer_name and f' ({peer_name})'}", sizes, partial(job, backend="python"), peer, **limits)
    if "r" in ENGINES:
        yield line(f"`{name}` in R", sizes, partial(job, backend="r"), most=r_most)


def methods():
    sizes = (200, 2000, 20_000)
    yield from both_engines(
        "stats.hclust",
        sizes,
        lambda n, backend: stats.hclust(points(n), backend=backend).cutree(6),
        "fastcluster",
        lambda n: fastcluster.linkage_vector(points(n), "ward"),
        r_most=2000,
    )
    yield from both_engines(
        "stats.prcomp",
        sizes,
        lambda n, backend: stats.prcomp(points(n), backend=backend),
        "scikit-learn",
        lambda n: PCA(svd_solver="full").fit_transform(points(n)),
        r_most=20_000,
    )
    yield from both_engines(
        "stats.gap_statistic", sizes, lambda n, backend: stats.gap_statistic(points(n), backend=backend), r_most=200
    )
    yield from both_engines(
        "stats.dunnett",
        sizes,
        lambda n, backend: stats.dunnett(points(n)[:, 0], np.arange(n) % 6, backend=backend),
        r_most=20_000,
    )
    yield line(
        "`stats.isomap` (scikit-learn)",
        sizes,
        lambda n: stats.isomap(points(n)),
        lambda n: Isomap().fit_transform(points(n)),
        peer_most=2000,
    )
    yield from both_engines(
        "phylo.nj",
        (50, 500, 5000),
        lambda n, backend: phylo.nj(points(n), backend=backend),
        "anjl",
        lambda n: by_anjl([points(n)]),
        r_most=500,
    )
    yield from both_engines(
        "phylo.supported_nj",
        (20, 100, 1000),
        lambda n, backend: phylo.supported_nj(points(n), 0.04, backend=backend).consensus,
        r_most=100,
    )
    for kind, peer in [(stats.C50, None), (stats.KNN, KNeighborsClassifier()), (stats.SVM, SVC(gamma=1 / 17 / 0.01))]:
        theirs = peer and partial(fit_and_predict, peer)
        yield from both_engines(
            f"stats.{kind.__name__}",
            (100, 1000, 10_000),
            lambda n, backend, kind=kind: fit_and_predict(kind(backend=backend), n),
            "scikit-learn" * bool(peer),
            theirs,
            r_most=10_000,
        )
    samples = cache(lambda n: points(2000)[np.random.default_rng(0).integers(2000, size=(n, 100))])
    yield line(
        "`stats.mixture_groups` (scikit-learn)",
        (10, 100, 1000),
        lambda n: stats.mixture_groups(samples(n)),
        lambda n: [GaussianMixture(2).fit_predict(x) for x in samples(n)],
        peer_most=100,
    )
    yield line("`stats.grid_shapley`", (32, 1024, 10_240), lambda n: stats.grid_shapley(np.ones((2, 2, 2, 2, n // 16))))


def trees():
    sizes, text = (50, 500, 5000), cache(lambda n: tree(n).to_newick())
    in_ete3 = cache(lambda n: tree(n).to_ete3())
    yield line("`Tree.to_newick` (ete3)", sizes, lambda n: tree(n).to_newick(), lambda n: in_ete3(n).write())
    yield line(
        "`Tree.from_newick` (ete3)", sizes, lambda n: phylo.Tree.from_newick(text(n)), lambda n: ete3.Tree(text(n))
    )
    yield line("To ete3 and back", sizes, lambda n: phylo.Tree.from_ete3(tree(n).to_ete3()))
    yield line(
        "`Tree.robinson_foulds` (ete3)",
        sizes,
        lambda n: tree(n).robinson_foulds(tree(n)),
        lambda n: in_ete3(n).robinson_foulds(in_ete3(n), unrooted_trees=True),
        peer_most=500,
    )
    yield line(
        "Rooting, all three ways",
        sizes,
        lambda n: tree(n).root_at_midpoint().root_by_outgroup("7").root_by_age(stars(n)["age"]),
    )
    yield line(
        "Purity, paths, cut, separation, collapse",
        sizes,
        lambda n: (
            tree(n).purity(stars(n)["origin"]),
            tree(n).path_lengths(),
            tree(n).cut(5),
            tree(n).separation(stars(n)["origin"]),
            tree(n).collapse(0.5),
        ),
    )
    yield line("`plot.tree`, to PNG", sizes, lambda n: drawn(partial(plot.tree, tree(n), stars(n)["age"])))


def catalogues(folder):
    sizes = (200, 20_000, 200_000)
    yield line(
        "`catalog.read`, CSV (astropy's parsing alone)",
        sizes,
        lambda n: catalog.read(saved(folder, n, "csv")),
        lambda n: Table.read(saved(folder, n, "csv")),
    )
    yield line(
        "`catalog.read`, FITS (astropy's parsing alone)",
        sizes,
        lambda n: catalog.read(saved(folder, n, "fits")),
        lambda n: Table.read(saved(folder, n, "fits")).to_pandas(),
    )
    ages = cache(lambda n: catalog.read(pd.DataFrame({"id": stars(n).ids[::-1], "age": 1.0})))
    yield line("Join, cut and describe", sizes, lambda n: catalog.describe(stars(n).join(ages(n)).within(-1, 1)))
    yield line("`gce.mock_stars`", sizes, stars.__wrapped__)
    yield line(
        "`plot.plane`, to PNG",
        sizes,
        lambda n: drawn(partial(plot.plane, stars(n), "[Fe/H]", "[Mg/Fe]", stars(n)["origin"])),
    )
    sizes = (200, 2000, 20_000)
    yield line(
        "`populations.ward` and `assign`",
        sizes,
        lambda n: (found := populations.ward(stars(n), backend="python")).assign(stars(200), found.cut(4)),
    )
    yield line(
        "`populations.stability`, 10 redraws",
        sizes,
        lambda n: populations.stability(hierarchy(n), hierarchy(n).cut(4), redraws=10),
    )
    yield line(
        "`distinct_ages` and `compare_ages`",
        sizes,
        lambda n: (
            populations.distinct_ages(hierarchy(n)),
            populations.compare_ages(hierarchy(n), hierarchy(n).cut(4)),
        ),
    )
    yield line("`plot.dendrogram`, to PNG", sizes, lambda n: drawn(partial(plot.dendrogram, hierarchy(n).tree)))


def galaxies_and_clusters(folder):
    yield line(
        "`gce.evolve`, models", (10, 1000, 10_000), lambda n: gce.evolve(gce.Grid({"eta": np.linspace(0, 6, n)}))
    )
    sizes, king = (1000, 64_000, 640_000), cache(lambda n: nbody.King(4).sample(n, rng=n))
    yield line("`nbody.King` and `sample`", sizes, king.__wrapped__)
    yield line("`nbody.accelerations`", sizes, lambda n: nbody.accelerations(king(n)[0], 1 / n))
    yield line("`nbody.energy`", sizes, lambda n: nbody.energy(*king(n), 1 / n))
    run = lambda n: nbody.Run("a", [nbody.Cluster(4, n)], start=0, n_snapshots=2)  # noqa: E731
    yield line("`nbody.simulate`, 8 steps", sizes, lambda n: nbody.simulate([run(n)], tempfile.mkdtemp(dir=folder)))
    for n in sizes:
        np.savetxt(folder / f"snapshot{n}", np.hstack(king(n)), "%.8f")
    yield line(
        "`nbody.read_snapshots`, text (numpy)",
        sizes,
        lambda n: list(nbody.read_snapshots(folder / f"snapshot{n}")),
        lambda n: np.loadtxt(folder / f"snapshot{n}"),
    )
    one = lambda n: [nbody.Simulation("a", False, np.zeros(1), lambda: iter([king(n)[0]]))]  # noqa: E731
    yield line("`mergers.observe`, 10 views", sizes, lambda n: mergers.observe(one(n), views=10))


def histories_and_groups():
    sizes, elements = (30, 300, 3000), ["Fe", "Mg", "Si", "Mn"]
    ranges = {"nu": (1e-10, 3e-9), "eta": (0.5, 20)}
    batch = gce.Batch(gce.MW_FID, ranges, elements)
    yield line("`gce.Batch`, models", (5, 50, 500), lambda n: batch(np.geomspace(*np.transpose([*ranges.values()]), n)))
    dwarf = cache(lambda n: inference.mock_dwarf(n, rng=n))
    yield line("`inference.best_fit`", sizes, lambda n: inference.best_fit(inference.Likelihood(dwarf(n)), rng=0))
    yield line("`inference.count_histories`", sizes, lambda n: inference.count_histories(stars(n), rng=0))
    yield line("`populations.find_groups`", sizes, lambda n: populations.find_groups(hierarchy(n), redraws=20, rng=0))
    yield line("`phylo.transfer_support`", (50, 500, 5000), lambda n: phylo.transfer_support(tree(n), [tree(n)] * 10))
    sizes = (200, 20_000, 200_000)
    yield line("`Catalog.query`", sizes, lambda n: stars(n).query("[Mg/Mn] > 0.1 and age > 3"))
    yield line("`catalog.stack`", sizes, lambda n: catalog.stack([stars(n), stars(200)]))


def commands(folder):
    def command(name, sizes, arguments, engines=ENGINES, r_most=np.inf):
        for engine in engines:
            cells = []
            for n in sizes:
                flags = ["--backend", engine] * (engines is ENGINES) + ["-o", folder / name] * (name != "describe")
                found = run_command(name, *arguments(n), *flags) if engine == "python" or n <= r_most else None
                cells.append(f"{duration(found.seconds)}, {found.memory / 1e6:,.0f} MB" if found else "")
            yield f"| `pychem {name}`{' in R' * (engine == 'r')} | {listed(sizes)} | {' | '.join(cells)} |"

    def toml(text):
        (folder / "settings.toml").write_text(text)
        return [folder / "settings.toml"]

    yield from command("describe", (200, 20_000, 200_000), lambda n: [saved(folder, n, "csv")], ["python"])
    yield from command("evolve", (40, 400, 4000), lambda n: ["--dt", 12 / n, "--nu", 5e-10], ["python"])
    yield from command("fit", (30, 300, 3000), lambda n: [saved(folder, n, "csv"), "--elements", "Fe,Mg"], ["python"])
    yield from command("tree", (20, 100, 1000), lambda n: [saved(folder, n, "csv")], r_most=100)
    yield from command("cluster", (200, 2000, 20_000), lambda n: [saved(folder, n, "csv")], r_most=200)
    yield from command(
        "histories",
        (100, 1000, 10_000),
        lambda n: toml(f"[grid]\nnu = [5e-10, 2e-9]\neta = {np.linspace(0, 6, n // 2).tolist()}"),
        r_most=100,
    )
    yield from command("plan", (20, 200, 2000), lambda n: toml(f"trials = {n}"), r_most=20)
    if "r" in ENGINES:
        yield from command("crosscheck", (100, 1000, 10_000), lambda n: [saved(folder, n, "csv")], ["python"])


def rows():
    with tempfile.TemporaryDirectory() as name:
        yield from methods()
        yield from trees()
        yield from histories_and_groups()
        for group in (catalogues, galaxies_and_clusters, commands):
            yield from group(Path(name))
