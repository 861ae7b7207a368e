"""Neighbour joining: ape::nj and its twin."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core import progress, simd
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.core.tasks import chunks, in_threads
from pychem.stats.engine import Backend, Engine, choose_engine
from pychem.stats.neighbour_joining import joins

if TYPE_CHECKING:
    import pandas as pd

Distance = Literal["euclidean", "manhattan", "weighted"]


@dataclass(frozen=True, eq=False, repr=False)
class Phylo:
    """An unrooted tree as ape stores it.

    ``edge`` has a (parent, child) row per edge, in preorder. Tips are 1 to n in the order of the input,
    and node n + 1 joins the last three. From a stack of point sets, both arrays have a leading axis.
    """

    edge: np.ndarray
    edge_length: np.ndarray
    engine: Engine

    @property
    def n_tips(self) -> int:
        return (self.edge_length.shape[-1] + 3) // 2

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame(self.edge.reshape(-1, 2), columns=["parent", "child"])
        table["length"] = self.edge_length.ravel()
        if self.edge.ndim == 3:
            table.insert(0, "tree", table.index // self.edge.shape[1])
        return table

    def __repr__(self) -> str:
        return f"Phylo({self.n_tips} tips, engine={self.engine.name!r})"


def nj_engine(backend: Backend, n_tips: int, n_trees: int = 1) -> Engine:
    """The engine for so many trees. "auto" gives R one tree of up to 1,400 tips, and never a batch.

    Starting R and calling it for every redraw would add half again to a small `pychem tree`.
    """
    return choose_engine(backend, "ape", r_seconds=7e-10 * n_tips**3 if n_trees == 1 else np.inf)


def nj(distances: ArrayLike, *, backend: Backend = "auto") -> Phylo:
    """The neighbour-joining tree (Saitou & Nei 1987) of a distance matrix, as from ``ape::nj``.

    ``distances`` is a symmetric matrix, or a condensed vector as from scipy's ``pdist`` or R's ``dist``.
    Negative branch lengths are kept. The Python engine takes about n^2 time and 4 n^2 bytes.

    >>> nj([[0, 3, 4], [3, 0, 5], [4, 5, 0]], backend="python").edge_length
    array([3., 2., 1.])
    """
    table = finite_array("distances", distances, 1, 2)
    n = _count_tips(table)
    _check_size(n)
    engine = nj_engine(backend, n)
    if engine.name == "r":
        condensed = table if table.ndim == 1 else table.T[~np.tri(n, dtype=bool)]
        return Phylo(**r_bridge.call("nj", condensed, n), engine=engine)

    index = np.arange(n)
    offsets = (index * n, index) if table.ndim == 2 else (index, index * (2 * n - index - 3) // 2 - 1)
    edge, length = np.empty((2 * n - 3, 2), np.int64), np.empty(2 * n - 3)
    work = joins.Work.allocate(n)
    joins.fill_from_table(work, table.ravel(), *offsets)
    joins.build(work, edge, length)
    return Phylo(edge, length, engine)


def nj_of_points(
    points: ArrayLike,
    *,
    distance: Distance = "euclidean",
    errors: ArrayLike | None = None,
    gaps: bool = False,
    backend: Backend = "auto",
) -> Phylo:
    """``nj`` on the distances between the rows of ``points``, without a square matrix.

    The "weighted" distance is Euclidean with each difference in units of its error, from the two rows'
    ``errors``. With ``gaps``, a NaN's coordinate is skipped and the sum over the others is scaled up to all
    of them, as in R's ``dist``. A stack of shape (trees, tips, coordinates) gives all its trees in one result.
    """
    array = finite_array("points", points, 2, 3, gaps=gaps)
    stack = array if array.ndim == 3 else array[np.newaxis]
    n_trees, n, dimensions = stack.shape
    _check_size(n)
    if not dimensions:
        raise InputError("points has no columns.")
    spread = _spread(stack, distance, errors, gaps and _has_gaps(stack))
    engine = nj_engine(backend, n, n_trees)
    edge, length = np.empty((n_trees, 2 * n - 3, 2), np.int64), np.empty((n_trees, 2 * n - 3))

    def build(part: slice) -> None:
        work, scratch = joins.Work.allocate(n), simd.aligned(2, dimensions, simd.padded(n), fill=1)
        order = _outliers_last(stack[part]) if engine.name == "python" else np.tile(np.arange(n), (len(stack[part]), 1))
        samples = joins.Samples(stack[part], spread, distance == "manhattan", order, scratch)
        (joins.build_many if engine.name == "python" else _build_in_r)(work, samples, edge[part], length[part])
        progress.advance("trees", len(order))

    in_threads(build, chunks(n_trees, 1 + 640_000 // n**2))
    return Phylo(edge, length, engine) if array.ndim == 3 else Phylo(edge[0], length[0], engine)


def all_comparable(known: np.ndarray) -> bool:
    """Whether every two rows have a column that both know."""
    if (2 * known.sum(axis=1) > known.shape[1]).all():
        return True
    patterns = np.unique(known, axis=0).astype(np.float32)
    return bool((patterns @ patterns.T).all())


def _has_gaps(stack: np.ndarray) -> bool:
    if not np.isnan(stack.sum()):
        return False
    if not all(map(all_comparable, ~np.isnan(stack))):
        raise InputError("Some pairs of points have no coordinate in common, and so no distance.")
    return True


def _spread(stack: np.ndarray, distance: str, errors: ArrayLike | None, has_gaps: bool) -> np.ndarray:
    if distance not in ("euclidean", "manhattan", "weighted"):
        raise InputError(f"distance must be euclidean, manhattan or weighted, not {distance!r}.")
    if distance != "weighted":
        return np.full(stack.shape[1:], 0.5) if has_gaps or distance == "manhattan" else np.empty((0, 0))
    sigma = finite_array("errors", np.nan if errors is None else errors, 2)
    if sigma.shape != stack.shape[1:] or sigma.min() <= 0:
        raise InputError("The weighted distance needs an error above zero for every value.")
    return sigma**2


def _outliers_last(stack: np.ndarray) -> np.ndarray:
    """Outlying points tend to join first, and the last rows of the triangle are the cheapest to read."""
    stack = np.where(np.isnan(stack), stack[:, :1], stack) if np.isnan(stack.sum()) else stack
    offset = stack - stack.mean(axis=1, keepdims=True)
    return np.einsum("tij,tij->ti", offset, offset).argsort(axis=1)


def _build_in_r(work: joins.Work, samples: joins.Samples, edge: np.ndarray, length: np.ndarray) -> None:
    """On the very distances that the twin would use."""
    n = samples.order.shape[1]
    low, high = np.triu_indices(n, 1)
    for tree in range(len(edge)):
        joins.fill_from_points(work, samples, tree)
        edge[tree], length[tree] = r_bridge.call("nj", work.triangle[work.start[high] + low], n).values()


def _count_tips(table: np.ndarray) -> int:
    if table.ndim == 1:
        n = (1 + math.isqrt(1 + 8 * len(table))) // 2
        if n * (n - 1) // 2 != len(table):
            raise InputError(f"A condensed vector has n (n - 1) / 2 distances, and {len(table)} is no such number.")
        return n
    n = len(table)
    if table.shape[1] != n:
        raise InputError(f"distances must be square, not {n} by {table.shape[1]}. For points, use phylo.nj.")
    tolerance = 1e-6 * np.abs(table[:1]).max(initial=0)
    tiles = chunks(n, 256)
    for k, rows in enumerate(tiles):
        if any(np.abs(table[rows, cols] - table[cols, rows].T).max() > tolerance for cols in tiles[: k + 1]):
            raise InputError("distances is not symmetric. If it holds one triangle only, pass d + d.T.")
    return n


def _check_size(n: int) -> None:
    if n < 3:
        raise InputError(f"A tree needs at least 3 tips, not {n}.")
    require_memory(4 * n**2, f"A tree of {n:,} tips", "Draw a sample of them.")
