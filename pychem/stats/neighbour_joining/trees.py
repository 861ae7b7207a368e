"""Neighbour joining: ape::nj and its twin."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core import progress
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.memory import require_memory
from pychem.core.results import Tabular
from pychem.core.tasks import chunks, in_threads
from pychem.stats import triangle
from pychem.stats.engine import Backend, Engine, choose_engine
from pychem.stats.neighbour_joining import filling, joins, tables

if TYPE_CHECKING:
    import pandas as pd

Distance = Literal["euclidean", "manhattan", "weighted"]


@dataclass(frozen=True, eq=False, repr=False)
class Phylo(Tabular):
    """An unrooted tree as R's ape package stores it, from `nj` or `nj_of_points`.

    From a stack of point sets, both arrays have a leading axis of trees.

    Attributes
    ----------
    edge : numpy.ndarray, shape (2 tips - 3, 2)
        The parent and child of each branch, in preorder. Tips are 1 to n in the order of the input, and node n + 1
        joins the last three.
    edge_length : numpy.ndarray
        The length of each branch, in the units of the distances. It may be negative.
    engine : Engine
        The engine that computed it.

    Examples
    --------
    >>> nj([3, 4, 5], backend="python").edge.tolist()
    [[4, 3], [4, 2], [4, 1]]
    """

    edge: np.ndarray
    edge_length: np.ndarray
    engine: Engine

    @property
    def n_tips(self) -> int:
        """The number of tips of each tree."""
        return (self.edge_length.shape[-1] + 3) // 2

    def to_pandas(self) -> "pd.DataFrame":
        """A table with a row for each branch."""
        import pandas as pd

        table = pd.DataFrame(self.edge.reshape(-1, 2), columns=["parent", "child"])
        table["length"] = self.edge_length.ravel()
        if self.edge.ndim == 3:
            table.insert(0, "tree", table.index // self.edge.shape[1])
        return table

    def __repr__(self) -> str:
        return f"Phylo({self.n_tips} tips, engine={self.engine.name!r})"


def nj_engine(backend: Backend, n_tips: int, n_trees: int = 1) -> Engine:
    """The engine that `nj` would use, so that all the trees of a study can share one.

    Parameters
    ----------
    backend : {"auto", "r", "python"}
        "auto" gives R, if it is installed, one tree of up to 1,400 tips, and never a batch.
    n_tips : int
        The size of each tree.
    n_trees : int
        The number of trees.

    Returns
    -------
    Engine
        Its ``name`` can be passed as ``backend``.

    Examples
    --------
    >>> nj_engine("python", 100).name
    'python'
    """
    # Starting R and calling it for every redraw would add half again to a small `pychem tree`.
    return choose_engine(backend, "ape", r_seconds=7e-10 * float(n_tips) ** 3 if n_trees == 1 else np.inf)


def nj(distances: ArrayLike, *, backend: Backend = "auto") -> Phylo:
    """The neighbour-joining tree of a distance matrix, as by R's ``ape::nj``.

    Negative branch lengths are kept. For n tips, the Python engine takes about n^2 time and 4 n^2 bytes.

    Parameters
    ----------
    distances : array_like
        A symmetric matrix, or a condensed vector as from scipy's ``pdist`` or R's ``dist``, in any unit.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short.

    Returns
    -------
    Phylo
        The branches and their lengths.

    References
    ----------
    Saitou & Nei (1987), Molecular Biology and Evolution 4, 406.

    Examples
    --------
    >>> nj([[0, 3, 4], [3, 0, 5], [4, 5, 0]], backend="python").edge_length
    array([3., 2., 1.])
    """
    # The Python engine checks the values of an ordinary matrix as it copies them.
    is_plain = type(distances) is np.ndarray and distances.dtype == float and distances.ndim == 2
    table = np.asarray(distances) if is_plain else finite_array("distances", distances, 1, 2)
    n = tables.count_tips(table)
    _check_size(n)
    engine = nj_engine(backend, n)
    if engine.name == "r":
        return Phylo(**r_bridge.call("nj", tables.condensed(table), n), engine=engine)
    edge, length = np.empty((2 * n - 3, 2), np.int64), np.empty(2 * n - 3)
    work = joins.Work.allocate(n)
    joins.build(work, tables.fill(work, table, n), edge, length)
    return Phylo(edge, length, engine)


def nj_of_points(
    points: ArrayLike,
    *,
    distance: Distance = "euclidean",
    errors: ArrayLike | None = None,
    gaps: bool = False,
    backend: Backend = "auto",
) -> Phylo:
    """The neighbour-joining tree of the distances between rows, without a square matrix.

    Parameters
    ----------
    points : array_like, shape (tips, coordinates) or (trees, tips, coordinates)
        The tips, such as a row of abundances in dex for each star. A stack gives all its trees in one result.
    distance : {"euclidean", "manhattan", "weighted"}
        "weighted" is Euclidean with each difference divided by its error, which adds the two rows' in quadrature.
    errors : float or array_like, shape (coordinates,) or (tips, coordinates), optional
        The standard errors, in the units of the points. Only the weighted distance needs them.
    gaps : bool
        Whether to allow missing values (NaN). As in R's ``dist``, the sum over the coordinates that two rows share is
        scaled up to all of them.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short.

    Returns
    -------
    Phylo
        The branches and their lengths.

    References
    ----------
    Saitou & Nei (1987), Molecular Biology and Evolution 4, 406.

    Examples
    --------
    >>> nj_of_points([[0, 0], [3, 0], [0, 4]], backend="python").edge_length
    array([3., 2., 1.])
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
        work, scratch = joins.Work.allocate(n), [triangle.allocate_groups(n, dimensions) for _ in range(2)]
        order = _outliers_last(stack[part]) if engine.name == "python" else np.tile(np.arange(n), (len(stack[part]), 1))
        samples = filling.Samples(stack[part], spread, distance == "manhattan", order, *scratch)
        (filling.build_many if engine.name == "python" else _build_in_r)(work, samples, edge[part], length[part])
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
    sigma = finite_array("errors", 0 if errors is None else errors, 0, 1, 2)
    if sigma.shape != stack.shape[3 - sigma.ndim :] or sigma.min() <= 0:
        raise InputError("The weighted distance needs an error above zero for every value.")
    return np.full(stack.shape[1:], sigma**2)


def _outliers_last(stack: np.ndarray) -> np.ndarray:
    stack = np.where(np.isnan(stack), stack[:, :1], stack) if np.isnan(stack.sum()) else stack
    offset = stack - stack.mean(axis=1, keepdims=True)
    return np.einsum("tij,tij->ti", offset, offset).argsort(axis=1)


def _build_in_r(work: joins.Work, samples: filling.Samples, edge: np.ndarray, length: np.ndarray) -> None:
    """On the very distances that the twin would use."""
    n = samples.order.shape[1]
    low, high = np.triu_indices(n, 1)
    for tree in range(len(edge)):
        filling.from_points(work, samples, tree)
        edge[tree], length[tree] = r_bridge.call("nj", work.triangle[work.start[high] + low], n).values()


def _check_size(n: int) -> None:
    if n < 3:
        raise InputError(f"A tree needs at least 3 tips, not {n}.")
    require_memory(4 * n**2, f"A tree of {n:,} tips", "Draw a sample of them.")
