"""A tree of a catalogue's stars that says how well its branches repeat, and what they follow. See docs/trees.md."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pychem import catalog, inference, phylo, stats
from pychem.catalog.identifiers import as_key, is_sun
from pychem.core import progress
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.results import Tabular
from pychem.core.tasks import on_one_thread
from pychem.phylo import support
from pychem.phylo.points import tip_names
from pychem.phylo.rooting import dated_tips
from pychem.studies import duration, referee
from pychem.studies.referee.agreement import number_of_shuffles
from pychem.studies.referee.origins import Scorer

MAX_STARS = 50_000
MAX_BRANCHES = 1000
#: The cost of the chance level of the separation goes as the square of the number of origins.
SEPARATED_ORIGINS = 30


@dataclass(frozen=True, eq=False, repr=False)
class StarTree(Tabular):
    """What `run` finds.

    Attributes
    ----------
    stars : Catalog
        The stars of the tree, after every cut and any detrending.
    abundances : Abundances
        The ratios that the tree was built on, in dex.
    distance : str
        How their differences were measured.
    supported : Supported
        The unrooted tree with its support, and the redrawn trees.
    tree : Tree
        The same tree with its root.
    rooted_by : str
        The rule that placed the root.
    branches : numpy.ndarray
        Each star's branch, from 1 for the largest.
    origin : str or None
        The column of known origins, if any.
    review : Review
        The branches against known origins, and against Teff, log g, S/N and source.
    steps : Steps or None
        How far the branches are only steps in metallicity. None for one branch, or fewer than ten stars.
    histories : HistoryVerdict or None
        Whether the stars come from one history or several. None if that was not asked.
    histories_review : Review or None
        Several histories against Teff, log g, S/N and source. None for any other verdict.
    """

    stars: catalog.Catalog
    abundances: catalog.Abundances
    distance: stats.Distance
    supported: phylo.Supported
    tree: phylo.Tree
    rooted_by: str
    branches: np.ndarray
    origin: str | None
    review: referee.Review
    steps: referee.Steps | None
    histories: inference.HistoryVerdict | None
    histories_review: referee.Review | None

    @property
    def path_lengths(self) -> np.ndarray:
        """The length of the path from the root to each star."""
        return self.tree.depths()[: len(self.stars)]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each star, with its abundances and coordinates. ``parent`` is its node, as in `edges`."""
        parents = self.tree.edge[self.tree.edge[:, 1].argsort(), 0][: len(self.stars)]
        labels = self.abundances.labels
        carried = self.stars.result_columns([*labels, *referee.over_iron(self.stars, labels)])
        found = {"branch": self.branches, "parent": parents, "path_length": self.path_lengths}
        table = pd.DataFrame({"id": self.tree.names, "row": self.stars.rows} | found)
        if self.histories and self.histories.verdict == "several":
            table = table.assign(**self.histories.columns)
        if self.review.before:
            table["branch_before_detrending"] = self.review.before.groups
        if self.origin:
            table[f"known_{self.origin}" if self.origin in table else self.origin] = self.stars[self.origin]
        return table.join(carried.drop(columns=table.columns, errors="ignore"))

    def edges(self) -> pd.DataFrame:
        """A row for each inner edge: the node below it, its parent, length, number of stars and both supports."""
        _, first, end = self.tree.tip_ranges()
        table = self.tree.to_pandas().assign(stars=end - first).rename(columns={"child": "node"})
        return table.loc[table["node"] > self.tree.n_tips, ["node", "parent", "length", "support", "stars", "transfer"]]

    def __repr__(self) -> str:
        return f"StarTree({len(self.stars):,} stars, {len(self.supported.edges):,} redraws)"


def run(
    stars: catalog.Catalog,
    *,
    elements: Iterable[str] | str | None = None,
    over: Literal["H", "Fe"] = "H",
    distance: stats.Distance = "euclidean",
    redraws: int | None = None,
    root: Literal["midpoint", "age"] = "midpoint",
    outgroup: Iterable[str] | None = None,
    k: int | None = None,
    origin: str | None = None,
    detrend: Iterable[str] | str | None = None,
    verdict: bool = True,
    rng: Seed = None,
    backend: stats.Backend = "auto",
    executor: Executor | None = None,
) -> StarTree:
    """Build the neighbour-joining tree of a catalogue's stars, measure its support, root it, cut it and check it.

    Parameters
    ----------
    stars : Catalog
        From 4 to 50,000 stars. A star needs more than half of the abundances, so that any two share one.
    elements : str or iterable of str, optional
        The elements or ratios to use, such as "Fe,Mg,[Y/Mg]". By default, those that enough stars have.
    over : {"H", "Fe"}
        Whether a plain element means [X/H] or [X/Fe].
    distance : {"euclidean", "manhattan", "weighted"}
        In dex; "weighted" is Euclidean with each difference in units of its error.
    redraws : int, optional
        How many trees the support comes from. By default 1,000, and fewer for over 3,000 stars.
    root : {"midpoint", "age"}
        "age" roots the tree where path length grows most steadily towards young stars.
    outgroup : iterable of str, optional
        Stars to root the tree beside, by name. This overrides ``root``.
    k : int, optional
        The number of branches. By default that of the known origins, or else two.
    origin : str, optional
        The column of known origins, to score the branches against.
    detrend : str or iterable of str, optional
        Remove the abundances' trends with these quantities first, such as "Teff,logg".
    verdict : bool
        Whether to test for one history or several, with `pychem.inference.count_histories`.
    rng : int, numpy.random.Generator or None
        The seed of the verdict, the redraws and the shuffles.
    backend : {"auto", "python", "r"}
        The engine. Both give the same trees.
    executor : concurrent.futures.Executor, optional
        Where to build the redrawn trees. By default, on this computer's threads.

    Returns
    -------
    StarTree
        The tree, its branches and their checks. `pychem.report.write` writes it as ``pychem tree`` does.

    Examples
    --------
    >>> from pychem import gce
    >>> from pychem.studies import trees
    >>> stars = gce.mock_stars(gce.evolve(gce.FIDUCIALS), 40, errors=0.03, rng=1)
    >>> trees.run(stars, origin="origin", redraws=100, verdict=False, rng=1)
    StarTree(40 stars, 100 redraws)
    """
    if not isinstance(stars, catalog.Catalog):
        raise InputError(f"A tree needs a Catalog, not a {type(stars).__name__}. catalog.read makes one of a table.")
    if root not in ("midpoint", "age"):
        raise InputError(f"root must be midpoint or age, not {root!r}. To root beside a star, use outgroup.")
    outgroup = [outgroup] if isinstance(outgroup, str) else list(map(str, outgroup or ()))
    stars, labels, trends = _sample(stars, elements, over, origin, detrend, outgroup)
    found, names = stars.abundances(labels), tip_names(stars, None) or []
    if not (np.fmax.reduce(found.values) - np.fmin.reduce(found.values) > 0).any():
        raise InputError(f"Every star in {stars.source} has the same abundances.")
    if not found.has_errors and len(labels) < 3:
        raise InputError("Without errors, support comes from resampling the elements, which needs at least 3 of them.")
    n_origins = len(pd.unique(stars[origin])) if origin else 0
    k = max(n_origins, 2) if k is None else count("k", k, 1, min(len(stars), MAX_BRANCHES))
    outgroup = [_named(name, names) for name in outgroup]
    if len(set(outgroup)) == len(stars):
        raise InputError("The outgroup must be some of the stars, but not all.")
    if root == "age" and not outgroup:
        dated_tips(stars["age"])
    redraws = support.checked_redraws(found, distance, redraws)
    engine = stats.nj_engine(backend, len(stars), redraws + 1).name
    separated = n_origins if 1 < n_origins <= SEPARATED_ORIGINS else 0
    if progress.is_shown():
        _announce(found, distance, engine, redraws, k, separated, bool(trends), verdict, executor)

    histories = inference.count_histories(stars, labels, rng=rng) if verdict else None
    generator = np.random.default_rng(rng)
    supported = phylo.supported_nj(
        found, names=names, distance=distance, redraws=redraws, rng=generator, backend=engine, executor=executor
    )
    tree, branches = supported.tree, supported.tree.cut(k)
    before = phylo.nj(trends.before.abundances(labels), distance=distance, backend=engine).cut(k) if trends else None
    more = {"separation": _separation(tree, stars)} if separated else None
    review = referee.review(
        branches, stars, origin=origin, trends=trends, groups_before=before, more_scores=more, rng=generator
    )
    of_histories = None
    if histories and histories.verdict == "several":
        of_histories = referee.review(histories.history, stars, trends=trends, rng=generator)
    rooted, rule = _rooted(tree, stars, root, outgroup)
    stars, steps = stars.noting(*_assumptions(found)), referee.metallicity_steps(branches, stars, labels)
    return StarTree(
        stars, found, distance, supported, rooted, rule, branches, origin, review, steps, histories, of_histories
    )


def _sample(
    given: catalog.Catalog,
    elements: Iterable[str] | str | None,
    over: str,
    origin: str | None,
    detrend: Iterable[str] | str | None,
    outgroup: list[str],
) -> tuple[catalog.Catalog, list[str], referee.Trends | None]:
    keep_sun = bool(is_sun(outgroup).any())
    stars, labels = catalog.select(referee.with_origins(given, origin), elements, over=over, keep_sun=keep_sun)
    enough = 2 * np.isfinite(stars.abundances(labels).values).sum(axis=1) > len(labels)
    stars = stars if enough.all() else stars.where(enough, "having at most half of the abundances")
    if not 4 <= len(stars) <= MAX_STARS:
        raise InputError(
            f"A tree takes from 4 to {MAX_STARS:,} stars, and {stars.source} has {len(stars):,} with enough abundances."
        )
    trends = referee.detrend(stars, detrend, labels) if detrend else None
    stars = trends.stars if trends else stars
    return referee.noting_lost_origins(given, stars, origin), labels, trends


def _announce(
    found: catalog.Abundances,
    distance: stats.Distance,
    engine: stats.Backend,
    redraws: int,
    k: int,
    origins: int,
    detrended: bool,
    verdict: bool,
    executor: Executor | None,
) -> None:
    n, slowness = len(found.values), duration.slowness()
    tips, power, threads = (min(n, 300), 3, 1) if engine == "r" else (min(n, 2000), 2.2, support.tree_threads(n))
    trial = found[duration.evenly(tips, n)].with_typical_errors()
    count, generator = min(20, 1 + 100_000 // tips**2), np.random.default_rng(0)

    def redraw() -> None:
        on_one_thread(support.build, trial, distance, engine, support.redrawn_values(trial, count, generator))

    tree = duration.timed(redraw) / count * (n / tips) ** power
    whole = (1 + detrended) * tree + slowness * n * (1.5e-4 + 4e-7 * k)
    whole += slowness * 1e-7 * n * origins**2 * number_of_shuffles(n, origins**2 / 4)
    # A sixth more goes on comparing each tree with the first. The consensus is found on one thread.
    repeats = duration.shared(1.15 * tree, redraws, threads) + slowness * 4e-7 * n * redraws
    by_advice = {
        f"It builds {redraws:,} trees for the support; fewer --redraws shorten it.": repeats,
        duration.FEWER_STARS: whole,
    }
    duration.announce(by_advice, slowness * (2 + verdict * duration.verdict_seconds(n)), engine, executor)


def _rooted(tree: phylo.Tree, stars: catalog.Catalog, root: str, outgroup: list[str]) -> tuple[phylo.Tree, str]:
    if outgroup:
        return tree.root_by_outgroup(outgroup), f"the outgroup {', '.join(outgroup)}"
    return (tree.root_by_age(stars["age"]), "age") if root == "age" else (tree.root_at_midpoint(), "its midpoint")


def _separation(tree: phylo.Tree, stars: catalog.Catalog) -> Scorer:
    """The tree's separation, and that of a ladder of the stars in order of [Fe/H]."""
    if "[Fe/H]" not in stars:
        return tree.separation, None
    order, n = stars["[Fe/H]"].argsort(kind="stable"), len(stars)
    rungs = n + np.arange(n - 1)
    children = np.column_stack([order[:-1], np.append(rungs[1:], order[-1])])
    edge = np.column_stack([rungs.repeat(2), children.ravel()])
    return tree.separation, phylo.Tree(edge, np.ones(len(edge)), tree.names).separation


def _named(name: str, names: list[str]) -> str:
    (matches,) = np.nonzero(as_key(np.array(names)) == as_key(np.array([name]))[0])
    if not len(matches):
        raise InputError(f"The outgroup {name!r} is not among the stars, which have names like {names[0]!r}.")
    return name if name in names else names[matches[0]]


def _assumptions(found: catalog.Abundances) -> list[str]:
    notes, known = [], np.isfinite(found.values)
    if not known.all():
        notes.append(
            f"{(~known).sum():,} of the {known.size:,} values are missing. A distance uses the abundances that both "
            "stars have, scaled up to all."
        )
    if found.has_errors and (lacking := (known & np.isnan(found.errors)).sum()):
        notes.append(f"{lacking:,} of the values have no error, and were given the median one.")
    return notes
