"""How well a tree's branches come back when the stars are redrawn within their errors."""

import functools
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pychem import stats
from pychem.catalog import Abundances
from pychem.core import progress
from pychem.core.checks import Seed, count
from pychem.core.errors import InputError
from pychem.core.memory import free_memory, require_memory
from pychem.core.results import Tabular
from pychem.core.tasks import chunks, results_of, thread_count
from pychem.phylo.consensus import majority_rule
from pychem.phylo.points import SMALLEST_ERROR, Points, abundances_of, check_weights, is_distance_matrix, tip_names
from pychem.phylo.transfer import Likeness
from pychem.phylo.tree import Tree
from pychem.stats.neighbour_joining import all_comparable

MOST_REDRAWS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Supported(Tabular):
    """A tree with the support of its edges, and the redrawn trees that it comes from.

    Attributes
    ----------
    tree : Tree
        The tree of the values as given, with ``support`` and ``transfer``.
    method : {"errors", "elements"}
        Whether the values were redrawn within their errors, or the elements resampled.
    edges, lengths : numpy.ndarray
        The redrawn trees, as stacks of ``Tree.edge`` and ``Tree.length``.
    transfer_error : numpy.ndarray
        For each edge, the standard error of its transfer support that comes from the finite number of redraws.

    Examples
    --------
    >>> from pychem import phylo
    >>> phylo.supported_nj([[0], [1], [10], [12]], errors=0.1, redraws=50, rng=1)
    Supported(4 tips, 50 redraws of the errors)
    """

    tree: Tree
    method: Literal["errors", "elements"]
    edges: np.ndarray
    lengths: np.ndarray
    transfer_error: np.ndarray

    def redrawn(self, index: int) -> Tree:
        """One of the redrawn trees.

        Parameters
        ----------
        index : int
            Which, from 0.

        Returns
        -------
        Tree
            That tree, without support.
        """
        return Tree(self.edges[index].astype(np.int64), self.lengths[index].astype(float), self.tree.names)

    @functools.cached_property
    def consensus(self) -> Tree:
        """The tree of the splits that most redraws have, each with its support and its mean length there."""
        edge, length, support = majority_rule(self.edges, self.lengths, self.tree.names)
        return Tree(edge, length, self.tree.names, engine=self.tree.engine, support=support)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each edge of the tree, with its support."""
        return self.tree.to_pandas()

    def __repr__(self) -> str:
        return f"Supported({self.tree.n_tips} tips, {len(self.edges):,} redraws of the {self.method})"


def supported_nj(
    points: Points,
    errors: ArrayLike | None = None,
    *,
    names: Iterable[object] | None = None,
    distance: stats.Distance = "euclidean",
    redraws: int | None = None,
    rng: Seed = None,
    backend: stats.Backend = "auto",
    executor: Executor | None = None,
) -> Supported:
    """Build the neighbour-joining tree, and measure how well each branch repeats under the measurement errors.

    Support is no evidence of separate origins: the stages of a single history repeat just as well.

    Parameters
    ----------
    points : Catalog, Abundances or array_like
        Stars, as for `nj`, or a matrix with a row for each tip, in dex. NaN is a missing value.
    errors : array_like, optional
        Independent 1σ errors in dex: one for all, one for each column, or one for each value. By default a catalogue's
        own. Without any errors, the columns are resampled with replacement instead.
    names : iterable, optional
        The tips' names, as for `nj`.
    distance : {"euclidean", "manhattan", "weighted"}
        "weighted" is Euclidean with each difference in units of its error.
    redraws : int, optional
        How many trees the support comes from, up to 100,000. The default is 1,000 for up to 3,000 tips, and then falls
        as the square of their number, to no fewer than 10.
    rng : int, numpy.random.Generator or None
        The seed of the redraws.
    backend : {"auto", "python", "r"}
        The engine. Both give the same trees.
    executor : concurrent.futures.Executor, optional
        Where to build the redrawn trees. By default, on this computer's threads.

    Returns
    -------
    Supported
        Its ``tree`` has the exact-split ``support`` and the ``transfer`` support of each edge.

    References
    ----------
    Felsenstein (1985), Evolution 39, 783. Lemoine et al. (2018), Nature 556, 452.

    Examples
    --------
    >>> from pychem import phylo
    >>> phylo.supported_nj([[0], [1], [10], [12]], errors=0.1, names="abcd", rng=1).tree.to_newick()
    '(d:2.0,c:0.0,(a:1.0,b:0.0)1:9.0);'
    """
    found, names = abundances_of(points, errors), tip_names(points, names)
    n = len(found.values)
    if is_distance_matrix(found.values):
        raise InputError("Support needs the abundances, to redraw them, and this is a matrix of distances.")
    redraws = checked_redraws(found, distance, redraws)
    engine = stats.nj_engine(backend, n, redraws + 1).name
    tree = Tree.from_phylo(build(found, distance, engine, found.values), names)

    likeness, parts = Likeness(tree), chunks(redraws, min(125, 1 + 5_000_000 // n**2))
    tasks = zip((part.stop - part.start for part in parts), np.random.default_rng(rng).spawn(len(parts)), strict=True)
    edges, lengths = np.empty((redraws, 2 * n - 3, 2), np.int32), np.empty((redraws, 2 * n - 3), np.float32)
    sums, workers = np.zeros((3, n - 3)), tree_threads(n)
    limited = ThreadPoolExecutor(workers) if not executor and workers < thread_count() else nullcontext(executor)
    with progress.step("Redrawing", redraws, "redraws"), limited as pool:
        results = results_of(functools.partial(_redraw, found, distance, engine, likeness), tasks, pool)
        for part, (edge, length, more) in zip(parts, results, strict=True):
            edges[part], lengths[part], sums = edge, length, sums + more
            progress.advance("redraws", part.stop - part.start)
    exact, mean, mean_square = sums / redraws
    error = np.sqrt((mean_square - mean**2).clip(0) / max(redraws - 1, 1))
    tree = replace(tree, support=likeness.by_edge(exact), transfer=likeness.by_edge(mean))
    return Supported(tree, "errors" if found.has_errors else "elements", edges, lengths, likeness.by_edge(error, 0))


def default_redraws(n_tips: int) -> int:
    """As many as keep the work of 1,000 trees of 3,000 tips, rounded to two figures."""
    return int(float(f"{np.clip(1000 * (3000 / max(n_tips, 1)) ** 2, 10, 1000):.2g}"))


def checked_redraws(found: Abundances, distance: stats.Distance, redraws: int | None) -> int:
    """The number of redraws, after every refusal that can be known before the first tree is built."""
    n = len(found.values)
    redraws = default_redraws(n) if redraws is None else count("redraws", redraws, 1, MOST_REDRAWS)
    check_weights(found, distance)
    require_memory(150 * n * redraws + 4 * n**2, f"Redrawing {n:,} stars {redraws:,} times", "Use fewer of either.")
    return redraws


def tree_threads(n_tips: int) -> int:
    """As many threads as have room for a triangle of distances each."""
    return thread_count() if n_tips < 2000 else int(np.clip(0.8 * free_memory() // (4 * n_tips**2), 1, thread_count()))


def build(found: Abundances, distance: stats.Distance, engine: stats.Backend, values: np.ndarray) -> stats.Phylo:
    errors = found.errors.clip(SMALLEST_ERROR)
    return stats.nj_of_points(values, errors=errors, distance=distance, gaps=True, backend=engine)


def redrawn_values(found: Abundances, count: int, generator: np.random.Generator) -> np.ndarray:
    """By (redraw, star, column)."""
    if found.has_errors:
        return found.redraw(count, generator)
    return np.array([_resampled(found.values, generator) for _ in range(count)])


def _redraw(
    found: Abundances,
    distance: stats.Distance,
    engine: stats.Backend,
    likeness: Likeness,
    task: tuple[int, np.random.Generator],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Some trees' edges and lengths, and by inner edge the number of exact matches and the sums of their likeness."""
    trees = build(found, distance, engine, redrawn_values(found, *task))
    edge = (trees.edge - 1).astype(np.int32)
    like = likeness.to(edge)
    return edge, trees.edge_length.astype(np.float32), np.sum([like == 1, like, like**2], axis=1)


def _resampled(values: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Columns drawn with replacement; drawn again if that leaves two stars with none in common."""
    while True:
        sample = values[:, generator.integers(values.shape[1], size=values.shape[1])]
        if all_comparable(~np.isnan(sample)):
            return sample
