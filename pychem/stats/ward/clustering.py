"""Ward clustering: R's ``hclust(dist(x), "ward.D2")`` and ``cutree``, and their twins."""

import functools
import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

import r_bridge
from pychem.core.checks import finite_array
from pychem.core.errors import InputError
from pychem.core.jit import kernel
from pychem.core.memory import require_memory
from pychem.stats.engine import Backend, Engine, choose_engine
from pychem.stats.rds import as_bytes, write_rds
from pychem.stats.ward import linear, stored

if TYPE_CHECKING:
    import pandas as pd

#: Up to this many rows, the Python engine settles ties as R does, on a stored matrix (100 MB).
STORED_ROWS = 5000
#: For so few rows, the stored matrix is also the faster way.
FEW_ROWS = 700
R_MAX_ROWS = 65_536


@dataclass(frozen=True, eq=False, repr=False)
class HClust:
    """A Ward tree as R stores it.

    In ``merge``, -i is row i (from 1) and +s the cluster made at step s. ``order`` lists the rows from left
    to right. ``ties`` says that merges competed at one height, so that other trees are just as good.
    """

    merge: np.ndarray
    height: np.ndarray
    order: np.ndarray
    ties: bool
    engine: Engine

    @property
    def linkage(self) -> np.ndarray:
        """For ``scipy.cluster.hierarchy``."""
        nodes = np.where(self.merge < 0, -self.merge - 1, self.merge + len(self.order) - 1)
        return np.column_stack([nodes, self.height, self.spans[:, 2] - self.spans[:, 0]])

    @functools.cached_property
    def spans(self) -> np.ndarray:
        """For each merge: where in ``order`` its first part starts, its second starts, and that one ends."""
        return _lay_out(self.merge)[1]

    def cutree(self, k: int) -> np.ndarray:
        """Each row's group among k, numbered from 1 in order of first appearance."""
        n = len(self.order)
        if not 1 <= operator.index(k) <= n:
            raise InputError(f"k must be from 1 to {n:,}, the number of rows, not {k}.")
        group = np.empty(n, np.int64)
        group[self.order - 1] = np.bincount(self.spans[n - k :, 1], minlength=n).cumsum()
        return np.unique(group, return_index=True)[1].argsort().argsort()[group] + 1

    def within_sum_of_squares(self, k_max: int) -> np.ndarray:
        """For 1 to ``k_max`` groups."""
        return np.append(np.cumsum(self.height**2 / 2)[::-1], 0)[:k_max]

    def to_rds(self, path: str | os.PathLike[str], labels: Iterable[Any] | None = None) -> None:
        """Save as R's ``hclust`` object."""
        write_rds(path, "hclust_object", self.merge, self.height, self.order, as_bytes(labels, len(self.order)))

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.merge, columns=["first", "second"]).assign(height=self.height)

    def __repr__(self) -> str:
        return f"HClust({len(self.order):,} rows{', with ties' * self.ties}, engine={self.engine.name!r})"


def hclust_engine(backend: Backend, n_rows: int, n_trees: int = 1) -> Engine:
    """The engine for so many trees. "auto" gives R one tree of up to 5,000 rows, and never a batch."""
    return choose_engine(backend, r_seconds=1e-3 + 7.99e-8 * n_rows**2 if n_trees == 1 else np.inf)


def hclust(x: ArrayLike, *, backend: Backend = "auto", ties_as_r: bool = True) -> HClust:
    """Ward's minimum-variance clustering of the rows of ``x``.

    The Python engine gives R's tree on any data without ties, and on tied data of up to 5,000 rows. Above
    that it runs in linear memory and settles ties in its own repeatable way, as it may without ``ties_as_r``.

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
        use_matrix = n <= FEW_ROWS
        if not use_matrix:
            pairs, height, margin = linear.ward(points)
            # R's rounding decides anything this close, with room to spare.
            use_matrix = ties_as_r and n <= STORED_ROWS and _tied(points, height, margin, 1e-11)
        if use_matrix:
            pairs, height = stored.ward(points)
        merge = np.empty_like(pairs)
        _number_as_r(pairs, -np.arange(1, n + 1), merge)
        order = _lay_out(merge)[0]
    return HClust(merge, height, order, _tied(points, height, margin, 16 * np.finfo(float).eps), engine)


def _tied(points: np.ndarray, height: np.ndarray, margin: float, tolerance: float) -> bool:
    size = max(points.max(), -points.min())
    return bool(margin <= tolerance * size or (np.diff(height) <= tolerance * (height[1:] + size)).any())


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
