"""Ward clustering: R's ``hclust(dist(x), "ward.D2")`` and ``cutree``, and their twins."""

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core.checks import count, finite_array
from pychem.core.errors import InputError
from pychem.core.jit import kernel
from pychem.core.memory import require_memory
from pychem.core.results import Tabular
from pychem.stats.components import WIDE
from pychem.stats.engine import Backend, Engine, choose_engine
from pychem.stats.rds import as_bytes, write_rds
from pychem.stats.ward import greedy, linear, stored

if TYPE_CHECKING:
    import pandas as pd

#: Up to this many rows, the Python engine settles ties as R does.
TIES_AS_R_ROWS = 5000
#: Up to these sizes, R's order of merging is also the fastest, and so is its stored matrix.
FEW_ROWS, VERY_FEW_ROWS = 1200, 400
R_MAX_ROWS = 65_536


@dataclass(frozen=True, eq=False, repr=False)
class HClust(Tabular):
    """A Ward tree as R stores it, from `hclust`.

    Attributes
    ----------
    merge : numpy.ndarray, shape (rows - 1, 2)
        What each step merged: -i is row i, counted from 1, and +s is the cluster made at step s.
    height : numpy.ndarray
        The square root of twice each merge's rise in the within-cluster sum of squares, in the units of the data.
    order : numpy.ndarray
        The rows, counted from 1, from left to right in the dendrogram.
    ties : bool
        Whether merges competed at one height, so that other trees are just as good.
    engine : Engine
        The engine that computed it.

    Examples
    --------
    >>> tree = hclust([0, 1, 10], backend="python")
    >>> tree.merge.tolist(), tree.height.round(2)
    ([[-1, -2], [-3, 1]], array([ 1.  , 10.97]))
    """

    merge: np.ndarray
    height: np.ndarray
    order: np.ndarray
    ties: bool
    engine: Engine

    @property
    def linkage(self) -> np.ndarray:
        """The tree as a linkage matrix, for ``scipy.cluster.hierarchy``."""
        nodes = np.where(self.merge < 0, -self.merge - 1, self.merge + len(self.order) - 1)
        return np.column_stack([nodes, self.height, self.spans[:, 2] - self.spans[:, 0]])

    @functools.cached_property
    def spans(self) -> np.ndarray:
        """For each merge: where in ``order`` its first part starts, its second starts, and that one ends."""
        return _lay_out(self.merge)[1]

    def cutree(self, k: int) -> np.ndarray:
        """Cut the tree into groups, as R's ``cutree`` does.

        Parameters
        ----------
        k : int
            The number of groups.

        Returns
        -------
        numpy.ndarray, shape (rows,)
            Each row's group, numbered from 1 in order of first appearance.
        """
        n = len(self.order)
        k = count("k", k, 1, n)
        starts = np.sort(np.append(0, self.spans[n - k :, 1]))
        number = np.minimum.reduceat(self.order, starts).argsort().argsort() + 1
        group = np.empty(n, np.int64)
        group[self.order - 1] = number.repeat(np.append(starts[1:], n) - starts)
        return group

    def within_sum_of_squares(self, k_max: int) -> np.ndarray:
        """The total within-cluster sum of squares of each cut.

        Parameters
        ----------
        k_max : int
            The largest number of groups.

        Returns
        -------
        numpy.ndarray
            For 1 to ``k_max`` groups, in the units of the data squared.
        """
        return np.append(np.cumsum(self.height**2 / 2)[::-1], 0)[: count("k_max", k_max)]

    def to_rds(self, path: str | os.PathLike[str], labels: Iterable[object] | None = None) -> None:
        """Save as R's ``hclust`` object, for ``readRDS``. This needs R.

        Parameters
        ----------
        path : str or path
            The file to write.
        labels : iterable, optional
            A name for each row.
        """
        write_rds(path, "hclust_object", self.merge, self.height, self.order, as_bytes(labels, len(self.order)))

    def to_pandas(self) -> "pd.DataFrame":
        """A table with a row for each merge."""
        import pandas as pd

        return pd.DataFrame(self.merge, columns=["first", "second"]).assign(height=self.height)

    def __repr__(self) -> str:
        return f"HClust({len(self.order):,} rows{', with ties' * self.ties}, engine={self.engine.name!r})"


def hclust_engine(backend: Backend, n_rows: int, n_trees: int = 1) -> Engine:
    """The engine that `hclust` would use, so that all the trees of a study can share one.

    Parameters
    ----------
    backend : {"auto", "r", "python"}
        "auto" gives R, if it is installed, one tree of up to 5,000 rows, and never a batch.
    n_rows : int
        The size of each tree.
    n_trees : int
        The number of trees.

    Returns
    -------
    Engine
        Its ``name`` can be passed as ``backend``.

    Examples
    --------
    >>> hclust_engine("python", 100).name
    'python'
    """
    return choose_engine(backend, r_seconds=1e-3 + 7.99e-8 * float(n_rows) ** 2 if n_trees == 1 else np.inf)


def hclust(x: ArrayLike, *, backend: Backend = "auto", ties_as_r: bool = True) -> HClust:
    """Ward's minimum-variance clustering, as by R's ``hclust(dist(x), "ward.D2")``.

    The Python engine gives R's tree on any data without ties, and on tied data of up to 5,000 rows. Above that it
    settles ties in its own repeatable way. Large samples take memory in proportion to their size.

    Parameters
    ----------
    x : array_like, shape (rows, columns) or (rows,)
        The data, such as a row of abundances for each star. Columns are not scaled.
    backend : {"auto", "r", "python"}
        The engine. "auto" uses R if it is installed and the job is short.
    ties_as_r : bool
        With False, the Python engine may settle ties in its own way at any size, which is faster.

    Returns
    -------
    HClust
        The merges and their heights.

    References
    ----------
    Ward (1963), Journal of the American Statistical Association 58, 236.

    Examples
    --------
    >>> hclust([[0], [1], [10]], backend="python").cutree(2)
    array([1, 1, 2])
    """
    points = finite_array("x", x, 1, 2)
    points = points if points.ndim == 2 else points[:, np.newaxis]
    n = len(points)
    if n < 2 or not points.size:
        raise InputError(f"Clustering needs at least 2 rows and a column, not {n} by {points.shape[1]}.")
    engine, margin = hclust_engine(backend, n), np.inf
    if engine.name == "r":
        if n > R_MAX_ROWS:
            raise InputError(f"R clusters at most {R_MAX_ROWS:,} rows, not {n:,}. Use the python backend.")
        require_memory(8 * n**2, f"Clustering {n:,} rows in R", "Use the python backend.")
        merge, height, order = r_bridge.call("ward", points).values()
    else:
        pairs, height, margin = _merges(points, ties_as_r)
        merge = np.empty_like(pairs)
        _number_as_r(pairs, -np.arange(1, n + 1), merge)
        order = _lay_out(merge)[0]
    return HClust(merge, height, order, _tied(points, height, margin, 16 * np.finfo(float).eps), engine)


def _merges(points: np.ndarray, ties_as_r: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """The merges, their heights and the closest call, by the fastest method that settles the ties as asked."""
    n, is_wide = len(points), points.shape[1] > WIDE
    if n <= (FEW_ROWS if is_wide else VERY_FEW_ROWS):
        return stored.ward(points)
    if n > FEW_ROWS:
        _, height, margin = found = linear.ward(points)
        if not (ties_as_r and n <= TIES_AS_R_ROWS and _tied(points, height, margin, greedy.SLACK)):
            return found
    # Where nearly every merge is tied, as on an even grid, following each back takes longer than the matrix does.
    return stored.ward(points) if is_wide else greedy.ward(points, budget=n**2 // 4) or stored.ward(points)


def _tied(points: np.ndarray, height: np.ndarray, margin: float, tolerance: float) -> bool:
    size = max(points.max(), -points.min())
    return bool(margin <= tolerance * size or (height[1:] - height[:-1] <= tolerance * (height[1:] + size)).any())


@kernel
def _number_as_r(pairs: np.ndarray, name: np.ndarray, merge: np.ndarray) -> None:
    for step in range(len(pairs)):
        a, b = name[pairs[step, 0]], name[pairs[step, 1]]
        low, high = min(a, b), max(a, b)
        merge[step, 0], merge[step, 1] = (high, low) if high < 0 else (low, high)
        name[pairs[step, 0]] = step + 1


def _lay_out(merge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order, spans = np.empty(len(merge) + 1, np.int64), np.zeros((len(merge), 3), np.int64)
    _fill_layout(np.ascontiguousarray(merge), order, spans)
    return order, spans


@kernel
def _fill_layout(merge: np.ndarray, order: np.ndarray, spans: np.ndarray) -> None:
    for step in range(len(merge)):  # Sizes from the leaves up, then places from the root down.
        for side in range(2):
            part = merge[step, side]
            spans[step, side + 1] = spans[step, side] + (1 if part < 0 else spans[part - 1, 2])
    for step in range(len(merge) - 1, -1, -1):
        spans[step, 1] += spans[step, 0]
        spans[step, 2] += spans[step, 0]
        for side in range(2):
            part = merge[step, side]
            if part < 0:
                order[spans[step, side]] = -part
            else:
                spans[part - 1, 0] = spans[step, side]
